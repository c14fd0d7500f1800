//! Takes a sheet of labels into a store, as reviews of the items that it names.

use std::collections::BTreeMap;

use cutline_core::queue::identity::Identity;
use cutline_core::queue::{Queue, Truth, repeats};
use cutline_core::sorting::Ordered;
use eyre::Result;
use foldhash::HashMap;

use super::sheet::{Cause, Known, KnownItems, Label, Sheet};
use crate::store::{Action, ChosenBy, Judgement, ReviewIndex, Stamp, Store};

/// What became of a sheet's labels. Each labelled row is counted in exactly one field.
#[derive(Default)]
pub struct Imported<'s> {
    pub real: u64,
    pub benign: u64,
    /// Labels that the store had already.
    pub known: u64,
    pub left_out: BTreeMap<Cause, Vec<&'s Label>>,
}

/// Records the sheet's new labels as reviews, all in one transaction.
pub fn import<'s>(
    store: &mut Store,
    sheet: &'s Sheet,
    known: &KnownItems,
    note: Option<&str>,
    stamp: &Stamp,
) -> Result<Imported<'s>> {
    let reviews = ReviewIndex::about(store, &known.keys())?;
    let mut imported = Imported::default();
    let mut taken = HashMap::default();
    let mut decided = Vec::new();
    for label in &sheet.labels {
        let judgement = label.judgement;
        let meant = items_to_review(sheet, label, known, &taken);
        let mut items = match meant {
            Ok(items) => items,
            Err(cause) => {
                imported.left_out.entry(cause).or_default().push(label);
                continue;
            }
        };
        items.retain(|item| {
            taken.insert(&item.subject.identity, judgement).is_none()
                && reviews.review(&item.subject).is_none_or(|review| review.judgement != Some(judgement))
        });
        match judgement {
            _ if items.is_empty() => imported.known += 1,
            Judgement::Real => imported.real += 1,
            _ => imported.benign += 1,
        }
        decided.extend(items.iter().map(|item| (Action::Judge(judgement), item.chosen_by, item.subject.clone())));
    }
    store.decide_all(&decided, note, stamp)?;
    Ok(imported)
}

/// Takes the labels that a pull has for items which earlier runs closed or escalated. A pull that is applied needs no call.
pub fn take_from_pull(store: &mut Store, queue: &Queue, stamp: &Stamp) -> Result<()> {
    let labels = queue.each_identity(|row, key, occasion| {
        let label = queue.label_of(row);
        (label != Truth::Unlabelled).then(|| (Identity { key: key.to_owned(), occasion }, label))
    })?;
    store.take_labels(&labels.iter().map(|(identity, label)| (identity, *label)).collect::<Vec<_>>(), stamp)
}

/// The items that a label means, one version of each. `taken` holds the judgements of the sheet's earlier labels.
fn items_to_review<'k>(
    sheet: &Sheet,
    label: &Label,
    known: &'k KnownItems,
    taken: &HashMap<&Identity, Judgement>,
) -> Result<Vec<&'k Known>, Cause> {
    let items = one_version_of_each(sheet.meant_by(label, known)?);
    let mut earlier = items.iter().filter_map(|item| taken.get(&item.subject.identity));
    if earlier.any(|judgement| *judgement != label.judgement) {
        Err(Cause::Opposed)
    } else if items.len() > 1 && label.judgement == Judgement::Benign {
        Err(Cause::SeveralItems)
    } else {
        Ok(items)
    }
}

/// A version that was drawn stands for its item, so that the review counts as a check of the sample.
fn one_version_of_each(mut versions: Vec<&Known>) -> Vec<&Known> {
    versions.order_by_key(|version| (&version.subject.identity.key, version.chosen_by == ChosenBy::Person));
    let mut items = Vec::new();
    for same_key in versions.chunk_by(|one, other| one.subject.identity.key == other.subject.identity.key) {
        let occasions: Vec<_> = same_key.iter().map(|version| version.subject.identity.occasion).collect();
        items.extend(repeats::items(&occasions).iter().map(|places| same_key[places[0]]));
    }
    items
}
