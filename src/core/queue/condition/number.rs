//! Numbers, and the doubts that their spelling can raise: a lost zero, a percent sign on one side, too many digits.

use super::Operator;
use super::outcome::if_agreed;
use crate::queue::{Cell, DecimalMark};

/// A float keeps every digit of a whole number up to this long.
const EXACT_DIGITS: usize = 15;

/// A number in a condition, with its spelling.
#[derive(Clone, Debug)]
pub struct Number {
    pub value: f64,
    /// The number as it was written, folded.
    pub written: String,
}

impl Number {
    pub fn read(text: &str) -> Option<Number> {
        Cell::Text(text).number().value().map(|value| Number { value, written: text.to_owned() })
    }

    pub fn is_percentage(&self) -> bool {
        self.written.ends_with('%')
    }

    /// Whether the number is whole and has more digits than a float keeps.
    pub fn is_long(&self) -> bool {
        is_digits(&self.written) && self.written.len() > EXACT_DIGITS
    }

    /// The year that the number means beside a date.
    pub fn as_year(&self) -> Option<i16> {
        self.written.parse().ok().filter(|year| (1900..2100).contains(year) && self.written.len() == 4)
    }

    /// The digits after the point, unless they are all zeros.
    pub fn fraction(&self) -> Option<&str> {
        point_parts(&self.written).map(|(_, fraction)| fraction).filter(|_| self.value.fract() != 0.0)
    }

    /// The two parts of a number such as 1.10, whose last zero suggests that its writer meant a version.
    pub fn as_version(&self) -> Option<(&str, u64)> {
        let (whole, _) = point_parts(&self.written).filter(|_| self.value >= 1.0)?;
        Some((whole, self.fraction().filter(|fraction| fraction.ends_with('0'))?.parse().ok()?))
    }

    /// Compares a cell with this number. `None` for a cell that is no number, or whose spelling leaves the answer in
    /// doubt.
    pub fn judge(&self, operator: Operator, text: &str, decimal: Option<DecimalMark>) -> Option<bool> {
        let found = Cell::Text(text).number_in(decimal).value()?;
        let holds = operator.accepts(found.total_cmp(&self.value));
        if self.is_percentage() && !text.ends_with('%') && found.abs() > 1.0 {
            return if_agreed(holds, operator.accepts(Cell::fraction_of_percent(found).total_cmp(&self.value)));
        }
        if !self.is_percentage() && text.ends_with('%') && self.value.abs() > 1.0 {
            return if_agreed(holds, operator.accepts(found.total_cmp(&Cell::fraction_of_percent(self.value))));
        }
        if operator == Operator::Equal {
            return (!holds || !self.is_spelt_apart_from(text)).then_some(holds);
        }
        if found == self.value && self.is_long() {
            let digits = Some(text).filter(|text| is_digits(text))?.trim_start_matches('0');
            let own = self.written.trim_start_matches('0');
            return Some(operator.accepts(digits.len().cmp(&own.len()).then(digits.cmp(own))));
        }
        match (self.as_version(), point_parts(text)) {
            (Some((whole, minor)), Some((found_whole, found_minor))) if whole == found_whole => {
                if_agreed(holds, operator.accepts(found_minor.parse::<u64>().ok()?.cmp(&minor)))
            }
            _ => Some(holds),
        }
    }

    /// Whether an equal number is spelt so that it may mean something else. 007 may be another code than 7, and 1.10
    /// another version than 1.1. But a data frame writes 7 as 7.0.
    fn is_spelt_apart_from(&self, text: &str) -> bool {
        let fractions = self.fraction().zip(point_parts(text));
        has_leading_zero(text) || fractions.is_some_and(|(own, (_, found))| own != found)
    }
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn has_leading_zero(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}

fn point_parts(text: &str) -> Option<(&str, &str)> {
    text.split_once('.').filter(|(whole, fraction)| is_digits(whole) && is_digits(fraction))
}
