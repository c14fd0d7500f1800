//! Counts the incidents among a day's real items.
//!
//! Alerts come in bursts, and nobody knows for sure which alerts are one incident. So each test gets the count that errs
//! on its own safe side. A certificate counts every real closure, and a burst of escalations once. A stop counts a
//! burst of real closures once, and every real escalation.

use foldhash::HashSet;

/// How a real item came to be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sighting {
    Escalated,
    /// The item was closed, and the sample found it.
    Sampled,
    /// The item was closed, and was found in some other way.
    Outside,
}

/// An item that is real, or that someone was unsure of.
#[derive(Clone, Copy, Debug)]
pub struct RealItem {
    pub sighting: Sighting,
    pub is_unsure: bool,
    /// Stands for the incident that a declared group puts the item in.
    pub incident: Option<i64>,
    /// Stands for the burst that the item seems to be part of.
    pub burst: Option<i64>,
    /// The clock hour in which the item came, if its time has one.
    pub hour: Option<i64>,
    /// The item's incident was counted on an earlier day, or the item was closed and its incident reached a person.
    pub is_accounted_for: bool,
}

/// The incidents of one day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// The incidents that reached a person.
    pub caught: u64,
    /// The same, with a burst counted once.
    pub caught_bursts: u64,
    /// The sampled closures that are real or unsure, each by itself.
    pub doubted: u64,
    /// The missed incidents that the sample found.
    pub found: u64,
    /// The same, with a burst counted once.
    pub found_bursts: u64,
    /// The missed incidents, however they were found.
    pub known: u64,
    /// The same, with a burst counted once.
    pub known_bursts: u64,
}

/// Counts things of which some have names. Those with one name count once.
#[derive(Default)]
struct Distinct {
    names: HashSet<i64>,
    nameless: u64,
}

impl Distinct {
    fn add(&mut self, name: Option<i64>) {
        match name {
            Some(name) => _ = self.names.insert(name),
            None => self.nameless += 1,
        }
    }

    fn count(&self) -> u64 {
        self.names.len() as u64 + self.nameless
    }
}

/// Some real items, counted by incident and by burst.
#[derive(Default)]
struct Counted {
    incidents: Distinct,
    bursts: Distinct,
}

impl Counted {
    fn add(&mut self, item: &RealItem) {
        self.incidents.add(item.incident);
        // Someone who investigates one attack finds all its alerts at once, whether or not a field joins them.
        let hour = item.hour.filter(|_| item.sighting == Sighting::Outside);
        self.bursts.add(item.incident.or(item.burst).or(hour));
    }
}

impl Findings {
    pub fn of(items: &[RealItem]) -> Findings {
        let mut caught = Counted::default();
        let mut found = Counted::default();
        let mut known = Counted::default();
        for item in items.iter().filter(|item| !item.is_unsure && !item.is_accounted_for) {
            match item.sighting {
                Sighting::Escalated => caught.add(item),
                Sighting::Outside => known.add(item),
                Sighting::Sampled => {
                    found.add(item);
                    known.add(item);
                }
            }
        }
        Findings {
            caught: caught.incidents.count(),
            caught_bursts: caught.bursts.count(),
            doubted: items.iter().filter(|item| item.sighting == Sighting::Sampled).count() as u64,
            found: found.incidents.count(),
            found_bursts: found.bursts.count(),
            known: known.incidents.count(),
            known_bursts: known.bursts.count(),
        }
    }
}
