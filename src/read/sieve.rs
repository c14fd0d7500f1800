//! Leaves out the rows that are not items: skipped, superseded, or with a weight of zero.

use color_eyre::eyre::{Result, eyre};

use super::Loader;
use super::decode::{Decoded, Decoder};
use super::updates::Updates;
use crate::queue::condition::Condition;
use crate::queue::{Marks, Records, Table};

pub struct Sieve {
    skip: Option<Condition>,
    /// The fields of `skip`, which are the last columns of a table.
    pub fields: Vec<String>,
    updates: Updates,
}

/// The items of one table.
pub struct Sifted {
    pub decoded: Decoded,
    /// The rows that are items, unless all are.
    pub kept: Option<Vec<usize>>,
    pub left_out: LeftOut,
}

#[derive(Clone, Copy, Default)]
pub struct LeftOut {
    pub skipped: usize,
    pub superseded: usize,
    pub weightless: usize,
    /// Items whose latest update cannot be told.
    pub undated: usize,
}

impl LeftOut {
    pub fn add(&mut self, more: LeftOut) {
        self.skipped += more.skipped;
        self.superseded += more.superseded;
        self.weightless += more.weightless;
        self.undated += more.undated;
    }

    pub fn rows(self) -> usize {
        self.skipped + self.superseded + self.weightless
    }
}

impl Sieve {
    pub fn new(loader: &Loader) -> Result<Sieve> {
        let mapping = &loader.mapping;
        let skip = mapping.skip.as_deref().filter(|text| !text.is_empty()).map(str::parse::<Condition>).transpose();
        let skip = skip.map_err(|message| eyre!("the mapping's skip: {message}"))?;
        let known = loader.source.fields();
        let fields = skip.iter().flat_map(Condition::fields);
        let fields = fields.map(|name| mapping.locate(name, &known).unwrap_or(name).clone()).collect();
        Ok(Sieve { skip, fields, updates: Updates::find(loader)? })
    }

    pub fn sift(&self, first_id: Option<usize>, table: &Table, decoder: &Decoder) -> Sifted {
        let mut left_out = LeftOut::default();
        let weightless = decoder.weightless_rows(table);
        if self.skip.is_none() && self.updates.is_empty() && weightless.is_empty() {
            return Sifted { decoded: decoder.decode(table), kept: None, left_out };
        }
        let columns = &table.columns[table.columns.len() - self.fields.len()..];
        let among = |ids: &[usize], row: usize| first_id.is_some_and(|id| ids.binary_search(&(id + row)).is_ok());
        let is_item = |&row: &usize| {
            let skipped = self.skip.as_ref().is_some_and(|skip| skip.holds(&|field| columns[field][row]));
            if skipped && table.broken.binary_search(&row).is_err() {
                left_out.skipped += 1;
                return false;
            }
            if weightless.binary_search(&row).is_ok() {
                left_out.weightless += 1;
                return false;
            }
            let superseded = among(&self.updates.superseded, row);
            left_out.superseded += usize::from(superseded);
            !superseded
        };
        let kept: Vec<usize> = (0..table.len).filter(is_item).collect();
        let mut decoded = decoder.decode(&table.select(&kept));
        for (marks, _) in
            decoded.batch.marks.iter_mut().zip(&kept).filter(|(_, row)| among(&self.updates.undated, **row))
        {
            *marks = marks.with(Marks::BROKEN);
            left_out.undated += 1;
        }
        Sifted { decoded, kept: Some(kept).filter(|kept| kept.len() < table.len), left_out }
    }
}
