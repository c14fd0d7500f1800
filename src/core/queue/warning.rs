//! What a user should know about a queue. Code goes by a warning's kind, never by its words.

use std::collections::HashSet;
use std::fmt;

use serde::{Serialize, Serializer};

use super::{Doubt, Role};
use crate::sorting::Ordered;

/// What a warning is about. The most serious kinds come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WarningKind {
    /// The store is stopped, so nothing closes.
    Stopped,
    /// A file cannot be read, or read again.
    File,
    /// An answer says that it lacks items.
    Incomplete,
    /// A followed file holds something that would stop the same bytes as a whole file.
    StreamDoubt,
    /// The policy file says nothing of what closes.
    NoRule,
    /// A field that has no role looks like a role that the queue lacks.
    UnusedField(Role),
    Uncalculated,
    SkippedFiles,
    DeletedMail,
    RowNames,
    OtherSheets,
    /// Where in a JSON document the records were found, or which others were not read.
    RecordsFound,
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
    /// A triager's confidence in its verdict is cut as if it were a score.
    ConfidenceAsScore,
    /// A confidence that no option puts right.
    Misleading,
    /// The values are not on the scale that the policy was chosen on.
    OtherScale,
    BarUnits,
    /// Some items have a rule or a triager that the policy has never seen.
    OutOfScope,
    Drift,
    NothingToCut,
    NoCloseVerdict,
    NoTruth,
    HeaderTruth,
    NoSignal,
    /// The model lacks a field, or misreads one, and scores the items all the same.
    ModelInput,
    /// The bar is only the middle of this queue's scores.
    GuessedBar,
    /// No item of a small pull has a field that the policy reads.
    SparseField,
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
    /// Each item was scored as of its own arrival, and not against the present.
    AsOfArrival,
    Undated,
    Exception,
    StrayDates,
    UnknownDays,
    Zoneless,
    SerialDates,
    UnusedOption,
}

/// Something that a user should know about a queue, which does not stop the command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: WarningKind,
    /// Whole sentences, with the remedy.
    pub text: String,
    /// The field that may hold a role, for a warning that asks whether it does.
    pub field: Option<String>,
}

impl Warning {
    pub fn about(self, field: &str) -> Warning {
        Warning { field: Some(field.to_owned()), ..self }
    }

    /// Keeps each text once, and puts the most serious warnings first.
    pub fn arrange(warnings: &mut Vec<Warning>) {
        warnings.order_by_key(|warning| warning.kind);
        let mut said = HashSet::new();
        warnings.retain(|warning| said.insert(warning.text.clone()));
    }
}

impl WarningKind {
    /// The question that a warning of this kind leaves open, if the wrong answer would close an item that should stay
    /// open. Every kind is listed, so that a new one cannot be added without deciding this.
    pub fn doubt(self) -> Option<Doubt> {
        use WarningKind::*;
        match self {
            UnusedField(Role::Severity) => Some(Doubt::Severity),
            UnusedField(Role::Verdict) => Some(Doubt::Verdict),
            UnusedField(Role::Confidence) => Some(Doubt::Confidence),
            Backwards | ConfidenceAsScore => Some(Doubt::Direction),
            OtherScale | BarUnits => Some(Doubt::Scale),
            NoSignal | ModelInput => Some(Doubt::Model),
            NoRule => Some(Doubt::Rule),
            GuessedBar => Some(Doubt::Bar),
            // The items that these warnings are about escalate already.
            Stopped | OutOfScope | StreamDoubt | Uncalculated | ShortRows | FileLacks(_) | JoinBroken | JoinRepeats
            | JoinOverlap | JoinWithoutId | JoinUnmatched | TriagerFile | TriagerUnmatched | Unparsed
            | Unreadable(_) | Missing(_) | Unscored | SparseField | UndatedUpdates | NothingToCut | NoCloseVerdict
            | Learning | Exception | Model | AsOfArrival => None,
            // These warnings say which rows are items. A row that was not read is not closed.
            File | Incomplete | SkippedFiles | DeletedMail | RowNames | RecordsFound | OtherSheets | TitleRows
            | TotalsRow | RepeatedColumn | ScreeningRun | ExportLimit | EmptyFile | Empty | SkippedRows
            | WeightlessRows | SupersededRows => None,
            // These warnings bear on the figures or the evidence, and not on which items the rule closes.
            UnusedField(_) | RoleLost(_) | Misleading | Drift | NoTruth | HeaderTruth | Flattered | Split
            | FieldsLeftOut | RepeatedItems | RepeatedIds | UnmatchedReviews | Undated | StrayDates | UnknownDays
            | Zoneless | SerialDates | UnusedOption => None,
        }
    }

    pub fn says(self, text: impl Into<String>) -> Warning {
        Warning { kind: self, text: text.into(), field: None }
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
