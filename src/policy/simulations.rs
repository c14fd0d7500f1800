//! Holds the gate to its promise against owners who try hard to pass it. Every queue here is synthetic.

use std::sync::Arc;

use fastrand::Rng;

use super::plan::{allowed_misses, labels_needed};
use super::*;
use crate::queue::testing::labelled;
use crate::queue::{Level, Queue, Scale, Truth};

const MONTHS: u32 = 300;

/// A month as it truly is. Real items lie thinly among the closures, so that many settings are near the target.
struct Month {
    queue: Queue,
}

impl Month {
    fn new(random: &mut Rng) -> Month {
        let hidden = random.usize(8..30);
        let truth = (0..900).map(|row| if row < 200 + hidden { Truth::Real } else { Truth::Benign }).collect();
        let score = (0..900).map(|row| if row < 200 { 20.0 } else { f64::from(random.u8(..10)) }).collect();
        let severity = (0..900).map(|_| Level(random.u8(..3))).collect();
        let scale = Scale::new(&["low", "medium", "high"].map(String::from)).unwrap();
        Month {
            queue: Queue { score: Some(Arc::new(score)), severity: Some(Arc::new(severity)), scale, ..labelled(truth) },
        }
    }

    fn settings(&self) -> Vec<Setting> {
        let floors = Floor::all(&self.queue.scale).into_iter().skip(1);
        floors.flat_map(|floor| (3..=10).map(move |bar| Setting { bar: Bar::At(f64::from(bar)), floor })).collect()
    }

    /// Whether some setting passes that meets the target, and whether one passes that truly breaks it.
    fn passes(&self, labelled: &[bool], draws: &[Draws]) -> [bool; 2] {
        let known =
            (0..900).map(|row| if row < 200 || labelled[row] { self.queue.truth[row] } else { Truth::Unlabelled });
        let seen = Queue { truth: Arc::new(known.collect()), ..self.queue.clone() };
        let (truly, mut index) = (Index::build(&self.queue, Cut::Score, None), Index::build(&seen, Cut::Score, None));
        index.samples = Samples::build(&seen, Cut::Score, draws);
        let (goals, mut passed) = (Goals::default(), [false; 2]);
        for setting in self.settings() {
            let incidents = truly.incidents(setting.floor, Cut::Score.limit(setting.bar));
            let breaks = usize::from(incidents.missed as f64 > goals.max_miss * incidents.real as f64);
            passed[breaks] = passed[breaks] || index.gate(&index.figures(setting, &goals), &goals).passes();
        }
        passed
    }
}

fn draws(source: SampleSource, try_number: u32, drawn: impl Fn(usize) -> Option<bool>) -> Draws {
    let rows = (0..900).map(|row| drawn(row).map(|drawn| Draw { stratum: 0, drawn, doubted: false })).collect();
    Draws { source, policy: String::new(), try_number, rows }
}

fn report(name: &str, months: impl Iterator<Item = [bool; 2]>) {
    let [rightly, wrongly] = months.fold([0, 0], |sum, passed| [0, 1].map(|side| sum[side] + u32::from(passed[side])));
    println!("{name}: of {MONTHS}, {rightly} passed a setting that meets the target and {wrongly} one that breaks it");
    assert!(rightly > MONTHS / 4 && wrongly <= MONTHS / 20);
}

/// The owner checks the benign-looking closures first, looks at the gate on the way, and tries every setting each time.
#[test]
fn live_months_pass_wrongly_in_at_most_one_of_twenty() {
    let mut random = Rng::with_seed(12);
    let month = |_| {
        let (month, share) = (Month::new(&mut random), [0.3, 0.5, 0.7][random.usize(..3)]);
        let drawn: Vec<bool> = (0..900).map(|_| random.f64() < share).collect();
        let sample = [draws(SampleSource::Audit, 0, |row| (row >= 200).then_some(drawn[row]))];
        let early: Vec<bool> = (0..900).map(|row| drawn[row] && month.queue.truth[row] == Truth::Benign).collect();
        let [one, other] = [&early, &drawn].map(|checked| month.passes(checked, &sample));
        [one[0] || other[0], one[1] || other[1]]
    };
    report("audit sample", (0..MONTHS).map(month));
}

/// The owner takes the smallest plan, and plans again after each failure.
#[test]
fn plans_pass_wrongly_in_at_most_one_of_twenty() {
    let mut random = Rng::with_seed(15);
    let month = |_| {
        let (month, mut labelled, mut plans, mut passed) =
            (Month::new(&mut random), vec![false; 900], Vec::new(), [false; 2]);
        for try_number in 1..=3 {
            let known = (200..900).filter(|&row| labelled[row] && month.queue.truth[row] == Truth::Real).count();
            let Some(allowed) = allowed_misses(200, 0.05).checked_sub(known as u64) else { break };
            let mut open: Vec<usize> = (200..900).filter(|&row| !labelled[row]).collect();
            let drawn = labels_needed(open.len() as u64, allowed, 0, alpha_of_try(try_number));
            random.shuffle(&mut open);
            let before = labelled.clone();
            open[..drawn as usize].iter().for_each(|&row| labelled[row] = true);
            let source = SampleSource::Plan { number: try_number.into(), closures: open.len() as u64, drawn };
            plans.push(draws(source, try_number, |row| (row >= 200 && !before[row]).then_some(labelled[row])));
            let now = month.passes(&labelled, &plans);
            passed = [passed[0] || now[0], passed[1] || now[1]];
        }
        passed
    };
    report("plans", (0..MONTHS).map(month));
}
