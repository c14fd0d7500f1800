//! Exceptions: never close, always close, or a bar of its own, when a condition holds.

use std::sync::Arc;

use eyre::{Result, ensure};
use jiff::civil::Date;

use super::decision::Eligibility;
use super::{Bar, Cut, Decider};
use crate::queue::condition::{Condition, ConditionRows};
use crate::queue::{Column, Effect, Excepted, Queue, Seen};
use crate::sorting::Ordered;

/// Each exception has a place that two bytes can name, and costs three bits an item.
pub const MOST_EXCEPTIONS: usize = 1000;

/// A condition, and what the policy does to the items for which it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Exception {
    pub name: String,
    pub when: Condition,
    pub then: Then,
    pub why: Option<String>,
    /// The last day on which the exception applies.
    pub expires: Option<Date>,
    /// The labels that were in view when the exception was made. `None` stands for all labels that are at hand.
    pub seen: Option<Arc<Seen>>,
    /// The exception decides nothing. A bound still counts what it would close, since switching it off was a choice.
    pub is_off: bool,
}

/// What an exception does to an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Then {
    Escalate,
    Close,
    /// The item must clear this bar in place of the policy's.
    Bar(Bar),
}

impl Exception {
    /// An exception that is named after its condition.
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

    /// Adds the exception at the end of `list`, under a name of its own, unless the list already does the same for good.
    pub fn add_to(mut self, list: &mut Vec<Exception>) {
        let mut lasting = list.iter().filter(|other| !other.is_off && other.expires.is_none());
        if lasting.any(|other| other.when.text() == self.when.text() && other.then == self.then) {
            return;
        }
        let numbered = (2..).map(|number| format!("{} ({number})", self.name));
        let mut names = std::iter::once(self.name.clone()).chain(numbered);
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

    /// Whether the exception can close an item that the policy's own `bar` would not.
    pub fn closes_more(&self, cut: Cut, bar: Bar) -> bool {
        match self.then {
            Then::Escalate => false,
            Then::Close => true,
            Then::Bar(own) => cut.limit(own) > cut.limit(bar),
        }
    }

    /// Refuses an own bar that the queue cannot take, and an expiry that would close items.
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
    /// The rows that the exception was fitted to. `None` when there are none.
    pub seen: Option<Column<bool>>,
}

/// A policy's exceptions on one queue, and what tells a stricter own bar from a looser one.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub exceptions: &'a [Exception],
    /// What each of `exceptions` finds, in the same order.
    pub matches: &'a [Matches],
    pub cut: Cut,
    pub bar: Bar,
    pub today: Date,
}

/// An exception that has not expired, with what it finds in the queue.
#[derive(Clone, Copy)]
struct Current<'a> {
    /// The exception's place in the policy.
    place: u16,
    exception: &'a Exception,
    matches: &'a Matches,
    closes_more: bool,
}

impl Current<'_> {
    /// What the exception does to a row for which its condition holds, or might hold.
    #[inline]
    fn effect(&self, decider: &Decider, row: usize) -> Effect {
        let findings = &self.matches.findings;
        match self.exception.then {
            Then::Escalate if findings.holds.has(row) => Effect::Escalate,
            Then::Escalate => Effect::Open,
            Then::Close if findings.complete.has(row) => Effect::Close,
            Then::Close => Effect::None,
            Then::Bar(own) => match (findings.complete.has(row), decider.clears(row, own)) {
                (true, true) => Effect::ClearsOwnBar,
                (true, false) => Effect::FailsOwnBar,
                (false, _) if !self.closes_more => Effect::Open,
                (false, true) if matches!(decider.eligibility(row), Eligibility::Candidate(_)) => Effect::None,
                (false, _) => Effect::MayFailOwnBar,
            },
        }
    }

    /// Whether a bound may count the exception's `effect` on a row.
    #[inline]
    fn is_evidence(&self, decider: &Decider, row: usize, effect: Effect) -> bool {
        let was_seen = self.matches.seen.as_ref().is_some_and(|seen| seen[row]);
        if self.exception.is_off {
            return self.closes_more && !was_seen && matches!(effect, Effect::Close | Effect::ClearsOwnBar);
        }
        // Whether an own bar is the stricter changes with the policy's bar, so no bound leans on that.
        if let Then::Bar(own) = self.exception.then
            && effect == Effect::Open
            && decider.clears(row, own)
        {
            return false;
        }
        self.closes_more || !was_seen
    }
}

/// Whether `effect` replaces the effect of an earlier exception. The first effect stands, except that a sure
/// escalation replaces a doubt.
#[inline]
fn outranks(effect: Effect, earlier: Effect) -> bool {
    earlier == Effect::None || (earlier == Effect::Open && effect == Effect::Escalate)
}

impl Resolver<'_> {
    /// The exceptions that have not expired, in the policy's order.
    fn current(&self) -> impl Iterator<Item = Current<'_>> {
        let all = (0..).zip(self.exceptions).zip(self.matches);
        let current = all.filter(|((_, exception), _)| !exception.has_expired(self.today));
        current.map(|((place, exception), matches)| Current {
            place,
            exception,
            matches,
            closes_more: exception.closes_more(self.cut, self.bar),
        })
    }

    /// What the exceptions do to each row. Any exception that escalates comes first; then the first that closes or
    /// sets a bar.
    pub fn column(&self, queue: &Queue) -> Vec<Excepted> {
        let decider = Decider::new(queue, self.cut);
        let mut column = vec![Excepted::default(); queue.len()];
        let (escalating, others): (Vec<_>, Vec<_>) =
            self.current().partition(|current| current.exception.then == Then::Escalate);
        for current in escalating.into_iter().chain(others) {
            for row in current.matches.findings.possible.rows() {
                let effect = current.effect(&decider, row);
                let own = &mut column[row];
                if !current.exception.is_off && outranks(effect, own.effect) {
                    own.by = current.place;
                    own.effect = effect;
                }
                if current.is_evidence(&decider, row, effect) && outranks(effect, own.as_evidence) {
                    own.as_evidence = effect;
                }
            }
        }
        column
    }

    /// The rows that something which closes more was fitted to, `by_model` among them. Such rows are no evidence.
    pub fn seen(&self, by_model: Option<&Column<bool>>) -> Option<Column<bool>> {
        let closing = self.current().filter(|current| current.closes_more && !current.exception.is_off);
        let mut all: Vec<&Column<bool>> = closing.filter_map(|current| current.matches.seen.as_ref()).collect();
        all.extend(by_model);
        all.order_by_key(|seen| Arc::as_ptr(seen));
        all.dedup_by(|a, b| Arc::ptr_eq(a, b));
        all.into_iter()
            .cloned()
            .reduce(|one, other| Arc::new(one.iter().zip(&*other).map(|(one, other)| one | other).collect()))
    }

    /// A stricter own bar is counted as absent on the rows that it has seen. Under a limit less than the one returned,
    /// some such bar is no longer the stricter, and that count is no bound.
    pub fn least_limit(&self) -> f64 {
        let mut least = f64::NEG_INFINITY;
        for Current { exception, matches, closes_more, .. } in self.current() {
            if let Then::Bar(own) = exception.then
                && !closes_more
                && !exception.is_off
                && matches.seen.is_some()
            {
                least = least.max(self.cut.limit(own));
            }
        }
        least
    }
}
