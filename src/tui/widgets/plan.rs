//! A plan for labelling while it is served: the count to go, and then its verdict.

use cutline_engine::explain::format::count;
use cutline_engine::explain::{sentences, verdict};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::reading::joined;
use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Screen, Target};
use crate::text::{meter, wrapped};

/// Set when the real items that have been found leave the rest of the plan nothing to settle.
fn lost(cx: &DrawContext) -> Option<String> {
    let certificate = cx.evaluation.certificate();
    let found = count(certificate.sample.as_ref()?.known_real);
    let is_lost = !certificate.is_certified() && !certificate.wants_plan;
    is_lost.then(|| format!("With {found} {} or unsure, it can no longer pass.", cx.terms.real))
}

/// Two lines.
pub(crate) fn strip(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let serving = cx.state.serving();
    let done = serving.done();
    let all = serving.rows().len();
    screen.target(area, Target::Button(Action::Progress));
    if all == 0 {
        screen.pen(area, 0).put("Finding the plan's items…", theme.quiet());
        return;
    }
    let tally = format!("{} of {} labelled", count(done as u64), count(all as u64));
    let mut pen = screen.pen(area, 0);
    pen.put(&format!("Plan {} · ", serving.plan().unwrap_or_default()), theme.quiet());
    pen.put(&format!("{} to go", count((all - done) as u64)), theme.strong()).at(24);
    let from = pen.column();
    let width = pen.room().saturating_sub(2 * count(all as u64).len() + 15).min(60);
    pen.put(&"─".repeat(width), theme.border()).at(from).put(&meter(done as f64 / all as f64, width), theme.good());
    pen.at(from + width + 2).put(&tally, theme.quiet());
    let key = cx.key(Action::Plan);
    let real = cx.terms.real;
    let said = match lost(cx) {
        Some(why) => Span::styled(format!("✗ {why} {key} puts it aside."), theme.bad()),
        None => Span::styled(
            format!("A random draw of what would close. Unsure counts as {real}. {key} pauses."),
            theme.quiet(),
        ),
    };
    screen.pen(area, 1).line(&said.into());
}

pub(crate) fn in_full(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let certificate = cx.evaluation.certificate();
    let [save, report] = [Action::SavePolicy, Action::SaveReport].map(|action| cx.key(action));
    let (headline, style, advice) = match () {
        () if cx.state.serving().plan().is_some() => {
            ("○ Unproven so far", theme.caution(), lost(cx).unwrap_or_default())
        }
        () if certificate.is_certified() => {
            ("✓ Certified", theme.good(), format!("{save} saves the policy, and {report} writes the report."))
        }
        () if certificate.wants_plan => {
            ("○ Unproven so far", theme.caution(), format!("{} goes on to the next stop.", cx.key(Action::Plan)))
        }
        () if certificate.is_refuted() => ("✗ Refuted", theme.bad(), "Try a stricter setting.".to_owned()),
        () => ("✗ Unproven", theme.bad(), "Try a stricter setting.".to_owned()),
    };
    joined(vec![
        [
            wrapped(headline, width, style.bold()),
            wrapped(&verdict::in_full(cx.evaluation, &certificate), width, theme.text()),
        ]
        .concat(),
        wrapped(&sentences::rule(cx.evaluation, cx.setting()), width, theme.quiet()),
        wrapped(&advice, width, theme.accent()),
    ])
}
