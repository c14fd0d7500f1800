//! Two policies on one queue, and the items that one closes and the other does not.

use cutline_core::policy::Rule;
use cutline_core::queue::Truth;
use cutline_engine::dataset::Evaluation;

/// A policy's evaluation of the queue, under the name of its file.
pub struct NamedPolicy {
    pub name: String,
    pub evaluation: Evaluation,
}

/// An item that only one of two policies closes.
pub struct ChangedItem {
    /// The item's row in the first policy's queue.
    pub row: usize,
    /// The rule that decides it under each policy.
    pub rules: [Rule; 2],
    /// Real if either policy reads the item as real.
    pub truth: Truth,
}

/// The items that only one policy closes, counted by their truth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OnlyClosed {
    pub real: u64,
    pub benign: u64,
    pub unlabelled: u64,
}

impl OnlyClosed {
    pub fn total(self) -> u64 {
        self.real + self.benign + self.unlabelled
    }
}

/// Two policies, item by item.
pub struct PolicyComparison {
    pub policies: [NamedPolicy; 2],
    /// In the queue's order.
    pub changed: Vec<ChangedItem>,
    /// The records that only one policy reads as items, as when its mapping skips some.
    pub unmatched: u64,
}

impl PolicyComparison {
    /// Both evaluations must be of the same input. Rows are matched by their records, since ids may repeat.
    pub fn of(policies: [NamedPolicy; 2]) -> PolicyComparison {
        let first = &policies[0].evaluation;
        let second = &policies[1].evaluation;
        let mut changed = Vec::new();
        let mut matched = 0;
        let mut others = (0..second.queue.len()).peekable();
        for row in 0..first.queue.len() {
            let record = first.queue.record_ids.of(row);
            while others.next_if(|&other| second.queue.record_ids.of(other) < record).is_some() {}
            let Some(other) = others.next_if(|&other| second.queue.record_ids.of(other) == record) else { continue };
            matched += 1;
            let rules = [first.decider().rule(row, first.setting), second.decider().rule(other, second.setting)];
            if rules[0].closes() != rules[1].closes() {
                changed.push(ChangedItem {
                    row,
                    rules,
                    truth: truth_of(first.queue.truth[row], second.queue.truth[other]),
                });
            }
        }
        let unmatched = (first.queue.len() + second.queue.len() - 2 * matched) as u64;
        PolicyComparison { policies, changed, unmatched }
    }

    /// What the policy at this place closes, and the other keeps open.
    pub fn only_closed_by(&self, place: usize) -> OnlyClosed {
        let queue = &self.policies[0].evaluation.queue;
        let mut only = OnlyClosed::default();
        for item in self.changed.iter().filter(|item| item.rules[place].closes()) {
            let count = match item.truth {
                Truth::Real => &mut only.real,
                Truth::Benign => &mut only.benign,
                Truth::Unlabelled => &mut only.unlabelled,
            };
            *count += queue.weight_of(item.row);
        }
        only
    }
}

fn truth_of(one: Truth, other: Truth) -> Truth {
    if other == Truth::Real || one == Truth::Unlabelled { other } else { one }
}
