//! The message model's signals as inputs. They know what trouble sounds like before any label has shown it.

use cutline_core::queue::{FieldColumn, Queue, same_name};
use eyre::{OptionExt, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::term::SIGNAL_PREFIX;
use crate::{Context, Scorecard, message};

/// The version that [`SIGNAL_PREFIX`] names, so that a saved model's inputs never change.
const MODEL: &str = include_str!("../models/message.toml");
/// Those that depend on the message alone, and not on its thread or the clock.
const SIGNALS: [&str; 5] = ["explicit_marker", "problem", "question", "bulk", "sentiment_intensity"];

/// The name of each signal as a field.
pub fn names() -> [String; 5] {
    SIGNALS.map(|signal| format!("{SIGNAL_PREFIX}{signal}"))
}

/// The fields of a queue that the signals are taken from.
pub struct Sources {
    /// Those that may hold a message's text.
    pub bodies: Vec<String>,
    pub all: Vec<String>,
}

pub fn sources(fields: &[String]) -> Result<Sources> {
    let card = Scorecard::parse(MODEL, "message")?;
    let holding = |parts: &[&str]| {
        let names: Vec<String> = parts.iter().flat_map(|part| card.fields_of(part)).collect();
        fields.iter().filter(|field| names.iter().any(|name| same_name(name, field))).cloned().collect()
    };
    Ok(Sources { bodies: holding(&["body"]), all: holding(&["body", "subject", "from", "priority"]) })
}

/// In the order of [`names`].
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
    let column = |signal: &str| {
        let column: &FieldColumn = scorer.inputs().get(signal).ok_or_eyre("the message model lacks a signal")?;
        Ok((0..queue.len()).map(|row| column.cell(row).number().value().unwrap_or(f64::NAN)).collect())
    };
    SIGNALS.into_iter().map(column).collect()
}
