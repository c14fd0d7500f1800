//! An analysis under a setting and goals. Every figure, sentence and report is made from one.

use std::ops::Deref;

use super::Analysis;
use crate::policy::{Bar, Cut, Figures, Gate, Goals, Setting, Stop};

#[derive(Clone)]
pub struct Evaluation {
    pub analysis: Analysis,
    pub setting: Setting,
    pub goals: Goals,
}

/// Read-only: an analysis is changed through its own field, where that shows.
impl Deref for Evaluation {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        &self.analysis
    }
}

impl Evaluation {
    pub fn figures(&self) -> Figures {
        self.index.figures(self.setting, &self.goals)
    }

    /// Exceptions are resolved again when the bar passes one of their own.
    pub fn set_bar(&mut self, bar: Bar) -> eyre::Result<()> {
        self.setting.bar = bar;
        if self.exceptions.hold_at(self.cut, bar) {
            Ok(())
        } else {
            self.analysis.reindex(self.analysis.exceptions.list.clone(), bar)
        }
    }

    /// There is a verdict or a number to cut, or an exception that closes without one.
    pub fn can_close(&self) -> bool {
        self.cut != Cut::Nothing || self.exceptions.close_more(self.cut, self.setting.bar)
    }

    pub fn gate(&self) -> Gate {
        self.index.gate(&self.figures(), &self.goals)
    }

    /// The floor stays where it is. Without `bars`, the stops follow the data.
    pub fn sweep(&self, bars: &[Bar]) -> Vec<Stop> {
        let bars = match &self.axis {
            None => vec![self.setting.bar],
            Some(axis) if bars.is_empty() => axis.sweep(self.setting.bar),
            Some(_) => bars.to_vec(),
        };
        bars.into_iter().map(|bar| self.index.stop(Setting { bar, ..self.setting }, &self.goals)).collect()
    }
}
