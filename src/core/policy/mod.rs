//! The decision and every figure that follows from it. Pure: no I/O and no clock.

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
mod grid;
mod headline;
mod incidents;
mod index;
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
pub use drift::{Shares, has_moved};
pub use estimate::{Estimate, Interval};
pub use evidence::{
    Draw, Evidence, Grounds, KnownMisses, MissBound, Outside, OutsidePlace, Recorded, Scope, Unit, incidents_needed,
};
pub use exception::{Exception, MOST_EXCEPTIONS, Matches, Resolver, Then};
pub use figures::{Figures, Goals, Load, Stop};
pub use gate::Gate;
pub use headline::{Fitted, Headline};
pub use incidents::Incidents;
pub use index::{Counts, Index};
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
