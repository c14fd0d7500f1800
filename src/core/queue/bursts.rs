//! Finds the fields in which real items come in bursts, and their clusters.
//!
//! A bound on the miss rate needs independent trials, and the alerts of one attack are not independent. They give
//! themselves away by sharing an uncommon value, such as a host, within the same hour. So pairs of real items with one
//! value are counted, and the share of them in one clock hour is compared with that share among benign items.
//!
//! Values are fingerprints, one for each row, with [`NO_ID`] for a blank. Nothing here reads a source.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;
use statrs::function::gamma::gamma_lr;

use super::identity::NO_ID;
use super::{BurstKind, Bursts, Calendar, NO_GROUP, Queue, Truth};
use crate::parallel;

/// In a warehouse's counts, a column with this before a field's name holds the uncommon values of a field with bursts.
pub const COUNTED_BURSTS: &str = "cutline_burst_";

/// A value that more than this share of the benign items have is common, and joins nothing.
pub const COMMON_SHARE: f64 = 0.02;
/// Bursts put at least this many times the expected pairs in one hour.
const LEAST_EXCESS: f64 = 2.0;
/// Fewer pairs in one hour than this, for each real item, would hardly change the bound.
const LEAST_PAIRS_PER_ITEM: f64 = 0.1;
const SIGNIFICANCE: f64 = 1e-4;
/// A sample only nominates a field for the full test, so a sample is held to less.
const LEAST_EXCESS_IN_SAMPLE: f64 = 1.5;
const SIGNIFICANCE_IN_SAMPLE: f64 = 1e-3;
/// With fewer benign items than this, the unlabelled items help to show what is usual.
const LEAST_BENIGN: usize = 100;
const MOST_USUAL_ROWS: usize = 20_000;
/// Room for so many values is made at once, since growing a table takes longer than filling it.
const USUAL_VALUES: usize = 10_000;
/// A crowded hour has at least this many real items, this share of all of them, and this many times its due.
const LEAST_CROWD: f64 = 20.0;
const LEAST_CROWD_SHARE: f64 = 0.05;
const LEAST_CROWD_EXCESS: f64 = 5.0;

/// The rows of a queue that the test compares. Both lists ascend.
pub struct BurstTest<'a> {
    queue: &'a Queue,
    /// The real rows that have a time. The copies of an item, and the items of a declared group, are here once.
    pub real: Vec<usize>,
    /// A random sample of the benign rows.
    pub usual: Vec<usize>,
    real_by_hour: OnceLock<HashMap<i64, f64>>,
}

/// Pairs of items, and how many of them came in one clock hour.
#[derive(Clone, Copy, Default)]
struct Pairs {
    all: f64,
    in_one_hour: f64,
}

impl Pairs {
    /// The share is never zero, since a few items cannot show that two never meet.
    fn share_in_one_hour(self) -> f64 {
        (self.in_one_hour + 1.0) / (self.all + 1.0)
    }
}

