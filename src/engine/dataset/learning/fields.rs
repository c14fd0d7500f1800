//! Which of a queue's fields a model learns from, how each is read, and why the others are left out.

use cutline_core::parallel;
use cutline_core::queue::{FieldColumn, Kind, Queue, Role, lacks_field, same_name};
use cutline_read::role_named;
use cutline_score::learned::{FieldInput, LeftOut, Values, signals};
use cutline_score::values::{Coded, Shape, names_a_position};
use eyre::{Result, bail, ensure};

use super::choices::{FieldChoices, UsedField};
use super::sample::shortfall;
use super::starting;
use crate::dataset::field_paths::{is_inside, is_within_any, objects};
use crate::dataset::hindsight::{self, JudgedFields, Suspect, without_tags};
use crate::dataset::incidents::passing_fields;

const MOST_FIELDS: usize = 400;

/// The fields that a fit will try, and the ones that it leaves out.
pub(crate) struct Fields {
    pub used: Vec<(String, Shape)>,
    /// The fields that stay in the model even if they do not help, such as those that the user named.
    pub(crate) insisted: Vec<String>,
    /// The message model's signals that are tried too.
    pub signals: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// The used texts that are read without some of their tags.
    pub tagged: Vec<Suspect>,
    /// The rows that the fields were judged by, and each used field's values in them. In a small queue that is all rows.
    judged: (Vec<usize>, Vec<Coded>),
}

/// Chooses the fields to learn from. `withheld` fields give the answer away. Only the labels of the `fitted` rows are
/// looked at.
pub(crate) fn choose(queue: &Queue, fitted: &[usize], withheld: &[String], choices: &FieldChoices) -> Result<Fields> {
    let all = queue.source.fields();
    let sources = signals::sources(&all)?;
    let signals = if sources.bodies.is_empty() { Vec::new() } else { signals::names(signals::LATEST) };
    let named = NamedFields::find(choices, &all, &signals)?;
    named.refuse_withheld(withheld)?;
    let mut left_out = Vec::new();
    let candidates = candidates(queue, &all, withheld, &named, &mut left_out)?;

    let JudgedFields { rows, columns, shapes, suspects } = hindsight::judge(queue, &candidates, fitted)?;
    let lacking = shortfall(queue, fitted.iter().copied());
    let mut used = Vec::new();
    let mut values = Vec::new();
    let mut tagged = Vec::new();
    for (((field, column), shape), suspect) in candidates.into_iter().zip(columns).zip(shapes).zip(suspects) {
        let reading = match named.used(&field) {
            Some(choice) => Ok(choice.shape.unwrap_or(shape)),
            None if lacking.is_some() => unjudged_reading(queue, &field, shape, &sources.bodies),
            None => reading_of(queue, &field, shape, suspect.as_ref()),
        };
        match reading {
            Ok(shape) => {
                tagged.extend(suspect.filter(|_| named.used(&field).is_none() && lacking.is_none()));
                used.push((field, shape));
                values.push(column);
            }
            Err(why) => left_out.push(LeftOut { field, why }),
        }
    }
    for Suspect { field, tags, .. } in &tagged {
        let entries = tags.iter().map(|tag| format!("'{tag}' in {field}"));
        left_out.extend(entries.map(|field| LeftOut { field, why: LeftOut::TAG.to_owned() }));
    }
    // The signals go with any field that they read, and the text stays with them to show when it is foreign.
    let prose = used.iter().filter(|(_, shape)| *shape == Shape::Prose).map(|(field, _)| field.clone());
    let is_wanted = prose.clone().any(|field| sources.bodies.contains(&field))
        && !left_out.iter().any(|left| is_barred(left) && sources.all.contains(&left.field))
        && !tagged.iter().any(|suspect| sources.all.contains(&suspect.field))
        && choices.used.iter().all(|used| used.is_added);
    let NamedFields { mut insisted, ignored, .. } = named;
    let (off, signals): (Vec<_>, Vec<_>) =
        signals.into_iter().filter(|_| is_wanted).partition(|signal| ignored.contains(signal));
    left_out.extend(off.into_iter().map(|field| LeftOut { field, why: LeftOut::SWITCHED_OFF.to_owned() }));
    if !signals.is_empty() {
        insisted.extend(prose);
    }
    Ok(Fields { used, insisted, signals, left_out, tagged, judged: (rows, values) })
}

/// The fields that `--use` and `--ignore` name, spelt as the queue spells them.
struct NamedFields<'a> {
    choices: &'a FieldChoices,
    /// The field of each of `choices.used`, in the same order.
    insisted: Vec<String>,
    ignored: Vec<String>,
}

