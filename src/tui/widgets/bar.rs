//! The bar's slider, under histograms of the items that it can close.

use cutline_core::policy::{Bar, Cut, Outcome, Setting};
use cutline_core::queue::Truth;
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::capitalised;
use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Screen, Target};
use crate::stops::{bar_stops, stop_of};
use crate::text::upright;

/// What the bar is called, and what it does where it stands.
pub(crate) fn caption(cx: &DrawContext) -> (String, String) {
    let words = &cx.evaluation.words;
    let bar = cx.setting().bar;
    let name = match cx.evaluation.cut {
        Cut::Confidence => format!("{} bar", capitalised(&words.confidence)),
        Cut::Score | Cut::InvertedScore => format!("{} bar", capitalised(&words.score)),
        Cut::Verdict | Cut::Nothing => "Bar".to_owned(),
    };
    let effect = match (cx.evaluation.cut, bar) {
        (_, Bar::None) | (Cut::Nothing, _) if cx.evaluation.exceptions.close_more(cx.evaluation.cut, bar) => {
            "none: only exceptions close".to_owned()
        }
        (Cut::Nothing, _) => "nothing to cut".to_owned(),
        (_, Bar::None) => format!("none: nothing is {}", words.closed),
        (Cut::Confidence, _) => format!("{} at {bar} and above", words.closed),
        (Cut::Score, _) => format!("{} under {bar}", words.closed),
        (Cut::InvertedScore, _) => format!("{} over {bar}", words.closed),
        (Cut::Verdict, _) => "the verdict decides".to_owned(),
    };
    (name, effect)
}

/// Draws the bar's panel: the histograms, the track under them, its ticks, and the certified stretch.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (name, effect) = caption(cx);
    let fits = name.len() + effect.len() + 7 <= area.width.into();
    let inner = screen.panel(area, if fits { &name } else { "Bar" }, &effect);
    screen.target(Rect { height: 1, ..area }, Target::Button(Action::TypeBar));
    if cx.evaluation.axis.is_none() {
        return screen.message(inner, &nothing_to_cut(cx));
    }
    let label = cx.terms.real.len().max(cx.terms.benign.len()) as u16 + 1;
    let track = Rect { x: inner.x + label, width: inner.width.saturating_sub(label), ..inner };
    let stops = bar_stops(cx.evaluation, track.width.into());
    let tall = usize::from(inner.height).saturating_sub(2) / 2;
    let spare = usize::from(inner.height) % 2;
    draw_histograms(screen, cx, inner, label.into(), &stops, &series(cx, tall, spare));
    screen.target(track, Target::Track(columns(cx, &stops), Action::Set(cx.setting())));
    let slider_line = Rect { y: inner.y + (spare + 2 * tall) as u16, height: 1, ..track };
    slider(screen, cx, slider_line.intersection(inner));
    let ticks_line = Rect { y: slider_line.y + 1, ..slider_line };
    ticks(screen, cx, ticks_line.intersection(inner), &stops);
    let border_line = Rect { y: area.bottom().saturating_sub(1), ..slider_line };
    certified_stretch(screen, cx, border_line, &stops);
}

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
fn series(cx: &DrawContext, tall: usize, spare: usize) -> Vec<Series> {
    let index = &cx.evaluation.index;
    let benign =
        Series { name: cx.terms.benign, truth: Truth::Benign, open: Outcome::Noise, closed: Outcome::Cleared, tall };
    if index.total(Truth::Real) + index.total(Truth::Benign) == 0 {
        return vec![Series { name: "all", truth: Truth::Unlabelled, tall: 2 * tall + spare, ..benign }];
    }
    let real = Series {
        name: cx.terms.real,
        truth: Truth::Real,
        open: Outcome::Caught,
        closed: Outcome::Missed,
        tall: tall + spare,
    };
    vec![real, benign]
}

