//! When a reader of a backlog may stop: the rule of Callaghan and Müller-Hansen (Systematic Reviews, 2020).
//!
//! The last items read are taken for a random sample of what was unread before them. If so few real ones would
//! seldom have come up while recall was still under the target, it is safe to stop. That holds as long as the
//! order is no worse than random. The test is repeated after every read, and [`test_level`] pays for that.

use statrs::function::factorial::ln_binomial;

use super::DELTA;
use crate::queue::Truth;

pub const CONFIDENCE: f64 = 1.0 - DELTA;

/// How far the reading has come.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub items: usize,
    /// Items that were read in the order offered.
    pub offered: usize,
    /// Labels that the order did not ask for: given with the file, or picked by hand. Such labels are no sample.
    pub given: usize,
    /// The real items among all that were read.
    pub found: usize,
    /// Items that their reader was unsure of. Each ends a benign run, and none counts as found.
    pub unsure: usize,
    /// A run starts before the first offered item, and after each offered item that was not benign.
    run_starts: Vec<RunStart>,
}

/// The counts at the start of a run of benign items.
#[derive(Clone, Copy, Debug, PartialEq)]
struct RunStart {
    offered: usize,
    given: usize,
}

/// Why the reader may stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// Recall has reached the target, with [`CONFIDENCE`].
    TargetReached,
    AllRead,
}

/// What follows from the reading so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlook {
    pub progress: Progress,
    /// The share of the real items that may be left unread.
    pub max_miss: f64,
    pub stop: Option<StopReason>,
    /// The most real items that can be unread, with [`CONFIDENCE`].
    pub most_left: usize,
    /// A guess at the real items that are unread. `None` until there are enough reads to see a trend.
    pub likely_left: Option<usize>,
    /// How many more benign items in a row would make it safe to stop.
    pub reads_to_stop: usize,
}

impl Progress {
    pub fn of(items: usize) -> Progress {
        Progress { items, ..Progress::default() }
    }

    /// Counts one more item as read. Its truth is unlabelled when its reader was unsure.
    pub fn add(&mut self, truth: Truth, was_offered: bool) {
        self.found += usize::from(truth == Truth::Real);
        self.unsure += usize::from(truth == Truth::Unlabelled);
        if !was_offered {
            self.given += 1;
            return;
        }
        self.add_benign_run(1);
        if truth != Truth::Benign {
            self.start_run();
        }
    }

    fn add_benign_run(&mut self, length: usize) {
        if self.run_starts.is_empty() {
            self.start_run();
        }
        self.offered += length;
    }

    fn start_run(&mut self) {
        self.run_starts.push(RunStart { offered: self.offered, given: self.given });
    }

    pub fn read(&self) -> usize {
        self.given + self.offered
    }

    pub fn unread(&self) -> usize {
        self.items - self.read()
    }

    /// How many of the latest offered items were benign.
    pub fn benign_run(&self) -> usize {
        self.offered - self.run_starts.last().map_or(0, |start| start.offered)
    }

    /// Why it is safe to stop now. `None` while more than `max_miss` of the real items may be unread.
    pub fn stop(&self, max_miss: f64) -> Option<StopReason> {
        // The slack keeps 19 found of 20 from falling short of 95% by a rounding error.
        let may_be_left = (self.found as f64 * max_miss / (1.0 - max_miss) + 1e-9) as usize;
        match self.unread() {
            0 => Some(StopReason::AllRead),
            _ => self.rules_out(may_be_left.saturating_add(1)).then_some(StopReason::TargetReached),
        }
    }

    pub fn outlook(self, max_miss: f64) -> Outlook {
        let most_left = least_that(self.unread(), |left| self.rules_out(left + 1));
        Outlook {
            max_miss,
            stop: self.stop(max_miss),
            most_left,
            likely_left: self.likely_left().map(|guess| guess.min(most_left)),
            reads_to_stop: least_that(self.unread(), |more| self.stops_after(more, max_miss)),
            progress: self,
        }
    }

    /// Whether it would be safe to stop after `more` benign items in a row.
    fn stops_after(&self, more: usize, max_miss: f64) -> bool {
        let mut later = self.clone();
        later.add_benign_run(more);
        later.stop(max_miss).is_some()
    }

