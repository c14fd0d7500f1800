//! What a condition's names mean in a queue. Filters, exceptions and choices of rows all ask here.

use eyre::{Result, bail, eyre};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use rayon::prelude::*;

use super::{Comparison, Condition, Constant, Operator};
use crate::queue::{Cell, FieldColumn, Kind, Queue, Role, Roles, lacks_field, same_name};

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The decision's own column, as the screen shows it.
    Role(Role),
    Field(String),
    /// One of the caller's own names, by its place among them.
    Other(usize),
}

/// A condition whose names have been checked against a queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub condition: Condition,
    /// For each of the condition's fields.
    pub sources: Vec<Source>,
}

/// The field of that name, or else the one that plays the role of that name.
pub fn field_named(name: &str, fields: &[String], roles: &Roles) -> Option<String> {
    // `rule` is only ever a field's name. If an export renames that field, another rule's values must not stand in.
    let role = name.parse().ok().filter(|&role| role != Role::Rule);
    fields.iter().find(|field| same_name(field, name)).or_else(|| roles.get(&role?)).cloned()
}

impl Source {
    /// A role's values, when they are a fixed few.
    pub fn words_of(role: Role) -> &'static [&'static str] {
        match role {
            Role::Truth => &["real", "benign", "unlabelled"],
            Role::Verdict => &["close", "escalate"],
            _ => &[],
        }
    }

    /// `has_column` says which roles are held as values. Their names come before any field's.
    pub fn of(name: &str, has_column: impl Fn(Role) -> bool, fields: &[String], roles: &Roles) -> Option<Source> {
        let role = name.parse().ok().filter(|&role| has_column(role));
        role.map(Source::Role).or_else(|| field_named(name, fields, roles).map(Source::Field))
    }
}

impl Bound {
    /// The names in `others` come before the queue's.
    pub fn new(condition: &Condition, queue: &Queue, zone: &TimeZone, others: &[&str]) -> Result<Bound> {
        let (fields, has_column) = (queue.source.fields(), |role| queue.has_column(role));
        let source = |name: &String| {
            let other = others.iter().position(|other| same_name(other, name)).map(Source::Other);
            let source = other.or_else(|| Source::of(name, has_column, &fields, &queue.roles));
            source.ok_or_else(|| eyre!("'{name}': {}", lacks_field(name, &fields)))
        };
        let sources: Vec<Source> = condition.fields().iter().map(source).collect::<Result<_>>()?;
        let mut condition = match sources.contains(&Source::Role(Role::Severity)) {
            true => condition.on_scale(&queue.scale).map_err(|message| eyre!(message))?,
            false => condition.clone(),
        };
        for comparison in condition.comparisons.iter_mut().filter(|test| test.operator != Operator::Present) {
            match sources[comparison.field] {
                Source::Role(Role::Time) => read_times(comparison, zone)?,
                Source::Role(role @ (Role::Truth | Role::Verdict)) => {
                    comparison.refuse_unknown_words(Source::words_of(role))?
                }
                _ => {}
            }
        }
        Ok(Bound { condition, sources })
    }

    pub fn fields(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().filter_map(|source| if let Source::Field(field) = source { Some(field) } else { None })
    }

    /// Whether it holds for each row. `other` gives a row's value for one of the caller's names.
    pub fn matches<'a>(&self, queue: &'a Queue, other: impl Fn(usize, usize) -> Cell<'a> + Sync) -> Result<Vec<bool>> {
        let fields: Vec<String> = self.fields().cloned().collect();
        let column =
            |place: usize| self.sources[..place].iter().filter(|source| matches!(source, Source::Field(_))).count();
        let holds = |row: usize, columns: &[Vec<Cell>], index: usize| {
            self.condition.holds(&|place| match self.sources[place] {
                Source::Role(role) => role_cell(queue, role, row),
                Source::Field(_) => columns[column(place)][index],
                Source::Other(name) => other(name, row),
            })
        };
        if fields.is_empty() {
            return Ok((0..queue.len()).into_par_iter().map(|row| holds(row, &[], 0)).collect());
        }
        let parts = queue.scan(&fields, |first, table| {
            Ok(Vec::from_iter((0..table.len).map(|index| holds(first + index, &table.columns, index))))
        })?;
        Ok(parts.concat())
    }

    /// What each of `bounds` comes to when missing values are left open. Every field is read once.
    pub fn findings(bounds: &[Bound], queue: &Queue) -> Result<Vec<Findings>> {
        let mut fields: Vec<&String> = bounds.iter().flat_map(Bound::fields).collect();
        fields.sort_unstable();
        fields.dedup();
        let columns = queue.columns(&Vec::from_iter(fields.iter().map(|&field| (vec![field.clone()], Kind::Text))))?;
        let column = |field: &String| fields.binary_search(&field).ok().map(|place| &columns[place]);
        Ok(bounds.par_iter().map(|bound| bound.find(queue, &column)).collect())
    }

    fn find<'a>(&self, queue: &Queue, column: &impl Fn(&String) -> Option<&'a FieldColumn>) -> Findings {
        let tests = self.condition.comparisons();
        // A field's comparison is judged once for each distinct value.
        let by_code = |test: &Comparison| {
            let Source::Field(field) = &self.sources[test.field] else { return None };
            let FieldColumn::Texts { codes, texts } = column(field)? else { return None };
            let is_number = self.condition.kind_of(test.field) == Kind::Number;
            let judge = |text: &str| {
                let number = Cell::Text(text).number_in(queue.decimal).value().filter(|_| is_number);
                test.judge(number.map_or(Cell::Text(text), Cell::Number))
            };
            Some((codes, Vec::from_iter(texts.iter().map(|text| judge(text)))))
        };
        let by_code: Vec<_> = tests.iter().map(by_code).collect();
        let (mut findings, mut judged) = (Findings::default(), vec![None; tests.len()]);
        for row in 0..queue.len() {
            for ((test, by_code), judged) in tests.iter().zip(&by_code).zip(&mut judged) {
                *judged = match (by_code, &self.sources[test.field]) {
                    (Some((codes, outcomes)), _) => outcomes[codes[row] as usize],
                    (None, Source::Role(role)) => test.judge(role_cell(queue, *role, row)),
                    (None, _) => None,
                };
            }
            let has_value = |(test, judged): (&Comparison, &Option<bool>)| {
                judged.is_some_and(|holds| holds || test.operator != Operator::Present)
            };
            findings.push(row, self.condition.logic().judge(&judged), || tests.iter().zip(&judged).all(has_value));
        }
        findings
    }
}

