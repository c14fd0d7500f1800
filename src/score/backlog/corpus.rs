//! Every item as a vector: TF-IDF of its words, stems, pairs, pieces and values, and its place among the queue's topics.

use cutline_core::parallel;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::neighbours::{self, Vector, dot};
use super::topics::{self, Sparse, Topics};
use crate::values::{Cutter, Token, damped_counts, each_word_and_pair, is_syllabic, without_markup};

/// A pasted log says no more than its start, and would cost far more memory.
const LONGEST_TEXT_BYTES: usize = 8 << 10;
/// The start of a word stands for its stem, in any language that inflects at the end.
const STEM_BYTES: usize = 6;
/// Terms are hashed into no more buckets than this.
const MOST_BUCKETS: usize = 1 << 24;
const ITEMS_A_TASK: usize = 256;
const NO_COLUMN: u32 = u32::MAX;
/// A word has several runs of letters, which repeat each other.
const WEIGHT_OF_LETTERS: f32 = 0.55;
/// Runs of letters double a text's memory, so a larger queue does without them.
const MOST_ITEMS_WITH_LETTERS: usize = 50_000;
/// The queue's own score is one more value of an item, from minus this for the lowest to this for the highest.
const SCORE_REACH: f32 = 0.3;
/// The weight of that value before any label, so that the first labels adjust the score's order and do not replace it.
const FIRST_SCORE_WEIGHT: f32 = 0.5;
/// Without a score, a fit starts from this many times the mean item. A search gathers a backlog around its subject, so
/// an item that is typical of the queue is likelier real, and its label says more about the other items.
const FIRST_MEAN_WEIGHT: f32 = 2.0;
/// In a smaller queue each item is so large a part of the mean that its own rare words would speak for it.
const LEAST_ITEMS_FOR_MEAN: usize = 100;
/// The mean of a larger queue is taken over about this many of its items.
const MOST_ITEMS_FOR_MEAN: usize = 5000;

/// The hashed terms of one item, as they are collected.
pub struct Document {
    terms: Vec<u32>,
    /// The runs of letters in its words. `None` when the queue is too large for them.
    letters: Option<Vec<u32>>,
    cutter: Cutter,
}

impl Document {
    /// An item of a queue with so many `items`.
    pub fn among(items: usize) -> Document {
        Document {
            terms: Vec::new(),
            letters: (items <= MOST_ITEMS_WITH_LETTERS).then(Vec::new),
            cutter: Cutter::default(),
        }
    }

    /// Adds the words, stems, pairs and pieces of a text.
    pub fn add_text(&mut self, text: &str) {
        let text = without_markup(opening(text));
        // A value of a word or two is a name, and its letters say nothing more.
        let is_prose = text.split(' ').nth(2).is_some();
        each_word_and_pair(&text, |token, term, _| {
            self.terms.extend(hashes_of(term));
            if token == Token::Word {
                let pieces =
                    if is_syllabic(term) { Some(&mut self.terms) } else { self.letters.as_mut().filter(|_| is_prose) };
                if let Some(pieces) = pieces {
                    self.cutter.each_piece(term, |_, piece| pieces.push(hash_of_piece(piece)));
                }
            }
        });
    }

    /// Adds the stems of a title once more, as the title's own, since a word there says what the item is about.
    pub fn add_title(&mut self, field: usize, title: &str) {
        each_word_and_pair(opening(title), |token, word, _| {
            if token == Token::Word {
                self.add_value(field, &word[..word.floor_char_boundary(STEM_BYTES)]);
            }
        });
    }

    /// A value that means something only in its own field, such as a rule's number.
    pub fn add_value(&mut self, field: usize, value: &str) {
        self.terms.push(xxh3_64_with_seed(value.as_bytes(), field as u64 + 1) as u32 | 1);
    }

