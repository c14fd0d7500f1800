//! Counts incidents rather than their items. Each group is reduced to the item that decides its fate.

use std::sync::Arc;

use rayon::prelude::*;

use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::index::CountedRow;
use super::{Cut, Decider, Floor, Index};
use crate::queue::{NO_GROUP, Queue, Truth};

/// Incidents at one setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Incidents {
    pub real: u64,
    /// Those whose real items are all closed.
    pub missed: u64,
    /// Groups with no real item in which an unlabelled one is closed.
    pub unknown_closed: u64,
}

#[derive(Clone)]
pub struct Groups {
    /// By bucket. An incident is missed when its most severe and its riskiest real item both close.
    real: Vec<CumulativeCounts>,
    /// By bucket: the least unlabelled risk of each group among the buckets up to that one.
    unknown: Vec<CumulativeCounts>,
}

#[derive(Clone, Copy)]
enum Side {
    Real,
    Unknown,
}

impl Groups {
    pub fn build(queue: &Queue, decider: &Decider, entries: impl Iterator<Item = CountedRow>) -> Groups {
        let buckets = queue.scale.len() + 1;
        let mut builders = [(); 2].map(|()| vec![CountsBuilder::new(false); buckets]);
        let mut add = |side: Side, bucket: usize, risk, weight| builders[side as usize][bucket].add(risk, weight);
        let mut grouped: Vec<(u32, u32)> = Vec::new();
        for entry in entries.filter(|entry| entry.weight > 0 && queue.truth[entry.row] != Truth::Benign) {
            match queue.group_of(entry.row) {
                Some(group) => grouped.push((group, entry.row as u32)),
                None => summarise([Member::of(queue, entry)].into_iter(), buckets, entry.weight, &mut add),
            }
        }
        grouped.par_sort_unstable();
        let mut members = Vec::new();
        for rows in grouped.chunk_by(|a, b| a.0 == b.0) {
            let entries = rows.iter().filter_map(|&(_, row)| CountedRow::of(queue, decider, row as usize));
            members.extend(entries.map(|entry| Member::of(queue, entry)));
            summarise(members.iter().copied(), buckets, 1, &mut add);
            members.clear();
        }
        drop(grouped);
        let [real, unknown] = builders.map(CountsBuilder::finish_all);
        Groups { real, unknown }
    }

    /// Changes an item's truth in the queue, and recounts its group.
    pub fn relabel(&mut self, queue: &mut Queue, cut: Cut, entry: CountedRow, truth: Truth) {
        let group = queue.group_of(entry.row).unwrap_or(NO_GROUP);
        let decider = Decider::new(queue, cut);
        let (entries, weight): (Vec<CountedRow>, u64) = match &queue.group {
            Some(groups) if group != NO_GROUP => {
                let rows = (0..groups.len()).filter(|&row| groups[row] == group);
                (rows.filter_map(|row| CountedRow::of(queue, &decider, row)).collect(), 1)
            }
            _ => (vec![entry], entry.weight),
        };
        self.patch(queue, &entries, weight, -1);
        Arc::make_mut(&mut queue.truth)[entry.row] = truth;
        self.patch(queue, &entries, weight, 1);
    }

    fn patch(&mut self, queue: &Queue, entries: &[CountedRow], weight: u64, sign: i64) {
        let members = entries.iter().filter(|entry| entry.weight > 0).map(|&entry| Member::of(queue, entry));
        summarise(members, self.real.len(), weight, &mut |side, bucket, risk, weight| {
            let counts_by_risk = match side {
                Side::Real => &mut self.real,
                Side::Unknown => &mut self.unknown,
            };
            counts_by_risk[bucket].patch(risk, sign * weight as i64);
        });
    }
}

#[derive(Clone, Copy)]
struct Member {
    risk: f64,
    bucket: u8,
    truth: Truth,
}

impl Member {
    fn of(queue: &Queue, entry: CountedRow) -> Member {
        Member { risk: entry.risk, bucket: entry.bucket as u8, truth: queue.truth[entry.row] }
    }
}

/// Tells `add` what one group contributes to the counts_by_risk.
fn summarise(
    members: impl Iterator<Item = Member> + Clone,
    buckets: usize,
    weight: u64,
    add: &mut impl FnMut(Side, usize, f64, u64),
) {
    let with = |truth: Truth| members.clone().filter(move |member| member.truth == truth);
    let worst =
        with(Truth::Real).map(|member| (member.bucket, member.risk)).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
    if let Some((bucket, risk)) = worst {
        return add(Side::Real, usize::from(bucket), risk, weight);
    }
    for bucket in 0..buckets {
        let reachable = with(Truth::Unlabelled).filter(|member| usize::from(member.bucket) <= bucket);
        if let Some(risk) = reachable.map(|member| member.risk).reduce(f64::min) {
            add(Side::Unknown, bucket, risk, weight);
        }
    }
}

impl Index {
    pub fn has_groups(&self) -> bool {
        self.groups.is_some()
    }

    pub fn incidents(&self, floor: Floor, limit: f64) -> Incidents {
        let Some(groups) = &self.groups else {
            return Incidents {
                real: self.total(Truth::Real),
                missed: self.closed(Truth::Real, floor, limit),
                unknown_closed: self.closed(Truth::Unlabelled, floor, limit),
            };
        };
        let open = self.open_buckets(floor);
        Incidents {
            real: groups.real.iter().map(CumulativeCounts::total).sum(),
            missed: groups.real[..open].iter().map(|counts| counts.under(limit)).sum(),
            unknown_closed: groups.unknown[..open].last().map_or(0, |counts| counts.under(limit)),
        }
    }
}
