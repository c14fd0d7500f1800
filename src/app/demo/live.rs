//! A synthetic policy in use: a healthy quarter, a new rule, a triager that breaks, and the stop.
//!
//! Only the alerts and the analysts are made up. The policy is tuned on the first month, saved, and applied pull by pull
//! with the code that `tune` and `apply` run, so the stop comes when the running test says so and not on a set date.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use cutline_engine::apply::Applier;
use cutline_engine::dataset::{Evaluation, Output, OutputKind, PolicyFile, QueueLoader, Request};
use cutline_engine::store::{Action, ChosenBy, Judgement, ReviewIndex, Search, SearchState, Stamp, Store, Subject};
use cutline_read::Input;
use eyre::{Result, ensure};
use fastrand::Rng;
use foldhash::HashSet;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::generator::pick;
use super::{Demo, DemoRequest, Emit};
use crate::tuning::tune;

pub(crate) const DEMO: Demo = Demo {
    name: "live",
    about: "a policy in use: a healthy quarter, a triager that breaks, and the stop",
    rows: 48 * DAYS,
    request: || Ok(Request::default()),
    make,
    compared_with: None,
};

/// 1 December 2025. Days are counted from then.
const START: i64 = 1_764_547_200;
/// The policy is tuned on December, and goes live on 1 January.
const FIRST_LIVE_DAY: usize = 31;
/// A rule that the policy has never seen starts to fire on 9 March.
const NEW_RULE_DAY: usize = 98;
/// On 1 May the triager starts to close real alerts as surely as benign ones.
const BREAK_DAY: usize = 151;
const DAYS: usize = 182;
/// How often the triager closes a real alert with confidence, before the break and after it.
const SURE_AND_WRONG: [f64; 2] = [0.006, 0.35];
/// The days between pulls, before the break and after it. Long pulls make the healthy months quick to open.
const PULL_DAYS: [usize; 2] = [15, 2];

