//! The last stage: adds the advice and the doubts, which need the finished figures, and puts the warnings in order.

use cutline_core::policy::Cut;
use cutline_core::queue::{Doubt, Role, Warning, WarningKind};
use cutline_read::UnusedFields;
use eyre::Result;

use super::indexed::Indexed;
use super::opened::QueueLoader;
use super::reader::supplied_roles;
use crate::dataset::Evaluation;
use crate::dataset::warnings::{advice, doubts};

pub(super) fn advise(indexed: Indexed) -> Result<Evaluation> {
    let Indexed { loader, mut evaluation } = indexed;
    let advice = advice::on(&evaluation)?;
    evaluation.analysis.warnings.extend(advice);
    let doubts = doubts_about(&evaluation, loader)?;
    evaluation.analysis.warnings.extend(doubts);
    evaluation.drop_accepted_doubts();
    let request = &loader.request;
    if !request.mode.is_measuring() && request.saved.as_ref().is_some_and(|saved| saved.saved_at.is_some()) {
        // A saved policy names its zone, and a scheduled run must not repeat what was said when it was saved.
        evaluation.analysis.warnings.retain(|warning| warning.kind != WarningKind::Zoneless);
    }
    Warning::arrange(&mut evaluation.analysis.warnings);
    Ok(evaluation)
}

/// The doubts about the bar, and about fields that look as if they should decide and have no role.
fn doubts_about(evaluation: &Evaluation, loader: &QueueLoader) -> Result<Vec<Warning>> {
    let queue = &evaluation.queue;
    if queue.is_empty() {
        return Ok(Vec::new());
    }
    let mut warnings = doubts::about_the_bar(evaluation);
    let unused = UnusedFields { loader: &loader.reader, queue };
    if may_doubt_severity(evaluation, loader) {
        warnings.extend(unused.severity()?);
    }
    if evaluation.cut == Cut::Verdict {
        warnings.extend(unused.confidence()?);
    }
    if evaluation.cuts_given_score() && queue.verdict.is_none() {
        warnings.extend(unused.verdict()?);
    }
    if may_overlook_verdict(evaluation, loader) {
        warnings.extend(unused.verdict_unknown_to_policy()?);
    }
    Ok(warnings)
}

/// Whether a policy decides by a score alone, with no verdict from the queue or from its model.
fn may_overlook_verdict(evaluation: &Evaluation, loader: &QueueLoader) -> bool {
    let queue = &evaluation.queue;
    let model_reads_verdict =
        loader.card.as_ref().is_some_and(|card| supplied_roles(card, &queue.source.fields()).contains(&Role::Verdict));
    let cuts_score = matches!(evaluation.cut, Cut::Score | Cut::InvertedScore);
    loader.request.policy.is_some() && cuts_score && queue.verdict.is_none() && !model_reads_verdict
}

fn may_doubt_severity(evaluation: &Evaluation, loader: &QueueLoader) -> bool {
    let queue = &evaluation.queue;
    // Mail has tiers or a priority header, which its model reads.
    let model_reads_severity =
        loader.card.as_ref().is_some_and(|card| supplied_roles(card, &queue.source.fields()).contains(&Role::Severity));
    // One batch of a stream may well have a single severity.
    let is_batch_with_severity = evaluation.context.earlier.is_some() && queue.severity.is_some();
    !model_reads_severity && !is_batch_with_severity && !loader.request.accepted.contains(&Doubt::Severity)
}
