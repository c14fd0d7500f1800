//! Turns a table of cells into the columns of a queue, noting what could not be read.

pub mod batch;
pub mod notation;
pub mod problems;
pub mod times;
mod zone_names;

use std::borrow::Cow;
use std::cell::RefCell;

use color_eyre::eyre::Result;
use foldhash::HashMap;
use jiff::tz::TimeZone;

use self::batch::{Batch, mark_of};
use self::notation::Notation;
use self::problems::{Problem, Problems};
use self::times::TimeReader;
use super::limits;
use super::mapping::{Mapping, Words};
use crate::queue::condition::Condition;
use crate::queue::identity::fingerprint;
use crate::queue::{Cell, DecimalMark, Level, Marks, Reading, Role, Roles, Table, Time, Truth, Verdict, usual_level};

pub struct Decoded {
    pub batch: Batch,
    /// A hash of each item's group, or `None` when it stands alone.
    pub groups: Vec<Option<u64>>,
    pub problems: Problems,
    pub notation: Notation,
    /// The roles that have a value in some row.
    pub filled: Vec<Role>,
    /// Severities that the mapping does not know, and other tools use.
    pub usual_levels: Vec<String>,
}

pub struct Decoder<'a> {
    pub words: Words,
    roles: Vec<Role>,
    /// The fields that [`Decoder::decode`] expects in its table.
    pub fields: Vec<String>,
    /// Each with its column.
    fallbacks: Vec<(Role, usize)>,
    /// With the first of its columns.
    unconfirmed: Option<(Condition, usize)>,
    mapping: &'a Mapping,
    zone: &'a TimeZone,
}

