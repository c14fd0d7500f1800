//! What a user should know about a queue. Code goes by a warning's kind, never by its words.

use std::collections::HashSet;
use std::fmt;

use serde::{Serialize, Serializer};

use super::Role;

/// Most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WarningKind {
    /// A file cannot be read, or read again.
    File,
    /// An answer says that it lacks items.
    Incomplete,
    /// A followed file holds something that would stop the same bytes as a whole file.
    StreamDoubt,
    /// A field that has no role looks like one that the queue lacks.
    UnusedField(Role),
    Uncalculated,
    SkippedFiles,
    DeletedMail,
    RowNames,
    OtherSheets,
    TitleRows,
    TotalsRow,
    ShortRows,
    RepeatedColumn,
    ScreeningRun,
    /// As many rows as tools cut an export at.
    ExportLimit,
    EmptyFile,
    /// One file lacks a role that others have.
    FileLacks(Role),
    JoinBroken,
    JoinRepeats,
    JoinWithoutId,
    JoinOverlap,
    /// Anything about another triager's file.
    TriagerFile,
    Unparsed,
    Unreadable(Role),
    Missing(Role),
    RoleLost(Role),
    Unscored,
    Backwards,
    /// A confidence that no option puts right, or one that is cut as a score.
    Misleading,
    BarUnits,
    Drift,
    NothingToCut,
    NoCloseVerdict,
    NoTruth,
    HeaderTruth,
    NoSignal,
    /// A saved model is measured on items that it learned from.
    Flattered,
    Learning,
    /// Part of the queue was learned from, and only the rest measures the model.
    Split,
    FieldsLeftOut,
    Empty,
    SkippedRows,
    WeightlessRows,
    SupersededRows,
    UndatedUpdates,
    JoinUnmatched,
    TriagerUnmatched,
    RepeatedItems,
    RepeatedIds,
    UnmatchedReviews,
    Model,
    Undated,
    Exception,
    StrayDates,
    UnknownDays,
    Zoneless,
    SerialDates,
    UnusedOption,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: WarningKind,
    /// Whole sentences, with the remedy.
    pub text: String,
}

impl Warning {
    /// Each once, most serious first.
    pub fn arrange(warnings: &mut Vec<Warning>) {
        warnings.sort_by_key(|warning| warning.kind);
        let mut said = HashSet::new();
        warnings.retain(|warning| said.insert(warning.text.clone()));
    }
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
