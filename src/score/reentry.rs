//! The reentry model: an item's fatigue, where it is not given, comes from how often it was ignored.

use std::any::Any;
use std::sync::Arc;

use cutline_core::queue::{FieldColumn, Kind, Queue, Reading, Record};
use eyre::{Result, eyre};
use serde::Deserialize;

use super::{Context, Engine, Explanation, Inputs, Scorecard, Scorer};

const FATIGUE: &str = "fatigue";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Added to the times shown, so that being ignored once or twice does not yet count as full fatigue.
    patience: f64,
}

struct Reentry {
    inputs: Inputs,
    given: Given,
}

/// The columns behind an item's fatigue, as the queue gives them.
struct Given {
    fatigue: FieldColumn,
    times_shown: FieldColumn,
    times_ignored: FieldColumn,
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, _: &Context) -> Result<Arc<dyn Scorer>> {
    let Settings { patience } = card.settings()?;
    card.require(patience.is_finite() && patience > 0.0, &["settings", "patience"], "it must be a number over 0")?;
    let wanted = [FATIGUE, "times_shown", "times_ignored"].map(|input| (card.fields_of(input), Kind::Number));
    let [fatigue, times_shown, times_ignored] =
        queue.columns(&wanted)?.try_into().map_err(|_| eyre!("each input must have one column"))?;
    let given = Given { fatigue, times_shown, times_ignored };
    let fatigue = (0..queue.len()).map(|row| given.fatigue_of(row, patience));
    let mut inputs = Inputs::default();
    inputs.insert(FATIGUE, FieldColumn::Numbers(fatigue.collect()));
    Ok(Arc::new(Reentry { inputs: inputs.fill(card, queue)?, given }))
}

/// How often an item was shown, and how often it was ignored then.
#[derive(Clone, Copy)]
struct Showings {
    shown: f64,
    ignored: f64,
}

impl Given {
    /// As a column holds it: NaN is missing, and infinity is unreadable.
    fn fatigue_of(&self, row: usize, patience: f64) -> f64 {
        match (self.fatigue.cell(row).number(), self.showings(row)) {
            (Reading::Value(fatigue), _) => fatigue,
            (Reading::Missing, Reading::Value(Showings { shown, ignored })) => ignored / (shown + patience),
            (Reading::Missing, Reading::Missing) => f64::NAN,
            _ => f64::INFINITY,
        }
    }

    fn showings(&self, row: usize) -> Reading<Showings> {
        let shown = self.times_shown.cell(row).number();
        let ignored = self.times_ignored.cell(row).number();
        match (shown, ignored) {
            (Reading::Unreadable, _) | (_, Reading::Unreadable) => Reading::Unreadable,
            (Reading::Value(count), _) | (_, Reading::Value(count)) if count < 0.0 => Reading::Unreadable,
            (_, Reading::Missing) => Reading::Missing,
            (shown, Reading::Value(ignored)) => {
                // An item was shown at least as often as it was ignored.
                let shown = shown.value().unwrap_or(0.0).max(ignored);
                Reading::Value(Showings { shown, ignored })
            }
        }
    }
}

impl Scorer for Reentry {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        let mut explanation = Engine::new(card, &self.inputs).explain(row, record);
        if self.given.fatigue.cell(row).number() != Reading::Missing {
            return explanation;
        }
        let step = explanation.steps.iter_mut().find(|step| step.name == FATIGUE && !step.guarded);
        match (self.given.showings(row), step, &mut explanation.unscored) {
            (Reading::Value(Showings { shown: 0.0, .. }), Some(step), _) => step.note = "never shown".to_owned(),
            (Reading::Value(Showings { shown, ignored }), Some(step), _) => {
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
