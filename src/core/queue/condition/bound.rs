//! What a condition's names mean in a queue. Filters, exceptions and choices of rows all ask here.

use eyre::{Report, Result, bail, ensure, eyre};
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::fold::fold;
use super::subject::{FieldMeaning, Notation};
use super::{Condition, Constant, FieldTest, Match, Matcher, Operator, value};
use crate::parallel;
use crate::queue::{Cell, Queue, Role, Roles, Table, lacks_field, same_name};

/// Where the values of one of a condition's names come from.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldSource {
    /// The decision's own column, as the screen shows it.
    Role(Role),
    Field(String),
    /// One of the caller's own names, by its place among them.
    Other(usize),
}

/// A condition whose names have been checked against a queue.
#[derive(Clone, Debug)]
pub struct Bound {
    pub condition: Condition,
    /// The source of each of the condition's fields.
    pub sources: Vec<FieldSource>,
    /// For each of the condition's fields, the further columns of the same name.
    repeats: Vec<Vec<String>>,
    /// A matcher for each comparison. A comparison with a role's own column has none, and takes the plain reading.
    pub matchers: Vec<Option<Matcher>>,
}

impl PartialEq for Bound {
    fn eq(&self, other: &Bound) -> bool {
        self.condition == other.condition && self.sources == other.sources
    }
}

/// The field of that name, or else the field that plays the role of that name.
pub fn field_named(name: &str, fields: &[String], roles: &Roles) -> Option<String> {
    let named = fields.iter().find(|field| same_name(field, name));
    let named = named.or_else(|| fields.iter().find(|field| fold(field) == fold(name)));
    // `rule` is only ever a field's name. If an export renames that field, another rule's values must not stand in.
    let role = name.parse().ok().filter(|&role| role != Role::Rule);
    named.or_else(|| roles.get(&role?)).cloned()
}

/// The further columns of a name that a header repeats. cutline calls the second `Labels_2`, and other tools that have
/// read the file call it `Labels_1` or `Labels.1`.
pub fn repeats_of(field: &str, fields: &[String]) -> Vec<String> {
    for (mark, first) in [('_', 1), ('_', 2), ('.', 1)] {
        let names = (first..).map(|number| format!("{field}{mark}{number}"));
        let repeats: Vec<String> = names.take_while(|name| fields.contains(name)).collect();
        if !repeats.is_empty() {
            return repeats;
        }
    }
    Vec::new()
}

impl FieldSource {
    /// A role's values, when they are a fixed few.
    pub fn words_of(role: Role) -> &'static [&'static str] {
        match role {
            Role::Truth => &["real", "benign", "unlabelled"],
            Role::Verdict => &["close", "escalate"],
            _ => &[],
        }
    }

    /// What a name stands for. `has_column` says which roles are held as values; their names come before any field's.
    pub fn of(name: &str, has_column: impl Fn(Role) -> bool, fields: &[String], roles: &Roles) -> Option<FieldSource> {
        let role = name.parse().ok().filter(|&role| has_column(role));
        role.map(FieldSource::Role).or_else(|| field_named(name, fields, roles).map(FieldSource::Field))
    }
}

impl Bound {
    /// Checks a condition against a queue. The names in `others` come before the queue's.
    pub fn new(condition: &Condition, queue: &Queue, zone: &TimeZone, others: &[&str]) -> Result<Bound> {
        let fields = queue.source.fields();
        let mut sources = Vec::new();
        for (place, name) in condition.fields().iter().enumerate() {
            let other = others.iter().position(|other| same_name(other, name)).map(FieldSource::Other);
            let source = other.or_else(|| FieldSource::of(name, |role| queue.has_column(role), &fields, &queue.roles));
            let Some(source) = source else {
                bail!("'{name}': {}{}", lacks_field(name, &fields), remedy_for_stray_value(condition, place));
            };
            sources.push(source);
        }
        let mut condition = if sources.contains(&FieldSource::Role(Role::Severity)) {
            condition.on_scale(&queue.scale).map_err(Report::msg)?
        } else {
            condition.clone()
        };
        let notation = Notation::of(queue, zone);
        let mut matchers = Vec::new();
        for comparison in condition.comparisons_mut() {
            let subject = match &sources[comparison.field] {
                FieldSource::Field(field) => Some(FieldMeaning::of(field)),
                FieldSource::Other(_) => Some(FieldMeaning::Prose),
                FieldSource::Role(Role::Time) => read_times(comparison, &notation).map(|()| None)?,
                FieldSource::Role(role) => comparison.check_for_role(*role).map(|()| None)?,
            };
            let matcher = subject.map(|subject| Matcher::new(comparison, subject, &notation));
            matchers.push(matcher.transpose().map_err(Report::msg)?);
        }
        let repeats = sources.iter().map(|source| match source {
            FieldSource::Field(field) => repeats_of(field, &fields),
            _ => Vec::new(),
        });
        Ok(Bound { condition, repeats: repeats.collect(), sources, matchers })
    }

