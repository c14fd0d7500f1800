//! Makes the [`Evidence`] from its [`Grounds`].

use std::sync::Arc;

use super::counts::{Count, Unit, count_unlabelled};
use super::known::{Part, Scope};
use super::order::Order;
use super::recorded::{Outside, OutsidePlace, Recorded};
use super::rows::Rows;
use super::trials::Trials;
use super::{Evidence, Grounds};
use crate::policy::Index;
use crate::policy::closed::{ClosedCounts, ClosedCountsBuilder, Joining};
use crate::queue::{Queue, Truth};

impl Evidence {
    /// The evidence of a queue alone, with no store and no choice of rows.
    pub fn of_queue(queue: &Queue, index: &Index) -> Evidence {
        let recorded = &Recorded::default();
        Evidence::new(Grounds {
            queue,
            index,
            recorded,
            outside: &[],
            is_selected: false,
            least_limit: f64::NEG_INFINITY,
        })
    }

    pub fn new(grounds: Grounds) -> Evidence {
        let Grounds { queue, index, recorded, outside, is_selected, least_limit } = grounds;
        let rows = Rows::new(queue, index.cut, recorded);
        let seen: Vec<usize> = queue.seen.iter().flat_map(|seen| (0..seen.len()).filter(|&row| seen[row])).collect();
        let mut evidence = Evidence {
            index: index.clone(),
            unseen_index: (!seen.is_empty() && seen.len() < queue.len()).then(|| index_of_unseen(queue, index)),
            order: Order::of(&rows).map(Arc::new),
            reviewed: count_reviewed(&rows),
            is_selected,
            is_voided: queue.seen.is_some() && seen.len() == queue.len(),
            least_limit,
            has_weights: queue.weight.iter().flat_map(|weights| weights.iter()).any(|&weight| weight > 1),
            discounts_exceptions: discounts_exceptions(queue),
            items_seen: seen.iter().map(|&row| queue.weight_of(row)).sum(),
            items_lost: rows.lost_items(),
            ..Evidence::default()
        };
        evidence.add_counts_and_parts(&rows);
        for outside in outside {
            evidence.add_outside(outside);
        }
        evidence
    }

    /// The counts take each row as a bound may count it, and the parts take it as the policy really decides it.
    fn add_counts_and_parts(&mut self, rows: &Rows) {
        let queue = rows.queue;
        // The two views of a row differ only by a discounted exception or a fitted label. Without either, the parts
        // are made from the trials of the first count.
        let views_agree = queue.seen.is_none() && !self.discounts_exceptions;
        let joinings = joinings_of(queue);
        for &joining in joinings {
            let trials = Trials::of(queue, &rows.suspects, joining, |row| rows.as_evidence(row));
            self.add_counts(&trials, rows, joining);
            if views_agree && joining == joinings[0] {
                let counted = self.counts.clone();
                self.add_parts_of(&trials, rows, joining, Scope::All, &counted);
            }
        }
        if !views_agree {
            self.add_parts_as_decided(rows, joinings[0]);
        }
    }

    /// Adds the count of one joining's trials, and the counts that derive from those trials.
    fn add_counts(&mut self, trials: &Trials, rows: &Rows, joining: Joining) {
        let queue = rows.queue;
        let joinings = joinings_of(queue);
        let is_as_indexed =
            joining == Joining::Items && queue.repeats.is_none() && queue.seen.is_none() && !self.discounts_exceptions;
        let unlabelled = (!is_as_indexed).then(|| count_unlabelled(rows, joining));
        let count = Count { unit: unit_of(joining), only_judged: false, trials: trials.count_all(), unlabelled };
        self.counts.push(count.clone());
        // Where a triager answered about less than half of the incidents, the rest would be what certifies it.
        if joining == joinings[0]
            && self.index.unreadable > 0
            && let Some(judged) = trials.count_if_some_fail(&|row| rows.has_answer(row))
            && judged.incidents() * 2 < count.trials.incidents()
        {
            self.counts.push(Count { only_judged: true, trials: judged, ..count.clone() });
        }
        if Some(&joining) == joinings.last() {
            for bursts in queue.bursts.iter() {
                let unit = Unit::Cluster(bursts.field.as_str().into());
                let trials = trials.in_clusters(&bursts.clusters).count_all();
                self.counts.push(Count { unit, trials, ..count.clone() });
            }
        }
    }

