//! JSON Lines. Only the wanted fields are picked out of each line; no value is built for the rest.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use bumpalo::Bump;
use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{Deserializer as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::blocks::Layout;
use super::json_document;
use crate::queue::{Cell, Place, Record, Table, same_name};
use crate::read::source::Shared;

/// Whether text that starts with a bracket holds one record on each line.
pub fn recognise(head: &str, shared: &Shared) -> bool {
    let mut lines = head.lines().filter(|line| !line.trim().is_empty());
    let first = lines.next().unwrap_or_default();
    match serde_json::from_str::<Map<String, Value>>(first) {
        Ok(fields) => !json_document::is_envelope(&fields, shared),
        // A damaged first line, rather than the start of a document, has whole objects under it.
        Err(_) => {
            let is_object = |line: &str| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok();
            !first.trim_end().ends_with('[') && !first.starts_with('[') && lines.take(3).any(is_object)
        }
    }
}

pub struct JsonLines {
    shared: Arc<Shared>,
}

impl JsonLines {
    pub fn new(shared: Arc<Shared>) -> JsonLines {
        JsonLines { shared }
    }
}

/// Lines that are not blank, with their offsets.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let lines = ends.map(move |end| {
        let from = std::mem::replace(&mut start, end + 1);
        (from, text[from..end].trim_start_matches('\u{FEFF}').trim_ascii())
    });
    lines.filter(|(_, line)| !line.is_empty())
}

impl Layout for JsonLines {
    fn name(&self) -> String {
        "JSON Lines".to_owned()
    }

    fn whole_records(&self, bytes: &[u8]) -> usize {
        memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1)
    }

    fn project<'a>(&self, text: &'a str, fields: &[String], arena: &'a Bump) -> Table<'a> {
        let mut table = Table::new(fields.len(), text.len() / 128);
        let mut picker = Picker::new(fields, arena);
        for (_, line) in lines(text) {
            if picker.pick(line) {
                table.columns.iter_mut().zip(&picker.picked).for_each(|(column, (cell, _))| column.push(*cell));
                table.len += 1;
            } else {
                table.push_broken();
            }
        }
        self.shared.fields.add(picker.paths_seen());
        table
    }

    fn records(&self, text: &str, rows: &[usize], place: &mut dyn FnMut(usize) -> Place) -> Vec<Record> {
        let mut lines = lines(text).enumerate();
        let wanted = rows.iter().map_while(|&row| lines.find(|(index, _)| *index == row));
        let record = |(_, (offset, line)): (usize, (usize, &str))| match serde_json::from_str(line) {
            Ok(fields) => Record { place: place(offset), fields, fault: None },
            Err(error) => {
                let fault = format!("it is not a JSON object: {error}").replace(" at line 1 column", " at column");
                Record::broken(place(offset), line, fault)
            }
        };
        wanted.map(record).collect()
    }
}

/// Where a key leads.
struct Step {
    key: Box<str>,
    path: String,
    /// The wanted fields that it is, each with its rank among rivals for that field; lower wins.
    fills: Vec<(usize, usize)>,
    /// The node of the keys under it, when a wanted field lies there.
    inner: Option<usize>,
    /// The step that followed it last time, which is nearly always the next one again.
    next: usize,
}

/// The keys met in the objects at one path.
#[derive(Default)]
struct Node {
    prefix: String,
    depth: usize,
    first: usize,
    by_key: HashMap<Box<str>, usize>,
}

const NOWHERE: usize = usize::MAX;

struct Picker<'a, 'f> {
    fields: &'f [String],
    arena: &'a Bump,
    nodes: Vec<Node>,
    steps: Vec<Step>,
    picked: Vec<(Cell<'a>, usize)>,
}

impl<'a, 'f> Picker<'a, 'f> {
    fn new(fields: &'f [String], arena: &'a Bump) -> Picker<'a, 'f> {
        let root = Node { first: NOWHERE, ..Node::default() };
        Picker { fields, arena, nodes: vec![root], steps: Vec::new(), picked: vec![(Cell::MISSING, 0); fields.len()] }
    }

