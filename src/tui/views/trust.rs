//! The trust view answers one question: will this setting hold on the next export?

use cutline_app::state::{Derived, Lane, Topic};
use cutline_core::policy::{Backtest, Gate};
use cutline_engine::explain::checks::{self, CheckResult, TrustCheck};
use cutline_engine::explain::format::{bound, percent};
use ratatui::style::Style;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::cursor::Motion;
use crate::screen::Screen;
use crate::text::{labelled, wrapped};
use crate::theme::Theme;
use crate::widgets::{footer, reliability};

/// The backtest that a job has made, and how far the text is scrolled.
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
        let (real, benign) = cx.review_keys();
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
        let answer_style = mark(answer.finding, theme).style.bold();
        let mut paragraphs = vec![check_lines(&answer, answer_style, width, theme), gauge(cx, &gate, width)];
        for check in &found {
            let style = if check.finding == CheckResult::Note { theme.quiet() } else { theme.text() };
            paragraphs.push(check_lines(check, style, width, theme));
        }
        paragraphs
    }
}

fn mark(finding: CheckResult, theme: Theme) -> Span<'static> {
    match finding {
        CheckResult::Good => Span::styled("✓", theme.good()),
        CheckResult::Doubtful => Span::styled("⚠", theme.caution()),
        CheckResult::Bad => Span::styled("✗", theme.bad()),
        CheckResult::Note => Span::styled("·", theme.quiet()),
    }
}

fn check_lines(check: &TrustCheck, style: Style, width: usize, theme: Theme) -> Vec<Line<'static>> {
    labelled(mark(check.finding, theme), 2, &check.text, width, style)
}

/// The scale that the gauge's rows share.
struct GaugeScale {
    /// The scale's length in columns, and the miss rate that fills it.
    length: usize,
    full: f64,
    /// The target, and its column.
    max_miss: f64,
    target: usize,
    theme: Theme,
}

impl GaugeScale {
    /// A rate as a bar. A rate over the target always shows past the target's mark, however little it is over.
    fn row(&self, name: &str, figure: &str, share: f64, style: Style) -> Line<'static> {
        let theme = self.theme;
        let cells = (share / self.full * self.length as f64).ceil() as usize;
        let within = cells.min(self.target);
        let past = if share > self.max_miss { cells.saturating_sub(self.target).max(1) } else { 0 };
        Line::from(vec![
            Span::styled(format!("  {name:<13}"), theme.quiet()),
            Span::styled(format!("{figure:>6} "), theme.strong()),
            Span::styled("━".repeat(within), style),
            Span::styled("─".repeat(self.target - within), theme.border()),
            Span::styled("┃", theme.strong()),
            Span::styled("━".repeat(past), theme.bad()),
        ])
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
    let scale = GaugeScale { length, full, max_miss: certificate.max_miss, target, theme };

    let caption = format!("target {}", percent(certificate.max_miss));
    let indent = (LABEL + target).saturating_sub(caption.len() / 2).min(width - caption.len());
    let mut lines = vec![Span::styled(" ".repeat(indent) + &caption, theme.quiet()).into()];
    if let Some(seen) = seen {
        lines.push(scale.row("missed here", &percent(seen), seen, theme.real()));
    }
    let style = if certificate.is_certified() { theme.good() } else { theme.caution() };
    lines.push(scale.row("at worst", &bound(most), most, style));
    lines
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

    fn controls(&self, _: &DrawContext, screen: Rect) -> Controls {
        if screen.height >= 34 { Controls::Full } else { Controls::Compact }
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let mut paragraphs = self.paragraphs(cx, usize::from(area.width).saturating_sub(4));
        if cx.state.loading().is_partial() {
            paragraphs = vec![wrapped("The queue is still being read.", area.width.into(), cx.theme.quiet())];
        }
        paragraphs.retain(|lines| !lines.is_empty());
        let tight = paragraphs.concat();
        let airy = paragraphs.join(&Line::default());
        // The plot gets only the lines that the text leaves, and is dropped when those are too few to read it.
        let plot = reliability::height(cx).min(area.height.saturating_sub(tight.len() as u16 + 3));
        let plot = if plot >= 8.min(reliability::height(cx)) { plot } else { 0 };
        let [upper, lower] = Layout::vertical([Constraint::Fill(1), Constraint::Length(plot)]).areas(area);
        let inner = screen.panel(upper, "Will it hold on the next export?", "");
        let page = usize::from(inner.height);
        let (head, checks) = paragraphs.split_at(paragraphs.len().min(2));
        let parted = [head.concat(), checks.concat()].join(&Line::default());
        // Blank lines between the paragraphs are given up before the text has to scroll.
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
