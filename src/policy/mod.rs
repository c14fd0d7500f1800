//! The decision and every figure that follows from it. Pure: no I/O and no clock.

mod axis;
mod backtest;
mod bound;
mod certificate;
mod cumulative;
mod daily;
mod decision;
mod figures;
mod incidents;
mod index;
mod sampling;
mod setting;
mod slices;
mod trust;

pub use axis::Axis;
pub use backtest::{Backtest, Part, Trial};
pub use certificate::{Certificate, Obstacle};
pub use decision::{Decider, Eligibility, Outcome, Rule};
pub use figures::{Figures, Goals, Load, Stop};
pub use index::{Counts, Index};
pub use sampling::most_real;
pub use setting::{Bar, Cut, Floor, Setting};
pub use slices::{Slice, slices};
pub use trust::{ReliabilityBin, Separation};

#[cfg(test)]
mod tests;
