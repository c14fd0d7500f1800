//! Scores that have seen their items' labels, where no model file says so.
//!
//! `score --json` marks each item that its model was fitted to, and the mark is read back here. A history model whose
//! key looks like hindsight has in effect seen every label. Neither kind of score is evidence for a certificate.

use std::sync::Arc;

use cutline_core::queue::seen::SEEN_FIELD;
use cutline_core::queue::{Cell, Column, Queue, Warning};
use eyre::Result;

use crate::dataset::Request;
use crate::explain::fitted_rows;

/// The rows whose scores have seen their labels, and a warning that says why. `keys` are a history model's.
pub(crate) fn find(request: &Request, queue: &Queue, keys: &[String]) -> Result<Option<(Column<bool>, Warning)>> {
    let keys = request.field_choices.not_vouched_for(keys);
    if let Some(suspect) = super::suspects(queue, &keys)?.first() {
        let warning = fitted_rows::reads_hindsight("The history model", &suspect.field, suspect.why);
        return Ok(Some((Arc::new(vec![true; queue.len()]), warning)));
    }
    let Some(marked) = marked_rows(queue)? else { return Ok(None) };
    let warning = fitted_rows::seen_by_scores(&marked);
    Ok(Some((marked, warning)))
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
