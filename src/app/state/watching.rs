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
    // A running writer changes the write-ahead log, and a writer that has quit has moved that into the store's own file.
    let log = request.store_path().map(|store| format!("{}-wal", store.display()).into());
    let files = [
        (Watched::ModelFile, request.model_path.clone()),
        (Watched::Store, log),
        (Watched::Store, request.store_path()),
    ];
    let mut files = files.map(|(watched, path)| (watched, stamp(&path), path));
    inbox.reporting_job("watch", Lane::Alone, Revision::default(), move |post| {
        loop {
            std::thread::sleep(WATCH_EVERY);
            for (watched, seen, path) in &mut files {
                let now = stamp(path);
                if std::mem::replace(seen, now) != now {
                    post(*watched);
                }
            }
        }
    })
}
