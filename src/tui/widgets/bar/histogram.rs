//! The histograms over the bar's track. They are in the colours of the four boxes, and so must agree with them.

use cutline_core::policy::{Bar, Cut, Outcome};
use cutline_core::queue::Truth;
use cutline_engine::dataset::Evaluation;
use ratatui::layout::Rect;

use crate::component::DrawContext;
use crate::screen::Screen;
use crate::stops::stop_of;
use crate::text::upright;

/// One histogram over the track.
struct Series {
    name: &'static str,
    truth: Truth,
    /// The boxes of the matrix that its items fall in when they stay open and when they close, for their colours.
    open: Outcome,
    closed: Outcome,
    /// Its height in lines.
    tall: usize,
}

/// A histogram of the real items and one of the benign, or without labels a single histogram of all items.
fn series(cx: &DrawContext, lines: usize) -> Vec<Series> {
    let index = &cx.evaluation.index;
    let tall = lines / 2;
    let benign =
        Series { name: cx.terms.benign, truth: Truth::Benign, open: Outcome::Noise, closed: Outcome::Cleared, tall };
    if index.total(Truth::Real) + index.total(Truth::Benign) == 0 {
        return vec![Series { name: "all", truth: Truth::Unlabelled, tall: lines, ..benign }];
    }
    let tall = lines - tall;
    vec![
        Series { name: cx.terms.real, truth: Truth::Real, open: Outcome::Caught, closed: Outcome::Missed, tall },
        benign,
    ]
}

/// Draws the histograms one under another, each with its name in the first `label` columns.
pub(super) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, label: usize, stops: &[Bar]) {
    let track = Track::of(cx.evaluation, stops);
    let mut top = 0;
    for Series { name, truth, open, closed, tall } in series(cx, area.height.into()) {
        let heights = track.heights(truth);
        let peak = heights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        // A peak stops short of the row above it.
        let full = 1.0 - 0.375 / tall.max(1) as f64;
        for line in 0..tall {
            let mut pen = screen.pen(area, top + line);
            pen.left(if line + 1 == tall { name } else { "" }, label, cx.theme.text());
            for (column, height) in heights.iter().enumerate() {
                // The square root keeps a tail in view beside a tall peak.
                match upright(full * (height / peak).sqrt(), line, tall) {
                    " " if column == track.handle => pen.put("│", cx.theme.accent()),
                    block => pen.put(block, cx.theme.outcome(if track.closes(column) { closed } else { open })),
                };
            }
        }
        top += tall;
    }
}

/// The columns of the track, parted at the handle into those that close and those that stay open.
struct Track<'a> {
    evaluation: &'a Evaluation,
    stops: &'a [Bar],
    bins: Vec<Option<Bin>>,
    handle: usize,
    /// The first column to the right of the parting.
    parting: usize,
}

/// The items from a stop up to the next, by truth.
struct Bin {
    all: [u64; 3],
    closed: [u64; 3],
    /// The width that the counts are spread over. It is 1 on a stretched axis.
    span: f64,
}

impl<'a> Track<'a> {
    fn of(evaluation: &'a Evaluation, stops: &'a [Bar]) -> Track<'a> {
        let handle = stop_of(evaluation.cut, stops, evaluation.setting.bar);
        // A score on the bar stays open and a confidence on it closes, and either is in the handle's column.
        let is_before = evaluation.cut == Cut::InvertedScore && evaluation.setting.bar != Bar::None;
        let bins = (0..stops.len()).map(|column| Bin::of(evaluation, stops, column)).collect();
        Track { evaluation, stops, bins, handle, parting: handle + usize::from(is_before) }
    }

    fn closes(&self, column: usize) -> bool {
        (column >= self.parting) == self.evaluation.cut.tightens_upward()
    }

    /// The height of each column. A bar between two stops parts one bin, and the part that is on the wrong side of the
    /// handle moves across it. What only an exception closes stands at the closing end.
    fn heights(&self, truth: Truth) -> Vec<f64> {
        let Evaluation { analysis, setting, .. } = self.evaluation;
        let last = self.stops.len().saturating_sub(1);
        let mut heights = vec![0.0; self.stops.len()];
        let mut not_shown = analysis.index.closed(truth, setting.floor, analysis.cut.limit(setting.bar));
        let mut span = 1.0;
        for (column, bin) in self.bins.iter().enumerate() {
            let Some(bin) = bin else { continue };
            let closed = bin.closed[truth as usize];
            let open = bin.all[truth as usize].saturating_sub(closed);
            let (own, strays) = if self.closes(column) { (closed, open) } else { (open, closed) };
            span = bin.span;
            heights[column] += own as f64 / span;
            // Neighbouring columns can share a stop, and so a bin, whose items count once.
            if column > 0 && self.stops[column - 1] == self.stops[column] {
                continue;
            }
            not_shown = not_shown.saturating_sub(closed);
            let across = if column < self.parting { Some(self.parting) } else { self.parting.checked_sub(1) };
            if let Some(height) = across.and_then(|across| heights.get_mut(across)) {
                *height += strays as f64 / span;
            }
        }
        let end = if analysis.cut.tightens_upward() { last } else { 0 };
        if let Some(height) = heights.get_mut(end).filter(|_| self.closes(end)) {
            *height += not_shown as f64 / span;
        }
        heights
    }
}

impl Bin {
    /// The bin of a column, unless the column stands for no bar. On an even axis a bin is a density, so that stops a
    /// little further apart do not look like more items.
    fn of(evaluation: &Evaluation, stops: &[Bar], column: usize) -> Option<Bin> {
        let Evaluation { analysis, setting, .. } = evaluation;
        let low = stops[column].value()?;
        let high = stops[column..].iter().filter_map(|stop| stop.value()).find(|&next| next > low);
        // The last column is taken to be as wide as the column before it.
        let before = stops[..column].iter().filter_map(|stop| stop.value()).rfind(|&before| before < low);
        let width = high.map(|high| high - low).or(before.map(|before| low - before));
        let is_even = analysis.axis.as_ref().is_some_and(|axis| !axis.is_stretched());

        let high = high.unwrap_or(f64::MAX);
        let all = analysis.index.between(setting.floor, low, high);
        let closing = match (analysis.cut, setting.bar) {
            (_, Bar::None) => low..low,
            (Cut::Score, Bar::At(bar)) => low..high.min(bar),
            (Cut::InvertedScore, Bar::At(bar)) => low.max(bar.next_up())..high,
            (_, Bar::At(bar)) => low.max(bar)..high,
        };
        // Only the bin that the bar lies in takes a second look-up.
        let closed = if closing.is_empty() {
            [0; 3]
        } else if closing == (low..high) {
            all
        } else {
            analysis.index.between(setting.floor, closing.start, closing.end)
        };
        Some(Bin { all, closed, span: width.filter(|_| is_even).unwrap_or(1.0) })
    }
}
