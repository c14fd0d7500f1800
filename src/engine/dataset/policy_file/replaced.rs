//! Saving a policy over another. Its store and the exceptions that keep items open pass from the old policy to the
//! new one, and a policy that inherits no store is given one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cutline_core::policy::{Bar, Exception, Then};
use eyre::{Result, WrapErr};

use super::file::relative_to;
use crate::dataset::stores::store_name_beside;
use crate::dataset::{Output, PolicyFile, Request};

/// The keys whose change is told. The bar is not among them, since a policy is saved in order to choose its bar.
const SETTINGS: [&str; 11] =
    ["cut", "floor", "max_miss", "budget", "minutes", "days", "tz", "store", "model", "label_delay", "history"];

impl PolicyFile {
    pub fn write(&self, output: &Output) -> Result<()> {
        output.write(self.to_toml()?.as_bytes())
    }

    /// Settles the store of a policy that is to be written to `output`, and was chosen on the queue of `request`. Returns a
    /// sentence for a store that nobody has named now, and one for the settings that change.
    ///
    /// The store of the policy that is replaced comes first, since that store holds the reopenings.
    pub fn take_over_from(&mut self, output: &Output, request: &Request) -> Result<Vec<String>> {
        let name = output.path().display();
        let text = output.replaced().map(std::fs::read_to_string).transpose();
        let old: toml::Table = text.wrap_err_with(|| format!("cannot read {name}"))?.unwrap_or_default().parse()?;
        let mut sentences = Vec::new();
        match old.get("store").and_then(toml::Value::as_str) {
            _ if self.store.is_some() => {}
            Some(store) => {
                self.store = Some(store.into());
                self.link_queues = old.get("link_queues").and_then(toml::Value::as_bool).unwrap_or(false);
                sentences.push(format!("The store in {name} is kept: {store}."));
            }
            None => {
                let store = first_store(output, request);
                sentences.push(format!("Its store, for every queue that it decides, is {}.", store.display()));
                self.store = Some(store);
                self.link_queues = true;
            }
        }
        let new: toml::Table = self.to_toml()?.parse()?;
        let changes: Vec<String> = SETTINGS.iter().filter_map(|key| change_of(key, &old, &new)).collect();
        if !changes.is_empty() {
            sentences.push(format!("Settings in {name} have changed: {}.", changes.join("; ")));
        }
        Ok(sentences)
    }
}

/// The store for a policy that has none, as the policy names it. That is the queue's, so that the reviews made while
/// choosing count. But a new store belongs beside the policy, since the queue's folder may be read-only or soon gone.
fn first_store(output: &Output, request: &Request) -> PathBuf {
    let policy = if output.is_stream() { Path::new("policy.toml") } else { output.path() };
    let of_queue = request.store_path().filter(|store| !is_temporary(store));
    of_queue
        .and_then(|store| relative_to(policy, &store).filter(|named| store.exists() || named.iter().count() == 1))
        .unwrap_or_else(|| store_name_beside(policy.file_name().unwrap_or_default().as_ref()))
}

/// Whether a file is in one of cutline's temporary folders, as a demo's store is.
fn is_temporary(path: &Path) -> bool {
    path.iter().any(|part| part.to_string_lossy().starts_with(".cutline-"))
}

/// What became of a key that the old policy set. `None` when its value is the same.
fn change_of(key: &str, old: &toml::Table, new: &toml::Table) -> Option<String> {
    let before = in_plain(old.get(key)?);
    let after = new.get(key).map_or("not set".to_owned(), in_plain);
    (before != after).then(|| format!("{key} was {before} and is now {after}"))
}

/// A value without quotes, and with `500.0` as `500`.
fn in_plain(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Float(number) => number.to_string(),
        other => other.to_string(),
    }
}

/// The exceptions of the policy that an output will replace, apart from those that the user has in hand.
#[derive(Default)]
pub struct ReplacedPolicy {
    /// The exceptions that keep items open. The new policy gets these.
    kept: Vec<Exception>,
    /// The exceptions that close more. These do not pass to a policy that was chosen without them.
    dropped: Vec<Exception>,
}

impl ReplacedPolicy {
    /// An exception in `known` is left out, since the user has seen it and kept, changed or removed it.
    pub fn at(output: &Output, known: &[Exception]) -> Result<ReplacedPolicy> {
        let Some(path) = output.replaced() else { return Ok(ReplacedPolicy::default()) };
        let old = PolicyFile::read(path).wrap_err_with(|| unreadable(output.path()))?;
        let mut replaced = ReplacedPolicy::default();
        for exception in old.exceptions.iter().filter(|exception| !is_among(exception, known)) {
            let list = if keeps_items_open(exception, &old) { &mut replaced.kept } else { &mut replaced.dropped };
            list.push(exception.clone());
        }
        Ok(replaced)
    }

    pub fn keeps_any(&self) -> bool {
        !self.kept.is_empty()
    }

    /// The kept exceptions and then `exceptions`. The kept go first, since the first exception that closes or sets a
    /// bar decides.
    pub fn joined_with(&self, exceptions: &[Exception]) -> Arc<Vec<Exception>> {
        let mut list = self.kept.clone();
        for exception in exceptions {
            exception.clone().add_to(&mut list);
        }
        Arc::new(list)
    }

    /// A sentence for each kind of exception that there is.
    pub fn in_words(&self, path: &Path) -> Vec<String> {
        let name = path.display();
        let mut sentences = Vec::new();
        if !self.kept.is_empty() {
            sentences.push(format!("The exceptions in {name} that keep items open are kept: {}.", names(&self.kept)));
        }
        if !self.dropped.is_empty() {
            sentences.push(format!(
                "The exceptions in {name} that close more are not kept without --policy {name}: {}.",
                names(&self.dropped)
            ));
        }
        sentences
    }
}

fn unreadable(path: &Path) -> String {
    format!("{} is not replaced, since its exceptions cannot be read; mend it, or name another file", path.display())
}

fn is_among(exception: &Exception, list: &[Exception]) -> bool {
    list.iter().any(|other| other.when == exception.when && other.then == exception.then)
}

/// An own bar is known to be the stricter one only where the policy states its cut and its bar.
fn keeps_items_open(exception: &Exception, policy: &Request) -> bool {
    match (exception.then, policy.cut.zip(policy.bar)) {
        (Then::Escalate | Then::Bar(Bar::None), _) => true,
        (_, Some((cut, bar))) => !exception.closes_more(cut, bar),
        (_, None) => false,
    }
}

fn names(exceptions: &[Exception]) -> String {
    let quoted: Vec<String> = exceptions.iter().map(|exception| format!("'{}'", exception.name)).collect();
    quoted.join(", ")
}
