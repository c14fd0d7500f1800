//! Takes decided items to a person or to the store, a transaction at a time.

use cutline_core::parallel;
use cutline_core::policy::live::{DEFAULT_SHARE, LiveState, raised_share};
use cutline_core::policy::{Novelty, Rule, ShareKind};
use cutline_core::queue::Truth;
use eyre::{Report, Result, bail};
use jiff::Timestamp;

use super::decisions::{Decisions, Escalate, ITEMS_PER_TRANSACTION};
use super::in_doubt;
use super::policy::{sign_off, stored_policy};
use crate::dataset::{Evaluation, Request};
use crate::explain::{decision, live};
use crate::live::Health;
use crate::store::{
    Batch, Decided, DecidedItem, Handling, Hold, OpenRun, Review, ReviewIndex, SignOff, Stamp, Stop, Store,
};

/// The counts of a run so far. Every item is closed, escalated or excluded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Applied {
    pub items: u64,
    pub closed: u64,
    /// Closed items that the store had already.
    pub already_logged: u64,
    /// New closures that are marked for a person to check.
    pub sampled: u64,
    pub escalated: u64,
    /// Escalated items that the policy would have closed, but for a reopening or a review.
    pub held: u64,
    /// Escalated items with a rule or a triager that the policy has never seen.
    pub out_of_scope: u64,
    pub excluded: u64,
}

/// How a run came out.
#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub applied: Applied,
    /// What the owner has not been told yet. A healthy run has none, and a stop is not among them.
    pub warnings: Vec<String>,
    /// The running test, with this run's items and labels.
    pub health: Health,
    /// A stop held when the last items were decided. One that their labels then brought about is only in `health`.
    pub was_stopped: bool,
}

/// One run of a policy into a store.
pub struct Applier {
    store: Store,
    /// The run's record in the store, which is made when the first items arrive.
    run: Option<OpenRun>,
    /// The share of closures to mark for a check, when the user names another than the policy's.
    share: Option<f64>,
    /// Stands in for the clock, when the user names a moment.
    present: Option<Timestamp>,
    /// The run may last for months, so the test is run before each transaction and not only at the ends.
    is_followed: bool,
    /// Decided items that are neither handed on nor logged yet.
    staged: Vec<Decided>,
    /// The values that the store has met out of scope for the first time.
    novelties: Vec<Novelty>,
    warnings: Vec<String>,
    /// The stop that held when the store was last asked.
    pub stop: Option<Stop>,
    pub applied: Applied,
}

/// A batch whose escalations have been handed on, and the reviews of its items.
struct Announced {
    batch: Batch,
    reviews: ReviewIndex,
}

impl Applier {
    /// Fails unless the store can be written. Without a `share`, the policy's own share of closures is marked for a check.
    pub fn open(request: &Request, share: Option<f64>) -> Result<Applier> {
        let mut store = request.create_store()?;
        Ok(Applier {
            stop: store.run_the_test(&Stamp::new(request.now))?,
            store,
            run: None,
            share,
            present: request.now,
            is_followed: false,
            staged: Vec::new(),
            novelties: Vec::new(),
            warnings: Vec::new(),
            applied: Applied::default(),
        })
    }

    /// Says that the items come from a file that is followed.
    pub fn follow(&mut self) {
        self.is_followed = true;
    }

    pub fn is_followed(&self) -> bool {
        self.is_followed
    }

    /// Applies the policy to every item of a queue that has been read to its end.
    pub fn apply_whole(&mut self, evaluation: &Evaluation, escalate: Escalate) -> Result<()> {
        self.apply_rows(evaluation, &|_, _| true, escalate)
    }

    /// [`Applier::apply_whole`] for only the rows that `keep` picks, given each row and the rule that decides it.
    pub fn apply_rows(
        &mut self,
        evaluation: &Evaluation,
        keep: &(dyn Fn(usize, Rule) -> bool + Sync),
        escalate: Escalate,
    ) -> Result<()> {
        in_doubt::escalate_all_if_in_doubt(evaluation, keep, escalate)?;
        let mut rows_left = evaluation.queue.len();
        let mut parts = Decisions::of(evaluation).map(|decisions| {
            let mut items = decisions?.items;
            rows_left -= items.len();
            items.retain(|decided| keep(decided.row, decided.rule));
            Ok::<_, Report>((Batch::new(items), rows_left > 0))
        });
        let mut next = parts.next();
        let mut spent = None;
        while let Some((batch, is_followed_by_more)) = next.take().transpose()? {
            self.enter_run(evaluation)?;
            let mut announced = self.announce(batch, escalate)?;
            let mut logged = Ok(());
            // SQLite writes on one core, so the others free the last items and decide the next meanwhile.
            parallel::beside(
                &mut || {
                    drop(spent.take());
                    next = parts.next();
                },
                &mut || {
                    logged = announced
                        .as_mut()
                        .map_or(Ok(()), |announced| self.log(announced, is_followed_by_more, escalate))
                },
            );
            logged?;
            spent = announced;
        }
        Ok(())
    }

