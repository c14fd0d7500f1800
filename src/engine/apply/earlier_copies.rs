//! Remembers what a stream has escalated, so that a copy in a later batch stays open as it would in a file.

use cutline_core::policy::Rule;
use cutline_core::queue::identity::{Identity, Occasion};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::decisions::{Decisions, after_a_copy};
use crate::dataset::Evaluation;

/// At least so many of the latest escalations are remembered. A stream may never end, so not all of them can be.
const REMEMBERED: usize = 100_000;
/// So many of the latest escalations with one id are looked through, which keeps a stream quick whose rows share an id.
const REMEMBERED_UNDER_A_KEY: usize = 256;

/// The rule of each escalated item, by a hash of its key and by its occasion.
type Escalated = HashMap<u64, Vec<(Occasion, Rule)>>;

#[derive(Default)]
pub struct EarlierCopies {
    recent: Escalated,
    /// How many items `recent` holds.
    count: usize,
    older: Escalated,
}

impl EarlierCopies {
    /// Escalates the items of which an earlier batch escalated a copy, and remembers this batch's escalations.
    pub fn keep_open(&mut self, evaluation: &Evaluation, decisions: Decisions) -> Decisions {
        // An update takes the place of the row before it.
        if evaluation.mapping.rows_are_updates() {
            return decisions;
        }
        let mut items = Vec::with_capacity(decisions.items.len());
        for decided in decisions.items {
            let identity = &decided.entry.subject.identity;
            let of_a_copy = self.rule_of(identity);
            // A stop says nothing of the item, which may close once the policy is resumed.
            let escalates = !decided.rule.closes() && !matches!(decided.rule, Rule::Check | Rule::Stopped);
            if escalates && of_a_copy.is_none() {
                self.remember(identity, decided.rule);
            }
            items.push(after_a_copy(decided, of_a_copy));
        }
        Decisions { items }
    }

    fn rule_of(&self, identity: &Identity) -> Option<Rule> {
        let key = xxh3_64(identity.key.as_bytes());
        let recent = self.recent.get(&key).into_iter().flatten().rev();
        let older = self.older.get(&key).into_iter().flatten().rev();
        let mut latest = recent.chain(older).take(REMEMBERED_UNDER_A_KEY);
        latest.find(|(occasion, _)| occasion.is_same(identity.occasion)).map(|(_, rule)| *rule)
    }

    fn remember(&mut self, identity: &Identity, rule: Rule) {
        if self.count == REMEMBERED {
            self.older = std::mem::take(&mut self.recent);
            self.count = 0;
        }
        self.count += 1;
        let own = self.recent.entry(xxh3_64(identity.key.as_bytes())).or_insert_with(|| Vec::with_capacity(1));
        own.push((identity.occasion, rule));
    }
}
