//! Confidences, scores and weights, noting how they are written.

use cutline_core::queue::{Cell, DecimalMark, Reading, Role};

use super::Decoder;
use super::notation::Notation;
use crate::limits;

impl Decoder<'_> {
    #[inline(always)]
    pub(super) fn number(&self, role: Role, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let text = match cell {
            Cell::Text(text) => text,
            Cell::Number(number) => return Reading::finite(number),
        };
        if let Some(fraction) = short_fraction(text) {
            notation.decimal.point = true;
            return Reading::Value(fraction);
        }
        self.long_number(role, row, text, notation)
    }

    fn long_number(&self, role: Role, row: usize, text: &str, notation: &mut Notation) -> Reading<f64> {
        match fast_float2::parse::<f64, _>(text) {
            Ok(number) if number.is_finite() && !may_group_thousands(text, number) => {
                notation.decimal.point = notation.decimal.point || text.contains('.');
                Reading::Value(number + 0.0)
            }
            Ok(number) if number.is_finite() && self.mapping.decimal != Some(DecimalMark::Comma) => {
                notation.decimal.doubtful_point.get_or_insert((row, role));
                Reading::Value(number)
            }
            _ => self.typed_number(role, row, Cell::Text(text), notation),
        }
    }

    #[cold]
    fn typed_number(&self, role: Role, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let (point, comma) = match notation.decimal.observe(cell, (row, role)) {
            [Some(point), Some(comma)] if point != comma => (point, comma),
            [point, comma] => return point.or(comma).map_or_else(|| cell.number(), Reading::Value),
        };
        match self.mapping.decimal {
            Some(DecimalMark::Comma) => Reading::Value(comma),
            None if cell.text().contains(',') => Reading::Unreadable,
            _ => Reading::Value(point),
        }
    }

    #[inline]
    pub(super) fn score(&self, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let number = self.number(Role::Score, row, cell, notation);
        match number {
            Reading::Value(_) if has_percent_sign(cell) => {
                _ = notation.score_with_percent_sign.get_or_insert((row, ()))
            }
            Reading::Value(score) if score > 1.0 => _ = notation.bare_score_over_one.get_or_insert((row, ())),
            _ => {}
        }
        number
    }

    #[inline(never)]
    pub(super) fn confidence(&self, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let number = self.number(Role::Confidence, row, cell, notation);
        let Reading::Value(mut value) = number else { return number };
        if has_percent_sign(cell) {
            notation.percentage.get_or_insert((row, (value * 1e6).round() / 1e4));
        } else {
            notation.bare_confidence_from_one |= value >= 1.0;
            if value > 1.0 && value <= 100.0 {
                notation.percentage.get_or_insert((row, value));
            } else if notation.fraction.is_none() && value > 0.0 && value < 1.0 {
                notation.fraction = Some((row, value));
            }
            if self.mapping.scale == Some(100) {
                value = Cell::fraction_of_percent(value);
            }
        }
        if (0.0..=1.0).contains(&value) { Reading::Value(value) } else { Reading::Unreadable }
    }
}

#[inline]
fn has_percent_sign(cell: Cell) -> bool {
    matches!(cell, Cell::Text(text) if text.trim_ascii_end().as_bytes().last() == Some(&b'%'))
}

/// A number between 0 and 1 that is stored as one, or written in the usual way.
#[inline(always)]
pub(super) fn plain_fraction(cell: Cell) -> Option<f64> {
    let number = match cell {
        Cell::Text(text) => short_fraction(text)?,
        Cell::Number(number) => number,
    };
    (number > 0.0 && number < 1.0).then_some(number)
}

/// Such as `0.9312`, which is nearly every confidence. Dividing two exact floats rounds as parsing does.
#[inline]
fn short_fraction(text: &str) -> Option<f64> {
    const UNITS: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    let digits = text.as_bytes().strip_prefix(b"0.").filter(|digits| (1..UNITS.len()).contains(&digits.len()))?;
    let add = |sum: u32, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + u32::from(digit - b'0'));
    Some(f64::from(digits.iter().try_fold(0, add)?) / UNITS[digits.len()])
}

/// Such as `1.234`.
#[inline]
fn may_group_thousands(text: &str, number: f64) -> bool {
    (1.0..1000.0).contains(&number.abs()) && matches!(text.as_bytes(), [.., b'.', _, _, _])
}

pub(super) fn weight(number: Reading<f64>) -> Reading<u64> {
    match number {
        Reading::Value(count) if count.fract() == 0.0 && (0.0..=limits::WEIGHT).contains(&count) => {
            Reading::Value(count as u64)
        }
        Reading::Missing => Reading::Missing,
        _ => Reading::Unreadable,
    }
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn a_short_fraction_is_what_parsing_gives(text in "0\\.[0-9]{1,8}") {
            prop_assert_eq!(short_fraction(&text), text.parse().ok());
            prop_assert_eq!(short_fraction(&format!("{text}%")), None);
        }

    }
}
