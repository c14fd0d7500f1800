//! What makes a date a deadline: the words that set a limit, and the reading that follows from them.

use std::ops::Range;

use super::day::Words;
use super::resolve::Lean;

/// Why a date counts as a deadline.
pub(crate) struct DeadlineCue {
    /// The word at which the evidence starts.
    pub start: usize,
    pub(crate) lean: Lean,
    /// The days from writing within which the date must fall for this reading to be believable.
    pub days: Range<i64>,
}

pub(crate) const ANY_DAY: Range<i64> = i64::MIN..i64::MAX;

/// Where "by", "before" or the like starts, if `earlier` ends with one.
pub(crate) fn limit_word(earlier: Words) -> Option<usize> {
    let length = match earlier {
        [.., "stop" | "drop" | "come" | "swing" | "pop" | "stopping" | "dropping" | "coming" | "stand", "by"] => {
            return None;
        }
        [.., "day" | "night" | "week" | "days" | "weeks", "before"] => return None,
        [.., "no" | "not", "later", "than"] | [.., "in", "time", "for"] | [.., "on", "or", "before"] => 3,
        [.., "ahead", "of"] | [.., "prior", "to"] | [.., "by" | "before", ":"] | [.., "by", "latest"] => 2,
        [.., "have" | "has" | "got", "until" | "till" | "til"] | [.., "give" | "giving", "you", "until" | "till"] => 2,
        [.., "before", "the" | "our" | "my" | "your"] => 2,
        [.., "by" | "before" | "nlt"] => 1,
        _ => return None,
    };
    Some(earlier.len() - length)
}