/// Each of these lies within the one before.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// It holds, or might if a value were there.
    pub possible: RowSet,
    pub holds: RowSet,
    /// It holds, with a value in every field that it reads.
    pub complete: RowSet,
}

impl Findings {
    pub fn push(&mut self, row: usize, judged: Option<bool>, is_complete: impl Fn() -> bool) {
        let sets = [
            (&mut self.possible, judged != Some(false)),
            (&mut self.holds, judged == Some(true)),
            (&mut self.complete, judged == Some(true) && is_complete()),
        ];
        sets.into_iter().filter(|(_, has)| *has).for_each(|(set, _)| set.insert(row));
    }
}

/// A bit for each row.
#[derive(Clone, Debug, Default)]
pub struct RowSet(Vec<u64>);

impl RowSet {
    fn insert(&mut self, row: usize) {
        self.0.resize(self.0.len().max(row / 64 + 1), 0);
        self.0[row / 64] |= 1 << (row % 64);
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let bits = |word: u64| {
            std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1))).take_while(|&word| word != 0)
        };
        self.0
            .iter()
            .enumerate()
            .flat_map(move |(place, &word)| bits(word).map(move |word| place * 64 + word.trailing_zeros() as usize))
    }
}

impl Queue {
    /// Whether the role is held as values, and not only as a field.
    pub fn has_column(&self, role: Role) -> bool {
        match role {
            Role::Score => self.score.is_some(),
            Role::Confidence => self.confidence.is_some(),
            Role::Severity => self.severity.is_some(),
            Role::Verdict => self.verdict.is_some(),
            Role::Time => self.time.is_some(),
            _ => role == Role::Truth,
        }
    }
}

fn role_cell(queue: &Queue, role: Role, row: usize) -> Cell<'static> {
    let number = |number: Option<f64>| number.map_or(Cell::MISSING, Cell::Number);
    match role {
        Role::Score => number(queue.score_of(row)),
        Role::Confidence => number(queue.confidence_of(row)),
        Role::Severity => number(queue.scale.name(queue.level(row)).map(|_| queue.level(row).0.into())),
        Role::Time => number(queue.time_of(row).map(|time| time.seconds() as f64)),
        Role::Verdict => Cell::Text(queue.verdict.as_ref().map_or("", |verdicts| verdicts[row].name())),
        Role::Truth => Cell::Text(queue.truth[row].name()),
        _ => Cell::MISSING,
    }
}

impl Comparison {
    /// A misspelt word would match nothing, and say nothing.
    pub fn refuse_unknown_words(&self, words: &[&str]) -> Result<()> {
        match self.values.iter().map(|literal| literal.value.to_string()).find(|word| !words.contains(&word.as_str())) {
            Some(word) if !matches!(self.operator, Operator::Contains | Operator::Present) => {
                bail!("'{word}' is not one of {}", words.join(", "))
            }
            _ => Ok(()),
        }
    }
}

/// A date alone is its whole day, so `time <= 2026-03-05` takes that day in.
fn read_times(comparison: &mut Comparison, zone: &TimeZone) -> Result<()> {
    if matches!(comparison.operator, Operator::Equal | Operator::NotEqual | Operator::Contains) {
        bail!("compare a time with < or >, such as time >= 2026-03-05 and time <= 2026-03-06");
    }
    let to_day_end = matches!(comparison.operator, Operator::LessOrEqual | Operator::Greater);
    for literal in &mut comparison.values {
        let text = literal.value.to_string();
        let local = match text.parse::<Date>() {
            Ok(date) if text.len() == 10 && to_day_end => Ok(date.at(23, 59, 59, 0)),
            _ => text.parse::<DateTime>(),
        };
        let stamp = text.parse().or_else(|_| zone.to_timestamp(local?));
        let stamp = stamp.map_err(|_| eyre!("'{text}' is not a time such as 2026-03-05 or 2026-03-05T14:00"))?;
        literal.value = Constant::Number(stamp.as_second() as f64);
    }
    Ok(())
}
