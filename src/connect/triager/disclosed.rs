//! What was sent to a triager and what was kept from it, as the fields really came.

use std::collections::{BTreeMap, BTreeSet};

/// Why a field, or a part of a field, was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// The field holds the truth, or would sway the triager.
    Telling,
    Ignored,
    Hindsight,
    Secret,
    /// The field is sent without the tags that were added after triage.
    Tags,
    /// The field is sent with a mask in place of each secret.
    SecretInText,
}

impl Reason {
    fn sentence(self, fields: &str) -> String {
        match self {
            Reason::Telling => format!("Withholding: {fields}."),
            Reason::Ignored => format!("Withholding, as --ignore says: {fields}."),
            Reason::Hindsight => {
                format!("Withholding what looks filled in after triage: {fields}. --use +FIELD sends one.")
            }
            Reason::Secret => format!("Withholding what looks like a secret: {fields}."),
            Reason::Tags => format!("Taking out tags that look added after triage, in: {fields}."),
            Reason::SecretInText => format!("Masking what looks like a secret, in: {fields}."),
        }
    }
}

/// An account of the fields that were sent and withheld, for the user to read.
#[derive(Default)]
pub struct Disclosed {
    pub(super) sent: BTreeSet<String>,
    withheld: BTreeMap<Reason, BTreeSet<String>>,
    /// Every field that was met, at any depth.
    pub(super) met: BTreeSet<String>,
}

impl Disclosed {
    pub(super) fn withhold(&mut self, reason: Reason, field: &str) {
        self.withheld.entry(reason).or_default().insert(field.to_owned());
    }

    pub fn in_words(&self) -> String {
        let mut sent = vec!["id"];
        sent.extend(self.sent.iter().map(String::as_str).filter(|name| *name != "id"));
        let mut lines = vec![format!("Sending: {}.", sent.join(", "))];
        for (reason, fields) in &self.withheld {
            let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
            lines.push(reason.sentence(&fields.join(", ")));
        }
        lines.join("\n")
    }
}
