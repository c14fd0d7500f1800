//! A queue's rows as the evidence sees them.

use super::Recorded;
use crate::policy::decision::CountedRow;
use crate::policy::{Cut, Decider, Eligibility};
use crate::queue::{Effect, Marks, Queue, Truth};

/// A queue, with what the store knows of its rows.
pub(super) struct Rows<'a> {
    pub queue: &'a Queue,
    pub recorded: &'a Recorded,
    decider: Decider<'a>,
    /// The real rows that were closed for real before anyone knew. They stay missed, whatever the setting.
    lost: Vec<u32>,
    /// The rows that are real or unsure.
    pub suspects: Vec<u32>,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(queue: &'a Queue, cut: Cut, recorded: &'a Recorded) -> Rows<'a> {
        let mut lost = recorded.closed_unknowingly.clone();
        lost.retain(|&row| queue.truth[row as usize] == Truth::Real);
        let mut rows = Rows { queue, recorded, decider: Decider::new(queue, cut), lost, suspects: Vec::new() };
        rows.suspects = if queue.unsure.is_none() && recorded.unsure.is_empty() {
            queue.real_rows()
        } else {
            let suspects = (0..queue.len()).filter(|&row| queue.truth[row] == Truth::Real || rows.is_unsure(row));
            suspects.map(|row| row as u32).collect()
        };
        rows
    }

    /// Whether someone looked at the row and could call it neither real nor benign.
    pub(crate) fn is_unsure(&self, row: usize) -> bool {
        let by_review = self.recorded.unsure.binary_search(&(row as u32)).is_ok();
        self.queue.is_unsure(row) || by_review && self.queue.truth[row] == Truth::Unlabelled
    }

    /// Whether the policy had anything to go on. An item with no verdict escalates, and says nothing of the triager.
    pub(crate) fn is_judged(&self, row: usize) -> bool {
        self.decider.eligibility(row) != Eligibility::Unreadable || self.decider.excepted(row).effect == Effect::Close
    }

    /// Whether the triager answered for the row. A model that declines to score an item has answered, since it will
    /// decline such items in future too.
    pub(crate) fn has_answer(&self, row: usize) -> bool {
        self.is_judged(row) || self.queue.marks[row].has(Marks::UNSCORED)
    }

    /// The row as a bound may count it. `None` when the row is excluded, or something was fitted to its label.
    #[inline(always)]
    pub(crate) fn as_evidence(&self, row: usize) -> Option<CountedRow> {
        CountedRow::as_evidence(self.queue, &self.decider, row).map(|row| self.with_its_past(row))
    }

    /// The row as the policy really decides it. `None` when the row is excluded.
    #[inline]
    pub(crate) fn as_decided(&self, row: usize) -> Option<CountedRow> {
        CountedRow::of(self.queue, &self.decider, row).map(|row| self.with_its_past(row))
    }

    /// Makes a lost row close at every setting.
    #[inline]
    fn with_its_past(&self, row: CountedRow) -> CountedRow {
        match self.lost.binary_search(&(row.row as u32)) {
            Ok(_) => CountedRow { bucket: 0, risk: f64::NEG_INFINITY, ..row },
            Err(_) => row,
        }
    }

    /// How many items were closed for real and found real later.
    pub(crate) fn lost_items(&self) -> u64 {
        let items = self.lost.iter().map(|&row| self.queue.item_of(row as usize));
        items.collect::<foldhash::HashSet<usize>>().len() as u64
    }
}
