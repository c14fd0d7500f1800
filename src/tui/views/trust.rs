//! The trust view answers one question: will this setting hold on the next export?

use cutline_app::state::{Derived, Lane, Topic};
use cutline_core::policy::{Backtest, Gate};
use cutline_engine::explain::checks::{self, CheckResult, TrustCheck};
use cutline_engine::explain::format::{bound, percent};
use cutline_engine::store::Judgement;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::Motion;
use crate::screen::Screen;
use crate::text::{labelled, wrapped};
use crate::widgets::{footer, reliability};

pub(crate) struct Trust {
    /// `None` when the queue spans less than two days.
    backtest: Derived<(), Option<Backtest>>,
    top: usize,
}

impl Default for Trust {
    fn default() -> Trust {
        Trust { backtest: Derived::new("backtest", Lane::Newest), top: 0 }
    }
}

impl Trust {
    /// The answer, the gauge, and each thing that was checked.
    fn paragraphs(&self, cx: &DrawContext, width: usize) -> Vec<Vec<Line<'static>>> {
        let evaluation = cx.evaluation;
        let theme = cx.theme;
        let gate = cx.evaluation.gate();
        let [real, benign] = [Judgement::Real, Judgement::Benign].map(|call| cx.key(Action::Review(call)));
        let keys = checks::Remedies {
            review: format!("with {real} and {benign}"),
            map: cx.key(Action::Mapping),
            best_bar: cx.key(Action::BestBar),
            invert: cx.key(Action::Invert),
            plan: cx.key(Action::Plan),
        };
        let backtest = self.backtest.get().and_then(Option::as_ref);
        let found = checks::of(evaluation, &gate, backtest, &keys);
        let answer = checks::answer(evaluation, &gate, &found);
        let style =
            |finding: CheckResult| [theme.good(), theme.caution(), theme.bad(), theme.quiet()][finding as usize];
        let line = |TrustCheck { finding, text }: &TrustCheck, text_style| {
            let mark = Span::styled(["✓", "⚠", "✗", "·"][*finding as usize], style(*finding));
            labelled(mark, 2, text, width, text_style)
        };
        let details = found
            .iter()
            .map(|check| line(check, if check.finding == CheckResult::Note { theme.quiet() } else { theme.text() }));
        [line(&answer, style(answer.finding).bold()), gauge(cx, &gate, width)].into_iter().chain(details).collect()
    }
}

/// The miss rate on one scale: what was seen, how high it could be, and the target.
fn gauge(cx: &DrawContext, gate: &Gate, width: usize) -> Vec<Line<'static>> {
    const LABEL: usize = 22;
    let theme = cx.theme;
    let certificate = &gate.certificate;
    let labels = &certificate.labels;
    if labels.incidents == 0 || !cx.evaluation.can_close() || width < LABEL + 12 {
        return Vec::new();
    }
    let (seen, most) = match certificate.deciding_sample() {
        Some(sample) => (None, sample.upper_bound()),
        None => (Some((labels.missed - labels.uncredited) as f64 / labels.incidents as f64), labels.upper_bound),
    };
    let length = width - LABEL - 1;
    let full = most.max(certificate.max_miss * 1.25);
    let target = (certificate.max_miss / full * length as f64).round() as usize;
    let row = |name: &str, figure: String, share: f64, style| {
        let cells = (share / full * length as f64).ceil() as usize;
        let within = cells.min(target);
        let past = if share > certificate.max_miss { cells.saturating_sub(target).max(1) } else { 0 };
        Line::from(vec![
            Span::styled(format!("  {name:<13}"), theme.quiet()),
            Span::styled(format!("{figure:>6} "), theme.strong()),
            Span::styled("━".repeat(within), style),
            Span::styled("─".repeat(target - within), theme.border()),
            Span::styled("┃", theme.strong()),
            Span::styled("━".repeat(past), theme.bad()),
        ])
    };
    let caption = format!("target {}", percent(certificate.max_miss));
    let caption = format!(
        "{}{caption}",
        " ".repeat((LABEL + target).saturating_sub(caption.len() / 2).min(width - caption.len()))
    );
    let rows = [
        Some(Span::styled(caption, theme.quiet()).into()),
        seen.map(|seen| row("missed here", percent(seen), seen, theme.real())),
        Some(row(
            "at worst",
            bound(most),
            most,
            if certificate.is_certified() { theme.good() } else { theme.caution() },
        )),
    ];
    rows.into_iter().flatten().collect()
}

impl View for Trust {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let Action::Move(Motion::Line(lines) | Motion::Wheel(lines)) = action else { return false };
        self.top = cx.drawn.top.saturating_add_signed(lines);
        true
    }

    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        cx.derive(&mut self.backtest, Topic::Reviews, (), || {
            let analysis = state.evaluation().analysis.clone();
            move || Ok(analysis.calendar.and_then(|calendar| Backtest::split(&analysis.queue, analysis.cut, &calendar)))
        });
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let mut paragraphs = self.paragraphs(cx, usize::from(area.width).saturating_sub(4));
        if cx.state.loading().is_partial() {
            paragraphs = vec![wrapped("The queue is still being read.", area.width.into(), cx.theme.quiet())];
        }
        paragraphs.retain(|lines| !lines.is_empty());
        let tight = paragraphs.concat();
        let airy = paragraphs.join(&Line::default());
        let plot = reliability::height(cx).min(area.height.saturating_sub(tight.len() as u16 + 3));
        let plot = if plot >= 8.min(reliability::height(cx)) { plot } else { 0 };
        let [upper, lower] = Layout::vertical([Constraint::Fill(1), Constraint::Length(plot)]).areas(area);
        let inner = screen.panel(upper, "Will this setting hold on the next export?", "");
        let page = usize::from(inner.height);
        let (head, checks) = paragraphs.split_at(paragraphs.len().min(2));
        let parted = [head.concat(), checks.concat()].join(&Line::default());
        let lines = [airy, parted].into_iter().find(|lines| lines.len() <= page).unwrap_or(tight);
        screen.drawn.top = self.top.min(lines.len().saturating_sub(page));
        screen.lines(inner, &lines[screen.drawn.top..]);
        screen.scrollbar(inner, screen.drawn.top, page, lines.len());
        if plot > 0 {
            reliability::draw(screen, cx, lower);
        }
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        footer::tuning(cx)
    }
}
