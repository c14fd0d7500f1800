//! Applies a policy to a pipe or a growing file, as the items come.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use cutline_core::queue::{Warning, WarningKind};
use cutline_engine::apply::{Applied, Applier, Decisions, EarlierCopies, Ending};
use cutline_engine::dataset::{Evaluation, Mode, QueueLoader, Request};
use cutline_engine::explain::format::count;
use cutline_engine::explain::live;
use cutline_read::Pace;
use cutline_read::system::signals::interruption;
use eyre::{Report, Result, bail, eyre};
use foldhash::HashSet;

use super::printing::{TOLD_BY_THE_RUN, print, say_the_rule};
use crate::cli::console;

/// How often a quiet stream looks whether it has been told to stop.
const GLANCE: Duration = Duration::from_millis(100);
/// How long items wait before the user is told why.
const PATIENCE: Duration = Duration::from_secs(2);

/// How many parts may wait for the store. As a rule, that lets deciding go on for as long as a transaction takes.
const PARTS_AHEAD: usize = 32;

pub struct StreamOptions {
    /// Keep reading at the end of the input, until interrupted.
    pub follow: bool,
    /// The share of closures to mark for a check, when it is not the policy's own.
    pub share: Option<f64>,
    /// Also return an evaluation of every item that was applied.
    pub whole: bool,
}

pub fn apply(mut request: Request, options: &StreamOptions) -> Result<(Ending, Option<Evaluation>)> {
    // The first record may be a long time coming, and a store that cannot be written should not wait for it.
    let mut applier = Applier::open(&request, options.share)?;
    if options.follow {
        applier.follow();
    }
    request.mode = Mode::Decide(Pace::Eager);
    let loader = if options.follow { QueueLoader::following(request)? } else { QueueLoader::new(request)? };
    if !options.follow && !loader.is_settled()? {
        let evaluation = read_to_the_end(&loader)?;
        say_the_rule(&evaluation);
        applier.apply_whole(&evaluation, &mut print)?;
        return Ok((applier.finish()?, Some(evaluation)));
    }
    let loader = Arc::new(loader);
    if let Err(lacking) = loader.refuse_lacking_field() {
        console::warn(format!("items escalate for now: {lacking}"));
    }
    if loader.request.model.as_ref().is_some_and(|card| card.sees_only_one_batch()) {
        console::warn("The model sees only the items that arrive together, not the earlier ones.");
    }
    let stop = if options.follow { interruption()? } else { Arc::default() };
    consume(&parts(loader.clone(), options.whole), &mut applier, &stop)?;
    let ending = applier.finish()?;
    let whole = match (options.whole, stop.load(Relaxed)) {
        (false, _) => None,
        (true, false) => Some(loader.load(|_| Ok(()))?),
        (true, true) => first_rows(&loader, ending.applied.items as usize)?,
    };
    Ok((ending, whole))
}

/// What the reading thread hands to the thread that writes the store.
enum Part {
    Decided(Arc<Evaluation>, Decisions),
    /// Why items are held back.
    Waiting(String),
}

/// Reads and decides on a thread of its own, while the store is written. That thread may wait for ever on a quiet
/// pipe, so it is never joined.
fn parts(loader: Arc<QueueLoader>, is_read_again: bool) -> Receiver<Result<Part>> {
    let (sender, parts) = mpsc::sync_channel(PARTS_AHEAD);
    thread::spawn(move || {
        let ending = loader.stream(is_read_again, &mut |items| match items.map(Arc::new) {
            Ok(evaluation) => Decisions::of(&evaluation)
                .try_for_each(|decisions| send(&sender, Part::Decided(evaluation.clone(), decisions?))),
            Err(doubt) => send(&sender, Part::Waiting(doubt)),
        });
        if let Err(error) = ending {
            _ = sender.send(Err(error));
        }
    });
    parts
}

fn send(sender: &SyncSender<Result<Part>>, part: Part) -> Result<()> {
    sender.send(Ok(part)).map_err(|_| eyre!("the run has ended"))
}

