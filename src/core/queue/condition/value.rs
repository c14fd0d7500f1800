//! What a written value means: a number, a span of numbers, addresses, a date, a version, or else text.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use jiff::Timestamp;

use super::address::{self, Addresses};
use super::date::{self, Period};
use super::fold::fold;
use super::number::{Number, has_leading_zero, is_digits};
use super::outcome::if_agreed;
use super::pattern::{is_code, is_series};
use super::subject::{FieldMeaning, Notation};
use super::version::Version;
use super::{Constant, Literal, Operator, Quoting, mistakes};
use crate::queue::Cell;

/// A test of one value of a cell. Equal text has none, since `Texts` tries all of a comparison's texts at once.
#[derive(Clone, Debug)]
pub enum Test {
    Flag(bool),
    Number(Number),
    /// Such as `1-1024`. It may also be the name of a bucket, so a cell that is no number is simply outside it.
    Span(RangeInclusive<f64>),
    Addresses(Addresses),
    Date(Period),
    Version(Version),
    /// The order of the alphabet, for folded text.
    Alphabet(String),
}

impl Test {
    /// The test that a literal stands for, or `None` for text. `operator` is never `!=`, which is the negation of `==`.
    pub fn of(
        literal: &Literal,
        operator: Operator,
        subject: FieldMeaning,
        notation: &Notation,
    ) -> Result<Option<Test>, String> {
        if literal.quoting == Quoting::Exactly && operator.orders() {
            return Ok(Some(Test::Alphabet(fold(&literal.written).into_owned())));
        }
        let is_text = literal.quoting == Quoting::Exactly || operator == Operator::Contains;
        if !is_text && let Some(test) = typed(literal, operator, subject, notation)? {
            return Ok(Some(test));
        }
        if operator.orders() {
            return Err(format!(
                "'{}' is no number, date, version or address, so it has no order; write a number in the field's own unit, \
                 a date such as 2026-03-05, or a list with in [a, b]. {} for the order of the alphabet",
                literal.written,
                mistakes::as_text(&literal.written)
            ));
        }
        // Anywhere else, 10.1.2.x is refused as an address range.
        if subject == FieldMeaning::Version && is_series(&fold(&literal.written)) {
            return Ok(None);
        }
        mistakes::in_text(literal, operator).map_or(Ok(None), Err)
    }

    /// `None` when the value cannot be read as what is wanted. `folded` is `text` in the form that is compared.
    pub fn judge(&self, operator: Operator, text: &str, folded: &str, notation: &Notation) -> Option<bool> {
        match self {
            Test::Flag(flag) => Cell::Text(folded).flag().value().map(|found| operator.accepts(found.cmp(flag))),
            Test::Number(number) => number.judge(operator, folded, notation.decimal).or_else(|| {
                let wanted = number.as_year()?;
                Some(operator.accepts(year_of(text, notation)?.cmp(&wanted)))
            }),
            Test::Span(span) => {
                Some(Cell::Text(folded).number_in(notation.decimal).value().is_some_and(|found| span.contains(&found)))
            }
            Test::Addresses(wanted) => match address::in_cell(folded) {
                Some(found) => judge_range(operator, &found, wanted),
                // A name is not one given address, but may lie in a network.
                None => (operator == Operator::Equal && wanted.start() == wanted.end()).then_some(false),
            },
            Test::Date(wanted) => {
                let [first, second] = date::readings(text, notation);
                let holds = judge_range(operator, &first?.seconds, &wanted.seconds)?;
                match second {
                    Some(second) => if_agreed(holds, judge_range(operator, &second.seconds, &wanted.seconds)?),
                    None => Some(holds),
                }
            }
            Test::Version(version) => version.judge(operator, folded),
            Test::Alphabet(word) => Some(operator.accepts(folded.cmp(word))),
        }
    }

