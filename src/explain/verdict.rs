//! The gate's verdict and its evidence in words, the same for `--check`, the report and the dashboard.

use super::format::{bound, count, counted, percent};
use super::sentences;
use crate::dataset::Evaluation;
use crate::policy::{Estimate, Evidence, Figures, Gate, Sample, SampleSource};

/// The whole verdict in a few words, budget included.
pub fn headline(gate: &Gate, figures: &Figures) -> String {
    let is_certified = gate.meets_target() && !gate.untried;
    let basis = match gate.evidence() {
        _ if !is_certified => "Not certified",
        Evidence::Certificate(_) => "Certified",
        Evidence::Sample(sample) if sample.source == SampleSource::Audit => "Certified by its audit sample",
        Evidence::Sample(_) => "Certified by its plan",
    };
    let rest = match (is_certified, figures.load.over_budget) {
        (false, Some(true)) => ", and over budget",
        (false, _) => "",
        (true, Some(true)) => ", but over budget",
        (true, None) if gate.within_budget.is_some() => ", but the budget cannot be checked",
        (true, _) if figures.counts.closed() == 0 => ", but it closes nothing",
        (true, None) => "",
        (true, Some(false)) => " and within budget",
    };
    format!("{basis}{rest}")
}

/// The answer on the miss rate, short enough for a panel.
pub fn short(gate: &Gate, incident: &str) -> String {
    let max_miss = gate.certificate.max_miss;
    let sample = match gate.evidence() {
        _ if gate.untried => return "untried: most items are unreadable".to_owned(),
        Evidence::Certificate(certificate) => return sentences::certificate(certificate, incident),
        Evidence::Sample(sample) => sample,
    };
    let name = if sample.source == SampleSource::Audit { "sample" } else { "plan" };
    match sample.waiting() {
        _ if sample.meets(max_miss) => format!("at most {} missed, by the {name}", percent(max_miss)),
        0 => format!("{name}: could miss {}, over {}", bound(sample.upper_bound()), percent(max_miss)),
        waiting => format!("{name}: {} to label", count(waiting)),
    }
}

/// The answer on the miss rate, with its grounds.
pub fn in_full(gate: &Gate) -> String {
    match gate.evidence() {
        Evidence::Certificate(certificate) => sentences::certificate_in_full(certificate),
        Evidence::Sample(sample) => sample_in_full(sample, gate.certificate.max_miss),
    }
}

/// For the end of a message that says "not certified". Empty when a plan could not change that.
pub fn plan_advice(gate: &Gate, key: &str) -> String {
    match gate.wants_plan() {
        true if gate.has_plan_under_way() => format!(" {key} serves the rest of the plan."),
        true => format!(" {key} works out how few labels would settle it, and serves them."),
        false => String::new(),
    }
}

/// Why the gate does not pass, a sentence or two for each reason.
pub fn failures(evaluation: &Evaluation, figures: &Figures, gate: &Gate) -> Vec<String> {
    let target = (!gate.meets_target()).then(|| {
        let best = evaluation.index.best_bar(figures.setting.floor, &evaluation.goals);
        in_full(gate) + &best.map(|bar| format!(" The best certified bar here is {bar}.")).unwrap_or_default()
    });
    let budget = sentences::budget(figures, evaluation.goals.budget).filter(|_| gate.within_budget == Some(false));
    target.into_iter().chain(untried(evaluation, figures, gate)).chain(budget).collect()
}

pub fn untried(evaluation: &Evaluation, figures: &Figures, gate: &Gate) -> Option<String> {
    let (unreadable, items) = (count(evaluation.index.unreadable), counted(figures.counts.total(), "item"));
    gate.untried.then(|| {
        format!("{unreadable} of {items} are unreadable and none closes, so this is no evidence about the setting.")
    })
}

/// What the checks found, what follows for the miss rate, and what to do when that is not enough.
pub fn sample_in_full(sample: &Sample, max_miss: f64) -> String {
    let (closures, waiting) = (counted(sample.closures, "closure"), count(sample.waiting()));
    if sample.source != SampleSource::Audit && sample.waiting() > 0 {
        let drawn = count(sample.sampled);
        return format!(
            "The plan drew {drawn} items, and {waiting} still need a label or are not among these items. It says nothing \
             until all are here with one."
        );
    }
    let Some(rate) = sample.error_rate() else {
        let remedy = match sample.sampled {
            0 => "None is marked for a check; `cutline plan` draws a sample.".to_owned(),
            _ => {
                format!("Review the {waiting} that are marked, in the audit view or with `cutline audit --unchecked`.")
            }
        };
        return format!("Nobody has checked the sample of the {closures}, so nothing bounds the miss rate. {remedy}");
    };
    let mut text = format!(
        "{} of {} checked were wrongly closed or in doubt ({}), so at most {} of the {closures} are real, with 95% confidence.",
        count(sample.errors),
        count(sample.checked),
        percent(rate),
        count(sample.most_real)
    );
    if sample.waiting() > 0 {
        text += &format!(" That counts as real the {waiting} that still wait for a check.");
    }
    if let Some(Estimate { closures, real, interval: (least, most) }) =
        sample.estimate.filter(|_| sample.checked < sample.closures - sample.uncovered)
    {
        let [real, cleared, least, most] = [real, closures - real, least, most].map(count);
        text += &format!(" Scaled up, an estimated {real} are missed ({least} to {most}) and {cleared} cleared.");
    }
    if sample.uncovered > 0 {
        text += &format!(
            " It counts as real the {} that had no chance to be drawn and no benign label.",
            count(sample.uncovered)
        );
    }
    if sample.caught == 0 {
        return format!("{text} No escalated item is known to be real, so nothing bounds the miss rate; review some.");
    }
    format!(
        "{text} With {} escalated, the miss rate is at most {}, {} the target of {}.",
        counted(sample.caught, "real incident"),
        bound(sample.upper_bound()),
        if sample.meets(max_miss) { "within" } else { "over" },
        percent(max_miss)
    )
}
