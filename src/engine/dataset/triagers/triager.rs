//! One triager's answers about the items of the first triager's queue.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::Cut;
use cutline_core::queue::{Column, Queue, Role};
use cutline_read::Input;
use eyre::Result;

use super::answer::TriagerAnswer;

/// A triager whose file has been matched to the queue.
pub struct Triager {
    pub name: String,
    pub cut: Cut,
    pub(in crate::dataset) input: Input,
    pub(in crate::dataset) mapping: Mapping,
    /// The triager's file as it stands, with the rows that the model behind its scores had seen.
    pub(super) own: Queue,
    /// The answers, by the record's id in the first triager's file, so that they outlast a selection of rows.
    pub(super) answers: Vec<Option<TriagerAnswer>>,
    /// The bolder answer, for an item that is answered twice; `answers` has the more cautious. A triager alone decides
    /// each row apart, and so closes by the bolder.
    pub(super) boldest: foldhash::HashMap<usize, TriagerAnswer>,
    /// The first triager's rows that this one does not answer.
    pub(super) unanswered: Vec<usize>,
    /// The rows of this triager's file that are no item of the first triager's.
    pub(super) spare: Vec<usize>,
}

impl Triager {
    /// The answer about a row of the first triager's queue, or of a selection from that queue.
    pub fn answer(&self, queue: &Queue, row: usize) -> Option<TriagerAnswer> {
        self.answers.get(queue.record_ids.of(row)).copied().flatten()
    }

    /// Whether the model behind its score for a row of the first triager's queue had seen that item's label.
    pub(in crate::dataset) fn has_seen(&self, queue: &Queue, row: usize) -> bool {
        self.answer(queue, row).is_some_and(|answer| self.own.is_seen(answer.row as usize))
    }

    /// [`Triager::has_seen`] for every row. `None` when its file marks none.
    pub(in crate::dataset) fn seen_rows(&self, queue: &Queue) -> Option<Column<bool>> {
        self.own.seen.is_some().then(|| Arc::new((0..queue.len()).map(|row| self.has_seen(queue, row)).collect()))
    }

    /// The answer by which the triager would decide the item if it were the only triager.
    pub(super) fn answer_alone(&self, queue: &Queue, row: usize) -> Option<TriagerAnswer> {
        self.boldest.get(&queue.record_ids.of(row)).copied().or_else(|| self.answer(queue, row))
    }

    pub(crate) fn has_verdicts(&self) -> bool {
        self.own.verdict.is_some()
    }

    /// The reason that the triager gives for each of `rows`, where its file has one.
    pub fn reasons(&self, queue: &Queue, rows: &[usize]) -> Result<Vec<Option<String>>> {
        let own_rows: Vec<Option<usize>> =
            rows.iter().map(|&row| Some(self.answer(queue, row)?.row as usize)).collect();
        let mut records = self.own.records(&own_rows.iter().flatten().copied().collect::<Vec<_>>())?.into_iter();
        Ok(own_rows.iter().map(|row| self.own.role_text(&row.and_then(|_| records.next())?, Role::Reason)).collect())
    }
}

/// Places the answers about rows of `queue` by the ids of those rows' records.
pub(super) fn by_record(
    queue: &Queue,
    answers: impl Iterator<Item = (usize, TriagerAnswer)>,
) -> Vec<Option<TriagerAnswer>> {
    let mut all = vec![None; queue.record_ids.of(queue.len() - 1) + 1];
    for (row, answer) in answers {
        all[queue.record_ids.of(row)] = Some(answer);
    }
    all
}