    /// How many offered items were not benign, after the first `reads`.
    fn found_after(&self, reads: usize) -> f64 {
        self.run_starts.iter().filter(|start| start.offered > reads).count() as f64
    }

    /// The guess supposes that finds keep thinning out as they have between the last two doublings of the reads.
    fn likely_left(&self) -> Option<usize> {
        const LEAST_READS: usize = 40;
        /// The model improves as it goes, so the trend so far overstates what is left.
        const FURTHER_THINNING: f64 = 0.45;
        if self.offered < LEAST_READS || self.found == 0 {
            return None;
        }
        let latest = self.found_after(self.offered / 2);
        let before = self.found_after(self.offered / 4) - latest;
        // Each doubling of the reads finds this many times as many as the one before. At 2, they do not thin out.
        let growth = (FURTHER_THINNING * (latest + 0.5) / (before + 1.0)).min(2.0);
        let doublings = (1.0 + self.unread() as f64 / self.offered as f64).log2();
        let multiple = if (growth - 1.0).abs() < 1e-6 {
            doublings
        } else {
            growth * (growth.powf(doublings) - 1.0) / (growth - 1.0)
        };
        Some(((latest + 0.5) * multiple).round() as usize)
    }

    /// Whether some stretch of the latest reads has too few real items for `left` or more to be unread.
    fn rules_out(&self, left: usize) -> bool {
        if left > self.unread() {
            return true;
        }
        let level = test_level(left);
        // Among the stretches that hold the same number of real items, the longest says the most.
        self.run_starts.iter().rev().enumerate().any(|(found, start)| {
            let drawn = self.offered - start.offered;
            // Items that were picked by hand since the stretch began were there to be drawn too. Leaving them out
            // would make the sample look larger than it was.
            let undrawn = self.unread() + self.given - start.given;
            chance_of_at_most((drawn + undrawn) as u64, (found + left) as u64, drawn as u64, found as u64) < level
        })
    }
}

/// The level at which the claim that `left` or more real items are unread is tested.
///
/// A reader can stop too early at each of about `left` counts of unread real items, so the risk is shared among
/// them. One more share pays for trying every stretch of the latest reads. Without that share, a random order with
/// fewer than twenty real items stops early in about 8% of backlogs.
fn test_level(left: usize) -> f64 {
    // The slack keeps rounding from passing a chance that is exactly at the level.
    DELTA / (left + 1) as f64 * (1.0 - 1e-6)
}

/// The hypergeometric chance that `drawn` of `all` items hold `found` or fewer of the `real` ones. It is given as 1
/// where it is clearly over a half.
fn chance_of_at_most(all: u64, real: u64, drawn: u64, found: u64) -> f64 {
    let benign = all - real;
    let least = drawn.saturating_sub(benign);
    if found < least {
        return 0.0;
    }
    let mean = drawn as f64 * real as f64 / all as f64;
    if found as f64 > mean.ceil() {
        return 1.0;
    }
    // From the mean down the terms shrink, so the sum can stop early.
    let mut term = (ln_binomial(real, found) + ln_binomial(benign, drawn - found) - ln_binomial(all, drawn)).exp();
    let mut sum = term;
    for count in (least + 1..=found).rev() {
        term *= count as f64 * (benign + count - drawn) as f64;
        term /= (real - count + 1) as f64 * (drawn - count + 1) as f64;
        sum += term;
        if term <= sum * 1e-16 {
            break;
        }
    }
    sum
}

