//! What is said of a backlog: what its order rests on, what is left, and whether it is safe to stop.

use cutline_core::policy::stopping::{CONFIDENCE, Outlook, Progress, StopReason};
use cutline_score::backlog::Basis;

use super::format::{count, counted, percent};
use super::terms::Terms;

/// What the stopping test assumes, with its source.
pub const ASSUMPTION: &str = "This assumes that the order is no worse than random. The last items read are taken for \
    a sample of what was then unread, by the hypergeometric test of Callaghan and Müller-Hansen (2020), made \
    stricter because it is repeated after every read.";
pub const ASSUMPTION_IN_SHORT: &str = "This assumes that the order is no worse than random.";
pub const NO_SAMPLE: &str = "Labels that were got in this order are never taken for a random sample.";

fn number(items: usize) -> String {
    count(items as u64)
}

/// What the order of the unread items rests on.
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

/// Whether the reader may stop, in a few words.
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
            let needed = if outlook.reads_to_stop == outlook.progress.unread() {
                "As things stand, that takes reading all that are left.".to_owned()
            } else {
                let more = number(outlook.reads_to_stop);
                format!("That takes {more} more in a row that are {benign}; each {real} one changes the count.")
            };
            format!("The aim is to be {sure} sure that at {claim}.{run} {needed}")
        }
    }
}

/// How many real items may be among the unread. `None` when nothing is unread.
pub fn left(outlook: &Outlook, terms: Terms) -> Option<String> {
    let unread = outlook.progress.unread();
    if unread == 0 {
        return None;
    }
    let most = outlook.most_left;
    let guess = match outlook.likely_left {
        Some(likely) if most > 0 => format!(" If finds keep thinning out as they have, a guess is {}.", number(likely)),
        _ => String::new(),
    };
    let bound = match most {
        _ if most == unread => format!("any could be {}", terms.real),
        0 => format!("none is {}, {} sure", terms.real, percent(CONFIDENCE)),
        _ => format!("at most {} can be {}, {} sure", number(most), terms.real, percent(CONFIDENCE)),
    };
    Some(format!("Of the {} unread, {bound}.{guess}", number(unread)))
}

/// The labels that the stopping test leaves out, a sentence for each kind.
pub fn caveats(progress: &Progress, terms: Terms) -> Vec<String> {
    let mut caveats = Vec::new();
    if progress.given > 0 {
        let labels = counted(progress.given as u64, "label");
        let real = terms.real;
        caveats.push(format!(
            "The test leaves out {labels} given with the file or picked by hand, but counts the {real} as found."
        ));
    }
    if progress.unsure > 0 {
        let items = counted(progress.unsure as u64, "item");
        caveats.push(format!("A decision is still needed on {items} marked unsure."));
    }
    caveats
}
