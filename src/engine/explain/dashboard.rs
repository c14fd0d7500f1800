//! What the dashboard says about certification: its short verdicts, its captions and its advice.
//!
//! Advice names the key to press. Users can remap keys, so each key comes in as an argument.

use cutline_core::policy::{Bar, Certificate, Figures, Gate, Obstacle, Setting};
use cutline_core::queue::WarningKind;

use super::format::{bound, count, hours, percent};
use super::terms::Terms;
use super::verdict;
use crate::dataset::Evaluation;

/// The word that the help explains, and its meaning.
pub const CERTIFIED: &str = "certified";
pub const MEANING_OF_CERTIFIED: &str = "95% sure that misses stay within the target on data like this";
/// Stands in for the verdict while the queue is being read.
pub const NO_VERDICT_YET: &str = "no verdict until all is read";
/// Confirms a jump to the best bar.
pub const AT_BEST_BAR: &str = "This is the certified bar that saves the most at this floor.";
/// Marks the best bar in a table of bars.
pub const SAVES_THE_MOST: &str = "✓ saves the most";
/// Stands beside a floor at which no bar is certified.
pub const NOTHING_CERTIFIED: &str = "nothing certified to close";
/// Labels the certified stretch of the bar's track, when [`certified_within`] does not fit.
pub const CERTIFIED_BARS: &str = "certified bars";
/// Part of the title of the slices view.
pub const NONE_FOR_SLICES: &str = "no certificate each";
/// Stands under a model whose weights the user has changed.
pub const VOID_BY_TUNING: &str = "tuned on these labels, so they cannot certify it";
/// Says how the triagers of a comparison were set.
pub const EACH_AT_BEST_BAR: &str = "each at its best certified bar";
/// Marks a bar that is certified only because it saves no work.
pub const SAVES_NOTHING: &str = "saves nothing";
/// Warns that removing an exception is itself a choice made with the labels in view.
pub const COST_OF_REMOVAL: &str = "Keeping some exceptions and dropping others is a choice made with these labels in view, so \
    only a later export could then certify the rest. Switching it off may keep the certificate.";

/// What the rule's closures are called while a stop holds them back.
pub const WOULD_CLOSE: &str = "would close";

/// `why` an item has its outcome, reworded when the rule closes the item and a stop or a doubt keeps it open.
pub fn unless_held(evaluation: &Evaluation, row: usize, why: String) -> String {
    let until = match evaluation.doubts().as_slice() {
        _ if !evaluation.decider().rule(row, evaluation.setting).closes() => return why,
        _ if evaluation.is_held_by_the_stop(row) => "while the policy is stopped",
        [] => return why,
        [only] if only.kind == WarningKind::GuessedBar => "until a bar is chosen",
        _ => "while the queue is in doubt",
    };
    let mut letters = why.chars();
    let first: String = letters.next().into_iter().flat_map(char::to_lowercase).collect();
    format!("Open {until}. It would be {first}{}", letters.as_str())
}

/// The verdict in a word or two, for a table or a crowded line. It has a tick exactly when the gate passes.
pub fn brief(gate: &Gate, figures: &Figures) -> &'static str {
    if gate.passes() {
        "✓ certified"
    } else if gate.certificate.is_refuted() {
        "✗ refuted"
    } else if !gate.certificate.is_certified() {
        "✗ unproven"
    } else if figures.load.over_budget.is_some() {
        "✗ over budget"
    } else {
        "✗ days unknown"
    }
}

/// The verdict and its grounds on one line, in wordings from the fullest to the shortest. Each has the verdict's word.
pub fn verdict_wordings(evaluation: &Evaluation, gate: &Gate, figures: &Figures) -> [String; 5] {
    let mark = if gate.passes() { "✓" } else { "✗" };
    let headline = verdict::headline(gate, figures).to_lowercase();
    let grounds = verdict::short(evaluation, &gate.certificate);
    let brief = brief(gate, figures);
    let edited = if evaluation.goals.max_miss_edited { " (target edited)" } else { "" };
    let gist = grounds.split(", ").next().unwrap_or_default();
    // When only the budget fails, the grounds would not say why the mark is a cross.
    let short = if gate.certificate.is_certified() && !gate.passes() {
        format!("{mark} {headline}")
    } else {
        format!("{brief} · {gist}")
    };
    [
        format!("{mark} {headline} · {grounds}{edited}"),
        format!("{brief} · {grounds}{edited}"),
        format!("{short}{edited}"),
        short,
        brief.to_owned(),
    ]
}

/// Names the key for a plan, when labels are what the certificate lacks.
pub fn plan_hint(certificate: &Certificate, plan_key: &str) -> Option<String> {
    certificate.wants_plan.then(|| plan_key.to_owned())
}

/// Labels the certified stretch of the bar's track.
pub fn certified_within(max_miss: f64) -> String {
    format!("certified within {}", percent(max_miss))
}

/// The bound of a certified candidate, for its row in a comparison.
pub fn at_most_missed(certificate: &Certificate) -> String {
    format!("at most {} missed", bound(certificate.upper_bound()))
}

/// Says why the key for the best bar found none at this floor.
pub fn no_best_bar(evaluation: &Evaluation, trust_key: &str, plan_key: &str) -> String {
    let floor = evaluation.setting.floor;
    let strictest = match evaluation.index.strictest_useful_bar(floor) {
        Some(bar) => {
            let certificate = evaluation.certificate_at(Setting { bar, floor });
            format!(" Even at {bar}: {}.", verdict::short(evaluation, &certificate))
        }
        None => String::new(),
    };
    let advice = verdict::plan_advice(&evaluation.certificate(), plan_key);
    format!("No bar can be certified here.{strictest} See {trust_key} for what would help.{advice}")
}

