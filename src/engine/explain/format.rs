//! Numbers and users' text, ready to be read.

use std::borrow::Cow;

use cutline_core::policy::Bar;
pub use cutline_core::queue::{count, counted};

/// A rate or an amount: one decimal while it is small.
pub fn amount(number: f64) -> String {
    let tenths = (number * 10.0).round() / 10.0;
    if tenths < 100.0 { tenths.to_string() } else { count(number.round() as u64) }
}

/// Minutes as an [`amount`] of hours.
pub fn hours(minutes: f64) -> String {
    amount(minutes / 60.0)
}

/// Such as `5%` or `2.2%`, with more decimals for a share that would otherwise read as nothing.
pub fn percent(share: f64) -> String {
    format!("{}%", rounded(share * 100.0, if share < 0.001 { 3 } else { 1 }))
}

/// An upper bound as a percentage. It is rounded up, so that a bound just over its target never reads as the target.
pub fn bound(share: f64) -> String {
    let per_unit = if share < 0.001 { 1e5 } else { 1e3 };
    percent((share * per_unit).ceil() / per_unit)
}

/// A number with at most `decimals` decimals, and without trailing zeros.
pub fn rounded(number: f64, decimals: usize) -> String {
    let mut text = String::new();
    push_rounded(&mut text, number, decimals);
    text
}

fn push_rounded(text: &mut String, number: f64, decimals: usize) {
    let scaled = number.abs() * per_unit(decimals);
    // Whole numbers print several times faster than floats. Near a tie, only the float's own digits can decide.
    if scaled < MOST_SCALED && (scaled - scaled as u64 as f64 - 0.5).abs() > 1e-3 {
        return push_scaled(text, number < 0.0, (scaled + 0.5) as u64, decimals);
    }
    let exact = format!("{number:.decimals$}");
    let short = if exact.contains('.') { exact.trim_end_matches('0').trim_end_matches('.') } else { &exact };
    text.push_str(if short == "-0" { "0" } else { short });
}

/// Under this, a float's error is far too small to change its nearest whole number.
const MOST_SCALED: f64 = 1e12;

fn per_unit(decimals: usize) -> f64 {
    (0..decimals).fold(1.0, |power, _| power * 10.0)
}

/// Appends `digits` with a point before the last `decimals` of them, and without trailing zeros.
fn push_scaled(text: &mut String, is_negative: bool, mut digits: u64, mut decimals: usize) {
    if is_negative && digits > 0 {
        text.push('-');
    }
    while decimals > 0 && digits.is_multiple_of(10) {
        digits /= 10;
        decimals -= 1;
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(digits);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    text.push_str(if whole.is_empty() { "0" } else { whole });
    if decimals > 0 {
        text.push('.');
        text.extend(std::iter::repeat_n('0', decimals - fraction.len()));
        text.push_str(fraction);
    }
}

/// Appends a bar with all its digits, as [`Bar`] displays it.
pub(super) fn push_bar(text: &mut String, bar: f64) {
    const DECIMALS: usize = 7;
    let digits = (bar.abs() * per_unit(DECIMALS) + 0.5) as u64;
    if digits > 0 && (digits as f64) < MOST_SCALED && digits as f64 / per_unit(DECIMALS) == bar.abs() {
        push_scaled(text, bar < 0.0, digits, DECIMALS);
    } else {
        text.push_str(&Bar::At(bar).to_string());
    }
}

/// A score or a confidence, with the digits that tell it from its neighbours.
pub fn value(number: f64) -> String {
    let mut text = String::new();
    push_value(&mut text, number);
    text
}

pub(super) fn push_value(text: &mut String, number: f64) {
    match number.abs() {
        size if size >= 1e9 || size > 0.0 && size < 1e-6 => text.push_str(&format!("{number:.2e}")),
        size if size >= 100.0 => push_rounded(text, number, 1),
        size if size >= 1.0 => push_rounded(text, number, 2),
        size if size >= 0.1 => push_rounded(text, number, 4),
        _ => push_rounded(text, number, 6),
    }
}

/// A length of time in its largest whole unit, such as `29 min` or `6 h`.
pub fn span_of_time(seconds: i64) -> String {
    const MINUTE: i64 = 60;
    const HOUR: i64 = 60 * MINUTE;
    const DAY: i64 = 24 * HOUR;
    const YEAR: i64 = 365 * DAY;
    match seconds {
        ..MINUTE => format!("{} s", seconds.max(0)),
        MINUTE..HOUR => format!("{} min", seconds / MINUTE),
        _ if seconds < 2 * DAY => format!("{} h", seconds / HOUR),
        _ if seconds < 2 * YEAR => format!("{} d", seconds / DAY),
        _ => format!("{} y", seconds / YEAR),
    }
}

/// How long before `now` something came.
pub fn age(time: jiff::Timestamp, now: jiff::Timestamp) -> String {
    span_of_time(now.as_second() - time.as_second())
}

/// The first `most` characters, and an ellipsis when there were more.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// One line that is only text: no escape code, line break or bidirectional mark can act on a terminal.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(acts_on_terminal) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().map(made_inert).collect())
}

/// Control codes, line separators and the marks that change the direction of writing.
#[inline]
fn acts_on_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn made_inert(c: char) -> char {
    match c {
        '\n' | '\r' | '\t' => ' ',
        '\x1B' => '␛',
        c if acts_on_terminal(c) => '\u{FFFD}',
        c => c,
    }
}

pub fn capitalised(text: &str) -> String {
    let mut own = String::new();
    push_capitalised(&mut own, text);
    own
}

pub(super) fn push_capitalised(text: &mut String, more: &str) {
    let mut chars = more.chars();
    text.extend(chars.next().into_iter().flat_map(char::to_uppercase));
    text.push_str(chars.as_str());
}

/// Such as `a, b and c`, where `joiner` is `and`.
pub fn listed(parts: &[String], joiner: &str) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {joiner} {last}", others.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([count(0), count(999), count(5_000_000_000)], ["0", "999", "5,000,000,000"]);
        assert_eq!([amount(0.04), amount(13.38), amount(1242.6)], ["0", "13.4", "1,243"]);
        assert_eq!([percent(0.05), percent(0.0218), percent(0.00004)], ["5%", "2.2%", "0.004%"]);
        assert_eq!(bound(0.050339), "5.1%");
        assert_eq!([-5, 1799, 90_000, 200_000, 1 << 27].map(span_of_time), ["0 s", "29 min", "25 h", "2 d", "4 y"]);
    }

    #[test]
    fn a_number_is_rounded_as_the_standard_library_rounds_it() {
        assert_eq!(
            [rounded(-0.0, 2), rounded(-0.004, 2), rounded(12.5, 4), rounded(100.0, 0)],
            ["0", "0", "12.5", "100"]
        );
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let number = f64::from(random.i32(..)) / 10_f64.powi(random.i32(-3..13));
            let decimals = random.usize(..7);
            let text = rounded(number, decimals);
            let expected = format!("{number:.decimals$}");
            assert_eq!(text.parse::<f64>(), expected.parse::<f64>(), "{number} to {decimals} decimals");
            assert!(text.len() <= expected.len(), "{text} for {expected}");
            let mut bar = String::new();
            push_bar(&mut bar, number);
            assert_eq!(bar, Bar::At(number).to_string());
        }
    }

    #[test]
    fn text_cannot_act_on_a_terminal() {
        assert_eq!(inert("a\x1B[2J\u{9B}\u{202E}b\nc"), "a␛[2J\u{FFFD}\u{FFFD}b c");
    }
}
