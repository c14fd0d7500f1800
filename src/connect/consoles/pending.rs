//! What a store has yet to write to one source, worked out from its closures and dismissals, how their items stand by
//! now, its reviews and its log of pushes.

use std::collections::{BTreeMap, BTreeSet};

use cutline_core::queue::pulled::{Stamps, State};
use cutline_core::sorting::Ordered;
use cutline_engine::store::{
    BareClosure, Change, Dismissal, Order, PushMark, ReviewIndex, Standing, StandingChange, Store, Unpushed,
};
use eyre::Result;

use super::history::{Histories, History};

/// How many closures are read to tell a user which sources a store is about.
const SAMPLED_FOR_SOURCES: u32 = 200;

/// One write that a push has to consider. The order's own record is fetched only when its turn comes, since a backlog
/// of those may not fit in memory.
pub(crate) struct Task {
    pub change: Change,
    /// The console's key for the item.
    pub key: String,
    pub order: Order,
    /// For a reopening that no person asked for: the rule that escalated the item, in words.
    pub escalation: Option<String>,
    /// A write of this change was started, and may have taken effect.
    pub(crate) was_begun: bool,
    /// cutline has closed the item, for a policy or a person, and has not reopened it.
    pub was_closed: bool,
    /// The last try at this item failed.
    has_failed: bool,
}

impl Task {
    fn new(change: Change, key: String, order: Order, histories: &Histories) -> Task {
        let history = if order.is_dismissal() { &histories.dismissals } else { &histories.closures };
        Task {
            change,
            key,
            order,
            escalation: None,
            was_begun: history.begun == Some(change),
            was_closed: histories.closures.is_closed || histories.dismissals.is_closed,
            has_failed: history.has_failed,
        }
    }

    /// Whether the task closes an item on a policy's word, which a stop forbids.
    pub(crate) fn is_policys_closure(&self) -> bool {
        self.change == Change::Close && !self.order.is_dismissal()
    }
}

/// The tasks for one source, and what to tell the user about closures that make no task.
pub(crate) struct Pending {
    /// Reopenings come first, and then dismissals. Tasks that have failed before come last, so that they hold nothing
    /// up.
    pub(crate) tasks: Vec<Task>,
    /// Closures that wait for the next push, since this one carries out a person's decision about their items.
    pub deferred: Vec<Order>,
    /// Closures that wait to be written, and whose items a later run has escalated.
    pub overruled: u64,
    /// When nothing in the store is from this source: the sources of its latest closures. An empty name stands for
    /// closures that have no stamps.
    pub other_sources: Option<BTreeSet<String>>,
    /// The decisions about the tasks' items.
    pub reviews: ReviewIndex,
    pub mark: PushMark,
}

/// What the store says of one item, by the closure that was made last.
struct Latest {
    closure: i64,
    /// The pull showed the item open, and no push has dealt with it since.
    is_due: bool,
    standing: Standing,
    /// The rule behind the item's standing, in words.
    why: String,
    histories: Histories,
}

impl Latest {
    fn of(closure: &BareClosure, stamps: &Stamps, turn: Option<StandingChange>, store: &Store) -> Result<Latest> {
        let histories = Histories::of(store, &stamps.source, &stamps.key)?;
        let is_due =
            stamps.state == State::Open.name() && !histories.closures.has_settled(closure.number, turn.as_ref());
        let standing = match &turn {
            Some(turn) => turn.standing,
            None if is_due && store.may_be_overruled(closure)? => Standing::Withheld,
            None => Standing::Closed,
        };
        let why = turn.map(|turn| turn.why).unwrap_or_default();
        Ok(Latest { closure: closure.number, is_due, standing, why, histories })
    }

