//! Turns a table of cells into the columns of a queue, noting what could not be read.

use color_eyre::eyre::Result;
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::xxh3_64;

use super::problems::{Problem, Problems};
use super::times::{TimeClues, TimeReader};
use super::words::Words;
use super::{Mapping, limits};
use crate::queue::{Cell, Level, Marks, Reading, Role, Roles, Table, Time, Truth, Verdict};

/// The columns of a run of items. A role that is not mapped leaves its column empty.
#[derive(Clone, Default)]
pub struct Batch {
    pub marks: Vec<Marks>,
    pub truth: Vec<Truth>,
    pub severity: Vec<Level>,
    pub verdict: Vec<Verdict>,
    pub confidence: Vec<f64>,
    pub score: Vec<f64>,
    pub time: Vec<Time>,
    pub weight: Vec<u64>,
}

pub struct Decoded {
    pub batch: Batch,
    /// A hash of each item's group, or `None` when it stands alone.
    pub groups: Vec<Option<u64>>,
    pub problems: Problems,
    pub clues: Clues,
}

/// What the values say about how their whole column is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clues {
    pub time: TimeClues,
    /// The row and value of a confidence strictly between 0 and 1.
    pub fraction: Option<(usize, f64)>,
    /// The row and value of a confidence over 1, or with a percent sign.
    pub percentage: Option<(usize, f64)>,
}

impl Clues {
    pub fn absorb(&mut self, other: Clues, first_id: usize) {
        let moved = |clue: Option<(usize, f64)>| clue.map(|(row, value)| (first_id + row, value));
        self.fraction = self.fraction.or(moved(other.fraction));
        self.percentage = self.percentage.or(moved(other.percentage));
        self.time.zoneless |= other.time.zoneless;
        self.time.day_first |= other.time.day_first;
        self.time.month_first |= other.time.month_first;
    }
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

    pub fn decode(&self, table: &Table) -> Decoded {
        let mut notes = Notes { marks: vec![Marks::NONE; table.len], problems: Problems::default(), table };
        for &row in &table.broken {
            notes.marks[row] = Marks::BROKEN;
            notes.problems.note(Problem::Broken, row, Cell::MISSING);
        }
        let mut batch = Batch { truth: vec![Truth::Unlabelled; table.len], ..Batch::default() };
        let (mut groups, mut clues) = (Vec::new(), Clues::default());
        for (&role, cells) in self.roles.iter().zip(&table.columns) {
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
                Role::Score => batch.score = notes.read(role, cells, f64::NAN, |_, cell| cell.number()),
                Role::Time => batch.time = self.times(cells, &mut notes, &mut clues),
                Role::Weight => batch.weight = notes.read(role, cells, 1, |_, cell| weight(cell)),
                Role::Group => {
                    let hash = |cell: &Cell| (!cell.is_absent()).then(|| xxh3_64(cell.text().as_bytes()));
                    groups = cells.iter().map(hash).collect();
                }
                Role::Id | Role::Title | Role::Reason => {}
            }
        }
        batch.marks = notes.marks;
        Decoded { batch, groups, problems: notes.problems, clues }
    }

    #[inline]
    fn confidence(&self, row: usize, cell: Cell, clues: &mut Clues) -> Reading<f64> {
        let Reading::Value(mut value) = cell.number() else { return cell.number() };
        if matches!(cell, Cell::Text(text) if text.trim_ascii_end().ends_with('%')) {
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

fn weight(cell: Cell) -> Reading<u64> {
    match cell.number() {
        Reading::Value(count) if count.fract() == 0.0 && (0.0..=limits::WEIGHT).contains(&count) => {
            Reading::Value(count as u64)
        }
        Reading::Missing => Reading::Missing,
        _ => Reading::Unreadable,
    }
}

/// A column of words holds few distinct ones, so each is looked up once.
fn remembering<'a, T: Copy>(meaning: impl Fn(Cell) -> T) -> impl FnMut(usize, Cell<'a>) -> T {
    let mut known: Vec<(Cell, T)> = Vec::new();
    move |_, cell| {
        if let Some((_, value)) = known.iter().find(|(other, _)| *other == cell) {
            return *value;
        }
        let value = meaning(cell);
        if known.len() < 24 {
            known.push((cell, value));
        }
        value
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
        let mark = match role {
            Role::Severity => Marks::SEVERITY,
            Role::Verdict => Marks::VERDICT,
            Role::Confidence => Marks::CONFIDENCE,
            Role::Score => Marks::SCORE,
            Role::Time if !missing => Marks::TIME,
            Role::Weight => Marks::BROKEN,
            _ => Marks::NONE,
        };
        self.marks[row] = self.marks[row].with(mark);
        self.problems.note(if missing { Problem::Missing(role) } else { Problem::Unreadable(role) }, row, cell);
    }
}

impl Batch {
    pub fn append(&mut self, mut more: Batch) {
        self.marks.append(&mut more.marks);
        self.truth.append(&mut more.truth);
        self.severity.append(&mut more.severity);
        self.verdict.append(&mut more.verdict);
        self.confidence.append(&mut more.confidence);
        self.score.append(&mut more.score);
        self.time.append(&mut more.time);
        self.weight.append(&mut more.weight);
    }
}
