//! Orders the unread items, likeliest first: by a linear support vector machine once there are labels of both kinds.

use std::sync::Arc;

use cutline_core::parallel;
use cutline_core::queue::{Column, Truth};
use cutline_core::sorting::Ordered;
use xxhash_rust::xxh3::xxh3_64;

use super::corpus::{Corpus, Weights, opening};
use crate::values::each_word_and_pair;

/// What a mistake costs on average, against the size of the weights.
const COST: f32 = 0.3;
/// How many times the benign items' weight the real ones have, in all.
const REAL_WEIGHT: f32 = 25.0;
/// A fit ends when no item's margin is further than this from its optimum.
const TOLERANCE: f32 = 0.02;
const MOST_PASSES: usize = 30;
/// A fit after the first makes at least this many passes, and more only within [`MOST_PRODUCTS`]. The next review's fit
/// goes on from there.
const LEAST_PASSES: usize = 2;
const MOST_PRODUCTS: usize = 4_000_000;
/// The share of the queue after which items with nothing to read come up. Such an item is as likely real as any, and by
/// then so are the ranked items. Left to their scores, blank items would sink to where nobody reads.
const BLANKS_AFTER: f64 = 0.3;
/// Fewer rows are scored sooner than another thread wakes.
const ROWS_A_TASK: usize = 2048;

/// The order until there is a real and a benign label.
#[derive(Clone, Default)]
pub enum FirstOrder {
    /// Items without a score first, and then the highest score first.
    Score(Column<f64>),
    /// Items that use these words most come first.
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

/// The unread items in the order in which to read them, and what is needed to say why.
pub struct Order {
    /// The rows without a label, likeliest first.
    pub rows: Vec<u32>,
    pub basis: Basis,
    /// How many of the rows have nothing that the model can read.
    pub blanks: usize,
    corpus: Arc<Corpus>,
    weights: Option<Arc<Weights>>,
}

/// Orders a backlog again after each review. The ranker keeps its last fit, since one more label seldom moves the fit
/// far.
pub struct Ranker {
    corpus: Arc<Corpus>,
    weights: Arc<Weights>,
    bias: f32,
    /// Each row's part in the weights: positive for a real item, negative for a benign one.
    parts: Vec<f32>,
}

/// A labelled row, as the fit visits it.
#[derive(Clone, Copy)]
struct Example {
    row: usize,
    /// 1 for a real item, and −1 for a benign item.
    sign: f32,
    /// The greater the slack, the less a mistake on this row costs.
    slack: f32,
    squared_length: f32,
}

impl Ranker {
    pub fn new(corpus: Corpus) -> Ranker {
        Ranker {
            weights: Arc::new(corpus.first_weights()),
            bias: 0.0,
            parts: vec![0.0; corpus.len()],
            corpus: corpus.into(),
        }
    }

