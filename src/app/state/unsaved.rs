//! Whether the user has made something that no file holds yet, so that quitting can ask first.

use std::sync::Arc;

use cutline_core::policy::Exception;
use cutline_engine::dataset::OutputKind;

use super::revision::Revision;

/// What the user has in hand at one moment.
#[derive(Clone)]
pub(super) struct InHand {
    pub exceptions: Arc<Vec<Exception>>,
    /// The text of the model, if the user has changed it.
    pub changed_model: Option<String>,
}

/// What was last read from a file or written to one.
#[derive(Default)]
pub(super) struct Unsaved {
    /// `None` until the user first changes the exceptions.
    exceptions: Option<Arc<Vec<Exception>>>,
    model: Option<String>,
    /// The write that is under way. It counts only once it has succeeded.
    being_written: Option<(Revision, OutputKind, InHand)>,
}

impl Unsaved {
    /// Called before each change of the exceptions, with the list as it stands.
    pub(super) fn before_change(&mut self, exceptions: &Arc<Vec<Exception>>) {
        self.exceptions.get_or_insert_with(|| exceptions.clone());
    }

    pub(super) fn start_write(&mut self, stamp: Revision, kind: OutputKind, in_hand: InHand) {
        self.being_written = Some((stamp, kind, in_hand));
    }

    /// A policy holds the exceptions and the model, and a model's file only the model.
    pub(super) fn finish_write(&mut self, stamp: Revision) {
        match self.being_written.take_if(|(started, ..)| *started == stamp) {
            Some((_, OutputKind::Policy, in_hand)) => {
                self.exceptions = Some(in_hand.exceptions);
                self.model = in_hand.changed_model;
            }
            Some((_, OutputKind::Model, in_hand)) => self.model = in_hand.changed_model,
            _ => {}
        }
    }

    /// What quitting would lose, for use in a sentence. `None` when it would lose nothing.
    pub(super) fn in_words(&self, in_hand: &InHand) -> Option<&'static str> {
        let has_exceptions = self.exceptions.as_ref().is_some_and(|saved| !are_same(saved, &in_hand.exceptions));
        let has_model = in_hand.changed_model.is_some() && in_hand.changed_model != self.model;
        match (has_exceptions, has_model) {
            (true, true) => Some("the exceptions and the model"),
            (true, false) => Some("the exceptions"),
            (false, true) => Some("the model"),
            (false, false) => None,
        }
    }
}

/// The record of the labels that an exception has seen is left out, since the user does not write it.
fn are_same(saved: &[Exception], now: &[Exception]) -> bool {
    let mut pairs = saved.iter().zip(now);
    saved.len() == now.len() && pairs.all(|(saved, now)| *now == Exception { seen: now.seen.clone(), ..saved.clone() })
}
