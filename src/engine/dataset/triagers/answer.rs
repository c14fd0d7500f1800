//! What one triager says of one item, and the more cautious of two such answers.

use cutline_core::policy::Cut;
use cutline_core::queue::{Level, Marks, Queue, Verdict};

#[derive(Clone, Copy, Debug)]
pub struct TriagerAnswer {
    /// Close when the triager gives no verdicts.
    pub verdict: Verdict,
    /// What its bar cuts: `None` when it gives no such number, and NaN when this one cannot be read.
    pub number: Option<f64>,
    /// The lowest when it gives no severities.
    pub(super) level: Level,
    pub(super) marks: Marks,
    /// In the triager's own file.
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

    /// Infinite when no bar closes it.
    fn risk(self, cut: Cut) -> f64 {
        let risk = cut.risk(self.number.unwrap_or(0.0));
        let can_close = self.verdict == Verdict::Close && !self.marks.has(Marks::BROKEN) && !risk.is_nan();
        if can_close { risk } else { f64::INFINITY }
    }

    /// Closes at exactly the settings at which both do.
    pub(super) fn and(self, other: TriagerAnswer, cut: Cut) -> TriagerAnswer {
        let has = |verdict: &Verdict| self.verdict == *verdict || other.verdict == *verdict;
        let riskier = |one: f64, other: f64| if one.is_nan() || cut.risk(one) >= cut.risk(other) { one } else { other };
        TriagerAnswer {
            verdict: [Verdict::Missing, Verdict::Escalate].into_iter().find(has).unwrap_or(Verdict::Close),
            number: self.number.into_iter().chain(other.number).reduce(riskier),
            level: self.level.max(other.level),
            marks: self.marks.with(other.marks),
            row: self.row,
        }
    }
}
