//! What a user changes: the policy, the goals, the edited model and the reviews. It has no screen.

mod review_log;

pub use review_log::{Bookmark, Change, ReviewLog};

#[cfg(test)]
mod review_log_tests;
