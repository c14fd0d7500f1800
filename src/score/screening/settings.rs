//! The `[settings]` table of the screening model's file.

use eyre::Result;
use serde::Deserialize;

use super::plan::ScreeningPlan;
use crate::Scorecard;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(default)]
    pub plan: ScreeningPlan,
    pub select: Places,
}

/// How the places on the final list are shared out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Places {
    /// How long the list is.
    pub top: usize,
    /// How many of the `top` places are for papers from outside the window of dates.
    pub foundational: usize,
    /// The most papers that one first author may have on the list.
    pub per_author: usize,
}

impl Places {
    pub(crate) fn validate(&self, card: &Scorecard) -> Result<()> {
        let fits = self.foundational <= self.top;
        card.require(fits, &["settings", "select", "foundational"], "these places are among `top`, so no more")?;
        card.require(self.per_author > 0, &["settings", "select", "per_author"], "it must be 1 or more")
    }
}
