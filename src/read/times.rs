//! Times as exports and people write them.

use jiff::civil::{Date, DateTime};
use jiff::fmt::{rfc2822, strtime, temporal};
use jiff::tz::{Offset, TimeZone};

use super::DateOrder;
use crate::queue::{Cell, Reading, Time};

const DATES: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%b %d, %Y", "%B %d, %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y"];
const CLOCKS: [&str; 6] = ["", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S%.f %p", " %H:%M:%S%.f %z"];

/// What the times in a column say about how to read it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimeClues {
    pub zoneless: bool,
    pub day_first: bool,
    pub month_first: bool,
}

pub struct TimeReader<'a> {
    zone: &'a TimeZone,
    order: Option<DateOrder>,
    /// The last ISO date, and its midnight in UTC.
    last_date: ([u8; 10], i64),
    pub clues: TimeClues,
    /// The last time could be read either way round, and no order is known.
    pub ambiguous: bool,
}

impl TimeReader<'_> {
    pub fn new(zone: &TimeZone, order: Option<DateOrder>) -> TimeReader<'_> {
        TimeReader { zone, order, last_date: (*b"1970-01-01", 0), clues: TimeClues::default(), ambiguous: false }
    }

    #[inline]
    pub fn read(&mut self, cell: Cell) -> Reading<Time> {
        let seconds = match cell {
            Cell::Text(text) => self.plain_utc(text.as_bytes()).or_else(|| self.any_spelling(text.trim())),
            Cell::Number(number) => epoch(number),
        };
        match seconds.and_then(Time::from_seconds) {
            Some(time) => Reading::Value(time),
            None if cell.is_absent() => Reading::Missing,
            None => Reading::Unreadable,
        }
    }

    /// `2026-03-01T09:00:00Z`, with or without a fraction, which is nearly every time in a large export.
    #[inline]
    fn plain_utc(&mut self, text: &[u8]) -> Option<i64> {
        let (date, rest) = text.split_first_chunk::<10>()?;
        let [b'T', h1, h2, b':', m1, m2, b':', s1, s2, fraction @ .., b'Z'] = rest else { return None };
        let pair = |tens: &u8, ones: &u8, most: u8| {
            let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
            (tens < 10 && ones < 10 && tens * 10 + ones <= most).then(|| i64::from(tens * 10 + ones))
        };
        let clock = pair(h1, h2, 23)? * 3600 + pair(m1, m2, 59)? * 60 + pair(s1, s2, 59)?;
        if !fraction.is_empty() && !matches!(fraction, [b'.', digits @ ..] if digits.iter().all(u8::is_ascii_digit)) {
            return None;
        }
        if *date != self.last_date.0 {
            let day: Date = str::from_utf8(date).ok()?.parse().ok()?;
            self.last_date = (*date, Offset::UTC.to_timestamp(day.into()).ok()?.as_second());
        }
        Some(self.last_date.1 + clock)
    }

    fn any_spelling(&mut self, text: &str) -> Option<i64> {
        self.ambiguous = false;
        let (moment, offset) = if let Ok(pieces) = temporal::Pieces::parse(text) {
            (pieces.date().to_datetime(pieces.time().unwrap_or_default()), pieces.to_numeric_offset())
        } else if let Reading::Value(number) = Cell::Text(text).number() {
            return epoch(number);
        } else if let Ok(moment) = rfc2822::parse(text) {
            (moment.datetime(), Some(moment.offset()))
        } else {
            self.written(&text.replace(" @ ", " ").replace(" UTC", " +0000"))?
        };
        self.clues.zoneless |= offset.is_none();
        let stamp = offset.map_or_else(|| self.zone.to_timestamp(moment), |offset| offset.to_timestamp(moment));
        Some(stamp.ok()?.as_second())
    }

    fn written(&mut self, text: &str) -> Option<(DateTime, Option<Offset>)> {
        let parse = |date: &str| {
            let parsed = CLOCKS.iter().find_map(|clock| strtime::parse(format!("{date}{clock}"), text).ok())?;
            let moment = parsed.to_date().ok()?.to_datetime(parsed.to_time().unwrap_or_default());
            (moment.year() >= 1900).then_some((moment, parsed.offset()))
        };
        if let Some(found) = DATES.into_iter().find_map(parse) {
            return Some(found);
        }
        let mark = text.chars().find(|c| "/.-".contains(*c))?;
        let either_year =
            |a: &str, b: &str| ["%Y", "%y"].iter().find_map(|year| parse(&format!("{a}{mark}{b}{mark}{year}")));
        let (day_first, month_first) = (either_year("%d", "%m"), either_year("%m", "%d"));
        self.clues.day_first |= day_first.is_some() && month_first.is_none();
        self.clues.month_first |= month_first.is_some() && day_first.is_none();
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

/// Seconds, milliseconds, microseconds or nanoseconds: only one of them gives a date from 1973 to 2106.
fn epoch(number: f64) -> Option<i64> {
    [1.0, 1e3, 1e6, 1e9]
        .into_iter()
        .map(|unit| number / unit)
        .find(|seconds| (1e8..4.29e9).contains(seconds))
        .map(|seconds| seconds as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_give_one_time() {
        let expected = Time::from_seconds(1_773_585_000).unwrap();
        for text in [
            "2026-03-15T14:30:00Z",
            "2026-03-15T14:30:00.1234567Z",
            "2026-03-15T14:30Z",
            "2026-03-15 14:30:00",
            "2026-03-15T08:30:00.037299-0600",
            "2026-03-15 14:30:00 UTC",
            "Mar 15, 2026 @ 14:30:00.000",
            "Sun, 15 Mar 2026 15:30:00 +0100",
            "15.03.2026 14:30",
            "3/15/26 2:30 PM",
            "1773585000",
            "1773585000123",
        ] {
            assert_eq!(
                TimeReader::new(&TimeZone::UTC, None).read(Cell::Text(text)),
                Reading::Value(expected),
                "{text}"
            );
        }
    }

    #[test]
    fn day_and_month_are_never_guessed() {
        let zone = TimeZone::UTC;
        let mut reader = TimeReader::new(&zone, None);
        assert_eq!(reader.read(Cell::Text("01/02/2026")), Reading::Unreadable);
        assert!(reader.ambiguous);
    }
}
