//! Which labels a model is fitted to, when the rest of the same queue is to measure it.

use cutline_core::policy::{Goals, incidents_needed};
use cutline_core::queue::{Calendar, Queue, Seen, Truth};
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::xxh3_64;

use super::sample::{incidents, is_usable, shortfall};

const FITTED_SHARE: f64 = 2.0 / 3.0;
/// However many incidents the certificate needs.
const LEAST_FITTED_SHARE: f64 = 1.0 / 3.0;
/// When no day ends between the least share and this one, the queue is split inside a day.
const MOST_FITTED_SHARE: f64 = 0.8;

pub(crate) struct Split {
    /// Ascending.
    pub fitted: Vec<usize>,
    /// They are the labelled items up to the end of a day.
    pub(crate) by_day: bool,
}

impl Split {
    /// The record of the fitted rows, by which another reading of the queue knows them.
    pub(crate) fn seen(&self, queue: &Queue, zone: &TimeZone) -> eyre::Result<Seen> {
        let recorded = if self.by_day { queue.clone() } else { Queue { time: None, ..queue.clone() } };
        Seen::of(&recorded, self.fitted.iter().copied(), zone)
    }
}

pub(crate) fn split(queue: &Queue, goals: &Goals, zone: &TimeZone) -> Split {
    let rows: Vec<usize> = (0..queue.len()).filter(|&row| is_usable(queue, row)).collect();
    let incidents = incidents(queue, &rows);
    let needed = incidents_needed(queue.scale.len(), goals) as usize;
    let up_to = |keys: Vec<u64>| {
        let last = last_fitted(queue, &rows, &incidents, &keys, needed)?;
        Some(rows.iter().zip(keys).filter(|(_, key)| *key <= last).map(|(row, _)| *row).collect::<Vec<usize>>())
    };
    let calendar = queue.time.as_ref().and_then(|times| Calendar::spanning(times, zone));
    // An undated item can never be told from an earlier one, so it goes with them.
    let day = |calendar: &Calendar, row| queue.time_of(row).map_or(0, |time| calendar.day_of(time) as u64);
    if let Some(fitted) =
        calendar.as_ref().and_then(|calendar| up_to(rows.iter().map(|&row| day(calendar, row)).collect()))
    {
        return Split { fitted, by_day: true };
    }
    // Rows with no times, or all with one, may be sorted by anything, the label included.
    let is_timed = rows.iter().any(|&row| queue.time_of(row) != queue.time_of(rows[0]));
    let is_timed = is_timed && rows.iter().all(|&row| queue.time_of(row).is_some());
    let key = |&incident: &u32| if is_timed { incident.into() } else { xxh3_64(&incident.to_le_bytes()) };
    let keys: Vec<u64> = incidents.iter().map(key).collect();
    Split { fitted: up_to(keys).unwrap_or_else(|| rows.clone()), by_day: false }
}

/// The key up to which rows are fitted to: about two thirds of them, or fewer if that leaves `needed` real incidents.
fn last_fitted(queue: &Queue, rows: &[usize], incidents: &[u32], keys: &[u64], needed: usize) -> Option<u64> {
    let mut sorted = keys.to_vec();
    sorted.sort_unstable();
    let shares = sorted.windows(2).zip(1..).filter(|(pair, _)| pair[0] != pair[1]);
    let shares = shares.map(|(pair, fitted)| (pair[0], f64::from(fitted) / rows.len() as f64));
    let allowed: Vec<(u64, f64)> =
        shares.filter(|(_, share)| (LEAST_FITTED_SHARE..=MOST_FITTED_SHARE).contains(share)).collect();
    let distance = |(_, share): &&(u64, f64)| (share - FITTED_SHARE).abs();
    let usual = allowed.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?.0;

    let mut begun = vec![(u64::MAX, false); rows.len()];
    for ((&row, &incident), &key) in rows.iter().zip(incidents).zip(keys) {
        let (first, is_real) = begun[incident as usize];
        begun[incident as usize] = (first.min(key), is_real || queue.truth[row] == Truth::Real);
    }
    let mut real: Vec<u64> = begun.into_iter().filter(|(_, is_real)| *is_real).map(|(first, _)| first).collect();
    real.sort_unstable();
    let leaves_enough =
        |last: &u64| *last <= usual && real.len() - real.partition_point(|first| first <= last) >= needed;
    let can_fit = |last: &u64| {
        let fitted = rows.iter().zip(keys).filter(|(_, key)| *key <= last);
        shortfall(queue, fitted.map(|(row, _)| *row)).is_none()
    };
    Some(allowed.iter().map(|(last, _)| *last).rfind(leaves_enough).filter(can_fit).unwrap_or(usual))
}
