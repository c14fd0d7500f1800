//! Turns a table of cells into the columns of a queue, and notes what could not be read.
//!
//! A [`Decoder`] is made once for a pass, from the mapping and the roles. [`Decoder::decode`] then runs on every core,
//! one table at a time and a column at a time. Besides the [`Batch`] of columns, it returns the [`Problems`] that the
//! user must hear of, and the [`Notation`] that the values showed, such as a decimal comma. The caller gathers those
//! over the whole file, and starts again if the mapping must change.
//!
//! These loops run for every row. `word_cache` and `dictionary` keep them from looking up the same word twice.

pub(crate) mod batch;
mod dictionary;
pub(crate) mod notation;
mod numbers;
pub(crate) mod problems;
pub(crate) mod rivals;
mod running_ids;
mod word_cache;

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bumpalo::Bump;
use cutline_core::mapping::{Mapping, Words};
use cutline_core::queue::condition::Condition;
use cutline_core::queue::identity::{NO_ID, fingerprint};
use cutline_core::queue::pulled::{self, State};
use cutline_core::queue::times::TimeReader;
use cutline_core::queue::{Cell, Cells, Level, Marks, Reading, Role, Roles, Table, Time, Truth, Verdict, usual_level};
use eyre::Result;
use jiff::tz::TimeZone;

use self::batch::{Batch, mark_of};
use self::dictionary::by_entry;
use self::notation::Notation;
use self::numbers::{NumberReader, fill_plain_fractions, plain_fraction, weight};
use self::problems::{Problem, Problems};
use self::rivals::{Judge, Rivals};
use self::running_ids::RunningIds;
use self::word_cache::WordCache;
use super::mapping::write_backs;

/// What one table holds.
pub(crate) struct Decoded {
    pub batch: Batch,
    /// A hash of each item's group, or `None` for an item that stands alone.
    pub groups: Vec<Option<u64>>,
    pub problems: Problems,
    pub notation: Notation,
    /// The roles that have a value in some row.
    pub filled: Vec<Role>,
    /// Severities that the mapping does not know, and other tools use.
    pub(crate) usual_levels: Vec<String>,
}

/// Labels as benign each item that a person has dismissed, where the console has no label of its own for that.
fn label_dismissals(truths: &mut [Truth], states: &Cells) {
    for (truth, state) in truths.iter_mut().zip(states.iter()) {
        if *truth == Truth::Unlabelled && matches!(state, Cell::Text(state) if *state == State::Dismissed.name()) {
            *truth = Truth::Benign;
        }
    }
}

/// Reads the roles' columns by one mapping.
pub(crate) struct Decoder<'a> {
    pub words: Words,
    /// The roles that a queue holds as columns. Their fields come first in `fields`, in this order.
    roles: Vec<Role>,
    /// The fields that [`Decoder::decode`] expects in its table.
    pub fields: Vec<String>,
    /// The columns that fill a role's blanks, each with that role.
    fallbacks: Vec<(Role, usize)>,
    rivals: Vec<Rivals>,
    /// The column from which groups are taken in a queue that has no group yet.
    likely_group: Option<usize>,
    /// When a benign label does not count, with the first of the columns that the condition reads.
    unconfirmed: Option<(Condition, usize)>,
    /// When a label is only cutline's own closure, each condition with the first of its columns.
    write_backs: Vec<(Condition, usize)>,
    /// In a pull, the column of each item's state. The state shows a person's dismissal in every kind of console.
    pulled_state: Option<usize>,
    /// The ids so far have run one way, so a table whose own ids do gets no fingerprints.
    ids_may_run: AtomicBool,
    numbers: NumberReader<'a>,
    mapping: &'a Mapping,
    zone: &'a TimeZone,
}

