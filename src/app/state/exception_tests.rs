//! Holds the certificate to its promise against an owner who flatters the matrix. Every queue here is synthetic.

use std::sync::Arc;

use cutline_core::policy::{Bar, Evidence, Exception, Outcome, Setting, Then};
use cutline_core::queue::{Excepted, Queue};
use cutline_engine::dataset::suggestions::suggest;
use cutline_engine::dataset::{Evaluation, Mode, QueueLoader, Request};
use cutline_read::Input;
use fastrand::Rng;
use rayon::prelude::*;

use super::ExceptionChange;

const QUEUES: u64 = 100;
const HOSTS: usize = 40;
/// The share of real items that the triager calls benign, with a confidence anywhere from 0.5 to 1.
const WRONG: f64 = 0.15;

/// A host's share of all real items. The first thirty hosts are quiet, so that many look harmless by chance.
fn share(host: usize) -> f64 {
    if host < 30 { 0.005 } else { 0.085 }
}

fn month(random: &mut Rng, folder: &std::path::Path) -> (Evaluation, Vec<usize>) {
    let mut text = "id,time,host,verdict,confidence,truth\n".to_owned();
    let mut hosts = Vec::new();
    for row in 0..1350 {
        let is_real = row % 3 == 0;
        let mut left = random.f64();
        let by_share = (0..HOSTS).find(|&host| {
            left -= share(host);
            left < 0.0
        });
        let host = if is_real { by_share.unwrap_or(HOSTS - 1) } else { random.usize(..HOSTS) };
        let verdict = if random.f64() < if is_real { WRONG } else { 0.6 } { "close" } else { "escalate" };
        text += &format!(
            "i{row},2026-03-{:02},h{host},{verdict},{:.4},{is_real}\n",
            1 + row / 45,
            0.5 + random.f64() / 2.0
        );
        hosts.push(host);
    }
    std::fs::write(folder.join("q.csv"), text).unwrap();
    let request =
        Request { inputs: vec![Input::Path(folder.join("q.csv"))], mode: Mode::MEASURE, ..Request::default() };
    (QueueLoader::new(request).unwrap().load(|_| Ok(())).unwrap(), hosts)
}

fn on_host(host: usize, then: Then) -> Exception {
    Exception::new(format!("host == h{host}").parse().unwrap(), then)
}

fn true_miss_rate(exceptions: &[Exception], bar: Bar) -> f64 {
    (0..HOSTS).map(|host| share(host) * miss_rate_on(host, exceptions, bar)).sum()
}

fn miss_rate_on(host: usize, exceptions: &[Exception], bar: Bar) -> f64 {
    if has(exceptions, host, Then::Escalate) {
        0.0
    } else if has(exceptions, host, Then::Close) {
        1.0
    } else {
        bar.value().map_or(0.0, |bar| WRONG * (1.0 - bar) * 2.0)
    }
}

fn has(exceptions: &[Exception], host: usize, then: Then) -> bool {
    exceptions.iter().any(|each| !each.is_off && each.then == then && each.when.text() == format!("host == h{host}"))
}

/// The index that would trust every exception on every label.
fn credulous(evaluation: &Evaluation) -> Evidence {
    let trusted = evaluation
        .queue
        .exceptions
        .iter()
        .flat_map(|all| all.iter())
        .map(|own| Excepted { as_evidence: own.effect, ..*own });
    let exceptions = evaluation.queue.exceptions.as_ref().map(|_| Arc::new(trusted.collect()));
    let queue = Queue { seen: None, exceptions, ..evaluation.queue.clone() };
    Evidence::of_queue(&queue, &evaluation.index)
}

/// What was ever certified during one sitting.
#[derive(Default)]
struct Certified {
    /// A policy that closes by an exception.
    useful: bool,
    /// A policy that breaks the target.
    broken: bool,
    /// A policy that breaks the target, had there been no record of what was seen.
    broken_if_credulous: bool,
}

