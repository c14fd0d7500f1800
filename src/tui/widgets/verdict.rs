//! The gate's verdict on one line. It has a tick exactly when `eval --check` would pass.

use cutline_core::policy::{Figures, Gate};
use cutline_engine::explain::verdict;
use ratatui::text::Span;

use crate::action::{Action, Tab};
use crate::component::DrawContext;
use crate::screen::{Pen, Target};

/// Without labels or a sample, all that it could say is that there are none.
pub(crate) fn has_grounds(cx: &DrawContext, figures: &Figures) -> bool {
    figures.counts.labelled() > 0 || cx.evaluation.evidence.has_sample()
}

/// In a word or two, for a table or a crowded line.
pub(crate) fn brief(gate: &Gate, figures: &Figures) -> &'static str {
    match () {
        () if gate.passes() => "✓ certified",
        () if gate.certificate.is_refuted() => "✗ refuted",
        () if !gate.certificate.is_certified() => "✗ unproven",
        () if figures.load.over_budget.is_some() => "✗ over budget",
        () => "✗ days unknown",
    }
}

/// Names the key when labels are what is lacking, unless a plan is being served.
pub(crate) fn plan_hint(cx: &DrawContext, gate: &Gate) -> Option<String> {
    let does = if gate.certificate.deciding_sample().is_some() { "goes on" } else { "plans" };
    (gate.certificate.wants_plan && cx.state.serving().plan().is_none())
        .then(|| format!("{} {does}", cx.key(Action::Plan)))
}

pub(crate) fn draw(pen: &mut Pen, cx: &DrawContext, figures: &Figures) {
    if cx.state.loading().is_partial() {
        pen.put("no verdict until all is read", cx.theme.quiet());
        return;
    } else if !cx.evaluation.can_close() {
        return;
    }
    let gate = cx.evaluation.gate_at(figures);
    let (mark, style) = if gate.passes() { ("✓", cx.theme.good()) } else { ("✗", cx.theme.caution()) };
    let headline = verdict::headline(&gate, figures).to_lowercase();
    let grounds = verdict::short(cx.evaluation, &gate.certificate);
    let edited = if cx.evaluation.goals.max_miss_edited { " (target edited)" } else { "" };
    // When only the budget fails, the grounds alone would read as a pass.
    let gist = if gate.certificate.is_certified() && !gate.passes() { &headline } else { &grounds };
    let wordings = [
        format!("{mark} {headline} · {grounds}{edited}"),
        format!("{} · {grounds}{edited}", brief(&gate, figures)),
        format!("{mark} {gist}{edited}"),
        format!("{mark} {gist}"),
        brief(&gate, figures).to_owned(),
    ];
    let plan = plan_hint(cx, &gate).map(|hint| Span::styled(format!(" · {hint}"), cx.theme.accent()));
    let from = pen.column();
    let action = if plan.is_some() { Action::Plan } else { Action::Show(Tab::Trust) };
    let wording = |text| [Span::styled(text, style)].into_iter().chain(plan.clone()).collect();
    pen.first_fitting(wordings.map(wording)).target(from, Target::Button(action));
}
