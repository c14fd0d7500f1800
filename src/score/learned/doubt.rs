//! Why a learned model has nothing to go on.

use crate::language::Illegible;

/// The item keeps its score, and escalates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    Missing,
    Unreadable,
    NeverSeen,
    NoKnownWord,
    Illegible(Illegible),
}
