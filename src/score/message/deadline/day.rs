//! Reads the ways of naming a day. Which date that is depends on when it was written: see `resolve`.

use jiff::civil::Weekday;

/// A value and the words after it.
pub(crate) type Parsed<'a, T> = Option<(T, Words<'a>)>;
pub(crate) type Words<'a> = &'a [&'a str];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Day {
    /// Days after the day of writing.
    After(i8),
    NextWorking,
    Weekday(Weekday),
    /// A weekday so many calendar weeks on.
    InWeek(Weekday, i8),
    Calendar {
        year: Option<i16>,
        month: i8,
        day: i8,
    },
    /// "7/8", in either order.
    Numeric {
        year: Option<i16>,
        first: i8,
        second: i8,
    },
    /// "The 15th".
    OfMonth(i8),
    /// The Friday so many weeks on.
    EndOfWeek(i8),
    /// The last day so many months on.
    EndOfMonth(i8),
    EndOf {
        month: i8,
    },
    EndOfQuarter,
    /// "September", with no day.
    Month(i8),
}

impl Day {
    /// Whether the day is the same date whenever its words are repeated.
    pub(crate) fn is_absolute(self) -> bool {
        matches!(self, Day::Calendar { .. } | Day::Numeric { .. } | Day::EndOf { .. })
    }
}