    /// Whether the commas in `text` may belong to one value, as in `1,234` or `Mar 5, 2026`.
    pub(crate) fn reads_whole(&self, text: &str, notation: &Notation) -> bool {
        use crate::queue::DecimalMark::{Comma, Point};
        match self {
            Test::Number(number) if number.as_year().is_some() && year_of(text, notation).is_some() => true,
            Test::Number(_) | Test::Span(_) | Test::Version(_) => {
                [Point, Comma].into_iter().any(|mark| Cell::Text(text).number_with(mark).is_some())
            }
            Test::Date(_) => date::readings(text, notation)[0].is_some(),
            _ => false,
        }
    }
}

/// Tries each kind of value but text, from the most particular on. `None` when the literal is of no such kind.
fn typed(
    literal: &Literal,
    operator: Operator,
    subject: FieldMeaning,
    notation: &Notation,
) -> Result<Option<Test>, String> {
    let text = fold(&literal.written);
    if let Constant::Flag(flag) = literal.value {
        return Ok(Some(Test::Flag(flag)));
    }
    let version = Version::read(&text);
    if subject == FieldMeaning::Version && version.is_some() {
        return Ok(version.map(Test::Version));
    }
    if let Some(number) = Number::read(&text) {
        let is_amount = operator.orders() || literal.quoting == Quoting::Bare && !is_code(&text);
        return Ok(is_amount.then_some(Test::Number(number)));
    }
    // One IPv4 address has so few spellings that equal text finds them all.
    let single = address::single(&text).filter(|_| operator.orders() || text.contains(':'));
    if let Some(addresses) = single.or_else(|| address::range(&text)) {
        return Ok(Some(Test::Addresses(addresses)));
    }
    if let Some(period) = period(&literal.written, notation).transpose() {
        return match period {
            Err(_) if literal.quoting != Quoting::Bare && !operator.orders() => Ok(None),
            period => period.map(|period| Some(Test::Date(period))),
        };
    }
    if operator.orders() {
        return Ok(version.filter(|version| version.parts.len() > 1).map(Test::Version));
    }
    Ok(span(&text).map(Test::Span))
}

/// The date that a written value is. It needs its year in full or its month by name, since 1.2.26 may be a version.
pub fn period(written: &str, notation: &Notation) -> Result<Option<Period>, String> {
    let has_name = written.contains(char::is_alphabetic) && written.contains(|letter: char| letter.is_ascii_digit());
    if !has_full_year(written) && !has_name {
        return Ok(None);
    }
    match date::readings(written, notation) {
        [_, Some(_)] => Err(format!("'{written}' could be either of two days; write a date such as 2026-03-05")),
        [period, None] => Ok(period),
    }
}

/// The year of a date that writes it in full. A number is no date here, although it may count seconds.
fn year_of(text: &str, notation: &Notation) -> Option<i16> {
    if !has_full_year(text) || Cell::Text(text).number().value().is_some() {
        return None;
    }
    // The two meanings of a date such as 03/04/2026 have the same year.
    let [period, _] = date::readings(text, notation);
    Some(notation.zone.to_datetime(Timestamp::from_second(*period?.seconds.start()).ok()?).year())
}

fn has_full_year(text: &str) -> bool {
    text.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() == 4)
}

/// Reads `1-1024` or `1..1024`. An end that looks like a code makes it text.
fn span(text: &str) -> Option<RangeInclusive<f64>> {
    let (low, high) = text.split_once("..").or_else(|| text.split_once('-'))?;
    if [low, high].iter().any(|end| !is_digits(end) || has_leading_zero(end) || is_code(end)) {
        return None;
    }
    Some(low.parse().ok()?..=high.parse().ok()?).filter(|span| span.start() < span.end())
}

/// Compares a network or a day with another. `None` when some of `found` would pass and some would not.
fn judge_range<T: Ord>(operator: Operator, found: &RangeInclusive<T>, wanted: &RangeInclusive<T>) -> Option<bool> {
    let first = place_in(found.start(), wanted);
    let last = place_in(found.end(), wanted);
    let surrounds = operator == Operator::Equal && first != last;
    if_agreed(operator.accepts(first), operator.accepts(last)).filter(|_| !surrounds)
}

/// Whether a point lies before a range, in it or after it.
fn place_in<T: Ord>(point: &T, range: &RangeInclusive<T>) -> Ordering {
    if range.contains(point) { Ordering::Equal } else { point.cmp(range.start()) }
}
