//! The one counter by which anything is known to be stale.

/// A moment in the state's history. A later moment compares greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(pub(super) u64);

/// What a result can depend on. A change of one topic counts as a change of every topic after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Row numbers have come to mean other items.
    Rows,
    /// Items were added or scored again.
    Scores,
    /// A review, and so perhaps a truth.
    Reviews,
    /// Any record in the store.
    Store,
    /// The setting, the pin or the goals.
    Setting,
    /// The order in which items are served.
    Order,
    Anything,
}

/// The revision at which each topic last changed.
#[derive(Default)]
pub(crate) struct Revisions([Revision; Topic::Anything as usize + 1]);

impl Revisions {
    pub(crate) fn of(&self, topic: Topic) -> Revision {
        self.0[topic as usize]
    }

    pub(crate) fn now(&self) -> Revision {
        self.of(Topic::Anything)
    }

    /// Records a change of `topic`, and returns the new revision.
    pub(crate) fn advance(&mut self, topic: Topic) -> Revision {
        let next = Revision(self.now().0 + 1);
        self.0[topic as usize..].fill(next);
        next
    }
}
