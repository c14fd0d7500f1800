//! Decides an evaluation's rows, and gathers for each the grounds that a store keeps.

use cutline_core::policy::Rule;
use cutline_core::queue::identity::canonical;
use cutline_core::queue::{ItemMap, Record, Role, pulled};
use eyre::Result;

use super::circumstances;
use crate::dataset::Evaluation;
use crate::dataset::context::Precedents;
use crate::explain::decision;
use crate::store::{Decided, DecidedItem, ItemGrounds, Subject};

/// Enough items to spread the cost of a sync, and few enough that another writer waits well under a second.
pub(super) const ITEMS_PER_TRANSACTION: usize = 32_768;

/// What was decided for a run of an evaluation's rows. It needs no store, so any thread can make it.
pub struct Decisions {
    pub(super) items: Vec<Decided>,
}

impl Decisions {
    /// Every row, a transaction's worth at a time.
    pub fn of(evaluation: &Evaluation) -> Box<dyn Iterator<Item = Result<Decisions>> + Send + '_> {
        let queue = &evaluation.queue;
        let mut escalated = ItemMap::default();
        let mut precedents = None;
        let is_in_doubt = !evaluation.doubts().is_empty();
        let parts = (0..queue.len()).step_by(ITEMS_PER_TRANSACTION).map(move |first_row| {
            if first_row == 0 {
                escalated = escalated_copies(evaluation)?;
                precedents = Precedents::open(&evaluation.request, queue.len())?;
            }
            let rows = first_row..queue.len().min(first_row + ITEMS_PER_TRANSACTION);
            let mut items = Vec::with_capacity(rows.len());
            queue.convert_records(
                rows,
                |row, record| -> Result<Decided> {
                    let mut decided = with_its_copies(decide(evaluation, row, record), &escalated);
                    let wanted =
                        precedents.as_ref().filter(|precedents| may_escalate(&decided, precedents, is_in_doubt));
                    if let Some(precedents) = wanted {
                        decided.entry.past = Some(Box::new(precedents.past_of(queue, row, record)?));
                    }
                    Ok(decided)
                },
                |more| {
                    for decided in more {
                        items.push(decided?);
                    }
                    Ok(())
                },
            )?;
            Ok(Decisions { items })
        });
        Box::new(parts)
    }
}

/// Whether an item may reach a person. Only such an item's past is looked up, since most items close.
fn may_escalate(decided: &Decided, precedents: &Precedents, is_in_doubt: bool) -> bool {
    !decided.rule.closes() || is_in_doubt || precedents.may_be_held(&decided.entry.subject)
}

/// Hands escalated items on to a person. An error means that they may not have arrived.
pub(super) type Escalate<'a> = &'a mut dyn FnMut(&[&DecidedItem]) -> Result<()>;

/// The rule of each escalated row that shares its id with a row that closes.
fn escalated_copies(evaluation: &Evaluation) -> Result<ItemMap<Rule>> {
    let queue = &evaluation.queue;
    let rule_of = |row: usize| evaluation.decider().rule(row, evaluation.setting);
    let mut sharing = queue.rows_of_repeated_ids()?;
    sharing.retain(|rows| rows.iter().any(|&row| rule_of(row as usize).closes()));
    let mut rows: Vec<usize> = sharing.into_iter().flatten().map(|row| row as usize).collect();
    rows.retain(|&row| !rule_of(row).closes() && rule_of(row) != Rule::Check);
    if rows.is_empty() {
        return Ok(ItemMap::default());
    }
    rows.sort_unstable();
    let mut copies = Vec::new();
    queue.convert_records(
        rows,
        |row, record| (queue.identity(row, record), rule_of(row)),
        |more| {
            copies.extend(more);
            Ok(())
        },
    )?;
    Ok(copies.into_iter().collect())
}

/// Turns a closure into an escalation when another copy of the item escalates.
fn with_its_copies(decided: Decided, escalated: &ItemMap<Rule>) -> Decided {
    let identity = &decided.entry.subject.identity;
    let of_a_copy = escalated.of(&identity.key, identity.occasion).next().copied();
    after_a_copy(decided, of_a_copy)
}

/// `of_a_copy` is the rule that escalated a copy of the item, if any did.
pub(super) fn after_a_copy(mut decided: Decided, of_a_copy: Option<Rule>) -> Decided {
    let Some(rule) = of_a_copy.filter(|_| decided.rule.closes()) else { return decided };
    decided.entry.overrule("copy", decision::COPY_ESCALATED);
    Decided { rule, ..decided }
}

fn decide(evaluation: &Evaluation, row: usize, record: &Record) -> Decided {
    let queue = &evaluation.queue;
    let rule = evaluation.decider().rule(row, evaluation.setting);
    let subject = Subject::of(queue, row, record);
    let explanation = evaluation.explain(row, record);
    let why = decision::why(evaluation, evaluation.setting, row, &explanation);
    let reason = queue.role_text(record, Role::Reason);
    let grounds = ItemGrounds {
        rule: rule.name(),
        why: &why,
        exception: evaluation.exception_of(row, evaluation.setting).map(|exception| exception.name.as_str()),
        severity: queue.scale.name(queue.level(row)),
        reason: reason.as_deref(),
        confidence: queue.confidence_of(row),
        score: queue.score_of(row),
        explanation: &explanation,
    };
    let entry = DecidedItem::new(subject, record, grounds);
    let incident = queue.role_text(record, Role::Group).as_deref().and_then(canonical).map(String::from);
    let circumstances = circumstances::of(evaluation, row, record, &entry.subject, incident.as_deref());
    Decided { row, entry, rule, incident, circumstances, is_pulled: record.fields.contains_key(pulled::SOURCE) }
}
