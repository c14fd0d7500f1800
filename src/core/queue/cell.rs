//! One value of one field, and how it reads as a number or a yes/no.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use self::DecimalMark::{Comma, Point};
use super::json;

/// One value of one field. A missing value is empty text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    Number(f64),
}

/// What came of reading a cell. A value that is missing or unreadable is never replaced by a default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading<T> {
    Value(T),
    Missing,
    Unreadable,
}

impl<T> Reading<T> {
    pub fn value(self) -> Option<T> {
        match self {
            Reading::Value(value) => Some(value),
            _ => None,
        }
    }
}

impl Reading<f64> {
    /// Infinity and NaN are unreadable.
    #[inline]
    pub fn finite(number: f64) -> Reading<f64> {
        // Adding zero turns -0 into 0, so that equal values have equal bits.
        if number.is_finite() { Reading::Value(number + 0.0) } else { Reading::Unreadable }
    }
}

/// What stands between a number's whole part and its fraction. The other mark then groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

impl<'a> Cell<'a> {
    pub const MISSING: Cell<'static> = Cell::Text("");
    pub const TRUE_WORDS: [&'static str; 6] = ["true", "yes", "1", "y", "t", "1.0"];
    pub const FALSE_WORDS: [&'static str; 6] = ["false", "no", "0", "n", "f", "0.0"];
    pub const ABSENT_WORDS: [&'static str; 8] = ["", "-", "null", "n/a", "#n/a", "na", "none", "\\n"];

    /// Starts the text that stands in for a value which is broken or contradicted.
    pub const UNREADABLE: &'static str = "(unreadable) ";

    pub fn is_unreadable(self) -> bool {
        matches!(self, Cell::Text(text) if text.starts_with(Cell::UNREADABLE))
    }

    pub fn is_blank(self) -> bool {
        matches!(self, Cell::Text(text) if text.trim().is_empty())
    }

    /// Blank, or one of the words that exports write in place of a blank.
    pub fn is_absent(self) -> bool {
        matches!(self, Cell::Text(text) if is_any_of(text.trim(), &Cell::ABSENT_WORDS))
    }

    /// The value without surrounding spaces.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Cell::Text(text) => Cow::Borrowed(trimmed(text)),
            Cell::Number(number) => Cow::Owned(number.to_string()),
        }
    }

    /// What is inside a list of one, or a wrapper such as `{"$date": …}`. `None` for any other value.
    pub fn unwrapped(self) -> Option<String> {
        fn inner(value: &Value) -> Option<String> {
            match value {
                Value::Array(entries) if entries.len() < 2 => entries.first().map_or(Some(String::new()), inner),
                Value::Object(fields) if Cell::is_pair(fields) => {
                    inner(fields.get("value").or(fields.get("display_value"))?)
                }
                Value::Object(fields) if fields.len() == 1 => {
                    fields.iter().find(|(key, _)| key.starts_with('$')).and_then(|(_, value)| inner(value))
                }
                Value::Array(_) | Value::Object(_) => None,
                Value::Null => Some(String::new()),
                Value::String(text) => Some(text.trim().to_owned()),
                other => Some(other.to_string()),
            }
        }
        let Cell::Text(text) = self else { return None };
        let text = text.trim_ascii();
        if !text.starts_with(['[', '{']) {
            return None;
        }
        // A data frame writes a list as Python does.
        let python =
            text.strip_prefix("['").and_then(|rest| rest.strip_suffix("']")).filter(|word| !word.contains('\''));
        python.map(String::from).or_else(|| inner(&json::parse(text).ok()?))
    }

    /// Whether an object is one value as ServiceNow writes it: as it is stored, as it is shown, or both.
    pub fn is_pair(fields: &Map<String, Value>) -> bool {
        let is_reference = fields.len() == 2 && fields.contains_key("link") && fields.contains_key("value");
        is_reference || fields.contains_key("display_value")
    }

    /// How a pair's value is shown to people, such as a group's name in place of its id. `None` for any other value.
    pub(crate) fn shown_in_pair(self) -> Option<String> {
        let Cell::Text(text) = self else { return None };
        if !text.starts_with('{') || !text.contains("\"display_value\"") {
            return None;
        }
        json::parse(text).ok()?["display_value"].as_str().map(String::from)
    }

    /// [`Cell::text`], from inside any wrapper.
    #[inline]
    pub fn inner_text(self) -> Cow<'a, str> {
        match self.text() {
            text if text.starts_with(['[', '{']) => self.unwrapped().map_or(text, Cow::Owned),
            text => text,
        }
    }

    /// Reads a number, also with a decimal comma, thousands marks or a percent sign. NaN and infinity are unreadable,
    /// and so is `1,234`, which only the rest of its column can settle.
    #[inline]
    pub fn number(self) -> Reading<f64> {
        let number = match self {
            Cell::Number(number) => number,
            Cell::Text(text) => match fast_float2::parse(text) {
                Ok(number) => number,
                Err(_) if self.is_absent() => return Reading::Missing,
                Err(_) => number_by_either_mark(text),
            },
        };
        Reading::finite(number)
    }

