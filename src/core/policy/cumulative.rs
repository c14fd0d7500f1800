//! Cumulative counts by risk: how many items lie under a limit is a binary search.

use std::sync::Arc;

use foldhash::HashMap;

use super::grid::{Grid, Step, StepCounts};
use crate::parallel;

/// The weight of items by their risk. A clone shares the long lists, so it is cheap.
#[derive(Clone, Debug, Default)]
pub(crate) struct CumulativeCounts {
    /// Distinct risks, ascending, each with the weight of all items up to it.
    steps: Arc<Vec<(f64, u64)>>,
    /// The risks of items of weight one, ascending. Each takes half the room of a step, which pays where risks seldom
    /// repeat.
    singles: Arc<Vec<f64>>,
    /// Changes since the counts were built, such as a review's.
    patches: Vec<(f64, i64)>,
    /// Weight that no limit reaches.
    held: u64,
    /// Weight that lies under every finite limit.
    always: u64,
}

impl CumulativeCounts {
    /// The weight of the items whose risk is under `limit`.
    pub(crate) fn under(&self, limit: f64) -> u64 {
        let step = self.steps.partition_point(|&(risk, _)| risk < limit);
        let counted = step.checked_sub(1).map_or(0, |step| self.steps[step].1);
        let singles = self.singles.partition_point(|&risk| risk < limit) as u64;
        let patched = self.patches.iter().filter(|(risk, _)| *risk < limit).map(|(_, change)| change).sum();
        let always = if limit > f64::NEG_INFINITY { self.always } else { 0 };
        (counted + singles + always).saturating_add_signed(patched)
    }

    pub(crate) fn total(&self) -> u64 {
        let built = self.steps.last().map_or(0, |step| step.1) + self.singles.len() as u64 + self.held + self.always;
        built.saturating_add_signed(self.patches.iter().map(|(_, change)| change).sum())
    }

    /// The least risk at or over `limit`.
    pub(crate) fn next_from(&self, limit: f64) -> Option<f64> {
        let step = self.steps.get(self.steps.partition_point(|&(risk, _)| risk < limit)).map(|step| step.0);
        let single = self.singles.get(self.singles.partition_point(|&risk| risk < limit)).copied();
        step.into_iter().chain(single).min_by(f64::total_cmp)
    }

    /// The greatest risk under `limit`.
    pub(crate) fn last_under(&self, limit: f64) -> Option<f64> {
        let step = last_where(&self.steps, |&(risk, _)| risk < limit).map(|step| step.0);
        let single = last_where(&self.singles, |&risk| risk < limit).copied();
        step.into_iter().chain(single).max_by(f64::total_cmp)
    }

    /// Adds or removes weight without rebuilding. An infinite risk is never under a limit.
    pub(crate) fn patch(&mut self, risk: f64, change: i64) {
        if risk == f64::INFINITY {
            self.held = self.held.saturating_add_signed(change);
        } else {
            self.patches.push((risk, change));
        }
    }
}

/// The last of the first entries, for which `holds` is true. It is often the very last, which then needs no search.
fn last_where<T>(entries: &[T], holds: impl Fn(&T) -> bool) -> Option<&T> {
    entries.last().filter(|last| holds(last)).or_else(|| entries[..entries.partition_point(holds)].last())
}

/// Gathers risks in whichever of three ways is quickest: on a grid, in a hash table, or in a list to be sorted.
#[derive(Clone)]
pub(crate) struct CountsBuilder {
    grid: Grid,
    on_grid: StepCounts,
    /// Weights by the bits of their risk.
    counts: HashMap<u64, u64>,
    singles: Vec<f64>,
    held: u64,
    always: u64,
    bunched: bool,
}

impl CountsBuilder {
    /// `bunched` says that risks repeat a lot, when counting them beats sorting them.
    pub(crate) fn new(grid: Grid, bunched: bool) -> CountsBuilder {
        CountsBuilder {
            grid,
            on_grid: StepCounts::default(),
            counts: HashMap::default(),
            singles: Vec::new(),
            held: 0,
            always: 0,
            bunched,
        }
    }

