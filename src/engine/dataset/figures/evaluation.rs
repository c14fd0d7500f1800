//! An analysis under a setting and goals. Every figure, sentence and report is made from one.

use std::ops::Deref;

use cutline_core::policy::{Bar, Certificate, Cut, Figures, Floor, Gate, Goals, Headline, Setting, Stop};

use crate::dataset::Analysis;

/// An analysis, and what the user has set on it.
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
    /// The matrix and the load at the setting in force.
    pub fn figures(&self) -> Figures {
        self.index.figures(self.setting, &self.goals)
    }

    /// Moves the bar. Exceptions are resolved again when the bar passes an exception's own bar.
    pub fn set_bar(&mut self, bar: Bar) -> eyre::Result<()> {
        self.setting.bar = bar;
        self.note_chosen_bar();
        if self.exceptions.hold_at(self.cut, bar) {
            Ok(())
        } else {
            self.analysis.reindex(self.analysis.exceptions.list.clone(), bar)
        }
    }

    /// The evaluation with all that the store holds by now. The dashboard's evidence lags a moment behind its reviews.
    pub fn measured(mut self) -> eyre::Result<Evaluation> {
        let measures = self.measuring()()?;
        self.analysis.take_measures(measures);
        Ok(self)
    }

    /// Whether there is a verdict or a number to cut, or an exception that closes without either.
    pub fn can_close(&self) -> bool {
        self.cut != Cut::Nothing || self.exceptions.close_more(self.cut, self.setting.bar)
    }

    /// The verdict on the setting in force.
    pub fn certificate(&self) -> Certificate {
        self.certificate_at(self.setting)
    }

    pub fn certificate_at(&self, setting: Setting) -> Certificate {
        self.evidence.certificate(setting, &self.goals)
    }

    pub fn certifies(&self, setting: Setting) -> bool {
        self.evidence.certifies(setting, &self.goals)
    }

    /// The certified bar that clears the most benign items under `floor`.
    pub fn best_bar(&self, floor: Floor) -> Option<Bar> {
        self.evidence.best_bar(floor, &self.goals)
    }

    /// Whether the setting in force is certified and within budget.
    pub fn gate(&self) -> Gate {
        self.gate_at(&self.figures())
    }

    /// The gate at the setting of these figures.
    pub fn gate_at(&self, figures: &Figures) -> Gate {
        Gate::new(self.certificate_at(figures.setting), figures, &self.goals)
    }

    pub fn headline(&self) -> Headline {
        self.evidence.headline(self.setting, &self.goals)
    }

    pub fn stop(&self, setting: Setting) -> Stop {
        self.index.stop(&self.evidence, setting, &self.goals)
    }

    /// The figures at each of `bars`, with the floor where it is. Without `bars`, the stops follow the data.
    pub fn sweep(&self, bars: &[Bar]) -> Vec<Stop> {
        let bars = match &self.axis {
            None => vec![self.setting.bar],
            Some(axis) if bars.is_empty() => axis.sweep(self.setting.bar),
            Some(_) => bars.to_vec(),
        };
        bars.into_iter().map(|bar| self.stop(Setting { bar, ..self.setting })).collect()
    }
}
