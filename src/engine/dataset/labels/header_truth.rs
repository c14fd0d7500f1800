//! Truth from a mail's `X-Truth` header. Any sender can write one, so it is learned from only when mapped by name.

use std::sync::Arc;

use cutline_core::mapping::{FieldNames, Mapping};
use cutline_core::queue::{Queue, Role, Truth, Warning, WarningKind, same_name};
use cutline_read::{Loaded, TRUTH_HEADER};
use eyre::Result;

use super::reviews;
use crate::dataset::Request;

/// Whether the truth comes from the header, and the user has not named that header.
pub(crate) fn is_untrusted(request: &Request, queue: &Queue) -> bool {
    queue.roles.get(&Role::Truth).is_some_and(|field| same_name(field, TRUTH_HEADER))
        && !request.read_options.mapping.fields.contains_key(&Role::Truth)
}

/// The queue with only the labels that may be learned from. Reviews are always among those labels.
pub(crate) fn to_learn_from(request: &Request, queue: &Queue, mapping: &Mapping) -> Result<Queue> {
    if !is_untrusted(request, queue) {
        return Ok(queue.clone());
    }
    let queue = Queue { truth: Arc::new(vec![Truth::Unlabelled; queue.len()]), ..queue.clone() };
    Ok(reviews::overlay(request, Loaded { queue, mapping: mapping.clone(), warnings: Vec::new() })?.queue)
}

pub(crate) fn warning(request: &Request, queue: &Queue) -> Option<Warning> {
    is_untrusted(request, queue).then(|| {
        WarningKind::HeaderTruth.says(
            "The truth comes from X-Truth headers, which any sender can write, so no model learns from it. \
             If you wrote them all, say so with --map truth=X-Truth.",
        )
    })
}

/// A mapping may call the header `truth`, as the first release did.
pub(crate) fn name_the_header(mapping: &mut Mapping, fields: &[String]) {
    let lacks_truth = !fields.iter().any(|field| same_name(field, "truth"));
    let has_header = fields.iter().any(|field| same_name(field, TRUTH_HEADER));
    if let Some(field) = mapping.fields.get_mut(&Role::Truth)
        && matches!(field.names(), [name] if same_name(name, "truth"))
        && lacks_truth
        && has_header
    {
        *field = FieldNames::One(TRUTH_HEADER.to_owned());
    }
}
