//! Holds the certificate to its promise when alerts come in bursts and no field names the incident. Every queue here
//! is synthetic.

use std::sync::Arc;

use fastrand::Rng;
use jiff::tz::TimeZone;

use super::{Bar, Cut, Evidence, Floor, Goals, Index, Setting};
use crate::queue::testing::labelled;
use crate::queue::{BurstTest, Queue, Time, Truth};

const MONTHS: u64 = 200;
const MONTH: std::ops::Range<i64> = 86_400..31 * 86_400;
const BENIGN: usize = 600;
const HOSTS: u64 = 300;

struct Alert {
    truth: Truth,
    host: u64,
    second: i64,
    score: f64,
}

/// Each incident raises `size` alerts on one host within ten minutes, all with one score. Scores are uniform from 0 to
/// 1, so a bar misses its own value's share of the incidents in the long run.
fn month(seed: u64, incidents: usize, size: fn(&mut Rng) -> usize) -> Vec<Alert> {
    let mut random = Rng::with_seed(seed);
    let mut alerts = Vec::new();
    for event in 0..BENIGN + incidents {
        let truth = if event < BENIGN { Truth::Benign } else { Truth::Real };
        let host = random.u64(1..=HOSTS);
        let start = random.i64(MONTH);
        let score = random.f64();
        for _ in 0..if truth == Truth::Real { size(&mut random) } else { 1 } {
            alerts.push(Alert { truth, host, second: start + random.i64(0..600), score });
        }
    }
    alerts
}

fn counted_by_item(alerts: &[Alert]) -> Queue {
    let times = alerts.iter().map(|alert| Time::from_seconds(alert.second).unwrap());
    Queue {
        time: Some(Arc::new(times.collect())),
        score: Some(Arc::new(alerts.iter().map(|alert| alert.score).collect())),
        ..labelled(alerts.iter().map(|alert| alert.truth).collect())
    }
}

fn with_bursts_sought(alerts: &[Alert]) -> Queue {
    let queue = counted_by_item(alerts);
    let hosts = Vec::from_iter(alerts.iter().map(|alert| alert.host));
    let found = BurstTest::new(&queue).and_then(|test| test.bursts("host", &hosts, &TimeZone::UTC));
    Queue { bursts: Arc::new(found.into_iter().collect()), ..queue }
}

fn evidence_of(queue: &Queue) -> Evidence {
    Evidence::of_queue(queue, &Index::build(queue, Cut::Score, None))
}

fn certifies(queue: &Queue, bar: f64) -> u64 {
    evidence_of(queue).certifies(Setting { bar: Bar::At(bar), floor: Floor::Off }, &Goals::default()).into()
}

fn even_bursts(_: &mut Rng) -> usize {
    6
}

/// Most incidents raise an alert or two, and a few raise dozens.
fn uneven_bursts(random: &mut Rng) -> usize {
    (1.0 / random.f64().max(0.01)) as usize
}

#[test]
fn at_most_one_bursty_month_in_twenty_certifies_a_bar_that_is_over_the_target() {
    const OVER_THE_TARGET: f64 = 0.0501;
    for size in [even_bursts, uneven_bursts] {
        let mut by_item = 0;
        let mut wrongly = 0;
        let mut rightly = 0;
        for seed in 0..MONTHS {
            let alerts = month(seed, 150, size);
            let queue = with_bursts_sought(&alerts);
            by_item += certifies(&counted_by_item(&alerts), OVER_THE_TARGET);
            wrongly += certifies(&queue, OVER_THE_TARGET);
            rightly += certifies(&queue, 0.005);
        }
        println!("of {MONTHS}: {wrongly} wrong, where counting items gives {by_item}; {rightly} certify a sound bar");
        assert!(wrongly * 20 <= MONTHS && by_item * 10 > MONTHS && rightly * 4 > MONTHS * 3);
    }
}

#[test]
fn a_month_without_bursts_keeps_the_bar_that_counting_items_gives() {
    let goals = Goals::default();
    for seed in 0..MONTHS {
        let alerts = month(seed, 400, |_| 1);
        let best = evidence_of(&counted_by_item(&alerts)).best_bar(Floor::Off, &goals);
        assert!(best.is_some());
        assert_eq!(evidence_of(&with_bursts_sought(&alerts)).best_bar(Floor::Off, &goals), best);
    }
}
