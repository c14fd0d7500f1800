//! A value that is worked out on a thread from the state, and again when what it depends on changes.

use eyre::Result;

use super::jobs::{Inbox, Job, Lane};
use super::revision::{Revision, Topic};
use super::triage::TriageState;

/// The `V` for a key `K`. The last value stays until a newer value has come, whatever order the results come in.
pub struct Derived<K, V> {
    name: &'static str,
    lane: Lane,
    /// The last request that was made.
    wanted: Option<(K, Revision)>,
    /// The last request that was answered, even by a failure.
    answered: Option<(K, Revision)>,
    value: Option<(K, Revision, V)>,
    inbox: Inbox<(K, Result<V>)>,
}

impl<K: Clone + PartialEq + Send + 'static, V: Send + 'static> Derived<K, V> {
    /// Each `name` has a thread of its own, so one slow value does not hold up another.
    pub fn new(name: &'static str, lane: Lane) -> Derived<K, V> {
        Derived { name, lane, wanted: None, answered: None, value: None, inbox: Inbox::default() }
    }

    /// A job that does what `prepare` returns, unless `key` has been asked for since `topic` last changed.
    pub fn request<W: FnOnce() -> Result<V> + Send + 'static>(
        &mut self,
        state: &TriageState,
        topic: Topic,
        key: K,
        prepare: impl FnOnce() -> W,
    ) -> Option<Job> {
        if self.wanted.as_ref().is_some_and(|(wanted, since)| *wanted == key && *since >= state.revision(topic)) {
            return None;
        }
        let stamp = state.revision(Topic::Anything);
        let work = prepare();
        self.wanted = Some((key.clone(), stamp));
        Some(self.inbox.job(self.name, self.lane, stamp, move || (key, work())))
    }

    /// Takes in what has come. True when there is a new value.
    pub fn receive(&mut self, state: &TriageState) -> Result<bool> {
        let rows = state.revision(Topic::Rows);
        let mut outcome = Ok(false);
        self.value.take_if(|(_, stamp, _)| *stamp < rows);
        while let Some((stamp, (key, result))) = self.inbox.take() {
            let is_wanted = stamp >= rows && self.wanted.as_ref().is_some_and(|(wanted, _)| *wanted == key);
            let is_overtaken = self.answered.as_ref().is_some_and(|(known, since)| *known == key && *since > stamp);
            if is_wanted && !is_overtaken {
                self.answered = Some((key.clone(), stamp));
                outcome = match result {
                    Ok(value) => {
                        self.value = Some((key, stamp, value));
                        Ok(true)
                    }
                    Err(error) => Err(error),
                };
            }
        }
        outcome
    }

    /// The key that was last asked for.
    pub fn key(&self) -> Option<&K> {
        self.wanted.as_ref().map(|(key, _)| key)
    }

    /// The newest value for the key that was last asked for.
    pub fn get(&self) -> Option<&V> {
        let (key, _, value) = self.value.as_ref()?;
        (key == self.key()?).then_some(value)
    }

    /// The newest value for any key, to show until the wanted value has come.
    pub fn latest(&self) -> Option<&V> {
        self.value.as_ref().map(|(_, _, value)| value)
    }

    pub fn get_mut(&mut self) -> Option<&mut V> {
        let (key, _, value) = self.value.as_mut()?;
        (*key == self.wanted.as_ref()?.0).then_some(value)
    }

    /// Whether the last request still waits for its answer.
    pub fn is_pending(&self) -> bool {
        self.wanted != self.answered
    }
}
