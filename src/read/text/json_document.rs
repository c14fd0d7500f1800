//! JSON documents: a list of records, one record, or an envelope around them. Several may follow each other.

use std::io::Read;
use std::sync::Arc;

use color_eyre::eyre::{Result, bail};
use serde_json::Value;

use super::json_cursor::Cursor;
use super::transcode::{self, Emitter};
use super::{json_record, json_table, sarif};
use crate::queue::same_name;
use crate::read::block::Feed;
use crate::read::envelope;
use crate::read::shared::Shared;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Objects are records.
    Records,
    /// Objects may hold the records under a usual key, or be tables.
    Envelopes,
    /// The records are where `--records` says.
    AtPath,
    Sarif,
}

impl Shape {
    /// Judged by the first value. An object too long for `head` is taken for an envelope.
    pub fn of(head: &str, shared: &Shared) -> Shape {
        let mapping = &shared.read_options.mapping;
        if mapping.records.is_some() {
            return Shape::AtPath;
        }
        let mut cursor = Cursor::new(Arc::default(), head.as_bytes());
        let first = cursor.value().ok().and_then(|()| json_record::parse(cursor.since(0).ok()?).ok());
        match first {
            _ if !head.starts_with('{') => Shape::Records,
            Some(fields) if sarif::is_log(&fields) => Shape::Sarif,
            Some(fields) if json_table::records(&fields, mapping).is_some() => Shape::Envelopes,
            Some(fields) if envelope::is_record(&fields, mapping) => Shape::Records,
            None if sarif::starts_log(head) => Shape::Sarif,
            _ => Shape::Envelopes,
        }
    }
}

pub fn open(name: Arc<str>, reader: impl Read + Send + 'static, shape: Shape, shared: &Arc<Shared>) -> Box<dyn Feed> {
    let context = shared.clone();
    transcode::feed(name.clone(), if shape == Shape::Sarif { "SARIF" } else { "JSON" }, shared, move |emitter| {
        let mut walk = Walk { cursor: Cursor::new(name.clone(), reader), emitter, shape };
        if shape == Shape::Sarif {
            return sarif::read(&mut walk.cursor, walk.emitter);
        }
        if walk.documents(&name, &context)? {
            context
                .notes
                .add([format!("{name} is one page of a longer answer, so items are missing; fetch every page.")]);
        }
        Ok(())
    })
}

fn table_in(document: &str, shape: Shape, shared: &Shared) -> Option<Vec<Value>> {
    let object = (shape == Shape::Envelopes).then(|| json_record::parse(document))?.ok()?;
    json_table::records(&object, &shared.read_options.mapping)
}

/// What is left of `path` under `key`: empty at its end, `None` when it leads elsewhere.
fn under<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let rest = path.get(key.len()..).filter(|_| same_name(&path[..key.len()], key))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

struct Walk<'e, R> {
    cursor: Cursor<R>,
    emitter: &'e mut Emitter,
    shape: Shape,
}

impl<R: Read> Walk<'_, R> {
    /// True when the last document says that more pages follow.
    fn documents(&mut self, name: &str, shared: &Shared) -> Result<bool> {
        let declared =
            shared.read_options.mapping.records.as_deref().unwrap_or_default().replace("[]", "").replace("[*]", "");
        let declared = declared.trim_start_matches('$').trim_matches('.');
        let mut promises_more = false;
        while let Some(first) = self.cursor.peek_or_end()? {
            let paths = match (self.shape, first) {
                (Shape::AtPath, b'{' | b'[') => vec![declared],
                (Shape::Envelopes, b'{') => envelope::KNOWN.to_vec(),
                (_, b'{') => Vec::new(),
                (_, b'[') => vec![""],
                _ => return Err(self.cursor.unexpected("an object or a list")),
            };
            let held_records = self.find(&paths)?;
            let rest = self.cursor.since(0)?;
            if held_records {
                let envelope = json_record::parse(rest).unwrap_or_default();
                promises_more = envelope::promises_more(&envelope, self.emitter.emitted());
            } else if self.shape == Shape::AtPath {
                let likeliest = json_record::parse(rest).ok().and_then(|fields| envelope::likeliest_path(&fields));
                let hint = likeliest.map_or("leave it out if they are at the top".to_owned(), |(path, _)| {
                    format!("try --records {path}")
                });
                bail!("{name} has no records at '{declared}', where --records says they are; {hint}");
            } else if let Some(rows) = table_in(rest, self.shape, shared) {
                rows.iter().try_for_each(|row| self.emitter.emit(&row.to_string()))?;
            } else {
                self.emitter.emit(rest)?;
            }
            self.cursor.forget(0);
            if shared.read_options.eager && self.cursor.is_drained() {
                self.emitter.flush()?;
            }
        }
        Ok(promises_more)
    }

    /// Passes a value, and streams out the records at any of `paths` under it. False when it held none.
    fn find(&mut self, paths: &[&str]) -> Result<bool> {
        let mut found = false;
        match self.cursor.peek()? {
            b'[' if paths.contains(&"") => return self.list(),
            b'{' if paths.contains(&"") && self.shape == Shape::AtPath => {
                let mark = self.cursor.mark();
                self.cursor.value()?;
                self.emitter.emit(self.cursor.since(mark)?)?;
                found = true;
            }
            b'{' if !paths.is_empty() => {
                self.cursor.enter()?;
                while !self.cursor.leaves(b'}')? {
                    let key = self.cursor.key()?;
                    found |= self.find(&paths.iter().filter_map(|path| under(path, &key)).collect::<Vec<_>>())?;
                    self.cursor.separator(b'}')?;
                }
            }
            // A path leads through a list by an index, or into every entry.
            b'[' if !paths.is_empty() && self.shape == Shape::AtPath => {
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

    /// Streams out a list's entries, and those of lists in it, as paged tools write them.
    fn list(&mut self) -> Result<bool> {
        self.cursor.enter()?;
        let of_records = self.shape != Shape::Envelopes || matches!(self.cursor.peek()?, b'{' | b']');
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
