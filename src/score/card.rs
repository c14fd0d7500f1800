//! A model as its TOML file gives it.

use std::collections::BTreeMap;
use std::sync::Arc;

use cutline_core::mapping::FieldNames;
use cutline_core::queue::condition::Condition;
use cutline_core::queue::{Kind, Role, Seen, same_name};
use eyre::{Result, eyre};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml::Spanned;

use super::file_errors::unparsed;
use super::learned::Learned;

/// The version of the file format, which is not the version of any one model.
pub(super) const VERSION: u32 = 1;

/// A model file, parsed and checked. The card says how inputs become a score, and holds no data of any queue.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scorecard {
    /// The file's text, comments and all.
    #[serde(skip)]
    pub text: String,
    /// The file's name, for messages.
    #[serde(skip)]
    pub origin: String,
    /// Whether the card was picked by the queue's shape, and not by the user.
    #[serde(skip)]
    pub(super) recognised: bool,
    /// The version of the file format. A file that leaves it out has version 1.
    pub(super) version: Option<u32>,
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// The least and the greatest score. A sum outside them is clamped.
    range: [f64; 2],
    pub round: Option<Rounding>,
    /// Rounds to this many decimals, where `round` gives a whole number.
    pub decimals: Option<u8>,
    /// The default bar. Without a gate, the bar is the middle of the range.
    gate: Option<f64>,
    /// Each score gets a sentence that names what it rests on.
    #[serde(default)]
    pub(crate) written_reason: bool,
    /// The built-in code that derives this model's signals.
    pub derive: Option<Spanned<String>>,
    /// The deriving code's own table, which that code reads with [`Scorecard::settings`].
    pub(super) settings: Option<IgnoredAny>,
    /// For an input that is not just the field of its name, the fields that may hold it. The first with a value counts.
    #[serde(default)]
    pub fields: BTreeMap<String, FieldNames>,
    /// Fields that hold a score computed elsewhere, to check against.
    #[serde(default)]
    pub stated: Vec<String>,
    /// Fields that the detail view shows first.
    #[serde(default)]
    pub details: Vec<String>,
    /// Fields that would sway whoever scores or reviews an item, and so are shown only when asked for.
    #[serde(default)]
    pub hidden: Vec<String>,
    /// A queue with all of these fields is scored by this built-in model without being told to.
    #[serde(default)]
    pub recognise: Vec<Vec<String>>,
    /// Fields for roles whose usual names would not find them.
    #[serde(default)]
    pub roles: BTreeMap<Role, FieldNames>,
    /// Roles beside the score that the deriving code fills, so that no field is taken for them.
    #[serde(default)]
    pub supplies: Vec<Role>,
    /// The labelled items that were in view when the weights were changed. Those items cannot certify the weights.
    pub tuned_on: Option<Seen>,
    /// The points of a learned model, once it is fitted.
    #[serde(default, deserialize_with = "shared")]
    pub learned: Option<Arc<Learned>>,
    #[serde(default)]
    pub words: Wording,
    #[serde(default, rename = "check")]
    pub checks: Vec<Check>,
    #[serde(default, rename = "signal")]
    pub signals: Vec<Signal>,
    #[serde(default, rename = "guard")]
    pub guards: Vec<Guard>,
    #[serde(default, rename = "band")]
    pub(crate) bands: Vec<Band>,
}

/// How a score becomes a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rounding {
    HalfEven,
}

/// What the screen calls things for this kind of queue.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wording {
    pub items: String,
    pub score: String,
    pub confidence: String,
    pub severity: String,
    pub closed: String,
    pub escalated: String,
}

impl Default for Wording {
    fn default() -> Wording {
        Wording {
            items: "items".to_owned(),
            score: "score".to_owned(),
            confidence: "confidence".to_owned(),
            severity: "severity".to_owned(),
            closed: "closed".to_owned(),
            escalated: "escalated".to_owned(),
        }
    }
}

/// A condition that an item must meet to be scored. An item that fails a check is excluded.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    pub require: Condition,
    /// Skipped when the whole queue lacks its field.
    #[serde(default)]
    pub optional: bool,
}

/// An input from 0 to 1, which adds its value times its weight to the score.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    name: String,
    /// The input that the signal reads, when that differs from the signal's name.
    field: Option<String>,
    #[serde(deserialize_with = "finite")]
    pub weight: f64,
    /// Stands in for a missing value. Without a default, a missing value leaves the item unscored.
    #[serde(default, deserialize_with = "maybe_finite")]
    pub default: Option<f64>,
    /// What the signal means, in a line for the breakdown.
    pub(crate) meaning: Option<String>,
}

/// A condition that, when it holds, caps signals, scales the sum or subtracts from the sum.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    pub name: String,
    pub when: Condition,
    /// A queue may lack its field without a warning.
    #[serde(default)]
    pub optional: bool,
    /// The most that each named signal may be.
    #[serde(default)]
    pub cap: BTreeMap<Spanned<String>, f64>,
    #[serde(default, deserialize_with = "maybe_finite")]
    pub scale: Option<f64>,
    #[serde(default, deserialize_with = "maybe_finite")]
    pub subtract: Option<f64>,
    /// What the flag means, in a line for the breakdown.
    pub(crate) meaning: Option<String>,
}

