//! What the log of pushes says of one item.

use cutline_engine::store::{Change, PushOutcome, Pushed, Standing, StandingChange, Store};
use eyre::Result;

/// The writes to one item, of the policy's closures and of people's dismissals.
#[derive(Default)]
pub(crate) struct Histories {
    pub closures: History,
    pub dismissals: History,
}

impl Histories {
    pub(crate) fn of(store: &Store, source: &str, key: &str) -> Result<Histories> {
        let mut histories = Histories::default();
        store.each_push(source, Some(key), &mut |number, pushed| {
            let history = if pushed.order.is_dismissal() { &mut histories.dismissals } else { &mut histories.closures };
            history.add(number, &pushed);
        })?;
        Ok(histories)
    }
}

/// The writes to one item of one kind of order.
#[derive(Default)]
pub(crate) struct History {
    /// The order that was last written or skipped.
    settled_order: i64,
    /// The number of the log's record that settled that order.
    settled_at: i64,
    /// cutline has closed the item and not reopened it, for all that the log knows.
    pub is_closed: bool,
    /// A closure was begun, and no reopening has ended since.
    pub may_be_closed: bool,
    /// A write that was begun, and whose end is not known.
    pub begun: Option<Change>,
    pub has_failed: bool,
}

impl History {
    fn add(&mut self, number: i64, &Pushed { change, outcome, order, .. }: &Pushed) {
        self.has_failed = outcome == PushOutcome::Failed;
        match (change, outcome) {
            (_, PushOutcome::Failed) => return,
            (Change::Close, PushOutcome::Begun) => self.may_be_closed = true,
            (Change::Close, _) => {
                self.settled_order = order.number();
                self.settled_at = number;
                self.is_closed |= outcome == PushOutcome::Written;
            }
            (Change::Reopen, PushOutcome::Begun) => {}
            (Change::Reopen, _) => {
                self.is_closed = false;
                self.may_be_closed = false;
            }
        }
        self.begun = (outcome == PushOutcome::Begun).then_some(change);
    }

    /// Whether a push has dealt with the order that has this number, and with the last run that closed its item.
    pub(crate) fn has_settled(&self, order: i64, turn: Option<&StandingChange>) -> bool {
        match turn.filter(|turn| turn.standing == Standing::Closed) {
            Some(turn) => self.settled_at > turn.after_push,
            None => self.settled_order >= order,
        }
    }
}
