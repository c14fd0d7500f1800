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

/// Which of a console's items are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct PullScope {
    pub since: Option<Since>,
    pub open_only: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Since {
    Moment(Timestamp),
    /// Counted back from each pull.
    Ago(SignedDuration),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PullCounts {
    pub open: u64,
    pub closed: u64,
    pub closed_by_cutline: u64,
    /// How many there will be, when the console says.
    pub expected: Option<u64>,
}

impl PullCounts {
    pub fn listed(self) -> u64 {
        self.open + self.closed + self.closed_by_cutline
    }

    pub fn share(self) -> Option<f64> {
        self.expected.map(|expected| (self.listed() as f64 / expected.max(1) as f64).min(1.0))
    }
}

/// A whole pull in a private temporary file, which goes when this does.
pub struct Snapshot {
    path: PathBuf,
    _folder: Temporary,
}

impl Snapshot {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

type Watch<'a> = &'a mut dyn FnMut(PullCounts);

impl ConsoleSource {
    pub fn snapshot(&mut self, scope: PullScope, watch: Watch) -> Result<Snapshot> {
        let folder = Temporary::folder()?;
        let path = folder.path().join(self.file_name());
        self.pull_into(&mut File::create(&path)?, scope, watch)?;
        Ok(Snapshot { path, _folder: folder })
    }

    /// What it has written when it fails is a part, which must reach nobody.
    pub fn pull_into(&mut self, file: &mut File, scope: PullScope, watch: Watch) -> Result<PullCounts> {
        let stamp = &self.stamp;
        let mut out = BufWriter::new(file);
        let since = scope.since.map(|since| match since {
            Since::Moment(moment) => moment,
            Since::Ago(span) => Timestamp::now().checked_sub(span).unwrap_or_default().max(Timestamp::UNIX_EPOCH),
        });
        let mut tally = PullCounts::default();
        let mut seen = HashSet::default();
        let listed = self.console.list(since, &mut |items, expected| {
            let before = tally.listed();
            // New items push old ones on to the next page, so pages may overlap.
            for item in items.iter().filter(|item| seen.insert(xxh3_128(item.key.as_bytes()))) {
                *match item.state {
                    State::Open => &mut tally.open,
                    State::Closed => &mut tally.closed,
                    State::ClosedByCutline => &mut tally.closed_by_cutline,
                } += 1;
                if item.state == State::Open || !scope.open_only {
                    item.write(stamp, &mut out)?;
                }
            }
            ensure!(items.is_empty() || tally.listed() > before, "the console sent a page again in place of the next");
            tally.expected = tally.expected.or(expected);
            watch(tally);
            Ok(())
        });
        let whole = listed.and_then(|()| {
            let listed = tally.listed();
            let expected = tally.expected.unwrap_or(0);
            ensure!(listed >= expected, "the console counted {expected} items and sent {listed}; try again");
            out.flush()?;
            Ok(tally)
        });
        whole.wrap_err_with(|| format!("nothing was pulled from {}", self.path.display()))
    }
}
