//! One immutable record of all that speaks for or against the settings of a queue.
//!
//! It is made from [`Grounds`], and made again when a label, a score or the store changes. Everything in it is counted
//! by severity and risk, so the verdict on any setting is a look-up.
//!
//! - `counts` has each way to count incidents, and `by_labels` the bound over them.
//! - `known` has the parts of the data in which known misses can refute.
//! - `order` has the random order of closures, and `by_sample` the test of its labelled start.

mod by_labels;
mod by_sample;
mod counts;
mod known;
mod order;
mod recorded;
mod rows;
mod trials;

use std::sync::Arc;

pub use self::by_labels::incidents_needed;
use self::counts::{Count, count_unlabelled};
pub use self::counts::{MissBound, Unit};
use self::known::Part;
pub use self::known::{KnownMisses, Scope};
use self::order::Order;
pub use self::recorded::{Draw, Outside, OutsidePlace, Recorded};
use self::rows::Rows;
use self::trials::{MissCounts, Trials};
use super::closed::{ClosedCounts, ClosedCountsBuilder, Joining};
use super::{Floor, Goals, Index, Outcome, Setting};
use crate::queue::{Queue, Truth};

/// What the evidence is made from.
#[derive(Clone, Copy)]
pub struct Grounds<'a> {
    pub queue: &'a Queue,
    /// Of that queue, with every label counted.
    pub index: &'a Index,
    pub recorded: &'a Recorded,
    pub outside: &'a [Outside],
    /// The choice of rows could have left out the misses.
    pub is_selected: bool,
    /// Under a lower limit than this, the labels are no evidence: see [`super::Resolver::least_limit`].
    pub least_limit: f64,
}

#[derive(Clone, Default)]
pub struct Evidence {
    index: Index,
    /// Of the items that nothing was fitted to, when they are some and not all.
    unseen_index: Option<Index>,
    /// The first is by group where there is one, and else by item.
    counts: Vec<Count>,
    /// The first is all of the evidence, in the unit of the first count.
    parts: Vec<Part>,
    elsewhere: Option<MissCounts>,
    order: Option<Arc<Order>>,
    /// The rows that only a review has labelled.
    reviewed: ClosedCounts,
    is_selected: bool,
    is_voided: bool,
    least_limit: f64,
    has_weights: bool,
    discounts_exceptions: bool,
    items_seen: u64,
    items_lost: u64,
}

