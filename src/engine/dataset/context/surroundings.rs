//! What else happened around one item: in its incident, and to each of its entities.

use cutline_core::queue::{Entity, Level, Queue, Record, Role, Time, Truth};
use cutline_core::sorting::Ordered;
use eyre::Result;

use super::index::{ContextIndex, seconds};

const HOUR: i64 = 3600;
/// The stretches of time that an entity's items are counted in, with the item in the middle.
const WINDOWS: [(i64, &str); 3] = [(24 * HOUR, "24 h"), (30 * 24 * HOUR, "30 d"), (365 * 24 * HOUR, "a year")];
/// The stretch of time for at least [`LEAST_BURST`] items that all lie within it.
const CLOSE_WINDOW: (i64, &str) = (2 * HOUR, "2 h");
const LEAST_BURST: usize = 5;
/// An odd number, so that one bin is the item's own.
const BINS: usize = 13;
/// How many other items the timeline shows.
const MOST_HAPPENINGS: usize = 4;
/// In a longer list, the most severe item is looked for among this many on each side of the item.
const MOST_COMPARED: usize = 20_000;

/// An item's context.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// `None` for an item that stands alone.
    pub incident: Option<IncidentContext>,
    /// The entities that the item has.
    pub entities: Vec<EntityContext>,
    /// The item among its nearest and its most severe neighbours, in order of time. Empty when it has none.
    pub timeline: Vec<Happening>,
}

#[derive(Clone)]
pub struct IncidentContext {
    /// `incident` or `thread`.
    pub noun: &'static str,
    pub field: String,
    pub items: usize,
    /// How many of the other items are known to be real.
    pub real: usize,
    /// The most severe of the other items, when it is more severe than this item.
    pub worst: Option<Happening>,
}

#[derive(Clone)]
pub struct EntityContext {
    pub entity: Entity,
    pub value: String,
    /// How many items are about the entity, this one included.
    pub items: usize,
    /// How many of the earlier items are known to be real.
    pub real_before: usize,
    /// `None` without times, or when no other item is near.
    pub activity: Option<Activity>,
}

/// An entity's items in the shortest stretch of time around one item that has another.
#[derive(Clone)]
pub struct Activity {
    /// Such as `24 h`.
    pub window: &'static str,
    /// The item's own bin is the middle one.
    pub bins: [usize; BINS],
}

impl Activity {
    pub fn items(&self) -> usize {
        self.bins.iter().sum()
    }
}

/// One item of a timeline.
#[derive(Clone)]
pub struct Happening {
    /// `None` for an item that a selection or a learned score has set aside.
    pub row: Option<u32>,
    pub time: Option<Time>,
    pub level: Level,
    pub truth: Truth,
    pub title: String,
    /// What the item shares with the one that was asked about, such as `host`. Empty for that item itself.
    pub shares: String,
    place: u32,
}

/// The items that share one thing with the item that was asked about.
struct Neighbours<'a> {
    shares: &'a str,
    before: &'a [u32],
    after: &'a [u32],
}

impl ContextIndex {
    /// The context of the item in one row of `queue`, which is the queue on screen.
    pub fn surroundings(&self, queue: &Queue, row: u32, record: &Record) -> Result<Surroundings> {
        let Some(place) = self.place_of(row) else { return Ok(Surroundings::default()) };
        let mut lists = Vec::new();
        let mut incident = None;
        if let Some(incidents) = self.incidents.as_ref().filter(|_| self.incident_of(place).len() > 1) {
            let others = self.split(incidents.noun, self.incident_of(place), place);
            incident = Some(IncidentContext {
                noun: incidents.noun,
                field: incidents.field.clone(),
                items: self.incident_of(place).len(),
                real: self.real_among(queue, others.before) + self.real_among(queue, others.after),
                worst: None,
            });
            lists.push(others);
        }
        let mut entities = Vec::new();
        for entity in &self.all.outline.entities {
            let Some(value) = entity.in_record(record) else { continue };
            let places = self.about(entity, &value);
            let others = self.split(&entity.label, places, place);
            entities.push(EntityContext {
                entity: entity.clone(),
                value,
                items: places.len().max(1),
                real_before: self.real_among(queue, others.before),
                activity: self.activity(places, place),
            });
            lists.push(others);
        }
        let worst = lists.first().filter(|_| incident.is_some()).and_then(|others| self.worse_than(place, others));
        let timeline = self.timeline(queue, place, self.notable(place, &lists, incident.is_some()))?;
        if let Some(incident) = &mut incident {
            incident.worst = timeline.iter().find(|happening| Some(happening.place) == worst).cloned();
        }
        Ok(Surroundings { incident, entities, timeline })
    }

    /// The other items of a list, which is in order of time and then of place.
    fn split<'a>(&self, shares: &'a str, places: &'a [u32], own: u32) -> Neighbours<'a> {
        let key = (seconds(&self.all, own), own);
        let (before, rest) = places.split_at(places.partition_point(|&place| (seconds(&self.all, place), place) < key));
        Neighbours { shares, before, after: rest.strip_prefix(&[own]).unwrap_or(rest) }
    }

