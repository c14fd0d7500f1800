//! The built-in model files, by name and version.

use cutline_core::queue::same_name;
use eyre::{Result, eyre};

use super::Scorecard;

/// The versions of a model stand together, oldest first. A released version is never edited.
const MODELS: &[(&str, &str)] = &[
    ("insight", include_str!("models/insight.toml")),
    ("history", include_str!("models/history-1.toml")),
    ("history", include_str!("models/history.toml")),
    ("message", include_str!("models/message-1.toml")),
    ("message", include_str!("models/message-2.toml")),
    ("message", include_str!("models/message.toml")),
    ("worthiness", include_str!("models/worthiness.toml")),
    ("placement", include_str!("models/placement.toml")),
    ("resonance", include_str!("models/resonance.toml")),
    ("reentry", include_str!("models/reentry.toml")),
    ("screening", include_str!("models/screening.toml")),
    ("learned", include_str!("models/learned.toml")),
];

/// The name of each built-in model, once.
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

/// One version of a model, counted from 1. `None` when no built-in model has this name.
fn built_in_version(name: &str, version: usize) -> Option<Result<Scorecard>> {
    let latest = Some(versions(name).count()).filter(|count| *count > 0)?;
    Some(match version.checked_sub(1).and_then(|index| versions(name).nth(index)) {
        Some((name, text)) => Scorecard::parse(text, name),
        None => Err(eyre!("the {name} model has no version {version} in this cutline, whose latest is {latest}")),
    })
}

/// The first version of a model, which is what a saved policy means by a name without a version.
pub fn built_in(name: &str) -> Option<Result<Scorecard>> {
    built_in_version(name, 1)
}

/// The latest version of every built-in model.
pub fn all_built_in() -> Result<Vec<Scorecard>> {
    built_in_names().filter_map(latest_built_in).collect()
}
