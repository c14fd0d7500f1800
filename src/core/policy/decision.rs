//! The one function that decides. The list, the matrix, the report and `apply` all agree with it.

use std::ops::Range;

use super::{Bar, Cut, Floor, Setting};
use crate::queue::{Effect, Excepted, Level, Marks, Queue, Truth, Verdict};

/// The rule that decides an item: the first of these that matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// One of the model's checks excludes the item.
    Check,
    /// The item's severity is at or above the floor.
    Floor,
    /// The store is stopped, so nothing closes.
    Stopped,
    /// The item has a rule or a triager that the policy has never seen.
    OutOfScope,
    /// Something that the decision needs is missing or cannot be read, so the item stays open.
    Unreadable,
    KeptByException,
    ClosedByException,
    /// The triager's verdict is to escalate.
    Verdict,
    /// The item does not clear the bar.
    Bar,
    /// Nothing keeps the item open.
    Cleared,
}

impl Rule {
    /// The rule's name in JSON and in exports.
    pub fn name(self) -> &'static str {
        match self {
            Rule::Check => "check",
            Rule::Floor => "floor",
            Rule::Stopped => "stopped",
            Rule::OutOfScope => "out_of_scope",
            Rule::Unreadable => "unreadable",
            Rule::KeptByException | Rule::ClosedByException => "exception",
            Rule::Verdict => "verdict",
            Rule::Bar => "bar",
            Rule::Cleared => "cleared",
        }
    }

    /// What the rule does to an item, as JSON and exports write it.
    pub fn decision(self) -> &'static str {
        match self {
            Rule::Check => "exclude",
            _ if self.closes() => "close",
            _ => "escalate",
        }
    }

    pub fn closes(self) -> bool {
        matches!(self, Rule::Cleared | Rule::ClosedByException)
    }
}

/// A cell of the matrix, or one of the places beside it. Ordered by how much it deserves a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Real, and closed.
    Missed,
    /// Real, and escalated.
    Caught,
    /// Unlabelled, and escalated.
    Escalated,
    /// Benign, and escalated.
    Noise,
    /// Unlabelled, and closed.
    Closed,
    /// Benign, and closed.
    Cleared,
    Excluded,
}

impl Outcome {
    pub const ALL: [Outcome; 7] = [
        Outcome::Missed,
        Outcome::Caught,
        Outcome::Escalated,
        Outcome::Noise,
        Outcome::Closed,
        Outcome::Cleared,
        Outcome::Excluded,
    ];

    #[inline]
    pub fn of(rule: Rule, truth: Truth) -> Outcome {
        match (rule.closes(), truth) {
            _ if rule == Rule::Check => Outcome::Excluded,
            (true, Truth::Real) => Outcome::Missed,
            (true, Truth::Benign) => Outcome::Cleared,
            (true, Truth::Unlabelled) => Outcome::Closed,
            (_, Truth::Real) => Outcome::Caught,
            (_, Truth::Benign) => Outcome::Noise,
            (_, Truth::Unlabelled) => Outcome::Escalated,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Outcome::Missed => "missed",
            Outcome::Caught => "caught",
            Outcome::Escalated => "escalated",
            Outcome::Noise => "noise",
            Outcome::Closed => "closed",
            Outcome::Cleared => "cleared",
            Outcome::Excluded => "excluded",
        }
    }
}

/// What can be said of an item before a setting is chosen, exceptions apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eligibility {
    Excluded,
    Unreadable,
    /// The verdict is not close.
    Kept,
    /// The item closes when this risk is under the bar's limit and the floor lets the item through.
    Candidate(f64),
}

/// A queue's decision columns, borrowed for a pass over many items.
#[derive(Clone, Copy)]
pub struct Decider<'a> {
    cut: Cut,
    marks: &'a [Marks],
    truth: &'a [Truth],
    levels: Option<&'a [Level]>,
    verdicts: Option<&'a [Verdict]>,
    /// The numbers that the bar cuts. Empty when the queue has none.
    numbers: &'a [f64],
    exceptions: Option<&'a [Excepted]>,
}

