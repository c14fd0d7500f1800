//! One item with all of its fields, as the source holds it.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::Cell;
use super::embedded::json_in;
use crate::sorting::Ordered;

/// Where a record stands in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Line(Arc<str>, u64),
    /// Counted from one, for formats that have no lines.
    Record(Arc<str>, u64),
}

impl Place {
    /// Such as `alerts.csv:12`. Stands in for a missing id.
    pub fn short(&self) -> String {
        let (Place::Line(file, number) | Place::Record(file, number)) = self;
        let name = Path::new(&**file).file_name().unwrap_or_default();
        format!("{}:{number}", name.display())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Line(file, line) => write!(f, "{file} line {line}"),
            Place::Record(file, number) => write!(f, "{file} record {number}"),
        }
    }
}

/// One record of a source, with every field that it has.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub place: Place,
    /// The fields, in the file's order. A record that could not be parsed has its text under [`Record::RAW`].
    pub fields: Map<String, Value>,
    /// Why the record could not be parsed.
    pub fault: Option<String>,
}

/// Field names match whatever their letter case.
#[inline]
pub fn same_name(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.eq_ignore_ascii_case(b)
}

/// The words of a name such as `closedAt` or `closing_note`, in lower case.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether a field is one of `hidden`, lies inside a hidden field, or holds a hidden field.
pub fn is_hidden(field: &str, hidden: &[String]) -> bool {
    let field = field.to_lowercase() + ".";
    let mut hidden = hidden.iter().map(|other| other.to_lowercase() + ".");
    hidden.any(|other| field.starts_with(&other) || other.starts_with(&field))
}

/// The middle of a message about a field that is not there, with the likeliest of the fields that are.
pub fn lacks_field(field: &str, fields: &[String]) -> String {
    const LISTED: usize = 12;
    let mut nearest: Vec<&String> = fields.iter().collect();
    nearest.order_by(|a, b| likeness(field, b).total_cmp(&likeness(field, a)));
    let listed: Vec<&str> = nearest.iter().take(LISTED).map(|name| name.as_str()).collect();
    format!(
        "the queue has no such field (it has {}{})",
        listed.join(", "),
        if fields.len() > LISTED { ", …" } else { "" }
    )
}

fn likeness(one: &str, other: &str) -> f64 {
    strsim::jaro_winkler(&one.to_lowercase(), &other.to_lowercase())
}

impl Record {
    pub(crate) const RAW: &str = "raw";

    pub fn broken(place: Place, raw: &str, fault: String) -> Record {
        Record { place, fields: Map::from_iter([(Record::RAW.to_owned(), raw.into())]), fault: Some(fault) }
    }

    /// A field's value. A key may hold dots beside real nesting, so the whole key is tried before the path.
    pub fn get(&self, field: &str) -> Option<&Value> {
        find(&self.fields, field)
    }

    /// A field as text, unless it is missing or blank. A path also leads into text that holds JSON.
    pub fn text(&self, field: &str) -> Option<String> {
        self.borrowed_text(field).map(Cow::into_owned)
    }

    /// [`Record::text`], without a copy where the record holds it as text.
    pub fn borrowed_text(&self, field: &str) -> Option<Cow<'_, str>> {
        let text = match self.get(field) {
            Some(Value::String(text)) => Cell::Text(text).text(),
            Some(other) => Record::show(other).into(),
            None => self.text_in_embedded(field)?.into(),
        };
        (!text.is_empty()).then_some(text)
    }

    /// The text at a path that starts with a field and goes on into the JSON in that field's text.
    fn text_in_embedded(&self, path: &str) -> Option<String> {
        let mut dots = path.match_indices('.');
        dots.find_map(|(dot, _)| text_in_json(self.get(&path[..dot])?.as_str()?, &path[dot + 1..]))
    }

    /// Each field whose text holds JSON, with the dotted path and the text of every value in that JSON.
    pub fn embedded(&self) -> Vec<(String, Vec<(String, String)>)> {
        let mut found = Vec::new();
        for (path, value) in self.leaves() {
            let Some(json) = value.as_str().and_then(json_in) else { continue };
            let mut leaves = Vec::new();
            collect_leaves(path.clone(), &json, &mut leaves);
            let texts = leaves.into_iter().map(|(path, value)| (path.into(), Record::show(value))).collect();
            found.push((path.into(), texts));
        }
        found
    }

    /// A value as text. Strings lose their quotes, null is empty and anything else is JSON.
    pub fn show(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        }
    }

    /// Every value that holds no further fields, with its dotted path.
    pub fn leaves(&self) -> Vec<(Cow<'_, str>, &Value)> {
        let mut found = Vec::with_capacity(self.fields.len());
        for (key, value) in &self.fields {
            collect_leaves(key.into(), value, &mut found);
        }
        found
    }
}

/// The value at `path` in the JSON that a text holds.
pub fn text_in_json(text: &str, path: &str) -> Option<String> {
    value_at(&json_in(text)?, path).map(Record::show)
}

fn find<'a>(fields: &'a Map<String, Value>, path: &str) -> Option<&'a Value> {
    if let Some(value) = under_key(fields, path) {
        return Some(value);
    }
    let mut dots = path.bytes().enumerate().filter(|&(_, byte)| byte == b'.');
    dots.find_map(|(dot, _)| value_at(under_key(fields, &path[..dot])?, &path[dot + 1..]))
}

/// The value of a key as it is spelt, or else in any letter case.
fn under_key<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    /// Up to so many keys, looking through them is quicker than hashing the name.
    const FEW: usize = 24;
    let as_spelt = if fields.len() > FEW {
        fields.get(name)
    } else {
        fields.iter().find(|(key, _)| is_spelt_alike(key, name)).map(|(_, value)| value)
    };
    as_spelt.or_else(|| fields.iter().find(|(key, _)| same_name(key, name)).map(|(_, value)| value))
}

/// Keys often share their start, so the last letter tells most of them apart without a call.
#[inline]
fn is_spelt_alike(key: &str, name: &str) -> bool {
    key.len() == name.len() && key.as_bytes().last() == name.as_bytes().last() && key == name
}

/// The value at a dotted path inside another value.
pub fn value_at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    match value {
        Value::Object(fields) => find(fields, path),
        Value::Array(entries) => match path.split_once('.') {
            Some((index, rest)) => value_at(entries.get(index.parse::<usize>().ok()?)?, rest),
            None => entries.get(path.parse::<usize>().ok()?),
        },
        _ => None,
    }
}

fn collect_leaves<'a>(path: Cow<'a, str>, value: &'a Value, found: &mut Vec<(Cow<'a, str>, &'a Value)>) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                collect_leaves(format!("{path}.{key}").into(), value, found);
            }
        }
        Value::Array(entries) if entries.iter().any(Value::is_object) => {
            for (index, value) in entries.iter().enumerate() {
                collect_leaves(format!("{path}.{index}").into(), value, found);
            }
        }
        _ => found.push((path, value)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn whole_keys_come_before_paths() {
        let fields = json!({"a.b": 1, "a": {"b": 2, "C.d": [{"e": 3}]}}).as_object().unwrap().clone();
        let record = Record { place: Place::Line("q".into(), 1), fields, fault: None };
        assert_eq!(record.get("a.b"), Some(&json!(1)));
        assert_eq!(record.get("A.c.d.0.e"), Some(&json!(3)));
        assert_eq!(record.get("a.x"), None);
    }
}
