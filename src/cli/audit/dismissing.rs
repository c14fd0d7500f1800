//! `cutline audit --dismiss` and `--undo`: a person's own order to close an item, and taking that order back.

use cutline_core::queue::Queue;
use cutline_core::queue::identity::canonical;
use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::dataset::finder::dismissed_items;
use cutline_engine::dataset::{QueueLoader, Request};
use cutline_engine::explain::format::counted;
use cutline_engine::store::{ChosenBy, DismissedItem, ReviewIndex, Search, SearchState, Stamp, Store};
use eyre::{Result, bail, ensure};
use foldhash::HashMap;

use crate::cli::{Answer, console};

/// Every id is looked up before anything is written, so that a mistyped one changes nothing. Each id is a decision of
/// its own, so that it can be taken back alone.
pub fn dismiss(
    request: Request,
    ids: &[String],
    reason: DismissalReason,
    note: Option<&str>,
    stamp: &Stamp,
) -> Result<Answer> {
    ensure!(
        !request.inputs.is_empty(),
        "a dismissal speaks of the item as you saw it, so name the queue: cutline audit QUEUE --dismiss ID"
    );
    let loader = QueueLoader::new(request)?;
    let evaluation = loader.assemble(console::read(&loader)?)?;
    let mut rows = rows_by_id(&evaluation.queue, ids)?;
    let mut meant = Vec::new();
    for id in ids {
        if let Some(rows) = rows.remove(same_id(id)) {
            meant.push(one_item(id, &evaluation.queue, &rows, &loader.request)?);
        }
    }
    let mut store = loader.request.create_store()?;
    for copies in &meant {
        let chosen_by = chosen_by(&store, &copies[0])?;
        store.dismiss(copies, reason, note, chosen_by, stamp)?;
    }
    console::say(&format!("Dismissed {} as {}.", counted(meant.len() as u64, "item"), reason.in_words()));
    let unpulled = meant.iter().filter(|copies| copies.iter().all(|copy| copy.stamps.is_none())).count();
    if unpulled < meant.len() {
        console::say("The next `cutline push` or `cutline run` with --yes writes that to the console.");
    }
    if unpulled > 0 {
        let items = counted(unpulled as u64, "item");
        console::say(&format!(
            "No console will hear of {items} that `cutline pull` did not write. The store has it all."
        ));
    }
    Ok(Answer::Done)
}

/// The form in which ids are compared.
fn same_id(id: &str) -> &str {
    canonical(id).unwrap_or(id.trim())
}

/// The rows that each of `ids` names, by the id that cutline prints.
fn rows_by_id<'a>(queue: &Queue, ids: &'a [String]) -> Result<HashMap<&'a str, Vec<usize>>> {
    let mut rows: HashMap<&str, Vec<usize>> = ids.iter().map(|id| (same_id(id), Vec::new())).collect();
    queue.convert_records(
        0..queue.len(),
        |row, record| (row, queue.id_of(record)),
        |found| {
            for (row, id) in found {
                if let Some(own) = rows.get_mut(same_id(&id)) {
                    own.push(row);
                }
            }
            Ok(())
        },
    )?;
    Ok(rows)
}

/// The copies of the one item that an id names. An id of several items dismisses none, since only one was seen.
fn one_item(id: &str, queue: &Queue, rows: &[usize], request: &Request) -> Result<Vec<DismissedItem>> {
    let copies = dismissed_items(queue, rows)?;
    let Some(first) = copies.first().map(|first| &first.subject.identity) else {
        bail!("no item of {} has the id '{id}'; `cutline score` lists the ids", request.title());
    };
    let mut identities = copies.iter().map(|copy| &copy.subject.identity);
    ensure!(
        identities.all(|other| other.key == first.key && other.occasion.is_same(first.occasion)),
        "several items of {} have the id '{id}'; dismiss the one that you mean in the dashboard",
        request.title()
    );
    Ok(copies)
}

/// The dismissal of a sampled closure is also its check.
fn chosen_by(store: &Store, item: &DismissedItem) -> Result<ChosenBy> {
    let identity = &item.subject.identity;
    let search = Search { ids: vec![identity.key.clone()], state: Some(SearchState::Sampled), ..Search::default() };
    let (sampled, _) = store.newest_closures(&search, &ReviewIndex::default(), usize::MAX)?;
    let is_sampled = sampled.iter().any(|closure| closure.entry.subject.identity.occasion.is_same(identity.occasion));
    Ok(if is_sampled { ChosenBy::Sample } else { ChosenBy::Person })
}

/// Takes back every standing dismissal of these ids, with its review and its note.
pub fn undo(
    mut store: Store,
    ids: &[String],
    reviews: &ReviewIndex,
    note: Option<&str>,
    stamp: &Stamp,
) -> Result<Answer> {
    let mut decisions = Vec::new();
    for id in ids {
        let mut standing = store.dismissals_of(id)?;
        standing.retain(|dismissal| reviews.upholds(dismissal));
        ensure!(
            !standing.is_empty(),
            "no dismissal of '{id}' stands; --reviews lists the decisions, and --reopen takes back a closure"
        );
        for dismissal in standing {
            if !decisions.contains(&dismissal.decision) {
                decisions.push(dismissal.decision);
            }
        }
    }
    let items = store.undo_all(&decisions, note, stamp)?;
    console::say(&format!(
        "Took back {} of {}. The next push reopens what it had written.",
        counted(decisions.len() as u64, "dismissal"),
        counted(items as u64, "item")
    ));
    Ok(Answer::Done)
}
