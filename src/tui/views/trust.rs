//! The trust view: the certificate in full, a backtest, and whether the number means what it claims.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use crate::explain::format::{count, percent, rounded};
use crate::explain::sentences;
use crate::policy::{Backtest, Cut, Floor, ReliabilityBin};
use crate::queue::{Role, Truth};
use crate::state::{Derived, Lane, Topic};
use crate::tui::component::{Context, DrawContext, Hint, View};
use crate::tui::screen::Screen;
use crate::tui::text::{meter, wrapped};
use crate::tui::widgets::footer;

pub struct Trust {
    /// `None` when the queue spans less than two days.
    backtest: Derived<(), Option<Backtest>>,
}

impl Default for Trust {
    fn default() -> Trust {
        Trust { backtest: Derived::new("backtest", Lane::Newest) }
    }
}

impl View for Trust {
    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        cx.derive(&mut self.backtest, Topic::Reviews, (), || {
            let analysis = state.evaluation().analysis.clone();
            move || Ok(analysis.calendar.and_then(|calendar| Backtest::split(&analysis.queue, analysis.cut, &calendar)))
        });
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        draw(screen, cx, self, area);
    }

    fn hints(&self, _: &DrawContext) -> Vec<Hint> {
        footer::tuning()
    }
}

fn draw(screen: &mut Screen, cx: &DrawContext, trust: &Trust, area: Rect) {
    let (evaluation, theme) = (cx.evaluation, cx.theme);
    let [words, plot] = Layout::horizontal([Constraint::Fill(1); 2]).areas(area);
    let width = usize::from(words.width).saturating_sub(4);
    let certificate = evaluation.figures().certificate;
    let style = if certificate.certified() { theme.good() } else { theme.caution() };
    let mut lines = wrapped(&sentences::certificate_in_full(&certificate), width, style);
    lines.extend(wrapped(&sentences::assumptions(evaluation, &certificate).join(" "), width, theme.quiet()));
    let trial = backtest(cx, trust, width);
    if lines.len() + trial.len() + 11 <= area.height.into() {
        let method = format!(
            "The bound is Clopper-Pearson's at 5% ÷ {} for the choice of floor, so all certified settings hold together and you may drag among them.",
            evaluation.queue.scale.len().max(1)
        );
        lines.extend([vec![Line::default()], wrapped(&method, width, theme.quiet())].concat());
    }
    let [upper, lower] =
        Layout::vertical([Constraint::Length(lines.len() as u16 + 2), Constraint::Fill(1)]).areas(words);
    let inner = screen.panel(upper, "Certificate", "");
    screen.lines(inner, &lines);
    let inner = screen.panel(lower, "Backtest", "");
    screen.lines(inner, &trial);
    reliability(screen, cx, plot);
}

fn backtest(cx: &DrawContext, trust: &Trust, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    match trust.backtest.get() {
        Some(Some(_)) if cx.evaluation.index.total(Truth::Real) == 0 => {
            wrapped("It needs labelled incidents.", width, theme.quiet())
        }
        Some(Some(backtest)) => {
            let trial = backtest.trial(cx.setting().floor, cx.setting().bar, &cx.evaluation.goals);
            let (result, drift) = sentences::backtest(&trial, backtest.split);
            let drift = drift.map_or_else(
                || wrapped("✓ No sign of drift.", width, theme.good()),
                |drift| wrapped(&format!("⚠ {drift}"), width, theme.bad()),
            );
            [drift, wrapped(&result, width, theme.text())].concat()
        }
        Some(None) => wrapped(
            "It needs times that span two days or more; name their field with --map time=FIELD.",
            width,
            theme.quiet(),
        ),
        None => wrapped("Splitting the queue…", width, theme.quiet()),
    }
}

/// One line of the plot: a stretch of values, the share that it shows, what was claimed, and its items.
type Bin = (String, f64, Option<f64>, u64);

/// A confidence that a model supplies, such as a gap, is no claim about how often it is right.
fn claims_a_chance(cx: &DrawContext) -> bool {
    cx.evaluation.cut == Cut::Confidence && cx.evaluation.queue.roles.contains_key(&Role::Confidence)
}

