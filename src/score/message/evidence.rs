//! The kinds of evidence, and where in a message a piece of it stands.

use std::ops::Range;

use cutline_core::queue::same_name;

use super::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Subject,
    Body,
}

/// Bytes of the subject or the body, exactly as they were given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub field: Field,
    pub range: Range<usize>,
}

/// The signals that this model derives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    Marker,
    Deadline,
    Velocity,
    Relationship,
    Tone,
    Problem,
    Question,
    Unanswered,
    Bulk,
    Unsettled,
}

impl Signal {
    /// Under an earlier version, the name of a later signal is that of an ordinary field.
    pub(crate) fn all(version: Version) -> &'static [Signal] {
        use Signal::*;
        const ALL: [Signal; 10] =
            [Marker, Deadline, Velocity, Relationship, Tone, Problem, Question, Unanswered, Bulk, Unsettled];
        match version {
            Version::One => &ALL[..5],
            Version::Two => &ALL[..9],
            Version::Three => &ALL,
        }
    }

    /// The signal's name in the model file.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Signal::Marker => "explicit_marker",
            Signal::Deadline => "deadline",
            Signal::Velocity => "thread_velocity",
            Signal::Relationship => "relationship",
            Signal::Tone => "sentiment_intensity",
            Signal::Problem => "problem",
            Signal::Question => "question",
            Signal::Unanswered => "unanswered",
            Signal::Bulk => "bulk",
            Signal::Unsettled => "unsettled",
        }
    }

    pub(crate) fn named(name: &str, version: Version) -> Option<Signal> {
        Signal::all(version).iter().copied().find(|signal| same_name(signal.name(), name))
    }
}
