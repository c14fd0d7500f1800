//! What the running test needs to know of a decided item: its day, its label, and the incident or burst that it is part of.

use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Marks, Record};
use jiff::civil::Date;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::dataset::Evaluation;
use crate::store::{Circumstances, Subject};

/// `group` is the item's value of the group's field.
pub(super) fn of(
    evaluation: &Evaluation,
    row: usize,
    record: &Record,
    subject: &Subject,
    group: Option<&str>,
) -> Circumstances {
    let queue = &evaluation.queue;
    let timed = Circumstances::at(subject, &evaluation.request.zone);
    let group = group.map(|group| xxh3_64(group.as_bytes()) as i64);
    let by_field = group.or_else(|| burst_by_field(evaluation, record, timed.day?));
    Circumstances {
        label: queue.label_of(row),
        incident: group.filter(|_| evaluation.has_declared_group()),
        burst: by_field.or(timed.burst).or_else(|| burst_by_entity(evaluation, record, timed.hour?)),
        novelty: evaluation.novelty_of(row).cloned(),
        is_unscored: queue.marks[row].has(Marks::UNSCORED),
        weight: queue.weight_of(row),
        ..timed
    }
}

/// The items of one day with one uncommon value, in a field that had bursts where the policy was chosen.
fn burst_by_field(evaluation: &Evaluation, record: &Record, day: Date) -> Option<i64> {
    let seed = day.duration_since(Date::ZERO).as_secs() as u64;
    evaluation.request.saved.as_ref()?.bursts.iter().find_map(|(field, common)| {
        let text = record.borrowed_text(field)?;
        let value = canonical(&text).filter(|value| common.iter().all(|known| known != value))?;
        Some(xxh3_64_with_seed(value.as_bytes(), seed) as i64)
    })
}

/// The items of one clock hour that are about one host, user or the like.
fn burst_by_entity(evaluation: &Evaluation, record: &Record, hour: i64) -> Option<i64> {
    let entity = evaluation.queue.outline.entities.iter().find_map(|entity| entity.in_record(record))?;
    Some(xxh3_64_with_seed(entity.as_bytes(), hour as u64) as i64)
}