impl<'a> Decoder<'a> {
    /// `known` are the fields that the source has shown so far.
    pub(crate) fn new(
        mapping: &'a Mapping,
        roles: &Roles,
        known: &[String],
        zone: &'a TimeZone,
    ) -> Result<Decoder<'a>> {
        let held = roles.iter().filter(|(role, _)| is_held(**role, roles));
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
        let unconfirmed = mapping.condition("unconfirmed", &mapping.unconfirmed, known)?;
        let unconfirmed = unconfirmed.map(|(condition, own)| (condition, append(&mut fields, own)));
        let write_backs = signs.into_iter().map(|(condition, own)| (condition, append(&mut fields, own))).collect();
        let is_pulled = known.iter().any(|field| field == pulled::STATE);
        let pulled_state = is_pulled.then(|| append(&mut fields, vec![pulled::STATE.to_owned()]));
        // An id that a fallback filled in could not be read again from the id's own field.
        let ids_may_run = fallbacks.iter().all(|(role, _)| *role != Role::Id);
        Ok(Decoder {
            ids_may_run: ids_may_run.into(),
            words: Words::new(mapping)?,
            roles,
            fields,
            fallbacks,
            rivals,
            likely_group: None,
            unconfirmed,
            write_backs,
            pulled_state,
            numbers: NumberReader { mapping },
            mapping,
            zone,
        })
    }

    /// Also takes groups from `field`, which has no role.
    pub(crate) fn with_likely_group(mut self, field: Option<&String>) -> Decoder<'a> {
        self.likely_group = field.map(|field| append(&mut self.fields, vec![field.clone()]));
        self
    }

    /// Says that the ids do not run one way, so every further table needs its fingerprints.
    pub(crate) fn take_fingerprints(&self) {
        self.ids_may_run.store(false, Relaxed);
    }

    /// A role's cells, with blanks filled from the role's fallbacks, and with rival values settled. A fallback for the
    /// truth may hold other things than labels, so only its labels are taken.
    fn cells<'t, 'c>(&self, role: Role, own: &'t Cells<'c>, table: &Table<'c>, arena: &'c Bump) -> Cow<'t, Cells<'c>> {
        let mut cells = Cow::Borrowed(own);
        for (_, column) in self.fallbacks.iter().filter(|(other, _)| *other == role) {
            for (cell, &other) in cells.to_mut().to_mut().iter_mut().zip(table.columns[*column].iter()) {
                if cell.is_absent()
                    && !other.is_blank()
                    && (role != Role::Truth || self.words.truth(other).value().is_some())
                {
                    *cell = other;
                }
            }
        }
        if let Some(rivals) = self.rivals.iter().find(|rivals| rivals.role == role) {
            rivals.settle(cells.to_mut().to_mut(), table, &Judge { words: &self.words, mapping: self.mapping }, arena);
        }
        cells
    }

    /// The labels, without the labels that cutline wrote itself or that nobody confirmed.
    fn truths(&self, cells: &Cells, table: &Table, faults: &mut Faults) -> Vec<Truth> {
        let mut truths = faults.read_words(Role::Truth, cells, Truth::Unlabelled, |cell| self.words.truth(cell));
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

    /// The rows with a weight of zero, which stand for no item.
    pub(crate) fn weightless_rows(&self, table: &Table) -> Vec<usize> {
        let Some(column) = self.roles.iter().position(|&role| role == Role::Weight) else { return Vec::new() };
        let weights = &table.columns[column];
        (0..table.len).filter(|&row| weights[row].number() == Reading::Value(0.0)).collect()
    }

    /// Reads a table whose first columns are [`Decoder::fields`].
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
        let mut usual_levels = Vec::new();
        let arena = Bump::new();
        for (&role, cells) in self.roles.iter().zip(&table.columns) {
            let cells = &*self.cells(role, cells, table, &arena);
            if role != Role::Id && cells.iter().any(|cell| !cell.is_blank()) {
                filled.push(role);
            }
            match role {
                Role::Severity => (batch.severity, usual_levels) = self.levels(cells, &mut faults),
                Role::Verdict => {
                    batch.verdict = faults.read_words(role, cells, Verdict::Missing, |cell| self.words.verdict(cell));
                }
                Role::Truth => {
                    batch.truth = self.truths(cells, table, &mut faults);
                    batch.unsure_rows = unsure_rows(cells, &batch.truth);
                }
                Role::Confidence => batch.confidence = self.confidences(&cells.listed(), &mut faults, &mut notation),
                Role::Score => {
                    batch.score =
                        faults.read(role, cells, f64::NAN, |row, cell| self.numbers.score(row, cell, &mut notation))
                }
                Role::Time => batch.time = self.times(cells, &mut faults, &mut notation),
                Role::Weight => {
                    batch.weight = faults
                        .read(role, cells, 1, |row, cell| weight(self.numbers.number(role, row, cell, &mut notation)))
                }
                Role::Group => groups = cells.iter().copied().map(fingerprint).collect(),
                Role::Id => match self.ids_may_run.load(Relaxed).then(|| RunningIds::of(&cells.listed())).flatten() {
                    Some(run) => batch.running_ids = Some(run),
                    None => batch.last_ids = cells.iter().map(|&id| fingerprint(id).unwrap_or(NO_ID)).collect(),
                },
                Role::Title | Role::Reason | Role::Rule => {}
            }
        }
        if let Some(column) = self.pulled_state {
            label_dismissals(&mut batch.truth, &table.columns[column]);
        }
        if let Some(column) = self.likely_group {
            groups = table.columns[column].iter().copied().map(fingerprint).collect();
        }
        batch.marks = faults.marks;
        Decoded { batch, groups, problems: faults.problems, notation, filled, usual_levels }
    }

    /// The severities, and the words among them that the mapping lacks and other tools use.
    fn levels(&self, cells: &Cells, faults: &mut Faults) -> (Vec<Level>, Vec<String>) {
        let usual_levels = RefCell::new(Vec::new());
        let levels = faults.read_words(Role::Severity, cells, Level::UNKNOWN, |cell| {
            let level = self.words.level(cell);
            if level == Reading::Unreadable && usual_level(&cell.inner_text()).is_some() {
                usual_levels.borrow_mut().push(cell.inner_text().into_owned());
            }
            level
        });
        faults.note_numeric_severities(cells, &levels);
        (levels, usual_levels.into_inner())
    }

    fn confidences(&self, cells: &[Cell], faults: &mut Faults, notation: &mut Notation) -> Vec<f64> {
        let mut values = vec![f64::NAN; cells.len()];
        let mut row = 0;
        while let Some(&cell) = cells.get(row) {
            match self.numbers.confidence(row, cell, notation) {
                Reading::Value(value) => values[row] = value,
                reading => faults.note(Role::Confidence, row, cell, reading == Reading::Missing),
            }
            // After one plain fraction, more of its kind say nothing new about how the column is written.
            let is_plain = self.mapping.scale != Some(100) && plain_fraction(cell).is_some();
            row += 1;
            if is_plain {
                row += fill_plain_fractions(cell, &cells[row..], &mut values[row..]);
            }
        }
        values
    }

    fn times(&self, cells: &Cells, faults: &mut Faults, notation: &mut Notation) -> Vec<Time> {
        let mut reader =
            TimeReader::new(self.zone, self.mapping.date_order).with_format(self.mapping.time_format.as_deref());
        if let Some(times) =
            by_entry(cells, Time::UNKNOWN, |cell| reader.read(cell).value().filter(|_| !reader.ambiguous))
        {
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
        for row in ambiguous {
            faults.problems.note(Problem::AmbiguousDate, row, cells[row]);
        }
        notation.time = reader.notation;
        times
    }
}

