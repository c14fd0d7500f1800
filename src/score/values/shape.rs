//! Tells from a field's values whether it holds categories, numbers, lists or text, or nothing to learn from.

use std::sync::LazyLock;

use cutline_core::parallel;
use cutline_core::queue::{Cell, DecimalMark, name_words};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::coded::Coded;
use super::keys::{LIST_MARKS, entries};
use super::numbers::{are_written_as_codes, names_a_code};
use super::words::{word_spans, words_in_span};

const LEAST_FILLED_ROWS: f64 = 4.0;
const MOST_ENTRIES: usize = 40;
const VALUES_IN_A_RUN: usize = 2048;
const MOSTLY: f64 = 0.8;
const NEARLY_ALL: f64 = 0.95;

/// What a field's values look like, which decides how a fit reads the field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Category,
    Number,
    /// Whole numbers that repeat. They may be codes or amounts, so they are read as both.
    WholeNumber,
    List,
    /// Sentences. All such fields are read as one text.
    Prose,
    /// Text without spaces, such as paths and addresses.
    Tokens,
    /// Hardly any row has a value.
    Empty,
    Constant,
    Identifier,
    Time,
}

/// Whether a field's name says that it names an incident, as `IncidentId`, `case_number` and `thread` do.
pub fn names_incident(name: &str) -> bool {
    const INCIDENTS: [&str; 6] = ["incident", "case", "thread", "conversation", "ticket", "session"];
    const KEYS: [&str; 6] = ["id", "uid", "key", "number", "no", "ref"];
    let mut words = name_words(name);
    words.pop_if(|last| KEYS.contains(&last.as_str()));
    words.last().is_some_and(|word| INCIDENTS.contains(&word.as_str()))
}

/// A date, perhaps with a clock, or a name with a date in it such as that of a daily index.
fn is_time(text: &str) -> bool {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
        let numeric = r"[!-~]*(19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|\d\d?/\d\d?/\d\d|\d\d?[-.]\d\d?[-.](19|20)\d\d";
        Regex::new(&format!(r"(?i-u)^({numeric}|([a-z]+,? )?(\d\d?[-/ ]{month}[-/ ]\d\d|{month} +\d\d?,? \d\d))")).ok()
    });
    text.len() <= 48
        && text.bytes().filter(u8::is_ascii_digit).count() >= 4
        && DATE.as_ref().is_some_and(|date| date.is_match(text))
}

/// Seconds since 1970, or thousandths or less of them, in the years 2001 to 2039.
fn is_epoch(number: f64) -> bool {
    [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (1e9..2.2e9).contains(&(number / unit)))
}

/// The values of a field that are not blank, each with its number of rows.
struct Filled<'a> {
    values: Vec<(&'a str, f64)>,
    rows: f64,
}

impl Filled<'_> {
    /// One field of long texts takes longer than all others together, so its values are shared among the cores.
    fn mean(&self, of: impl Fn(&str) -> usize + Sync) -> f64 {
        self.mean_by(&of)
    }

    fn mean_by(&self, of: &(dyn Fn(&str) -> usize + Sync)) -> f64 {
        let sums = parallel::map_items(self.values.chunks(VALUES_IN_A_RUN), |run| {
            run.iter().map(|(text, rows)| of(text) as f64 * rows).sum::<f64>()
        });
        sums.into_iter().sum::<f64>() / self.rows
    }

    fn share(&self, holds: impl Fn(&str) -> bool + Sync) -> f64 {
        self.mean(|text| holds(text).into())
    }

    /// The share of rows whose value no other row has.
    fn unique(&self) -> f64 {
        self.values.iter().filter(|(_, rows)| *rows == 1.0).count() as f64 / self.rows
    }
}

impl Shape {
    /// The shape of the field with this name. `column` may be a sample of the rows, in their order.
    pub fn of(name: &str, column: &Coded, decimal: Option<DecimalMark>) -> Shape {
        let values = column.texts.iter().zip(column.tally()).filter(|(text, _)| !Cell::Text(text).is_absent());
        let values: Vec<(&str, f64)> = values.map(|(text, rows)| (&**text, f64::from(rows))).collect();
        let filled = Filled { rows: values.iter().map(|(_, rows)| rows).sum(), values };
        let is_named_id =
            name_words(name).last().is_some_and(|word| ["id", "uid", "uuid", "guid"].contains(&word.as_str()));

        if filled.rows < LEAST_FILLED_ROWS {
            Shape::Empty
        } else if column.texts.len() == 1 {
            Shape::Constant
        } else if filled.values.len() > 2 && filled.share(|text| number(text, decimal).is_some()) >= MOSTLY {
            Shape::of_numbers(&filled, column, names_a_code(name), decimal)
        } else if filled.share(is_time) >= MOSTLY {
            Shape::Time
        } else if is_named_id && filled.unique() > NEARLY_ALL {
            Shape::Identifier
        } else {
            match Shape::of_texts(&filled) {
                // The parts of a thread's id say nothing of another thread.
                Shape::Tokens if names_incident(name) => Shape::Category,
                shape => shape,
            }
        }
    }