impl<'a> BurstTest<'a> {
    /// `None` when the queue has no real item with a time.
    pub fn new(queue: &'a Queue) -> Option<BurstTest<'a>> {
        queue.time.as_ref()?;
        let real = independent_real_rows(queue);
        (!real.is_empty()).then(|| BurstTest { queue, real, usual: usual_rows(queue), real_by_hour: OnceLock::new() })
    }

    /// The clusters of a field, if it has bursts. Days are those of `zone`.
    pub fn bursts(&self, field: &str, values: &[u64], zone: &TimeZone) -> Option<Bursts> {
        self.excess(values)?;
        Some(clusters(self.queue, field, values, &self.common_values(values), zone))
    }

    /// For a field that has bursts, how many times the expected pairs came in one hour.
    pub fn excess(&self, values: &[u64]) -> Option<f64> {
        let pairs = self.pairs_with_one_value(values, &self.common_values(values));
        let expected = pairs.all * self.usual_share_in_one_hour();
        let real_items: f64 = self.real.iter().map(|&row| self.items_in(row)).sum();
        let has_bursts = pairs.in_one_hour >= real_items * LEAST_PAIRS_PER_ITEM
            && exceeds(pairs.in_one_hour, expected, LEAST_EXCESS, SIGNIFICANCE)
            && !self.follows_the_clock(values);
        has_bursts.then(|| pairs.in_one_hour / expected)
    }

    /// A cluster for each hour that is crowded with real items which none of `found` joins. An attack on a busy host
    /// has only common values, and its hour is all that gives it away.
    pub fn crowded_hours(&self, found: &[Bursts]) -> Option<Bursts> {
        let usual = self.items_by_hour(&self.usual);
        // A row that stands for many items has one time for all of them, so its hour is no sign of a crowd.
        if usual.len() < 2 || self.queue.weight.is_some() {
            return None;
        }
        let usual_items: f64 = usual.values().sum();
        // A crowd holds a large share of the real items, so an evenly spread sample shows it.
        let mut alone =
            Vec::from_iter(self.real.iter().copied().step_by(self.real.len().div_ceil(MOST_USUAL_ROWS).max(1)));
        let real_items = alone.len() as f64;
        alone.retain(|&row| found.iter().all(|bursts| bursts.clusters[row] == NO_GROUP));
        let mut crowded = self.items_by_hour(&alone);
        crowded.retain(|hour, &mut items| {
            let due = real_items * (usual.get(hour).unwrap_or(&0.0) + 1.0) / (usual_items + 1.0);
            items >= LEAST_CROWD.max(real_items * LEAST_CROWD_SHARE)
                && exceeds(items, due, LEAST_CROWD_EXCESS, SIGNIFICANCE)
        });
        if crowded.is_empty() {
            return None;
        }
        let hours = (0..self.queue.len()).map(|row| self.hour_of(row).filter(|hour| crowded.contains_key(hour)));
        let values = Vec::from_iter(hours.map(|hour| hour.map_or(NO_ID, |hour| hour as u64 ^ 1 << 62)));
        let bursts = Bursts::of_uncommon_values(self.queue, "hour", &values, &TimeZone::UTC);
        Some(Bursts { kind: BurstKind::Hour, ..bursts })
    }

    /// The test with one real item from each of these clusters. A field that then shows no bursts had only the bursts
    /// of those clusters, as an organisation has the bursts of its incidents.
    pub fn beyond(&self, bursts: &Bursts) -> BurstTest<'a> {
        let mut met = HashSet::default();
        let mut real = self.real.clone();
        real.retain(|&row| bursts.clusters[row] == NO_GROUP || met.insert(bursts.clusters[row]));
        BurstTest { queue: self.queue, real, usual: self.usual.clone(), real_by_hour: OnceLock::new() }
    }

    /// Whether a field of this sample deserves the full test. Without bursts, the share `chance` of the pairs of its
    /// real items would be in one hour.
    pub fn suspects(&self, values: &[u64], chance: f64) -> bool {
        let pairs = self.pairs_with_one_value(values, &self.common_values(values));
        exceeds(pairs.in_one_hour, pairs.all * chance, LEAST_EXCESS_IN_SAMPLE, SIGNIFICANCE_IN_SAMPLE)
    }

    pub fn real_share_in_one_hour(&self) -> f64 {
        pairs_of(self.real_by_hour()).share_in_one_hour()
    }

    pub fn usual_share_in_one_hour(&self) -> f64 {
        pairs_of(&self.items_by_hour(&self.usual)).share_in_one_hour()
    }

    /// The place in `real` of the first item in the hour that has the most.
    pub fn start_of_busiest_hour(&self) -> usize {
        let hours = self.real_by_hour().iter();
        let busiest = hours.max_by(|a, b| a.1.total_cmp(b.1).then(a.0.cmp(b.0))).map(|(hour, _)| *hour);
        self.real.iter().position(|&row| self.hour_of(row) == busiest).unwrap_or(0)
    }

