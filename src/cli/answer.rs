//! What a command answers, beside what it prints.

/// How a command that did not fail came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Done,
    /// A check or a search came out no.
    No,
}
