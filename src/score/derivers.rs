//! Prepares a model for a queue, through the built-in code that its `derive` key names.

use std::sync::Arc;

use cutline_core::queue::Queue;
use eyre::Result;

use super::{Context, Inputs, Model, Scorecard, Scorer, mixture};

/// Reads what a model needs from a queue.
type Prepare = fn(&Scorecard, &Queue, &Context) -> Result<Arc<dyn Scorer>>;

/// The names that `derive` may have, and the code behind each.
const DERIVERS: &[(&str, Prepare)] = &[
    ("history", super::history::prepare),
    ("learned", super::learned::prepare),
    ("message", super::message::prepare),
    ("placement", super::placement::prepare),
    ("reentry", super::reentry::prepare),
    ("screening", super::screening::prepare),
];

impl Model {
    /// Reads what the card needs from the queue. This is the slow step; scoring again with other weights is quick.
    pub fn prepare(card: Arc<Scorecard>, queue: &Queue, context: &Context) -> Result<Model> {
        if card.recognised {
            mixture::refuse_other_inputs(&card, queue)?;
        }
        Ok(Model { scorer: scorer(&card, queue, context)?, card })
    }
}

fn scorer(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    match deriver(card)? {
        Some(prepare) => prepare(card, queue, context),
        None => Ok(Arc::new(Inputs::default().fill(card, queue)?)),
    }
}

/// The code that the card's `derive` names, or `None` for a plain scorecard.
fn deriver(card: &Scorecard) -> Result<Option<Prepare>> {
    if let Some(name) = &card.derive {
        let known = Vec::from_iter(DERIVERS.iter().map(|(name, _)| *name));
        card.require_one_of(name.get_ref(), &known, &["derive"], "built-in code")?;
    }
    Ok(DERIVERS.iter().find(|(name, _)| card.derives(name)).map(|(_, prepare)| *prepare))
}
