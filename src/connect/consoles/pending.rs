//! What a store has yet to write to one source, worked out from its closures, how their items stand by now, its
//! reviews and its log of pushes.

use std::collections::{BTreeMap, BTreeSet};

use cutline_core::queue::pulled::{Stamps, State};
use cutline_engine::store::{
    Change, Closure, PushOutcome, Pushed, ReviewIndex, Search, Standing, StandingChange, Store,
};
use eyre::Result;
use foldhash::HashMap;

/// One write that a push has to consider.
pub(crate) struct Task {
    pub change: Change,
    /// The console's key for the item.
    pub key: String,
    /// The number of the closure that the task is about.
    closure: i64,
    /// The key that the store finds that closure under.
    stored_key: String,
    /// For a reopening that no person asked for: the rule that escalated the item, in words.
    pub escalation: Option<String>,
    /// A write of this change was started, and may have taken effect.
    pub(crate) was_begun: bool,
    /// cutline has closed the item, and has not reopened it.
    pub was_closed: bool,
    /// The last try at this item failed.
    has_failed: bool,
}

impl Task {
    /// The task's closure. Closures are fetched one at a time, since a backlog of them may not fit in memory.
    pub(crate) fn closure(&self, store: &Store, reviews: &ReviewIndex) -> Result<Closure> {
        let search = Search { ids: vec![self.stored_key.clone()], ..Search::default() };
        let found = store.newest_closures(&search, reviews, usize::MAX)?.0;
        let closure = found.into_iter().find(|closure| closure.number == self.closure);
        closure.ok_or_else(|| eyre::eyre!("the closure of {} is missing from the store", self.key))
    }
}

/// The tasks for one source, and what to tell the user about closures that make no task.
#[derive(Default)]
pub(crate) struct Pending {
    /// Reopenings come first. Tasks that have failed before come last, so that they hold nothing up.
    pub(crate) tasks: Vec<Task>,
    /// Closures that wait to be written, and whose items a later run has escalated.
    pub overruled: u64,
    /// Whether any closure is from this source.
    pub has_own: bool,
    /// The sources of the other closures. An empty name stands for closures that have no stamps.
    pub other_sources: BTreeSet<String>,
}

/// What the log of pushes says of one item.
#[derive(Default)]
struct History {
    /// The closure that was last written or skipped.
    settled_closure: i64,
    /// The number of the log's record that settled that closure.
    settled_at: i64,
    /// The item is closed by cutline, for all that the log knows.
    is_closed: bool,
    /// A closure was begun, and no reopening has ended since.
    may_be_closed: bool,
    /// A write that was begun, and whose end is not known.
    begun: Option<Change>,
    has_failed: bool,
}

impl History {
    fn add(&mut self, number: i64, &Pushed { change, outcome, closure, .. }: &Pushed) {
        self.has_failed = outcome == PushOutcome::Failed;
        match (change, outcome) {
            (_, PushOutcome::Failed) => return,
            (Change::Close, PushOutcome::Begun) => self.may_be_closed = true,
            (Change::Close, _) => {
                self.settled_closure = closure;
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

    /// Whether a push has dealt with the item since a run last closed it.
    fn has_settled(&self, closure: i64, turn: Option<&StandingChange>) -> bool {
        match turn.filter(|turn| turn.standing == Standing::Closed) {
            Some(turn) => self.settled_at > turn.after_push,
            None => self.settled_closure >= closure,
        }
    }
}

/// What the store says of one item, by the closure that was made last.
struct Latest {
    closure: i64,
    stored_key: String,
    /// The pull showed the item open, and no push has dealt with it since.
    is_due: bool,
    standing: Standing,
    /// The rule behind the item's standing, in words.
    why: String,
}

impl Latest {
    fn of(
        closure: Closure,
        stamps: &Stamps,
        turn: Option<StandingChange>,
        history: &History,
        store: &Store,
    ) -> Result<Latest> {
        let is_due = stamps.state == State::Open.name() && !history.has_settled(closure.number, turn.as_ref());
        let standing = match &turn {
            Some(turn) => turn.standing,
            None if is_due && store.may_be_overruled(&closure)? => Standing::Withheld,
            None => Standing::Closed,
        };
        let why = turn.map(|turn| turn.why).unwrap_or_default();
        Ok(Latest { closure: closure.number, stored_key: closure.entry.subject.identity.key, is_due, standing, why })
    }

    /// What the console needs to agree with the store, if anything. `is_held` says that a review keeps the item open.
    fn change(&self, history: &History, is_held: bool) -> Option<Change> {
        if is_held || self.standing == Standing::Escalated {
            return history.may_be_closed.then_some(Change::Reopen);
        }
        let is_wanted = self.is_due || history.begun == Some(Change::Close);
        if self.standing == Standing::Closed && is_wanted {
            return Some(Change::Close);
        }
        // Whatever has been decided since, a reopening that was cut short must not leave the item half open.
        history.begun.filter(|change| *change == Change::Reopen)
    }
}

/// Works out the tasks for the source with this stamp.
pub(crate) fn find(store: &Store, reviews: &ReviewIndex, source: &str) -> Result<Pending> {
    let mut histories: HashMap<String, History> = HashMap::default();
    store.each_push(source, |number, pushed| histories.entry(pushed.key.clone()).or_default().add(number, &pushed))?;
    let never_pushed = History::default();
    let mut pending = Pending::default();
    let mut items = BTreeMap::new();
    let mut held = BTreeSet::new();
    store.each_closure(&Search::default(), reviews, |closure| {
        let stamps = Stamps::in_json(&closure.entry.item).unwrap_or_default();
        if stamps.source != source {
            pending.other_sources.insert(stamps.source);
            return Ok(());
        }
        if reviews.hold(&closure.entry.subject).is_some() {
            held.insert(stamps.key.clone());
        }
        let turn = store.last_turn(source, &stamps.key)?;
        if turn.as_ref().is_none_or(|turn| turn.closure == closure.number) {
            let history = histories.get(&stamps.key).unwrap_or(&never_pushed);
            let latest = Latest::of(closure, &stamps, turn, history, store)?;
            items.insert(stamps.key, latest);
        }
        Ok(())
    })?;
    pending.has_own = !items.is_empty();
    for (key, latest) in items {
        let history = histories.get(&key).unwrap_or(&never_pushed);
        let is_held = held.contains(&key);
        let Some(change) = latest.change(history, is_held) else {
            pending.overruled += u64::from(latest.is_due && !is_held);
            continue;
        };
        pending.tasks.push(Task {
            change,
            key,
            closure: latest.closure,
            stored_key: latest.stored_key,
            escalation: (!is_held && latest.standing == Standing::Escalated).then_some(latest.why),
            was_begun: history.begun == Some(change),
            was_closed: history.is_closed,
            has_failed: history.has_failed,
        });
    }
    pending.tasks.sort_by_key(|task| (task.has_failed, task.change == Change::Close, task.closure));
    Ok(pending)
}
