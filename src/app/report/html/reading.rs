//! The page that records the reading of a backlog: what was read, in what order, by whom, and why it stopped.

use std::collections::BTreeMap;

use cutline_core::queue::Truth;
use cutline_engine::dataset::backlog::ReadingHistory;
use cutline_engine::explain::backlog as words;
use cutline_engine::explain::terms::Terms;
use eyre::Result;
use serde_json::json;

use super::chart::{Chart, amounts};
use super::environment::render;
use crate::report::records::reading::ReadingLog;

/// A longer table is of no use to a reader, and the records list every item.
const MOST_LISTED: usize = 5000;
/// The latest finds that are listed: as many as fit the second page.
const LAST_FOUND: usize = 25;

pub fn page(log: &ReadingLog) -> Result<String> {
    let ReadingLog { evaluation, reading, outlook, .. } = log;
    let progress = &outlook.progress;
    let terms = Terms::of(evaluation);
    let mut listed = Vec::new();
    let mut found = Vec::new();
    log.each_read(&mut |item| {
        if item["truth"] == Truth::Real.name() {
            found.push(item.clone());
        }
        if listed.len() < MOST_LISTED {
            listed.push(item);
        }
        Ok(())
    })?;
    let mut readers: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for &row in &reading.rows {
        if let Some(review) = log.review(row) {
            let [read, real] = readers.entry(&review.stamp.who).or_default();
            *read += 1;
            *real += usize::from(reading.labels[row as usize] == Truth::Real);
        }
    }
    let readers = readers.iter().map(|(who, [read, real])| json!({"who": who, "read": read, "real": real}));
    let context = json!({
        "title": evaluation.request.title(),
        "is_safe": outlook.stop.is_some(),
        "headline": words::headline(outlook),
        "verdict": words::verdict(outlook, terms),
        "left": words::left(outlook, terms),
        "caveats": words::caveats(progress, terms),
        "assumption": words::ASSUMPTION,
        "no_sample": words::NO_SAMPLE,
        "target_edited": evaluation.goals.max_miss_edited,
        "counts": {"all": progress.items, "read": progress.read(), "found": progress.found, "unread": progress.unread()},
        "offered": progress.offered,
        "terms": {"items": terms.items, "real": terms.real, "benign": terms.benign, "unsure": "unsure"},
        "fields": evaluation.backlog_fields()?,
        "chart": chart(reading, terms),
        "readers": readers.collect::<Vec<_>>(),
        "last_found": found.iter().rev().take(LAST_FOUND).collect::<Vec<_>>(),
        "listed": listed,
    });
    render("reading.html", &context)
}

fn chart(reading: &ReadingHistory, Terms { items, real, .. }: Terms) -> Chart {
    let progress = &reading.progress;
    let (across, right) = amounts(progress.items as f64, 8.0);
    let (up, top) = amounts(progress.found.max(1) as f64, 5.0);
    let mut chart =
        Chart::new(format!("The {real} {items} found, against those read"), (760.0, 240.0), (0.0, 0.0), (right, top));
    chart.y_axis(&format!("{real} found"), up);
    chart.x_axis(across);
    let finds = reading.finds().into_iter().map(|read| read as f64);
    let steps = finds.zip(0..).flat_map(|(read, before)| [(read, f64::from(before)), (read, f64::from(before + 1))]);
    let end = (progress.read() as f64, progress.found as f64);
    chart.path("curve found", [(0.0, 0.0)].into_iter().chain(steps).chain([end]));
    chart.dot("chosen", end, 4.5);
    chart
}
