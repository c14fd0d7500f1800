//! Why some rows are no evidence for a certificate: a score has seen their labels, or a triager has not seen them.

use cutline_core::queue::{Warning, WarningKind, count, counted};

/// What becomes of the items that one of several agreeing triagers does not answer.
pub(crate) const UNANSWERED_ITEMS: &str = "They escalate, and are no evidence for the certificate.";

/// `seen` marks the rows of the queue that a saved model was fitted to. `None` when it marks none.
pub(crate) fn seen_by_model(seen: &[bool]) -> Option<Warning> {
    let fitted = count_marked(seen);
    (fitted > 0).then(|| {
        WarningKind::Flattered.says(format!(
            "The model has seen {} of these {}, or cannot tell them from those that it learned from, so the matrix and \
             the AUC flatter it. Only the others count toward a certificate.",
            count(fitted),
            counted(seen.len() as u64, "row")
        ))
    })
}

/// `seen` marks the rows that the model behind a file's scores was fitted to.
pub(crate) fn seen_by_scores(seen: &[bool]) -> Warning {
    WarningKind::Flattered.says(format!(
        "The model that made these scores had seen {} of the {}, so the matrix and the AUC flatter it. Only the others \
         count toward a certificate.",
        count(count_marked(seen)),
        counted(seen.len() as u64, "row")
    ))
}

/// `reader` is the model or the exception that reads `field`, as the subject of a sentence. `why` is a clause that says
/// what makes the field look like hindsight.
pub(crate) fn reads_hindsight(reader: &str, field: &str, why: &str) -> Warning {
    WarningKind::Flattered.says(format!(
        "{reader} reads '{field}', which looks filled in after triage: {why}. So these labels are no evidence for it. \
         If a new item has that field, say so with --use +{field}."
    ))
}

fn count_marked(rows: &[bool]) -> u64 {
    rows.iter().filter(|&&is_marked| is_marked).count() as u64
}
