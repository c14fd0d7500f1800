//! The incidents that the rule would have closed, and why.

use std::cmp::Reverse;

use cutline_core::policy::{Figures, Fitted, Outcome};
use cutline_core::queue::{Level, Record, Role};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::decision;
use cutline_engine::explain::format::shortened;
use cutline_engine::explain::reasons::{self, Extent, Row};
use eyre::Result;
use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::fields::Fields;

const SHOWN: usize = 40;
const ON_FIRST_PAGE: usize = 5;
const MOST_FACTS: usize = 4;

/// A missed group, or a missed row that stands alone.
struct Miss {
    /// The incident's most severe real item.
    row: usize,
    items: u64,
    /// More than one for a weighted row.
    incidents: u64,
}

pub(crate) fn list(evaluation: &Evaluation, figures: &Figures, fields: &Fields, fitted: Fitted) -> Result<Value> {
    let misses = misses(evaluation);
    let (shown, rest) = misses.split_at(misses.len().min(SHOWN));
    let rows: Vec<usize> = shown.iter().map(|miss| miss.row).collect();
    let records = evaluation.queue.records(&rows)?;
    let mut entries = Vec::new();
    let mut first_page = Vec::new();
    for (miss, record) in shown.iter().zip(&records) {
        let is_left_out = fitted != Fitted::All && evaluation.queue.is_seen(miss.row);
        let mut entry = entry(evaluation, miss, record, fields);
        entry["is_left_out"] = is_left_out.into();
        if !is_left_out && first_page.len() < ON_FIRST_PAGE {
            first_page.push(entry.clone());
        }
        entries.push(entry);
    }
    let items: u64 = misses.iter().map(|miss| miss.items).sum();
    Ok(json!({
        "rows": entries,
        "first_page": first_page,
        "more": rest.iter().map(|miss| miss.incidents).sum::<u64>(),
        "in_caught_incidents": figures.counts.of(Outcome::Missed) - items,
    }))
}

/// The most severe first, and then in the queue's order. Misses that the rule was fitted to come last.
fn misses(evaluation: &Evaluation) -> Vec<Miss> {
    let queue = &evaluation.queue;
    let caught: HashSet<u32> = rows_with(evaluation, Outcome::Caught).filter_map(|row| queue.group_of(row)).collect();
    let mut rows: Vec<usize> = rows_with(evaluation, Outcome::Missed).collect();
    rows.order_by_key(|&row| {
        let level = Some(queue.level(row)).filter(|&level| level != Level::UNKNOWN);
        (queue.is_seen(row), Reverse(level))
    });
    let mut misses = Vec::new();
    let mut places = HashMap::default();
    for row in rows {
        let items = queue.weight_of(row);
        match queue.group_of(row) {
            None => misses.push(Miss { row, items, incidents: items }),
            Some(group) if caught.contains(&group) => {}
            Some(group) => {
                let place = *places.entry(group).or_insert_with(|| {
                    misses.push(Miss { row, items: 0, incidents: 1 });
                    misses.len() - 1
                });
                misses[place].items += items;
            }
        }
    }
    misses
}

/// The rows that have this outcome and stand for at least one item.
fn rows_with(evaluation: &Evaluation, outcome: Outcome) -> impl Iterator<Item = usize> {
    let queue = &evaluation.queue;
    let decider = evaluation.decider();
    (0..queue.len()).filter(move |&row| decider.outcome(row, evaluation.setting) == outcome && queue.weight_of(row) > 0)
}

fn entry(evaluation: &Evaluation, miss: &Miss, record: &Record, fields: &Fields) -> Value {
    let queue = &evaluation.queue;
    let explanation = evaluation.explain_in_words(miss.row, record);
    let time = queue.time_of(miss.row).map(|time| time.timestamp().to_zoned_datetime(evaluation.request.zone.clone()));
    let id = shortened(&queue.id_of(record), 80);
    let title = fields.heading(record);
    json!({
        "facts": facts(record, fields, title.as_deref()),
        "id": id,
        "title": title.map(|title| shortened(&title, 200)),
        "reason": queue.role_text(record, Role::Reason).map(|reason| shortened(&reason, 400)),
        "group": queue.group_of(miss.row).and(queue.role_text(record, Role::Group)).map(|group| shortened(&group, 80)),
        // A time of midnight is as a rule a bare date.
        "time": time.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string().replace(" 00:00", "")),
        "severity": queue.scale.name(queue.level(miss.row)),
        "items": miss.items,
        "incidents": miss.incidents,
        "why": decision::in_full(evaluation, miss.row, &explanation),
        "reasons": reasons::rows(&explanation, &evaluation.words.score, Extent::Folded).iter().map(reason).collect::<Value>(),
    })
}

fn reason(row: &Row) -> Value {
    json!({
        "kind": format!("{:?}", row.kind).to_lowercase(),
        "words": row.words,
        "points": row.points,
        "percent": (row.share.abs() * 100.0).round(),
        "lowers": row.share < 0.0,
        "evidence": shortened(&row.in_full(), 240),
    })
}

/// A few facts by which to know the item, without any that the heading gives already.
fn facts(record: &Record, fields: &Fields, heading: Option<&str>) -> Vec<[String; 2]> {
    let news = fields.facts(record).into_iter().filter(|(_, value)| Some(value.as_str()) != heading);
    news.take(MOST_FACTS).map(|(field, value)| [shortened(field, 30), shortened(&value, 70)]).collect()
}
