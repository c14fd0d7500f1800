//! A comparison of triagers in words, the same on screen and in print.

use cutline_core::policy::{Bar, Cut, Outcome, Setting};
use cutline_core::queue::{Queue, Verdict, Warning, WarningKind};

use super::compared_files::is_about_one_triager;
pub use super::compared_files::of_the_files;
use super::format::{count, counted, listed, percent, value};
use super::terms::Terms;
use super::triager::surest_when_wrong;
use super::verdict;
use crate::dataset::Evaluation;
use crate::dataset::triagers::Triager;
use crate::dataset::triagers::comparison::{Candidate, Comparison};
use crate::dataset::triagers::overlap::Overlap;

/// What a triager said of an item, such as `close 0.85`.
pub fn answer(triager: &Triager, queue: &Queue, row: usize) -> String {
    let Some(answer) = triager.answer(queue, row) else { return "no answer".to_owned() };
    if answer.verdict == Verdict::Missing || answer.number.is_some_and(f64::is_nan) {
        return "unreadable".to_owned();
    }
    let mut parts = Vec::new();
    if triager.has_verdicts() {
        parts.push(answer.verdict.name().to_owned());
    }
    parts.extend(answer.number.map(value));
    parts.join(" ")
}

/// What the triager at `place` said of an item. A model's score stands for its answer.
pub fn answer_in(comparison: &Comparison, place: usize, row: usize) -> String {
    let evaluation = &comparison.triagers[place].evaluation;
    match evaluation.model.as_ref().filter(|_| evaluation.cut != Cut::Confidence) {
        Some(_) => evaluation.queue.score_of(row).map_or("unscored".to_owned(), value),
        None => answer(&evaluation.triagers.0[place], &evaluation.queue, row),
    }
}

/// What each of the triagers that must agree said of an item. Empty when a single triager decides.
pub fn answers(evaluation: &Evaluation, row: usize) -> String {
    let triagers = evaluation.agreeing().iter();
    triagers.map(|triager| format!(" {}: {}.", triager.name, answer(triager, &evaluation.queue, row))).collect()
}

/// A candidate's bar, or a dash where there is no number to cut or no bar was certified.
pub fn bar(candidate: &Candidate) -> String {
    let bar = candidate.setting().bar;
    if candidate.evaluation.cut.has_number() && bar != Bar::None { bar.to_string() } else { "-".to_owned() }
}

/// A candidate's verdict in a few words. When the candidate has no certified bar, this says what stops its strictest
/// useful bar.
pub fn standing(comparison: &Comparison, candidate: &Candidate) -> String {
    let evaluation = &candidate.evaluation;
    let setting = candidate.setting();
    match (setting.bar, evaluation.index.strictest_useful_bar(setting.floor)) {
        (Bar::None, Some(bar)) if comparison.has_best_bars => {
            format!("no bar: {}", verdict::short(evaluation, &evaluation.certificate_at(Setting { bar, ..setting })))
        }
        (Bar::None, None) if comparison.has_best_bars => "no bar clears a labelled item".to_owned(),
        (Bar::None, _) => "closes nothing".to_owned(),
        _ => {
            let certificate = evaluation.certificate();
            let grounds = verdict::short(evaluation, &certificate);
            if certificate.is_certified() { grounds } else { format!("{}: {grounds}", certificate.verdict.name()) }
        }
    }
}

