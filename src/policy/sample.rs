//! What a random sample of closures says of the miss rate: the audit sample of a live policy, or a plan's.

use std::sync::Arc;

use super::closed::{ClosedCounts, ClosedCountsBuilder, each_run, incident_key, same_item};
use super::decision::{CountedRow, Decider};
use super::hypergeometric::most_real;
use super::{Cut, Index, Setting};
use crate::queue::{Queue, Truth};

/// The chance that a bound is wrong, which all tries on the same items share.
pub const DELTA: f64 = 0.05;

/// The chance that the try with this number may spend. Tries count from one; zero is a sample that is the only one.
pub fn alpha_of_try(number: u32) -> f64 {
    DELTA / 2f64.powi(number.min(1000) as i32)
}

#[derive(Clone, Debug, PartialEq)]
pub enum SampleSource {
    /// Marked by `apply`.
    Audit,
    /// Drawn by the plan with this number, `drawn` of `closures`. The export may hold only some of them.
    Plan { number: i64, closures: u64, drawn: u64 },
}

/// A row's part in a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    /// Only within a stratum did every closure have the same chance to be drawn.
    pub stratum: u16,
    pub drawn: bool,
    /// Someone looked, and was unsure or reopened it.
    pub doubted: bool,
}

#[derive(Clone, Debug)]
pub struct Draws {
    pub source: SampleSource,
    /// The policy that it was drawn under, in words.
    pub policy: String,
    pub try_number: u32,
    /// `None` for a row that had no chance to be drawn.
    pub rows: Vec<Option<Draw>>,
}

/// Closures that each had the same chance to be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stratum {
    /// Those drawn, by their truth. One that is in doubt counts as real.
    pub drawn: [u64; 3],
    pub others: [u64; 3],
}

impl Stratum {
    /// The most real items in all of `strata`. A drawn closure counts as real until it is found benign, so that
    /// stopping early never helps.
    fn most_real(strata: &[Stratum], alpha: f64) -> u64 {
        let sizes = Stratum::sizes;
        let uncertain = strata.iter().filter(|stratum| !sizes(stratum).contains(&0)).count().max(1);
        let most = |stratum: &Stratum| {
            let ([drawn, others], [real, _, unlabelled]) = (sizes(stratum), stratum.others);
            let found = drawn - stratum.drawn[Truth::Benign as usize];
            most_real(drawn + others, drawn, found, alpha / uncertain as f64)
                .clamp(found + real, found + real + unlabelled)
        };
        strata.iter().map(most).sum()
    }

    /// The drawn, then the others.
    fn sizes(&self) -> [u64; 2] {
        [self.drawn, self.others].map(|counts| counts.iter().sum())
    }

    fn estimate(strata: &[Stratum], alpha: f64) -> Option<Estimate> {
        let scaled = |stratum: &Stratum| {
            let ([drawn, others], [real, _, unchecked]) = (stratum.sizes(), stratum.drawn);
            (unchecked == 0 && (drawn > 0 || others == 0))
                .then(|| real as f64 * (drawn + others) as f64 / drawn.max(1) as f64)
        };
        let real = strata.iter().map(scaled).sum::<Option<f64>>()?.round() as u64;
        let closures: u64 = strata.iter().flat_map(Stratum::sizes).sum();
        // The fewest real items are all but the most benign ones.
        let swap = |[real, benign, unlabelled]: [u64; 3]| [benign, real, unlabelled];
        let swapped: Vec<Stratum> =
            strata.iter().map(|each| Stratum { drawn: swap(each.drawn), others: swap(each.others) }).collect();
        let interval = (closures - Stratum::most_real(&swapped, alpha), Stratum::most_real(strata, alpha));
        (closures > 0).then(|| Estimate { closures, real: real.max(interval.0).min(interval.1), interval })
    }
}

