//! Asks again about an item as it is now, by the loader and the decision that `apply` uses. Both the policy that
//! logged the item's closure and the policy that the push was given must still close it.
//!
//! The item is decided in memory, as a queue of one record. Only a model that compares items with each other needs
//! more, and for that model the whole source is pulled once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cutline_core::queue::identity::canonical;
use cutline_core::queue::pulled::{self, Stamps};
use cutline_core::queue::{Doubt, Place, Record, Role};
use cutline_engine::dataset::{Evaluation, Mode, OtherTriagers, PolicyFile, QueueLoader, Request};
use cutline_engine::explain::decision;
use cutline_engine::store::{BareClosure, Store, Subject};
use cutline_read as read;
use cutline_read::Input;
use eyre::{Result, WrapErr, eyre};
use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::Value;

use super::console::Item;
use super::{ConsoleSource, PullCounts, PullScope, Snapshot};

/// `None` when the item still closes, and otherwise why not.
type Objection = Option<String>;

/// Marks an error after which no item may be closed.
#[derive(Debug)]
pub(crate) struct PolicyInDoubt;

impl std::fmt::Display for PolicyInDoubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the given policy closes nothing, and needs the key for the flag named here")
    }
}

/// The policies that a push has met, ready to decide items.
pub(crate) struct SecondLook {
    store: PathBuf,
    scope: PullScope,
    now: Option<Timestamp>,
    /// The policies that logged closures, by their numbers in the store.
    logged: HashMap<i64, Policy>,
    /// The policy that the push was given.
    given: Option<Policy>,
    /// One pull of the whole source, made when the first model needs it.
    snapshot: Option<Snapshot>,
}

struct Policy {
    /// The policy's request without the files beside the queue, since a logged item holds what those files added.
    request: Request,
    /// The policy takes fields that decide from a second file.
    joins: bool,
    /// How many other triagers must close an item too.
    agreeing: usize,
    /// Present for a model that compares items with each other.
    whole: Option<Whole>,
}

/// A policy's evaluation of a whole pull.
struct Whole {
    evaluation: Evaluation,
    /// The row and the version of each key.
    rows: HashMap<String, (usize, String)>,
}

/// An item, and a policy's evaluation of it.
struct Decided {
    evaluation: Evaluation,
    row: usize,
    record: Record,
}

impl SecondLook {
    /// `scope` limits the pull that some models need.
    pub(crate) fn new(store: &Path, given: Option<Request>, scope: PullScope, now: Option<Timestamp>) -> SecondLook {
        let given = given.map(|request| Policy::new(request, now));
        SecondLook { store: store.to_owned(), scope, now, logged: HashMap::default(), given, snapshot: None }
    }

    /// Gets the policies ready for this closure, unless they are ready already.
    pub(crate) fn prepare(
        &mut self,
        closure: &BareClosure,
        store: &Store,
        source: &mut ConsoleSource,
        watch: &mut dyn FnMut(PullCounts),
    ) -> Result<()> {
        let number = closure.policy_number;
        if self.logged.contains_key(&number) {
            return Ok(());
        }
        let name = format!("policy {number}");
        let mut logged = Policy::new(PolicyFile::parse(&store.policy_text(number)?, name.as_ref())?, self.now);
        if logged.needs_others() {
            let whole = self.whole(&logged.request, source, watch);
            logged.whole = Some(whole.wrap_err(format!("{name} has a model that needs the other items too"))?);
        }
        // A policy that names no model gets the one that is recognised, as the logged policy did.
        let given = self.given.as_ref().filter(|given| {
            given.whole.is_none() && (given.needs_others() || given.leaves_model_open() && logged.needs_others())
        });
        if let Some(request) = given.map(|given| given.request.clone()) {
            let whole = self.whole(&request, source, watch).wrap_err("the given policy cannot decide the pull")?;
            self.given = self.given.take().map(|given| Policy { whole: Some(whole), ..given });
        }
        self.logged.insert(number, logged);
        Ok(())
    }

    /// Evaluates the whole source under `request`, and pulls it first if no earlier policy has.
    fn whole(
        &mut self,
        request: &Request,
        source: &mut ConsoleSource,
        watch: &mut dyn FnMut(PullCounts),
    ) -> Result<Whole> {
        let snapshot = match self.snapshot.take() {
            Some(snapshot) => snapshot,
            None => source.snapshot(self.scope, watch)?,
        };
        let inputs = vec![Input::Path(self.snapshot.insert(snapshot).path().to_owned())];
        let request = Request { inputs, store: Some(self.store.clone()), ..request.clone() };
        let evaluation = QueueLoader::new(request)?.load(|_| Ok(()))?;
        let mut rows = HashMap::default();
        evaluation.queue.convert_records(
            0..evaluation.queue.len(),
            |row, record| Some((record.text(pulled::KEY)?, (row, record.text(pulled::VERSION)?))),
            |found| {
                rows.extend(found.into_iter().flatten());
                Ok(())
            },
        )?;
        Ok(Whole { evaluation, rows })
    }

