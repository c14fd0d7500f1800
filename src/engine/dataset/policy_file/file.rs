//! A policy as a TOML file: everything needed to decide the next export the same way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::{Bar, Cut, Exception, Goals, PolicyScope, Shares};
use cutline_core::queue::{Doubt, Role, Seen};
use cutline_read::Input;
use cutline_score as score;
use cutline_score::Scorecard;
use eyre::{Result, WrapErr, bail, ensure, eyre};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::exception::{WrittenBar, WrittenException};
use super::signing;
use super::sparse_fields::filled_shares;
use crate::dataset::Analysis;
use crate::dataset::request::score_span::ScoreSpan;
use crate::dataset::request::{BurstFields, FilledShares, SavedPolicy, SavedRule};
use crate::dataset::{Evaluation, Inference, OtherTriagers, Request, load_model};
use crate::store::{Signature, Stamp};

/// The version that is written, and the newest that is read. Version 1 has a subset of its keys.
const VERSION: u32 = 2;

/// A policy as it is written. Each field is a TOML key, and an unknown key is refused, since it may be a misspelt rule.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyFile {
    version: Option<u32>,
    cut: Option<Cut>,
    bar: Option<WrittenBar>,
    floor: Option<String>,
    max_miss: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    max_miss_edited: bool,
    /// The share of closures that is marked for a person to check.
    sample: Option<f64>,
    budget: Option<f64>,
    minutes: Option<f64>,
    /// The days that an export covers, for exports without times.
    days: Option<std::num::NonZeroU32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    labels_random: bool,
    tz: Option<String>,
    /// Relative to the policy file.
    pub(super) store: Option<PathBuf>,
    /// Nobody named the store, so each queue that the policy decides gets a link to it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) link_queues: bool,
    /// A built-in model's name, or a file relative to the policy file.
    model: Option<String>,
    label_delay: Option<String>,
    /// The labelled items from before the queue, relative to the policy file. `-` is standard input.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    history: Vec<PathBuf>,
    /// Fields that decide and came from `--join`. Each export has a joined file of its own, so only the fields are
    /// recorded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    joined: Vec<String>,
    /// A whole model file, so that later edits to that file cannot change a signed-off policy.
    model_text: Option<String>,
    /// The doubts whose guess was confirmed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    accept: BTreeSet<Doubt>,
    /// Where the scores lay that the bar was chosen on, so that an export on another scale is noticed.
    scores: Option<ScoreSpan>,
    /// The fields that decide and that only some items had, each with the share that did.
    #[serde(skip_serializing_if = "FilledShares::is_empty")]
    sparse: FilledShares,
    /// The rules and the triager that the policy has seen. An item with any other stays open.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    scope: BTreeMap<String, BTreeSet<String>>,
    /// The fields in which real items came in bursts, each with the values that are too common to make one.
    #[serde(skip_serializing_if = "BurstFields::is_empty")]
    bursts: BurstFields,
    chosen_on: Option<ChosenOn>,
    mapping: Mapping,
    /// How to read each other triager that must close an item too. Each export has files of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    agree_with: Vec<Mapping>,
    #[serde(rename = "exception", skip_serializing_if = "Vec::is_empty")]
    exceptions: Vec<WrittenException>,
    /// The labelled items that exceptions were made in view of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    seen: Vec<Seen>,
}

/// The data that a policy was chosen on, for whoever reads the file. No decision rests on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ChosenOn {
    files: Vec<String>,
    items: u64,
    first_day: Option<String>,
    last_day: Option<String>,
    incidents: u64,
    missed: u64,
    upper_bound: f64,
    verdict: Option<String>,
    certified: bool,
    /// How many candidates were compared on these items, and so share the certificate's chance of error.
    candidates: Option<std::num::NonZeroU32>,
    /// `apply` warns when a run is far from this share or the next.
    closed_share: Option<f64>,
    unscored_share: Option<f64>,
    /// Stands in for the labels of escalations while those are late.
    incidents_per_escalation: Option<f64>,
    /// The policy's `sample` may be raised, but under this it weakens the stop, and voids the sign-off.
    least_sample: Option<f64>,
    saved: Option<String>,
    saved_by: Option<String>,
    /// A hash of what decided when the policy was saved. A policy that no longer has it runs as not certified.
    hash: Option<String>,
}