    /// `labels` has an entry for each row.
    pub fn order(&mut self, labels: &[Truth], first: &FirstOrder) -> Order {
        let real = labels.iter().filter(|&&label| label == Truth::Real).count();
        let benign = labels.iter().filter(|&&label| label == Truth::Benign).count();
        let is_fitted = real > 0 && benign > 0;
        let weights = match first {
            _ if is_fitted => {
                self.fit(labels, real as f32, benign as f32);
                Some(self.weights.clone())
            }
            FirstOrder::Words(words) => Some(Arc::new(self.corpus.searching_for(words))),
            FirstOrder::Score(_) | FirstOrder::Random => None,
        };
        let scored = self.ranked_unread(labels, weights.as_deref(), first);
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

    /// The score, tie-breaker and row of each unread item, best first. Equals come in a fixed random order, since a
    /// file may be sorted by anything, its labels included.
    fn ranked_unread(&self, labels: &[Truth], weights: Option<&Weights>, first: &FirstOrder) -> Vec<(f64, u32, u32)> {
        let mut scored = parallel::joined(parallel::map_runs_of(ROWS_A_TASK, labels.len(), |rows| {
            let unread = rows.filter(|&row| labels[row] == Truth::Unlabelled);
            unread.map(|row| (self.score(row, weights, first), tie_breaker(row), row as u32)).collect()
        }));
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        scored
    }

    #[inline]
    fn score(&self, row: usize, weights: Option<&Weights>, first: &FirstOrder) -> f64 {
        match (weights, first) {
            (Some(weights), _) => f64::from(self.corpus.score(row, weights)),
            (None, FirstOrder::Score(scores)) if scores[row].is_nan() => f64::INFINITY,
            (None, FirstOrder::Score(scores)) => scores[row],
            (None, _) => 0.0,
        }
    }

    /// Dual coordinate descent on the squared hinge loss (Hsieh and others, ICML 2008).
    fn fit(&mut self, labels: &[Truth], real: f32, benign: f32) {
        let corpus = &self.corpus;
        let weights = Arc::make_mut(&mut self.weights);
        let benign_cost = COST * (real + benign) / (1.0 + REAL_WEIGHT);
        let real_slack = real / REAL_WEIGHT / (2.0 * benign_cost);
        let benign_slack = benign / (2.0 * benign_cost);
        let mut examples = Vec::new();
        for (row, label) in labels.iter().enumerate() {
            let squared_length = corpus.squared_length(row);
            match label {
                Truth::Real => examples.push(Example { row, sign: 1.0, slack: real_slack, squared_length }),
                Truth::Benign => examples.push(Example { row, sign: -1.0, slack: benign_slack, squared_length }),
                // The row's review was undone, so its part leaves the weights.
                Truth::Unlabelled if self.parts[row] != 0.0 => {
                    let part = std::mem::take(&mut self.parts[row]);
                    corpus.add(row, -part, weights);
                    self.bias -= part;
                }
                Truth::Unlabelled => {}
            }
        }
        let mut random = fastrand::Rng::with_seed(0);
        let is_first = self.parts.iter().all(|&part| part == 0.0);
        let products: usize = examples.iter().map(|example| corpus.size(example.row)).sum();
        let passes = if is_first { MOST_PASSES } else { (MOST_PRODUCTS / products).clamp(LEAST_PASSES, MOST_PASSES) };
        for _ in 0..passes {
            random.shuffle(&mut examples);
            let mut furthest: f32 = 0.0;
            for &Example { row, sign, slack, squared_length } in &examples {
                let part = self.parts[row];
                let curvature = squared_length + 1.0 + slack;
                let error = corpus.score(row, weights) + self.bias - sign + slack * part;
                let change = sign * (sign * (part - error / curvature)).max(0.0) - part;
                if change != 0.0 {
                    corpus.add(row, change, weights);
                    self.parts[row] = part + change;
                    self.bias += change;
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
    /// The terms of an item's `texts` that speak most for the item, with their points, best first. No word is in two
    /// terms.
    pub fn telling_terms<'a>(
        &self,
        row: usize,
        texts: impl Iterator<Item = &'a str>,
        most: usize,
    ) -> Vec<(String, f64)> {
        let Some(weights) = self.weights.as_ref().filter(|_| row < self.corpus.len()) else { return Vec::new() };
        let mut terms: Vec<(String, f64)> = Vec::new();
        for text in texts {
            each_word_and_pair(opening(text), |_, term, _| {
                let points = self.corpus.points_of(term, row, weights);
                if points > 0.0 {
                    terms.push((term.to_owned(), points.into()));
                }
            });
        }
        terms.order_greatest_first(|(_, points)| *points);
        let mut chosen: Vec<(String, f64)> = Vec::new();
        for (term, points) in terms {
            if chosen.len() < most && !chosen.iter().any(|(other, _)| share_a_word(other, &term)) {
                chosen.push((term, points));
            }
        }
        chosen
    }
}

fn tie_breaker(row: usize) -> u32 {
    xxh3_64(&(row as u64).to_le_bytes()) as u32
}

fn share_a_word(one: &str, other: &str) -> bool {
    one.split(' ').any(|word| other.split(' ').any(|own| own == word))
}