    /// What the console needs to agree with the store, if anything. `is_held` says that a review keeps the item open.
    fn change(&self, is_held: bool) -> Option<Change> {
        let history = &self.histories.closures;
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
pub(crate) fn find(store: &Store, source: &str) -> Result<Pending> {
    let unpushed = store.unpushed(source)?;
    let reviews = reviews_of(&unpushed, store)?;
    let mut pending = Pending {
        tasks: Vec::new(),
        deferred: Vec::new(),
        overruled: 0,
        other_sources: None,
        reviews,
        mark: unpushed.mark,
    };
    pending.add_dismissals(&unpushed.dismissals, store, source)?;
    let has_closures = pending.add_closures(&unpushed.closures, store, source)?;
    if !has_closures && !store.knows_source(source)? {
        let items = store.latest_closed_items(SAMPLED_FOR_SOURCES)?;
        let sources = items.iter().map(|item| Stamps::in_json(item).unwrap_or_default().source);
        pending.other_sources = Some(sources.filter(|other| other != source).collect());
    }
    pending.tasks.order_by_key(|task| (task.has_failed, task.change == Change::Close, task.order));
    Ok(pending)
}

fn reviews_of(unpushed: &Unpushed, store: &Store) -> Result<ReviewIndex> {
    if unpushed.is_everything {
        return ReviewIndex::of(store);
    }
    let closed = store.closed_subjects(&unpushed.closures)?;
    let dismissed = unpushed.dismissals.iter().map(|dismissal| &dismissal.subject);
    ReviewIndex::concerning(store, closed.iter().chain(dismissed))
}

impl Pending {
    fn add_dismissals(&mut self, dismissals: &[Dismissal], store: &Store, source: &str) -> Result<()> {
        let mut by_item: BTreeMap<&str, Vec<&Dismissal>> = BTreeMap::new();
        for dismissal in dismissals {
            by_item.entry(&dismissal.pulled_key).or_default().push(dismissal);
        }
        for (key, own) in by_item {
            let histories = Histories::of(store, source, key)?;
            let standing = own.iter().copied().rfind(|dismissal| self.reviews.upholds(dismissal));
            let Some(change) = change_for_dismissal(standing, &histories.dismissals) else { continue };
            let order = Order::Dismissal(standing.unwrap_or(own[own.len() - 1]).number);
            self.tasks.push(Task::new(change, key.to_owned(), order, &histories));
        }
        Ok(())
    }

    /// Call it after [`Pending::add_dismissals`]. Returns whether any of the closures is from this source.
    fn add_closures(&mut self, closures: &[i64], store: &Store, source: &str) -> Result<bool> {
        let in_a_persons_hands: BTreeSet<String> = self.tasks.iter().map(|task| task.key.clone()).collect();
        let mut items = BTreeMap::new();
        let mut held = BTreeSet::new();
        for &number in closures {
            let closure = store.bare_closure(number)?;
            let Some(stamps) = Stamps::in_json(closure.entry.item()).filter(|stamps| stamps.source == source) else {
                continue;
            };
            if self.reviews.hold(&closure.entry.subject).is_some() {
                held.insert(stamps.key.clone());
            }
            let turn = store.last_turn(source, &stamps.key)?;
            if turn.as_ref().is_none_or(|turn| turn.closure == number) {
                let latest = Latest::of(&closure, &stamps, turn, store)?;
                items.insert(stamps.key, latest);
            }
        }
        let has_closures = !items.is_empty();
        for (key, latest) in items {
            let is_held = held.contains(&key);
            let order = Order::Closure(latest.closure);
            match latest.change(is_held) {
                None => self.overruled += u64::from(latest.is_due && !is_held),
                Some(Change::Close) if in_a_persons_hands.contains(&key) => self.deferred.push(order),
                Some(change) => {
                    let task = Task::new(change, key, order, &latest.histories);
                    let escalation = (!is_held && latest.standing == Standing::Escalated).then_some(latest.why);
                    self.tasks.push(Task { escalation, ..task });
                }
            }
        }
        Ok(has_closures)
    }
}

/// What the console needs to agree with an item's dismissals. `standing` is the latest one that stands.
fn change_for_dismissal(standing: Option<&Dismissal>, history: &History) -> Option<Change> {
    match standing {
        _ if history.begun == Some(Change::Reopen) => Some(Change::Reopen),
        Some(dismissal) => {
            let is_wanted = history.begun.is_some() || !history.has_settled(dismissal.number, None);
            is_wanted.then_some(Change::Close)
        }
        None => history.may_be_closed.then_some(Change::Reopen),
    }
}