/// Commits whenever the producer pauses, so a slow producer is answered at once and a fast producer in bulk.
fn consume(parts: &Receiver<Result<Part>>, applier: &mut Applier, stop: &AtomicBool) -> Result<()> {
    let mut consumer = Consumer::default();
    let mut progress = console::ProgressMeter::start();
    while !stop.load(Relaxed) {
        consumer.explain_a_long_wait();
        consumer.pass_on_news(applier);
        let Applied { items, closed, .. } = applier.applied;
        progress.show_beside_output(None, || format!("{} applied, {} closed", count(items), count(closed)));
        let part = match parts.try_recv() {
            Ok(part) => Ok(part),
            Err(_) => {
                applier.commit(&mut print)?;
                parts.recv_timeout(GLANCE)
            }
        };
        match part {
            Ok(Ok(Part::Waiting(doubt))) => _ = consumer.held.get_or_insert((Instant::now(), doubt)),
            Ok(Ok(Part::Decided(evaluation, decisions))) => consumer.take(&evaluation, decisions, applier)?,
            Ok(Err(error)) => return applier.commit(&mut print).and(Err(error)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    applier.commit(&mut print)?;
    let Some(doubts) = consumer.in_doubt else { return Ok(()) };
    let closed = count(applier.applied.closed);
    Err(doubts.wrap_err(format!("{closed} closed before the stream was in doubt, and every item since was escalated")))
}

/// What must be remembered from one batch of a stream to the next.
#[derive(Default)]
struct Consumer {
    /// Each kind of warning is given once.
    warned: HashSet<WarningKind>,
    /// Since when items have been held back, and why.
    held: Option<(Instant, String)>,
    has_seen_a_batch: bool,
    /// The store was stopped when the user was last told.
    is_stopped: bool,
    /// Once a batch is in doubt, so is the rest of the stream, although a later batch alone might not show the doubt.
    in_doubt: Option<Report>,
    earlier_copies: EarlierCopies,
}

impl Consumer {
    fn explain_a_long_wait(&mut self) {
        if let Some((since, doubt)) = &self.held
            && since.elapsed() > PATIENCE
            && self.warned.insert(WarningKind::StreamDoubt)
        {
            console::say(&format!("Waiting for the input to end, or to settle this: {doubt}."));
        }
    }

    /// A stream may never end, so a stop, its end and each warning are told as they come.
    fn pass_on_news(&mut self, applier: &mut Applier) {
        console::warn_of_each(applier.take_warnings());
        match (&applier.stop, self.is_stopped) {
            (Some(stop), false) if applier.is_followed() => console::say(&live::stopped(stop)),
            (None, true) => console::say("The policy has been resumed, and items close again."),
            _ => {}
        }
        self.is_stopped = applier.stop.is_some();
    }

    /// Stages a batch's decisions, or escalates the whole batch when the stream is in doubt.
    fn take(&mut self, evaluation: &Arc<Evaluation>, mut decisions: Decisions, applier: &mut Applier) -> Result<()> {
        self.held = None;
        console::warn_of_each(evaluation.warnings.iter().filter(|warning| self.is_news(warning)));
        if !self.has_seen_a_batch {
            self.has_seen_a_batch = true;
            say_the_rule(evaluation);
        }
        if self.in_doubt.is_none()
            && let Err(doubts) = evaluation.refuse_doubts()
        {
            console::say("Every item escalates from here on, until the doubt is settled and this is run again.");
            applier.commit(&mut print)?;
            self.in_doubt = Some(doubts);
        }
        if self.in_doubt.is_some() {
            return print(&decisions.escalated_for_doubt());
        }
        applier.stage(evaluation, self.earlier_copies.keep_open(evaluation, decisions))?;
        if applier.is_full() {
            applier.commit(&mut print)?;
        }
        Ok(())
    }

    /// That a few items have no verdict of close says nothing of the stream, so that warning is never news.
    fn is_news(&mut self, warning: &Warning) -> bool {
        warning.kind != WarningKind::NoCloseVerdict
            && !TOLD_BY_THE_RUN.contains(&warning.kind)
            && self.warned.insert(warning.kind)
    }
}

/// Reads a pipe whose first items do not settle how to decide, and says why nothing is printed if that takes long.
fn read_to_the_end(loader: &QueueLoader) -> Result<Evaluation> {
    let (reading, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            console::say(
                "Waiting for the input to end, since its first items do not settle how to decide. Use --follow to decide each as it comes.",
            );
        }
    });
    let evaluation = loader.assemble(console::read(loader)?)?;
    drop(reading);
    loader.refuse_lacking_field()?;
    console::warn_of_each(evaluation.warnings.iter().filter(|warning| !TOLD_BY_THE_RUN.contains(&warning.kind)));
    Ok(evaluation)
}

/// The stream as far as it was applied, without waiting for more of it.
fn first_rows(loader: &QueueLoader, rows: usize) -> Result<Option<Evaluation>> {
    let mut snapshot = None;
    let ending = loader.reader.load(|read| {
        if read.rows() >= rows {
            snapshot = Some(read.snapshot()?);
            bail!("that is enough");
        }
        Ok(())
    });
    loader.assemble(snapshot.map_or(ending, Ok)?).map(Some)
}
