//! The stamps that `pull` puts on a record, and the marks that `push` leaves in a console.

use serde::Deserialize;
use serde_json::Value;

use super::Record;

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

/// How an item stood in its console when it was pulled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    /// Closed by anyone but cutline, or in a person's hands.
    Closed,
    ClosedByCutline,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            State::Open => "open",
            State::Closed => "closed",
            State::ClosedByCutline => "closed_by_cutline",
        }
    }
}

/// The stamps on one record.
#[derive(Default, Deserialize)]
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
    /// The stamps in an item's JSON. `None` for an item that did not come from `pull`. Most items did not, and their
    /// text is not parsed.
    pub fn in_json(item: &str) -> Option<Stamps> {
        if !item.contains(SOURCE) {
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
