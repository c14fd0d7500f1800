//! A model for some rows of a queue. Each row keeps its score from the whole queue, where other rows may bear on it.

use std::any::Any;
use std::sync::Arc;

use cutline_core::queue::{Queue, Record};
use eyre::Result;

use super::{Explanation, Inputs, Model, Scorecard, Scorer, Section};

/// Wraps the scorer of the whole queue, and translates rows.
struct Selected {
    scorer: Arc<dyn Scorer>,
    whole: Queue,
    /// For each selected row, its row in `whole`.
    rows: Arc<Vec<usize>>,
}

impl Model {
    /// This model, for the queue that [`Queue::select`] makes of `whole` and `rows`.
    pub fn select(self, whole: Queue, rows: Arc<Vec<usize>>) -> Model {
        Model { card: self.card, scorer: Arc::new(Selected { scorer: self.scorer, whole, rows }) }
    }
}

impl Scorer for Selected {
    fn inputs(&self) -> &Inputs {
        self.scorer.inputs()
    }

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        let scored = self.scorer.score(card, &self.whole)?.select(&self.rows);
        Ok(Queue { truth: queue.truth.clone(), labels: queue.labels.clone(), ..scored })
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        self.scorer.explain(card, self.rows[row], record)
    }

    fn sections(&self, card: &Scorecard, _: &Queue, row: usize, record: &Record) -> Vec<Section> {
        self.scorer.sections(card, &self.whole, self.rows[row], record)
    }

    fn confidence_bar(&self, card: &Scorecard) -> Option<f64> {
        self.scorer.confidence_bar(card)
    }

    fn input_rows(&self, card: &Scorecard) -> Option<Vec<Option<usize>>> {
        let inputs = self.scorer.input_rows(card);
        Some(self.rows.iter().map(|&row| inputs.as_ref().map_or(Some(row), |inputs| inputs[row])).collect())
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
