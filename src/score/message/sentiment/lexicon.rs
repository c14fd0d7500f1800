//! What a word or phrase is worth: VADER's rating, unless this project or the model file corrects it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;
use vader_parity::SentimentIntensityAnalyzer;

use super::{Label, VADER_ALPHA};
use crate::score::message::phrases::Phrases;

/// Bounds a thread's memory on text that never repeats a word.
const MOST_REMEMBERED: usize = 100_000;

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

/// Built from the model file's own ratings, which win over all others.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "BTreeMap<String, f64>")]
pub struct Lexicon(Phrases<Correction>);

pub struct Entry {
    /// From −4 to 4.
    pub valence: f64,
    pub feeling: Option<Label>,
    /// How many words it covers.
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
        Self(built_in.chain(owners).collect())
    }
}

impl Default for Lexicon {
    fn default() -> Self {
        BTreeMap::new().into()
    }
}

impl Lexicon {
    /// The entry that `words` starts with; a word with no tone has a valence of 0.
    pub fn starting(&self, words: &[&str]) -> Entry {
        match self.0.starting(words) {
            Some((correction, length)) => Entry {
                valence: correction.valence.unwrap_or_else(|| vader_valence(words[0])),
                feeling: correction.feeling,
                length,
            },
            None => Entry { valence: vader_valence(words[0]), feeling: None, length: 1 },
        }
    }
}

/// The crate keeps its lexicon private, so a word is scored alone and the normalisation undone.
fn vader_valence(word: &str) -> f64 {
    static VADER: LazyLock<SentimentIntensityAnalyzer> = LazyLock::new(SentimentIntensityAnalyzer::new);
    thread_local! {
        static REMEMBERED: RefCell<HashMap<Box<str>, f64>> = RefCell::default();
    }
    // VADER rates some numbers and initials as chat slang.
    if word.len() < 2 || word.starts_with(|first: char| first.is_ascii_digit()) {
        return 0.0;
    }
    REMEMBERED.with_borrow_mut(|remembered| {
        if let Some(valence) = remembered.get(word) {
            return *valence;
        }
        if remembered.len() == MOST_REMEMBERED {
            remembered.clear();
        }
        let compound = VADER.polarity_scores(word).compound;
        let valence = compound * (VADER_ALPHA / (1.0 - compound * compound)).sqrt();
        remembered.insert(word.into(), valence);
        valence
    })
}
