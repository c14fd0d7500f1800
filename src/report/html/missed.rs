//! The incidents that the rule would have closed, and why.

use std::cmp::Reverse;

use eyre::Result;
use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use crate::dataset::Evaluation;
use crate::explain::decision;
use crate::explain::format::shortened;
use crate::policy::{Figures, Outcome};
use crate::queue::{Level, Record, Role};

const SHOWN: usize = 40;

/// A missed group, or a missed row that stands alone.
struct Miss {
    /// Its most severe real item.
    row: usize,
    items: u64,
    /// More than one for a weighted row.
    incidents: u64,
}

pub fn list(evaluation: &Evaluation, figures: &Figures) -> Result<Value> {
    let misses = misses(evaluation);
    let (shown, rest) = misses.split_at(misses.len().min(SHOWN));
    let records = evaluation.queue.records(&shown.iter().map(|miss| miss.row).collect::<Vec<_>>())?;
    Ok(json!({
        "rows": shown.iter().zip(&records).map(|(miss, record)| entry(evaluation, miss, record)).collect::<Value>(),
        "more": rest.iter().map(|miss| miss.incidents).sum::<u64>(),
        "in_caught_incidents": figures.counts.of(Outcome::Missed) - misses.iter().map(|miss| miss.items).sum::<u64>(),
    }))
}

/// The most severe first, and then in the queue's order.
fn misses(evaluation: &Evaluation) -> Vec<Miss> {
    let (queue, decider) = (&evaluation.queue, evaluation.decider());
    let rows_with = |outcome| {
        (0..queue.len())
            .filter(move |&row| decider.outcome(row, evaluation.setting) == outcome && queue.weight_of(row) > 0)
    };
    let caught: HashSet<u32> = rows_with(Outcome::Caught).filter_map(|row| queue.group_of(row)).collect();
    let mut rows: Vec<usize> = rows_with(Outcome::Missed).collect();
    rows.sort_by_key(|&row| Reverse(Some(queue.level(row)).filter(|&level| level != Level::UNKNOWN)));
    let (mut misses, mut places) = (Vec::new(), HashMap::default());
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

fn entry(evaluation: &Evaluation, miss: &Miss, record: &Record) -> Value {
    let queue = &evaluation.queue;
    let text = |role, most| queue.role_text(record, role).map(|text| shortened(&text, most));
    let explanation = evaluation.explain(miss.row, record);
    let time = queue.time_of(miss.row).map(|time| time.timestamp().to_zoned_datetime(evaluation.request.zone.clone()));
    json!({
        "id": shortened(&queue.id_of(record), 80),
        "title": text(Role::Title, 200),
        "reason": text(Role::Reason, 400),
        "group": text(Role::Group, 80).filter(|_| queue.group_of(miss.row).is_some()),
        "date": time.map(|time| time.date().to_string()),
        "severity": queue.scale.name(queue.level(miss.row)),
        "items": miss.items,
        "why": decision::in_full(evaluation, miss.row, &explanation),
        "flags": explanation.flags,
    })
}
