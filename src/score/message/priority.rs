//! Tiers, and the matrix that gives one for each band of urgency and each mood.

use cutline_core::queue::Level;
use serde::Deserialize;

use super::sentiment::Label;

/// How pressing a message is. The tier serves as the message's severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Tier {
    Low,
    Normal,
    High,
    Critical,
}

impl Tier {
    /// Least pressing first, as on the queue's scale.
    pub const ALL: [Tier; 4] = [Tier::Low, Tier::Normal, Tier::High, Tier::Critical];

    pub fn name(self) -> &'static str {
        match self {
            Tier::Low => "Low",
            Tier::Normal => "Normal",
            Tier::High => "High",
            Tier::Critical => "Critical",
        }
    }

    pub fn level(self) -> Level {
        Level(self as u8)
    }
}

/// A column of the matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Negative,
    NeutralOrPositive,
}

impl Mood {
    pub const ALL: [Mood; 2] = [Mood::Negative, Mood::NeutralOrPositive];

    pub(super) fn of(label: Label) -> Mood {
        if label.is_negative() { Mood::Negative } else { Mood::NeutralOrPositive }
    }

    pub fn name(self) -> &'static str {
        match self {
            Mood::Negative => "negative",
            Mood::NeutralOrPositive => "neutral or positive",
        }
    }

    /// The mood's key in the model file.
    pub(super) fn key(self) -> String {
        self.name().replace(' ', "_")
    }
}

/// A row of the matrix.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tiers {
    negative: Tier,
    neutral_or_positive: Tier,
}

impl Tiers {
    pub(crate) fn of(self, mood: Mood) -> Tier {
        match mood {
            Mood::Negative => self.negative,
            Mood::NeutralOrPositive => self.neutral_or_positive,
        }
    }
}