    /// Adds the parts of the rows that nothing was fitted to, and then a part for the fitted rows.
    fn add_parts_as_decided(&mut self, rows: &Rows, joining: Joining) {
        let queue = rows.queue;
        let unseen =
            Trials::of(queue, &rows.suspects, joining, |row| rows.as_decided(row).filter(|_| !queue.is_seen(row)));
        self.add_parts_of(&unseen, rows, joining, Scope::All, &[]);
        if queue.seen.is_some() {
            let seen =
                Trials::of(queue, &rows.suspects, joining, |row| rows.as_decided(row).filter(|_| queue.is_seen(row)));
            self.add_parts_of(&seen, rows, joining, Scope::Fitted, &[]);
        }
    }

    /// Bursts could make a few incidents look like many misses, so items are the unit only where nothing joins them.
    ///
    /// `counted` has counts that were made from these very trials, and need not be made again.
    fn add_parts_of(&mut self, trials: &Trials, rows: &Rows, joining: Joining, scope: Scope, counted: &[Count]) {
        let bursts = &rows.queue.bursts;
        if joining == Joining::Groups || bursts.is_empty() {
            self.add_parts_in(&unit_of(joining), trials, rows, scope, counted);
        }
        for bursts in bursts.iter() {
            let unit = Unit::Cluster(bursts.field.as_str().into());
            self.add_parts_in(&unit, &trials.in_clusters(&bursts.clusters), rows, scope, counted);
        }
    }

    /// Adds the whole of `scope` in one unit. [`Scope::All`] also gets its judged part and its latest parts.
    fn add_parts_in(&mut self, unit: &Unit, trials: &Trials, rows: &Rows, scope: Scope, counted: &[Count]) {
        let whole = match counted.iter().find(|count| count.unit == *unit && !count.only_judged) {
            Some(count) => count.trials.clone(),
            None => trials.count_all(),
        };
        self.parts.push(Part { scope, unit: unit.clone(), counts: whole });
        if scope != Scope::All {
            return;
        }
        if self.index.unreadable > 0
            && let Some(counts) = trials.count_if_some_fail(&|row| rows.is_judged(row))
        {
            self.parts.push(Part { scope: Scope::Judged, unit: unit.clone(), counts });
        }
        self.parts.extend(Part::latest(unit, trials));
    }

    /// Adds the known misses among rows that are not in the queue.
    fn add_outside(&mut self, Outside { place, queue }: &Outside) {
        let nothing_recorded = Recorded::default();
        let rows = Rows::new(queue, self.index.cut, &nothing_recorded);
        let joining = joinings_of(queue)[0];
        let trials = Trials::of(queue, &rows.suspects, joining, |row| rows.as_decided(row));
        match place {
            OutsidePlace::Before => self.add_parts_of(&trials, &rows, joining, Scope::BeforeChosenDays, &[]),
            OutsidePlace::After => self.add_parts_of(&trials, &rows, joining, Scope::AfterChosenDays, &[]),
            OutsidePlace::Fitted => self.add_parts_of(&trials, &rows, joining, Scope::Fitted, &[]),
            OutsidePlace::OwnFile => self.elsewhere = Some(trials.count_all()),
        }
    }
}

/// Whether a bound must count some row otherwise than the exceptions decide it.
fn discounts_exceptions(queue: &Queue) -> bool {
    let Some(column) = &queue.exceptions else { return false };
    column.iter().any(|excepted| excepted.effect != excepted.as_evidence)
}

/// What joins rows into incidents in each count that must hold. Clusters are made from the last joining.
fn joinings_of(queue: &Queue) -> &'static [Joining] {
    match queue.group {
        None => &[Joining::Items],
        Some(_) if queue.group_origin.is_guess() => &[Joining::Groups, Joining::Items],
        Some(_) => &[Joining::Groups],
    }
}

fn unit_of(joining: Joining) -> Unit {
    if joining == Joining::Groups { Unit::Group } else { Unit::Item }
}

fn index_of_unseen(queue: &Queue, index: &Index) -> Index {
    let unseen: Vec<usize> = (0..queue.len()).filter(|&row| !queue.is_seen(row)).collect();
    Index::build(&queue.select(&unseen), index.cut, None)
}

/// Counts the rows that only a review has labelled.
fn count_reviewed(rows: &Rows) -> ClosedCounts {
    let queue = rows.queue;
    let mut builder = ClosedCountsBuilder::new(queue);
    let candidates = queue.labels.iter().flat_map(|labels| 0..labels.len());
    let reviewed =
        candidates.filter(|&row| queue.label_of(row) == Truth::Unlabelled && queue.truth[row] != Truth::Unlabelled);
    for row in reviewed.filter_map(|row| rows.as_decided(row)) {
        builder.add_item(&[row], row.weight);
    }
    builder.finish()
}
