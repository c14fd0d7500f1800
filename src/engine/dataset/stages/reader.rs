//! Chooses the model and the mapping from a source's first records, and makes the reader for the rest.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Cell, DecimalMark, Kind, Reading, Record, Records, Role};
use cutline_read::{Loader, Source, is_mail, presets, role_named};
use cutline_score as score;
use cutline_score::Scorecard;
use eyre::Result;

use crate::dataset::labels::header_truth;
use crate::dataset::policy_file::sparse_fields;
use crate::dataset::{Request, incidents};

/// The roles that a pinned request never finds by name.
const DECIDING_ROLES: [Role; 4] = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score];

/// The reader of `source`, and the model that will score what it reads.
pub(super) fn with_model(source: Arc<Source>, request: &Request) -> Result<(Loader, Option<Arc<Scorecard>>)> {
    let asked = &request.read_options.mapping;
    let preset = presets::choose(asked, &source.fields(), !request.is_pinned())?;
    let preset_has_score = preset.as_ref().is_some_and(|preset| preset.fields.contains_key(&Role::Score));
    let may_recognise = !request.is_pinned() && !is_mapped(asked, Role::Score) && !preset_has_score;
    let card = match &request.model {
        None if may_recognise => recognise_model(&source)?.map(Arc::new),
        chosen => chosen.clone(),
    };

    let fields = source.fields();
    let joined = source.joined_fields();
    let supplied = card.as_ref().map_or(Vec::new(), |card| supplied_roles(card, &fields));
    let mut guessed = Vec::from(Role::ALL);
    guessed.retain(|role| !supplied.contains(role));
    if request.is_pinned() {
        guessed.retain(|role| !DECIDING_ROLES.contains(role));
    }
    let mut mapping =
        presets::fit(asked.clone(), preset, &fields, &joined, &request.required, |role| !supplied.contains(&role));
    header_truth::name_the_header(&mut mapping, &fields);
    let hints = Mapping { fields: card.iter().flat_map(|card| card.roles.clone()).collect(), ..Mapping::default() };
    let numbers = card.as_ref().map_or(Vec::new(), |card| fields_of_numbers(card, &source));
    let mut reader = Loader {
        source,
        mapping: mapping.over(hints),
        guessed,
        required: request.required.clone(),
        reserved: card.as_deref().map_or(Vec::new(), fields_of_signals),
        numbers,
        sparse: sparse_fields::allowed_by(request),
        likely_group: None,
        zone: request.zone.clone(),
    };
    reader.likely_group = incidents::named_group(&reader.mapping, &fields, &reader.roles());
    Ok((reader, card))
}

/// Whether the mapping names a field for the role. `--map role=` names none.
pub(super) fn is_mapped(mapping: &Mapping, role: Role) -> bool {
    mapping.fields.get(&role).is_some_and(|field| !field.names().is_empty())
}

/// The roles whose values a model makes.
pub(super) fn filled_roles(card: &Scorecard) -> Vec<Role> {
    let mut roles = vec![Role::Score];
    roles.extend(&card.supplies);
    roles
}

/// The roles that a model fills or reads for itself, so that no field is guessed for them.
pub(super) fn supplied_roles(card: &Scorecard, fields: &[String]) -> Vec<Role> {
    let mut roles = filled_roles(card);
    // Most mail has no priority header, so as a severity that header would leave most mail unreadable.
    if card.is_made_by_fitting() && is_mail(fields) {
        roles.push(Role::Severity);
    }
    roles
}

/// Messages that a triager has judged already are not scored again just for having a subject and a body.
fn recognise_model(source: &Source) -> Result<Option<Scorecard>> {
    let fields = source.fields();
    let judged = fields.iter().any(|field| matches!(role_named(field), Some(Role::Verdict | Role::Score)));
    Ok(score::recognise(&fields)?.filter(|card| !(judged && card.yields_to_a_triager())))
}

fn fields_of_signals(card: &Scorecard) -> Vec<String> {
    card.signals.iter().flat_map(|signal| card.fields_of(signal.input())).collect()
}

/// The fields that show a model how the file writes its numbers.
fn fields_of_numbers(card: &Scorecard, source: &Source) -> Vec<String> {
    let inputs = card.inputs().into_iter().filter(|(_, kind)| *kind == Kind::Number);
    let mut fields: Vec<String> = inputs.flat_map(|(name, _)| card.fields_of(&name)).collect();
    // A fit may take any field for a number, and must read each as the fitted model later will.
    if card.is_made_by_fitting() {
        fields.extend(source.fields().into_iter().filter(|field| holds_only_numbers(source.sample(), field)));
    }
    fields
}

fn holds_only_numbers(records: &[Record], field: &str) -> bool {
    let mut texts = records.iter().filter_map(|record| record.borrowed_text(field));
    texts.all(|text| Cell::Text(&text).number_in(Some(DecimalMark::Comma)) != Reading::Unreadable)
}
