//! Which of a queue's fields a model learns from, how each is read, and why the others are left out.

use eyre::{Result, bail, ensure};
use rayon::prelude::*;

use super::choices::{FieldChoices, UsedField};
use super::sample::thinned;
use crate::queue::{FieldColumn, Kind, Queue, Role, Truth, lacks_field, same_name};
use crate::read::role_named;
use crate::score::learned::{Coded, Input, Labels, LeftOut, Shape, Values, grades_answer, leak, name_words, signals};

/// Of each truth, to judge the fields by.
const ROWS_JUDGED: usize = 10_000;
/// How the name of a triager's answer ends, when it has not been mapped as the verdict.
const ANSWERS: [&str; 5] = ["verdict", "classification", "prediction", "predicted", "decision"];
const MOST_FIELDS: usize = 400;

pub struct Fields {
    pub used: Vec<(String, Shape)>,
    /// Those that the user named.
    pub insisted: Vec<String>,
    /// The message model's signals that are tried too.
    pub signals: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// The rows that the fields were judged by, and each used field's values in them. In a small queue that is all rows.
    judged: (Vec<usize>, Vec<Coded>),
}

/// `withheld` fields give the answer away. The labels of other rows than `fitted` are not looked at.
pub fn choose(queue: &Queue, fitted: &[usize], withheld: &[String], choices: &FieldChoices) -> Result<Fields> {
    let all = queue.source.fields();
    let sources = signals::sources(&all)?;
    let signals = if sources.bodies.is_empty() { Vec::new() } else { signals::names().to_vec() };
    let find = |flag: &str, name: &str| match all.iter().chain(&signals).find(|field| same_name(field, name.trim())) {
        Some(field) => Ok(field.clone()),
        None => bail!("{flag} names '{name}', and {}", lacks_field(name, &all)),
    };
    let is_in =
        |field: &str, outer: &[String]| outer.iter().any(|outer| same_name(field, outer) || is_inside(field, outer));
    let ignored = choices.ignored.iter().map(|name| find("--ignore", name)).collect::<Result<Vec<_>>>()?;
    let mut insisted = choices.used.iter().map(|used| find("--use", &used.name)).collect::<Result<Vec<_>>>()?;
    for field in &insisted {
        let holds_withheld = withheld.iter().any(|inner| is_inside(inner, field));
        ensure!(
            !is_in(field, withheld) && !holds_withheld,
            "--use names '{field}', which gives the answer away; leave it out"
        );
    }
    let named = |field: &String| -> Option<&UsedField> {
        Some(&choices.used[insisted.iter().position(|own| own == field && !ignored.contains(own))?])
    };
    let role_of = |field: &str| queue.roles.iter().find(|(_, own)| same_name(own, field)).map(|(role, _)| *role);
    let (mut candidates, mut left_out) = (Vec::new(), Vec::new());
    for field in all.iter().filter(|field| named(field).is_some() || !all.iter().any(|other| is_inside(other, field))) {
        let why = match role_of(field) {
            _ if named(field).is_some() => None,
            Some(Role::Truth) => Some(LeftOut::TRUTH),
            _ if is_in(field, withheld) => Some(LeftOut::WITHHELD),
            _ if is_in(field, &ignored) => Some(LeftOut::SWITCHED_OFF),
            Some(Role::Id) => Some("it is an id"),
            Some(Role::Group) => Some(LeftOut::GROUP),
            Some(Role::Time) => Some("it is a time"),
            Some(Role::Weight) => Some("it is the row's weight"),
            Some(Role::Reason) if queue.verdict.is_none() => {
                Some("it is a reason with no verdict, so probably the analyst's")
            }
            _ if choices.used.iter().any(|used| !used.is_added) => Some("--use does not name it"),
            _ => (candidates.len() >= MOST_FIELDS).then_some("the queue has too many fields; name it with --use"),
        };
        match why {
            Some(why) => left_out.push(LeftOut { field: field.clone(), why: why.to_owned() }),
            None => candidates.push(field.clone()),
        }
    }

    let mut rows: Vec<usize> =
        (0..queue.len()).filter(|&row| queue.truth[row] == Truth::Unlabelled).chain(fitted.iter().copied()).collect();
    rows.sort_unstable();
    let (rows, counts) = thinned(queue, &rows, ROWS_JUDGED);
    let items = |(&row, count): (&usize, f64)| {
        [Truth::Benign, Truth::Real].map(|truth| if queue.truth[row] == truth { count } else { 0.0 })
    };
    let labels = Labels(rows.iter().zip(counts).map(items).collect());
    let wanted: Vec<_> = candidates.iter().map(|field| (vec![field.clone()], Kind::Text)).collect();
    let columns: Vec<Coded> = queue.select(&rows).columns(&wanted)?.into_iter().map(coded).collect();
    let is_answer = |field: &str| {
        role_of(field) == Some(Role::Verdict) || name_words(field).last().is_some_and(|word| ANSWERS.contains(&&**word))
    };
    let answers: Vec<&Coded> =
        candidates.iter().zip(&columns).filter(|(field, _)| is_answer(field)).map(|(_, column)| column).collect();
    let judge = |(field, column): (&String, &Coded)| -> Result<Shape, String> {
        let shape = Shape::of(field, column, queue.decimal);
        // A triager's own answer may be nearly perfect, and is there before the analyst's.
        let role = role_of(field).or(role_named(field));
        let is_triagers =
            matches!(role, Some(Role::Severity | Role::Verdict | Role::Confidence | Role::Score | Role::Reason));
        let grades = || answers.iter().any(|answer| grades_answer(column, answer, &labels));
        let graded = || grades().then_some("it tells whether the verdict was right");
        let leak = || leak(field, shape, column, &labels, queue.decimal).or_else(graded).filter(|_| !is_triagers);
        match (named(field), shape) {
            (Some(used), _) => Ok(used.shape.unwrap_or(shape)),
            (None, Shape::Empty) => Err("hardly any item has it".to_owned()),
            (None, Shape::Constant) => Err("it never varies".to_owned()),
            (None, Shape::Time) => Err("it is a time".to_owned()),
            (None, _) => match leak() {
                Some(why) => Err([LeftOut::AFTER_TRIAGE, why].concat()),
                None if shape == Shape::Identifier => Err("it is an id: nearly every item has its own".to_owned()),
                None => Ok(match (role, shape) {
                    (Some(Role::Title), Shape::Tokens) => Shape::Prose,
                    (Some(Role::Confidence | Role::Score), Shape::WholeNumber) => Shape::Number,
                    _ => shape,
                }),
            },
        }
    };
    let judged: Vec<_> = candidates.par_iter().zip(&columns).map(judge).collect();
    let (mut used, mut values) = (Vec::new(), Vec::new());
    for ((field, judged), column) in candidates.into_iter().zip(judged).zip(columns) {
        match judged {
            Ok(shape) => {
                used.push((field, shape));
                values.push(column);
            }
            Err(why) => left_out.push(LeftOut { field, why }),
        }
    }
    // The signals go with any field that they read, and the text stays with them to show when it is foreign.
    let prose = used.iter().filter(|(_, shape)| *shape == Shape::Prose).map(|(field, _)| field.clone());
    let is_barred = |left: &LeftOut| left.is_final() || left.leak().is_some() || left.why == LeftOut::SWITCHED_OFF;
    let is_wanted = prose.clone().any(|field| sources.bodies.contains(&field))
        && !left_out.iter().any(|left| is_barred(left) && sources.all.contains(&left.field))
        && choices.used.iter().all(|used| used.is_added);
    let (off, signals): (Vec<_>, Vec<_>) =
        signals.into_iter().filter(|_| is_wanted).partition(|signal| ignored.contains(signal));
    left_out.extend(off.into_iter().map(|field| LeftOut { field, why: LeftOut::SWITCHED_OFF.to_owned() }));
    insisted.extend(prose.filter(|_| !signals.is_empty()));
    Ok(Fields { used, insisted, signals, left_out, judged: (rows, values) })
}

