//! Turns an expression into a date and an instant, from where and when it was written.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::Deserialize;

use super::day::Day;
use super::when::{Clock, Unit, When};

/// When a day that is named without a time ends.
const CLOSE_OF_BUSINESS: Time = Time::constant(17, 0, 0, 0);
const LAST_MINUTE: Time = Time::constant(23, 59, 0, 0);
/// A date with no year that fell this recently is overdue; an older one means next year's.
const RECENT_DAYS: i64 = 30;
/// Deadlines mostly lie ahead, so of two readings a past one must be this many times nearer to win.
const PAST_HANDICAP: i64 = 10;

/// How to read a date such as 7/8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DateOrder {
    /// Whichever reading falls closer to the day of writing.
    #[default]
    Nearest,
    DayFirst,
    MonthFirst,
}

/// An instant, with the sender's offset from UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sent {
    pub at: Timestamp,
    pub offset: Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Due {
    /// The date and time as the sender would give them.
    pub local: DateTime,
    pub at: Timestamp,
}

/// Which Tuesday "Tuesday" is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lean {
    Ahead,
    Nearest,
    Back,
}

/// When an expression is due, given when it was sent. `None` for a date that does not exist.
pub(crate) fn resolve(when: When, sent: Sent, lean: Lean, order: DateOrder) -> Option<Due> {
    let zone = match when {
        When::Moment { zone: Some(rule), .. } => TimeZone::posix(rule).ok()?,
        _ => TimeZone::fixed(sent.offset),
    };
    let written = sent.offset.to_datetime(sent.at);
    let local = match when {
        When::Within(amount, unit) => after(written, amount.into(), unit)?,
        When::Moment { day: None, clock, .. } => next_time(clock?, zone.to_datetime(sent.at), lean)?,
        When::Moment { day: Some(day), clock, .. } => {
            let date = date_of(day, written.date(), lean, order)?;
            let local = on_date(date, clock.unwrap_or(Clock::CloseOfBusiness), written)?;
            // "By Monday morning", written on Monday afternoon.
            let is_next_week =
                matches!(day, Day::Weekday(_)) && lean == Lean::Ahead && zone.to_timestamp(local).ok()? < sent.at;
            if is_next_week { local.checked_add(7.days()).ok()? } else { local }
        }
    };
    Some(Due { local, at: zone.to_timestamp(local).ok()? })
}

fn after(written: DateTime, amount: i64, unit: Unit) -> Option<DateTime> {
    let date = match unit {
        Unit::Minute => return written.checked_add(SignedDuration::from_mins(amount)).ok(),
        Unit::Hour => return written.checked_add(SignedDuration::from_hours(amount)).ok(),
        Unit::Day => add_days(written.date(), amount)?,
        Unit::Week => add_days(written.date(), 7 * amount)?,
        Unit::Month => written.date().checked_add(amount.months()).ok()?,
        Unit::WorkingDay => (0..amount).try_fold(written.date(), |date, _| next_working_day(date))?,
    };
    Some(date.to_datetime(written.time()))
}

/// A time with no day is today's, or tomorrow's once it has passed.
fn next_time(clock: Clock, written: DateTime, lean: Lean) -> Option<DateTime> {
    let today = on_date(written.date(), clock, written)?;
    if today >= written || lean != Lean::Ahead || clock == Clock::CloseOfBusiness {
        return Some(today);
    }
    on_date(written.date().tomorrow().ok()?, clock, written)
}

/// The moment that a clock means on a date. What is ambiguous is settled by when the text was `written`.
fn on_date(date: Date, clock: Clock, written: DateTime) -> Option<DateTime> {
    match clock {
        Clock::At(hour, minute) => at(date, hour, minute),
        Clock::OnDial(hour @ 8..=11, minute) if !is_earlier_today(at(date, hour, minute)?, written) => {
            at(date, hour, minute)
        }
        Clock::OnDial(hour, minute) => at(date, hour % 12 + 12, minute),
        Clock::CloseOfBusiness if is_earlier_today(date.to_datetime(CLOSE_OF_BUSINESS), written) => {
            Some(date.to_datetime(LAST_MINUTE))
        }
        Clock::CloseOfBusiness => Some(date.to_datetime(CLOSE_OF_BUSINESS)),
    }
}

