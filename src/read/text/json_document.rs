//! JSON documents: an array of records, one record, or an envelope around them. Several may follow each other.

use std::fmt;
use std::io::{BufReader, Read};
use std::sync::Arc;

use color_eyre::eyre::{Report, bail, eyre};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::transcode::{self, Emitter};
use crate::queue::same_name;
use crate::read::block::Feed;
use crate::read::source::Shared;

/// Keys that hold the records in the answers of common APIs.
const ENVELOPES: [&str; 7] = ["value", "results", "findings", "alerts", "items", "records", "hits.hits"];

fn envelopes(shared: &Shared) -> Vec<String> {
    shared.opening.mapping.records.clone().map_or_else(|| ENVELOPES.map(String::from).into(), |path| vec![path])
}

/// What is left of `path` under `key`: empty at its end, `None` when it leads elsewhere.
fn under<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let rest = path.get(key.len()..).filter(|_| same_name(&path[..key.len()], key))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

pub fn is_envelope(fields: &Map<String, Value>, shared: &Shared) -> bool {
    fn holds(fields: &Map<String, Value>, path: &str) -> bool {
        fields.iter().any(|(key, value)| match (under(path, key), value) {
            (Some(""), Value::Array(entries)) => entries.iter().all(Value::is_object),
            (Some(rest), Value::Object(inner)) => holds(inner, rest),
            _ => false,
        })
    }
    envelopes(shared).iter().any(|path| holds(fields, path))
}

pub fn open(name: Arc<str>, reader: impl Read + Send + 'static, shared: &Arc<Shared>) -> Box<dyn Feed> {
    let paths = envelopes(shared);
    transcode::feed(name.clone(), "JSON", shared, move |emitter| {
        let mut parser = serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, reader));
        let mut sink = Sink { emitter, failure: None };
        while parser.end().is_err() {
            let paths = paths.iter().map(String::as_str).chain([""]).collect();
            match (Walk { sink: &mut sink, paths }).deserialize(&mut parser) {
                Ok(Some(record)) => sink.emitter.emit(&record.to_string())?,
                Ok(None) => {}
                Err(error) if error.is_eof() => {
                    bail!("{name} line {}: the JSON stops short, so the file is cut off; export it again", error.line())
                }
                Err(error) => return Err(sink.failure.unwrap_or_else(|| eyre!("{name} is not valid JSON: {error}"))),
            }
        }
        Ok(())
    })
}

struct Sink<'e> {
    emitter: &'e mut Emitter,
    failure: Option<Report>,
}

/// Streams out the records at any of `paths`. Gives the value back when it held none.
struct Walk<'s, 'e> {
    sink: &'s mut Sink<'e>,
    paths: Vec<&'s str>,
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<Value>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E: Error>(self, value: $kind) -> Result<Option<Value>, E> {
            Ok(Some(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: Error>(self) -> Result<Option<Value>, E> {
        Ok(Some(Value::Null))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut entries: S) -> Result<Option<Value>, S::Error> {
        if !self.paths.contains(&"") {
            return std::iter::from_fn(|| entries.next_element::<Value>().transpose())
                .collect::<Result<_, _>>()
                .map(Some);
        }
        while let Some(json) = entries.next_element::<Box<RawValue>>()? {
            if let Err(failure) = self.sink.emitter.emit(json.get()) {
                self.sink.failure = Some(failure);
                return Err(S::Error::custom("stopped"));
            }
        }
        Ok(None)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Option<Value>, M::Error> {
        let (mut fields, mut held_records) = (Map::new(), false);
        while let Some(key) = map.next_key::<String>()? {
            let paths = self.paths.iter().filter_map(|path| under(path, &key)).collect();
            match map.next_value_seed(Walk { sink: &mut *self.sink, paths })? {
                Some(value) => _ = fields.insert(key, value),
                None => held_records = true,
            }
        }
        Ok((!held_records).then_some(fields.into()))
    }
}
