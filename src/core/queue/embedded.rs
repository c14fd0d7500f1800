//! JSON inside a field's text, as language models answer and data frames save an object.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::json;

/// Python's strings and constants. A string is matched whole, so that a word in it is left alone.
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"'((?:[^'\\]|\\.)*)'|"(?:[^"\\]|\\.)*"|\b(?:True|False|None)\b"#).expect("the pattern is a constant")
});

/// The one object in a text that starts or ends with it, or has it in a code fence. Of two objects, neither is picked.
pub(crate) fn json_in(text: &str) -> Option<Value> {
    // A model's thoughts may hold drafts of its answer.
    let text = match text.trim_start().strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>")?.1,
        None => text,
    };
    let text = text.trim();
    if text.starts_with("\"{") {
        return json_in(&serde_json::from_str::<String>(text).ok()?);
    }
    let ends_with_object = text.trim_end_matches('.').ends_with('}');
    if !(text.starts_with('{') || text.starts_with("[{") || ends_with_object || text.contains("```")) {
        return None;
    }
    let object = text.get(text.find('{')?..=text.rfind('}')?)?;
    let parsed = json::parse(object).or_else(|_| json::parse(text)).ok();
    let parsed = parsed.or_else(|| object.starts_with("{'").then(|| from_python(object))?);
    parsed.filter(|json| json.as_object().is_none_or(|fields| !fields.is_empty()))
}

fn from_python(object: &str) -> Option<Value> {
    json::parse(&PYTHON.replace_all(object, as_json)).ok()
}

/// How JSON writes a string or a constant that [`PYTHON`] has found.
fn as_json(found: &Captures) -> String {
    match (found.get(1), &found[0]) {
        (Some(inner), _) => format!("\"{}\"", inner.as_str().replace("\\'", "'").replace('"', "\\\"")),
        (None, "None") => "null".to_owned(),
        (None, word @ ("True" | "False")) => word.to_lowercase(),
        (None, quoted) => quoted.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_is_found_however_it_is_wrapped() {
        let answer = json!({"verdict": "close", "why": "it's \"True\"", "sure": true});
        for text in [
            format!("Answer: {answer}."),
            format!("<think>{{\"verdict\": \"escalate\"}}?</think>\n{answer}"),
            json!(answer.to_string()).to_string(),
            r#"{'verdict': 'close', 'why': 'it\'s "True"', 'sure': True}"#.to_owned(),
        ] {
            assert_eq!(json_in(&text).as_ref(), Some(&answer), "{text}");
        }
    }

    #[test]
    fn a_draft_or_one_of_two_is_no_answer() {
        for text in [r#"<think>Perhaps {"verdict": "close"}"#, r#"{"a": 1} or {"a": 2}"#, r#"{"a": 1, "b": {"c": 2}"#] {
            assert_eq!(json_in(text), None, "{text}");
        }
    }
}
