//! The weights of a term that has many values in a row: a list's entries, or a text's words.

use std::cmp::Reverse;

use bumpalo::Bump;
use foldhash::HashMap;
use rayon::prelude::*;

use super::solver::ZERO;
use super::weights::{MOST_LISTED, Uses, Weight, weight};
use crate::values::{Coded, each_term_and_stem, entries, shares};

const WORD_STIFFNESS: f64 = 6.0;
/// The words of a text are chosen from no more rows than this.
const ROWS_FOR_VOCABULARY: usize = 20_000;

/// Counts the rows that have each term.
struct Vocabulary<'a> {
    /// Holds the terms, so that a new term costs no allocation of its own.
    texts: &'a Bump,
    /// Each term's count, and the last row that added to it.
    counts: HashMap<&'a str, (u32, u32)>,
}

impl<'a> Vocabulary<'a> {
    fn new(texts: &'a Bump) -> Vocabulary<'a> {
        Vocabulary { texts, counts: HashMap::default() }
    }

    fn count(&mut self, term: &str, row: usize) {
        let row = row as u32;
        match self.counts.get_mut(term) {
            Some(seen) => *seen = (seen.0 + u32::from(seen.1 != row), row),
            None => _ = self.counts.insert(self.texts.alloc_str(term), (1, row)),
        }
    }
}

/// A weight for each of the commonest terms. Most pairs of words are met only once, so a term with a space must be in
/// two rows.
fn weights_of(counts: HashMap<&str, (u32, u32)>, stiffness: impl Fn(u32) -> f64) -> Option<Vec<Weight>> {
    let terms = counts.into_iter().filter(|(term, (count, _))| *count > 1 || !term.contains(' '));
    let mut terms: Vec<_> = terms.map(|(term, (count, _))| (Reverse(count), term)).collect();
    terms.par_sort_unstable();
    terms.truncate(MOST_LISTED);
    let weights = terms.into_iter().map(|(Reverse(count), term)| weight(Some(term), ZERO, stiffness(count)));
    Some(weights.collect::<Vec<_>>()).filter(|weights| !weights.is_empty())
}

fn places_of(weights: &[Weight]) -> HashMap<&str, u32> {
    weights.iter().zip(0..).filter_map(|(weight, place)| Some((weight.value.as_deref()?, place))).collect()
}

/// The weights of a list: one for each entry, used by every row that has the entry.
pub(crate) fn lists(coded: Coded) -> Option<(Vec<Weight>, Uses)> {
    let texts = Bump::new();
    let mut vocabulary = Vocabulary::new(&texts);
    for row in 0..coded.codes.len() {
        for entry in entries(coded.text(row)) {
            vocabulary.count(entry, row);
        }
    }
    let weights = weights_of(vocabulary.counts, |_| 1.0)?;
    let places = places_of(&weights);
    let factors = coded.texts.iter().map(|list| {
        let mut found: Vec<u32> = entries(list).filter_map(|entry| places.get(entry).copied()).collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|place| (place, 1.0)).collect()
    });
    let uses = Uses::Many { factors: factors.collect(), codes: coded.codes };
    Some((weights, uses))
}

/// The weights of a text. A common word is held more firmly than a rare word, which is what TF-IDF does by scaling.
pub(crate) fn texts(columns: &[Coded]) -> Option<(Vec<Weight>, Uses)> {
    let rows = columns.first()?.codes.len();
    let sample: Vec<usize> = (0..rows).step_by(rows.div_ceil(ROWS_FOR_VOCABULARY).max(1)).collect();
    let mut arenas: Vec<Bump> = (0..rayon::current_num_threads()).map(|_| Bump::new()).collect();
    let runs = sample.par_chunks(sample.len().div_ceil(arenas.len()).max(1)).zip(&mut arenas);
    let counts = runs.map(|(run, texts)| {
        let mut vocabulary = Vocabulary::new(texts);
        for &row in run {
            for column in columns {
                each_term_and_stem(column.text(row), |term, _| vocabulary.count(term, row));
            }
        }
        vocabulary.counts
    });
    let counts = counts.reduce_with(|mut all, more| {
        for (term, (count, _)) in more {
            all.entry(term).or_default().0 += count;
        }
        all
    })?;

    let weights = weights_of(counts, |count| WORD_STIFFNESS / rarity(count, sample.len()).powi(2))?;
    let places = places_of(&weights);
    let factors = (0..rows).into_par_iter().map(|row| {
        let mut found = Vec::new();
        for column in columns {
            each_term_and_stem(column.text(row), |term, _| found.extend(places.get(term)));
        }
        shares(found).into_iter().map(|(place, share)| (place, share as f32)).collect()
    });
    let uses = Uses::Many { codes: (0..rows as u32).collect(), factors: factors.collect() };
    Some((weights, uses))
}

/// The inverse document frequency of a term that `count` of so many `rows` have.
fn rarity(count: u32, rows: usize) -> f64 {
    1.0 + ((1.0 + rows as f64) / f64::from(1 + count)).ln()
}
