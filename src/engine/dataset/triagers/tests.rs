//! Holds a comparison to its promises. Every queue here is synthetic.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::{Bar, Cut, Decider, Floor, Goals, Setting};
use cutline_core::queue::testing::{awkward, labelled, seeded};
use cutline_core::queue::{Queue, Truth, Verdict};
use cutline_read::Input;
use fastrand::Rng;
use proptest::prelude::*;

use super::comparison::Comparison;
use super::joint::answered_by;
use super::{Triager, TriagerAnswer, Triagers};
use crate::dataset::{Evaluation, QueueLoader, Request};

/// One that answers about the same rows as every other, but for those that it `skips`.
fn triager(name: usize, own: Queue, cut: Cut, skips: impl Fn(usize) -> bool) -> Triager {
    let answers = (0..own.len()).map(|row| (!skips(row)).then(|| TriagerAnswer::of(&own, cut, row))).collect();
    let input = Input::Stdin;
    let mapping = Mapping::default();
    let unanswered = (0..own.len()).filter(|&row| skips(row)).collect();
    Triager {
        name: name.to_string(),
        cut,
        input,
        mapping,
        own,
        answers,
        boldest: Default::default(),
        unanswered,
        spare: Vec::new(),
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn together_they_close_exactly_what_each_of_them_closes(
        seeds: [u64; 3],
        cut in prop::sample::select(&[Cut::Confidence, Cut::Score, Cut::InvertedScore, Cut::Verdict][..]),
    ) {
        let queues = seeds.map(awkward);
        let rows = Vec::from_iter(0..queues.iter().map(Queue::len).min().unwrap());
        let queues = queues.map(|queue| Queue { record_ids: cutline_core::queue::RecordIds::Run(0..rows.len()), ..queue.select(&rows) });
        let all: Vec<Triager> = (0..3).map(|place| triager(place, queues[place].clone(), cut, |row| place == 2 && row % 7 == 0)).collect();
        let joint = answered_by(&all, cut, &queues[0]);
        for floor in Floor::all(&joint.scale) {
            for setting in [0.0, 0.25, 0.5, 1.0].map(|bar| Setting { bar: Bar::At(bar), floor }) {
                for &row in &rows {
                    let all_close = queues.iter().all(|queue| Decider::new(queue, cut).rule(row, setting).closes());
                    prop_assert_eq!(Decider::new(&joint, cut).rule(row, setting).closes(), row % 7 != 0 && all_close);
                }
            }
        }
    }
}

const QUEUES: u32 = 300;
const TRIAGERS: usize = 6;
const REAL: usize = 200;
const BENIGN: usize = 100;

/// A triager would close a real item with this chance, at a confidence that is even from 0 to 1. So it truly misses
/// `FOOLED × (1 - bar)`.
const FOOLED: f64 = 0.3;

fn random_answers(random: &mut Rng, truth: &[Truth]) -> Queue {
    let rows = 0..truth.len();
    let verdicts =
        rows.clone().map(|row| if row >= REAL || random.f64() < FOOLED { Verdict::Close } else { Verdict::Escalate });
    let verdict = Some(Arc::new(verdicts.collect()));
    // Benign items get the same from every triager, so the loosest bar wins.
    let confidences = rows.map(|row| if row < REAL { random.f64() } else { (row - REAL) as f64 / BENIGN as f64 });
    Queue { verdict, confidence: Some(Arc::new(confidences.collect())), ..labelled(truth.to_vec()) }
}

/// Whether a triager truly misses more than the target at this bar.
fn breaks(bar: Bar) -> bool {
    bar.value().is_some_and(|bar| FOOLED * (1.0 - bar) > 0.05)
}

/// Whether the triager's best bar would break the target if it had the whole chance of error to itself.
fn breaks_alone(evaluation: &Evaluation) -> bool {
    evaluation.evidence.best_bar(Floor::Off, &Goals::default()).is_some_and(breaks)
}

/// Triagers that are all equally good, so that the winner is only the luckiest.
fn equals(random: &mut Rng, blank: &Evaluation) -> Evaluation {
    let truth: Vec<Truth> =
        (0..REAL + BENIGN).map(|row| if row < REAL { Truth::Real } else { Truth::Benign }).collect();
    let all: Vec<Triager> =
        (0..TRIAGERS).map(|place| triager(place, random_answers(random, &truth), Cut::Confidence, |_| false)).collect();
    let mut evaluation = blank.clone();
    let analysis = &mut evaluation.analysis;
    analysis.queue = all[0].own.clone();
    analysis.cut = Cut::Confidence;
    analysis.triagers = Arc::new(Triagers(all));
    analysis.reindex(Arc::default(), Bar::None).unwrap();
    evaluation
}

/// The owner may take any certified triager, and the winner is the likeliest to break the target. Together these
/// six miss at most `FOOLED` to the sixth, which no bar takes over it.
#[test]
fn the_winner_breaks_the_target_in_at_most_one_queue_of_twenty() {
    let mut random = Rng::with_seed(16);
    let blank = QueueLoader::new(Request::default()).unwrap().load(|_| Ok(())).unwrap();
    let mut shared = 0;
    let mut unshared = 0;
    let mut certified = 0;
    for _ in 0..QUEUES {
        let comparison = Comparison::of(&equals(&mut random, &blank), None).unwrap();
        certified += u32::from(comparison.triagers.iter().any(|each| each.is_certified()));
        shared += u32::from(comparison.triagers.iter().any(|each| each.is_certified() && breaks(each.setting().bar)));
        unshared += u32::from(comparison.triagers.iter().any(|each| breaks_alone(&each.evaluation)));
    }
    println!(
        "of {QUEUES}, {certified} certified a triager and {shared} broke the target; {unshared} would with 5% for each"
    );
    assert!(certified > QUEUES / 2 && shared <= QUEUES / 20 && unshared > QUEUES / 20);
}
