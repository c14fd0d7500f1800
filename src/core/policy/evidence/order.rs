//! The queue's items in their one random order.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::recorded::Draw;
use super::rows::Rows;
use crate::policy::closed::{ClosedCounts, ClosedCountsBuilder, Joining, each_run};
use crate::policy::decision::CountedRow;
use crate::policy::sample::SampledClosure;
use crate::policy::{Floor, SampleSource, SequentialTest};
use crate::queue::Truth;

/// An item that some setting closes.
pub(super) struct Entry {
    /// With the lowest bucket and risk of the item's copies, since it closes when any copy does.
    pub row: CountedRow,
    pub closure: SampledClosure,
}

/// The loosest setting that one draw was made under.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub floor: Floor,
    pub limit: f64,
}

/// The items that some setting closes, in the order in which they are drawn for a check.
pub(super) struct Order {
    entries: Vec<Entry>,
    /// Counts all of the entries.
    pub closures: ClosedCounts,
    /// Counts the entries that are real or unsure.
    real: ClosedCounts,
    /// A frame for each draw that has a floor and a closure.
    pub(crate) frames: Vec<Frame>,
    /// The floor of the first draw, which was not chosen with the sample in view.
    pub(crate) first_floor: Option<Floor>,
    pub source: SampleSource,
    /// The slider asks about the same hundreds of settings at every draw.
    answers: Mutex<HashMap<Question, bool>>,
}

/// All that the answer of one test depends on. At one floor, the number of closures tells which closures they are.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    open: usize,
    closures: u64,
    caught: u64,
    max_miss: u64,
    alpha: u64,
}

impl Order {
    /// `None` when nothing was drawn.
    pub(crate) fn of(rows: &Rows) -> Option<Order> {
        let recorded = rows.recorded;
        let latest = recorded.draws.last()?;
        let mut entries = entries_of(rows);
        entries.sort_by(|one, other| recorded.places[one.row.row].total_cmp(&recorded.places[other.row.row]));
        let frames = recorded.draws.iter().filter_map(|draw| frame_of(draw, rows));
        Some(Order {
            closures: count(rows, entries.iter()),
            real: count(rows, entries.iter().filter(|entry| entry.closure.truth == Truth::Real)),
            entries,
            frames: frames.collect(),
            first_floor: recorded.draws[0].floor,
            source: SampleSource {
                is_audited: recorded.draws.iter().any(|draw| draw.source.is_audited),
                plan: recorded.draws.iter().filter_map(|draw| draw.source.plan).max(),
                policy: latest.source.policy.clone(),
            },
            answers: Mutex::default(),
        })
    }

    /// The entries that a setting closes, in the random order.
    pub(crate) fn closed(&self, open: usize, limit: f64) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(move |entry| entry.row.bucket < open && entry.row.risk < limit)
    }

    /// Whether the labelled start of a setting's closures passes `test`. The answer is kept for the next time.
    pub(crate) fn passes(&self, open: usize, limit: f64, test: SequentialTest) -> bool {
        let question = Question {
            open,
            closures: test.closures,
            caught: test.caught,
            max_miss: test.max_miss.to_bits(),
            alpha: test.alpha.to_bits(),
        };
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        *answers.entry(question).or_insert_with(|| {
            let truths = self.closed(open, limit).map(|entry| entry.closure.truth);
            let checked = truths.take_while(|&truth| truth != Truth::Unlabelled);
            test.passes_after(checked.map(|truth| truth == Truth::Real), self.real.closed(open, limit)).is_some()
        })
    }
}

/// The strictest setting that closes all that a draw drew from.
fn frame_of(draw: &Draw, rows: &Rows) -> Option<Frame> {
    let risks = draw.closures.iter().filter_map(|&row| rows.as_evidence(row as usize)).map(|row| row.risk);
    let loosest = risks.filter(|&risk| risk < f64::INFINITY).reduce(f64::max)?;
    Some(Frame { floor: draw.floor?, limit: loosest.next_up() })
}

/// An entry for each item that some setting closes.
fn entries_of(rows: &Rows) -> Vec<Entry> {
    let queue = rows.queue;
    let mut is_drawn = vec![false; queue.len()];
    for draw in &rows.recorded.draws {
        for &row in &draw.drawn {
            is_drawn[row as usize] = true;
        }
    }
    let mut entries = Vec::new();
    each_run(
        (0..queue.len()).filter_map(|row| rows.as_evidence(row)).filter(|row| row.weight > 0),
        |row| Joining::Items.key(queue, row),
        |row| rows.as_evidence(row),
        |copies| entries.extend(entry_of(copies, rows, &is_drawn)),
    );
    entries
}

/// Joins the copies of one item. `None` when no setting closes any copy.
fn entry_of(copies: &[CountedRow], rows: &Rows, is_drawn: &[bool]) -> Option<Entry> {
    let closable = copies.iter().copied().filter(|copy| copy.risk < f64::INFINITY);
    let row = closable.reduce(|one, other| CountedRow {
        bucket: one.bucket.min(other.bucket),
        risk: one.risk.min(other.risk),
        ..one
    })?;
    let truth = match copies.iter().map(|copy| rows.queue.truth[copy.row]).fold(Truth::Unlabelled, Truth::of_copies) {
        Truth::Unlabelled if copies.iter().any(|copy| rows.is_unsure(copy.row)) => Truth::Real,
        truth => truth,
    };
    Some(Entry { row, closure: SampledClosure { truth, is_drawn: copies.iter().any(|copy| is_drawn[copy.row]) } })
}

fn count<'a>(rows: &Rows, entries: impl Iterator<Item = &'a Entry>) -> ClosedCounts {
    let mut builder = ClosedCountsBuilder::new(rows.queue);
    for entry in entries {
        builder.add_item(&[entry.row], 1);
    }
    builder.finish()
}