    /// Every column that the condition reads.
    pub fn fields(&self) -> impl Iterator<Item = &String> {
        (0..self.sources.len()).flat_map(|place| self.columns_of(place))
    }

    /// The columns behind the condition's field at `place`: the field's own, and then any repeats.
    pub(super) fn columns_of(&self, place: usize) -> impl Iterator<Item = &String> {
        let own = if let FieldSource::Field(field) = &self.sources[place] { Some(field) } else { None };
        own.into_iter().chain(self.repeats.get(place).into_iter().flatten())
    }

    /// Whether the condition holds for each row, as a filter. `other` gives a row's value for one of the caller's
    /// names.
    pub fn matches<'a>(&self, queue: &'a Queue, other: impl Fn(usize, usize) -> Cell<'a> + Sync) -> Result<Vec<bool>> {
        let fields: Vec<String> = self.fields().cloned().collect();
        if fields.is_empty() {
            return Ok(parallel::map_rows(queue.len(), |row| self.selects(queue, row, &other, |_| Match::Open)));
        }
        let parts = queue.scan(&fields, |first, table| {
            let judged = Vec::from_iter((0..self.matchers.len()).map(|index| self.judge_table(index, table)));
            let rows = (0..table.len).map(|row| self.selects(queue, first + row, &other, |index| judged[index][row]));
            Ok(rows.collect::<Vec<_>>())
        })?;
        Ok(parts.concat())
    }

    /// Whether a filter takes a row. `of_field` gives the outcome of a comparison that reads a field.
    #[inline]
    fn selects<'a>(
        &self,
        queue: &Queue,
        row: usize,
        other: &impl Fn(usize, usize) -> Cell<'a>,
        of_field: impl Fn(usize) -> Match,
    ) -> bool {
        self.condition.logic().holds(&mut |index| {
            let comparison = &self.condition.comparisons()[index];
            match (&self.sources[comparison.field], &self.matchers[index]) {
                (FieldSource::Role(role), _) => comparison.holds(role_cell(queue, *role, row)),
                (FieldSource::Other(name), None) => comparison.holds(other(*name, row)),
                (FieldSource::Other(name), Some(matcher)) => matcher.selects(matcher.judge(other(*name, row))),
                (FieldSource::Field(_), matcher) => matcher.as_ref().is_some_and(|own| own.selects(of_field(index))),
            }
        })
    }

    /// One comparison's outcome for each row of a table of [`Bound::fields`]. The list is empty unless the comparison
    /// reads a field.
    fn judge_table(&self, index: usize, table: &Table) -> Vec<Match> {
        let place = self.condition.comparisons()[index].field;
        let start: usize = (0..place).map(|earlier| self.columns_of(earlier).count()).sum();
        let columns = &table.columns[start..start + self.columns_of(place).count()];
        let Some((matcher, (first, repeats))) = self.matchers[index].as_ref().zip(columns.split_first()) else {
            return Vec::new();
        };
        let mut known: HashMap<&str, Match> = HashMap::default();
        let mut outcomes = Vec::with_capacity(table.len);
        for (row, &cell) in first.iter().enumerate() {
            let own = match cell {
                Cell::Text(text) => *known.entry(text).or_insert_with(|| matcher.judge(cell)),
                Cell::Number(_) => matcher.judge(cell),
            };
            let further = repeats.iter().map(|cells| cells[row]).filter(|cell| !cell.is_absent());
            outcomes.push(further.map(|cell| matcher.judge(cell)).fold(own, Match::beside));
        }
        outcomes
    }
}

