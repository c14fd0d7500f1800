//! JSON documents: a list of records, one record, or an envelope around records. Several documents may follow each
//! other.
//!
//! Records are emitted as the cursor passes them, so a document of any size takes little memory.

use std::sync::Arc;

use cutline_core::queue::{WarningKind, same_name};
use eyre::{Result, bail};
use serde_json::Value;

use super::json_cursor::Cursor;
use super::json_shape::Shape;
use super::transcode::{self, Emitter, Transcoded};
use super::{json_record, json_table, sarif};
use crate::formats::collections::{Collection, Collections};
use crate::formats::context::ReadContext;
use crate::formats::envelope;
use crate::formats::unpack::Bytes;

pub(crate) fn open(name: Arc<str>, reader: Bytes, shape: Shape, context: &Arc<ReadContext>) -> Box<Transcoded> {
    let for_thread = context.clone();
    let format = match shape {
        Shape::Sarif => "SARIF".to_owned(),
        Shape::Report(scanner) => format!("{} report", scanner.name),
        _ => "JSON".to_owned(),
    };
    transcode::feed(name.clone(), &format, context, move |emitter| {
        let mut cursor = Cursor::new(name.clone(), reader);
        match shape {
            Shape::Sarif => return sarif::read(&mut cursor, emitter, &name, &for_thread),
            Shape::Report(scanner) => return scanner.read(&mut cursor, emitter, &name, &for_thread),
            _ => {}
        }
        let mut walk = Walk { cursor, emitter, shape, context: &for_thread, trail: Vec::new() };
        if walk.documents(&name)? {
            for_thread.warn(
                WarningKind::Incomplete,
                format!("{name} is one page of a longer answer, so items are missing; fetch every page."),
            );
        }
        Ok(())
    })
}

/// The rows of a document that is one table.
fn table_in(document: &str, shape: Shape, context: &ReadContext) -> Option<Vec<Value>> {
    if !matches!(shape, Shape::Envelopes) {
        return None;
    }
    let object = json_record::parse(document).ok()?;
    json_table::records(&object, &context.options.mapping)
}

/// Names the records that an envelope holds beside those that were read, which are gone from `envelope`.
fn warn_of_other_records(name: &str, envelope: &Value, context: &ReadContext) {
    let others = collections_in(envelope, context);
    if let Some(other) = others.first().filter(|other| other.is_judged && other.is_named) {
        let text =
            format!("{name} has more records under '{0}', which were not read; --records {0} reads those.", other.path);
        context.warn(WarningKind::RecordsFound, text);
    }
}

fn collections_in(document: &Value, context: &ReadContext) -> Vec<Collection> {
    let mut collections = Collections::new(&context.options.mapping);
    if let Some(fields) = document.as_object() {
        collections.search(fields);
    }
    collections.likeliest()
}

/// What to try when `--records` leads to nothing in `document`.
fn records_hint(document: &str, context: &ReadContext) -> String {
    let document = json_record::parse(document).unwrap_or_default().into();
    match collections_in(&document, context).first() {
        Some(likeliest) => format!("try --records {}", likeliest.path),
        None => "leave it out if they are at the top".to_owned(),
    }
}

/// What is left of `path` under `key`. The rest is empty at the path's end, and `None` when the path leads elsewhere.
fn under<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let rest = path.get(key.len()..).filter(|_| same_name(&path[..key.len()], key))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

/// A walk through one input's documents, which emits their records.
struct Walk<'e> {
    cursor: Cursor<'static>,
    emitter: &'e mut Emitter,
    shape: Shape,
    context: &'e ReadContext,
    /// The keys that lead to where the cursor is.
    trail: Vec<String>,
}