/// Says how much can be closed, when `bar` is the best certified bar at this floor.
pub fn most_to_close(evaluation: &Evaluation, bar: Bar, best_bar_key: &str) -> String {
    let best = evaluation.stop(Setting { bar, ..evaluation.setting });
    let share = percent(best.counts.closed() as f64 / best.counts.total() as f64);
    let at = if evaluation.cut.has_number() { format!(", at a bar of {bar}") } else { String::new() };
    let way = if bar == evaluation.setting.bar {
        "You are there.".to_owned()
    } else {
        format!("Press {best_bar_key} to go there.")
    };
    format!("Up to {share}{at}, saving {} hours. {way}", hours(best.minutes_saved))
}

/// Says how much can be closed, when the setting in force is certified but no search finds a best bar.
pub fn closed_as_it_stands(evaluation: &Evaluation) -> String {
    let grounds = verdict::short(evaluation, &evaluation.certificate());
    let counts = evaluation.figures().counts;
    format!("{} as it stands: {grounds}.", percent(counts.closed() as f64 / counts.total() as f64))
}

/// Stands over a table of bars of which only a sample certifies some.
pub fn certified_by_a_sample(loosest: Bar) -> String {
    format!("The sample that was labelled certifies a bar of {loosest}.")
}

/// Stands over a table of bars of which none is certified.
pub fn only_a_guide(evaluation: &Evaluation, trust_key: &str, plan_key: &str) -> String {
    let advice = verdict::plan_advice(&evaluation.certificate(), plan_key);
    format!("No bar that saves work is certified, so these are only a guide. See {trust_key} for why.{advice}")
}

/// The verdict that the setting would get with a new exception.
pub fn with_new_exception(evaluation: &Evaluation, certificate: &Certificate) -> String {
    match certificate.obstacle() {
        Some(Obstacle::Voided) => {
            "Unproven: it was made with these labels in view, so only a later export can certify it.".to_owned()
        }
        _ => format!("Then: {}.", verdict::short(evaluation, certificate)),
    }
}

/// Stands over a learned model whose fields the user has switched.
pub fn void_by_switched_fields(reset_key: &str) -> String {
    format!(
        "You chose its fields with these results in view, so there is no certificate until it is tried on a later \
         export. To undo that, use {reset_key}"
    )
}

/// Refuses a plan for a queue in which nothing can close.
pub fn nothing_to_certify(likeliest_key: &str) -> String {
    format!(
        "There is no setting to certify: the queue has no verdict and no score. To read it best first, use {likeliest_key}"
    )
}

/// Says so when the real items that have been found leave the rest of a plan nothing to settle.
pub fn plan_is_lost(certificate: &Certificate, terms: Terms) -> Option<String> {
    let found = count(certificate.sample.as_ref()?.known_real);
    let is_lost = !certificate.is_certified() && !certificate.wants_plan;
    is_lost.then(|| format!("With {found} {} or unsure, it can no longer pass.", terms.real))
}

/// Says what the items of a plan are, while they are served.
pub fn plan_under_way(terms: Terms, plan_key: &str) -> String {
    format!("A random draw of what would close. Unsure counts as {}. {plan_key} pauses.", terms.real)
}

/// Where a plan for labelling has brought the setting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlanStanding {
    /// The plan's items are still being served.
    UnderWay,
    Certified,
    /// The plan has reached a stop, and more labels could still settle the verdict.
    AtStop,
    Refuted,
    /// More labels of this plan cannot certify the setting.
    Unproven,
}

/// The keys that the advice after a plan names.
pub struct PlanKeys<'a> {
    pub plan: &'a str,
    pub save: &'a str,
    pub report: &'a str,
}

impl PlanStanding {
    pub fn of(certificate: &Certificate, is_served: bool) -> PlanStanding {
        if is_served {
            PlanStanding::UnderWay
        } else if certificate.is_certified() {
            PlanStanding::Certified
        } else if certificate.wants_plan {
            PlanStanding::AtStop
        } else if certificate.is_refuted() {
            PlanStanding::Refuted
        } else {
            PlanStanding::Unproven
        }
    }

    pub fn headline(self) -> &'static str {
        match self {
            PlanStanding::UnderWay | PlanStanding::AtStop => "○ Unproven so far",
            PlanStanding::Certified => "✓ Certified",
            PlanStanding::Refuted => "✗ Refuted",
            PlanStanding::Unproven => "✗ Unproven",
        }
    }

    /// What to do next. Empty while a plan that can still pass is under way.
    pub fn advice(self, certificate: &Certificate, terms: Terms, keys: &PlanKeys) -> String {
        match self {
            PlanStanding::UnderWay => plan_is_lost(certificate, terms).unwrap_or_default(),
            PlanStanding::Certified => {
                format!("{} saves the policy, and {} writes the report.", keys.save, keys.report)
            }
            PlanStanding::AtStop => format!("{} goes on to the next stop.", keys.plan),
            PlanStanding::Refuted | PlanStanding::Unproven => "Try a stricter setting.".to_owned(),
        }
    }
}

/// Says what to do with a score that has just been learned.
pub fn after_learning(best_bar_key: &str, model_key: &str) -> String {
    format!("{best_bar_key} finds the best certified bar, and {model_key} shows what the model goes by.")
}
