//! How a cell becomes the key under which its points are listed. Fitting, scoring and SQL share these rules.

use std::borrow::Cow;

use cutline_core::queue::Cell;
use cutline_core::queue::condition::is_error;

use super::reading::ReadingRules;

/// Between the two values of a pair.
pub const PAIR_JOINER: &str = " & ";
/// What stands between the entries of a list, whether it is written as JSON or as delimited text.
pub const LIST_MARKS: [char; 7] = [',', ';', '|', '[', ']', '"', '\''];
/// What stands between the parts of a path, an address or a name.
pub const PART_MARKS: [char; 14] = [',', '/', '\\', '.', '_', '-', ':', '@', ' ', '?', '=', '&', '#', '$'];
/// Letters that lower case alone does not bring together, each with the letter that stands for it: the final sigma,
/// and Turkish's two further forms of i.
pub const SECOND_FORMS: [(char, char); 3] = [('ς', 'σ'), ('ı', 'i'), ('İ', 'i')];
/// What a data frame writes in place of a missing value, in lower case.
pub const MISSING_MARKS: [&str; 3] = ["<na>", "nan", "nat"];

/// A category as every export of it agrees: `TRUE` is `true`, `7.0` is `7`, and `null` is blank.
#[inline]
pub fn category(cell: Cell<'_>, rules: ReadingRules) -> Cow<'_, str> {
    let text = match cell.text() {
        // The words for a blank are short, and most values end in a digit or are longer.
        Cow::Borrowed(text) if !text.ends_with(|c: char| c.is_ascii_digit()) && text.len() < 8 && cell.is_absent() => {
            ""
        }
        Cow::Borrowed(text) => text,
        number => return number,
    };
    let text = text.strip_suffix(".0").filter(|whole| is_digits(whole)).unwrap_or(text);
    if rules != ReadingRules::One && !text.is_ascii() {
        return text.chars().map(first_form).flat_map(char::to_lowercase).collect();
    }
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) { text.to_ascii_lowercase().into() } else { text.into() }
}

fn first_form(letter: char) -> char {
    SECOND_FORMS.iter().find(|(second, _)| *second == letter).map_or(letter, |(_, first)| *first)
}

#[inline]
fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether [`category`] makes a blank of the cell.
#[inline]
pub(crate) fn is_blank(cell: Cell) -> bool {
    matches!(cell, Cell::Text(_)) && cell.text().len() < 8 && cell.is_absent()
}

/// Whether the cell stands in for a value that was lost: a spreadsheet's error, or one of [`MISSING_MARKS`].
#[inline]
pub(crate) fn is_lost(cell: Cell) -> bool {
    let Cell::Text(text) = cell else { return false };
    let text = text.trim();
    let may_be_error = text.starts_with('#') || text.as_bytes().get(3) == Some(&b':');
    MISSING_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
        || may_be_error && is_error(&text.to_ascii_lowercase())
}

/// The entries of a list that has been through [`category`].
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    split_at(list, &LIST_MARKS)
}

/// What stands between the `marks` in a value that has been through [`category`].
pub(crate) fn split_at<'a>(value: &'a str, marks: &'static [char]) -> impl Iterator<Item = &'a str> {
    value.split(marks).map(|entry| entry.trim_matches(' ')).filter(|entry| !entry.is_empty())
}

/// Which of the ranges that ascending `edges` make holds a number. An edge begins its range.
pub(crate) fn range_of(edges: &[f64], number: f64) -> usize {
    edges.partition_point(|&edge| edge <= number)
}

/// The name of each range, lowest first.
pub(crate) fn range_names(edges: &[f64]) -> Vec<String> {
    let (Some(first), Some(last)) = (edges.first(), edges.last()) else { return Vec::new() };
    let mut names = vec![format!("under {first}")];
    names.extend(edges.windows(2).map(|ends| format!("{} to under {}", ends[0], ends[1])));
    names.push(format!("{last} and over"));
    names
}

/// A listed value, short enough for a table.
pub fn shown(value: &str) -> String {
    match value.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None if value.is_empty() => "(no value)".to_owned(),
        None if value.starts_with(PAIR_JOINER) || value.ends_with(PAIR_JOINER) => {
            value.splitn(2, PAIR_JOINER).map(shown).collect::<Vec<_>>().join(PAIR_JOINER)
        }
        None => value.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn latest(cell: Cell<'_>) -> Cow<'_, str> {
        category(cell, ReadingRules::LATEST)
    }

    #[test]
    fn every_spelling_of_a_category_is_one() {
        assert!(Cell::ABSENT_WORDS.iter().all(|word| latest(Cell::Text(&word.to_uppercase())).is_empty()));
        assert_eq!(
            [Cell::Text(" 7.0"), Cell::Number(7.0), Cell::Text("TRUE"), Cell::Text("v7.0")].map(latest),
            ["7", "7", "true", "v7.0"]
        );
    }

    #[test]
    fn only_the_first_rules_tell_capitals_apart_outside_ascii() {
        assert_eq!(latest(Cell::Text("ÜBER ΟΔΟΣ СБОЙ İPTAL")), latest(Cell::Text("über οδος сбой iptal")));
        assert_eq!(category(Cell::Text("ÜBER"), ReadingRules::One), "Über");
    }
}
