//! The weights of a term that has many values in a row: a list's entries, a path's parts, or a text's words.

use bumpalo::Bump;
use cutline_core::parallel;
use foldhash::HashMap;

use super::bundles::Bundles;
use super::penalty::ZERO;
use super::term_census::{self, Numbered};
use super::weights::{MOST_LISTED, Uses, Weight, weight};
use crate::values::{Coded, FoundTerms, LIST_MARKS, Lexicon, PART_MARKS, split_at};

const WORD_STIFFNESS: f64 = 110.0;
const PIECE_STIFFNESS: f64 = 140.0;
/// A query tests an item for each part, so there are no more than this.
const MOST_PARTS: usize = 1000;
/// The words of a text are chosen from no more rows than this.
const ROWS_FOR_VOCABULARY: usize = 20_000;
/// Bundles are sought in no more rows than this. A set that is common enough to be worth a bundle is in two of them.
const ROWS_FOR_BUNDLES: usize = 1200;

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

/// A weight for each of the `most` commonest terms, which come with their counts.
fn weights_of<'a>(terms: impl Iterator<Item = (&'a str, u32)>, most: usize) -> Vec<Weight> {
    term_census::commonest(terms.collect(), most).into_iter().map(|(term, _)| weight(Some(term), ZERO, 1.0)).collect()
}

fn places_of(weights: &[Weight]) -> HashMap<&str, u32> {
    weights.iter().zip(0..).filter_map(|(weight, place)| Some((weight.value.as_deref()?, place))).collect()
}

/// The weights of a list: one for each entry, used by every row that has the entry.
pub(crate) fn lists(coded: Coded) -> Option<(Vec<Weight>, Uses)> {
    let texts = Bump::new();
    let mut vocabulary = Vocabulary::new(&texts);
    for row in 0..coded.codes.len() {
        for entry in split_at(coded.text(row), &LIST_MARKS) {
            vocabulary.count(entry, row);
        }
    }
    let entries = vocabulary.counts.into_iter().map(|(entry, (count, _))| (entry, count));
    with_uses(weights_of(entries, MOST_LISTED), coded, &LIST_MARKS)
}

/// The weights of the parts of a category's values. A part that one value has, or that all have, tells nothing that the
/// category does not.
pub(crate) fn parts(coded: Coded) -> Option<(Vec<Weight>, Uses)> {
    let texts = Bump::new();
    let mut vocabulary = Vocabulary::new(&texts);
    for (code, value) in coded.texts.iter().enumerate() {
        for part in split_at(value, &PART_MARKS) {
            vocabulary.count(part, code);
        }
    }
    let parts = vocabulary.counts.into_iter().map(|(part, (count, _))| (part, count));
    let shared = parts.filter(|&(_, count)| (2..coded.texts.len() as u32).contains(&count));
    with_uses(weights_of(shared, MOST_PARTS), coded, &PART_MARKS)
}

/// The weights, and those of them that each value has between its `marks`.
fn with_uses(weights: Vec<Weight>, coded: Coded, marks: &'static [char]) -> Option<(Vec<Weight>, Uses)> {
    let places = places_of(&weights);
    let factors = coded.texts.iter().map(|list| {
        let mut found: Vec<u32> = split_at(list, marks).filter_map(|entry| places.get(entry).copied()).collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|place| (place, 1.0)).collect()
    });
    let uses = Uses::Many { factors: factors.collect(), codes: coded.codes, bundles: Bundles::default() };
    (!weights.is_empty()).then_some((weights, uses))
}

/// The weights of a text: its words and pairs, and then its pieces. A common term is held more firmly than a rare one,
/// which is what TF-IDF does by scaling.
pub(crate) fn texts(columns: &[Coded]) -> Option<(Vec<Weight>, Uses)> {
    let rows = columns.first()?.codes.len();
    let texts = Numbered::of(columns, rows);
    let step = rows.div_ceil(ROWS_FOR_VOCABULARY).max(1);
    let (words, pieces) = texts.commonest_terms(step, MOST_LISTED);
    let first_piece = words.len() as u32;
    let mut weights = Vec::with_capacity(words.len() + pieces.len());
    for (terms, stiffness) in [(words, WORD_STIFFNESS), (pieces, PIECE_STIFFNESS)] {
        for (term, count) in terms {
            weights.push(weight(Some(&term), ZERO, stiffness / rarity(count, rows.div_ceil(step)).powi(2)));
        }
    }
    let lexicon = Lexicon::new(weights.iter().filter_map(|weight| weight.value.as_deref()));
    let known = lexicon.of_words(texts.words());
    let shares_of = |row: usize, found: &mut FoundTerms| {
        found.clear();
        known.read(&texts.rows[row], found);
        found.distinct_shares(first_piece)
    };
    let step = rows.div_ceil(ROWS_FOR_BUNDLES).max(1);
    let for_bundles = parallel::map_runs(rows / step, |run| {
        let mut found = FoundTerms::default();
        run.map(|place| shares_of(place * step, &mut found)).collect()
    });
    let bundles = Bundles::among(&parallel::joined(for_bundles), weights.len());
    let runs = parallel::map_runs(rows, |run| {
        let mut found = FoundTerms::default();
        run.map(|row| bundles.uses_of(&shares_of(row, &mut found))).collect()
    });
    let uses = Uses::Many { codes: (0..rows as u32).collect(), factors: parallel::joined(runs), bundles };
    (!weights.is_empty()).then_some((weights, uses))
}

/// The inverse document frequency of a term that `count` of so many `rows` have.
fn rarity(count: u32, rows: usize) -> f64 {
    1.0 + ((1.0 + rows as f64) / f64::from(1 + count)).ln()
}
