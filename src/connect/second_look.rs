//! Asks a logged policy about an item as it is now, by the loader and the decision that `apply` uses.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eyre::{Result, WrapErr};
use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::Value;
use tempfile::TempDir;

use super::console::Item;
use super::pending::Stamps;
use super::pull::private_folder;
use super::{Scope, Source, Tally};
use crate::dataset::{Evaluation, PolicyFile, QueueLoader, Request};
use crate::explain::decision;
use crate::queue::identity::canonical;
use crate::queue::{Place, Record, Role, pulled};
use crate::read::{self, Input};
use crate::store::{Closure, Subject};

/// `None` when the policy still closes the item, and otherwise why not.
type Objection = Option<String>;

pub struct SecondLook {
    folder: TempDir,
    store: PathBuf,
    scope: Scope,
    now: Option<Timestamp>,
    /// By their numbers in the store.
    policies: HashMap<i64, Logged>,
}

struct Logged {
    request: Request,
    /// It took fields that decide from a second file, or another triager's answers.
    joins: bool,
    /// For a model that looks at other items too: a whole pull, and the row and version of each key in it.
    whole: Option<Whole>,
}

struct Whole {
    evaluation: Evaluation,
    rows: HashMap<String, (usize, String)>,
    _snapshot: super::Snapshot,
}

impl SecondLook {
    /// `scope` limits the pull that some models need.
    pub fn new(store: &Path, scope: Scope, now: Option<Timestamp>) -> Result<SecondLook> {
        Ok(SecondLook {
            folder: private_folder(&std::env::temp_dir())?,
            store: store.to_owned(),
            scope,
            now,
            policies: HashMap::default(),
        })
    }

    /// Gets the closure's policy ready, unless it is so already.
    pub fn prepare(&mut self, closure: &Closure, source: &mut Source, watch: &mut dyn FnMut(Tally)) -> Result<()> {
        let number = closure.run.policy_number;
        if self.policies.contains_key(&number) {
            return Ok(());
        }
        let path = self.folder.path().join(format!("policy {number}"));
        std::fs::write(&path, &closure.run.policy.text)?;
        let mut request = Request { now: self.now, ..PolicyFile::read(&path)? };
        let joins = !std::mem::take(&mut request.joined).is_empty() | std::mem::take(&mut request.others).must_agree;
        let needs_others = request.model.as_ref().is_some_and(|card| !card.scores_each_item_alone());
        let whole = (needs_others && !joins).then(|| self.pull_whole(&request, source, watch)).transpose();
        let whole = whole.wrap_err_with(|| format!("policy {number} has a model that needs the other items too"))?;
        self.policies.insert(number, Logged { request, joins, whole });
        Ok(())
    }

    fn pull_whole(&self, request: &Request, source: &mut Source, watch: &mut dyn FnMut(Tally)) -> Result<Whole> {
        let snapshot = source.snapshot(self.folder.path(), self.scope, watch)?;
        let evaluation = load(Request { store: Some(self.store.clone()), ..request.clone() }, snapshot.path())?;
        let (queue, mut rows) = (&evaluation.queue, HashMap::default());
        let stamps = |row, record: &Record| Some((record.text(pulled::KEY)?, (row, record.text(pulled::VERSION)?)));
        queue.convert_records(0..queue.len(), stamps, |found| {
            rows.extend(found.into_iter().flatten());
            Ok(())
        })?;
        Ok(Whole { evaluation, rows, _snapshot: snapshot })
    }

    /// After [`SecondLook::prepare`]. An error means that there is no telling now, and there may be next time.
    pub fn objection(&self, closure: &Closure, item: &Item, source: &Source) -> Result<Objection> {
        let Logged { request, joins, whole } = &self.policies[&closure.run.policy_number];
        let is_unchanged = Stamps::of(closure).version == item.version;
        if let Some(Whole { evaluation, rows, .. }) = whole {
            let row = rows.get(&item.key).filter(|(_, version)| *version == item.version).map(|(row, _)| *row);
            let row = row.ok_or_else(|| eyre::eyre!("it is older than --since, or changed during this push"))?;
            return object(evaluation, row, closure, is_unchanged);
        }
        let (mut text, mut name) = (Vec::new(), source.file_name());
        match is_unchanged {
            // What a triager or a joined file added is about this very content, and so still holds.
            true => (text, name) = (closure.entry.item.clone().into_bytes(), name.with_extension("jsonl")),
            false if *joins => return Ok(Some("it has changed since a second file spoke of it".to_owned())),
            false => item.write(&source.stamp, &mut text)?,
        }
        let path = self.folder.path().join(name);
        std::fs::write(&path, with_blanks(&text, request).unwrap_or(text))?;
        match load(request.clone(), &path) {
            Ok(evaluation) if evaluation.queue.len() == 1 => object(&evaluation, 0, closure, is_unchanged),
            Ok(_) => Ok(Some("the policy no longer reads it as an item".to_owned())),
            Err(error) if is_unchanged => Err(error.wrap_err("the logged policy cannot decide it")),
            Err(_) => {
                Ok(Some("it has changed, and lacks what the policy decides by, such as a new verdict".to_owned()))
            }
        }
    }
}

/// A line of JSON with a blank for each field that an exception reads and only other items have. `None` for mail.
fn with_blanks(line: &[u8], request: &Request) -> Option<Vec<u8>> {
    let mut record =
        Record { place: Place::Record("".into(), 1), fields: serde_json::from_slice(line).ok()?, fault: None };
    for name in request.exceptions.iter().flat_map(|exception| exception.when.fields()) {
        if name.parse::<Role>().is_err() && record.get(name).is_none() && record.text(name).is_none() {
            record.fields.insert(name.clone(), Value::Null);
        }
    }
    Some(format!("{}\n", Value::Object(record.fields)).into_bytes())
}

/// As in a followed file, a field that these few records lack is a missing value and not a wrong export.
fn load(mut request: Request, path: &Path) -> Result<Evaluation> {
    request.inputs = vec![Input::Path(path.to_owned())];
    let records = read::Source::open(&request.inputs, request.read_options.clone())?;
    request.read_options.follow = true;
    QueueLoader::on(Arc::new(records), request)?.load(|_| Ok(()))
}

fn object(evaluation: &Evaluation, row: usize, closure: &Closure, is_unchanged: bool) -> Result<Objection> {
    let (queue, setting) = (&evaluation.queue, evaluation.setting);
    let record = queue.record(row)?;
    let (now, then) = (Subject::of(queue, row, &record), &closure.entry);
    let id = |record: &Record| queue.role_text(record, Role::Id).as_deref().and_then(canonical).map(String::from);
    let is_same = id(&record) == id(&then.record()) && now.identity.occasion.is_same(then.subject.identity.occasion);
    Ok(if !evaluation.decider().rule(row, setting).closes() {
        let why = decision::why(evaluation, setting, row, &evaluation.explain(row, &record));
        Some(format!("the policy no longer closes it. {}", why.trim_end_matches('.')))
    } else if now.labelled_real {
        Some("it is labelled real".to_owned())
    } else {
        (!is_unchanged && !is_same).then(|| "another item has taken its place".to_owned())
    })
}
