//! What a user should know about a queue. Code goes by a warning's kind, never by its words.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Role;

/// Most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WarningKind {
    /// What a reader says of a file.
    File,
    Unparsed,
    Unreadable(Role),
    Missing(Role),
    RoleLost(Role),
    Unscored,
    Backwards,
    BarUnits,
    Drift,
    NothingToCut,
    NoCloseVerdict,
    NoTruth,
    HeaderTruth,
    NoSignal,
    Empty,
    RowsLeftOut,
    Join,
    RepeatedItems,
    RepeatedIds,
    UnmatchedReviews,
    Model,
    StrayDates,
    UnknownDays,
    Zoneless,
    UnusedOption,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: WarningKind,
    /// Whole sentences, with the remedy.
    pub text: String,
}

impl WarningKind {
    pub fn says(self, text: impl Into<String>) -> Warning {
        Warning { kind: self, text: text.into() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
