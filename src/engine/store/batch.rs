//! The items that one transaction of a run records, and what becomes of each.

use cutline_core::policy::Rule;

use super::bulk::in_key_order;
use super::{Circumstances, DecidedItem, Fate};

/// One item with its outcome.
pub(crate) struct Decided {
    pub row: usize,
    pub entry: DecidedItem,
    pub rule: Rule,
    /// The value of the item's group field.
    pub incident: Option<String>,
    pub circumstances: Circumstances,
}

/// What a run does with an item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handling {
    Close,
    /// The policy itself escalated the item. The store keeps enough of it to count the incidents that were caught.
    Escalate,
    /// A stop or a review keeps the item open.
    Withhold,
    /// The item failed one of its model's checks.
    Exclude,
}

/// The items of a transaction, in the queue's order. They stay where they are, since they are large and many.
pub(crate) struct Batch {
    items: Vec<Decided>,
    /// One for each item.
    handlings: Vec<Handling>,
    /// The items' places, from the least key to the greatest.
    key_order: Vec<usize>,
}

impl Batch {
    /// Every item is withheld until [`Batch::handle`] says otherwise.
    pub(crate) fn new(items: Vec<Decided>) -> Batch {
        let key_order = in_key_order(items.iter().map(|decided| decided.entry.subject.identity.key.as_str()));
        Batch { handlings: vec![Handling::Withhold; items.len()], key_order, items }
    }

    pub(crate) fn items(&self) -> &[Decided] {
        &self.items
    }

    pub(crate) fn handle(&mut self, mut handling_of: impl FnMut(&mut Decided) -> Handling) {
        for (handling, decided) in self.handlings.iter_mut().zip(&mut self.items) {
            *handling = handling_of(decided);
        }
    }

    pub(crate) fn in_key_order(&self) -> impl Iterator<Item = (&Decided, Handling)> {
        self.key_order.iter().map(|&place| (&self.items[place], self.handlings[place]))
    }

    pub(crate) fn handled(&self, wanted: Handling) -> impl Iterator<Item = &Decided> {
        self.items.iter().zip(&self.handlings).filter(move |(_, own)| **own == wanted).map(|(decided, _)| decided)
    }

    /// Every item that goes to a person, and how the running test takes it.
    pub(crate) fn handed_on(&self) -> impl Iterator<Item = (&Decided, Fate)> {
        self.items.iter().zip(&self.handlings).filter_map(|(decided, handling)| match handling {
            Handling::Escalate if decided.circumstances.novelty.is_none() => Some((decided, Fate::Escalated)),
            Handling::Escalate | Handling::Withhold => Some((decided, Fate::Withheld)),
            Handling::Close | Handling::Exclude => None,
        })
    }

    pub(crate) fn items_handed_on(&self) -> Vec<&DecidedItem> {
        self.handed_on().map(|(decided, _)| &decided.entry).collect()
    }
}
