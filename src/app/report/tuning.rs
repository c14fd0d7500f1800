//! A tuned setting, with the best bar of every other floor beside it.

use cutline_core::policy::live::Price;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::reports;
use serde_json::{Value, json};

use super::{json, text};
use crate::tuning::Tuning;

/// What `eval --json` prints, with `floors` and the sample's `price` added.
pub fn as_json(evaluation: &Evaluation, tuning: &Tuning) -> Value {
    let mut floors = Vec::new();
    for (floor, stop) in &tuning.floors {
        let best = stop.map(|stop| json::stop(evaluation, &stop));
        floors.push(json!({"floor": floor.name(&evaluation.queue.scale), "best": best}));
    }
    let mut report = json::evaluation(evaluation, &[], false);
    report["floors"] = floors.into();
    report["price"] = tuning.best.map(|_| price(&evaluation.price())).into();
    report
}

fn price(price: &Price) -> Value {
    json!({
        "sample": price.share,
        "checks_per_day": price.checks_per_day,
        "broken_miss_rate": price.broken_rate,
        "days_to_stop": price.days_to_stop,
    })
}

pub fn as_text(evaluation: &Evaluation, tuning: &Tuning) -> String {
    let mut report = text::evaluation(evaluation, &[]);
    report += &text::floors(evaluation, &tuning.floors);
    if tuning.best.is_some() {
        report += "\n";
        report += &text::paragraph("Note", reports::AT_THE_EDGE);
    }
    report
}
