//! Holds the index to a naive count, and the certificate to its promise.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::tz::TimeZone;
use proptest::prelude::*;

use super::*;
use crate::queue::testing::{awkward, labelled, seeded};
use crate::queue::{Calendar, Level, Marks, Queue, Scale, Time, Truth, Verdict};

fn cuts() -> impl Strategy<Value = Cut> {
    prop::sample::select(vec![Cut::Confidence, Cut::Score, Cut::InvertedScore, Cut::Verdict, Cut::Nothing])
}

fn settings() -> impl Strategy<Value = Setting> {
    (0..=21u8, 0..6usize).prop_map(|(step, floor)| Setting {
        bar: if step == 21 { Bar::None } else { Bar::At(f64::from(step) / 20.0) },
        floor: Floor::all(&Scale::standard())[floor],
    })
}

/// The rule as the manual words it, with none of the decider's machinery.
fn naively_closes(queue: &Queue, cut: Cut, setting: Setting, row: usize) -> bool {
    let Bar::At(bar) = setting.bar else { return false };
    let clears = match cut {
        Cut::Confidence => queue.confidence_of(row).is_some_and(|confidence| confidence >= bar),
        Cut::Score => queue.score_of(row).is_some_and(|score| score < bar),
        Cut::InvertedScore => queue.score_of(row).is_some_and(|score| score > bar),
        Cut::Verdict => true,
        Cut::Nothing => false,
    };
    let under_floor = match setting.floor {
        Floor::At(floor) => queue.level(row) != Level::UNKNOWN && queue.level(row).0 < floor.0,
        Floor::Off => true,
    };
    clears && under_floor && queue.marks[row] == Marks::NONE && queue.verdict.as_ref().unwrap()[row] == Verdict::Close
}

fn any_is(queue: &Queue, copies: &[usize], truth: Truth) -> bool {
    copies.iter().any(|&row| queue.truth[row] == truth)
}

fn any_closes(queue: &Queue, cut: Cut, setting: Setting, copies: &[usize], truth: Truth) -> bool {
    copies.iter().any(|&row| queue.truth[row] == truth && naively_closes(queue, cut, setting, row))
}

/// The real incidents, the missed ones, and the others in which an unlabelled item closes.
fn naive_incidents(queue: &Queue, cut: Cut, setting: Setting, counts: impl Fn(usize) -> bool) -> [u64; 3] {
    let mut incidents: BTreeMap<Result<u32, usize>, BTreeMap<usize, Vec<usize>>> = BTreeMap::new();
    for row in
        (0..queue.len()).filter(|&row| counts(row) && queue.weight_of(row) > 0 && queue.marks[row] != Marks::EXCLUDED)
    {
        let item = queue.repeated(row).map_or(row, |first| first as usize);
        incidents.entry(queue.group_of(item).ok_or(item)).or_default().entry(item).or_default().push(row);
    }
    let mut sums = [0; 3];
    for (key, items) in &incidents {
        let real: Vec<_> = items.values().filter(|copies| any_is(queue, copies, Truth::Real)).collect();
        let telling = items.values().flatten().filter(|&&row| real.is_empty() || queue.truth[row] == Truth::Real);
        let weight = if key.is_ok() { 1 } else { telling.map(|&row| queue.weight_of(row)).max().unwrap() };
        let missed = real.iter().all(|copies| any_closes(queue, cut, setting, copies, Truth::Real));
        let unknown = items.values().any(|copies| {
            !any_is(queue, copies, Truth::Benign) && any_closes(queue, cut, setting, copies, Truth::Unlabelled)
        });
        let holds = if real.is_empty() { [false, false, unknown] } else { [true, missed, false] };
        for (sum, holds) in sums.iter_mut().zip(holds) {
            *sum += weight * u64::from(holds);
        }
    }
    sums
}

