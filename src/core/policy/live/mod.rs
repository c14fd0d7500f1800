//! The running test of a policy in use: is it still within its target, and must it stop?
//!
//! All of it rests on one fact. An incident that someone sees was either caught, or closed and then found by the sample.
//! At a miss rate `r` and a checked share `s` it is the latter with the chance `rs / (1 − r + rs)`, whatever the volume.
//! `likelihood` turns that into the weight of a day's evidence for one rate against the target.
//!
//! - A [`Day`] holds what became of one day's new items, and `findings` counts the incidents among them.
//! - `alarm` weighs the rates over the target, and says when a policy must stop.
//! - `quarter` weighs the rates under the target, and says when a quarter is certified.
//! - `totals` adds days up, and estimates what was missed.
//! - `price` sizes the sample from the target, and says what the sample buys.

mod alarm;
mod day;
mod findings;
mod likelihood;
mod price;
mod quarter;
mod totals;

pub use alarm::{Alarm, Breach, MOST_DAYS_UNCHECKED, breach};
pub use day::{Day, DayCounts, held_to};
pub use findings::{Findings, RealItem, Sighting};
pub use price::{DEFAULT_SHARE, Price, raised_share};
pub use quarter::{LiveState, Quarter};
pub use totals::Totals;

#[cfg(test)]
mod simulations;
#[cfg(test)]
mod tests;