    fn real_among(&self, queue: &Queue, places: &[u32]) -> usize {
        places.iter().filter(|&&place| self.truth(queue, place) == Truth::Real).count()
    }

    /// The shortest of the usual windows that holds another item. A burst that fills one bin is looked at more closely.
    fn activity(&self, places: &[u32], own: u32) -> Option<Activity> {
        let middle = self.all.time_of(own as usize)?.seconds();
        let mut all = WINDOWS.into_iter().map(|window| self.activity_in(window, places, middle));
        let usual = all.find(|activity| activity.items() > 1)?;
        let close = self.activity_in(CLOSE_WINDOW, places, middle);
        Some(if usual.items() >= LEAST_BURST && close.items() == usual.items() { close } else { usual })
    }

    fn activity_in(&self, (span, window): (i64, &'static str), places: &[u32], middle: i64) -> Activity {
        let mut edges = [0; BINS + 1];
        for (bin, edge) in edges.iter_mut().enumerate() {
            let moment = middle - span / 2 + span * bin as i64 / BINS as i64;
            *edge = places.partition_point(|&place| seconds(&self.all, place) < moment);
        }
        Activity { window, bins: std::array::from_fn(|bin| edges[bin + 1] - edges[bin]) }
    }

    fn distance(&self, one: u32, other: u32) -> i64 {
        (seconds(&self.all, one) - seconds(&self.all, other)).abs()
    }

    /// An item's severity as a rank, in which an unknown one is the lowest.
    fn rank(&self, place: u32) -> Option<u8> {
        Some(self.all.level(place as usize)).filter(|level| *level != Level::UNKNOWN).map(|level| level.0)
    }

    /// The nearest of the most severe neighbours, if those are more severe than the item.
    fn worse_than(&self, own: u32, others: &Neighbours) -> Option<u32> {
        self.all.severity.as_ref()?;
        let before = &others.before[others.before.len().saturating_sub(MOST_COMPARED)..];
        let near = before.iter().chain(others.after.iter().take(MOST_COMPARED)).copied();
        let worse = near.filter(|&place| self.rank(place) > self.rank(own));
        worse.max_by_key(|&place| (self.rank(place), -self.distance(own, place)))
    }

    /// The items for the timeline, each with what it shares: first the more severe ones, and then the nearest. With
    /// `has_incident`, the first list is the incident's, and the others count only within a day.
    fn notable<'a>(&self, own: u32, lists: &[Neighbours<'a>], has_incident: bool) -> Vec<(u32, &'a str)> {
        let mut severe = Vec::new();
        let mut nearest = Vec::new();
        for (index, others) in lists.iter().enumerate() {
            let reach = if has_incident && index == 0 { i64::MAX } else { WINDOWS[0].0 };
            let too_early = others.before.partition_point(|&place| self.distance(own, place) > reach);
            let in_time = others.after.partition_point(|&place| self.distance(own, place) <= reach);
            let near = Neighbours { before: &others.before[too_early..], after: &others.after[..in_time], ..*others };
            severe.extend(self.worse_than(own, &near).map(|place| (place, others.shares)));
            let beside = others.before.iter().rev().take(2).chain(others.after.iter().take(2));
            nearest.extend(beside.map(|&place| (place, others.shares)));
        }
        let mut chosen: Vec<(u32, &str)> = Vec::new();
        for (place, shares) in severe.into_iter().take(2).chain(nearest) {
            if chosen.len() < MOST_HAPPENINGS && chosen.iter().all(|(known, _)| *known != place) {
                chosen.push((place, shares));
            }
        }
        chosen
    }

    fn timeline(&self, queue: &Queue, own: u32, mut chosen: Vec<(u32, &str)>) -> Result<Vec<Happening>> {
        if chosen.is_empty() {
            return Ok(Vec::new());
        }
        chosen.push((own, ""));
        chosen.order_by_key(|&(place, _)| (seconds(&self.all, place), place));
        let places: Vec<u32> = chosen.iter().map(|&(place, _)| place).collect();
        let mut timeline = self.happenings(queue, &places)?;
        for (happening, (_, shares)) in timeline.iter_mut().zip(chosen) {
            happening.shares = shares.to_owned();
        }
        Ok(timeline)
    }

    /// The items at these places, in the same order.
    pub fn happenings(&self, queue: &Queue, places: &[u32]) -> Result<Vec<Happening>> {
        let all = &self.all;
        let records = all.records(&Vec::from_iter(places.iter().map(|&place| place as usize)))?;
        let mut happenings = Vec::new();
        for (&place, record) in places.iter().zip(&records) {
            let rule = all.role_text(record, Role::Rule).map(|rule| format!("rule {rule}"));
            happenings.push(Happening {
                row: self.row_of(place),
                time: all.time_of(place as usize),
                level: all.level(place as usize),
                truth: self.truth(queue, place),
                title: all.title_of(place as usize, record).or(rule).unwrap_or_else(|| all.id_of(record)),
                shares: String::new(),
                place,
            });
        }
        Ok(happenings)
    }
}
