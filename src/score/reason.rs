//! A breakdown as a sentence.

use super::{Explanation, Step};

/// A signal speaks for an item from this value up.
const PRESENT: f64 = 0.5;
/// A penalty under this value is not worth a mention.
const SLIGHT: f64 = 0.1;
const NAMED: usize = 2;

/// Such as `Medium: rests on proximity (0.90); lacks usefulness (0.20); lowered by staleness (0.60).`
pub(crate) fn written(explanation: &Explanation) -> String {
    let signals = || explanation.steps.iter().filter_map(|step| Some((step, step.factors?)));
    let merits = || signals().filter(|(_, (_, weight))| *weight > 0.0);
    let strong = merits().filter(|(_, (value, _))| *value >= PRESENT).map(|(step, _)| (step, step.points));
    let weak = merits().filter(|(_, (value, _))| *value < PRESENT);
    let weak = weak.map(|(step, (_, weight))| (step, weight - step.points));
    let costs = explanation
        .steps
        .iter()
        .filter(|step| step.points < 0.0 && step.factors.map_or(step.guarded, |(value, _)| value >= SLIGHT));
    let clauses = [
        clause("rests on", strong).or_else(|| Some("no signal is strong".to_owned())),
        clause("lacks", weak),
        clause("lowered by", costs.map(|step| (step, -step.points))),
    ];
    let band = explanation.band.as_deref().unwrap_or("The score");
    format!("{band}: {}.", clauses.into_iter().flatten().collect::<Vec<_>>().join("; "))
}

/// Names the steps that matter most.
fn clause<'a>(verb: &str, steps: impl Iterator<Item = (&'a Step, f64)>) -> Option<String> {
    let mut steps: Vec<_> = steps.collect();
    steps.sort_by(|a, b| b.1.total_cmp(&a.1));
    let named = steps.iter().take(NAMED).map(|(step, _)| {
        let value = step.factors.map(|(value, _)| format!(" ({value:.2})")).unwrap_or_default();
        step.name.replace('_', " ") + &value
    });
    (!steps.is_empty()).then(|| format!("{verb} {}", named.collect::<Vec<_>>().join(" and ")))
}