/// Whether a queue holds `role` as a column. Other roles are fetched from the source when they are shown.
fn is_held(role: Role, roles: &Roles) -> bool {
    match role {
        // Ids are wanted to count each incident once, and without labels there are seldom any incidents to count.
        Role::Id => roles.contains_key(&Role::Truth),
        Role::Title | Role::Reason | Role::Rule => false,
        _ => true,
    }
}

/// Appends `more` to the wanted `fields`, and returns the column of the first new field.
fn append(fields: &mut Vec<String>, more: Vec<String>) -> usize {
    let first = fields.len();
    fields.extend(more);
    first
}

/// Reads the columns of one table, and flags and counts the values that cannot be read.
struct Faults<'t> {
    marks: Vec<Marks>,
    problems: Problems,
    table: &'t Table<'t>,
}

impl Faults<'_> {
    /// Reads each cell, with `fallback` for a cell that has no value. This is never inlined, so that each column's loop
    /// has the registers to itself.
    #[inline(never)]
    fn read<'a, T: Copy>(
        &mut self,
        role: Role,
        cells: &Cells<'a>,
        fallback: T,
        mut read: impl FnMut(usize, Cell<'a>) -> Reading<T>,
    ) -> Vec<T> {
        let cells = cells.listed();
        let mut values = vec![fallback; cells.len()];
        for (row, (value, &cell)) in values.iter_mut().zip(&*cells).enumerate() {
            match read(row, cell) {
                Reading::Value(read) => *value = read,
                Reading::Missing if role == Role::Truth => {}
                reading => self.note(role, row, cell, matches!(reading, Reading::Missing)),
            }
        }
        values
    }

    /// Like [`Faults::read`], for a column with few distinct words. `meaning` is seldom asked about a word twice.
    fn read_words<T: Copy>(
        &mut self,
        role: Role,
        cells: &Cells,
        fallback: T,
        meaning: impl Fn(Cell) -> Reading<T>,
    ) -> Vec<T> {
        if let Some(values) = by_entry(cells, fallback, |cell| match meaning(cell) {
            Reading::Missing if role == Role::Truth => Some(fallback),
            reading => reading.value(),
        }) {
            return values;
        }
        let mut words = WordCache::new(meaning);
        self.read(role, cells, fallback, |_, cell| words.get(cell))
    }

    /// Notes the unknown severities that are numbers, since only the user can say which way numbers run.
    fn note_numeric_severities(&mut self, cells: &Cells, levels: &[Level]) {
        if !has(levels, Level::UNKNOWN) {
            return;
        }
        for (row, (&level, &cell)) in levels.iter().zip(cells.iter()).enumerate() {
            if level == Level::UNKNOWN && cell.number().value().is_some() {
                self.problems.note(Problem::NumericSeverity, row, cell);
            }
        }
    }

    /// Flags and counts a value that is `missing` or unreadable, unless its whole row is broken. A missing time is
    /// counted but not flagged.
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

/// Whether a column has a value. A fold has no early exit, so the compiler can compare several values at a time.
fn has<T: Copy + PartialEq>(column: &[T], value: T) -> bool {
    column.iter().fold(false, |any, &own| any | (own == value))
}

/// The unlabelled rows whose label is a word such as "unsure".
fn unsure_rows(cells: &Cells, truths: &[Truth]) -> Vec<usize> {
    if !has(truths, Truth::Unlabelled) {
        return Vec::new();
    }
    let mut words = WordCache::new(Words::is_unsure);
    let unlabelled = (0..truths.len()).filter(|&row| truths[row] == Truth::Unlabelled);
    unlabelled.filter(|&row| !cells[row].is_blank() && words.get(cells[row])).collect()
}
