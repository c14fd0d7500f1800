//! The kinds of evidence, and where in a message a piece of it stands.

use std::ops::Range;

use crate::queue::same_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Subject,
    Body,
}

/// Bytes of the subject or the body, exactly as they were given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub field: Field,
    pub range: Range<usize>,
}

/// The signals that this model derives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Marker,
    Deadline,
    Velocity,
    Relationship,
    Tone,
}

impl Signal {
    pub const ALL: [Signal; 5] =
        [Signal::Marker, Signal::Deadline, Signal::Velocity, Signal::Relationship, Signal::Tone];

    /// As the model file has it.
    pub fn name(self) -> &'static str {
        match self {
            Signal::Marker => "explicit_marker",
            Signal::Deadline => "deadline",
            Signal::Velocity => "thread_velocity",
            Signal::Relationship => "relationship",
            Signal::Tone => "sentiment_intensity",
        }
    }

    pub fn named(name: &str) -> Option<Signal> {
        Signal::ALL.into_iter().find(|signal| same_name(signal.name(), name))
    }
}
