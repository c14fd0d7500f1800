//! The decision and every figure that follows from it. Pure: no I/O and no clock.

mod axis;
mod backtest;
mod bars;
mod bound;
mod certificate;
mod closed;
mod cumulative;
mod daily;
mod decision;
mod drift;
mod exception;
mod figures;
mod gate;
mod grid;
mod hypergeometric;
mod incidents;
mod index;
pub mod plan;
mod row_counts;
mod sample;
mod setting;
mod slices;
pub mod stopping;
pub mod suggest;
mod trust;

pub use axis::Axis;
pub use backtest::{Backtest, Part, Trial};
pub use certificate::{Certificate, Obstacle, incidents_needed};
pub use decision::{Decider, Eligibility, Outcome, Rule};
pub use drift::{Shares, has_moved};
pub use exception::{Exception, MOST_EXCEPTIONS, Matches, Resolver, Then};
pub use figures::{Figures, Goals, Load, Stop};
pub use gate::{Evidence, Gate};
pub use index::{Counts, Index};
pub use sample::{Draw, Draws, Estimate, Sample, SampleSource, Samples, Stratum, alpha_of_try};
pub use setting::{Bar, Cut, Floor, Setting};
pub use slices::{Slice, slices};
pub use trust::{ReliabilityBin, Separation};

#[cfg(test)]
mod simulations;
#[cfg(test)]
mod tests;
