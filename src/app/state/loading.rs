//! Reading the queue on a thread: the first rows at once, then the whole, and again when the way to read it changes.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cutline_core::queue::WarningKind;
use cutline_engine::dataset::{Evaluation, QueueLoader, Request};
use cutline_read::{MappingQuestion, Source};
use eyre::{Report, Result, bail, ensure};

use super::command::LoadReason;
use super::event::Event;
use super::jobs::{Inbox, Lane};
use super::outbox::Outbox;
use super::revision::{Revision, Topic};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// How much of the queue is in.
#[derive(Clone, Copy, PartialEq)]
pub enum LoadProgress {
    Reading {
        rows: usize,
        share: Option<f64>,
    },
    /// All that a pipe or a growing file has given is in.
    Waiting,
    Done,
    Failed,
}

/// A queue, or as much of it as has been read.
pub struct Delivery {
    pub evaluation: Box<Evaluation>,
    /// Why the queue was read. `None` until the queue is whole.
    pub(crate) finishes: Option<LoadReason>,
    /// This delivery takes the place of a queue that was not whole.
    pub(crate) follows_part: bool,
}

/// What a load's thread sends back.
enum Posted {
    Loader(Arc<QueueLoader>),
    Progress(LoadProgress),
    /// The share of a fit that is done.
    Learning(f64),
    Part(Box<Evaluation>, LoadProgress),
    Whole(Box<Evaluation>, LoadReason),
    Failed(Report),
}

/// The loads that are under way. Several may run at once, and the latest to have started wins.
pub struct Loading {
    progress: LoadProgress,
    learning: Option<f64>,
    /// The last request that was opened, whether or not it could be read.
    loader: Option<(Revision, Arc<QueueLoader>)>,
    /// The stamp of the load that was last delivered. An older load stops when it sees a later stamp here.
    delivered: Arc<AtomicU64>,
    inbox: Inbox<Posted>,
}

impl Default for Loading {
    fn default() -> Loading {
        let progress = LoadProgress::Reading { rows: 0, share: None };
        Loading { progress, learning: None, loader: None, delivered: Arc::default(), inbox: Inbox::default() }
    }
}

impl Loading {
    pub fn progress(&self) -> LoadProgress {
        self.progress
    }

    /// The share that is done, while a model is being fitted.
    pub fn learning(&self) -> Option<f64> {
        self.learning
    }

    /// The figures are of a part of the queue.
    pub fn is_partial(&self) -> bool {
        matches!(self.progress, LoadProgress::Reading { .. } | LoadProgress::Failed)
    }

    pub fn loader(&self) -> Option<&Arc<QueueLoader>> {
        self.loader.as_ref().map(|(_, loader)| loader)
    }

    /// Starts a load. It reuses the open source, since a pipe cannot be opened twice, unless a new pull replaces that.
    pub fn start(&mut self, mut request: Request, reason: LoadReason, outbox: &mut Outbox) {
        if let Some(loader) = self.loader().filter(|_| request.mode.is_followed()) {
            // What was fixed when the stream was opened stays fixed.
            request.read_options.mapping = request.read_options.mapping.over(loader.reader.mapping.clone());
        }
        let stamp = outbox.revisions.advance(Topic::Anything);
        self.learning = reason.is_fit().then_some(0.0);
        let load = Load { stamp, delivered: self.delivered.clone(), is_first: self.is_partial(), reason };
        let source = self.loader().filter(|_| reason != LoadReason::Pull).map(|loader| loader.reader.source.clone());
        outbox.jobs.push(self.inbox.reporting_job("load", Lane::Alone, stamp, move |post| {
            post(match load.run(source, request, post) {
                Ok(whole) => Posted::Whole(whole.into(), reason),
                Err(error) => Posted::Failed(error),
            })
        }));
    }

    /// The next queue that has come, unless a later load has delivered already.
    pub fn receive(&mut self, outbox: &mut Outbox) -> Option<Delivery> {
        while let Some((stamp, posted)) = self.inbox.take() {
            match posted {
                _ if self.delivered.load(Relaxed) > stamp.0 => {}
                Posted::Loader(_) if self.loader.as_ref().is_some_and(|(newest, _)| *newest > stamp) => {}
                Posted::Loader(loader) => self.loader = Some((stamp, loader)),
                Posted::Progress(progress) => self.progress = progress,
                Posted::Learning(share) => self.learning = Some(share),
                Posted::Failed(error) => outbox.events.push(self.failed(error, stamp)),
                Posted::Part(evaluation, progress) => return Some(self.deliver(evaluation, stamp, progress, None)),
                Posted::Whole(evaluation, reason) => {
                    return Some(self.deliver(evaluation, stamp, LoadProgress::Done, Some(reason)));
                }
            }
        }
        None
    }

