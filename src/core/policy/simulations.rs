//! Holds the sequential sample to its promise, against an owner who tries hard to pass. Every queue here is synthetic.

use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::queue::testing::labelled;
use crate::queue::{Queue, Truth};

const TARGET: f64 = 0.05;

/// How many real items close before `caught` are caught, at a long-run miss rate.
fn misses_beside(caught: u64, miss_rate: f64, random: &mut Rng) -> u64 {
    let mut missed = 0;
    let mut left = caught;
    while left > 0 {
        if random.f64() < miss_rate { missed += 1 } else { left -= 1 }
    }
    missed
}

/// The share of months in which the sample passes, when it is extended until it does or the closures run out.
fn share_that_pass(caught: u64, miss_rate: f64, months: u32) -> f64 {
    let mut random = Rng::with_seed(caught);
    let test = SequentialTest { closures: 1000, caught, max_miss: TARGET, alpha: DELTA };
    let passed = (0..months).filter(|_| {
        let real = misses_beside(caught, miss_rate, &mut random);
        let mut order: Vec<bool> = (0..test.closures).map(|place| place < real).collect();
        random.shuffle(&mut order);
        test.passes_after(order.into_iter(), real).is_some()
    });
    passed.count() as f64 / f64::from(months)
}

#[test]
fn a_policy_at_its_target_passes_in_at_most_one_month_of_twenty() {
    for caught in [100, 200, 400] {
        let at_target = share_that_pass(caught, TARGET, 2000);
        let healthy = share_that_pass(caught, 0.005, 200);
        println!("{caught} caught: {at_target} pass at the target, and {healthy} at a tenth of it");
        assert!(at_target <= DELTA && healthy > 0.55);
    }
}

const CAUGHT: usize = 200;
const CLOSURES: usize = 400;
const BARS: u8 = 10;

/// A month in which the loosest bar misses exactly the target, and each stricter one a little less.
struct Month {
    truths: Vec<Truth>,
    scores: Arc<Vec<f64>>,
    recorded: Recorded,
}

impl Month {
    fn new(random: &mut Rng) -> Month {
        let real = CAUGHT + misses_beside(CAUGHT as u64, TARGET, random) as usize;
        let rows = 0..CAUGHT + CLOSURES;
        let scores = rows.clone().map(|row| f64::from(if row < CAUGHT { 2 * BARS } else { random.u8(..BARS) }));
        let scores = Arc::new(scores.collect());
        let closures = (CAUGHT as u32..rows.end as u32).collect();
        let draw = Draw { source: SampleSource::default(), floor: Some(Floor::Off), closures, drawn: Vec::new() };
        let places = rows.clone().map(|_| random.f64()).collect();
        Month {
            truths: rows.map(|row| if row < real { Truth::Real } else { Truth::Benign }).collect(),
            scores,
            recorded: Recorded { places, draws: vec![draw], ..Recorded::default() },
        }
    }

    fn evidence(&self, known: &[Truth]) -> Evidence {
        let queue = Queue { score: Some(self.scores.clone()), ..labelled(known.to_vec()) };
        Evidence::new(Grounds {
            queue: &queue,
            index: &Index::build(&queue, Cut::Score, None),
            recorded: &self.recorded,
            outside: &[],
            is_selected: false,
            least_limit: f64::NEG_INFINITY,
        })
    }

    /// The owner labels up to each next stop, then everything, and asks for the verdict each time.
    fn is_ever_certified(&self) -> bool {
        let setting = Setting { bar: Bar::At(f64::from(BARS)), floor: Floor::Off };
        let mut known = self.truths.clone();
        known[CAUGHT..].fill(Truth::Unlabelled);
        loop {
            let evidence = self.evidence(&known);
            let certificate = evidence.certificate(setting, &Goals::default());
            let unlabelled = evidence.unlabelled_closures(setting);
            if certificate.is_certified() || certificate.is_refuted() || unlabelled.is_empty() {
                return certificate.is_certified();
            }
            let batch = certificate.deciding_sample().map_or(unlabelled.len(), |sample| sample.waiting as usize);
            for &row in &unlabelled[..batch] {
                known[row] = self.truths[row];
            }
        }
    }
}

#[test]
fn an_owner_who_plans_on_to_the_end_certifies_a_policy_at_its_target_in_at_most_one_month_of_twenty() {
    const MONTHS: usize = 1000;
    let mut random = Rng::with_seed(15);
    let certified = (0..MONTHS).filter(|_| Month::new(&mut random).is_ever_certified()).count();
    println!("of {MONTHS} months at the target, {certified} were certified");
    assert!((1..=MONTHS / 20).contains(&certified));
}

#[test]
fn a_sample_that_passes_covers_every_stricter_bar() {
    let mut random = Rng::with_seed(3);
    for _ in 0..30 {
        let mut month = Month::new(&mut random);
        month.truths[CAUGHT..].fill(Truth::Benign);
        let mut known = month.truths.clone();
        known[CAUGHT..].fill(Truth::Unlabelled);
        let loosest = Setting { bar: Bar::At(f64::from(BARS)), floor: Floor::Off };
        let before = month.evidence(&known);
        let waiting = before.sample(loosest, &Goals::default()).unwrap().waiting as usize;
        for &row in &before.unlabelled_closures(loosest)[..waiting] {
            known[row] = Truth::Benign;
        }
        let after = month.evidence(&known);
        for bar in (1..=BARS).map(|bar| Bar::At(f64::from(bar))) {
            assert!(after.certifies(Setting { bar, ..loosest }, &Goals::default()), "{bar}");
        }
    }
}
