//! The records of what a policy did: its runs, and the items that the runs closed.

use std::sync::Arc;

use cutline_core::queue::Scale;
use jiff::Timestamp;

use super::{ChosenBy, DecidedItem, Policy, Review, SignOff, Stamp};

/// One use of a policy on a queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub number: i64,
    pub policy_number: i64,
    pub policy: Arc<Policy>,
    /// The policy's severities.
    pub scale: Arc<Scale>,
    /// `None` for a run by an older cutline.
    pub sign_off: Option<SignOff>,
    /// The title of the queue that the run decided.
    pub queue: String,
    /// The share of the run's closures that is marked for a person to check.
    pub share: f64,
    pub stamp: Stamp,
}

/// One version of an item that a run closed, with what people have said of it since.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub number: i64,
    pub at: Timestamp,
    /// The closure is marked for a person to check.
    pub sampled: bool,
    pub entry: DecidedItem,
    pub run: Arc<Run>,
    pub review: Option<Review>,
}

impl Closure {
    /// How a review of this closure counts as chosen: at random if the closure was sampled.
    pub fn chosen_by(&self) -> ChosenBy {
        if self.sampled { ChosenBy::Sample } else { ChosenBy::Person }
    }
}
