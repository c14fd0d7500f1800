//! The weights of a term that has many values in a row: a list's entries, a path's parts, or a text's words.

use std::cmp::Reverse;

use bumpalo::Bump;
use cutline_core::parallel;
use foldhash::HashMap;

use super::block::Block;
use super::examples::Examples;
use super::solver::ZERO;
use super::weights::{MOST_LISTED, Uses, Weight, weight};
use crate::values::{
    Coded, LIST_MARKS, LONGEST_WORD_BYTES, PART_MARKS, each_term, is_piece, shares_by_length, split_at, without_markup,
};

const WORD_STIFFNESS: f64 = 110.0;
const PIECE_STIFFNESS: f64 = 140.0;
/// A query tests an item for each part, so there are no more than this.
const MOST_PARTS: usize = 1000;
/// A word that leans to neither kind has this much freedom, beside one for each unit of log-odds by which it leans.
const LEAST_FREEDOM: f64 = 0.4;
/// The freedom of a word whose stiffness is left as it is.
const USUAL_FREEDOM: f64 = 0.7;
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

/// A weight for each of the `most` commonest terms, which come with their counts.
fn weights_of<'a>(
    terms: impl Iterator<Item = (&'a str, u32)>,
    most: usize,
    stiffness: impl Fn(u32) -> f64,
) -> Vec<Weight> {
    let terms = commonest(terms.map(|(term, count)| (Reverse(count), term)).collect(), most);
    terms.into_iter().map(|(Reverse(count), term)| weight(Some(term), ZERO, stiffness(count))).collect()
}

fn commonest(mut terms: Vec<(Reverse<u32>, &str)>, most: usize) -> Vec<(Reverse<u32>, &str)> {
    terms.sort_unstable();
    terms.truncate(most);
    terms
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
    with_uses(weights_of(entries, MOST_LISTED, |_| 1.0), coded, &LIST_MARKS)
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
    with_uses(weights_of(shared, MOST_PARTS, |_| 1.0), coded, &PART_MARKS)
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
    let uses = Uses::Many { factors: factors.collect(), codes: coded.codes };
    (!weights.is_empty()).then_some((weights, uses))
}

/// The weights of a text: its words and pairs, and then its pieces. A common term is held more firmly than a rare one,
/// which is what TF-IDF does by scaling.
pub(crate) fn texts(columns: &[Coded]) -> Option<(Vec<Weight>, Uses)> {
    let rows = columns.first()?.codes.len();
    let sample: Vec<usize> = (0..rows).step_by(rows.div_ceil(ROWS_FOR_VOCABULARY).max(1)).collect();
    let mut arenas: Vec<Bump> = (0..parallel::threads()).map(|_| Bump::new()).collect();
    let runs = sample.chunks(sample.len().div_ceil(arenas.len()).max(1)).zip(&mut arenas);
    let mut counts = parallel::map_items(runs, |(run, texts)| {
        let mut vocabulary = Vocabulary::new(texts);
        for &row in run {
            each_term_of_row(columns, row, |term| vocabulary.count(term, row));
        }
        vocabulary.counts
    });
    let mut all = counts.pop()?;
    for (term, (count, _)) in counts.into_iter().flatten() {
        all.entry(term).or_default().0 += count;
    }

    let terms = all.iter().map(|(&term, &(count, _))| (term, count)).filter(|&(term, count)| may_return(term, count));
    let words = terms.clone().filter(|(term, _)| !is_piece(term));
    let pieces = terms.filter(|(term, _)| is_piece(term));
    let mut weights = weights_of(words, MOST_LISTED, |count| WORD_STIFFNESS / rarity(count, sample.len()).powi(2));
    weights.extend(weights_of(pieces, MOST_LISTED, |count| PIECE_STIFFNESS / rarity(count, sample.len()).powi(2)));
    let places = places_of(&weights);
    let factors = parallel::map_rows(rows, |row| {
        let mut found = Vec::new();
        let mut terms = 0;
        each_term_of_row(columns, row, |term| {
            terms += 1;
            found.extend(places.get(term));
        });
        shares_by_length(found, terms).into_iter().map(|(place, share)| (place, share as f32)).collect::<Vec<_>>()
    });
    let uses = Uses::Many { codes: (0..rows as u32).collect(), factors };
    (!weights.is_empty()).then_some((weights, uses))
}

fn each_term_of_row(columns: &[Coded], row: usize, mut visit: impl FnMut(&str)) {
    for column in columns {
        each_term(&without_markup(column.text(row)), |_, term, _| visit(term));
    }
}

/// Most pairs, pieces and long phrases are met only once, so they must be in two rows.
fn may_return(term: &str, count: u32) -> bool {
    count > 1 || !(is_piece(term) || term.contains(' ') || term.len() > LONGEST_WORD_BYTES)
}

/// A factor on the stiffness of each term of a text, for a fit to `rows`. A few words say much and most say nothing, so
/// a term that leans to one kind by itself is held less firmly (after Wang and Manning, "Baselines and bigrams", 2012).
pub(crate) fn stiffening(block: &Block, examples: &Examples, rows: &[usize]) -> Vec<f64> {
    let all: f64 = rows.iter().map(|&row| examples.counts[row]).sum();
    let real: f64 = rows.iter().filter(|&&row| examples.real[row]).map(|&row| examples.counts[row]).sum();
    let rate = real / all;
    let factors = block.items(rows.iter().copied(), examples).into_iter().map(|[benign, real]| {
        let items = benign + real;
        let leaning = (real - items * rate) / (items * rate * (1.0 - rate) + 1.0);
        USUAL_FREEDOM / (LEAST_FREEDOM + leaning.abs())
    });
    factors.collect()
}

/// The inverse document frequency of a term that `count` of so many `rows` have.
fn rarity(count: u32, rows: usize) -> f64 {
    1.0 + ((1.0 + rows as f64) / f64::from(1 + count)).ln()
}
