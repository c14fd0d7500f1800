//! Whether the number under the bar means anything: how its items turned out, stretch by stretch.

use cutline_core::policy::{Cut, Floor, ReliabilityBin};
use cutline_core::queue::Role;
use cutline_engine::explain::decision::number_name;
use cutline_engine::explain::format::{count, percent, rounded};
use ratatui::layout::Rect;

use crate::component::DrawContext;
use crate::screen::Screen;
use crate::text::meter;

/// The labelled items in one stretch of the number.
struct Bin {
    from: String,
    /// How often "close" was right, for a confidence. For a score, the share of the items that are real.
    share: f64,
    /// What a confidence said that the share would be.
    claimed: Option<f64>,
    items: u64,
}

impl Bin {
    /// Joins neighbouring stretches of confidence, each weighted by its labelled items.
    fn joining(bins: &[ReliabilityBin]) -> Bin {
        let items: u64 = bins.iter().map(|bin| bin.labelled).sum();
        let right: f64 = bins.iter().map(|bin| bin.right * bin.labelled as f64).sum();
        let claimed: f64 = bins.iter().map(|bin| bin.claimed * bin.labelled as f64).sum();
        Bin {
            from: format!("{:.2}", bins[0].low),
            share: right / items as f64,
            claimed: Some(claimed / items as f64),
            items,
        }
    }

    /// Whether the triager was right more than five points less often than it claimed.
    fn overclaims(&self) -> bool {
        self.claimed.is_some_and(|claimed| self.share < claimed - 0.05)
    }
}

/// A confidence that a model supplies, such as a gap, is no claim about how often it is right.
fn claims_a_chance(cx: &DrawContext) -> bool {
    cx.evaluation.cut == Cut::Confidence && cx.evaluation.queue.roles.contains_key(&Role::Confidence)
}

/// At most `most` bins, with neighbours joined when there are more.
fn bins(cx: &DrawContext, most: usize) -> Vec<Bin> {
    let evaluation = cx.evaluation;
    if claims_a_chance(cx) {
        let all = evaluation.index.reliability();
        return all.chunks(all.len().div_ceil(most).max(1)).map(Bin::joining).collect();
    }
    let mut edges = evaluation.axis.as_ref().map(|axis| axis.stops(most.min(10) + 1)).unwrap_or_default();
    edges.pop();
    edges.dedup();
    let mut bins = Vec::new();
    for (index, &low) in edges.iter().enumerate() {
        let high = edges.get(index + 1).copied().unwrap_or(f64::MAX);
        let [real, benign, _] = evaluation.index.between(Floor::Off, low, high);
        let items = real + benign;
        if items > 0 {
            bins.push(Bin { from: low.to_string(), share: real as f64 / items as f64, claimed: None, items });
        }
    }
    bins
}

/// The lines that the panel wants. Zero when there are too few bins to compare.
pub(crate) fn height(cx: &DrawContext) -> u16 {
    let bins = bins(cx, 20).len() as u16;
    if bins > 1 { bins + 3 + u16::from(claims_a_chance(cx)) } else { 0 }
}

/// Draws a meter for each bin. For a confidence, a mark on the meter shows what the triager claimed.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let number = number_name(cx.evaluation);
    let is_chance = claims_a_chance(cx);
    let inner = if is_chance {
        screen.panel(area, "Is the triager as sure as it says?", "│ marks its claim")
    } else {
        screen.panel(area, &format!("Where are the {} ones?", cx.terms.real), &format!("by {number}"))
    };
    let first = usize::from(is_chance);
    let bins = bins(cx, usize::from(inner.height).saturating_sub(first + 1).max(1));
    if is_chance {
        let answer = match bins.iter().rfind(|bin| bin.overclaims()) {
            Some(bin) => format!("No: from {} it is right only {} of the time.", bin.from, percent(bin.share)),
            None => "Yes: it never falls more than 5 points short of its claim.".to_owned(),
        };
        screen.pen(inner, 0).put(&answer, theme.strong());
    }
    let label = bins.iter().map(|bin| bin.from.len()).max().unwrap_or(0).max(4) + 2;
    let digits = bins.iter().map(|bin| count(bin.items).len()).max().unwrap_or(0).max(8) + 2;
    let length = usize::from(inner.width).saturating_sub(label + 8 + digits);
    let full = if is_chance { 1.0 } else { bins.iter().map(|bin| bin.share).fold(1e-12, f64::max) };
    let measure = if is_chance {
        "how often \"close\" was right".to_owned()
    } else {
        format!("the share that is {}", cx.terms.real)
    };
    let mut header = screen.pen(inner, first);
    header.left("from", label, theme.quiet()).left(&measure, length + 8, theme.quiet());
    header.right("labelled", digits, theme.quiet());
    for (line, bin @ Bin { from, share, claimed, items }) in bins.iter().enumerate() {
        let style = match claimed {
            Some(_) if bin.overclaims() => theme.caution(),
            Some(_) => theme.benign(),
            None => theme.real(),
        };
        let shown = if *share >= 0.01 { percent(*share) } else { format!("{}%", rounded(share * 100.0, 2)) };
        let mut pen = screen.pen(inner, first + line + 1);
        pen.left(from, label, theme.quiet()).left(&meter(share / full, length), length, style);
        pen.right(&shown, 8, theme.text()).right(&count(*items), digits, theme.quiet());
        if let Some(claimed) = claimed {
            pen.at(label + (claimed * length.saturating_sub(1) as f64).round() as usize).put("│", theme.strong());
        }
    }
}
