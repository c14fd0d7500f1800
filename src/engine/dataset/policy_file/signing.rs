//! What a policy is saved with so that it can watch itself: its scope, its sample, and the hash that its sign-off is
//! tied to.

use std::collections::BTreeMap;
use std::sync::Arc;

use cutline_core::policy::live::Price;
use cutline_core::policy::{Novelty, Outcome, PolicyScope, value_uses};
use cutline_core::queue::{BurstKind, Truth};
use eyre::Result;
use xxhash_rust::xxh3::xxh3_128;

use crate::dataset::Evaluation;
use crate::dataset::request::BurstFields;

/// The keys of a policy that do not bear on what it closes, or on what its certificate claims.
const NOT_DECIDING: [&str; 10] =
    ["version", "budget", "minutes", "days", "store", "link_queues", "sample", "bursts", "chosen_on", "seen"];
/// Likewise, within an exception and within the mapping.
const NOT_DECIDING_WITHIN: [&str; 5] = ["name", "why", "about", "entities", "columns"];
/// The keys of `[chosen_on]` that the running test or the certificate rests on.
const TERMS: [&str; 5] = ["least_sample", "incidents_per_escalation", "closed_share", "unscored_share", "candidates"];
/// A value that more than this share of the items have makes no burst.
const COMMON: f64 = 0.02;

