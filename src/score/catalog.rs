//! The built-in models, and the code behind `derive`.

use std::sync::Arc;

use cutline_core::queue::{Queue, same_name};
use eyre::{Result, eyre};

use super::{Context, Inputs, Model, Scorecard, Scorer, mixture};

type Prepare = fn(&Scorecard, &Queue, &Context) -> Result<Arc<dyn Scorer>>;

/// The versions of a model stand together, oldest first. A released version is never edited.
const MODELS: &[(&str, &str)] = &[
    ("insight", include_str!("models/insight.toml")),
    ("history", include_str!("models/history-1.toml")),
    ("history", include_str!("models/history.toml")),
    ("message", include_str!("models/message-1.toml")),
    ("message", include_str!("models/message.toml")),
    ("worthiness", include_str!("models/worthiness.toml")),
    ("placement", include_str!("models/placement.toml")),
    ("resonance", include_str!("models/resonance.toml")),
    ("reentry", include_str!("models/reentry.toml")),
    ("screening", include_str!("models/screening.toml")),
    ("learned", include_str!("models/learned.toml")),
];

const DERIVERS: &[(&str, Prepare)] = &[
    ("history", super::history::prepare),
    ("learned", super::learned::prepare),
    ("message", super::message::prepare),
    ("placement", super::placement::prepare),
    ("reentry", super::reentry::prepare),
    ("screening", super::screening::prepare),
];

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    MODELS.chunk_by(|a, b| a.0 == b.0).map(|versions| versions[0].0)
}

fn versions(name: &str) -> impl DoubleEndedIterator<Item = &'static (&'static str, &'static str)> {
    MODELS.iter().filter(move |(known, _)| same_name(known, name))
}

/// The latest version, or the one after an `@`, as in `message@1`.
pub fn latest_built_in(name: &str) -> Option<Result<Scorecard>> {
    match name.split_once('@') {
        Some((name, version)) => built_in_version(name, version.parse().ok()?),
        None => versions(name).next_back().map(|(name, text)| Scorecard::parse(text, name)),
    }
}

/// Versions count from 1.
fn built_in_version(name: &str, version: usize) -> Option<Result<Scorecard>> {
    let latest = Some(versions(name).count()).filter(|count| *count > 0)?;
    Some(match version.checked_sub(1).and_then(|index| versions(name).nth(index)) {
        Some((name, text)) => Scorecard::parse(text, name),
        None => Err(eyre!("the {name} model has no version {version} in this cutline, whose latest is {latest}")),
    })
}

/// What a policy means by a model's name.
pub fn built_in(name: &str) -> Option<Result<Scorecard>> {
    built_in_version(name, 1)
}

pub fn all_built_in() -> Result<Vec<Scorecard>> {
    built_in_names().filter_map(latest_built_in).collect()
}

/// The built-in model for a queue with these fields, if their shape leaves no doubt.
pub fn recognise(fields: &[String]) -> Result<Option<Scorecard>> {
    let cards = all_built_in()?;
    let mut fitting: Vec<_> = cards.into_iter().filter(|card| card.is_recognised_by(fields)).collect();
    if let [first, second, ..] = fitting.as_slice() {
        return Err(mixture::refusal(&first.name, &second.name));
    }
    Ok(fitting.pop().map(|mut card| {
        card.recognised = true;
        card
    }))
}

impl Model {
    pub fn prepare(card: Arc<Scorecard>, queue: &Queue, context: &Context) -> Result<Model> {
        if card.recognised {
            mixture::refuse_other_inputs(&card, queue)?;
        }
        Ok(Model { scorer: scorer(&card, queue, context)?, card })
    }
}

fn scorer(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    match deriver(card)? {
        Some(prepare) => prepare(card, queue, context),
        None => Ok(Arc::new(Inputs::default().fill(card, queue)?)),
    }
}

/// `None` for a plain scorecard.
fn deriver(card: &Scorecard) -> Result<Option<Prepare>> {
    if let Some(name) = &card.derive {
        let known = Vec::from_iter(DERIVERS.iter().map(|(name, _)| *name));
        card.require_one_of(name.get_ref(), &known, &["derive"], "built-in code")?;
    }
    Ok(DERIVERS.iter().find(|(name, _)| card.derives(name)).map(|(_, prepare)| *prepare))
}
