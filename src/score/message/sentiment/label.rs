//! The feeling that a message is labelled with.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Label {
    Angry,
    Frustrated,
    Anxious,
    Disappointed,
    Neutral,
    Appreciative,
    Excited,
}

impl Label {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Label::Angry => "angry",
            Label::Frustrated => "frustrated",
            Label::Anxious => "anxious",
            Label::Disappointed => "disappointed",
            Label::Neutral => "neutral",
            Label::Appreciative => "appreciative",
            Label::Excited => "excited",
        }
    }

    pub(crate) fn has_feeling(self) -> bool {
        self != Label::Neutral
    }

    pub(crate) fn is_negative(self) -> bool {
        matches!(self, Label::Angry | Label::Frustrated | Label::Anxious | Label::Disappointed)
    }
}
