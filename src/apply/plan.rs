//! A plan for labelling: a random sample of what a setting would close, recorded before any of it is labelled.

use eyre::{Result, ensure};

use super::stored_policy;
use crate::dataset::Evaluation;
use crate::explain::format::{capitalised, count, counted, percent};
use crate::explain::verdict;
use crate::policy::plan::{allowed_misses, labels_needed};
use crate::policy::{Draw, Draws, SampleSource, Samples, alpha_of_try};
use crate::queue::Truth;
use crate::store::{Stamp, Subject};

/// The real items that a plan may find and still pass, unless another number is asked for.
pub const MISSES: u64 = 2;

/// What planning would do now. Working it out writes nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Proposal {
    /// The target is met already, as these words say.
    Needless(String),
    /// No plan could pass, and why.
    Hopeless(String),
    /// A plan covers this setting already, and these rows of it still need a label.
    Unfinished {
        number: i64,
        rows: Vec<usize>,
    },
    New(NewPlan),
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewPlan {
    /// One for each unlabelled item that the setting would close.
    rows: Vec<usize>,
    pub labels: u64,
    /// The real items that it may find and still pass.
    pub misses: u64,
    try_number: u32,
}

pub fn propose(evaluation: &Evaluation, misses: u64) -> Result<Proposal> {
    evaluation.request.selection.refuse_conditions("a plan")?;
    let (queue, gate, max_miss) = (&evaluation.queue, evaluation.gate(), evaluation.goals.max_miss);
    ensure!(
        queue.weight.is_none(),
        "a plan draws single items, and these rows have weights; export the items themselves"
    );
    if gate.meets_target() {
        return Ok(Proposal::Needless(verdict::in_full(&gate)));
    }
    ensure!(
        !evaluation.request.learns() || !evaluation.request.history.is_empty(),
        "each new label would change a model that is learned on the spot; save the policy, and plan with --policy"
    );
    let decider = evaluation.decider();
    let is_open = |&row: &usize| queue.truth[row] == Truth::Unlabelled && !queue.is_seen(row);
    let mut rows: Vec<usize> =
        (0..queue.len()).filter(is_open).filter(|&row| decider.closes_as_evidence(row, evaluation.setting)).collect();
    let earlier = &evaluation.draws.samples;
    if let Some(last @ Draws { source: SampleSource::Plan { number, .. }, .. }) = earlier.last() {
        let waiting = waiting_rows(evaluation, last);
        if !waiting.is_empty() && rows.iter().all(|&row| last.rows[row].is_some()) {
            return Ok(Proposal::Unfinished { number: *number, rows: waiting });
        }
    }
    if earlier.iter().any(|draws| draws.try_number == 0 && draws.rows.iter().flatten().any(|draw| draw.drawn)) {
        return Ok(Proposal::Hopeless(
            "These items have an audit sample, which is final for them: a second try would give chance a second turn. \
             Check that sample, or plan on later items."
                .to_owned(),
        ));
    }
    if rows.is_empty() {
        let lacking = "This setting closes no unlabelled item that could be evidence, so a plan has nothing to draw.";
        return Ok(Proposal::Hopeless(format!("{lacking} {}", verdict::in_full(&gate))));
    }
    let (caught, known) = caught_and_missed(evaluation, &rows);
    let Some(allowed) = allowed_misses(caught, max_miss).checked_sub(known).filter(|_| caught > 0) else {
        let fitted = match evaluation.index.seen {
            0 => String::new(),
            seen => format!("Leaving out the {} that the rule was fitted to, ", counted(seen, "item")),
        };
        return Ok(Proposal::Hopeless(capitalised(&format!(
            "{fitted}the labels so far show {} caught and {} closed, so no sample can show a miss rate within {}. \
             Label what is escalated, or choose a stricter setting.",
            counted(caught, "real incident"),
            counted(known, "real item"),
            percent(max_miss)
        ))));
    };
    let mut items = foldhash::HashSet::default();
    rows.retain(|&row| queue.repeated(row).is_none_or(|item| items.insert(item)));
    let try_number = earlier.iter().map(|draws| draws.try_number).max().unwrap_or(0) + 1;
    let misses = misses.min(allowed);
    let labels = labels_needed(rows.len() as u64, allowed, misses, alpha_of_try(try_number));
    Ok(Proposal::New(NewPlan { rows, labels, misses, try_number }))
}

/// The rows that a plan drew and that have no label yet, one for each item. Their order tells nothing of their scores.
pub fn waiting_rows(evaluation: &Evaluation, plan: &Draws) -> Vec<usize> {
    let (queue, mut done) = (&evaluation.queue, foldhash::HashSet::default());
    let drawn = || (0..queue.len()).filter_map(|row| Some((row, plan.rows[row].filter(|draw| draw.drawn)?)));
    let is_labelled = |(row, draw): &(usize, Draw)| draw.found(queue.truth[*row]) != Truth::Unlabelled;
    done.extend(drawn().filter(is_labelled).filter_map(|(row, _)| queue.repeated(row)));
    let waiting = drawn().filter(|each| !is_labelled(each)).map(|(row, _)| row);
    let mut rows: Vec<usize> =
        waiting.filter(|&row| queue.repeated(row).is_none_or(|item| done.insert(item))).collect();
    rows.sort_by_key(|row| xxhash_rust::xxh3::xxh3_64(&row.to_le_bytes()));
    rows
}

/// As the gate will count them once a plan covers `rows`.
fn caught_and_missed(evaluation: &Evaluation, rows: &[usize]) -> (u64, u64) {
    let mut draws = vec![None; evaluation.queue.len()];
    rows.iter().for_each(|&row| draws[row] = Some(Draw { stratum: 0, drawn: false, doubted: false }));
    let source = SampleSource::Plan { number: 0, closures: rows.len() as u64, drawn: 0 };
    let all = [&evaluation.draws.samples[..], &[Draws { source, policy: String::new(), try_number: 1, rows: draws }]]
        .concat();
    let newest =
        Samples::build(&evaluation.queue, evaluation.cut, &all).under(&evaluation.index, evaluation.setting).next();
    newest.map_or((0, 0), |sample| (sample.caught, sample.uncovered))
}

impl NewPlan {
    pub fn in_words(&self) -> String {
        let (labels, closures) = (count(self.labels), counted(self.rows.len() as u64, "unlabelled closure"));
        let passes = match self.misses {
            0 => "none of them is real".to_owned(),
            misses => format!("at most {misses} of them are real"),
        };
        format!("Label {labels} of the {closures}, drawn at random. The setting is certified if {passes}.")
    }

    /// Draws the sample and records it. Returns the plan's number and the rows to label.
    pub fn record(mut self, evaluation: &Evaluation, random: &mut fastrand::Rng) -> Result<(i64, Vec<usize>)> {
        let (queue, request, mut items) = (&evaluation.queue, &evaluation.request, Vec::new());
        let keep = |more| {
            items.extend(more);
            Ok(())
        };
        queue.convert_records(self.rows.iter().copied(), |row, record| (row, Subject::of(queue, row, record)), keep)?;
        random.shuffle(&mut items);
        let subjects: Vec<Subject>;
        (self.rows, subjects) = items.into_iter().unzip();
        self.rows.truncate(self.labels as usize);
        let mut store = request.create_store()?;
        let (policy, stamp) = (stored_policy(evaluation)?, Stamp::new(request.now));
        Ok((store.add_plan(&policy, self.try_number, &subjects, self.rows.len(), &stamp)?, self.rows))
    }
}
