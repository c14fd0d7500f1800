//! How dotted field names nest: `alert.rule` is a part of the object `alert`. Letter case is ignored.

use cutline_core::queue::same_name;

/// Whether `field` is a part of the object `outer`.
pub(super) fn is_inside(field: &str, outer: &str) -> bool {
    field.split_at_checked(outer.len()).is_some_and(|(start, rest)| same_name(start, outer) && rest.starts_with('.'))
}

/// Whether `field` is `outer` itself, or a part of it.
pub(super) fn is_within(field: &str, outer: &str) -> bool {
    same_name(field, outer) || is_inside(field, outer)
}

pub(super) fn is_within_any(field: &str, outer: &[impl AsRef<str>]) -> bool {
    outer.iter().any(|outer| is_within(field, outer.as_ref()))
}
