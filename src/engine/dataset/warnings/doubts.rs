//! Finds the doubts about a whole queue, and keeps track of which have been settled.
//!
//! A doubt is one of an evaluation's warnings. Whatever closes items for real, or saves a policy, first calls
//! [`Evaluation::refuse_doubts`]. A doubt is settled by a flag that removes its cause, by `--accept`, or on screen.

use std::sync::Arc;

use cutline_core::policy::{Bar, Cut};
use cutline_core::queue::{Doubt, Marks, Role, Warning, WarningKind};
use eyre::{Result, bail};

use crate::dataset::Evaluation;
use crate::dataset::request::score_span::{ScoreSpan, sampled_scores};

/// This many different fractions, and nothing over 1, are no chance run of low scores.
const LEAST_FRACTIONS: usize = 5;

impl Evaluation {
    /// The warnings that must be settled before anything is closed or a policy is saved, most serious first.
    pub fn doubts(&self) -> Vec<&Warning> {
        let doubts = self.warnings.iter().filter(|warning| warning.kind.doubt().is_some());
        doubts.filter(|warning| self.has_enough_items_for(warning.kind)).collect()
    }

    /// Fails while a doubt is open. The message names the flags that settle each.
    pub fn refuse_doubts(&self) -> Result<()> {
        let doubts: Vec<&str> = self.doubts().into_iter().map(|doubt| doubt.text.as_str()).collect();
        match doubts.len() {
            0 => Ok(()),
            1 => bail!("a doubt must be settled first. {}", doubts[0]),
            count => bail!("{count} doubts must be settled first.\n{}", doubts.join("\n")),
        }
    }

    /// Takes the user's word that the guess behind a doubt is right.
    pub fn accept(&mut self, doubt: Doubt) {
        self.analysis.warnings.retain(|warning| warning.kind.doubt() != Some(doubt));
        if doubt.has_lasting_answer() {
            Arc::make_mut(&mut self.analysis.request).accepted.insert(doubt);
        } else if doubt == Doubt::Scale {
            let widened = self.widened_span(&sampled_scores(&self.queue));
            Arc::make_mut(&mut self.analysis.request).score_span = widened;
        }
    }

    /// Where a saved policy should expect scores. A quiet pull on the policy's own scale adds to what the policy has
    /// seen, so that neither a quiet pull nor a usual one raises the doubt again. Scores on a new scale replace that.
    pub(in crate::dataset) fn span_to_save(&self) -> Option<ScoreSpan> {
        let scores = sampled_scores(&self.queue);
        let is_accepted = self.request.accepted.contains(&Doubt::Scale);
        let is_same_scale =
            self.request.score_span.is_some_and(|span| is_accepted || !span.is_another_scale_than(&scores));
        if is_same_scale { self.widened_span(&scores) } else { ScoreSpan::of(&scores) }
    }

    /// The policy's span together with that of `scores`. `None` when the policy has none.
    fn widened_span(&self, scores: &[f64]) -> Option<ScoreSpan> {
        let before = self.request.score_span?;
        Some(ScoreSpan::of(scores).map_or(before, |now| before.widened_by(now)))
    }

    /// Notes that the bar was chosen with this queue in view, so that it is neither a default nor on another scale.
    pub fn note_chosen_bar(&mut self) {
        self.analysis.warnings.retain(|warning| !warning.kind.doubt().is_some_and(Doubt::is_about_the_bar));
        // A bar can be typed in the wrong units on screen as well as in a flag.
        self.analysis.warnings.extend(bar_in_other_units(self));
        self.drop_accepted_doubts();
        Warning::arrange(&mut self.analysis.warnings);
    }

    /// Whether a doubt about the bar is open.
    pub fn doubts_the_bar(&self) -> bool {
        self.warnings.iter().any(|warning| warning.kind.doubt().is_some_and(Doubt::is_about_the_bar))
    }

    /// Drops the warnings that `--accept` or the policy has answered.
    pub(in crate::dataset) fn drop_accepted_doubts(&mut self) {
        let accepted = &self.analysis.request.accepted;
        self.analysis.warnings.retain(|warning| warning.kind.doubt().is_none_or(|doubt| !accepted.contains(&doubt)));
    }

    /// What rests on how values are spread is worth a warning among a few items, but must not stop a run.
    fn has_enough_items_for(&self, kind: WarningKind) -> bool {
        let is_large = self.queue.len() >= Doubt::LEAST_ITEMS;
        match kind {
            WarningKind::Backwards => {
                self.separation.is_some_and(|found| found.real + found.benign >= Doubt::LEAST_ITEMS as f64)
            }
            WarningKind::BarUnits => is_large || self.has_only_fractions(),
            // A policy's model has been seen to work, and a night of newsletters has no signal either.
            WarningKind::NoSignal => is_large && self.request.policy.is_none() && !self.scores_by_labels(),
            WarningKind::ConfidenceAsScore => is_large,
            // A severity with a usual name is doubted only because it never varies. Any other is a guess at any size.
            _ if kind.doubt() == Some(Doubt::Severity) => {
                let field = self.queue.roles.get(&Role::Severity);
                let has_usual_name = field.is_some_and(|field| cutline_read::role_named(field).is_some());
                is_large || self.queue.severity.is_none() || field.is_some() && !has_usual_name
            }
            _ => true,
        }
    }

