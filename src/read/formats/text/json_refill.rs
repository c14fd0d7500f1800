//! Fills the record of an earlier line of JSON with the values of a line that has the same keys.
//!
//! That saves hashing the keys and allocating the texts. The functions give up on anything unusual, and
//! [`super::json_record`] then parses the line. Each returns the offset just past the part that it has taken.

use serde_json::{Map, Value};

use super::json_record;
use super::json_tokens::Tokens;
use crate::limits;

/// A number with more digits might not be exact as a float.
const EXACT_DIGITS: usize = 15;

/// False when the line at `start..end` of the text must be parsed whole. `fields` may then hold some values of that line.
pub(super) fn refill(fields: &mut Map<String, Value>, tokens: Tokens, start: usize, end: usize) -> bool {
    end - start <= limits::VALUES && object(tokens, start, fields) == Some(end)
}

fn object(tokens: Tokens, mut at: usize, fields: &mut Map<String, Value>) -> Option<usize> {
    if fields.is_empty() {
        at = tokens.past(at, b'{')?;
    }
    let mut before = b'{';
    for (key, known) in fields {
        let open = tokens.past(at, std::mem::replace(&mut before, b','))?;
        let (end, false) = tokens.string(open).filter(|_| tokens.byte(open) == b'"')? else { return None };
        if tokens.text.as_bytes()[open + 1..end - 1] != *key.as_bytes() {
            return None;
        }
        at = value(tokens, tokens.past(end, b':')?, known)?;
    }
    closed_by(tokens, at, b'}')
}

/// A list may be shorter or longer than the known one. A further entry takes the keys of the entry before it.
fn list(tokens: Tokens, at: usize, entries: &mut Vec<Value>) -> Option<usize> {
    let mut at = tokens.past(at, b'[')?;
    let mut length = 0;
    while closed_by(tokens, at, b']').is_none() {
        if length == entries.len() {
            entries.push(entries.last().cloned().unwrap_or_default());
        }
        let start = if length == 0 { at } else { tokens.past(at, b',')? };
        at = value(tokens, start, &mut entries[length])?;
        length += 1;
    }
    entries.truncate(length);
    closed_by(tokens, at, b']')
}

#[inline]
fn closed_by(tokens: Tokens, at: usize, byte: u8) -> Option<usize> {
    let at = tokens.past_spaces(at);
    (tokens.byte(at) == byte).then_some(at + 1)
}

/// An object or a list is taken only where one is known, so no value gets deeper than a line that was checked whole.
#[inline]
fn value(tokens: Tokens, at: usize, known: &mut Value) -> Option<usize> {
    match (tokens.byte(at), known) {
        (b'"', known) => string(tokens, at, known),
        (b'{', Value::Object(fields)) => object(tokens, at, fields),
        (b'[', Value::Array(entries)) => list(tokens, at, entries),
        (first, known) => {
            let end;
            (end, *known) = match first {
                b't' => (tokens.word(at, "true")?, Value::Bool(true)),
                b'f' => (tokens.word(at, "false")?, Value::Bool(false)),
                b'n' => (tokens.word(at, "null")?, Value::Null),
                _ => number(tokens, at)?,
            };
            Some(end)
        }
    }
}

#[inline]
fn string(tokens: Tokens, at: usize, known: &mut Value) -> Option<usize> {
    let (end, escaped) = tokens.string(at)?;
    match known {
        _ if escaped => *known = Value::String(serde_json::from_str(&tokens.text[at..end]).ok()?),
        Value::String(text) => {
            text.clear();
            text.push_str(&tokens.text[at + 1..end - 1]);
        }
        _ => *known = tokens.text[at + 1..end - 1].into(),
    }
    Some(end)
}

fn number(tokens: Tokens, at: usize) -> Option<(usize, Value)> {
    let end = tokens.number(at)?;
    let number = Value::Number(tokens.text[at..end].parse().ok()?);
    (end - at <= EXACT_DIGITS || !json_record::may_be_rounded(&number)).then_some((end, number))
}
