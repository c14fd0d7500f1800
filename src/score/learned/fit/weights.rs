//! The weights of a term, and which of them each row uses.

use std::cmp::Reverse;

use super::bundles::Bundles;

/// A term lists its most frequent values or words, and no more than this.
pub(crate) const MOST_LISTED: usize = 30_000;

/// The place of the weight for a value that is not listed, in a term with one value a row.
pub(crate) const OTHER: u16 = 0;

/// One number that the fit finds: the log-odds of a value, a range or a word.
pub(crate) struct Weight {
    /// `None` for a weight that stands for no value of its own, and only serves as a parent.
    pub value: Option<Box<str>>,
    /// The place in its block of the weight toward which this weight is drawn.
    pub parent: u32,
    /// How firmly the weight is drawn toward its parent, before tuning.
    pub(crate) stiffness: f64,
    /// What the value adds to the log-odds before any label. The fit finds what to add to that.
    pub expected: f64,
}

/// Which weights of a block each row uses.
pub(crate) enum Uses {
    /// Each row uses one weight. Rows with the `usual` weight skip it, so that weight stays at zero. That keeps the
    /// rows sparse and loses nothing, since the starting value can take its place.
    One { places: Vec<u16>, usual: u16 },
    /// Each row's code, and for each code its slots with their factors. A slot is a weight's place, or one of the `bundles`.
    Many { codes: Vec<u32>, factors: Vec<Vec<(u32, f32)>>, bundles: Bundles },
}

pub(crate) fn weight(value: Option<&str>, parent: u32, stiffness: f64) -> Weight {
    Weight { value: value.map(Box::from), parent, stiffness, expected: 0.0 }
}

/// The places of the counts over zero, greatest first.
pub(crate) fn most_frequent(tally: &[u32]) -> Vec<usize> {
    let mut kept: Vec<usize> = (0..tally.len()).filter(|&code| tally[code] > 0).collect();
    kept.sort_by_key(|&code| Reverse(tally[code]));
    kept.truncate(MOST_LISTED);
    kept
}
