//! The warnings about a queue as a whole. Advice only informs, while an open doubt stops anything from being closed.

pub(super) mod advice;
pub(super) mod doubts;
