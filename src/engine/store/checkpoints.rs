//! Copies the write-ahead log into the store on a thread of its own, so that a long run's writer need not wait for that.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use rusqlite::Connection;

/// The log can start again only when all of it has been copied, which a thread that is always a transaction behind never
/// sees. So the writer still copies what is left whenever the log has this many pages.
const MOST_PAGES_IN_THE_LOG: i64 = 4000;

pub(super) struct Checkpoints {
    /// `None` only while this is dropped.
    thread: Option<(SyncSender<()>, JoinHandle<()>)>,
}

impl Checkpoints {
    /// `writer` and `own` are two connections to one store.
    pub(super) fn start(writer: &Connection, own: Connection) -> rusqlite::Result<Checkpoints> {
        writer.pragma_update(None, "wal_autocheckpoint", MOST_PAGES_IN_THE_LOG)?;
        let (sender, requests) = mpsc::sync_channel(1);
        let thread = thread::spawn(move || {
            for () in requests {
                // What is not copied stays safe in the log, for the next checkpoint.
                _ = own.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
            }
        });
        Ok(Checkpoints { thread: Some((sender, thread)) })
    }

    pub(super) fn request(&self) {
        if let Some((sender, _)) = &self.thread {
            // A request that is waiting already will do.
            _ = sender.try_send(());
        }
    }
}

impl Drop for Checkpoints {
    /// Waits for the thread's connection to close, so that the writer's is the last one and removes the log.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}
