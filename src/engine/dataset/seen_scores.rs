//! Scores that have seen their items' labels, where no model file says so.
//!
//! `score --json` marks each item that its model was fitted to, and the mark is read back here. A history model whose
//! key looks like hindsight has in effect seen every label. Neither kind of score is evidence for a certificate.

use std::sync::Arc;

use cutline_core::queue::seen::SEEN_FIELD;
use cutline_core::queue::{Cell, Column, Queue, Warning, WarningKind, count, counted};
use eyre::Result;

use super::Request;
use super::hindsight::{self, Suspect};

/// The rows whose scores have seen their labels, and a warning that says why. `keys` are a history model's.
pub(crate) fn find(request: &Request, queue: &Queue, keys: &[String]) -> Result<Option<(Column<bool>, Warning)>> {
    let keys = request.field_choices.not_vouched_for(keys);
    if let Some(suspect) = hindsight::suspects(queue, &keys)?.first() {
        return Ok(Some((Arc::new(vec![true; queue.len()]), hindsight_warning("The history model", suspect))));
    }
    let Some(marked) = marked_rows(queue)? else { return Ok(None) };
    let warning = WarningKind::Flattered.says(format!(
        "The model that made these scores had seen {} of the {}, so the matrix and the AUC flatter it. Only the others \
         count toward a certificate.",
        count(marked.iter().filter(|&&is_marked| is_marked).count() as u64),
        counted(marked.len() as u64, "row")
    ));
    Ok(Some((marked, warning)))
}

/// `reader` is the model or the exception that reads the suspect, as the subject of a sentence.
pub(crate) fn hindsight_warning(reader: &str, Suspect { field, why, .. }: &Suspect) -> Warning {
    WarningKind::Flattered.says(format!(
        "{reader} reads '{field}', which looks filled in after triage: {why}. So these labels are no evidence for it. \
         If a new item has that field, say so with --use +{field}."
    ))
}

/// The rows that `score --json` marked. `None` when there are none.
pub(crate) fn marked_rows(queue: &Queue) -> Result<Option<Column<bool>>> {
    let Some(field) = queue.find_field(SEEN_FIELD) else { return Ok(None) };
    let parts = queue.scan(&[field], |_, table| Ok(Vec::from_iter(table.columns[0].iter().map(is_marked))))?;
    let marked = parts.concat();
    Ok(marked.contains(&true).then(|| Arc::new(marked)))
}

/// A mark that cannot be read counts, since that only costs evidence.
fn is_marked(cell: &Cell) -> bool {
    !cell.is_absent() && cell.flag().value() != Some(false)
}

/// The rows that any of `columns` has. `None` stands for no rows.
pub(crate) fn in_any(columns: impl IntoIterator<Item = Option<Column<bool>>>) -> Option<Column<bool>> {
    let columns = columns.into_iter().flatten();
    columns.reduce(|one, other| Arc::new(one.iter().zip(other.iter()).map(|(one, other)| one | other).collect()))
}
