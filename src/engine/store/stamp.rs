//! Who added a record to a store, and when.

use jiff::Timestamp;

/// Who did something, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub who: String,
    pub at: Timestamp,
}

impl Stamp {
    /// Stamps with `CUTLINE_USER`, or else the login name. `present` stands in for the clock.
    pub fn new(present: Option<Timestamp>) -> Stamp {
        let named = std::env::var("CUTLINE_USER").ok().filter(|name| !name.trim().is_empty());
        let who = named.or_else(|| whoami::username().ok()).unwrap_or_else(|| "unknown".to_owned());
        Stamp { who, at: present.unwrap_or_else(Timestamp::now) }
    }
}

/// Reads a stored moment, which is in milliseconds since 1970.
pub(super) fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}
