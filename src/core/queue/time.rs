//! When an item came, and which calendar day that is.

use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::parallel;

/// Whole seconds since 1970, which reaches 2106. Four bytes matter at ten million items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(u32);

impl Time {
    /// The epoch itself, which exports write when they have no time.
    pub const UNKNOWN: Time = Time(0);

    #[inline]
    pub fn from_seconds(seconds: i64) -> Option<Time> {
        u32::try_from(seconds).ok().map(Time).and_then(Time::known)
    }

    #[inline]
    pub fn known(self) -> Option<Time> {
        (self != Time::UNKNOWN).then_some(self)
    }

    #[inline]
    pub fn seconds(self) -> i64 {
        i64::from(self.0)
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::constant(self.seconds(), 0)
    }

    /// How many of the first `times` are known and lie within `seconds`.
    #[inline]
    pub(crate) fn leading_within(times: &[Time], seconds: Range<i64>) -> usize {
        const AT_ONCE: usize = 32;
        let first = seconds.start.clamp(1, u32::MAX.into()) as u32;
        let span = (seconds.end - i64::from(first)).clamp(0, (u32::MAX - first).into()) as u32;
        let is_within = |time: &Time| time.0.wrapping_sub(first) < span;
        if !times.first().is_some_and(is_within) {
            return 0;
        }
        // A fold has no early exit, so the compiler can compare several times at once.
        let chunks = times.as_chunks::<AT_ONCE>().0.iter();
        let whole =
            chunks.take_while(|chunk| chunk.iter().fold(true, |all, time| all & is_within(time))).count() * AT_ONCE;
        whole + times[whole..].iter().take_while(|time| is_within(time)).count()
    }

    fn date_in(self, zone: &TimeZone) -> Date {
        self.timestamp().to_zoned_datetime(zone.clone()).date()
    }
}

/// The days from a queue's first item to its last, in one zone.
#[derive(Clone, Debug)]
pub struct Calendar {
    dates: Vec<Date>,
    /// When each day starts, and then when the last day ends.
    starts: Vec<i64>,
}

impl Calendar {
    /// The calendar of `times`. `None` when no time is known.
    pub fn spanning(times: &[Time], zone: &TimeZone) -> Option<Calendar> {
        let spans = parallel::map_items(times.chunks(1 << 18), |times| times.iter().fold((u32::MAX, 0), widen));
        let (low, high) = spans.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let first = Time(low.wrapping_add(1)).known()?;
        let last = Time(high);
        let end = last.date_in(zone).tomorrow().ok()?;
        let mut dates: Vec<Date> = first.date_in(zone).series(1.day()).take_while(|day| *day <= end).collect();
        let starts = dates.iter().map(|day| Some(day.to_zoned_datetime(zone.clone()).ok()?.timestamp().as_second()));
        let starts = starts.collect::<Option<_>>()?;
        dates.pop();
        Some(Calendar { dates, starts })
    }

    pub fn dates(&self) -> &[Date] {
        &self.dates
    }

    /// The first and the last date.
    pub fn span(&self) -> (Date, Date) {
        (self.dates[0], self.dates[self.dates.len() - 1])
    }

    /// The seconds of the day at an index in [`Calendar::dates`].
    #[inline]
    pub fn seconds_of(&self, day: usize) -> Range<i64> {
        self.starts[day]..self.starts[day + 1]
    }

    /// The index in [`Calendar::dates`] of a time that this calendar spans.
    #[inline]
    pub fn day_of(&self, time: Time) -> usize {
        let seconds = time.seconds();
        let last = self.dates.len() - 1;
        let mut day = (((seconds - self.starts[0]).max(0) / 86_400) as usize).min(last);
        while day > 0 && seconds < self.starts[day] {
            day -= 1;
        }
        while day < last && seconds >= self.starts[day + 1] {
            day += 1;
        }
        day
    }
}

/// Takes a time into the least and the greatest so far. The least is kept one second low: wrapping then sends an
/// unknown time to the top, which lets the loop run without a branch.
#[inline]
fn widen((low, high): (u32, u32), time: &Time) -> (u32, u32) {
    (low.min(time.0.wrapping_sub(1)), high.max(time.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Time {
        Time::from_seconds(text.parse::<Timestamp>().unwrap().as_second()).unwrap()
    }

    #[test]
    fn days_follow_the_zone_across_a_clock_change() {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let times = [at("2026-03-27T23:30:00Z"), Time::UNKNOWN, at("2026-03-29T21:59:59Z"), at("2026-03-29T22:00:00Z")];
        let calendar = Calendar::spanning(&times, &zone).unwrap();
        assert_eq!(calendar.span(), (Date::constant(2026, 3, 28), Date::constant(2026, 3, 30)));
        assert_eq!([0, 2, 3].map(|index| calendar.day_of(times[index])), [0, 1, 2]);
    }

    #[test]
    fn a_run_of_times_ends_at_an_unknown_time_or_one_outside() {
        for (len, odd) in [(0, Time(20)), (31, Time::UNKNOWN), (32, Time(20)), (70, Time::UNKNOWN)] {
            let times = [vec![Time(19); len], vec![odd], vec![Time(1); 40]].concat();
            assert_eq!(Time::leading_within(&times, -5..20), len);
        }
    }

    #[test]
    fn unknown_times_make_no_calendar() {
        assert!(Calendar::spanning(&[Time::UNKNOWN], &TimeZone::UTC).is_none());
    }
}
