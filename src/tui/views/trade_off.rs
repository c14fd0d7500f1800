//! The trade-off view answers one question: how much can be closed, and what does each further step cost?

use std::sync::Arc;

use cutline_app::state::{Command, Derived, Lane, Topic};
use cutline_core::policy::{Bar, Cut, Floor, Goals, Outcome, Setting, Stop};
use cutline_core::queue::Truth;
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::{amount, count, counted, hours, percent};

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::cursor::Motion;
use crate::panel::Panel;
use crate::screen::{Pen, Screen};
use crate::text::{meter, wrapped};
use crate::widgets::{daily_load, footer};

/// The view has no cursor: its highlighted row is the setting itself, so moving in the table moves the bar.
pub(crate) struct TradeOff {
    /// Each floor's certified bar that saves the most. The key holds the address of the evidence, so that new evidence
    /// starts a new search.
    best: Derived<(Goals, usize), BestBars>,
}

/// Each floor with its best bar, or `None` when no bar is certified at that floor.
type BestBars = Vec<(Floor, Option<Bar>)>;

impl Default for TradeOff {
    fn default() -> TradeOff {
        TradeOff { best: Derived::new("best bars", Lane::Newest) }
    }
}

impl TradeOff {
    /// Each floor with its best bar. Empty until the job has returned.
    fn best_bars(&self) -> &[(Floor, Option<Bar>)] {
        self.best.get().map_or(&[], Vec::as_slice)
    }

    /// The best bar at the present floor.
    fn best_here(&self, evaluation: &Evaluation) -> Option<Bar> {
        self.best_bars().iter().find(|(floor, _)| *floor == evaluation.setting.floor)?.1
    }

    /// The rows of the table, from the bar that closes least to the bar that closes most. The present and the best bar
    /// are among them.
    fn steps(&self, evaluation: &Evaluation) -> Vec<Stop> {
        let best = self.best_here(evaluation).map(|bar| evaluation.stop(Setting { bar, ..evaluation.setting }));
        let here = evaluation.stop(evaluation.setting);
        let mut steps: Vec<Stop> = evaluation.sweep(&[]).into_iter().chain(best).chain([here]).collect();
        steps.order_by(|a, b| evaluation.cut.limit(a.setting.bar).total_cmp(&evaluation.cut.limit(b.setting.bar)));
        steps.dedup_by_key(|step| step.setting);
        steps
    }

