//! JSON Lines: an object on each line.
//!
//! The [`Picker`] takes the wanted fields out of an ordinary line. Any line that it gives up on is parsed whole.

use std::borrow::Cow;
use std::sync::Arc;

use bumpalo::Bump;
use cutline_core::mapping::is_index;
use cutline_core::queue::{Cell, Place, Record, Table, same_name};
use serde_json::{Map, Value};

use super::blocks::{Layout, Visit};
use super::json_picker::Picker;
use super::json_refill::refill;
use super::json_shape::Shape;
use super::json_tokens::{Stops, Tokens};
use super::{json_notes, json_record};
use crate::formats::context::ReadContext;

/// How many of the severities in a line's lists become known fields. One is enough to have its whole list read.
const LISTED_SEVERITIES: usize = 20;

/// Whether a text holds one record on each line.
pub(crate) fn recognise(head: &str, context: &ReadContext) -> bool {
    let mut lines = head.lines().map(without_ending).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    // A damaged first line, rather than the start of a document, has whole records under it.
    let goes_on = first.matches('[').count() > first.matches(']').count() && head[first.len()..].starts_with(',');
    let opens_list = first.starts_with('[') || first.trim_end().ends_with(['[', '{']) || goes_on;
    if is_record(first, context) {
        return true;
    }
    !opens_list && json_record::parse(first).is_err() && lines.take(2).any(|line| is_record(line, context))
}

fn is_record(line: &str, context: &ReadContext) -> bool {
    line.starts_with('{') && json_record::parse(line).is_ok() && matches!(Shape::of(line, context), Shape::Records)
}

pub(crate) struct JsonLines {
    /// The file's name, for warnings.
    name: Arc<str>,
    context: Arc<ReadContext>,
}

impl JsonLines {
    pub(crate) fn new(name: Arc<str>, context: Arc<ReadContext>) -> JsonLines {
        JsonLines { name, context }
    }

    /// The lines that are items, with their offsets.
    fn items<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        lines(text).filter(|(_, line)| !json_notes::takes(line, &self.name, &self.context))
    }

    /// Parses a line whole, and appends its `fields` to `table`.
    fn push_parsed<'a>(&self, line: &str, fields: &[String], table: &mut Table<'a>, arena: &'a Bump) {
        let Ok(parsed) = json_record::parse(line) else { return table.push_broken() };
        let record = Record { place: Place::Line(Arc::default(), 0), fields: parsed, fault: None };
        self.context.fields.add(record.fields.keys().chain(fields.iter().filter(|field| record.get(field).is_some())));
        if line.contains("everity") || line.contains("EVERITY") {
            let paths = record.leaves().into_iter().map(|(path, _)| path);
            self.context.fields.add(paths.filter(|path| is_listed_severity(path)).take(LISTED_SEVERITIES));
        }
        for (column, field) in table.columns.iter_mut().zip(fields) {
            column.to_mut().push(Cell::Text(match record.get(field) {
                None | Some(Value::Null) => "",
                Some(Value::String(text)) => arena.alloc_str(text),
                Some(other) => arena.alloc_str(&other.to_string()),
            }));
        }
        table.len += 1;
    }
}

fn is_listed_severity(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(outer, name)| same_name(name, "severity") && outer.split('.').any(is_index))
}

/// A line that was cut out of a JSON list still ends with the list's comma.
fn without_ending(line: &str) -> &str {
    let line = line.trim_ascii_end();
    if line.ends_with("},") { &line[..line.len() - 1] } else { line }
}

