//! Finds values of one or two fields that are frequent and were never, or hardly ever, real.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::DELTA;
use super::bound::upper_bound;
use crate::queue::Truth;

/// With fewer benign incidents than this, a clean record is chance.
const LEAST_INCIDENTS: usize = 10;
/// "Hardly ever": at most one labelled item in this many.
const ONE_REAL_IN: u64 = 100;
/// In ranking, a real item undoes this many cleared ones.
const COST_OF_REAL: i64 = 30;

/// A code that stands for no value.
pub const NO_VALUE: u32 = u32::MAX;

/// An item that a closing exception could close and that nothing closes yet.
#[derive(Clone, Copy)]
pub struct OpenItem {
    pub truth: Truth,
    pub weight: u64,
    /// Equal for the items of one incident.
    pub incident: u64,
    pub day: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Each field's place, and the code of its value.
    pub values: Vec<(usize, u32)>,
    /// By truth.
    pub items: [u64; 3],
    /// Those that no better one closes already: benign ones or, without labels, all.
    pub added: u64,
    pub days: usize,
}

impl Found {
    /// For this condition alone. It was picked from many, so only later items can certify it.
    pub fn most_real_share(&self) -> f64 {
        upper_bound(self.items[0], self.items[0] + self.items[1], DELTA)
    }
}

struct Candidate {
    values: Vec<(usize, u32)>,
    members: Vec<u32>,
}

/// The best first, each judged by what it adds to those before it. `fields` has each field's code for each item.
pub fn safest(items: &[OpenItem], fields: &[Vec<u32>], limit: usize) -> Vec<Found> {
    let has_days = items.iter().filter_map(|item| item.day).collect::<HashSet<_>>().len() > 2;
    let is_safe = |members: &[u32]| {
        let [real, benign, unlabelled] = by_truth(items, members);
        let benign_items =
            || members.iter().map(|&member| items[member as usize]).filter(|item| item.truth == Truth::Benign);
        real * ONE_REAL_IN <= real + benign
            && unlabelled <= benign
            && benign_items().map(|item| item.incident).collect::<HashSet<_>>().len() >= LEAST_INCIDENTS
            // One day's burst says little of the next.
            && (!has_days || days(items, members) > 1)
    };
    let pairs = (0..fields.len()).flat_map(|one| (one..fields.len()).map(move |other| (one, other)));
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by_key(|(one, other)| one != other);
    let candidates = pairs.into_par_iter().flat_map_iter(|pair| {
        let mut found = candidates(fields, pair, LEAST_INCIDENTS);
        found.retain(|candidate| is_safe(&candidate.members));
        found
    });
    let worth = |item: &OpenItem| item.weight as i64 * [-COST_OF_REAL, 1, 0][item.truth as usize];
    pick(items, &candidates.collect::<Vec<_>>(), limit, worth)
}

/// With no labels: the values of one field that have the most items.
pub fn loudest(items: &[OpenItem], field: &[u32], limit: usize) -> Vec<Found> {
    pick(items, &candidates(&[field.to_vec()], (0, 0), 1), limit, |item| item.weight as i64)
}

fn candidates(fields: &[Vec<u32>], (one, other): (usize, usize), least: usize) -> Vec<Candidate> {
    let codes = || {
        fields[one]
            .iter()
            .copied()
            .zip(fields[other].iter().copied())
            .zip(0..)
            .filter(|((a, b), _)| *a != NO_VALUE && *b != NO_VALUE)
    };
    let mut sizes: HashMap<(u32, u32), usize> = HashMap::default();
    codes().for_each(|(pair, _)| *sizes.entry(pair).or_default() += 1);
    let mut members: Vec<((u32, u32), u32)> = codes().filter(|(pair, _)| sizes[pair] >= least).collect();
    members.sort_unstable();
    let candidate = |same: &[((u32, u32), u32)]| {
        let mut values = vec![(one, same[0].0.0), (other, same[0].0.1)];
        values.dedup();
        Candidate { values, members: same.iter().map(|(_, member)| *member).collect() }
    };
    members.chunk_by(|a, b| a.0 == b.0).map(candidate).collect()
}

/// A greedy cover. Of equals, the earlier candidate wins, so one field comes before two.
fn pick(items: &[OpenItem], candidates: &[Candidate], limit: usize, worth: impl Fn(&OpenItem) -> i64) -> Vec<Found> {
    let mut covered = vec![false; items.len()];
    let mut found = Vec::new();
    let open = |covered: &[bool], place: usize| -> Vec<i64> {
        candidates[place]
            .members
            .iter()
            .filter(|&&member| !covered[member as usize])
            .map(|&member| worth(&items[member as usize]))
            .collect()
    };
    let mut best: BinaryHeap<_> =
        (0..candidates.len()).map(|place| (open(&covered, place).iter().sum::<i64>(), Reverse(place))).collect();
    while let Some((known, Reverse(place))) = best.pop().filter(|(gain, _)| *gain > 0 && found.len() < limit) {
        let worths = open(&covered, place);
        let gain: i64 = worths.iter().sum();
        if gain < known {
            best.push((gain, Reverse(place)));
            continue;
        }
        let Candidate { values, members } = &candidates[place];
        members.iter().for_each(|&member| covered[member as usize] = true);
        let added = worths.iter().filter(|worth| **worth > 0).sum::<i64>() as u64;
        found.push(Found {
            values: values.clone(),
            items: by_truth(items, members),
            added,
            days: days(items, members),
        });
    }
    found
}

fn by_truth(items: &[OpenItem], members: &[u32]) -> [u64; 3] {
    let mut counts = [0; 3];
    members.iter().map(|&member| items[member as usize]).for_each(|item| counts[item.truth as usize] += item.weight);
    counts
}

fn days(items: &[OpenItem], members: &[u32]) -> usize {
    members.iter().filter_map(|&member| items[member as usize].day).collect::<HashSet<_>>().len()
}
