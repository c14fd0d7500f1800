//! A policy's scope: the rules and the triager that its certificate saw. An item with any other value stays open.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use eyre::Result;
use foldhash::HashMap;

use super::{Cut, Decider, Eligibility, Exception, Then};
use crate::queue::condition::{Operator, field_named};
use crate::queue::identity::canonical;
use crate::queue::{Cell, Column, Effect, Excepted, Queue, Role, Table, Time};

/// For each name in a scope, the values that the policy has seen. The name `rule` is the role, and any other is a field.
/// An empty value stands for items that have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PolicyScope(pub BTreeMap<String, BTreeSet<String>>);

/// A value that a policy has never seen.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Novelty {
    /// One of the names in a [`PolicyScope`].
    pub name: String,
    pub value: String,
}

impl Novelty {
    /// Stands for the rule of an item in a pull that lacks the rule's field.
    pub const LOST_FIELD: &str = "(no such field)";
}

/// The rows of one queue that have a value outside a scope.
#[derive(Clone, Default)]
pub struct NovelRows {
    /// How many rows were searched.
    pub rows: usize,
    novelties: Arc<Vec<Novelty>>,
    /// For each row, one more than its novelty's place, or zero. `None` when no row has one.
    places: Option<Column<u32>>,
}

/// How one value of a field is used in a queue.
#[derive(Clone, Copy)]
pub struct ValueUse {
    pub rows: u64,
    /// The time of the value's earliest row that has one.
    first: Option<Time>,
}

impl PolicyScope {
    pub const RULE: &str = "rule";
    /// The field in which `ask` names the model or the command that answered, and its rubric.
    pub const TRIAGER: &str = "cutline_triager";
    /// The field in which `ask` says whether a confidence is `logprob` or `stated`.
    pub const CONFIDENCE_KIND: &str = "confidence_kind";
    pub const NAMES: [&str; 3] = [PolicyScope::RULE, PolicyScope::TRIAGER, PolicyScope::CONFIDENCE_KIND];

    /// What these items show. A field whose values are mostly new is no scope.
    pub fn of(queue: &Queue) -> Result<PolicyScope> {
        let mut scope = PolicyScope::default();
        for name in PolicyScope::NAMES {
            let Some(field) = field_of(name, queue) else { continue };
            let uses = value_uses(queue, &field)?;
            let mut values: BTreeSet<String> = uses.keys().cloned().collect();
            if name != PolicyScope::RULE {
                // A blank there is an item that the triager failed to answer, which shows nothing of any triager.
                values.remove("");
            }
            let has_values = values.iter().any(|value| !value.is_empty());
            if has_values && (name != PolicyScope::RULE || !are_mostly_new(queue, &uses)) {
                scope.0.insert(name.to_owned(), values);
            }
        }
        Ok(scope)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_rules(&self) -> bool {
        self.0.contains_key(PolicyScope::RULE)
    }

    pub fn covers(&self, novelty: &Novelty) -> bool {
        // No policy can be chosen so as to cover a lost field, so that is no news for the owner of one.
        let value = if novelty.value == Novelty::LOST_FIELD { "" } else { &novelty.value };
        self.0.get(&novelty.name).is_none_or(|values| values.contains(value))
    }

    /// [`PolicyScope::novel_rows`] of a pull. The scope may cover items without a rule, but when no item has the field at
    /// all, it may have been renamed and hide any rule.
    pub fn novel_rows_of_pull(&self, queue: &Queue) -> Result<NovelRows> {
        let covers_blanks = self.0.get(PolicyScope::RULE).is_some_and(|rules| rules.contains(""));
        if !covers_blanks || queue.is_empty() || has_rule_field(queue)? {
            return self.novel_rows(queue);
        }
        let lost = Novelty { name: PolicyScope::RULE.to_owned(), value: Novelty::LOST_FIELD.to_owned() };
        Ok(NovelRows {
            rows: queue.len(),
            novelties: Arc::new(vec![lost]),
            places: Some(Arc::new(vec![1; queue.len()])),
        })
    }

    /// Finds the rows with a value that the scope lacks. Every row is blank in a field that the queue lacks.
    pub fn novel_rows(&self, queue: &Queue) -> Result<NovelRows> {
        let mut places: Vec<u32> = Vec::new();
        let mut numbers: HashMap<Novelty, u32> = HashMap::default();
        let mut novelties = Vec::new();
        // A new rule is entered last, so that it is what an item with several novelties is known by.
        for name in PolicyScope::NAMES.into_iter().rev() {
            let Some(known) = self.0.get(name) else { continue };
            for (value, rows) in unknown_values(queue, name, known)? {
                let novelty = Novelty { name: name.to_owned(), value };
                let number = *numbers.entry(novelty.clone()).or_insert_with(|| {
                    novelties.push(novelty);
                    novelties.len() as u32
                });
                places.resize(queue.len(), 0);
                for row in rows {
                    places[row as usize] = number;
                }
            }
        }
        Ok(NovelRows {
            rows: queue.len(),
            novelties: Arc::new(novelties),
            places: (!places.is_empty()).then(|| Arc::new(places)),
        })
    }
}

impl NovelRows {
    pub fn is_empty(&self) -> bool {
        self.places.is_none()
    }