    /// Takes a part of a stream, which counts only after [`Applier::commit`]. A queue that is in doubt is refused.
    pub fn stage(&mut self, evaluation: &Evaluation, decisions: Decisions) -> Result<()> {
        self.enter_run(evaluation)?;
        if self.staged.is_empty() {
            self.staged = decisions.items;
        } else {
            self.staged.extend(decisions.items);
        }
        Ok(())
    }

    /// Whether enough is staged for a transaction.
    pub fn is_full(&self) -> bool {
        self.staged.len() >= ITEMS_PER_TRANSACTION
    }

    /// Refuses a queue that is in doubt, and starts the run's record if there is none.
    fn enter_run(&mut self, evaluation: &Evaluation) -> Result<()> {
        evaluation.refuse_doubts()?;
        if self.run.is_none() {
            self.run = Some(self.start_run(evaluation)?);
        }
        Ok(())
    }

    fn start_run(&mut self, evaluation: &Evaluation) -> Result<OpenRun> {
        let sign_off = sign_off(evaluation);
        self.warnings.extend(live::false_claim(sign_off.signature));
        let share = self.share_under(&sign_off)?;
        let queue = evaluation.request.title();
        let zone = evaluation.request.zone.clone();
        self.store.start_run(&stored_policy(evaluation)?, sign_off, &queue, share, zone, &Stamp::new(self.present))
    }

    /// A policy's own share is raised while it closes more than it did when it was chosen.
    fn share_under(&self, sign_off: &SignOff) -> Result<f64> {
        let Some(own) = sign_off.share.filter(|_| self.share.is_none()) else {
            return Ok(self.share.unwrap_or(DEFAULT_SHARE));
        };
        let drift = self.store.drift(sign_off)?;
        let has_risen = drift.iter().any(|drift| drift.kind == ShareKind::Closed && drift.share > drift.expected);
        Ok(if has_risen { raised_share(own) } else { own })
    }

    /// Hands on the staged escalations, and then logs the staged closures.
    pub fn commit(&mut self, escalate: Escalate) -> Result<()> {
        let batch = Batch::new(std::mem::take(&mut self.staged));
        let Some(mut announced) = self.announce(batch, escalate)? else { return Ok(()) };
        self.log(&mut announced, false, escalate)?;
        self.judge_drift(false)
    }

    /// Hands on a batch's escalations, and returns the batch to log. Nothing can be logged unless the escalations got
    /// out.
    fn announce(&mut self, mut batch: Batch, escalate: Escalate) -> Result<Option<Announced>> {
        if batch.items().is_empty() {
            return Ok(None);
        }
        self.look_for_a_stop(&batch)?;
        let reviews = if self.store.review_records()? <= batch.items().len() {
            ReviewIndex::of(&self.store)?
        } else {
            ReviewIndex::concerning(&self.store, batch.items().iter().map(|decided| &decided.entry.subject))?
        };
        self.applied.out_of_scope += if self.stop.is_none() { batch.out_of_scope } else { 0 };
        if self.stop.is_some() || reviews.holds_any() || batch.handled(Handling::Withhold).next().is_some() {
            batch.withhold(|decided| self.withholds(decided, &reviews));
        }
        escalate(&batch.items_handed_on())?;
        Ok(Some(Announced { batch, reviews }))
    }

    /// The labels that these items bring for earlier closures come first, since they may stop the policy.
    fn look_for_a_stop(&mut self, batch: &Batch) -> Result<()> {
        let stamp = Stamp::new(self.present);
        if batch.has_labels {
            let were_decided = self.store.which_were_decided(&batch.keys())?;
            let known = batch.in_key_order().zip(were_decided).filter_map(|((own, _), was)| was.then_some(own));
            let labels = known.map(|own| (&own.entry.subject.identity, own.circumstances.label));
            self.store.take_labels(&Vec::from_iter(labels.filter(|(_, label)| *label != Truth::Unlabelled)), &stamp)?;
        }
        self.stop = if self.is_followed { self.store.run_the_test(&stamp)? } else { self.store.recorded_stop()? };
        Ok(())
    }

