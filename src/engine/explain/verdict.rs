//! The verdict in words, the same for `--check`, `tune`, `compare`, the report and the dashboard.

use cutline_core::policy::{Certificate, Certification, Figures, Gate, MissBound, Obstacle, Setting};

use super::format::{bound, count, counted, listed, percent};
use super::misses::{misses_in_full, misses_in_short, way_of_counting};
use super::terms::Terms;
use super::{sample, sentences};
use crate::dataset::Evaluation;

/// The whole verdict in a few words, budget included.
pub fn headline(gate: &Gate, figures: &Figures) -> String {
    let certificate = &gate.certificate;
    let basis = match certificate.verdict {
        Certification::Certified if certificate.deciding_sample().is_some() => "Certified by its sample",
        Certification::Certified => "Certified",
        Certification::Unproven(_) => "Unproven",
        Certification::Refuted(_) => "Refuted",
    };
    let rest = match (certificate.is_certified(), figures.load.over_budget) {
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

/// What the verdict means for the next export, in a sentence.
pub fn meaning(evaluation: &Evaluation, certificate: &Certificate) -> String {
    let target = percent(certificate.max_miss);
    let noun = Terms::of(evaluation).unit(&certificate.labels.unit);
    match certificate.verdict {
        Certification::Certified => {
            format!("On data like this it misses at most {target} of {noun}s, with 95% confidence.")
        }
        Certification::Unproven(_) => format!("This data does not show that it misses at most {target}."),
        Certification::Refuted(_) => format!("The known misses show that it misses more than {target}."),
    }
}

/// The grounds of the verdict, short enough for a panel.
pub fn short(evaluation: &Evaluation, certificate: &Certificate) -> String {
    let terms = Terms::of(evaluation);
    let target = percent(certificate.max_miss);
    let labels = &certificate.labels;
    let obstacle = match &certificate.verdict {
        Certification::Certified => return format!("at most {target} missed, 95% sure"),
        Certification::Refuted(known) => return misses_in_short(evaluation, known),
        Certification::Unproven(obstacle) => obstacle,
    };
    if let Some(sample) = certificate.deciding_sample() {
        return format!("{} to label", counted(sample.waiting, "closure"));
    }
    match obstacle {
        Obstacle::Voided => "void: tuned on these labels".to_owned(),
        Obstacle::Selected => "none for a selection".to_owned(),
        Obstacle::Untried if evaluation.why_unfitted().is_some() => "no score was learned".to_owned(),
        Obstacle::Untried => "most items are unreadable".to_owned(),
        Obstacle::UnlabelledEscalations(known) => misses_in_short(evaluation, known),
        Obstacle::LabelsNotRandom => "the labels are not random".to_owned(),
        Obstacle::TooFewIncidents => {
            let needed = counted(certificate.incidents_needed, terms.unit(&labels.unit));
            format!("needs {needed}, has {}", count(labels.labelled_incidents()))
        }
        Obstacle::UnlabelledClosures => counted(labels.unlabelled_missed, "unlabelled closure"),
        Obstacle::TooManyMisses if labels.missed_elsewhere > 0 => {
            format!("misses {} more that only its own file has", count(labels.missed_elsewhere))
        }
        Obstacle::TooManyMisses => format!("could miss {}, over {target}", bound(labels.upper_bound)),
    }
}

/// The verdict with its grounds and, when it is unproven, what would settle it.
pub fn in_full(evaluation: &Evaluation, certificate: &Certificate) -> String {
    let target = percent(certificate.max_miss);
    match (&certificate.verdict, certificate.deciding_sample()) {
        (Certification::Certified, Some(own)) => format!("Certified: {}", sample::in_full(own, Terms::of(evaluation))),
        (Certification::Certified, None) => {
            let also = counted_as_missed(&certificate.labels);
            format!("Certified: {}.{also} The target is {target}.", bound_in_words(evaluation, &certificate.labels))
        }
        (Certification::Refuted(known), _) => format!(
            "Refuted, so not certified: {}, which is more than luck explains at a target of {target}.",
            misses_in_full(evaluation, known)
        ),
        (Certification::Unproven(_), Some(own)) => {
            format!("Unproven, so not certified: {}", sample::in_full(own, Terms::of(evaluation)))
        }
        (Certification::Unproven(obstacle), None) => {
            let plan = if certificate.wants_plan {
                " `cutline plan` lists the fewest closures to label that can settle it."
            } else {
                ""
            };
            format!("Unproven, so not certified: {}{plan}", obstacle_in_full(evaluation, certificate, obstacle))
        }
    }
}

/// Such as `3 of 150 incidents`, with what else sets this count apart.
pub(super) fn missed_of(evaluation: &Evaluation, missed: u64, incidents: u64, labels: &MissBound) -> String {
    let noun = Terms::of(evaluation).unit(&labels.unit);
    let judged = if labels.only_judged { " that it could judge" } else { "" };
    format!("{} of {}{judged}", count(missed), counted(incidents, noun))
}

/// The misses and the upper bound that follows from them, as a clause.
fn bound_in_words(evaluation: &Evaluation, labels: &MissBound) -> String {
    format!(
        "{} missed{}, so the long-run miss rate is at most {} with 95% confidence",
        missed_of(evaluation, labels.missed, labels.incidents, labels),
        way_of_counting(evaluation, &labels.unit),
        bound(labels.upper_bound)
    )
}

/// Why a setting is unproven, and what the user can do about that. The text starts in lower case.
fn obstacle_in_full(evaluation: &Evaluation, certificate: &Certificate, obstacle: &Obstacle) -> String {
    let target = percent(certificate.max_miss);
    let labels = &certificate.labels;
    let noun = Terms::of(evaluation).unit(&labels.unit);
    match obstacle {
        Obstacle::Voided => {
            "the model or an exception was fitted to these labels. Certify it on a later export.".to_owned()
        }
        Obstacle::Selected => {
            "the choice of rows could have left misses out: it has a condition, or its days leave out \
            a real item with no time."
                .to_owned()
        }
        Obstacle::Untried if let Some(why) = evaluation.why_unfitted() => format!("no score was learned. {}", why.text),
        Obstacle::Untried => format!(
            "{} of {} are unreadable and none closes, so this is no evidence about the setting.",
            count(evaluation.index.unreadable),
            counted(evaluation.figures().counts.total(), "item")
        ),
        Obstacle::UnlabelledEscalations(known) => format!(
            "by the labels so far {}. Label the escalations, which may hold enough caught ones to outweigh that.",
            misses_in_full(evaluation, known)
        ),
        Obstacle::LabelsNotRandom => "closed items are labelled clearly less often than escalated ones, so the labels \
            are not the random sample that --labels-random declares. Label a random sample of all items."
            .to_owned(),
        Obstacle::TooFewIncidents => format!(
            "a target of {target} needs {} even with no miss, and the queue has {}{}{}. Label more of what is \
             escalated, or use a longer export.",
            counted(certificate.incidents_needed, noun),
            count(labels.labelled_incidents()),
            if labels.only_judged { " that it could judge" } else { "" },
            way_of_counting(evaluation, &labels.unit),
        ),
        Obstacle::UnlabelledClosures => format!(
            "the bound counts {} as missed, which puts it at {}, over the target of {target}. If the labelled items \
             are a random sample, say so with --labels-random.",
            counted(labels.unlabelled_missed, "unlabelled closure"),
            bound(labels.upper_bound)
        ),
        Obstacle::TooManyMisses => format!(
            "{}. That is over the target of {target}.{} {}",
            bound_in_words(evaluation, labels),
            counted_as_missed(labels),
            way_to_settle(labels, certificate.max_miss, noun)
        ),
    }
}

/// How long an export would certify the setting at its present miss rate, if any would.
pub(super) fn way_to_settle(labels: &MissBound, max_miss: f64, noun: &str) -> String {
    match labels.incidents_to_settle(max_miss) {
        Some(incidents) => format!("At this rate it takes an export with about {}.", counted(incidents, noun)),
        None => "At this rate no longer export would pass, so choose a stricter setting.".to_owned(),
    }
}

/// Why the bound counts more misses than the matrix shows. Empty when the two counts agree.
pub(super) fn counted_as_missed(labels: &MissBound) -> String {
    let mut kinds = Vec::new();
    if labels.uncredited > 0 {
        kinds.push(format!("{} that only an exception catches", count(labels.uncredited)));
    }
    if labels.unlabelled_missed > 0 {
        kinds.push(counted(labels.unlabelled_missed, "unlabelled closure"));
    }
    if labels.unsure > 0 {
        kinds.push(format!("{} that someone was unsure of", counted(labels.unsure, "closure")));
    }
    if labels.missed_elsewhere > 0 {
        kinds.push(format!("{} that only its own file has", count(labels.missed_elsewhere)));
    }
    if kinds.is_empty() { String::new() } else { format!(" The bound counts as missed {}.", listed(&kinds, "and")) }
}

/// Advice for the end of a message on screen that says "unproven". Empty when a plan could not change the verdict.
pub fn plan_advice(certificate: &Certificate, key: &str) -> String {
    if certificate.wants_plan {
        format!(" {key} serves the fewest closures to label that can settle it.")
    } else {
        String::new()
    }
}

/// Why the gate does not pass, a sentence or two for each reason.
pub fn failures(evaluation: &Evaluation, figures: &Figures, gate: &Gate) -> Vec<String> {
    let mut reasons = Vec::new();
    if !gate.certificate.is_certified() {
        let mut reason = in_full(evaluation, &gate.certificate);
        if let Some(bar) = evaluation.best_bar(figures.setting.floor) {
            reason += &format!(" The best certified bar here is {bar}.");
        }
        reasons.push(reason);
    }
    if gate.within_budget == Some(false) {
        reasons.extend(sentences::budget(figures, evaluation.goals.budget));
    }
    reasons
}

/// What stops the strictest bar that would clear a benign item at the floor in force.
pub fn why_no_bar(evaluation: &Evaluation) -> String {
    let floor = evaluation.setting.floor;
    if evaluation.index.counts(evaluation.setting).labelled() == 0 {
        return "no item has a truth; name its field with --map truth=FIELD, or review some items.".to_owned();
    }
    let Some(bar) = evaluation.index.strictest_useful_bar(floor) else {
        return "at this floor no bar clears a labelled benign item, however many incidents it may miss.".to_owned();
    };
    let certificate = evaluation.certificate_at(Setting { bar, floor });
    format!("even the strictest bar that clears a benign item, {bar}, fails. {}", in_full(evaluation, &certificate))
}