    fn real_by_hour(&self) -> &HashMap<i64, f64> {
        self.real_by_hour.get_or_init(|| self.items_by_hour(&self.real))
    }

    fn hour_of(&self, row: usize) -> Option<i64> {
        self.queue.time_of(row).map(|time| time.seconds() / 3600)
    }

    /// How many items a row counts for. A declared group is one trial, however many items its row stands for.
    fn items_in(&self, row: usize) -> f64 {
        let is_one_trial = declared_group(self.queue, row).is_some() && self.queue.truth[row] == Truth::Real;
        if is_one_trial { 1.0 } else { self.queue.weight_of(row) as f64 }
    }

    fn items_by_hour(&self, rows: &[usize]) -> HashMap<i64, f64> {
        const ROWS_IN_A_RUN: usize = 1 << 15;
        let runs = parallel::map_items(rows.chunks(ROWS_IN_A_RUN), |rows| {
            // Most files are in the order of time, so neighbours share one look-up.
            let mut stretches: Vec<(i64, f64)> = Vec::new();
            for (hour, row) in rows.iter().filter_map(|&row| Some((self.hour_of(row)?, row))) {
                match stretches.last_mut() {
                    Some((last, items)) if *last == hour => *items += self.items_in(row),
                    _ => stretches.push((hour, self.items_in(row))),
                }
            }
            stretches
        });
        let mut hours = HashMap::default();
        for (hour, items) in runs.into_iter().flatten() {
            *hours.entry(hour).or_default() += items;
        }
        hours
    }

    fn items_by_value(&self, rows: &[usize], values: &[u64]) -> HashMap<u64, f64> {
        let mut items = HashMap::default();
        items.reserve(rows.len().min(USUAL_VALUES));
        for &row in rows {
            *items.entry(values[row]).or_default() += self.items_in(row);
        }
        items
    }

    /// The values that say nothing of which incident an item belongs to.
    fn common_values(&self, values: &[u64]) -> HashSet<u64> {
        let items = self.items_by_value(&self.usual, values);
        let most = items.values().sum::<f64>() * COMMON_SHARE;
        let common = items.into_iter().filter(|(_, items)| *items > most).map(|(value, _)| value);
        common.chain(self.mark_of_the_label(values)).collect()
    }

    /// The value that most real items have, if those items come with hardly any company. Such a value says that an item
    /// is real, and not which incident it is. The host of one large attack is also on most real items, but those items
    /// crowd into their hours.
    fn mark_of_the_label(&self, values: &[u64]) -> Option<u64> {
        let items = self.items_by_value(&self.real, values);
        let half = items.values().sum::<f64>() / 2.0;
        let (mark, marked) = items.into_iter().find(|(_, items)| *items > half)?;
        let rows = Vec::from_iter(self.real.iter().copied().filter(|&row| values[row] == mark));
        (pairs_of(&self.items_by_hour(&rows)).in_one_hour < marked).then_some(mark)
    }

    /// The pairs of real items that share an uncommon value.
    fn pairs_with_one_value(&self, values: &[u64], common: &HashSet<u64>) -> Pairs {
        let mut by_value: HashMap<u64, f64> = HashMap::default();
        let mut by_value_and_hour: HashMap<(u64, Option<i64>), f64> = HashMap::default();
        by_value.reserve(self.real.len().min(USUAL_VALUES));
        by_value_and_hour.reserve(self.real.len().min(USUAL_VALUES));
        for &row in self.real.iter().filter(|&&row| values[row] != NO_ID && !common.contains(&values[row])) {
            *by_value.entry(values[row]).or_default() += self.items_in(row);
            *by_value_and_hour.entry((values[row], self.hour_of(row))).or_default() += self.items_in(row);
        }
        Pairs {
            all: by_value.into_values().map(pairs_among).sum(),
            in_one_hour: by_value_and_hour.into_values().map(pairs_among).sum(),
        }
    }