impl<'a> NamedFields<'a> {
    fn find(choices: &'a FieldChoices, all: &[String], signals: &[String]) -> Result<NamedFields<'a>> {
        let ignored = choices.ignored.iter().map(|name| find_field("--ignore", name, all, signals));
        let ignored = ignored.collect::<Result<_>>()?;
        let insisted = choices.used.iter().map(|used| find_field("--use", &used.name, all, signals));
        Ok(NamedFields { choices, insisted: insisted.collect::<Result<_>>()?, ignored })
    }

    fn refuse_withheld(&self, withheld: &[String]) -> Result<()> {
        for field in &self.insisted {
            let holds_withheld = withheld.iter().any(|inner| is_inside(inner, field));
            ensure!(
                !is_within_any(field, withheld) && !holds_withheld,
                "--use names '{field}', which gives the answer away; leave it out"
            );
        }
        Ok(())
    }

    /// What `--use` says of the field, unless `--ignore` names it too.
    fn used(&self, field: &str) -> Option<&'a UsedField> {
        let place = self.insisted.iter().position(|own| own == field && !self.ignored.contains(own))?;
        Some(&self.choices.used[place])
    }
}

fn find_field(flag: &str, name: &str, all: &[String], signals: &[String]) -> Result<String> {
    match all.iter().chain(signals).find(|field| same_name(field, name.trim())) {
        Some(field) => Ok(field.clone()),
        None => bail!("{flag} names '{name}', and {}", lacks_field(name, all)),
    }
}

/// The fields whose values are worth reading. A field that its name or its role rules out is added to `left_out`.
fn candidates(
    queue: &Queue,
    all: &[String],
    withheld: &[String],
    named: &NamedFields,
    left_out: &mut Vec<LeftOut>,
) -> Result<Vec<String>> {
    let passing = passing_fields(queue)?;
    let objects = objects(queue)?;
    let mut candidates = Vec::new();
    for field in all {
        if named.used(field).is_some() {
            candidates.push(field.clone());
            continue;
        }
        if objects.contains(field) {
            continue;
        }
        let why = match queue.role_of(field) {
            Some(Role::Truth) => LeftOut::TRUTH,
            _ if is_within_any(field, withheld) => LeftOut::WITHHELD,
            _ if is_within_any(field, &named.ignored) => LeftOut::SWITCHED_OFF,
            Some(Role::Id) => "it is an id",
            Some(Role::Group) => LeftOut::GROUP,
            _ if passing.contains(field) => "its values come in bursts and do not return, as those of incidents do",
            Some(Role::Time) => "it is a time",
            Some(Role::Weight) => "it is the row's weight",
            Some(Role::Reason) if queue.verdict.is_none() => {
                "it is a reason with no verdict, so probably the analyst's"
            }
            _ if named.choices.used.iter().any(|used| !used.is_added) => "--use does not name it",
            _ if candidates.len() >= MOST_FIELDS => "the queue has too many fields; name it with --use",
            _ => {
                candidates.push(field.clone());
                continue;
            }
        };
        left_out.push(LeftOut { field: field.clone(), why: why.to_owned() });
    }
    Ok(candidates)
}

/// Whether the field must not be read at all, not even through a signal.
fn is_barred(left: &LeftOut) -> bool {
    left.is_final() || left.leak().is_some() || left.why == LeftOut::SWITCHED_OFF
}

/// How a field that the user has not named is read, or why it is not.
fn reading_of(queue: &Queue, field: &str, shape: Shape, suspect: Option<&Suspect>) -> Result<Shape, String> {
    let shape = match (queue.role_of(field).or(role_named(field)), shape) {
        (_, Shape::Empty) => return Err("hardly any item has it".to_owned()),
        (_, Shape::Constant) => return Err("it never varies".to_owned()),
        (_, Shape::Time) => return Err("it is a time".to_owned()),
        (_, Shape::Number | Shape::WholeNumber) if names_a_position(field) => {
            return Err("it is a position in a file".to_owned());
        }
        (Some(Role::Title), Shape::Tokens) => Shape::Prose,
        // Whole scores that all differ look like a row counter in a queue that is sorted by them.
        (Some(Role::Confidence | Role::Score), Shape::WholeNumber | Shape::Identifier) => Shape::Number,
        _ => shape,
    };
    match suspect {
        // A model passes over a word that it does not know. But a tagged category would be new to it, and so escalate.
        Some(suspect) if shape == Shape::Prose && !suspect.tags.is_empty() => Ok(shape),
        Some(suspect) => Err([LeftOut::AFTER_TRIAGE, suspect.why].concat()),
        None if shape == Shape::Identifier => Err("it is an id: nearly every item has its own".to_owned()),
        None => Ok(shape),
    }
}