impl ChosenOn {
    fn of(evaluation: &Evaluation, now: Timestamp) -> ChosenOn {
        let figures = evaluation.figures();
        let span = evaluation.calendar.as_ref().map(|calendar| calendar.span());
        let shares = Shares::of(&evaluation.queue, &figures.counts);
        let certificate = evaluation.certificate();
        ChosenOn {
            files: evaluation.files(),
            items: figures.counts.total(),
            first_day: span.map(|span| span.0.to_string()),
            last_day: span.map(|span| span.1.to_string()),
            incidents: certificate.incidents(),
            missed: certificate.missed(),
            upper_bound: (certificate.upper_bound() * 1e6).ceil() / 1e6,
            verdict: Some(certificate.verdict.name().to_owned()),
            certified: certificate.is_certified(),
            candidates: std::num::NonZeroU32::new(evaluation.goals.candidates).filter(|count| count.get() > 1),
            closed_share: shares.map(|shares| (shares.closed * 1e4).round() / 1e4),
            unscored_share: shares.map(|shares| (shares.unscored * 1e4).round() / 1e4),
            incidents_per_escalation: signing::incidents_per_escalation(evaluation),
            least_sample: None,
            saved: Some(format!("{now:.0}")),
            saved_by: Some(Stamp::new(Some(now)).who),
            hash: None,
        }
    }
}

/// The accepted doubts that a later export could raise again.
fn lasting_answers(evaluation: &Evaluation) -> BTreeSet<Doubt> {
    let mut answers = evaluation.request.accepted.clone();
    answers.retain(|doubt| doubt.has_lasting_answer());
    // The mapping names the severity's field, which leaves nothing to ask.
    if evaluation.queue.severity.is_some() {
        answers.remove(&Doubt::Severity);
    }
    answers
}

impl PolicyFile {
    /// The rule in force and how the queue was read. It says nothing of when, so equal policies give equal text.
    pub fn of(evaluation: &Evaluation) -> PolicyFile {
        let Evaluation { analysis: Analysis { request, cut, .. }, goals, setting } = evaluation;
        let card = evaluation.model.as_ref().map(|model| &model.card);
        let built_in = card.filter(|card| is_built_in(card));
        // A learned model holds all that it took from the history.
        let is_learned = card.is_some_and(|card| card.is_made_by_fitting());
        let history = if is_learned { Vec::new() } else { request.history.iter().map(absolute_path).collect() };
        let joined = evaluation.joined_fields_that_decide();
        let exceptions: Vec<WrittenException> = evaluation.exceptions.list.iter().map(without_seen).collect();
        let agree_with: Vec<Mapping> =
            evaluation.agreeing().iter().skip(1).map(|other| other.mapping.clone()).collect();
        PolicyFile {
            version: Some(VERSION),
            agree_with,
            history,
            joined,
            exceptions,
            seen: Vec::new(),
            cut: Some(*cut).filter(|cut| *cut != Cut::Nothing),
            bar: match setting.bar {
                Bar::None => Some(WrittenBar::of(Bar::None)),
                Bar::At(value) => cut.has_number().then_some(WrittenBar::Number(value)),
            },
            floor: Some(setting.floor.name(&evaluation.queue.scale).to_owned()),
            max_miss: Some(goals.max_miss),
            max_miss_edited: goals.max_miss_edited,
            sample: None,
            budget: goals.budget,
            minutes: Some(goals.minutes),
            // The next export's own times say better how long it is.
            days: goals.days.filter(|_| evaluation.calendar.is_none()).and_then(std::num::NonZeroU32::new),
            labels_random: goals.labels_random,
            tz: request.zone.iana_name().map(String::from),
            store: None,
            link_queues: false,
            model: built_in.map(|card| card.name.clone()),
            label_delay: request.label_delay.map(|delay| format!("{delay:#}")),
            model_text: card.filter(|_| built_in.is_none()).map(|card| card.text.clone()),
            accept: lasting_answers(evaluation),
            scores: None,
            sparse: FilledShares::new(),
            scope: request.scope.as_ref().map(|scope| scope.0.clone()).unwrap_or_default(),
            bursts: BurstFields::new(),
            chosen_on: None,
            mapping: evaluation.mapping.clone(),
        }
    }