    /// Whether the real and the benign items of an hour nearly always share their value, as they do a week's number
    /// or the name of a daily batch. Such a field is a time by another name.
    fn follows_the_clock(&self, values: &[u64]) -> bool {
        const LEAST_PAIRS: usize = 20;
        const NEARLY_ALWAYS: f64 = 0.9;
        let mut by_hour: HashMap<Option<i64>, usize> = HashMap::default();
        let mut by_hour_and_value: HashMap<(Option<i64>, u64), usize> = HashMap::default();
        for &row in &self.usual {
            *by_hour.entry(self.hour_of(row)).or_default() += 1;
            *by_hour_and_value.entry((self.hour_of(row), values[row])).or_default() += 1;
        }
        let mut pairs = 0;
        let mut alike = 0;
        for &row in self.real.iter().filter(|&&row| values[row] != NO_ID) {
            pairs += by_hour.get(&self.hour_of(row)).unwrap_or(&0);
            alike += by_hour_and_value.get(&(self.hour_of(row), values[row])).unwrap_or(&0);
        }
        pairs >= LEAST_PAIRS && alike as f64 >= pairs as f64 * NEARLY_ALWAYS
    }
}

impl Queue {
    /// The fields whose uncommon values come in bursts.
    pub fn fields_with_bursts(&self) -> Vec<String> {
        let by_value = self.bursts.iter().filter(|bursts| bursts.kind == BurstKind::Value);
        by_value.map(|bursts| bursts.field.clone()).collect()
    }
}

impl Bursts {
    /// The clusters of a field that is known to have bursts, and whose common values have been left blank.
    pub fn of_uncommon_values(queue: &Queue, field: &str, values: &[u64], zone: &TimeZone) -> Bursts {
        clusters(queue, field, values, &HashSet::default(), zone)
    }
}

/// Gives one cluster to the items that have the same uncommon value on the same day. Benign items get none.
fn clusters(queue: &Queue, field: &str, values: &[u64], common: &HashSet<u64>, zone: &TimeZone) -> Bursts {
    let calendar = queue.time.as_ref().and_then(|times| Calendar::spanning(times, zone));
    let mut numbers = HashMap::default();
    let mut clusters = vec![NO_GROUP; queue.len()];
    for (row, &value) in values.iter().enumerate() {
        if queue.truth[row] == Truth::Benign || value == NO_ID || common.contains(&value) {
            continue;
        }
        // Undated items with one value may be one burst, so they count as a day of their own.
        let day = calendar.as_ref().zip(queue.time_of(row)).map(|(calendar, time)| calendar.day_of(time));
        let next = numbers.len() as u32;
        clusters[row] = *numbers.entry((value, day)).or_insert(next);
    }
    Bursts { field: field.to_owned(), kind: BurstKind::Value, clusters: Arc::new(clusters) }
}

/// A row's group, unless cutline only guessed the field.
fn declared_group(queue: &Queue, row: usize) -> Option<u32> {
    queue.group_of(row).filter(|_| !queue.group_origin.is_guess())
}

/// The real rows that have a time, with one row for the copies of an item, for a day's stock text and for a declared
/// group. The evidence already counts each of those once, so their likeness is no sign of a further burst.
fn independent_real_rows(queue: &Queue) -> Vec<usize> {
    let real = queue.real_rows();
    let mut rows = parallel::joined(parallel::map_runs(real.len(), |run| {
        Vec::from_iter(real[run].iter().map(|&row| row as usize).filter(|&row| queue.time_of(row).is_some()))
    }));
    if queue.repeats.is_some() || queue.group.is_some() && !queue.group_origin.is_guess() {
        let mut items = HashSet::default();
        let mut groups = HashSet::default();
        rows.retain(|&row| queue.repeated(row).is_none_or(|item| items.insert(item)));
        rows.retain(|&row| declared_group(queue, row).is_none_or(|group| groups.insert(group)));
    }
    for stock in queue.bursts.iter().filter(|bursts| bursts.kind == BurstKind::StockText) {
        let mut met = HashSet::default();
        rows.retain(|&row| stock.clusters[row] == NO_GROUP || met.insert(stock.clusters[row]));
    }
    rows
}