    /// Whether the model scores by labels. Its lowest score then says that like items were benign, and not that it
    /// found nothing.
    fn scores_by_labels(&self) -> bool {
        self.model.as_ref().is_some_and(|model| model.card.scores_by_labels())
    }

    fn has_only_fractions(&self) -> bool {
        let mut fractions = sampled_scores(&self.queue);
        fractions.retain(|&score| score > 0.0 && score < 1.0);
        fractions.sort_unstable_by(f64::total_cmp);
        fractions.dedup();
        fractions.len() >= LEAST_FRACTIONS
    }

    /// Whether the bar cuts a score that the file gives, and that no model made.
    pub(in crate::dataset) fn cuts_given_score(&self) -> bool {
        self.model.is_none() && matches!(self.cut, Cut::Score | Cut::InvertedScore)
    }
}

/// The warnings that the bar is not one that anybody chose for these values.
pub(in crate::dataset) fn about_the_bar(evaluation: &Evaluation) -> Vec<Warning> {
    let request = &evaluation.request;
    let mut warnings = Vec::new();
    warnings.extend(no_rule(evaluation));
    warnings.extend(guessed_bar(evaluation));
    warnings.extend(percentages_for_fractions(evaluation));
    if request.score_span.is_some() {
        warnings.extend(other_scale(evaluation, &sampled_scores(&evaluation.queue)));
    }
    // A policy that knows its scale has had its bar checked against that, unless a flag has changed the rule.
    let is_checked = request.score_span.is_some() && request.expected.is_some();
    if request.bar.is_some() && !is_checked {
        warnings.extend(bar_in_other_units(evaluation));
    }
    warnings
}

fn no_rule(evaluation: &Evaluation) -> Option<Warning> {
    let request = &evaluation.request;
    let policy = request.policy.as_ref().filter(|_| request.policy_sets_no_rule)?;
    let is_default = request.bar.is_none() && request.model.is_none() && evaluation.cut != Cut::Nothing;
    is_default.then(|| {
        WarningKind::NoRule.says(format!(
            "The policy {} sets no rule, so the defaults stand in for one. Give --bar, or --accept rule if the defaults \
             are meant.",
            policy.display()
        ))
    })
}

/// The doubt about a bar that nobody chose, and that was only taken from the range of the scores.
pub(in crate::dataset) fn guessed_bar(evaluation: &Evaluation) -> Option<Warning> {
    let bar = evaluation.setting.bar;
    let is_guess = evaluation.cuts_given_score() && evaluation.request.bar.is_none() && bar != Bar::None;
    is_guess.then(|| {
        WarningKind::GuessedBar.says(format!(
            "The bar, {bar}, is only the middle of this queue's scores. Choose one with --bar or `cutline tune`, or give \
             --bar none to close nothing by the score."
        ))
    })
}

/// Such as a bar of 50 on scores from 0 to 1, which would close them all.
fn bar_in_other_units(evaluation: &Evaluation) -> Option<Warning> {
    let bar = evaluation.setting.bar.value().filter(|_| evaluation.cuts_given_score())?;
    let (low, high) = evaluation.index.value_range()?;
    let is_far_over = high <= 1.0 && bar >= 2.0;
    let is_far_under = low >= 2.0 && bar > 0.0 && bar < 1.0;
    (is_far_over || is_far_under).then(|| {
        WarningKind::BarUnits.says(format!(
            "The bar is {bar}, but the scores run from {low} to {high}. A bar is in the score's own units, and 50% is 0.5. \
             Give another --bar, or --accept scale if this one is meant."
        ))
    })
}

/// The doubt about scores on another scale than the policy's. `scores` are the queue's, or a stream's latest.
pub(in crate::dataset) fn other_scale(evaluation: &Evaluation, scores: &[f64]) -> Option<Warning> {
    let before = evaluation.request.score_span.filter(|_| evaluation.cuts_given_score())?;
    let now = ScoreSpan::of(scores).filter(|_| before.is_another_scale_than(scores))?;
    Some(WarningKind::OtherScale.says(format!(
        "The policy was chosen on scores from about {} to {}, and these run from about {} to {}. If their scale has \
         changed, choose the bar again with `cutline tune --policy`; if it has not, use --accept scale. A policy \
         that is saved with that answer expects such scores from then on.",
        before.least, before.high, now.least, now.high
    )))
}

/// Percentages are unreadable as fractions and escalate, except for 1%, which would read as certain.
fn percentages_for_fractions(evaluation: &Evaluation) -> Option<Warning> {
    let queue = &evaluation.queue;
    let reads_fractions = evaluation.cut == Cut::Confidence && evaluation.mapping.scale == Some(1);
    let confidences = queue.confidence.as_ref().filter(|_| reads_fractions && evaluation.request.policy.is_some())?;
    if confidences.iter().any(|&confidence| confidence > 0.0 && confidence < 1.0) {
        return None;
    }
    let certain = confidences.iter().filter(|&&confidence| confidence == 1.0).count();
    let unreadable = queue.marks.iter().filter(|marks| marks.has(Marks::CONFIDENCE)).count();
    (certain > 0 && unreadable > certain).then(|| {
        WarningKind::OtherScale.says(
            "The policy reads confidences from 0 to 1, and here none is a fraction and most are unreadable, so a 1 may \
             mean 1%. If it does, use --scale 100; if not, use --accept scale.",
        )
    })
}