    fn deliver(
        &mut self,
        evaluation: Box<Evaluation>,
        stamp: Revision,
        progress: LoadProgress,
        finishes: Option<LoadReason>,
    ) -> Delivery {
        let follows_part = self.is_partial();
        self.delivered.store(stamp.0, Relaxed);
        self.progress = progress;
        self.learning = None;
        Delivery { evaluation, finishes, follows_part }
    }

    /// A failure is fatal only when it leaves no queue worth showing.
    fn failed(&mut self, error: Report, stamp: Revision) -> Event {
        let is_all_there_is = self.delivered.load(Relaxed) == stamp.0 || self.is_partial();
        self.learning = None;
        let had_waited = self.progress == LoadProgress::Waiting;
        if is_all_there_is {
            self.progress = LoadProgress::Failed;
        }
        match MappingQuestion::of(&error) {
            Some(question) => Event::MappingNeeded(question, error),
            None if is_all_there_is && !had_waited => Event::Fatal(error),
            None => Event::Failed(error),
        }
    }
}

/// One pass over a source.
struct Load {
    stamp: Revision,
    delivered: Arc<AtomicU64>,
    /// There is nothing to show yet, so the first rows are wanted at once.
    is_first: bool,
    reason: LoadReason,
}

impl Load {
    fn run(&self, source: Option<Arc<Source>>, request: Request, post: &dyn Fn(Posted)) -> Result<Evaluation> {
        let loader = Arc::new(match source {
            Some(source) => QueueLoader::on(source, request)?,
            None if request.mode.is_followed() => QueueLoader::following(request)?,
            None => QueueLoader::new(request)?,
        });
        // A fit or a pull that fails leaves the queue as it was, so later loads must not start from it.
        let is_fit = self.reason.is_fit();
        let may_be_dropped = is_fit || self.reason == LoadReason::Pull;
        if !may_be_dropped {
            post(Posted::Loader(loader.clone()));
        }
        let mut reported: Option<Instant> = None;
        let loaded = loader.reader.load(|read| {
            self.ensure_wanted()?;
            let reading = LoadProgress::Reading { rows: read.rows(), share: loader.reader.source.share_read() };
            let progress = if read.is_waiting() { LoadProgress::Waiting } else { reading };
            // A model of the first rows would be thrown away at once.
            if read.is_waiting() || self.is_first && reported.is_none() && !loader.learns() {
                // A fault in a part may be none in the whole, and the whole reports its own.
                match read.snapshot().and_then(|loaded| loader.assemble(loaded)) {
                    Ok(mut part) => {
                        if loader.request.mode.is_followed() {
                            check_followed(&loader, &mut part)?;
                        }
                        post(Posted::Part(part.into(), progress));
                    }
                    Err(error) if read.is_waiting() => return Err(error),
                    Err(_) => {}
                }
                reported = Some(Instant::now());
            } else if self.is_first && reported.is_none_or(|last| last.elapsed() > PROGRESS_EVERY) {
                post(Posted::Progress(reading));
                reported = Some(Instant::now());
            }
            Ok(())
        })?;
        let whole = loader.assemble_watched(loaded, &mut |share| {
            self.ensure_wanted()?;
            post(Posted::Learning(share));
            Ok(())
        })?;
        // With too few labels, the scores that the user had are worth more than none.
        if let Some(why) = whole.why_unfitted().filter(|_| is_fit) {
            bail!("{why}");
        }
        if may_be_dropped {
            post(Posted::Loader(loader.clone()));
        }
        Ok(whole)
    }

    fn ensure_wanted(&self) -> Result<()> {
        ensure!(self.delivered.load(Relaxed) <= self.stamp.0, "a later load took over");
        Ok(())
    }
}

/// A followed stream never becomes whole, so each part gets the checks that a whole queue would get.
fn check_followed(loader: &QueueLoader, part: &mut Evaluation) -> Result<()> {
    loader.refuse_unread_verdict()?;
    if let Err(lacking) = loader.refuse_lacking_field() {
        part.analysis.warnings.push(WarningKind::File.says(lacking.to_string()));
    }
    Ok(())
}