/// A hash of what decides in a policy's text, of the terms of its stop, and of whether it claims a certificate.
/// Comments, spacing and the order of keys do not change it. Saved policies hold this hash, so the way that it is made
/// must stay.
pub(super) fn hash_of(policy: &toml::Table) -> String {
    let mut text = String::new();
    let mut keys: Vec<&String> = policy.keys().filter(|key| !NOT_DECIDING.contains(&key.as_str())).collect();
    keys.sort_unstable();
    for key in keys {
        spell(&mut text, key, &policy[key], matches!(key.as_str(), "exception" | "mapping"));
    }
    if let Some(claim) = policy.get("chosen_on").and_then(|chosen_on| chosen_on.get("certified")) {
        spell(&mut text, "certified", claim, false);
    }
    // A policy from before `least_sample` was signed without the terms of its stop. Deleting that key changes the hash too.
    if let Some(chosen_on) = policy.get("chosen_on").filter(|chosen_on| chosen_on.get("least_sample").is_some()) {
        let terms = TERMS.iter().map(|&key| (key, chosen_on.get(key))).chain([("bursts", policy.get("bursts"))]);
        for (key, value) in terms.filter_map(|(key, value)| Some((key, value?))) {
            spell(&mut text, key, value, false);
        }
    }
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

/// Writes a value in one spelling. `has_remarks` says that the value's tables may hold keys that decide nothing.
fn spell(text: &mut String, key: &str, value: &toml::Value, has_remarks: bool) {
    *text += &format!("{}:{key}(", key.len());
    match value {
        toml::Value::Table(table) => {
            let mut keys: Vec<&String> = table.keys().collect();
            keys.retain(|key| !has_remarks || !NOT_DECIDING_WITHIN.contains(&key.as_str()));
            keys.sort_unstable();
            keys.into_iter().for_each(|key| spell(text, key, &table[key], false));
        }
        toml::Value::Array(values) => values.iter().for_each(|value| spell(text, "", value, has_remarks)),
        toml::Value::String(own) => *text += &format!("{}:{own}", own.len()),
        toml::Value::Integer(number) => *text += &number.to_string(),
        toml::Value::Float(number) => *text += &number.to_string(),
        toml::Value::Boolean(flag) => *text += &flag.to_string(),
        toml::Value::Datetime(time) => *text += &time.to_string(),
    }
    text.push(')');
}

impl Evaluation {
    /// The sample that this policy would be saved with, and what that buys.
    pub fn price(&self) -> Price {
        self.price_at(None)
    }

    /// The price of the share that a run would draw: the one in the policy's file, if it has one.
    pub fn price_in_force(&self) -> Price {
        self.price_at(self.request.saved.as_ref().and_then(|saved| saved.share))
    }

    fn price_at(&self, share: Option<f64>) -> Price {
        let figures = self.figures();
        // The certificate's count is the one that binds, but it leaves out the items that something was fitted to.
        let incidents = if self.queue.seen.is_some() { figures.incidents.real } else { self.certificate().incidents() };
        let days = figures.days.map(f64::from);
        let incidents = incidents.min(figures.incidents.real);
        let closed = figures.counts.closed();
        match share {
            Some(share) => Price::at(share, self.goals.max_miss, incidents, closed, days),
            None => Price::of(self.goals.max_miss, incidents, closed, days),
        }
    }

    /// Keeps out of scope each value that the `earlier` policy had never seen and of which no item has a label yet, and
    /// returns those values. A few unlabelled closures fit within any target, and would bring a new rule in on no evidence.
    pub fn keep_out_unlabelled(&mut self, earlier: &PolicyScope) -> Result<Vec<Novelty>> {
        let queue = self.unsplit.as_ref().unwrap_or(&self.queue);
        let novel = earlier.novel_rows(queue)?;
        let mut has_label: BTreeMap<&Novelty, bool> = BTreeMap::new();
        for row in 0..queue.len() {
            if let Some(novelty) = novel.of(row) {
                *has_label.entry(novelty).or_default() |= queue.truth[row] != Truth::Unlabelled;
            }
        }
        has_label.retain(|_, has_label| !*has_label);
        if has_label.is_empty() {
            return Ok(Vec::new());
        }
        let mut scope = PolicyScope::of(queue)?;
        let mut kept_out = Vec::new();
        for novelty in has_label.into_keys() {
            if scope.0.get_mut(&novelty.name).is_some_and(|values| values.remove(&novelty.value)) {
                kept_out.push(novelty.clone());
            }
        }
        Arc::make_mut(&mut self.analysis.request).scope = Some(Arc::new(scope));
        self.analysis.reindex(self.analysis.exceptions.list.clone(), self.setting.bar)?;
        Ok(kept_out)
    }

    /// Whether the running test counts a group's items as one incident. It takes a guessed group for a burst, since a
    /// group that is too coarse would hide every miss.
    pub(crate) fn has_declared_group(&self) -> bool {
        self.queue.group.is_some() && !self.queue.group_origin.is_guess()
    }
}

/// The incidents caught for each escalation, counted as the running test counts them. `None` without any.
pub(super) fn incidents_per_escalation(evaluation: &Evaluation) -> Option<f64> {
    let figures = evaluation.figures();
    let by_group = figures.incidents.real - figures.incidents.missed;
    let caught = if evaluation.has_declared_group() { by_group } else { figures.counts.of(Outcome::Caught) };
    let rate = caught as f64 / figures.counts.escalated() as f64;
    (caught > 0).then(|| (rate * 1e6).ceil() / 1e6)
}

/// The scope that the figures were made under, or else what the items show. The items that a model was learned from
/// count too, since the policy has seen their labels.
pub(super) fn scope(evaluation: &Evaluation) -> Result<PolicyScope> {
    match &evaluation.request.scope {
        Some(scope) => Ok(PolicyScope::clone(scope)),
        None => PolicyScope::of(evaluation.unsplit.as_ref().unwrap_or(&evaluation.queue)),
    }
}

pub(super) fn burst_fields(evaluation: &Evaluation) -> Result<BurstFields> {
    let queue = &evaluation.queue;
    let mut fields = BurstFields::new();
    for bursts in queue.bursts.iter().filter(|bursts| bursts.kind == BurstKind::Value) {
        let Some(field) = queue.find_field(&bursts.field) else { continue };
        let uses = value_uses(queue, &field)?;
        let rows: u64 = uses.values().map(|own| own.rows).sum();
        let common =
            uses.into_iter().filter(|(value, own)| !value.is_empty() && own.rows as f64 > COMMON * rows as f64);
        let mut values: Vec<String> = common.map(|(value, _)| value).collect();
        values.sort_unstable();
        fields.insert(field, values);
    }
    Ok(fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    const POLICY: &str =
        "bar = 0.9\nbudget = 5\n[chosen_on]\ncertified = true\n[[exception]]\nwhen = 'a == 1'\nwhy = 'x'";

    fn hash_after(from: &str, to: &str) -> String {
        hash_of(&POLICY.replace(from, to).parse().unwrap())
    }

    #[test]
    fn the_hash_changes_with_what_decides_and_with_nothing_else() {
        let signed = hash_after("", "");
        for (from, to) in [("0.9", "0.90 # strict"), ("budget = 5", "store = 's'"), ("'x'", "'another reason'")] {
            assert_eq!(hash_after(from, to), signed, "{to}");
        }
        for (from, to) in [("0.9", "0.8"), ("true", "false"), ("a == 1", "a == 2"), ("budget = 5", "floor = 'off'")] {
            assert_ne!(hash_after(from, to), signed, "{to}");
        }
    }
}
