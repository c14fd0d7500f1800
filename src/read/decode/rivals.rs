//! Other values of an item that could each be its severity, verdict, confidence or score.
//!
//! A role's field may be one entry of a list, such as `detections.0.severity`, and a tool may rank an item in a second
//! field, as PagerDuty does with its priority, or list the item's parts with a severity for each. Of such rivals, the value that keeps the item open counts.

use bumpalo::Bump;
use cutline_core::mapping::{Mapping, Words, is_index};
use cutline_core::queue::{Cell, Level, Reading, Record, Role, Table, Verdict, json, usual_level, value_at};
use serde_json::Value;

/// Where the rivals of one role's field are, among a table's columns.
pub(crate) struct Rivals {
    pub role: Role,
    /// Columns that hold one rival each.
    single: Vec<usize>,
    /// The columns that each hold a whole list as JSON, with the steps from there to a rival.
    lists: Vec<(usize, Vec<String>)>,
}

impl Rivals {
    /// `None` when `field` has no rival among the `known` fields. Adds the rivals' fields to `wanted`.
    pub(crate) fn find(
        role: Role,
        field: &str,
        mapping: &Mapping,
        known: &[String],
        wanted: &mut Vec<String>,
    ) -> Option<Rivals> {
        if !role.decides() {
            return None;
        }
        let mut rivals = Rivals { role, single: Vec::new(), lists: Vec::new() };
        for rival in mapping.rivals(role, field, known) {
            rivals.single.push(wanted.len());
            wanted.push(rival);
        }
        for (list, steps) in lists_of_rivals(role, field, mapping, known) {
            rivals.lists.push((wanted.len(), steps));
            wanted.push(list);
        }
        Some(rivals).filter(|rivals| !rivals.single.is_empty() || !rivals.lists.is_empty())
    }

    /// Replaces each of `cells` that a rival outweighs. A missing value stays missing, which escalates its item.
    pub(crate) fn settle<'c>(&self, cells: &mut [Cell<'c>], table: &Table<'c>, judge: &Judge, arena: &'c Bump) {
        for (row, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| !cell.is_absent()) {
            let mut rivals: Vec<Cell> = self.single.iter().map(|&column| table.columns[column][row]).collect();
            for (column, steps) in &self.lists {
                let text = table.columns[*column][row].text();
                let Some(list) = text.starts_with('[').then(|| json::parse(&text).ok()).flatten() else { continue };
                each_entry(&list, steps, &mut |value| rivals.push(Cell::Text(arena.alloc_str(&Record::show(value)))));
            }
            for rival in rivals.into_iter().filter(|rival| !rival.is_absent()) {
                *cell = judge.safer(self.role, *cell, rival, arena);
            }
        }
    }
}

/// Each list that holds `field` or one of its rivals, with the steps from the list to that field. The known fields come
/// from the first records, and a later record's list may be longer than any list in those.
pub(crate) fn lists_of_rivals(
    role: Role,
    field: &str,
    mapping: &Mapping,
    known: &[String],
) -> Vec<(String, Vec<String>)> {
    let mut lists = Vec::new();
    for path in mapping.rivals(role, field, known).iter().map(String::as_str).chain([field]) {
        let steps: Vec<&str> = path.split('.').collect();
        let Some(first_index) = steps.iter().position(|step| is_index(step)).filter(|&place| place > 0) else {
            continue;
        };
        let inner = steps[first_index..].iter().map(|&step| if is_index(step) { "0" } else { step }.to_owned());
        let list = (steps[..first_index].join("."), inner.collect());
        if !lists.contains(&list) {
            lists.push(list);
        }
    }
    lists
}

/// Visits the value at the end of `steps`, where an index stands for every entry of its list.
fn each_entry(value: &Value, steps: &[String], visit: &mut dyn FnMut(&Value)) {
    if steps.is_empty() {
        return visit(value);
    }
    let next_index = steps.iter().position(|step| is_index(step)).unwrap_or(steps.len());
    if next_index == 0 {
        for entry in value.as_array().into_iter().flatten() {
            each_entry(entry, &steps[1..], visit);
        }
        return;
    }
    let (keys, rest) = steps.split_at(next_index);
    if let Some(inner) = value_at(value, &keys.join(".")) {
        each_entry(inner, rest, visit);
    }
}

/// What two rival values are compared by.
pub(crate) struct Judge<'a> {
    pub words: &'a Words,
    pub mapping: &'a Mapping,
}

impl Judge<'_> {
    /// Of two values, the value that keeps the item open, or an unreadable value when there is no telling which does.
    fn safer<'c>(&self, role: Role, own: Cell<'c>, rival: Cell<'c>, arena: &'c Bump) -> Cell<'c> {
        if own.text() == rival.text() || own.is_unreadable() {
            return own;
        }
        let safer = match role {
            Role::Severity => self.more_severe(own, rival, arena),
            Role::Verdict if self.words.verdict(own) == Reading::Value(Verdict::Close) => Some(rival),
            Role::Verdict => Some(own),
            Role::Confidence => self.less_sure(own, rival),
            // Whether a high score or a low score keeps an item open is not known until the bar is.
            _ => None,
        };
        safer.unwrap_or_else(|| {
            Cell::Text(arena.alloc_str(&format!("{}{} or {}", Cell::UNREADABLE, own.text(), rival.text())))
        })
    }

    fn more_severe<'c>(&self, own: Cell<'c>, rival: Cell<'c>, arena: &'c Bump) -> Option<Cell<'c>> {
        // The mapping may yet learn the item's own word, and the queue is then read again.
        let Some(own_level) = self.words.level(own).value() else { return Some(own) };
        let level = self.level_of_rival(rival)?;
        if level <= own_level {
            return Some(own);
        }
        Some(Cell::Text(arena.alloc_str(self.words.scale.name(level)?)))
    }

    /// A second field has words of its own, such as P1 beside an urgency of low.
    fn level_of_rival(&self, rival: Cell) -> Option<Level> {
        self.words.level(rival).value().or_else(|| self.words.scale.find(usual_level(&rival.inner_text())?))
    }

    fn less_sure<'c>(&self, own: Cell<'c>, rival: Cell<'c>) -> Option<Cell<'c>> {
        let own_number = own.number_in(self.mapping.decimal).value()?;
        let rival_number = rival.number_in(self.mapping.decimal).value()?;
        Some(if rival_number < own_number { rival } else { own })
    }
}
