//! Each item of a queue with its score and decision, in input order.

use cutline_core::queue::Record;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::context::Precedents;
use cutline_engine::explain::reasons::Extent;
use eyre::{Report, Result, ensure};

use super::{ris, trail};
use crate::report::{json, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemForm {
    /// A line for people, under [`text::ITEM_HEADER`].
    Line,
    /// An explanation for people.
    InFull(Extent),
    Json,
    Ris,
}

pub struct ItemList<'a> {
    evaluation: &'a Evaluation,
    form: ItemForm,
    /// Only the items with this id are listed.
    id: Option<&'a str>,
    /// `None` unless JSON is written and the store has reviews.
    precedents: Option<Precedents>,
}

/// What is written for a run of items.
#[derive(Default)]
struct Printout {
    bytes: Vec<u8>,
    items: usize,
    error: Option<Report>,
}

impl<'a> ItemList<'a> {
    pub fn new(evaluation: &'a Evaluation, form: ItemForm, id: Option<&'a str>) -> Result<ItemList<'a>> {
        let items = if id.is_some() { 1 } else { evaluation.queue.len() };
        let precedents = if form == ItemForm::Json { Precedents::open(&evaluation.request, items)? } else { None };
        Ok(ItemList { evaluation, form, id, precedents })
    }

    /// Hands `put` the text of each run of items, and the share of the queue that is done.
    pub fn write(&self, put: &mut dyn FnMut(&[u8], f64) -> Result<()>) -> Result<()> {
        let queue = &self.evaluation.queue;
        let rows: Box<dyn Iterator<Item = usize>> = match self.id {
            Some(id) => Box::new(queue.rows_that_may_have(id.trim())?.into_iter()),
            None => Box::new(0..queue.len()),
        };
        let mut has_listed = false;
        let mut done = 0;
        queue.gather_records(
            rows,
            |printout, row, record| self.add(printout, row, record),
            |Printout { bytes, items, error }| {
                done += items;
                has_listed |= !bytes.is_empty();
                error.map_or_else(|| put(&bytes, done as f64 / queue.len() as f64), Err)
            },
        )?;
        ensure!(has_listed || self.id.is_none(), "no item has the id '{}'", self.id.unwrap_or_default());
        Ok(())
    }

    fn add(&self, printout: &mut Printout, row: usize, record: &Record) {
        let evaluation = self.evaluation;
        printout.items += 1;
        if self.id.is_some_and(|id| evaluation.queue.id_of(record) != id.trim()) {
            return;
        }
        let text = match self.form {
            ItemForm::Json => return self.add_json(printout, row, record),
            ItemForm::Ris => ris::paper(evaluation, row, record),
            ItemForm::InFull(extent) => text::item_in_full(evaluation, row, record, extent),
            ItemForm::Line => text::item_line(evaluation, row, record) + "\n",
        };
        printout.bytes.extend_from_slice(text.as_bytes());
    }

    fn add_json(&self, printout: &mut Printout, row: usize, record: &Record) {
        let mut item = json::item(self.evaluation, row, record);
        let past = self.precedents.as_ref().map(|precedents| precedents.past_of(&self.evaluation.queue, row, record));
        match past.transpose() {
            Ok(past) => item.precedent = Some(past.as_ref().map(trail::precedent).unwrap_or_default()),
            Err(error) => printout.error = Some(error),
        }
        item.push_line(&mut printout.bytes);
    }
}
