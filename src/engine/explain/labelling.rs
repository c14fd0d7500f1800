//! What a plan for labelling asks of the user, and why there may be no plan.

use cutline_core::policy::Certificate;

use super::format::{count, counted};
use super::verdict;
use crate::dataset::Evaluation;

/// What to do with a plan that draws `labels` of the `unlabelled` closures.
pub(crate) fn instructions(labels: u64, unlabelled: u64) -> String {
    if labels == 0 {
        return "The labels at hand already make a random sample that certifies the setting.".to_owned();
    }
    format!(
        "Label {} of the {}, drawn at random. The setting is certified if they are benign. If one is real, plan again \
         to go on.",
        count(labels),
        counted(unlabelled, "unlabelled closure")
    )
}

/// Why labelling cannot help. `planned` is the certificate that the setting would have with a plan.
pub(crate) fn why_hopeless(evaluation: &Evaluation, planned: &Certificate) -> String {
    let why = verdict::in_full(evaluation, planned);
    format!("No labels on what it closes could certify this setting. {why}")
}

/// Why the next policy closes so little, and what a plan would cost.
pub fn within_reach(labels: u64, unlabelled: u64) -> String {
    format!(
        "{} that the live policy closed have no label, and hold the bar back. Labels on {} of them, drawn at random, \
         can certify a looser bar.",
        counted(unlabelled, "item"),
        count(labels)
    )
}
