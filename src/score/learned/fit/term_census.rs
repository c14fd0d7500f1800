//! Counts the rows that have each word, pair and piece, to choose those that a model lists.
//!
//! The texts are first turned into numbers, one for each distinct word. A word is then cut into pieces only once, and a
//! pair is two numbers.

use std::ops::Range;

use cutline_core::parallel;
use foldhash::HashMap;

use crate::values::{Coded, Cutter, LONGEST_WORD_BYTES, WordKey, folded, keyed_words, without_markup};

/// A term, and how many rows have it.
type Counted = (String, u32);

/// The `most` terms with the greatest counts, greatest first, and equals by their spelling.
pub(super) fn commonest<T: Ord>(mut terms: Vec<(T, u32)>, most: usize) -> Vec<(T, u32)> {
    let least = least_among(terms.iter().map(|(_, count)| *count).collect(), most);
    terms.retain(|(_, count)| *count >= least);
    terms.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    terms.truncate(most);
    terms
}

/// The least of the `most` greatest counts, or zero when there are no more counts than that.
fn least_among(mut counts: Vec<u32>, most: usize) -> u32 {
    counts.len().checked_sub(most).map_or(0, |place| *counts.select_nth_unstable(place).1)
}

/// Gives each distinct term a number.
#[derive(Default)]
struct Numbering {
    numbers: HashMap<WordKey, u32>,
    terms: Vec<String>,
}

impl Numbering {
    #[inline]
    fn number(&mut self, key: WordKey, term: impl FnOnce() -> String) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.terms.push(term());
            self.terms.len() as u32 - 1
        })
    }
}

/// How many rows have had a term.
#[derive(Clone, Copy, Default)]
struct RowCount {
    rows: u32,
    /// The last of those rows, counted from one.
    last: u32,
}

impl RowCount {
    #[inline]
    fn add(&mut self, row: u32) {
        *self = RowCount { rows: self.rows + u32::from(self.last != row), last: row };
    }
}

/// Texts as the numbers of their words.
#[derive(Default)]
pub(super) struct Numbered {
    words: Numbering,
    /// For each row, the number of each word, and whether the word makes a pair with the word before it.
    pub rows: Vec<Vec<(u32, bool)>>,
}

/// The rows whose terms are counted.
struct Census<'a> {
    /// By their numbers.
    words: &'a [String],
    rows: Vec<&'a [(u32, bool)]>,
}

impl Numbered {
    /// The texts of the first so many `rows`.
    pub(super) fn of(columns: &[Coded], rows: usize) -> Numbered {
        let runs =
            parallel::map_runs_of(rows.div_ceil(parallel::threads()), rows, |run| Numbered::of_run(columns, run));
        runs.into_iter().reduce(Numbered::joined).unwrap_or_default()
    }

    /// The words by their numbers.
    pub(super) fn words(&self) -> &[String] {
        &self.words.terms
    }

    /// The `most` commonest words and pairs of every `step`th row, and as many pieces, commonest first.
    pub(super) fn commonest_terms(&self, step: usize, most: usize) -> (Vec<Counted>, Vec<Counted>) {
        let census = Census { words: self.words(), rows: self.rows.iter().step_by(step).map(Vec::as_slice).collect() };
        parallel::join(
            || commonest([census.words(), census.pairs(most)].concat(), most),
            || commonest(census.pieces(), most),
        )
    }

    fn of_run(columns: &[Coded], rows: Range<usize>) -> Numbered {
        let mut texts = Numbered::default();
        let mut numbers = Vec::new();
        for row in rows {
            numbers.clear();
            for column in columns {
                let text = without_markup(column.text(row));
                for word in keyed_words(&text) {
                    let number = texts.words.number(word.key, || folded(&text[word.span]));
                    numbers.push((number, word.pair_start.is_some()));
                }
            }
            texts.rows.push(numbers.clone());
        }
        texts
    }

    fn joined(mut self, mut other: Numbered) -> Numbered {
        let words = other.words.terms.into_iter();
        let numbers: Vec<u32> = words.map(|word| self.words.number(WordKey::of(&word), || word)).collect();
        for (number, _) in other.rows.iter_mut().flatten() {
            *number = numbers[*number as usize];
        }
        self.rows.append(&mut other.rows);
        self
    }
}

