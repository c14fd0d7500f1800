//! Errors that another mapping can settle, as opposed to faults of the file itself.

use std::fmt;

use cutline_core::queue::Role;
use eyre::Report;

/// What the mapping must say before the queue can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MappingQuestion {
    /// The order of numeric severities.
    Levels,
    /// Whether confidences are fractions or percentages.
    Scale,
    /// Whether the day or the month comes first.
    DateOrder,
    /// Whether 1,234 is a little over one or over a thousand.
    DecimalMark(Role),
    /// Which field plays a role, since the named field is missing or has a namesake.
    Field(Role),
}

/// The error that carries a question through any context that callers add.
#[derive(Debug)]
struct QuestionError {
    question: MappingQuestion,
    message: String,
}

impl fmt::Display for QuestionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for QuestionError {}

impl MappingQuestion {
    /// The question behind an error. `None` for an error that no mapping can settle.
    pub fn of(error: &Report) -> Option<MappingQuestion> {
        error.chain().find_map(|cause| cause.downcast_ref::<QuestionError>()).map(|error| error.question)
    }

    /// An error that reads as `message`, and in which [`MappingQuestion::of`] finds this question.
    pub fn ask(self, message: String) -> Report {
        Report::new(QuestionError { question: self, message })
    }

    /// The role that cannot be read until the question is answered.
    pub fn role(self) -> Role {
        match self {
            MappingQuestion::Levels => Role::Severity,
            MappingQuestion::Scale => Role::Confidence,
            MappingQuestion::DateOrder => Role::Time,
            MappingQuestion::DecimalMark(role) | MappingQuestion::Field(role) => role,
        }
    }
}