/// Which candidate to choose, and by how much it leads.
pub fn choice(comparison: &Comparison) -> String {
    let first = &comparison.triagers[0].evaluation;
    let terms = Terms::of(first);
    let target = percent(first.goals.max_miss);
    let Some(winner) = comparison.winner() else {
        return match first.index.counts(first.setting).labelled() {
            0 => "Nothing is labelled, so none can be shown to be better.".to_owned(),
            _ => format!("None clears anything while certified to miss at most {target}."),
        };
    };
    let others = comparison.candidates().filter(|each| each.name != winner.name && each.is_certified());
    let next = others.max_by_key(|each| each.count(Outcome::Cleared));
    let next = next.map(|next| format!(" The next, {}, clears {}.", next.name, count(next.count(Outcome::Cleared))));
    let who = if winner.is_together { "Closing only when all agree" } else { &winner.name };
    let at = if winner.evaluation.cut.has_number() { format!(", at {},", winner.setting().bar) } else { String::new() };
    format!(
        "{who}{at} clears the most while certified to miss at most {target}: {} {} {}.{}",
        count(winner.count(Outcome::Cleared)),
        terms.benign,
        terms.items,
        next.unwrap_or_default()
    )
}

/// How many misses the triagers have in common. `None` when no triager misses anything, or some triager has no bar.
pub fn shared_misses(comparison: &Comparison, overlap: &Overlap) -> Option<String> {
    let terms = Terms::of(&comparison.triagers[0].evaluation);
    let each: Vec<String> = comparison.triagers.iter().map(|each| count(each.count(Outcome::Missed))).collect();
    let all = if each.len() == 2 { "both" } else { "all" };
    let shared = match overlap.missed_by_all {
        0 => format!("and none is missed by {all}"),
        shared if shared * 2 < overlap.missed_by_any => format!("but {all} miss only {} of them", count(shared)),
        shared => format!("and {all} miss {} of them", count(shared)),
    };
    let each_has_a_bar = comparison.triagers.iter().all(|candidate| candidate.setting().bar != Bar::None);
    if overlap.missed_by_any == 0 || !each_has_a_bar {
        return None;
    }
    Some(format!("At these bars they miss {} {} {}, {shared}.", listed(&each, "and"), terms.real, terms.items))
}

/// The items that the triagers decide differently, such as `412 items (143 real, 269 benign)`.
pub fn disagreements(comparison: &Comparison, overlap: &Overlap) -> String {
    let terms = Terms::of(&comparison.triagers[0].evaluation);
    let kinds = overlap.disagreeing.into_iter().zip([terms.real, terms.benign, "unlabelled"]);
    let kinds: Vec<String> =
        kinds.filter(|(items, _)| *items > 0).map(|(items, kind)| format!("{} {kind}", count(items))).collect();
    match overlap.disagreeing.iter().sum() {
        0 => "none".to_owned(),
        all => format!("{} ({})", counted(all, "item"), kinds.join(", ")),
    }
}

/// What is wrong with a triager, or with putting them together.
pub fn cautions(comparison: &Comparison) -> Vec<String> {
    let mut cautions = Vec::new();
    for candidate in &comparison.triagers {
        let own = candidate.evaluation.warnings.iter().filter(|warning| is_about_one_triager(warning));
        cautions.extend(own.map(|warning| caution(candidate, warning)));
    }
    if let Err(why) = &comparison.together {
        cautions.push(format!("They cannot decide together: {why}."));
    }
    cautions
}

/// A warning about one candidate, with the candidate's name in it.
fn caution(candidate: &Candidate, warning: &Warning) -> String {
    match (warning.kind, candidate.own_auc) {
        (WarningKind::Misleading, Some(auc)) => surest_when_wrong(&candidate.name, auc),
        _ => format!("{}: {warning}", candidate.name),
    }
}

/// The options that a candidate's policy is used with, such as `a.csv --agree-with b.csv`.
pub fn arguments(evaluation: &Evaluation) -> String {
    let request = &evaluation.request;
    let mut arguments: Vec<String> = request.inputs.iter().map(|input| input.name()).collect();
    let agreeing = request.others.files.iter().filter(|_| request.others.must_agree);
    arguments.extend(agreeing.map(|file| format!("--agree-with {}", file.name())));
    arguments.extend(request.read_options.join.iter().map(|file| format!("--join {}", file.name())));
    arguments.join(" ")
}
