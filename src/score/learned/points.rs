//! The values that one term lists, each with its points and the labels behind them.

use std::fmt;
use std::sync::OnceLock;

use cutline_core::sorting::Ordered;
use foldhash::HashMap;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use whatlang::Lang;

use crate::language::language_of;
use crate::values::{Cutter, Lexicon, ReadingRules, first_words, is_piece};

/// How many of the items that a model was fitted to had some value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Labels {
    pub real: u32,
    pub labelled: u32,
}

/// What a file says of one value: `8.7`, or `[8.7, 61, 64]` with its labels.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    pub points: f64,
    pub labels: Option<Labels>,
}

impl<'de> Deserialize<'de> for Listing {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Listing, D::Error> {
        deserializer.deserialize_any(ListingVisitor)
    }
}

struct ListingVisitor;

impl<'de> Visitor<'de> for ListingVisitor {
    type Value = Listing;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("points, or [points, real items, labelled items]")
    }

    fn visit_f64<E: Error>(self, points: f64) -> Result<Listing, E> {
        Ok(Listing { points, labels: None })
    }

    fn visit_i64<E: Error>(self, points: i64) -> Result<Listing, E> {
        self.visit_f64(points as f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Listing, A::Error> {
        let points = list.next_element()?.ok_or_else(|| Error::invalid_length(0, &self))?;
        let real = list.next_element()?.ok_or_else(|| Error::invalid_length(1, &self))?;
        let labelled = list.next_element()?.ok_or_else(|| Error::invalid_length(2, &self))?;
        if real > labelled {
            return Err(Error::custom("there cannot be more real items than labelled ones"));
        }
        Ok(Listing { points, labels: Some(Labels { real, labelled }) })
    }
}

/// Values with their points, highest first.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "HashMap<Box<str>, Listing>")]
pub struct Points {
    listed: Vec<(Box<str>, f64)>,
    /// The points of `listed` by themselves, since a long text reads a thousand of them.
    numbers: Vec<f64>,
    /// The labels of each of `listed`.
    labels: Vec<Option<Labels>>,
    /// Each value's place in `listed`, with its points again, which saves scoring a second look-up.
    places: HashMap<Box<str>, (u32, f64)>,
    /// The points of a missing value, which is common and slow to look up.
    blank: Option<f64>,
    /// The language of the listed words, worked out when first needed.
    language: OnceLock<Option<Lang>>,
    lexicon: OnceLock<Lexicon>,
    whole_words: OnceLock<Vec<(Box<str>, f64)>>,
}

impl From<HashMap<Box<str>, Listing>> for Points {
    fn from(listings: HashMap<Box<str>, Listing>) -> Points {
        let mut points = Points { blank: listings.get("").map(|blank| blank.points), ..Points::default() };
        let mut listings: Vec<_> = listings.into_iter().collect();
        listings.sort_unstable_by(|a, b| b.1.points.total_cmp(&a.1.points).then_with(|| a.0.cmp(&b.0)));
        points.places.reserve(listings.len());
        for ((value, listing), place) in listings.into_iter().zip(0..) {
            points.places.insert(value.clone(), (place, listing.points));
            points.listed.push((value, listing.points));
            points.numbers.push(listing.points);
            points.labels.push(listing.labels);
        }
        points
    }
}

impl Points {
    pub fn listed(&self) -> &[(Box<str>, f64)] {
        &self.listed
    }

    pub fn place(&self, value: &str) -> Option<u32> {
        self.places.get(value).map(|found| found.0)
    }

    #[inline]
    pub fn of(&self, value: &str) -> Option<f64> {
        if value.is_empty() { self.blank } else { self.places.get(value).map(|found| found.1) }
    }

    pub(super) fn by_place(&self) -> &[f64] {
        &self.numbers
    }

    /// For a text that is read by the latest rules.
    pub(super) fn lexicon(&self) -> &Lexicon {
        self.lexicon.get_or_init(|| Lexicon::new(self.listed.iter().map(|(term, _)| &**term)))
    }

    pub(super) fn labels_at(&self, place: u32) -> Option<Labels> {
        self.labels[place as usize]
    }

    /// For a text: the language that most of the listed words are in.
    pub fn language(&self) -> Option<Lang> {
        *self.language.get_or_init(|| {
            let terms = self.listed.iter().map(|(term, _)| &**term);
            language_of(&terms.filter(|term| !is_piece(term)).collect::<Vec<_>>().join(" "))
        })
    }

    /// For a text: its words and pairs, highest first, with the points of each word's pieces added to its own. A word that
    /// only one item had is left out, unless all are such.
    pub(super) fn whole_words(&self, rules: ReadingRules) -> &[(Box<str>, f64)] {
        self.whole_words.get_or_init(|| {
            let terms = self.listed.iter().zip(&self.labels).filter(|((term, _), _)| !is_piece(term));
            let has_repeats = terms.clone().any(|(_, labels)| !is_met_once(labels));
            let mut words = Vec::new();
            for ((word, own), _) in terms.filter(|(_, labels)| !has_repeats || !is_met_once(labels)) {
                let of_pieces = if word.contains(' ') { 0.0 } else { self.of_pieces(word, rules) };
                words.push((word.clone(), own + of_pieces));
            }
            words.order_greatest_first(|(_, points)| *points);
            words
        })
    }

    fn of_pieces(&self, word: &str, rules: ReadingRules) -> f64 {
        let mut sum = 0.0;
        match rules {
            ReadingRules::One => first_words::each_term_and_stem(word, |term, _| {
                sum += self.of(term).filter(|_| is_piece(term)).unwrap_or(0.0);
            }),
            ReadingRules::Two => Cutter::default().each_piece(word, |_, piece| sum += self.of(piece).unwrap_or(0.0)),
        }
        sum
    }
}

fn is_met_once(labels: &Option<Labels>) -> bool {
    labels.is_some_and(|labels| labels.labelled < 2)
}
