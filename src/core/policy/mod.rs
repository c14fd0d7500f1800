//! The decision and every figure that follows from it. The module is pure: it has no I/O and no clock.
//!
//! A [`Setting`] is a bar and a floor. Read `decision` first: [`Decider::rule`] says what a setting does to one item,
//! and everything else here counts that same rule for many items or many settings at once.
//!
//! # Any setting is a look-up
//!
//! Whatever number the bar cuts becomes a *risk*, and the bar becomes a *limit*: an item clears the bar when its risk
//! is under the limit. Each severity is a *bucket*, with a last bucket for an unknown severity, so a floor lets a
//! prefix of the buckets through. The [`Index`] keeps cumulative counts by risk for each bucket and truth. The
//! [`Figures`] of a setting then take a few binary searches, however long the queue is.
//!
//! # From labels to a verdict
//!
//! [`Evidence`] counts the real incidents in the same way, and `certificate` turns those counts into a
//! [`Certificate`]. The statistics are in `bound` (for labels) and `sequential` (for a random sample of closures).
//! Verdicts are data here; the engine's `explain` module puts them into words.
//!
//! # The rest
//!
//! `exception` resolves a policy's exceptions into one column that the decision reads. `backtest`, `drift`, `trust`
//! and `slices` check a setting from other sides. [`suggest`] looks for safe exceptions, and [`stopping`] says when
//! the reader of a backlog may stop. [`live`] tests a policy while it runs, and `policy_scope` keeps open what a policy
//! has never seen.

mod axis;
mod backtest;
mod bars;
mod best_bar;
mod bound;
mod certificate;
mod closed;
mod cumulative;
mod daily;
mod decision;
mod drift;
mod estimate;
mod evidence;
mod exception;
mod figures;
mod gate;
mod goals;
mod grid;
mod headline;
mod incidents;
mod index;
pub mod live;
mod policy_scope;
mod row_counts;
mod sample;
mod sequential;
mod setting;
mod slices;
pub mod stopping;
pub mod suggest;
mod trust;

pub use axis::Axis;
pub use backtest::{Backtest, BacktestPart, Trial};
pub use bound::DELTA;
pub use certificate::{Certificate, Certification, Obstacle};
pub use decision::{Decider, Eligibility, Outcome, Rule};
pub use drift::{Drift, DriftWindow, ShareKind, Shares};
pub use estimate::{Estimate, Interval};
pub use evidence::{
    Draw, Evidence, Grounds, KnownMisses, MissBound, Outside, OutsidePlace, Recorded, Scope, Unit, incidents_needed,
};
pub use exception::{Exception, MOST_EXCEPTIONS, Matches, Resolver, Then};
pub use figures::{Figures, Load, Stop};
pub use gate::Gate;
pub use goals::Goals;
pub use headline::{Fitted, Headline};
pub use incidents::Incidents;
pub use index::{Counts, Index};
pub use policy_scope::{NovelRows, Novelty, PolicyScope, ValueUse, value_uses};
pub use sample::{Sample, SampleSource, SampledClosure};
pub use sequential::SequentialTest;
pub use setting::{Bar, Cut, Floor, Setting};
pub use slices::{Slice, slices};
pub use trust::{ReliabilityBin, Separation};

#[cfg(test)]
mod burst_simulations;
#[cfg(test)]
mod simulations;
#[cfg(test)]
mod tests;
