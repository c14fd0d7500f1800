//! The bar's slider, under histograms of the items that it can close.

mod histogram;

use cutline_core::policy::{Bar, Cut, Setting};
use cutline_core::sorting::Ordered;
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::capitalised;
use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Screen, Target};
use crate::stops::{bar_stops, stop_of};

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
    let room = usize::from(area.width).saturating_sub(effect.len() + 7);
    // The number comes first, so a long one takes the place of the name.
    let name = [name.as_str(), "Bar"].into_iter().find(|name| name.len() <= room).unwrap_or_default();
    let inner = screen.panel(area, name, &effect);
    screen.target(Rect { height: 1, ..area }, Target::Button(Action::TypeBar));
    if cx.evaluation.axis.is_none() {
        return screen.message(inner, &nothing_to_cut(cx));
    }
    let label = cx.terms.real.len().max(cx.terms.benign.len()) as u16 + 1;
    let track = Rect { x: inner.x + label, width: inner.width.saturating_sub(label), ..inner };
    let stops = bar_stops(cx.evaluation, track.width.into());
    let tall = inner.height.saturating_sub(2);
    histogram::draw(screen, cx, Rect { height: tall, ..inner }, label.into(), &stops);
    screen.target(track, Target::Track(columns(cx, &stops), Action::Set(cx.setting())));
    let slider_line = Rect { y: inner.y + tall, height: 1, ..track };
    slider(screen, cx, slider_line.intersection(inner));
    let ticks_line = Rect { y: slider_line.y + 1, ..slider_line };
    ticks(screen, cx, ticks_line.intersection(inner), &stops);
    let border_line = Rect { y: area.bottom().saturating_sub(1), ..slider_line };
    certified_stretch(screen, cx, border_line, &stops);
}

/// Says why the panel has no track, and which key would give it one.
fn nothing_to_cut(cx: &DrawContext) -> String {
    let key = cx.key(Action::Mapping);
    let remedy = match cx.evaluation.cut {
        _ if cx.evaluation.queue.is_empty() => return String::new(),
        Cut::Verdict => {
            return format!("The verdict alone decides. If a field says how sure it is, name it with {key}");
        }
        _ if cx.evaluation.queue.confidence.is_some() => {
            format!("If the confidence means \"sure that this is real\", make it the score with {key}")
        }
        _ => {
            format!(
                "Learn a score from labels with {}, or name the field that holds one with {key}",
                cx.key(Action::Learn)
            )
        }
    };
    format!("Nothing can close without a verdict or a score. {remedy}")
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

/// The roundest values that fit under the track without touching, and `none` at its end.
fn ticks(screen: &mut Screen, cx: &DrawContext, area: Rect, stops: &[Bar]) {
    let width = usize::from(area.width);
    let mut labels: Vec<(usize, String)> = stops.iter().map(Bar::to_string).enumerate().collect();
    labels.dedup_by(|later, first| later.1 == first.1);

    let first = stops.iter().position(|stop| *stop != Bar::None);
    labels.order_by_key(|(column, text)| (stops[*column] != Bar::None, Some(*column) != first, roughness(text)));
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
    // The label stands inside the stretch if it fits, or else to its left, or else to its right, and is never cut.
    let start = if label.len() + 2 <= span {
        first + (span - label.len()) / 2
    } else if first >= label.len() {
        first - label.len()
    } else {
        (last + 1).min(usize::from(area.width).saturating_sub(label.len()))
    };
    pen.at(start).button(&label, style, Action::BestBar);
}
