//! Writes names and values so that a condition reads them back as they are.

use jiff::tz::TimeZone;

use super::pattern::has_wildcard;
use super::subject::{FieldMeaning, Notation};
use super::value::Test;
use super::{Condition, Operator};

const KEYWORDS: [&str; 5] = ["", "and", "or", "not", "exactly"];

impl Condition {
    /// The condition that each field has its value. `None` when a value has nothing in it that can be compared.
    pub fn of_values(values: &[(&str, &str)]) -> Option<Condition> {
        let tests = values.iter().map(|(field, value)| written_test(field, value));
        let is_legible = values.iter().all(|(_, value)| value.is_empty() || !super::fold::fold(value).is_empty());
        tests.collect::<Vec<_>>().join(" and ").parse().ok().filter(|_| is_legible)
    }
}

fn written_test(field: &str, value: &str) -> String {
    if value.is_empty() {
        format!("{} is missing", written_name(field))
    } else {
        format!("{} == {}", written_name(field), written_value(field, value))
    }
}

/// A field's name, in backticks where it needs them.
pub fn written_name(field: &str) -> String {
    if needs_no_quotes(field) { field.to_owned() } else { quoted(field, '`') }
}

/// A value as a condition must write it. It has `exactly` before it where it would otherwise be a wildcard, a range or
/// a date, or be refused.
pub fn written_value(field: &str, value: &str) -> String {
    let in_quotes = quoted(value, if value.contains('\'') { '"' } else { '\'' });
    let usual = if needs_no_quotes(value) { value } else { &in_quotes };
    if stands_for_itself(usual, FieldMeaning::of(field)) { usual.to_owned() } else { format!("exactly {in_quotes}") }
}

/// Whether a written value would match just the text that it is.
fn stands_for_itself(written: &str, subject: FieldMeaning) -> bool {
    let Ok(condition) = format!("field == {written}").parse::<Condition>() else { return false };
    let literal = &condition.comparisons()[0].values[0];
    match Test::of(literal, Operator::Equal, subject, &Notation::in_zone(&TimeZone::UTC)) {
        Ok(None) => {
            let is_version_range = subject == FieldMeaning::Version && literal.written.ends_with(['x', 'X']);
            !has_wildcard(literal) && !is_version_range
        }
        Ok(Some(Test::Number(number))) => number.judge(Operator::Equal, &number.written, None) == Some(true),
        Ok(Some(Test::Flag(_) | Test::Version(_))) => true,
        _ => false,
    }
}

fn needs_no_quotes(text: &str) -> bool {
    let is_word = text.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    is_word && !KEYWORDS.contains(&text.to_lowercase().as_str())
}

fn quoted(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace(quote, &format!("{quote}{quote}")))
}
