//! Turns a table of cells into the columns of a queue, noting what could not be read.

pub(crate) mod batch;
mod dictionary;
pub(crate) mod notation;
mod numbers;
pub(crate) mod problems;
mod rivals;
mod word_cache;

use std::borrow::Cow;
use std::cell::RefCell;
use std::mem::discriminant;

use bumpalo::Bump;
use cutline_core::mapping::{Mapping, Words};
use cutline_core::queue::condition::Condition;
use cutline_core::queue::identity::{NO_ID, fingerprint};
use cutline_core::queue::times::TimeReader;
use cutline_core::queue::{Cell, Level, Marks, Reading, Role, Roles, Table, Time, Truth, Verdict, usual_level};
use eyre::Result;
use jiff::tz::TimeZone;

use self::batch::{Batch, mark_of};
use self::dictionary::by_entry;
use self::notation::Notation;
use self::numbers::{plain_fraction, weight};
use self::problems::{Problem, Problems};
use self::rivals::{Judge, Rivals};
use self::word_cache::WordCache;
use super::mapping::write_backs;

pub(crate) struct Decoded {
    pub batch: Batch,
    /// A hash of each item's group, or `None` when it stands alone.
    pub groups: Vec<Option<u64>>,
    pub problems: Problems,
    pub notation: Notation,
    /// The roles that have a value in some row.
    pub filled: Vec<Role>,
    /// Severities that the mapping does not know, and other tools use.
    pub(crate) usual_levels: Vec<String>,
}

