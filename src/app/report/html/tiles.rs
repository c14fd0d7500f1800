//! The four figures at the top of the report. They come from the headline, which leaves out the items
//! that the rule was fitted to.

use cutline_core::policy::{Figures, Fitted, Headline};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{amount, count, counted, hours, percent, rounded};
use cutline_engine::explain::reports::NEEDS_OTHER_ITEMS;
use cutline_engine::explain::terms::Terms;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Tile {
    name: String,
    figure: String,
    /// What the figure was made from, or why there is none.
    basis: String,
}

impl Tile {
    fn unknown(name: String, why: &str) -> Tile {
        Tile { name, figure: "–".to_owned(), basis: why.to_owned() }
    }
}

pub(crate) fn all(evaluation: &Evaluation, figures: &Figures, headline: &Headline) -> [Tile; 4] {
    [
        closed(evaluation, headline),
        saved(evaluation, headline),
        missed(Terms::of(evaluation), headline),
        to_read(evaluation, figures, headline),
    ]
}

fn closed(evaluation: &Evaluation, headline: &Headline) -> Tile {
    let name = evaluation.words.closed.clone();
    let counts = &headline.counts;
    if counts.total() == 0 {
        return Tile::unknown(name, "there are no items");
    }
    let figure = percent(counts.closed() as f64 / counts.total() as f64);
    Tile { name, figure, basis: format!("{} of {}", count(counts.closed()), counted(counts.total(), "item")) }
}

fn saved(evaluation: &Evaluation, headline: &Headline) -> Tile {
    let name = "analyst hours saved".to_owned();
    if headline.counts.labelled() == 0 {
        return Tile::unknown(name, "needs labels");
    }
    if headline.fitted == Fitted::All {
        return Tile::unknown(name, NEEDS_OTHER_ITEMS);
    }
    let hedge = match headline.estimate {
        Some(_) => "about ",
        None if headline.unlabelled_closures() > 0 => "≥ ",
        None => "",
    };
    let basis = format!("{hedge}{} × {} minutes", count(headline.cleared), rounded(evaluation.goals.minutes, 3));
    Tile { name, figure: format!("{hedge}{}", hours(headline.minutes_saved)), basis }
}

fn missed(terms: Terms, headline: &Headline) -> Tile {
    let name = format!("{}s missed", terms.incident);
    if headline.fitted == Fitted::All {
        return Tile::unknown(name, NEEDS_OTHER_ITEMS);
    }
    if let Some(estimate) = &headline.estimate {
        let rate = estimate.miss_rate;
        let basis = format!("{} to {}, with 95% confidence", percent(rate.low), percent(rate.high));
        return Tile { name, figure: format!("about {}", percent(rate.middle)), basis };
    }
    let incidents = headline.incidents;
    if incidents.real == 0 {
        return Tile::unknown(name, "no item is labelled real");
    }
    if headline.unlabelled_closures() > 0 {
        let unlabelled = counted(headline.unlabelled_closures(), "closure");
        let basis = format!("of {}; no label on {unlabelled}", count(incidents.real));
        return Tile { name, figure: format!("≥ {}", count(incidents.missed)), basis };
    }
    let share = percent(incidents.missed as f64 / incidents.real as f64);
    Tile { name, figure: count(incidents.missed), basis: format!("of {} ({share})", count(incidents.real)) }
}

/// The load of a day is known only for the whole queue, so it is not given when some items are left out.
fn to_read(evaluation: &Evaluation, figures: &Figures, headline: &Headline) -> Tile {
    let is_whole = !matches!(headline.fitted, Fitted::LeftOut(_));
    let Some(per_day) = figures.load.per_day.filter(|_| is_whole) else {
        let basis = format!("of {}", counted(headline.counts.total(), "item"));
        return Tile { name: "to read".to_owned(), figure: count(headline.counts.escalated()), basis };
    };
    let budget = evaluation.goals.budget.map_or("no budget".to_owned(), |budget| format!("budget {}", amount(budget)));
    let peak = figures.load.peak_day.map(|peak| format!(", peak {}", count(peak))).unwrap_or_default();
    Tile { name: "to read a day".to_owned(), figure: amount(per_day), basis: budget + &peak }
}
