//! Work that must not hold up a frame. Whoever starts a job keeps an [`Inbox`] for its results.

use std::collections::{HashMap, VecDeque};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::revision::Revision;

/// How a job is scheduled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Of the waiting jobs with one name, only the newest runs.
    Newest,
    /// Every job runs, in order, even after the user has quit.
    Writes,
    /// The job gets a thread of its own, since it may wait on a quiet pipe or never end.
    Alone,
}

/// Says that a result is waiting in an inbox.
pub(crate) type Wake<'a> = &'a dyn Fn();

/// Work that is ready to run on any thread. Tests run jobs in place, without [`Workers`].
pub struct Job {
    pub name: &'static str,
    pub lane: Lane,
    work: Box<dyn FnOnce(Wake) + Send>,
}

impl Job {
    pub fn run(self, wake: Wake) {
        (self.work)(wake);
    }
}

/// Results, each stamped with the revision that its job started from. Nobody waits on an inbox, so it is a plain list:
/// a channel would be compiled anew for each kind of result.
pub struct Inbox<T> {
    results: Arc<Mutex<VecDeque<(Revision, T)>>>,
}

impl<T> Default for Inbox<T> {
    fn default() -> Inbox<T> {
        Inbox { results: Arc::default() }
    }
}

impl<T: Send + 'static> Inbox<T> {
    /// A job whose one result comes to this inbox.
    pub fn job(
        &self,
        name: &'static str,
        lane: Lane,
        stamp: Revision,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Job {
        self.reporting_job(name, lane, stamp, |post| post(work()))
    }

    /// A job that can post results before it ends.
    pub(crate) fn reporting_job(
        &self,
        name: &'static str,
        lane: Lane,
        stamp: Revision,
        work: impl FnOnce(&dyn Fn(T)) + Send + 'static,
    ) -> Job {
        // A result that outlives its inbox is dropped at once.
        let inbox = Arc::downgrade(&self.results);
        let work = Box::new(move |wake: Wake| {
            work(&|result| {
                if let Some(results) = inbox.upgrade() {
                    results.lock().unwrap_or_else(PoisonError::into_inner).push_back((stamp, result));
                }
                wake();
            })
        });
        Job { name, lane, work }
    }

    pub fn take(&self) -> Option<(Revision, T)> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner).pop_front()
    }
}

/// Runs jobs on threads.
pub struct Workers {
    wake: Arc<dyn Fn() + Send + Sync>,
    /// The threads by the name of their jobs. All writes share the thread that has no name.
    threads: HashMap<Option<&'static str>, (Sender<Job>, JoinHandle<()>)>,
}

impl Workers {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Workers {
        Workers { wake: Arc::new(wake), threads: HashMap::new() }
    }

    pub fn submit(&mut self, job: Job) {
        let wake = self.wake.clone();
        if job.lane == Lane::Alone {
            thread::spawn(move || job.run(&*wake));
            return;
        }
        let name = (job.lane == Lane::Newest).then_some(job.name);
        let (queue, _) = self.threads.entry(name).or_insert_with(|| spawn_worker(wake));
        _ = queue.send(job);
    }

    /// Waits for the writes that are still queued, so that quitting loses none.
    pub fn finish_writes(&mut self) {
        if let Some((sender, worker)) = self.threads.remove(&None) {
            drop(sender);
            _ = worker.join();
        }
    }
}

/// Starts a thread that runs the jobs that are sent to it, until the sender is dropped.
fn spawn_worker(wake: Arc<dyn Fn() + Send + Sync>) -> (Sender<Job>, JoinHandle<()>) {
    let (sender, jobs) = channel::<Job>();
    let worker = thread::spawn(move || {
        while let Ok(job) = jobs.recv() {
            let job = if job.lane == Lane::Writes { job } else { jobs.try_iter().last().unwrap_or(job) };
            job.run(&*wake);
        }
    });
    (sender, worker)
}
