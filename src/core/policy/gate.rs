//! Whether a setting passes on an export: it must be certified, and within any budget.

use super::{Certificate, Figures, Goals};

/// The two conditions that a setting must meet to pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub certificate: Certificate,
    /// `None` without a budget. A budget that cannot be checked is not kept.
    pub within_budget: Option<bool>,
}

impl Gate {
    pub fn new(certificate: Certificate, figures: &Figures, goals: &Goals) -> Gate {
        Gate { certificate, within_budget: goals.budget.map(|_| figures.load.over_budget == Some(false)) }
    }

    pub fn passes(&self) -> bool {
        self.certificate.is_certified() && self.within_budget != Some(false)
    }
}