/// A detection rule: its name, its title, and what an alert shows when it is benign and when it is real.
type Detector = (&'static str, &'static str, [&'static str; 2]);

#[rustfmt::skip]
const DETECTORS: [Detector; 6] = [
    ("port-scan", "Port scan from an internal address", ["212 ports, from the vulnerability scanner, in its weekly window", "1,024 ports, from a laptop that has never scanned before"]),
    ("failed-logins", "Burst of failed sign-ins", ["40 failures for one account, just after its password was rotated", "One failure each for 300 accounts, all from one address"]),
    ("impossible-travel", "Sign-ins from two distant places", ["The second address is the company's VPN exit", "The second device is new, and skipped the second factor"]),
    ("rare-domain", "DNS queries to a rarely seen domain", ["Two queries, by a browser extension's updater", "A query every 60 seconds, to a domain that is four days old"]),
    ("encoded-command", "Encoded PowerShell command", ["Started by the software deployment agent", "Started by a document viewer"]),
    ("large-upload", "Large upload to an unlisted host", ["38 GB at 02:00, like every night's off-site backup", "An archive of the shared drive, minutes after it was made"]),
];
#[rustfmt::skip]
const NEW_DETECTOR: Detector =
    ("oauth-consent", "An app was granted access to a mailbox", ["The app is on the approved list", "The app was registered yesterday, and asks for all mail"]);

struct Alert {
    day: usize,
    is_real: bool,
    /// Without the truth, which nobody knows when the alert comes.
    fields: Value,
}

impl Alert {
    fn labelled(&self) -> Value {
        let mut fields = self.fields.clone();
        fields["truth"] = if self.is_real { "real" } else { "benign" }.into();
        fields
    }
}

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    alerts(order)?.iter().try_for_each(|alert| emit(alert.labelled()))
}

fn midnight(day: usize) -> Result<Timestamp> {
    Ok(Timestamp::from_second(START + day as i64 * 86_400)?)
}

fn alerts(order: &DemoRequest) -> Result<Vec<Alert>> {
    let mut random = Rng::with_seed(order.seed);
    let mut seconds: Vec<i64> = (0..order.rows).map(|_| random.i64(0..DAYS as i64 * 86_400)).collect();
    seconds.sort_unstable();
    seconds.into_iter().enumerate().map(|(number, second)| alert(number, second, &mut random)).collect()
}

fn alert(number: usize, second: i64, random: &mut Rng) -> Result<Alert> {
    let day = (second / 86_400) as usize;
    let is_new_rule = day >= NEW_RULE_DAY && random.f64() < 0.04;
    let (rule, title, details) = if is_new_rule { NEW_DETECTOR } else { pick(&DETECTORS, random) };
    let is_real = random.f64() < 0.24;
    let is_sure_to_close = random.f64() < if is_real { SURE_AND_WRONG[usize::from(day >= BREAK_DAY)] } else { 0.85 };
    let closes = is_sure_to_close || random.f64() < 0.5;
    let confidence = if is_sure_to_close || !closes { random.u8(90..=99) } else { pick(&[60, 70], random) };
    let fields = json!({
        "id": format!("L-{}", 10_000 + number),
        "time": Timestamp::from_second(START + second)?.to_string(),
        "title": title,
        "rule": rule,
        "host": format!("{}-{:02}", pick(&["laptop", "web", "build", "db"], random), random.u8(1..=40)),
        "severity": if is_sure_to_close { pick(&["low", "medium"], random) } else { pick(&["low", "medium", "high"], random) },
        "detail": details[usize::from(is_real)],
        "verdict": if closes { "close" } else { "escalate" },
        "confidence": f64::from(confidence) / 100.0,
        "reason": if closes { "It matches routine activity" } else { "Nothing routine explains it" },
    });
    Ok(Alert { day, is_real, fields })
}

/// Makes the store in `folder`, or where `request` names one, and returns the request that opens its last pull.
pub(super) fn stage(order: &DemoRequest, folder: &Path, request: &Request) -> Result<Request> {
    let store = request.store.clone().unwrap_or_else(|| folder.join("synthetic.cutline"));
    ensure!(
        !store.exists(),
        "{} exists, and synthetic closures never go into an existing store; name a new one",
        store.display()
    );
    let alerts = alerts(order)?;
    let real = alerts.iter().filter(|alert| alert.is_real).filter_map(|alert| alert.fields["id"].as_str()).collect();
    let policy = sign_off(between(&alerts, 0, FIRST_LIVE_DAY), folder)?;
    let queue = folder.join("synthetic-live");
    let mut request =
        Request { inputs: vec![Input::Path(queue.clone())], store: Some(store), ..PolicyFile::read(&policy)? };
    let mut day = FIRST_LIVE_DAY;
    let mut is_stopped = false;
    while day < DAYS && !is_stopped {
        let end = DAYS.min(day + PULL_DAYS[usize::from(day >= BREAK_DAY)]);
        let now = midnight(end)?;
        request.now = Some(now);
        write(&queue, between(&alerts, day, end).iter().map(|alert| alert.fields.clone()))?;
        let escalated = apply(&request)?;
        // The analysts are a pull behind with the sample, so some of it always waits.
        let mut store = request.create_store()?;
        is_stopped = store.stop_in_force(now)?.is_some();
        if !is_stopped {
            review(&mut store, escalated, &real, midnight(day)?, &Stamp { who: "analyst".to_owned(), at: now })?;
        }
        day = end;
    }
    Ok(request)
}

/// The alerts from the day `from` up to the day `to`.
fn between(alerts: &[Alert], from: usize, to: usize) -> &[Alert] {
    &alerts[alerts.partition_point(|alert| alert.day < from)..alerts.partition_point(|alert| alert.day < to)]
}

fn write(path: &Path, items: impl Iterator<Item = Value>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for item in items {
        writeln!(file, "{item}")?;
    }
    Ok(file.flush()?)
}

fn load(request: Request) -> Result<Evaluation> {
    QueueLoader::new(request)?.load(|_| Ok(()))
}

/// Tunes a policy on labelled alerts, and returns the path of its file.
fn sign_off(past: &[Alert], folder: &Path) -> Result<PathBuf> {
    let queue = folder.join("synthetic-december");
    write(&queue, past.iter().map(Alert::labelled))?;
    let now = midnight(FIRST_LIVE_DAY)?;
    let request = Request { inputs: vec![Input::Path(queue)], now: Some(now), ..Request::default() };
    let path = folder.join("policy.toml");
    let output = Output::guard(&path, OutputKind::Policy, &request)?;
    let mut evaluation = load(request)?;
    ensure!(
        tune(&mut evaluation)?.best.is_some(),
        "these synthetic alerts certify no policy; give more --rows or another --seed"
    );
    PolicyFile::signed(&evaluation, &path, now)?.write(&output)?;
    Ok(path)
}

/// Runs the policy on one pull, and returns what it escalated.
fn apply(request: &Request) -> Result<Vec<Subject>> {
    let evaluation = load(request.clone())?;
    let mut applier = Applier::open(request, None)?;
    let mut escalated = Vec::new();
    applier.apply_whole(&evaluation, &mut |items| {
        escalated.extend(items.iter().map(|item| item.subject.clone()));
        Ok(())
    })?;
    applier.finish()?;
    Ok(escalated)
}

/// Labels the `escalated` items, and checks the sample of the runs up to `until`.
fn review(
    store: &mut Store,
    escalated: Vec<Subject>,
    real: &HashSet<&str>,
    until: Timestamp,
    stamp: &Stamp,
) -> Result<()> {
    let mut chosen: Vec<(ChosenBy, Subject)> =
        escalated.into_iter().map(|subject| (ChosenBy::Person, subject)).collect();
    let waiting = Search { state: Some(SearchState::Unchecked), ..Search::default() };
    store.each_closure(&waiting, &ReviewIndex::of(store)?, |closure| {
        if closure.at <= until {
            chosen.push((closure.chosen_by(), closure.entry.subject));
        }
        Ok(())
    })?;
    let mut decisions = Vec::new();
    for (chosen_by, subject) in chosen {
        let judgement = if real.contains(subject.id.as_str()) { Judgement::Real } else { Judgement::Benign };
        decisions.push((Action::Judge(judgement), chosen_by, subject));
    }
    store.decide_all(&decisions, None, stamp).map(drop)
}