    /// A policy that only says how to read a file.
    pub fn of_mapping(mapping: Mapping) -> PolicyFile {
        PolicyFile { version: Some(VERSION), mapping, ..PolicyFile::default() }
    }

    /// [`PolicyFile::of`], with the data that it was chosen on, ready to be saved at `path`.
    pub fn signed(evaluation: &Evaluation, path: &Path, now: Timestamp) -> Result<PolicyFile> {
        evaluation.refuse_doubts().wrap_err("the policy was not saved")?;
        let chosen_on = ChosenOn::of(evaluation, now);
        let mut file = PolicyFile::of(evaluation);
        if evaluation.cuts_given_score() {
            file.scores = evaluation.span_to_save();
        }
        file.sample = Some(evaluation.price().share);
        file.scope = signing::scope(evaluation)?.0;
        file.bursts = signing::burst_fields(evaluation)?;
        file.sparse = filled_shares(evaluation, file.scope.contains_key(PolicyScope::RULE))?;
        file.exceptions =
            evaluation.exceptions.list.iter().map(|each| WrittenException::of(each, &mut file.seen)).collect();
        for past in file.history.iter_mut().filter(|past| past.is_absolute()) {
            *past = relative_to(path, past).unwrap_or(past.clone());
        }
        let Request { store, shared_store, .. } = &*evaluation.request;
        file.store = store.as_ref().or(shared_store.as_ref()).and_then(|store| relative_to(path, store));
        file.link_queues = store.is_none() && shared_store.is_some();
        let chosen_on = ChosenOn { least_sample: file.sample, ..chosen_on };
        file.chosen_on = Some(chosen_on.clone());
        let hash = signing::hash_of(&file.to_toml()?.parse()?);
        file.chosen_on = Some(ChosenOn { hash: Some(hash), ..chosen_on });
        Ok(file)
    }

    pub fn to_toml(&self) -> Result<String> {
        Ok(format!("# A cutline policy. Use it with --policy; flags win over it.\n{}", toml::to_string_pretty(self)?))
    }

    /// The request that the policy at `path` makes. It has no inputs yet.
    pub fn read(path: &Path) -> Result<Request> {
        let name = path.display();
        let text = std::fs::read_to_string(path).wrap_err_with(|| format!("cannot read {name}"))?;
        PolicyFile::parse(&text, path)
    }

