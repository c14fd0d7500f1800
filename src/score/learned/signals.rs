//! The message model's signals as inputs to a fit. The signals know what trouble sounds like before any label shows it.

use cutline_core::queue::{Queue, same_name};
use eyre::{OptionExt, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::term::SIGNAL_PREFIX;
use crate::{Context, Scorecard, message};

/// The version that [`SIGNAL_PREFIX`] names, so that a saved model's inputs never change.
const MODEL: &str = include_str!("../models/message.toml");
/// The signals that depend on the message alone, and not on its thread or the clock.
const SIGNALS: [&str; 5] = ["explicit_marker", "problem", "question", "bulk", "sentiment_intensity"];

/// The name of each signal as a field.
pub fn names() -> [String; 5] {
    SIGNALS.map(|signal| format!("{SIGNAL_PREFIX}{signal}"))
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
    let card = Scorecard::parse(MODEL, "message")?;
    Ok(Sources {
        bodies: fields_holding(&card, &["body"], fields),
        all: fields_holding(&card, &["body", "subject", "from", "priority"], fields),
    })
}

fn fields_holding(card: &Scorecard, parts: &[&str], fields: &[String]) -> Vec<String> {
    let names: Vec<String> = parts.iter().flat_map(|part| card.fields_of(part)).collect();
    fields.iter().filter(|field| names.iter().any(|name| same_name(name, field))).cloned().collect()
}

/// A column for each signal, in the order of [`names`]. NaN stands for a message with no text.
pub fn read(queue: &Queue) -> Result<Vec<Vec<f64>>> {
    let context = Context {
        now: Timestamp::UNIX_EPOCH,
        at_arrival: true,
        zone: TimeZone::UTC,
        keys: Vec::new(),
        label_delay: None,
        past: None,
        earlier: None,
        mapping: Default::default(),
    };
    // The learned model judges a text's language by its own vocabulary.
    let card = Scorecard::parse(MODEL, "message")?;
    let card = card.edited(|file| file["settings"]["languages"] = toml_edit::value(toml_edit::Array::new()))?;
    let scorer = message::prepare(&card, queue, &context)?;
    let mut columns = Vec::new();
    for signal in SIGNALS {
        let column = scorer.inputs().get(signal).ok_or_eyre("the message model lacks a signal")?;
        columns.push((0..queue.len()).map(|row| column.cell(row).number().value().unwrap_or(f64::NAN)).collect());
    }
    Ok(columns)
}