/// The least number under `end` for which `holds` is true, or `end`. `holds` must be true of all greater numbers too.
fn least_that(end: usize, holds: impl Fn(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = end;
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queue::Truth::{Benign, Real, Unlabelled};

    fn offered(items: usize, runs: &[(Truth, usize)]) -> Progress {
        let mut progress = Progress::of(items);
        for &(truth, length) in runs {
            for _ in 0..length {
                progress.add(truth, true);
            }
        }
        progress
    }

    fn after(benign: usize) -> Outlook {
        offered(110, &[(Real, 10), (Benign, benign)]).outlook(0.05)
    }

    #[test]
    fn the_rule_agrees_with_a_count_by_hand() {
        // Ten found, so one more would be a miss. It hides among u unread of u + j with chance u / (u + j),
        // which must be under 5% / 2.
        let stops = [97, 98, 100].map(|benign| after(benign).stop);
        assert_eq!(stops, [None, Some(StopReason::TargetReached), Some(StopReason::AllRead)]);
        // Half unread: seven hide with chance 0.00624, which is under 5% / 8. Six hide with 0.013.
        assert_eq!((after(50).reads_to_stop, after(50).most_left), (48, 6));
    }

    #[test]
    fn labels_picked_by_hand_are_no_sample_before_or_after_the_offered_ones() {
        let mut picked = offered(1010, &[(Real, 10), (Benign, 50)]);
        for _ in 0..948 {
            picked.add(Benign, false);
        }
        assert_eq!((picked.unread(), picked.stop(0.05)), (2, None));
        let mut given = Progress::of(100);
        for _ in 0..98 {
            given.add(Benign, false);
        }
        assert_eq!(given.outlook(0.05).reads_to_stop, 2);
    }

    #[test]
    fn doubt_ends_a_run_and_finds_nothing() {
        let doubted = offered(110, &[(Real, 10), (Benign, 90), (Unlabelled, 1), (Benign, 5)]);
        assert_eq!((doubted.stop(0.05), doubted.found, doubted.benign_run()), (None, 10, 5));
    }

    #[test]
    fn the_guess_follows_a_steady_rate_and_falls_with_a_dry_spell() {
        let steady = offered(400, &[(Real, 1), (Benign, 9)].repeat(20)).outlook(0.05);
        assert!((8..=30).contains(&steady.likely_left.unwrap()), "{steady:?}");
        assert_eq!(offered(400, &[(Real, 20), (Benign, 180)]).outlook(0.05).likely_left, Some(0));
        assert_eq!(offered(400, &[(Real, 20)]).outlook(0.05).likely_left, None);
    }

    fn choose(n: u64, k: u64) -> u128 {
        if k > n { 0 } else { (0..k).fold(1, |ways, step| ways * u128::from(n - step) / u128::from(step + 1)) }
    }

    #[test]
    fn the_tail_agrees_with_counting_in_whole_numbers() {
        const ALL: u64 = 30;
        for real in 0..=ALL {
            for drawn in 0..=ALL {
                let mut ways = 0;
                for found in 0..=real.min(drawn) {
                    ways += choose(real, found) * choose(ALL - real, drawn - found);
                    let exact = ways as f64 / choose(ALL, drawn) as f64;
                    let given = chance_of_at_most(ALL, real, drawn, found);
                    assert!((given - exact).abs() < 1e-9 || given == 1.0 && exact > 0.5, "{found} {drawn} {real}");
                }
            }
        }
    }

    /// Whether a reader who meets `real` real items in a random order stops with under 95% of them.
    fn stops_short(items: usize, real: usize, random: &mut fastrand::Rng) -> bool {
        let mut order: Vec<Truth> = (0..items).map(|row| if row < real { Real } else { Benign }).collect();
        random.shuffle(&mut order);
        let mut progress = Progress::of(items);
        for truth in order {
            if progress.found * 20 >= real * 19 {
                break;
            }
            // A benign run only adds to the case for stopping, so its end stands for all of its reads.
            if truth == Real && progress.stop(0.05).is_some() {
                return true;
            }
            progress.add(truth, true);
        }
        false
    }

    /// A random order is the worst that the rule allows for. The counts are the largest that may miss 0, 1 and 2.
    #[test]
    fn a_random_order_stops_short_in_at_most_one_backlog_of_twenty() {
        const BACKLOGS: usize = 1500;
        let mut random = fastrand::Rng::with_seed(7);
        for real in [19, 39, 59] {
            let short = (0..BACKLOGS).filter(|_| stops_short(600, real, &mut random)).count();
            assert!((1..=BACKLOGS / 20).contains(&short), "{short} of {BACKLOGS} with {real} real items");
        }
    }
}
