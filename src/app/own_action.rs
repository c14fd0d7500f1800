//! Runs a command that the user has put on a key. Items reach it on standard input, and never on a command line.
//!
//! Only the user's config file defines such a command. Nothing that a queue, a policy or a store holds leads here.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use cutline_core::queue::{Marks, Record, is_hidden};
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::context::Precedents;
use cutline_engine::store::Past;
use eyre::{Result, WrapErr, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::report::records::trail;

/// No more of a command's output is shown.
const MOST_SHOWN_BYTES: u64 = 64 << 10;
/// A command that prints more than this is ended, before it fills the disk.
const MOST_OUTPUT_BYTES: u64 = 64 << 20;
/// How often a running command is looked at.
const GLANCE: Duration = Duration::from_millis(10);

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
        let mut input = io::BufWriter::new(tempfile::tempfile().wrap_err("cannot make a temporary file")?);
        queue.convert_records(
            rows.iter().copied(),
            |row, record| match (hidden, &precedents) {
                (Some(hidden), _) => Ok(blinded(evaluation, record, hidden)),
                (None, Some(precedents)) => Ok(item(evaluation, row, record, &precedents.past_of(queue, row, record)?)),
                (None, None) => Ok(item(evaluation, row, record, &Past::default())),
            },
            |items: Vec<Result<Value>>| items.into_iter().try_for_each(|item| Ok(writeln!(input, "{}", item?)?)),
        )?;
        self.call(input.into_inner()?).wrap_err_with(|| format!("'{}' failed", self.name))
    }

    /// Files stand in for pipes, so that a command that never reads, or leaves a child behind, holds nothing up.
    fn call(&self, mut input: File) -> Result<String> {
        let output = tempfile::tempfile()?;
        let errors = tempfile::tempfile()?;
        input.rewind()?;
        let mut command = Command::new("sh");
        command.args(["-c", &self.command]).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let mut child = command.process_group(0).spawn()?;
        let status = self.wait(&mut child, [&output, &errors]);
        if child.try_wait()?.is_none() {
            // The group is the command's own, so this ends what it started too.
            _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            child.wait()?;
        }
        let status = status?;
        match text_of(&errors)?.lines().rfind(|line| !line.trim().is_empty()) {
            _ if status.success() => Ok(text_of(&output)?),
            Some(last_words) => bail!("{} ({status})", last_words.trim()),
            None => bail!("it ended with {status}"),
        }
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> Result<ExitStatus> {
        let started = Instant::now();
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            let seconds = self.timeout.as_secs();
            ensure!(started.elapsed() < self.timeout, "it was ended after {seconds} s; its `timeout` can allow more");
            for output in outputs {
                ensure!(output.metadata()?.len() <= MOST_OUTPUT_BYTES, "it printed too much, and was ended");
            }
            std::thread::sleep(GLANCE);
        }
    }
}

fn text_of(mut file: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_SHOWN_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end().to_owned())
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
