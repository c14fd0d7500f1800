//! Finds a model's listed terms in a text, with one look-up for a word and all its pieces.

use std::ops::Range;

use foldhash::HashMap;

use super::shares::FoundTerms;
use super::word_key::WordKey;
use super::words::{Cutter, is_piece, is_syllabic, keyed_words, push_folded};

/// The words, pairs and pieces that a model lists. A term's place is its position in that list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lexicon {
    /// Each word that is listed, or is half of a listed pair.
    words: HashMap<WordKey, Entry>,
    /// By the numbers of the two words.
    pairs: HashMap<(u32, u32), u32>,
    pieces: HashMap<WordKey, u32>,
    /// The places of each entry's listed pieces, and then its own.
    places: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Entry {
    number: u32,
    /// Its part of [`Lexicon::places`].
    places: Range<u32>,
    knowledge: WordKnowledge,
}

/// How much a model knows of one word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WordKnowledge {
    pub is_listed: bool,
    pub pieces: u32,
    pub listed_pieces: u32,
    pub is_syllabic: bool,
    /// Digits and marks look the same in every language.
    pub has_letters: bool,
}

/// What [`Lexicon::read`] has just added to the found terms.
pub(crate) enum Finding {
    /// The listed pieces of a word, and the word itself if that is listed.
    Word { key: WordKey, span: Range<usize>, knowledge: WordKnowledge },
    /// A listed pair.
    Pair { place: u32, span: Range<usize>, has_letters: bool },
}

impl Lexicon {
    pub(crate) fn new<'a>(terms: impl Iterator<Item = &'a str>) -> Lexicon {
        let mut lexicon = Lexicon::default();
        let mut words = Vec::new();
        let mut pairs = Vec::new();
        for (term, place) in terms.zip(0..) {
            match term.split_once(' ') {
                Some(halves) => pairs.push((halves, place)),
                None if is_piece(term) => _ = lexicon.pieces.insert(WordKey::of(term), place),
                None => words.push((term, place)),
            }
        }
        let mut cutter = Cutter::default();
        for (word, place) in words {
            lexicon.enter(word, Some(place), &mut cutter);
        }
        for ((first, second), place) in pairs {
            let numbers = (lexicon.enter(first, None, &mut cutter), lexicon.enter(second, None, &mut cutter));
            lexicon.pairs.insert(numbers, place);
        }
        lexicon
    }

    /// The word's number, after making its entry if it has none.
    fn enter(&mut self, word: &str, place: Option<u32>, cutter: &mut Cutter) -> u32 {
        let number = self.words.len() as u32;
        let entry = self.words.entry(WordKey::of(word)).or_insert_with(|| {
            let start = self.places.len() as u32;
            let knowledge = find_pieces(&self.pieces, word, cutter, &mut self.places);
            self.places.extend(place);
            let knowledge = WordKnowledge { is_listed: place.is_some(), ..knowledge };
            Entry { number, places: start..self.places.len() as u32, knowledge }
        });
        entry.number
    }

    /// Adds the terms of `text` to `found`. `visit` is called after each word, and after each listed pair.
    #[inline]
    pub(crate) fn read(&self, text: &str, found: &mut FoundTerms, mut visit: impl FnMut((Finding, &FoundTerms))) {
        let mut cutter = Cutter::default();
        let mut spelling = String::new();
        let mut previous: Option<&Entry> = None;
        for word in keyed_words(text) {
            let entry = self.words.get(&word.key);
            let knowledge = if let Some(entry) = entry {
                append_first(&self.places[entry.places.start as usize..], entry.places.len(), &mut found.places);
                entry.knowledge
            } else {
                spelling.clear();
                push_folded(&mut spelling, &text[word.span.clone()]);
                find_pieces(&self.pieces, &spelling, &mut cutter, &mut found.places)
            };
            found.terms += knowledge.pieces as usize + 1 + usize::from(word.pair_start.is_some());
            visit((Finding::Word { key: word.key, span: word.span.clone(), knowledge }, found));
            if let (Some(start), Some(first), Some(second)) = (word.pair_start, previous, entry)
                && let Some(&place) = self.pairs.get(&(first.number, second.number))
            {
                found.places.push(place);
                let has_letters = first.knowledge.has_letters || second.knowledge.has_letters;
                visit((Finding::Pair { place, span: start..word.span.end, has_letters }, found));
            }
            previous = entry;
        }
    }
}