/// A random sample of the benign rows, with a fixed seed. In an evenly spread sample, too few pairs would share an
/// hour.
fn usual_rows(queue: &Queue) -> Vec<usize> {
    let has_enough_benign = queue.truth.iter().filter(|&&truth| truth == Truth::Benign).nth(LEAST_BENIGN - 1).is_some();
    let unusual = if has_enough_benign { [Truth::Real, Truth::Unlabelled] } else { [Truth::Real; 2] };
    let usual = parallel::map_runs(queue.len(), |rows| {
        queue.truth[rows].iter().map(|&truth| u32::from((truth != unusual[0]) & (truth != unusual[1]))).sum::<u32>()
            as usize
    });
    let share = MOST_USUAL_ROWS as f64 / usual.iter().sum::<usize>().max(MOST_USUAL_ROWS) as f64;
    let mut random = fastrand::Rng::with_seed(0);
    let mut rows = Vec::new();
    let mut row = gap(&mut random, share);
    while row < queue.len() {
        if !unusual.contains(&queue.truth[row]) {
            rows.push(row);
        }
        row += 1 + gap(&mut random, share);
    }
    rows
}

/// How many rows are passed over before the next one, when each is taken with the chance `share`.
fn gap(random: &mut fastrand::Rng, share: f64) -> usize {
    if share < 1.0 { ((1.0 - random.f64()).ln() / (1.0 - share).ln()) as usize } else { 0 }
}

fn pairs_among(items: f64) -> f64 {
    items * (items - 1.0) / 2.0
}

fn pairs_of(hours: &HashMap<i64, f64>) -> Pairs {
    Pairs { all: pairs_among(hours.values().sum()), in_one_hour: hours.values().copied().map(pairs_among).sum() }
}