    pub fn of(&self, row: usize) -> Option<&Novelty> {
        let place = self.places.as_ref()?[row].checked_sub(1)?;
        self.novelties.get(place as usize)
    }

    /// Puts the novel rows out of scope in a column that `exceptions` have been resolved to.
    pub fn keep_open(&self, column: &mut [Excepted], queue: &Queue, cut: Cut, exceptions: &[Exception]) {
        let decider = Decider::new(queue, cut);
        let rule_field = queue.roles.get(&Role::Rule);
        let named: Vec<Vec<String>> = exceptions.iter().map(|each| each.rules_named(rule_field)).collect();
        for (row, own) in column.iter_mut().enumerate() {
            let Some(novelty) = self.of(row) else { continue };
            let is_in_scope = match (novelty.name == PolicyScope::RULE, own.effect) {
                (true, Effect::Close) => named[usize::from(own.by)].contains(&novelty.value.to_lowercase()),
                (true, _) => false,
                // An exception that closes asks no triager.
                (false, Effect::Close) => true,
                // An item that got no answer to close it names no triager, and escalates already.
                (false, _) => {
                    novelty.value.is_empty() && !matches!(decider.eligibility(row), Eligibility::Candidate(_))
                }
            };
            if !is_in_scope {
                own.effect = Effect::OutOfScope;
                own.as_evidence = Effect::OutOfScope;
            }
        }
    }
}

impl Exception {
    /// The rules that a closing exception names in full, in lower case. Its owner has vouched for those.
    pub fn rules_named(&self, rule_field: Option<&String>) -> Vec<String> {
        let Some(rule_field) = rule_field.filter(|_| self.then == Then::Close) else { return Vec::new() };
        let mut named = Vec::new();
        for test in self.when.comparisons().iter().filter(|test| test.operator == Operator::Equal) {
            let name = &self.when.fields()[test.field];
            if field_named(name, std::slice::from_ref(rule_field), &BTreeMap::new()).is_some() {
                named.extend(test.values.iter().map(|literal| literal.written.trim().to_lowercase()));
            }
        }
        named
    }
}

fn field_of(name: &str, queue: &Queue) -> Option<String> {
    if name == PolicyScope::RULE { queue.roles.get(&Role::Rule).cloned() } else { queue.find_field(name) }
}

/// Whether some item has the rule's field, be it empty.
fn has_rule_field(queue: &Queue) -> Result<bool> {
    const MOST_READ: usize = 1000;
    let Some(field) = field_of(PolicyScope::RULE, queue) else { return Ok(false) };
    let first = queue.records(&Vec::from_iter(0..queue.len().min(MOST_READ)))?;
    Ok(first.iter().any(|record| record.get(&field).is_some())
        || value_uses(queue, &field)?.keys().any(|value| !value.is_empty()))
}

/// A cell's value in its one spelling, which is empty when it has none.
fn value_in(cell: Cell<'_>) -> Cow<'_, str> {
    match cell.inner_text() {
        Cow::Borrowed(text) => Cow::Borrowed(canonical(text).unwrap_or_default()),
        Cow::Owned(text) => Cow::Owned(canonical(&text).unwrap_or_default().to_owned()),
    }
}

/// Each value of a field that is not `known`, with its rows. A value may be listed several times.
fn unknown_values(queue: &Queue, name: &str, known: &BTreeSet<String>) -> Result<Vec<(String, Vec<u32>)>> {
    let Some(field) = field_of(name, queue) else {
        let is_new = !known.contains("") && !queue.is_empty();
        return Ok(Vec::from_iter(is_new.then(|| (String::new(), (0..queue.len() as u32).collect()))));
    };
    let known: foldhash::HashSet<&str> = known.iter().map(String::as_str).collect();
    let tables = queue.scan(&[field], |first_row, table| {
        let mut unknown: HashMap<String, Vec<u32>> = HashMap::default();
        for (row, &cell) in (first_row as u32..).zip(table.columns[0].iter()) {
            let value = value_in(cell);
            if !known.contains(value.as_ref()) {
                unknown.entry(value.into_owned()).or_default().push(row);
            }
        }
        Ok(unknown)
    })?;
    Ok(tables.into_iter().flatten().collect())
}

impl ValueUse {
    fn add(&mut self, more: ValueUse) {
        self.rows += more.rows;
        self.first = self.first.into_iter().chain(more.first).min();
    }
}

/// Every value that a field has in a queue.
pub fn value_uses(queue: &Queue, field: &str) -> Result<HashMap<String, ValueUse>> {
    let tables = queue.scan(&[field.to_owned()], |first_row, table| Ok(uses_in(queue, first_row, table)))?;
    let mut all: HashMap<String, ValueUse> = HashMap::default();
    for (value, own) in tables.into_iter().flatten() {
        all.entry(value).and_modify(|known| known.add(own)).or_insert(own);
    }
    Ok(all)
}

fn uses_in(queue: &Queue, first_row: usize, table: &Table) -> HashMap<String, ValueUse> {
    let mut uses: HashMap<String, ValueUse> = HashMap::default();
    for (row, &cell) in (first_row..).zip(table.columns[0].iter()) {
        let value = value_in(cell);
        let own = ValueUse { rows: queue.weight_of(row), first: queue.time_of(row) };
        match uses.get_mut(value.as_ref()) {
            Some(known) => known.add(own),
            None => _ = uses.insert(value.into_owned(), own),
        }
    }
    uses
}

/// Whether most items to come would have a value that these items lack. That is so when most of these have a value to
/// themselves, or when many values pass as ids do: most items of the last quarter have one that came only then.
fn are_mostly_new(queue: &Queue, uses: &HashMap<String, ValueUse>) -> bool {
    const MANY_VALUES: usize = 20;
    let rows: u64 = uses.values().map(|own| own.rows).sum();
    let alone = uses.values().filter(|own| own.rows == 1).count() as u64;
    if 2 * alone > rows {
        return true;
    }
    let mut times: Vec<u64> =
        queue.spread_rows(10_000).filter_map(|row| Some(queue.time_of(row)?.seconds() as u64)).collect();
    times.sort_unstable();
    let Some(&start) = times.get(times.len() * 3 / 4) else { return false };
    let late = uses.values().filter(|own| own.first.is_some_and(|first| first.seconds() as u64 >= start));
    late.clone().count() >= MANY_VALUES && 8 * late.map(|own| own.rows).sum::<u64>() > rows
}
