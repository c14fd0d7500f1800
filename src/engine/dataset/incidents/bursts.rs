//! Reads what the test for bursts needs, and no more.
//!
//! A small queue has every field tested. In a large one, a few runs of neighbouring real items nominate fields, and
//! only those fields are read in full. Neighbours are sampled because a burst's items lie close together in most
//! files, and because they share a read.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::parallel;
use cutline_core::queue::identity::NO_ID;
use cutline_core::queue::{
    BurstKind, BurstTest, Bursts, COUNTED_BURSTS, GroupOrigin, Kind, NO_GROUP, Queue, Role, Truth, is_hidden,
};
use cutline_core::sorting::Ordered;
use cutline_score::values::{Coded, Shape};
use eyre::Result;
use jiff::tz::TimeZone;

use super::passing::passing_among;
use crate::dataset::hindsight::{is_named_so, known_fields};

/// Up to this many rows times fields, every field is tested in full.
const MOST_CELLS: usize = 4_000_000;
const MOST_FIELDS: usize = 400;
/// The runs that are spread over the real items. One more starts in their busiest hour.
const RUNS: usize = 8;
const REAL_PER_RUN: usize = 256;
const USUAL_PER_RUN: usize = 64;
/// Where real items are rare, a run ends after this many rows of the queue.
const LONGEST_RUN: usize = 50_000;
const ROWS_FOR_SHAPE: usize = 200;

/// The fields that have bursts. The id is tested only when the queue `has_reused_ids`.
pub(crate) fn bursts(queue: &Queue, mapping: &Mapping, has_reused_ids: bool, zone: &TimeZone) -> Result<Vec<Bursts>> {
    let mut found = counted_by_warehouse(queue, zone)?;
    found.extend(queue.bursts.iter().filter(|bursts| bursts.kind == BurstKind::StockText).cloned());
    let Some(test) = BurstTest::new(queue) else { return Ok(found) };
    let mut fields = candidates(queue, mapping, has_reused_ids);
    fields.retain(|field| found.iter().all(|counted| counted.field != *field));
    found.extend(bursts_among(queue, &test, fields, zone)?);
    found.extend(test.crowded_hours(&found));
    Ok(found)
}

/// The bursts of those of `fields` that have any.
fn bursts_among(queue: &Queue, test: &BurstTest, mut fields: Vec<String>, zone: &TimeZone) -> Result<Vec<Bursts>> {
    if queue.len().saturating_mul(fields.len()) > MOST_CELLS {
        fields = suspects(queue, test, fields)?;
    }
    if fields.is_empty() {
        return Ok(Vec::new());
    }
    let mut rows = Vec::from_iter((0..queue.len()).filter(|&row| queue.truth[row] != Truth::Benign));
    rows.extend(test.usual.iter().filter(|&&row| queue.truth[row] == Truth::Benign));
    rows.sort();
    let part = queue.select(&rows);
    let Some(test) = BurstTest::new(&part) else { return Ok(Vec::new()) };
    let columns = values_of(&part, &fields)?;
    let excesses = parallel::map_items(&columns, |values| test.excess(values));
    let mut bursty = Vec::new();
    for ((field, values), excess) in fields.iter().zip(&columns).zip(excesses) {
        if let Some(excess) = excess
            && !holds_times(&part, &test.real, field)?
        {
            bursty.push(BurstyField { field, values, excess });
        }
    }
    Ok(unexplained(queue, &test, bursty, zone)?.into_iter().map(|bursts| spread_over(queue, &rows, bursts)).collect())
}

/// For each field, a number that equal values share. The group's field is often the only one with bursts, and the queue
/// holds its values already.
fn values_of(queue: &Queue, fields: &[String]) -> Result<Vec<Vec<u64>>> {
    let is_whole_field = queue.group_origin != GroupOrigin::RepeatedIds;
    match (fields, &queue.group) {
        ([only], Some(groups)) if is_whole_field && queue.roles.get(&Role::Group) == Some(only) => {
            let values = groups.iter().map(|&group| if group == NO_GROUP { NO_ID } else { u64::from(group) + 1 });
            Ok(vec![values.collect()])
        }
        _ => queue.value_fingerprints(fields),
    }
}

/// A field that failed the test, with its values' fingerprints and by how much it failed.
struct BurstyField<'a> {
    field: &'a str,
    values: &'a [u64],
    excess: f64,
}

/// The clusters of each field whose bursts are more than those of the sharpest field, seen through a broader value.
/// Counting an organisation's whole day as one incident would throw away trials that are independent. A field whose
/// values pass is always kept, since the learner must know of it.
fn unexplained(queue: &Queue, test: &BurstTest, mut bursty: Vec<BurstyField>, zone: &TimeZone) -> Result<Vec<Bursts>> {
    bursty.order_by(|a, b| b.excess.total_cmp(&a.excess));
    let mut found = Vec::from_iter(bursty.iter().filter_map(|each| test.bursts(each.field, each.values, zone)));
    if found.len() < 2 {
        return Ok(found);
    }
    let beyond = test.beyond(&found[0]);
    let explained = bursty[1..].iter().filter(|each| beyond.excess(each.values).is_none());
    let explained = Vec::from_iter(explained.map(|each| each.field.to_owned()));
    let passing = passing_among(queue, &explained)?;
    found.retain(|bursts| !explained.contains(&bursts.field) || passing.contains(&bursts.field));
    Ok(found)
}