impl Evidence {
    /// Of a queue alone, with no store and no choice of rows.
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
            discounts_exceptions: queue
                .exceptions
                .iter()
                .flat_map(|all| all.iter())
                .any(|one| one.effect != one.as_evidence),
            items_seen: seen.iter().map(|&row| queue.weight_of(row)).sum(),
            items_lost: rows.lost_items(),
            ..Evidence::default()
        };
        evidence.add_counts(&rows);
        evidence.add_parts(&rows);
        outside.iter().for_each(|outside| evidence.add_outside(outside));
        evidence
    }

    fn add_counts(&mut self, rows: &Rows) {
        let queue = rows.queue;
        let joinings = joinings_of(queue);
        for &joining in joinings {
            let trials = Trials::of(queue, &rows.suspects, joining, |row| rows.as_evidence(row));
            let is_as_indexed = joining == Joining::Items
                && queue.repeats.is_none()
                && queue.seen.is_none()
                && !self.discounts_exceptions;
            let unlabelled = (!is_as_indexed).then(|| count_unlabelled(rows, joining));
            let count =
                Count { unit: unit_of(joining), only_judged: false, trials: trials.count(&|_| true), unlabelled };
            self.counts.push(count.clone());
            // Where a triager answered about less than half of the incidents, the rest would be what certifies it.
            if joining == joinings[0]
                && let Some(judged) = count_if_some_fail(&trials, |row| rows.has_answer(row))
                && judged.incidents() * 2 < count.trials.incidents()
            {
                self.counts.push(Count { only_judged: true, trials: judged, ..count.clone() });
            }
            for bursts in queue.bursts.iter().filter(|_| Some(&joining) == joinings.last()) {
                let trials = trials.in_clusters(&bursts.clusters).count(&|_| true);
                self.counts.push(Count { unit: Unit::Cluster(bursts.field.as_str().into()), trials, ..count.clone() });
            }
        }
    }

    /// Known misses are counted as the policy really decides. Bursts could make a few incidents look like many misses,
    /// so items are the unit only where nothing joins them.
    fn add_parts(&mut self, rows: &Rows) {
        let queue = rows.queue;
        let joining = joinings_of(queue)[0];
        let unseen =
            Trials::of(queue, &rows.suspects, joining, |row| rows.as_decided(row).filter(|_| !queue.is_seen(row)));
        self.add_parts_of(&unseen, rows, joining, Scope::All);
        if queue.seen.is_some() {
            let seen =
                Trials::of(queue, &rows.suspects, joining, |row| rows.as_decided(row).filter(|_| queue.is_seen(row)));
            self.add_parts_of(&seen, rows, joining, Scope::Fitted);
        }
    }

    fn add_parts_of(&mut self, trials: &Trials, rows: &Rows, joining: Joining, scope: Scope) {
        let bursts = &rows.queue.bursts;
        if joining == Joining::Groups || bursts.is_empty() {
            self.add_parts_in(&unit_of(joining), trials, rows, scope);
        }
        for bursts in bursts.iter() {
            let unit = Unit::Cluster(bursts.field.as_str().into());
            self.add_parts_in(&unit, &trials.in_clusters(&bursts.clusters), rows, scope);
        }
    }

    fn add_parts_in(&mut self, unit: &Unit, trials: &Trials, rows: &Rows, scope: Scope) {
        self.parts.push(Part::whole(scope, unit, trials));
        if scope == Scope::All {
            self.parts.extend(count_if_some_fail(trials, |row| rows.is_judged(row)).map(|counts| Part {
                scope: Scope::Judged,
                unit: unit.clone(),
                counts,
            }));
            self.parts.extend(Part::latest(unit, trials));
        }
    }

    fn add_outside(&mut self, Outside { place, queue }: &Outside) {
        let nothing_recorded = Recorded::default();
        let rows = Rows::new(queue, self.index.cut, &nothing_recorded);
        let joining = joinings_of(queue)[0];
        let trials = Trials::of(queue, &rows.suspects, joining, |row| rows.as_decided(row));
        match place {
            OutsidePlace::Before => self.add_parts_of(&trials, &rows, joining, Scope::BeforeChosenDays),
            OutsidePlace::After => self.add_parts_of(&trials, &rows, joining, Scope::AfterChosenDays),
            OutsidePlace::Fitted => self.add_parts_of(&trials, &rows, joining, Scope::Fitted),
            OutsidePlace::OwnFile => self.elsewhere = Some(trials.count(&|_| true)),
        }
    }

    /// The same evidence, for a model that has been changed with all of it in view.
    pub fn voided(&self) -> Evidence {
        Evidence { is_voided: true, ..self.clone() }
    }

    /// Whether a model or an exception was fitted to every label, so that nothing is certified.
    pub fn is_voided(&self) -> bool {
        self.is_voided
    }

    /// Items that are no evidence, since the rule was fitted to them or to their incidents.
    pub fn items_seen(&self) -> u64 {
        self.items_seen
    }

    /// Items that were closed for real and found real later. They are missed at every setting.
    pub fn items_lost(&self) -> u64 {
        self.items_lost
    }

    /// Whether the bound counts some items as closed that an exception, or its being off, keeps open.
    pub fn discounts_exceptions(&self) -> bool {
        self.discounts_exceptions
    }

    /// What the setting did before the chosen days. `None` when those hold no incident.
    pub fn before_chosen_days(&self, setting: Setting) -> Option<KnownMisses> {
        let part = self.parts.iter().find(|part| part.scope == Scope::BeforeChosenDays)?;
        Some(part.at(self.open(setting.floor), self.limit(setting))).filter(|known| known.incidents > 0)
    }

    /// The parts of the data whose known misses are too many for the target.
    pub(super) fn misses_against(&self, floor: Floor, limit: f64, goals: &Goals) -> impl Iterator<Item = KnownMisses> {
        let parts = self.parts.iter().filter(|part| part.scope != Scope::BeforeChosenDays);
        parts.map(move |part| part.at(self.open(floor), limit)).filter(|known| known.are_too_many(goals.max_miss))
    }

    pub(super) fn is_selected(&self) -> bool {
        self.is_selected
    }

    /// Most items are unreadable and none closes.
    pub(super) fn is_untried(&self, setting: Setting) -> bool {
        let items: u64 = Truth::ALL.into_iter().map(|truth| self.index.total(truth) + self.index.excluded(truth)).sum();
        self.index.unreadable * 2 > items && self.index.counts(setting).closed() == 0
    }

    /// By the file's own labels: a gap of a tenth or more between the two rates, at three standard errors.
    pub(super) fn closed_are_labelled_less(&self, setting: Setting) -> bool {
        let counts = self.index.counts(setting);
        let reviewed_closed = self.reviewed.closed(self.open(setting.floor), self.limit(setting));
        let reviewed_escalated = self.reviewed.total() - reviewed_closed;
        let closed = counts.closed() as f64;
        let escalated = counts.escalated() as f64;
        let among_closed = 1.0 - (counts.of(Outcome::Closed) + reviewed_closed) as f64 / closed;
        let among_escalated = 1.0 - (counts.of(Outcome::Escalated) + reviewed_escalated) as f64 / escalated;
        let pooled = counts.labelled().saturating_sub(self.reviewed.total()) as f64 / (closed + escalated);
        let error = (pooled * (1.0 - pooled) * (1.0 / closed + 1.0 / escalated)).sqrt();
        among_closed < 0.9 * among_escalated && among_escalated - among_closed > 3.0 * error
    }

    /// A sample is one of rows, and says nothing of rows that stand for many items each.
    pub(crate) fn can_be_sampled(&self) -> bool {
        !self.has_weights
    }

    pub(super) fn index(&self) -> &Index {
        &self.index
    }

    pub(super) fn unseen_index(&self) -> &Index {
        self.unseen_index.as_ref().unwrap_or(&self.index)
    }

    pub(super) fn least_limit(&self) -> f64 {
        self.least_limit
    }

    pub(super) fn levels(&self) -> usize {
        self.index.levels
    }

    pub(super) fn limit(&self, setting: Setting) -> f64 {
        self.index.cut.limit(setting.bar)
    }

    fn open(&self, floor: Floor) -> usize {
        self.index.open_buckets(floor)
    }
}

