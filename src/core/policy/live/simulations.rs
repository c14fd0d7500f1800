//! Seeded years of a policy in use, with late labels, bursts, and misses that are found outside the sample.
//!
//! The tests run few years. `the_full_figures` runs many, and prints the table in the manual.

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::*;

const TARGET: f64 = 0.05;
const START: Date = date(2026, 1, 1);
const QUARTER_DAYS: usize = 90;
const CLOSURES_PER_INCIDENT: f64 = 16.0;
const BENIGN_ESCALATIONS_PER_INCIDENT: f64 = 8.0;
/// The share of incidents that raise several alerts, and the mean number of their further alerts.
const BURSTY: f64 = 0.1;
const FURTHER_ALERTS: f64 = 4.0;
/// The share of bursts that a field or a title gives away.
const NOTICED: f64 = 0.5;
/// The share of missed incidents that someone comes upon later, with all their alerts.
const FOUND_OUTSIDE: f64 = 0.2;
/// The mean days until a real escalation has its label, until a day's sample is checked, and until a miss turns up.
const LABEL_DELAY: f64 = 7.0;
const CHECK_DELAY: f64 = 2.0;
const OUTSIDE_DELAY: f64 = 14.0;

/// One day's items, and the days on which their labels come.
struct Arrivals {
    /// Each real item with the day from which it is known.
    real: Vec<(usize, RealItem)>,
    counts: DayCounts,
    checked_on: usize,
}

struct World {
    random: Rng,
    incidents_per_day: f64,
    share: f64,
    arrivals: Vec<Arrivals>,
    /// What the store would hold today.
    days: Vec<Day>,
    /// For each day to come, the earlier days that get a label then.
    news: Vec<Vec<usize>>,
}

impl World {
    fn new(seed: u64, incidents_per_day: f64) -> World {
        let share = Price::of(TARGET, incidents_per_day as u64, 0, Some(1.0)).share;
        let random = Rng::with_seed(seed);
        World { random, incidents_per_day, share, arrivals: Vec::new(), days: Vec::new(), news: vec![Vec::new(); 1000] }
    }

    fn wait(&mut self, mean: f64) -> f64 {
        -mean * (1.0 - self.random.f64()).ln()
    }

    fn poisson(&mut self, mean: f64) -> u64 {
        let mut count = 0;
        let mut time = self.wait(1.0);
        while time < mean {
            count += 1;
            time += self.wait(1.0);
        }
        count
    }

    fn happens(&mut self, chance: f64) -> bool {
        self.random.f64() < chance
    }

    fn later(&mut self, mean: f64) -> usize {
        self.days.len() + self.wait(mean) as usize
    }

    fn add_incident(&mut self, arrivals: &mut Arrivals, miss_rate: f64) {
        let further = if self.happens(BURSTY) { self.poisson(FURTHER_ALERTS) } else { 0 };
        let item = RealItem {
            sighting: Sighting::Escalated,
            is_unsure: false,
            incident: None,
            burst: self.happens(NOTICED).then(|| self.random.i64(..)),
            hour: Some(self.random.i64(0..24)),
            is_accounted_for: false,
        };
        let is_missed = self.happens(miss_rate);
        let labelled_on = self.later(LABEL_DELAY);
        let turns_up_on = self.happens(FOUND_OUTSIDE).then(|| self.later(OUTSIDE_DELAY));
        for _ in 0..=further {
            if !is_missed {
                arrivals.counts.escalated += 1;
                arrivals.real.push((labelled_on, item));
                continue;
            }
            arrivals.counts.closed += 1;
            if self.happens(self.share) {
                arrivals.counts.sampled += 1;
                arrivals.real.push((arrivals.checked_on, RealItem { sighting: Sighting::Sampled, ..item }));
            } else if let Some(day) = turns_up_on {
                arrivals.real.push((day, RealItem { sighting: Sighting::Outside, ..item }));
            }
        }
    }

    /// Lives through one more day.
    fn step(&mut self, miss_rate: f64) {
        let today = self.days.len();
        let benign = self.incidents_per_day * CLOSURES_PER_INCIDENT;
        let sampled = self.poisson(benign * self.share);
        let counts = DayCounts {
            closed: sampled + (benign * (1.0 - self.share)) as u64,
            sampled,
            escalated: (self.incidents_per_day * BENIGN_ESCALATIONS_PER_INCIDENT) as u64,
            ..DayCounts::default()
        };
        let mut arrivals = Arrivals { real: Vec::new(), counts, checked_on: self.later(CHECK_DELAY) };
        for _ in 0..self.poisson(self.incidents_per_day) {
            self.add_incident(&mut arrivals, miss_rate);
        }
        for day in arrivals.real.iter().map(|(day, _)| *day).chain([today, arrivals.checked_on]) {
            if self.news[day].last() != Some(&today) {
                self.news[day].push(today);
            }
        }
        self.arrivals.push(arrivals);
        self.days.push(Day::default());
        for number in std::mem::take(&mut self.news[today]) {
            self.days[number] = self.arrivals[number].as_known(number, today);
        }
    }
}

