//! Why one item got its outcome, and what would change it, in the model's words.

use cutline_core::policy::{Cut, Eligibility, Floor, Rule, Setting};
use cutline_core::queue::{Effect, Level, Marks, Verdict};
use cutline_score::Explanation;

use super::exceptions::ExceptionSay;
use super::format::{push_bar, push_capitalised, push_value, value};
use super::sentences::{RuleWording, verdict_clause};
use super::{comparison, exceptions, live};
use crate::dataset::Evaluation;

/// Why every item is escalated while its queue is in doubt.
pub(crate) const IN_DOUBT: &str = "Escalated: nothing closes while the queue is in doubt.";
/// Why an item is escalated whatever the policy says, after a person has reopened its closure.
pub(crate) const REOPENED: &str = "Escalated: its closure was reopened.";
/// Why an item is escalated whatever the policy says, after a person has judged it real.
pub(crate) const REVIEWED: &str = "Escalated: it was reviewed as real.";
/// Why every item is escalated while its store is stopped.
pub(crate) const STOPPED: &str = "Escalated: nothing closes while the policy is stopped.";
/// Why a row is escalated whatever the policy says, when another row of the same item escalates.
pub(crate) const COPY_ESCALATED: &str = "Escalated: another copy of it escalates.";

/// An item's outcome and the rule that decided it, such as `Escalated: the verdict is not to close it.`
pub fn why(evaluation: &Evaluation, setting: Setting, row: usize, explanation: &Explanation) -> String {
    let mut sentences = Sentences::about(evaluation, setting, row);
    sentences.why(explanation);
    sentences.text
}

/// [`why`] at the setting in force, and what would change that outcome.
pub fn in_full(evaluation: &Evaluation, row: usize, explanation: &Explanation) -> [String; 2] {
    let mut sentences = Sentences::about(evaluation, evaluation.setting, row);
    sentences.what_if();
    [why(evaluation, evaluation.setting, row, explanation), sentences.text]
}

/// [`in_full`], as one text.
pub fn in_one_text(evaluation: &Evaluation, row: usize, explanation: &Explanation) -> String {
    let mut sentences = Sentences::about(evaluation, evaluation.setting, row);
    sentences.why(explanation);
    sentences.say([" "]);
    sentences.what_if();
    sentences.text
}

/// Writes about one item. The words go straight into one text, since `score` and `apply` do this for every item.
struct Sentences<'a> {
    evaluation: &'a Evaluation,
    setting: Setting,
    row: usize,
    rule: Rule,
    /// The number that the bar cuts, if some bar can close the item.
    number: Option<f64>,
    by_exception: Option<ExceptionSay>,
    text: String,
}