fn at(date: Date, hour: i8, minute: i8) -> Option<DateTime> {
    Some(date.to_datetime(Time::new(hour, minute, 0, 0).ok()?))
}

fn is_earlier_today(time: DateTime, written: DateTime) -> bool {
    time.date() == written.date() && time < written
}

/// The first day of the month that is so many months after today's.
fn months_on(today: Date, months: i8) -> Option<Date> {
    today.first_of_month().checked_add(i64::from(months).months()).ok()
}

fn date_of(day: Day, today: Date, lean: Lean, order: DateOrder) -> Option<Date> {
    match day {
        Day::After(days) => add_days(today, days.into()),
        Day::NextWorking => next_working_day(today),
        Day::Weekday(weekday) => {
            let ahead = i64::from(today.weekday().until(weekday));
            let goes_back = match lean {
                Lean::Ahead => false,
                Lean::Nearest => ahead > 3,
                Lean::Back => ahead > 0,
            };
            add_days(today, if goes_back { ahead - 7 } else { ahead })
        }
        Day::InWeek(weekday, weeks) => in_week(today, weekday, weeks),
        Day::EndOfWeek(0) => date_of(Day::Weekday(Weekday::Friday), today, lean, order),
        Day::EndOfWeek(weeks) => in_week(today, Weekday::Friday, weeks),
        Day::Calendar { year, month, day } => calendar(year, month, day, today, lean),
        Day::Numeric { year, first, second } => {
            let day_first = calendar(year, second, first, today, lean);
            let month_first = calendar(year, first, second, today, lean);
            match order {
                DateOrder::DayFirst => day_first.or(month_first),
                DateOrder::MonthFirst => month_first.or(day_first),
                DateOrder::Nearest => [day_first, month_first].into_iter().flatten().min_by_key(|date| {
                    let days = days_between(today, *date);
                    if days < 0 && lean == Lean::Ahead { -days * PAST_HANDICAP } else { days.abs() }
                }),
            }
        }
        Day::OfMonth(day) => {
            let dates = (-2..=2).filter_map(|months| months_on(today, months)?.with().day(day).build().ok());
            pick(dates, today, lean, 0)
        }
        Day::EndOfMonth(months) => Some(months_on(today, months)?.last_of_month()),
        Day::EndOfQuarter => Some(months_on(today, 2 - (today.month() - 1) % 3)?.last_of_month()),
        Day::EndOf { month } => Some(calendar(None, month, 28, today, lean)?.last_of_month()),
        Day::Month(month) if month == today.month() => Some(today.last_of_month()),
        Day::Month(month) => calendar(None, month, 1, today, lean),
    }
}

fn calendar(year: Option<i16>, month: i8, day: i8, today: Date, lean: Lean) -> Option<Date> {
    match year {
        Some(year) => Date::new(year, month, day).ok(),
        None => pick(
            (-1..=1).filter_map(|years| Date::new(today.year() + years, month, day).ok()),
            today,
            lean,
            RECENT_DAYS,
        ),
    }
}

/// One of several dates in rising order. Looking ahead still accepts one up to `grace` days old.
fn pick(mut dates: impl Iterator<Item = Date>, today: Date, lean: Lean, grace: i64) -> Option<Date> {
    match lean {
        Lean::Ahead => dates.find(|date| days_between(today, *date) >= -grace),
        Lean::Nearest => dates.min_by_key(|date| days_between(today, *date).abs()),
        Lean::Back => dates.filter(|date| days_between(today, *date) <= grace).last(),
    }
}

/// A weekday so many calendar weeks from today's week. Weeks start on Monday.
fn in_week(today: Date, weekday: Weekday, weeks: i8) -> Option<Date> {
    let wanted = i64::from(Weekday::Monday.until(weekday));
    let current = i64::from(Weekday::Monday.until(today.weekday()));
    add_days(today, 7 * i64::from(weeks) + wanted - current)
}

fn next_working_day(date: Date) -> Option<Date> {
    match date.weekday() {
        Weekday::Friday => add_days(date, 3),
        Weekday::Saturday => add_days(date, 2),
        _ => add_days(date, 1),
    }
}

fn add_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(days.days()).ok()
}

pub(crate) fn days_between(from: Date, to: Date) -> i64 {
    from.duration_until(to).as_hours() / 24
}
