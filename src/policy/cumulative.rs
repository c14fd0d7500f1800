//! Cumulative counts by risk: how many items lie under a limit is a binary search.

use foldhash::HashMap;
use rayon::prelude::*;

#[derive(Clone, Debug, Default)]
pub struct CumulativeCounts {
    /// Distinct risks, ascending, each with the weight of all items up to it.
    steps: Vec<(f64, u64)>,
    /// Items of weight one, ascending. Half the size of a step where risks seldom repeat.
    singles: Vec<f64>,
    /// Changes since it was built, such as a review's.
    patches: Vec<(f64, i64)>,
    /// Weight that no limit reaches.
    held: u64,
    /// Weight that lies under every finite limit.
    always: u64,
}

impl CumulativeCounts {
    pub fn under(&self, limit: f64) -> u64 {
        let step = self.steps.partition_point(|&(risk, _)| risk < limit);
        let counted = step.checked_sub(1).map_or(0, |step| self.steps[step].1);
        let singles = self.singles.partition_point(|&risk| risk < limit) as u64;
        let patched = self.patches.iter().filter(|(risk, _)| *risk < limit).map(|(_, change)| change).sum();
        let always = if limit > f64::NEG_INFINITY { self.always } else { 0 };
        (counted + singles + always).saturating_add_signed(patched)
    }

    pub fn total(&self) -> u64 {
        let built = self.steps.last().map_or(0, |step| step.1) + self.singles.len() as u64 + self.held + self.always;
        built.saturating_add_signed(self.patches.iter().map(|(_, change)| change).sum())
    }

    /// The least risk at or over `limit`.
    pub fn next_from(&self, limit: f64) -> Option<f64> {
        let step = self.steps.get(self.steps.partition_point(|&(risk, _)| risk < limit)).map(|step| step.0);
        let single = self.singles.get(self.singles.partition_point(|&risk| risk < limit)).copied();
        step.into_iter().chain(single).min_by(f64::total_cmp)
    }

    /// The greatest risk under `limit`.
    pub fn last_under(&self, limit: f64) -> Option<f64> {
        let step = self.steps[..self.steps.partition_point(|&(risk, _)| risk < limit)].last().map(|step| step.0);
        let single = self.singles[..self.singles.partition_point(|&risk| risk < limit)].last().copied();
        step.into_iter().chain(single).max_by(f64::total_cmp)
    }

    /// Adds or removes weight without rebuilding. An infinite risk is never under a limit.
    pub fn patch(&mut self, risk: f64, change: i64) {
        if risk == f64::INFINITY {
            self.held = self.held.saturating_add_signed(change);
        } else {
            self.patches.push((risk, change));
        }
    }
}

/// Most risks are round, such as confidences of four decimals, and counting those in place beats hashing.
#[derive(Clone, Default)]
struct Grid {
    per_unit: f64,
    weights: Vec<u64>,
}

impl Grid {
    const STEPS: u32 = 10_000;
    /// Counts of fewer items than this would not repay a grid's memory.
    const WORTH_AFTER: usize = 4096;

    /// The one that holds most of `risks`.
    fn fitting(risks: impl Iterator<Item = f64> + Clone) -> Grid {
        let held = |per_unit: &f64| risks.clone().take(64).filter_map(|risk| Grid::step(*per_unit, risk)).count();
        let per_unit = [1.0, -1.0, 100.0, -100.0, 1e4, -1e4].into_iter().max_by_key(held).unwrap_or(1.0);
        Grid { per_unit, weights: vec![0; Grid::STEPS as usize + 1] }
    }

    /// `None` unless the step gives back exactly this risk.
    #[inline]
    fn step(per_unit: f64, risk: f64) -> Option<usize> {
        let step = (risk * per_unit + 0.5) as u32;
        (step <= Grid::STEPS && (f64::from(step) / per_unit).to_bits() == risk.to_bits()).then_some(step as usize)
    }

    fn steps(&self) -> impl Iterator<Item = (f64, u64)> {
        let used = (0_u32..).zip(&self.weights).filter(|(_, weight)| **weight > 0);
        used.map(|(step, weight)| (f64::from(step) / self.per_unit, *weight))
    }
}

#[derive(Clone)]
pub struct CountsBuilder {
    counts: HashMap<u64, u64>,
    hashed: usize,
    grid: Grid,
    singles: Vec<f64>,
    held: u64,
    always: u64,
    bunched: bool,
}

