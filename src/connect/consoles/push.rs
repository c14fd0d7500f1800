//! Writes a store's closures, dismissals and reopenings to their console. Each item is read and vetted first, and each
//! write is logged before it is sent, so a push that is killed goes on where it stopped.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use cutline_engine::dataset::Request;
use cutline_engine::store::{
    Action, BareClosure, Change, ChosenBy, Dismissal, Order, PushOutcome, Pushed, ReviewIndex, Stamp, Store, Subject,
};
use eyre::{Result, eyre};
use jiff::Timestamp;

use super::console::{Closing, Item};
use super::pending::{self, Task};
use super::second_look::{PolicyInDoubt, SecondLook};
use super::vetting::{self, REOPENED_BY_HAND, Step};
use super::{ConsoleSource, Lock, PullCounts, PullScope, Since};
use crate::net;

/// After so many failures in a row, the fault is the console's and not an item's.
const MOST_FAILURES: u32 = 3;

/// The options of a push.
pub struct Push {
    /// False for a dry run, which only reads and logs nothing.
    pub writes: bool,
    /// False holds back the policy's closures as a stop does, and writes only reopenings and people's dismissals.
    pub closes: bool,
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
    pub dismissed: u64,
    pub reopened: u64,
    pub skipped: u64,
    pub failed: u64,
    /// The policy's closures that were held back, and wait for a later push.
    pub held_back: u64,
    /// Tasks that were not looked at, because of the cap or of `stopped_by`.
    pub left: u64,
    /// Closures whose items a later run has escalated.
    pub overruled: u64,
    /// When no closure is from this source: the sources that the store's closures are from.
    pub other_sources: Option<BTreeSet<String>>,
    pub stopped_by: Option<eyre::Report>,
}

impl Report {
    fn count(&mut self, pushed: &Pushed) {
        match (pushed.outcome, pushed.change) {
            (PushOutcome::Written, Change::Close) if pushed.order.is_dismissal() => self.dismissed += 1,
            (PushOutcome::Written, Change::Close) => self.closed += 1,
            (PushOutcome::Written, Change::Reopen) => self.reopened += 1,
            (PushOutcome::Skipped, _) => self.skipped += 1,
            _ => self.failed += 1,
        }
    }

    pub fn written(&self) -> u64 {
        self.closed + self.dismissed + self.reopened
    }
}

/// The store's record of a task's order.
enum Grounds {
    Closure(BareClosure),
    Dismissal(Dismissal),
}

impl Grounds {
    fn of(order: Order, store: &Store) -> Result<Grounds> {
        Ok(match order {
            Order::Closure(number) => Grounds::Closure(store.bare_closure(number)?),
            Order::Dismissal(number) => Grounds::Dismissal(store.dismissal(number)?),
        })
    }

    fn subject(&self) -> &Subject {
        match self {
            Grounds::Closure(closure) => &closure.entry.subject,
            Grounds::Dismissal(dismissal) => &dismissal.subject,
        }
    }

