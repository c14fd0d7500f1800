//! A plan for labelling while it is served: the count to go, and then its verdict.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::reading::joined;
use crate::explain::format::count;
use crate::explain::{sentences, verdict};
use crate::policy::plan::can_pass;
use crate::policy::{Sample, SampleSource};
use crate::tui::action::Action;
use crate::tui::component::DrawContext;
use crate::tui::screen::{Screen, Target};
use crate::tui::text::{meter, wrapped};

/// Set when the plan that is served has found too many real items for the rest to matter.
fn lost(cx: &DrawContext) -> Option<String> {
    let is_served = |sample: &Sample| matches!(sample.source, SampleSource::Plan { number, .. } if Some(number) == cx.state.serving().plan());
    let sample = cx.evaluation.gate().samples.into_iter().find(is_served)?;
    let [errors, uncovered] = [sample.errors, sample.uncovered].map(count);
    (!can_pass(&sample, cx.evaluation.goals.max_miss)).then(|| match sample.uncovered {
        0 => format!("With {errors} {} or unsure, it can no longer pass.", cx.terms.real),
        _ => format!("It cannot pass a setting that closes {uncovered} more than it drew from."),
    })
}

/// Two lines.
pub fn strip(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (theme, serving) = (cx.theme, cx.state.serving());
    let (done, all) = (serving.done(), serving.rows().len());
    screen.target(area, Target::Button(Action::Progress));
    if all == 0 {
        screen.pen(area, 0).put("Finding the plan's items…", theme.quiet());
        return;
    }
    let tally = format!("{} of {} labelled", count(done as u64), count(all as u64));
    let mut pen = screen.pen(area, 0);
    pen.put(&format!("Plan {} · ", serving.plan().unwrap_or_default()), theme.quiet());
    pen.put(&format!("{} to go", count((all - done) as u64)), theme.strong()).at(24);
    let (from, width) = (pen.column(), pen.room().saturating_sub(2 * count(all as u64).len() + 15).min(60));
    pen.put(&"─".repeat(width), theme.border()).at(from).put(&meter(done as f64 / all as f64, width), theme.good());
    pen.at(from + width + 2).put(&tally, theme.quiet());
    let (key, real) = (cx.key(Action::Plan), cx.terms.real);
    let said = match lost(cx) {
        Some(why) => Span::styled(format!("✗ {why} {key} puts it aside."), theme.bad()),
        None => Span::styled(
            format!("A random draw of what would close. Unsure counts as {real}. {key} pauses."),
            theme.quiet(),
        ),
    };
    screen.pen(area, 1).line(&said.into());
}

pub fn in_full(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let (theme, gate) = (cx.theme, cx.evaluation.gate());
    let [save, report] = [Action::SavePolicy, Action::SaveReport].map(|action| cx.key(action));
    let (headline, style, advice) = match () {
        () if cx.state.serving().plan().is_some() => {
            ("○ Not certified yet", theme.caution(), lost(cx).unwrap_or_default())
        }
        () if gate.meets_target() => {
            ("✓ Certified", theme.good(), format!("{save} saves the policy, and {report} writes the report."))
        }
        () => {
            let again = verdict::plan_advice(&gate, cx.key(Action::Plan));
            ("✗ Not certified", theme.bad(), format!("Try a stricter setting.{again}"))
        }
    };
    joined(vec![
        [wrapped(headline, width, style.bold()), wrapped(&verdict::in_full(&gate), width, theme.text())].concat(),
        wrapped(&sentences::rule(cx.evaluation, cx.setting()), width, theme.quiet()),
        wrapped(&advice, width, theme.accent()),
    ])
}
