//! One value of one field, and how it reads as a number or a yes/no.

use std::borrow::Cow;

/// A missing value is empty text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    Number(f64),
}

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

const ABSENT_WORDS: [&str; 8] = ["", "-", "null", "n/a", "#n/a", "na", "none", "\\n"];

impl<'a> Cell<'a> {
    pub const MISSING: Cell<'static> = Cell::Text("");

    pub fn is_blank(self) -> bool {
        matches!(self, Cell::Text(text) if text.trim().is_empty())
    }

    /// Blank, or one of the words that exports write in place of a blank.
    pub fn is_absent(self) -> bool {
        matches!(self, Cell::Text(text) if is_any_of(text.trim(), &ABSENT_WORDS))
    }

    /// The value without surrounding spaces.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Cell::Text(text) => Cow::Borrowed(text.trim()),
            Cell::Number(number) => Cow::Owned(number.to_string()),
        }
    }

    /// Takes a decimal comma and a percent sign too. NaN and infinity are unreadable.
    #[inline]
    pub fn number(self) -> Reading<f64> {
        let number = match self {
            Cell::Number(number) => number,
            Cell::Text(text) => match fast_float2::parse(text) {
                Ok(number) => number,
                Err(_) if self.is_absent() => return Reading::Missing,
                Err(_) => typed_number(text).unwrap_or(f64::NAN),
            },
        };
        // Adding zero turns -0 into 0, so that equal values have equal bits.
        if number.is_finite() { Reading::Value(number + 0.0) } else { Reading::Unreadable }
    }

    pub fn flag(self) -> Reading<bool> {
        let text = self.text();
        if is_any_of(&text, &["true", "yes", "1", "y", "t", "1.0"]) {
            Reading::Value(true)
        } else if is_any_of(&text, &["false", "no", "0", "n", "f", "0.0"]) {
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

fn is_any_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[cold]
fn typed_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let digits = text.strip_suffix('%').map(str::trim_end);
    let plain = digits.unwrap_or(text).replacen(',', ".", 1).replacen('−', "-", 1);
    let number = fast_float2::parse(plain).ok()?;
    Some(if digits.is_some() { Cell::fraction_of_percent(number) } else { number })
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
    fn no_stand_in_for_a_number_is_zero() {
        for text in ["False", "Error", "NaN", "inf", "1,2,3", "%"] {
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