/// A name for the scores from `from` up to the start of the next band.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Band {
    pub name: String,
    #[serde(deserialize_with = "finite")]
    pub from: f64,
    /// What the band means, for the expanded row.
    pub note: Option<String>,
}

fn finite<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let number = f64::deserialize(deserializer)?;
    if number.is_finite() { Ok(number) } else { Err(serde::de::Error::custom("this must be a finite number")) }
}

fn shared<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Learned>>, D::Error> {
    Learned::deserialize(deserializer).map(|learned| Some(learned.into()))
}

fn maybe_finite<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    finite(deserializer).map(Some)
}

impl Signal {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the input that the signal reads.
    pub fn input(&self) -> &str {
        self.field.as_deref().unwrap_or(self.name())
    }
}

impl Scorecard {
    /// Parses and checks a model file. `origin` names the file in messages.
    pub fn parse(text: &str, origin: &str) -> Result<Scorecard> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        let parsed = toml::from_str::<Scorecard>(text);
        let version = match &parsed {
            Ok(card) => card.version,
            Err(_) => toml::from_str::<Versioned>(text).ok().and_then(|file| file.version),
        };
        // A newer file has keys that are unknown here, and its version explains them better than they do.
        if let Some(version @ 2..) = version {
            return Err(eyre!(
                "{origin} is a version {version} model, and this cutline reads {VERSION}; upgrade cutline"
            ));
        }
        let mut card = parsed.map_err(|error| unparsed(text, origin, &error))?;
        card.text = text.to_owned();
        card.origin = origin.to_owned();
        card.validate()?;
        Ok(card)
    }

    /// The `[settings]` table as the deriving code's own type. Errors point at their line.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Holder<T> {
            settings: T,
        }
        let holder = toml::from_str::<Holder<T>>(&self.text);
        holder.map(|holder| holder.settings).map_err(|error| unparsed(&self.text, &self.origin, &error))
    }

    /// A copy of the card with its file changed and checked again. Comments and layout are kept.
    pub fn edited(&self, edit: impl FnOnce(&mut toml_edit::DocumentMut)) -> Result<Scorecard> {
        let mut document = self.text.parse()?;
        edit(&mut document);
        Scorecard::parse(&document.to_string(), &self.origin)
    }

    /// Whether `fields` has every field of one of the shapes in `recognise`.
    pub(crate) fn is_recognised_by(&self, fields: &[String]) -> bool {
        self.recognise.iter().any(|shape| shape.iter().all(|name| fields.iter().any(|field| same_name(field, name))))
    }

    /// Whether the built-in code of this name derives the card's signals. Other crates ask the questions of
    /// `questions.rs` instead.
    pub(crate) fn derives(&self, code: &str) -> bool {
        self.derive.as_ref().is_some_and(|own| own.get_ref() == code)
    }

    pub fn range(&self) -> (f64, f64) {
        self.range.into()
    }

    /// The default bar.
    pub fn gate(&self) -> f64 {
        self.gate.unwrap_or(self.range[0].midpoint(self.range[1]))
    }

    /// The name of the band that a score falls in.
    pub fn band(&self, score: f64) -> Option<&str> {
        self.band_at(score).map(|band| band.name.as_str())
    }

    pub(super) fn band_at(&self, score: f64) -> Option<&Band> {
        let reached = self.bands.iter().filter(|band| score >= band.from);
        reached.max_by(|a, b| a.from.total_cmp(&b.from))
    }

    /// Every input that the signals, checks and guards read, once each, and how it is read.
    pub fn inputs(&self) -> Vec<(String, Kind)> {
        let of_checks = self.checks.iter().map(|check| &check.require);
        let of_guards = self.guards.iter().map(|guard| &guard.when);
        let conditions = of_checks.chain(of_guards);
        let compared = conditions.flat_map(|condition| {
            condition.fields().iter().enumerate().map(|(index, field)| (field.as_str(), condition.kind_of(index)))
        });
        let mut inputs: Vec<(String, Kind)> = Vec::new();
        for (name, kind) in self.signals.iter().map(|signal| (signal.input(), Kind::Number)).chain(compared) {
            match inputs.iter_mut().find(|(known, _)| same_name(known, name)) {
                Some((_, known)) if *known != kind => *known = Kind::Text,
                Some(_) => {}
                None => inputs.push((name.to_owned(), kind)),
            }
        }
        inputs
    }

    /// The fields in which an input may stand.
    pub fn fields_of(&self, input: &str) -> Vec<String> {
        let listed = self.fields.iter().find(|(name, _)| same_name(name, input));
        listed.map_or_else(|| vec![input.to_owned()], |(_, fields)| fields.names().to_vec())
    }
}
