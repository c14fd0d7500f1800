//! Every item as a vector: TF-IDF of its words, stems, pairs and values, and its place among the queue's topics.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::topics::{self, Topics};
use crate::learned::words::{each_term, shares};

/// A pasted log says no more than its start, and would cost far more memory.
const LONGEST_TEXT_BYTES: usize = 8 << 10;
/// The start of a word stands for its stem, in any language that inflects at the end.
const STEM_BYTES: usize = 6;
const MOST_BUCKETS: usize = 1 << 24;
const NO_COLUMN: u32 = u32::MAX;

/// Columns and their values.
pub(crate) type Sparse = [(u32, f32)];

/// The hashed terms of one item, as they are collected.
#[derive(Default)]
pub struct Document(Vec<u32>);

impl Document {
    pub fn add_text(&mut self, text: &str) {
        each_term(opening(text), |term, _| self.0.extend(hashes_of(term)));
    }

    /// A value that means something only in its own field, such as a rule's number.
    pub fn add_value(&mut self, field: usize, value: &str) {
        self.0.push(xxh3_64_with_seed(value.as_bytes(), field as u64 + 1) as u32 | 1);
    }

    pub fn finish(self) -> Vec<(u32, f32)> {
        shares(self.0).into_iter().map(|(hash, share)| (hash, share as f32)).collect()
    }
}

/// As much of a text as is read.
pub(crate) fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT_BYTES)]
}

/// Of the term, and of its stem if it is a word. All numbers have one stem. The lowest bit is clear for a word or a
/// stem, which a user may search for however rare it is.
fn hashes_of(term: &str) -> impl Iterator<Item = u32> + use<> {
    let is_pair = term.contains(' ');
    let is_number = term.starts_with(|first: char| first.is_ascii_digit());
    let stem = (!is_pair).then(|| &term.as_bytes()[..if is_number { 0 } else { term.len().min(STEM_BYTES) }]);
    let own = xxh3_64_with_seed(term.as_bytes(), 0) as u32 & !1 | u32::from(is_pair);
    [own].into_iter().chain(stem.map(|stem| xxh3_64_with_seed(stem, u64::MAX) as u32 & !1))
}

pub struct Corpus {
    rows: Vec<Box<Sparse>>,
    topics: Vec<Topics>,
    /// Of each item's terms and topics together.
    squared_lengths: Vec<f32>,
    /// By a term's hash. Columns are numbered from the commonest term.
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

impl Corpus {
    /// From each item's [`Document::finish`].
    pub fn new(documents: Vec<Vec<(u32, f32)>>) -> Corpus {
        let terms: usize = documents.iter().map(Vec::len).sum();
        let buckets = (8 * terms).next_power_of_two().clamp(1 << 16, MOST_BUCKETS);
        let bucket = |hash: u32| hash as usize & (buckets - 1);
        let mut counts = vec![0_u32; buckets];
        documents.iter().flatten().for_each(|&(hash, _)| counts[bucket(hash)] += 1);

        // A pair that only one item has can teach nothing about another.
        let is_kept = |bucket: &u32| counts[*bucket as usize] > bucket & 1;
        let mut kept: Vec<u32> = (0..buckets as u32).filter(is_kept).collect();
        kept.par_sort_by_key(|&bucket| std::cmp::Reverse(counts[bucket as usize]));
        let mut columns = vec![NO_COLUMN; buckets];
        kept.iter().zip(0..).for_each(|(&bucket, column)| columns[bucket as usize] = column);

        let items = documents.len() as f32;
        let weigh = |mut terms: Vec<(u32, f32)>| {
            for (term, value) in &mut terms {
                *value *= 1.0 + ((1.0 + items) / (1 + counts[bucket(*term)]) as f32).ln();
                *term = columns[bucket(*term)];
            }
            let length = terms.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
            terms.retain(|&(column, _)| column != NO_COLUMN);
            terms.iter_mut().for_each(|(_, value)| *value /= length);
            terms.sort_unstable_by_key(|&(column, _)| column);
            terms.into_boxed_slice()
        };
        let rows: Vec<Box<Sparse>> = documents.into_par_iter().map(weigh).collect();
        let shared = kept.partition_point(|&bucket| counts[bucket as usize] > 1);
        let commonplace = kept.partition_point(|&bucket| counts[bucket as usize] as usize > rows.len().max(30) / 3);
        let topics = topics::of(&rows, shared);
        let squared_length = |(terms, topics): (&Sparse, &Topics)| {
            terms.iter().map(|(_, value)| value).chain(topics).map(|value| value * value).sum()
        };
        let squared_lengths = rows.iter().map(Box::as_ref).zip(&topics).map(squared_length).collect();
        Corpus { topics, squared_lengths, rows, columns, width: kept.len(), commonplace }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn no_weights(&self) -> Weights {
        Weights { terms: vec![0.0; self.width], topics: [0.0; topics::WIDTH] }
    }

    fn columns_of(&self, term: &str) -> impl Iterator<Item = usize> {
        let columns = hashes_of(term).map(|hash| self.columns[hash as usize & (self.columns.len() - 1)]);
        columns.filter(|&column| column != NO_COLUMN).map(|column| column as usize)
    }

    /// Weights that score an item by how much it uses these words.
    pub(super) fn searching_for(&self, words: &str) -> Weights {
        let mut weights = self.no_weights();
        each_term(words, |term, _| self.columns_of(term).for_each(|column| weights.terms[column] = 1.0));
        weights
    }

    /// What one term adds to an item's score. A commonplace one tells a reader nothing, and is left out.
    pub(super) fn points_of(&self, term: &str, row: usize, weights: &Weights) -> f32 {
        let points = |column: usize| {
            let place = self.rows[row].binary_search_by_key(&column, |&(own, _)| own as usize).ok()?;
            Some(self.rows[row][place].1 * weights.terms[column])
        };
        self.columns_of(term).filter(|&column| column >= self.commonplace).filter_map(points).sum()
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        self.rows[row].is_empty()
    }

    pub(super) fn score(&self, row: usize, weights: &Weights) -> f32 {
        // Four sums, so that each addition need not wait for the one before.
        let mut sums = [0.0; 4];
        for terms in self.rows[row].chunks(4) {
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, &(column, value))| *sum += value * weights.terms[column as usize]);
        }
        for (topics, weights) in self.topics[row].chunks_exact(4).zip(weights.topics.chunks_exact(4)) {
            (0..4).for_each(|lane| sums[lane] += topics[lane] * weights[lane]);
        }
        sums.iter().sum()
    }

    /// Adds a multiple of an item's vector to the weights.
    pub(super) fn add(&self, row: usize, times: f32, weights: &mut Weights) {
        self.rows[row].iter().for_each(|&(column, value)| weights.terms[column as usize] += times * value);
        weights.topics.iter_mut().zip(&self.topics[row]).for_each(|(weight, value)| *weight += times * value);
    }

    pub(super) fn squared_length(&self, row: usize) -> f32 {
        self.squared_lengths[row]
    }
}
