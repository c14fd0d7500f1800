//! Runs a policy for real. A batch's escalations are handed on before its closures are committed, so that
//! nothing closes once they can no longer be delivered.

mod drift;
mod in_doubt;
pub mod labels;
pub mod plan;
pub mod sheet;

use cutline_core::policy::Rule;
use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Marks, Record, Role};
use eyre::Result;
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use self::drift::DriftWatch;
use crate::dataset::{Evaluation, PolicyFile, Request};
use crate::explain::breakdown::breakdown;
use crate::explain::{decision, exceptions, sentences};
use crate::store::{
    Batch, DecidedItem, Escalation, Exclusion, Policy, Review, ReviewIndex, Run, Stamp, Store, Subject,
};

/// Enough to spread the cost of a sync, and few enough that another writer waits well under a second.
const ITEMS_PER_TRANSACTION: usize = 32_768;

/// The share of closures that is marked for a person to check, unless another is asked for.
pub const SAMPLE_SHARE: f64 = 0.05;

/// Every item is closed, escalated or excluded.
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

pub struct Applier {
    store: Store,
    reviews: ReviewIndex,
    run: Option<Run>,
    share: f64,
    present: Option<Timestamp>,
    staged: Vec<Decided>,
    pub applied: Applied,
    pub drift: DriftWatch,
}

struct Decided {
    entry: DecidedItem,
    rule: Rule,
    /// Its group.
    incident: Option<String>,
}

/// What was decided for a run of an evaluation's rows. It needs no store, so any thread can make it.
pub struct Decisions {
    first_row: usize,
    items: Vec<Decided>,
}

impl Decisions {
    /// Every row, a transaction's worth at a time.
    pub fn of(evaluation: &Evaluation) -> impl Iterator<Item = Result<Decisions>> + Send {
        let queue = &evaluation.queue;
        (0..queue.len()).step_by(ITEMS_PER_TRANSACTION).map(move |first_row| {
            let rows = first_row..queue.len().min(first_row + ITEMS_PER_TRANSACTION);
            let mut items = Vec::new();
            let convert = |row, record: &Record| decide(evaluation, row, record);
            queue.convert_records(rows, convert, |more| {
                items.extend(more);
                Ok(())
            })?;
            Ok(Decisions { first_row, items })
        })
    }
}

type Escalate<'a> = &'a mut dyn FnMut(&[DecidedItem]) -> Result<()>;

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

    pub fn commit(&mut self, escalate: Escalate) -> Result<()> {
        self.announce(escalate)?.map_or(Ok(()), |batch| self.log(batch, escalate))
    }

    /// Hands on the staged escalations, and returns what is to be logged. So nothing closes unless they got out.
    fn announce(&mut self, escalate: Escalate) -> Result<Option<Batch>> {
        if self.staged.is_empty() {
            return Ok(None);
        }
        let decided = std::mem::take(&mut self.staged);
        let mut batch = Batch::default();
        self.reviews.catch_up(&self.store)?;
        let mut escalated = Vec::new();
        for Decided { entry, rule, incident } in decided {
            match (rule, rule.closes().then(|| self.reviews.hold(&entry.subject)).flatten()) {
                (_, Some(review)) => escalated.push(held(entry, review)),
                (_, None) if rule.closes() => batch.closures.push(entry),
                (Rule::Check, None) => batch.exclusions.push(Exclusion { subject: entry.subject, why: entry.why }),
                _ => {
                    // A review can be undone, so only the file's own label is recorded for good.
                    let Subject { identity, labelled_real, .. } = &entry.subject;
                    batch.escalations.push(Escalation {
                        identity: identity.clone(),
                        labelled_real: *labelled_real,
                        incident,
                    });
                    escalated.push(entry);
                }
            }
        }
        escalate(&escalated)?;
        Ok(Some(Batch { handed_on: escalated, ..batch }))
    }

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

fn decide(evaluation: &Evaluation, row: usize, record: &Record) -> Decided {
    let queue = &evaluation.queue;
    let rule = evaluation.decider().rule(row, evaluation.setting);
    let subject = Subject::of(queue, row, record);
    let explanation = evaluation.explain(row, record);
    let why = decision::why(evaluation, evaluation.setting, row, &explanation);
    let entry = DecidedItem {
        subject,
        exception: evaluation.exception_of(row, evaluation.setting).map(|exception| exception.name.clone()),
        severity: queue.scale.name(queue.level(row)).map(String::from),
        reason: queue.role_text(record, Role::Reason),
        confidence: queue.confidence_of(row),
        score: queue.score_of(row),
        rule: rule.name().to_owned(),
        why,
        breakdown: serde_json::to_string(&breakdown(&explanation.steps)).unwrap_or_default(),
        flags: serde_json::to_string(&explanation.flags).unwrap_or_default(),
        place: record.place.to_string(),
        item: serde_json::to_string(&record.fields).unwrap_or_default(),
    };
    let incident = queue.role_text(record, Role::Group).as_deref().and_then(canonical).map(String::from);
    Decided { entry, rule, incident }
}

/// The policy in force, as a store keeps it.
pub(crate) fn stored_policy(evaluation: &Evaluation) -> Result<Policy> {
    let Evaluation { analysis, setting, .. } = evaluation;
    let model = analysis.model.as_ref().map_or(0, |model| xxh3_64(model.card.text.as_bytes()));
    let floor = setting.floor.name(&analysis.queue.scale).to_lowercase();
    let in_force = analysis.exceptions.list.iter().filter(|each| each.is_in_force(analysis.exceptions.today));
    let exceptions: String =
        in_force.map(|each| format!(", {} when {}", exceptions::action(each), each.when.text())).collect();
    let agreement = match analysis.agreeing().len() {
        0 => String::new(),
        triagers => format!(", {triagers} triagers agree"),
    };
    Ok(Policy {
        text: PolicyFile::of(evaluation).to_toml()?,
        decides: format!(
            "cut {}, bar {}, floor {floor}, model {model:x}{exceptions}{agreement}",
            serde_json::json!(analysis.cut),
            setting.bar
        ),
        in_words: sentences::rule(evaluation, *setting),
    })
}

fn held(entry: DecidedItem, review: &Review) -> DecidedItem {
    let (rule, why) = match review.reopened {
        true => ("reopened", "Escalated: its closure was reopened."),
        false => ("reviewed", "Escalated: it was reviewed as real."),
    };
    DecidedItem { rule: rule.to_owned(), why: why.to_owned(), exception: None, ..entry }
}

/// Applies the setting on screen. Escalated items stay there, so none is handed on.
pub fn in_place(evaluation: &Evaluation, share: f64) -> Result<Applied> {
    evaluation.request.selection.refuse_in_apply()?;
    let mut applier = Applier::open(&evaluation.request, share)?;
    applier.apply_whole(evaluation, &mut |_| Ok(()))?;
    Ok(applier.applied)
}