    /// Each distinct hash, with its weight in the item.
    pub fn finish(self) -> Vec<(u32, f32)> {
        let terms = damped_counts(self.terms).into_iter().map(|(hash, count)| (hash, count as f32));
        let letters = damped_counts(self.letters.unwrap_or_default()).into_iter();
        terms.chain(letters.map(|(hash, count)| (hash, WEIGHT_OF_LETTERS * count as f32))).collect()
    }
}

/// The lowest bit is set for letters, as for a pair. It is clear for syllables, which a user may search for as a word.
fn hash_of_piece(piece: &str) -> u32 {
    xxh3_64_with_seed(piece.as_bytes(), 0) as u32 & !1 | u32::from(!is_syllabic(piece))
}

/// The hashes of all that a word or a pair brings to an item: itself, and a word's stem and pieces.
fn hashes_with_pieces(term: &str) -> Vec<u32> {
    let mut hashes: Vec<u32> = hashes_of(term).collect();
    if !term.contains(' ') {
        Cutter::default().each_piece(term, |_, piece| hashes.push(hash_of_piece(piece)));
    }
    hashes
}

/// The hashes that a typed word looks for. A few letters in common are no match. Where words run together, a word is
/// found by its pairs of syllables.
fn searched_hashes(term: &str) -> Vec<u32> {
    let mut hashes: Vec<u32> = hashes_of(term).collect();
    if is_syllabic(term) && !term.contains(' ') {
        let least = term.chars().count().min(2);
        Cutter::default().each_piece(term, |_, piece| {
            hashes.extend((piece.trim_matches('*').chars().count() >= least).then(|| hash_of_piece(piece)));
        });
    }
    hashes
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
    rows: Vec<Vector>,
    /// The squared length of each item's terms and topics together.
    squared_lengths: Vec<f32>,
    /// The column of each bucket of hashes. Columns are numbered from the commonest term.
    columns: Vec<u32>,
    width: usize,
    /// How many of the first columns are terms that over a third of the items have.
    commonplace: usize,
    /// Whether the queue has a score of its own.
    is_scored: bool,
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
    /// Takes what [`Document::finish`] gave for each item. `ranks` is empty, or has each item's place by the queue's own
    /// score, from 0 for the least likely to 1.
    pub fn new(mut documents: Vec<Vec<(u32, f32)>>, ranks: &[f32]) -> Corpus {
        let terms: usize = documents.iter().map(Vec::len).sum();
        let buckets = (8 * terms).next_power_of_two().clamp(1 << 16, MOST_BUCKETS);
        let mut counts = vec![0_u32; buckets];
        for &(hash, _) in documents.iter().flatten() {
            counts[bucket_of(hash, buckets)] += 1;
        }

        // A pair, a run of letters or a value, whose bucket is odd, must be in two items: in only one it teaches nothing about another.
        let kept = (0..buckets as u32).filter(|&bucket| counts[bucket as usize] > bucket & 1);
        let mut keys: Vec<u64> =
            kept.map(|bucket| u64::from(!counts[bucket as usize]) << 32 | u64::from(bucket)).collect();
        parallel::sort(&mut keys);
        let kept: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let mut columns = vec![NO_COLUMN; buckets];
        for (&bucket, column) in kept.iter().zip(0..) {
            columns[bucket as usize] = column;
        }

        let items = documents.len() as f32;
        let runs = parallel::map_items(documents.chunks_mut(ITEMS_A_TASK), |run| {
            run.iter_mut().map(|terms| weighted_row(std::mem::take(terms), items, &counts, &columns)).collect()
        });
        let rows: Vec<Box<Sparse>> = parallel::joined(runs);
        let shared = kept.partition_point(|&bucket| counts[bucket as usize] > 1);
        let commonplace = kept.partition_point(|&bucket| counts[bucket as usize] as usize > rows.len().max(30) / 3);
        let topics = topics::of(&rows, shared);
        let mut rows = neighbours::blended(rows.into_iter().zip(topics).collect(), kept.len());
        for ((_, topics), rank) in rows.iter_mut().zip(ranks) {
            topics[topics::SCORE] = SCORE_REACH * (2.0 * rank - 1.0);
        }
        let squared_lengths = rows.iter().map(|(terms, topics)| squared_length(terms, topics)).collect();
        Corpus { squared_lengths, rows, columns, width: kept.len(), commonplace, is_scored: !ranks.is_empty() }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The weights that a fit starts from, which go by the queue's own score, or else by how typical an item is.
    pub(super) fn first_weights(&self) -> Weights {
        let mut weights = self.no_weights();
        if self.is_scored {
            weights.topics[topics::SCORE] = FIRST_SCORE_WEIGHT;
        } else if self.len() >= LEAST_ITEMS_FOR_MEAN {
            let sample = (0..self.len()).step_by(self.len().div_ceil(MOST_ITEMS_FOR_MEAN));
            let share = FIRST_MEAN_WEIGHT / sample.len() as f32;
            for row in sample {
                self.add(row, share, &mut weights);
            }
        }
        weights
    }

    fn no_weights(&self) -> Weights {
        Weights { terms: vec![0.0; self.width], topics: [0.0; topics::WIDTH] }
    }

    fn columns_of(&self, hashes: Vec<u32>) -> impl Iterator<Item = usize> {
        let columns = hashes.into_iter().map(|hash| self.columns[bucket_of(hash, self.columns.len())]);
        columns.filter(|&column| column != NO_COLUMN).map(|column| column as usize)
    }

    /// Weights that score an item by how much it uses these words.
    pub(super) fn searching_for(&self, words: &str) -> Weights {
        let mut weights = self.no_weights();
        each_word_and_pair(words, |_, term, _| {
            for column in self.columns_of(searched_hashes(term)) {
                weights.terms[column] = 1.0;
            }
        });
        weights
    }

    /// What one word or pair adds to an item's score. A commonplace term tells a reader nothing, and is left out.
    pub(super) fn points_of(&self, term: &str, row: usize, weights: &Weights) -> f32 {
        let columns = self.columns_of(hashes_with_pieces(term)).filter(|&column| column >= self.commonplace);
        columns.filter_map(|column| Some(self.value_in(row, column)? * weights.terms[column])).sum()
    }

    fn value_in(&self, row: usize, column: usize) -> Option<f32> {
        let place = self.rows[row].0.binary_search_by_key(&column, |&(own, _)| own as usize).ok()?;
        Some(self.rows[row].0[place].1)
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        self.rows[row].0.is_empty()
    }

    /// About how many products it takes to score the item.
    pub(super) fn size(&self, row: usize) -> usize {
        self.rows[row].0.len() + topics::WIDTH
    }

    /// The dot product of an item's vector and the weights.
    pub(super) fn score(&self, row: usize, weights: &Weights) -> f32 {
        let (terms, topics) = &self.rows[row];
        // Four sums, so that each addition need not wait for the one before.
        let mut sums = [0.0; 4];
        let (fours, rest) = terms.as_chunks::<4>();
        for four in fours {
            for lane in 0..4 {
                sums[lane] += four[lane].1 * weights.terms[four[lane].0 as usize];
            }
        }
        for &(column, value) in rest {
            sums[0] += value * weights.terms[column as usize];
        }
        sums.iter().sum::<f32>() + dot(topics, &weights.topics)
    }

    /// Adds a multiple of an item's vector to the weights.
    pub(super) fn add(&self, row: usize, times: f32, weights: &mut Weights) {
        for &(column, value) in &self.rows[row].0 {
            weights.terms[column as usize] += times * value;
        }
        for (weight, value) in weights.topics.iter_mut().zip(&self.rows[row].1) {
            *weight += times * value;
        }
    }

    pub(super) fn squared_length(&self, row: usize) -> f32 {
        self.squared_lengths[row]
    }
}
