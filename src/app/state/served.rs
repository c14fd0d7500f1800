//! Which items are put before the reviewer. The store remembers it for the next sitting.

use cutline_core::policy::{Floor, Setting};
use cutline_engine::dataset::Evaluation;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Served {
    /// Likeliest first. The order goes by the words, if there are any, until there are labels of both kinds.
    Likeliest { words: String },
    /// The items that a plan drew, with the setting that the plan is to certify, as that would be typed.
    Plan { number: i64, bar: String, floor: String },
}

impl Served {
    pub fn plan(number: i64, evaluation: &Evaluation) -> Served {
        let Setting { bar, floor } = evaluation.setting;
        Served::Plan { number, bar: bar.to_string(), floor: floor.name(&evaluation.queue.scale).to_owned() }
    }

    /// A plan's setting, where it means something in this queue.
    pub fn setting(&self, evaluation: &Evaluation) -> Option<Setting> {
        let Served::Plan { bar, floor, .. } = self else { return None };
        let bar = bar.parse().ok().filter(|&bar| evaluation.cut.check(bar).is_ok())?;
        Some(Setting { bar, floor: Floor::parse(floor, &evaluation.queue.scale).ok()? })
    }
}
