//! What a text term makes of one item: the points of its terms for scoring, and of its whole words for explaining.

use std::borrow::Cow;
use std::ops::Range;

use cutline_core::queue::Cell;
use foldhash::HashMap;

use super::points::Labels;
use super::tally::Doubt;
use super::term::Term;
use crate::language::{self, Illegible};
use crate::values::{
    ReadingRules, Token, each_term, first_words, folded, is_piece, shares_by_length, unit_shares, without_markup,
    without_tags, word_spans,
};

/// A word of an item, or two neighbours, with all the points that it brought.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// As the item first has it. In a script without spaces, this is the phrase between two marks.
    pub written: String,
    pub points: f64,
    /// The labelled items that had this very word. `None` when the model knows only its pieces.
    pub labels: Option<Labels>,
}

/// The listed terms of an item's texts.
#[derive(Default)]
struct Found {
    /// The place among the term's points of each one, as often as the texts have it.
    places: Vec<u32>,
    /// How many terms the texts have, listed or not.
    terms: usize,
}

impl Found {
    fn look_up(&mut self, term: &Term, key: &str) -> Option<u32> {
        let place = term.points.place(key);
        self.places.extend(place);
        self.terms += 1;
        place
    }

    fn shares(self, rules: ReadingRules) -> Vec<(u32, f64)> {
        match rules {
            ReadingRules::One => unit_shares(self.places),
            ReadingRules::Two => shares_by_length(self.places, self.terms),
        }
    }
}

/// How much of one text a model knows.
#[derive(Default)]
struct Familiarity {
    knows_a_word: bool,
    known_words: usize,
    new_words: usize,
    /// The pieces of the word that is being read, and those of them that are listed.
    pieces: usize,
    known_pieces: usize,
    are_syllables: bool,
}

impl Familiarity {
    /// Takes in the next term of the text. A word's pieces come just before the word.
    #[inline]
    fn note(&mut self, token: Token, key: &str, is_listed: bool) {
        match token {
            Token::Letters | Token::Syllables => {
                self.pieces += 1;
                self.known_pieces += usize::from(is_listed);
                self.are_syllables = token == Token::Syllables;
            }
            Token::Word => self.note_word(key, is_listed),
            Token::Pair => self.knows_a_word |= is_listed && has_letters(key),
        }
    }

    fn note_word(&mut self, word: &str, is_listed: bool) {
        let pieces = std::mem::take(&mut self.pieces);
        let known_pieces = std::mem::take(&mut self.known_pieces);
        if !has_letters(word) {
            return;
        }
        let knows_its_pieces = known_pieces > 0 && known_pieces * 2 >= pieces;
        self.knows_a_word |= is_listed || knows_its_pieces;
        // Languages of one alphabet share runs of letters, so those do not show that the language is the model's.
        if is_listed || knows_its_pieces && self.are_syllables {
            self.known_words += 1;
        } else {
            self.new_words += 1;
        }
    }
}

/// Digits and marks look the same in every language.
fn has_letters(key: &str) -> bool {
    key.contains(char::is_alphabetic)
}

/// The text in which the term looks for words. `side` is the place of its field among the term's.
fn readable<'a>(term: &Term, side: usize, text: &'a str) -> Cow<'a, str> {
    match term.tags.get(side).filter(|tags| !tags.is_empty()) {
        _ if term.reading == ReadingRules::One => text.into(),
        Some(tags) => without_markup(&without_tags(text, tags)).into_owned().into(),
        None => without_markup(text),
    }
}

/// Calls `visit` with each term of a [`readable`] text, and with the bytes that it covers.
#[inline]
fn each_key(term: &Term, text: &str, mut visit: impl FnMut(Token, &str, Range<usize>)) {
    match term.reading {
        ReadingRules::One => first_words::each_term_and_stem(text, |key, span| visit(first_token(key), key, span)),
        ReadingRules::Two => each_term(text, visit),
    }
}

fn first_token(key: &str) -> Token {
    match key {
        _ if is_piece(key) => Token::Letters,
        _ if key.contains(' ') => Token::Pair,
        _ => Token::Word,
    }
}

