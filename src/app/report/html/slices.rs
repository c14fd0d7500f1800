//! The matrix for each value of a few fields, and the slices in which the rule does worst.

use std::cmp::Reverse;

use cutline_core::policy::{Counts, Fitted, Outcome, Slice};
use cutline_core::queue::FieldColumn;
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::shortened;
use eyre::Result;
use serde_json::{Value, json};

use super::sections;

const SHOWN: usize = 15;
/// The worst slices that are listed: as many as fit the first page.
const WORST_SHOWN: usize = 6;
/// A slice with more of the items than this only repeats the figures of the whole.
const LARGEST_SHARE: f64 = 0.9;

pub(crate) struct Slices {
    /// A table for each field.
    pub tables: Vec<Value>,
    pub(crate) worst: Value,
}

/// The worst slices are of the same items as the headline figures, so `fitted` says which items count.
pub(crate) fn of(evaluation: &Evaluation, fields: &[String], fitted: Fitted) -> Result<Slices> {
    let mut tables = Vec::new();
    let mut candidates = Vec::new();
    for field in fields {
        let mut slices = evaluation.slices(field)?;
        tables.push(table(field, &slices));
        if matches!(fitted, Fitted::LeftOut(_)) {
            slices = unseen_slices(evaluation, field)?;
        }
        let items: u64 = slices.iter().map(|slice| slice.counts.total()).sum();
        slices.retain(|slice| slice.counts.closed() > 0 && slice.counts.total() as f64 <= items as f64 * LARGEST_SHARE);
        candidates.extend(slices.into_iter().map(|slice| (field.as_str(), slice)));
    }
    Ok(Slices { tables, worst: worst(candidates, evaluation.goals.max_miss) })
}

fn table(field: &str, slices: &[Slice]) -> Value {
    // Periods are in calendar order, where the first few say no more than the rest.
    let most = if ["day", "week", "month"].contains(&field) { 4 * SHOWN } else { SHOWN };
    let (shown, rest) = slices.split_at(if slices.len() > most + 1 { most } else { slices.len() });
    let mut others = Counts::default();
    for slice in rest {
        others += slice.counts;
    }
    let rows: Value = shown.iter().map(|slice| row(field, slice)).collect();
    json!({"field": field, "rows": rows, "more": rest.len(), "others": sections::counts(&others)})
}

fn row(field: &str, slice: &Slice) -> Value {
    json!({"field": field, "value": shortened(&slice.value, 80), "counts": sections::counts(&slice.counts)})
}

/// The slices of the items that the rule was not fitted to.
fn unseen_slices(evaluation: &Evaluation, field: &str) -> Result<Vec<Slice>> {
    let FieldColumn::Texts { codes, texts } = evaluation.keys(field)? else { return Ok(Vec::new()) };
    let queue = &evaluation.queue;
    let decider = evaluation.decider();
    let mut counts = vec![Counts::default(); texts.len()];
    for row in (0..queue.len()).filter(|&row| !queue.is_seen(row)) {
        counts[codes[row] as usize].add(decider.outcome(row, evaluation.setting), queue.weight_of(row));
    }
    let slices = texts.iter().zip(counts);
    Ok(slices.map(|(value, counts)| Slice { value: value.to_string(), parts: Vec::new(), counts }).collect())
}

/// The slices with misses, furthest over the target first. Without any miss, the slices that close the most.
fn worst(mut slices: Vec<(&str, Slice)>, max_miss: f64) -> Value {
    slices.order_by_key(|(_, slice)| Reverse(slice.counts.closed()));
    let has_misses = slices.iter().any(|(_, slice)| slice.counts.of(Outcome::Missed) > 0);
    if has_misses {
        slices.retain(|(_, slice)| slice.counts.of(Outcome::Missed) > 0);
        slices.order_by(|(_, one), (_, other)| excess(other, max_miss).total_cmp(&excess(one, max_miss)));
    }
    let mut rows = Vec::new();
    for (field, slice) in slices.iter().take(WORST_SHOWN) {
        let mut entry = row(field, slice);
        entry["is_over"] = (excess(slice, max_miss) > 0.0).into();
        rows.push(entry);
    }
    json!({"has_misses": has_misses, "rows": rows})
}

/// How many more real items a slice misses than the target allows. A rate would put one of one above eight of twenty.
fn excess(slice: &Slice, max_miss: f64) -> f64 {
    let missed = slice.counts.of(Outcome::Missed) as f64;
    missed - max_miss * (missed + slice.counts.of(Outcome::Caught) as f64)
}
