//! Reads times of day, zones and lengths of time, and joins them with days into one expression.

use super::day::{Day, Parsed, Words, day};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    At(i8, i8),
    /// "At 3": morning or afternoon is left to the reader.
    OnDial(i8, i8),
    CloseOfBusiness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Minute,
    Hour,
    Day,
    WorkingDay,
    Week,
    Month,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    /// Has a day, a clock or both. The zone is a POSIX rule, which needs no zone database.
    Moment {
        day: Option<Day>,
        clock: Option<Clock>,
        zone: Option<&'static str>,
    },
    Within(i16, Unit),
}

const LAST_MINUTE: Clock = Clock::At(23, 59);

/// A day and a time in either order: "Friday at 3", "5pm ET tomorrow", "EOD".
pub(crate) fn moment(words: Words<'_>) -> Parsed<'_, When> {
    if let Some((day, after_day)) = day(words) {
        let is_tonight = matches!(words[0], "tonight" | "tonite");
        let (clock, rest) = match clock_after_day(after_day) {
            Some((Clock::OnDial(hour @ ..12, minute), rest)) if is_tonight => {
                (Some(Clock::At(hour + 12, minute)), rest)
            }
            Some((clock, rest)) => (Some(clock), rest),
            None => (is_tonight.then_some(LAST_MINUTE), after_day),
        };
        let (zone, rest) = if clock.is_some() { zone(rest) } else { (None, rest) };
        return Some((When::Moment { day: Some(day), clock, zone }, rest));
    }
    let (mut clock, rest) = clock(words)?;
    let (zone, rest) = zone(rest);
    let before_day = match rest {
        ["on" | ",", after @ ..] => after,
        _ => rest,
    };
    let Some((day, after_day)) = day(before_day) else {
        return Some((When::Moment { day: None, clock: Some(clock), zone }, rest));
    };
    let part = part_of_day(after_day);
    let is_late = before_day[0] == "tonight" || matches!(part, Some((Clock::At(13.., _), _)));
    if let (Clock::OnDial(hour @ ..12, minute), true) = (clock, is_late) {
        clock = Clock::At(hour + 12, minute);
    }
    Some((When::Moment { day: Some(day), clock: Some(clock), zone }, part.map_or(after_day, |(_, rest)| rest)))
}

fn clock_after_day(words: Words<'_>) -> Parsed<'_, Clock> {
    let part = part_of_day(words);
    let exact = match part.map_or(words, |(_, rest)| rest) {
        ["at" | "by" | "before" | "@", rest @ ..] | [",", "at" | "by", rest @ ..] => clock(rest),
        // With no "at", a lone number is more likely a count: "by Friday, 3 people".
        [",", rest @ ..] | rest => {
            clock(rest).filter(|(clock, _)| !matches!(clock, Clock::OnDial(..)) || rest[0].contains(':'))
        }
    };
    exact.or(part)
}

fn part_of_day(words: Words<'_>) -> Parsed<'_, Clock> {
    match words {
        ["morning" | "am", rest @ ..] => Some((Clock::At(12, 0), rest)),
        ["afternoon" | "pm", rest @ ..] => Some((Clock::At(17, 0), rest)),
        ["evening", rest @ ..] => Some((Clock::At(21, 0), rest)),
        ["night", rest @ ..] => Some((LAST_MINUTE, rest)),
        _ => None,
    }
}

fn clock(words: Words<'_>) -> Parsed<'_, Clock> {
    match words {
        ["noon" | "midday" | "lunch" | "lunchtime", rest @ ..] | ["12", "noon", rest @ ..] => {
            Some((Clock::At(12, 0), rest))
        }
        ["midnight", rest @ ..] | ["12", "midnight", rest @ ..] => Some((LAST_MINUTE, rest)),
        ["eod" | "cob" | "eob" | "eop", rest @ ..] => Some((Clock::CloseOfBusiness, rest)),
        ["the", "end" | "close", "of", rest @ ..] | ["end" | "close", "of", rest @ ..] => {
            match rest.strip_prefix(&["the"]).unwrap_or(rest) {
                ["business" | "working" | "work", "day", rest @ ..]
                | ["day" | "business" | "play" | "workday", rest @ ..] => Some((Clock::CloseOfBusiness, rest)),
                _ => None,
            }
        }
        ["first", "thing", "in", "the", "morning", rest @ ..]
        | ["first", "thing", rest @ ..]
        | ["start", "of", "business" | "day", rest @ ..]
        | ["the", "morning", rest @ ..]
        | ["morning", rest @ ..] => Some((Clock::At(9, 0), rest)),
        [number, rest @ ..] => digits(number, rest),
        [] => None,
    }
}

/// A time that starts with a number: "3 pm", "17:30", "five o'clock".
fn digits<'a>(number: &str, rest: Words<'a>) -> Parsed<'a, Clock> {
    let says_clock = matches!(rest, ["am" | "pm", ..] | ["o", "clock", ..]);
    if !says_clock && !number.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let mut parts = number.split(if says_clock { &[':', '.'][..] } else { &[':'][..] });
    let hour = parts.next()?;
    let minute = parts.next();
    let is_padded = hour.starts_with('0');
    let has_minutes = minute.is_some();
    let hour = i8::try_from(count(hour)?).ok()?;
    let minute = minute.map_or(Some(0), |minute| minute.parse().ok().filter(|minute| (0..60).contains(minute)))?;
    match (hour, rest) {
        (1..=12, ["am", rest @ ..]) => Some((Clock::At(hour % 12, minute), rest)),
        (1..=12, ["pm", rest @ ..]) => Some((Clock::At(hour % 12 + 12, minute), rest)),
        (1..=12, ["o", "clock", rest @ ..]) => Some((Clock::OnDial(hour, minute), rest)),
        (1..=12, _) if !is_padded => Some((Clock::OnDial(hour, minute), rest)),
        (0..=23, _) if has_minutes => Some((Clock::At(hour, minute), rest)),
        _ => None,
    }
}

/// The zone that `words` starts with, if any, and the words after it. People write "EST" all year round, so these names
/// follow their region's summer time.
fn zone(words: Words<'_>) -> (Option<&'static str>, Words<'_>) {
    let [name, rest @ ..] = words.strip_prefix(&["("]).unwrap_or(words) else { return (None, words) };
    let rule = match *name {
        "utc" | "gmt" | "z" => "UTC0",
        "bst" | "uk" | "london" => "GMT0BST,M3.5.0/1,M10.5.0",
        "cet" | "cest" => "CET-1CEST,M3.5.0,M10.5.0/3",
        "eet" | "eest" => "EET-2EEST,M3.5.0/3,M10.5.0/4",
        "et" | "est" | "edt" | "eastern" => "EST5EDT,M3.2.0,M11.1.0",
        "ct" | "cst" | "cdt" | "central" => "CST6CDT,M3.2.0,M11.1.0",
        "mt" | "mst" | "mdt" | "mountain" => "MST7MDT,M3.2.0,M11.1.0",
        "pt" | "pst" | "pdt" | "pacific" => "PST8PDT,M3.2.0,M11.1.0",
        "ist" => "IST-5:30",
        "sgt" | "hkt" => "SGT-8",
        "jst" | "kst" => "JST-9",
        "aest" | "aedt" => "AEST-10AEDT,M10.1.0,M4.1.0/3",
        "aoe" => "AOE12",
        _ => return (None, words),
    };
    let rest = rest.strip_prefix(&["time"]).unwrap_or(rest);
    (Some(rule), if words[0] == "(" { rest.strip_prefix(&[")"]).unwrap_or(rest) } else { rest })
}

/// A length of time: "24 hours", "the next two working days", "the hour".
pub(crate) fn length(words: Words<'_>) -> Parsed<'_, When> {
    let (amount, rest) = match words {
        ["half", "an", "hour", rest @ ..] => return Some((When::Within(30, Unit::Minute), rest)),
        ["a", "fortnight", rest @ ..] => return Some((When::Within(2, Unit::Week), rest)),
        ["the", "hour", rest @ ..] => return Some((When::Within(1, Unit::Hour), rest)),
        ["the", "day", rest @ ..] => {
            return Some((When::Moment { day: None, clock: Some(Clock::CloseOfBusiness), zone: None }, rest));
        }
        ["the", "week", rest @ ..] => {
            return Some((When::Moment { day: Some(Day::EndOfWeek(0)), clock: None, zone: None }, rest));
        }
        ["the", "next", rest @ ..] => amount(rest).unwrap_or((1, rest)),
        _ => amount(words)?,
    };
    let (unit, rest) = match rest {
        ["business" | "working", "day" | "days", rest @ ..] => (Unit::WorkingDay, rest),
        ["calendar", "day" | "days", rest @ ..] | ["day" | "days", rest @ ..] => (Unit::Day, rest),
        ["minute" | "minutes" | "min" | "mins", rest @ ..] => (Unit::Minute, rest),
        ["hour" | "hours" | "hr" | "hrs" | "h", rest @ ..] => (Unit::Hour, rest),
        ["week" | "weeks", rest @ ..] => (Unit::Week, rest),
        ["month" | "months", rest @ ..] => (Unit::Month, rest),
        _ => return None,
    };
    Some((When::Within(amount, unit), rest))
}

fn amount(words: Words<'_>) -> Parsed<'_, i16> {
    match words {
        ["a", "couple", "of", rest @ ..] | ["couple", "of", rest @ ..] | ["a", "couple", rest @ ..] => Some((2, rest)),
        ["a", "few", rest @ ..] | ["few", rest @ ..] => Some((3, rest)),
        ["a" | "an", rest @ ..] => Some((1, rest)),
        ["twenty", "four", rest @ ..] => Some((24, rest)),
        ["forty", "eight", rest @ ..] => Some((48, rest)),
        // Contracts say "ten (10) days".
        [_, "(", number, ")", rest @ ..] => Some((count(number)?, rest)),
        // Of a range such as "3-5 days", the far end is the limit.
        [number, rest @ ..] => Some((count(number.rsplit('-').next()?)?, rest)),
        [] => None,
    }
}

fn count(word: &str) -> Option<i16> {
    const NAMES: [&str; 12] =
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
    let named = match word {
        "fourteen" => Some(14),
        "fifteen" => Some(15),
        "twenty" => Some(20),
        "thirty" => Some(30),
        _ => (1..).zip(NAMES).find(|(_, name)| *name == word).map(|(number, _)| number),
    };
    named.or_else(|| word.parse().ok().filter(|number| (0..1000).contains(number)))
}
