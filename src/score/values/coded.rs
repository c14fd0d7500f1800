//! A column of texts in which each distinct text is kept once.

use cutline_core::queue::{Cell, FieldColumn};
use foldhash::HashMap;

use super::keys::{PART_MARKS, category, split_at};
use super::reading::ReadingRules;

/// With fewer values, each has labels enough of its own, and their parts add nothing.
const LEAST_VALUES_FOR_PARTS: usize = 12;

/// A column of texts, kept as each row's place among the distinct texts.
#[derive(Clone)]
pub struct Coded {
    pub codes: Vec<u32>,
    pub texts: Vec<Box<str>>,
}

impl From<FieldColumn> for Coded {
    fn from(column: FieldColumn) -> Coded {
        match column {
            FieldColumn::Texts { codes, texts } => Coded { codes, texts },
            FieldColumn::Numbers(_) => unreachable!("the column was asked for as text"),
        }
    }
}

impl Coded {
    pub fn text(&self, row: usize) -> &str {
        &self.texts[self.codes[row] as usize]
    }

    /// How many rows have each text.
    pub fn tally(&self) -> Vec<u32> {
        let mut tally = vec![0; self.texts.len()];
        for &code in &self.codes {
            tally[code as usize] += 1;
        }
        tally
    }

    /// Whether the values are many and mostly made of parts, as paths, addresses and the names of rules are.
    pub fn has_parts(&self) -> bool {
        let parted = self.texts.iter().filter(|text| split_at(text, &PART_MARKS).nth(1).is_some());
        self.texts.len() >= LEAST_VALUES_FOR_PARTS && parted.count() * 2 > self.texts.len()
    }

    /// The same column with the spellings of one category merged.
    pub fn categories(&self) -> Coded {
        let mut places = HashMap::default();
        let mut texts = Vec::new();
        let merged = self.texts.iter().map(|text| {
            *places.entry(category(Cell::Text(text), ReadingRules::LATEST)).or_insert_with_key(|text| {
                texts.push(Box::from(&**text));
                texts.len() as u32 - 1
            })
        });
        let merged: Vec<u32> = merged.collect();
        Coded { codes: self.codes.iter().map(|&code| merged[code as usize]).collect(), texts }
    }
}
