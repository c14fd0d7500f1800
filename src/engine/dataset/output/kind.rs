//! The kinds of output, and how each knows an earlier file of its own kind. A file's name is no evidence of that.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use cutline_core::queue::pulled;
use serde_json::{Map, Value};

/// More than the largest model, and than any one record.
const MOST_BYTES: u64 = 256 << 20;
/// Enough to reach the mark of a page, of a pulled message or of an exported paper.
const START_BYTES: u64 = 64 << 10;
/// SQLite would take a shorter file for an empty database.
const LEAST_STORE_BYTES: u64 = 512;

/// A policy has at least one of these keys. The whole file is checked later, when its exceptions are read.
const POLICY_KEYS: [&str; 9] =
    ["cut", "bar", "floor", "max_miss", "budget", "model", "model_text", "mapping", "exception"];

/// What is being written. An output may replace only a file of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Policy,
    /// A policy that only says how to read a file.
    Mapping,
    Model,
    /// It can be fitted again, so it never takes the place of a model that a person wrote.
    LearnedModel,
    Page,
    Summary,
    Pull,
    /// A demo looks like a real export on purpose, so the caller says whether the demo made the file that is there.
    Demo {
        made_the_file: bool,
    },
    /// The record of a backlog's reading, as a page or a table.
    Reading,
    /// The summary of a shift.
    HandOver,
    Closures,
    Reviews,
    Items,
    Store,
}

impl OutputKind {
    /// How the summary of a shift starts.
    pub const HAND_OVER_OPENING: &str = "# Hand-over: ";

    pub(super) fn name(self) -> &'static str {
        match self {
            OutputKind::Policy => "a policy file",
            OutputKind::Mapping => "a saved mapping",
            OutputKind::Model => "a model file",
            OutputKind::LearnedModel => "a learned model",
            OutputKind::Page => "an HTML page that cutline wrote",
            OutputKind::Summary => "the summary of an earlier run",
            OutputKind::Pull => "an earlier pull",
            OutputKind::Demo { .. } => "a demo's queue as it was written",
            OutputKind::Reading => "a record of reading",
            OutputKind::HandOver => "the summary of a shift",
            OutputKind::Closures => "an export of closures",
            OutputKind::Reviews => "an export of reviews",
            OutputKind::Items => "an export of cutline's",
            OutputKind::Store => "a cutline store",
        }
    }

    /// Whether the output is a table, which would be read as a part of the queue if it lay in the queue's folder.
    pub(super) fn is_table(self) -> bool {
        matches!(self, OutputKind::Reading | OutputKind::Closures | OutputKind::Reviews | OutputKind::Items)
    }

    pub(super) fn quotes_the_store(self) -> bool {
        self.is_table() || self == OutputKind::Page
    }

    /// Whether `file` is empty, or holds an earlier output of this kind.
    pub(super) fn may_replace(self, file: &Path) -> io::Result<bool> {
        let size = file.metadata().map_or(0, |facts| facts.len());
        if size == 0 {
            return Ok(true);
        }
        Ok(match self {
            OutputKind::Policy => is_policy(&toml_in(file)?),
            OutputKind::Mapping => is_mapping(&toml_in(file)?),
            OutputKind::Model => toml_in(file)?.contains_key("range"),
            OutputKind::LearnedModel => toml_in(file)?.contains_key("learned"),
            OutputKind::Page => is_page(file)?,
            OutputKind::Summary => is_summary(file)?,
            OutputKind::Pull => is_pull(file)?,
            OutputKind::Demo { made_the_file } => made_the_file,
            OutputKind::Reading => has_fields(file, &["read", "id", "found", "chosen_by"])? || is_page(file)?,
            OutputKind::HandOver => first_line(file)?.starts_with(OutputKind::HAND_OVER_OPENING),
            OutputKind::Closures => has_fields(file, &["id", "closed_at", "why", "sampled"])?,
            OutputKind::Reviews => has_fields(file, &["id", "review", "who", "undoes"])?,
            OutputKind::Items => is_export_of_items(file)?,
            OutputKind::Store => size >= LEAST_STORE_BYTES,
        })
    }
}

fn start_of(file: &Path, bytes: u64) -> io::Result<String> {
    let mut start = Vec::new();
    File::open(file)?.take(bytes).read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

fn first_line(file: &Path) -> io::Result<String> {
    let mut line = Vec::new();
    BufReader::new(File::open(file)?.take(MOST_BYTES)).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy(&line).into_owned())
}

/// Empty when the file is not TOML.
fn toml_in(file: &Path) -> io::Result<toml::Table> {
    Ok(start_of(file, MOST_BYTES)?.parse().unwrap_or_default())
}

fn is_policy(table: &toml::Table) -> bool {
    let is_source_or_model = table.contains_key("kind") || table.contains_key("range");
    !is_source_or_model && POLICY_KEYS.iter().any(|key| table.contains_key(*key))
}

fn is_mapping(table: &toml::Table) -> bool {
    table.contains_key("mapping") && table.keys().all(|key| key == "mapping" || key == "version")
}

fn is_page(file: &Path) -> io::Result<bool> {
    let start = start_of(file, START_BYTES)?;
    Ok(start.starts_with("<!doctype html>") && start.contains("<p class=\"brand\">cutline"))
}

fn is_summary(file: &Path) -> io::Result<bool> {
    let summary: Value = serde_json::from_str(&start_of(file, MOST_BYTES)?).unwrap_or_default();
    Ok(summary["confusion"].is_object() && summary["applied"].is_object())
}

/// The stamps come last in a pulled record. After them `ask` and `apply` add fields, which a new pull would not have.
fn is_pull(file: &Path) -> io::Result<bool> {
    let line = first_line(file)?;
    if line.starts_with("From ") {
        let start = start_of(file, START_BYTES)?;
        let stamp = pulled::header_of(pulled::SOURCE);
        return Ok(start.lines().nth(1).is_some_and(|header| header.starts_with(&stamp)));
    }
    let record: Map<String, Value> = serde_json::from_str(&line).unwrap_or_default();
    Ok(record.keys().next_back().is_some_and(|last| pulled::STAMPS.contains(&last.as_str())))
}

/// Whether the first record of JSON Lines, or the header of a CSV file, has all these fields.
fn has_fields(file: &Path, wanted: &[&str]) -> io::Result<bool> {
    let line = first_line(file)?;
    Ok(match serde_json::from_str::<Value>(&line) {
        Ok(record) => wanted.iter().all(|name| record.pointer(&format!("/{}", name.replace('.', "/"))).is_some()),
        Err(_) => wanted.iter().all(|name| line.trim_end().split(',').any(|column| column == *name)),
    })
}

fn is_export_of_items(file: &Path) -> io::Result<bool> {
    let start = start_of(file, START_BYTES)?;
    let is_papers = start.starts_with("TY  - ") && start.contains("\nN1  - cutline: ");
    Ok(is_papers || has_fields(file, &["cutline.id", "cutline.decision", "cutline.truth"])?)
}
