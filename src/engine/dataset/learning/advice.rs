//! What someone should know before trusting a learned model's figures.

use cutline_core::queue::{Role, Warning, WarningKind};
use cutline_score::Scorecard;
use cutline_score::learned::{LeftOut, TermKind};
use cutline_score::values::names_incident;

/// Names the fields that only their values, or their names, showed to be filled in after triage.
pub(crate) fn left_out_warning(card: &Scorecard) -> Option<Warning> {
    let left_out = card.learned.as_ref()?.left_out.iter();
    let named = left_out.filter_map(|left| Some(format!("{} ({})", left.field, left.leak()?)));
    let named: Vec<String> = named.collect();
    (!named.is_empty()).then(|| {
        WarningKind::FieldsLeftOut.says(format!(
            "Left out as filled in after triage: {}. If one is known beforehand, add it with --use +FIELD.",
            named.join(", ")
        ))
    })
}

/// A ticket, a thread or a session is never taken for the group, so its field is learned from like any other.
pub fn ungrouped_warning(card: &Scorecard) -> Option<Warning> {
    let learned =
        card.learned.as_ref().filter(|learned| learned.left_out.iter().all(|left| left.why != LeftOut::GROUP))?;
    let categories = learned.terms.iter().filter(|term| term.kind == TermKind::Category);
    let field = categories.flat_map(|term| &term.fields).find(|field| names_incident(field))?;
    Some(WarningKind::UnusedField(Role::Group).says(format!(
        "The model goes by '{field}', which may name an incident, and so could be credited for remembering one. If it \
         does, use --map group={field}."
    )))
}
