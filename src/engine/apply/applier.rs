//! Takes decided items to a person or to the store, a transaction at a time.

use cutline_core::policy::Rule;
use cutline_core::queue::Marks;
use eyre::Result;
use jiff::Timestamp;

use super::decisions::{Decided, Decisions, Escalate, ITEMS_PER_TRANSACTION};
use super::drift::DriftWatch;
use super::in_doubt;
use super::policy::stored_policy;
use crate::dataset::{Evaluation, Request};
use crate::explain::decision;
use crate::store::{Batch, DecidedItem, Escalation, Exclusion, Review, ReviewIndex, Run, Stamp, Store, Subject};

/// The share of closures that is marked for a person to check, unless the user asks for another share.
pub const SAMPLE_SHARE: f64 = 0.05;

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
    pub excluded: u64,
}

/// One run of a policy into a store.
pub struct Applier {
    store: Store,
    reviews: ReviewIndex,
    /// The run's record in the store, which is made when the first items arrive.
    run: Option<Run>,
    /// The share of closures to mark for a person to check.
    share: f64,
    /// Stands in for the clock, when the user names a moment.
    present: Option<Timestamp>,
    /// Decided items that are neither handed on nor logged yet.
    staged: Vec<Decided>,
    pub applied: Applied,
    pub drift: DriftWatch,
}

impl Applier {
    /// Fails unless the store can be written. `share` of the closures are marked for a person to check.
    pub fn open(request: &Request, share: f64) -> Result<Applier> {
        let store = request.create_store()?;
        Ok(Applier {
            store,
            reviews: ReviewIndex::default(),
            run: None,
            share,
            present: request.now,
            staged: Vec::new(),
            applied: Applied::default(),
            drift: DriftWatch::new(request.expected),
        })
    }

    /// Applies the policy to every item of a queue that has been read to its end.
    pub fn apply_whole(&mut self, evaluation: &Evaluation, escalate: Escalate) -> Result<()> {
        in_doubt::escalate_all_if_in_doubt(evaluation, escalate)?;
        self.start(evaluation)?;
        let mut parts = Decisions::of(evaluation);
        let mut next = parts.next();
        while let Some(decisions) = next.take().transpose()? {
            self.stage(evaluation, decisions)?;
            let batch = self.announce(escalate)?;
            // SQLite writes on one core, so the others decide the next items meanwhile.
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = parts.next());
                batch.map_or(Ok(()), |batch| self.log(batch, escalate))
            })?;
        }
        Ok(())
    }

    /// Takes a part of a stream, which counts only after [`Applier::commit`].
    pub fn stage(&mut self, evaluation: &Evaluation, Decisions { first_row, items }: Decisions) -> Result<()> {
        self.start(evaluation)?;
        let queue = &evaluation.queue;
        for (row, decided) in (first_row..).zip(&items) {
            self.drift.count(decided.rule.closes(), queue.marks[row].has(Marks::UNSCORED), queue.weight_of(row));
        }
        self.staged.extend(items);
        Ok(())
    }

    /// Whether enough is staged for a transaction.
    pub fn is_full(&self) -> bool {
        self.staged.len() >= ITEMS_PER_TRANSACTION
    }

    /// Refuses a queue that is in doubt, and records the run unless it is recorded already.
    fn start(&mut self, evaluation: &Evaluation) -> Result<()> {
        evaluation.refuse_doubts()?;
        if self.run.is_none() {
            self.run = Some(self.start_run(evaluation)?);
        }
        Ok(())
    }

    fn start_run(&mut self, evaluation: &Evaluation) -> Result<Run> {
        self.store.start_run(
            stored_policy(evaluation)?,
            evaluation.request.title(),
            self.share,
            Stamp::new(self.present),
        )
    }

    /// Hands on the staged escalations, and then logs the staged closures.
    pub fn commit(&mut self, escalate: Escalate) -> Result<()> {
        self.announce(escalate)?.map_or(Ok(()), |batch| self.log(batch, escalate))
    }

    /// Hands on the staged escalations, and returns the batch to log. Nothing can be logged unless the escalations got
    /// out.
    fn announce(&mut self, escalate: Escalate) -> Result<Option<Batch>> {
        if self.staged.is_empty() {
            return Ok(None);
        }
        let decided = std::mem::take(&mut self.staged);
        let mut batch = Batch::default();
        self.reviews.catch_up(&self.store)?;
        let mut escalated = Vec::new();
        for Decided { entry, rule, incident } in decided {
            if rule.closes() {
                match self.reviews.hold(&entry.subject) {
                    Some(review) => escalated.push(held(entry, review)),
                    None => batch.closures.push(entry),
                }
            } else if rule == Rule::Check {
                batch.exclusions.push(Exclusion { subject: entry.subject, why: entry.why });
            } else {
                // A review can be undone, so only the file's own label is recorded for good.
                let Subject { identity, labelled_real, .. } = &entry.subject;
                let identity = identity.clone();
                batch.escalations.push(Escalation { identity, labelled_real: *labelled_real, incident });
                escalated.push(entry);
            }
        }
        escalate(&escalated)?;
        Ok(Some(Batch { handed_on: escalated, ..batch }))
    }

    /// Commits a batch and counts it. An item that someone has held open since [`Applier::announce`] is handed on late.
    fn log(&mut self, batch: Batch, escalate: Escalate) -> Result<()> {
        let escalated = batch.handed_on.len();
        let Some(run) = &self.run else { return Ok(()) };
        let logged = self.store.log(run, &batch, &mut self.reviews, self.present.unwrap_or_else(Timestamp::now))?;
        let late: Vec<DecidedItem> =
            logged.held.iter().map(|(place, review)| held(batch.closures[*place].clone(), review)).collect();
        let applied = &mut self.applied;
        applied.items += (batch.closures.len() + batch.exclusions.len() + escalated) as u64;
        applied.closed += logged.new + logged.known;
        applied.already_logged += logged.known;
        applied.sampled += logged.sampled;
        applied.escalated += (escalated + late.len()) as u64;
        applied.held += (escalated + late.len() - batch.escalations.len()) as u64;
        applied.excluded += batch.exclusions.len() as u64;
        if late.is_empty() { Ok(()) } else { escalate(&late) }
    }
}

/// Turns an item that the policy would close into an escalation, because of a person's review.
fn held(entry: DecidedItem, review: &Review) -> DecidedItem {
    let rule = if review.reopened { "reopened" } else { "reviewed" };
    let why = if review.reopened { decision::REOPENED } else { decision::REVIEWED };
    DecidedItem { rule: rule.to_owned(), why: why.to_owned(), exception: None, ..entry }
}

/// Applies the dashboard's setting. Escalated items stay on screen, so no item is handed on.
pub fn in_place(evaluation: &Evaluation, share: f64) -> Result<Applied> {
    evaluation.request.selection.refuse_in_apply()?;
    let mut applier = Applier::open(&evaluation.request, share)?;
    applier.apply_whole(evaluation, &mut |_| Ok(()))?;
    Ok(applier.applied)
}