pub(crate) struct Decoder<'a> {
    pub words: Words,
    roles: Vec<Role>,
    /// The fields that [`Decoder::decode`] expects in its table.
    pub fields: Vec<String>,
    /// Each with its column.
    fallbacks: Vec<(Role, usize)>,
    rivals: Vec<Rivals>,
    /// With the first of its columns.
    unconfirmed: Option<(Condition, usize)>,
    write_backs: Vec<(Condition, usize)>,
    mapping: &'a Mapping,
    zone: &'a TimeZone,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(
        mapping: &'a Mapping,
        roles: &Roles,
        known: &[String],
        zone: &'a TimeZone,
    ) -> Result<Decoder<'a>> {
        // Ids are wanted to count each incident once, and without labels there are seldom any to count.
        let is_held = |role: Role| match role {
            Role::Id => roles.contains_key(&Role::Truth),
            _ => !matches!(role, Role::Title | Role::Reason | Role::Rule),
        };
        let held = roles.iter().filter(|(role, _)| is_held(**role));
        let (roles, mut fields): (Vec<Role>, Vec<String>) = held.map(|(role, field)| (*role, field.clone())).unzip();
        let mut fallbacks = Vec::new();
        for &role in &roles {
            for field in mapping.fallbacks(role, known) {
                fallbacks.push((role, fields.len()));
                fields.push(field);
            }
        }
        let mut rivals = Vec::new();
        for (column, &role) in roles.iter().enumerate() {
            rivals.extend(Rivals::find(role, &fields[column].clone(), mapping, known, &mut fields));
        }
        let truth = roles.iter().position(|&role| role == Role::Truth);
        let signs = truth.map(|column| write_backs::conditions(&fields[column])).unwrap_or_default();
        let mut placed = |(condition, own): (Condition, Vec<String>)| {
            let first = fields.len();
            fields.extend(own);
            (condition, first)
        };
        let unconfirmed = mapping.condition("unconfirmed", &mapping.unconfirmed, known)?.map(&mut placed);
        let write_backs = signs.into_iter().map(placed).collect();
        Ok(Decoder {
            words: Words::new(mapping)?,
            roles,
            fields,
            fallbacks,
            rivals,
            unconfirmed,
            write_backs,
            mapping,
            zone,
        })
    }

    /// A role's cells, with the blank ones filled from its fallbacks. Those may hold other things than labels.
    fn cells<'t, 'c>(
        &self,
        role: Role,
        own: &'t [Cell<'c>],
        table: &Table<'c>,
        arena: &'c Bump,
    ) -> Cow<'t, [Cell<'c>]> {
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
        if let Some(rivals) = self.rivals.iter().find(|rivals| rivals.role == role) {
            rivals.settle(cells.to_mut(), table, &Judge { words: &self.words, mapping: self.mapping }, arena);
        }
        cells
    }

    fn truths(&self, cells: &[Cell], entries: Option<&[u32]>, table: &Table, faults: &mut Faults) -> Vec<Truth> {
        let mut truths =
            faults.read_words(Role::Truth, cells, entries, Truth::Unlabelled, |cell| self.words.truth(cell));
        for (condition, first) in &self.write_backs {
            for (row, truth) in truths.iter_mut().enumerate().filter(|(_, truth)| **truth != Truth::Unlabelled) {
                if condition.holds(&|field| table.columns[first + field][row]) {
                    *truth = Truth::Unlabelled;
                }
            }
        }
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
    pub(crate) fn weightless_rows(&self, table: &Table) -> Vec<usize> {
        let weights =
            self.roles.iter().position(|&role| role == Role::Weight).map_or(&[][..], |index| &table.columns[index]);
        (0..weights.len()).filter(|&row| weights[row].number() == Reading::Value(0.0)).collect()
    }

    pub(crate) fn decode(&self, table: &Table) -> Decoded {
        let mut faults = Faults { marks: vec![Marks::NONE; table.len], problems: Problems::default(), table };
        for &row in &table.broken {
            faults.marks[row] = Marks::BROKEN;
            faults.problems.note(Problem::Broken, row, Cell::MISSING);
        }
        let mut batch = Batch { truth: vec![Truth::Unlabelled; table.len], ..Batch::default() };
        let mut groups = Vec::new();
        let mut notation = Notation::default();
        let mut filled = Vec::new();
        let usual_levels = RefCell::new(Vec::new());
        let arena = Bump::new();
        for (column, (&role, cells)) in self.roles.iter().zip(&table.columns).enumerate() {
            let cells = self.cells(role, cells, table, &arena);
            let entries = table.entries.get(column).filter(|_| matches!(cells, Cow::Borrowed(_)));
            let cells = &*cells;
            let entries = entries.and_then(Option::as_deref);
            filled.extend((role != Role::Id && cells.iter().any(|cell| !cell.is_blank())).then_some(role));
            match role {
                Role::Severity => {
                    let level = |cell: Cell| {
                        let level = self.words.level(cell);
                        if level == Reading::Unreadable && usual_level(&cell.inner_text()).is_some() {
                            usual_levels.borrow_mut().push(cell.inner_text().into_owned());
                        }
                        level
                    };
                    batch.severity = faults.read_words(role, cells, entries, Level::UNKNOWN, level);
                    let has_unknown = batch.severity.iter().fold(false, |any, &level| any | (level == Level::UNKNOWN));
                    let rows = if has_unknown { 0..table.len } else { 0..0 };
                    let unknown = rows.filter(|&row| batch.severity[row] == Level::UNKNOWN);
                    for row in unknown.filter(|&row| cells[row].number().value().is_some()) {
                        faults.problems.note(Problem::NumericSeverity, row, cells[row]);
                    }
                }
                Role::Verdict => {
                    batch.verdict =
                        faults.read_words(role, cells, entries, Verdict::Missing, |cell| self.words.verdict(cell));
                }
                Role::Truth => {
                    batch.truth = self.truths(cells, entries, table, &mut faults);
                    batch.unsure_rows = unsure_rows(cells, &batch.truth);
                }
                Role::Confidence => batch.confidence = self.confidences(cells, &mut faults, &mut notation),
                Role::Score => {
                    batch.score = faults.read(role, cells, f64::NAN, |row, cell| self.score(row, cell, &mut notation))
                }
                Role::Time => batch.time = self.times(cells, entries, &mut faults, &mut notation),
                Role::Weight => {
                    batch.weight =
                        faults.read(role, cells, 1, |row, cell| weight(self.number(role, row, cell, &mut notation)))
                }
                Role::Group => groups = cells.iter().copied().map(fingerprint).collect(),
                Role::Id => batch.ids = cells.iter().map(|&id| fingerprint(id).unwrap_or(NO_ID)).collect(),
                Role::Title | Role::Reason | Role::Rule => {}
            }
        }
        batch.marks = faults.marks;
        Decoded { batch, groups, problems: faults.problems, notation, filled, usual_levels: usual_levels.into_inner() }
    }

    fn confidences(&self, cells: &[Cell], faults: &mut Faults, notation: &mut Notation) -> Vec<f64> {
        // A plain fraction tells nothing of how the column is written, once one of its kind has been noted.
        let mut noted = None;
        faults.read(Role::Confidence, cells, f64::NAN, move |row, cell| match plain_fraction(cell) {
            Some(fraction) if noted == Some(discriminant(&cell)) => Reading::Value(fraction),
            fraction => {
                noted = fraction.filter(|_| self.mapping.scale != Some(100)).map(|_| discriminant(&cell));
                self.confidence(row, cell, notation)
            }
        })
    }

    fn times(
        &self,
        cells: &[Cell],
        entries: Option<&[u32]>,
        faults: &mut Faults,
        notation: &mut Notation,
    ) -> Vec<Time> {
        let mut reader =
            TimeReader::new(self.zone, self.mapping.date_order).with_format(self.mapping.time_format.as_deref());
        let unremarkable = |cell: Cell| reader.read(cell).value().filter(|_| !reader.ambiguous);
        if let Some(times) = entries.and_then(|entries| by_entry(cells, entries, Time::UNKNOWN, unremarkable)) {
            notation.time = reader.notation;
            return times;
        }
        reader.ambiguous = false;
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

struct Faults<'t> {
    marks: Vec<Marks>,
    problems: Problems,
    table: &'t Table<'t>,
}

impl Faults<'_> {
    /// Kept out of its caller, so that each column's loop has the registers to itself.
    #[inline(never)]
    fn read<'a, T: Copy>(
        &mut self,
        role: Role,
        cells: &[Cell<'a>],
        fallback: T,
        mut read: impl FnMut(usize, Cell<'a>) -> Reading<T>,
    ) -> Vec<T> {
        let mut values = vec![fallback; cells.len()];
        for (row, (value, &cell)) in values.iter_mut().zip(cells).enumerate() {
            match read(row, cell) {
                Reading::Value(read) => *value = read,
                Reading::Missing if role == Role::Truth => {}
                reading => self.note(role, row, cell, matches!(reading, Reading::Missing)),
            }
        }
        values
    }

    fn read_words<T: Copy>(
        &mut self,
        role: Role,
        cells: &[Cell],
        entries: Option<&[u32]>,
        fallback: T,
        meaning: impl Fn(Cell) -> Reading<T>,
    ) -> Vec<T> {
        let unremarkable = |cell: Cell| match meaning(cell) {
            Reading::Missing if role == Role::Truth => Some(fallback),
            reading => reading.value(),
        };
        if let Some(values) = entries.and_then(|entries| by_entry(cells, entries, fallback, unremarkable)) {
            return values;
        }
        let mut words = WordCache::new(meaning);
        self.read(role, cells, fallback, |_, cell| words.get(cell))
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

fn unsure_rows(cells: &[Cell], truths: &[Truth]) -> Vec<usize> {
    if !truths.contains(&Truth::Unlabelled) {
        return Vec::new();
    }
    let mut words = word_cache::WordCache::new(Words::is_unsure);
    let unlabelled = (0..truths.len()).filter(|&row| truths[row] == Truth::Unlabelled);
    unlabelled.filter(|&row| !cells[row].is_blank() && words.get(cells[row])).collect()
}
