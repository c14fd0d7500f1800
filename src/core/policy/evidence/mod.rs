//! One immutable record of all that speaks for or against the settings of a queue.
//!
//! The record is made from [`Grounds`], and made again when a label, a score or the store changes. Everything in it is
//! counted by severity and risk, so the verdict on any setting is a look-up.
//!
//! Start at `build`, which makes the record. It sees the queue through `rows`, and joins the real rows into `trials`.
//! Three kinds of evidence come of that:
//!
//! - `counts` has each way to count incidents, and `by_labels` the bound over them.
//! - `known` has the parts of the data in which known misses can refute.
//! - `order` has the random order of closures, and `by_sample` the test of its labelled start. `reach`
//!   sizes a plan for a bar that is yet to be chosen.

mod build;
mod by_labels;
mod by_sample;
mod counts;
mod known;
mod order;
mod reach;
mod recorded;
mod rows;
mod trials;

use std::sync::Arc;

use self::counts::Count;
pub use self::counts::{MissBound, Unit, incidents_needed};
use self::known::Part;
pub use self::known::{KnownMisses, Scope};
use self::order::Order;
pub use self::recorded::{Draw, Outside, OutsidePlace, Recorded};
use self::trials::MissCounts;
use super::closed::ClosedCounts;
use super::{Floor, Goals, Index, Outcome, Setting};
use crate::queue::{Queue, Truth};

/// What the evidence is made from.
#[derive(Clone, Copy)]
pub struct Grounds<'a> {
    pub queue: &'a Queue,
    /// The index of `queue`, with every label counted.
    pub index: &'a Index,
    /// What the store knows of the queue's rows.
    pub recorded: &'a Recorded,
    /// Labelled rows that are not in the queue, and can still refute a setting.
    pub outside: &'a [Outside],
    /// A condition chose the rows, and could have left out the misses.
    pub is_selected: bool,
    /// Under a lower limit than this, the labels are no evidence: see [`super::Resolver::least_limit`].
    pub least_limit: f64,
}

/// All that is known for or against the settings of one queue. The default knows nothing, and certifies nothing.
#[derive(Clone, Default)]
pub struct Evidence {
    index: Index,
    /// The index of the items that nothing was fitted to, when those items are some and not all.
    unseen_index: Option<Index>,
    /// The first count is by group where the queue has groups, and else by item.
    counts: Vec<Count>,
    /// The first part is all of the evidence, in the unit of the first count.
    parts: Vec<Part>,
    /// The real items of the triager's own file that the compared file lacks.
    elsewhere: Option<MissCounts>,
    /// The random order of closures. `None` while nothing has been drawn.
    order: Option<Arc<Order>>,
    /// The rows that only a review has labelled.
    reviewed: ClosedCounts,
    is_selected: bool,
    is_voided: bool,
    least_limit: f64,
    /// Some row stands for several items.
    has_weights: bool,
    discounts_exceptions: bool,
    items_seen: u64,
    items_lost: u64,
}

impl Evidence {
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

    /// What the setting did before the chosen days. `None` when the earlier days hold no incident.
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

    /// Whether closed items have clearly fewer of the file's own labels than escalated items: a gap of a tenth or more
    /// between the two rates, at three standard errors.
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

    /// A sample is drawn from rows, and says nothing of rows that stand for many items each.
    pub(crate) fn can_be_sampled(&self) -> bool {
        !self.has_weights
    }

    pub(super) fn index(&self) -> &Index {
        &self.index
    }

    /// The index of the items that nothing was fitted to, or of all items when there are no others.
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

    /// How many buckets a floor lets through.
    fn open(&self, floor: Floor) -> usize {
        self.index.open_buckets(floor)
    }
}