/// Whether `observed` is at least `factor` times `expected`, and too many for a Poisson count with that mean.
fn exceeds(observed: f64, expected: f64, factor: f64, significance: f64) -> bool {
    /// From here on, the factor alone makes the tail far smaller than any significance that is used.
    const PLAINLY_MANY: f64 = 200.0;
    observed >= 1.0
        && observed >= expected * factor
        && (observed >= PLAINLY_MANY || gamma_lr(observed, expected) < significance)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queue::testing::labelled;
    use crate::queue::{GroupOrigin, Time};

    const DAY: i64 = 86_400;

    /// A month of benign items on 500 hosts, and then real items as pairs of a host and a second.
    fn month(real: &[(u64, i64)]) -> (Queue, Vec<u64>) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut rows = Vec::from_iter((0..3000).map(|_| (random.u64(1..=500), random.i64(0..30 * DAY))));
        rows.extend(real);
        let truth = (0..rows.len()).map(|row| if row < 3000 { Truth::Benign } else { Truth::Real });
        let times = rows.iter().map(|(_, second)| Time::from_seconds(DAY + second).unwrap());
        let queue = Queue { time: Some(Arc::new(times.collect())), ..labelled(truth.collect()) };
        (queue, rows.iter().map(|(host, _)| *host).collect())
    }

    /// Ten items on each of 20 hosts, a minute apart, with a day for each host.
    fn attacks() -> Vec<(u64, i64)> {
        (0..200).map(|item| (item as u64 / 10 + 1, item / 10 * DAY + item % 10 * 60)).collect()
    }

    fn found(queue: &Queue, values: &[u64]) -> Option<Bursts> {
        BurstTest::new(queue)?.bursts("host", values, &TimeZone::UTC)
    }

    #[test]
    fn real_items_with_one_value_on_one_day_are_a_cluster() {
        let (mut queue, hosts) = month(&[attacks(), vec![(1, 7200), (1, DAY), (NO_ID, 60)]].concat());
        Arc::make_mut(&mut queue.truth)[3200] = Truth::Unlabelled;
        let clusters = found(&queue, &hosts).unwrap().clusters;
        assert!(clusters[..3000].iter().all(|&cluster| cluster == NO_GROUP));
        assert!((0..200).all(|item| clusters[3000 + item] == item as u32 / 10));
        assert_eq!(clusters[3200..], [0, 20, NO_GROUP]);
    }

    #[test]
    fn hosts_that_are_hit_often_but_at_any_time_have_no_bursts() {
        let mut random = fastrand::Rng::with_seed(2);
        let real = Vec::from_iter((0..600).map(|_| (random.u64(1..=5), random.i64(0..30 * DAY))));
        let (queue, hosts) = month(&real);
        assert_eq!(found(&queue, &hosts), None);
    }

    #[test]
    fn a_value_that_many_benign_items_have_joins_nothing() {
        let (queue, mut hosts) = month(&attacks());
        hosts[..100].fill(1);
        let clusters = found(&queue, &hosts).unwrap().clusters;
        assert_eq!(clusters[3009..3011], [NO_GROUP, 0]);
    }

    #[test]
    fn a_broader_field_has_bursts_of_its_own_only_when_one_attack_spans_several_hosts() {
        let mut campaigns = attacks();
        for (host, second) in &mut campaigns {
            *second = (*host as i64 - 1) / 5 * DAY + *second % DAY;
        }
        for (real, has_own) in [(attacks(), false), (campaigns, true)] {
            let (queue, hosts) = month(&real);
            let sites = Vec::from_iter(hosts.iter().map(|host| host.div_ceil(5)));
            let test = BurstTest::new(&queue).unwrap();
            assert!(test.excess(&sites).is_some());
            assert_eq!(test.beyond(&found(&queue, &hosts).unwrap()).excess(&sites).is_some(), has_own);
        }
    }

    #[test]
    fn a_value_on_all_real_items_has_bursts_only_when_they_crowd_together() {
        for (size, has_bursts) in [(2, false), (8, true)] {
            let (queue, hosts) = month(&Vec::from_iter((0..25 * size).map(|item| (999, item / size * DAY))));
            assert_eq!(found(&queue, &hosts).is_some(), has_bursts);
        }
    }

    #[test]
    fn an_hour_that_is_crowded_with_real_items_is_one_cluster_unless_a_field_joins_them() {
        let crowd = Vec::from_iter((0..100).map(|item| (999, 5 * DAY + item)));
        let (queue, hosts) = month(&[crowd, attacks()].concat());
        let test = BurstTest::new(&queue).unwrap();
        let clusters = test.crowded_hours(&[]).unwrap().clusters;
        assert!(clusters[3000..3100].iter().all(|&cluster| cluster == 0));
        assert_eq!(clusters[3100], NO_GROUP);
        assert_eq!(test.crowded_hours(&[found(&queue, &hosts).unwrap()]), None);
        let counted = Queue { weight: Some(Arc::new(vec![1; queue.len()])), ..queue };
        assert_eq!(BurstTest::new(&counted).unwrap().crowded_hours(&[]), None);
    }

    #[test]
    fn a_field_that_follows_the_clock_has_no_bursts() {
        let (queue, _) = month(&attacks());
        let batches = Vec::from_iter((0..queue.len()).map(|row| queue.time_of(row).unwrap().seconds() as u64 / 7200));
        assert_eq!(found(&queue, &batches), None);
    }

    #[test]
    fn a_declared_group_explains_the_bursts_inside_it_and_a_guessed_one_does_not() {
        let (queue, hosts) = month(&attacks());
        let groups = (0..queue.len() as u32).map(|row| row.checked_sub(3000).map_or(NO_GROUP, |item| item / 10));
        let declared = Queue { group: Some(Arc::new(groups.collect())), ..queue };
        assert_eq!(found(&declared, &hosts), None);
        assert!(found(&Queue { group_origin: GroupOrigin::Name, ..declared }, &hosts).is_some());
    }
}
