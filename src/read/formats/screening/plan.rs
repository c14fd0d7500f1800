//! A run's search plan: whether it is sound, and the part of it that each paper carries.

use std::ops::RangeInclusive;

use cutline_core::queue::{Record, same_name};
use serde_json::{Map, Value};

const QUERIES: RangeInclusive<usize> = 6..=8;
const CRITERIA: RangeInclusive<usize> = 3..=6;
const CORE_TERMS: RangeInclusive<usize> = 2..=4;
const NEEDED_TYPES: [&str; 4] = ["direct", "terminology", "contradictory", "review"];
/// Words that do not count among a query's core terms.
const SMALL_WORDS: [&str; 14] =
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"];

/// The parts of the plan that each paper carries, so that a row can be judged alone wherever the row is copied to.
pub(crate) fn for_rows(plan: &Value) -> Map<String, Value> {
    let parts = ["sub_criteria", "must_not", "anchors"].into_iter();
    parts.filter_map(|key| Some((key.to_owned(), plan.get(key)?.clone()))).collect()
}

/// The ways in which a plan falls short of what a sound search needs.
pub(crate) fn faults(plan: &Value) -> Vec<String> {
    let queries = list(plan, "queries");
    let criteria = list(plan, "sub_criteria");
    let mut faults = Vec::new();
    faults.extend(miscount("the plan", queries.len(), "queries", QUERIES));
    faults.extend(miscount("the plan", criteria.len(), "criteria", CRITERIA));
    for kind in NEEDED_TYPES {
        if !queries.iter().any(|query| same_name(&Record::show(&query["type"]), kind)) {
            faults.push(format!("the plan needs a {kind} query"));
        }
    }
    for query in queries.iter().chain(list(plan, "round2")) {
        let id = Record::show(&query["id"]);
        let text = Record::show(&query["text"]);
        let target = Record::show(&query["target_criterion"]);
        faults.extend(miscount(&format!("query {id} (\"{text}\")"), core_terms(&text), "core terms", CORE_TERMS));
        if !target.is_empty() && !criteria.iter().any(|criterion| Record::show(&criterion["id"]) == target) {
            faults.push(format!("query {id} aims at {target}, which is not one of the plan's criteria"));
        }
    }
    faults
}

/// In a Boolean query, a set of alternatives is one term.
fn core_terms(query: &str) -> usize {
    let parts = query.split(" AND ").count();
    let words = query.split(" OR ").next().unwrap_or(query).split_whitespace();
    if parts > 1 { parts } else { words.filter(|word| !SMALL_WORDS.iter().any(|small| same_name(small, word))).count() }
}

fn list<'p>(plan: &'p Value, key: &str) -> &'p [Value] {
    plan[key].as_array().map_or(&[], Vec::as_slice)
}

/// The fault of having `count` of `what`, unless that many are `wanted`.
fn miscount(subject: &str, count: usize, what: &str, wanted: RangeInclusive<usize>) -> Option<String> {
    let least = wanted.start();
    let most = wanted.end();
    (!wanted.contains(&count)).then(|| format!("{subject} should have {least} to {most} {what}, and has {count}"))
}