    /// `path` names the policy in messages, and the files that the policy names are relative to that path.
    pub fn parse(text: &str, path: &Path) -> Result<Request> {
        let name = path.display();
        // A text that is no TOML is refused below, with its line.
        let table = text.parse::<toml::Table>().unwrap_or_default();
        let version = table.get("version").and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|&version| !(1..=i64::from(VERSION)).contains(&version)) {
            bail!(
                "{name} is a version {version} policy, and this cutline reads up to version {VERSION}; upgrade cutline"
            );
        }
        let file: PolicyFile =
            toml::from_str(text).map_err(|error| eyre!("{name}: {}", error.to_string().trim_end()))?;
        file.into_request(path, signing::hash_of(&table)).wrap_err_with(|| name.to_string())
    }

    fn goals(&self) -> Result<Goals> {
        let defaults = Goals::default();
        let goals = Goals {
            minutes: self.minutes.unwrap_or(defaults.minutes),
            budget: self.budget,
            days: self.days.map(u32::from),
            max_miss: self.max_miss.unwrap_or(defaults.max_miss),
            max_miss_edited: self.max_miss_edited,
            labels_random: self.labels_random,
            candidates: self.chosen_on.as_ref().and_then(|on| on.candidates).map_or(1, u32::from),
        };
        ensure!(goals.max_miss > 0.0 && goals.max_miss < 1.0, "max_miss is a share between 0 and 1, such as 0.05");
        ensure!(
            [goals.minutes, goals.budget.unwrap_or(0.0)].iter().all(|n| n.is_finite() && *n >= 0.0),
            "minutes and budget are numbers from 0 up"
        );
        Ok(goals)
    }

    /// The whole text of a model wins over a name. `path` is the policy's own.
    fn model(&self, path: &Path) -> Result<Option<Scorecard>> {
        let model = match (&self.model_text, &self.model) {
            (Some(text), _) => Scorecard::parse(text, "model_text"),
            (None, Some(name)) => {
                score::built_in(name).unwrap_or_else(|| load_model(&beside(path, name.as_ref()).to_string_lossy()))
            }
            (None, None) => return Ok(None),
        };
        model.map(Some)
    }

    /// Whether a later export must have the field that the mapping gives this role.
    fn needs(&self, role: Role) -> bool {
        match role {
            // A reopened item is known by its id.
            Role::Id | Role::Verdict | Role::Group | Role::Weight => true,
            Role::Severity => self.floor.as_deref() != Some("off"),
            Role::Confidence => self.cut.is_none_or(|cut| cut == Cut::Confidence),
            Role::Score => self.cut != Some(Cut::Confidence),
            Role::Rule => self.scope.contains_key(PolicyScope::RULE),
            Role::Title | Role::Time | Role::Truth | Role::Reason => false,
        }
    }

    /// What the file's claim to a certificate is worth, when what decides in it has this `hash`.
    fn signature(&self, hash: &str) -> Signature {
        let least_sample = self.chosen_on.as_ref().and_then(|on| on.least_sample);
        match self.chosen_on.as_ref().filter(|on| on.certified).map(|on| (on.hash.as_deref(), &on.saved_by)) {
            None => Signature::Uncertified,
            Some((Some(signed), _)) if signed == hash && self.sample >= least_sample => Signature::Certified,
            Some((None, None)) => Signature::Unverified,
            Some(_) => Signature::Edited,
        }
    }

    fn check_what_a_run_needs(&self) -> Result<()> {
        ensure!(
            self.sample.is_none_or(|share| (0.0..=1.0).contains(&share)),
            "sample is a share from 0 to 1, such as 0.05"
        );
        let rate = self.chosen_on.as_ref().and_then(|on| on.incidents_per_escalation);
        ensure!(rate.is_none_or(|rate| (0.0..=1.0).contains(&rate)), "incidents_per_escalation is a share from 0 to 1");
        if let Some(name) = self.scope.keys().find(|name| !PolicyScope::NAMES.contains(&name.as_str())) {
            bail!("'{name}' is no part of a scope; the parts are {}", PolicyScope::NAMES.join(", "));
        }
        Ok(())
    }

    /// `hash` is that of what decides in the file.
    fn into_request(self, path: &Path, hash: String) -> Result<Request> {
        self.check_what_a_run_needs()?;
        let signature = self.signature(&hash);
        let chosen_on = self.chosen_on.clone().unwrap_or_default();
        let goals = self.goals()?;
        let store = self.store.as_deref().map(|store| beside(path, store));
        let model = self.model(path)?;
        let required = self.mapping.fields.keys().copied().filter(|&role| self.needs(role)).collect();
        let records: Vec<Arc<Seen>> = self.seen.into_iter().map(Arc::new).collect();
        let exceptions =
            self.exceptions.into_iter().map(|written| written.read(&records)).collect::<Result<Vec<_>>>()?;
        let sets_a_rule = self.cut.is_some() || self.bar.is_some() || self.floor.is_some() || model.is_some();
        let is_pinned = self.cut.is_some() && (model.is_some() || !self.mapping.fields.is_empty());
        let mut accepted = self.accept;
        // A saved policy's floor is also off when the queue had no severity, but a person who writes that means it.
        if !self.mapping.resolved && self.floor.as_deref() == Some("off") {
            accepted.insert(Doubt::Severity);
        }
        let mut request = Request {
            policy_sets_no_rule: !sets_a_rule && exceptions.is_empty(),
            accepted,
            score_span: self.scores,
            sparse_fields: self.sparse,
            required,
            inference: if is_pinned { Inference::Pinned } else { Inference::Allowed },
            policy: Some(path.to_owned()),
            scope: (!self.scope.is_empty()).then(|| Arc::new(PolicyScope(self.scope))),
            model: model.map(Arc::new),
            cut: self.cut,
            bar: self.bar.map(WrittenBar::read).transpose()?,
            exceptions: Arc::new(exceptions),
            floor: self.floor,
            goals,
            zone: self.tz.as_deref().map_or(Ok(TimeZone::UTC), TimeZone::get)?,
            label_delay: self.label_delay.map(|delay| delay.parse()).transpose().wrap_err("label_delay")?,
            store: store.clone().filter(|_| !self.link_queues),
            shared_store: store.filter(|_| self.link_queues),
            history: self
                .history
                .iter()
                .map(|past| if past == Path::new("-") { Input::Stdin } else { Input::Path(beside(path, past)) })
                .collect(),
            joined: self.joined,
            others: OtherTriagers {
                files: Vec::new(),
                must_agree: !self.agree_with.is_empty(),
                mappings: self.agree_with,
            },
            compared_until: chosen_on.last_day.and_then(|day| day.parse().ok()),
            expected: chosen_on
                .closed_share
                .zip(chosen_on.unscored_share)
                .map(|(closed, unscored)| Shares { closed, unscored }),
            ..Request::default()
        };
        request.read_options.mapping = self.mapping;
        request.saved = Some(Arc::new(SavedPolicy {
            signature,
            hash,
            saved_by: chosen_on.saved_by,
            saved_at: chosen_on.saved.and_then(|saved| saved.parse().ok()),
            share: self.sample,
            incidents_per_escalation: chosen_on.incidents_per_escalation,
            bursts: self.bursts,
            rule: rule_of(&request),
        }));
        Ok(request)
    }
}

