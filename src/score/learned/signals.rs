//! The message model's signals as inputs to a fit. The signals know what trouble sounds like before any label shows it.

use cutline_core::queue::{Queue, same_name};
use eyre::{OptionExt, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::signal_input::{PREFIX, parts_of, signal_of};
use super::term::Learned;
use crate::{Context, Model, Scorecard, latest_built_in};

/// The version of the message model that a new fit reads. An input's name has its version, as in `message@3 problem`, so
/// that a saved model's inputs never change.
pub const LATEST: u32 = 3;
const EARLIEST: u32 = 2;

/// The message model's score for a message as it arrives. A fit starts from it.
pub(super) const URGENCY: &str = "urgency";
const MARKER: &str = "explicit_marker";
const TONE: &str = "sentiment_intensity";
/// The signals that depend on the message alone, and not on its thread or the clock.
const SIGNALS: [&str; 5] = [MARKER, "problem", "question", "bulk", TONE];
/// Where the ranges of the urgency begin. They do not come from the labelled messages, since a few of those span little
/// of the scale. Most messages score low, so the ranges are finest there.
pub const URGENCY_EDGES: [f64; 27] = [
    1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 12.0, 14.0, 17.0, 20.0, 24.0, 28.0, 32.0, 36.0, 40.0, 44.0, 48.0,
    52.0, 56.0, 60.0, 65.0, 70.0, 80.0, 90.0,
];

/// The name of each signal as a field, and last that of the urgency.
pub fn names(version: u32) -> Vec<String> {
    SIGNALS.iter().chain([&URGENCY]).map(|signal| format!("{PREFIX}{version} {signal}")).collect()
}

pub fn is_urgency(input: &str) -> bool {
    signal_of(input) == Some(URGENCY)
}

/// Whether this cutline can give the input.
pub(super) fn is_known(input: &str) -> bool {
    (EARLIEST..=LATEST).flat_map(names).any(|name| name == input)
}

/// The version of the message model whose signals a model reads, if it reads any.
pub(super) fn version_read_by(learned: &Learned) -> Option<u32> {
    learned.terms.iter().flat_map(|term| &term.fields).find_map(|input| parts_of(input)).map(|(version, _)| version)
}

fn card(version: u32) -> Result<Scorecard> {
    latest_built_in(&format!("{PREFIX}{version}")).ok_or_eyre("the message model is missing")?
}

/// The fields of a queue that the signals are taken from.
pub struct Sources {
    /// The fields that may hold a message's text.
    pub bodies: Vec<String>,
    /// The bodies, and the fields that may hold its subject, sender or priority.
    pub all: Vec<String>,
}

/// Which of a queue's `fields` the message model would read.
pub fn sources(fields: &[String]) -> Result<Sources> {
    let card = card(LATEST)?;
    Ok(Sources {
        bodies: fields_holding(&card, &["body"], fields),
        all: fields_holding(&card, &["body", "subject", "from", "priority"], fields),
    })
}

fn fields_holding(card: &Scorecard, parts: &[&str], fields: &[String]) -> Vec<String> {
    let names: Vec<String> = parts.iter().flat_map(|part| card.fields_of(part)).collect();
    fields.iter().filter(|field| names.iter().any(|name| same_name(name, field))).cloned().collect()
}

/// Whether a model reads neither the urgency, the tone nor the markers. Finding those takes a third of the time to read a message.
pub(super) fn skips_urgency(learned: &Learned) -> bool {
    !learned
        .terms
        .iter()
        .flat_map(|term| &term.fields)
        .any(|input| matches!(signal_of(input), Some(URGENCY | TONE | MARKER)))
}

/// One version of the message model, with the queue's messages read. The columns have an input each, in the order of
/// [`names`]. NaN stands for a message with no text, and fills the columns that are skipped.
pub fn read(queue: &Queue, version: u32, skips_urgency: bool) -> Result<(Model, Vec<Vec<f64>>)> {
    let model = model(queue, version, skips_urgency)?;
    let skipped = vec![f64::NAN; queue.len()];
    let mut columns = Vec::new();
    for signal in SIGNALS {
        columns.push(if skips_urgency && matches!(signal, TONE | MARKER) {
            skipped.clone()
        } else {
            strengths(&model, signal, queue.len())?
        });
    }
    columns.push(if skips_urgency { skipped } else { urgencies(&model, queue)? });
    Ok((model, columns))
}

fn model(queue: &Queue, version: u32, skips_urgency: bool) -> Result<Model> {
    let context = Context {
        now: Timestamp::UNIX_EPOCH,
        at_arrival: true,
        zone: TimeZone::UTC,
        keys: Vec::new(),
        label_delay: None,
        past: None,
        earlier: None,
        mapping: Default::default(),
        explains_all: false,
        skips_urgency,
    };
    let card = card(version)?.edited(|file| {
        // The learned model judges a text's language by its own vocabulary.
        file["settings"]["languages"] = toml_edit::value(toml_edit::Array::new());
        // Each message stands alone, so that its score does not depend on which others are in the file.
        for link in ["thread", "message_id", "in_reply_to"] {
            file["fields"][link] = toml_edit::value(toml_edit::Array::new());
        }
    })?;
    Model::prepare(card.into(), queue, &context)
}

fn urgencies(model: &Model, queue: &Queue) -> Result<Vec<f64>> {
    let scored = model.score(queue)?;
    Ok((0..queue.len()).map(|row| scored.score_of(row).unwrap_or(f64::NAN)).collect())
}

fn strengths(model: &Model, signal: &str, rows: usize) -> Result<Vec<f64>> {
    let column = model.scorer.inputs().get(signal).ok_or_eyre("the message model lacks a signal")?;
    Ok((0..rows).map(|row| column.cell(row).number().value().unwrap_or(f64::NAN)).collect())
}
