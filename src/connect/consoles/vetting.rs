//! Whether a write may go ahead, given its item as the console has it at this moment.

use cutline_core::queue::pulled::State;
use cutline_engine::store::{Dismissal, PushOutcome, Standing, StandingChange};

use super::console::Item;
use super::pending::Task;

/// The note on a reopening that was made in the console, over a closure or a dismissal.
pub(crate) const REOPENED_BY_HAND: &str = "someone reopened it in the console";

/// What to do about a task.
pub(crate) enum Step {
    Write,
    /// The task ends without a write, for this reason.
    End(PushOutcome, &'static str),
    /// A person has reopened in the console what cutline closed. That is recorded, so that no later run closes the item
    /// over their head.
    RecordReopening,
    /// The item is no longer what a person dismissed. That is recorded, so that the item comes before a person again.
    RecordChange,
}

const GOT_THROUGH: Step = Step::End(PushOutcome::Written, "an earlier try had got through");
const NO_LONGER_OPEN: Step = skip("it is no longer open, or a person has taken it");
const CLOSED_ALREADY: Step = skip("cutline has closed it already");

const fn skip(why: &'static str) -> Step {
    Step::End(PushOutcome::Skipped, why)
}

/// For a policy's closure. `is_held` says that a review keeps the item open, and `turn` is how the last run left it.
/// After [`Step::Write`] the policy still has to be asked again.
pub(crate) fn of_closure(task: &Task, item: &Item, is_held: bool, turn: Option<StandingChange>) -> Step {
    match item.state {
        State::ClosedByCutline if task.was_begun => GOT_THROUGH,
        State::ClosedByCutline => CLOSED_ALREADY,
        State::Closed | State::Dismissed => NO_LONGER_OPEN,
        State::Open if is_held => skip("it has just been reopened"),
        State::Open if task.was_closed => Step::RecordReopening,
        State::Open if turn.is_some_and(|turn| turn.standing != Standing::Closed) => skip("it has just been escalated"),
        State::Open => Step::Write,
    }
}

/// For a person's dismissal, which speaks only of the version that the person saw.
pub(crate) fn of_dismissal(task: &Task, item: &Item, dismissal: &Dismissal, stands: bool) -> Step {
    match item.state {
        State::Dismissed if task.was_begun => GOT_THROUGH,
        State::Dismissed => skip("it is dismissed already"),
        State::ClosedByCutline => CLOSED_ALREADY,
        State::Closed => NO_LONGER_OPEN,
        _ if !stands => skip("the dismissal has just been taken back"),
        _ if item.version != dismissal.version => Step::RecordChange,
        _ => Step::Write,
    }
}

/// For a reopening, which takes back only the kind of order that its task is about.
pub(crate) fn of_reopening(task: &Task, item: &Item) -> Step {
    let own = if task.order.is_dismissal() { State::Dismissed } else { State::ClosedByCutline };
    match item.state {
        state if state == own => Step::Write,
        State::Open if item.has_leftover => Step::Write,
        State::Open if task.was_begun => GOT_THROUGH,
        State::Open if task.was_closed && task.escalation.is_some() => Step::RecordReopening,
        State::Open => skip("it is open already"),
        _ => skip("a person has dealt with it since"),
    }
}
