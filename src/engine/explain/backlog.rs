//! What is said of a backlog: what its order rests on, what is left, and whether it is safe to stop.

use cutline_core::policy::stopping::{CONFIDENCE, Outlook, Progress, StopReason};
use cutline_score::backlog::Basis;

use super::format::{count, counted, percent};
use super::terms::Terms;

pub const ASSUMPTION: &str = "This assumes that the order is no worse than random. The last items read are taken for \
    a sample of what was then unread, by the hypergeometric test of Callaghan and Müller-Hansen (2020), made \
    stricter because it is repeated after every read.";
pub const ASSUMPTION_IN_SHORT: &str = "This assumes that the order is no worse than random.";
pub const NO_SAMPLE: &str = "Labels that were got in this order are never taken for a random sample.";

fn number(items: usize) -> String {
    count(items as u64)
}

pub fn basis(basis: &Basis, Terms { real, benign, .. }: Terms) -> String {
    let first = match basis {
        Basis::Model { real: reals, benign: benigns } => {
            return format!("The order has learned from {} {real} and {} {benign}.", number(*reals), number(*benigns));
        }
        Basis::Score => "By score",
        Basis::Words { matches: 0 } => "None has your words, so at random",
        Basis::Words { .. } => "By your words",
        Basis::Random => "At random",
    };
    format!("{first} until one is marked {real} and one {benign}.")
}

pub fn headline(outlook: &Outlook) -> &'static str {
    match outlook.stop {
        Some(StopReason::TargetReached) => "Safe to stop",
        Some(StopReason::AllRead) => "Everything has been read",
        None => "Not yet safe to stop",
    }
}

/// The grounds for the headline.
pub fn verdict(outlook: &Outlook, Terms { items, real, benign, .. }: Terms) -> String {
    let claim = format!("least {} of the {real} {items} have been found", percent(1.0 - outlook.max_miss));
    let run = match outlook.progress.benign_run() {
        0 => String::new(),
        1 => format!(" The last one offered was {benign}."),
        run => format!(" The last {} offered were {benign}.", number(run)),
    };
    let sure = percent(CONFIDENCE);
    match outlook.stop {
        Some(StopReason::AllRead) => "Nothing is left to miss.".to_owned(),
        Some(StopReason::TargetReached) => format!("At {claim}, {sure} sure.{run}"),
        None => {
            let needed = match number(outlook.reads_to_stop) {
                _ if outlook.reads_to_stop == outlook.progress.unread() => {
                    "As things stand, that takes reading all that are left.".to_owned()
                }
                more => {
                    format!("That takes {more} more in a row that are {benign}; each {real} one changes the count.")
                }
            };
            format!("The aim is to be {sure} sure that at {claim}.{run} {needed}")
        }
    }
}

/// `None` when nothing is unread.
pub fn left(outlook: &Outlook, terms: Terms) -> Option<String> {
    let unread = outlook.progress.unread();
    let most = outlook.most_left;
    let guess = outlook
        .likely_left
        .filter(|_| most > 0)
        .map(|likely| format!(" If finds keep thinning out as they have, a guess is {}.", number(likely)));
    let bound = match most {
        _ if most == unread => format!("any could be {}", terms.real),
        0 => format!("none is {}, {} sure", terms.real, percent(CONFIDENCE)),
        _ => format!("at most {} can be {}, {} sure", number(most), terms.real, percent(CONFIDENCE)),
    };
    (unread > 0).then(|| format!("Of the {} unread, {bound}.{}", number(unread), guess.unwrap_or_default()))
}

/// What the test does not rest on.
pub fn caveats(progress: &Progress, terms: Terms) -> Vec<String> {
    let given = (progress.given > 0).then(|| {
        let labels = counted(progress.given as u64, "label");
        format!(
            "The test leaves out {labels} given with the file or picked by hand, but counts the {} as found.",
            terms.real
        )
    });
    let unsure = (progress.unsure > 0)
        .then(|| format!("A decision is still needed on {} marked unsure.", counted(progress.unsure as u64, "item")));
    given.into_iter().chain(unsure).collect()
}
