//! How a score was made, as the JSON that is printed and stored. A key, once released, stays.

use serde_json::{Map, Value};

use crate::score::{Explanation, Step};

/// A whole number is written without a point.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { (value as i64).into() } else { value.into() }
}

pub fn breakdown(explanation: &Explanation) -> Value {
    let step = |step: &Step| {
        let factors = step.factors.into_iter().flat_map(|(value, weight)| [("value", value), ("weight", weight)]);
        let mut fields = Map::with_capacity(3);
        fields.insert("name".to_owned(), step.name.as_str().into());
        fields.extend([("points", step.points)].into_iter().chain(factors).map(|(key, own)| (key.into(), number(own))));
        if !step.note.is_empty() {
            fields.insert("note".to_owned(), step.note.as_str().into());
        }
        Value::Object(fields)
    };
    explanation.steps.iter().map(step).collect()
}
