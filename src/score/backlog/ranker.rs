//! Orders the unread items, likeliest first: by a linear support vector machine once there are labels of both kinds.

use std::sync::Arc;

use cutline_core::queue::{Column, Truth};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::corpus::{Corpus, Weights, opening};
use crate::learned::words::each_term;

/// What a mistake costs on average, against the size of the weights.
const COST: f32 = 0.11;
/// How many times the benign items' weight the real ones have, in all.
const REAL_WEIGHT: f32 = 15.0;
/// A fit ends when no item's margin is further than this from its optimum.
const TOLERANCE: f32 = 0.02;
const MOST_PASSES: usize = 30;
/// An item with nothing to read is as likely real as any, which the ranked ones are too once about this share of the
/// queue has been read. So it comes then, and does not sink to where nobody reads.
const BLANKS_AFTER: f64 = 0.3;
/// Fewer rows are scored sooner than another thread wakes.
const ROWS_A_TASK: usize = 2048;

/// The order until there is a real and a benign label.
#[derive(Clone, Default)]
pub enum FirstOrder {
    /// Highest first, and before those the items that have none.
    Score(Column<f64>),
    Words(String),
    #[default]
    Random,
}

/// What an order rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    Model { real: usize, benign: usize },
    Score,
    Words { matches: usize },
    Random,
}

pub struct Order {
    /// The rows without a label, likeliest first.
    pub rows: Vec<u32>,
    pub basis: Basis,
    /// How many of them have nothing that the model can read.
    pub blanks: usize,
    corpus: Arc<Corpus>,
    weights: Option<Arc<Weights>>,
}

/// It keeps its last fit, since one more label seldom moves that far.
pub struct Ranker {
    corpus: Arc<Corpus>,
    weights: Arc<Weights>,
    bias: f32,
    /// Each row's part in the weights: positive for a real item, negative for a benign one.
    parts: Vec<f32>,
}

impl Ranker {
    pub fn new(corpus: Corpus) -> Ranker {
        Ranker {
            weights: Arc::new(corpus.no_weights()),
            bias: 0.0,
            parts: vec![0.0; corpus.len()],
            corpus: corpus.into(),
        }
    }

    /// `labels` has an entry for each row.
    pub fn order(&mut self, labels: &[Truth], first: &FirstOrder) -> Order {
        let [real, benign] =
            [Truth::Real, Truth::Benign].map(|kind| labels.iter().filter(|&&label| label == kind).count());
        let is_fitted = real > 0 && benign > 0;
        let weights = match first {
            _ if is_fitted => {
                self.fit(labels, real as f32, benign as f32);
                Some(self.weights.clone())
            }
            FirstOrder::Words(words) => Some(Arc::new(self.corpus.searching_for(words))),
            FirstOrder::Score(_) | FirstOrder::Random => None,
        };
        let score = |row: usize| match (&weights, first) {
            (Some(weights), _) => f64::from(self.corpus.score(row, weights)),
            (None, FirstOrder::Score(scores)) if scores[row].is_nan() => f64::INFINITY,
            (None, FirstOrder::Score(scores)) => scores[row],
            (None, _) => 0.0,
        };
        // Equals come in a fixed random order, since a file may be sorted by anything, its labels included.
        let unread =
            (0..labels.len()).into_par_iter().with_min_len(ROWS_A_TASK).filter(|&row| labels[row] == Truth::Unlabelled);
        let mut scored: Vec<(f64, u32, u32)> =
            unread.map(|row| (score(row), xxh3_64(&(row as u64).to_le_bytes()) as u32, row as u32)).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        let basis = match first {
            _ if is_fitted => Basis::Model { real, benign },
            FirstOrder::Score(_) => Basis::Score,
            FirstOrder::Words(_) => Basis::Words { matches: scored.partition_point(|item| item.0 > 0.0) },
            FirstOrder::Random => Basis::Random,
        };
        let rows = scored.into_iter().map(|item| item.2);
        let (blanks, mut rows): (Vec<u32>, Vec<u32>) =
            rows.partition(|&row| is_fitted && self.corpus.is_blank(row as usize));
        let place = ((labels.len() as f64 * BLANKS_AFTER) as usize).saturating_sub(real + benign).min(rows.len());
        rows.splice(place..place, blanks.iter().copied());
        Order { rows, basis, blanks: blanks.len(), corpus: self.corpus.clone(), weights }
    }

    /// Dual coordinate descent on the squared hinge loss (Hsieh and others, ICML 2008).
    fn fit(&mut self, labels: &[Truth], real: f32, benign: f32) {
        let corpus = &self.corpus;
        let weights = Arc::make_mut(&mut self.weights);
        let benign_cost = COST * (real + benign) / (1.0 + REAL_WEIGHT);
        let [real_slack, benign_slack] = [real / REAL_WEIGHT, benign].map(|count| count / (2.0 * benign_cost));
        let mut examples = Vec::new();
        for (row, label) in labels.iter().enumerate() {
            match label {
                Truth::Real => examples.push((row, 1.0, real_slack, corpus.squared_length(row))),
                Truth::Benign => examples.push((row, -1.0, benign_slack, corpus.squared_length(row))),
                // Its review was undone.
                Truth::Unlabelled if self.parts[row] != 0.0 => {
                    let part = std::mem::take(&mut self.parts[row]);
                    corpus.add(row, -part, weights);
                    self.bias -= part;
                }
                Truth::Unlabelled => {}
            }
        }
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..MOST_PASSES {
            random.shuffle(&mut examples);
            let mut furthest: f32 = 0.0;
            for &(row, sign, slack, square) in &examples {
                let part = self.parts[row];
                let curvature = square + 1.0 + slack;
                let error = corpus.score(row, weights) + self.bias - sign + slack * part;
                let change = sign * (sign * (part - error / curvature)).max(0.0) - part;
                if change != 0.0 {
                    corpus.add(row, change, weights);
                    (self.parts[row], self.bias) = (part + change, self.bias + change);
                    furthest = furthest.max(change.abs() * curvature);
                }
            }
            if furthest < TOLERANCE {
                break;
            }
        }
    }
}

impl Order {
    /// The terms of an item's `texts` that speak most for it, with their points, best first. No word is in two of them.
    pub fn telling_terms<'a>(
        &self,
        row: usize,
        texts: impl Iterator<Item = &'a str>,
        most: usize,
    ) -> Vec<(String, f64)> {
        let Some(weights) = self.weights.as_ref().filter(|_| row < self.corpus.len()) else { return Vec::new() };
        let mut terms: Vec<(String, f64)> = Vec::new();
        for text in texts {
            each_term(opening(text), |term, _| {
                let points = self.corpus.points_of(term, row, weights);
                terms.extend((points > 0.0).then(|| (term.to_owned(), points.into())));
            });
        }
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut chosen: Vec<(String, f64)> = Vec::new();
        for (term, points) in terms {
            let repeats =
                |(other, _): &(String, f64)| other.split(' ').any(|word| term.split(' ').any(|own| own == word));
            if chosen.len() < most && !chosen.iter().any(repeats) {
                chosen.push((term, points));
            }
        }
        chosen
    }
}