/// What a lexicon has for each of some numbered words, so that a fit need not read its texts again.
pub(crate) struct KnownWords<'a> {
    lexicon: &'a Lexicon,
    /// For each word, its number in the lexicon, its part of `places`, and how many pieces it has.
    words: Vec<(Option<u32>, Range<u32>, u32)>,
    places: Vec<u32>,
}

impl Lexicon {
    /// `words` are folded.
    pub(crate) fn of_words(&self, words: &[String]) -> KnownWords<'_> {
        let mut known =
            KnownWords { lexicon: self, words: Vec::with_capacity(words.len()), places: self.places.clone() };
        let mut cutter = Cutter::default();
        for word in words {
            known.words.push(match self.words.get(&WordKey::of(word)) {
                Some(entry) => (Some(entry.number), entry.places.clone(), entry.knowledge.pieces),
                None => {
                    let start = known.places.len() as u32;
                    let knowledge = find_pieces(&self.pieces, word, &mut cutter, &mut known.places);
                    (None, start..known.places.len() as u32, knowledge.pieces)
                }
            });
        }
        known
    }
}

impl KnownWords<'_> {
    /// [`Lexicon::read`] of a text that is given as the number of each word, and whether it makes a pair with the one before.
    pub(crate) fn read(&self, text: &[(u32, bool)], found: &mut FoundTerms) {
        let mut previous = None;
        for &(word, is_paired) in text {
            let (number, ref places, pieces) = self.words[word as usize];
            append_first(&self.places[places.start as usize..], places.len(), &mut found.places);
            found.terms += pieces as usize + 1 + usize::from(is_paired);
            if let Some(pair) = previous.zip(number).filter(|_| is_paired) {
                found.places.extend(self.lexicon.pairs.get(&pair));
            }
            previous = number;
        }
    }
}

/// Appends the first `count` of `places`. A copy of a fixed length needs no call, so a few more are copied and dropped.
#[inline(always)]
fn append_first(places: &[u32], count: usize, found: &mut Vec<u32>) {
    const USUAL: usize = 12;
    let length = found.len() + count;
    match places.first_chunk::<USUAL>() {
        Some(usual) if count <= USUAL => found.extend_from_slice(usual),
        _ => found.extend_from_slice(&places[..count]),
    }
    found.truncate(length);
}

/// Appends the places of a word's listed `pieces`.
fn find_pieces(
    pieces: &HashMap<WordKey, u32>,
    word: &str,
    cutter: &mut Cutter,
    places: &mut Vec<u32>,
) -> WordKnowledge {
    let before = places.len();
    let mut all = 0;
    cutter.each_key(word, |piece| {
        all += 1;
        places.extend(pieces.get(&piece));
    });
    WordKnowledge {
        is_listed: false,
        pieces: all,
        listed_pieces: (places.len() - before) as u32,
        is_syllabic: is_syllabic(word),
        has_letters: word.contains(char::is_alphabetic),
    }
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;
    use crate::values::{each_term, folded};

    const TEXT: &str =
        "((Down|downs|STRASSE|Straße|a_very_long_name_indeed|장애때문|장애|it's|7|\\?|é)( |\\. |, |)){0,14}";

    fn terms_of(text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        each_term(text, |_, term, _| terms.push(term.to_owned()));
        terms
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn it_finds_what_looking_up_every_term_finds(learned in TEXT, text in TEXT, step in 1..4usize) {
            let mut listed = terms_of(&learned);
            listed.sort();
            listed.dedup();
            let listed: Vec<String> = listed.into_iter().step_by(step).collect();
            let mut found = FoundTerms::default();
            let lexicon = Lexicon::new(listed.iter().map(String::as_str));
            lexicon.read(&text, &mut found, |_| {});
            let words = Vec::from_iter(keyed_words(&text).map(|word| folded(&text[word.span])));
            let numbered = Vec::from_iter((0..).zip(keyed_words(&text).map(|word| word.pair_start.is_some())));
            let mut by_numbers = FoundTerms::default();
            lexicon.of_words(&words).read(&numbered, &mut by_numbers);
            prop_assert_eq!((&by_numbers.places, by_numbers.terms), (&found.places, found.terms));

            let terms = terms_of(&text);
            let places = terms.iter().filter_map(|term| listed.iter().position(|own| own == term)).map(|place| place as u32);
            prop_assert_eq!((found.places, found.terms), (places.collect::<Vec<_>>(), terms.len()));
        }
    }
}
