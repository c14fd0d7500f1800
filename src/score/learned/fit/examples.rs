//! Labelled items as the learner takes them, by column.

use foldhash::HashMap;

use crate::queue::Cell;
use crate::score::learned::value::category;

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
        self.real.iter().zip(&self.counts).for_each(|(&real, count)| totals[usize::from(real)] += count);
        totals
    }
}

/// Each row's place among the distinct texts.
#[derive(Clone)]
pub struct Coded {
    pub codes: Vec<u32>,
    pub texts: Vec<Box<str>>,
}

impl Coded {
    pub fn text(&self, row: usize) -> &str {
        &self.texts[self.codes[row] as usize]
    }

    /// How many rows have each text.
    pub fn tally(&self) -> Vec<u32> {
        let mut tally = vec![0; self.texts.len()];
        self.codes.iter().for_each(|&code| tally[code as usize] += 1);
        tally
    }

    /// With the spellings of one category merged.
    pub fn categories(&self) -> Coded {
        let (mut places, mut texts) = (HashMap::default(), Vec::new());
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

pub struct Input {
    pub fields: Vec<String>,
    pub values: Values,
}
