//! `cutline push`: writes a store's closures, dismissals and reopenings to their console.

use std::path::{Path, PathBuf};

use cutline_connect::consoles::{Push, PushEvent, Report, Since};
use cutline_engine::dataset::PolicyFile;
use cutline_engine::explain::format::{count, counted, inert, shortened};
use cutline_engine::explain::live;
use cutline_engine::store::{Change, PushOutcome, Pushed, Store};
use eyre::{OptionExt, Result};
use jiff::Timestamp;
use serde_json::json;

use super::{Answer, console, pull};

#[derive(clap::Args)]
#[command(
    after_help = "Each item is read again first, and left alone if it is no longer open, a later run has escalated it,
or the logged policy or the given one no longer closes it. A closed item that a later run escalates is reopened.
To take a closure back, reopen it with `cutline audit --reopen ID` and push again.
Under a stop, only reopenings and people's dismissals are written.
Exit status: 0 done, 1 some failed or wait behind the cap or a stop, 2 the push broke off.

Examples:
  cutline push github.toml --store live.cutline
  cutline push github.toml --store live.cutline --yes --max 500"
)]
pub struct Args {
    /// The file that describes the console
    #[arg(value_name = "SOURCE.toml")]
    source: PathBuf,
    /// Where the closures are [default: the policy's, or the source's file name plus .cutline]
    #[arg(long, value_name = "PATH")]
    store: Option<PathBuf>,
    /// The policy in force, which may name the store. It must close an item too, as must the one that logged it
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    /// For a model that looks at other items too: how far back to pull them [default: all]
    #[arg(long, value_name = "WHEN", value_parser = pull::since)]
    since: Option<Since>,
    /// The present, such as 2026-08-06T17:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    /// List what earlier pushes did, and call nobody
    #[arg(long, conflicts_with = "yes")]
    log: bool,
    /// Print a line of JSON for each item
    #[arg(long)]
    json: bool,
}

/// The options that `push` and `run` share.
#[derive(Clone, Copy, clap::Args)]
pub struct Writing {
    /// Write to the console. Without this, only tell what would be written
    #[arg(long)]
    pub yes: bool,
    /// The most items to write at a time
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    pub max: u64,
}

pub fn run(args: Args) -> Result<Answer> {
    let mut source = pull::open(&args.source)?;
    let policy = args.policy.as_deref().map(PolicyFile::read).transpose()?;
    let mut request = policy.clone().unwrap_or_default();
    request.store = args.store.clone().or(request.store);
    let store = if args.writing.yes {
        request.join_store_of_source(source.path())?
    } else {
        request.store_of_source(source.path())
    };
    if args.log {
        return list_log(&store, &source.stamp, args.json);
    }
    let Writing { yes, max } = args.writing;
    let push = Push { writes: yes, closes: true, policy, cap: max, since: args.since, now: args.now };
    let mut pulling = None;
    let mut progress = console::ProgressMeter::start();
    let report = push.run(&mut source, &store, &mut |event| match event {
        PushEvent::Pulling(tally) => pulling.get_or_insert_with(pull::progress)(tally),
        PushEvent::Step { pushed, done, of } => {
            pulling = None;
            progress.show_beside_output(Some(done as f64 / of as f64), || format!("{} pushed", count(done as u64)));
            // The store has the record, so a reader that has left is no reason to stop halfway.
            _ = console::print(&line(pushed, yes, args.json));
        }
    })?;
    drop(progress);
    summarise(&report, &source.stamp, args.writing);
    if report.held_back > 0 {
        console::say(&format!("Held back {}.", counted(report.held_back, "closure")));
        let stop = Store::open(&store)?.map(|store| store.stop_in_force(args.now.unwrap_or_else(Timestamp::now)));
        console::say(&stop.transpose()?.flatten().as_ref().map(live::stopped).unwrap_or_default());
    }
    conclude(report, args.writing)
}

/// Says what is left to do, and gives the exit status.
pub fn conclude(report: Report, writing: Writing) -> Result<Answer> {
    if report.left > 0 && report.stopped_by.is_none() {
        let left = count(report.left);
        console::say(&format!(
            "{left} more wait behind the cap of {}; push again, or raise --max.",
            count(writing.max)
        ));
    }
    match report.stopped_by {
        Some(error) => Err(error.wrap_err("the push stopped, and the next goes on from here")),
        None if report.failed > 0 || report.held_back > 0 || writing.yes && report.left > 0 => Ok(Answer::No),
        None => Ok(Answer::Done),
    }
}

