//! Guesses the group from the names of a queue's fields.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{GroupOrigin, Queue, Role, Roles, Table, same_name};
use cutline_core::sorting::Ordered;
use eyre::Result;

use super::names::group_likeness;

/// A field that may be the group.
struct Candidate {
    field: String,
    origin: GroupOrigin,
    /// Its name would also suit a field that says whether the item was an incident.
    may_be_flag: bool,
}

/// Groups the queue by the first candidate whose values name something.
pub(super) fn guess_from_fields(queue: &mut Queue, mapping: &Mapping) -> Result<()> {
    for Candidate { field, origin, may_be_flag } in candidates(mapping, &queue.source.fields(), &queue.roles) {
        if !(may_be_flag && holds_flags(queue, &field)?) && queue.group_by(&field, origin)? {
            break;
        }
    }
    queue.likely_group = None;
    Ok(())
}

/// The field that would be tried first as the group, as far as names show.
pub fn named_group(mapping: &Mapping, fields: &[String], roles: &Roles) -> Option<String> {
    let best = candidates(mapping, fields, roles).into_iter().next();
    best.filter(|_| !mapping.fields.contains_key(&Role::Group)).map(|candidate| candidate.field)
}

/// The queue without its guessed group, unless that is in the field `kept`.
pub(crate) fn without_guess_unless(kept: Option<&String>, queue: &Queue) -> Queue {
    let mut queue = queue.clone();
    let is_kept = queue.roles.get(&Role::Group).zip(kept).is_some_and(|(own, kept)| same_name(own, kept));
    if queue.group_origin.is_guess() && !is_kept {
        queue.group = None;
        queue.roles.remove(&Role::Group);
    }
    queue
}

/// The fields that may be the group, best first. The id is never a candidate, since only its repeats can make it the
/// group.
fn candidates(mapping: &Mapping, fields: &[String], roles: &Roles) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    if let Some(guess) = mapping.guessed_group.as_ref().filter(|guess| guess.by != GroupOrigin::RepeatedIds) {
        let found = guess.field.names().iter().filter_map(|name| mapping.locate(name, fields));
        candidates.extend(found.map(|field| Candidate { field: field.clone(), origin: guess.by, may_be_flag: false }));
    }
    let mut named = Vec::from_iter(fields.iter().filter_map(|field| Some((group_likeness(field)?, field))));
    named.retain(|(_, field)| !holds_fields(field, fields));
    named.order_by_key(|(likeness, _)| *likeness);
    for (likeness, field) in named {
        candidates.push(Candidate { field: field.clone(), origin: GroupOrigin::Name, may_be_flag: likeness.is_bare });
    }
    candidates.retain(|candidate| !roles.values().any(|taken| same_name(taken, &candidate.field)));
    candidates
}

/// Whether the field is an object, whose parts are fields of their own.
pub(crate) fn holds_fields(field: &str, fields: &[String]) -> bool {
    fields.iter().any(|other| other.strip_prefix(field).is_some_and(|rest| rest.starts_with('.')))
}

/// Whether the field says only yes or no. The first rows nearly always show otherwise, which saves reading the rest.
fn holds_flags(queue: &Queue, field: &str) -> Result<bool> {
    const FIRST_ROWS: usize = 200;
    let first = queue.select(&Vec::from_iter(0..queue.len().min(FIRST_ROWS)));
    for rows in [&first, queue] {
        if rows.scan(&[field.to_owned()], |_, table| Ok(are_flags(table)))?.contains(&false) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn are_flags(table: &Table) -> bool {
    table.columns[0].iter().all(|cell| cell.is_absent() || cell.flag().value().is_some())
}
