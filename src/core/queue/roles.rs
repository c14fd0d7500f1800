//! What a field can mean to cutline.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The meaning that a mapping gives to a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Id,
    Title,
    Time,
    Severity,
    Verdict,
    Confidence,
    Score,
    Truth,
    /// The triager's own words for its verdict.
    Reason,
    /// Items with one value are one incident.
    Group,
    /// How many items a row stands for.
    Weight,
    /// The kind of item: the detection rule or check that raised it. Its field may be the title too.
    Rule,
}

/// The field that plays each role.
pub type Roles = BTreeMap<Role, String>;

impl Role {
    pub const ALL: [Role; 12] = [
        Role::Id,
        Role::Title,
        Role::Time,
        Role::Severity,
        Role::Verdict,
        Role::Confidence,
        Role::Score,
        Role::Truth,
        Role::Reason,
        Role::Group,
        Role::Weight,
        Role::Rule,
    ];

    /// Whether the decision reads the role.
    pub fn decides(self) -> bool {
        matches!(self, Role::Severity | Role::Verdict | Role::Confidence | Role::Score)
    }

    pub fn name(self) -> &'static str {
        match self {
            Role::Id => "id",
            Role::Title => "title",
            Role::Time => "time",
            Role::Severity => "severity",
            Role::Verdict => "verdict",
            Role::Confidence => "confidence",
            Role::Score => "score",
            Role::Truth => "truth",
            Role::Reason => "reason",
            Role::Group => "group",
            Role::Weight => "weight",
            Role::Rule => "rule",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(text: &str) -> Result<Role, String> {
        Role::ALL
            .into_iter()
            .find(|role| role.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("'{text}' is not a role; the roles are {}", Role::ALL.map(Role::name).join(", ")))
    }
}
