//! Tells a pull that lacks a field by chance from an export that has lost it.
//!
//! JSON leaves out a field that an item has no value for, so a few items may lack one that the policy reads. The field
//! then counts as blank in each, as it would in a larger pull. When there are too many items for chance, or a table's
//! header lacks the field, the run stops.

use cutline_core::policy::Exception;
use cutline_core::queue::{Doubt, Role, Table, same_name};
use cutline_read::SparseField;
use cutline_score::Scorecard;
use eyre::Result;

use crate::dataset::request::FilledShares;
use crate::dataset::{Evaluation, Request};

/// Items come in bursts of one kind, so a run without the field must be far rarer than chance alone suggests.
const CHANCE_OF_A_FALSE_STOP: f64 = 1e-6;

/// What a policy should record about the fields that it reads. It reads the rule when its scope `has_rules`.
pub(in crate::dataset) fn filled_shares(evaluation: &Evaluation, has_rules: bool) -> Result<FilledShares> {
    let queue = &evaluation.queue;
    let mut fields = read_by(evaluation.model.as_ref().map(|model| &*model.card), &evaluation.exceptions.list);
    let roles = queue
        .roles
        .iter()
        .filter(|(role, _)| role.decides() || **role == Role::Group || has_rules && **role == Role::Rule);
    fields.extend(roles.map(|(_, field)| field.clone()));
    fields.retain(|field| queue.find_field(field).is_some());
    let tables = queue.scan(&fields, |_, table| Ok(count_filled(table)))?;
    let mut shares = FilledShares::new();
    for (column, field) in fields.into_iter().enumerate() {
        let filled: usize = tables.iter().map(|counts| counts[column]).sum();
        if filled < queue.len() {
            let share = filled.max(1) as f64 / queue.len() as f64;
            // Two digits are enough, and keep the file readable.
            shares.insert(field, format!("{share:.1e}").parse()?);
        }
    }
    Ok(shares)
}

fn count_filled(table: &Table) -> Vec<usize> {
    table.columns.iter().map(|cells| cells.iter().filter(|cell| !cell.is_blank()).count()).collect()
}

/// The fields that exceptions and a learned model read. A role's name in a condition is no field.
fn read_by(model: Option<&Scorecard>, exceptions: &[Exception]) -> Vec<String> {
    let mut fields: Vec<String> = exceptions.iter().flat_map(|exception| exception.when.fields()).cloned().collect();
    fields.retain(|name| name.parse::<Role>().ok().is_none_or(|role| role == Role::Rule));
    if let Some(card) = model {
        fields.extend(card.fitted_fields());
    }
    fields
}

/// The fields that a pull may lack under this request. Without a policy, a lacking field is more likely a typing error.
pub(in crate::dataset) fn allowed_by(request: &Request) -> Vec<SparseField> {
    if request.policy.is_none() {
        return Vec::new();
    }
    let mapping = &request.read_options.mapping;
    let few = Doubt::LEAST_ITEMS - 1;
    let mut allowed = Vec::new();
    let mut optional = read_by(request.model.as_deref(), &request.exceptions);
    optional.extend(mapping.fields.get(&Role::Group).into_iter().flat_map(|field| field.names()).cloned());
    optional.extend(mapping.derive.values().map(|derivation| derivation.from.clone()));
    for name in optional {
        allowed.push(SparseField { name, most_items: few });
    }
    for (name, &share) in &request.sparse_fields {
        let by_chance = CHANCE_OF_A_FALSE_STOP.ln() / (1.0 - share).ln();
        allowed.push(SparseField { name: name.clone(), most_items: few.max(by_chance as usize) });
    }
    // A pull may hold records of which none is an item, such as a log without alerts.
    for field in request.required.iter().filter_map(|role| mapping.fields.get(role)?.names().first()) {
        allowed.push(SparseField { name: field.clone(), most_items: 0 });
    }
    allowed.retain(|field| !request.joined.iter().any(|joined| same_name(joined, &field.name)));
    allowed
}
