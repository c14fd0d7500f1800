//! What a word or phrase is worth: VADER's rating, unless this project or the model file corrects it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;

use super::label::Label;
use crate::message::openings::Openings;
use crate::message::phrases::Phrases;

/// This project's or the owner's word on a phrase. Without a valence, VADER's rating stands.
#[derive(Clone, Copy, Debug)]
struct Correction {
    valence: Option<f64>,
    feeling: Option<Label>,
}

#[derive(Deserialize)]
struct Corrections {
    group: Vec<Group>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    valence: Option<f64>,
    feeling: Option<Label>,
    words: Vec<String>,
}

/// The corrections to VADER's ratings. The model file's own ratings win over all others.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "BTreeMap<String, f64>")]
pub(crate) struct Lexicon(Phrases<Correction>);

pub(crate) struct Rating {
    /// From −4 to 4.
    pub(crate) valence: f64,
    pub(crate) feeling: Option<Label>,
    /// How many words the rating covers.
    pub length: usize,
}

impl From<BTreeMap<String, f64>> for Lexicon {
    fn from(ratings: BTreeMap<String, f64>) -> Self {
        let corrections: Corrections =
            toml::from_str(include_str!("corrections.toml")).expect("the file is a constant");
        let built_in = corrections.group.iter().flat_map(|group| {
            group
                .words
                .iter()
                .map(|phrase| (phrase.as_str(), Correction { valence: group.valence, feeling: group.feeling }))
        });
        let owners = ratings.iter().filter(|(_, valence)| !valence.is_nan()).map(|(phrase, valence)| {
            (phrase.as_str(), Correction { valence: Some(valence.clamp(-4.0, 4.0)), feeling: None })
        });
        let mut phrases: Phrases<Correction> = built_in.chain(owners).collect();
        for word in VADER_VALENCES.keys() {
            phrases.openings.add(&[word]);
        }
        Self(phrases)
    }
}

impl Default for Lexicon {
    fn default() -> Self {
        BTreeMap::new().into()
    }
}

impl Lexicon {
    /// Where a word or a phrase may have a rating.
    pub(crate) fn openings(&self) -> &Openings {
        &self.0.openings
    }

    /// The rating of the phrase that `words` starts with; a word with no tone has a valence of 0.
    pub(crate) fn starting(&self, words: &[&str]) -> Rating {
        match self.0.starting(words) {
            Some((correction, length)) => Rating {
                valence: correction.valence.unwrap_or_else(|| vader_valence(words[0])),
                feeling: correction.feeling,
                length,
            },
            None => Rating { valence: vader_valence(words[0]), feeling: None, length: 1 },
        }
    }
}

static VADER_VALENCES: LazyLock<HashMap<&str, f64>> = LazyLock::new(vader_valences);

/// VADER's rating of a word or a face, or 0 when VADER has none.
fn vader_valence(word: &str) -> f64 {
    VADER_VALENCES.get(word).copied().unwrap_or(0.0)
}

fn vader_valences() -> HashMap<&'static str, f64> {
    let words: HashMap<&str, f64> = vader_sentiment::LEXICON.iter().map(|(word, valence)| (**word, *valence)).collect();
    let mut valences = words.clone();
    // VADER rates a face by the words that describe the face.
    for (face, description) in vader_sentiment::EMOJI_LEXICON.iter() {
        valences.insert(face, description.trim().split(' ').filter_map(|word| words.get(word)).sum());
    }
    // VADER also rates some numbers and initials, as chat slang.
    valences.retain(|word, _| word.len() > 1 && !word.starts_with(|first: char| first.is_ascii_digit()));
    valences
}
