//! Times as exports and people write them.
//!
//! A [`TimeReader`] reads the cells of one column. Plain ISO times and epoch numbers take a quick way, and every other
//! spelling is tried only when that fails. The reader never guesses between day and month: it notes what the column
//! shows in a [`TimeNotation`], from which its caller can settle the order.

mod partial;
mod zone_names;

use std::sync::LazyLock;

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::fmt::{rfc2822, strtime, temporal};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Cell, Reading, Time};

/// Formats of dates whose order is beyond doubt. Each is tried with each of [`CLOCKS`].
const DATES: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%b %d %Y",
    "%B %d %Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%d/%b/%y",
    "%a %b %d %Y",
    "%a %d %b %Y",
    "%A %B %d %Y",
];
const CLOCKS: [&str; 8] =
    ["", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S%.f %p", " %H:%M %z", " %H:%M:%S%.f %z", " %H:%M:%S%.f %:z"];
/// Whole times, as `date` and web servers write them.
const LOGGED: [&str; 4] =
    ["%d%b%Y:%H:%M:%S", "%a %b %e %H:%M:%S %Y", "%a %b %e %H:%M:%S %z %Y", "%d/%b/%Y:%H:%M:%S %z"];

static ORDINAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([0-9])(?:st|nd|rd|th)\b").expect("the pattern is a constant"));
/// A spreadsheet's day numbers from 1990 to 2069. Other small numbers are more likely no times at all.
const SERIALS: std::ops::Range<f64> = 32_874.0..62_094.0;
const SERIAL_OF_1970: f64 = 25_569.0;

/// How 01/02/2026 is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// What the times in a column say about how to read it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimeNotation {
    /// Some time names no zone.
    pub zoneless: bool,
    /// Some time is a spreadsheet's day number.
    pub serial: bool,
    /// Some date can only be read with its day first.
    pub day_first: bool,
    /// Some date can only be read with its month first.
    pub month_first: bool,
}

impl TimeNotation {
    /// `None` unless the times show one order and not the other.
    pub fn order(self) -> Option<DateOrder> {
        (self.day_first != self.month_first).then_some(if self.day_first { DateOrder::Dmy } else { DateOrder::Mdy })
    }
}

/// What the quick way needs to know of a date.
#[derive(Clone, Copy)]
struct Day {
    date: [u8; 10],
    /// The day's start in UTC, in seconds since 1970.
    midnight: i64,
    /// The zone's offset in seconds, unless its clocks change that day.
    offset: Option<i64>,
}

/// Reads the times of one column, and remembers the days that it has met.
pub struct TimeReader<'a> {
    zone: &'a TimeZone,
    order: Option<DateOrder>,
    format: Option<&'a str>,
    /// The day of the last ISO time. `days` has the days of all ISO times so far.
    day: Day,
    days: HashMap<[u8; 10], Day>,
    pub notation: TimeNotation,
    /// The last time could be read either way round, and no order is known.
    pub ambiguous: bool,
}

