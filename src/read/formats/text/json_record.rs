//! Parses one JSON record whole, within the limits.

use cutline_core::queue::json::{self, parse_object};
use serde_json::{Map, Value};

use crate::limits;

/// Python writes these words for numbers that JSON cannot hold. Each word becomes text, and so an unreadable number.
const NOT_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// Whole numbers up to this are exact as floats.
const EXACT: f64 = (1_u64 << 53) as f64;

/// Parses a JSON object. A whole number that is too long to hold becomes text, and so keeps its digits. The error says
/// why the text is not a record.
pub fn parse(json: &str) -> Result<Map<String, Value>, String> {
    check_limits(json)?;
    let parsed = match parse_object(json) {
        Ok(fields) if fields.values().any(may_be_rounded) => parse_with_odd_numbers(json),
        parsed => parsed.or_else(|error| parse_with_odd_numbers(json).map_err(|_| error)),
    };
    let fields = parsed
        .map_err(|error| format!("it is not a JSON object: {error}").replace(" at line 1 column", " at column"))?;
    if fields.len() > limits::FIELDS {
        return Err(format!("it has over {} fields, which is the limit", limits::FIELDS));
    }
    Ok(fields)
}

fn parse_with_odd_numbers(json: &str) -> serde_json::Result<Map<String, Value>> {
    parse_object(&with_odd_numbers_quoted(json))
}

/// The bytes that are not in a string, with their offsets.
fn outside_strings(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut in_string = false;
    let mut escaped = false;
    json.bytes().enumerate().filter(move |&(_, byte)| {
        in_string ^= byte == b'"' && !escaped;
        escaped = in_string && byte == b'\\' && !escaped;
        !in_string
    })
}

/// The first value of a text that may stop in the middle of that value. What was cut off is left out.
pub(super) fn parse_start(head: &str) -> Option<Value> {
    let mut closers = Vec::new();
    // The last comma so far, and what would close everything that is open there.
    let mut cut = 0;
    let mut closers_at_cut = Vec::new();
    for (at, byte) in outside_strings(head) {
        match byte {
            b'{' => closers.push(b'}'),
            b'[' => closers.push(b']'),
            b'}' | b']' => _ = closers.pop(),
            b',' => {
                cut = at;
                closers_at_cut.clone_from(&closers);
            }
            _ => continue,
        }
        if closers.len() > limits::NESTING {
            return None;
        }
        // Of a list, the first entry is enough.
        if closers.is_empty() || closers == b"]" && byte == b',' {
            cut = if closers.is_empty() { at + 1 } else { at };
            closers_at_cut = closers;
            break;
        }
    }
    let closing: String = closers_at_cut.into_iter().rev().map(char::from).collect();
    let json = format!("{}{closing}", &head[..cut]);
    json::parse(&json).or_else(|_| json::parse(&without_last_commas(&with_odd_numbers_quoted(&json)))).ok()
}

/// Takes out each comma that ends an object or a list, as a hand that deletes an entry leaves it.
fn without_last_commas(json: &str) -> String {
    let mut kept = String::new();
    let mut copied = 0;
    for (at, _) in outside_strings(json).filter(|&(_, byte)| byte == b',') {
        if json[at + 1..].trim_start().starts_with(['}', ']']) {
            kept += &json[copied..at];
            copied = at + 1;
        }
    }
    kept + &json[copied..]
}

fn check_limits(json: &str) -> Result<(), String> {
    // A short text with few brackets cannot be over either limit.
    let mut openings = memchr::memchr2_iter(b'{', b'[', json.as_bytes());
    if json.len() <= limits::VALUES && openings.nth(limits::NESTING).is_none() {
        return Ok(());
    }
    let mut depth = 0_usize;
    let mut values = 0;
    for (_, byte) in outside_strings(json) {
        depth += usize::from(matches!(byte, b'{' | b'['));
        depth = depth.saturating_sub(usize::from(matches!(byte, b'}' | b']')));
        values += usize::from(matches!(byte, b',' | b'{' | b'['));
        if depth > limits::NESTING {
            return Err(format!("it is nested over {} deep, which is the limit", limits::NESTING));
        }
        if values > limits::VALUES {
            return Err(format!(
                "it has over {} values, which is the limit; save a table as JSON Lines or CSV, or name the list in an \
                 envelope with --records PATH",
                limits::VALUES
            ));
        }
    }
    Ok(())
}

/// Whether a value holds a float so large that it may have been a whole number with more digits.
pub(super) fn may_be_rounded(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|number| number.abs() >= EXACT),
        Value::Array(entries) => entries.iter().any(may_be_rounded),
        Value::Object(fields) => fields.values().any(may_be_rounded),
        _ => false,
    }
}

/// Whether a word is a whole number that would lose digits, such as a 23-digit id, with or without the `.0` of a data
/// frame.
fn is_too_long(word: &str) -> bool {
    let digits = word.strip_suffix(".0").unwrap_or(word).trim_start_matches('-');
    let fits = word.parse::<u64>().is_ok() || word.parse::<i64>().is_ok();
    let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.starts_with('0');
    is_whole && !fits && word.parse::<f64>().is_ok_and(|number| number.abs() >= EXACT)
}

/// Whether a byte can be part of a number or of a bare word.
#[inline]
pub(super) fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)
}

/// Puts quotes around the words of [`NOT_NUMBERS`], and around whole numbers that are too long.
fn with_odd_numbers_quoted(json: &str) -> String {
    let mut quoted = String::new();
    let mut copied = 0;
    let mut end = 0;
    for (at, _) in outside_strings(json).filter(|&(_, byte)| in_word(byte)) {
        if at < end {
            continue;
        }
        end = at + json[at..].bytes().take_while(|&byte| in_word(byte)).count();
        let word = &json[at..end];
        if NOT_NUMBERS.contains(&word) || is_too_long(word) {
            quoted.extend([&json[copied..at], "\"", word, "\""]);
            copied = end;
        }
    }
    quoted + &json[copied..]
}
