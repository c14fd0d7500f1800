use std::sync::Arc;

use cutline_core::queue::testing::{labelled, seeded};
use cutline_core::queue::{Cell, Queue, Time, Truth, identity};
use proptest::prelude::*;

use super::knowledge::Knowledge;
use super::ledger::Ledger;
use super::likeness::{Likeness, NO_CLASS};

#[derive(Clone, Debug)]
struct Item {
    /// Zero is no time.
    second: i64,
    keys: [&'static str; 2],
    group: &'static str,
    weight: u64,
    truth: Truth,
}

fn value() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["", "a", "a", "b", "c"][..])
}

fn hashed(items: &[Item], value: fn(&Item) -> &'static str) -> Vec<u64> {
    items.iter().map(|item| identity::fingerprint(Cell::Text(value(item))).unwrap_or(NO_CLASS)).collect()
}

fn items() -> impl Strategy<Value = Vec<Item>> {
    let item = (0..25_i64, [value(), value()], value(), 0..4_u64, prop::sample::select(&Truth::ALL[..]));
    let item = item.prop_map(|(second, keys, group, weight, truth)| Item { second, keys, group, weight, truth });
    prop::collection::vec(item, 1..60)
}

fn columns(items: &[Item]) -> (Queue, Likeness) {
    let times = items.iter().map(|item| Time::from_seconds(item.second).unwrap_or(Time::UNKNOWN));
    let queue = Queue {
        time: Some(Arc::new(times.collect())),
        weight: Some(Arc::new(items.iter().map(|item| item.weight).collect())),
        ..labelled(items.iter().map(|item| item.truth).collect())
    };
    let keys = vec![hashed(items, |item| item.keys[0]), hashed(items, |item| item.keys[1])];
    (queue, Likeness::of(keys, hashed(items, |item| item.group)))
}

fn rates(past: &[Item], items: &[Item], delay: i64) -> Vec<Option<f64>> {
    let (past, past_likeness) = columns(past);
    let (queue, likeness) = columns(items);
    let past = Ledger::new(&past, &past_likeness, None);
    let ledgers = vec![Arc::new(Ledger::new(&queue, &likeness, Some(&past))), Arc::new(past)];
    let knowledge = Knowledge { likeness, ledgers, times: queue.time.unwrap(), delay, shrinkage: 2.0 };
    (0..items.len()).map(|row| Some(knowledge.rate_and_support(row).0).filter(|rate| !rate.is_nan())).collect()
}

fn may_see(item: &Item, other: &Item, delay: i64) -> bool {
    other.second > 0 && other.second + delay <= item.second && (item.group.is_empty() || item.group != other.group)
}

/// The weight of the real items, and of all labelled items, that share `depth` keys with `item` and that it may see.
fn naive_counts(item: &Item, items: &[Item], delay: i64, depth: usize) -> (f64, f64) {
    let alike = items.iter().filter(|other| may_see(item, other, delay) && other.keys[..depth] == item.keys[..depth]);
    let real: u64 = alike.clone().filter(|other| other.truth == Truth::Real).map(|other| other.weight).sum();
    let benign: u64 = alike.filter(|other| other.truth == Truth::Benign).map(|other| other.weight).sum();
    (real as f64, (real + benign) as f64)
}

fn naive_rate(item: &Item, items: &[Item], delay: i64) -> Option<f64> {
    let keys = item.keys.iter().take_while(|key| !key.is_empty()).count();
    if keys == 0 || naive_counts(item, items, delay, 1).1 == 0.0 {
        return None;
    }
    let (real, labelled) = naive_counts(item, items, delay, 0);
    let mut rate = real / labelled;
    for depth in 1..=keys {
        let (real, labelled) = naive_counts(item, items, delay, depth);
        rate = (real + 2.0 * rate) / (labelled + 2.0);
    }
    Some(rate)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn rates_match_a_naive_count(items in items(), delay in 1..6_i64) {
        let expected: Vec<_> = items.iter().map(|item| naive_rate(item, &items, delay)).collect();
        prop_assert_eq!(rates(&[], &items, delay), expected);
    }

    #[test]
    fn no_label_that_an_item_may_not_see_changes_its_rate(items in items(), delay in 1..6_i64, pick: usize, seed: u64) {
        let row = pick % items.len();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut changed = items.clone();
        for other in changed.iter_mut().filter(|other| !may_see(&items[row], other, delay)) {
            other.truth = Truth::ALL[random.usize(..3)];
        }
        let before = rates(&[], &items, delay)[row];
        prop_assert_eq!(rates(&[], &changed, delay)[row], before);
        prop_assert_eq!(rates(&changed, &changed, delay)[row], before);
    }

    #[test]
    fn a_past_in_its_own_file_counts_once_even_where_it_overlaps(items in items(), split in 0..25_i64, overlap in 0..5_i64) {
        let past: Vec<_> = items.iter().filter(|item| item.second < split + overlap).cloned().collect();
        let new: Vec<_> = items.iter().filter(|item| item.second >= split).cloned().collect();
        let expected: Vec<_> = new.iter().map(|item| naive_rate(item, &items, 2)).collect();
        prop_assert_eq!(rates(&past, &new, 2), expected);
    }
}
