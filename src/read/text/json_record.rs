//! Parses one JSON record whole, within the limits.

use serde_json::{Map, Value};

use crate::read::limits;

/// Python writes these for numbers that JSON cannot hold. Each becomes text, and so an unreadable number.
const NOT_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// The error says why the text is not a record.
pub fn parse(json: &str) -> Result<Map<String, Value>, String> {
    check_limits(json)?;
    let parsed = serde_json::from_str::<Map<String, Value>>(json)
        .or_else(|error| serde_json::from_str(&with_not_numbers_quoted(json)).map_err(|_| error));
    let fields = parsed
        .map_err(|error| format!("it is not a JSON object: {error}").replace(" at line 1 column", " at column"))?;
    if fields.len() > limits::FIELDS {
        return Err(format!("it has over {} fields, which is the limit", limits::FIELDS));
    }
    Ok(fields)
}

/// The bytes that are not in a string, with their offsets.
fn outside_strings(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut escaped) = (false, false);
    json.bytes().enumerate().filter(move |&(_, byte)| {
        in_string ^= byte == b'"' && !escaped;
        escaped = in_string && byte == b'\\' && !escaped;
        !in_string
    })
}

fn check_limits(json: &str) -> Result<(), String> {
    if json.len() <= limits::VALUES && memchr::memchr2_iter(b'{', b'[', json.as_bytes()).nth(limits::NESTING).is_none()
    {
        return Ok(());
    }
    let (mut depth, mut values) = (0_usize, 0);
    for (_, byte) in outside_strings(json) {
        depth =
            (depth + usize::from(matches!(byte, b'{' | b'['))).saturating_sub(usize::from(matches!(byte, b'}' | b']')));
        values += usize::from(matches!(byte, b',' | b'{' | b'['));
        if depth > limits::NESTING {
            return Err(format!("it is nested over {} deep, which is the limit", limits::NESTING));
        }
        if values > limits::VALUES {
            return Err(format!(
                "it has over {} values, which is the limit; save a table as JSON Lines or CSV",
                limits::VALUES
            ));
        }
    }
    Ok(())
}

fn with_not_numbers_quoted(json: &str) -> String {
    let (mut quoted, mut copied) = (String::new(), 0);
    for (at, _) in outside_strings(json).filter(|(_, byte)| matches!(byte, b'N' | b'I' | b'-')) {
        if let Some(word) = NOT_NUMBERS.iter().find(|word| at >= copied && json[at..].starts_with(**word)) {
            quoted.extend([&json[copied..at], "\"", word, "\""]);
            copied = at + word.len();
        }
    }
    quoted + &json[copied..]
}
