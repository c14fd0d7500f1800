//! The load of each day against the budget, and confidence against how often it was right.

use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{amount, percent};
use serde_json::{Value, json};

use super::chart::{Chart, amounts, round_values};

/// With more days than this, the gaps between their columns would be thinner than a pixel.
const SEPARATE_DAYS: usize = 120;

/// A column for each day, with the part that the floor forces at its foot. `None` for a queue without times.
pub(crate) fn load_per_day(evaluation: &Evaluation) -> Option<Value> {
    let dates = evaluation.calendar.as_ref()?.dates();
    let days = evaluation.index.load_by_day(evaluation.setting);
    let (peak_day, peak) = days.iter().map(|day| day.0).enumerate().rev().max_by_key(|(_, load)| *load)?;
    let budget = evaluation.goals.budget;
    let (ticks, top) = amounts((peak as f64).max(budget.unwrap_or(0.0) * 1.05), 4.0);
    let description = "Items that reach a person on each day".to_owned();
    let mut chart = Chart::new(description, (440.0, 150.0), (0.0, 0.0), (days.len() as f64, top));
    chart.y_axis("to read", ticks);
    if days.len() <= SEPARATE_DAYS {
        for (day, &(all, forced)) in days.iter().enumerate() {
            let left = day as f64 + 0.1;
            let right = day as f64 + 0.9;
            chart.block("escalated", (left, forced as f64), (right, all as f64));
            chart.block("forced", (left, 0.0), (right, forced as f64));
        }
    } else {
        chart.path("escalated", skyline(days.iter().map(|day| day.0)));
        chart.path("forced", skyline(days.iter().map(|day| day.1)));
    }
    let format = if days.len() > 366 { "%b %Y" } else { "%-d %b" };
    let labelled = dates.iter().enumerate().step_by(days.len().div_ceil(5));
    chart.x_axis(labelled.map(|(day, date)| (day as f64 + 0.5, date.strftime(format).to_string())));
    if let Some(budget) = budget {
        let end = (days.len() as f64, budget);
        chart.path("halo", [(0.0, budget), end]);
        chart.path("limit", [(0.0, budget), end]);
        chart.note(end, -6.0, format!("budget {}", amount(budget)));
    }
    let days_over = budget.map(|budget| days.iter().filter(|day| day.0 as f64 > budget).count());
    Some(json!({"chart": chart, "peak_date": dates[peak_day].to_string(), "days": days.len(), "days_over": days_over}))
}

/// The outline of touching columns, from the baseline and back to it.
fn skyline(heights: impl Iterator<Item = u64>) -> Vec<(f64, f64)> {
    let mut points = Vec::new();
    let mut last = 0;
    for (day, height) in heights.chain([0]).enumerate() {
        if height != last {
            points.extend([(day as f64, last as f64), (day as f64, height as f64)]);
        }
        last = height;
    }
    points
}

/// A dot for each band of confidence, whose size shows how many labels the band has.
pub(crate) fn reliability(evaluation: &Evaluation) -> Option<Value> {
    let bins = evaluation.index.reliability();
    let largest = bins.iter().map(|bin| bin.labelled).max()?;
    let least = bins.iter().map(|bin| bin.low.min(bin.right)).fold(0.5, f64::min);
    let values = round_values(least, 1.0, 5.0, 0.0);
    let low = values.first().copied()?;
    let ticks = values.iter().map(|&share| (share, percent(share)));
    let description = "Stated confidence against the share of items that were benign".to_owned();
    let mut chart = Chart::new(description, (340.0, 280.0), (low, low), (1.0, 1.0));
    chart.y_axis("were benign", ticks.clone());
    chart.x_axis(ticks);
    chart.path("curve", [(low, low), (1.0, 1.0)]);
    for bin in &bins {
        chart.dot("bin", (bin.claimed, bin.right), 2.5 + 6.5 * (bin.labelled as f64 / largest as f64).sqrt());
    }
    let rows = bins.iter().rev().map(|bin| {
        json!({"from": percent(bin.low), "to": percent(bin.high), "labelled": bin.labelled, "right": percent(bin.right)})
    });
    Some(json!({"chart": chart, "bins": rows.collect::<Value>()}))
}
