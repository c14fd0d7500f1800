//! What a column's stored values stand for.

use bumpalo::Bump;
use bytes::Bytes;
use cutline_core::queue::{Cell, Record};
use jiff::Timestamp;
use jiff::tz::Offset;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::schema::types::ColumnDescriptor;
use serde_json::Value;

/// The widest decimal that is read, in bytes. No engine writes nearly as many.
const WIDEST_DECIMAL: usize = 128;
/// The size of the length that stands before each plain byte string.
pub(crate) const LENGTH_BYTES: usize = 4;
const DAY: i64 = 86_400;
/// Whole numbers up to this are exact as floats.
const EXACT: u64 = 1 << 53;

/// One value as it is stored.
#[derive(Clone, Copy)]
pub(crate) enum Raw<'a> {
    Bool(bool),
    Int32(i32),
    Int64(i64),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

/// A run of a column's values as they are stored, without the nulls.
pub(crate) enum Values {
    Bool(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int96(Vec<Int96>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Bytes(Vec<ByteArray>),
    Fixed(Vec<FixedLenByteArray>),
    /// Byte strings as a page holds them, each after its length, and the offset at which each string ends.
    Prefixed(Bytes, Vec<u32>),
}

impl Values {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<Raw<'_>> {
        Some(match self {
            Values::Bool(values) => Raw::Bool(*values.get(index)?),
            Values::Int32(values) => Raw::Int32(*values.get(index)?),
            Values::Int64(values) => Raw::Int64(*values.get(index)?),
            Values::Int96(values) => Raw::Int64(values.get(index)?.to_micros()),
            Values::Float(values) => Raw::Float(*values.get(index)?),
            Values::Double(values) => Raw::Double(*values.get(index)?),
            Values::Bytes(values) => Raw::Bytes(values.get(index)?.data()),
            Values::Prefixed(bytes, ends) => {
                let end = *ends.get(index)?;
                let start = index.checked_sub(1).map_or(0, |before| ends[before]);
                Raw::Bytes(bytes.get(start as usize + LENGTH_BYTES..end as usize)?)
            }
            Values::Fixed(values) => Raw::Bytes(values.get(index)?.data()),
        })
    }
}

/// How the schema says that a column's stored values are to be understood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// A number, a flag or a text that needs no conversion.
    Itself,
    Unsigned,
    Decimal {
        scale: i32,
    },
    Date,
    /// A time, as ticks since the epoch.
    Moment {
        per_second: i64,
        utc: bool,
    },
    Uuid,
    HalfFloat,
}