impl Walk<'_> {
    /// Emits the records of every document. True when the last document says that more pages follow.
    fn documents(&mut self, name: &str) -> Result<bool> {
        let context = self.context;
        let declared =
            context.options.mapping.records.as_deref().unwrap_or_default().replace("[]", "").replace("[*]", "");
        let declared = declared.trim_start_matches('$').trim_matches('.');
        let mut promises_more = false;
        while let Some(first) = self.cursor.peek_or_end()? {
            let paths = match (self.shape, first) {
                (Shape::AtPath, b'{' | b'[') => vec![declared],
                (Shape::Envelopes, b'{') => envelope::known_paths(),
                (_, b'{') => Vec::new(),
                (_, b'[') => vec![""],
                _ => return Err(self.cursor.unexpected("an object or a list")),
            };
            let held_records = self.find(&paths)?;
            let rest = self.cursor.since(0)?;
            let is_envelope = held_records || matches!(self.shape, Shape::Envelopes);
            let envelope =
                Value::Object(is_envelope.then(|| json_record::parse(rest).ok()).flatten().unwrap_or_default());
            envelope::warn_of_faults(name, &envelope, context);
            if held_records && matches!(self.shape, Shape::Envelopes) {
                warn_of_other_records(name, &envelope, context);
            }
            if held_records {
                promises_more = envelope::promises_more(&envelope, self.emitter.emitted());
            } else if matches!(self.shape, Shape::AtPath) {
                let hint = records_hint(rest, context);
                bail!("{name} has no records at '{declared}', where --records says they are; {hint}");
            } else if let Some(rows) = table_in(rest, self.shape, context) {
                for row in rows {
                    self.emitter.emit(&row.to_string())?;
                }
            } else {
                self.emitter.emit(rest)?;
            }
            self.cursor.forget(0);
            if context.pace.is_eager() && self.cursor.is_drained() {
                self.emitter.flush()?;
            }
        }
        Ok(promises_more)
    }

    /// Passes a value, and emits the records at any of `paths` under that value. False when the value held no records.
    fn find(&mut self, paths: &[&str]) -> Result<bool> {
        let mut found = false;
        match self.cursor.peek()? {
            b'[' if paths.contains(&"") => return self.list(),
            b'{' if paths.contains(&"") && matches!(self.shape, Shape::AtPath) => {
                self.object()?;
                found = true;
            }
            b'{' if !paths.is_empty() => {
                self.cursor.enter()?;
                while !self.cursor.leaves(b'}')? {
                    let key = self.cursor.key()?;
                    let inner: Vec<&str> = paths.iter().filter_map(|path| under(path, &key)).collect();
                    self.trail.push(key);
                    found |= self.find(&inner)?;
                    self.trail.pop();
                    self.cursor.separator(b'}')?;
                }
            }
            // A path leads through a list by an index, or into every entry.
            b'[' if !paths.is_empty() && matches!(self.shape, Shape::AtPath) => {
                self.cursor.enter()?;
                let mut index = 0;
                while !self.cursor.leaves(b']')? {
                    let by_index = paths.iter().filter_map(|path| under(path, &index.to_string()));
                    found |= self.find(&by_index.chain(paths.iter().copied()).collect::<Vec<_>>())?;
                    self.cursor.separator(b']')?;
                    index += 1;
                }
            }
            _ => self.cursor.value()?,
        }
        Ok(found)
    }

    /// Emits the object at the path that the user gave: each of its values if those are records, and else the object.
    fn object(&mut self) -> Result<()> {
        let json = self.cursor.text()?;
        let object = json_record::parse(json).ok().filter(|_| !self.trail.is_empty());
        match object.and_then(|object| json_table::by_name(&object, &self.context.options.mapping)) {
            Some(rows) => rows.iter().try_for_each(|row| self.emitter.emit(&row.to_string())),
            None => self.emitter.emit(json),
        }
    }

    /// Emits a list's entries, and the entries of lists inside the list, as paged tools write them. False when the list
    /// holds no records.
    fn list(&mut self) -> Result<bool> {
        self.cursor.enter()?;
        let of_records = !matches!(self.shape, Shape::Envelopes) || matches!(self.cursor.peek()?, b'{' | b']');
        if of_records {
            self.context.record_paths.add([self.trail.join(".")]);
        }
        while !self.cursor.leaves(b']')? {
            let mark = self.cursor.mark();
            if !of_records {
                self.cursor.value()?;
                self.cursor.separator(b']')?;
                continue;
            }
            if self.cursor.peek()? == b'[' {
                self.list()?;
            } else {
                self.cursor.value()?;
                self.emitter.emit(self.cursor.since(mark)?)?;
            }
            self.cursor.separator(b']')?;
            self.cursor.forget(mark);
        }
        Ok(of_records)
    }
}
