//! RIS, in which reference managers and screening tools exchange papers: a tag on each line, from `TY` to `ER`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use cutline_core::queue::Place;
use eyre::{Result, WrapErr, ensure};
use serde_json::{Map, Value};

use super::blocks::as_text;
use super::transcode::{self, Emitter};
use crate::formats::block::Feed;
use crate::formats::context::ReadContext;
use crate::formats::unpack::Bytes;
use crate::limits;

/// Each field with its tags, of which the first is the one to write. Any other tag is kept under [`OTHER_TAGS`].
pub const FIELDS: [(&str, &[&str]); 11] = [
    ("ris_type", &["TY"]),
    ("id", &["ID"]),
    ("title", &["TI", "T1"]),
    ("authors", &["AU", "A1"]),
    ("year", &["PY", "Y1"]),
    ("journal", &["T2", "JF", "JO"]),
    ("abstract", &["AB", "N2"]),
    ("keywords", &["KW"]),
    ("doi", &["DO"]),
    ("url", &["UR"]),
    ("notes", &["N1"]),
];
/// The field that holds every tag without a field of its own.
pub const OTHER_TAGS: &str = "ris";
/// The field of the notes that hold a screening decision, which are kept apart since they give the truth away.
pub const DECISION_NOTES: &str = "screening_notes";
/// What starts a note that states an item's label or its outcome.
const LABEL_MARKS: [&str; 2] = ["ASReview_", "cutline: "];
/// What starts a reviewer's vote, remark or tag.
const REVIEW_MARKS: [&str; 2] = ["RAYYAN-", "asreview_"];
/// The fields whose values stay a list. Any other field's values are joined as lines.
const LISTS: [&str; 2] = ["authors", "keywords"];

/// Whether a note holds a screening decision of any kind.
pub fn is_decision(note: &str) -> bool {
    is_reviewers(note) || LABEL_MARKS.iter().any(|mark| note.contains(mark))
}

/// Whether a note is a reviewer's own work, which an export hands on as it is.
pub fn is_reviewers(note: &str) -> bool {
    REVIEW_MARKS.iter().any(|mark| note.contains(mark))
}

/// Whether a text starts as RIS. A provider may put a few lines of its own above the first paper.
pub(super) fn recognise(head: &str) -> bool {
    head.lines().take(10).any(|line| tagged(line).is_some_and(|(tag, _)| tag == "TY"))
}

/// A line's tag and value. `None` for a line that only continues the line before.
fn tagged(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.trim_start_matches('\u{FEFF}').split_at_checked(2)?;
    let is_tag = matches!(tag.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9']);
    // One space is a common slip, but a wrapped line may start "US - ", so it is allowed only where a record starts or
    // ends.
    let value = rest.strip_prefix("  -").or(rest.strip_prefix(" -").filter(|_| ["TY", "ER"].contains(&tag)))?;
    is_tag.then_some((tag, value.trim()))
}

pub(super) fn open(name: Arc<str>, reader: Bytes, context: &Arc<ReadContext>) -> Box<dyn Feed> {
    transcode::feed_placed(name.clone(), "RIS", Place::Line, context, move |emitter| {
        emit_papers(&name, reader, emitter)
    })
}

fn emit_papers(name: &str, reader: Bytes, emitter: &mut Emitter) -> Result<()> {
    let mut reader = BufReader::new(reader);
    let mut paper = Paper::default();
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        let read = reader.by_ref().take(limits::RECORD_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        if read.wrap_err_with(|| format!("cannot read {name} past line {number}"))? == 0 {
            break;
        }
        paper.bytes += bytes.len();
        ensure!(
            paper.bytes <= limits::RECORD_BYTES,
            "{name} line {number}: a paper is over the limit of {} MiB",
            limits::RECORD_BYTES >> 20
        );
        for line in as_text(&bytes, name, number)?.split('\r') {
            paper.add(line, number, emitter)?;
        }
    }
    paper.end(false, emitter)
}

/// The paper that is being read.
#[derive(Default)]
struct Paper {
    /// The line of the paper's first tag.
    line: u64,
    /// How many bytes the paper has taken so far.
    bytes: usize,
    tags: Vec<(String, String)>,
}

impl Paper {
    fn add(&mut self, line: &str, number: u64, emitter: &mut Emitter) -> Result<()> {
        match (tagged(line), self.tags.last_mut()) {
            (Some(("ER", _)), _) => self.end(true, emitter)?,
            (Some((tag, value)), _) => {
                if tag == "TY" {
                    self.end(true, emitter)?;
                }
                if self.tags.is_empty() {
                    self.line = number;
                }
                self.tags.push((tag.to_owned(), value.to_owned()));
            }
            (None, _) if line.trim().is_empty() => {}
            // EndNote writes each further keyword on a line of its own.
            (None, Some((tag, _))) if tag == "KW" => self.tags.push(("KW".to_owned(), line.trim().to_owned())),
            (None, Some((_, value))) => value.extend([" ", line.trim()]),
            (None, None) => {}
        }
        Ok(())
    }

    /// Emits the paper and starts the next. A paper in which the file ends is emitted as text, to become a broken item.
    fn end(&mut self, is_whole: bool, emitter: &mut Emitter) -> Result<()> {
        let Paper { line, tags, .. } = std::mem::take(self);
        if tags.is_empty() {
            return Ok(());
        }
        emitter.skip_to(line);
        if is_whole {
            return emitter.emit(&fields(&tags).to_string());
        }
        let text: String = tags.iter().map(|(tag, value)| format!(" {tag}  - {value}")).collect();
        emitter.emit(&format!("cut off before ER:{text}"))
    }
}

/// The values of the `wanted` tag that are not blank.
fn values_of<'t>(tags: &'t [(String, String)], wanted: &str) -> Vec<&'t str> {
    tags.iter().filter(|(tag, value)| tag == wanted && !value.is_empty()).map(|(_, value)| value.as_str()).collect()
}

/// A paper's tags as a record.
fn fields(tags: &[(String, String)]) -> Value {
    let mut paper = Map::new();
    let mut used = Vec::new();
    for (name, choices) in FIELDS {
        let mut found = choices.iter().map(|tag| (*tag, values_of(tags, tag)));
        let Some((tag, mut values)) = found.find(|(_, values)| !values.is_empty()) else { continue };
        used.push(tag);
        if name == "notes" {
            let decisions: Vec<&str> = values.extract_if(.., |note| is_decision(note)).collect();
            paper.insert(DECISION_NOTES.to_owned(), decisions.join("\n").into());
        }
        paper.insert(name.to_owned(), if LISTS.contains(&name) { values.into() } else { values.join("\n").into() });
    }
    paper.entry(DECISION_NOTES).or_insert("".into());
    let mut others: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (tag, value) in tags.iter().filter(|(tag, value)| !used.contains(&tag.as_str()) && !value.is_empty()) {
        others.entry(tag).or_default().push(value);
    }
    if !others.is_empty() {
        paper.insert(
            OTHER_TAGS.to_owned(),
            Value::from_iter(others.into_iter().map(|(tag, values)| (tag, values.join("\n")))),
        );
    }
    paper.into()
}
