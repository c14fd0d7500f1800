//! The matrix for each value of a field. Slices get no certificate.

use super::{Counts, Cut, Decider, Setting};
use crate::parallel;
use crate::queue::{FieldColumn, Queue};

/// The outcomes of the items that have one value.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    /// Empty for the items that have no value.
    pub value: String,
    /// In a slice by several fields, the value of each field.
    pub parts: Vec<String>,
    pub counts: Counts,
}

/// One slice for each text of `keys` that has items, in the column's order. A column of numbers has none.
pub fn slices(queue: &Queue, cut: Cut, setting: Setting, keys: &FieldColumn) -> Vec<Slice> {
    let FieldColumn::Texts { codes, texts } = keys else { return Vec::new() };
    let decider = Decider::new(queue, cut);
    let runs = parallel::map_runs(queue.len(), |rows| Vec::from_iter(rows.map(|row| decider.outcome(row, setting))));
    let outcomes = parallel::joined(runs);
    let mut counts = vec![Counts::default(); texts.len()];
    for (row, (&code, outcome)) in codes.iter().zip(outcomes).enumerate() {
        counts[code as usize].add(outcome, queue.weight_of(row));
    }
    let slices = texts.iter().zip(counts).filter(|(_, counts)| counts.total() > 0);
    slices.map(|(value, counts)| Slice { value: value.to_string(), parts: Vec::new(), counts }).collect()
}
