//! Leaves out the rows that are not items: skipped, superseded, or with a weight of zero.

use std::sync::{Mutex, PoisonError};

use cutline_core::queue::condition::Condition;
use cutline_core::queue::{Cells, Marks, Records, Table};
use eyre::Result;

use super::loader::Loader;
use super::updates::{LatestRows, UpdateFields, Updates};
use crate::decode::{Decoded, Decoder};

/// Decides which rows of a table are items, and decodes those rows.
pub(crate) struct RowFilter<'a> {
    loader: &'a Loader,
    /// The mapping's condition for rows that are no items.
    skip: Option<Condition>,
    /// The last columns of a table: the fields of `skip`, and then those that `latest` needs.
    pub fields: Vec<String>,
    /// The updates in the whole source, found by an earlier pass.
    updates: Updates,
    /// Stands in for `updates` in a followed file, whose updates cannot be found beforehand.
    latest: Option<(&'a Mutex<LatestRows>, UpdateFields)>,
}

/// The items of one table.
pub(crate) struct Filtered {
    pub(crate) decoded: Decoded,
    /// The rows that are items. `None` when every row is an item.
    pub kept: Option<Vec<usize>>,
    pub left_out: LeftOut,
}

/// How many rows were left out, for each reason.
#[derive(Clone, Copy, Default)]
pub(crate) struct LeftOut {
    pub skipped: usize,
    pub(crate) superseded: usize,
    pub(crate) weightless: usize,
    /// Items whose latest update cannot be told. Such items are kept, and flagged.
    pub undated: usize,
}

impl LeftOut {
    pub(crate) fn add(&mut self, more: LeftOut) {
        self.skipped += more.skipped;
        self.superseded += more.superseded;
        self.weightless += more.weightless;
        self.undated += more.undated;
    }

    pub(crate) fn rows(self) -> usize {
        self.skipped + self.superseded + self.weightless
    }
}

impl<'a> RowFilter<'a> {
    /// `latest` lasts from pass to pass, since a later pass may start after the first record.
    pub(crate) fn new(loader: &'a Loader, latest: &'a Mutex<LatestRows>) -> Result<RowFilter<'a>> {
        let mapping = &loader.mapping;
        let (skip, fields) = mapping.condition("skip", &mapping.skip, &loader.source.fields())?.unzip();
        let fields = fields.unwrap_or_default();
        let mut filter = RowFilter { loader, skip, fields, updates: Updates::default(), latest: None };
        match loader.update_fields() {
            Some(fields) if loader.source.is_followed() => {
                filter.fields.extend(fields.all());
                filter.latest = Some((latest, fields));
            }
            Some(fields) => filter.updates = Updates::find(loader, &fields)?,
            None => {}
        }
        Ok(filter)
    }

    /// `first_id` is the id of the table's first record, when that is known.
    pub(crate) fn apply(&self, first_id: Option<usize>, table: &Table, decoder: &Decoder) -> Filtered {
        let mut left_out = LeftOut::default();
        let so_far = self.latest.as_ref().zip(first_id).map(|((latest, fields), first_id)| {
            let of_skip = self.skip.as_ref().map_or(0, |skip| skip.fields().len());
            let columns = &table.columns[decoder.fields.len() + of_skip..];
            latest.lock().unwrap_or_else(PoisonError::into_inner).advance(first_id, columns, fields, self.loader)
        });
        let updates = so_far.as_ref().unwrap_or(&self.updates);
        let weightless = decoder.weightless_rows(table);
        if self.skip.is_none() && updates.is_empty() && weightless.is_empty() {
            return Filtered { decoded: decoder.decode(table), kept: None, left_out };
        }
        let columns = &table.columns[table.columns.len() - self.fields.len()..];
        let mut kept = Vec::new();
        for row in 0..table.len {
            if self.is_skipped(columns, row) && table.broken.binary_search(&row).is_err() {
                left_out.skipped += 1;
            } else if weightless.binary_search(&row).is_ok() {
                left_out.weightless += 1;
            } else if is_among(&updates.superseded, first_id, row) {
                left_out.superseded += 1;
            } else {
                kept.push(row);
            }
        }
        let mut decoded = decoder.decode(&table.select(&kept));
        for (marks, &row) in decoded.batch.marks.iter_mut().zip(&kept) {
            if is_among(&updates.undated, first_id, row) {
                *marks = marks.with(Marks::BROKEN);
                left_out.undated += 1;
            }
        }
        Filtered { decoded, kept: Some(kept).filter(|kept| kept.len() < table.len), left_out }
    }

    /// `columns` are the table's columns for [`RowFilter::fields`].
    #[inline]
    fn is_skipped(&self, columns: &[Cells], row: usize) -> bool {
        self.skip.as_ref().is_some_and(|skip| skip.holds(&|field| columns[field][row]))
    }
}

/// Whether a row of the table that starts at `first_id` has one of the ascending `ids`.
#[inline]
fn is_among(ids: &[usize], first_id: Option<usize>, row: usize) -> bool {
    first_id.is_some_and(|id| ids.binary_search(&(id + row)).is_ok())
}