    /// The answer to the view's question. It always takes two lines, so that a drag does not move the table.
    fn answer(&self, cx: &DrawContext, steps: &[Stop], width: usize) -> Vec<Line<'static>> {
        let evaluation = cx.evaluation;
        let theme = cx.theme;
        let (text, style) = match self.best_here(evaluation) {
            None if self.best.get().is_none() => (String::new(), theme.text()),
            None if evaluation.certifies(evaluation.setting) && evaluation.figures().counts.closed() > 0 => {
                (dashboard::closed_as_it_stands(evaluation), theme.good())
            }
            // A sample can certify a bar that the search among the labels does not find.
            None => match steps.iter().rfind(|step| step.minutes_saved > 0.0 && evaluation.certifies(step.setting)) {
                Some(step) => (dashboard::certified_by_a_sample(step.setting.bar), theme.good()),
                None => {
                    let trust_key = cx.key(Action::Show(Panel::Trust));
                    (dashboard::only_a_guide(evaluation, trust_key, cx.key(Action::Plan)), theme.caution())
                }
            },
            Some(bar) => (dashboard::most_to_close(evaluation, bar, cx.key(Action::BestBar)), theme.good()),
        };
        let mut lines = wrapped(&text, width, style.bold());
        lines.resize(2, Line::default());
        lines
    }

    /// Draws the answer and the table of bars, scrolled to keep the present bar in the middle.
    fn draw_steps(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let evaluation = cx.evaluation;
        let target = format!("missing at most {}", percent(evaluation.goals.max_miss));
        let target = if area.width >= 100 { target.as_str() } else { "" };
        let inner = screen.panel(area, &format!("How much can be {}?", evaluation.words.closed), target);
        if let Some(obstacle) = obstacle(cx) {
            return screen.message(inner, &obstacle);
        }
        let steps = self.steps(evaluation);
        let answer = self.answer(cx, &steps, inner.width.into());
        screen.lines(inner, &answer);
        let first = answer.len();
        let page = usize::from(inner.height).saturating_sub(first + 1);
        let here = steps.iter().position(|step| step.setting == cx.setting()).unwrap_or(0);
        let top = here.saturating_sub(page / 2).min(steps.len().saturating_sub(page));
        let longest_name = steps.iter().map(|step| bar_name(cx, step).width()).max().unwrap_or(0);
        let table = Table::new(cx, &steps, inner.width.into(), longest_name);
        table.heading(&mut screen.pen(inner, first), "bar");
        for (line, step) in steps.iter().skip(top).take(page).enumerate() {
            let figures = evaluation.index.figures(step.setting, &evaluation.goals);
            let gate = evaluation.gate_at(&figures);
            let is_best = gate.passes() && self.best_here(evaluation) == Some(step.setting.bar);
            let mark = if step.minutes_saved == 0.0 && gate.certificate.is_certified() {
                Span::styled(dashboard::SAVES_NOTHING, cx.theme.quiet())
            } else if is_best {
                Span::styled(dashboard::SAVES_THE_MOST, cx.theme.good())
            } else {
                let style = if gate.passes() { cx.theme.good() } else { cx.theme.quiet() };
                Span::styled(dashboard::brief(&gate, &figures), style)
            };
            table.row(&mut screen.pen(inner, first + 1 + line), &bar_name(cx, step), step, mark);
        }
        screen.highlight(inner, first + 1 + here - top);
        screen.scrollbar(inner, top, page, steps.len());
    }

    /// Draws what each floor would save at its own best bar.
    fn draw_floors(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let evaluation = cx.evaluation;
        let theme = cx.theme;
        let scale = &cx.evaluation.queue.scale;
        let inner = screen.panel(area, "Would another floor save more?", "each at its best bar");
        let best = self.best_bars().iter().map(|&(floor, bar)| bar.map(|bar| evaluation.stop(Setting { bar, floor })));
        let stops: Vec<Option<Stop>> = best.collect();
        let most = stops.iter().flatten().map(|stop| stop.minutes_saved).fold(1.0, f64::max);
        let label = scale.names().iter().map(|name| name.width()).max().unwrap_or(0).clamp(3, 12) + 2;
        let longest_bar = stops.iter().flatten().map(|stop| bar_name(cx, stop).width()).max().unwrap_or(0);
        let length = usize::from(inner.width).saturating_sub(label + 14 + longest_bar);
        let here = stops.iter().flatten().find(|stop| stop.setting.floor == cx.setting().floor);
        let here = here.map_or(0.0, |stop| stop.minutes_saved);
        let answer = match stops.iter().flatten().find(|stop| stop.minutes_saved == most && most > here) {
            Some(stop) => format!("Yes: {} saves {} hours more.", stop.setting.floor.name(scale), hours(most - here)),
            None => "No: none saves more than this one.".to_owned(),
        };
        screen.pen(inner, 0).put(&answer, theme.strong());
        let first = if usize::from(inner.height) > stops.len() + 1 { 2 } else { 1 };
        let inner = Rect { y: inner.y + first, height: inner.height.saturating_sub(first), ..inner };
        let top = (cx.setting().floor.position(scale.len()) + 1).saturating_sub(inner.height.into());
        for (line, ((floor, _), stop)) in self.best_bars().iter().zip(&stops).skip(top).enumerate() {
            let is_here = *floor == cx.setting().floor;
            let mut pen = screen.pen(inner, line);
            pen.left(floor.name(scale), label, if is_here { theme.accent().bold() } else { theme.text() });
            match stop {
                Some(stop) => {
                    pen.row_button(Action::Set(stop.setting))
                        .right(&hours(stop.minutes_saved), 6, theme.text())
                        .put(" h ", theme.quiet());
                    pen.left(&meter(stop.minutes_saved / most, length), length + 1, theme.benign());
                    pen.put(&format!("bar {}", bar_name(cx, stop)), theme.quiet())
                }
                None => pen.row_button(Action::SetFloor(*floor)).put(dashboard::NOTHING_CERTIFIED, theme.quiet()),
            };
            if is_here {
                screen.highlight(inner, line);
            }
        }
    }
}

/// Why this queue has no trade-off to show, if it has none.
fn obstacle(cx: &DrawContext) -> Option<String> {
    let (real, benign) = cx.review_keys();
    if cx.evaluation.cut == Cut::Nothing {
        Some(format!(
            "Nothing: the queue has no verdict and no score. If a field holds one, name it with {}",
            cx.key(Action::Mapping)
        ))
    } else if cx.evaluation.index.total(Truth::Real) + cx.evaluation.index.total(Truth::Benign) == 0 {
        Some(format!(
            "That takes labels. Review some items with {real} and {benign}, or name the field that holds them with {}",
            cx.key(Action::Mapping)
        ))
    } else {
        None
    }
}

/// Where only a verdict decides, the bar has no number and is called open.
fn bar_name(cx: &DrawContext, stop: &Stop) -> String {
    if cx.evaluation.cut.has_number() || stop.setting.bar == Bar::None {
        stop.setting.bar.to_string()
    } else {
        "open".to_owned()
    }
}

/// What each step saves beside what it costs, both drawn to scale.
struct Table<'a> {
    cx: &'a DrawContext<'a>,
    /// The width of a bar's name.
    label: usize,
    /// The width of a figure.
    digits: usize,
    /// The width of a meter.
    length: usize,
    most_saved: f64,
    most_missed: u64,
}

impl<'a> Table<'a> {
    /// The widths of the last two columns.
    const LOAD: usize = 7;
    const VERDICT: usize = 18;

