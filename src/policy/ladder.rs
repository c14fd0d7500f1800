//! Cumulative counts by risk: how many items lie under a limit is a binary search.

use foldhash::HashMap;
use rayon::prelude::*;

#[derive(Clone, Debug, Default)]
pub struct Ladder {
    /// Distinct risks, ascending, each with the weight of all items up to it.
    rungs: Vec<(f64, u64)>,
    /// Items of weight one, ascending. Half the size of a rung where risks seldom repeat.
    singles: Vec<f64>,
    /// Changes since it was built, such as a review's.
    patches: Vec<(f64, i64)>,
    /// Weight that no limit reaches.
    held: u64,
}

impl Ladder {
    pub fn under(&self, limit: f64) -> u64 {
        let rung = self.rungs.partition_point(|&(risk, _)| risk < limit);
        let counted = rung.checked_sub(1).map_or(0, |rung| self.rungs[rung].1);
        let singles = self.singles.partition_point(|&risk| risk < limit) as u64;
        let patched = self.patches.iter().filter(|(risk, _)| *risk < limit).map(|(_, change)| change).sum();
        (counted + singles).saturating_add_signed(patched)
    }

    pub fn total(&self) -> u64 {
        self.under(f64::INFINITY) + self.held
    }

    /// The least risk at or over `limit`.
    pub fn next_from(&self, limit: f64) -> Option<f64> {
        let rung = self.rungs.get(self.rungs.partition_point(|&(risk, _)| risk < limit)).map(|rung| rung.0);
        let single = self.singles.get(self.singles.partition_point(|&risk| risk < limit)).copied();
        rung.into_iter().chain(single).min_by(f64::total_cmp)
    }

    /// The greatest risk under `limit`.
    pub fn last_under(&self, limit: f64) -> Option<f64> {
        let rung = self.rungs[..self.rungs.partition_point(|&(risk, _)| risk < limit)].last().map(|rung| rung.0);
        let single = self.singles[..self.singles.partition_point(|&risk| risk < limit)].last().copied();
        rung.into_iter().chain(single).max_by(f64::total_cmp)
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

#[derive(Clone)]
pub struct LadderBuilder {
    counts: HashMap<u64, u64>,
    singles: Vec<f64>,
    held: u64,
    bunched: bool,
}

impl LadderBuilder {
    /// `bunched` says that risks repeat a lot, when counting them beats sorting them.
    pub fn new(bunched: bool) -> LadderBuilder {
        LadderBuilder { counts: HashMap::default(), singles: Vec::new(), held: 0, bunched }
    }

    /// An infinite risk stands for an item that no bar closes.
    #[inline]
    pub fn add(&mut self, risk: f64, weight: u64) {
        if risk == f64::INFINITY {
            self.held += weight;
        } else if weight == 1 && !self.bunched {
            self.singles.push(risk);
        } else {
            *self.counts.entry(risk.to_bits()).or_default() += weight;
        }
    }

    pub fn finish_all(builders: Vec<LadderBuilder>) -> Vec<Ladder> {
        builders.into_par_iter().map(LadderBuilder::finish).collect()
    }

    fn finish(mut self) -> Ladder {
        let mut rungs: Vec<_> = self.counts.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)).collect();
        rungs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut total = 0;
        for (_, count) in &mut rungs {
            total += *count;
            *count = total;
        }
        self.singles.sort_unstable_by(f64::total_cmp);
        self.singles.shrink_to_fit();
        Ladder { rungs, singles: self.singles, patches: Vec::new(), held: self.held }
    }
}
