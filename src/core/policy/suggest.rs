//! Finds values of one or two fields that are frequent and were never, or hardly ever, real.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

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
#[derive(Clone)]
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
    let singles = parallel::map(fields.len(), |field| frequent_values(field, &fields[field], LEAST_INCIDENTS));
    let candidates = parallel::map_items(pairs, |(one, other)| {
        let mut found = if one == other {
            singles[one].clone()
        } else {
            hardly_real_pairs(items, &singles[one], other, &fields[other])
        };
        found.retain(|candidate| is_safe(items, &candidate.members, has_days));
        found
    });
    pick(items, &parallel::joined(candidates), limit, worth_of_closing)
}

/// Whether the record of `members` is long and clean enough to close their like.
fn is_safe(items: &[OpenItem], members: &[u32], has_days: bool) -> bool {
    is_hardly_real(by_truth(items, members))
        && benign_incidents(items, members) >= LEAST_INCIDENTS
            // One day's burst says little of the next.
            && (!has_days || days(items, members) > 1)
}

fn is_hardly_real([real, benign, unlabelled]: [u64; 3]) -> bool {
    real * ONE_REAL_IN <= real + benign && unlabelled <= benign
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
    pick(items, &frequent_values(0, field, 1), limit, |item| item.weight as i64)
}

/// How many codes a field may have.
fn code_count(codes: &[u32]) -> usize {
    codes.iter().filter(|&&code| code != NO_VALUE).max().map_or(0, |&most| most as usize + 1)
}

/// Each value that at least `least` items have, in the order of the codes. `codes` are those of `field`.
fn frequent_values(field: usize, codes: &[u32], least: usize) -> Vec<Candidate> {
    let mut members = vec![Vec::new(); code_count(codes)];
    for (&code, member) in codes.iter().zip(0..).filter(|(code, _)| **code != NO_VALUE) {
        members[code as usize].push(member);
    }
    let frequent = members.into_iter().zip(0..).filter(|(members, _)| members.len() >= least);
    frequent.map(|(members, code)| Candidate { values: vec![(field, code)], members }).collect()
}

/// The items of one value, while they are counted.
#[derive(Clone, Default)]
struct Count {
    rows: usize,
    by_truth: [u64; 3],
    /// The place of their candidate, if they make one.
    candidate: Option<usize>,
}

/// Splits each of `singles` by the `codes` of another field, and keeps the parts that are frequent and hardly ever real.
fn hardly_real_pairs(items: &[OpenItem], singles: &[Candidate], other: usize, codes: &[u32]) -> Vec<Candidate> {
    let mut counts = vec![Count::default(); code_count(codes)];
    let mut candidates = Vec::new();
    let mut frequent = Vec::new();
    for Candidate { values, members } in singles {
        let coded =
            members.iter().map(|&member| (member, codes[member as usize])).filter(|(_, code)| *code != NO_VALUE);
        for (member, code) in coded.clone() {
            let item = &items[member as usize];
            let count = &mut counts[code as usize];
            count.rows += 1;
            count.by_truth[item.truth as usize] += item.weight;
            if count.rows == LEAST_INCIDENTS {
                frequent.push(code);
            }
        }
        frequent.sort_unstable();
        for code in frequent.drain(..) {
            let count = &mut counts[code as usize];
            if is_hardly_real(count.by_truth) {
                count.candidate = Some(candidates.len());
                candidates.push(Candidate { values: vec![values[0], (other, code)], members: Vec::new() });
            }
        }
        for (member, code) in coded.clone() {
            if let Some(place) = counts[code as usize].candidate {
                candidates[place].members.push(member);
            }
        }
        for (_, code) in coded {
            counts[code as usize] = Count::default();
        }
    }
    candidates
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
