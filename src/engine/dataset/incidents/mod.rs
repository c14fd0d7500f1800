//! Finds what tells a queue's incidents apart when the user has not said: a group, and the fields that have bursts.
//!
//! The group is the first of these that the queue has: the one that a policy recorded or a preset names, a field
//! named like an incident, the id when ids repeat with other times, and, for a model that is being learned, a field
//! with bursts whose values pass as ids do. A guess is never required of a later export.

mod bursts;
mod group;
mod names;
mod passing;

use std::sync::Arc;

use cutline_core::mapping::GuessedGroup;
use cutline_core::mapping::{FieldNames, Mapping};
use cutline_core::queue::repeats::Repeated;
use cutline_core::queue::{GroupOrigin, Queue, Role, same_name};
use cutline_read::Loaded;
use cutline_score::Scorecard;
use eyre::Result;

pub(super) use self::bursts::bursts;
pub use self::group::named_group;
pub(crate) use self::group::{holds_fields, without_guess_unless};
pub(crate) use self::passing::passing_fields;
use crate::dataset::{Mode, Request};
use crate::explain::repeats;

/// What [`find`] learns beside what it puts into the queue.
pub struct IdUse {
    /// Some id belongs to several items. It is false when repeats were not looked for.
    pub has_reused_ids: bool,
}

/// Fills in the queue's group, repeats and bursts, and records a guess in the mapping. Repeats and bursts are looked
/// for only when incidents `are_counted`. `card` is the model that will score the queue.
pub fn find(request: &Request, card: Option<&Scorecard>, loaded: &mut Loaded, are_counted: bool) -> Result<IdUse> {
    let Loaded { queue, mapping, warnings } = loaded;
    let may_guess = !mapping.fields.contains_key(&Role::Group);
    if may_guess {
        group::guess_from_fields(queue, mapping)?;
    }
    let mut has_reused_ids = false;
    if are_counted {
        let repetitions = queue.find_repeats(may_guess, &request.zone)?;
        has_reused_ids = repetitions.iter().any(|repetition| repetition.of == Repeated::Id);
        warnings.extend(repetitions.iter().map(|repetition| repeats::warning(queue, repetition)));
    }
    if are_counted && (request.mode != Mode::List || card.is_some_and(Scorecard::is_unfitted)) {
        queue.bursts = Arc::new(bursts(queue, mapping, has_reused_ids, &request.zone)?);
    }
    if may_guess
        && queue.group.is_none()
        && card.is_some_and(Scorecard::is_unfitted)
        && let Some(field) = passing::likeliest_incident(queue)?
    {
        queue.group_by(&field, GroupOrigin::Bursts)?;
    }
    mapping.guessed_group = record(request, card, queue, mapping);
    Ok(IdUse { has_reused_ids })
}

/// The field of a guessed group that a model may use to keep an incident's own labels from its items. A policy that
/// was saved without that guess must decide as it did, so there the guess only counts incidents.
pub(crate) fn guess_for_scoring<'q>(request: &Request, queue: &'q Queue) -> Option<&'q String> {
    let is_named = matches!(queue.group_origin, GroupOrigin::Preset | GroupOrigin::Name);
    let field = queue.roles.get(&Role::Group).filter(|_| is_named)?;
    let recorded = request.read_options.mapping.guessed_group.iter().flat_map(|guess| guess.field.names());
    (request.policy.is_none() || recorded.into_iter().any(|name| same_name(name, field))).then_some(field)
}

/// What a policy saves of the guess.
fn record(request: &Request, card: Option<&Scorecard>, queue: &Queue, mapping: &Mapping) -> Option<GuessedGroup> {
    if mapping.fields.contains_key(&Role::Group) {
        return None;
    }
    // A record would let the history model use a group that it has just been measured without.
    let is_kept_from_model = card.is_some_and(|card| card.reads_earlier_labels())
        && queue.group_origin != GroupOrigin::RepeatedIds
        && guess_for_scoring(request, queue).is_none();
    match queue.roles.get(&Role::Group).filter(|_| !is_kept_from_model) {
        Some(field) => Some(GuessedGroup { field: FieldNames::One(field.clone()), by: queue.group_origin }),
        None => request.read_options.mapping.guessed_group.clone(),
    }
}