/// A sample's bound at one setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub source: SampleSource,
    pub policy: String,
    pub alpha: f64,
    /// The items that the bound covers.
    pub closures: u64,
    /// Those drawn for a person to check.
    pub sampled: u64,
    pub checked: u64,
    /// Checked closures that were not found benign: real, unsure, or reopened without a judgement.
    pub errors: u64,
    /// Closures that had no chance to be drawn and are not known to be benign. They count as real.
    pub uncovered: u64,
    /// The most real items that there can be among all the closures.
    pub most_real: u64,
    /// Real incidents that reached a person.
    pub caught: u64,
    /// The checks scaled up to all that they were drawn from. `None` until every drawn closure has been checked.
    pub estimate: Option<Estimate>,
}

/// Real items among `closures`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub closures: u64,
    pub real: u64,
    /// Each end is wrong with the sample's own chance.
    pub interval: (u64, u64),
}

impl Sample {
    pub fn of(source: SampleSource, policy: String, alpha: f64, strata: &[Stratum], caught: u64) -> Sample {
        let sum = |count: fn(&Stratum) -> u64| strata.iter().map(count).sum::<u64>();
        let sampled = sum(|stratum| stratum.drawn.iter().sum());
        Sample {
            source,
            policy,
            alpha,
            closures: sampled + sum(|stratum| stratum.others.iter().sum()),
            sampled,
            checked: sampled - sum(|stratum| stratum.drawn[Truth::Unlabelled as usize]),
            errors: sum(|stratum| stratum.drawn[Truth::Real as usize]),
            uncovered: 0,
            most_real: Stratum::most_real(strata, alpha),
            caught,
            estimate: Stratum::estimate(strata, alpha),
        }
    }

    pub fn waiting(&self) -> u64 {
        self.sampled - self.checked
    }

    pub fn error_rate(&self) -> Option<f64> {
        (self.checked > 0).then(|| self.errors as f64 / self.checked as f64)
    }

    /// The bound on the miss rate. It is 1 until a closure has been checked and an incident caught, and until a plan
    /// is finished.
    pub fn upper_bound(&self) -> f64 {
        if self.checked == 0 || self.caught == 0 || self.source != SampleSource::Audit && self.waiting() > 0 {
            return 1.0;
        }
        self.most_real as f64 / (self.most_real + self.caught) as f64
    }

    pub fn meets(&self, max_miss: f64) -> bool {
        self.upper_bound() <= max_miss
    }
}

/// The random samples of a queue's closures, oldest first.
#[derive(Clone, Default)]
pub struct Samples(Arc<Vec<SampleCounts>>);

impl Samples {
    pub fn build(queue: &Queue, cut: Cut, draws: &[Draws]) -> Samples {
        let decider = Decider::new(queue, cut);
        Samples(Arc::new(draws.iter().map(|sample| SampleCounts::build(queue, &decider, sample, draws)).collect()))
    }

    /// Newest first.
    pub fn under(&self, index: &Index, setting: Setting) -> impl Iterator<Item = Sample> + use<> {
        let (open, limit) = (index.open_buckets(setting.floor), index.cut.limit(setting.bar));
        self.0.iter().rev().map(|counts| counts.at(open, limit, index.levels.max(1))).collect::<Vec<_>>().into_iter()
    }
}

/// One sample's items by what closes them, so that its bound at any setting is a look-up.
struct SampleCounts {
    /// The bound on all that the sample was drawn from, which holds for any part of that too.
    whole: Sample,
    /// For each stratum of an audit sample: the drawn by their truth, then the others.
    strata: Vec<[ClosedCounts; 6]>,
    uncovered: ClosedCounts,
    /// Real items that were closed for real and are not in this sample's strata.
    lost: u64,
    /// Incidents, by those of their real items that were never closed for real.
    incidents: ClosedCounts,
}

