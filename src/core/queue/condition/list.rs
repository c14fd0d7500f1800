//! The several values that one cell may hold.

use serde_json::Value;

use crate::queue::Record;

/// How a list or an object starts. Such a cell is equal to no single word, and may yet hold the word.
pub const NESTED_STARTS: [&str; 4] = ["[\"", "['", "[{", "{\""];
pub const SEPARATORS: [char; 9] = [',', ';', '|', '\n', '\r', '，', '；', '｜', '、'];
/// Text with this many words between two separators is a sentence, and no list of names.
pub const WORDS_OF_A_SENTENCE: usize = 5;

/// The entries of a JSON list, without the blank entries. `None` for any other text.
pub(crate) fn json_entries(text: &str) -> Option<Vec<String>> {
    if !text.starts_with('[') {
        return None;
    }
    // Raw entries keep the digits of 1.10 and of a long number.
    let entries: Vec<&serde_json::value::RawValue> = serde_json::from_str(text).ok()?;
    Some(entries.into_iter().map(|entry| entry_text(entry.get())).filter(|entry| !entry.is_empty()).collect())
}

fn entry_text(json: &str) -> String {
    match serde_json::from_str(json) {
        Ok(value @ (Value::String(_) | Value::Null)) => Record::show(&value),
        _ => json.to_owned(),
    }
}

/// An object, or a list that was cut short, whose values cannot be told from its keys.
pub(crate) fn is_opaque(text: &str) -> bool {
    let is_nested = NESTED_STARTS.iter().chain(&["{'"]).any(|start| text.starts_with(start));
    is_nested && (text.starts_with('{') || inside_brackets(text).is_none_or(|inside| inside.starts_with('{')))
}

/// The values of `a, b`, and of the `['a', 'b']` or `{a,b}` that data frames and warehouses write. `None` for one value.
pub fn parts(text: &str) -> Option<Vec<&str>> {
    let inside = inside_brackets(text);
    if inside.is_none() && !text.contains(SEPARATORS) {
        return None;
    }
    let parts = inside.unwrap_or(text).split(SEPARATORS);
    let parts = parts.map(|part| part.trim_matches(|end: char| end.is_whitespace() || matches!(end, '"' | '\'')));
    Some(parts.filter(|part| !part.is_empty()).collect())
}

/// Whether a written value could only match a cell that is taken whole.
pub(crate) fn spans_parts(written: &str) -> bool {
    written.contains(SEPARATORS) || written.contains(['[', ']', '{', '}'])
}

pub(crate) fn is_sentence(parts: &[&str]) -> bool {
    parts.iter().any(|part| part.split_whitespace().count() >= WORDS_OF_A_SENTENCE)
}

fn inside_brackets(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(['[', '{'])?.strip_suffix([']', '}'])?;
    (!inside.contains([']', '}'])).then_some(inside)
}