impl CountsBuilder {
    /// `bunched` says that risks repeat a lot, when counting them beats sorting them.
    pub fn new(bunched: bool) -> CountsBuilder {
        CountsBuilder {
            counts: HashMap::default(),
            hashed: 0,
            grid: Grid::default(),
            singles: Vec::new(),
            held: 0,
            always: 0,
            bunched,
        }
    }

    /// An infinite risk stands for an item that no bar closes.
    #[inline(always)]
    pub fn add(&mut self, risk: f64, weight: u64) {
        if risk == f64::INFINITY {
            self.held += weight;
        } else if risk == f64::NEG_INFINITY {
            self.always += weight;
        } else if weight == 1 && !self.bunched {
            self.singles.push(risk);
        } else {
            self.count(risk, weight);
        }
    }

    #[inline(always)]
    fn count(&mut self, risk: f64, weight: u64) {
        if let Some(step) = Grid::step(self.grid.per_unit, risk).filter(|_| weight > 0)
            && let Some(count) = self.grid.weights.get_mut(step)
        {
            *count += weight;
        } else {
            self.add_hashed(risk, weight);
        }
    }

    #[inline(never)]
    fn add_hashed(&mut self, risk: f64, weight: u64) {
        *self.counts.entry(risk.to_bits()).or_default() += weight;
        self.hashed += 1;
        if self.hashed == Grid::WORTH_AFTER {
            self.grid = Grid::fitting(self.counts.keys().map(|&bits| f64::from_bits(bits)));
            // The grid is in order already, so the less that stays outside it, the less there is to sort.
            std::mem::take(&mut self.counts)
                .into_iter()
                .for_each(|(bits, weight)| self.count(f64::from_bits(bits), weight));
        }
    }

    /// Takes in what another thread has counted.
    pub fn absorb(&mut self, mut other: CountsBuilder) {
        if other.hashed > self.hashed {
            std::mem::swap(self, &mut other);
        }
        let hashed = other.counts.into_iter().map(|(bits, weight)| (f64::from_bits(bits), weight));
        hashed.chain(other.grid.steps()).for_each(|(risk, weight)| self.count(risk, weight));
        self.singles.append(&mut other.singles);
        (self.held, self.always) = (self.held + other.held, self.always + other.always);
    }

    pub fn finish_all(builders: Vec<CountsBuilder>) -> Vec<CumulativeCounts> {
        builders.into_par_iter().map(CountsBuilder::finish).collect()
    }

    fn finish(mut self) -> CumulativeCounts {
        let mut steps: Vec<_> = self.counts.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)).collect();
        steps.extend(self.grid.steps());
        steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        steps.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            earlier.1 += if same { later.1 } else { 0 };
            same
        });
        let mut total = 0;
        for (_, count) in &mut steps {
            total += *count;
            *count = total;
        }
        self.singles.sort_unstable_by(f64::total_cmp);
        self.singles.shrink_to_fit();
        CumulativeCounts { steps, singles: self.singles, patches: Vec::new(), held: self.held, always: self.always }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn a_grid_and_a_second_thread_change_no_count(seed: u64, per_unit in prop::sample::select(&[1.0, 100.0, -1e4, 7.0][..])) {
            let mut random = fastrand::Rng::with_seed(seed);
            let items = (0..3 * Grid::WORTH_AFTER).map(|_| (f64::from(random.i32(-50..10_500)) / per_unit, random.u64(..3)));
            let items: Vec<(f64, u64)> = items.collect();
            let [mut builder, mut other] = [(); 2].map(|()| CountsBuilder::new(true));
            let (first, second) = items.split_at(random.usize(..items.len()));
            first.iter().for_each(|&(risk, weight)| builder.add(risk, weight));
            second.iter().for_each(|&(risk, weight)| other.add(risk, weight));
            builder.absorb(other);
            let counts = builder.finish();
            for &(limit, _) in items.iter().rev().take(20) {
                let under = items.iter().filter(|(risk, _)| *risk < limit);
                prop_assert_eq!(counts.under(limit), under.clone().map(|(_, weight)| weight).sum::<u64>());
                prop_assert_eq!(counts.last_under(limit), under.map(|(risk, _)| *risk).reduce(f64::max));
            }
        }
    }
}
