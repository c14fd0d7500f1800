//! Reviews and reopens closures from the command line, by id or by a search.

use cutline_core::queue::identity::Identity;
use cutline_engine::explain::format::counted;
use cutline_engine::store::{Action, ChosenBy, Closure, Judgement, ReviewIndex, Search, Stamp, Store};
use eyre::{Result, ensure};
use foldhash::HashSet;

use super::listing::Listing;
use crate::cli::{Answer, console};

/// Every id is looked up before anything is written, so that a mistyped one changes nothing.
pub fn by_id<'a>(
    mut store: Store,
    asked: impl Iterator<Item = (Action, &'a Vec<String>)>,
    reviews: &ReviewIndex,
    note: Option<&str>,
    stamp: &Stamp,
) -> Result<Answer> {
    let mut items = Vec::new();
    let mut taken = HashSet::default();
    let mut said = Vec::new();
    for (action, ids) in asked.filter(|(_, ids)| !ids.is_empty()) {
        let before = items.len();
        let mut noun = "closure";
        for id in ids {
            let search = Search { ids: vec![id.clone()], ..Search::default() };
            let (closures, _) = store.newest_closures(&search, reviews, usize::MAX)?;
            if closures.is_empty()
                && action != Action::Judge(Judgement::Benign)
                && let Some(dismissal) = store.dismissals_of(id)?.pop()
            {
                items.push((action, ChosenBy::Person, dismissal.subject));
                noun = "item";
                continue;
            }
            ensure!(
                !closures.is_empty(),
                "no closure has the id '{id}'; `cutline audit` lists them, and --labels takes a plan's labels"
            );
            let meant = if action == Action::Reopen { closures } else { next_to_judge(closures, &mut taken) };
            items.extend(meant.into_iter().map(|closure| (action, closure.chosen_by(), closure.entry.subject)));
        }
        let closures = counted((items.len() - before) as u64, noun);
        said.push(match action {
            Action::Reopen => format!("Reopened {closures}."),
            _ => format!("Reviewed {closures} as {}.", action.name()),
        });
    }
    store.decide_all(&items, note, stamp)?;
    console::say(&said.join("\n"));
    Ok(Answer::Done)
}

/// Reopens every closure that the listing's search finds, all or none. Without `writer`, it only lists them.
pub fn reopen_all(listing: &Listing, writer: Option<Store>, note: Option<&str>, stamp: &Stamp) -> Result<Answer> {
    let mut items = Vec::new();
    let mut met = HashSet::default();
    let mut open_already = 0;
    listing.store.each_closure(listing.search, listing.reviews, |closure| {
        if !met.insert(closure.entry.subject.identity.clone()) {
            return Ok(());
        }
        if closure.review.as_ref().is_some_and(|review| review.reopened) {
            open_already += 1;
        } else {
            items.push((Action::Reopen, closure.chosen_by(), closure.entry.subject));
        }
        Ok(())
    })?;
    if met.is_empty() {
        console::say("The search finds no closure, so nothing was reopened.");
        return Ok(Answer::No);
    }
    let mut found = counted(items.len() as u64, "item");
    if open_already > 0 {
        found += &format!(", beside {} reopened before", counted(open_already, "item"));
    }
    match writer {
        Some(mut store) => {
            store.decide_all(&items, note, stamp)?;
            console::say(&format!(
                "Reopened {found}. They escalate from now on, and a push reopens them in their console."
            ));
        }
        None => {
            listing.closures()?;
            console::say(&format!("Would reopen {found}. Nothing was changed; add --yes, which cannot be undone."));
        }
    }
    Ok(Answer::Done)
}

/// Of the closures with one id, newest first, keeps the versions of the item that a judgement is about. Where the id
/// was used again, that is the newest item that waits for a judgement, so that Tuesday's review never overrules Monday's.
fn next_to_judge(mut closures: Vec<Closure>, taken: &mut HashSet<i64>) -> Vec<Closure> {
    let waiting = closures.iter().filter(|closure| !is_judged(closure) && !taken.contains(&closure.number));
    let meant = waiting.min_by_key(|closure| !closure.sampled).or(closures.first());
    let meant = meant.map(|closure| closure.entry.subject.identity.clone());
    closures.retain(|closure| meant.as_ref().is_some_and(|meant| is_same(meant, &closure.entry.subject.identity)));
    taken.extend(closures.iter().map(|closure| closure.number));
    closures
}

/// Items without ids of their own are shown by their places, so one printed id may stand for several keys.
fn is_same(one: &Identity, other: &Identity) -> bool {
    one.key == other.key && one.occasion.is_same(other.occasion)
}

fn is_judged(closure: &Closure) -> bool {
    closure.review.as_ref().is_some_and(|review| review.judgement.is_some())
}
