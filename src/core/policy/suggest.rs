//! Finds values of one or two fields that are frequent and were never, or hardly ever, real.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::DELTA;
use super::bound::upper_bound;
use crate::parallel;
use crate::queue::Truth;
use crate::sorting::Ordered;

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

/// A condition on one or two fields that could become an exception.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Each field's place, and the code of its value.
    pub values: Vec<(usize, u32)>,
    /// The items that meet the condition, by truth.
    pub items: [u64; 3],
    /// The items that no better condition closes already: the benign items or, without labels, all.
    pub added: u64,
    /// On how many days the items came.
    pub days: usize,
}

impl Found {
    /// The upper bound on the share of real items, for this condition alone. The condition was picked from many, so
    /// only later items can certify it.
    pub fn most_real_share(&self) -> f64 {
        upper_bound(self.items[0], self.items[0] + self.items[1], DELTA)
    }
}

/// Values of one or two fields, and the places of the items that have them.
struct Candidate {
    values: Vec<(usize, u32)>,
    members: Vec<u32>,
}

impl Candidate {
    /// What each member that is not yet covered is worth.
    fn open_worths(&self, items: &[OpenItem], covered: &[bool], worth: impl Fn(&OpenItem) -> i64) -> Vec<i64> {
        let open = self.members.iter().filter(|&&member| !covered[member as usize]);
        open.map(|&member| worth(&items[member as usize])).collect()
    }
}

/// The safest conditions, best first, each judged by what it adds to the conditions before it. `fields` has each
/// field's code for each item.
pub fn safest(items: &[OpenItem], fields: &[Vec<u32>], limit: usize) -> Vec<Found> {
    let has_days = items.iter().filter_map(|item| item.day).collect::<HashSet<_>>().len() > 2;
    let pairs = (0..fields.len()).flat_map(|one| (one..fields.len()).map(move |other| (one, other)));
    let mut pairs: Vec<_> = pairs.collect();
    pairs.order_by_key(|(one, other)| one != other);
    let candidates = parallel::map_items(pairs, |pair| {
        let mut found = candidates(fields, pair, LEAST_INCIDENTS);
        found.retain(|candidate| is_safe(items, &candidate.members, has_days));
        found
    });
    pick(items, &parallel::joined(candidates), limit, worth_of_closing)
}

/// Whether the record of `members` is long and clean enough to close their like.
fn is_safe(items: &[OpenItem], members: &[u32], has_days: bool) -> bool {
    let [real, benign, unlabelled] = by_truth(items, members);
    real * ONE_REAL_IN <= real + benign
            && unlabelled <= benign
        && benign_incidents(items, members) >= LEAST_INCIDENTS
            // One day's burst says little of the next.
            && (!has_days || days(items, members) > 1)
}

fn benign_incidents(items: &[OpenItem], members: &[u32]) -> usize {
    let benign = members.iter().map(|&member| items[member as usize]).filter(|item| item.truth == Truth::Benign);
    benign.map(|item| item.incident).collect::<HashSet<_>>().len()
}

fn worth_of_closing(item: &OpenItem) -> i64 {
    let each = match item.truth {
        Truth::Real => -COST_OF_REAL,
        Truth::Benign => 1,
        Truth::Unlabelled => 0,
    };
    item.weight as i64 * each
}

/// With no labels: the values of one field that have the most items.
pub fn loudest(items: &[OpenItem], field: &[u32], limit: usize) -> Vec<Found> {
    pick(items, &candidates(&[field.to_vec()], (0, 0), 1), limit, |item| item.weight as i64)
}

/// Each pair of values of two fields that at least `least` items have. A field may be paired with itself.
fn candidates(fields: &[Vec<u32>], (one, other): (usize, usize), least: usize) -> Vec<Candidate> {
    let mut sizes: HashMap<(u32, u32), usize> = HashMap::default();
    for (pair, _) in pairs_of_codes(&fields[one], &fields[other]) {
        *sizes.entry(pair).or_default() += 1;
    }
    let frequent = pairs_of_codes(&fields[one], &fields[other]).filter(|(pair, _)| sizes[pair] >= least);
    let mut members: Vec<((u32, u32), u32)> = frequent.collect();
    members.sort_unstable();
    let mut candidates = Vec::new();
    for same in members.chunk_by(|a, b| a.0 == b.0) {
        let (own_code, other_code) = same[0].0;
        let mut values = vec![(one, own_code), (other, other_code)];
        values.dedup();
        candidates.push(Candidate { values, members: same.iter().map(|(_, member)| *member).collect() });
    }
    candidates
}

/// The two codes and the place of each item that has a value in both fields.
fn pairs_of_codes(one: &[u32], other: &[u32]) -> impl Iterator<Item = ((u32, u32), u32)> {
    let pairs = one.iter().copied().zip(other.iter().copied());
    pairs.zip(0..).filter(|((a, b), _)| *a != NO_VALUE && *b != NO_VALUE)
}

/// A greedy cover. Of equals, the earlier candidate wins, so one field comes before two.
fn pick(items: &[OpenItem], candidates: &[Candidate], limit: usize, worth: impl Fn(&OpenItem) -> i64) -> Vec<Found> {
    let mut covered = vec![false; items.len()];
    let mut found = Vec::new();
    let gains = candidates.iter().map(|candidate| candidate.open_worths(items, &covered, &worth).iter().sum::<i64>());
    let mut best: BinaryHeap<_> = gains.enumerate().map(|(place, gain)| (gain, Reverse(place))).collect();
    while let Some((known, Reverse(place))) = best.pop().filter(|(gain, _)| *gain > 0 && found.len() < limit) {
        let worths = candidates[place].open_worths(items, &covered, &worth);
        let gain: i64 = worths.iter().sum();
        if gain < known {
            best.push((gain, Reverse(place)));
            continue;
        }
        let Candidate { values, members } = &candidates[place];
        for &member in members {
            covered[member as usize] = true;
        }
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
    for &member in members {
        let item = items[member as usize];
        counts[item.truth as usize] += item.weight;
    }
    counts
}

/// On how many days `members` came.
fn days(items: &[OpenItem], members: &[u32]) -> usize {
    members.iter().filter_map(|&member| items[member as usize].day).collect::<HashSet<_>>().len()
}
