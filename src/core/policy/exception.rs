//! Exceptions: never close, always close, or a bar of its own, when a condition holds.

use std::sync::Arc;

use eyre::{Result, ensure};
use jiff::civil::Date;

use super::decision::Eligibility;
use super::{Bar, Cut, Decider};
use crate::queue::condition::{Condition, ConditionRows};
use crate::queue::{Column, Effect, Excepted, Queue, Seen};

/// Each has a place that two bytes can name, and costs three bits an item.
pub const MOST_EXCEPTIONS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Exception {
    pub name: String,
    pub when: Condition,
    pub then: Then,
    pub why: Option<String>,
    /// The last day on which it applies.
    pub expires: Option<Date>,
    /// The labels that were in view when it was made. `None` stands for all that are at hand.
    pub seen: Option<Arc<Seen>>,
    /// It decides nothing. A bound still counts what it would close, since switching it off was a choice.
    pub is_off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Then {
    Escalate,
    Close,
    Bar(Bar),
}

impl Exception {
    /// Named after its condition.
    pub fn new(when: Condition, then: Then) -> Exception {
        Exception {
            name: when.text().trim().to_owned(),
            when,
            then,
            why: None,
            expires: None,
            seen: None,
            is_off: false,
        }
    }

    /// At the end, under a name of its own. One that is there already and in force is not added again.
    pub fn add_to(mut self, list: &mut Vec<Exception>) {
        if list
            .iter()
            .filter(|other| !other.is_off && other.expires.is_none())
            .any(|other| other.when.text() == self.when.text() && other.then == self.then)
        {
            return;
        }
        let mut names = [self.name.clone()].into_iter().chain((2..).map(|number| format!("{} ({number})", self.name)));
        let name = names.find(|name| list.iter().all(|other| other.name != *name));
        self.name = name.unwrap_or_default();
        list.push(self);
    }

    pub fn has_expired(&self, today: Date) -> bool {
        self.expires.is_some_and(|last| today > last)
    }

    pub fn is_in_force(&self, today: Date) -> bool {
        !self.is_off && !self.has_expired(today)
    }

    /// Whether it can close an item that the policy's own `bar` would not.
    pub fn closes_more(&self, cut: Cut, bar: Bar) -> bool {
        match self.then {
            Then::Escalate => false,
            Then::Close => true,
            Then::Bar(own) => cut.limit(own) > cut.limit(bar),
        }
    }

    pub fn check(&self, cut: Cut, bar: Bar) -> Result<()> {
        if let Then::Bar(own) = self.then {
            ensure!(cut.has_number(), "it has a bar of its own, and the queue has no confidence or score to cut");
            cut.check(own)?;
        }
        ensure!(
            self.expires.is_none() || self.closes_more(cut, bar),
            "only an exception that closes more may expire, since the end of this one would close items unasked; remove `expires`"
        );
        Ok(())
    }
}

/// What one exception finds in a queue.
#[derive(Clone)]
pub struct Matches {
    pub findings: Arc<ConditionRows>,
    /// The rows that it was fitted to. `None` when there are none.
    pub seen: Option<Column<bool>>,
}

/// A policy's exceptions on one queue, and what tells a stricter own bar from a looser one.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub exceptions: &'a [Exception],
    pub matches: &'a [Matches],
    pub cut: Cut,
    pub bar: Bar,
    pub today: Date,
}

impl Resolver<'_> {
    /// Each with its place, and whether it closes more.
    fn current(&self) -> impl Iterator<Item = (u16, &Exception, &Matches, bool)> {
        let all = (0..).zip(self.exceptions).zip(self.matches);
        let current = all.filter(|((_, exception), _)| !exception.has_expired(self.today));
        current
            .map(|((place, exception), matches)| (place, exception, matches, exception.closes_more(self.cut, self.bar)))
    }

    /// Any that escalates comes first; then the first that closes or sets a bar.
    pub fn column(&self, queue: &Queue) -> Vec<Excepted> {
        let decider = Decider::new(queue, self.cut);
        let mut column = vec![Excepted::default(); queue.len()];
        let (escalating, others): (Vec<_>, Vec<_>) =
            self.current().partition(|(_, exception, ..)| exception.then == Then::Escalate);
        for (by, exception, Matches { findings, seen }, closes_more) in escalating.into_iter().chain(others) {
            for row in findings.possible.rows() {
                let effect = match exception.then {
                    Then::Escalate if findings.holds.has(row) => Effect::Escalate,
                    Then::Escalate => Effect::Open,
                    Then::Close if findings.complete.has(row) => Effect::Close,
                    Then::Close => Effect::None,
                    Then::Bar(own) => match (findings.complete.has(row), decider.clears(row, own)) {
                        (true, true) => Effect::ClearsOwnBar,
                        (true, false) => Effect::FailsOwnBar,
                        (false, _) if !closes_more => Effect::Open,
                        (false, true) if matches!(decider.eligibility(row), Eligibility::Candidate(_)) => Effect::None,
                        (false, _) => Effect::MayFailOwnBar,
                    },
                };
                let own = &mut column[row];
                let outranks =
                    |other: Effect| other == Effect::None || (other, effect) == (Effect::Open, Effect::Escalate);
                if !exception.is_off && outranks(own.effect) {
                    own.by = by;
                    own.effect = effect;
                }
                let was_seen = seen.as_ref().is_some_and(|seen| seen[row]);
                let counts = match exception.is_off {
                    true => closes_more && !was_seen && matches!(effect, Effect::Close | Effect::ClearsOwnBar),
                    // Whether an own bar is the stricter changes with the policy's bar, so no bound leans on that.
                    false if matches!(exception.then, Then::Bar(own) if effect == Effect::Open && decider.clears(row, own)) => {
                        false
                    }
                    false => closes_more || !was_seen,
                };
                if counts && outranks(own.as_evidence) {
                    own.as_evidence = effect;
                }
            }
        }
        column
    }

    /// The rows that something which closes more was fitted to, `by_model` among them. They are no evidence at all.
    pub fn seen(&self, by_model: Option<&Column<bool>>) -> Option<Column<bool>> {
        let closing = self.current().filter(|(_, exception, _, closes_more)| *closes_more && !exception.is_off);
        let mut all: Vec<&Column<bool>> =
            closing.filter_map(|(_, _, matches, _)| matches.seen.as_ref()).chain(by_model).collect();
        all.sort_unstable_by_key(|seen| Arc::as_ptr(seen));
        all.dedup_by(|a, b| Arc::ptr_eq(a, b));
        all.into_iter()
            .cloned()
            .reduce(|one, other| Arc::new(one.iter().zip(&*other).map(|(one, other)| one | other).collect()))
    }

    /// A stricter own bar is counted as absent on the rows that it has seen. Under a limit less than this, one of
    /// them is not the stricter, and that count is no bound.
    pub fn least_limit(&self) -> f64 {
        let fitted = self
            .current()
            .filter(|(_, exception, matches, closes_more)| !closes_more && !exception.is_off && matches.seen.is_some());
        let limits =
            fitted.filter_map(
                |(_, exception, ..)| if let Then::Bar(own) = exception.then { Some(self.cut.limit(own)) } else { None },
            );
        limits.fold(f64::NEG_INFINITY, f64::max)
    }
}