impl<'a> TimeReader<'a> {
    pub fn new(zone: &'a TimeZone, order: Option<DateOrder>) -> TimeReader<'a> {
        let day = Day { date: *b"1970-01-01", midnight: 0, offset: None };
        TimeReader {
            zone,
            order,
            format: None,
            day,
            days: HashMap::default(),
            notation: TimeNotation::default(),
            ambiguous: false,
        }
    }

    /// Sets a `strftime` format, which is tried before the usual spellings.
    pub fn with_format(self, format: Option<&'a str>) -> TimeReader<'a> {
        TimeReader { format, ..self }
    }

    #[inline(always)]
    pub fn read(&mut self, cell: Cell) -> Reading<Time> {
        let quick = match cell {
            _ if self.format.is_some() => None,
            Cell::Text(text) => self.plain_iso(text.as_bytes()),
            Cell::Number(number) => epoch(number),
        };
        quick.and_then(Time::from_seconds).map_or_else(|| self.read_slowly(cell, quick), Reading::Value)
    }

    /// Seconds since 1970, also for a date that no item's [`Time`] could have, such as a date of birth.
    pub fn seconds(&mut self, text: &str) -> Option<i64> {
        self.plain_iso(text.as_bytes()).or_else(|| self.any_spelling(text))
    }

    #[inline(never)]
    fn read_slowly(&mut self, cell: Cell, quick: Option<i64>) -> Reading<Time> {
        let text = cell.inner_text();
        let seconds = quick.or_else(|| self.any_spelling(&text)).or_else(|| self.start_of(partial::first_day(&text)?));
        match seconds.and_then(Time::from_seconds) {
            Some(time) => Reading::Value(time),
            None if cell.is_absent() => Reading::Missing,
            None => Reading::Unreadable,
        }
    }

    /// Reads `2026-03-01T09:00:00Z` and its close kin, which are nearly every time in a large export.
    #[inline(always)]
    fn plain_iso(&mut self, text: &[u8]) -> Option<i64> {
        let (date, rest) = text.split_first_chunk::<10>()?;
        let [b'T' | b' ', rest @ ..] = rest else { return None };
        let (&clock, rest) = rest.split_first_chunk()?;
        let clock = seconds_of_day(clock)?;
        let zone = match rest {
            [b'.', fraction @ ..] => match fraction.iter().take_while(|byte| byte.is_ascii_digit()).count() {
                digits @ 1..=9 => &fraction[digits..],
                _ => return None,
            },
            _ => rest,
        };
        if *date != self.day.date {
            self.day = self.day_of(*date)?;
        }
        let offset = match zone {
            b"Z" => 0,
            [sign @ (b'+' | b'-'), h1, h2, b':', m1, m2] | [sign @ (b'+' | b'-'), h1, h2, m1, m2] => {
                (two_digits(*h1, *h2, 23)? * 3600 + two_digits(*m1, *m2, 59)? * 60) * if *sign == b'-' { -1 } else { 1 }
            }
            [] => self.day.offset.inspect(|_| self.notation.zoneless = true)?,
            _ => return None,
        };
        Some(self.day.midnight + clock - offset)
    }

    #[cold]
    fn day_of(&mut self, date: [u8; 10]) -> Option<Day> {
        if let Some(day) = self.days.get(&date) {
            return Some(*day);
        }
        let day: Date = str::from_utf8(&date).ok()?.parse().ok()?;
        let midnight = Offset::UTC.to_timestamp(day.into()).ok()?.as_second();
        let today = self.start_of(day)?;
        let tomorrow = self.start_of(day.tomorrow().ok()?)?;
        let day = Day { date, midnight, offset: (tomorrow - today == 86_400).then_some(midnight - today) };
        self.days.insert(date, day);
        Some(day)
    }

    /// When a day starts in the reader's zone.
    fn start_of(&self, day: Date) -> Option<i64> {
        Some(self.zone.to_timestamp(day.into()).ok()?.as_second())
    }

    /// The slow way, which knows every spelling.
    fn any_spelling(&mut self, text: &str) -> Option<i64> {
        self.ambiguous = false;
        let named = zone_names::split(text).and_then(|(rest, name)| {
            let (moment, offset) = self.without_zone_name(&rest)?;
            Some((moment, Some(offset.or_else(|| zone_names::offset(name, moment, self.zone))?)))
        });
        let (moment, offset) = named.or_else(|| self.without_zone_name(text))?;
        self.notation.zoneless |= offset.is_none();
        let stamp = offset.map_or_else(|| self.zone.to_timestamp(moment), |offset| offset.to_timestamp(moment));
        Some(stamp.ok()?.as_second())
    }

    /// Reads a time that has at most a numeric offset, by one family of spellings after another.
    fn without_zone_name(&mut self, text: &str) -> Option<Moment> {
        if let Some(parsed) = self.format.and_then(|format| strtime::parse(format.replace(" %Z", ""), text).ok()) {
            return match parsed.to_timestamp() {
                Ok(stamp) => instant(stamp.as_second()),
                Err(_) => Some((date_and_clock(&parsed)?, None)),
            };
        }
        if let Ok(pieces) = temporal::Pieces::parse(text) {
            return Some((pieces.date().to_datetime(pieces.time().unwrap_or_default()), pieces.to_numeric_offset()));
        }
        if let Some(rest) = text.trim_start_matches(['\\', '/']).strip_prefix("Date(") {
            // .NET's milliseconds are in UTC, whatever offset follows them.
            return instant(rest.split([')', '+', '-']).next()?.parse::<i64>().ok()? / 1000);
        }
        if let Reading::Value(number) = Cell::Text(text).number() {
            if SERIALS.contains(&number) {
                self.notation.serial = true;
                return Some((instant(((number - SERIAL_OF_1970) * 86_400.0).round() as i64)?.0, None));
            }
            return match epoch(number) {
                Some(seconds) => instant(seconds),
                None => Some((DateTime::strptime("%Y%m%d%H%M%S", text).ok()?, None)),
            };
        }
        // The parser would take a zone that it does not know for UTC.
        if let Some(moment) = rfc2822::parse(text).ok().filter(|_| zone_names::is_known_to_mail(text)) {
            return Some((moment.datetime(), Some(moment.offset())));
        }
        let text = text
            .replace("Sept ", "Sep ")
            .replace(" @ ", " ")
            .replace(" at ", " ")
            .replace(", ", " ")
            .replace(['\u{A0}', '\u{202F}'], " ");
        self.written(&ORDINAL.replace(&text.replace(" Z", " +0000"), "$1"))
    }

    /// Reads a time as people write it, and notes what the date shows of the column's order.
    fn written(&mut self, text: &str) -> Option<Moment> {
        let year_first = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
        if year_first || text.bytes().filter(u8::is_ascii_alphabetic).count() > 2 {
            return DATES.into_iter().find_map(|date| with_any_clock(date, text)).or_else(|| logged(text));
        }
        let mark = text.chars().find(|c| "/.-".contains(*c))?;
        let day_first = with_either_year(&format!("%d{mark}%m{mark}"), text);
        let month_first = with_either_year(&format!("%m{mark}%d{mark}"), text);
        self.notation.day_first |= day_first.is_some() && month_first.is_none();
        self.notation.month_first |= month_first.is_some() && day_first.is_none();
        match self.order {
            Some(DateOrder::Dmy) => day_first,
            Some(DateOrder::Mdy) => month_first,
            None if day_first == month_first => day_first,
            None => {
                self.ambiguous = day_first.is_some() && month_first.is_some();
                day_first.xor(month_first)
            }
        }
    }
}

/// A date and a time of day, with the offset if the text gave one.
type Moment = (DateTime, Option<Offset>);

fn instant(seconds: i64) -> Option<Moment> {
    Some((Offset::UTC.to_datetime(Timestamp::from_second(seconds).ok()?), Some(Offset::UTC)))
}

/// A date with no clock is its midnight.
fn date_and_clock(parsed: &strtime::BrokenDownTime) -> Option<DateTime> {
    Some(parsed.to_date().ok()?.to_datetime(parsed.to_time().unwrap_or_default()))
}

/// Reads `text` as a date in the format `date`, followed by any of [`CLOCKS`].
fn with_any_clock(date: &str, text: &str) -> Option<Moment> {
    let parsed = CLOCKS.iter().find_map(|clock| strtime::parse(format!("{date}{clock}"), text).ok())?;
    let moment = date_and_clock(&parsed)?;
    (moment.year() >= 1900).then_some((moment, parsed.offset()))
}

/// [`with_any_clock`], for a format that lacks its year, which may have four digits or two.
fn with_either_year(day_and_month: &str, text: &str) -> Option<Moment> {
    ["%Y", "%y"].iter().find_map(|year| with_any_clock(&format!("{day_and_month}{year}"), text))
}

fn logged(text: &str) -> Option<Moment> {
    let parsed = LOGGED.iter().find_map(|format| strtime::parse(format, text).ok())?;
    Some((parsed.to_datetime().ok()?, parsed.offset()))
}

/// The number that two ASCII digits make, if it is at most `most`.
#[inline(always)]
fn two_digits(tens: u8, ones: u8, most: u8) -> Option<i64> {
    let tens = tens.wrapping_sub(b'0');
    let ones = ones.wrapping_sub(b'0');
    (tens < 10 && ones < 10 && tens * 10 + ones <= most).then(|| i64::from(tens * 10 + ones))
}

/// Reads `09:30:00` as one word, all its digits at once.
#[inline]
fn seconds_of_day(clock: [u8; 8]) -> Option<i64> {
    let digits = u64::from_le_bytes(clock) ^ u64::from_le_bytes(*b"00:00:00");
    // The sum sets the top bit of a byte that is over the most that its place allows.
    let room = u64::from_le_bytes([0x7F; 8]) - u64::from_le_bytes([2, 9, 0, 5, 9, 0, 5, 9]);
    if (digits | digits.wrapping_add(room)) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    let [hours, _, _, minutes, _, _, seconds, _] = (digits * 10 + (digits >> 8)).to_le_bytes();
    (hours < 24).then_some(i64::from(hours) * 3600 + i64::from(minutes) * 60 + i64::from(seconds))
}

/// Reads a number as seconds, milliseconds, microseconds or nanoseconds since 1970. Only one of those units gives a
/// date from 1973 to 2106.
fn epoch(number: f64) -> Option<i64> {
    [1.0, 1e3, 1e6, 1e9]
        .into_iter()
        .map(|unit| number / unit)
        .find(|seconds| (1e8..4.29e9).contains(seconds))
        .map(|seconds| seconds as i64)
}

#[cfg(test)]
mod tests;
