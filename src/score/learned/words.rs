//! What a text term makes of one item: the points of its terms for scoring, and of its whole words for explaining.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use cutline_core::queue::Cell;
use foldhash::HashMap;

use super::doubt::Doubt;
use super::points::Labels;
use super::term::Term;
use crate::language::{self, Illegible};
use crate::values::{
    Finding, FoundTerms, ReadingRules, WordKey, WordKnowledge, first_words, folded, is_piece, without_markup,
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

/// The words of an item that brought points. They add up to the term's points for the item.
#[derive(Clone, Default)]
pub(super) struct TellingWords {
    /// The weightiest first.
    pub listed: Vec<Word>,
    /// How many more there are.
    pub others: usize,
    pub points_of_others: f64,
}

/// What a text term makes of one item.
#[derive(Clone)]
pub(super) struct TextPoints {
    /// What to add to the item's total, one after another.
    pub addends: Vec<f64>,
    /// With the place of its field among the term's.
    pub doubt: Option<(Doubt, usize)>,
    pub words: TellingWords,
}

/// How much of one text a model knows.
#[derive(Default)]
struct Familiarity {
    knows_a_word: bool,
    known_words: usize,
    new_words: usize,
}

impl Familiarity {
    #[inline]
    fn note(&mut self, WordKnowledge { is_listed, pieces, listed_pieces, is_syllabic, has_letters }: WordKnowledge) {
        let knows_its_pieces = (listed_pieces > 0) & (listed_pieces * 2 >= pieces);
        self.knows_a_word |= has_letters & (is_listed | knows_its_pieces);
        // Languages of one alphabet share runs of letters, so those do not show that the language is the model's.
        let is_known = is_listed | knows_its_pieces & is_syllabic;
        self.known_words += usize::from(has_letters & is_known);
        self.new_words += usize::from(has_letters & !is_known);
    }
}

/// A place in a text that holds some of the found terms.
struct Holder<'t> {
    written: &'t str,
    /// The same for two places that hold the same word or pair, however it is written.
    spelling: WordKey,
    /// Where its terms end among those found. They start where the last holder's end.
    end: usize,
}

/// Gathers the terms of an item's texts.
struct Reader<'t> {
    found: FoundTerms,
    /// `None` when only the points are wanted.
    holders: Option<Vec<Holder<'t>>>,
}

impl<'t> Reader<'t> {
    fn read(&mut self, term: &Term, text: &'t str) -> Familiarity {
        if term.reading == ReadingRules::One {
            return self.read_by_first_rules(term, text);
        }
        let mut familiarity = Familiarity::default();
        term.points.lexicon().read(text, &mut self.found, |(finding, found)| {
            let (spelling, span) = match finding {
                Finding::Word { key, span, knowledge } => {
                    familiarity.note(knowledge);
                    (key, span)
                }
                Finding::Pair { place, span, has_letters } => {
                    familiarity.knows_a_word |= has_letters;
                    (WordKey::of_pair(place), span)
                }
            };
            if let Some(holders) = &mut self.holders {
                holders.push(Holder { written: &text[span], spelling, end: found.places.len() });
            }
        });
        familiarity
    }

    /// The first rules have a word's stem as its one piece, just before the word.
    fn read_by_first_rules(&mut self, term: &Term, text: &'t str) -> Familiarity {
        let mut familiarity = Familiarity::default();
        let mut word = WordKnowledge::default();
        // They took some scripts a character at a time.
        let needs_widening = self.holders.is_some() && !text.is_ascii();
        let words: Vec<Range<usize>> = if needs_widening { word_spans(text).collect() } else { Vec::new() };
        first_words::each_term_and_stem(text, |key, span| {
            let place = term.points.place(key);
            let has_letters = key.contains(char::is_alphabetic);
            if is_piece(key) {
                word.pieces += 1;
                word.listed_pieces += u32::from(place.is_some());
            } else if key.contains(' ') {
                familiarity.knows_a_word |= place.is_some() && has_letters;
            } else {
                familiarity.note(WordKnowledge {
                    is_listed: place.is_some(),
                    has_letters,
                    ..std::mem::take(&mut word)
                });
            }
            self.found.places.extend(place);
            if let Some(holders) = self.holders.as_mut().filter(|_| place.is_some()) {
                let written = &text[widened(span, &words)];
                let spelling = WordKey::of(&folded(written));
                holders.push(Holder { written, spelling, end: self.found.places.len() });
            }
        });
        familiarity
    }
}

/// The text in which the term looks for words. `side` is the place of its field among the term's.
fn readable<'a>(term: &Term, side: usize, text: &'a str) -> Cow<'a, str> {
    match term.tags.get(side).filter(|tags| !tags.is_empty()) {
        _ if term.reading == ReadingRules::One => text.into(),
        Some(tags) => without_markup(&without_tags(text, tags)).into_owned().into(),
        None => without_markup(text),
    }
}

