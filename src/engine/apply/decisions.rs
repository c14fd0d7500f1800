//! Decides an evaluation's rows, and gathers for each the grounds that a store keeps.

use cutline_core::policy::Rule;
use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Record, Role};
use eyre::Result;

use crate::dataset::Evaluation;
use crate::explain::breakdown::breakdown;
use crate::explain::decision;
use crate::store::{DecidedItem, Subject};

/// Enough items to spread the cost of a sync, and few enough that another writer waits well under a second.
pub(super) const ITEMS_PER_TRANSACTION: usize = 32_768;

/// One item with its outcome.
pub(super) struct Decided {
    pub entry: DecidedItem,
    pub rule: Rule,
    /// The value of the item's group field.
    pub incident: Option<String>,
}

/// What was decided for a run of an evaluation's rows. It needs no store, so any thread can make it.
pub struct Decisions {
    pub(super) first_row: usize,
    pub(super) items: Vec<Decided>,
}

impl Decisions {
    /// Every row, a transaction's worth at a time.
    pub fn of(evaluation: &Evaluation) -> impl Iterator<Item = Result<Decisions>> + Send {
        let queue = &evaluation.queue;
        (0..queue.len()).step_by(ITEMS_PER_TRANSACTION).map(move |first_row| {
            let rows = first_row..queue.len().min(first_row + ITEMS_PER_TRANSACTION);
            let mut items = Vec::new();
            queue.convert_records(
                rows,
                |row, record| decide(evaluation, row, record),
                |more| {
                    items.extend(more);
                    Ok(())
                },
            )?;
            Ok(Decisions { first_row, items })
        })
    }
}

/// Hands escalated items on to a person. An error means that they may not have arrived.
pub(super) type Escalate<'a> = &'a mut dyn FnMut(&[DecidedItem]) -> Result<()>;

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
