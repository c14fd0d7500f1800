//! The rule and the certificate in words, the same on screen and in every report.

use super::format::capitalised;
use super::format::{amount, bound, count, counted, percent};
use super::{comparison, exceptions};
use crate::dataset::Analysis;
use crate::dataset::Evaluation;
use crate::policy::{Bar, Certificate, Cut, Figures, Floor, Obstacle, Setting, Trial};

/// Such as `confidence is 0.85 or more`. `None` when the bar plays no part.
fn bar_clause(evaluation: &Evaluation, bar: f64) -> Option<String> {
    let (words, bar) = (&evaluation.words, Bar::At(bar));
    match evaluation.cut {
        Cut::Confidence => Some(format!("the {} is {bar} or more", words.confidence)),
        Cut::Score => Some(format!("the {} is under {bar}", words.score)),
        Cut::InvertedScore => Some(format!("the {} is over {bar}", words.score)),
        Cut::Verdict | Cut::Nothing => None,
    }
}

pub(super) fn listed(parts: &[String], joiner: &str) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {joiner} {last}", others.join(", ")),
    }
}

/// The rule in force, with the roles that the queue lacks and the exceptions.
pub fn rule(evaluation: &Evaluation, setting: Setting) -> String {
    rule_without_exceptions(evaluation, setting) + &exceptions::in_rule(evaluation)
}

fn rule_without_exceptions(evaluation: &Evaluation, setting: Setting) -> String {
    let Analysis { queue, words, cut, .. } = &evaluation.analysis;
    let floor = (setting.floor != Floor::Off)
        .then(|| format!("the {} is under {}", words.severity, setting.floor.name(&queue.scale)));
    let bar = match (cut, setting.bar) {
        (Cut::Nothing, _) | (_, Bar::None) if evaluation.exceptions.close_more(*cut, setting.bar) => {
            let floor = floor.map(|floor| format!(", and when {floor}")).unwrap_or_default();
            return format!("{} only by an exception{floor}.", capitalised(&words.closed));
        }
        (Cut::Nothing, _) => return format!("Nothing is {}: the queue has no verdict and no score.", words.closed),
        (_, Bar::None) => return format!("Nothing is {}: the bar is none.", words.closed),
        (_, Bar::At(bar)) => bar,
    };
    let verdict = comparison::verdict_clause(evaluation);
    let clauses: Vec<String> = [verdict, bar_clause(evaluation, bar), floor].into_iter().flatten().collect();
    let lacking = [
        (queue.verdict.is_none() && evaluation.model.is_none(), "verdict"),
        (!cut.has_number(), "confidence"),
        (queue.severity.is_none(), "severity"),
    ];
    let lacking: Vec<String> =
        lacking.into_iter().filter(|(lacks, _)| *lacks).map(|(_, role)| role.to_owned()).collect();
    let aside =
        if lacking.is_empty() { String::new() } else { format!(" The queue has no {}.", listed(&lacking, "or")) };
    format!("{} when {}.{aside}", capitalised(&words.closed), listed(&clauses, "and"))
}

/// The rule without its articles, for a narrow screen.
pub fn abridged(rule: &str) -> String {
    rule.replace(" the ", " ").replace(" The queue has no ", " No ").replace(" is ", " ")
}

/// The certificate's answer, short enough for a panel.
pub fn certificate(certificate: &Certificate, incident: &str) -> String {
    let Certificate { max_miss, incidents, unlabelled_missed, incidents_needed, upper_bound, .. } = *certificate;
    match certificate.obstacle {
        None => format!("at most {} missed, 95% sure", percent(max_miss)),
        Some(Obstacle::Voided) => "void: tuned on these labels".to_owned(),
        Some(Obstacle::Selected) => "none for a selection".to_owned(),
        Some(Obstacle::LabelsNotRandom) => "the labels are not random".to_owned(),
        Some(Obstacle::TooFewIncidents) => {
            format!("needs {}, has {}", counted(incidents_needed, incident), count(incidents - unlabelled_missed))
        }
        Some(Obstacle::UnlabelledClosures) => counted(unlabelled_missed, "unlabelled closure"),
        Some(Obstacle::TooManyMisses) => {
            format!("could miss {}, over {}", bound(upper_bound), percent(max_miss))
        }
    }
}

/// The certificate's answer with its grounds, and what to do when it is no.
pub fn certificate_in_full(certificate: &Certificate) -> String {
    let target = percent(certificate.max_miss);
    let grounds = format!(
        "{} of {} missed, so the long-run miss rate is at most {} with 95% confidence",
        count(certificate.missed),
        counted(certificate.incidents, "incident"),
        bound(certificate.upper_bound)
    );
    let unlabelled = counted(certificate.unlabelled_missed, "unlabelled closure");
    let why = match certificate.obstacle {
        None => return format!("Certified: {grounds}.{} The target is {target}.", counted_as_missed(certificate)),
        Some(Obstacle::Voided) => {
            "the model or an exception was fitted to these labels. Certify it on a later export.".to_owned()
        }
        Some(Obstacle::Selected) => "the choice of rows could have left misses out: it has a condition, or its days leave out a real item with no time.".to_owned(),
        Some(Obstacle::LabelsNotRandom) => {
            "closed items are labelled clearly less often than escalated ones, so the labels \
            are not the random sample that --labels-random declares. Label a random sample of all items, or one of the closures with `cutline plan`."
                .to_owned()
        }
        Some(Obstacle::TooFewIncidents) => format!(
            "a target of {target} needs {} even with no miss, and the queue has {}. Label more items or use a longer export.",
            counted(certificate.incidents_needed, "labelled incident"),
            count(certificate.incidents - certificate.unlabelled_missed)
        ),
        Some(Obstacle::UnlabelledClosures) => format!(
            "{unlabelled} count as missed incidents, which puts the bound at {}, over the target of {target}. \
             `cutline plan` draws the fewest of them to label; or use --labels-random if the labelled items are a random sample.",
            bound(certificate.upper_bound)
        ),
        Some(Obstacle::TooManyMisses) => {
            format!("{grounds}. That is over the target of {target}.{}", counted_as_missed(certificate))
        }
    };
    format!("Not certified: {why}")
}