    /// The cell's number with this decimal mark, if the cell can be read that way.
    pub fn number_with(self, mark: DecimalMark) -> Option<f64> {
        match self {
            Cell::Text(text) => typed_number(text, mark).filter(|number| number.is_finite()).map(|number| number + 0.0),
            Cell::Number(_) => self.number().value(),
        }
    }

    /// [`Cell::number`] in a file whose decimal mark may be known, which settles `1,234` and `1.234`.
    #[inline]
    pub fn number_in(self, mark: Option<DecimalMark>) -> Reading<f64> {
        match (mark, self.number()) {
            (Some(mark @ Comma), plain) | (Some(mark), plain @ Reading::Unreadable) => {
                self.number_with(mark).map_or(plain, Reading::Value)
            }
            (_, plain) => plain,
        }
    }

    /// Reads a yes or a no.
    pub fn flag(self) -> Reading<bool> {
        let text = self.inner_text();
        if is_any_of(&text, &Cell::TRUE_WORDS) {
            Reading::Value(true)
        } else if is_any_of(&text, &Cell::FALSE_WORDS) {
            Reading::Value(false)
        } else if self.is_absent() {
            Reading::Missing
        } else {
            Reading::Unreadable
        }
    }

    /// The float that `percent` gives when it is typed with its point moved: 85.1 becomes exactly 0.851.
    pub fn fraction_of_percent(percent: f64) -> f64 {
        let digits = (percent * 1e10).round();
        if digits / 1e10 == percent { digits / 1e12 } else { percent / 100.0 }
    }
}

/// [`str::trim`], which most values show by their ends that they do not need.
#[inline]
fn trimmed(text: &str) -> &str {
    if is_solid(text.as_bytes().first()) & is_solid(text.as_bytes().last()) { text } else { text.trim() }
}

/// Whether the byte at one end of a text shows that no space is there.
#[inline]
fn is_solid(byte: Option<&u8>) -> bool {
    byte.is_none_or(u8::is_ascii_graphic)
}

fn is_any_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The number that a text is when its decimal mark is unknown. NaN when the two marks disagree, or neither fits.
fn number_by_either_mark(text: &str) -> f64 {
    match (typed_number(text, Point), typed_number(text, Comma)) {
        (Some(one), Some(other)) if one != other => f64::NAN,
        (one, other) => one.or(other).unwrap_or(f64::NAN),
    }
}

/// Whether the digits between two thousands marks are as many as they must be.
fn is_group(group: &str) -> bool {
    group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads a number as a person or a spreadsheet writes it, with `mark` before the fraction.
#[cold]
fn typed_number(text: &str, mark: DecimalMark) -> Option<f64> {
    let text = Cell::Text(text).inner_text();
    // Prose would be normalised whole before it failed. The longest number that starts with a letter is `infinity`.
    if text.len() > 16 && text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return None;
    }
    let text: Cow<str> =
        if text.is_ascii() { text } else { text.nfkc().collect::<String>().replace('−', "-").into() };
    let percent = text.trim().strip_suffix('%');
    let text = percent.unwrap_or(&text).trim();
    let decimal = if mark == Point { '.' } else { ',' };
    let grouping = [if mark == Point { ',' } else { '.' }, ' ', '\'', '’'];
    let (whole, fraction) = text.split_once(decimal).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    if let Some((first, rest)) = whole.trim_start_matches(['-', '+']).split_once(grouping) {
        let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !starts_well || !rest.split(grouping).all(is_group) {
            return None;
        }
    }
    let mut digits = whole.replace(grouping, "");
    if let Some(fraction) = fraction {
        digits.push('.');
        digits.push_str(fraction);
    }
    let number = fast_float2::parse(digits).ok()?;
    Some(if percent.is_some() { Cell::fraction_of_percent(number) } else { number })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_as_people_type_them() {
        for text in ["0.851", " 0.851 ", "0,851", "85.1%", "85,1 %", "8.51e-1"] {
            assert_eq!(Cell::Text(text).number(), Reading::Value(0.851), "{text}");
        }
    }

    #[test]
    fn thousands_marks_are_read_where_they_leave_no_doubt() {
        for text in ["1,234.5", "1.234,5", "1\u{A0}234,5", "1'234.5", "１２３４.５"] {
            assert_eq!(Cell::Text(text).number(), Reading::Value(1234.5), "{text}");
        }
        assert_eq!(Cell::Text("-1,234,567").number(), Reading::Value(-1_234_567.0));
        assert_eq!([Point, Comma].map(|mark| Cell::Text("1,234").number_with(mark)), [Some(1234.0), Some(1.234)]);
    }

    #[test]
    fn no_stand_in_for_a_number_is_zero() {
        for text in ["False", "Error", "NaN", "inf", "1,2,3", "%", "1,234", "1 2", "12,34.5"] {
            assert_eq!(Cell::Text(text).number(), Reading::Unreadable, "{text}");
        }
        for text in ["", " ", "null", "N/A", "-"] {
            assert_eq!(Cell::Text(text).number(), Reading::Missing, "{text}");
        }
    }

    #[test]
    fn a_percentage_is_the_fraction_as_typed() {
        for hundredths in 0..=10_000 {
            let percent: f64 = format!("{hundredths}e-2").parse().unwrap();
            let fraction: f64 = format!("{hundredths}e-4").parse().unwrap();
            assert_eq!(Cell::fraction_of_percent(percent), fraction);
        }
    }
}
