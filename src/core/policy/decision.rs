//! The one function that decides. The list, the matrix, the report and `apply` all agree with it.

use std::ops::Range;

use super::{Bar, Cut, Floor, Setting};
use crate::queue::{Effect, Excepted, Level, Marks, Queue, Truth, Verdict};

/// The first of these that matches names the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Check,
    Floor,
    Unreadable,
    KeptByException,
    ClosedByException,
    Verdict,
    Bar,
    Cleared,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Rule::Check => "check",
            Rule::Floor => "floor",
            Rule::Unreadable => "unreadable",
            Rule::KeptByException | Rule::ClosedByException => "exception",
            Rule::Verdict => "verdict",
            Rule::Bar => "bar",
            Rule::Cleared => "cleared",
        }
    }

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
    Missed,
    Caught,
    Escalated,
    Noise,
    Closed,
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
    /// Closes when its risk is under the bar's limit and the floor lets it through.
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

    /// Whether the number that the bar cuts clears this one.
    pub fn clears(&self, row: usize, bar: Bar) -> bool {
        self.numbers.get(row).is_some_and(|&number| self.cut.risk(number) < self.cut.limit(bar))
    }

    /// A broken record is unreadable whatever an exception would make of it.
    #[inline]
    pub fn excepted(&self, row: usize) -> Excepted {
        self.exceptions
            .filter(|_| !self.marks[row].has(Marks::BROKEN))
            .map_or(Excepted::default(), |column| column[row])
    }

    #[inline]
    pub fn rule(&self, row: usize, setting: Setting) -> Rule {
        self.rule_with(row, setting, self.excepted(row).effect)
    }

    #[inline]
    fn rule_with(&self, row: usize, setting: Setting, effect: Effect) -> Rule {
        let level = self.level(row);
        let eligibility = self.eligibility(row);
        match eligibility {
            Eligibility::Excluded => Rule::Check,
            _ if level != Level::UNKNOWN && !setting.floor.lets_through(level) => Rule::Floor,
            _ if level == Level::UNKNOWN && setting.floor != Floor::Off => Rule::Unreadable,
            _ => Decider::past_floor(eligibility, effect, self.cut.limit(setting.bar)),
        }
    }

    #[inline]
    fn past_floor(eligibility: Eligibility, effect: Effect, limit: f64) -> Rule {
        match (effect, eligibility) {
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

    /// Those of `rows` that have a mark, or that an exception bears on.
    pub(super) fn unusual(&self, rows: Range<usize>) -> Vec<usize> {
        let marks = self.marks[rows.clone()].iter().fold(Marks::NONE, |all, &own| all.with(own));
        let is_unusual = |&row: &usize| self.marks[row] != Marks::NONE || self.excepted(row).effect != Effect::None;
        if marks == Marks::NONE && self.exceptions.is_none() { Vec::new() } else { rows.filter(is_unusual).collect() }
    }

    /// [`Decider::risk`] of each of `rows`, a column at a time, with NaN for an excluded item.
    pub(super) fn risks(&self, rows: Range<usize>, unusual: &[usize]) -> Vec<f64> {
        let alone = |row: usize| self.risk(row, self.excepted(row).effect).unwrap_or(f64::NAN);
        let Some(numbers) = self.numbers.get(rows.clone()).filter(|_| self.cut.has_number()) else {
            return rows.map(alone).collect();
        };
        let cut = self.cut;
        let mut risks: Vec<f64> =
            numbers.iter().map(|&number| if number.is_nan() { f64::INFINITY } else { cut.risk(number) }).collect();
        for (risk, &verdict) in risks.iter_mut().zip(self.verdicts.map_or(&[][..], |verdicts| &verdicts[rows.clone()]))
        {
            *risk = std::hint::select_unpredictable(verdict == Verdict::Close, *risk, f64::INFINITY);
        }
        unusual.iter().for_each(|&row| risks[row - rows.start] = alone(row));
        risks
    }

    /// A row's level, or one past the top of `levels` when that is unknown: a floor closes a prefix of the buckets.
    #[inline]
    pub(super) fn bucket(&self, row: usize, levels: usize) -> usize {
        usize::from(self.level(row).0).min(levels)
    }

    #[inline]
    pub fn outcome(&self, row: usize, setting: Setting) -> Outcome {
        Outcome::of(self.rule(row, setting), self.truth[row])
    }
}

/// One row as the index counts it.
#[derive(Clone, Copy)]
pub(super) struct CountedRow {
    pub row: usize,
    pub bucket: usize,
    /// Infinite when no bar closes it, and minus infinity when it closes at any.
    pub risk: f64,
    pub weight: u64,
}

impl CountedRow {
    /// `None` for an excluded item.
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
    pub(crate) fn as_evidence(queue: &Queue, decider: &Decider, row: usize) -> Option<CountedRow> {
        CountedRow::with(queue, decider, row, decider.excepted(row).as_evidence).filter(|_| !queue.is_seen(row))
    }
}