/// Adds the points of each known term of the texts, times its share. Returns any doubt, with the place of its field.
pub(super) fn count<'c>(
    term: &Term,
    cells: impl Iterator<Item = Cell<'c>>,
    add: &mut impl FnMut(&str, f64),
) -> Option<(Doubt, usize)> {
    let mut found = Found::default();
    let mut are_all_blank = true;
    let mut knows_a_word = false;
    let mut illegible = None;
    for (side, cell) in cells.enumerate() {
        are_all_blank &= cell.is_absent();
        let written = cell.text();
        let text = readable(term, side, &written);
        let mut familiarity = Familiarity::default();
        each_key(term, &text, |token, key, _| familiarity.note(token, key, found.look_up(term, key).is_some()));
        knows_a_word |= familiarity.knows_a_word;
        if language::is_encrypted(&text) {
            illegible = Some((Doubt::Illegible(Illegible::Encrypted), side));
        } else if familiarity.new_words > familiarity.known_words && is_foreign_to(term, &text) {
            illegible = Some((Doubt::Illegible(Illegible::Foreign), side));
        }
    }
    for (place, share) in found.shares(term.reading) {
        let (key, points) = &term.points.listed()[place as usize];
        add(key, points * share);
    }
    let last = term.fields.len() - 1;
    if are_all_blank {
        term.required.then_some((Doubt::Missing, last))
    } else if knows_a_word {
        illegible
    } else {
        Some((Doubt::NoKnownWord, last))
    }
}

/// A text in another language still shares a name or a word such as "in" with the model's vocabulary.
fn is_foreign_to(term: &Term, text: &str) -> bool {
    term.points.language().is_some_and(|own| language::is_foreign([text], &[own]))
}

/// The whole words of an item that brought points, weightiest first. They add up to the term's points for the item.
/// `texts` has the item's text for each of the term's fields.
pub fn in_texts(term: &Term, texts: &[&str]) -> Vec<Word> {
    let texts: Vec<Cow<str>> = texts.iter().enumerate().map(|(side, text)| readable(term, side, text)).collect();
    let mut found = Found::default();
    // The word of the item in which each of `found` lies.
    let mut holders: Vec<&str> = Vec::new();
    for text in &texts {
        // The first rules took some scripts a character at a time.
        let needs_widening = term.reading == ReadingRules::One && !text.is_ascii();
        let words: Vec<Range<usize>> = if needs_widening { word_spans(text).collect() } else { Vec::new() };
        each_key(term, text, |_, key, span| {
            if found.look_up(term, key).is_some() {
                holders.push(&text[widened(span, &words)]);
            }
        });
    }
    let points = points_of_each(term, found);
    gathered(term, holders.into_iter().zip(points))
}

/// The span, grown to the ends of those `words` that it begins and ends in.
fn widened(span: Range<usize>, words: &[Range<usize>]) -> Range<usize> {
    let first = words.get(words.partition_point(|word| word.end <= span.start));
    let last = words[..words.partition_point(|word| word.start < span.end)].last();
    first.map_or(span.start, |word| word.start.min(span.start))..last.map_or(span.end, |word| word.end.max(span.end))
}

/// The points of each of `found`. A term that the texts have several times has an equal part of its points in each place.
fn points_of_each(term: &Term, found: Found) -> Vec<f64> {
    let places = found.places.clone();
    let mut shares: HashMap<u32, (f64, f64)> =
        found.shares(term.reading).into_iter().map(|(place, share)| (place, (share, 0.0))).collect();
    for &place in &places {
        shares.entry(place).or_default().1 += 1.0;
    }
    let points = places.iter().map(|place| {
        let (share, times) = shares[place];
        term.points.listed()[*place as usize].1 * share / times
    });
    points.collect()
}

/// Adds up the points under each word, however it is written in each place.
fn gathered<'a>(term: &Term, points: impl Iterator<Item = (&'a str, f64)>) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::default();
    let mut last = ("", 0);
    for (written, points) in points {
        if written != last.0 {
            let place = *places.entry(folded(written)).or_insert_with_key(|key| {
                words.push(Word { written: on_one_line(written), points: 0.0, labels: term.labels(key) });
                words.len() - 1
            });
            last = (written, place);
        }
        words[last.1].points += points;
    }
    words.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
    words
}

fn on_one_line(written: &str) -> String {
    if written.contains(|c: char| c.is_whitespace() && c != ' ') {
        written.split_whitespace().collect::<Vec<_>>().join(" ")
    } else {
        written.to_owned()
    }
}
