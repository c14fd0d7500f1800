//! Counts incidents rather than rows: a group once, and the copies of an item once.

use super::closed::{ClosedCounts, ClosedCountsBuilder, each_run, incident_key, same_item};
use super::decision::CountedRow;
use crate::queue::{Queue, Truth};

/// Incidents at one setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Incidents {
    pub real: u64,
    /// Those whose real items are all closed.
    pub missed: u64,
    /// Groups with no real item in which an unlabelled one is closed.
    pub unknown_closed: u64,
    /// Caught incidents that only a review calls real. Someone chose to look at them, so they are no random sample.
    pub caught_by_review: u64,
}

#[derive(Clone, Copy)]
enum Side {
    Real,
    Unknown,
    Reviewed,
}

/// By [`Side`].
#[derive(Clone)]
pub struct IncidentCounts([ClosedCounts; 3]);

impl IncidentCounts {
    /// `counted` gives `None` for a row that is left out.
    pub fn build(queue: &Queue, counted: impl Fn(usize) -> Option<CountedRow>) -> IncidentCounts {
        let mut builders = [(); 3].map(|()| ClosedCountsBuilder::new(queue));
        let matters = |&row: &usize| queue.truth[row] != Truth::Benign || queue.repeated(row).is_some();
        each_run(
            (0..queue.len()).filter(matters).filter_map(&counted),
            |row| incident_key(queue, row),
            &counted,
            |rows| {
                summarise(queue, rows, |side, items, weight| {
                    builders[side as usize].add(items.iter().copied(), weight)
                });
            },
        );
        IncidentCounts(builders.map(ClosedCountsBuilder::finish))
    }

    /// Adds or, with a negative `sign`, takes away the incident that has these rows.
    pub fn patch(&mut self, queue: &Queue, mut rows: Vec<CountedRow>, sign: i64) {
        summarise(queue, &mut rows, |side, items, weight| {
            self.0[side as usize].patch(items.iter().copied(), sign * weight as i64);
        });
    }

    pub fn at(&self, open: usize, limit: f64) -> Incidents {
        let [real, unknown, reviewed] = &self.0;
        Incidents {
            real: real.total(),
            missed: real.closed(open, limit),
            unknown_closed: unknown.closed(open, limit),
            caught_by_review: reviewed.total() - reviewed.closed(open, limit),
        }
    }
}

/// All the rows of a row's incident.
pub fn rows_of_incident(queue: &Queue, row: usize) -> Vec<usize> {
    let key = incident_key(queue, row);
    if key.is_none() {
        vec![row]
    } else {
        (0..queue.len()).filter(|&other| incident_key(queue, other) == key).collect()
    }
}

/// Tells `add` what one incident contributes: items that must all close, and how many incidents it stands for.
fn summarise(queue: &Queue, rows: &mut Vec<CountedRow>, mut add: impl FnMut(Side, &[&[CountedRow]], u64)) {
    rows.retain(|row| row.weight > 0);
    let Some(heaviest) = rows.iter().map(|row| row.weight).max() else { return };
    let weight = if incident_key(queue, rows[0].row).is_some_and(|key| key >> 32 == 0) { 1 } else { heaviest };
    rows.sort_unstable_by_key(|row| queue.repeated(row.row));
    let is = |truth: Truth| move |row: &CountedRow| queue.truth[row.row] == truth;
    if rows.iter().any(is(Truth::Real)) {
        rows.retain(is(Truth::Real));
        let items: Vec<&[CountedRow]> = rows.chunk_by(same_item(queue)).collect();
        add(Side::Real, &items, weight);
        if rows.iter().all(|row| queue.label_of(row.row) == Truth::Unlabelled) {
            add(Side::Reviewed, &items, weight);
        }
        return;
    }
    if rows.iter().any(is(Truth::Benign)) {
        let unlabelled = rows.chunk_by(same_item(queue)).filter(|copies| !copies.iter().any(is(Truth::Benign)));
        *rows = unlabelled.flatten().copied().collect();
    }
    if !rows.is_empty() {
        add(Side::Unknown, &[rows], weight);
    }
}
