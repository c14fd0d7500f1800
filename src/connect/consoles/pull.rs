//! Lists a console into a file. Nothing is handed on until the whole list is in.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use cutline_core::queue::pulled::State;
use cutline_read::system::Temporary;
use eyre::{Result, WrapErr, ensure};
use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};
use xxhash_rust::xxh3::xxh3_128;

use super::ConsoleSource;
use super::console::Console;
use super::console::Item;

/// Which of a console's items are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct PullScope {
    pub since: Option<Since>,
    pub open_only: bool,
}

/// The age of the oldest item that is wanted.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    Moment(Timestamp),
    /// Counted back from each pull.
    Ago(SignedDuration),
}

impl Since {
    fn moment(self) -> Timestamp {
        match self {
            Since::Moment(moment) => moment,
            Since::Ago(span) => Timestamp::now().checked_sub(span).unwrap_or_default().max(Timestamp::UNIX_EPOCH),
        }
    }
}

/// How many items a pull has listed so far, by state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PullCounts {
    pub open: u64,
    pub closed: u64,
    pub closed_by_cutline: u64,
    /// How many items there will be, when the console says.
    pub expected: Option<u64>,
}

impl PullCounts {
    fn add(&mut self, state: State) {
        match state {
            State::Open => self.open += 1,
            State::Closed | State::Dismissed => self.closed += 1,
            State::ClosedByCutline => self.closed_by_cutline += 1,
        }
    }

    pub fn listed(self) -> u64 {
        self.open + self.closed + self.closed_by_cutline
    }

    /// How far the pull has got, from 0 to 1, when the console gave a total.
    pub fn share(self) -> Option<f64> {
        self.expected.map(|expected| (self.listed() as f64 / expected.max(1) as f64).min(1.0))
    }
}

/// A whole pull in a private temporary file, which is removed when the snapshot is dropped.
pub struct Snapshot {
    path: PathBuf,
    _folder: Temporary,
}

impl Snapshot {
    /// An empty snapshot whose file has this name, and that file.
    pub fn create(name: &Path) -> Result<(Snapshot, File)> {
        let folder = Temporary::folder()?;
        let path = folder.path().join(name);
        let file = File::create(&path)?;
        Ok((Snapshot { path, _folder: folder }, file))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

pub(super) type Watch<'a> = &'a mut dyn FnMut(PullCounts);

impl ConsoleSource {
    pub fn snapshot(&mut self, scope: PullScope, watch: Watch) -> Result<Snapshot> {
        let (snapshot, mut file) = Snapshot::create(&self.file_name())?;
        self.pull_into(&mut file, scope, watch)?;
        Ok(snapshot)
    }

    /// Writes the wanted items to `file`. After an error the file holds only a part of them, which must reach nobody.
    pub fn pull_into(&mut self, file: &mut File, scope: PullScope, watch: Watch) -> Result<PullCounts> {
        let stamp = self.stamp.clone();
        let mut out = BufWriter::new(file);
        let counts = self.each_item(scope, watch, &mut |item| item.write(&stamp, &mut out))?;
        out.flush().wrap_err_with(|| self.nothing_pulled())?;
        Ok(counts)
    }

    pub(super) fn nothing_pulled(&self) -> String {
        format!("nothing was pulled from {}", self.path.display())
    }

    /// Hands `take` each wanted item once. After an error it has had only a part of them, which must reach nobody.
    pub(super) fn each_item(
        &mut self,
        scope: PullScope,
        watch: Watch,
        take: &mut dyn FnMut(&Item) -> Result<()>,
    ) -> Result<PullCounts> {
        let since = scope.since.map(Since::moment);
        let mut counts = PullCounts::default();
        let mut seen = HashSet::default();
        let list = if scope.open_only { Console::list_open } else { Console::list };
        let listed = list(&mut *self.console, since, &mut |items, expected| {
            let before = counts.listed();
            // New items push old items on to the next page, so pages may overlap.
            for item in items.iter().filter(|item| seen.insert(xxh3_128(item.key.as_bytes()))) {
                counts.add(item.state);
                if item.state == State::Open || !scope.open_only {
                    take(item)?;
                }
            }
            ensure!(items.is_empty() || counts.listed() > before, "the console sent a page again in place of the next");
            counts.expected = counts.expected.or(expected);
            watch(counts);
            Ok(())
        });
        let whole = listed.and_then(|()| {
            let listed = counts.listed();
            let expected = counts.expected.unwrap_or(0);
            ensure!(listed >= expected, "the console counted {expected} items and sent {listed}; try again");
            Ok(counts)
        });
        whole.wrap_err_with(|| self.nothing_pulled())
    }
}
