//! The questions that must be answered before anything is closed for real.
//!
//! A doubt is a warning that, if it came true, would close an item that should stay open. Commands that only look go on
//! with their best guess. [`super::WarningKind::doubt`] says which warnings are doubts.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A question that a warning leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Doubt {
    /// Is this field, which has no role, the severity?
    Severity,
    /// Is this field, which has no role, the verdict?
    Verdict,
    /// Is this field, which has no role, the confidence?
    Confidence,
    /// Does the number under the bar run the other way?
    Direction,
    /// Is the number on another scale than the bar?
    Scale,
    /// Is the model blind to these items?
    Model,
    /// Did the policy file lose its rule?
    Rule,
    /// Where should the bar be? Only a bar answers this.
    #[serde(skip)]
    Bar,
}

impl Doubt {
    /// A few items say nothing of how a queue's values are spread, so a small pull raises no doubt about that.
    pub const LEAST_ITEMS: usize = 30;

    /// The doubts that `--accept` takes, by name.
    const NAMES: [(Doubt, &str); 7] = [
        (Doubt::Severity, "severity"),
        (Doubt::Verdict, "verdict"),
        (Doubt::Confidence, "confidence"),
        (Doubt::Direction, "direction"),
        (Doubt::Scale, "scale"),
        (Doubt::Model, "model"),
        (Doubt::Rule, "rule"),
    ];

    /// Whether choosing a bar with the queue in view answers the doubt.
    pub fn is_about_the_bar(self) -> bool {
        matches!(self, Doubt::Bar | Doubt::Scale | Doubt::Rule)
    }

    /// Whether the answer holds for later exports too, and so belongs in a policy.
    pub fn has_lasting_answer(self) -> bool {
        !self.is_about_the_bar()
    }
}

impl FromStr for Doubt {
    type Err = String;

    fn from_str(text: &str) -> Result<Doubt, String> {
        let found = Doubt::NAMES.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        let names = Doubt::NAMES.map(|(_, name)| name).join(", ");
        found.map(|(doubt, _)| doubt).ok_or(format!("the doubts are {names}"))
    }
}
