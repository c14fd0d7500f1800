//! Reads confidences, scores and weights, and notes how they are written.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Cell, DecimalMark, Reading, Role};

use super::notation::Notation;
use crate::limits;

/// Reads numbers by the decimal mark and the scale of a mapping.
pub(super) struct NumberReader<'a> {
    pub mapping: &'a Mapping,
}

impl NumberReader<'_> {
    /// Reads any number, trying the usual ways of writing one first.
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

    /// Reads a number as a program writes it. Adding zero turns -0 into 0, so that equal values have equal bits.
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

    /// Reads a number as a person or a spreadsheet writes it, such as `1.234,5` or `90%`.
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

    /// Reads a confidence as a fraction. A value outside 0 to 1 is unreadable.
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

/// Reads the first of `cells` into `values` for as long as they are plain fractions in the same kind of cell as `like`.
/// Returns how many were read.
#[inline(never)]
pub(super) fn fill_plain_fractions(like: Cell, cells: &[Cell], values: &mut [f64]) -> usize {
    match like {
        Cell::Text(_) => fill_while(cells, values, |cell| matches!(cell, Cell::Text(_))),
        Cell::Number(_) => fill_while(cells, values, |cell| matches!(cell, Cell::Number(_))),
    }
}

#[inline(always)]
fn fill_while(cells: &[Cell], values: &mut [f64], is_alike: impl Fn(Cell) -> bool) -> usize {
    for (read, (&cell, value)) in cells.iter().zip(values).enumerate() {
        match is_alike(cell).then(|| plain_fraction(cell)).flatten() {
            Some(fraction) => *value = fraction,
            None => return read,
        }
    }
    cells.len()
}

/// Reads a text such as `0.9312`, which is nearly every confidence. Dividing two exact floats rounds as parsing does.
#[inline(always)]
fn short_fraction(text: &str) -> Option<f64> {
    const UNITS: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    let digits = text.as_bytes().strip_prefix(b"0.").filter(|digits| (1..UNITS.len()).contains(&digits.len()))?;
    let whole = match text.as_bytes().last_chunk() {
        Some(&last) if digits.len() <= 4 => last_digits(last, digits.len())?,
        _ => digits.iter().try_fold(0, |whole, &digit| Some(whole * 10 + char::from(digit).to_digit(10)?))?,
    };
    Some(f64::from(whole) / UNITS[digits.len()])
}

/// The number that the last `count` of four bytes spell. There is no loop, whose varying length would be mispredicted.
#[inline(always)]
fn last_digits(bytes: [u8; 4], count: usize) -> Option<u32> {
    let digits = (u32::from_le_bytes(bytes) ^ 0x3030_3030) & u32::MAX << (32 - 8 * count);
    // A byte over nine reaches its top bit when 118 is added, unless it has that bit already.
    if (digits | digits.wrapping_add(0x7676_7676)) & 0x8080_8080 != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF;
    Some((pairs & 0xFF) * 100 + (pairs >> 16))
}

/// Whether the point in a text such as `1.234` could be a thousands mark.
#[inline]
fn may_group_thousands(text: &str, number: f64) -> bool {
    (1.0..1000.0).contains(&number.abs()) && matches!(text.as_bytes(), [.., b'.', _, _, _])
}

/// A weight counts items, so it must be a whole number.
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

        #[test]
        fn a_short_fraction_has_only_digits(text in "0\\.[0-9]{0,3}[./:e é][0-9]{0,3}") {
            prop_assert_eq!(short_fraction(&text), None);
        }
    }
}
