//! The comments that cutline has left on a ticket, in a console where a comment and a change of state are two calls.
//!
//! A closure is a comment and then the change, so that no ticket is ever closed without the comment. A reopening is the
//! change and then a comment, so that an unfinished reopening still shows. Comments stay for ever, so a closing comment
//! counts only if the ticket was closed just after it. Otherwise a person has reopened the ticket and closed it again.

use std::ops::RangeInclusive;

use cutline_core::queue::pulled::{State, is_dismissal_comment, is_own_comment};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::consoles::console::REOPENING_COMMENT;

/// How long after its comment cutline may have closed a ticket. The clocks of a service's machines may differ a little.
const GAPS: RangeInclusive<SignedDuration> = SignedDuration::from_secs(-5)..=SignedDuration::from_mins(10);
/// A closure that stopped halfway goes on without a second comment while its first is younger than this.
const FRESH: SignedDuration = SignedDuration::from_mins(5);

/// One of cutline's comments.
#[derive(Clone)]
struct Comment {
    text: Value,
    time: Option<Timestamp>,
    author: Value,
}

/// What cutline's comments on one ticket say.
#[derive(Clone, Default)]
pub(crate) struct Trail {
    latest: Option<Comment>,
    /// How many of the ticket's comments are cutline's.
    pub(crate) count: u64,
}

/// A console's time. `None` when it is missing or unreadable.
pub(crate) fn time_of(time: &Value) -> Option<Timestamp> {
    time.as_str()?.parse().ok()
}

impl Trail {
    /// Whether a comment is one that cutline writes.
    pub(crate) fn has_place_for(text: &Value) -> bool {
        is_own_comment(text) || is_dismissal_comment(text) || text == REOPENING_COMMENT
    }

    /// Adds a comment if it is cutline's. Of comments with one time, the one that is added last is the latest.
    pub(crate) fn add(&mut self, text: &Value, time: &Value, author: &Value) {
        if !Trail::has_place_for(text) {
            return;
        }
        let time = time_of(time);
        self.count += 1;
        if self.latest.as_ref().is_none_or(|latest| latest.time <= time) {
            self.latest = Some(Comment { text: text.clone(), time, author: author.clone() });
        }
    }

    /// The state of a ticket that is closed. `closer` and `closed_at` are null where the console does not say.
    pub(crate) fn state_when_closed(&self, closed_at: &Value, closer: &Value) -> State {
        let Some(comment) = &self.latest else { return State::Closed };
        let gap = time_of(closed_at).zip(comment.time).map(|(closed, commented)| closed.duration_since(commented));
        // Anyone may write a comment that looks like cutline's, and so it must be from whoever closed the ticket.
        let is_by_closer = closer.is_null() || *closer == comment.author;
        let belongs = is_by_closer && gap.is_none_or(|gap| GAPS.contains(&gap));
        if belongs { state_by_comment(&comment.text) } else { State::Closed }
    }

    /// Whether the latest comment still says that the ticket is closed.
    pub(crate) fn says_closed(&self) -> bool {
        self.latest.as_ref().is_some_and(|comment| comment.text != REOPENING_COMMENT)
    }

    /// Whether a closure that has just stopped halfway has left this very comment.
    pub(crate) fn has_fresh(&self, text: &str) -> bool {
        let time = self.latest.as_ref().filter(|comment| comment.text == text).and_then(|comment| comment.time);
        time.is_some_and(|time| Timestamp::now().duration_since(time).abs() < FRESH)
    }
}

/// The state of an item that was closed with this comment.
pub(crate) fn state_by_comment(comment: &Value) -> State {
    if is_own_comment(comment) {
        State::ClosedByCutline
    } else if is_dismissal_comment(comment) {
        State::Dismissed
    } else {
        State::Closed
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_comment_counts_only_for_the_closure_that_followed_it() {
        let mut trail = Trail::default();
        trail.add(&json!("Closed by cutline: policy 1"), &json!("2026-03-01T09:00:00.000+0000"), &json!("bot"));
        trail.add(&json!("Thanks"), &json!("2026-03-01T09:00:01Z"), &json!("ann"));
        for (closed_at, closer, state) in [
            ("2026-03-01T10:00:01+01:00", json!("bot"), State::ClosedByCutline),
            ("2026-03-01T09:00:01Z", Value::Null, State::ClosedByCutline),
            ("2026-03-01T09:00:01Z", json!("ann"), State::Closed),
            ("2026-03-02T09:00:00Z", Value::Null, State::Closed),
            ("2026-03-01T08:59:00Z", Value::Null, State::Closed),
        ] {
            assert_eq!(trail.state_when_closed(&json!(closed_at), &closer), state, "{closed_at} {closer}");
        }
        trail.add(&json!(REOPENING_COMMENT), &json!("2026-03-01T09:00:02Z"), &json!("bot"));
        assert_eq!(trail.state_when_closed(&json!("2026-03-01T09:00:03Z"), &Value::Null), State::Closed);
        assert!(trail.count == 2 && !trail.says_closed());
    }
}