/// The day that `words` starts by naming, and the words after it.
pub(crate) fn day(words: Words<'_>) -> Parsed<'_, Day> {
    match words {
        ["today" | "tonight" | "tonite", rest @ ..] => Some((Day::After(0), rest)),
        ["tomorrow" | "tmrw" | "tmr" | "tomorow" | "tommorow" | "tommorrow", rest @ ..] => Some((Day::After(1), rest)),
        ["yesterday", rest @ ..] => Some((Day::After(-1), rest)),
        ["the", "day", "after", "tomorrow", rest @ ..] | ["day", "after", "tomorrow", rest @ ..] => {
            Some((Day::After(2), rest))
        }
        ["this", "morning" | "afternoon" | "evening", ..] => Some((Day::After(0), &words[1..])),
        ["the", "next", "business" | "working", "day", rest @ ..]
        | ["next", "business" | "working", "day", rest @ ..] => Some((Day::NextWorking, rest)),
        ["eow", rest @ ..]
        | ["this", "week", rest @ ..]
        | ["the", "weekend", rest @ ..]
        | ["week", "'s", "end", rest @ ..] => Some((Day::EndOfWeek(0), rest)),
        ["this", "weekend", rest @ ..] => Some((Day::Weekday(Weekday::Sunday), rest)),
        ["early", "next", "week", rest @ ..] | ["the", "start" | "beginning", "of", "next", "week", rest @ ..] => {
            Some((Day::InWeek(Weekday::Monday, 1), rest))
        }
        ["next", "week", rest @ ..] => match weekday_in(rest) {
            Some((weekday, rest)) => Some((Day::InWeek(weekday, 1), rest)),
            None => Some((Day::EndOfWeek(1), rest)),
        },
        ["eom", rest @ ..] | ["month", "end", rest @ ..] | ["this", "month", rest @ ..] => {
            Some((Day::EndOfMonth(0), rest))
        }
        ["next", "month", rest @ ..] => Some((Day::EndOfMonth(1), rest)),
        ["eoq", rest @ ..] | ["quarter", "end", rest @ ..] => Some((Day::EndOfQuarter, rest)),
        ["eoy", rest @ ..] | ["year", "end", rest @ ..] => Some((Day::EndOf { month: 12 }, rest)),
        ["the", "end", "of", rest @ ..] | ["end", "of", rest @ ..] => end_of(rest),
        ["mid", name, rest @ ..] => Some((Day::Calendar { year: None, month: month(name)?, day: 15 }, rest)),
        ["next", rest @ ..] => weekday_in(rest).map(|(weekday, rest)| or_its_date(Day::InWeek(weekday, 1), rest)),
        ["last", rest @ ..] => weekday_in(rest).map(|(weekday, rest)| or_its_date(Day::InWeek(weekday, -1), rest)),
        ["this", "coming", rest @ ..] | ["this" | "coming", rest @ ..] => named_weekday(rest),
        _ => named_weekday(words).or_else(|| date(words)),
    }
}

/// The day that the words after "end of" name.
fn end_of(words: Words<'_>) -> Parsed<'_, Day> {
    let (ahead, words) = match words {
        ["next", rest @ ..] => (1, rest),
        ["the" | "this", rest @ ..] => (0, rest),
        _ => (0, words),
    };
    match words {
        ["week", rest @ ..] | ["work" | "working", "week", rest @ ..] => Some((Day::EndOfWeek(ahead), rest)),
        ["month", rest @ ..] => Some((Day::EndOfMonth(ahead), rest)),
        _ if ahead > 0 => None,
        ["quarter", rest @ ..] => Some((Day::EndOfQuarter, rest)),
        ["year" | "q4", rest @ ..] => Some((Day::EndOf { month: 12 }, rest)),
        ["q1", rest @ ..] => Some((Day::EndOf { month: 3 }, rest)),
        ["q2", rest @ ..] => Some((Day::EndOf { month: 6 }, rest)),
        ["q3", rest @ ..] => Some((Day::EndOf { month: 9 }, rest)),
        ["today" | "tomorrow", ..] => day(words),
        [name, rest @ ..] => month(name).map(|month| (Day::EndOf { month }, rest)).or_else(|| named_weekday(words)),
        [] => None,
    }
}

fn named_weekday(words: Words<'_>) -> Parsed<'_, Day> {
    let (weekday, rest) = weekday_in(words)?;
    Some(match rest {
        ["next", "week", rest @ ..] | ["of", "next", "week", rest @ ..] => (Day::InWeek(weekday, 1), rest),
        ["this", "week", rest @ ..] | ["of", "this", "week", rest @ ..] => (Day::InWeek(weekday, 0), rest),
        ["last", "week", rest @ ..] => (Day::InWeek(weekday, -1), rest),
        _ => or_its_date(Day::Weekday(weekday), rest),
    })
}

/// In "Friday 14 August" the date is the more exact of the two.
fn or_its_date(weekday: Day, rest: Words<'_>) -> (Day, Words<'_>) {
    let dated = match rest {
        ["," | "(", after @ ..] => date(after),
        _ => date(rest),
    };
    dated.filter(|(day, _)| !matches!(day, Day::Month(_))).unwrap_or((weekday, rest))
}

fn date(words: Words<'_>) -> Parsed<'_, Day> {
    let (first, after_first) = words.split_first()?;
    if let Some(month) = month(first) {
        let Some((day, _, rest)) = day_number(after_first) else {
            // Alone, the short forms and these three are as likely to be someone's name.
            let is_surely_a_month = first.len() > 4 && *first != "april" || *first == "july";
            return is_surely_a_month
                .then_some((Day::Month(month), after_first))
                .filter(|_| year(after_first).0.is_none());
        };
        let (year, rest) = year(rest);
        return Some((Day::Calendar { year, month, day }, rest));
    }
    if let Some(day) = numeric(first) {
        return Some((day, after_first));
    }
    let (day, is_ordinal, rest) = day_number(words)?;
    let after_of = rest.strip_prefix(&["of"]).unwrap_or(rest);
    match after_of.first().and_then(|name| month(name)) {
        Some(month) => {
            let (year, rest) = year(&after_of[1..]);
            Some((Day::Calendar { year, month, day }, rest))
        }
        None => {
            let rest = rest
                .strip_prefix(&["of", "the", "month"])
                .or(rest.strip_prefix(&["of", "this", "month"]))
                .unwrap_or(rest);
            is_ordinal.then_some((Day::OfMonth(day), rest))
        }
    }
}

/// A day of the month, and whether it was written as an ordinal.
fn day_number(words: Words<'_>) -> Option<(i8, bool, Words<'_>)> {
    let (number, is_ordinal, rest) = match words.strip_prefix(&["the"]).unwrap_or(words) {
        ["first", rest @ ..] if rest.first() == Some(&"of") => (1, false, rest),
        [number, "st" | "nd" | "rd" | "th", rest @ ..] => (number.parse().ok()?, true, rest),
        [number, rest @ ..] => (number.parse().ok()?, false, rest),
        [] => return None,
    };
    (1..=31).contains(&number).then_some((number, is_ordinal, rest))
}

fn year(words: Words<'_>) -> (Option<i16>, Words<'_>) {
    match words.strip_prefix(&[","]).unwrap_or(words) {
        [number, rest @ ..] if let Ok(year @ 1990..=2099) = number.parse() => (Some(year), rest),
        _ => (None, words),
    }
}

/// A date written as one word of digits, such as 2026-08-07 or 7/8.
fn numeric(word: &str) -> Option<Day> {
    if !word.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    // A number by itself is no date, and is far commoner than one.
    word.find(['/', '-', '.'])?;
    let has_slash = word.contains('/');
    let parts: Vec<&str> = word.split(['/', '-', '.']).collect();

    match parts[..] {
        [year, month, day] if year.len() == 4 => {
            Some(Day::Calendar { year: Some(year.parse().ok()?), month: month.parse().ok()?, day: day.parse().ok()? })
        }
        [first, second, year] if year.len() == 4 => either_order(Some(year.parse().ok()?), first, second),
        // With dots or dashes these would be versions and ranges: 1.2.10, 3-4.
        [first, second, year] if has_slash && year.len() == 2 => {
            either_order(Some(2000 + year.parse::<i16>().ok()?), first, second)
        }
        [first, second] if has_slash && word != "24/7" => either_order(None, first, second),
        _ => None,
    }
}

fn either_order(year: Option<i16>, first: &str, second: &str) -> Option<Day> {
    Some(Day::Numeric { year, first: first.parse().ok()?, second: second.parse().ok()? })
}

fn weekday_in(words: Words<'_>) -> Parsed<'_, Weekday> {
    let (name, rest) = words.split_first()?;
    let weekday = match *name {
        "monday" | "mon" => Weekday::Monday,
        "tuesday" | "tue" | "tues" => Weekday::Tuesday,
        "wednesday" | "wed" | "weds" => Weekday::Wednesday,
        "thursday" | "thu" | "thur" | "thurs" => Weekday::Thursday,
        "friday" | "fri" => Weekday::Friday,
        "saturday" | "sat" => Weekday::Saturday,
        "sunday" | "sun" => Weekday::Sunday,
        _ => return None,
    };
    Some((weekday, rest))
}

fn month(name: &str) -> Option<i8> {
    Some(match name {
        "january" | "jan" => 1,
        "february" | "feb" => 2,
        "march" | "mar" => 3,
        "april" | "apr" => 4,
        "may" => 5,
        "june" | "jun" => 6,
        "july" | "jul" => 7,
        "august" | "aug" => 8,
        "september" | "sep" | "sept" => 9,
        "october" | "oct" => 10,
        "november" | "nov" => 11,
        "december" | "dec" => 12,
        _ => return None,
    })
}