/// Adds up the points of each known term of the texts, times its share. `cells` has the item's value for each of the
/// term's fields. Up to `most_words` of the item's words are listed, and with zero none is looked for.
pub(super) fn read(term: &Term, cells: &[Cell], most_words: usize) -> TextPoints {
    let written: Vec<Cow<str>> = cells.iter().map(|cell| cell.text()).collect();
    let texts: Vec<Cow<str>> = written.iter().enumerate().map(|(side, text)| readable(term, side, text)).collect();
    let bytes: usize = texts.iter().map(|text| text.len()).sum();
    let found = FoundTerms { places: Vec::with_capacity(bytes), terms: 0 };
    let mut reader = Reader { found, holders: (most_words > 0).then(|| Vec::with_capacity(bytes / 4)) };
    let mut knows_a_word = false;
    let mut illegible = None;
    for (side, text) in texts.iter().enumerate() {
        let familiarity = reader.read(term, text);
        knows_a_word |= familiarity.knows_a_word;
        if language::is_encrypted(text) {
            illegible = Some((Doubt::Illegible(Illegible::Encrypted), side));
        } else if familiarity.new_words > familiarity.known_words && is_foreign_to(term, text) {
            illegible = Some((Doubt::Illegible(Illegible::Foreign), side));
        }
    }
    let last = term.fields.len() - 1;
    let doubt = match knows_a_word {
        _ if cells.iter().all(|cell| cell.is_absent()) => term.required.then_some((Doubt::Missing, last)),
        true => illegible,
        false => Some((Doubt::NoKnownWord, last)),
    };

    let listed = term.points.by_place();
    let sums = LazyCell::new(|| running_sums(term, &reader.found));
    let words = reader.holders.map(|holders| telling(term, gathered(&holders, &sums), most_words)).unwrap_or_default();
    let addends = match term.reading {
        // A total that lies halfway between two hundredths rounds by the order of its sum, and a saved model keeps its scores.
        ReadingRules::One => reader.found.unit_shares().map(|(place, share)| listed[place as usize] * share).collect(),
        ReadingRules::Two => vec![sums.last().copied().unwrap_or(0.0)],
    };
    TextPoints { addends, doubt, words }
}

/// The points so far at each found term. They give any holder's points as a difference, without a loop over its terms.
fn running_sums(term: &Term, found: &FoundTerms) -> Vec<f64> {
    let listed = term.points.by_place();
    let mut sums = found.share_of_each(term.reading);
    let mut points = 0.0;
    for (sum, &place) in sums.iter_mut().zip(&found.places) {
        points += *sum * listed[place as usize];
        *sum = points;
    }
    sums
}

/// A text in another language still shares a name or a word such as "in" with the model's vocabulary.
fn is_foreign_to(term: &Term, text: &str) -> bool {
    term.points.language().is_some_and(|own| language::is_foreign([text], &[own]))
}

/// Every word of an item that brought points, weightiest first. `texts` has the item's text for each of the term's fields.
pub fn in_texts(term: &Term, texts: &[&str]) -> Vec<Word> {
    let cells: Vec<Cell> = texts.iter().map(|text| Cell::Text(text)).collect();
    read(term, &cells, usize::MAX).words.listed
}

/// The span, grown to the ends of those `words` that it begins and ends in.
fn widened(span: Range<usize>, words: &[Range<usize>]) -> Range<usize> {
    let first = words.get(words.partition_point(|word| word.end <= span.start));
    let last = words[..words.partition_point(|word| word.start < span.end)].last();
    first.map_or(span.start, |word| word.start.min(span.start))..last.map_or(span.end, |word| word.end.max(span.end))
}

/// Adds up the points under each word, as it is first written. `sums` has the points so far at each found term.
fn gathered<'t>(holders: &[Holder<'t>], sums: &[f64]) -> Vec<(&'t str, f64)> {
    let mut words = Vec::with_capacity(holders.len());
    let mut places: HashMap<WordKey, usize> = HashMap::default();
    places.reserve(holders.len());
    let mut start = 0;
    let mut earlier = 0.0;
    for holder in holders {
        if std::mem::replace(&mut start, holder.end) == holder.end {
            continue;
        }
        let place = *places.entry(holder.spelling).or_insert(words.len());
        if place == words.len() {
            words.push((holder.written, 0.0));
        }
        let sum = sums[holder.end - 1];
        words[place].1 += sum - std::mem::replace(&mut earlier, sum);
    }
    words
}

/// Lists the `most` weightiest of `words`, and of equals the earlier.
fn telling(term: &Term, words: Vec<(&str, f64)>, most: usize) -> TellingWords {
    // The size of the points is above the place in one number. It is rounded, so that equals are not told apart by the
    // errors of the running sum.
    let sizes = words.iter().map(|(_, points)| (points.abs() as f32).to_bits());
    let mut order: Vec<u64> = sizes.zip(0..).map(|(size, place)| u64::from(!size) << 32 | place).collect();
    if most < order.len() {
        order.select_nth_unstable(most);
    }
    let (listed, others) = order.split_at_mut(most.min(words.len()));
    listed.sort_unstable();
    let listed = listed.iter().map(|&key| {
        let (written, points) = words[key as u32 as usize];
        Word { written: on_one_line(written), points, labels: term.labels(&folded(written)) }
    });
    let points_of_others = others.iter().map(|&key| words[key as u32 as usize].1).sum();
    TellingWords { listed: listed.collect(), others: others.len(), points_of_others }
}

fn on_one_line(written: &str) -> String {
    if written.contains(|c: char| c.is_whitespace() && c != ' ') {
        written.split_whitespace().collect::<Vec<_>>().join(" ")
    } else {
        written.to_owned()
    }
}
