//! The gate's verdict on one line. It has a tick exactly when `eval --check` would pass.

use cutline_core::policy::{Figures, Gate};
use cutline_engine::explain::dashboard;
use ratatui::text::Span;

use crate::action::Action;
use crate::component::DrawContext;
use crate::panel::Panel;
use crate::screen::{Pen, Target};

/// Whether a verdict is worth its line. Without labels or a sample, the verdict could only say that there are none.
pub(crate) fn has_grounds(cx: &DrawContext, figures: &Figures) -> bool {
    figures.counts.labelled() > 0 || cx.evaluation.evidence.has_sample()
}

/// Names the key when labels are what is lacking, unless a plan is being served.
fn plan_hint(cx: &DrawContext, gate: &Gate) -> Option<String> {
    if cx.state.serving().plan().is_some() {
        return None;
    }
    dashboard::plan_hint(&gate.certificate, cx.key(Action::Plan))
}

/// Writes the fullest wording that fits. A click starts a plan if one is wanted, and else opens the trust view.
pub(crate) fn draw(pen: &mut Pen, cx: &DrawContext, figures: &Figures) {
    if cx.state.loading().is_partial() {
        pen.put(dashboard::NO_VERDICT_YET, cx.theme.quiet());
        return;
    } else if !cx.evaluation.can_close() {
        return;
    }
    let gate = cx.evaluation.gate_at(figures);
    let style = if gate.passes() { cx.theme.good() } else { cx.theme.caution() };
    let plan = plan_hint(cx, &gate).map(|hint| Span::styled(format!(" · {hint}"), cx.theme.accent()));
    let from = pen.column();
    let action = if plan.is_some() { Action::Plan } else { Action::Show(Panel::Trust) };
    let wordings = dashboard::verdict_wordings(cx.evaluation, &gate, figures);
    let wordings = wordings.map(|text| [Span::styled(text, style)].into_iter().chain(plan.clone()).collect());
    pen.first_fitting(wordings).target(from, Target::Button(action));
}