/// Draws the histograms one under another, each with its name in the first `label` columns.
fn draw_histograms(screen: &mut Screen, cx: &DrawContext, area: Rect, label: usize, stops: &[Bar], series: &[Series]) {
    let cut = cx.evaluation.cut;
    let limit = cut.limit(cx.setting().bar);
    let handle = stop_of(cut, stops, cx.setting().bar);
    let counts = histogram(cx, stops);
    let mut top = 0;
    for &Series { name, truth, open, closed, tall } in series {
        let peak = counts.iter().map(|column| column[truth as usize]).fold(0.0, f64::max);
        // A peak stops short of the row above it.
        let full = 1.0 - 0.375 / tall.max(1) as f64;
        for line in 0..tall {
            let mut pen = screen.pen(area, top + line);
            pen.left(if line + 1 == tall { name } else { "" }, label, cx.theme.text());
            for (column, counts) in counts.iter().enumerate() {
                // The square root keeps a tail in view beside a tall peak.
                let block = upright(full * (counts[truth as usize] / peak.max(1e-300)).sqrt(), line, tall);
                let closes = stops[column].value().is_some_and(|value| cut.risk(value) < limit);
                match block {
                    " " if column == handle => pen.put("│", cx.theme.accent()),
                    _ => pen.put(block, cx.theme.outcome(if closes { closed } else { open })),
                };
            }
        }
        top += tall;
    }
}

/// Says why the panel has no track, and which key would give it one.
fn nothing_to_cut(cx: &DrawContext) -> String {
    let key = cx.key(Action::Mapping);
    let remedy = match cx.evaluation.cut {
        _ if cx.evaluation.queue.is_empty() => return String::new(),
        Cut::Verdict => return format!("No confidence or score to cut. {key} gives a field that role."),
        _ if cx.evaluation.queue.confidence.is_some() => {
            format!("A confidence alone is not cut. If it means \"sure that this is real\", {key} makes it the score.")
        }
        _ => {
            format!("{} learns a score from labels, and {key} gives a field one of those roles.", cx.key(Action::Learn))
        }
    };
    format!("No verdict and no score. {remedy}")
}

/// What a press on each column does. A press on the handle keeps a typed bar that lies between two stops.
fn columns(cx: &DrawContext, stops: &[Bar]) -> Vec<Action> {
    let bar = cx.setting().bar;
    let handle = stop_of(cx.evaluation.cut, stops, bar);
    stops.iter().enumerate().map(|(column, &stop)| Action::SetBar(if column == handle { bar } else { stop })).collect()
}

/// The track alone: heavy where items close, with the handle and the pin.
pub(crate) fn slider(screen: &mut Screen, cx: &DrawContext, track: Rect) {
    let cut = cx.evaluation.cut;
    let theme = cx.theme;
    let stops = bar_stops(cx.evaluation, track.width.into());
    let handle = stop_of(cut, &stops, cx.setting().bar);
    let pin = cx.state.pinned().map(|pinned| stop_of(cut, &stops, pinned.bar));
    let mut pen = screen.pen(track, 0);
    for (column, stop) in stops.iter().enumerate() {
        let closes = cx.setting().bar != Bar::None && (column > handle) == cut.tightens_upward();
        match stop {
            _ if column == handle => pen.put("●", theme.accent().bold()),
            _ if Some(column) == pin => pen.put("◇", theme.text()),
            Bar::None => pen.put("·", theme.quiet()),
            Bar::At(_) if closes => pen.put("━", theme.accent()),
            Bar::At(_) => pen.put("─", theme.quiet()),
        };
    }
    pen.target(0, Target::Track(columns(cx, &stops), Action::Set(cx.setting())));
}

