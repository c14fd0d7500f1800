//! Real rows that an analysis leaves out, and whose misses can still refute its setting.

use cutline_core::policy::{Outside, OutsidePlace};
use cutline_core::queue::{Queue, Truth};
use eyre::Result;
use jiff::tz::TimeZone;

use crate::dataset::Selection;
use crate::dataset::exceptions::Exceptions;

/// The real and unsure rows of one place outside the analysed queue, such as the days before the chosen ones.
#[derive(Clone)]
pub(in crate::dataset) struct LeftOut {
    pub rows: Outside,
    /// What the policy's exceptions match in `rows`. `None` until the exceptions have been matched.
    pub exceptions: Option<Exceptions>,
    /// The text of the model that scored `rows`. The rows say nothing about any other version of that model.
    pub(crate) scored_by: Option<String>,
}

impl LeftOut {
    pub(crate) fn new(place: OutsidePlace, queue: Queue) -> LeftOut {
        LeftOut { rows: Outside { place, queue }, exceptions: None, scored_by: None }
    }

    /// The real and unsure items among `rows`, which ascend. `None` when there are none.
    pub(crate) fn among(place: OutsidePlace, queue: &Queue, rows: impl Iterator<Item = usize>) -> Option<LeftOut> {
        let rows: Vec<usize> = rows.filter(|&row| queue.truth[row] == Truth::Real || queue.is_unsure(row)).collect();
        (!rows.is_empty()).then(|| LeftOut::new(place, queue.select(&rows)))
    }

    /// The items before the chosen days, and the items after those days.
    pub(crate) fn by_days(queue: &Queue, selection: &Selection, zone: &TimeZone) -> Result<Vec<LeftOut>> {
        if !selection.has_days() {
            return Ok(Vec::new());
        }
        let (since, until) = selection.span(zone)?;
        let dated = (0..queue.len()).filter_map(|row| Some((row, queue.time_of(row)?.timestamp())));
        let before = dated.clone().filter(|(_, time)| since.is_some_and(|since| *time < since));
        let after = dated.filter(|(_, time)| until.is_some_and(|until| *time > until));
        let before = LeftOut::among(OutsidePlace::Before, queue, before.map(|(row, _)| row));
        let after = LeftOut::among(OutsidePlace::After, queue, after.map(|(row, _)| row));
        Ok(before.into_iter().chain(after).collect())
    }
}
