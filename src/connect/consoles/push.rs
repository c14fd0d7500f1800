//! Writes a store's closures and reopenings to their console. Each item is read and decided again first, and each
//! write is logged before it is sent, so a push that is killed goes on where it stopped.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Instant;

use cutline_core::queue::pulled::{COMMENT, State};
use cutline_engine::dataset::Request;
use cutline_engine::explain::format::{inert, shortened};
use cutline_engine::store::{
    Action, Change, ChosenBy, Closure, PushOutcome, Pushed, ReviewIndex, Stamp, Standing, Store,
};
use eyre::{Result, WrapErr, bail, eyre};
use jiff::Timestamp;

use super::console::{Closing, Item};
use super::pending::{self, Task};
use super::second_look::{PolicyInDoubt, SecondLook};
use super::{ConsoleSource, PullCounts, PullScope, Since};
use crate::net;

/// After so many failures in a row, the fault is the console's and not an item's.
const MOST_FAILURES: u32 = 3;

/// The options of a push.
pub struct Push {
    /// False for a dry run, which only reads and logs nothing.
    pub writes: bool,
    /// The policy in force now. An item closes only if this policy closes it too.
    pub policy: Option<Request>,
    /// The most items to write.
    pub cap: u64,
    /// Limits the pull that is made for a model which compares items with each other.
    pub since: Option<Since>,
    /// The present, when it is not the clock's.
    pub now: Option<Timestamp>,
}

/// The progress of a push.
pub enum PushEvent<'a> {
    /// A task has ended. In a dry run, `Written` means that the item would be written.
    Step {
        pushed: &'a Pushed,
        done: usize,
        of: usize,
    },
    Pulling(PullCounts),
}

/// What a push did.
#[derive(Debug, Default)]
pub struct Report {
    pub closed: u64,
    pub reopened: u64,
    pub skipped: u64,
    pub failed: u64,
    /// Tasks that were not looked at, because of the cap or of `stopped_by`.
    pub left: u64,
    /// Closures whose items a later run has escalated.
    pub overruled: u64,
    /// When no closure is from this source: the sources that the store's closures are from.
    pub other_sources: Option<BTreeSet<String>>,
    pub stopped_by: Option<eyre::Report>,
}

impl Report {
    fn count(&mut self, outcome: PushOutcome, change: Change) {
        match (outcome, change) {
            (PushOutcome::Written, Change::Close) => self.closed += 1,
            (PushOutcome::Written, Change::Reopen) => self.reopened += 1,
            (PushOutcome::Skipped, _) => self.skipped += 1,
            _ => self.failed += 1,
        }
    }
}

/// A push under way.
struct Pusher<'a> {
    options: &'a Push,
    source: &'a mut ConsoleSource,
    store: Store,
    reviews: ReviewIndex,
    second_look: SecondLook,
    /// The console has shown that it lists items, so "not found" is about an item and not about access.
    has_access: bool,
    last_write: Option<Instant>,
}

/// How a task ended, and why.
type Ending = (PushOutcome, String);

impl Push {
    /// Pushes from the store at `path`. An error that comes once the tasks have started is in the report, beside what
    /// was done.
    pub fn run(&self, source: &mut ConsoleSource, path: &Path, watch: &mut dyn FnMut(PushEvent)) -> Result<Report> {
        let mut store = Store::open(path)?.ok_or_else(|| {
            eyre!("there is no store at {}; run `cutline apply` first, or name it with --store", path.display())
        })?;
        if self.writes {
            store = Store::create(path)?;
        }
        let _lock = self.writes.then(|| lock(path)).transpose()?;
        let reviews = ReviewIndex::of(&store)?;
        let pending = pending::find(&store, &reviews, &source.stamp)?;
        let scope = PullScope { since: self.since, open_only: false };
        let second_look = SecondLook::new(path, self.policy.clone(), scope, self.now);
        let mut pusher =
            Pusher { options: self, source, store, reviews, second_look, has_access: false, last_write: None };
        let mut report = Report {
            left: pending.tasks.len() as u64,
            overruled: pending.overruled,
            other_sources: (!pending.has_own).then_some(pending.other_sources),
            ..Report::default()
        };
        report.stopped_by = pusher.work(pending.tasks, &mut report, watch).err();
        Ok(report)
    }
}