impl<'a> Decoder<'a> {
    pub fn new(mapping: &'a Mapping, roles: &Roles, known: &[String], zone: &'a TimeZone) -> Result<Decoder<'a>> {
        let held = roles.iter().filter(|(role, _)| !matches!(role, Role::Id | Role::Title | Role::Reason));
        let (roles, mut fields): (Vec<Role>, Vec<String>) = held.map(|(role, field)| (*role, field.clone())).unzip();
        let mut fallbacks = Vec::new();
        for &role in &roles {
            for field in mapping.fallbacks(role, known) {
                fallbacks.push((role, fields.len()));
                fields.push(field);
            }
        }
        let unconfirmed = mapping.condition("unconfirmed", &mapping.unconfirmed, known)?.map(|(condition, own)| {
            let first = fields.len();
            fields.extend(own);
            (condition, first)
        });
        Ok(Decoder { words: Words::new(mapping)?, roles, fields, fallbacks, unconfirmed, mapping, zone })
    }

    /// A role's cells, with the blank ones filled from its fallbacks. Those may hold other things than labels.
    fn cells<'t, 'c>(&self, role: Role, own: &'t [Cell<'c>], table: &Table<'c>) -> Cow<'t, [Cell<'c>]> {
        let mut cells = Cow::Borrowed(own);
        for (_, column) in self.fallbacks.iter().filter(|(other, _)| *other == role) {
            for (cell, &other) in cells.to_mut().iter_mut().zip(&table.columns[*column]) {
                if cell.is_absent()
                    && !other.is_blank()
                    && (role != Role::Truth || self.words.truth(other).value().is_some())
                {
                    *cell = other;
                }
            }
        }
        cells
    }

    fn truths(&self, cells: &[Cell], table: &Table, faults: &mut Faults) -> Vec<Truth> {
        let mut truths = faults.read(Role::Truth, cells, Truth::Unlabelled, remembering(|cell| self.words.truth(cell)));
        if let Some((condition, first)) = &self.unconfirmed {
            for (row, truth) in truths.iter_mut().enumerate().filter(|(_, truth)| **truth == Truth::Benign) {
                if condition.holds(&|field| table.columns[first + field][row]) {
                    *truth = Truth::Unlabelled;
                }
            }
        }
        truths
    }

    /// The rows that stand for no item.
    pub fn weightless_rows(&self, table: &Table) -> Vec<usize> {
        let weights =
            self.roles.iter().position(|&role| role == Role::Weight).map_or(&[][..], |index| &table.columns[index]);
        (0..weights.len()).filter(|&row| weights[row].number() == Reading::Value(0.0)).collect()
    }

    pub fn decode(&self, table: &Table) -> Decoded {
        let mut faults = Faults { marks: vec![Marks::NONE; table.len], problems: Problems::default(), table };
        for &row in &table.broken {
            faults.marks[row] = Marks::BROKEN;
            faults.problems.note(Problem::Broken, row, Cell::MISSING);
        }
        let mut batch = Batch { truth: vec![Truth::Unlabelled; table.len], ..Batch::default() };
        let (mut groups, mut notation) = (Vec::new(), Notation::default());
        let (mut filled, usual_levels) = (Vec::new(), RefCell::new(Vec::new()));
        for (&role, cells) in self.roles.iter().zip(&table.columns) {
            let cells = &*self.cells(role, cells, table);
            filled.extend(cells.iter().any(|cell| !cell.is_blank()).then_some(role));
            match role {
                Role::Severity => {
                    let level = |cell: Cell| {
                        let level = self.words.level(cell);
                        if level == Reading::Unreadable && usual_level(&cell.inner_text()).is_some() {
                            usual_levels.borrow_mut().push(cell.inner_text().into_owned());
                        }
                        level
                    };
                    batch.severity = faults.read(role, cells, Level::UNKNOWN, remembering(level));
                    let unknown = (0..table.len).filter(|&row| batch.severity[row] == Level::UNKNOWN);
                    for row in unknown.filter(|&row| cells[row].number().value().is_some()) {
                        faults.problems.note(Problem::NumericSeverity, row, cells[row]);
                    }
                }
                Role::Verdict => {
                    batch.verdict =
                        faults.read(role, cells, Verdict::Missing, remembering(|cell| self.words.verdict(cell)));
                }
                Role::Truth => batch.truth = self.truths(cells, table, &mut faults),
                Role::Confidence => {
                    batch.confidence =
                        faults.read(role, cells, f64::NAN, |row, cell| self.confidence(row, cell, &mut notation));
                }
                Role::Score => {
                    batch.score = faults.read(role, cells, f64::NAN, |row, cell| self.score(row, cell, &mut notation))
                }
                Role::Time => batch.time = self.times(cells, &mut faults, &mut notation),
                Role::Weight => {
                    batch.weight =
                        faults.read(role, cells, 1, |row, cell| weight(self.number(role, row, cell, &mut notation)))
                }
                Role::Group => groups = cells.iter().copied().map(fingerprint).collect(),
                Role::Id | Role::Title | Role::Reason => {}
            }
        }
        batch.marks = faults.marks;
        Decoded { batch, groups, problems: faults.problems, notation, filled, usual_levels: usual_levels.into_inner() }
    }

    #[inline]
    fn number(&self, role: Role, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let Cell::Text(text) = cell else { return cell.number() };
        if let Some(fraction) = short_fraction(text) {
            notation.decimal.point = true;
            return Reading::Value(fraction);
        }
        match fast_float2::parse::<f64, _>(text) {
            Ok(number) if number.is_finite() && !may_group_thousands(text, number) => {
                notation.decimal.point = notation.decimal.point || text.contains('.');
                Reading::Value(number + 0.0)
            }
            Ok(number) if number.is_finite() && self.mapping.decimal != Some(DecimalMark::Comma) => {
                notation.decimal.doubtful_point.get_or_insert((row, role));
                Reading::Value(number)
            }
            _ => self.typed_number(role, row, cell, notation),
        }
    }

    #[cold]
    fn typed_number(&self, role: Role, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let (point, comma) = match notation.decimal.observe(cell, (row, role)) {
            [Some(point), Some(comma)] if point != comma => (point, comma),
            [point, comma] => return point.or(comma).map_or_else(|| cell.number(), Reading::Value),
        };
        match self.mapping.decimal {
            Some(DecimalMark::Comma) => Reading::Value(comma),
            None if cell.text().contains(',') => Reading::Unreadable,
            _ => Reading::Value(point),
        }
    }

    #[inline]
    fn score(&self, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let number = self.number(Role::Score, row, cell, notation);
        match number {
            Reading::Value(_) if has_percent_sign(cell) => {
                _ = notation.score_with_percent_sign.get_or_insert((row, ()))
            }
            Reading::Value(score) if score > 1.0 => _ = notation.bare_score_over_one.get_or_insert((row, ())),
            _ => {}
        }
        number
    }

    #[inline]
    fn confidence(&self, row: usize, cell: Cell, notation: &mut Notation) -> Reading<f64> {
        let number = self.number(Role::Confidence, row, cell, notation);
        let Reading::Value(mut value) = number else { return number };
        if has_percent_sign(cell) {
            notation.percentage.get_or_insert((row, (value * 1e6).round() / 1e4));
        } else {
            notation.bare_confidence_from_one |= value >= 1.0;
            if value > 1.0 && value <= 100.0 {
                notation.percentage.get_or_insert((row, value));
            } else if notation.fraction.is_none() && value > 0.0 && value < 1.0 {
                notation.fraction = Some((row, value));
            }
            if self.mapping.scale == Some(100) {
                value = Cell::fraction_of_percent(value);
            }
        }
        if (0.0..=1.0).contains(&value) { Reading::Value(value) } else { Reading::Unreadable }
    }

    fn times(&self, cells: &[Cell], faults: &mut Faults, notation: &mut Notation) -> Vec<Time> {
        let mut reader =
            TimeReader::new(self.zone, self.mapping.date_order).with_format(self.mapping.time_format.as_deref());
        let mut ambiguous = Vec::new();
        let times = faults.read(Role::Time, cells, Time::UNKNOWN, |row, cell| {
            let time = reader.read(cell);
            if std::mem::take(&mut reader.ambiguous) {
                ambiguous.push(row);
            }
            time
        });
        ambiguous.into_iter().for_each(|row| faults.problems.note(Problem::AmbiguousDate, row, cells[row]));
        notation.time = reader.notation;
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

struct Faults<'t> {
    marks: Vec<Marks>,
    problems: Problems,
    table: &'t Table<'t>,
}

impl Faults<'_> {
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