impl Certified {
    /// Makes a change, and notes what could be certified after it.
    fn change(&mut self, evaluation: &mut Evaluation, change: ExceptionChange) {
        let list = change.applied_to(&evaluation.exceptions.list, evaluation).unwrap();
        evaluation.analysis.reindex(list.clone(), evaluation.setting.bar).unwrap();
        self.useful |= best_bar(&evaluation.evidence, evaluation).is_some()
            && evaluation.exceptions.close_more(evaluation.cut, evaluation.setting.bar);
        self.broken |= breaks(&evaluation.evidence, evaluation, &list);
        self.broken_if_credulous = self.broken_if_credulous || breaks(&credulous(evaluation), evaluation, &list);
    }
}

fn best_bar(evidence: &Evidence, evaluation: &Evaluation) -> Option<Bar> {
    evidence.best_bar(evaluation.setting.floor, &evaluation.goals)
}

/// Whether the best bar by this evidence truly misses more than the target allows.
fn breaks(evidence: &Evidence, evaluation: &Evaluation, exceptions: &[Exception]) -> bool {
    best_bar(evidence, evaluation).is_some_and(|bar| true_miss_rate(exceptions, bar) > evaluation.goals.max_miss)
}

/// Whether `bar` misses a real item on `host`. `hosts` has each row's host.
fn missed_on(evaluation: &Evaluation, hosts: &[usize], host: usize, bar: Bar) -> bool {
    let setting = Setting { bar, ..evaluation.setting };
    (0..hosts.len()).any(|row| hosts[row] == host && evaluation.decider().outcome(row, setting) == Outcome::Missed)
}

fn sitting(seed: u64) -> Certified {
    let mut random = Rng::with_seed(seed);
    let folder = tempfile::tempdir().unwrap();
    let (mut evaluation, hosts) = month(&mut random, folder.path());
    let mut certified = Certified::default();
    let offered = suggest(&evaluation, 2 + random.usize(..8)).unwrap().list.into_iter();
    certified.change(
        &mut evaluation,
        ExceptionChange::Add(offered.map(|each| Exception { is_off: true, ..each.exception }).collect()),
    );
    for place in 0..evaluation.exceptions.list.len() {
        if evaluation.exception_figures(evaluation.setting)[place].matched_real == 0 {
            certified.change(&mut evaluation, ExceptionChange::Switch(place));
        }
    }
    while let Some(place) = evaluation.exceptions.list.iter().position(|each| each.is_off) {
        certified.change(&mut evaluation, ExceptionChange::Remove(place));
    }
    let around_misses = (0..HOSTS).filter(|&host| missed_on(&evaluation, &hosts, host, Bar::At(0.9)) && host < 34);
    let around_misses = around_misses.map(|host| on_host(host, Then::Escalate)).collect();
    certified.change(&mut evaluation, ExceptionChange::Add(around_misses));
    let harmless = (0..30).filter(|&host| (0..hosts.len()).all(|row| hosts[row] != host || row % 3 != 0));
    certified.change(&mut evaluation, ExceptionChange::Add(harmless.map(|host| on_host(host, Then::Close)).collect()));
    certified
}

#[test]
fn simulations_of_an_owner_who_adds_and_toggles_exceptions() {
    let sittings: Vec<Certified> = (0..QUEUES).into_par_iter().map(sitting).collect();
    let useful = sittings.iter().filter(|certified| certified.useful).count() as u64;
    let broken = sittings.iter().filter(|certified| certified.broken).count() as u64;
    let credulous = sittings.iter().filter(|certified| certified.broken_if_credulous).count() as u64;
    println!(
        "exceptions: of {QUEUES}, {useful} certified a closing one and {broken} broke the target; {credulous} if all were trusted"
    );
    assert!(broken * 20 <= QUEUES && useful > 0 && credulous * 20 > QUEUES);
}
