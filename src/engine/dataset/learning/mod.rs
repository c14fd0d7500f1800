//! Learning a score from a queue's labels: the split and the fit that commands and the dashboard share.
//!
//! `learner.rs` is the way in. It takes the rows from `split.rs` and the fields from `fields.rs`, and hands their values
//! to the fit in `cutline-score`.

mod advice;
mod choices;
pub(super) mod fields;
mod learner;
pub(super) mod sample;
pub(super) mod split;
mod starting;
mod weights;

pub(crate) use advice::left_out_warning;
pub use advice::ungrouped_warning;
pub use choices::{FieldChoices, UsedField};
pub use learner::FitProgress;
pub(crate) use learner::{Learner, OwnFit};
pub(crate) use weights::sample_weights;
