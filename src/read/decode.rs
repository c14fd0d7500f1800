//! Turns a table of cells into the columns of a queue, noting what could not be read.

use std::borrow::Cow;

use color_eyre::eyre::Result;
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::batch::{Batch, mark_of};
use super::clues::Clues;
use super::problems::{Problem, Problems};
use super::times::TimeReader;
use super::words::Words;
use super::{Mapping, limits};
use crate::queue::identity::fingerprint;
use crate::queue::{Cell, DecimalMark, Level, Marks, Reading, Role, Roles, Table, Time, Truth, Verdict};

pub struct Decoded {
    pub batch: Batch,
    /// A hash of each item's group, or `None` when it stands alone.
    pub groups: Vec<Option<u64>>,
    pub problems: Problems,
    pub clues: Clues,
    /// The roles that have a value in some row.
    pub filled: Vec<Role>,
}

pub struct Decoder<'a> {
    pub words: Words,
    roles: Vec<Role>,
    /// The fields that [`Decoder::decode`] expects in its table.
    pub fields: Vec<String>,
    mapping: &'a Mapping,
    zone: &'a TimeZone,
}

impl<'a> Decoder<'a> {
    pub fn new(mapping: &'a Mapping, roles: &Roles, zone: &'a TimeZone) -> Result<Decoder<'a>> {
        let held = roles.iter().filter(|(role, _)| !matches!(role, Role::Id | Role::Title | Role::Reason));
        let (roles, fields) = held.map(|(role, field)| (*role, field.clone())).unzip();
        Ok(Decoder { words: Words::new(mapping)?, roles, fields, mapping, zone })
    }

    /// The rows that stand for no item.
    pub fn weightless_rows(&self, table: &Table) -> Vec<usize> {
        let weights =
            self.roles.iter().position(|&role| role == Role::Weight).map_or(&[][..], |index| &table.columns[index]);
        (0..weights.len()).filter(|&row| weights[row].number() == Reading::Value(0.0)).collect()
    }

    pub fn decode(&self, table: &Table) -> Decoded {
        let mut notes = Notes { marks: vec![Marks::NONE; table.len], problems: Problems::default(), table };
        for &row in &table.broken {
            notes.marks[row] = Marks::BROKEN;
            notes.problems.note(Problem::Broken, row, Cell::MISSING);
        }
        let mut batch = Batch { truth: vec![Truth::Unlabelled; table.len], ..Batch::default() };
        let (mut groups, mut clues) = (Vec::new(), Clues::default());
        let mut filled = Vec::new();
        for (&role, cells) in self.roles.iter().zip(&table.columns) {
            filled.extend(cells.iter().any(|cell| !cell.is_blank()).then_some(role));
            match role {
                Role::Severity => {
                    batch.severity =
                        notes.read(role, cells, Level::UNKNOWN, remembering(|cell| self.words.level(cell)));
                    let unknown = (0..table.len).filter(|&row| batch.severity[row] == Level::UNKNOWN);
                    for row in unknown.filter(|&row| cells[row].number().value().is_some()) {
                        notes.problems.note(Problem::NumericSeverity, row, cells[row]);
                    }
                }
                Role::Verdict => {
                    batch.verdict =
                        notes.read(role, cells, Verdict::Missing, remembering(|cell| self.words.verdict(cell)));
                }
                Role::Truth => {
                    batch.truth =
                        notes.read(role, cells, Truth::Unlabelled, remembering(|cell| self.words.truth(cell)));
                }
                Role::Confidence => {
                    batch.confidence =
                        notes.read(role, cells, f64::NAN, |row, cell| self.confidence(row, cell, &mut clues));
                }
                Role::Score => {
                    batch.score = notes.read(role, cells, f64::NAN, |row, cell| self.score(row, cell, &mut clues))
                }
                Role::Time => batch.time = self.times(cells, &mut notes, &mut clues),
                Role::Weight => {
                    batch.weight =
                        notes.read(role, cells, 1, |row, cell| weight(self.number(role, row, cell, &mut clues)))
                }
                Role::Group => groups = cells.iter().copied().map(fingerprint).collect(),
                Role::Id | Role::Title | Role::Reason => {}
            }
        }
        batch.marks = notes.marks;
        Decoded { batch, groups, problems: notes.problems, clues, filled }
    }

    #[inline]
    fn number(&self, role: Role, row: usize, cell: Cell, clues: &mut Clues) -> Reading<f64> {
        let Cell::Text(text) = cell else { return cell.number() };
        if let Some(fraction) = short_fraction(text) {
            clues.decimal.point = true;
            return Reading::Value(fraction);
        }
        match fast_float2::parse::<f64, _>(text) {
            Ok(number) if number.is_finite() && !may_group_thousands(text, number) => {
                clues.decimal.point = clues.decimal.point || text.contains('.');
                Reading::Value(number + 0.0)
            }
            Ok(number) if number.is_finite() && self.mapping.decimal != Some(DecimalMark::Comma) => {
                clues.decimal.doubtful_point.get_or_insert((row, role));
                Reading::Value(number)
            }
            _ => self.typed_number(role, row, cell, clues),
        }
    }

    #[cold]
    fn typed_number(&self, role: Role, row: usize, cell: Cell, clues: &mut Clues) -> Reading<f64> {
        let clues = &mut clues.decimal;
        let (point, comma) = match [DecimalMark::Point, DecimalMark::Comma].map(|mark| cell.number_with(mark)) {
            [Some(point), Some(comma)] if point != comma => (point, comma),
            [point, comma] => {
                clues.point |= point.is_some() && comma.is_none();
                clues.comma |= comma.is_some() && point.is_none();
                return point.or(comma).map_or_else(|| cell.number(), Reading::Value);
            }
        };
        let has_comma = cell.text().contains(',');
        if has_comma { &mut clues.doubtful_comma } else { &mut clues.doubtful_point }.get_or_insert((row, role));
        match self.mapping.decimal {
            Some(DecimalMark::Comma) => Reading::Value(comma),
            None if has_comma => Reading::Unreadable,
            _ => Reading::Value(point),
        }
    }

    #[inline]
    fn score(&self, row: usize, cell: Cell, clues: &mut Clues) -> Reading<f64> {
        let number = self.number(Role::Score, row, cell, clues);
        match number {
            Reading::Value(_) if has_percent_sign(cell) => _ = clues.score_with_percent_sign.get_or_insert((row, ())),
            Reading::Value(score) if score > 1.0 => _ = clues.bare_score_over_one.get_or_insert((row, ())),
            _ => {}
        }
        number
    }

    #[inline]
    fn confidence(&self, row: usize, cell: Cell, clues: &mut Clues) -> Reading<f64> {
        let number = self.number(Role::Confidence, row, cell, clues);
        let Reading::Value(mut value) = number else { return number };
        if has_percent_sign(cell) {
            clues.percentage.get_or_insert((row, (value * 1e6).round() / 1e4));
        } else {
            if value > 1.0 && value <= 100.0 {
                clues.percentage.get_or_insert((row, value));
            } else if clues.fraction.is_none() && value > 0.0 && value < 1.0 {
                clues.fraction = Some((row, value));
            }
            if self.mapping.scale == Some(100) {
                value = Cell::fraction_of_percent(value);
            }
        }
        if (0.0..=1.0).contains(&value) { Reading::Value(value) } else { Reading::Unreadable }
    }

    fn times(&self, cells: &[Cell], notes: &mut Notes, clues: &mut Clues) -> Vec<Time> {
        let mut reader = TimeReader::new(self.zone, self.mapping.date_order);
        let mut ambiguous = Vec::new();
        let times = notes.read(Role::Time, cells, Time::UNKNOWN, |row, cell| {
            let time = reader.read(cell);
            if std::mem::take(&mut reader.ambiguous) {
                ambiguous.push(row);
            }
            time
        });
        ambiguous.into_iter().for_each(|row| notes.problems.note(Problem::AmbiguousDate, row, cells[row]));
        clues.time = reader.clues;
        times
    }
}

