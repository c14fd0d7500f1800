//! Learning a score from a queue's labels: the split and the fit that commands and the dashboard share.

mod choices;
pub(super) mod fields;
mod learner;
mod sample;
pub(super) mod split;

pub use choices::{FieldChoices, UsedField};
pub use learner::{FitProgress, Learner, left_out_warning};