impl Arrivals {
    fn as_known(&self, number: usize, today: usize) -> Day {
        let known: Vec<RealItem> = self.real.iter().filter(|(day, _)| *day <= today).map(|(_, item)| *item).collect();
        let waiting = self.real.iter().filter(|(day, item)| *day > today && item.sighting == Sighting::Escalated);
        let outside = known.iter().filter(|item| item.sighting == Sighting::Outside).count() as u64;
        let checked = if self.checked_on <= today { self.counts.sampled } else { 0 };
        let answered = self.counts.escalated - waiting.count() as u64;
        let caught_alerts = 0.97 * (1.0 + BURSTY * FURTHER_ALERTS);
        Day {
            date: START.saturating_add((number as i64).days()),
            counts: DayCounts { checked, labelled: checked + outside, answered, ..self.counts },
            findings: Findings::of(&known),
            incidents_per_escalation: Some(caught_alerts / (caught_alerts + BENIGN_ESCALATIONS_PER_INCIDENT)),
            minutes: 10.0,
            max_miss: TARGET,
        }
    }
}

/// How many more days pass at this miss rate before the policy is stopped, if it is within `most`.
fn days_to_stop(world: &mut World, miss_rate: f64, most: usize) -> Option<usize> {
    (1..=most).find(|_| {
        world.step(miss_rate);
        breach(&world.days, TARGET).is_some()
    })
}

fn share_of_years_stopped(years: u64, incidents_per_day: f64, miss_rate: f64) -> f64 {
    let stops = (0..years).filter_map(|seed| days_to_stop(&mut World::new(seed, incidents_per_day), miss_rate, 365));
    stops.count() as f64 / years as f64
}

/// The share of quarters in which someone who looks every day ever sees the `wanted` state.
fn share_of_quarters(quarters: u64, incidents_per_day: f64, miss_rate: f64, wanted: LiveState) -> f64 {
    let seen = (0..quarters).filter(|&seed| {
        let mut world = World::new(seed, incidents_per_day);
        (0..QUARTER_DAYS).any(|_| {
            world.step(miss_rate);
            Quarter::around(START, &world.days, true).state == wanted
        })
    });
    seen.count() as f64 / quarters as f64
}

/// After a month at 2%, the miss rate jumps.
fn median_days_to_stop(runs: u64, incidents_per_day: f64, miss_rate: f64) -> usize {
    let mut days = Vec::new();
    for seed in 0..runs {
        let mut world = World::new(seed, incidents_per_day);
        if days_to_stop(&mut world, 0.02, 30).is_none() {
            days.push(days_to_stop(&mut world, miss_rate, 365).unwrap_or(365));
        }
    }
    days.sort_unstable();
    days[days.len() / 2]
}

#[test]
fn a_policy_that_misses_three_percent_is_hardly_ever_stopped() {
    assert!(share_of_years_stopped(50, 24.0, 0.03) <= 0.02);
}

#[test]
fn a_policy_at_its_target_is_seldom_certified_and_a_good_one_often() {
    assert!(share_of_quarters(100, 24.0, TARGET, LiveState::Certified) <= 0.05);
    assert!(share_of_quarters(20, 24.0, 0.005, LiveState::Certified) >= 0.6);
}

#[test]
fn a_breakage_is_stopped_within_two_weeks() {
    assert!(median_days_to_stop(21, 24.0, 0.3) <= 14);
}

#[test]
#[ignore = "prints the figures for the manual, and takes minutes"]
fn the_full_figures() {
    for incidents in [12.0, 24.0, 100.0, 500.0] {
        let stopped = share_of_years_stopped(1000, incidents, 0.03);
        let certified = [TARGET, 0.02, 0.01].map(|rate| share_of_quarters(1000, incidents, rate, LiveState::Certified));
        let refuted = share_of_quarters(1000, incidents, 0.03, LiveState::Refuted);
        let days = [0.1, 0.2, 0.3, 0.5].map(|rate| median_days_to_stop(201, incidents, rate));
        println!(
            "{incidents} incidents a day: at 3%, {stopped} of years stopped and {refuted} of quarters refuted; \
             at 5%, 2% and 1%, {certified:?} of quarters certified; at 10%, 20%, 30% and 50%, stopped in {days:?} days"
        );
        assert!(stopped <= 0.02 && certified[0] <= 0.05);
    }
}
