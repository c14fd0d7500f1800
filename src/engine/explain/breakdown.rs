//! How a score was made, as the JSON that is printed and stored. A key, once released, stays.

use cutline_score::Step;
use serde::Serialize;
use serde_json::Value;

/// A whole number is written without a point.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { (value as i64).into() } else { value.into() }
}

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

pub fn breakdown(steps: &[Step]) -> Vec<WrittenStep<'_>> {
    fn written(step: &Step) -> WrittenStep<'_> {
        let (value, weight) = step.factors.map(|(value, weight)| (number(value), number(weight))).unzip();
        WrittenStep { name: &step.name, points: number(step.points), value, weight, note: &step.note }
    }
    steps.iter().map(written).collect()
}