    /// Why the item must not be closed now, if there is a reason. Call [`SecondLook::prepare`] first. An error means
    /// that the item cannot be decided now, though a later push may succeed.
    pub(crate) fn objection(&self, closure: &BareClosure, item: &Item, source: &ConsoleSource) -> Result<Objection> {
        let logged = &self.logged[&closure.policy_number];
        let is_unchanged = Stamps::in_json(closure.entry.item()).is_some_and(|stamps| stamps.version == item.version);
        let mut text = Vec::new();
        if is_unchanged {
            // What a triager or a joined file added is about this very content, and so still holds.
            text.extend(closure.entry.item().as_bytes());
        } else if logged.reads_other_files() {
            return Ok(Some("it has changed since a second file spoke of it".to_owned()));
        } else {
            item.write(&source.stamp, &mut text)?;
        }
        let decided = match logged.decide(item, &text) {
            Ok(Some(decided)) => decided,
            Ok(None) => return Ok(Some("the policy no longer reads it as an item".to_owned())),
            Err(error) if logged.whole.is_some() => return Err(error),
            Err(error) if is_unchanged => return Err(error.wrap_err("the logged policy cannot decide it")),
            Err(_) => {
                return Ok(Some(
                    "it has changed, and lacks what the policy decides by, such as a new verdict".to_owned(),
                ));
            }
        };
        if let Some(why) = decided.why_open() {
            return Ok(Some(format!("the policy no longer closes it. {why}")));
        }
        if decided.subject().labelled_real {
            return Ok(Some("it is labelled real".to_owned()));
        }
        if !is_unchanged && !decided.is_item_of(closure) {
            return Ok(Some("another item has taken its place".to_owned()));
        }
        match &self.given {
            Some(given) => given.objection_as_given(logged, item, &text),
            None => Ok(None),
        }
    }
}

impl Policy {
    fn new(policy: Request, now: Option<Timestamp>) -> Policy {
        let joins = !policy.joined.is_empty();
        let agreeing = policy.others.mappings.len();
        let mut request = Request {
            now,
            store: None,
            shared_store: None,
            joined: Vec::new(),
            others: OtherTriagers::default(),
            ..policy
        };
        request.mode = Mode::Excerpt;
        Policy { request, joins, agreeing, whole: None }
    }

    /// Why this policy, which the push was given, keeps open an item that the `logged` policy still closes.
    fn objection_as_given(&self, logged: &Policy, item: &Item, text: &[u8]) -> Result<Objection> {
        if !self.has_heard_triagers_of(logged) {
            return Ok(Some("the given policy needs other triagers to agree, so apply it first".to_owned()));
        }
        let Some(decided) = self.decide(item, text).wrap_err("the given policy cannot decide it")? else {
            return Ok(Some("the given policy does not read it as an item".to_owned()));
        };
        decided.refuse_doubts_about_the_rule()?;
        Ok(decided.why_open().map(|why| format!("the given policy does not close it. {why}")))
    }

    fn reads_other_files(&self) -> bool {
        self.joins || self.agreeing > 0
    }

    /// Whether the policy's model needs the source's other items to score an item.
    fn needs_others(&self) -> bool {
        !self.reads_other_files() && self.request.model.as_ref().is_some_and(|card| !card.scores_each_item_alone())
    }

    fn leaves_model_open(&self) -> bool {
        self.request.model.is_none() && !self.request.is_pinned()
    }

    /// Other triagers' answers are not logged, so they are known to clear only the bar that they were held to.
    fn has_heard_triagers_of(&self, logged: &Policy) -> bool {
        let has_same_bar = self.request.cut == logged.request.cut && self.request.bar == logged.request.bar;
        self.agreeing == 0 || self.agreeing <= logged.agreeing && has_same_bar
    }

    /// Decides `text`, which is the item as a pull writes it. `None` when the policy does not read the text as one
    /// item.
    fn decide(&self, item: &Item, text: &[u8]) -> Result<Option<Decided>> {
        if let Some(whole) = &self.whole {
            let found = whole.rows.get(&item.key).filter(|(_, version)| *version == item.version);
            let (row, _) = found.ok_or_else(|| eyre!("it is older than --since, or changed during this push"))?;
            return Decided::at(whole.evaluation.clone(), *row).map(Some);
        }
        let text = with_blanks(text, &self.request).unwrap_or_else(|| text.to_vec());
        let records = read::Source::in_memory(text, self.request.read_options.clone())?;
        let evaluation = QueueLoader::on(Arc::new(records), self.request.clone())?.load(|_| Ok(()))?;
        (evaluation.queue.len() == 1).then(|| Decided::at(evaluation, 0)).transpose()
    }
}

impl Decided {
    fn at(evaluation: Evaluation, row: usize) -> Result<Decided> {
        Ok(Decided { record: evaluation.queue.record(row)?, evaluation, row })
    }

    /// A doubt about the bar would be the same for every item, so it stops the push and does not skip them one by one.
    fn refuse_doubts_about_the_rule(&self) -> Result<()> {
        let mut doubts = self.evaluation.doubts().into_iter().filter_map(|warning| warning.kind.doubt());
        if doubts.any(Doubt::is_about_the_bar) {
            self.evaluation.refuse_doubts().wrap_err(PolicyInDoubt)
        } else {
            Ok(())
        }
    }

    /// Why the item stays open, without a full stop. `None` when the item closes.
    fn why_open(&self) -> Objection {
        let Decided { evaluation, row, record } = self;
        if let Some(doubt) = evaluation.doubts().first() {
            return Some(doubt.text.trim_end_matches('.').to_owned());
        }
        if evaluation.decider().rule(*row, evaluation.setting).closes() {
            return None;
        }
        let why = decision::why(evaluation, evaluation.setting, *row, &evaluation.explain(*row, record));
        Some(why.trim_end_matches('.').to_owned())
    }

    fn subject(&self) -> Subject {
        Subject::of(&self.evaluation.queue, self.row, &self.record)
    }

    /// Whether this is still the item that was closed, and not another item that has its key now.
    fn is_item_of(&self, closure: &BareClosure) -> bool {
        self.id_in(&self.record) == self.id_in(&closure.entry.record())
            && self.subject().identity.occasion.is_same(closure.entry.subject.identity.occasion)
    }

    fn id_in(&self, record: &Record) -> Option<String> {
        self.evaluation.queue.role_text(record, Role::Id).as_deref().and_then(canonical).map(String::from)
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