/// A word with no comparison is taken for a field that is true or false. If there is no such field, the word was meant
/// as a value.
fn remedy_for_stray_value(condition: &Condition, field: usize) -> &'static str {
    let mut uses = condition.comparisons().iter().filter(|comparison| comparison.field == field);
    let stands_alone = uses.any(|own| own.operator == Operator::Equal && own.values[0].span.is_empty());
    if !stands_alone {
        ""
    } else if condition.fields()[field].contains(':') {
        ". Write == between a field and its value"
    } else {
        ". If it is a value, write FIELD == VALUE, or FIELD in [a, b] for several"
    }
}

/// A row's value of a role that the queue holds as a column. A severity is its place on the scale.
pub(super) fn role_cell(queue: &Queue, role: Role, row: usize) -> Cell<'static> {
    let number = match role {
        Role::Score => queue.score_of(row),
        Role::Confidence => queue.confidence_of(row),
        Role::Severity => queue.scale.name(queue.level(row)).map(|_| queue.level(row).0.into()),
        Role::Time => queue.time_of(row).map(|time| time.seconds() as f64),
        Role::Verdict => return Cell::Text(queue.verdict.as_ref().map_or("", |verdicts| verdicts[row].name())),
        Role::Truth => return Cell::Text(queue.truth[row].name()),
        _ => None,
    };
    number.map_or(Cell::MISSING, Cell::Number)
}

impl FieldTest {
    /// Refuses values that a role's column can never have.
    pub fn check_for_role(&self, role: Role) -> Result<()> {
        if matches!(role, Role::Truth | Role::Verdict) {
            return self.refuse_unknown_words(FieldSource::words_of(role));
        }
        if self.operator == Operator::Present {
            return Ok(());
        }
        let name = role.name();
        if role == Role::Time {
            ensure!(
                self.operator.orders(),
                "compare a time with < or >, such as time >= 2026-03-05 and time <= 2026-03-06"
            );
            return Ok(());
        }
        for literal in &self.values {
            let written = &literal.written;
            let Constant::Number(number) = literal.value else {
                bail!(
                    "'{written}' is not a number, which the {name} is; write one without quotes, such as {name} < 0.5"
                );
            };
            ensure!(
                role != Role::Confidence || number <= 1.0,
                "a confidence runs from 0 to 1, so it is never {written}; write {written}% if that is a percentage"
            );
        }
        Ok(())
    }

    /// Refuses a value that is not among `words`. A misspelt word would match nothing, and say nothing.
    pub fn refuse_unknown_words(&self, words: &[&str]) -> Result<()> {
        match self.values.iter().map(|literal| literal.value.to_string()).find(|word| !words.contains(&word.as_str())) {
            Some(word) if !matches!(self.operator, Operator::Contains | Operator::Present) => {
                bail!("'{word}' is not one of {}", words.join(", "))
            }
            _ => Ok(()),
        }
    }
}

/// Turns the written times of a comparison into seconds. A date alone is its whole day, so `time <= 2026-03-05` takes
/// that day in.
fn read_times(comparison: &mut FieldTest, notation: &Notation) -> Result<()> {
    comparison.check_for_role(Role::Time)?;
    if comparison.operator == Operator::Present {
        return Ok(());
    }
    let to_end = matches!(comparison.operator, Operator::LessOrEqual | Operator::Greater);
    for literal in &mut comparison.values {
        let text = &literal.written;
        let period = match text.parse::<jiff::civil::Date>() {
            // The basic form, 20260305, would be taken for a number.
            Ok(day) if text.len() == 8 => value::period(&day.to_string(), notation),
            _ => value::period(text, notation),
        };
        let period = period.map_err(Report::msg)?;
        let period = period.ok_or_else(|| eyre!("'{text}' is not a time such as 2026-03-05 or 2026-03-05T14:00"))?;
        let second = if to_end { period.seconds.end() } else { period.seconds.start() };
        literal.value = Constant::Number(*second as f64);
    }
    Ok(())
}
