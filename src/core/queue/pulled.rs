//! The stamps that `pull` puts on a record, and the marks that `push` leaves in a console.

use serde::Deserialize;
use serde_json::Value;

use super::Record;
use super::json::Mention;

pub const SOURCE: &str = "cutline_source";
/// The console's key for writing, which is not always the item's id.
pub const KEY: &str = "cutline_key";
pub const STATE: &str = "cutline_state";
/// A hash of the record as the console gave it.
pub const VERSION: &str = "cutline_version";
pub const STAMPS: [&str; 4] = [SOURCE, KEY, STATE, VERSION];

/// In mail, the stamps are headers.
pub const HEADER_PREFIX: &str = "X-Cutline-";

/// How a closure's comment starts.
pub const COMMENT: &str = "Closed by cutline";
/// A closure in an index, which has no workflow, is this field.
pub const CLOSURE: &str = "cutline_closure";
/// A closure in a mailbox.
pub const KEYWORD: &str = "ClosedByCutline";

/// How the comment on a person's dismissal starts.
pub const DISMISSAL_COMMENT: &str = "Dismissed in cutline";
/// How the keyword of a dismissal in a mailbox starts. The reason follows it.
pub const DISMISSAL_KEYWORD: &str = "DismissedInCutline-";

/// How an item stood in its console when it was pulled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    /// Closed by anyone but cutline, or in a person's hands.
    Closed,
    ClosedByCutline,
    /// Closed by a person's dismissal that cutline wrote, and not reclassified since. This state is a benign label.
    Dismissed,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            State::Open => "open",
            State::Closed => "closed",
            State::ClosedByCutline => "closed_by_cutline",
            State::Dismissed => "dismissed",
        }
    }
}

/// Why a person dismisses an item. Each reason says that the item is benign.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DismissalReason {
    #[default]
    FalsePositive,
    Expected,
    Test,
}

impl DismissalReason {
    pub const ALL: [DismissalReason; 3] =
        [DismissalReason::FalsePositive, DismissalReason::Expected, DismissalReason::Test];

    pub fn name(self) -> &'static str {
        match self {
            DismissalReason::FalsePositive => "false-positive",
            DismissalReason::Expected => "expected",
            DismissalReason::Test => "test",
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            DismissalReason::FalsePositive => "a false positive",
            DismissalReason::Expected => "expected activity",
            DismissalReason::Test => "a test",
        }
    }
}

impl std::str::FromStr for DismissalReason {
    type Err = String;

    /// Also takes the words that consoles use.
    fn from_str(text: &str) -> Result<DismissalReason, String> {
        match text.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "falsepositive" | "fp" => Ok(DismissalReason::FalsePositive),
            "expected" | "benign" | "benignpositive" => Ok(DismissalReason::Expected),
            "test" | "usedintests" => Ok(DismissalReason::Test),
            _ => Err(format!("write one of {}", DismissalReason::ALL.map(DismissalReason::name).join(", "))),
        }
    }
}

/// The stamps on one record.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Stamps {
    #[serde(rename = "cutline_source")]
    pub source: String,
    #[serde(rename = "cutline_key", deserialize_with = "as_text")]
    pub key: String,
    #[serde(rename = "cutline_state")]
    pub state: String,
    #[serde(rename = "cutline_version")]
    pub version: String,
}

impl Stamps {
    /// `None` for a record that did not come from `pull`.
    pub fn of(record: &Record) -> Option<Stamps> {
        Some(Stamps {
            source: record.text(SOURCE)?,
            key: record.text(KEY)?,
            state: record.text(STATE)?,
            version: record.text(VERSION)?,
        })
    }

    /// The stamps in an item's JSON. `None` for an item that did not come from `pull`. Most items did not, and their
    /// text is not parsed.
    pub fn in_json(item: &str) -> Option<Stamps> {
        static STAMP: Mention = Mention::of(SOURCE);
        if !STAMP.is_in(item) {
            return None;
        }
        serde_json::from_str(item).ok()
    }
}

/// A round trip through a table may have made a number of a key.
fn as_text<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Value::deserialize(from).map(|value| Record::show(&value))
}

/// The header that carries a stamp in mail.
pub fn header_of(stamp: &str) -> String {
    stamp.replacen("cutline_", HEADER_PREFIX, 1)
}

/// Whether a console's comment is the one that `push` leaves on a closure.
pub fn is_own_comment(comment: &Value) -> bool {
    comment.as_str().is_some_and(|comment| comment.starts_with(COMMENT))
}

/// Whether a console's comment is the one that `push` leaves on a person's dismissal.
pub fn is_dismissal_comment(comment: &Value) -> bool {
    comment.as_str().is_some_and(|comment| comment.starts_with(DISMISSAL_COMMENT))
}