    fn closing(&self) -> Closing {
        match self {
            Grounds::Closure(closure) => Closing::by_policy(closure),
            Grounds::Dismissal(dismissal) => Closing::by_person(dismissal),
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
    /// The orders that the next push has to look at again.
    undone: BTreeSet<Order>,
}

/// How a task ended, and why.
type Ending = (PushOutcome, String);

type Watch<'a> = &'a mut dyn FnMut(PushEvent);

impl Push {
    /// Pushes from the store at `path`. An error that comes once the tasks have started is in the report, beside what
    /// was done.
    pub fn run(&self, source: &mut ConsoleSource, path: &Path, watch: Watch) -> Result<Report> {
        let store = Store::open(path)?.ok_or_else(|| {
            eyre!("there is no store at {}; run `cutline apply` first, or name it with --store", path.display())
        })?;
        if self.writes {
            drop(store);
            return self.run_under(&Lock::take(path)?, source, path, watch);
        }
        self.carry_out(store, source, path, false, watch)
    }

    /// [`Push::run`] for a caller that has the store's lock. Even a dry run then leaves its mark in the store.
    pub fn run_under(&self, _: &Lock, source: &mut ConsoleSource, path: &Path, watch: Watch) -> Result<Report> {
        self.carry_out(Store::create(path)?, source, path, true, watch)
    }

    fn carry_out(
        &self,
        store: Store,
        source: &mut ConsoleSource,
        path: &Path,
        leaves_mark: bool,
        watch: Watch,
    ) -> Result<Report> {
        let pending = pending::find(&store, &source.stamp)?;
        let scope = PullScope { since: self.since, open_only: false };
        let mut pusher = Pusher {
            options: self,
            source,
            store,
            reviews: pending.reviews,
            second_look: SecondLook::new(path, self.policy.clone(), scope, self.now),
            has_access: false,
            last_write: None,
            undone: pending.tasks.iter().map(|task| task.order).chain(pending.deferred).collect(),
        };
        let mut report = Report {
            left: pending.tasks.len() as u64,
            overruled: pending.overruled,
            other_sources: pending.other_sources,
            ..Report::default()
        };
        report.stopped_by = pusher.work(pending.tasks, &mut report, watch).err();
        if leaves_mark && report.stopped_by.is_none() {
            let undone = Vec::from_iter(pusher.undone);
            report.stopped_by = pusher.store.leave_push_mark(&pusher.source.stamp, pending.mark, &undone).err();
        }
        Ok(report)
    }
}

impl Pusher<'_> {
    /// Takes the tasks in order, until the cap is reached or the console itself seems to be at fault.
    fn work(&mut self, tasks: Vec<Task>, report: &mut Report, watch: Watch) -> Result<()> {
        let of = tasks.len();
        let mut failures = 0;
        let mut doubtful = 0;
        for (place, mut task) in tasks.into_iter().enumerate() {
            if task.is_policys_closure() && (report.held_back > 0 || !self.may_close()?) {
                report.left -= 1;
                report.held_back += 1;
                continue;
            }
            // A write that failed may still have taken effect.
            if report.written() + doubtful >= self.options.cap {
                break;
            }
            let grounds = Grounds::of(task.order, &self.store)?;
            if let (Change::Close, Grounds::Closure(closure)) = (task.change, &grounds) {
                let pulling = &mut |tally| watch(PushEvent::Pulling(tally));
                self.second_look.prepare(closure, &self.store, self.source, pulling)?;
            }
            let retry = self.source.retry.clone();
            let last_write = self.last_write;
            let ending = retry.run(|| self.attempt(&mut task, &grounds));
            let (outcome, why) = match &ending {
                Ok(Some(ending)) => ending.clone(),
                Ok(None) => {
                    report.left -= 1;
                    report.held_back += 1;
                    continue;
                }
                Err(error) => (PushOutcome::Failed, format!("{error:#}")),
            };
            let pushed = self.log(&task, &grounds, outcome, why)?;
            watch(PushEvent::Step { pushed: &pushed, done: place + 1, of });
            report.left -= 1;
            report.count(&pushed);
            // After a reopening, a newer order about the same item may be due.
            if self.options.writes && outcome != PushOutcome::Failed && task.change == Change::Close {
                self.undone.remove(&task.order);
            }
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

    /// Whether a policy's closure may be written at this moment.
    fn may_close(&self) -> Result<bool> {
        Ok(self.options.closes && self.store.stop_in_force(self.options.now.unwrap_or_else(Timestamp::now))?.is_none())
    }

    /// Reads, decides and writes once. `None` when a stop has come meanwhile, and holds the closure back.
    fn attempt(&mut self, task: &mut Task, grounds: &Grounds) -> Result<Option<Ending>> {
        // The pause comes before the read, so that the item has little time to change before the write.
        if let Some(last) = self.last_write {
            std::thread::sleep(self.source.pause.saturating_sub(last.elapsed()));
        }
        let Some(item) = self.source.console.read(&task.key)? else { return self.gone().map(Some) };
        self.reviews.catch_up(&self.store)?;
        if let Some(ending) = self.instead_of_writing(task, grounds, &item)? {
            return Ok(Some(ending));
        }
        if let Some(why) = item.why_left_alone(task.order.is_dismissal()).filter(|_| task.change == Change::Close) {
            return Ok(Some((PushOutcome::Skipped, why.to_owned())));
        }
        if task.is_policys_closure() && !self.may_close()? {
            return Ok(None);
        }
        if self.options.writes {
            self.log(task, grounds, PushOutcome::Begun, String::new())?;
            task.was_begun = true;
            let written = match task.change {
                Change::Close => self.source.console.close(&item, &grounds.closing()),
                Change::Reopen => self.source.console.reopen(&item),
            };
            self.last_write = Some(Instant::now());
            written?;
        }
        let why = task.escalation.as_ref().map(|why| format!("it no longer closes. {}", why.trim_end_matches('.')));
        Ok(Some((PushOutcome::Written, why.unwrap_or_default())))
    }

    /// The ending of a task whose item must not or need not be written. `None` lets the write go ahead.
    fn instead_of_writing(&mut self, task: &mut Task, grounds: &Grounds, item: &Item) -> Result<Option<Ending>> {
        let step = match (task.change, grounds) {
            (Change::Reopen, _) => vetting::of_reopening(task, item),
            (Change::Close, Grounds::Dismissal(own)) => {
                vetting::of_dismissal(task, item, own, self.reviews.upholds(own))
            }
            (Change::Close, Grounds::Closure(closure)) => {
                let is_held = self.reviews.hold(&closure.entry.subject).is_some();
                let turn = self.store.last_turn(&self.source.stamp, &task.key)?;
                match vetting::of_closure(task, item, is_held, turn) {
                    Step::Write => return self.ask_the_policy(closure, item),
                    step => step,
                }
            }
        };
        match step {
            Step::Write => Ok(None),
            Step::End(outcome, why) => Ok(Some((outcome, why.to_owned()))),
            Step::RecordReopening => {
                task.change = Change::Reopen;
                self.record_reopening(grounds.subject(), REOPENED_BY_HAND).map(Some)
            }
            Step::RecordChange => {
                self.record_reopening(grounds.subject(), "it has changed since it was dismissed").map(Some)
            }
        }
    }

    /// The ending of a closure that a policy does not make any more. `None` lets the write go ahead.
    fn ask_the_policy(&self, closure: &BareClosure, item: &Item) -> Result<Option<Ending>> {
        match self.second_look.objection(closure, item, self.source) {
            Ok(objection) => Ok(objection.map(|why| (PushOutcome::Skipped, why))),
            Err(error) if error.is::<PolicyInDoubt>() => Err(error),
            Err(error) => Ok(Some((PushOutcome::Failed, format!("{error:#}")))),
        }
    }

    /// Records that an item needs a person, and returns the ending that says why.
    fn record_reopening(&mut self, subject: &Subject, note: &str) -> Result<Ending> {
        if self.options.writes {
            let subjects = std::slice::from_ref(subject);
            self.store.decide(Action::Reopen, Some(note), subjects, ChosenBy::Person, &Stamp::new(self.options.now))?;
        }
        Ok((PushOutcome::Skipped, format!("{note}, so it escalates from now on")))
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

    fn log(&mut self, task: &Task, grounds: &Grounds, outcome: PushOutcome, why: String) -> Result<Pushed> {
        let subject = grounds.subject();
        let pushed = Pushed {
            key: task.key.clone(),
            order: task.order,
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
