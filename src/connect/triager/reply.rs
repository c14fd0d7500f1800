//! Finds the answers in what a triager printed, holding one at a time.

use std::sync::LazyLock;

use cutline_core::queue::Record;
use cutline_read::parse_json_record;
use foldhash::{HashMap, HashSet};
use regex::Regex;
use serde_json::Value;

use super::answer::{AnswerKind, AskResult};

/// How deeply an answer's objects and lists may be nested.
const DEEPEST: usize = 16;

/// An id as JSON, Python or JavaScript would write it.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'{,\s]c?id["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([\w.-]+))"#)
        .expect("the pattern is a constant")
});

/// The outcome for each of `asked` that the output speaks of. Chatter is passed over, unless it looks like an
/// answer that cannot be read: that may have been meant to take back a close.
pub(crate) fn answers_in<'a>(
    output: &str,
    asked: impl Iterator<Item = &'a str>,
    kind: AnswerKind,
) -> HashMap<&'a str, AskResult> {
    let asked: HashSet<&str> = asked.collect();
    let mut answers: HashMap<&str, AskResult> = HashMap::default();
    each_answer(output, kind, |id, outcome| {
        let Some(id) = asked.get(id) else { return };
        let earlier = answers.entry(id).or_insert_with(|| outcome.clone());
        if *earlier != outcome {
            *earlier = Err("it got two different answers".to_owned());
        }
    });
    answers
}

/// Hands `take` the id and the outcome of everything in the output that is, or looks like, an answer.
fn each_answer(output: &str, kind: AnswerKind, mut take: impl FnMut(&str, AskResult)) {
    let mut rest = output;
    while !rest.is_empty() {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "[,]".contains(c));
        if let Some(len) = object_len(rest)
            && let Ok(fields) = parse_json_record(&rest[..len])
        {
            let answer = Value::Object(fields);
            if let Some(id) = answer.get("id").or(answer.get("cid")) {
                take(&Record::show(id), kind.read(&answer));
            }
            rest = &rest[len..];
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        rest = after;
        // Most chatter has no colon, and is passed over without the cost of the pattern.
        if !line.contains(':') {
            continue;
        }
        for found in ID.captures_iter(line) {
            let quoted = found.get(1).and_then(|id| serde_json::from_str::<String>(id.as_str()).ok());
            let id = quoted.as_deref().or(found.get(2).or(found.get(3)).map(|id| id.as_str()));
            take(id.unwrap_or_default(), Err("its answer is not valid JSON".to_owned()));
        }
    }
}

/// The length of the object that starts the text, by its brackets alone.
fn object_len(text: &str) -> Option<usize> {
    let mut depth = 1;
    let mut in_string = false;
    let mut escaped = false;
    for (at, byte) in text.strip_prefix('{')?.bytes().enumerate() {
        match byte {
            b'\n' if in_string => return None,
            b'"' if !escaped => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
        escaped = in_string && byte == b'\\' && !escaped;
        if depth == 0 || depth > DEEPEST {
            return (depth == 0).then_some(at + 2);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLOSE: &str = r#"{"id": "a", "verdict": "close", "confidence": 0.99}"#;

    fn closes(output: &str) -> bool {
        answers_in(output, ["a"].into_iter(), AnswerKind::Verdict).get("a").is_some_and(Result::is_ok)
    }

    #[test]
    fn an_answer_is_found_among_chatter_in_a_list_or_over_several_lines() {
        let spread = CLOSE.replace(", ", ",\n  ");
        for output in
            [format!("Thinking {{\n{CLOSE}\nDone."), format!("[{CLOSE}, {CLOSE}]"), format!("```\n{spread}\n```")]
        {
            assert!(closes(&output), "{output}");
        }
        assert!(!closes(&format!("For example {CLOSE}")));
    }

    #[test]
    fn a_second_answer_that_cannot_be_read_cancels_a_close() {
        for second in [
            r#"{"id": "a", "verdict": "escalate", "confidence": NaN}"#,
            r#"{"id": "a", "verdict": "escal"#,
            r#"{'id': 'a', 'verdict': 'escalate'}"#,
            r#"Correction: {"verdict": "escalate", "id": "a", "confidence": 1}"#,
            "{\n  \"id\": \"a\",\n  \"verdict\": escalate\n}",
        ] {
            assert!(!closes(&format!("{CLOSE}\n{second}\n")) && !closes(&format!("{second}\n{CLOSE}\n")), "{second}");
        }
    }
}
