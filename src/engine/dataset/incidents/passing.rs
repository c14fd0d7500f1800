//! Among the fields that have bursts, finds those whose values pass, as the ids of incidents do.
//!
//! A model that learned such a field would only remember incidents. Rules and organisations come in bursts too, but
//! their values stay, so what is learned of them holds for later items.

use cutline_core::queue::identity::NO_ID;
use cutline_core::queue::{Bursts, NO_GROUP, Queue, Truth};
use cutline_core::sorting::Ordered;
use eyre::Result;
use foldhash::{HashMap, HashSet};

const MOST_ROWS: usize = 500_000;
/// A field in which one value has more than this share of the items is too coarse to be the group.
const LARGEST_INCIDENT: f64 = 0.1;

/// The fields with bursts whose values pass.
pub(crate) fn passing_fields(queue: &Queue) -> Result<Vec<String>> {
    passing_among(queue, &queue.fields_with_bursts())
}

/// Those of `fields` in which most of the latest third of the items have a value that no earlier item has.
pub(super) fn passing_among(queue: &Queue, fields: &[String]) -> Result<Vec<String>> {
    if fields.is_empty() {
        return Ok(Vec::new());
    }
    let sample = queue.select(&Vec::from_iter(queue.spread_rows(MOST_ROWS)));
    let mut rows = Vec::from_iter((0..sample.len()).filter(|&row| sample.time_of(row).is_some()));
    rows.order_by_key(|&row| sample.time_of(row));
    let columns = fields.iter().zip(sample.value_fingerprints(fields)?);
    Ok(columns.filter(|(_, values)| are_mostly_new(&rows, values)).map(|(field, _)| field.clone()).collect())
}

/// The passing field whose clusters join the most real items.
pub(super) fn likeliest_incident(queue: &Queue) -> Result<Option<String>> {
    let passing = passing_fields(queue)?;
    let columns = passing.iter().zip(queue.value_fingerprints(&passing)?);
    let fine =
        Vec::from_iter(columns.filter(|(_, values)| largest_share(values) <= LARGEST_INCIDENT).map(|(field, _)| field));
    let candidates = queue.bursts.iter().filter(|bursts| fine.contains(&&bursts.field));
    Ok(candidates.min_by_key(|bursts| real_clusters(queue, bursts)).map(|bursts| bursts.field.clone()))
}

/// `rows` are in the order of their times.
fn are_mostly_new(rows: &[usize], values: &[u64]) -> bool {
    let filled = Vec::from_iter(rows.iter().map(|&row| values[row]).filter(|&value| value != NO_ID));
    let (earlier, later) = filled.split_at(filled.len() * 2 / 3);
    let known: HashSet<u64> = earlier.iter().copied().collect();
    later.iter().filter(|value| !known.contains(value)).count() * 2 > later.len()
}

fn largest_share(values: &[u64]) -> f64 {
    let mut rows: HashMap<u64, usize> = HashMap::default();
    for &value in values.iter().filter(|&&value| value != NO_ID) {
        *rows.entry(value).or_default() += 1;
    }
    rows.into_values().max().unwrap_or(0) as f64 / values.len() as f64
}

/// A real item that stands alone is a cluster of its own.
fn real_clusters(queue: &Queue, bursts: &Bursts) -> usize {
    let real = (0..queue.len()).filter(|&row| queue.truth[row] == Truth::Real).map(|row| bursts.clusters[row]);
    let mut met = HashSet::default();
    real.filter(|&cluster| cluster == NO_GROUP || met.insert(cluster)).count()
}
