//! The bar's slider, under histograms of the items that it can close.

use cutline_core::policy::{Bar, Cut, Outcome, Setting};
use cutline_core::queue::Truth;
use cutline_engine::explain::format::{capitalised, percent};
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
    let handle = stop_of(cx.evaluation.cut, &stops, cx.setting().bar);
    let counts = histogram(cx, &stops);
    let labelled = cx.evaluation.index.total(Truth::Real) + cx.evaluation.index.total(Truth::Benign) > 0;
    let series = match labelled {
        true => vec![
            (cx.terms.real, Truth::Real, [Outcome::Caught, Outcome::Missed], tall + spare),
            (cx.terms.benign, Truth::Benign, [Outcome::Noise, Outcome::Cleared], tall),
        ],
        false => vec![("all", Truth::Unlabelled, [Outcome::Noise, Outcome::Cleared], 2 * tall + spare)],
    };
    let cut = cx.evaluation.cut;
    let limit = cx.evaluation.cut.limit(cx.setting().bar);
    for (order, (name, truth, outcomes, tall)) in series.into_iter().enumerate() {
        let peak = counts.iter().map(|column| column[truth as usize]).fold(0.0, f64::max);
        // A peak stops short of the row above it.
        let full = 1.0 - 0.375 / tall.max(1) as f64;
        for line in 0..tall {
            let mut pen = screen.pen(inner, order * (tall + spare) + line);
            pen.left(if line + 1 == tall { name } else { "" }, label.into(), cx.theme.text());
            for (column, counts) in counts.iter().enumerate() {
                // The square root keeps a tail in view beside a tall peak.
                let block = upright(full * (counts[truth as usize] / peak.max(1e-300)).sqrt(), line, tall);
                // Each stretch has the colour of the box that its items fall in.
                let closes = stops[column].value().is_some_and(|value| cut.risk(value) < limit);
                match block {
                    " " if column == handle => pen.put("│", cx.theme.accent()),
                    _ => pen.put(block, cx.theme.outcome(outcomes[usize::from(closes)])),
                };
            }
        }
    }
    screen.target(track, Target::Track(columns(cx, &stops), Action::Set(cx.setting())));
    slider(screen, cx, Rect { y: inner.y + (spare + 2 * tall) as u16, height: 1, ..track }.intersection(inner));
    ticks(
        screen,
        cx,
        Rect { y: inner.y + (spare + 2 * tall) as u16 + 1, height: 1, ..track }.intersection(inner),
        &stops,
    );
    certified_stretch(screen, cx, Rect { y: area.bottom().saturating_sub(1), height: 1, ..track }, &stops);
}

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

/// A press on the handle keeps a typed bar that lies between two stops.
fn columns(cx: &DrawContext, stops: &[Bar]) -> Vec<Action> {
    let handle = stop_of(cx.evaluation.cut, stops, cx.setting().bar);
    let column = |(index, &stop): (usize, &Bar)| Action::SetBar(if index == handle { cx.setting().bar } else { stop });
    stops.iter().enumerate().map(column).collect()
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
        match () {
            () if column == handle => pen.put("●", theme.accent().bold()),
            () if Some(column) == pin => pen.put("◇", theme.text()),
            () if *stop == Bar::None => pen.put("·", theme.quiet()),
            () if closes => pen.put("━", theme.accent()),
            () => pen.put("─", theme.quiet()),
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
    let column = |stop: &Bar| {
        let Some(low) = stop.value() else { return [0.0; 3] };
        let high = values.iter().copied().find(|&next| next > low);
        let span = high
            .map(|high| high - low)
            .or_else(|| values.iter().rfind(|&&before| before < low).map(|before| low - before));
        let counts = evaluation.index.between(evaluation.setting.floor, low, high.unwrap_or(f64::MAX));
        counts.map(|count| count as f64 / span.filter(|_| is_even).unwrap_or(1.0))
    };
    stops.iter().map(column).collect()
}

/// The roundest values that fit under the track without touching, and `none` at its end.
fn ticks(screen: &mut Screen, cx: &DrawContext, area: Rect, stops: &[Bar]) {
    let width = usize::from(area.width);
    let mut labels: Vec<(usize, String)> = stops.iter().map(Bar::to_string).enumerate().collect();
    labels.dedup_by(|later, first| later.1 == first.1);
    // Powers of ten are the roundest, then fives, then by the number of digits.
    let digits = |text: &str| match text.trim_matches(['0', '.', '-']) {
        "" | "1" => 0,
        digits => digits.replace('.', "").len() * 2 - usize::from(digits.ends_with('5')),
    };
    let first = stops.iter().position(|stop| *stop != Bar::None);
    labels.sort_by_key(|(column, text)| (text != "none", Some(*column) != first, digits(text)));
    let mut taken: Vec<std::ops::Range<usize>> = Vec::new();
    let roundest = labels.iter().skip(2).map(|(_, text)| digits(text)).nth(3).unwrap_or(usize::MAX).max(2);
    for (rank, (column, text)) in
        labels.iter().enumerate().filter(|(rank, (_, text))| *rank < 2 || digits(text) <= roundest)
    {
        let start = column.saturating_sub(text.len() / 2).min(width.saturating_sub(text.len()));
        let gap = if rank < 2 { 1 } else { 2 };
        if taken.iter().all(|other| start >= other.end + gap || start + text.len() + gap <= other.start) {
            screen.pen(area, 0).at(start).put(text, cx.theme.quiet());
            taken.push(start..start + text.len());
        }
    }
}

/// Marks the certified bars on the panel's lower border, right under their part of the track.
fn certified_stretch(screen: &mut Screen, cx: &DrawContext, area: Rect, stops: &[Bar]) {
    let evaluation = cx.evaluation;
    if cx.state.loading().is_partial() || evaluation.best_bar(cx.setting().floor).is_none() {
        return;
    }
    let handle = stop_of(evaluation.cut, stops, cx.setting().bar);
    let certified = |column: &usize| {
        let bar = if *column == handle { cx.setting().bar } else { stops[*column] };
        evaluation.certifies(Setting { bar, ..cx.setting() })
    };
    let Some((first, last)) = (0..stops.len()).find(certified).zip((0..stops.len()).rfind(certified)) else { return };
    let style = cx.theme.good();
    let span = last - first + 1;
    let long = format!(" certified within {} ", percent(evaluation.goals.max_miss));
    let label = if long.len() + 4 <= span { long.as_str() } else { " certified bars " };
    let mut pen = screen.pen(area, 0);
    pen.at(first).button(&"═".repeat(span), style, Action::BestBar);
    let start = match () {
        () if label.len() + 2 <= span => first + (span - label.len()) / 2,
        () if first >= label.len() => first - label.len(),
        () => last + 1,
    };
    pen.at(start).button(label, style, Action::BestBar);
}
