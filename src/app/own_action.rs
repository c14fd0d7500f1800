//! Runs a command that the user has put on a key. Items reach it on standard input, and never on a command line.
//!
//! Only the user's config file defines such a command. Nothing that a queue, a policy or a store holds leads here.

use std::fmt::Write;
use std::io::Read;
use std::time::Duration;

use cutline_core::queue::{Marks, Record, is_hidden};
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::context::Precedents;
use cutline_engine::store::Past;
use cutline_read::system::os;
use cutline_read::system::program::{self, ProgramEnding, ProgramProgress};
use eyre::{Result, WrapErr, bail, ensure};
use serde_json::{Value, json};

use crate::report::records::trail;

/// No more of a command's output is shown.
const MOST_SHOWN_BYTES: u64 = 64 << 10;
/// A command that prints more than this is ended, before it fills the disk.
const MOST_OUTPUT_BYTES: u64 = 64 << 20;

/// A shell command, and what the user calls it.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnAction {
    pub name: String,
    pub command: String,
    pub timeout: Duration,
}

impl OwnAction {
    /// Runs the command once, with a line of JSON for each row, and returns what it printed. `hidden` is what a blind
    /// review keeps out of sight, and `None` in an open review.
    pub fn run(&self, evaluation: &Evaluation, rows: &[usize], hidden: Option<&[String]>) -> Result<String> {
        let queue = &evaluation.queue;
        let is_excluded = rows.iter().any(|&row| queue.marks[row].has(Marks::EXCLUDED));
        ensure!(!is_excluded, "An excluded item is handed to no command, since its check may limit who reads it.");
        let precedents = Precedents::open(&evaluation.request, rows.len())?;
        let mut input = String::new();
        queue.convert_records(
            rows.iter().copied(),
            |row, record| match (hidden, &precedents) {
                (Some(hidden), _) => Ok(blinded(evaluation, record, hidden)),
                (None, Some(precedents)) => Ok(item(evaluation, row, record, &precedents.past_of(queue, row, record)?)),
                (None, None) => Ok(item(evaluation, row, record, &Past::default())),
            },
            |items: Vec<Result<Value>>| items.into_iter().try_for_each(|item| Ok(writeln!(input, "{}", item?)?)),
        )?;
        self.call(&input).wrap_err_with(|| format!("'{}' failed", self.name))
    }

    fn call(&self, input: &str) -> Result<String> {
        let run = program::run(&mut os::shell(&self.command), input, &|progress| self.reason_to_end(progress))?;
        match run.ending {
            ProgramEnding::Ended(reason) => bail!("{reason}"),
            ProgramEnding::Exited(status) if status.success() => {}
            ProgramEnding::Exited(status) if run.last_words.is_empty() => bail!("it ended with {status}"),
            ProgramEnding::Exited(status) => bail!("{} ({status})", run.last_words),
        }
        let mut shown = Vec::new();
        run.output.take(MOST_SHOWN_BYTES).read_to_end(&mut shown)?;
        Ok(String::from_utf8_lossy(&shown).trim_end().to_owned())
    }

    fn reason_to_end(&self, progress: ProgramProgress) -> Option<String> {
        if progress.elapsed >= self.timeout {
            return Some(format!("it was ended after {} s; its `timeout` can allow more", self.timeout.as_secs()));
        }
        (progress.bytes > MOST_OUTPUT_BYTES).then(|| "it printed too much, and was ended".to_owned())
    }
}

/// The item's own fields, and under `cutline` the same keys whatever tool the item came from.
fn item(evaluation: &Evaluation, row: usize, record: &Record, past: &Past) -> Value {
    let queue = &evaluation.queue;
    let mut entities = json!({});
    for entity in queue.outline.entities.iter().rev() {
        if let Some(value) = entity.in_record(record) {
            entities[&entity.label] = value.into();
        }
    }
    let said = json!({
        "id": queue.id_of(record),
        "title": queue.title_of(row, record),
        "time": queue.time_of(row).map(|time| trail::moment(time.timestamp())),
        "severity": queue.scale.name(queue.level(row)),
        "score": queue.score_of(row),
        "entities": entities,
        "review": past.review.as_ref().map(trail::review),
        "precedent": trail::precedent(past),
    });
    trail::annotated(Value::Object(record.fields.clone()), said)
}

/// The item without what a blind review hides, since a command's output is shown.
fn blinded(evaluation: &Evaluation, record: &Record, hidden: &[String]) -> Value {
    let mut fields = record.fields.clone();
    drop_hidden(&mut fields, "", hidden);
    trail::annotated(Value::Object(fields), json!({"id": evaluation.queue.id_of(record)}))
}

fn drop_hidden(fields: &mut serde_json::Map<String, Value>, outer: &str, hidden: &[String]) {
    fields.retain(|name, value| {
        let path = format!("{outer}{name}");
        match value {
            Value::Object(inner) => drop_hidden(inner, &format!("{path}."), hidden),
            _ => return !is_hidden(&path, hidden),
        }
        true
    });
}