    fn new(cx: &'a DrawContext, steps: &[Stop], width: usize, label: usize) -> Table<'a> {
        let most_saved = steps.iter().map(|step| step.minutes_saved).fold(1.0, f64::max);
        let most_missed = steps.iter().map(|step| step.incidents_missed).fold(1, u64::max);
        let label = label.max(4) + 1;
        let digits = hours(most_saved).len().max(count(most_missed).len()).max(4);
        let length = width.saturating_sub(label + 2 * (digits + 3) + Table::LOAD + Table::VERDICT) / 2;
        Table { cx, label, digits, length, most_saved, most_missed }
    }

    fn heading(&self, pen: &mut Pen, name: &str) {
        let quiet = self.cx.theme.quiet();
        let size = self.digits + 3 + self.length;
        let evaluation = self.cx.evaluation;
        let incidents = evaluation.index.incidents(Floor::Off, f64::INFINITY).real;
        let missed = format!("missed, of {}", counted(incidents, self.cx.terms.incident));
        let missed = if missed.width() < size { missed } else { format!("missed, of {}", count(incidents)) };
        pen.left(name, self.label, quiet).left("hours saved", size, quiet).left(&missed, size, quiet);
        let load = if evaluation.index.days(&evaluation.goals).is_some() { "a day" } else { "to read" };
        pen.right(load, Table::LOAD, quiet);
    }

    /// Writes one step, with `mark` as its verdict. A click on the row goes to that setting.
    fn row(&self, pen: &mut Pen, name: &str, step: &Stop, mark: Span) {
        let theme = self.cx.theme;
        pen.row_button(Action::Set(step.setting)).left(name, self.label, theme.strong());
        pen.right(&hours(step.minutes_saved), self.digits, theme.text()).skip(1);
        pen.left(&meter(step.minutes_saved / self.most_saved, self.length), self.length + 2, theme.benign());
        pen.right(&count(step.incidents_missed), self.digits, theme.text()).skip(1);
        let missed = meter(step.incidents_missed as f64 / self.most_missed as f64, self.length);
        let missed = if missed.is_empty() && step.incidents_missed > 0 { "╸" } else { &missed };
        pen.left(missed, self.length + 2, theme.outcome(Outcome::Missed));
        let is_over = step.load.over_budget == Some(true);
        let load = step.load.per_day.map_or(count(step.load.items), amount);
        pen.right(&load, Table::LOAD, if is_over { theme.caution() } else { theme.text() });
        pen.skip(2).put(&mark.content, mark.style);
    }
}

impl View for TradeOff {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let Action::Move(Motion::Line(lines) | Motion::Wheel(lines)) = action else { return false };
        let steps = self.steps(cx.state.evaluation());
        let here = steps.iter().position(|step| step.setting == cx.state.setting()).unwrap_or(0);
        if let Some(step) = steps.get(here.saturating_add_signed(lines.signum())) {
            cx.run(Command::Set(step.setting));
        }
        true
    }

    fn refresh(&mut self, cx: &mut Context) {
        let evaluation = cx.state.evaluation();
        cx.derive(&mut self.best, Topic::Reviews, (evaluation.goals, Arc::as_ptr(&evaluation.evidence).addr()), || {
            let evidence = evaluation.evidence.clone();
            let floors = Floor::all(&evaluation.queue.scale);
            let goals = evaluation.goals;
            move || Ok(floors.into_iter().map(|floor| (floor, evidence.best_bar(floor, &goals))).collect())
        });
    }

    fn controls(&self, _: &DrawContext, screen: Rect) -> Controls {
        if screen.height >= 34 { Controls::Full } else { Controls::Compact }
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let levels = cx.evaluation.queue.scale.len() as u16;
        let has_floors = levels > 0 && self.best_bars().iter().any(|(_, bar)| bar.is_some());
        let has_days = cx.evaluation.calendar.as_ref().is_some_and(|calendar| calendar.dates().len() > 1);
        let needed = if obstacle(cx).is_some() { 4 } else { (self.steps(cx.evaluation).len() as u16 + 5).clamp(8, 20) };
        let spare = area.height.saturating_sub(needed);
        let lower = if spare >= 7 && (has_floors || has_days) { spare.min((levels + 5).max(16)) } else { 0 };
        let [upper, lower] = Layout::vertical([Constraint::Fill(1), Constraint::Length(lower)]).areas(area);
        self.draw_steps(screen, cx, upper);
        let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(lower);
        match (has_floors, has_days) {
            _ if lower.height == 0 => {}
            (true, true) if area.width >= 110 => {
                self.draw_floors(screen, cx, left);
                daily_load::draw(screen, cx, right);
            }
            (true, _) => self.draw_floors(screen, cx, lower),
            (false, _) => daily_load::draw(screen, cx, lower),
        }
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        [vec![footer::upright("step")], footer::tuning(cx)].concat()
    }
}