/// For each column, the items of each truth from its stop up to the next. On an even axis that is a
/// density, so that stops a little further apart do not look like more items.
fn histogram(cx: &DrawContext, stops: &[Bar]) -> Vec<[f64; 3]> {
    let evaluation = cx.evaluation;
    let values: Vec<f64> = stops.iter().filter_map(|stop| stop.value()).collect();
    let is_even = evaluation.axis.as_ref().is_some_and(|axis| !axis.is_stretched());
    let mut columns = vec![[0.0; 3]; stops.len()];
    for (column, stop) in columns.iter_mut().zip(stops) {
        let Some(low) = stop.value() else { continue };
        let high = values.iter().copied().find(|&next| next > low);
        // The last column is taken to be as wide as the column before it.
        let span = match high {
            Some(high) => Some(high - low),
            None => values.iter().rfind(|&&before| before < low).map(|before| low - before),
        };
        let counts = evaluation.index.between(evaluation.setting.floor, low, high.unwrap_or(f64::MAX));
        *column = counts.map(|count| count as f64 / span.filter(|_| is_even).unwrap_or(1.0));
    }
    columns
}

/// The roundest values that fit under the track without touching, and `none` at its end.
fn ticks(screen: &mut Screen, cx: &DrawContext, area: Rect, stops: &[Bar]) {
    let width = usize::from(area.width);
    let mut labels: Vec<(usize, String)> = stops.iter().map(Bar::to_string).enumerate().collect();
    labels.dedup_by(|later, first| later.1 == first.1);

    let first = stops.iter().position(|stop| *stop != Bar::None);
    labels.sort_by_key(|(column, text)| (stops[*column] != Bar::None, Some(*column) != first, roughness(text)));
    let mut taken: Vec<std::ops::Range<usize>> = Vec::new();
    let roundest = labels.iter().skip(2).map(|(_, text)| roughness(text)).nth(3).unwrap_or(usize::MAX).max(2);
    for (rank, (column, text)) in labels.iter().enumerate() {
        // The first two labels are `none` and the lowest value, which need not be round.
        if rank >= 2 && roughness(text) > roundest {
            continue;
        }
        let start = column.saturating_sub(text.len() / 2).min(width.saturating_sub(text.len()));
        let gap = if rank < 2 { 1 } else { 2 };
        if taken.iter().all(|other| start >= other.end + gap || start + text.len() + gap <= other.start) {
            screen.pen(area, 0).at(start).put(text, cx.theme.quiet());
            taken.push(start..start + text.len());
        }
    }
}

/// How far a number is from round. Powers of ten are the roundest, then fives, and then the number of digits counts.
fn roughness(number: &str) -> usize {
    match number.trim_matches(['0', '.', '-']) {
        "" | "1" => 0,
        digits => digits.replace('.', "").len() * 2 - usize::from(digits.ends_with('5')),
    }
}

/// Marks the certified bars on the panel's lower border, right under their part of the track.
fn certified_stretch(screen: &mut Screen, cx: &DrawContext, area: Rect, stops: &[Bar]) {
    let evaluation = cx.evaluation;
    if cx.state.loading().is_partial() || evaluation.best_bar(cx.setting().floor).is_none() {
        return;
    }
    let handle = stop_of(evaluation.cut, stops, cx.setting().bar);
    let mut certified = (0..stops.len()).filter(|&column| {
        let bar = if column == handle { cx.setting().bar } else { stops[column] };
        evaluation.certifies(Setting { bar, ..cx.setting() })
    });
    let Some(first) = certified.next() else { return };
    let last = certified.next_back().unwrap_or(first);
    let style = cx.theme.good();
    let span = last - first + 1;
    let long = format!(" {} ", dashboard::certified_within(evaluation.goals.max_miss));
    let label = if long.len() + 4 <= span { long } else { format!(" {} ", dashboard::CERTIFIED_BARS) };
    let mut pen = screen.pen(area, 0);
    pen.at(first).button(&"═".repeat(span), style, Action::BestBar);
    // The label stands inside the stretch if it fits, or else to its left, or else to its right.
    let start = if label.len() + 2 <= span {
        first + (span - label.len()) / 2
    } else if first >= label.len() {
        first - label.len()
    } else {
        last + 1
    };
    pen.at(start).button(&label, style, Action::BestBar);
}
