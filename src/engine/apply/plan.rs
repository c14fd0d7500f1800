//! A plan for labelling: the unlabelled closures that stand before the sample's next stop.

use cutline_core::policy::{Certificate, Draw, Obstacle};
use cutline_core::queue::Truth;
use cutline_core::sorting::Ordered;
use eyre::{Result, ensure};

use super::policy::stored_policy;
use crate::dataset::Evaluation;
use crate::explain::{labelling, verdict};
use crate::store::{Stamp, Subject};

/// What planning would do now. Working it out writes nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Proposal {
    /// The setting is certified already, as these words say.
    Needless(String),
    /// No labels on closures could certify it, and why.
    Hopeless(String),
    /// A plan has drawn all that is needed, and these rows of it still need a label.
    Unfinished {
        number: i64,
        rows: Vec<usize>,
    },
    New(NewPlan),
}

/// A plan that is worked out but not yet recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct NewPlan {
    /// A row for each unlabelled item that the setting would close, in the random order.
    closures: Vec<usize>,
    /// How many of the first closures are to be labelled.
    pub labels: u64,
}

/// Works out the fewest closures to label that could certify the setting in force.
pub fn propose(evaluation: &Evaluation) -> Result<Proposal> {
    evaluation.request.selection.refuse_conditions("a plan")?;
    ensure!(
        evaluation.queue.weight.is_none(),
        "a plan draws single items, and these rows have weights; export the items themselves"
    );
    let certificate = evaluation.certificate();
    if certificate.is_certified() {
        return Ok(Proposal::Needless(verdict::in_full(evaluation, &certificate)));
    }
    ensure!(
        !evaluation.request.learns() || !evaluation.request.history.is_empty(),
        "each new label would change a model that is learned on the spot; save the policy, and plan with --policy"
    );
    let evidence = evaluation.evidence_with_plan_under(evaluation.setting.floor)?;
    let closures = evidence.unlabelled_closures(evaluation.setting);
    let planned = evidence.certificate(evaluation.setting, &evaluation.goals);
    let Some(labels) = labels_to_settle(&planned, closures.len()) else {
        return Ok(Proposal::Hopeless(labelling::why_hopeless(evaluation, &planned)));
    };
    Ok(NewPlan::new(closures, labels).unless_drawn(evaluation))
}

/// How many closures to label: up to the sample's next stop or, where the sample has no stop, all of them. `None` when
/// even labels on all of them could not certify the setting.
fn labels_to_settle(certificate: &Certificate, unlabelled: usize) -> Option<u64> {
    match certificate.deciding_sample() {
        _ if unlabelled == 0 => None,
        // Labels that were there already reach a stop, and the plan only has to be recorded.
        Some(sample) => Some(sample.waiting),
        None if certificate.obstacle() == Some(&Obstacle::Voided) => None,
        None => certificate.wants_plan.then_some(unlabelled as u64),
    }
}

/// The latest recorded plan, if the rows that it still waits for include every needed row, and this setting closes them
/// all.
fn unfinished(evaluation: &Evaluation, needed: &NewPlan) -> Option<Proposal> {
    let draw = evaluation.draws.recorded.draws.iter().rfind(|draw| draw.source.plan.is_some())?;
    let rows = waiting_rows(evaluation, draw);
    let queue = &evaluation.queue;
    let waiting: foldhash::HashSet<usize> = rows.iter().map(|&row| queue.item_of(row)).collect();
    let closed: foldhash::HashSet<usize> = needed.closures.iter().map(|&row| queue.item_of(row)).collect();
    let has_all = needed.to_label().iter().all(|&row| waiting.contains(&queue.item_of(row)));
    (has_all && !rows.is_empty() && waiting.is_subset(&closed))
        .then_some(Proposal::Unfinished { number: draw.source.plan?, rows })
}

/// The rows that a plan drew and that have no label yet, one for each item.
pub fn waiting_rows(evaluation: &Evaluation, plan: &Draw) -> Vec<usize> {
    let queue = &evaluation.queue;
    let drawn = plan.drawn.iter().map(|&row| row as usize);
    let (mut waiting, done): (Vec<usize>, Vec<usize>) = drawn.partition(|&row| awaits_label(evaluation, row));
    let mut listed: foldhash::HashSet<usize> = done.into_iter().map(|row| queue.item_of(row)).collect();
    waiting.retain(|&row| listed.insert(queue.item_of(row)));
    in_listing_order(waiting)
}

/// Whether nobody has labelled a row, or looked at it and been unsure.
fn awaits_label(evaluation: &Evaluation, row: usize) -> bool {
    let queue = &evaluation.queue;
    let unsure = &evaluation.draws.recorded.unsure;
    queue.truth[row] == Truth::Unlabelled && !queue.is_unsure(row) && unsure.binary_search(&(row as u32)).is_err()
}

/// An order that tells nothing of the rows' scores, and is the same each time that they are listed.
fn in_listing_order(mut rows: Vec<usize>) -> Vec<usize> {
    rows.order_by_key(|row| xxhash_rust::xxh3::xxh3_64(&row.to_le_bytes()));
    rows
}

impl NewPlan {
    pub(super) fn new(closures: Vec<usize>, labels: u64) -> NewPlan {
        NewPlan { closures, labels }
    }

    /// This plan, unless a recorded plan waits for the same labels.
    pub(super) fn unless_drawn(self, evaluation: &Evaluation) -> Proposal {
        unfinished(evaluation, &self).unwrap_or(Proposal::New(self))
    }

    /// How many unlabelled closures the plan draws from.
    pub fn closures(&self) -> u64 {
        self.closures.len() as u64
    }

    fn to_label(&self) -> &[usize] {
        &self.closures[..self.labels as usize]
    }

    /// What the plan asks of the user.
    pub fn in_words(&self) -> String {
        labelling::instructions(self.labels, self.closures.len() as u64)
    }

    /// Records the plan. Returns its number and the rows to label.
    pub fn record(self, evaluation: &Evaluation) -> Result<(i64, Vec<usize>)> {
        let request = &evaluation.request;
        let drawn: foldhash::HashSet<usize> = self.to_label().iter().copied().collect();
        let mut rows = self.closures.clone();
        rows.sort_unstable();
        let mut items = Vec::new();
        evaluation.queue.convert_records(
            rows,
            |row, record| (Subject::of(&evaluation.queue, row, record), drawn.contains(&row)),
            |more| {
                items.extend(more);
                Ok(())
            },
        )?;
        let number = request.create_store()?.add_plan(&stored_policy(evaluation)?, &items, &Stamp::new(request.now))?;
        Ok((number, in_listing_order(self.to_label().to_vec())))
    }
}
