//! What a comparison or a whole condition comes to for one item.

use super::Logic;

/// How far a test holds. The order matters: `and` takes the least of its parts, and `or` the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// A missing or unreadable value leaves the answer open.
    Open,
    /// The test holds for some of a cell's values and not for all. So does its negation.
    Partly,
    Yes,
}

impl Match {
    /// `None` stands for a value that cannot be judged.
    pub fn of(holds: Option<bool>) -> Match {
        match holds {
            Some(true) => Match::Yes,
            Some(false) => Match::No,
            None => Match::Open,
        }
    }

    pub fn negated(self) -> Match {
        match self {
            Match::Yes => Match::No,
            Match::No => Match::Yes,
            undecided => undecided,
        }
    }

    /// Joins the outcomes of two values of one field.
    pub fn beside(self, other: Match) -> Match {
        if self == other { self } else { self.max(other).min(Match::Partly) }
    }

    /// Joins the outcomes of two readings of one value. Where they differ, the result keeps an item open and never
    /// closes it.
    pub(crate) fn agreed_with(self, other: Match) -> Match {
        if self == Match::Open || other == Match::Open { Match::Open } else { self.beside(other) }
    }
}

impl Logic {
    /// What the condition comes to, given what each comparison came to.
    pub fn judge(&self, comparisons: &[Match]) -> Match {
        match self {
            Logic::Compare(index) => comparisons[*index],
            Logic::Not(inner) => inner.judge(comparisons).negated(),
            Logic::All(parts) => parts.iter().map(|part| part.judge(comparisons)).fold(Match::Yes, Match::min),
            Logic::Any(parts) => parts.iter().map(|part| part.judge(comparisons)).fold(Match::No, Match::max),
        }
    }

    /// [`Logic::judge`] with only true and false, for a filter.
    #[inline]
    pub fn holds(&self, comparison: &mut impl FnMut(usize) -> bool) -> bool {
        match self {
            Logic::Compare(index) => comparison(*index),
            Logic::Not(inner) => !inner.holds(comparison),
            Logic::All(parts) => parts.iter().all(|part| part.holds(comparison)),
            Logic::Any(parts) => parts.iter().any(|part| part.holds(comparison)),
        }
    }
}

/// True when any test is true. Otherwise one test that is open leaves the result open.
pub(crate) fn any_holds(tests: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(false);
    for test in tests {
        if test == Some(true) {
            return test;
        }
        outcome = outcome.and(test);
    }
    outcome
}

/// The answer of two readings that are both plausible, when they give the same answer.
pub(crate) fn if_agreed(one: bool, other: bool) -> Option<bool> {
    (one == other).then_some(one)
}