/// Lines that are not blank, with their offsets.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let lines = ends.map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        let line = line.strip_prefix('\u{FEFF}').unwrap_or(line).trim_ascii_start();
        (end - line.len(), without_ending(line))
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
        let mut table = Table::new(fields.len(), (text.len() / 128).min(4096));
        let stops = Stops::of(text);
        let mut picker = Picker::new(Tokens::new(text, &stops), fields, arena);
        for (offset, line) in self.items(text) {
            if picker.pick(offset, offset + line.len()) {
                let cells = picker.picked.iter().map(|text| Cell::Text(text.unwrap_or_default()));
                for (column, cell) in table.columns.iter_mut().zip(cells) {
                    column.to_mut().push(cell);
                }
                table.len += 1;
            } else {
                self.push_parsed(line, fields, &mut table, arena);
            }
        }
        self.context.fields.add(picker.paths_seen());
        table
    }

    fn records(&self, text: &str, rows: &[usize], place: &mut dyn FnMut(usize) -> Place, visit: Visit) {
        let stops = Stops::of(text);
        let mut lines = self.items(text).enumerate();
        let mut record = Record { place: Place::Line(self.name.clone(), 0), fields: Map::new(), fault: None };
        for &row in rows {
            let Some((_, (offset, line))) = lines.find(|(index, _)| *index == row) else { break };
            record.place = place(offset);
            if !refill(&mut record.fields, Tokens::new(text, &stops), offset, offset + line.len()) {
                match json_record::parse(line) {
                    Ok(fields) => record.fields = fields,
                    Err(fault) => {
                        visit(Cow::Owned(Record::broken(record.place.clone(), line, fault)));
                        continue;
                    }
                }
            }
            visit(Cow::Borrowed(&record));
        }
    }
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    fn objects(value: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
        let entry = (r#"(a|b|a\.b|C|\\u0061)"#, " ?", value)
            .prop_map(|(key, gap, value)| format!("\"{key}\"{gap}:{gap}{value}"));
        prop::collection::vec(entry, 0..4).prop_map(|entries| format!("{{{}}}", entries.join(", ")))
    }

    fn texts() -> impl Strategy<Value = String> {
        let scalar = r#"null|true|NaN|-?(0|01|12)(\.50?)?(e-?[14]0{0,2})?|"(x|é|a fairly long stretch|\\n|\\"|\\\\|\\u00e9|\\ud83d\\ude00|\\ud83d){0,3}""#;
        let value = scalar.prop_recursive(3, 12, 3, |inner| {
            let list =
                prop::collection::vec(inner.clone(), 0..3).prop_map(|entries| format!("[{}]", entries.join(",")));
            prop_oneof![list, objects(inner)]
        });
        let line = (objects(value), 0..400usize, r#"[",:{}\[\]\\\t 1]?"#).prop_map(|(line, at, damage)| {
            line.chars()
                .enumerate()
                .map(|(index, c)| if index == at { damage.clone() } else { c.into() })
                .collect::<String>()
        });
        // Most lines have the keys of the line before, and some have another value.
        let changes =
            prop::collection::vec((0..4_usize, r#"|7|"y"|null|\{"b":1\}|\[2?\]|\[1,[2 ]?\]|1{23}|["{:,]"#), 0..4);
        let with_others = (line, changes).prop_map(|(line, changes)| {
            let others = changes.iter().map(|(at, value)| with_value(&line, *at, value));
            others.fold(line.clone(), |all, other| all + "\n" + &other)
        });
        prop::collection::vec(with_others, 1..4).prop_map(|lines| lines.join("\n"))
    }

    /// `line` with another `value` after the colon that `at` counts to.
    fn with_value(line: &str, at: usize, value: &str) -> String {
        let Some((colon, _)) = line.match_indices(':').nth(at) else { return line.to_owned() };
        let rest = &line[colon + 1..];
        format!("{}{value}{}", &line[..=colon], &rest[rest.find([',', '}']).unwrap_or(0)..])
    }

    /// The quick way keeps a number or an object as it was written, so cells are compared as JSON.
    fn meanings(table: &Table) -> Vec<Value> {
        table.columns.iter().flat_map(|cells| cells.iter()).map(|cell| meaning(&cell.text())).collect()
    }

    /// Read as a record's value is, which keeps the digits of a long number.
    fn meaning(text: &str) -> Value {
        let record = json_record::parse(&format!("{{\"cell\":{text}}}"));
        record.map_or_else(|_| text.into(), |record| record["cell"].clone())
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn the_quick_way_gives_the_rows_of_the_plain_way(text in texts()) {
            let fields = ["a", "a.b", "b.0.a", "c"].map(String::from);
            let layout = JsonLines::new(Arc::default(), Arc::default());
            let arena = Bump::new();
            let quick = layout.project(&text, &fields, &arena);
            let mut plain = Table::new(fields.len(), 0);
            for (_, line) in lines(&text) {
                layout.push_parsed(line, &fields, &mut plain, &arena);
            }
            prop_assert_eq!((meanings(&quick), quick.broken), (meanings(&plain), plain.broken));
        }

        #[test]
        fn a_refilled_record_is_the_record_of_its_own_line(text in texts()) {
            let rows = Vec::from_iter(0..lines(&text).count());
            let mut quick = Vec::new();
            JsonLines::new(Arc::default(), Arc::default()).records(
                &text,
                &rows,
                &mut |_| Place::Line(Arc::default(), 0),
                &mut |record| quick.push(record.fault.is_none().then(|| Value::from(record.fields.clone()).to_string())),
            );
            let plain = lines(&text).map(|(_, line)| Some(Value::from(json_record::parse(line).ok()?).to_string()));
            prop_assert_eq!(quick, plain.collect::<Vec<_>>());
        }
    }
}
