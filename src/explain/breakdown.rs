//! How a score was made, as the JSON that is printed and stored. A key, once released, stays.

use serde_json::{Value, json};

use crate::score::{Explanation, Step};

/// A whole number is written without a point.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { (value as i64).into() } else { value.into() }
}

pub fn breakdown(explanation: &Explanation) -> Value {
    let step = |step: &Step| {
        let mut fields = json!({"name": step.name, "points": number(step.points)});
        if let Some((value, weight)) = step.factors {
            (fields["value"], fields["weight"]) = (number(value), number(weight));
        }
        if !step.note.is_empty() {
            fields["note"] = step.note.as_str().into();
        }
        fields
    };
    explanation.steps.iter().map(step).collect()
}
