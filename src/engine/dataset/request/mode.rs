//! What a queue is read for, and how its records arrive.

use cutline_read::Pace;

/// The purpose of a run. The stages ask it wherever measuring, deciding and streaming differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Items are decided as they stand now, as by `apply`.
    Decide(Pace),
    /// Items are decided as they stand now, and only listed, as by `score`. No bound is given, so no burst is looked for.
    List,
    /// Thresholds are measured against labels, as by `eval` and the dashboard. Labelled items are scored as of their
    /// own arrival, and the rows that a model is fitted to are set aside.
    Measure(Pace),
    /// A few records out of a larger queue are decided, such as the one item that a push is about to close.
    Excerpt,
}

impl Mode {
    /// Measures a queue that is read to its end first.
    pub const MEASURE: Mode = Mode::Measure(Pace::Bulk);

    pub fn pace(self) -> Pace {
        match self {
            Mode::Decide(pace) | Mode::Measure(pace) => pace,
            Mode::List | Mode::Excerpt => Pace::Bulk,
        }
    }

    /// The same purpose at another pace. An excerpt is at hand already, so it has no pace to change.
    pub fn at(self, pace: Pace) -> Mode {
        match self {
            Mode::Decide(_) | Mode::List => Mode::Decide(pace),
            Mode::Measure(_) => Mode::Measure(pace),
            Mode::Excerpt => Mode::Excerpt,
        }
    }

    pub fn is_measuring(self) -> bool {
        matches!(self, Mode::Measure(_))
    }

    pub fn is_followed(self) -> bool {
        self.pace().is_followed()
    }

    /// Whether the queue has more records than those at hand. A field that they lack is then a missing value, and no
    /// sign of a wrong export.
    pub(crate) fn is_partial(self) -> bool {
        self.is_followed() || self == Mode::Excerpt
    }
}

impl Default for Mode {
    fn default() -> Mode {
        Mode::Decide(Pace::Bulk)
    }
}

/// Whether the model and the roles that decide may be found from the names and shapes of a queue's fields.
///
/// This is independent of the [`Mode`]: a policy pins them whether it is measured or applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inference {
    Allowed,
    /// A policy has fixed them, or they were fixed before a followed stream was opened.
    Pinned,
}
