//! What a store has yet to write to one source, worked out from its closures, its reviews and its log of pushes.

use std::collections::{BTreeMap, BTreeSet};

use eyre::Result;
use foldhash::HashMap;
use serde::Deserialize;

use crate::queue::pulled::State;
use crate::store::{Change, Closure, Outcome, Pushed, ReviewIndex, Search, Store};

/// The stamps of a logged item.
#[derive(Default, Deserialize)]
pub struct Stamps {
    #[serde(rename = "cutline_source")]
    source: String,
    #[serde(rename = "cutline_key", deserialize_with = "as_text")]
    key: String,
    #[serde(rename = "cutline_state")]
    state: String,
    #[serde(rename = "cutline_version")]
    pub version: String,
}

/// A round trip through a table may have made a number of it.
fn as_text<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    serde_json::Value::deserialize(from).map(|value| crate::queue::Record::show(&value))
}

impl Stamps {
    /// All blank for an item that did not come from `pull`.
    pub fn of(closure: &Closure) -> Stamps {
        serde_json::from_str(&closure.entry.item).unwrap_or_default()
    }
}

pub struct Task {
    pub change: Change,
    pub key: String,
    /// The item's newest closure, by its number and by the key that the store finds it under.
    closure: (i64, String),
    /// A write of this change was started, and may have taken effect.
    pub was_begun: bool,
    /// cutline has closed it, and a later pull shows it open.
    pub was_closed: bool,
    has_failed: bool,
}

impl Task {
    /// Closures are fetched one at a time, since a backlog of them may not fit in memory.
    pub fn closure(&self, store: &Store, reviews: &ReviewIndex) -> Result<Closure> {
        let search = Search { ids: vec![self.closure.1.clone()], ..Search::default() };
        let found = store.newest_closures(&search, reviews, usize::MAX)?.0;
        let closure = found.into_iter().find(|closure| closure.number == self.closure.0);
        closure.ok_or_else(|| eyre::eyre!("the closure of {} is missing from the store", self.key))
    }
}

#[derive(Default)]
pub struct Pending {
    /// Reopenings first, and what has failed before last, so that it holds nothing up.
    pub tasks: Vec<Task>,
    /// Closures that a policy which was applied later has escalated.
    pub overruled: u64,
    /// Whether any closure is from this source.
    pub has_own: bool,
    /// The stamps of the other closures. A blank one stands for those without.
    pub other_sources: BTreeSet<String>,
}

/// What the log says of one item.
#[derive(Default)]
struct History {
    /// The newest closure that needs nothing more.
    settled: i64,
    /// It is closed by cutline, for all that the log knows.
    is_closed: bool,
    /// A closure was begun, and no reopening has ended since.
    may_be_closed: bool,
    /// A write that was begun, and whose end is not known.
    begun: Option<Change>,
    has_failed: bool,
}

impl History {
    fn add(&mut self, &Pushed { change, outcome, closure, .. }: &Pushed) {
        self.has_failed = outcome == Outcome::Failed;
        match (change, outcome) {
            (_, Outcome::Failed) => return,
            (Change::Close, Outcome::Begun) => self.may_be_closed = true,
            (Change::Close, _) => {
                self.settled = closure;
                self.is_closed |= outcome == Outcome::Written;
            }
            (Change::Reopen, Outcome::Begun) => {}
            (Change::Reopen, _) => (self.is_closed, self.may_be_closed) = (false, false),
        }
        self.begun = (outcome == Outcome::Begun).then_some(change);
    }
}

/// What the closures say of one item.
struct Newest {
    closure: (i64, String),
    was_open: bool,
    is_held: bool,
    is_overruled: bool,
}

pub fn find(store: &Store, reviews: &ReviewIndex, source: &str) -> Result<Pending> {
    let mut histories: HashMap<String, History> = HashMap::default();
    store.each_push(source, |pushed| histories.entry(pushed.key.clone()).or_default().add(&pushed))?;
    let (mut pending, mut items) = (Pending::default(), BTreeMap::<String, Newest>::new());
    store.each_closure(&Search::default(), reviews, |closure| {
        let Stamps { source: own, key, state, .. } = Stamps::of(&closure);
        if own != source {
            pending.other_sources.insert(own);
            return Ok(());
        }
        let is_held = reviews.hold(&closure.entry.subject).is_some() || items.get(&key).is_some_and(|old| old.is_held);
        let was_open = state == State::Open.name();
        let is_due = was_open && histories.get(&key).is_none_or(|history| history.settled < closure.number);
        let is_overruled = is_due && store.is_overruled(&closure)?;
        let closure = (closure.number, closure.entry.subject.identity.key);
        items.insert(key, Newest { closure, was_open, is_held, is_overruled });
        Ok(())
    })?;
    pending.has_own = !items.is_empty();
    for (key, Newest { closure, was_open, is_held, is_overruled }) in items {
        let History { settled, is_closed, may_be_closed, begun, has_failed } =
            histories.remove(&key).unwrap_or_default();
        let change = match is_held {
            true if may_be_closed => Change::Reopen,
            false if is_overruled => {
                pending.overruled += 1;
                continue;
            }
            false if was_open && settled < closure.0 || begun == Some(Change::Close) => Change::Close,
            _ => continue,
        };
        pending.tasks.push(Task {
            change,
            key,
            closure,
            was_begun: begun == Some(change),
            was_closed: is_closed,
            has_failed,
        });
    }
    pending.tasks.sort_by_key(|task| (task.has_failed, task.change == Change::Close, task.closure.0));
    Ok(pending)
}