fn is_inside(field: &str, outer: &str) -> bool {
    field.split_at_checked(outer.len()).is_some_and(|(start, rest)| same_name(start, outer) && rest.starts_with('.'))
}

fn coded(column: FieldColumn) -> Coded {
    match column {
        FieldColumn::Texts { codes, texts } => Coded { codes, texts },
        FieldColumn::Numbers(_) => unreachable!("the column was asked for as text"),
    }
}

impl Fields {
    pub fn has_text(&self) -> bool {
        self.used.iter().any(|(_, shape)| matches!(shape, Shape::Prose | Shape::Tokens))
    }

    /// The values of `rows`.
    pub fn read(&mut self, queue: &Queue, rows: &[usize]) -> Result<Vec<Input>> {
        let (queue, (judged_rows, judged)) = (&queue.select(rows), std::mem::take(&mut self.judged));
        let is_at_hand = |shape: Shape| shape != Shape::Number && judged_rows == rows;
        let kind = |shape: Shape| if shape == Shape::Number { Kind::Number } else { Kind::Text };
        let wanted = self.used.iter().filter(|(_, shape)| !is_at_hand(*shape));
        let wanted: Vec<_> = wanted.map(|(field, shape)| (vec![field.clone()], kind(*shape))).collect();
        let mut read = queue.columns(&wanted)?.into_iter();
        let columns = self.used.iter().zip(judged).filter_map(|((_, shape), Coded { codes, texts })| {
            if is_at_hand(*shape) { Some(FieldColumn::Texts { codes, texts }) } else { read.next() }
        });
        let (prose, others): (Vec<_>, Vec<_>) =
            self.used.iter().zip(columns).partition(|((_, shape), _)| *shape == Shape::Prose);
        let readings = |((field, shape), column): (&(String, Shape), FieldColumn)| {
            let readings = match column {
                FieldColumn::Numbers(numbers) => vec![Values::Numbers(numbers)],
                column => shape.readings(coded(column), queue.decimal),
            };
            Vec::from_iter(readings.into_iter().map(|values| Input { fields: vec![field.clone()], values }))
        };
        let mut inputs: Vec<Input> = others.into_par_iter().flat_map_iter(readings).collect();
        let (prose_fields, prose) =
            prose.into_iter().map(|((field, _), column)| (field.clone(), coded(column))).unzip();
        inputs.push(Input { fields: prose_fields, values: Values::Texts(prose) });
        if !self.signals.is_empty() {
            let named =
                signals::names().into_iter().zip(signals::read(queue)?).filter(|(name, _)| self.signals.contains(name));
            inputs.extend(named.map(|(name, numbers)| Input { fields: vec![name], values: Values::Numbers(numbers) }));
        }
        Ok(inputs)
    }
}
