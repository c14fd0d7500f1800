//! Which labels a model is fitted to, when the rest of the same queue is to measure it.

use cutline_core::policy::{Goals, incidents_needed};
use cutline_core::queue::{Calendar, Queue, Seen, Truth};
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::xxh3_64;

use super::sample::{incidents, is_usable, shortfall};

const FITTED_SHARE: f64 = 2.0 / 3.0;
/// At least this share is fitted to, however many incidents the certificate needs.
const LEAST_FITTED_SHARE: f64 = 1.0 / 3.0;
/// When no day ends between the least share and this one, the queue is split inside a day.
const MOST_FITTED_SHARE: f64 = 0.8;

/// The earlier part of a queue.
pub(crate) struct Split {
    /// The rows that are fitted to, ascending.
    pub fitted: Vec<usize>,
    /// The fitted rows are the labelled items up to the end of a day.
    pub(crate) by_day: bool,
}

impl Split {
    /// The record of the fitted rows, by which another reading of the queue knows them.
    pub(crate) fn seen(&self, queue: &Queue, zone: &TimeZone) -> eyre::Result<Seen> {
        let recorded = if self.by_day { queue.clone() } else { Queue { time: None, ..queue.clone() } };
        Seen::of(&recorded, self.fitted.iter().copied(), zone)
    }
}

/// Splits at the end of a day if possible, and else between whole incidents.
pub(crate) fn split(queue: &Queue, goals: &Goals, zone: &TimeZone) -> Split {
    let rows: Vec<usize> = (0..queue.len()).filter(|&row| is_usable(queue, row)).collect();
    let incidents = incidents(queue, &rows);
    let needed = incidents_needed(queue.scale.len(), goals) as usize;
    if let Some(calendar) = queue.time.as_ref().and_then(|times| Calendar::spanning(times, zone)) {
        // An undated item can never be told from an earlier one, so it goes with the earlier items.
        let days: Vec<u64> =
            rows.iter().map(|&row| queue.time_of(row).map_or(0, |time| calendar.day_of(time) as u64)).collect();
        if let Some(last) = last_fitted(queue, &rows, &incidents, &days, needed) {
            return Split { fitted: rows_up_to(last, &rows, &days).collect(), by_day: true };
        }
    }
    // Rows with no times, or all with one, may be sorted by anything, the label included.
    let is_timed = rows.iter().any(|&row| queue.time_of(row) != queue.time_of(rows[0]));
    let is_timed = is_timed && rows.iter().all(|&row| queue.time_of(row).is_some());
    let keys: Vec<u64> = incidents
        .iter()
        .map(|&incident| if is_timed { incident.into() } else { xxh3_64(&incident.to_le_bytes()) })
        .collect();
    let fitted = match last_fitted(queue, &rows, &incidents, &keys, needed) {
        Some(last) => rows_up_to(last, &rows, &keys).collect(),
        None => rows,
    };
    Split { fitted, by_day: false }
}

/// The rows whose keys are at most `last`. `keys` has a key for each of `rows`.
fn rows_up_to(last: u64, rows: &[usize], keys: &[u64]) -> impl Iterator<Item = usize> {
    rows.iter().zip(keys).filter(move |(_, key)| **key <= last).map(|(row, _)| *row)
}

/// The key up to which rows are fitted to: about two thirds of them, or fewer if that leaves `needed` real incidents.
fn last_fitted(queue: &Queue, rows: &[usize], incidents: &[u32], keys: &[u64], needed: usize) -> Option<u64> {
    let mut sorted = keys.to_vec();
    sorted.sort_unstable();
    let shares = sorted.windows(2).zip(1..).filter(|(pair, _)| pair[0] != pair[1]);
    let shares = shares.map(|(pair, fitted)| (pair[0], f64::from(fitted) / rows.len() as f64));
    let allowed: Vec<(u64, f64)> =
        shares.filter(|(_, share)| (LEAST_FITTED_SHARE..=MOST_FITTED_SHARE).contains(share)).collect();
    let usual = allowed.iter().min_by(|a, b| (a.1 - FITTED_SHARE).abs().total_cmp(&(b.1 - FITTED_SHARE).abs()))?.0;

    // For each incident: its first key, and whether it is real.
    let mut begun = vec![(u64::MAX, false); rows.len()];
    for ((&row, &incident), &key) in rows.iter().zip(incidents).zip(keys) {
        let (first, is_real) = begun[incident as usize];
        begun[incident as usize] = (first.min(key), is_real || queue.truth[row] == Truth::Real);
    }
    let mut real: Vec<u64> = begun.into_iter().filter(|(_, is_real)| *is_real).map(|(first, _)| first).collect();
    real.sort_unstable();
    let mut ends = allowed.iter().map(|(last, _)| *last).filter(|&last| last <= usual);
    let leaving_enough = ends.rfind(|&last| real.len() - real.partition_point(|&first| first <= last) >= needed);
    let fittable = leaving_enough.filter(|&last| shortfall(queue, rows_up_to(last, rows, keys)).is_none());
    Some(fittable.unwrap_or(usual))
}
