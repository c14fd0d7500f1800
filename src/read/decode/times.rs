//! Times as exports and people write them.

use foldhash::HashMap;
use jiff::civil::{Date, DateTime};
use jiff::fmt::{rfc2822, strtime, temporal};
use jiff::tz::{Offset, TimeZone};

use crate::queue::{Cell, Reading, Time};
use crate::read::mapping::DateOrder;

const DATES: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%b %d %Y",
    "%B %d %Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%A %B %d %Y",
];
const CLOCKS: [&str; 8] =
    ["", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S%.f %p", " %H:%M %z", " %H:%M:%S%.f %z", " %H:%M:%S%.f %:z"];
/// As `date` and web servers write them.
const LOGGED: [&str; 3] = ["%a %b %e %H:%M:%S %Y", "%a %b %e %H:%M:%S %z %Y", "%d/%b/%Y:%H:%M:%S %z"];

/// What the times in a column say about how to read it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimeNotation {
    pub zoneless: bool,
    pub day_first: bool,
    pub month_first: bool,
}

impl TimeNotation {
    /// `None` unless the times show one order and not the other.
    pub fn order(self) -> Option<DateOrder> {
        (self.day_first != self.month_first).then_some(if self.day_first { DateOrder::Dmy } else { DateOrder::Mdy })
    }
}

#[derive(Clone, Copy)]
struct Day {
    date: [u8; 10],
    /// In UTC.
    midnight: i64,
    /// The zone's, unless its clocks change that day.
    offset: Option<i64>,
}

pub struct TimeReader<'a> {
    zone: &'a TimeZone,
    order: Option<DateOrder>,
    /// Of the last ISO time, and of all before it.
    day: Day,
    days: HashMap<[u8; 10], Day>,
    pub notation: TimeNotation,
    /// The last time could be read either way round, and no order is known.
    pub ambiguous: bool,
}

impl TimeReader<'_> {
    pub fn new(zone: &TimeZone, order: Option<DateOrder>) -> TimeReader<'_> {
        let day = Day { date: *b"1970-01-01", midnight: 0, offset: None };
        TimeReader { zone, order, day, days: HashMap::default(), notation: TimeNotation::default(), ambiguous: false }
    }

    #[inline]
    pub fn read(&mut self, cell: Cell) -> Reading<Time> {
        let seconds = match cell {
            Cell::Text(text) => self.plain_iso(text.as_bytes()).or_else(|| self.any_spelling(text.trim())),
            Cell::Number(number) => epoch(number),
        };
        match seconds.and_then(Time::from_seconds) {
            Some(time) => Reading::Value(time),
            None if cell.is_absent() => Reading::Missing,
            None => Reading::Unreadable,
        }
    }

    /// `2026-03-01T09:00:00Z` and its close kin, which are nearly every time in a large export.
    #[inline]
    fn plain_iso(&mut self, text: &[u8]) -> Option<i64> {
        let (date, rest) = text.split_first_chunk::<10>()?;
        let [b'T' | b' ', h1, h2, b':', m1, m2, b':', s1, s2, rest @ ..] = rest else { return None };
        let pair = |tens: &u8, ones: &u8, most: u8| {
            let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
            (tens < 10 && ones < 10 && tens * 10 + ones <= most).then(|| i64::from(tens * 10 + ones))
        };
        let clock = pair(h1, h2, 23)? * 3600 + pair(m1, m2, 59)? * 60 + pair(s1, s2, 59)?;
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
                (pair(h1, h2, 23)? * 3600 + pair(m1, m2, 59)? * 60) * if *sign == b'-' { -1 } else { 1 }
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
        let start = |day: Date| Some(self.zone.to_timestamp(day.into()).ok()?.as_second());
        let (today, tomorrow) = (start(day)?, start(day.tomorrow().ok()?)?);
        let day = Day { date, midnight, offset: (tomorrow - today == 86_400).then_some(midnight - today) };
        self.days.insert(date, day);
        Some(day)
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
            let text =
                text.replace(" @ ", " ").replace(" at ", " ").replace(", ", " ").replace(['\u{A0}', '\u{202F}'], " ");
            self.written(&text.replace(" UTC", " +0000").replace(" GMT", " +0000").replace(" Z", " +0000"))?
        };
        self.notation.zoneless |= offset.is_none();
        let stamp = offset.map_or_else(|| self.zone.to_timestamp(moment), |offset| offset.to_timestamp(moment));
        Some(stamp.ok()?.as_second())
    }

    fn written(&mut self, text: &str) -> Option<(DateTime, Option<Offset>)> {
        let parse = |date: &str| {
            let parsed = CLOCKS.iter().find_map(|clock| strtime::parse(format!("{date}{clock}"), text).ok())?;
            let moment = parsed.to_date().ok()?.to_datetime(parsed.to_time().unwrap_or_default());
            (moment.year() >= 1900).then_some((moment, parsed.offset()))
        };
        let year_first = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
        if year_first || text.bytes().filter(u8::is_ascii_alphabetic).count() > 2 {
            let logged = || {
                let parsed = LOGGED.iter().find_map(|format| strtime::parse(format, text).ok())?;
                Some((parsed.to_datetime().ok()?, parsed.offset()))
            };
            return DATES.into_iter().find_map(parse).or_else(logged);
        }
        let mark = text.chars().find(|c| "/.-".contains(*c))?;
        let either_year =
            |a: &str, b: &str| ["%Y", "%y"].iter().find_map(|year| parse(&format!("{a}{mark}{b}{mark}{year}")));
        let (day_first, month_first) = (either_year("%d", "%m"), either_year("%m", "%d"));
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
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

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
            "Sun Mar 15 14:30:00 UTC 2026",
            "15/Mar/2026:15:30:00 +0100",
            "1773585000",
            "2026-03-15 14:30:00.000 GMT",
            "2026-03-15 20:00:00 +05:30",
            "3/15/2026, 2:30:00.000 PM",
            "15-Mar-26 14:30",
            "March 15, 2026 at 2:30 PM",
            "1773585000123",
        ] {
            assert_eq!(
                TimeReader::new(&TimeZone::UTC, None).read(Cell::Text(text)),
                Reading::Value(expected),
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn the_quick_way_gives_what_the_general_way_gives(
            text in r"2026-(03-2[89]|10-25|02-30)[T ][0-2][0-4]:[0-6]0:[05]9(\.[0-9]{0,10})?(Z|[+-][01][05]:?[03]0|x|)"
        ) {
            let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
            if let Some(quick) = TimeReader::new(&zone, None).plain_iso(text.as_bytes()) {
                prop_assert_eq!(Some(quick), TimeReader::new(&zone, None).any_spelling(&text));
            }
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
