//! Every item as a vector: TF-IDF of its words, stems, pairs and values, and its place among the queue's topics.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::topics::{self, Sparse, Topics};
use crate::values::{each_word_and_pair, unit_shares};

/// A pasted log says no more than its start, and would cost far more memory.
const LONGEST_TEXT_BYTES: usize = 8 << 10;
/// The start of a word stands for its stem, in any language that inflects at the end.
const STEM_BYTES: usize = 6;
/// Terms are hashed into no more buckets than this.
const MOST_BUCKETS: usize = 1 << 24;
const NO_COLUMN: u32 = u32::MAX;

/// The hashed terms of one item, as they are collected.
#[derive(Default)]
pub struct Document(Vec<u32>);

impl Document {
    /// Adds the words, stems and pairs of words of a text.
    pub fn add_text(&mut self, text: &str) {
        each_word_and_pair(opening(text), |_, term, _| self.0.extend(hashes_of(term)));
    }

    /// A value that means something only in its own field, such as a rule's number.
    pub fn add_value(&mut self, field: usize, value: &str) {
        self.0.push(xxh3_64_with_seed(value.as_bytes(), field as u64 + 1) as u32 | 1);
    }

    /// Each distinct hash, with its share of the item.
    pub fn finish(self) -> Vec<(u32, f32)> {
        unit_shares(self.0).into_iter().map(|(hash, share)| (hash, share as f32)).collect()
    }
}

/// As much of a text as is read.
pub(crate) fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT_BYTES)]
}

/// The hash of a term, and of its stem if the term is a word. All numbers have one stem. The lowest bit is clear for a
/// word or a stem, which a user may search for however rare it is.
fn hashes_of(term: &str) -> impl Iterator<Item = u32> + use<> {
    let is_pair = term.contains(' ');
    let is_number = term.starts_with(|first: char| first.is_ascii_digit());
    let stem = (!is_pair).then(|| &term.as_bytes()[..if is_number { 0 } else { term.len().min(STEM_BYTES) }]);
    let own = xxh3_64_with_seed(term.as_bytes(), 0) as u32 & !1 | u32::from(is_pair);
    [own].into_iter().chain(stem.map(|stem| xxh3_64_with_seed(stem, u64::MAX) as u32 & !1))
}

/// The vectors of all items of a queue.
pub struct Corpus {
    rows: Vec<Box<Sparse>>,
    topics: Vec<Topics>,
    /// The squared length of each item's terms and topics together.
    squared_lengths: Vec<f32>,
    /// The column of each bucket of hashes. Columns are numbered from the commonest term.
    columns: Vec<u32>,
    width: usize,
    /// How many of the first columns are terms that over a third of the items have.
    commonplace: usize,
}

/// A weight for each column and each topic.
#[derive(Clone)]
pub(crate) struct Weights {
    terms: Vec<f32>,
    topics: Topics,
}

/// Turns one item's hashed terms into its row, in place: TF-IDF, scaled to a length of one, in the order of columns.
fn weighted_row(mut terms: Vec<(u32, f32)>, items: f32, counts: &[u32], columns: &[u32]) -> Box<Sparse> {
    for (term, value) in &mut terms {
        let bucket = bucket_of(*term, counts.len());
        *value *= 1.0 + ((1.0 + items) / (1 + counts[bucket]) as f32).ln();
        *term = columns[bucket];
    }
    let length = terms.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
    terms.retain(|&(column, _)| column != NO_COLUMN);
    for (_, value) in &mut terms {
        *value /= length;
    }
    terms.sort_unstable_by_key(|&(column, _)| column);
    terms.into_boxed_slice()
}

/// `buckets` is a power of two.
#[inline]
fn bucket_of(hash: u32, buckets: usize) -> usize {
    hash as usize & (buckets - 1)
}

fn squared_length(terms: &Sparse, topics: &Topics) -> f32 {
    terms.iter().map(|(_, value)| value).chain(topics).map(|value| value * value).sum()
}

