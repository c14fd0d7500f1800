//! The top line: what is open, and the views.

use cutline_app::state::{LoadProgress, Pulls};
use cutline_core::policy::Outcome;
use cutline_engine::explain::format::{count, counted};
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::DrawContext;
use crate::panel::Tab;
use crate::screen::{Screen, Target};
use crate::words::is_mail;

/// The space after a view's name.
const GAP: usize = 2;

/// A view's key and name. A narrow screen names only the view on screen.
fn label<'a>(cx: &'a DrawContext, tab: Tab, width: usize) -> (&'a str, &'static str) {
    let key = cx.keymap.bare_key(cx.panel, Action::Go(tab)).unwrap_or_default();
    (key, if width >= 60 || tab == cx.panel.tab() { tab.name() } else { "" })
}

/// Draws the views at the right, and returns the column at which they start.
fn draw_views(screen: &mut Screen, cx: &DrawContext, area: Rect) -> usize {
    let theme = cx.theme;
    let width = usize::from(area.width);
    let labels = Tab::ALL.map(|tab| label(cx, tab, width));
    let needed: usize = labels.iter().map(|(key, name)| key.width() + 1 + name.width() + GAP).sum();
    let start = (width + 1).saturating_sub(needed);
    let mut pen = screen.pen(area, 0);
    pen.at(start);
    for (tab, (key, name)) in Tab::ALL.into_iter().zip(labels) {
        let from = pen.column();
        let style = if tab == cx.panel.tab() { theme.accent().bold().underlined() } else { theme.quiet() };
        pen.put(key, theme.accent()).skip(1).put(name, style).target(from, Target::Button(Action::Go(tab))).skip(GAP);
    }
    start
}

/// Draws the views at the right, and then as much about the queue as fits to their left.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let evaluation = cx.evaluation;
    let start = draw_views(screen, cx, area);
    let mut pen = screen.pen(Rect { width: start.saturating_sub(GAP) as u16, ..area }, 0);
    if start >= 40 {
        pen.put(" cutline ", theme.accent().bold().reversed());
    }
    pen.skip(1);
    if let Some(progress) = progress(cx.state.loading().progress()) {
        pen.put(&progress, theme.caution()).skip(2);
    }
    if let Some(tally) = cx.state.pulls().and_then(Pulls::running) {
        pen.put(&format!("pulling {}", count(tally.listed())), theme.caution()).skip(2);
    }
    if cx.state.is_blind() {
        pen.button("blind", theme.caution(), Action::Blind).skip(1);
    }
    let counts = evaluation.index.counts(cx.setting());
    let facts = [
        Some(format!("{} {}", count(counts.total()), cx.terms.items)).filter(|_| counts.total() != 1),
        evaluation.index.days(&evaluation.goals).map(|days| counted(days.into(), "day")),
        evaluation.model.as_ref().map(|model| format!("{} model", model.card.name)),
        is_mail(evaluation)
            .then(|| if evaluation.context.at_arrival { "as of arrival" } else { "as of now" }.to_owned()),
    ];
    pen.put(&evaluation.request.title(), theme.strong());
    let excluded = format!(" · {} excluded", count(counts.of(Outcome::Excluded)));
    if counts.of(Outcome::Excluded) > 0 && excluded.width() <= pen.room() {
        pen.button(&excluded, theme.text(), Action::OpenCell(Outcome::Excluded));
    }
    for fact in facts.into_iter().flatten().map(|fact| format!(" · {fact}")) {
        if fact.width() <= pen.room() {
            pen.put(&fact, theme.quiet());
        }
    }
}

/// How the loading stands, until it is done.
fn progress(progress: LoadProgress) -> Option<String> {
    match progress {
        LoadProgress::Reading { share: Some(share), .. } => Some(format!("reading {:.0}%", (share * 100.0).min(99.0))),
        LoadProgress::Reading { rows, share: None } => Some(format!("reading {}", count(rows as u64))),
        LoadProgress::Waiting => Some("live".to_owned()),
        LoadProgress::Failed => Some("incomplete".to_owned()),
        LoadProgress::Done => None,
    }
}