fn bins(cx: &DrawContext) -> Vec<Bin> {
    let evaluation = cx.evaluation;
    if claims_a_chance(cx) {
        let bin = |bin: ReliabilityBin| (format!("{:.2}", bin.low), bin.right, Some(bin.claimed), bin.labelled);
        return evaluation.index.reliability().into_iter().map(bin).collect();
    }
    let mut edges = evaluation.axis.as_ref().map(|axis| axis.stops(11)).unwrap_or_default();
    edges.dedup();
    let bin = |(index, &low): (usize, &f64)| {
        let high = edges.get(index + 1).copied().unwrap_or(f64::MAX);
        let [real, benign, _] = evaluation.index.between(Floor::Off, low, high);
        (real + benign > 0).then(|| (low.to_string(), real as f64 / (real + benign) as f64, None, real + benign))
    };
    edges.iter().enumerate().filter_map(bin).collect()
}

fn reliability(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (evaluation, theme, bins) = (cx.evaluation, cx.theme, bins(cx));
    let is_confidence = claims_a_chance(cx);
    let (title, subtitle) = if is_confidence {
        ("Reliability", "of close verdicts".to_owned())
    } else {
        let words = &evaluation.words;
        (
            "Share real",
            format!("by {}", if evaluation.cut == Cut::Confidence { &words.confidence } else { &words.score }),
        )
    };
    let inner = screen.panel(area, title, &subtitle);
    if bins.is_empty() {
        return screen.message(inner, "It needs labelled items with a confidence or a score.");
    }
    let width = usize::from(inner.width);
    let mut lines = match evaluation.separation {
        Some(separation) if separation.runs_backwards() => wrapped(
            &format!("⚠ It seems to run the wrong way (AUC {:.2}). --invert turns a score round.", separation.auc),
            width,
            theme.bad(),
        ),
        Some(separation) => {
            let sample = if separation.sampled { ", on a sample" } else { "" };
            wrapped(
                &format!(
                    "AUC {:.2}{sample}: the chance that a real item looks riskier than a benign one.",
                    separation.auc
                ),
                width,
                theme.quiet(),
            )
        }
        None => Vec::new(),
    };
    if is_confidence {
        lines.extend(wrapped(
            "│ marks the claim; a bar that falls short of it is overconfident.",
            width,
            theme.quiet(),
        ));
    }
    let label = bins.iter().map(|bin| bin.0.len()).max().unwrap_or(0).max(4) + 1;
    let digits = bins.iter().map(|bin| count(bin.3).len()).max().unwrap_or(0).max(5) + 1;
    let length = width.saturating_sub(label + 7 + digits);
    let full = if is_confidence { 1.0 } else { bins.iter().map(|bin| bin.1).fold(1e-12, f64::max) };
    let mut header = screen.pen(inner, 0);
    header
        .left("from", label + length, theme.quiet())
        .right(if is_confidence { "right" } else { "real" }, 7, theme.quiet())
        .right("of", digits, theme.quiet());
    for (line, (from, share, claimed, items)) in bins.iter().enumerate() {
        let is_short = claimed.is_some_and(|claimed| *share < claimed - 0.05);
        let style = if is_short {
            theme.caution()
        } else if is_confidence {
            theme.benign()
        } else {
            theme.real()
        };
        let shown =
            if is_confidence || *share >= 0.01 { percent(*share) } else { format!("{}%", rounded(share * 100.0, 2)) };
        let mut pen = screen.pen(inner, line + 1);
        pen.left(from, label, theme.quiet()).left(&meter(share / full, length), length, style);
        pen.right(&shown, 7, theme.text()).right(&count(*items), digits, theme.quiet());
        if let Some(claimed) = claimed {
            pen.at(label + (claimed * length.saturating_sub(1) as f64).round() as usize).put("│", theme.strong());
        }
    }
    let used =
        (bins.len() as u16 + 1 + u16::from(bins.len() + lines.len() + 2 <= inner.height.into())).min(inner.height);
    screen.lines(Rect { y: inner.y + used, height: inner.height - used, ..inner }, &lines);
}
