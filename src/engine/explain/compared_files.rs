//! Tells the warnings about the files of a comparison from those about one triager.

use cutline_core::queue::{Warning, WarningKind};

use crate::dataset::Evaluation;

/// The queue's warnings, without the warnings that a comparison gives for each triager by name.
pub fn of_the_files(compared: &Evaluation) -> impl Iterator<Item = &Warning> {
    compared.warnings.iter().filter(|warning| !is_about_one_triager(warning))
}

pub(super) fn is_about_one_triager(warning: &Warning) -> bool {
    use WarningKind::*;
    matches!(warning.kind, Backwards | ConfidenceAsScore | Misleading | GuessedBar)
}
