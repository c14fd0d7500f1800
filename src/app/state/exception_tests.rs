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

/// Of all real items. The first thirty hosts are quiet, so that many look harmless by chance.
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
    let has = |host: usize, then: Then| {
        exceptions
            .iter()
            .any(|each| !each.is_off && each.then == then && each.when.text() == format!("host == h{host}"))
    };
    let missed = |host: usize| match () {
        () if has(host, Then::Escalate) => 0.0,
        () if has(host, Then::Close) => 1.0,
        () => bar.value().map_or(0.0, |bar| WRONG * (1.0 - bar) * 2.0),
    };
    (0..HOSTS).map(|host| share(host) * missed(host)).sum()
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

/// Whether a policy was ever certified that closes by an exception, that breaks the target, and that would have
/// broken it without the record of what was seen.
fn sitting(seed: u64) -> [bool; 3] {
    let mut random = Rng::with_seed(seed);
    let folder = tempfile::tempdir().unwrap();
    let (mut evaluation, hosts) = month(&mut random, folder.path());
    let mut outcome = [false; 3];
    let mut change = |evaluation: &mut Evaluation, change: ExceptionChange| {
        let list = change.applied_to(&evaluation.exceptions.list, evaluation).unwrap();
        evaluation.analysis.reindex(list.clone(), evaluation.setting.bar).unwrap();
        let best = |evidence: &Evidence| evidence.best_bar(evaluation.setting.floor, &evaluation.goals);
        let breaks = |evidence: &Evidence| {
            best(evidence).is_some_and(|bar| true_miss_rate(&list, bar) > evaluation.goals.max_miss)
        };
        outcome[0] |= best(&evaluation.evidence).is_some()
            && evaluation.exceptions.close_more(evaluation.cut, evaluation.setting.bar);
        outcome[1] |= breaks(&evaluation.evidence);
        outcome[2] = outcome[2] || breaks(&credulous(evaluation));
    };
    let missed_on = |evaluation: &Evaluation, host: usize, bar: Bar| {
        let is_missed =
            |row| evaluation.decider().outcome(row, Setting { bar, ..evaluation.setting }) == Outcome::Missed;
        (0..hosts.len()).any(|row| hosts[row] == host && is_missed(row))
    };
    let offered = suggest(&evaluation, 2 + random.usize(..8)).unwrap().list.into_iter();
    change(
        &mut evaluation,
        ExceptionChange::Add(offered.map(|each| Exception { is_off: true, ..each.exception }).collect()),
    );
    for place in 0..evaluation.exceptions.list.len() {
        if evaluation.exception_figures(evaluation.setting)[place].matched_real == 0 {
            change(&mut evaluation, ExceptionChange::Switch(place));
        }
    }
    while let Some(place) = evaluation.exceptions.list.iter().position(|each| each.is_off) {
        change(&mut evaluation, ExceptionChange::Remove(place));
    }
    let around_misses = (0..HOSTS).filter(|&host| missed_on(&evaluation, host, Bar::At(0.9)) && host < 34);
    let around_misses = around_misses.map(|host| on_host(host, Then::Escalate)).collect();
    change(&mut evaluation, ExceptionChange::Add(around_misses));
    let harmless = (0..30).filter(|&host| (0..hosts.len()).all(|row| hosts[row] != host || row % 3 != 0));
    change(&mut evaluation, ExceptionChange::Add(harmless.map(|host| on_host(host, Then::Close)).collect()));
    outcome
}

#[test]
fn simulations_of_an_owner_who_adds_and_toggles_exceptions() {
    let outcomes: Vec<[bool; 3]> = (0..QUEUES).into_par_iter().map(sitting).collect();
    let [useful, broken, credulous] =
        [0, 1, 2].map(|place| outcomes.iter().filter(|outcome| outcome[place]).count() as u64);
    println!(
        "exceptions: of {QUEUES}, {useful} certified a closing one and {broken} broke the target; {credulous} if all were trusted"
    );
    assert!(broken * 20 <= QUEUES && useful > 0 && credulous * 20 > QUEUES);
}
