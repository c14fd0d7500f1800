//! The matrix for each value of a few fields.

use eyre::Result;
use foldhash::HashSet;
use serde_json::{Value, json};

use super::sections;
use crate::dataset::Evaluation;
use crate::explain::format::shortened;
use crate::policy::Counts;
use crate::queue::{Cell, Record, same_name};

const SHOWN: usize = 15;
const SAMPLED_ROWS: usize = 300;

pub fn tables(evaluation: &Evaluation, by: &[String]) -> Result<Vec<Value>> {
    let fields = if by.is_empty() { telling_fields(evaluation)? } else { by.to_vec() };
    fields.iter().map(|field| table(evaluation, field)).collect()
}

fn table(evaluation: &Evaluation, field: &str) -> Result<Value> {
    let slices = evaluation.slices(field)?;
    // Periods are in calendar order, where the first few say no more than the rest.
    let most = if ["day", "week", "month"].contains(&field) { 4 * SHOWN } else { SHOWN };
    let (shown, rest) = slices.split_at(if slices.len() > most + 1 { most } else { slices.len() });
    let mut others = Counts::default();
    rest.iter().for_each(|slice| others += slice.counts);
    let rows = shown
        .iter()
        .map(|slice| json!({"value": shortened(&slice.value, 80), "counts": sections::counts(&slice.counts)}));
    Ok(
        json!({"field": field, "rows": rows.collect::<Value>(), "more": rest.len(), "others": sections::counts(&others)}),
    )
}

/// The likeliest field that sorts items into kinds, and the severity.
fn telling_fields(evaluation: &Evaluation) -> Result<Vec<String>> {
    let queue = &evaluation.queue;
    if queue.is_empty() {
        return Ok(Vec::new());
    }
    let sample = queue.records(&queue.spread_rows(SAMPLED_ROWS).collect::<Vec<_>>())?;
    let hidden = || evaluation.model.iter().flat_map(|model| &model.card.hidden);
    let is_free = |name: &String| {
        // A list's first entry says little about an item.
        let is_in_list = name.split('.').skip(1).any(|part| part.parse::<usize>().is_ok());
        !is_in_list && queue.role_of(name).is_none() && !hidden().any(|field| same_name(field, name))
    };
    let kind = evaluation.key_names().into_iter().filter(is_free).find(|name| names_kinds(&sample, name));
    Ok(kind.into_iter().chain(queue.severity.iter().map(|_| "severity".to_owned())).collect())
}

/// Most items have it, its values repeat, and they are names rather than measurements or prose.
fn names_kinds(sample: &[Record], field: &str) -> bool {
    let values: Vec<String> = sample.iter().filter_map(|record| record.text(field)).collect();
    let distinct: HashSet<&String> = values.iter().collect();
    let is_name = |text: &&String| {
        text.len() <= 120 && text.parse::<u64>().is_ok() == Cell::Text(text).number().value().is_some()
    };
    values.len() * 2 > sample.len() && (2..=values.len() / 2).contains(&distinct.len()) && distinct.iter().all(is_name)
}