/// Locks a file beside the store, since two pushes at once would both find an item open. The lock is released however
/// the process ends.
fn lock(store: &Path) -> Result<File> {
    let path = store.canonicalize()?.with_added_extension("lock");
    let mode = store.metadata()?.mode();
    // Locking takes no right to write, so the file serves every user who shares the store.
    let file = File::open(&path).or_else(|_| File::options().append(true).create(true).mode(mode).open(&path));
    let file = file.wrap_err_with(|| format!("cannot write {}", path.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("another push from {} is running; try again when it has ended", store.display())
        }
        locked => Ok(locked.map(|()| file).map_err(std::io::Error::from)?),
    }
}

impl Pusher<'_> {
    /// Takes the tasks in order, until the cap is reached or the console itself seems to be at fault.
    fn work(&mut self, tasks: Vec<Task>, report: &mut Report, watch: &mut dyn FnMut(PushEvent)) -> Result<()> {
        let of = tasks.len();
        let mut failures = 0;
        let mut doubtful = 0;
        for (place, mut task) in tasks.into_iter().enumerate() {
            // A write that failed may still have taken effect.
            if report.closed + report.reopened + doubtful >= self.options.cap {
                break;
            }
            let closure = task.closure(&self.store, &self.reviews)?;
            if task.change == Change::Close {
                self.second_look.prepare(&closure, self.source, &mut |tally| watch(PushEvent::Pulling(tally)))?;
            }
            let retry = self.source.retry.clone();
            let last_write = self.last_write;
            let ending = retry.run(|| self.attempt(&mut task, &closure));
            let (outcome, why) =
                ending.as_ref().map_or_else(|error| (PushOutcome::Failed, format!("{error:#}")), Clone::clone);
            let pushed = self.log(&task, &closure, outcome, why)?;
            watch(PushEvent::Step { pushed: &pushed, done: place + 1, of });
            report.left -= 1;
            report.count(outcome, task.change);
            doubtful += u64::from(ending.is_err() && self.last_write != last_write);
            failures = if ending.is_err() { failures + 1 } else { 0 };
            match ending {
                Err(error) if net::status_of(&error) == Some(401) => return Err(error),
                Err(error) if error.is::<PolicyInDoubt>() => return Err(error),
                Err(error) if failures == MOST_FAILURES => return Err(error.wrap_err("three items in a row failed")),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads, decides and writes once.
    fn attempt(&mut self, task: &mut Task, closure: &Closure) -> Result<Ending> {
        // The pause comes before the read, so that the item has little time to change before the write.
        if let Some(last) = self.last_write {
            std::thread::sleep(self.source.pause.saturating_sub(last.elapsed()));
        }
        let Some(item) = self.source.console.read(&task.key)? else { return self.gone() };
        self.reviews.catch_up(&self.store)?;
        let ending = match task.change {
            Change::Close => self.instead_of_closing(task, closure, &item)?,
            Change::Reopen => self.instead_of_reopening(task, closure, &item)?,
        };
        if let Some(ending) = ending {
            return Ok(ending);
        }
        if self.options.writes {
            self.log(task, closure, PushOutcome::Begun, String::new())?;
            task.was_begun = true;
            let written = match task.change {
                Change::Close => {
                    self.source.console.close(&item, &Closing { comment: comment(closure), dismissal: None })
                }
                Change::Reopen => self.source.console.reopen(&item),
            };
            self.last_write = Some(Instant::now());
            written?;
        }
        let why = task.escalation.as_ref().map(|why| format!("it no longer closes. {}", why.trim_end_matches('.')));
        Ok((PushOutcome::Written, why.unwrap_or_default()))
    }

    /// The ending of a task whose item must not or need not be closed. `None` lets the write go ahead.
    fn instead_of_closing(&mut self, task: &mut Task, closure: &Closure, item: &Item) -> Result<Option<Ending>> {
        let turn = self.store.last_turn(&self.source.stamp, &task.key)?;
        Ok(match item.state {
            State::ClosedByCutline if task.was_begun => got_through(),
            State::ClosedByCutline => skipped("cutline has closed it already"),
            State::Closed | State::Dismissed => skipped("it is no longer open, or a person has taken it"),
            State::Open if self.reviews.hold(&closure.entry.subject).is_some() => skipped("it has just been reopened"),
            State::Open if task.was_closed => {
                task.change = Change::Reopen;
                self.record_reopening(closure)?
            }
            State::Open if turn.is_some_and(|turn| turn.standing != Standing::Closed) => {
                skipped("it has just been escalated")
            }
            State::Open => match self.second_look.objection(closure, item, self.source) {
                Ok(objection) => objection.and_then(|why| skipped(&why)),
                Err(error) if error.is::<PolicyInDoubt>() => return Err(error),
                Err(error) => Some((PushOutcome::Failed, format!("{error:#}"))),
            },
        })
    }

    /// The ending of a task whose item must not or need not be reopened. `None` lets the write go ahead.
    fn instead_of_reopening(&mut self, task: &Task, closure: &Closure, item: &Item) -> Result<Option<Ending>> {
        Ok(match item.state {
            State::ClosedByCutline => None,
            State::Open if item.has_leftover => None,
            State::Open if task.was_begun => got_through(),
            State::Open if task.was_closed && task.escalation.is_some() => self.record_reopening(closure)?,
            State::Open => skipped("it is open already"),
            State::Closed | State::Dismissed => skipped("a person has dealt with it since"),
        })
    }

    /// Records that a person has reopened in the console an item that cutline closed, so that no later run closes it
    /// over their head.
    fn record_reopening(&mut self, closure: &Closure) -> Result<Option<Ending>> {
        const NOTE: &str = "someone reopened it in the console";
        if self.options.writes {
            let subjects = std::slice::from_ref(&closure.entry.subject);
            self.store.decide(Action::Reopen, Some(NOTE), subjects, ChosenBy::Person, &Stamp::new(self.options.now))?;
        }
        Ok(skipped(&format!("{NOTE}, so it escalates from now on")))
    }

    /// The ending for an item that is not found. Consoles also say "not found" to a token that may not look, so access
    /// is tested first.
    fn gone(&mut self) -> Result<Ending> {
        if !self.has_access {
            self.source.console.list(Some(Timestamp::now()), &mut |_, _| Ok(()))?;
            self.has_access = true;
        }
        Ok((PushOutcome::Skipped, "it is gone from the console".to_owned()))
    }

    fn log(&mut self, task: &Task, closure: &Closure, outcome: PushOutcome, why: String) -> Result<Pushed> {
        let subject = &closure.entry.subject;
        let pushed = Pushed {
            key: task.key.clone(),
            closure: closure.number,
            id: subject.id.clone(),
            title: subject.title.clone(),
            change: task.change,
            outcome,
            why,
            stamp: Stamp::new(self.options.now),
        };
        if self.options.writes {
            self.store.log_push(&self.source.stamp, &pushed)?;
        }
        Ok(pushed)
    }
}

fn skipped(why: &str) -> Option<Ending> {
    Some((PushOutcome::Skipped, why.to_owned()))
}

fn got_through() -> Option<Ending> {
    Some((PushOutcome::Written, "an earlier try had got through".to_owned()))
}

/// The comment that marks a closure as cutline's. An exception's name is cut short, since GitHub takes only 280
/// characters.
fn comment(closure: &Closure) -> String {
    let exception = closure.entry.exception.as_ref().map(|name| format!(" ({})", shortened(&inert(name), 100)));
    format!(
        "{COMMENT}: policy {}, rule {}{}",
        closure.run.policy_number,
        closure.entry.rule,
        exception.unwrap_or_default()
    )
}
