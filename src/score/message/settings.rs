//! The `[settings]` table of the model file.

use std::collections::BTreeMap;

use cutline_core::queue::condition::Condition;
use eyre::{Result, bail, ensure};
use serde::{Deserialize, Deserializer};
use whatlang::Lang;

use super::deadline::DateOrder;
use super::genre::Genres;
use super::markers::Markers;
use super::needs::NeedPhrases;
use super::priority::{Mood, Tier, Tiers};
use super::relationship::Relationships;
use super::sentiment::Lexicon;
use super::version::Version;
use crate::Scorecard;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(default)]
    pub version: Version,
    #[serde(default)]
    pub date_order: DateOrder,
    /// The languages that the model's words are in. A message in another is never batched, unless this list is empty.
    #[serde(default = "english", deserialize_with = "languages")]
    pub(crate) languages: Vec<Lang>,
    pub(crate) markers: Markers,
    #[serde(default)]
    pub(crate) needs: NeedPhrases,
    #[serde(default)]
    pub(crate) genres: Genres,
    #[serde(default)]
    pub(crate) relationships: Relationships,
    #[serde(default)]
    pub(crate) sentiment: Lexicon,
    /// The rows of the matrix, by the name of their band.
    priority: BTreeMap<String, Tiers>,
    #[serde(default, rename = "route")]
    pub(crate) routes: Vec<Route>,
    /// As in the [`crate::Context`]. No file can say it.
    #[serde(skip)]
    pub(crate) skips_urgency: bool,
}

/// Where the messages that meet a condition should go. The first route that matches counts.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Route {
    pub target: String,
    /// Left out, the route takes every message that is left.
    pub when: Option<Condition>,
}

fn english() -> Vec<Lang> {
    vec![Lang::Eng]
}

fn languages<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Lang>, D::Error> {
    let mut languages = Vec::new();
    for name in Vec::<String>::deserialize(deserializer)? {
        let Some(&language) = Lang::all().iter().find(|known| known.eng_name().eq_ignore_ascii_case(&name)) else {
            let message = format!("'{name}' is not a known language; write its English name, such as German");
            return Err(serde::de::Error::custom(message));
        };
        languages.push(language);
    }
    Ok(languages)
}

impl Settings {
    /// The card's settings, checked so that every urgency has a band and every band a row of the matrix.
    pub(crate) fn of(card: &Scorecard) -> Result<Settings> {
        let settings: Settings = card.settings()?;
        let origin = &card.origin;
        let lowest = card.range().0;
        ensure!(
            card.band(lowest).is_some(),
            "{origin}: every urgency needs a tier; add a [[band]] with from = {lowest}"
        );
        if let Some(band) = card.bands.iter().find(|band| !settings.priority.contains_key(&band.name)) {
            bail!(
                "{origin}: [settings.priority] has no row for the band '{0}'; \
                 add {0} = {{ negative = \"High\", neutral_or_positive = \"Normal\" }}",
                band.name
            );
        }
        if let Some(row) = settings.priority.keys().find(|row| card.bands.iter().all(|band| band.name != **row)) {
            bail!(
                "{origin}: [settings.priority] has a row '{row}', and no [[band]] has that name; rename or remove it"
            );
        }
        Ok(settings)
    }

    pub(crate) fn tier(&self, band: &str, mood: Mood) -> Option<Tier> {
        Some(self.priority.get(band)?.of(mood))
    }
}
