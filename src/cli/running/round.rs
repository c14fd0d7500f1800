//! One turn of `cutline run`.
//!
//! Labels come before decisions, so that a miss which they show stops this very round. Once the pull is in, no fault
//! keeps the round from pushing reopenings and people's dismissals: it only holds back the policy's closures.

use std::path::Path;

use cutline_connect::consoles::{ConsoleSource, Lock, News, Push, PushEvent, Report};
use cutline_core::queue::{Role, Truth, WarningKind};
use cutline_engine::apply::{Applier, labels};
use cutline_engine::dataset::{Output, OutputKind, QueueLoader, Request};
use cutline_engine::explain::format::count;
use cutline_engine::store::{DecidedItem, PushOutcome, Stamp, Store};
use cutline_read::Input;
use eyre::{Result, WrapErr};

use super::ended::Ended;
use super::tally::Tally;
use super::{Args, asking};
use crate::cli::{Answer, apply, console, pull, push};

/// Warnings that a healthy pull raises: they are about measuring a labelled export, or about how small the pull is.
const ROUTINE: [WarningKind; 16] = [
    WarningKind::NoTruth,
    WarningKind::RoleLost(Role::Truth),
    WarningKind::RoleLost(Role::Reason),
    WarningKind::Flattered,
    WarningKind::RepeatedItems,
    WarningKind::RepeatedIds,
    WarningKind::UnmatchedReviews,
    WarningKind::Undated,
    WarningKind::StrayDates,
    WarningKind::UnknownDays,
    WarningKind::AsOfArrival,
    WarningKind::ExportLimit,
    WarningKind::Drift,
    WarningKind::NoCloseVerdict,
    WarningKind::SparseField,
    WarningKind::Empty,
];

pub fn run(args: &Args) -> Result<Answer> {
    let mut source = ConsoleSource::open(&args.source, console::tell_of_wait)?;
    let mut request = args.options.clone().request()?;
    let path = request.join_store_of_source(source.path())?;
    Output::guard(&path, OutputKind::Store, &request).wrap_err("--store")?;
    let mut store = request.create_store()?;
    let lock = Lock::take(&path)?;

    let mut news = source.news(&store, &request, args.since, &mut pull::progress())?;
    let stamp = Stamp::new(request.now);
    let mut faults = Vec::new();
    faults.extend(source.note_reopened_dismissals(&news, &mut store, &stamp).err());
    let labels = take_labels(&news, &request, &mut store, &stamp).unwrap_or_else(|fault| {
        faults.push(fault);
        0
    });
    let mut applier = Applier::open(&request, args.sampling.sample)?;
    // Without the labels, nobody knows whether the policy should have stopped.
    if faults.is_empty() {
        match decide(args, &mut news, &request, &mut store, &mut applier) {
            Err(fault) if fault.is::<Ended>() => return Err(fault),
            decided => faults.extend(decided.err()),
        }
    }
    let ending = applier.finish()?;

    let mut report = write(args, &lock, &mut source, &request, &path, faults.is_empty())?;
    let counts = Tally { ending: &ending, report: &report, labels }.line(args, stamp.at);
    let applied = apply::conclude(&ending, &counts);
    if !args.writing.yes {
        // The line has said that more would be written, which is no fault of a trial.
        report.left = 0;
    }
    let pushed = push::conclude(report, args.writing).unwrap_or_else(|fault| {
        faults.push(fault);
        Answer::No
    });
    let last = faults.pop();
    for fault in faults {
        console::say(&format!("error: {fault:#}"));
    }
    last.map_or(Ok(if applied == Answer::Done { pushed } else { applied }), Err)
}

/// Takes the labels that people have given in the console, and returns how many the closed items have.
fn take_labels(news: &News, request: &Request, store: &mut Store, stamp: &Stamp) -> Result<u64> {
    let Some(closed) = news.closed() else { return Ok(0) };
    let loader = QueueLoader::new(asking::before_answers(request, closed.path()));
    let loaded = loader.and_then(|loader| console::read(&loader));
    let queue = loaded.wrap_err("the labels of the closed items cannot be read, so nothing was decided")?.queue;
    labels::take_from_pull(store, &queue, stamp)?;
    Ok(queue.truth.iter().filter(|truth| **truth != Truth::Unlabelled).count() as u64)
}

/// Asks the triager if there is one, and applies the policy. A triager's failure is the error only once every item
/// has been handed on.
fn decide(args: &Args, news: &mut News, request: &Request, store: &mut Store, applier: &mut Applier) -> Result<()> {
    let mut failure = None;
    if let Some(pulled) = news.to_decide() {
        let asked = asking::ask(&args.triager, news, request, pulled.path())?;
        let queue = asked.as_ref().map_or(pulled.path(), |asked| asked.queue.path());
        let request = Request { inputs: vec![Input::Path(queue.to_owned())], ..request.clone() };
        let mut unwanted = [ROUTINE.as_slice(), &apply::TOLD_BY_THE_RUN].concat();
        if asked.is_some() {
            // Asking has named the items that got no answer.
            unwanted.push(WarningKind::Missing(Role::Confidence));
        }
        let evaluation = console::load_without(request, &unwanted)?;
        let answers = asked.as_ref().map(|asked| &asked.answers);
        let rows = news.rows_to_apply(&evaluation, store, &|row| answers.is_some_and(|own| !own.has_answer(row)))?;
        applier.apply_rows(&evaluation, &|row, _| rows[row], &mut print)?;
        failure = asked.and_then(|asked| asked.failure);
    }
    store.add_sightings(&news.dealt_with)?;
    failure.map_or(Ok(()), Err)
}

/// Once escalations reach nobody, no later round could close anything either.
fn print(escalated: &[&DecidedItem]) -> Result<()> {
    apply::print(escalated).wrap_err(Ended)
}

/// Pushes, and names only the items that failed. `closes` is false after a fault, when the policy's word is in doubt.
fn write(
    args: &Args,
    lock: &Lock,
    source: &mut ConsoleSource,
    request: &Request,
    store: &Path,
    closes: bool,
) -> Result<Report> {
    let mut policy = request.policy.is_some().then(|| request.clone());
    if let Some(policy) = &mut policy {
        // A logged item holds what the joined files added.
        policy.read_options.join.clear();
    }
    let options =
        Push { writes: args.writing.yes, closes, policy, cap: args.writing.max, since: args.since, now: request.now };
    let mut progress = console::ProgressMeter::start();
    options.run_under(lock, source, store, &mut |event| {
        let PushEvent::Step { pushed, done, of } = event else { return };
        progress.show(Some(done as f64 / of as f64), || format!("{} pushed", count(done as u64)));
        if pushed.outcome == PushOutcome::Failed {
            console::warn(format!("{} was not written, and is tried again next time: {}", pushed.id, pushed.why));
        }
    })
}
