//! Hours saved against incidents missed. Each floor has its own panel, so no curve is told from another by colour.

use cutline_core::policy::{Axis, Bar, Floor, Setting, Stop};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::{Analysis, Evaluation};
use cutline_engine::explain::format::{count, hours};
use serde_json::{Value, json};

use super::chart::{Chart, Point, amounts};

/// What every bar does at one floor.
struct Curve {
    floor: Floor,
    /// From the strictest bar to the loosest.
    stops: Vec<Stop>,
    best: Option<Stop>,
}

pub(crate) fn plot(evaluation: &Evaluation) -> Option<Value> {
    let axis = evaluation.axis.as_ref()?;
    let figures = evaluation.figures();
    if figures.incidents.real == 0 {
        return None;
    }
    let curves = Floor::all(&evaluation.queue.scale).into_iter().map(|floor| curve(evaluation, axis, floor));
    let curves: Vec<Curve> = curves.filter(|curve| curve.stops.iter().any(|stop| stop.counts.closed() > 0)).collect();
    let points = curves.iter().flat_map(|curve| &curve.stops).map(point);
    // Nobody chooses a bar that misses most incidents, so the room goes to the stretch near the target.
    let near =
        (4.0 * evaluation.goals.max_miss * figures.incidents.real as f64).max(1.2 * figures.incidents.missed as f64);
    let most_missed = points.clone().map(|point| point.0).fold(0.0, f64::max).min(near.max(4.0));
    let most_saved = points.map(|point| point.1).fold(0.0, f64::max);
    let panels: Vec<Value> = curves.iter().map(|curve| panel(evaluation, curve, (most_missed, most_saved))).collect();
    (!panels.is_empty()).then(|| panels.into())
}

fn curve(evaluation: &Evaluation, axis: &Axis, floor: Floor) -> Curve {
    let Evaluation { analysis: Analysis { cut, .. }, setting, .. } = evaluation;
    let best = evaluation.best_bar(floor);
    let mut bars: Vec<Bar> =
        axis.stops(101).into_iter().map(Bar::At).chain([Bar::None, setting.bar]).chain(best).collect();
    bars.order_by(|a, b| cut.limit(*a).total_cmp(&cut.limit(*b)));
    let stops = bars.into_iter().map(|bar| evaluation.stop(Setting { bar, floor })).collect();
    Curve { floor, stops, best: best.map(|bar| evaluation.stop(Setting { bar, floor })) }
}

/// Incidents missed, and hours saved.
fn point(stop: &Stop) -> Point {
    (stop.incidents_missed as f64, stop.minutes_saved / 60.0)
}

fn panel(evaluation: &Evaluation, curve: &Curve, most: Point) -> Value {
    let name = curve.floor.name(&evaluation.queue.scale);
    let (x_ticks, right) = amounts(most.0, 4.0);
    let (y_ticks, top) = amounts(most.1, 4.0);
    let description = format!("Hours saved against incidents missed, with the floor {name}");
    let mut chart = Chart::new(description, (250.0, 170.0), (0.0, 0.0), (right, top));
    chart.y_axis("hours saved", y_ticks);
    chart.x_axis(x_ticks);
    chart.path("curve", up_to(right, curve.stops.iter().map(point)));
    let certified = curve.stops.chunk_by(|a, b| a.certified == b.certified).filter(|run| run[0].certified);
    for run in certified {
        chart.path("curve certified", up_to(right, run.iter().map(point)));
    }
    if let Some(chosen) = curve.stops.iter().find(|stop| stop.setting == evaluation.setting) {
        chart.dot("chosen", point(chosen), 5.0);
        chart.note(point(chosen), if point(chosen).1 > top / 4.0 { 17.0 } else { -8.0 }, "this rule".to_owned());
    }
    let best = curve.best.map(|stop| {
        json!({"bar": stop.setting.bar.to_string(), "hours": hours(stop.minutes_saved), "missed": count(stop.incidents_missed)})
    });
    json!({"floor": name, "current": curve.floor == evaluation.setting.floor, "chart": chart, "best": best})
}

/// The line through `points`, which run rightwards, cut where it passes `right`.
fn up_to(right: f64, points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for (x, y) in points {
        if x > right {
            let crossing = kept.last().map(|last| (right, last.1 + (y - last.1) * (right - last.0) / (x - last.0)));
            kept.extend(crossing);
            break;
        }
        kept.push((x, y));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_leaves_the_panel_at_its_own_slope() {
        let points = [(0.0, 0.0), (2.0, 10.0), (6.0, 30.0), (9.0, 31.0)];
        assert_eq!(up_to(4.0, points.into_iter()), [(0.0, 0.0), (2.0, 10.0), (4.0, 20.0)]);
    }
}