impl SampleCounts {
    /// `all` holds the audit sample too, which tells what has been closed for real.
    fn build(queue: &Queue, decider: &Decider, draws: &Draws, all: &[Draws]) -> SampleCounts {
        let audit = all.iter().find(|draws| draws.source == SampleSource::Audit);
        let was_closed =
            |copies: &[CountedRow]| audit.is_some_and(|audit| copies.iter().any(|copy| audit.rows[copy.row].is_some()));
        let builder = || ClosedCountsBuilder::new(queue);
        let (mut strata, mut uncovered, mut incidents, mut lost) = (Vec::new(), builder(), builder(), 0);
        let counted = |row| CountedRow::as_evidence(queue, decider, row);
        each_run(
            (0..queue.len()).filter_map(counted),
            |row| incident_key(queue, row),
            counted,
            |rows| {
                rows.sort_unstable_by_key(|row| (queue.repeated(row.row), row.row));
                let mut open = Vec::new();
                for copies in rows.chunk_by(same_item(queue)) {
                    let truth =
                        copies.iter().map(|copy| queue.truth[copy.row]).fold(Truth::Unlabelled, Truth::of_copies);
                    open.extend((truth == Truth::Real && !was_closed(copies)).then_some(copies));
                    match copies.iter().find_map(|copy| draws.rows[copy.row]) {
                        Some(draw) => {
                            let stratum = usize::from(draw.stratum);
                            strata.resize_with(strata.len().max(stratum + 1), || [(); 6].map(|()| builder()));
                            let class = if draw.drawn { draw.found(truth) as usize } else { 3 + truth as usize };
                            strata[stratum][class].add([copies].into_iter(), 1);
                        }
                        None if truth == Truth::Real && was_closed(copies) => lost += 1,
                        None if truth != Truth::Benign => uncovered.add([copies].into_iter(), 1),
                        None => {}
                    }
                }
                incidents.add(open.into_iter(), 1);
            },
        );
        let mut strata: Vec<_> = strata.into_iter().map(|classes| classes.map(ClosedCountsBuilder::finish)).collect();
        let mut whole = count_strata(&strata, ClosedCounts::total);
        if let SampleSource::Plan { closures, drawn, .. } = draws.source {
            // What the export lacks of a plan has no label.
            let mut stratum = whole.pop().unwrap_or_default();
            for (counts, size) in [(&mut stratum.drawn, drawn), (&mut stratum.others, closures - drawn)] {
                counts[Truth::Unlabelled as usize] += size.saturating_sub(counts.iter().sum());
            }
            (whole, strata) = (vec![stratum], Vec::new());
        }
        let whole = Sample::of(draws.source.clone(), draws.policy.clone(), alpha_of_try(draws.try_number), &whole, 0);
        SampleCounts { whole, strata, uncovered: uncovered.finish(), lost, incidents: incidents.finish() }
    }

    /// `floors` is how many an owner could have chosen from.
    fn at(&self, open: usize, limit: f64, floors: usize) -> Sample {
        let mut sample = self.whole.clone();
        let closed = count_strata(&self.strata, |counts| counts.closed(open, limit));
        // A setting that closes only a part may have been chosen with the sample in view, and pays for its floor.
        let part = Sample::of(SampleSource::Audit, sample.policy.clone(), sample.alpha / floors as f64, &closed, 0);
        if !self.strata.is_empty() && part.closures < sample.closures {
            let real = |strata: &[Stratum]| strata.iter().map(|each| each.drawn[0] + each.others[0]).sum::<u64>();
            let missed_before = real(&count_strata(&self.strata, ClosedCounts::total)) - real(&closed);
            if part.checked > 0 && part.most_real + missed_before < sample.most_real {
                sample = Sample {
                    closures: part.closures + missed_before,
                    most_real: part.most_real + missed_before,
                    ..part
                };
            }
        }
        let uncovered = self.uncovered.closed(open, limit) + self.lost;
        Sample {
            closures: sample.closures + uncovered,
            uncovered,
            most_real: sample.most_real + uncovered,
            caught: self.incidents.total() - self.incidents.closed(open, limit),
            ..sample
        }
    }
}

impl Draw {
    /// What the check of a drawn closure found.
    pub fn found(self, truth: Truth) -> Truth {
        if self.doubted && truth == Truth::Unlabelled { Truth::Real } else { truth }
    }
}

fn count_strata(strata: &[[ClosedCounts; 6]], count: impl Fn(&ClosedCounts) -> u64) -> Vec<Stratum> {
    let three = |classes: &[ClosedCounts]| [0, 1, 2].map(|truth| count(&classes[truth]));
    strata.iter().map(|classes| Stratum { drawn: three(&classes[..3]), others: three(&classes[3..]) }).collect()
}