/// How a field is read when the labels are too few to test it for hindsight. Only what every new item has is read then.
fn unjudged_reading(queue: &Queue, field: &str, shape: Shape, bodies: &[String]) -> Result<Shape, String> {
    let is_own_text = bodies.iter().any(|body| body == field) || queue.role_of(field) == Some(Role::Title);
    match shape {
        Shape::Number | Shape::WholeNumber | Shape::Identifier if starting::is_own_score(queue, field) => {
            Ok(Shape::Number)
        }
        // A handful of rows has no shape yet.
        Shape::Prose | Shape::Empty if is_own_text => Ok(Shape::Prose),
        _ => Err("there are too few labels to judge it".to_owned()),
    }
}

impl Fields {
    /// Whether the fit has a score to start from, and so needs no more than one label.
    pub(crate) fn has_a_start(&self, queue: &Queue) -> bool {
        let mut numbers = self.used.iter().filter(|(_, shape)| *shape == Shape::Number);
        self.signals.iter().any(|signal| signals::is_urgency(signal))
            || numbers.any(|(field, _)| starting::is_own_score(queue, field))
    }

    pub(crate) fn has_text(&self) -> bool {
        self.used.iter().any(|(_, shape)| matches!(shape, Shape::Prose | Shape::Tokens))
    }

    /// The tags that a text is read without.
    pub(crate) fn tags_of(&self, field: &str) -> &[String] {
        self.tagged.iter().find(|suspect| suspect.field == field).map_or(&[], |suspect| &suspect.tags)
    }

    fn untagged(&self, field: &str, mut column: Coded) -> Coded {
        let tags = self.tags_of(field);
        if !tags.is_empty() {
            column.texts = column.texts.iter().map(|text| without_tags(text, tags).into()).collect();
        }
        column
    }

    /// The used fields' values in `rows`. Texts that were read for judging are not read again.
    pub(crate) fn read(&mut self, whole: &Queue, rows: &[usize]) -> Result<Vec<FieldInput>> {
        let queue = &whole.select(rows);
        let (judged_rows, judged) = std::mem::take(&mut self.judged);
        let has_texts = judged_rows == rows;
        let mut wanted = Vec::new();
        for (field, shape) in &self.used {
            if *shape == Shape::Number {
                wanted.push((vec![field.clone()], Kind::Number));
            } else if !has_texts {
                wanted.push((vec![field.clone()], Kind::Text));
            }
        }
        let mut read = queue.columns(&wanted)?.into_iter();
        let columns = self.used.iter().zip(judged).filter_map(|((_, shape), Coded { codes, texts })| {
            if has_texts && *shape != Shape::Number { Some(FieldColumn::Texts { codes, texts }) } else { read.next() }
        });
        let (prose, others): (Vec<_>, Vec<_>) =
            self.used.iter().zip(columns).partition(|((_, shape), _)| *shape == Shape::Prose);
        let inputs = parallel::map_items(others, |((field, shape), column)| inputs_of(field, *shape, column, queue));
        let mut inputs = parallel::joined(inputs);
        let (prose_fields, prose) =
            prose.into_iter().map(|((field, _), column)| (field.clone(), self.untagged(field, column.into()))).unzip();
        inputs.push(FieldInput { fields: prose_fields, values: Values::Texts(prose) });
        if !self.signals.is_empty() {
            let (_, columns) = signals::read(queue, signals::LATEST, false)?;
            let named = signals::names(signals::LATEST).into_iter().zip(columns);
            let named = named.filter(|(name, _)| self.signals.contains(name));
            inputs.extend(
                named.map(|(name, numbers)| FieldInput { fields: vec![name], values: Values::Numbers(numbers) }),
            );
        }
        starting::mark_scores(&mut inputs, whole)?;
        Ok(inputs)
    }
}

/// An input for each way in which a field of this shape is read.
fn inputs_of(field: &str, shape: Shape, column: FieldColumn, queue: &Queue) -> Vec<FieldInput> {
    let readings = match column {
        FieldColumn::Numbers(numbers) => vec![Values::Numbers(numbers)],
        column => shape.readings(column.into(), queue.decimal),
    };
    readings.into_iter().map(|values| FieldInput { fields: vec![field.to_owned()], values }).collect()
}
