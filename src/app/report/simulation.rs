//! A simulated reading of a backlog, as text and as JSON.

use cutline_core::policy::stopping::{CONFIDENCE, StopReason};
use cutline_engine::dataset::backlog::Simulation;
use cutline_engine::explain::backlog as words;
use cutline_engine::explain::format::{count, percent};
use cutline_engine::explain::terms::Terms;
use serde_json::{Value, json};

use super::text::{cells, paragraph, table};

/// The shares of the real items for which the number of reads is given.
const RECALLS: [f64; 5] = [0.5, 0.8, 0.9, 0.95, 1.0];

/// How many items had been read when this share of the real items had been found.
fn reads_to_find(finds: &[usize], recall: f64) -> Option<usize> {
    finds.get(((finds.len() as f64 * recall - 1e-9).ceil() as usize).checked_sub(1)?).copied()
}

/// The share of pairs of a real and a benign item that were read in the wrong order.
fn loss(finds: &[usize], items: usize) -> Option<f64> {
    let wrong: usize = finds.iter().zip(1..).map(|(reads, found)| reads - found).sum();
    let pairs = finds.len() * (items - finds.len());
    (pairs > 0).then(|| wrong as f64 / pairs as f64)
}

pub fn json(simulation: &Simulation) -> Value {
    let finds = simulation.finds();
    let Simulation { fields, order, at_stop, .. } = simulation;
    let reads = RECALLS.map(|recall| json!({"recall": recall, "reads": reads_to_find(&finds, recall)}));
    json!({
        "items": order.len(),
        "real": finds.len(),
        "fields": fields,
        "loss": loss(&finds, order.len()),
        "reads_to_find": reads,
        "stop": {
            "reads": at_stop.progress.read(),
            "reason": if at_stop.stop == Some(StopReason::AllRead) { "all_read" } else { "target_reached" },
            "found": at_stop.progress.found,
            "recall": (!finds.is_empty()).then(|| at_stop.progress.found as f64 / finds.len() as f64),
            "target": 1.0 - at_stop.max_miss,
            "confidence": CONFIDENCE,
            "most_left": at_stop.most_left,
            "likely_left": at_stop.likely_left,
            "assumption": words::ASSUMPTION,
        },
        "order": simulation.ids_in_order(),
    })
}

pub fn text(simulation: &Simulation) -> String {
    let finds = simulation.finds();
    let Simulation { analysis, fields, order, at_stop, .. } = simulation;
    let terms @ Terms { items, real, benign, .. } = Terms::of(analysis);
    let all = count(order.len() as u64);
    let all_real = count(finds.len() as u64);
    let read = count(at_stop.progress.read() as u64);
    let found = count(at_stop.progress.found as u64);
    let about = format!("{all} {items}, {all_real} of them {real}, read likeliest first by {}.", fields.join(", "));
    let mut rows = vec![cells(&["to find", "read", "of the queue"])];
    for recall in RECALLS {
        if let Some(reads) = reads_to_find(&finds, recall) {
            rows.push(vec![percent(recall), count(reads as u64), percent(reads as f64 / order.len() as f64)]);
        }
    }
    let table = table("rrr", &rows);
    let loss = loss(&finds, order.len()).map(|loss| {
        let meaning = format!("the share of {real} and {benign} pairs that were read in the wrong order");
        format!("{table}\n{}", paragraph("Loss", &format!("{loss:.3}: {meaning}. Chance is 0.5.")))
    });
    let grounds = match at_stop.stop {
        Some(StopReason::AllRead) => "The rule was not met before everything had been read.".to_owned(),
        _ => {
            let left = words::left(at_stop, terms).unwrap_or_default();
            format!("{} {left} {}", words::verdict(at_stop, terms), words::ASSUMPTION)
        }
    };
    let share = percent(at_stop.progress.read() as f64 / order.len() as f64);
    let stop = format!("After {read} reads ({share}), with {found} of the {all_real} found. {grounds}");
    format!("{}\n{}{}", paragraph("Replay", &about), loss.unwrap_or_default(), paragraph("Stop", &stop))
}
