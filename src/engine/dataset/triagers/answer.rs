//! What one triager says of one item, and the more cautious of two such answers.

use cutline_core::policy::Cut;
use cutline_core::queue::{Level, Marks, Queue, Verdict};

/// One triager's verdict, number and severity for one item.
#[derive(Clone, Copy, Debug)]
pub struct TriagerAnswer {
    /// Close when the triager gives no verdicts.
    pub verdict: Verdict,
    /// What the triager's bar cuts: `None` when the triager gives no such number, and NaN when this number cannot be
    /// read.
    pub number: Option<f64>,
    /// The lowest level when the triager gives no severities.
    pub(super) level: Level,
    pub(super) marks: Marks,
    /// The answer's row in the triager's own file.
    pub(super) row: u32,
}

impl TriagerAnswer {
    pub(super) fn of(queue: &Queue, cut: Cut, row: usize) -> TriagerAnswer {
        let number = if cut == Cut::Confidence { queue.confidence_of(row) } else { queue.score_of(row) };
        TriagerAnswer {
            verdict: queue.verdict.as_ref().map_or(Verdict::Close, |verdicts| verdicts[row]),
            number: cut.has_number().then(|| number.unwrap_or(f64::NAN)),
            level: queue.severity.as_ref().map_or(Level(0), |levels| levels[row]),
            marks: queue.marks[row].without(Marks::TIME),
            row: row as u32,
        }
    }

    /// Changes no answer that it is put together with.
    pub(super) const NEUTRAL: TriagerAnswer =
        TriagerAnswer { verdict: Verdict::Close, number: None, level: Level(0), marks: Marks::NONE, row: 0 };

    /// Stands in for an answer that was not given. No exception closes its item, since the severity may have been in it.
    pub(super) fn lacking(has_verdicts: bool, has_levels: bool) -> TriagerAnswer {
        let marks = Marks::BROKEN.with(if has_verdicts { Marks::VERDICT } else { Marks::SCORE });
        let level = if has_levels { Level::UNKNOWN } else { Level(0) };
        TriagerAnswer { verdict: Verdict::Missing, number: Some(f64::NAN), level, marks, row: 0 }
    }

    /// The one of the two that closes more readily, at the lower of their severities.
    pub(super) fn or(self, other: TriagerAnswer, cut: Cut) -> TriagerAnswer {
        let bolder = if other.risk(cut) < self.risk(cut) { other } else { self };
        let closing = [self, other].into_iter().filter(|answer| answer.risk(cut) < f64::INFINITY);
        TriagerAnswer { level: closing.map(|answer| answer.level).min().unwrap_or(bolder.level), ..bolder }
    }

    /// The answer's risk, which is infinite when no bar closes the item.
    fn risk(self, cut: Cut) -> f64 {
        let risk = cut.risk(self.number.unwrap_or(0.0));
        let can_close = self.verdict == Verdict::Close && !self.marks.has(Marks::BROKEN) && !risk.is_nan();
        if can_close { risk } else { f64::INFINITY }
    }

    /// The answer that closes at exactly the settings at which both answers do.
    pub(super) fn and(self, other: TriagerAnswer, cut: Cut) -> TriagerAnswer {
        let verdicts = [self.verdict, other.verdict];
        let verdict = if verdicts.contains(&Verdict::Missing) {
            Verdict::Missing
        } else if verdicts.contains(&Verdict::Escalate) {
            Verdict::Escalate
        } else {
            Verdict::Close
        };
        TriagerAnswer {
            verdict,
            number: self.number.into_iter().chain(other.number).reduce(|one, other| riskier(one, other, cut)),
            level: self.level.max(other.level),
            marks: self.marks.with(other.marks),
            row: self.row,
        }
    }
}

/// An unreadable number is riskier than any other.
#[inline]
fn riskier(one: f64, other: f64, cut: Cut) -> f64 {
    if one.is_nan() || cut.risk(one) >= cut.risk(other) { one } else { other }
}
