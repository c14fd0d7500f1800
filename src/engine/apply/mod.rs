//! Runs a policy for real, and takes labels and plans for labelling into a store.
//!
//! Start at [`Applier::apply_whole`]. [`Decisions`] decides the rows a transaction's worth at a time, on any thread.
//! The [`Applier`] holds back the items that a review keeps open, hands the escalations on, and only then commits the
//! closures, so that nothing closes once escalations can no longer be delivered. A stream takes the same steps through
//! [`Applier::stage`] and [`Applier::commit`]. A queue that is in doubt closes nothing, and nor does a store
//! that is stopped. [`Applier::finish`] runs the store's test on all that it has by then.
//!
//! [`plan`] draws the closures that a person should label. [`sheet`] reads the labels that come back, and [`labels`]
//! stores them as reviews.

mod applier;
mod circumstances;
mod decisions;
mod earlier_copies;
mod in_doubt;
pub mod labels;
pub mod next_policy;
pub mod plan;
mod policy;
pub mod sheet;

pub use applier::{Applied, Applier, Ending, in_place};
pub use decisions::Decisions;
pub use earlier_copies::EarlierCopies;
pub use policy::sign_off;