    fn of_numbers(filled: &Filled, column: &Coded, is_named_code: bool, decimal: Option<DecimalMark>) -> Shape {
        let is_whole = filled.share(|text| number(text, decimal).is_some_and(|number| number.fract() != 0.0)) == 0.0;
        if is_whole && filled.unique() > NEARLY_ALL && (is_named_code || is_counter(column, decimal)) {
            Shape::Identifier
        } else if is_whole && (is_named_code || are_written_as_codes(&filled.values)) {
            Shape::Category
        } else if filled.share(|text| number(text, decimal).is_some_and(is_epoch)) > NEARLY_ALL {
            Shape::Time
        } else if is_whole && filled.unique() < 0.5 {
            Shape::WholeNumber
        } else {
            Shape::Number
        }
    }

    fn of_texts(filled: &Filled) -> Shape {
        let words = filled.mean(count_words);
        let spaces = filled.mean(|text| text.bytes().take(400).filter(u8::is_ascii_whitespace).count());
        let distinct = filled.values.len();
        let is_bracketed = filled.share(|text| text.starts_with('[') && text.ends_with(']')) >= MOSTLY;
        // A sentence has commas too, with many words between them. Its marks are quicker to count than its entries.
        let is_short_enough = |entries_each: f64| spaces < 1.5 * entries_each && words < 4.0 * entries_each;
        let is_delimited = distinct > 8
            && is_short_enough(filled.mean(|text| most_entries(text).min(MOST_ENTRIES)))
            && filled.share(|text| entries(text).nth(1).is_some()) >= 0.1
            && is_short_enough(filled.mean(|text| entries(text).take(MOST_ENTRIES).count()));
        let has_sentences = words >= 2.0 && (spaces >= 1.5 || filled.share(str::is_ascii) < 0.5);
        if is_bracketed || is_delimited {
            Shape::List
        } else if has_sentences && (filled.unique() > 0.2 || words >= 8.0 && distinct > 100) {
            Shape::Prose
        } else if words >= 2.0 && filled.unique() > 0.5 {
            Shape::Tokens
        } else if filled.unique() > NEARLY_ALL {
            Shape::Identifier
        } else {
            Shape::Category
        }
    }
}

/// A list has at most one entry more than it has marks.
fn most_entries(text: &str) -> usize {
    1 + LIST_MARKS.iter().map(|&mark| memchr::memchr_iter(mark as u8, text.as_bytes()).count()).sum::<usize>()
}

fn number(text: &str, decimal: Option<DecimalMark>) -> Option<f64> {
    Cell::Text(text).number_in(decimal).value()
}

/// Whether the numbers only ever rise, as those of a row counter do.
fn is_counter(column: &Coded, decimal: Option<DecimalMark>) -> bool {
    column.codes.iter().filter_map(|&code| number(&column.texts[code as usize], decimal)).is_sorted()
}

/// How many of a text's first words have no digit.
fn count_words(text: &str) -> usize {
    let words = word_spans(text).take(40).map(|span| &text[span]);
    words.filter(|word| !word.contains(|c: char| c.is_ascii_digit())).map(words_in_span).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(name: &str, value: impl Fn(u32) -> String) -> Shape {
        let values: Vec<String> = (0..200).map(|row| value(row * 37 % 200)).collect();
        let mut texts: Vec<Box<str>> = values.iter().map(|value| value.as_str().into()).collect();
        texts.sort();
        texts.dedup();
        let codes = values.iter().map(|value| texts.partition_point(|text| **text < **value) as u32).collect();
        Shape::of(name, &Coded { codes, texts }, None)
    }

    #[test]
    fn each_shape_is_told_from_its_values() {
        assert_eq!(shape("host", |n| format!("web-{}", n % 20)), Shape::Category);
        assert_eq!(shape("rule", |n| format!("Many ports probed from zone {}", n % 5)), Shape::Category);
        assert_eq!(shape("OrgId", |n| format!("{}", n % 20)), Shape::Category);
        assert_eq!(shape("port", |n| format!("{}", n % 20)), Shape::WholeNumber);
        assert_eq!(shape("bytes", |n| format!("{}", n * 31)), Shape::Number);
        assert_eq!(shape("risk", |n| if n < 9 { "Error".into() } else { format!("0,{}", n % 90) }), Shape::Number);
        assert_eq!(shape("tags", |n| format!("t{}; t{}", n % 7, n % 3)), Shape::List);
        assert_eq!(shape("body", |n| format!("Hello, the page for order {n} will not load")), Shape::Prose);
        assert_eq!(shape("body", |n| format!("注文{n}のページが開きません")), Shape::Prose);
        assert_eq!(shape("body", |n| "ប្រព័ន្ធ".repeat(1 + n as usize % 20) + &"សូម".repeat(n as usize / 20)), Shape::Prose);
        assert_eq!(shape("AccountSid", |n| format!("{}", n % 90 * 31)), Shape::Category);
        assert_eq!(shape("path", |n| format!("/usr/lib/part{n}/run.sh")), Shape::Tokens);
        assert_eq!(shape("name", |n| format!("CVE-2023-{n}")), Shape::Identifier);
        assert_eq!(shape("a", |n| format!("logs-2026.03.{:02}", 1 + n % 9)), Shape::Time);
        assert_eq!(shape("b", |n| format!("Mar {}, 2026 @ 10:00", 1 + n % 9)), Shape::Time);
        assert_eq!(shape("c", |n| format!("{}000", 1_770_000_000 + n)), Shape::Time);
        assert_eq!([shape("d", |_| "x".into()), shape("e", |_| "n/a".into())], [Shape::Constant, Shape::Empty]);
    }
}
