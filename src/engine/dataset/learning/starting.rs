//! Which inputs a fit starts from: the queue's own score, and the urgency that the message model gives a text.

use cutline_core::queue::{FieldColumn, Kind, Queue, Role};
use cutline_read::role_named;
use cutline_score::learned::{FieldInput, Values, signals};
use eyre::Result;

/// The ranges of a score are cut from this many rows, with a label or without.
const ROWS_FOR_RANGES: usize = 2000;

pub(super) fn is_own_score(queue: &Queue, field: &str) -> bool {
    queue.role_of(field).or(role_named(field)) == Some(Role::Score)
}

/// Turns the numbers that a fit starts from into scores. `queue` has the unlabelled rows too.
pub(super) fn mark_scores(inputs: &mut [FieldInput], queue: &Queue) -> Result<()> {
    for FieldInput { fields, values } in inputs {
        let Values::Numbers(numbers) = values else { continue };
        if signals::is_urgency(&fields[0]) {
            *values = Values::Scores { numbers: std::mem::take(numbers), edges: signals::URGENCY_EDGES.to_vec() };
        } else if is_own_score(queue, &fields[0]) {
            *values = Values::scores(std::mem::take(numbers), &sample_of(queue, &fields[0])?);
        }
    }
    Ok(())
}

fn sample_of(queue: &Queue, field: &str) -> Result<Vec<f64>> {
    let rows: Vec<usize> = queue.spread_rows(ROWS_FOR_RANGES).collect();
    Ok(match queue.select(&rows).columns(&[(vec![field.to_owned()], Kind::Number)])?.pop() {
        Some(FieldColumn::Numbers(numbers)) => numbers,
        _ => Vec::new(),
    })
}