/// What joins rows into incidents in each count that must hold. Clusters are made of the last.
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

/// Counts the trials that have a row which passes. `None` when all of them do.
fn count_if_some_fail(trials: &Trials, passes: impl Fn(usize) -> bool) -> Option<MissCounts> {
    let some_fail = trials.any(|trial| !trials.rows_of(trial).iter().any(|row| passes(row.row)));
    some_fail.then(|| trials.count(&|trial| trials.rows_of(trial).iter().any(|row| passes(row.row))))
}

fn index_of_unseen(queue: &Queue, index: &Index) -> Index {
    let unseen: Vec<usize> = (0..queue.len()).filter(|&row| !queue.is_seen(row)).collect();
    Index::build(&queue.select(&unseen), index.cut, None)
}

fn count_reviewed(rows: &Rows) -> ClosedCounts {
    let queue = rows.queue;
    let mut builder = ClosedCountsBuilder::new(queue);
    let candidates = queue.labels.iter().flat_map(|labels| 0..labels.len());
    let reviewed =
        candidates.filter(|&row| queue.label_of(row) == Truth::Unlabelled && queue.truth[row] != Truth::Unlabelled);
    for row in reviewed.filter_map(|row| rows.as_decided(row)) {
        builder.add([[row].as_slice()].into_iter(), row.weight);
    }
    builder.finish()
}
