//! Labelled items as the learner takes them, by column.

use cutline_core::queue::{Cell, DecimalMark, Reading};

use crate::values::{Coded, Shape};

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

    pub fn is_empty(&self) -> bool {
        self.real.is_empty()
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

impl Shape {
    /// The ways in which a field of this shape is read.
    pub fn readings(self, column: Coded, decimal: Option<DecimalMark>) -> Vec<Values> {
        match self {
            Shape::Number => vec![numbers(&column, decimal)],
            Shape::WholeNumber => vec![numbers(&column, decimal), Values::Categories(column.categories())],
            Shape::List => vec![Values::Lists(column.categories())],
            Shape::Prose | Shape::Tokens => vec![Values::Texts(vec![column])],
            Shape::Category | Shape::Empty | Shape::Constant | Shape::Identifier | Shape::Time => {
                vec![Values::Categories(column.categories())]
            }
        }
    }
}

/// The column as numbers. Each distinct text is parsed once.
fn numbers(column: &Coded, decimal: Option<DecimalMark>) -> Values {
    let parsed = column.texts.iter().map(|text| match Cell::Text(text).number_in(decimal) {
        Reading::Value(number) => number,
        Reading::Missing => f64::NAN,
        Reading::Unreadable => f64::INFINITY,
    });
    let parsed: Vec<f64> = parsed.collect();
    Values::Numbers(column.codes.iter().map(|&code| parsed[code as usize]).collect())
}
