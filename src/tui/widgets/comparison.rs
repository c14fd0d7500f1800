//! How far each figure has moved since the pin, or since the last drag or key.

use cutline_core::policy::Figures;
use cutline_engine::explain::format::amount;

use crate::component::DrawContext;

/// The figures now, and the figures that they have changed from: at the pin, or else before the last drag or key.
pub(crate) struct Comparison {
    pub now: Figures,
    before: Option<Figures>,
}

impl Comparison {
    pub(crate) fn of(cx: &DrawContext) -> Comparison {
        let evaluation = cx.evaluation;
        let before = cx.state.pinned().or(cx.ui.moved_from).filter(|&before| before != evaluation.setting);
        Comparison {
            now: evaluation.figures(),
            before: before.map(|before| evaluation.index.figures(before, &evaluation.goals)),
        }
    }

    /// Such as ` +311`, or nothing when the figure has not moved.
    pub(crate) fn change(&self, figure: impl Fn(&Figures) -> f64) -> String {
        match self.before.as_ref().map(|before| figure(&self.now) - figure(before)) {
            Some(change) if change.abs() >= 0.05 => {
                format!(" {}{}", if change > 0.0 { '+' } else { '−' }, amount(change.abs()))
            }
            _ => String::new(),
        }
    }
}
