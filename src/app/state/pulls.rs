//! The pulls of a dashboard that was opened on a console. Each is a file, kept for as long as it may be on screen.

use std::path::{Path, PathBuf};

use cutline_connect::consoles::{ConsoleSource, PullCounts, PullScope, Snapshot};
use cutline_read::Input;
use eyre::{Result, ensure};

use super::jobs::{Inbox, Lane};
use super::outbox::Outbox;

/// The console that the queue comes from, and what has been pulled from it.
pub struct Pulls {
    source: PathBuf,
    scope: PullScope,
    /// Oldest first, and never empty.
    snapshots: Vec<Snapshot>,
    /// How far the pull that is under way has come.
    running: Option<PullCounts>,
    inbox: Inbox<Posted>,
}

enum Posted {
    Progress(PullCounts),
    Ended(Result<Snapshot>),
}

impl Pulls {
    /// Waits for the first pull.
    pub fn first(source: &mut ConsoleSource, scope: PullScope, watch: &mut dyn FnMut(PullCounts)) -> Result<Pulls> {
        let snapshots = vec![source.snapshot(scope, watch)?];
        Ok(Pulls { source: source.path().to_owned(), scope, snapshots, running: None, inbox: Inbox::default() })
    }

    /// The inputs of a request that opens the latest pull.
    pub fn newest(&self) -> Vec<Input> {
        self.snapshots.last().map(|snapshot| Input::Path(snapshot.path().to_owned())).into_iter().collect()
    }

    pub fn running(&self) -> Option<PullCounts> {
        self.running
    }

    pub(super) fn start(&mut self, outbox: &mut Outbox) -> Result<()> {
        ensure!(self.running.is_none(), "A pull is under way.");
        self.running = Some(PullCounts::default());
        let source = self.source.clone();
        let scope = self.scope;
        outbox.jobs.push(self.inbox.reporting_job("pull", Lane::Alone, outbox.revisions.now(), move |post| {
            post(Posted::Ended(pull(&source, scope, &mut |tally| post(Posted::Progress(tally)))))
        }));
        Ok(())
    }

    /// Whether a new pull is in.
    pub(super) fn receive(&mut self) -> Result<bool> {
        while let Some((_, posted)) = self.inbox.take() {
            match posted {
                Posted::Progress(tally) => self.running = Some(tally),
                Posted::Ended(snapshot) => {
                    self.running = None;
                    self.snapshots.push(snapshot?);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Removes the pulls from before the pull that is now on screen.
    pub(super) fn showing(&mut self, inputs: &[Input]) {
        let shown = self.snapshots.iter().position(|snapshot| inputs == [Input::Path(snapshot.path().to_owned())]);
        self.snapshots.drain(..shown.unwrap_or(0));
    }
}

fn pull(source: &Path, scope: PullScope, watch: &mut dyn FnMut(PullCounts)) -> Result<Snapshot> {
    // Nothing is said when the console asks for a wait, since the message would be printed over the screen.
    ConsoleSource::open(source, |_| {})?.snapshot(scope, watch)
}
