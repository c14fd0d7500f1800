//! Tells a triager's answers from labels. Both say "benign" or "malicious", and an answer that was taken for the truth
//! would be measured against itself, and never miss.

use cutline_core::queue::{Queue, Role, name_words};

use crate::mapping::role_names;

/// Words in the name of a field that holds what a model said.
const OF_A_MODEL: [&str; 26] = [
    "response",
    "responses",
    "answer",
    "reply",
    "completion",
    "output",
    "choices",
    "generation",
    "generated",
    "llm",
    "ai",
    "model",
    "gpt",
    "claude",
    "gemini",
    "llama",
    "assistant",
    "prediction",
    "predicted",
    "pred",
    "verdict",
    "triager",
    "classifier",
    "content",
    "parsed",
    "suggested",
];
/// Words in the name of a field that holds what people found, even if it lies among a model's answers.
const OF_PEOPLE: [&str; 10] =
    ["truth", "true", "actual", "expected", "gold", "human", "analyst", "reviewer", "manual", "annotator"];

/// Whether a field whose values read as real and benign holds a triager's answers: its name says so, or a confidence
/// stands beside it.
pub(super) fn is_an_answer(queue: &Queue, field: &str) -> bool {
    let words = name_words(field);
    if words.iter().any(|word| OF_PEOPLE.contains(&word.as_str())) {
        return false;
    }
    let is_named = words.iter().any(|word| OF_A_MODEL.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit())));
    is_named || confidence_beside(queue, field).is_some_and(|confidence| !backs_the_verdict(queue, &confidence))
}

/// Whether a field says how sure the queue's own verdict is.
fn backs_the_verdict(queue: &Queue, confidence: &str) -> bool {
    queue.roles.contains_key(&Role::Verdict) && queue.role_of(confidence).is_some()
}

/// The field with a confidence's name in the same object as `field`.
pub(super) fn confidence_beside(queue: &Queue, field: &str) -> Option<String> {
    let (object, _) = split_path(field);
    queue.source.fields().into_iter().filter(|other| other.starts_with(object)).find(|other| {
        let (others_object, name) = split_path(other);
        others_object == object && role_names::role_named(name) == Some(Role::Confidence)
    })
}

/// The path of the object that holds a field, and the field's own name.
fn split_path(field: &str) -> (&str, &str) {
    field.rsplit_once('.').unwrap_or(("", field))
}
