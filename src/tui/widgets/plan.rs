//! A plan for labelling while it is served: the count to go, and then its verdict.

use cutline_engine::explain::dashboard::{self, PlanKeys, PlanStanding};
use cutline_engine::explain::format::count;
use cutline_engine::explain::{sentences, verdict};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::reading::joined;
use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Screen, Target};
use crate::text::{meter, wrapped};

/// Two lines over the list: how many items are left to label, and whether the plan can still pass.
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
    let said = match dashboard::plan_is_lost(&cx.evaluation.certificate(), cx.terms) {
        Some(why) => Span::styled(format!("✗ {why} {key} puts it aside."), theme.bad()),
        None => Span::styled(dashboard::plan_under_way(cx.terms, key), theme.quiet()),
    };
    screen.pen(area, 1).line(&said.into());
}

/// The page about the plan: the verdict so far with its grounds, the rule, and what to do next.
pub(crate) fn in_full(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let certificate = cx.evaluation.certificate();
    let standing = PlanStanding::of(&certificate, cx.state.serving().plan().is_some());
    let style = match standing {
        PlanStanding::UnderWay | PlanStanding::AtStop => theme.caution(),
        PlanStanding::Certified => theme.good(),
        PlanStanding::Refuted | PlanStanding::Unproven => theme.bad(),
    };
    let keys =
        PlanKeys { plan: cx.key(Action::Plan), save: cx.key(Action::SavePolicy), report: cx.key(Action::SaveReport) };
    let advice = standing.advice(&certificate, cx.terms, &keys);
    joined(vec![
        [
            wrapped(standing.headline(), width, style.bold()),
            wrapped(&verdict::in_full(cx.evaluation, &certificate), width, theme.text()),
        ]
        .concat(),
        wrapped(&sentences::rule(cx.evaluation, cx.setting()), width, theme.quiet()),
        wrapped(&advice, width, theme.accent()),
    ])
}