/// Why the certificate has more misses than the matrix. Empty when it has not.
pub fn counted_as_missed(certificate: &Certificate) -> String {
    let Certificate { uncredited, unlabelled_missed, .. } = *certificate;
    let kinds = [
        (uncredited > 0).then(|| format!("{} that only an exception catches", count(uncredited))),
        (unlabelled_missed > 0).then(|| counted(unlabelled_missed, "unlabelled closure")),
    ];
    let kinds: Vec<String> = kinds.into_iter().flatten().collect();
    if kinds.is_empty() { String::new() } else { format!(" The bound counts as missed {}.", listed(&kinds, "and")) }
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
    let certificate = evaluation.index.certificate(Setting { bar, floor }, &evaluation.goals);
    format!("even the strictest bar that clears a benign item fails. {}", certificate_in_full(&certificate))
}

/// What the certificate rests on and leaves out.
pub fn assumptions(evaluation: &Evaluation, certificate: &Certificate) -> Vec<String> {
    assumptions_with(evaluation, certificate, Some("--map group=FIELD joins items"))
}

/// `how_to_group` is `None` for items that never belong together.
pub fn assumptions_with(evaluation: &Evaluation, certificate: &Certificate, how_to_group: Option<&str>) -> Vec<String> {
    let data = evaluation
        .calendar
        .as_ref()
        .map_or("this".to_owned(), |calendar| format!("that of {} to {}", calendar.span().0, calendar.span().1));
    let notes = [
        Some(format!("It speaks of the long-run rate on data like {data}.")),
        how_to_group
            .filter(|_| !evaluation.index.has_groups())
            .map(|way| format!("It assumes one item per incident; {way}.")),
        (evaluation.goals.candidates > 1).then(|| {
            format!("The {} candidates that were compared share its 5% chance of being wrong.", evaluation.goals.candidates)
        }),
        evaluation.goals.labels_random.then(|| "It takes the labelled items to be a random sample.".to_owned()),
        (evaluation.index.seen > 0 && !evaluation.index.voided).then(|| {
            let why = match (evaluation.agreeing().is_empty(), evaluation.exceptions.list.is_empty()) {
                (true, _) => "the rule was fitted to",
                (false, true) => "a triager's file lacks",
                (false, false) => "a triager's file lacks or the rule was fitted to",
            };
            let (seen, all) = (evaluation.index.seen, evaluation.figures().counts.total());
            format!(
                "It leaves out the {} that {why}; {} are left.",
                counted(seen, "item"),
                count(all - seen)
            )
        }),
        (evaluation.goals.labels_random && evaluation.queue.labels.is_some())
            .then(|| "A review is no part of that sample, and counts only when it finds a miss.".to_owned()),
        (certificate.real_excluded > 0).then(|| {
            format!("A check excluded {}, which it does not cover.", counted(certificate.real_excluded, "real item"))
        }),
        evaluation.index.discounts_exceptions.then(|| {
            "It gives no credit to an exception on the items that it has seen, and counts what one that is off would close.".to_owned()
        }),
        evaluation.goals.max_miss_edited.then(|| "The target was edited with the results in view.".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}

/// Whether the load fits the budget. `None` without a budget.
pub fn budget(figures: &Figures, budget: Option<f64>) -> Option<String> {
    let budget = amount(budget?);
    let Some((load, forced)) = figures.load.per_day.zip(figures.floor_load.per_day) else {
        return Some(format!("The budget of {budget} a day cannot be checked, since the days are unknown."));
    };
    Some(if figures.floor_load.over_budget == Some(true) {
        format!("The floor alone forces {} a day, over the budget of {budget}: no bar can fix that.", amount(forced))
    } else if figures.load.over_budget == Some(true) {
        format!("{} a day is over the budget of {budget}.", amount(load))
    } else {
        format!("{} a day is within the budget of {budget}.", amount(load))
    })
}

/// How a bar chosen on the earlier days did on the later ones, and then any warning of drift.
pub fn backtest(trial: &Trial, split: jiff::civil::Date) -> (String, Option<String>) {
    let Trial { earlier, later, setting, .. } = trial;
    let choice = if trial.tuned {
        format!("Tuned on the days before {split}, the bar is {}.", setting.bar)
    } else {
        format!("The days before {split} certify no bar, so the current one stands in.")
    };
    let [before, after] = [earlier, later]
        .map(|part| format!("{} of {} ({})", count(part.missed), count(part.incidents), percent(part.miss_rate())));
    let misses = trial.misses_drifted.then(|| {
        let strength =
            if trial.beyond_chance { "by more than chance explains" } else { "though chance could explain it" };
        format!("the later days miss more than the target, {strength}")
    });
    let closures = trial.closures_drifted.then(|| {
        format!("the share closed went from {} to {}", percent(earlier.closed_share()), percent(later.closed_share()))
    });
    let drift: Vec<String> = misses.into_iter().chain(closures).collect();
    (
        format!("{choice} It missed {before} there, and {after} afterwards."),
        (!drift.is_empty()).then(|| format!("Drift: {}.", drift.join("; "))),
    )
}