impl Meaning {
    pub(crate) fn of(column: &ColumnDescriptor) -> Meaning {
        use ConvertedType::*;
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(kind)), _) => {
                let per_second = match kind.unit {
                    TimeUnit::MILLIS => 1_000,
                    TimeUnit::MICROS => 1_000_000,
                    TimeUnit::NANOS => 1_000_000_000,
                };
                Meaning::Moment { per_second, utc: kind.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Uuid), _) => Meaning::Uuid,
            (Some(LogicalType::Float16), _) => Meaning::HalfFloat,
            (_, DECIMAL) => Meaning::Decimal { scale: column.type_scale() },
            (_, DATE) => Meaning::Date,
            (_, UINT_32 | UINT_64) => Meaning::Unsigned,
            (_, TIMESTAMP_MILLIS) => Meaning::Moment { per_second: 1_000, utc: true },
            (_, TIMESTAMP_MICROS) => Meaning::Moment { per_second: 1_000_000, utc: true },
            _ if column.physical_type() == Physical::INT96 => Meaning::Moment { per_second: 1_000_000, utc: true },
            _ => Meaning::Itself,
        }
    }

    /// A stored value as JSON, for whole records.
    pub(crate) fn value(self, raw: Raw) -> Value {
        match (self, raw) {
            (Meaning::Unsigned, Raw::Int32(number)) => (number as u32).into(),
            (Meaning::Unsigned, Raw::Int64(number)) => (number as u64).into(),
            (_, Raw::Int32(number)) => self.value(Raw::Int64(number.into())),
            (Meaning::Decimal { scale }, Raw::Int64(digits)) => decimal(digits.into(), scale),
            (Meaning::Decimal { scale }, Raw::Bytes(bytes @ [first, ..])) if bytes.len() <= 16 => {
                let sign = if *first >= 0x80 { -1 } else { 0 };
                decimal(bytes.iter().fold(sign, |digits: i128, &byte| digits << 8 | i128::from(byte)), scale)
            }
            (Meaning::Decimal { scale }, Raw::Bytes(bytes @ [_, ..])) if bytes.len() <= WIDEST_DECIMAL => {
                wide_decimal(bytes, scale)
            }
            (Meaning::Date, Raw::Int64(days)) => date(days).map_or(days.into(), Value::from),
            (Meaning::Moment { per_second, utc }, Raw::Int64(ticks)) => {
                Clock::default().write(ticks, per_second, utc).map_or(ticks.into(), Value::from)
            }
            (Meaning::Uuid, Raw::Bytes(bytes)) if bytes.len() == 16 => {
                [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-").into()
            }
            (Meaning::HalfFloat, Raw::Bytes(&[low, high])) => float(half(u16::from_le_bytes([low, high]))),
            (_, Raw::Bool(flag)) => flag.into(),
            (_, Raw::Int64(number)) => number.into(),
            (_, Raw::Float(number)) => float(widened(number)),
            (_, Raw::Double(number)) => float(number),
            (_, Raw::Bytes(bytes)) => str::from_utf8(bytes).map_or_else(|_| hex(bytes), String::from).into(),
        }
    }

    /// Stored values as cells. They say what [`Meaning::value`] says, without building JSON for the common kinds.
    pub(crate) fn cells<'a>(self, values: &Values, arena: &'a Bump) -> Vec<Cell<'a>> {
        if let Values::Double(numbers) = values {
            return numbers.iter().map(|&number| Cell::Number(number)).collect();
        }
        // The bytes of a short length are valid UTF-8 too, so a run of short texts is checked and copied at once.
        if let (Meaning::Itself, Values::Prefixed(bytes, ends)) = (self, values)
            && let Ok(text) = simdutf8::basic::from_utf8(bytes)
        {
            let text = &*arena.alloc_str(text);
            let mut start = 0;
            let cells = ends.iter().map(move |&end| {
                let span = start + LENGTH_BYTES..end as usize;
                start = end as usize;
                Cell::Text(text.get(span).unwrap_or(Cell::UNREADABLE))
            });
            return cells.collect();
        }
        let mut clock = Clock::default();
        let stored = (0..).map_while(|index| values.get(index));
        stored
            .map(|raw| self.common_cell(raw, &mut clock, arena).unwrap_or_else(|| self.any_cell(raw, arena)))
            .collect()
    }

    /// `None` for a kind of value that must go by way of JSON.
    #[inline]
    fn common_cell<'a>(self, raw: Raw, clock: &mut Clock, arena: &'a Bump) -> Option<Cell<'a>> {
        match (self, raw) {
            (Meaning::Itself, Raw::Bytes(bytes)) => Some(Cell::Text(arena.alloc_str(str::from_utf8(bytes).ok()?))),
            (Meaning::Itself, Raw::Int32(number)) => Some(Cell::Number(number.into())),
            (Meaning::Itself, Raw::Int64(number)) if number.unsigned_abs() <= EXACT => {
                Some(Cell::Number(number as f64))
            }
            (Meaning::Moment { per_second, utc }, Raw::Int64(ticks)) => {
                Some(Cell::Text(arena.alloc_str(clock.write(ticks, per_second, utc)?)))
            }
            (_, Raw::Float(number)) => Some(Cell::Number(widened(number))),
            (_, Raw::Bool(flag)) => Some(Cell::Text(if flag { "true" } else { "false" })),
            _ => None,
        }
    }

    #[inline]
    fn any_cell<'a>(self, raw: Raw, arena: &'a Bump) -> Cell<'a> {
        match self.value(raw) {
            Value::Number(number) if number.is_f64() => Cell::Number(number.as_f64().unwrap_or(f64::NAN)),
            other => Cell::Text(arena.alloc_str(&Record::show(&other))),
        }
    }
}

/// JSON has no number for infinity or NaN, so such a value becomes text.
fn float(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}

/// The number as it was typed: 0.9 in single precision is 0.8999999762, which would not clear a bar of 0.9.
fn widened(number: f32) -> f64 {
    let millionths = (f64::from(number) * 1e6).round() / 1e6;
    if number.abs() < 8.0 && millionths as f32 == number {
        return millionths;
    }
    number.to_string().parse().unwrap_or(f64::NAN)
}

