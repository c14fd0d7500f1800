//! The line about learning: its progress, and then which items are shown.

use cutline_engine::explain::format::{count, counted};
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use crate::action::Action;
use crate::component::DrawContext;
use crate::panel::Panel;
use crate::screen::{Screen, Target};
use crate::text::meter;

const METER: usize = 24;

pub(crate) fn height(cx: &DrawContext) -> u16 {
    (cx.state.loading().learning().is_some() || cx.evaluation.labels_set_aside().is_some()).into()
}

pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let mut pen = screen.pen(area.inner(Margin::new(1, 0)), 0);
    if let Some(share) = cx.state.loading().learning() {
        let done = meter(share, METER);
        pen.put("Learning a score ", theme.text()).put(&done, theme.accent());
        pen.put(&"─".repeat(METER - done.chars().count()), theme.border());
        pen.put(&format!(" {:.0}%", share * 100.0), theme.text());
    } else if let Some(labels) = cx.evaluation.labels_set_aside() {
        let labels = counted(labels, "label");
        let shown = count(cx.evaluation.queue.len() as u64);
        let short = format!("Learned from {labels}. Shown: the {shown} {} that it has not seen.", cx.terms.items);
        let long = format!("{short} {} learns again or drops the model.", cx.key(Action::Learn));
        let wordings = [vec![Span::styled(long, theme.quiet())], vec![Span::styled(short, theme.quiet())]];
        pen.first_fitting(wordings).target(0, Target::Button(Action::Show(Panel::Model)));
    }
}