impl<'a> Decider<'a> {
    pub fn new(queue: &'a Queue, cut: Cut) -> Decider<'a> {
        let numbers = if cut == Cut::Confidence { &queue.confidence } else { &queue.score };
        Decider {
            cut,
            marks: &queue.marks,
            truth: &queue.truth,
            levels: queue.severity.as_deref().map(Vec::as_slice),
            verdicts: queue.verdict.as_deref().map(Vec::as_slice),
            numbers: numbers.as_deref().map_or(&[], Vec::as_slice),
            exceptions: queue.exceptions.as_deref().map(Vec::as_slice),
        }
    }

    #[inline]
    pub fn level(&self, row: usize) -> Level {
        self.levels.map_or(Level::UNKNOWN, |levels| levels[row])
    }

    #[inline]
    pub fn eligibility(&self, row: usize) -> Eligibility {
        let marks = self.marks[row];
        let verdict = self.verdicts.map_or(Verdict::Close, |verdicts| verdicts[row]);
        let number = if self.cut.has_number() { self.numbers.get(row).copied().unwrap_or(f64::NAN) } else { 0.0 };
        if marks.has(Marks::EXCLUDED) {
            Eligibility::Excluded
        } else if marks.has(Marks::BROKEN.with(Marks::UNSCORED)) || verdict == Verdict::Missing || number.is_nan() {
            Eligibility::Unreadable
        } else if verdict == Verdict::Escalate {
            Eligibility::Kept
        } else {
            Eligibility::Candidate(self.cut.risk(number))
        }
    }

    /// Whether the row's confidence or score clears `bar`.
    pub fn clears(&self, row: usize, bar: Bar) -> bool {
        self.numbers.get(row).is_some_and(|&number| self.cut.risk(number) < self.cut.limit(bar))
    }

    /// What the exceptions make of a row. A broken record is unreadable whatever an exception would make of it.
    #[inline]
    pub fn excepted(&self, row: usize) -> Excepted {
        self.exceptions
            .filter(|_| !self.marks[row].has(Marks::BROKEN))
            .map_or(Excepted::default(), |column| column[row])
    }

    /// The rule that decides a row at a setting.
    #[inline]
    pub fn rule(&self, row: usize, setting: Setting) -> Rule {
        let effect = self.excepted(row).effect;
        let level = self.level(row);
        let eligibility = self.eligibility(row);
        let is_withheld = matches!(effect, Effect::Stopped | Effect::OutOfScope);
        match eligibility {
            Eligibility::Excluded => Rule::Check,
            _ if level != Level::UNKNOWN && !setting.floor.lets_through(level) => Rule::Floor,
            _ if level == Level::UNKNOWN && setting.floor != Floor::Off && !is_withheld => Rule::Unreadable,
            _ => Decider::past_floor(eligibility, effect, self.cut.limit(setting.bar)),
        }
    }

    /// The rule for an item that the floor has let through.
    #[inline]
    fn past_floor(eligibility: Eligibility, effect: Effect, limit: f64) -> Rule {
        match (effect, eligibility) {
            (Effect::Stopped, _) => Rule::Stopped,
            (Effect::OutOfScope, _) => Rule::OutOfScope,
            (Effect::Open, _) => Rule::Unreadable,
            (Effect::Escalate, _) => Rule::KeptByException,
            (Effect::Close, _) => Rule::ClosedByException,
            (_, Eligibility::Unreadable | Eligibility::Excluded) => Rule::Unreadable,
            (_, Eligibility::Kept) => Rule::Verdict,
            (Effect::ClearsOwnBar, _) => Rule::Cleared,
            (Effect::None, Eligibility::Candidate(risk)) if risk < limit => Rule::Cleared,
            (Effect::MayFailOwnBar, Eligibility::Candidate(risk)) if risk < limit => Rule::Unreadable,
            _ => Rule::Bar,
        }
    }

    /// The same rule as a number: the item closes under any limit over it. `None` for an excluded item.
    #[inline]
    fn risk(&self, row: usize, effect: Effect) -> Option<f64> {
        Some(match (self.eligibility(row), effect) {
            (Eligibility::Excluded, _) => return None,
            (Eligibility::Candidate(risk), Effect::None) if self.cut != Cut::Nothing => risk,
            (eligibility, _) if effect != Effect::None && Decider::past_floor(eligibility, effect, 0.0).closes() => {
                f64::NEG_INFINITY
            }
            _ => f64::INFINITY,
        })
    }

    /// The rows among `rows` that have a mark, or that an exception bears on.
    pub(super) fn unusual(&self, rows: Range<usize>) -> Vec<usize> {
        let marks = self.marks[rows.clone()].iter().fold(Marks::NONE, |all, &own| all.with(own));
        if marks == Marks::NONE && self.exceptions.is_none() {
            return Vec::new();
        }
        rows.filter(|&row| self.marks[row] != Marks::NONE || self.excepted(row).effect != Effect::None).collect()
    }

    /// [`Decider::risk`] of one row under its exceptions, with NaN for an excluded item.
    #[inline]
    fn risk_or_nan(&self, row: usize) -> f64 {
        self.risk(row, self.excepted(row).effect).unwrap_or(f64::NAN)
    }

    /// [`Decider::risk_or_nan`] of each of `rows`. It goes a column at a time, and then corrects the `unusual` rows.
    #[inline(always)]
    pub(super) fn fill_risks(&self, rows: Range<usize>, unusual: &[usize], risks: &mut [f64]) {
        let Some(numbers) = self.numbers.get(rows.clone()).filter(|_| self.cut.has_number()) else {
            for (risk, row) in risks.iter_mut().zip(rows) {
                *risk = self.risk_or_nan(row);
            }
            return;
        };
        let cut = self.cut;
        for (risk, &number) in risks.iter_mut().zip(numbers) {
            *risk = if number.is_nan() { f64::INFINITY } else { cut.risk(number) };
        }
        if let Some(verdicts) = self.verdicts {
            for (risk, &verdict) in risks.iter_mut().zip(&verdicts[rows.clone()]) {
                *risk = std::hint::select_unpredictable(verdict == Verdict::Close, *risk, f64::INFINITY);
            }
        }
        for &row in unusual {
            risks[row - rows.start] = self.risk_or_nan(row);
        }
    }

    /// [`Decider::bucket`] of each of `rows`.
    #[inline(always)]
    pub(super) fn fill_buckets(&self, rows: Range<usize>, levels: usize, buckets: &mut [u16]) {
        let Some(column) = self.levels else { return buckets.fill(bucket_of(Level::UNKNOWN, levels)) };
        for (bucket, &level) in buckets.iter_mut().zip(&column[rows]) {
            *bucket = bucket_of(level, levels);
        }
    }

    /// A row's level, or one past the top of `levels` when that is unknown: a floor closes a prefix of the buckets.
    #[inline]
    pub(super) fn bucket(&self, row: usize, levels: usize) -> usize {
        bucket_of(self.level(row), levels).into()
    }

    #[inline]
    pub fn outcome(&self, row: usize, setting: Setting) -> Outcome {
        Outcome::of(self.rule(row, setting), self.truth[row])
    }
}

#[inline(always)]
fn bucket_of(level: Level, levels: usize) -> u16 {
    u16::from(level.0).min(levels as u16)
}

/// One row as the index counts it.
#[derive(Clone, Copy)]
pub(super) struct CountedRow {
    pub row: usize,
    pub bucket: usize,
    /// Infinite when no bar closes the row, and minus infinity when the row closes at any bar.
    pub risk: f64,
    pub weight: u64,
}

impl CountedRow {
    /// The row as the policy decides it. `None` for an excluded item.
    #[inline(always)]
    pub(crate) fn of(queue: &Queue, decider: &Decider, row: usize) -> Option<CountedRow> {
        CountedRow::with(queue, decider, row, decider.excepted(row).effect)
    }

    #[inline(always)]
    fn with(queue: &Queue, decider: &Decider, row: usize, effect: Effect) -> Option<CountedRow> {
        let risk = decider.risk(row, effect)?;
        let bucket = decider.bucket(row, queue.scale.len());
        Some(CountedRow { row, bucket, risk, weight: queue.weight_of(row) })
    }

    /// The row as a bound may count it. `None` when something was fitted to its label.
    #[inline(always)]
    pub(crate) fn as_evidence(queue: &Queue, decider: &Decider, row: usize) -> Option<CountedRow> {
        CountedRow::with(queue, decider, row, decider.excepted(row).as_evidence).filter(|_| !queue.is_seen(row))
    }
}
