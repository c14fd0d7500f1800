//! What the commands and the reports say about certification, around the verdict itself.

use std::path::Path;

use cutline_core::policy::{Certificate, Fitted, Headline};

use super::format::{count, counted};
use super::verdict;
use crate::dataset::Evaluation;

/// The note under a tuned bar.
pub const AT_THE_EDGE: &str = "This is the loosest bar that the evidence allows, so the next export may fail to certify it by \
    chance alone. A stricter bar that is still within budget leaves a margin.";

/// The title of the table that `tune` prints.
pub const BEST_OF_EACH_FLOOR: &str = "Best certified bar of each floor";

/// Stands in that table for a floor that has no bar.
pub const NO_BAR_AT_FLOOR: &str = "no certified bar clears anything";

/// Says how the candidates of a comparison were set, when the user gave no bar.
pub const EACH_AT_ITS_BEST: &str = "each at its best certified bar";

/// The legend of a comparison's curves on a labelled queue.
pub const CURVES_LEGEND: &str = "cleared / missed at each bar; ✓ is certified";

/// The legend of the table of suggestions, which warns that their bounds are no certificate.
pub const SUGGESTIONS_LEGEND: &str = "\"adds\" counts the benign items that no line above closes. \"real at most\" is a 95% \
    bound for that line alone, and flatters it, since the line was picked from many.";

/// Stands in the place of a figure that would only measure the fit.
pub const NEEDS_OTHER_ITEMS: &str = "needs items that the rule was not fitted to";

/// Why `tune` found no bar.
pub fn nothing_to_close(evaluation: &Evaluation) -> String {
    format!("Nothing can be closed: {}", verdict::why_no_bar(evaluation))
}

/// The warning for a policy that is applied to a queue whose labels speak against it.
pub fn against_own_labels(evaluation: &Evaluation, certificate: &Certificate) -> String {
    format!("by this queue's own labels: {}", verdict::in_full(evaluation, certificate))
}

/// What bursts in these fields mean for the certificate.
pub fn bursts_in(fields: &[&str]) -> String {
    let fields = fields.join(", ");
    format!("In {fields}. A certificate must also hold when real items with one value on one day count once.")
}

/// Why a comparison saved no policy. `chosen` is the candidate that the user named, if any.
pub fn no_candidate_saved(chosen: Option<&str>) -> String {
    let subject = match chosen {
        Some(name) => format!("no bar of {name}"),
        None => "no candidate".to_owned(),
    };
    format!(
        "Nothing was saved, since {subject} is certified. To save one all the same, give --bar and --choose; `cutline \
         plan` then draws the fewest items to label."
    )
}

/// Says that a candidate was saved. `shortfall` says why the candidate is not certified, when it is not.
pub fn candidate_saved(name: &str, path: &Path, shortfall: Option<&str>) -> String {
    let standing = match shortfall {
        Some(why) => format!("NOT certified ({why})"),
        None => "certified".to_owned(),
    };
    format!("Saved {name} as {}, {standing}. Next:", path.display())
}

/// Why a store has no audit sample.
pub fn no_audit_sample(has_closed_weighted_rows: bool) -> &'static str {
    if has_closed_weighted_rows {
        "Rows with weights have been closed, and a sample of rows says nothing of the items behind them."
    } else {
        "Nothing has been closed, so there is no sample."
    }
}

/// Which items the figures of the sign-off report count, when that is not simply every item.
pub fn basis(headline: &Headline) -> Vec<String> {
    let mut sentences = Vec::new();
    match headline.fitted {
        Fitted::None => {}
        Fitted::LeftOut(seen) => sentences.push(format!(
            "This page counts the {} that the rule was not fitted to, and leaves out the other {}.",
            counted(headline.counts.total(), "item"),
            count(seen)
        )),
        Fitted::All => sentences.push("The rule was fitted to all of these items, so every figure flatters it.".into()),
    }
    if let Some(estimate) = &headline.estimate {
        sentences.push(format!(
            "The estimates come from a random sample of {}, {} of them real. The lists below hold only the known misses.",
            counted(estimate.checked, "closure"),
            count(estimate.found)
        ));
    }
    sentences
}
