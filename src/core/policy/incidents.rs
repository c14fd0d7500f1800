//! Counts incidents rather than rows: a group once, and the copies of an item once.

use super::closed::{ClosedCounts, ClosedCountsBuilder, Joining, each_run, same_item};
use super::decision::CountedRow;
use crate::queue::{Queue, Truth};

/// Incidents at one setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Incidents {
    pub real: u64,
    /// The incidents whose real items are all closed.
    pub missed: u64,
}

/// The real incidents, counted by the settings that close them.
#[derive(Clone)]
pub(crate) struct IncidentCounts(ClosedCounts);

impl IncidentCounts {
    /// Counts the queue's real incidents. `counted` gives `None` for a row that is left out.
    pub(crate) fn build(queue: &Queue, counted: impl Fn(usize) -> Option<CountedRow>) -> IncidentCounts {
        let mut builder = ClosedCountsBuilder::new(queue);
        let real = (0..queue.len()).filter(|&row| queue.truth[row] == Truth::Real).filter_map(&counted);
        each_run(
            real,
            |row| Joining::Groups.key(queue, row),
            &counted,
            |rows| {
                if let Some(weight) = keep_real(queue, rows) {
                    builder.add(rows.chunk_by(same_item(queue)), weight);
                }
            },
        );
        IncidentCounts(builder.finish())
    }

    /// Adds or, with a negative `sign`, takes away the incident that has these rows.
    pub(crate) fn patch(&mut self, queue: &Queue, mut rows: Vec<CountedRow>, sign: i64) {
        if let Some(weight) = keep_real(queue, &mut rows) {
            self.0.patch(rows.chunk_by(same_item(queue)), sign * weight as i64);
        }
    }

    pub(crate) fn at(&self, open: usize, limit: f64) -> Incidents {
        Incidents { real: self.0.total(), missed: self.0.closed(open, limit) }
    }
}

/// All the rows of a row's incident.
pub(crate) fn rows_of_incident(queue: &Queue, row: usize) -> Vec<usize> {
    match Joining::Groups.key(queue, row) {
        None => vec![row],
        key => (0..queue.len()).filter(|&other| Joining::Groups.key(queue, other) == key).collect(),
    }
}

/// Leaves an incident's real rows, with copies side by side, and returns how many incidents they stand for.
fn keep_real(queue: &Queue, rows: &mut Vec<CountedRow>) -> Option<u64> {
    rows.retain(|row| row.weight > 0 && queue.truth[row.row] == Truth::Real);
    rows.sort_unstable_by_key(|row| queue.repeated(row.row));
    Joining::Groups.weight(queue, rows)
}
