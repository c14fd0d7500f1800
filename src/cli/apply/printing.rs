//! What `apply` prints as it goes, from files and from streams alike.

use std::io::{self, Write};

use cutline_app::report::records::trail;
use cutline_core::queue::WarningKind;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::sentences;
use cutline_engine::store::DecidedItem;
use eyre::{Result, eyre};

use crate::cli::console;

/// The warnings of a queue that a run gives in its own way: a stop at its end, and what is out of scope only once.
pub const TOLD_BY_THE_RUN: [WarningKind; 2] = [WarningKind::Stopped, WarningKind::OutOfScope];

/// Says nothing for a queue that is in doubt, since no rule decides such a queue.
pub fn say_the_rule(evaluation: &Evaluation) {
    if evaluation.doubts().is_empty() && !evaluation.queue.is_empty() {
        console::say(&format!("Rule: {}", sentences::rule(evaluation, evaluation.setting)));
    }
}

/// Prints escalations. In other commands a closed pipe is a quiet success, but here it means that they reach nobody.
pub fn print(escalated: &[&DecidedItem]) -> Result<()> {
    let runs = trail::escalations(escalated);
    let mut out = io::stdout().lock();
    runs.iter().try_for_each(|lines| out.write_all(lines)).and_then(|()| out.flush()).map_err(|error| {
        eyre!("escalations could not be written ({error}), so nothing more was closed; run it again to get them all")
    })
}
