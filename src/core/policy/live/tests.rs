//! The running test on days that are written out by hand.

use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::*;

const TARGET: f64 = 0.05;
const START: Date = date(2026, 4, 1);

/// A day with 400 closures, 48 of them checked, and 24 incidents among 200 labelled escalations.
fn day(number: i64, found: u64) -> Day {
    Day {
        date: START.saturating_add(number.days()),
        counts: DayCounts {
            closed: 400,
            sampled: 48,
            checked: 48,
            labelled: 48,
            escalated: 200,
            answered: 200,
            ..DayCounts::default()
        },
        findings: Findings {
            caught: 24,
            caught_bursts: 24,
            doubted: found,
            found,
            found_bursts: found,
            known: found,
            known_bursts: found,
        },
        incidents_per_escalation: Some(0.12),
        minutes: 10.0,
        max_miss: TARGET,
    }
}

fn days(count: i64, found: u64) -> Vec<Day> {
    (0..count).map(|number| day(number, found)).collect()
}

fn state(days: &[Day]) -> LiveState {
    Quarter::around(START, days, true).state
}

fn real(sighting: Sighting, burst: Option<i64>, hour: Option<i64>) -> RealItem {
    RealItem { sighting, is_unsure: false, incident: None, burst, hour, is_accounted_for: false }
}

#[test]
fn a_miss_a_day_stops_within_ten_days_and_a_miss_a_week_does_not_in_a_year() {
    assert_eq!(breach(&days(5, 1), TARGET), None);
    assert!(matches!(breach(&days(10, 1), TARGET), Some(Breach::Sample { .. })));
    let weekly: Vec<Day> = (0..365).map(|number| day(number, u64::from(number % 7 == 0))).collect();
    assert_eq!(breach(&weekly, TARGET), None);
}

#[test]
fn escalations_that_wait_for_their_labels_stop_nothing_and_certify_nothing() {
    let mut late: Vec<Day> = (0..90).map(|number| day(number, u64::from(number % 14 == 0))).collect();
    for day in &mut late {
        day.counts.answered = 0;
        day.findings.caught = 0;
        day.findings.caught_bursts = 0;
    }
    assert_eq!(breach(&late, TARGET), None);
    assert_eq!(state(&late), LiveState::Unproven);
    let rate = Totals::of(&late).miss_rate.unwrap();
    assert!(rate.middle < 0.03 && rate.high == 1.0, "{rate:?}");
}

#[test]
fn misses_that_someone_picked_out_of_an_unchecked_sample_do_not_sound_the_detector() {
    let mut picked = days(30, 1);
    for day in &mut picked {
        day.counts.checked = 1;
        day.counts.labelled = 1;
    }
    assert_eq!(breach(&picked, TARGET), None);
}

#[test]
fn known_misses_stop_at_once_however_they_were_found() {
    let mut one = day(0, 0);
    one.findings.known_bursts = 8;
    assert_eq!(breach(&[one], TARGET), None);
    one.findings.known_bursts = 9;
    assert_eq!(breach(&[one], TARGET), Some(Breach::KnownMisses { missed: 9, incidents: 33 }));
}

#[test]
fn a_very_large_queue_is_stopped_too() {
    let mut large = days(5, 15);
    for day in &mut large {
        day.counts = DayCounts { closed: 40_000, sampled: 800, checked: 800, labelled: 800, ..day.counts };
        day.findings.caught = 2400;
    }
    assert!(matches!(breach(&large, TARGET), Some(Breach::Sample { .. })));
}

#[test]
fn a_quarter_is_certified_by_enough_clean_days_and_starts_afresh() {
    assert_eq!(state(&days(20, 0)), LiveState::Unproven);
    assert_eq!(state(&days(30, 0)), LiveState::Certified);
    assert_eq!(Quarter::around(date(2026, 7, 2), &days(95, 0), true).state, LiveState::Unproven);
    assert_eq!(state(&days(30, 1)), LiveState::Refuted);
}

#[test]
fn a_quarter_keeps_the_target_that_it_was_held_to() {
    let mut all = days(95, 1);
    all[94].max_miss = 0.5;
    assert_eq!(state(&all), LiveState::Refuted);
}

#[test]
fn an_older_unchecked_closure_counts_as_real_and_a_newer_one_waits() {
    let mut all = days(30, 0);
    all[29].counts.checked = 0;
    assert_eq!(state(&all), LiveState::Certified);
    all[3].counts.checked = 45;
    assert_eq!(state(&all), LiveState::Unproven);
}

#[test]
fn the_estimate_scales_the_sample_up() {
    let mut all = days(10, 0);
    all[0] = day(0, 1);
    let totals = Totals::of(&all);
    let missed = totals.missed.unwrap();
    let rate = totals.miss_rate.unwrap();
    assert!((missed.middle - 4000.0 / 480.0).abs() < 1e-9);
    assert!((rate.middle - missed.middle / (missed.middle + 240.0)).abs() < 1e-9);
    assert!(rate.low < 0.001 && (0.15..0.18).contains(&rate.high), "{rate:?}");
    assert!((totals.hours_saved - (4000.0 - missed.middle) / 6.0).abs() < 1e-9);
    assert_eq!(totals.hours_checking, 80.0);
}

#[test]
fn a_burst_counts_once_where_that_is_the_safe_side() {
    let mut items = vec![real(Sighting::Sampled, Some(1), Some(5)); 3];
    items.extend([real(Sighting::Outside, None, Some(7)); 4]);
    items.extend([real(Sighting::Escalated, Some(2), Some(7)); 5]);
    items.push(RealItem { is_unsure: true, ..real(Sighting::Sampled, None, None) });
    let expected =
        Findings { caught: 5, caught_bursts: 1, doubted: 4, found: 3, found_bursts: 1, known: 7, known_bursts: 2 };
    assert_eq!(Findings::of(&items), expected);
}

#[test]
fn the_share_finds_a_miss_a_week_at_the_target_and_keeps_to_its_limits() {
    let price = Price::of(TARGET, 2160, 35_550, Some(90.0));
    assert_eq!(price.share, 0.119);
    assert_eq!(price.checks_per_day.map(f64::round), Some(47.0));
    assert!((16..=20).contains(&price.days_to_stop.unwrap()), "{price:?}");
    assert_eq!([0, 90, 90_000].map(|incidents| Price::of(TARGET, incidents, 1, Some(90.0)).share), [0.25, 0.25, 0.02]);
    assert_eq!(Price::of(TARGET, 300, 300, None).share, DEFAULT_SHARE);
}
