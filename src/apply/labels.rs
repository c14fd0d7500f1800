//! Takes a file of labels into a store, as reviews of the closures and the planned items that it names.

use eyre::{Result, ensure};

use crate::queue::identity::Identity;
use crate::queue::{Queue, Role, Truth, repeats};
use crate::store::{Action, ChosenBy, Judgement, ReviewIndex, Stamp, Store, Subject};

/// Each labelled row is counted in one of these.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Imported {
    pub real: u64,
    pub benign: u64,
    /// The store says so already.
    pub known: u64,
    /// The ids that name no closure and no planned item.
    pub unmatched: Vec<String>,
    /// The ids of benign labels that could mean several items, or that another row calls real.
    pub doubtful: Vec<String>,
}

pub fn import(store: &mut Store, labels: &Queue, note: Option<&str>, stamp: &Stamp) -> Result<Imported> {
    for role in [Role::Id, Role::Truth] {
        ensure!(labels.roles.contains_key(&role), "the labels have no {role}; name its field with --map {role}=FIELD");
    }
    let labelled = |row: usize, key: &str, occasion| {
        (labels.truth[row] != Truth::Unlabelled)
            .then(|| (labels.truth[row] as u8, row, Identity { key: key.to_owned(), occasion }))
    };
    // Real labels come first, so that they win over benign ones for the same item.
    let mut rows = labels.each_identity(labelled)?;
    rows.sort_unstable_by_key(|(truth, row, _)| (*truth, *row));
    let mut keys: Vec<&str> = rows.iter().map(|(.., identity)| identity.key.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    let reviews = ReviewIndex::of(store)?;
    let (logged, planned) = (store.logged(&keys)?, store.planned(&keys)?);
    let (mut imported, mut taken, mut decided) = (Imported::default(), foldhash::HashMap::default(), Vec::new());
    for (_, row, Identity { key, occasion }) in &rows {
        let way = |drawn: bool, way: ChosenBy| if drawn { way } else { ChosenBy::Person };
        let closures =
            logged.of(key, *occasion).map(|(subject, logged)| (way(logged.is_drawn, ChosenBy::Sample), subject));
        let plans = planned.of(key, *occasion).map(|(_, drawn, subject)| (way(*drawn, ChosenBy::Plan), subject));
        let mut found: Vec<(ChosenBy, &Subject)> = closures.chain(plans).collect();
        found.sort_by_key(|(way, _)| *way == ChosenBy::Person);
        let items = repeats::items(&found.iter().map(|(_, subject)| subject.identity.occasion).collect::<Vec<_>>());
        let judgement = if labels.truth[*row] == Truth::Real { Judgement::Real } else { Judgement::Benign };
        let mut meant: Vec<_> = items.iter().map(|item| found[item[0]]).collect();
        let is_opposed =
            meant.iter().any(|(_, subject)| taken.get(&subject.identity).is_some_and(|own| *own != judgement));
        if meant.is_empty() {
            imported.unmatched.push(key.clone());
        } else if is_opposed || meant.len() > 1 && judgement == Judgement::Benign {
            imported.doubtful.push(key.clone());
        } else {
            meant.retain(|(_, subject)| {
                taken.insert(subject.identity.clone(), judgement).is_none()
                    && reviews.review(subject).is_none_or(|review| review.judgement != Some(judgement))
            });
            *match judgement {
                _ if meant.is_empty() => &mut imported.known,
                Judgement::Real => &mut imported.real,
                _ => &mut imported.benign,
            } += 1;
            decided.extend(meant.into_iter().map(|(way, subject)| (Action::Judge(judgement), way, subject.clone())));
        }
    }
    store.decide_all(&decided, note, stamp)?;
    Ok(imported)
}