/// Decodes a 16-bit float. Infinity reads as NaN, since both are unreadable.
fn half(bits: u16) -> f64 {
    let exponent = i32::from(bits >> 10 & 31);
    let fraction = f64::from(bits & 1023);
    let size = match exponent {
        0 => fraction * 2_f64.powi(-24),
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// `digits` times ten to the power of `-scale`. A whole number too long for 64 bits becomes text, and keeps its digits.
fn decimal(digits: i128, scale: i32) -> Value {
    match (scale, i64::try_from(digits)) {
        (0, Ok(whole)) => whole.into(),
        (0, Err(_)) => digits.to_string().into(),
        (1..=22, Ok(digits)) if digits.unsigned_abs() <= EXACT => {
            float(digits as f64 / 10_i128.pow(scale as u32) as f64)
        }
        _ => float(format!("{digits}e{}", -i64::from(scale)).parse().unwrap_or(f64::NAN)),
    }
}

/// A [`decimal`] whose digits are stored in big-endian two's complement of any width.
fn wide_decimal(bytes: &[u8], scale: i32) -> Value {
    let is_negative = bytes[0] >= 0x80;
    let mut digits = vec![0_u32];
    for &byte in bytes {
        multiply_and_add(&mut digits, 256, u32::from(if is_negative { !byte } else { byte }));
    }
    multiply_and_add(&mut digits, 1, is_negative.into());
    let mut text = String::from(if is_negative { "-" } else { "" });
    text.extend(digits.iter().rev().filter_map(|&digit| char::from_digit(digit, 10)));
    match text.parse() {
        Ok(digits) => decimal(digits, scale),
        Err(_) if scale == 0 => text.into(),
        Err(_) => float(format!("{text}e{}", -i64::from(scale)).parse().unwrap_or(f64::NAN)),
    }
}

/// Multiplies a number by `factor` and adds `carry`. The number is decimal `digits`, the least significant first.
fn multiply_and_add(digits: &mut Vec<u32>, factor: u32, mut carry: u32) {
    for digit in digits.iter_mut() {
        let sum = *digit * factor + carry;
        *digit = sum % 10;
        carry = sum / 10;
    }
    while carry > 0 {
        digits.push(carry % 10);
        carry /= 10;
    }
}

#[inline]
fn last_digit(number: i64) -> char {
    char::from(b'0' + (number % 10) as u8)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn date(days: i64) -> Option<String> {
    Some(Offset::UTC.to_datetime(Timestamp::from_second(days.checked_mul(DAY)?).ok()?).date().to_string())
}

/// Writes times in ISO form. The date is costly to work out, so its text is kept while the day stays the same.
#[derive(Default)]
struct Clock {
    /// The day since the epoch whose date `text` starts with.
    day: Option<i64>,
    text: String,
    date_len: usize,
}

impl Clock {
    fn write(&mut self, ticks: i64, per_second: i64, utc: bool) -> Option<&str> {
        let seconds = ticks.div_euclid(per_second);
        let fraction = ticks.rem_euclid(per_second);
        let day = seconds.div_euclid(DAY);
        let second = seconds.rem_euclid(DAY);
        if self.day != Some(day) {
            self.text = date(day)?;
            self.day = Some(day);
            self.date_len = self.text.len();
        }
        self.text.truncate(self.date_len);
        for (mark, number) in [('T', second / 3600), (':', second / 60 % 60), (':', second % 60)] {
            self.text.extend([mark, last_digit(number / 10), last_digit(number)]);
        }
        if fraction > 0 {
            let nanoseconds = fraction * (1_000_000_000 / per_second);
            let places = [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];
            self.text.push('.');
            let digits = places.map(|place| last_digit(nanoseconds / place));
            self.text.extend(digits.into_iter().take(per_second.ilog10() as usize));
        }
        if utc {
            self.text.push('Z');
        }
        Some(&self.text)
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
        fn a_single_is_the_number_that_it_prints_as(millionths in -9_000_000..9_000_000, any: f32) {
            for number in [millionths as f32 / 1e6, any] {
                prop_assert_eq!(widened(number), number.to_string().parse::<f64>().unwrap());
            }
        }

        #[test]
        fn a_wide_decimal_is_the_narrow_one_that_it_extends(digits: i128, shift in 0..127_u32, scale in 0..40) {
            let sign: u8 = if digits < 0 { 0xFF } else { 0 };
            let digits = digits >> shift;
            prop_assert_eq!(wide_decimal(&[[sign; 16], digits.to_be_bytes()].concat(), scale), decimal(digits, scale));
        }

        #[test]
        fn a_time_is_written_as_it_is_read(micros in -4_000_000_000_000_000_i64..4_000_000_000_000_000) {
            let written: Timestamp = Clock::default().write(micros, 1_000_000, true).unwrap().parse().unwrap();
            prop_assert_eq!(written.as_microsecond(), micros);
        }
    }
}
