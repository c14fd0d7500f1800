//! Lays a stop and a policy's scope over what its exceptions make of each row, so that the one decision sees all three.

use std::collections::BTreeSet;
use std::sync::Arc;

use cutline_core::policy::{NovelRows, Novelty, Resolver};
use cutline_core::queue::{Column, Effect, Excepted, Marks, Queue};

/// The column that the decision reads. `None` when nothing bears on any row.
pub(in crate::dataset) fn column(
    resolver: &Resolver,
    queue: &Queue,
    novel: &NovelRows,
    is_stopped: bool,
) -> Option<Column<Excepted>> {
    if resolver.exceptions.is_empty() && novel.is_empty() && !is_stopped {
        return None;
    }
    let mut column = resolver.column(queue);
    if !novel.is_empty() {
        novel.keep_open(&mut column, queue, resolver.cut, resolver.exceptions);
    }
    if is_stopped {
        // A stop says nothing of the rule, so the evidence is left as it is.
        column.iter_mut().for_each(|own| own.effect = Effect::Stopped);
    }
    Some(Arc::new(column))
}

/// The value that puts a row out of scope, also under a stop or the floor.
pub(in crate::dataset) fn novelty<'a>(queue: &Queue, novel: &'a NovelRows, row: usize) -> Option<&'a Novelty> {
    let own = queue.exceptions.as_ref()?[row];
    novel
        .of(row)
        .filter(|_| own.as_evidence == Effect::OutOfScope && !queue.marks[row].has(Marks::BROKEN.with(Marks::EXCLUDED)))
}

/// Every value that puts some row out of scope.
pub(in crate::dataset) fn novelties(queue: &Queue, novel: &NovelRows) -> Vec<Novelty> {
    let rows = if novel.is_empty() { 0 } else { queue.len() };
    let distinct: BTreeSet<&Novelty> = (0..rows).filter_map(|row| novelty(queue, novel, row)).collect();
    distinct.into_iter().cloned().collect()
}
