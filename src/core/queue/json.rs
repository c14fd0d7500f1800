//! Parses JSON so that a key which stands twice in one object hides nothing.
//!
//! The standard leaves such an object's meaning open, and most parsers keep the last value. That would close an item
//! that says `"severity": "critical"` and later `"severity": "low"`. Here values that differ become one unreadable text.

use std::fmt;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::Cell;

/// In bytes. So much of each value is shown in the unreadable text.
const SHOWN: usize = 100;

/// Parses any JSON value.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = AnyValue.deserialize(&mut parser)?;
    parser.end()?;
    Ok(value)
}

/// Parses a JSON object.
pub fn parse_object(text: &str) -> serde_json::Result<Map<String, Value>> {
    match parse(text)? {
        Value::Object(fields) => Ok(fields),
        Value::Array(_) => Err(Error::custom("it is a list")),
        _ => Err(Error::custom("it is a single value")),
    }
}

/// A text that is looked for in every item, to spare most items a closer look. Its searcher is made once.
pub struct Mention {
    pub text: &'static str,
    finder: OnceLock<Finder<'static>>,
}

impl Mention {
    pub const fn of(text: &'static str) -> Mention {
        Mention { text, finder: OnceLock::new() }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.finder.get_or_init(|| Finder::new(self.text)).find(text.as_bytes()).is_some()
    }
}

fn add(fields: &mut Map<String, Value>, key: String, value: Value) {
    match fields.entry(key) {
        Entry::Vacant(place) => _ = place.insert(value),
        Entry::Occupied(place) => merge(place.into_mut(), value),
    }
}

#[cold]
fn merge(known: &mut Value, other: Value) {
    match (known, other) {
        (Value::Object(fields), Value::Object(others)) => {
            for (key, value) in others {
                add(fields, key, value);
            }
        }
        (known, other) if *known == other => {}
        (known, other) => *known = format!("{}{} or {}", Cell::UNREADABLE, shown(known), shown(&other)).into(),
    }
}

fn shown(value: &Value) -> String {
    let mut text = value.as_str().map_or_else(|| value.to_string(), String::from);
    text.truncate(text.floor_char_boundary(SHOWN));
    text
}

struct AnyValue;

impl<'de> DeserializeSeed<'de> for AnyValue {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = list.next_element_seed(AnyValue)? {
            entries.push(entry);
        }
        Ok(Value::Array(entries))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = object.next_key()? {
            add(&mut fields, key, object.next_value_seed(AnyValue)?);
        }
        Ok(Value::Object(fields))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_repeated_key_is_unreadable_only_where_its_values_differ() {
        let parsed = parse(r#"[{"a": 1, "a": 1, "b": "high", "b": null, "c": {"d": 1, "e": 2}, "c": {"d": 3}}]"#);
        let expected = json!([{"a": 1, "b": "(unreadable) high or null", "c": {"d": "(unreadable) 1 or 3", "e": 2}}]);
        assert_eq!(parsed.unwrap(), expected);
    }
}
