//! Work that must not hold up a frame. `update` only queues it; a thread for each lane runs it, and its
//! result comes back on the one channel as a change to the app.

use std::collections::HashMap;
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};

use color_eyre::eyre::Result;

use super::app::App;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Load,
    Rows,
    Items,
    Slices,
    Trust,
    Model,
    Detail,
    Merits,
    /// Never ends.
    Watch,
    /// Writes. Every one runs, in order; in the other lanes the newest request wins.
    Writes,
}

pub type Change = Box<dyn FnOnce(&mut App) + Send>;

/// Lets a job report before it ends.
pub type Post<'a> = &'a dyn Fn(Change);

pub struct Job {
    pub lane: Lane,
    pub work: Box<dyn FnOnce(Post) + Send>,
}

impl App {
    /// Runs `work` on its lane, then `finish` on the app. A failure is shown. The result is dropped if
    /// another queue has been loaded in the meantime.
    pub fn start<T: Send + 'static>(
        &mut self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        finish: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let generation = self.generation;
        let work = move |post: Post| {
            let result = work();
            post(Box::new(move |app| match result {
                Ok(value) if app.generation == generation => finish(app, value),
                Ok(_) => {}
                Err(error) => app.fail(&format!("{error:#}")),
            }));
        };
        self.jobs.push(Job { lane, work: Box::new(work) });
    }
}

pub struct Workers<M> {
    results: Sender<M>,
    wrap: fn(Change) -> M,
    lanes: HashMap<Lane, (Sender<Job>, JoinHandle<()>)>,
}

impl<M: Send + 'static> Workers<M> {
    pub fn new(results: Sender<M>, wrap: fn(Change) -> M) -> Workers<M> {
        Workers { results, wrap, lanes: HashMap::new() }
    }

    pub fn submit(&mut self, job: Job) {
        // A load may be waiting on a quiet pipe, so the next one does not queue behind it.
        if job.lane == Lane::Load {
            self.lanes.remove(&Lane::Load);
        }
        let (results, wrap) = (self.results.clone(), self.wrap);
        let (lane, _) = self.lanes.entry(job.lane).or_insert_with(|| {
            let (sender, jobs) = channel::<Job>();
            let worker = thread::spawn(move || {
                while let Ok(job) = jobs.recv() {
                    let job = if job.lane == Lane::Writes { job } else { jobs.try_iter().last().unwrap_or(job) };
                    (job.work)(&|change| _ = results.send(wrap(change)));
                }
            });
            (sender, worker)
        });
        _ = lane.send(job);
    }

    /// Waits for the writes that are still queued, so that quitting loses none.
    pub fn finish_writes(&mut self) {
        if let Some((sender, worker)) = self.lanes.remove(&Lane::Writes) {
            drop(sender);
            _ = worker.join();
        }
    }
}
