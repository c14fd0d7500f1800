//! How much each label weighs in a fit, once a policy has been live.
//!
//! After go-live people label the escalations, and only a sample of the closures. Taken as they are, those labels say
//! that whatever the old policy closed is rare, and a new model learns little about it. So a sampled closure stands for
//! the closures that nobody looked at: it weighs 1/s, where s is the share that its run drew.

use cutline_core::queue::{Queue, Truth, Warning, WarningKind, count, counted};
use eyre::Result;

use crate::dataset::Request;
use crate::dataset::figures::draws::closed_rows;

/// A weight for each row of a queue.
pub(crate) struct SampleWeights {
    pub by_row: Vec<f64>,
    /// Says what was weighed, and why.
    pub note: Warning,
}

/// `None` when every label counts once, as when the store has closed none of these items or all of them have labels.
pub(crate) fn sample_weights(request: &Request, queue: &Queue) -> Result<Option<SampleWeights>> {
    let Some(store) = request.existing_store()? else { return Ok(None) };
    let mut sampled = Vec::new();
    let mut passed_over = 0;
    let mut unlabelled = 0;
    for (row, closure) in closed_rows(&store, queue)? {
        let is_labelled = queue.truth[row as usize] != Truth::Unlabelled;
        match closure.share_drawn() {
            Some(share) if is_labelled => sampled.push((row as usize, share)),
            Some(_) => {}
            None => {
                passed_over += 1;
                unlabelled += u64::from(!is_labelled);
            }
        }
    }
    if sampled.is_empty() || unlabelled == 0 {
        return Ok(None);
    }
    // A closure that has got a label in another way speaks for itself, and needs no stand-in.
    let unspoken = unlabelled as f64 / f64::from(passed_over);
    let mut by_row = vec![1.0; queue.len()];
    let mut total = 0.0;
    for &(row, share) in &sampled {
        by_row[row] += (1.0 / share - 1.0) * unspoken;
        total += by_row[row];
    }
    let note = WarningKind::Split.says(format!(
        "The store's sample stands for {} that it closed and nobody labelled, so each of its {} weighs about {} in the fit.",
        counted(unlabelled, "item"),
        counted(sampled.len() as u64, "label"),
        count((total / sampled.len() as f64).round() as u64)
    ));
    Ok(Some(SampleWeights { by_row, note }))
}
