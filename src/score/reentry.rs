//! The reentry model: an item's fatigue, where it is not given, comes from how often it was ignored.

use std::any::Any;
use std::sync::Arc;

use cutline_core::queue::{FieldColumn, Kind, Queue, Reading, Record};
use eyre::Result;
use serde::Deserialize;

use super::{Context, Engine, Explanation, Inputs, Scorecard, Scorer};

const FATIGUE: &str = "fatigue";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    patience: f64,
}

struct Reentry {
    inputs: Inputs,
    /// As the file gives them: fatigue, times shown and times ignored.
    given: Vec<FieldColumn>,
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, _: &Context) -> Result<Arc<dyn Scorer>> {
    let Settings { patience } = card.settings()?;
    card.require(patience.is_finite() && patience > 0.0, &["settings", "patience"], "it must be a number over 0")?;
    let wanted = [FATIGUE, "times_shown", "times_ignored"].map(|input| (card.fields_of(input), Kind::Number));
    let given = queue.columns(&wanted)?;
    let fatigue = (0..queue.len()).map(|row| match (given[0].cell(row).number(), showings(&given, row)) {
        (Reading::Value(fatigue), _) => fatigue,
        (Reading::Missing, Reading::Value((shown, ignored))) => ignored / (shown + patience),
        (Reading::Missing, Reading::Missing) => f64::NAN,
        _ => f64::INFINITY,
    });
    let mut inputs = Inputs::default();
    inputs.insert(FATIGUE, FieldColumn::Numbers(fatigue.collect()));
    Ok(Arc::new(Reentry { inputs: inputs.fill(card, queue)?, given }))
}

/// Times shown and times ignored. An item was shown at least as often as it was ignored.
fn showings(given: &[FieldColumn], row: usize) -> Reading<(f64, f64)> {
    match [&given[1], &given[2]].map(|column| column.cell(row).number()) {
        [Reading::Unreadable, _] | [_, Reading::Unreadable] => Reading::Unreadable,
        [Reading::Value(count), _] | [_, Reading::Value(count)] if count < 0.0 => Reading::Unreadable,
        [_, Reading::Missing] => Reading::Missing,
        [shown, Reading::Value(ignored)] => Reading::Value((shown.value().unwrap_or(0.0).max(ignored), ignored)),
    }
}

impl Scorer for Reentry {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        let mut explanation = Engine::new(card, &self.inputs).explain(row, record);
        if self.given[0].cell(row).number() != Reading::Missing {
            return explanation;
        }
        let step = explanation.steps.iter_mut().find(|step| step.name == FATIGUE && !step.guarded);
        match (showings(&self.given, row), step, &mut explanation.unscored) {
            (Reading::Value((0.0, _)), Some(step), _) => step.note = "never shown".to_owned(),
            (Reading::Value((shown, ignored)), Some(step), _) => {
                step.note = format!("shown {shown}, ignored {ignored}")
            }
            (Reading::Unreadable, _, Some(why)) if why.starts_with(FATIGUE) => {
                *why = "times_shown or times_ignored is not a count".to_owned();
            }
            _ => {}
        }
        explanation
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
