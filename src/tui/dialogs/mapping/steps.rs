//! What the mapping screen asks about, taken from the first records.

use cutline_core::queue::{Cell, Reading, Record, Records, Role, Truth, Verdict};
use cutline_engine::dataset::QueueLoader;
use cutline_engine::explain::format::count;
use cutline_read::MappingQuestion;
use eyre::Result;

use super::{Kind, Row, Step};

/// A field with more distinct values than this is not a list of words to sort.
const MOST_VALUES: usize = 32;

pub(super) fn fields_step(loader: &QueueLoader) -> Step {
    let source = &loader.reader.source;
    let mut roles = loader.reader.roles();
    roles.extend(loader.named_group().map(|field| (Role::Group, field)));
    let mut rows: Vec<(String, Vec<String>)> = roles.values().map(|field| (field.clone(), Vec::new())).collect();
    for record in source.sample().iter().filter(|record| record.fault.is_none()).take(50) {
        for (path, value) in record.leaves().into_iter().take(500) {
            let index = rows.iter().position(|(name, _)| *name == path).unwrap_or_else(|| {
                rows.push((path.into(), Vec::new()));
                rows.len() - 1
            });
            let text: String = Record::show(value).chars().take(60).collect();
            if !text.is_empty() && rows[index].1.len() < 8 && !rows[index].1.contains(&text) {
                rows[index].1.push(text);
            }
        }
    }
    let order = source.fields();
    rows.sort_by_key(|(name, _)| order.iter().position(|field| field == name));
    rows.dedup_by(|later, first| later.0 == first.0);
    let row = |(name, samples): (String, Vec<String>)| Row {
        choice: Role::ALL.iter().position(|role| roles.get(role) == Some(&name)),
        aside: samples.join(" · "),
        name,
    };
    Step { kind: Kind::Fields, rows: rows.into_iter().map(row).collect(), is_needed: true }
}

/// A step for the values of each role that has words to sort.
pub(super) fn value_steps(loader: &QueueLoader, question: Option<MappingQuestion>) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (kind, role) in
        [(Kind::Truths, Role::Truth), (Kind::Verdicts, Role::Verdict), (Kind::Severities, Role::Severity)]
    {
        let Some(survey) = loader.reader.roles().get(&role).map(|field| loader.reader.survey(field)).transpose()?
        else {
            continue;
        };
        let mut values: Vec<_> =
            survey.values.into_iter().filter(|value| !Cell::Text(&value.text).is_absent()).collect();
        // What the screen shows is what Enter accepts, moved or not.
        let is_needed = kind == Kind::Severities;
        if values.is_empty()
            || kind == Kind::Severities
                && (values.len() > MOST_VALUES || values.iter().all(|value| value.level.value().is_some()))
        {
            continue;
        }
        if kind == Kind::Severities {
            // P1 and Sev1 are the most severe of their kind, wherever such names are used.
            let number = |text: &str| match text.trim_start_matches(|c: char| !c.is_ascii_digit()) {
                digits if digits.len() < text.len() => -digits.parse().unwrap_or(f64::NAN),
                digits => digits.parse().unwrap_or(f64::NAN),
            };
            values.sort_by(|a, b| {
                a.level
                    .value()
                    .cmp(&b.level.value())
                    .then(number(&a.text).total_cmp(&number(&b.text)))
                    .then(a.text.cmp(&b.text))
            });
        }
        let rows = values.into_iter().take(MOST_VALUES).map(|value| Row {
            choice: match kind {
                Kind::Truths => Truth::ALL.iter().position(|&truth| value.truth == Reading::Value(truth)),
                Kind::Verdicts => Some(usize::from(value.verdict != Reading::Value(Verdict::Close))),
                _ => None,
            },
            aside: format!("{} of {}", count(value.count as u64), count(survey.records as u64)),
            name: value.text,
        });
        steps.push(Step { kind, rows: rows.collect(), is_needed });
    }
    if let Some(question @ (MappingQuestion::Scale | MappingQuestion::DateOrder | MappingQuestion::DecimalMark(_))) =
        question
    {
        let row = Row { name: question.role().to_string(), aside: String::new(), choice: None };
        steps.push(Step { kind: Kind::Doubt(question), rows: vec![row], is_needed: true });
    }
    Ok(steps)
}
