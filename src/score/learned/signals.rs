//! The message model's signals as inputs. They know what trouble sounds like before any label has shown it.

use eyre::{OptionExt, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::term::SIGNAL_PREFIX;
use crate::queue::{FieldColumn, Queue};
use crate::score::{Context, Scorecard, message};

/// The version that [`SIGNAL_PREFIX`] names, so that a saved model's inputs never change.
const MODEL: &str = include_str!("../models/message.toml");
/// Those that depend on the message alone, and not on its thread or the clock.
const SIGNALS: [&str; 5] = ["explicit_marker", "problem", "question", "bulk", "sentiment_intensity"];

/// The name of each signal as a field.
pub fn names() -> [String; 5] {
    SIGNALS.map(|signal| format!("{SIGNAL_PREFIX}{signal}"))
}

/// Whether a queue with these fields is one of messages.
pub fn apply_to(fields: &[String]) -> Result<bool> {
    Ok(Scorecard::parse(MODEL, "message")?.is_recognised_by(fields))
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
    let scorer = message::prepare(&Scorecard::parse(MODEL, "message")?, queue, &context)?;
    let column = |signal: &str| {
        let column: &FieldColumn = scorer.inputs().get(signal).ok_or_eyre("the message model lacks a signal")?;
        Ok((0..queue.len()).map(|row| column.cell(row).number().value().unwrap_or(f64::NAN)).collect())
    };
    SIGNALS.into_iter().map(column).collect()
}
