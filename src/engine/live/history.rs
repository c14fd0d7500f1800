//! Which policies have run into a store, and who changed what.

use std::sync::Arc;

use cutline_core::sorting::Ordered;
use eyre::Result;
use jiff::Timestamp;

use crate::store::{Policy, SignOff, SignedRuns, Stamp, Stop, Store, Switch};

/// The keys of a policy whose values are short enough to be told.
const SETTINGS: [&str; 5] = ["cut", "bar", "floor", "max_miss", "model"];
/// The keys of which it is only told that they changed, and what each is called.
const PARTS: [(&str, &str); 4] = [
    ("model_text", "the model"),
    ("exception", "the exceptions"),
    ("scope", "the scope"),
    ("agree_with", "the triagers"),
];

/// A policy, under one sign-off, and when it ran.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyUse {
    /// The policy's number in the store, as closures give it.
    pub number: i64,
    pub policy: Arc<Policy>,
    pub sign_off: SignOff,
    pub runs: u64,
    /// Who ran it first, and when.
    pub first_run: Stamp,
    pub last_run: Timestamp,
    /// No policy has run since this one did.
    pub is_latest: bool,
    /// How the policy differs from the one that began before it.
    pub changes: Vec<SettingChange>,
}

/// One difference between two policies.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingChange {
    /// A key such as `bar`, or a part such as `the exceptions`.
    pub what: &'static str,
    /// The values before and after. `None` for a part that is too long to give.
    pub values: Option<[String; 2]>,
}

/// Something that changed what closes.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub stamp: Stamp,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    /// The first run of the policy at this place in the status's `policies`.
    FirstRun(usize),
    Stopped(Stop),
    /// With the note that was given.
    Resumed(String),
}

pub(super) struct History {
    pub policies: Vec<PolicyUse>,
    pub events: Vec<Event>,
}

impl History {
    pub(super) fn of(store: &Store) -> Result<History> {
        let policies = policies(store)?;
        let mut events: Vec<Event> = Vec::new();
        for (place, policy) in policies.iter().enumerate() {
            events.push(Event { stamp: policy.first_run.clone(), kind: EventKind::FirstRun(place) });
        }
        events.extend(store.switches()?.into_iter().map(|switch| match switch {
            Switch::Stopped(stop) => Event { stamp: stop.stamp.clone(), kind: EventKind::Stopped(stop) },
            Switch::Resumed { note, stamp } => Event { stamp, kind: EventKind::Resumed(note) },
        }));
        events.order_by_key(|event| event.stamp.at);
        Ok(History { policies, events })
    }
}

fn policies(store: &Store) -> Result<Vec<PolicyUse>> {
    let all = store.signed_runs()?;
    let latest_run = all.iter().map(|runs| runs.last_run).max();
    let mut policies: Vec<PolicyUse> = Vec::new();
    for SignedRuns { policy: number, sign_off, runs, first, last_at, last_run } in all {
        let policy = store.policy(number)?;
        let is_latest = Some(last_run) == latest_run;
        // A store keeps a policy as each export was read, so one file may have several numbers.
        let same = policies.iter_mut().find(|known| known.sign_off == sign_off && known.policy.decides_as(&policy));
        if let Some(known) = same {
            known.runs += runs;
            known.last_run = known.last_run.max(last_at);
            known.is_latest |= is_latest;
            continue;
        }
        let changes = policies.last().map_or(Vec::new(), |before| changes(&before.policy.text, &policy.text));
        policies.push(PolicyUse {
            number,
            policy,
            sign_off,
            runs,
            first_run: first,
            last_run: last_at,
            is_latest,
            changes,
        });
    }
    Ok(policies)
}

fn changes(before: &str, after: &str) -> Vec<SettingChange> {
    let [before, after] = [before, after].map(|text| text.parse::<toml::Table>().unwrap_or_default());
    let mut changes = Vec::new();
    for key in SETTINGS.into_iter().filter(|key| before.get(*key) != after.get(*key)) {
        changes
            .push(SettingChange { what: key, values: Some([&before, &after].map(|policy| in_plain(policy.get(key)))) });
    }
    for (_, what) in PARTS.into_iter().filter(|(key, _)| before.get(*key) != after.get(*key)) {
        changes.push(SettingChange { what, values: None });
    }
    changes
}

fn in_plain(value: Option<&toml::Value>) -> String {
    match value {
        None => "not set".to_owned(),
        Some(toml::Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}