    /// Whether a stop or a review keeps an item open, which then gets that as its grounds.
    fn withholds(&mut self, Decided { entry, rule, .. }: &mut Decided, reviews: &ReviewIndex) -> bool {
        if self.stop.is_some() || *rule == Rule::Stopped {
            // The floor comes before a stop, so its items keep their own rule.
            if *rule != Rule::Floor {
                hold_for_the_stop(entry);
            }
            return true;
        }
        let Some(review) = reviews.hold(&entry.subject).filter(|_| rule.closes()) else { return false };
        self.applied.held += 1;
        hold_for_review(entry, review);
        true
    }

    /// Commits a batch and counts it. An item that a review or a stop has held since [`Applier::announce`] is handed on
    /// late.
    fn log(
        &mut self,
        Announced { batch, reviews }: &mut Announced,
        is_followed_by_more: bool,
        escalate: Escalate,
    ) -> Result<()> {
        let Some(run) = &self.run else { return Ok(()) };
        let mut logged =
            self.store.log(run, batch, reviews, self.present.unwrap_or_else(Timestamp::now), is_followed_by_more)?;
        let applied = &mut self.applied;
        for (entry, hold) in &mut logged.held {
            applied.held += u64::from(matches!(hold, Hold::Review(_)));
            match hold {
                Hold::Review(review) => hold_for_review(entry, review),
                Hold::Stop => hold_for_the_stop(entry),
            }
        }
        let late = Vec::from_iter(logged.held.iter().map(|(entry, _)| entry));
        let items = batch.items().len() as u64;
        let closed = logged.new + logged.known;
        let excluded = batch.handled(Handling::Exclude).count() as u64;
        applied.items += items;
        applied.closed += closed;
        applied.already_logged += logged.known;
        applied.sampled += logged.sampled;
        applied.escalated += items - closed - excluded;
        applied.excluded += excluded;
        self.novelties.extend(logged.novelties);
        if logged.held.iter().any(|(_, hold)| matches!(hold, Hold::Stop)) {
            self.stop = self.store.recorded_stop()?;
        }
        if late.is_empty() { Ok(()) } else { escalate(&late) }
    }

    /// A run whose share has to change ends, and the next items start another.
    fn judge_drift(&mut self, has_ended: bool) -> Result<()> {
        let Some(run) = self.run.as_ref().filter(|run| run.sign_off.expected.is_some()) else { return Ok(()) };
        let sign_off = &run.sign_off;
        self.warnings.extend(self.store.judge_drift(sign_off, has_ended)?.iter().map(live::drift));
        if self.is_followed && self.share_under(sign_off)? != run.share {
            self.run = None;
        }
        Ok(())
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let novelties = std::mem::take(&mut self.novelties);
        self.warnings.extend((!novelties.is_empty()).then(|| live::out_of_scope(&novelties)));
        std::mem::take(&mut self.warnings)
    }

    /// Runs the test on all that the store has by now. Call it also when a pull was empty.
    pub fn finish(mut self) -> Result<Ending> {
        self.judge_drift(true)?;
        let stamp = Stamp::new(self.present);
        self.store.run_the_test(&stamp)?;
        let health = Health::of(&self.store, stamp.at)?;
        let mut warnings = self.take_warnings();
        if health.state == LiveState::Refuted {
            warnings.push(live::state(&health));
        }
        warnings.extend(live::about_to_stop(&health.waiting).filter(|_| health.stop.is_none()));
        let was_stopped = self.stop.is_some() && health.stop.is_some();
        Ok(Ending { applied: self.applied, warnings, health, was_stopped })
    }
}

/// Turns an item that the policy would close into an escalation, because of a person's review.
fn hold_for_review(entry: &mut DecidedItem, review: &Review) {
    if review.reopened {
        entry.overrule("reopened", decision::REOPENED);
    } else {
        entry.overrule("reviewed", decision::REVIEWED);
    }
}

/// Gives an item the rule of a stop that came after the item was decided.
fn hold_for_the_stop(entry: &mut DecidedItem) {
    entry.overrule(Rule::Stopped.name(), decision::STOPPED);
}

/// Applies the dashboard's setting, unless the store is stopped. Escalated items stay on screen, so no item is handed on.
pub fn in_place(evaluation: &Evaluation, share: Option<f64>) -> Result<Ending> {
    evaluation.request.selection.refuse_in_apply()?;
    let mut applier = Applier::open(&evaluation.request, share)?;
    if let Some(stop) = &applier.stop {
        bail!("{}", live::stopped(stop));
    }
    applier.apply_whole(evaluation, &mut |_| Ok(()))?;
    applier.finish()
}
