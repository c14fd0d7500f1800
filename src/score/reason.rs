//! A breakdown as a sentence.

use super::{Explanation, Step};

/// A signal speaks for an item from this value up.
const PRESENT: f64 = 0.5;
/// A penalty under this value is not worth a mention.
const SLIGHT: f64 = 0.1;
/// How many steps a clause names.
const NAMED: usize = 2;

/// Such as `Medium: rests on proximity (0.90); lacks usefulness (0.20); lowered by staleness (0.60).`
pub(crate) fn written(explanation: &Explanation) -> String {
    let mut strong = Vec::new();
    let mut weak = Vec::new();
    let mut costs = Vec::new();
    for step in &explanation.steps {
        match step.factors {
            Some((value, weight)) if weight > 0.0 && value >= PRESENT => strong.push((step, step.points)),
            Some((value, weight)) if weight > 0.0 && value < PRESENT => weak.push((step, weight - step.points)),
            _ => {}
        }
        if step.points < 0.0 && step.factors.map_or(step.guarded, |(value, _)| value >= SLIGHT) {
            costs.push((step, -step.points));
        }
    }
    let clauses = [
        clause("rests on", strong).or_else(|| Some("no signal is strong".to_owned())),
        clause("lacks", weak),
        clause("lowered by", costs),
    ];
    let band = explanation.band.as_deref().unwrap_or("The score");
    format!("{band}: {}.", clauses.into_iter().flatten().collect::<Vec<_>>().join("; "))
}

/// Names the steps that matter most. Each step comes with the points that it gained or lost.
fn clause(verb: &str, mut steps: Vec<(&Step, f64)>) -> Option<String> {
    steps.sort_by(|a, b| b.1.total_cmp(&a.1));
    let named = steps.iter().take(NAMED).map(|(step, _)| {
        let value = step.factors.map(|(value, _)| format!(" ({value:.2})")).unwrap_or_default();
        step.name.replace('_', " ") + &value
    });
    (!steps.is_empty()).then(|| format!("{verb} {}", named.collect::<Vec<_>>().join(" and ")))
}