impl Corpus {
    /// Takes what [`Document::finish`] gave for each item.
    pub fn new(documents: Vec<Vec<(u32, f32)>>) -> Corpus {
        let terms: usize = documents.iter().map(Vec::len).sum();
        let buckets = (8 * terms).next_power_of_two().clamp(1 << 16, MOST_BUCKETS);
        let mut counts = vec![0_u32; buckets];
        for &(hash, _) in documents.iter().flatten() {
            counts[bucket_of(hash, buckets)] += 1;
        }

        // A pair or a value, whose bucket is odd, must be in two items: in only one it teaches nothing about another.
        let mut kept: Vec<u32> = (0..buckets as u32).filter(|&bucket| counts[bucket as usize] > bucket & 1).collect();
        kept.par_sort_by_key(|&bucket| std::cmp::Reverse(counts[bucket as usize]));
        let mut columns = vec![NO_COLUMN; buckets];
        for (&bucket, column) in kept.iter().zip(0..) {
            columns[bucket as usize] = column;
        }

        let items = documents.len() as f32;
        let rows: Vec<Box<Sparse>> =
            documents.into_par_iter().map(|terms| weighted_row(terms, items, &counts, &columns)).collect();
        let shared = kept.partition_point(|&bucket| counts[bucket as usize] > 1);
        let commonplace = kept.partition_point(|&bucket| counts[bucket as usize] as usize > rows.len().max(30) / 3);
        let topics = topics::of(&rows, shared);
        let squared_lengths = rows.iter().zip(&topics).map(|(terms, topics)| squared_length(terms, topics)).collect();
        Corpus { topics, squared_lengths, rows, columns, width: kept.len(), commonplace }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn no_weights(&self) -> Weights {
        Weights { terms: vec![0.0; self.width], topics: [0.0; topics::WIDTH] }
    }

    fn columns_of(&self, term: &str) -> impl Iterator<Item = usize> {
        let columns = hashes_of(term).map(|hash| self.columns[bucket_of(hash, self.columns.len())]);
        columns.filter(|&column| column != NO_COLUMN).map(|column| column as usize)
    }

    /// Weights that score an item by how much it uses these words.
    pub(super) fn searching_for(&self, words: &str) -> Weights {
        let mut weights = self.no_weights();
        each_word_and_pair(words, |_, term, _| {
            for column in self.columns_of(term) {
                weights.terms[column] = 1.0;
            }
        });
        weights
    }

    /// What one term adds to an item's score. A commonplace term tells a reader nothing, and is left out.
    pub(super) fn points_of(&self, term: &str, row: usize, weights: &Weights) -> f32 {
        let columns = self.columns_of(term).filter(|&column| column >= self.commonplace);
        columns.filter_map(|column| Some(self.value_in(row, column)? * weights.terms[column])).sum()
    }

    fn value_in(&self, row: usize, column: usize) -> Option<f32> {
        let place = self.rows[row].binary_search_by_key(&column, |&(own, _)| own as usize).ok()?;
        Some(self.rows[row][place].1)
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        self.rows[row].is_empty()
    }

    /// The dot product of an item's vector and the weights.
    pub(super) fn score(&self, row: usize, weights: &Weights) -> f32 {
        // Four sums, so that each addition need not wait for the one before.
        let mut sums = [0.0; 4];
        for terms in self.rows[row].chunks(4) {
            for (sum, &(column, value)) in sums.iter_mut().zip(terms) {
                *sum += value * weights.terms[column as usize];
            }
        }
        for (topics, weights) in self.topics[row].chunks_exact(4).zip(weights.topics.chunks_exact(4)) {
            for lane in 0..4 {
                sums[lane] += topics[lane] * weights[lane];
            }
        }
        sums.iter().sum()
    }

    /// Adds a multiple of an item's vector to the weights.
    pub(super) fn add(&self, row: usize, times: f32, weights: &mut Weights) {
        for &(column, value) in &self.rows[row] {
            weights.terms[column as usize] += times * value;
        }
        for (weight, value) in weights.topics.iter_mut().zip(&self.topics[row]) {
            *weight += times * value;
        }
    }

    pub(super) fn squared_length(&self, row: usize) -> f32 {
        self.squared_lengths[row]
    }
}
