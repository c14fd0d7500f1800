//! Labelled items as the learner takes them, by column.

use cutline_core::queue::{Cell, FieldColumn};
use foldhash::HashMap;

use crate::learned::value::category;

/// The labels of the rows to fit to.
pub struct Examples {
    pub real: Vec<bool>,
    /// How many items each row stands for.
    pub counts: Vec<f64>,
    /// For each row, the place of its incident among all, earliest first. An incident is held out whole.
    pub incidents: Vec<u32>,
}

impl Examples {
    pub fn len(&self) -> usize {
        self.real.len()
    }

    /// The number of benign items, and of real ones.
    pub fn totals(&self) -> [f64; 2] {
        let mut totals = [0.0; 2];
        for (&real, count) in self.real.iter().zip(&self.counts) {
            totals[usize::from(real)] += count;
        }
        totals
    }

    /// The same rows with every incident counting as one, since its rows repeat each other and the certificate counts
    /// incidents. The share of real items stays as it was, so that a score's chance is still an item's.
    pub(crate) fn by_incident(&self) -> Examples {
        let mut sizes = vec![0.0; self.len()];
        for &incident in &self.incidents {
            sizes[incident as usize] += 1.0;
        }
        let counts = self.counts.iter().zip(&self.incidents).map(|(count, &incident)| count / sizes[incident as usize]);
        let mut shared =
            Examples { real: self.real.clone(), counts: counts.collect(), incidents: self.incidents.clone() };
        let items = self.totals();
        let incidents = shared.totals();
        let shrinking = (incidents[0] + incidents[1]) / (items[0] + items[1]);
        let benign_factor = shrinking * items[0] / incidents[0];
        let real_factor = shrinking * items[1] / incidents[1];
        for (count, &real) in shared.counts.iter_mut().zip(&self.real) {
            *count *= if real { real_factor } else { benign_factor };
        }
        shared
    }
}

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

    /// The same column with the spellings of one category merged.
    pub fn categories(&self) -> Coded {
        let mut places = HashMap::default();
        let mut texts = Vec::new();
        let merged = self.texts.iter().map(|text| {
            *places.entry(category(Cell::Text(text))).or_insert_with_key(|text| {
                texts.push(Box::from(&**text));
                texts.len() as u32 - 1
            })
        });
        let merged: Vec<u32> = merged.collect();
        Coded { codes: self.codes.iter().map(|&code| merged[code as usize]).collect(), texts }
    }
}

/// One way of reading a field. Whole numbers are often read in two: as codes and as amounts.
pub enum Values {
    Categories(Coded),
    /// NaN is missing and infinity is unreadable.
    Numbers(Vec<f64>),
    Lists(Coded),
    /// A column for each field. They are read as one text.
    Texts(Vec<Coded>),
}

/// What one term is fitted from: a field, or the several fields of one text, and their values.
pub struct FieldInput {
    pub fields: Vec<String>,
    pub values: Values,
}
