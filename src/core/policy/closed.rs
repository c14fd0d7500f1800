//! Counts what a setting closes when one thing has several rows: an item with copies, or an incident with items.

use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::decision::CountedRow;
use super::grid::Grid;
use crate::parallel;
use crate::queue::Queue;

/// Things of several rows, counted by the settings that close them.
///
/// A floor lets a prefix of the buckets through. A thing that one bucket and one risk describe is counted in that
/// bucket, in the first half of the list. Any other thing is counted in the second half, once for each prefix, at the
/// risk that closes it there.
#[derive(Clone, Default)]
pub(crate) struct ClosedCounts(Vec<CumulativeCounts>);

/// Gathers the things that become [`ClosedCounts`], in the same slots.
pub(crate) struct ClosedCountsBuilder(Vec<CountsBuilder>);

/// Tells `put` where a thing belongs that is closed once each of its `items` has a closed row.
fn place<'a>(items: impl Iterator<Item = &'a [CountedRow]> + Clone, buckets: usize, mut put: impl FnMut(usize, f64)) {
    if items.clone().all(|rows| rows.len() == 1) {
        let worst = items.map(|rows| (rows[0].bucket, rows[0].risk)).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        if let Some((bucket, risk)) = worst {
            put(bucket, risk);
        }
        return;
    }
    for bucket in 0..buckets {
        let risks = items.clone().map(|rows| least_risk_up_to(bucket, rows));
        put(buckets + bucket, risks.fold(f64::NEG_INFINITY, f64::max));
    }
}

/// The least risk among the rows in `bucket` or under it. Infinite when there is no such row.
#[inline]
fn least_risk_up_to(bucket: usize, rows: &[CountedRow]) -> f64 {
    rows.iter().filter(|row| row.bucket <= bucket).fold(f64::INFINITY, |risk, row| risk.min(row.risk))
}

impl ClosedCountsBuilder {
    pub(crate) fn new(queue: &Queue) -> ClosedCountsBuilder {
        ClosedCountsBuilder::on_grid(queue, Grid::WHOLE_NUMBERS)
    }

    /// Most things of one row will have their risks on `grid`.
    pub(crate) fn on_grid(queue: &Queue, grid: Grid) -> ClosedCountsBuilder {
        ClosedCountsBuilder(vec![CountsBuilder::new(grid, false); 2 * (queue.scale.len() + 1)])
    }

    /// Adds a thing that is closed once each of its `items` has a closed row.
    pub(crate) fn add<'a>(&mut self, items: impl Iterator<Item = &'a [CountedRow]> + Clone, weight: u64) {
        place(items, self.0.len() / 2, |slot, risk| self.0[slot].add(risk, weight));
    }

    /// Adds a thing of one row. Nearly every thing is one, so this skips the search for its place.
    #[inline]
    pub(crate) fn add_row(&mut self, row: &CountedRow, weight: u64) {
        self.0[row.bucket].add_on_grid_or_off(row.risk, weight);
    }

    /// Adds a thing that is closed as soon as any of its `rows` is.
    #[inline]
    pub(crate) fn add_item(&mut self, rows: &[CountedRow], weight: u64) {
        self.add(std::iter::once(rows), weight);
    }

    /// Takes in what another thread has gathered.
    pub(crate) fn absorb(&mut self, other: ClosedCountsBuilder) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            own.absorb(other);
        }
    }

    pub(crate) fn finish(self) -> ClosedCounts {
        ClosedCounts(CountsBuilder::finish_all(self.0))
    }
}

impl ClosedCounts {
    /// Adds or removes one thing without rebuilding.
    pub(crate) fn patch<'a>(&mut self, items: impl Iterator<Item = &'a [CountedRow]> + Clone, change: i64) {
        place(items, self.0.len() / 2, |slot, risk| self.0[slot].patch(risk, change));
    }

    pub(crate) fn total(&self) -> u64 {
        self.sum(self.0.len() / 2, CumulativeCounts::total)
    }

    /// The weight of the things that close under `limit`, with `open` buckets let through.
    pub(crate) fn closed(&self, open: usize, limit: f64) -> u64 {
        self.sum(open, |counts| counts.under(limit))
    }

    fn sum(&self, open: usize, count: impl Fn(&CumulativeCounts) -> u64) -> u64 {
        let (alone, joint) = self.0.split_at(self.0.len() / 2);
        let open = open.min(alone.len());
        alone[..open].iter().chain(joint[..open].last()).map(count).sum()
    }
}

/// Calls `visit` with the rows that have one `key`, and alone with each row that has no key. Only the numbers of keyed
/// rows are kept meanwhile, and `counted` makes those rows again.
pub(crate) fn each_run(
    rows: impl Iterator<Item = CountedRow>,
    key: impl Fn(usize) -> Option<u64>,
    counted: impl Fn(usize) -> Option<CountedRow>,
    mut visit: impl FnMut(&mut Vec<CountedRow>),
) {
    // A key takes 33 bits and a row 31, since ten million rows should cost eight bytes each.
    const ROW_BITS: u32 = 31;
    let mut keyed = Vec::new();
    let mut run = Vec::new();
    for row in rows {
        match key(row.row) {
            Some(key) => keyed.push(key << ROW_BITS | row.row as u64),
            None => {
                run.clear();
                run.push(row);
                visit(&mut run);
            }
        }
    }
    parallel::sort(&mut keyed);
    for same in keyed.chunk_by(|a, b| a >> ROW_BITS == b >> ROW_BITS) {
        run.clear();
        run.extend(same.iter().filter_map(|entry| counted((entry & ((1 << ROW_BITS) - 1)) as usize)));
        visit(&mut run);
    }
}

/// What makes several rows one incident.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Joining {
    /// Being copies of one item.
    Items,
    /// Having one group, or being copies of one item.
    Groups,
}

/// Marks the key of an item with copies, which could otherwise be taken for a group's.
const ITEM_KEY: u64 = 1 << 32;

impl Joining {
    /// What the rows of one incident have in common. `None` for a row that stands alone.
    #[inline]
    pub(crate) fn key(self, queue: &Queue, row: usize) -> Option<u64> {
        let first_copy = queue.repeated(row);
        let group = queue.group_of(first_copy.map_or(row, |first| first as usize)).filter(|_| self == Joining::Groups);
        group.map(u64::from).or(first_copy.map(|first| ITEM_KEY | u64::from(first)))
    }

    /// How many incidents the rows with one key stand for. A group is one, whatever its rows weigh.
    #[inline]
    pub(crate) fn weight(self, queue: &Queue, rows: &[CountedRow]) -> Option<u64> {
        let heaviest = rows.iter().map(|row| row.weight).max()?;
        Some(if self.key(queue, rows[0].row).is_some_and(|key| key < ITEM_KEY) { 1 } else { heaviest })
    }
}

/// Whether two neighbours are copies of one item.
pub(crate) fn same_item(queue: &Queue) -> impl Fn(&CountedRow, &CountedRow) -> bool + Clone {
    |a, b| queue.repeated(a.row).is_some() && queue.repeated(a.row) == queue.repeated(b.row)
}
