//! Notices when the model file or the store is changed by someone else.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use cutline_engine::dataset::Request;

use super::jobs::{Inbox, Job, Lane};
use super::revision::Revision;

const WATCH_EVERY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
pub(crate) enum Watched {
    ModelFile,
    Store,
}

/// A file's time of change and its length. `None` while there is no file.
type FileStamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Option<PathBuf>) -> FileStamp {
    let file = path.as_ref()?.metadata().ok()?;
    Some((file.modified().ok(), file.len()))
}

/// A job that never ends. It posts nothing while the files stay the same, so an idle screen is never drawn.
pub(crate) fn watch(request: &Request, inbox: &Inbox<Watched>) -> Job {
    let request = request.clone();
    let mut seen = stamps(&request);
    inbox.reporting_job("watch", Lane::Alone, Revision::default(), move |post| {
        loop {
            std::thread::sleep(WATCH_EVERY);
            for (seen, (watched, now)) in seen.iter_mut().zip(stamps(&request)) {
                if std::mem::replace(&mut seen.1, now) != now {
                    post(watched);
                }
            }
        }
    })
}

/// The store's path is asked for each time, since a run of a policy may link the queue to another store.
fn stamps(request: &Request) -> [(Watched, FileStamp); 3] {
    let store = request.store_path();
    // A running writer changes the write-ahead log, and a writer that has quit has moved that into the store's own file.
    let log = store.as_ref().map(|store| format!("{}-wal", store.display()).into());
    [(Watched::ModelFile, stamp(&request.model_path)), (Watched::Store, stamp(&log)), (Watched::Store, stamp(&store))]
}