#[inline]
fn has_percent_sign(cell: Cell) -> bool {
    matches!(cell, Cell::Text(text) if text.trim_ascii_end().ends_with('%'))
}

/// Such as `0.9312`, which is nearly every confidence. Dividing two exact floats rounds as parsing does.
#[inline]
fn short_fraction(text: &str) -> Option<f64> {
    const UNITS: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    let digits = text.as_bytes().strip_prefix(b"0.").filter(|digits| (1..UNITS.len()).contains(&digits.len()))?;
    let add = |sum: u32, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + u32::from(digit - b'0'));
    Some(f64::from(digits.iter().try_fold(0, add)?) / UNITS[digits.len()])
}

/// Such as `1.234`.
#[inline]
fn may_group_thousands(text: &str, number: f64) -> bool {
    (1.0..1000.0).contains(&number.abs()) && matches!(text.as_bytes(), [.., b'.', _, _, _])
}

fn weight(number: Reading<f64>) -> Reading<u64> {
    match number {
        Reading::Value(count) if count.fract() == 0.0 && (0.0..=limits::WEIGHT).contains(&count) => {
            Reading::Value(count as u64)
        }
        Reading::Missing => Reading::Missing,
        _ => Reading::Unreadable,
    }
}

/// Compares short words in place, since a call to `memcmp` would take longer than the comparison.
#[inline]
fn is_same_word(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            2..4 => a.first_chunk::<2>() == b.first_chunk() && a.last() == b.last(),
            4..=8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            _ => a == b,
        }
}

