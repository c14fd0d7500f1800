//! Where the items lie on either side of the bar: a strip for each truth, each on its own scale.

use cutline_core::policy::{Axis, Cut};
use cutline_core::queue::Truth;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{count, value};
use serde_json::{Value, json};

use super::chart::{Chart, amounts, round_values};

const BINS: usize = 40;

/// The items between two edges, counted by truth.
struct Bin {
    all: [u64; 3],
    closed: [u64; 3],
}

pub(crate) fn plot(evaluation: &Evaluation) -> Option<Value> {
    let axis = evaluation.axis.as_ref()?;
    let edges = edges(axis)?;
    let bins = bins(evaluation, &edges);
    let mut strips = Vec::new();
    let mut shown = 0;
    for truth in Truth::ALL {
        let total: u64 = bins.iter().map(|bin| bin.all[truth as usize]).sum();
        if total > 0 {
            strips.push(strip(evaluation, &edges, &bins, truth));
        }
        shown += total;
    }
    (shown > 0).then(|| json!({"strips": strips, "shown": shown, "stretched": axis.is_stretched()}))
}

fn edges(axis: &Axis) -> Option<Vec<f64>> {
    let mut edges = axis.stops(BINS + 1);
    if !axis.is_stretched() {
        // The track's stops are round but uneven, which would draw a comb that is not in the data.
        let least_step = if edges.iter().all(|stop| stop.fract() == 0.0) { 1.0 } else { 0.0 };
        edges = round_values(*edges.first()?, *edges.last()?, 50.0, least_step);
    }
    edges.dedup();
    (edges.len() > 1).then_some(edges)
}

fn bins(evaluation: &Evaluation, edges: &[f64]) -> Vec<Bin> {
    (0..edges.len() - 1).map(|index| bin(evaluation, edges, index)).collect()
}

fn bin(evaluation: &Evaluation, edges: &[f64], place: usize) -> Bin {
    let index = &evaluation.index;
    let floor = evaluation.setting.floor;
    // The outer bins are open, so that no item falls off the plot.
    let low = if place == 0 { f64::MIN } else { edges[place] };
    let high = if place + 2 == edges.len() { f64::INFINITY } else { edges[place + 1] };
    let closed = evaluation.setting.bar.value().map_or([0; 3], |bar| match evaluation.cut {
        Cut::Score => index.between(floor, low, high.min(bar)),
        Cut::InvertedScore => index.between(floor, low.max(bar.next_up()), high),
        _ => index.between(floor, low.max(bar), high),
    });
    Bin { all: index.between(floor, low, high), closed }
}

/// The histogram of the items of one truth, with the closed part of each column at its foot.
fn strip(evaluation: &Evaluation, edges: &[f64], bins: &[Bin], truth: Truth) -> Chart {
    let heights: Vec<(u64, u64)> =
        bins.iter().map(|bin| (bin.closed[truth as usize], bin.all[truth as usize])).collect();
    let closed: u64 = heights.iter().map(|(closed, _)| closed).sum();
    let all: u64 = heights.iter().map(|(_, all)| all).sum();
    let title = format!("{}: {} of {} {}", truth.name(), count(closed), count(all), evaluation.words.closed);
    let (ticks, top) = amounts(heights.iter().map(|bin| bin.1).max().unwrap_or(0) as f64, 3.0);
    let mut chart = Chart::new(title.clone(), (760.0, 132.0), (0.0, 0.0), (bins.len() as f64, top));
    chart.y_axis(&title, ticks);
    for (index, &(closed, all)) in heights.iter().enumerate() {
        let left = index as f64 + 0.08;
        let right = index as f64 + 0.92;
        chart.block("escalated", (left, closed as f64), (right, all as f64));
        chart.block(if truth == Truth::Real { "missed" } else { "closed" }, (left, 0.0), (right, closed as f64));
    }
    let every = if bins.len() > 12 { 5 } else { 1 };
    chart.x_axis(edges.iter().enumerate().step_by(every).map(|(index, &edge)| (index as f64, value(edge))));
    if let Some(bar) = evaluation.setting.bar.value() {
        let next = edges.partition_point(|&edge| edge <= bar).clamp(1, bins.len());
        let x = (next - 1) as f64 + (bar - edges[next - 1]) / (edges[next] - edges[next - 1]);
        chart.path("limit", [(x, 0.0), (x, top)]);
        chart.note((x, top), 12.0, format!("bar {}", evaluation.setting.bar));
    }
    chart
}
