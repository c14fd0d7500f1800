//! Synthetic queues and settings for the tests of every crate.

use std::sync::Arc;

use eyre::{Result, bail};
use proptest::test_runner::{Config, RngSeed};

use super::{Level, Marks, NO_GROUP, Queue, Record, RecordIds, Records, Roles, Scale, Table, Time, Truth, Verdict};

/// Settings for a property test that draws the same cases at every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

struct NoRecords;

impl Records for NoRecords {
    fn fields(&self) -> Vec<String> {
        Vec::new()
    }

    fn fetch(&self, _: &[usize]) -> Result<Vec<Record>> {
        bail!("this queue has columns only")
    }

    fn scan(&self, _: &RecordIds, _: &[String], _: &(dyn Fn(usize, &Table) -> Result<()> + Sync)) -> Result<()> {
        bail!("this queue has columns only")
    }
}

/// A queue with no role but truth, to build on.
pub fn labelled(truth: Vec<Truth>) -> Queue {
    Queue {
        source: Arc::new(NoRecords),
        record_ids: RecordIds::Run(0..truth.len()),
        roles: Roles::new(),
        outline: Arc::default(),
        decimal: None,
        date_order: None,
        scale: Scale::default(),
        marks: Arc::new(vec![Marks::NONE; truth.len()]),
        truth: Arc::new(truth),
        severity: None,
        verdict: None,
        confidence: None,
        score: None,
        time: None,
        group: None,
        group_origin: Default::default(),
        bursts: Arc::default(),
        weight: None,
        last_ids: Arc::default(),
        has_distinct_ids: false,
        bodies: None,
        rows_are_updates: false,
        id_rules: Default::default(),
        labels: None,
        unsure: None,
        repeats: None,
        seen: None,
        exceptions: None,
        likely_group: None,
    }
}

/// A small random queue with ties, holes and exclusions and, at random, groups and weights.
pub fn awkward(seed: u64) -> Queue {
    fn column<T>(len: usize, value: impl FnMut() -> T) -> Arc<Vec<T>> {
        Arc::new(std::iter::repeat_with(value).take(len).collect())
    }
    fn number(random: &mut fastrand::Rng, steps: u32) -> f64 {
        match random.u8(..15) {
            0 => f64::NAN,
            _ => f64::from(random.u32(0..=steps)) / f64::from(steps),
        }
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let len = random.usize(0..150);
    let steps = [4, 20, 1000][random.usize(..3)];
    let verdicts = [Verdict::Missing, Verdict::Escalate, Verdict::Close];
    let marks = [Marks::EXCLUDED, Marks::BROKEN, Marks::UNSCORED, Marks::NONE];
    Queue {
        scale: Scale::standard(),
        marks: column(len, || marks[random.usize(..30).min(3)]),
        severity: Some(column(len, || [Level(random.u8(..5)), Level::UNKNOWN][random.usize(..10) / 9])),
        verdict: Some(column(len, || verdicts[random.usize(..10).min(2)])),
        confidence: Some(column(len, || number(&mut random, steps))),
        score: Some(column(len, || number(&mut random, steps))),
        time: Some(column(len, || Time::from_seconds(random.i64(-40_000..400_000)).unwrap_or(Time::UNKNOWN))),
        group: random.bool().then(|| column(len, || [random.u32(..25), NO_GROUP][random.usize(..4) / 3])),
        weight: random.bool().then(|| column(len, || random.u64(0..4))),
        repeats: (len > 0 && random.bool()).then(|| {
            // Each of the first few rows stands for its copies.
            let firsts = len.min(12) as u32;
            Arc::new(
                (0..len as u32)
                    .map(|row| if row < firsts { row } else { [random.u32(..firsts), NO_GROUP][random.usize(..2)] })
                    .collect(),
            )
        }),
        seen: random.bool().then(|| column(len, || random.u8(..4) == 0)),
        ..labelled((0..len).map(|_| Truth::ALL[random.usize(..3)]).collect())
    }
}
