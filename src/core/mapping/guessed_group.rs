//! How a preset or a policy records a group that nobody declared.

use serde::{Deserialize, Serialize};

use super::FieldNames;
use crate::queue::GroupOrigin;

/// A group that cutline chose. It stands apart from the mapping's fields, since an export may lack it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuessedGroup {
    pub field: FieldNames,
    #[serde(default = "by_preset")]
    pub by: GroupOrigin,
}

fn by_preset() -> GroupOrigin {
    GroupOrigin::Preset
}
