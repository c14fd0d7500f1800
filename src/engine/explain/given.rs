//! The reason behind a score or a confidence that came with the file. cutline cannot open such a number, so it says
//! where the number stands in the queue, and how the items that reach it turned out.

use cutline_core::policy::{Cut, Eligibility, Floor};
use cutline_core::queue::{Record, Role, Truth, shown_name};
use cutline_score::reasons::{real_of, share_in_brackets};
use cutline_score::{Reason, plain_name};

use super::format::{percent, shortened, value};
use crate::dataset::Analysis;

/// With fewer items than this, a place among them says nothing.
const LEAST_ITEMS: u64 = 20;

/// The reasons of an item in a queue that no model scored.
pub(crate) fn reasons(analysis: &Analysis, row: usize, record: &Record) -> Vec<Reason> {
    let queue = &analysis.queue;
    let mut reasons = Vec::new();
    if let Some(score) = queue.score_of(row) {
        let field = queue.roles.get(&Role::Score).map_or("score".to_owned(), |field| plain_name(&shown_name(field)));
        let is_cut = matches!(analysis.cut, Cut::Score | Cut::InvertedScore);
        let evidence = standing(analysis, row).filter(|_| is_cut).unwrap_or_default();
        reasons.push(Reason::new(format!("{field}, as the file gives it"), score, evidence));
    }
    if let Some(verdict) = queue.role_text(record, Role::Verdict) {
        let words = format!("the triager says \"{}\"", shortened(&verdict, 24));
        let sure = queue.confidence_of(row).map(|confidence| format!("with a confidence of {}", value(confidence)));
        let is_cut = matches!(analysis.cut, Cut::Confidence | Cut::Verdict);
        let record = standing(analysis, row).filter(|_| is_cut);
        let evidence: Vec<String> = sure.into_iter().chain(record).collect();
        reasons.push(Reason::new(words, 0.0, evidence.join(" · ")));
    }
    reasons
}

/// Where the item stands among those that a bar can close. Exceptions move items in the index, so with any there is no
/// honest count to give.
fn standing(analysis: &Analysis, row: usize) -> Option<String> {
    let Eligibility::Candidate(risk) = analysis.decider().eligibility(row) else { return None };
    let all = under(analysis, f64::INFINITY);
    if all.items < LEAST_ITEMS || !analysis.exceptions.list.is_empty() {
        return None;
    }
    let safer = under(analysis, risk);
    let as_safe = under(analysis, risk.next_up());
    if analysis.cut == Cut::Verdict {
        return outcomes("its closures in this queue:", &all);
    }
    if analysis.cut == Cut::Confidence {
        return outcomes("its closures at least this sure:", &as_safe);
    }
    let (toward_risk, toward_safety) = if analysis.cut == Cut::Score { ("high", "low") } else { ("low", "high") };
    let as_risky =
        Tally { items: all.items - safer.items, labelled: all.labelled - safer.labelled, real: all.real - safer.real };
    let (end, tally) = if as_risky.items < as_safe.items { (toward_risk, as_risky) } else { (toward_safety, as_safe) };
    let place = format!("in the {end}est {} of the queue", percent(tally.items as f64 / all.items as f64));
    Some(outcomes(&format!("{place}; among those,"), &tally).unwrap_or(place))
}

struct Tally {
    items: u64,
    labelled: u64,
    real: u64,
}

/// The items whose risk is under `limit`, whatever their severity.
fn under(analysis: &Analysis, limit: f64) -> Tally {
    let real = analysis.index.closed(Truth::Real, Floor::Off, limit);
    let labelled = real + analysis.index.closed(Truth::Benign, Floor::Off, limit);
    Tally { items: labelled + analysis.index.closed(Truth::Unlabelled, Floor::Off, limit), labelled, real }
}

fn outcomes(opening: &str, tally: &Tally) -> Option<String> {
    let counts = real_of(tally.real, tally.labelled) + &share_in_brackets(tally.real, tally.labelled);
    (tally.labelled > 0).then(|| format!("{opening} {counts}"))
}