/// One item's line. `is_real` is false in a trial run, which says what it would write.
fn line(pushed: &Pushed, is_real: bool, as_json: bool) -> String {
    if as_json { json_line(pushed, is_real) } else { text_line(pushed, is_real) }
}

fn json_line(pushed: &Pushed, is_real: bool) -> String {
    let is_due = pushed.outcome == PushOutcome::Written && !is_real;
    let line = json!({
        "id": pushed.id,
        "key": pushed.key,
        "title": pushed.title,
        "change": pushed.change.name(),
        "dismissal": pushed.order.is_dismissal(),
        "outcome": if is_due { "due" } else { pushed.outcome.name() },
        "why": Some(&pushed.why).filter(|why| !why.is_empty()),
        "who": pushed.stamp.who,
        "at": pushed.stamp.at.to_string(),
    });
    format!("{line}\n")
}

fn text_line(pushed: &Pushed, is_real: bool) -> String {
    let Pushed { id, title, change, outcome, why, .. } = pushed;
    let is_dismissal = pushed.order.is_dismissal();
    let word = match (outcome, change, is_real) {
        (PushOutcome::Written, Change::Close, true) if is_dismissal => "dismissed",
        (PushOutcome::Written, Change::Close, false) if is_dismissal => "would dismiss",
        (PushOutcome::Begun, Change::Close, _) if is_dismissal => "dismissing",
        (PushOutcome::Written, Change::Close, true) => "closed",
        (PushOutcome::Written, Change::Reopen, true) => "reopened",
        (PushOutcome::Written, Change::Close, false) => "would close",
        (PushOutcome::Written, Change::Reopen, false) => "would reopen",
        (PushOutcome::Skipped, _, false) => "would skip",
        (PushOutcome::Begun, Change::Close, _) => "closing",
        (PushOutcome::Begun, Change::Reopen, _) => "reopening",
        _ => outcome.name(),
    };
    let title = shortened(title.as_deref().unwrap_or_default(), 60);
    let why = if why.is_empty() { String::new() } else { format!(": {why}") };
    format!("{}\n", inert(format!("{word:<14}{id}  {title}{why}").trim_end()))
}

/// A source's stamp, as a message names it.
fn source_name(stamp: &str) -> String {
    if stamp.is_empty() { "a file that pull did not write".to_owned() } else { format!("'{stamp}'") }
}

/// Prints what the push did in all.
fn summarise(report: &Report, stamp: &str, writing: Writing) {
    for others in report.other_sources.iter().filter(|others| !others.is_empty()) {
        let others: Vec<String> = others.iter().take(5).map(|other| source_name(other)).collect();
        console::warn(format!("No closure in the store is from '{stamp}'. They are from {}.", others.join(", ")));
    }
    if report.overruled > 0 {
        console::say(&format!("Left out {} that a later run escalated.", counted(report.overruled, "closure")));
    }
    let mut closed = count(report.closed);
    if report.dismissed > 0 {
        closed += &format!(", {} {}", if writing.yes { "dismissed" } else { "dismiss" }, count(report.dismissed));
    }
    let reopened = count(report.reopened);
    let skipped = count(report.skipped);
    let failed = if report.failed > 0 {
        format!(" {} failed, to be tried again next time.", count(report.failed))
    } else {
        String::new()
    };
    console::say(&match writing.yes {
        true => format!("Closed {closed}, reopened {reopened} and skipped {skipped}.{failed}"),
        false => format!(
            "Would close {closed}, reopen {reopened} and skip {skipped}.{failed} Nothing was written; add --yes to write."
        ),
    });
}

/// Prints what earlier pushes to this source did.
fn list_log(store: &Path, source: &str, as_json: bool) -> Result<Answer> {
    let store =
        Store::open(store)?.ok_or_eyre(format!("there is no store at {}; name it with --store", store.display()))?;
    let mut printed = Ok(());
    store.each_push(source, None, &mut |_, pushed| {
        let when = if as_json { String::new() } else { format!("{:.0}  ", pushed.stamp.at) };
        if printed.is_ok() {
            printed = console::print(&(when + &line(&pushed, true, as_json)));
        }
    })?;
    printed.map(|()| Answer::Done)
}
