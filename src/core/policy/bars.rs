//! The bars that a queue's own values allow.

use super::{Bar, Cut, Index};

impl Index {
    /// The least and the greatest value that the bar can cut.
    pub fn value_range(&self) -> Option<(f64, f64)> {
        let least_risky = self.cut.risk(self.next_from(f64::NEG_INFINITY)?);
        let most_risky = self.cut.risk(self.last_under(f64::INFINITY)?);
        self.cut.has_number().then_some((least_risky.min(most_risky), least_risky.max(most_risky)))
    }

    /// The value that a bar lets through last.
    pub fn riskiest_value(&self) -> Option<f64> {
        Some(self.cut.risk(self.last_under(f64::INFINITY)?))
    }

    /// The strictest bar at the queue's own values that closes every risk under `limit`.
    pub(crate) fn bar_for(&self, limit: f64) -> Bar {
        let Some(last) = self.last_under(limit) else { return Bar::None };
        match self.cut {
            Cut::Nothing => Bar::None,
            Cut::Verdict => Bar::OPEN,
            Cut::Confidence => Bar::At(self.cut.risk(last)),
            // These cuts leave the bar's own value open, so closing the last value takes a bar past it.
            Cut::Score | Cut::InvertedScore => {
                let past = self.next_from(limit).map_or_else(|| round_past(last), |next| readable(last, next));
                Bar::At(self.cut.risk(past))
            }
        }
    }

    /// The nearest bar that closes one more distinct value.
    pub fn looser(&self, bar: Bar) -> Bar {
        self.next_from(self.cut.limit(bar)).map_or(bar, |risk| self.bar_for(risk.next_up()))
    }

    /// The nearest bar that closes one distinct value fewer.
    pub fn stricter(&self, bar: Bar) -> Bar {
        self.last_under(self.cut.limit(bar)).map_or(Bar::None, |risk| self.bar_for(risk))
    }
}

/// `next`, unless it has the endless digits of a computed score: then a short number that parts it from `last` as well.
fn readable(last: f64, next: f64) -> f64 {
    const MOST_DIGITS: usize = 9;
    if shortened(next, MOST_DIGITS) == next {
        return next;
    }
    let mut short = (1..=MOST_DIGITS).map(|digits| shortened(last.midpoint(next), digits));
    short.find(|&bar| last < bar && bar <= next).unwrap_or(next)
}

/// `value`, rounded to so many significant digits.
fn shortened(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A round number just over `value`.
pub(super) fn round_past(value: f64) -> f64 {
    let per_unit = if value.abs() <= 1.0 { 100.0 } else { 1.0 };
    (((value * per_unit + 1e-9).floor() + 1.0) / per_unit).max(value.next_up())
}
