//! How dotted field names nest: `alert.rule` is a part of the object `alert`. Letter case is ignored.

use cutline_core::queue::{Queue, same_name};
use eyre::Result;

/// So many records show whether a field holds objects.
const RECORDS_LOOKED_AT: usize = 100;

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

/// The fields that hold objects, and so are read through their parts. A text is none, although JSON that is pasted into
/// it here and there gives it parts too.
pub(super) fn objects(queue: &Queue) -> Result<Vec<String>> {
    let leaves: foldhash::HashSet<String> = queue.leaf_fields().into_iter().collect();
    let mut outer = queue.source.fields();
    outer.retain(|field| !leaves.contains(field));
    if outer.is_empty() {
        return Ok(outer);
    }
    let records = queue.records(&queue.spread_rows(RECORDS_LOOKED_AT).collect::<Vec<_>>())?;
    outer.retain(|field| {
        let texts: Vec<_> = records.iter().filter_map(|record| record.borrowed_text(field)).collect();
        texts.iter().filter(|text| is_structured(text)).count() * 2 >= texts.len()
    });
    Ok(outer)
}

/// Whether the text is a list, or is for the most part an object.
fn is_structured(text: &str) -> bool {
    let object = text.find('{').zip(text.rfind('}')).map_or(0, |(start, end)| end.saturating_sub(start) + 1);
    object * 2 >= text.len() || text.starts_with('[') && text.ends_with(']')
}
