//! How a score was made, as the JSON that is printed and stored. A key, once released, stays.

use cutline_score::Step;
use serde::Serialize;
use serde_json::Value;

/// A whole number is written without a point.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { (value as i64).into() } else { value.into() }
}

/// One step of a score. `value` and `weight` appear when the points are their product.
#[derive(Serialize)]
pub struct WrittenStep<'a> {
    name: &'a str,
    points: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<Value>,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
}

impl WrittenStep<'_> {
    fn of(step: &Step) -> WrittenStep<'_> {
        WrittenStep {
            name: &step.name,
            points: number(step.points),
            value: step.factors.map(|(value, _)| number(value)),
            weight: step.factors.map(|(_, weight)| number(weight)),
            note: &step.note,
        }
    }
}

/// The steps of a score, ready to be serialised as the `breakdown` key.
pub fn breakdown(steps: &[Step]) -> Vec<WrittenStep<'_>> {
    steps.iter().map(WrittenStep::of).collect()
}