    /// Adds one item by its step on this builder's grid. Returns false when the item has no step, and needs
    /// [`CountsBuilder::add`].
    #[inline(always)]
    pub(crate) fn add_step(&mut self, step: Step) -> bool {
        self.on_grid.add(step)
    }

    /// [`CountsBuilder::add`], by the item's step if it has one.
    #[inline(always)]
    pub(crate) fn add_on_grid_or_off(&mut self, risk: f64, weight: u64) {
        if weight != 1 || !self.add_step(self.grid.step(risk)) {
            self.add(risk, weight);
        }
    }

    /// An infinite risk stands for an item that no bar closes.
    #[inline]
    pub(crate) fn add(&mut self, risk: f64, weight: u64) {
        if risk == f64::INFINITY {
            self.held += weight;
        } else if risk == f64::NEG_INFINITY {
            self.always += weight;
        } else if weight == 1 && !self.bunched {
            self.singles.push(risk);
        } else {
            self.add_hashed(risk.to_bits(), weight);
        }
    }

    #[inline(never)]
    fn add_hashed(&mut self, bits: u64, weight: u64) {
        *self.counts.entry(bits).or_default() += weight;
    }

    /// Takes in what another thread has counted.
    pub(crate) fn absorb(&mut self, mut other: CountsBuilder) {
        self.on_grid.absorb(other.on_grid);
        for (bits, weight) in other.counts {
            self.add_hashed(bits, weight);
        }
        self.singles.append(&mut other.singles);
        self.held += other.held;
        self.always += other.always;
    }

    pub(crate) fn finish_all(builders: Vec<CountsBuilder>) -> Vec<CumulativeCounts> {
        parallel::map_items(builders, CountsBuilder::finish)
    }

    fn finish(mut self) -> CumulativeCounts {
        let mut steps: Vec<_> = self.counts.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)).collect();
        steps.extend(self.on_grid.into_risks(self.grid));
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        steps.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            earlier.1 += if same { later.1 } else { 0 };
            same
        });
        self.held += steps.pop_if(|last| last.0 == f64::INFINITY).map_or(0, |(_, count)| count);
        steps.shrink_to_fit();
        let mut total = 0;
        for (_, count) in &mut steps {
            total += *count;
            *count = total;
        }
        self.singles.sort_unstable_by(f64::total_cmp);
        self.singles.shrink_to_fit();
        CumulativeCounts {
            steps: Arc::new(steps),
            singles: Arc::new(self.singles),
            patches: Vec::new(),
            held: self.held,
            always: self.always,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    fn risk(step: i32, per_unit: f64) -> f64 {
        if step > 10_400 { f64::INFINITY } else { f64::from(step) / per_unit + 0.0 }
    }

    fn builder_of(items: &[(f64, u64)], grid: Grid) -> CountsBuilder {
        let mut builder = CountsBuilder::new(grid, true);
        for &(risk, weight) in items {
            builder.add_on_grid_or_off(risk, weight);
        }
        builder
    }

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn a_grid_and_a_second_thread_change_no_count(seed: u64, per_unit in prop::sample::select(&[1.0, 100.0, -1e4, 7.0][..])) {
            let mut random = fastrand::Rng::with_seed(seed);
            let items = (0..random.usize(20..20_000)).map(|_| (risk(random.i32(-50..10_500), per_unit), random.u64(..3)));
            let items: Vec<(f64, u64)> = items.collect();
            let grid = Grid::fitting(&Vec::from_iter(items.iter().map(|item| item.0)));
            let (first, second) = items.split_at(random.usize(..items.len()));
            let mut builder = builder_of(first, grid);
            builder.absorb(builder_of(second, grid));
            let counts = builder.finish();
            prop_assert_eq!(counts.total(), items.iter().map(|(_, weight)| weight).sum::<u64>());
            for &(limit, _) in items.iter().rev().take(20) {
                let under = items.iter().filter(|(risk, _)| *risk < limit);
                prop_assert_eq!(counts.under(limit), under.clone().map(|(_, weight)| weight).sum::<u64>());
                prop_assert_eq!(counts.last_under(limit), under.map(|(risk, _)| *risk).reduce(f64::max));
            }
        }
    }
}