fn assert_matches_naive_count(queue: &Queue, index: &Index, setting: Setting) {
    let figures = index.figures(setting, &Goals::default());
    let decider = Decider::new(queue, index.cut);
    let mut counts = Counts::default();
    let mut overridden = 0;
    let mut forced = 0;
    let mut by_day = BTreeMap::new();
    for row in 0..queue.len() {
        let rule = decider.rule(row, setting);
        let weight = queue.weight_of(row);
        assert_eq!(rule.closes(), naively_closes(queue, index.cut, setting, row));
        counts.add(decider.outcome(row, setting), weight);
        if rule == Rule::Floor {
            forced += weight;
            overridden +=
                weight * u64::from(naively_closes(queue, index.cut, Setting { floor: Floor::Off, ..setting }, row));
        }
        if let (Some(time), "escalate") = (queue.time_of(row), rule.decision()) {
            *by_day.entry(time.seconds() / 86_400).or_insert(0) += weight;
        }
    }
    let [real, missed, _] = naive_incidents(queue, index.cut, setting, |_| true);
    let [unseen, unseen_missed, unknown] = naive_incidents(queue, index.cut, setting, |row| !queue.is_seen(row));
    assert_eq!(figures.counts, counts);
    assert_eq!((figures.floor_load.items, figures.overridden), (forced, overridden));
    assert_eq!(figures.load.peak_day.unwrap_or(0), by_day.into_values().max().unwrap_or(0));
    assert_eq!((figures.incidents.real, figures.incidents.missed), (real, missed));
    let labels = Evidence::of_queue(queue, index).trials_by_first_count(setting);
    assert_eq!((labels.incidents, labels.missed), (unseen + unknown, unseen_missed + unknown));
}

fn indexed(queue: &Queue, cut: Cut) -> Index {
    Index::build(queue, cut, Calendar::spanning(queue.time.as_ref().unwrap(), &TimeZone::UTC).as_ref())
}

/// Every bar that the fine keys reach, strictest first.
fn every_bar(index: &Index) -> Vec<Bar> {
    std::iter::successors(Some(Bar::None), |&bar| Some(index.looser(bar)).filter(|&next| next != bar)).collect()
}

fn cleared(stop: &Stop) -> u64 {
    stop.counts.of(Outcome::Cleared)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_index_gives_what_a_naive_count_gives(seed: u64, cut in cuts(), setting in settings()) {
        let queue = awkward(seed);
        assert_matches_naive_count(&queue, &indexed(&queue, cut), setting);
    }

    #[test]
    fn relabelling_gives_what_rebuilding_gives(seed: u64, cut in cuts(), setting in settings(), changes: Vec<(usize, usize)>) {
        let mut queue = awkward(seed);
        prop_assume!(!queue.is_empty());
        let mut index = indexed(&queue, cut);
        for (row, truth) in changes {
            let row = row % queue.len();
            index.relabel(&mut queue, row, Truth::ALL[truth % 3]);
        }
        assert_matches_naive_count(&queue, &index, setting);
    }

    #[test]
    fn nothing_at_or_above_the_floor_closes(seed: u64, cut in cuts(), setting in settings()) {
        let queue = awkward(seed);
        let Floor::At(floor) = setting.floor else { return Ok(()) };
        let decider = Decider::new(&queue, cut);
        for row in (0..queue.len()).filter(|&row| queue.level(row) >= floor) {
            prop_assert!(!decider.rule(row, setting).closes());
        }
    }

    #[test]
    fn fine_steps_reach_every_value_and_come_back(seed: u64, cut in cuts().prop_filter("a number", |cut| cut.has_number())) {
        let queue = awkward(seed);
        let index = indexed(&queue, cut);
        let decider = Decider::new(&queue, cut);
        let values: BTreeSet<u64> = (0..queue.len()).filter_map(|row| match decider.eligibility(row) {
            Eligibility::Candidate(risk) => Some(risk.to_bits()),
            _ => None,
        }).collect();
        let bars = every_bar(&index);
        prop_assert_eq!(bars.len(), values.len() + 1);
        for pair in bars.windows(2) {
            prop_assert_eq!(index.stricter(pair[1]), pair[0]);
            prop_assert_eq!(pair[1].to_string().parse::<Bar>(), Ok(pair[1]));
        }
    }

    #[test]
    fn the_best_bar_is_the_best_of_all_bars(seed: u64, cut in cuts(), setting in settings()) {
        let queue = awkward(seed);
        let index = indexed(&queue, cut);
        let evidence = Evidence::of_queue(&queue, &index);
        let goals = Goals { max_miss: 0.5, ..Goals::default() };
        let stops = every_bar(&index).into_iter().map(|bar| index.stop(&evidence, Setting { bar, ..setting }, &goals));
        let best = stops.filter(|stop| stop.certified && cleared(stop) > 0).rev().max_by_key(cleared);
        prop_assert_eq!(evidence.best_bar(setting.floor, &goals), best.map(|stop| stop.setting.bar));
    }
}

