//! The columns of a queue while it grows.

use cutline_core::queue::{Level, Marks, Role, Time, Truth, Verdict, prefault};
use eyre::{Result, WrapErr};

use super::running_ids::RunningIds;

/// The columns of a run of items. A role that is not mapped leaves its column empty.
#[derive(Clone, Default)]
pub(crate) struct Batch {
    pub marks: Vec<Marks>,
    pub truth: Vec<Truth>,
    /// The few rows whose label is a word such as "unsure".
    pub unsure_rows: Vec<usize>,
    pub severity: Vec<Level>,
    pub verdict: Vec<Verdict>,
    pub confidence: Vec<f64>,
    pub score: Vec<f64>,
    pub time: Vec<Time>,
    pub weight: Vec<u64>,
    /// The fingerprints of the last items' ids, back to the last table whose ids ran.
    pub last_ids: Vec<u64>,
    /// Present while the ids of all the items run one way.
    pub running_ids: Option<RunningIds>,
}

/// What an item is flagged with when a role cannot be read.
pub(crate) fn mark_of(role: Role) -> Marks {
    match role {
        Role::Severity => Marks::SEVERITY,
        Role::Verdict => Marks::VERDICT,
        Role::Confidence => Marks::CONFIDENCE,
        Role::Score => Marks::SCORE,
        Role::Time => Marks::TIME,
        Role::Weight => Marks::BROKEN,
        _ => Marks::NONE,
    }
}

impl Batch {
    /// Unflags the items for a role that the whole queue turned out to lack.
    pub(crate) fn forget(&mut self, role: Role) {
        let mark = mark_of(role).without(Marks::BROKEN);
        for marks in &mut self.marks {
            *marks = marks.without(mark);
        }
    }

    /// For each row, whether its label is a word such as "unsure". `None` when no row has such a label.
    pub(crate) fn unsure(&self) -> Option<Vec<bool>> {
        if self.unsure_rows.is_empty() {
            return None;
        }
        let mut column = vec![false; self.marks.len()];
        for &row in &self.unsure_rows {
            column[row] = true;
        }
        Some(column)
    }

    /// Appends `more` items. `share_read` tells how large the columns will be, which saves moving them each time that
    /// they double. The share is rough, so the guess is generous: room that is never written costs nothing.
    pub(crate) fn append(&mut self, more: Batch, share_read: Option<f64>) -> Result<()> {
        let growth = share_read.map_or(2.0, |share| (2.5 / share).clamp(2.0, 256.0));
        if more.marks.is_empty() {
            return Ok(());
        }
        if more.running_ids.is_some() {
            self.last_ids.clear();
        }
        self.running_ids = match self.running_ids.take() {
            Some(earlier) => more.running_ids.and_then(|later| earlier.then(later)),
            None => more.running_ids.filter(|_| self.marks.is_empty()),
        };
        self.unsure_rows.extend(more.unsure_rows.iter().map(|row| self.marks.len() + row));
        grow(&mut self.marks, more.marks, growth)?;
        grow(&mut self.truth, more.truth, growth)?;
        grow(&mut self.severity, more.severity, growth)?;
        grow(&mut self.verdict, more.verdict, growth)?;
        grow(&mut self.confidence, more.confidence, growth)?;
        grow(&mut self.score, more.score, growth)?;
        grow(&mut self.time, more.time, growth)?;
        grow(&mut self.last_ids, more.last_ids, growth)?;
        grow(&mut self.weight, more.weight, growth)
    }
}

/// Appends `more` to a column. A full column first grows to `growth` times its length.
fn grow<T>(column: &mut Vec<T>, mut more: Vec<T>, growth: f64) -> Result<()> {
    if column.len() + more.len() > column.capacity() {
        // A guess that is too large for memory is no error.
        _ = column.try_reserve((column.len() as f64 * (growth - 1.0)) as usize);
    }
    column.try_reserve(more.len()).wrap_err("the queue does not fit in memory; reduce it with `cutline sql`")?;
    prefault(column, more.len());
    column.append(&mut more);
    Ok(())
}