/// A column of words holds few distinct ones, so each is looked up once.
fn remembering<'a, T: Copy>(meaning: impl Fn(Cell) -> T) -> impl FnMut(usize, Cell<'a>) -> T {
    const SLOTS: usize = 64;
    let mut recent: [Option<(Cell, T)>; SLOTS] = [None; SLOTS];
    let mut all: HashMap<Cow<str>, T> = HashMap::default();
    move |_, cell| {
        let slot = match cell {
            Cell::Text(text) => {
                let byte = |byte: Option<&u8>| usize::from(byte.copied().unwrap_or(0));
                text.len() + byte(text.as_bytes().first()) * 3 + byte(text.as_bytes().last()) * 5
            }
            Cell::Number(number) => number as usize,
        } % SLOTS;
        match (recent[slot], cell) {
            // Parquet's dictionaries give the very same text again.
            (Some((Cell::Text(known), value)), Cell::Text(text)) if std::ptr::eq(known, text) => value,
            (Some((Cell::Text(known), value)), Cell::Text(text)) if is_same_word(known, text) => value,
            (Some((Cell::Number(known), value)), Cell::Number(number)) if known == number => value,
            _ => {
                let value = *all.entry(cell.text()).or_insert_with(|| meaning(cell));
                recent[slot] = Some((cell, value));
                value
            }
        }
    }
}

struct Notes<'t> {
    marks: Vec<Marks>,
    problems: Problems,
    table: &'t Table<'t>,
}

impl Notes<'_> {
    #[inline]
    fn read<'a, T: Copy>(
        &mut self,
        role: Role,
        cells: &[Cell<'a>],
        fallback: T,
        mut read: impl FnMut(usize, Cell<'a>) -> Reading<T>,
    ) -> Vec<T> {
        let value = |(row, &cell): (usize, &Cell<'a>)| match read(row, cell) {
            Reading::Value(value) => value,
            Reading::Missing if role == Role::Truth => fallback,
            reading => {
                self.note(role, row, cell, matches!(reading, Reading::Missing));
                fallback
            }
        };
        cells.iter().enumerate().map(value).collect()
    }

    #[cold]
    fn note(&mut self, role: Role, row: usize, cell: Cell, missing: bool) {
        if self.table.broken.binary_search(&row).is_ok() {
            return;
        }
        if role != Role::Time || !missing {
            self.marks[row] = self.marks[row].with(mark_of(role));
        }
        self.problems.note(if missing { Problem::Missing(role) } else { Problem::Unreadable(role) }, row, cell);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn a_short_fraction_is_what_parsing_gives(text in "0\\.[0-9]{1,8}") {
            prop_assert_eq!(short_fraction(&text), text.parse().ok());
            prop_assert_eq!(short_fraction(&format!("{text}%")), None);
        }

        #[test]
        fn words_differ_wherever_a_letter_does(word in "[a-z]{1,12}", at: usize) {
            let (mut other, at) = (word.clone(), at % word.len());
            prop_assert!(is_same_word(&word, &other));
            other.replace_range(at..=at, "_");
            prop_assert!(!is_same_word(&word, &other));
        }
    }
}