    /// False when the line is not one JSON object.
    fn pick(&mut self, line: &'a str) -> bool {
        self.picked.fill((Cell::MISSING, NOWHERE));
        let mut parser = serde_json::Deserializer::from_str(line);
        parser.deserialize_map(Inside { picker: self, node: 0 }).and_then(|()| parser.end()).is_ok()
    }

    fn paths_seen(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.path.as_str())
    }

    #[inline]
    fn step(&mut self, node: usize, previous: usize, key: &str) -> usize {
        let guess = self.steps.get(previous).map_or(self.nodes[node].first, |step| step.next);
        if self.steps.get(guess).is_some_and(|step| *step.key == *key) {
            return guess;
        }
        let found = self.nodes[node].by_key.get(key).copied().unwrap_or_else(|| self.add_step(node, key));
        *self.steps.get_mut(previous).map_or(&mut self.nodes[node].first, |step| &mut step.next) = found;
        found
    }

    fn add_step(&mut self, node: usize, key: &str) -> usize {
        let (path, depth) = (format!("{}{key}", self.nodes[node].prefix), self.nodes[node].depth);
        let named = self.fields.iter().enumerate().filter(|(_, field)| same_name(field, &path));
        let fills = named.map(|(index, field)| (index, depth * 2 + usize::from(*field != path))).collect();
        let prefix = format!("{path}.");
        let leads_on =
            self.fields.iter().any(|field| field.get(..prefix.len()).is_some_and(|start| same_name(start, &prefix)));
        let inner = leads_on.then(|| {
            self.nodes.push(Node { prefix, depth: depth + 1, first: NOWHERE, by_key: HashMap::default() });
            self.nodes.len() - 1
        });
        self.nodes[node].by_key.insert(key.into(), self.steps.len());
        self.steps.push(Step { key: key.into(), path, fills, inner, next: NOWHERE });
        self.steps.len() - 1
    }

    #[inline]
    fn is_wanted(&self, step: usize) -> bool {
        !self.steps[step].fills.is_empty() || self.steps[step].inner.is_some()
    }

    #[inline]
    fn take(&mut self, step: usize, json: &'a str) -> serde_json::Result<()> {
        for &(field, rank) in &self.steps[step].fills {
            if rank <= self.picked[field].1 {
                self.picked[field] = (cell(json, self.arena)?, rank);
            }
        }
        match self.steps[step].inner {
            Some(node) if json.starts_with(['{', '[']) => {
                serde_json::Deserializer::from_str(json).deserialize_any(Inside { picker: self, node })
            }
            _ => Ok(()),
        }
    }
}

/// Numbers stay text, so that no digit is lost before a role reads them.
#[inline]
fn cell<'a>(json: &'a str, arena: &'a Bump) -> serde_json::Result<Cell<'a>> {
    Ok(Cell::Text(match json.as_bytes() {
        b"null" => "",
        [b'"', inner @ .., b'"'] if !inner.contains(&b'\\') => &json[1..json.len() - 1],
        [b'"', ..] => arena.alloc_str(&serde_json::from_str::<String>(json)?),
        _ => json,
    }))
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Inside<'p, 'a, 'f> {
    picker: &'p mut Picker<'a, 'f>,
    node: usize,
}

impl<'a> Visitor<'a> for Inside<'_, 'a, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        let mut step = NOWHERE;
        while let Some(Key(key)) = map.next_key()? {
            step = self.picker.step(self.node, step, &key);
            if self.picker.is_wanted(step) {
                self.picker.take(step, map.next_value::<&RawValue>()?.get()).map_err(serde::de::Error::custom)?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut entries: S) -> Result<(), S::Error> {
        let (mut step, mut index) = (NOWHERE, 0);
        while let Some(json) = entries.next_element::<&RawValue>()? {
            step = self.picker.step(self.node, step, &index.to_string());
            self.picker.take(step, json.get()).map_err(serde::de::Error::custom)?;
            index += 1;
        }
        Ok(())
    }
}