/// Every real item's score is uniform on `steps` values, so a bar's true miss rate is known. The items
/// of one incident share a score, which is the worst case for counting them as if they were apart.
fn simulated(random: &mut fastrand::Rng, steps: u32, items_per_incident: usize) -> Queue {
    let mut truth = Vec::new();
    let mut score = Vec::new();
    let mut group = Vec::new();
    for incident in 0..900 {
        let real = incident < 300;
        let value = f64::from(random.u32(0..if real { steps } else { steps / 5 })) / f64::from(steps);
        for _ in 0..if real { random.usize(1..=items_per_incident) } else { 1 } {
            truth.push(if real { Truth::Real } else { Truth::Benign });
            score.push(value);
            group.push(incident);
        }
    }
    Queue { score: Some(Arc::new(score)), group: (items_per_incident > 1).then(|| Arc::new(group)), ..labelled(truth) }
}

fn is_over(bar: Option<Bar>, value: f64) -> bool {
    bar.and_then(Bar::value).is_some_and(|bar| bar > value)
}

#[test]
fn tuned_settings_keep_their_promise_and_raw_picks_do_not() {
    const QUEUES: u32 = 500;
    let goals = Goals::default();
    for (steps, items_per_incident) in [(1_000_000, 1), (150, 1), (1_000_000, 6), (150, 6)] {
        let mut random = fastrand::Rng::with_seed(11);
        let mut tuned = 0;
        let mut tuned_over = 0;
        let mut raw_over = 0;
        for _ in 0..QUEUES {
            let queue = simulated(&mut random, steps, items_per_incident);
            let index = Index::build(&queue, Cut::Score, None);
            // A bar misses the values under it: too many once it passes the one that starts at the allowed share.
            let first_too_many = (goals.max_miss * f64::from(steps)).floor() / f64::from(steps);
            let best = Evidence::of_queue(&queue, &index).best_bar(Floor::Off, &goals);
            tuned += u32::from(best.is_some());
            tuned_over += u32::from(is_over(best, first_too_many));
            let raw = index.best_bar_where(Floor::Off, |limit| index.incidents(Floor::Off, limit).missed <= 15);
            raw_over += u32::from(is_over(raw, first_too_many));
        }
        println!(
            "{steps} values, up to {items_per_incident} items: tuned over {tuned_over}, raw over {raw_over} of {QUEUES}"
        );
        assert!(tuned > QUEUES * 9 / 10);
        assert!(tuned_over <= QUEUES / 20, "{tuned_over}");
        assert!(raw_over > QUEUES / 3, "{raw_over}");
    }
}

/// Backtests a month in which real items score 0.9 at first, and `later_real_score` in the last third.
fn trial(later_real_score: f64) -> Trial {
    let rows = 0..3000;
    let truth = rows.clone().map(|row| if row % 5 == 0 { Truth::Real } else { Truth::Benign }).collect();
    let scores = rows.clone().map(|row| {
        if row % 5 != 0 {
            0.1
        } else if row < 2000 {
            0.9
        } else {
            later_real_score
        }
    });
    let queue = Queue {
        score: Some(Arc::new(scores.collect())),
        time: Some(Arc::new(rows.clone().map(|row| Time::from_seconds(86_400 + row * 864).unwrap()).collect())),
        ..labelled(truth)
    };
    let calendar = Calendar::spanning(queue.time.as_ref().unwrap(), &TimeZone::UTC).unwrap();
    Backtest::split(&queue, Cut::Score, &calendar).unwrap().trial(Floor::Off, Bar::None, &Goals::default())
}

#[test]
fn a_backtest_warns_when_later_incidents_look_benign() {
    let steady = trial(0.9);
    let drifted = trial(0.1);
    assert!(steady.tuned && !steady.misses_drifted && !steady.closures_drifted);
    assert_eq!((drifted.earlier.missed, drifted.later.missed), (0, 200));
    assert!(drifted.misses_drifted && drifted.beyond_chance && drifted.closures_drifted);
}

#[test]
fn separation_counts_ties_as_half() {
    let queue = labelled(vec![Truth::Real, Truth::Real, Truth::Benign, Truth::Benign, Truth::Unlabelled]);
    let separation = Separation::of(&queue, |row| Some([3.0, 2.0, 2.0, 1.0, 9.0][row])).unwrap();
    assert_eq!(separation.auc, 0.875);
}