impl<'a> Sentences<'a> {
    fn about(evaluation: &'a Evaluation, setting: Setting, row: usize) -> Sentences<'a> {
        Sentences {
            evaluation,
            setting,
            row,
            rule: evaluation.decider().rule(row, setting),
            number: number(evaluation, row),
            by_exception: evaluation
                .queue
                .exceptions
                .as_ref()
                .and_then(|_| exceptions::decision(evaluation, setting, row)),
            text: String::with_capacity(224),
        }
    }

    #[inline]
    fn say<const N: usize>(&mut self, words: [&str; N]) {
        for word in words {
            self.text.push_str(word);
        }
    }

    fn why(&mut self, explanation: &Explanation) {
        let Sentences { evaluation, row, rule, .. } = *self;
        if let Some(say) = &self.by_exception {
            return self.text.push_str(&say.why);
        }
        match rule {
            Rule::Check => {
                return self.say(["Excluded: ", explanation.unscored.as_deref().unwrap_or("it fails a check"), "."]);
            }
            Rule::Stopped => return self.say([STOPPED]),
            _ if rule.closes() => push_capitalised(&mut self.text, &evaluation.words.closed),
            _ => push_capitalised(&mut self.text, &evaluation.words.escalated),
        }
        self.say([": "]);
        self.grounds(explanation);
        self.say([".", &comparison::answers(evaluation, row)]);
    }

    fn grounds(&mut self, explanation: &Explanation) {
        let Sentences { evaluation, row, .. } = *self;
        match self.rule {
            Rule::Check | Rule::Stopped => {}
            Rule::Floor => self.severity_against_floor("over"),
            Rule::OutOfScope => {
                let novelty = evaluation.novelty_of(row).map(live::novelty).unwrap_or_default();
                self.say(["the policy has never seen ", &novelty]);
            }
            Rule::Unreadable => self.say([&unreadable(evaluation, row, explanation)]),
            Rule::KeptByException | Rule::ClosedByException => self.say(["an exception says so"]),
            Rule::Verdict if !evaluation.agreeing().is_empty() => self.say(["not every triager says close"]),
            Rule::Verdict => self.say(["the verdict is not to close it"]),
            Rule::Bar if evaluation.cut == Cut::Nothing => self.say(["the queue has no verdict and no score"]),
            Rule::Bar => match self.number.zip(self.setting.bar.value()) {
                Some((own, limit)) => self.number_against_bar(own, limit),
                None => self.say(["the bar is none"]),
            },
            Rule::Cleared => self.why_cleared(),
        }
    }

    /// The tests that a cleared item passed, one clause for each.
    fn why_cleared(&mut self) {
        let start = self.text.len();
        self.text.extend(verdict_clause(self.evaluation, RuleWording::Full));
        if let Some((own, limit)) = self.number.zip(self.setting.bar.value()) {
            self.say([if self.text.len() > start { "; " } else { "" }]);
            self.number_against_bar(own, limit);
        }
        if self.setting.floor != Floor::Off {
            self.say([if self.text.len() > start { "; " } else { "" }]);
            self.severity_against_floor("under");
        }
    }

    /// Such as `its severity, low, is under the floor of high`. `side` is used unless the item is at the floor.
    fn severity_against_floor(&mut self, side: &str) {
        let evaluation = self.evaluation;
        let queue = &evaluation.queue;
        let own = queue.scale.name(queue.level(self.row)).unwrap_or("unknown");
        let floor = self.setting.floor.name(&queue.scale);
        self.say(["its ", &evaluation.words.severity, ", ", own, ", is "]);
        if own == floor { self.say(["at the floor"]) } else { self.say([side, " the floor of ", floor]) }
    }

    /// Such as `its score, 12, is under the bar of 40`.
    fn number_against_bar(&mut self, own: f64, limit: f64) {
        /// Two numbers that are further apart than this share of their size never look alike.
        const APART: f64 = 0.02;
        self.say(["its ", number_name(self.evaluation), ", "]);
        let is_near = (own - limit).abs() <= APART * own.abs().max(limit.abs()) + 1e-6;
        // Rounding must not make two numbers that differ look alike.
        if is_near && own != limit && value(own) == value(limit) {
            self.say([&own.to_string()]);
        } else {
            push_value(&mut self.text, own);
        }
        if own == limit {
            return self.say([", is at the bar"]);
        }
        self.say([", is ", if own < limit { "under" } else { "over" }, " the bar of "]);
        push_bar(&mut self.text, limit);
    }

    /// The nearest setting that would give the item the other outcome.
    fn what_if(&mut self) {
        match &self.by_exception {
            Some(say) => self.text.push_str(&say.what_if),
            None if self.rule.closes() => self.what_would_escalate(),
            None => self.what_would_close(),
        }
    }

    /// For a closed item: the bar, or else the floor, that would keep it open.
    fn what_would_escalate(&mut self) {
        let evaluation = self.evaluation;
        let queue = &evaluation.queue;
        self.say(["It would be ", &evaluation.words.escalated, " with "]);
        match (evaluation.cut, self.number) {
            // No bar lies over a confidence of 1.
            (_, None) | (Cut::Confidence, Some(1.0)) => self.say(["a bar of none"]),
            (Cut::Confidence, Some(own)) => self.bar("a bar over ", own, ""),
            (Cut::InvertedScore, Some(own)) => self.bar("a bar of ", own, " or more"),
            (_, Some(own)) => self.bar("a bar of ", own, " or less"),
        }
        match queue.scale.name(queue.level(self.row)) {
            _ if queue.severity.is_none() => {}
            Some(name) => self.say([" or a floor at ", name]),
            None => self.say([" or any floor"]),
        }
        self.say(["."]);
    }

    /// For an item that is not closed: the bar and the floor that together would close it, if any would.
    fn what_would_close(&mut self) {
        let Sentences { evaluation, setting, row, .. } = *self;
        let words = &evaluation.words;
        let decider = evaluation.decider();
        let cut = evaluation.cut;
        let level = evaluation.queue.level(row);
        let needs_bar = !decider.rule(row, Setting { floor: Floor::Off, ..setting }).closes();
        let needs_floor = !setting.floor.lets_through(level);
        let is_candidate = cut != Cut::Nothing && matches!(decider.eligibility(row), Eligibility::Candidate(_));
        let follows_bar = is_candidate && decider.excepted(row).effect == Effect::None;
        if needs_bar && !follows_bar {
            return self.say(["No bar or floor changes that."]);
        }
        if needs_bar && !needs_floor && self.has_riskiest_score() {
            let end = if cut == Cut::Score { "higher" } else { "lower" };
            self.say(["No ", &words.score, " is ", end]);
            return self.say([", so it is the last that a bar would let be ", &words.closed, "."]);
        }
        self.say(["It would be ", &words.closed, " with "]);
        if needs_bar {
            self.bar_that_closes();
        }
        if needs_floor {
            self.say([if needs_bar { " and " } else { "" }]);
            match evaluation.queue.scale.name(Level(level.0.saturating_add(1))) {
                Some(next) => self.say(["a floor at ", next]),
                None => self.say(["no floor"]),
            }
        }
        self.say(["."]);
    }

    fn has_riskiest_score(&self) -> bool {
        let Evaluation { analysis, .. } = self.evaluation;
        analysis.cut != Cut::Confidence && self.number.is_some() && self.number == analysis.index.riskiest_value()
    }

    /// The bars that the item clears.
    fn bar_that_closes(&mut self) {
        match (self.evaluation.cut, self.number) {
            (_, None) => self.say(["an open bar"]),
            (Cut::Confidence, Some(own)) => self.bar("a bar of ", own, " or less"),
            (Cut::InvertedScore, Some(own)) => self.bar("a bar under ", own, ""),
            (_, Some(own)) => self.bar("a bar over ", own, ""),
        }
    }

    /// An item's number as a user would type it for a bar, or rounded when that would be too long to read.
    fn bar(&mut self, before: &str, number: f64, after: &str) {
        const LONGEST: usize = 9;
        self.say([before]);
        let start = self.text.len();
        push_bar(&mut self.text, number);
        if self.text.len() - start > LONGEST {
            self.text.truncate(start);
            self.say(["about "]);
            push_value(&mut self.text, number);
        }
        self.say([after]);
    }
}

/// The number that the bar cuts, for an item that some bar can close.
fn number(evaluation: &Evaluation, row: usize) -> Option<f64> {
    match evaluation.decider().eligibility(row) {
        Eligibility::Candidate(risk) if evaluation.cut.has_number() => Some(evaluation.cut.risk(risk)),
        _ => None,
    }
}

/// What the model calls the number that the bar cuts.
pub fn number_name(evaluation: &Evaluation) -> &str {
    if evaluation.cut == Cut::Confidence { &evaluation.words.confidence } else { &evaluation.words.score }
}

/// Which of the values that the decision needs is missing or unreadable.
fn unreadable(evaluation: &Evaluation, row: usize, explanation: &Explanation) -> String {
    let queue = &evaluation.queue;
    let marks = evaluation.queue.marks[row];
    let is_unreadable = evaluation.decider().eligibility(row) == Eligibility::Unreadable;
    if is_unreadable && !evaluation.agreeing().is_empty() {
        return "a triager's answer is missing or unreadable".to_owned();
    }
    if marks.has(Marks::BROKEN) {
        return "the record could not be read".to_owned();
    }
    if let Some(why) = &explanation.unscored {
        return if explanation.score.is_some() { why.clone() } else { format!("it has no score, since {why}") };
    }
    let role = if queue.verdict.as_ref().is_some_and(|verdicts| verdicts[row] == Verdict::Missing) {
        "verdict"
    } else if is_unreadable {
        number_name(evaluation)
    } else {
        &evaluation.words.severity
    };
    format!("its {role} is missing or unreadable")
}