/// Counts have lost the hours and the benign values that the test needs, so the query has marked these fields.
fn counted_by_warehouse(queue: &Queue, zone: &TimeZone) -> Result<Vec<Bursts>> {
    let fields = Vec::from_iter(queue.source.fields().into_iter().filter(|field| field.starts_with(COUNTED_BURSTS)));
    let columns = queue.value_fingerprints(&fields)?;
    let names = fields.iter().map(|field| &field[COUNTED_BURSTS.len()..]);
    Ok(names.zip(columns).map(|(name, values)| Bursts::of_uncommon_values(queue, name, &values, zone)).collect())
}

/// Every field but the answers of the analyst and the triager, and those that can join no two items.
///
/// Hindsight is known here only by name. The host of one large attack tells the labels as well as any hindsight does.
fn candidates(queue: &Queue, mapping: &Mapping, has_reused_ids: bool) -> Vec<String> {
    let mut left_out = known_fields(queue, mapping);
    for (role, field) in &queue.roles {
        let is_left_out = match role {
            Role::Truth | Role::Verdict | Role::Confidence | Role::Score | Role::Time | Role::Weight => true,
            Role::Id => !has_reused_ids,
            Role::Group => !queue.group_origin.is_guess(),
            _ => false,
        };
        if is_left_out {
            left_out.push(field.clone());
        }
    }
    let mut fields = queue.leaf_fields();
    fields.retain(|field| !is_hidden(field, &left_out) && !is_named_so(queue, field));
    fields.truncate(MOST_FIELDS);
    fields
}

/// Those of `fields` that a sample does not clear.
fn suspects(queue: &Queue, whole: &BurstTest, mut fields: Vec<String>) -> Result<Vec<String>> {
    let sample = queue.select(&sampled_rows(queue, whole));
    let Some(test) = BurstTest::new(&sample) else { return Ok(fields) };
    // Neighbours share an hour more often than any two items do, whether or not they have a value in common.
    let closeness = test.real_share_in_one_hour() / whole.real_share_in_one_hour();
    let chance = whole.usual_share_in_one_hour() * closeness;
    let mut columns = sample.value_fingerprints(&fields)?.into_iter();
    fields.retain(|_| columns.next().is_some_and(|values| test.suspects(&values, chance)));
    Ok(fields)
}

/// Runs of real rows, each with some benign rows from near its start. They ascend.
fn sampled_rows(queue: &Queue, test: &BurstTest) -> Vec<usize> {
    let starts = (0..RUNS).map(|run| run * test.real.len() / RUNS).chain([test.start_of_busiest_hour()]);
    let mut rows = Vec::new();
    for start in starts {
        let first = test.real[start];
        let run = first..queue.len().min(first + LONGEST_RUN);
        rows.extend(test.real[start..].iter().take(REAL_PER_RUN).take_while(|row| run.contains(row)));
        rows.extend(run.filter(|&row| queue.truth[row] == Truth::Benign).take(USUAL_PER_RUN));
    }
    // A file that is sorted by its labels has no benign rows among the real ones.
    if let Some(&first) = test.usual.first() {
        let run = first..queue.len().min(first + LONGEST_RUN);
        rows.extend(run.filter(|&row| queue.truth[row] == queue.truth[first]).take(4 * USUAL_PER_RUN));
    }
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// Items with the same time in a second field of times came in the same hour, which says nothing of their cause.
fn holds_times(queue: &Queue, real: &[usize], field: &str) -> Result<bool> {
    let first = queue.select(&real[..real.len().min(ROWS_FOR_SHAPE)]);
    let values = Coded::from(first.column(field, Kind::Text)?);
    Ok(Shape::of(field, &values, queue.decimal) == Shape::Time)
}

/// Clusters that were found among `rows`, as a column of the whole queue.
fn spread_over(queue: &Queue, rows: &[usize], bursts: Bursts) -> Bursts {
    let mut clusters = vec![NO_GROUP; queue.len()];
    for (&row, &cluster) in rows.iter().zip(bursts.clusters.iter()) {
        clusters[row] = cluster;
    }
    Bursts { clusters: Arc::new(clusters), ..bursts }
}

#[cfg(test)]
mod tests {
    use cutline_read::Input;

    use super::*;
    use crate::dataset::{Mode, QueueLoader, Request};

    #[test]
    fn reviews_show_the_bursts_of_a_queue_that_came_with_no_labels() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("q.csv");
        let rows = (0..800).map(|row| format!("{},h{}\n", 1_772_323_200 + row / 4 * 7200 + row % 4, row / 4));
        std::fs::write(&path, format!("time,host\n{}", rows.collect::<String>())).unwrap();
        let request = Request { inputs: vec![Input::Path(path)], mode: Mode::MEASURE, ..Request::default() };
        let mut analysis = QueueLoader::new(request).unwrap().load(|_| Ok(())).unwrap().analysis;
        assert!(analysis.queue.bursts.is_empty());
        for row in 0..40 {
            analysis.queue.set_truth(row, Truth::Real);
        }
        analysis.take_measures(analysis.measuring()().unwrap());
        assert_eq!(analysis.queue.bursts[0].field, "host");
    }
}
