//! The headline figures in words. Each says what it was made from.

use cutline_core::policy::{Fitted, Goals, Headline};

use super::format::{count, counted, hours, percent};
use super::sample::{estimated_misses, estimated_rate};
use super::terms::Terms;

/// Such as `3 of 150 incidents (2%)`.
pub fn missed(headline: &Headline, terms: Terms) -> String {
    let incidents = headline.incidents;
    let known = format!("{} of {}", count(incidents.missed), counted(incidents.real, terms.incident));
    let unlabelled = counted(headline.unlabelled_closures(), "closure");
    let figure = match &headline.estimate {
        Some(estimate) => format!(
            "{} of {}s, which is {} real closures: an estimate from {} real in a random sample of {}",
            estimated_rate(estimate),
            terms.incident,
            estimated_misses(estimate),
            count(estimate.found),
            count(estimate.checked)
        ),
        None if headline.unlabelled_closures() > 0 => format!("at least {known}; there is no label on {unlabelled}"),
        None if incidents.real == 0 => known,
        None => format!("{known} ({})", percent(incidents.missed as f64 / incidents.real as f64)),
    };
    figure + &basis(headline)
}

/// Such as `54 analyst hours (324 cleared × 10 minutes)`.
pub fn saved(headline: &Headline, goals: &Goals) -> String {
    let about = if headline.estimate.is_some() { "about " } else { "" };
    let sum = format!("{about}{} cleared × {} minutes", count(headline.cleared), goals.minutes);
    format!("{about}{} analyst hours ({sum}){}", hours(headline.minutes_saved), basis(headline))
}

/// A clause that ends a figure and says which items it counts. Empty when the rule was fitted to no item.
pub fn basis(headline: &Headline) -> String {
    match headline.fitted {
        Fitted::None => String::new(),
        Fitted::LeftOut(_) => {
            format!(", on the {} that the rule was not fitted to", counted(headline.counts.total(), "item"))
        }
        Fitted::All => ", on items that the rule was fitted to, which flatters it".to_owned(),
    }
}

/// Wordings for a line under the matrix, longest first. Empty when the matrix tells the truth as it stands.
pub fn beside_the_matrix(headline: &Headline) -> Vec<String> {
    let known = format!("{} of {} missed", count(headline.incidents.missed), count(headline.incidents.real));
    match (&headline.estimate, headline.fitted) {
        (Some(estimate), _) => vec![
            format!("by the sample, {} is missed", estimated_rate(estimate)),
            format!("{} missed", estimated_rate(estimate)),
        ],
        (None, Fitted::LeftOut(_)) => vec![
            format!("on items it was not fitted to: {known}, {} hours saved", hours(headline.minutes_saved)),
            format!("on items it was not fitted to: {known}"),
            format!("unseen: {known}"),
        ],
        (None, _) => Vec::new(),
    }
}
