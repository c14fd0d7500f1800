//! The places along the bar's track.

use cutline_core::policy::{Bar, Cut};
use cutline_engine::dataset::Evaluation;

use super::cursor::Way;

/// The stops that the arrow keys visit.
const COARSE_STOPS: usize = 21;

/// The bar at each of `count` places from left to right, with `none` at the strict end.
pub(crate) fn bar_stops(evaluation: &Evaluation, count: usize) -> Vec<Bar> {
    let values = evaluation.axis.iter().flat_map(|axis| axis.stops(count.saturating_sub(1))).map(Bar::At);
    match evaluation.cut {
        Cut::Nothing => vec![Bar::None],
        Cut::Verdict => vec![Bar::OPEN, Bar::None],
        Cut::Score => [Bar::None].into_iter().chain(values).collect(),
        Cut::Confidence | Cut::InvertedScore => values.chain([Bar::None]).collect(),
    }
}

/// A number that grows from left to right along the track.
pub(crate) fn place(cut: Cut, bar: Bar) -> f64 {
    bar.value().unwrap_or(if cut.tightens_upward() { f64::INFINITY } else { f64::NEG_INFINITY })
}

/// The place of the first of the stops that are nearest to `bar`.
pub(crate) fn stop_of(cut: Cut, stops: &[Bar], bar: Bar) -> usize {
    let distances = stops.iter().map(|&stop| distance(cut, stop, bar));
    distances.enumerate().min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(index, _)| index)
}

/// Equal bars are tested for first, since `none` lies at infinity and the difference would be NaN.
fn distance(cut: Cut, stop: Bar, bar: Bar) -> f64 {
    if stop == bar { 0.0 } else { (place(cut, stop) - place(cut, bar)).abs() }
}

/// Where an arrow key takes the bar. At the end of the track the bar stays.
pub(crate) fn next_stop(evaluation: &Evaluation, bar: Bar, way: Way) -> Bar {
    let cut = evaluation.cut;
    let mut stops = bar_stops(evaluation, COARSE_STOPS + 1).into_iter();
    let next = match way {
        Way::Up => stops.find(|&stop| place(cut, stop) > place(cut, bar)),
        Way::Down => stops.rfind(|&stop| place(cut, stop) < place(cut, bar)),
    };
    next.unwrap_or(bar)
}

/// The nearest bar that closes one distinct value more or fewer.
pub(crate) fn next_value(evaluation: &Evaluation, bar: Bar, way: Way) -> Bar {
    if (way == Way::Up) == evaluation.cut.tightens_upward() {
        evaluation.index.stricter(bar)
    } else {
        evaluation.index.looser(bar)
    }
}
