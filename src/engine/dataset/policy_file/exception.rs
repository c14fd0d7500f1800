//! An exception as a policy file writes it.

use std::sync::Arc;

use cutline_core::policy::{Bar, Exception, Then};
use cutline_core::queue::Seen;
use cutline_core::queue::condition::Condition;
use cutline_core::queue::seen::{as_toml_date, optional_date};
use eyre::{Result, bail, eyre};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

/// The version of the language of conditions. The first had no wildcards, ranges, dates, versions or lists.
pub(crate) const LANGUAGE: u32 = 2;

/// A bar as TOML has it: a number, or a text such as `85%` or `none`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, a percentage or \"none\"")]
pub(crate) enum WrittenBar {
    Number(f64),
    Text(String),
}

impl WrittenBar {
    pub(crate) fn of(bar: Bar) -> WrittenBar {
        bar.value().map_or_else(|| WrittenBar::Text("none".to_owned()), WrittenBar::Number)
    }

    pub(crate) fn read(self) -> Result<Bar> {
        let text = match self {
            WrittenBar::Number(value) => value.to_string(),
            WrittenBar::Text(text) => text,
        };
        text.parse().map_err(|message: String| eyre!(message))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Escalate,
    Close,
}

/// One `[[exception]]` table. It has exactly one of `then` and `bar`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenException {
    name: Option<String>,
    when: String,
    /// The version of the language that `when` is in. The first version did not write this key.
    language: Option<u32>,
    then: Option<Decision>,
    bar: Option<WrittenBar>,
    why: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    off: bool,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "optional_date",
        serialize_with = "as_toml_date"
    )]
    expires: Option<Date>,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "optional_date",
        serialize_with = "as_toml_date"
    )]
    seen_until: Option<Date>,
    /// The number of the `[[seen]]` record that names the items, since many exceptions share one. 0 is for none at all.
    seen: Option<usize>,
}

impl WrittenException {
    /// Adds the record of what the exception has seen to `records`, unless an equal record is there.
    pub(crate) fn of(exception: &Exception, records: &mut Vec<Seen>) -> WrittenException {
        let Exception { name, when, then, why, expires, seen, is_off } = exception.clone();
        let (then, bar) = match then {
            Then::Escalate => (Some(Decision::Escalate), None),
            Then::Close => (Some(Decision::Close), None),
            Then::Bar(bar) => (None, Some(WrittenBar::of(bar))),
        };
        let seen_until = seen.as_ref().and_then(|seen| seen.last_day());
        WrittenException {
            name: Some(name),
            when: when.text().to_owned(),
            language: (!when.is_first_version()).then_some(LANGUAGE),
            then,
            bar,
            why,
            off: is_off,
            expires,
            seen_until,
            seen: seen.and_then(|seen| record_number(&seen, records)),
        }
    }

    pub(crate) fn read(self, records: &[Arc<Seen>]) -> Result<Exception> {
        let name = self.name.unwrap_or_else(|| self.when.clone());
        let then = match (self.then, self.bar) {
            (Some(Decision::Escalate), None) => Then::Escalate,
            (Some(Decision::Close), None) => Then::Close,
            (None, Some(bar)) => Then::Bar(bar.read()?),
            _ => bail!(
                "the exception '{name}' needs exactly one of then = \"escalate\", then = \"close\" and bar = NUMBER"
            ),
        };
        let when: Condition = self.when.parse().map_err(|message| eyre!("the exception '{name}': {message}"))?;
        let when = match self.language {
            None | Some(1) => when.saved_in_first_version(then != Then::Escalate),
            Some(LANGUAGE) => when,
            Some(other) => bail!(
                "the exception '{name}' has language = {other}, and this cutline reads up to {LANGUAGE}; upgrade cutline"
            ),
        };
        let record = self.seen.map(|number| numbered_record(number, records, &name)).transpose()?;
        let day = self.seen_until.map(|day| Seen { seen_until: Some(day), ..Seen::default() });
        let seen = match (record, day) {
            (Some(record), Some(day)) if record.last_day() < day.last_day() => Some(Arc::new(day.with(&record))),
            // With an earlier date, an owner says that the exception was written before the recorded items.
            (Some(record), Some(day)) if record.last_day() > day.last_day() => Some(Arc::new(day)),
            (record, day) => record.or(day.map(Arc::new)),
        };
        Ok(Exception { name, when, then, why: self.why, expires: self.expires, seen, is_off: self.off })
    }
}

/// The value of an exception's `seen` key. A record that names no items needs no key when its last day says it all.
fn record_number(seen: &Seen, records: &mut Vec<Seen>) -> Option<usize> {
    if seen.ids.is_empty() && seen.contents.is_empty() {
        return seen.last_day().is_none().then_some(0);
    }
    if let Some(place) = records.iter().position(|record| record == seen) {
        return Some(place + 1);
    }
    records.push(seen.clone());
    Some(records.len())
}

/// The record that the exception called `name` means by `seen = number`.
fn numbered_record(number: usize, records: &[Arc<Seen>], name: &str) -> Result<Arc<Seen>> {
    let Some(place) = number.checked_sub(1) else { return Ok(Arc::default()) };
    records.get(place).cloned().ok_or_else(|| {
        eyre!("the exception '{name}' has seen = {number}, and there is no such [[seen]] record; remove that line")
    })
}
