//! Labelled items as the learner takes them, by column.

use cutline_core::queue::{Cell, DecimalMark, Reading};

use super::score_edges::score_edges;
use crate::values::{Coded, Shape};

/// With fewer real or benign labels than this, nothing can be tuned, and no field can be tested for hindsight.
pub const LEAST_LABELS: usize = 8;

/// The labels of the rows to fit to.
pub struct Examples {
    pub real: Vec<bool>,
    /// How many items each row stands for.
    pub counts: Vec<f64>,
    /// How much more each row counts than the others, because few like it were given a label. `None` when all are alike.
    pub weights: Option<Vec<f64>>,
    /// Only some of the labelled rows are here, so the labels of a value cannot be counted.
    pub is_thinned: bool,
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

    /// How many rows the rarer kind has, real or benign.
    pub(crate) fn rarer(&self) -> usize {
        let real = self.real.iter().filter(|&&real| real).count();
        real.min(self.len() - real)
    }

    /// The same rows with their weights in their counts. A weight says what a row stands for, and adds no evidence, so the
    /// counts add up to the effective size of the sample (Kish, 1965).
    pub(crate) fn weighted(&self) -> Examples {
        let mut counts = self.counts.clone();
        if let Some(weights) = &self.weights {
            let total: f64 = counts.iter().zip(weights).map(|(count, weight)| count * weight).sum();
            let squares: f64 = counts.iter().zip(weights).map(|(count, weight)| count * weight * weight).sum();
            for (count, weight) in counts.iter_mut().zip(weights) {
                *count *= weight * total / squares;
            }
        }
        self.with_counts(counts)
    }

    fn with_counts(&self, counts: Vec<f64>) -> Examples {
        let Examples { real, is_thinned, incidents, .. } = self;
        Examples { real: real.clone(), counts, weights: None, is_thinned: *is_thinned, incidents: incidents.clone() }
    }

    /// The same rows with every incident counting as one, since its rows repeat each other and the certificate counts
    /// incidents. The share of real items stays as it was, so that a score's chance is still an item's.
    pub(crate) fn by_incident(&self) -> Examples {
        let mut sizes = vec![0.0; self.len()];
        for &incident in &self.incidents {
            sizes[incident as usize] += 1.0;
        }
        let counts = self.counts.iter().zip(&self.incidents).map(|(count, &incident)| count / sizes[incident as usize]);
        let mut shared = self.with_counts(counts.collect());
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
    /// A score that is expected to rise with the chance, so that a fit starts from it and not from nothing.
    Scores {
        numbers: Vec<f64>,
        /// Where its ranges begin, in ascending order.
        edges: Vec<f64>,
    },
    Lists(Coded),
    /// Categories, read by the parts of their names.
    Parts(Coded),
    /// A column for each field. They are read as one text.
    Texts(Vec<Coded>),
}

impl Values {
    /// The labelled items' `numbers` as a score to start from. `others` are more of its values, with a label or without.
    pub fn scores(numbers: Vec<f64>, others: &[f64]) -> Values {
        Values::Scores { edges: score_edges([&numbers[..], others].concat()), numbers }
    }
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
            Shape::Category if column.has_parts() => {
                let categories = column.categories();
                vec![Values::Categories(categories.clone()), Values::Parts(categories)]
            }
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