impl Census<'_> {
    /// Most long phrases are met only once, so they must be in two rows.
    fn words(&self) -> Vec<Counted> {
        let mut counts = vec![RowCount::default(); self.words.len()];
        for (words, row) in self.rows.iter().zip(1..) {
            for &(word, _) in *words {
                counts[word as usize].add(row);
            }
        }
        let words = self.words.iter().zip(counts);
        let words = words.filter(|(word, count)| count.rows > u32::from(word.len() > LONGEST_WORD_BYTES));
        words.map(|(word, count)| (word.clone(), count.rows)).collect()
    }

    /// The pieces that are in two rows.
    fn pieces(&self) -> Vec<Counted> {
        let mut pieces = Numbering::default();
        let mut cutter = Cutter::default();
        let mut of_words = Vec::new();
        let mut starts = vec![0];
        for word in self.words {
            cutter.each_piece(word, |_, piece| of_words.push(pieces.number(WordKey::of(piece), || piece.to_owned())));
            starts.push(of_words.len());
        }
        let run = self.rows.len().div_ceil(parallel::threads()).max(1);
        let by_run = parallel::map_items(self.rows.chunks(run), |rows| {
            let mut counts = vec![RowCount::default(); pieces.terms.len()];
            for (words, row) in rows.iter().zip(1..) {
                for &(word, _) in *words {
                    for &piece in &of_words[starts[word as usize]..starts[word as usize + 1]] {
                        counts[piece as usize].add(row);
                    }
                }
            }
            counts
        });
        let counts = (0..pieces.terms.len()).map(|piece| by_run.iter().map(|counts| counts[piece].rows).sum());
        pieces.terms.into_iter().zip(counts).filter(|(_, rows)| *rows > 1).collect()
    }

    /// The pairs that are in two rows, less some that cannot be among the `most` commonest.
    fn pairs(&self, most: usize) -> Vec<Counted> {
        let words = self.words;
        let mut counted = Vec::new();
        let mut counts = vec![RowCount::default(); words.len()];
        let (starts, followers) = self.followers();
        for (first, span) in starts.windows(2).enumerate() {
            let followers = &followers[span[0]..span[1]];
            for &(second, row) in followers {
                counts[second as usize].add(row);
            }
            for &(second, _) in followers {
                let rows = std::mem::take(&mut counts[second as usize]).rows;
                counted.extend((rows > 1).then_some((first, second as usize, rows)));
            }
        }
        let least = least_among(counted.iter().map(|(_, _, rows)| *rows).collect(), most);
        counted.retain(|(_, _, rows)| *rows >= least);
        counted.into_iter().map(|(first, second, rows)| ([&*words[first], &*words[second]].join(" "), rows)).collect()
    }

    /// The second word and the row of every pair, sorted by the first word, and where each first word's pairs start. Counting
    /// one word's followers at a time stays in the cache, which a table of all pairs would not.
    fn followers(&self) -> (Vec<usize>, Vec<(u32, u32)>) {
        let mut starts = vec![0; self.words.len() + 1];
        self.each_pair(|first, _, _| starts[first as usize + 1] += 1);
        for word in 1..starts.len() {
            starts[word] += starts[word - 1];
        }
        let mut followers = vec![(0, 0); starts[starts.len() - 1]];
        let mut ends = starts.clone();
        self.each_pair(|first, second, row| {
            followers[ends[first as usize]] = (second, row);
            ends[first as usize] += 1;
        });
        (starts, followers)
    }

    /// Calls `visit` with the two words of each pair, and with its row counted from one.
    #[inline]
    fn each_pair(&self, mut visit: impl FnMut(u32, u32, u32)) {
        for (words, row) in self.rows.iter().zip(1..) {
            for pair in words.windows(2).filter(|pair| pair[1].1) {
                visit(pair[0].0, pair[1].0, row);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;
    use crate::values::{each_term, is_piece};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_counts_are_those_of_every_term_in_turn(
            texts in prop::collection::vec("((Down|downs|STRASSE|Straße|a_very_long_name_indeed|장애|it's|7|\\?)( |\\. )){0,9}", 1..12),
            most in 1..30usize,
        ) {
            let mut counts: BTreeMap<String, u32> = BTreeMap::new();
            for text in &texts {
                let mut terms = BTreeSet::new();
                each_term(text, |_, term, _| _ = terms.insert(term.to_owned()));
                for term in terms {
                    *counts.entry(term).or_default() += 1;
                }
            }
            counts.retain(|term, rows| *rows > 1 || !is_piece(term) && !term.contains(' '));
            let (pieces, words) = counts.into_iter().partition(|(term, _)| is_piece(term));

            let rows = texts.len();
            let column = Coded { codes: (0..texts.len() as u32).collect(), texts: texts.into_iter().map(Into::into).collect() };
            prop_assert_eq!(Numbered::of(&[column], rows).commonest_terms(1, most), (commonest(words, most), commonest(pieces, most)));
        }
    }
}
