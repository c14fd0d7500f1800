//! The settings of a model that a flag can change, so that the command line need not know which model has which.

use eyre::Result;

use super::{Scorecard, history, message};

/// One change to a model's card.
#[derive(Clone, Debug)]
pub enum CardEdit {
    /// Reads one of the model's inputs from this field alone.
    Input { input: &'static str, field: String },
    /// How many earlier labels an item needs before it may close.
    MinLabels(u32),
}

impl CardEdit {
    /// The edit that reads the input called `name` from `field`. `None` when no model has such an input.
    pub fn input(name: &str, field: &str) -> Option<CardEdit> {
        let input = message::NAMED_PARTS.into_iter().find(|part| part.eq_ignore_ascii_case(name))?;
        Some(CardEdit::Input { input, field: field.to_owned() })
    }

    /// The built-in model that has this setting. It is used when no model was chosen.
    pub fn model_name(&self) -> &'static str {
        match self {
            CardEdit::Input { .. } => "message",
            CardEdit::MinLabels(_) => "history",
        }
    }

    /// The changed card, or an error when the card has no such setting.
    pub fn apply(&self, card: &Scorecard) -> Result<Scorecard> {
        match self {
            CardEdit::Input { input, field } => message::reading_from(card, input, field),
            CardEdit::MinLabels(least) => history::with_min_labels(card, *least),
        }
    }
}
