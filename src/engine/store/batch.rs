//! The items that one transaction of a run records, and what becomes of each.

use cutline_core::policy::Rule;
use cutline_core::queue::Truth;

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
    /// The item has the field by which a pull names its source.
    pub is_pulled: bool,
}

/// What a run does with an item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handling {
    Close,
    /// The policy itself escalated the item. The store keeps enough of it to count the incidents that were caught.
    Escalate(Fate),
    /// A stop or a review keeps the item open.
    Withhold,
    /// The item failed one of its model's checks.
    Exclude,
}

impl Handling {
    fn by_the_rule(decided: &Decided) -> Handling {
        match decided.rule {
            Rule::Check => Handling::Exclude,
            Rule::Stopped => Handling::Withhold,
            rule if rule.closes() => Handling::Close,
            _ if decided.circumstances.novelty.is_some() => Handling::Escalate(Fate::Withheld),
            _ => Handling::Escalate(Fate::Escalated),
        }
    }
}

/// The items of a transaction, in the queue's order. They are too many for the cache, so the thread that writes the store goes
/// through them as seldom as it can, and has their keys apart.
pub(crate) struct Batch {
    items: Vec<Decided>,
    /// One for each item.
    handlings: Vec<Handling>,
    /// The items' keys one after another, from the least to the greatest.
    keys: String,
    /// For each of those, where it ends and the place of its item.
    key_order: Vec<(usize, usize)>,
    pub has_labels: bool,
    /// How many items have a rule or a triager that the policy has never seen.
    pub out_of_scope: u64,
}

impl Batch {
    /// Each item is handled by its rule, until [`Batch::withhold`] says otherwise.
    pub(crate) fn new(items: Vec<Decided>) -> Batch {
        let mut keys = String::new();
        let mut key_order = Vec::with_capacity(items.len());
        for place in in_key_order(items.iter().map(|decided| decided.entry.subject.identity.key.as_str())) {
            keys.push_str(&items[place].entry.subject.identity.key);
            key_order.push((keys.len(), place));
        }
        Batch {
            handlings: items.iter().map(Handling::by_the_rule).collect(),
            has_labels: items.iter().any(|decided| decided.circumstances.label != Truth::Unlabelled),
            out_of_scope: items.iter().filter(|decided| decided.rule == Rule::OutOfScope).count() as u64,
            keys,
            key_order,
            items,
        }
    }

    pub(crate) fn items(&self) -> &[Decided] {
        &self.items
    }

    /// Keeps open each item that `withholds`, which may give the item other grounds. It is not asked about excluded items.
    pub(crate) fn withhold(&mut self, mut withholds: impl FnMut(&mut Decided) -> bool) {
        for (handling, decided) in self.handlings.iter_mut().zip(&mut self.items) {
            if *handling != Handling::Exclude && withholds(decided) {
                *handling = Handling::Withhold;
            }
        }
    }

    /// The items' keys, ascending.
    pub(crate) fn keys(&self) -> Vec<&str> {
        let mut start = 0;
        self.key_order.iter().map(|&(end, _)| &self.keys[std::mem::replace(&mut start, end)..end]).collect()
    }

    pub(crate) fn in_key_order(&self) -> impl Iterator<Item = (&Decided, Handling)> {
        self.key_order.iter().map(|&(_, place)| (&self.items[place], self.handlings[place]))
    }

    pub(crate) fn handled(&self, wanted: Handling) -> impl Iterator<Item = &Decided> {
        self.items.iter().zip(&self.handlings).filter(move |(_, own)| **own == wanted).map(|(decided, _)| decided)
    }

    /// Every item that goes to a person, and how the running test takes it.
    pub(crate) fn handed_on(&self) -> impl Iterator<Item = (&Decided, Fate)> {
        self.items.iter().zip(&self.handlings).filter_map(|(decided, handling)| match handling {
            Handling::Escalate(fate) => Some((decided, *fate)),
            Handling::Withhold => Some((decided, Fate::Withheld)),
            Handling::Close | Handling::Exclude => None,
        })
    }

    pub(crate) fn items_handed_on(&self) -> Vec<&DecidedItem> {
        self.handed_on().map(|(decided, _)| &decided.entry).collect()
    }
}
