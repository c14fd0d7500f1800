//! Most risks are round, such as confidences of four decimals, and counting those in place beats hashing or sorting.

/// Evenly spaced risks, from zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    per_unit: f64,
}

/// A risk's step on a [`Grid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step(u32);

impl Step {
    const LAST: u32 = 10_000;
    /// An infinite risk has a step so that a verdict, which cannot be predicted, needs no branch.
    const INFINITE: Step = Step(Step::LAST + 1);
    pub(crate) const OFF_GRID: Step = Step(u32::MAX);
}

impl Grid {
    pub(crate) const WHOLE_NUMBERS: Grid = Grid { per_unit: 1.0 };

    /// The grid that holds most of a sample of `risks`.
    pub(crate) fn fitting(risks: &[f64]) -> Grid {
        let grids = [1.0, -1.0, 100.0, -100.0, 1e4, -1e4].map(|per_unit| Grid { per_unit });
        grids.into_iter().max_by_key(|grid| grid.held_of_sample(risks)).unwrap_or(Grid::WHOLE_NUMBERS)
    }

    /// How many of an even sample of `risks` lie on this grid.
    fn held_of_sample(self, risks: &[f64]) -> usize {
        let sample = risks.iter().step_by(risks.len() / 256 + 1);
        sample.filter(|&&risk| self.step(risk) != Step::OFF_GRID).count()
    }

    /// A risk's step, which is off the grid unless it gives back exactly this risk. The function has no branch, so a
    /// loop over it vectorises.
    #[inline]
    pub(crate) fn step(self, risk: f64) -> Step {
        // A sum this large is a whole number, which stands in its low bits.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let rounded = risk * self.per_unit + ROUNDER;
        let step = rounded - ROUNDER;
        let is_exact = (step / self.per_unit == risk) & (step >= 0.0) & (step <= f64::from(Step::LAST));
        let other = if risk == f64::INFINITY { Step::INFINITE } else { Step::OFF_GRID };
        if is_exact { Step(rounded.to_bits() as u32) } else { other }
    }

    fn risk(self, step: Step) -> f64 {
        if step == Step::INFINITE { f64::INFINITY } else { f64::from(step.0) / self.per_unit + 0.0 }
    }
}

/// Rows by their step.
#[derive(Clone, Default)]
pub(crate) struct StepCounts {
    /// The steps one by one, while there are too few to repay the memory of `counts`.
    listed: Vec<u16>,
    counts: Vec<u32>,
}

impl StepCounts {
    const MOST_LISTED: usize = 2048;

    /// Counts one row. Returns false, and counts nothing, for [`Step::OFF_GRID`].
    #[inline(always)]
    pub(crate) fn add(&mut self, step: Step) -> bool {
        match self.counts.get_mut(step.0 as usize) {
            Some(count) => *count += 1,
            None if step == Step::OFF_GRID => return false,
            None => self.list(step),
        }
        true
    }

    #[inline(never)]
    fn list(&mut self, step: Step) {
        self.listed.push(step.0 as u16);
        if self.listed.len() == StepCounts::MOST_LISTED {
            self.counts = vec![0; Step::INFINITE.0 as usize + 1];
            for step in std::mem::take(&mut self.listed) {
                self.counts[usize::from(step)] += 1;
            }
        }
    }

    /// Takes in what another thread has counted.
    pub(crate) fn absorb(&mut self, mut other: StepCounts) {
        if self.counts.is_empty() {
            std::mem::swap(self, &mut other);
        }
        for (own, other) in self.counts.iter_mut().zip(other.counts) {
            *own += other;
        }
        for step in other.listed {
            self.add(Step(step.into()));
        }
    }

    /// Risks with their counts. A risk may come several times.
    pub(crate) fn into_risks(mut self, grid: Grid) -> impl Iterator<Item = (f64, u64)> {
        self.listed.sort_unstable();
        let counted = (0..).zip(self.counts).filter(|(_, count)| *count > 0);
        let listed = self.listed.into_iter().map(|step| (step.into(), 1));
        counted.chain(listed).map(move |(step, count)| (grid.risk(Step(step)), count.into()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_step_gives_back_its_risk_and_no_other(step in 0..=Step::LAST, per_unit in prop::sample::select(&[1.0, 100.0, -1e4][..]), any: f64) {
            let grid = Grid { per_unit };
            let round = f64::from(step) / per_unit;
            prop_assert_eq!(grid.step(round), Step(step));
            for risk in [round.next_up(), round.next_down(), -round, round * 3.0, any, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
                prop_assert!(grid.step(risk) == Step::OFF_GRID || grid.risk(grid.step(risk)) == risk, "{risk}");
            }
        }
    }
}