fn rule_of(request: &Request) -> SavedRule {
    SavedRule {
        cut: request.cut,
        bar: request.bar,
        floor: request.floor.clone(),
        max_miss: request.goals.max_miss,
        model: request.model.clone(),
        exceptions: request.exceptions.clone(),
        mapping: request.read_options.mapping.clone(),
        others: request.others.mappings.len(),
    }
}

/// Whether the model is a built-in one, unchanged, so that its name stands for it.
fn is_built_in(card: &Scorecard) -> bool {
    score::built_in(&card.name).and_then(Result::ok).is_some_and(|own| own.text == card.text)
}

/// An exception without the record of what it has seen, which differs from one queue to the next.
fn without_seen(exception: &Exception) -> WrittenException {
    WrittenException::of(&Exception { seen: None, ..exception.clone() }, &mut Vec::new())
}

fn absolute_path(input: &Input) -> PathBuf {
    match input {
        Input::Path(path) => std::path::absolute(path).unwrap_or_else(|_| path.clone()),
        Input::Stdin => PathBuf::from("-"),
    }
}

/// How the policy at `policy` names another file: by a relative path within its own folder, and else by an absolute one.
pub(super) fn relative_to(policy: &Path, other: &Path) -> Option<PathBuf> {
    let other = std::path::absolute(other).ok()?;
    let policy = std::path::absolute(policy).ok()?;
    Some(other.strip_prefix(policy.parent()?).unwrap_or(&other).to_owned())
}

/// The file that the policy at `policy` means by `other`.
fn beside(policy: &Path, other: &Path) -> PathBuf {
    policy.parent().unwrap_or(policy).join(other)
}
