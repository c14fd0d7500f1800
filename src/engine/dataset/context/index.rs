//! The items of each incident and of each entity, in order of time.
//!
//! The index covers every item that was read, including those that a selection or a learned score has set aside. A
//! *place* is an item's row among all of those, and a *row* is its row in the queue on screen.

use std::sync::Arc;

use cutline_core::queue::identity::NO_ID;
use cutline_core::queue::{Column, Entity, GroupOrigin, Marks, NO_GROUP, Queue, Role, Table, Truth, sorted_rows};
use eyre::Result;
use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::dataset::Analysis;

/// The fields that name a message's thread.
const THREADS: [&str; 5] = ["thread", "thread_id", "thread_ts", "conversation", "conversation_id"];

/// Which items belong together: those of one incident, or the messages of one thread.
#[derive(Clone)]
pub struct Incidents {
    /// For each row a number under the count of rows, or [`NO_GROUP`].
    pub numbers: Column<u32>,
    /// `incident` or `thread`.
    pub noun: &'static str,
    pub field: String,
}

impl Incidents {
    /// `None` when every item of the queue on screen stands alone.
    pub fn of(analysis: &Analysis) -> Result<Option<Incidents>> {
        let starts = analysis.model.as_ref().and_then(|model| model.thread_starts());
        Incidents::in_queue(&analysis.queue, starts)
    }

    /// `starts` has the first row of each row's thread, where a model has followed the replies.
    fn in_queue(queue: &Queue, starts: Option<Vec<usize>>) -> Result<Option<Incidents>> {
        let thread = THREADS.iter().find_map(|name| queue.find_field(name));
        if let Some((numbers, field)) = queue.group.clone().zip(queue.roles.get(&Role::Group).cloned()) {
            let noun = if thread.as_ref() == Some(&field) { "thread" } else { "incident" };
            return Ok(Some(Incidents { numbers, noun, field }));
        }
        let Some(field) = thread else { return Ok(None) };
        let numbers = match starts.filter(|starts| starts.len() == queue.len()) {
            Some(starts) => Some(Arc::new(starts.into_iter().map(|start| start as u32).collect())),
            None => {
                let mut threaded = queue.clone();
                threaded.group_by(&field, GroupOrigin::Name)?;
                threaded.group
            }
        };
        Ok(numbers.map(|numbers| Incidents { numbers, noun: "thread", field }))
    }
}

/// Lists of places, one after another.
#[derive(Default)]
struct Lists {
    /// Where each list starts, and then where the last one ends.
    starts: Vec<usize>,
    places: Vec<u32>,
}

impl Lists {
    /// Puts each place of `order` into the list that each of `columns` names for it, once.
    fn new(order: &[u32], columns: &[&[u32]], lists: usize) -> Lists {
        let mut starts = vec![0; lists + 1];
        each_entry(order, columns, &mut |list, _| starts[list + 1] += 1);
        for list in 0..lists {
            starts[list + 1] += starts[list];
        }
        let mut places = vec![0; starts[lists]];
        let mut ends = starts.clone();
        each_entry(order, columns, &mut |list, place| {
            places[ends[list]] = place;
            ends[list] += 1;
        });
        Lists { starts, places }
    }

    fn get(&self, list: u32) -> &[u32] {
        match self.starts.get(list as usize..).unwrap_or_default() {
            [start, end, ..] => &self.places[*start..*end],
            _ => &[],
        }
    }
}

fn each_entry(order: &[u32], columns: &[&[u32]], visit: &mut dyn FnMut(usize, u32)) {
    for &place in order {
        for (index, column) in columns.iter().enumerate() {
            let list = column[place as usize];
            if list != NO_GROUP && columns[..index].iter().all(|earlier| earlier[place as usize] != list) {
                visit(list as usize, place);
            }
        }
    }
}

/// What an item shares with others.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// The incident of the item in this row.
    Incident(u32),
    /// An entity, by its field and its value.
    Entity(String, String),
    /// Any field of the item in this row.
    Field(u32, String),
}

/// The items that share something.
#[derive(Clone, Default)]
pub struct Related {
    /// Rows of the queue on screen.
    pub rows: Arc<Vec<u32>>,
    /// The places of the items that are set aside, the latest first.
    pub set_aside: Arc<Vec<u32>>,
}

/// Finds the items that share an incident or an entity without a pass over the queue.
pub struct ContextIndex {
    /// Every item that was read, by place.
    pub all: Queue,
    /// Each place's row, or [`NO_GROUP`] for an item that is set aside. `None` when no item is.
    rows: Option<Vec<u32>>,
    /// Each row's place. `None` when no item is set aside.
    places: Option<Vec<u32>>,
    pub(super) incidents: Option<Incidents>,
    by_incident: Lists,
    /// The list of each entity, by its hash.
    entity_lists: HashMap<u64, u32>,
    by_entity: Lists,
}

impl ContextIndex {
    /// Reads the entities of every item, so this is work for a thread.
    pub fn build(analysis: &Analysis) -> Result<ContextIndex> {
        let queue = &analysis.queue;
        let all = analysis.all_items().clone();
        let places = (all.len() != queue.len()).then(|| places_in(&all, queue));
        let incidents = if places.is_some() { Incidents::in_queue(&all, None)? } else { Incidents::of(analysis)? };
        let rows = places.as_ref().map(|places| rows_by_place(places, all.len()));
        let mut order = sorted_rows(all.len(), |place| seconds(&all, place as u32) as f64);
        order.retain(|&place| !all.marks[place as usize].has(Marks::EXCLUDED));
        let by_incident = incidents.as_ref().map(|incidents| Lists::new(&order, &[&incidents.numbers], all.len()));
        let (entity_lists, columns) = entity_columns(&all)?;
        let by_entity = Lists::new(&order, &Vec::from_iter(columns.iter().map(Vec::as_slice)), entity_lists.len());
        let by_incident = by_incident.unwrap_or_default();
        Ok(ContextIndex { all, rows, places, incidents, by_incident, entity_lists, by_entity })
    }

    /// `None` for a row that has come since the index was built.
    pub(super) fn place_of(&self, row: u32) -> Option<u32> {
        match &self.places {
            Some(places) => places.get(row as usize).copied(),
            None => ((row as usize) < self.all.len()).then_some(row),
        }
    }

    /// `None` for an item that is set aside.
    #[inline]
    pub(super) fn row_of(&self, place: u32) -> Option<u32> {
        self.rows.as_ref().map_or(Some(place), |rows| Some(rows[place as usize]).filter(|&row| row != NO_GROUP))
    }

    /// An item's truth, with the latest reviews of the queue on screen.
    #[inline]
    pub(super) fn truth(&self, queue: &Queue, place: u32) -> Truth {
        let on_screen = self.row_of(place).and_then(|row| queue.truth.get(row as usize));
        on_screen.copied().unwrap_or_else(|| self.all.truth[place as usize])
    }

    pub(super) fn incident_of(&self, place: u32) -> &[u32] {
        self.incidents.as_ref().map_or(&[], |incidents| self.by_incident.get(incidents.numbers[place as usize]))
    }

    pub(super) fn about(&self, entity: &Entity, value: &str) -> &[u32] {
        self.entity_lists.get(&entity_hash(entity, value)).map_or(&[], |&list| self.by_entity.get(list))
    }

    /// The items of a link. A field that is no entity takes a pass over the queue.
    pub fn related(&self, link: &Link) -> Result<Related> {
        let places = match link {
            Link::Incident(row) => self.place_of(*row).map_or(&[][..], |place| self.incident_of(place)).to_vec(),
            Link::Entity(field, value) => {
                let entity = self.all.outline.entities.iter().find(|entity| entity.field == *field);
                entity.map_or(&[][..], |entity| self.about(entity, value)).to_vec()
            }
            Link::Field(row, field) => {
                self.place_of(*row).map_or(Ok(Vec::new()), |place| self.sharing(field, place))?
            }
        };
        let rows = places.iter().filter_map(|&place| self.row_of(place)).collect();
        let set_aside = places.into_iter().rev().filter(|&place| self.row_of(place).is_none()).collect();
        Ok(Related { rows: Arc::new(rows), set_aside: Arc::new(set_aside) })
    }

    fn sharing(&self, field: &str, own: u32) -> Result<Vec<u32>> {
        let values = self.all.value_fingerprints(&[field.to_owned()])?.remove(0);
        let wanted = values[own as usize];
        let places = (0..values.len()).filter(|&place| values[place] == wanted);
        Ok(places.filter(|&place| !self.all.marks[place].has(Marks::EXCLUDED)).map(|place| place as u32).collect())
    }
}

/// An item's time in seconds, or zero when it has none.
#[inline]
pub(super) fn seconds(all: &Queue, place: u32) -> i64 {
    all.time_of(place as usize).map_or(0, |time| time.seconds())
}

/// The place in `all` of each row of `queue`. The records of both ascend.
fn places_in(all: &Queue, queue: &Queue) -> Vec<u32> {
    let mut places = Vec::with_capacity(queue.len());
    for place in 0..all.len() {
        if places.len() < queue.len() && all.record_ids.of(place) == queue.record_ids.of(places.len()) {
            places.push(place as u32);
        }
    }
    places
}

fn rows_by_place(places: &[u32], len: usize) -> Vec<u32> {
    let mut rows = vec![NO_GROUP; len];
    for (row, &place) in places.iter().enumerate() {
        rows[place as usize] = row as u32;
    }
    rows
}

/// Hosts and users are written in either case, and the fields of one family share their values.
fn entity_hash(entity: &Entity, value: &str) -> u64 {
    let seed = xxh3_64(entity.family.as_bytes());
    if value.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return xxh3_64_with_seed(value.to_ascii_lowercase().as_bytes(), seed);
    }
    xxh3_64_with_seed(value.as_bytes(), seed)
}

/// A number for each entity, by the entity's hash.
type EntityNumbers = HashMap<u64, u32>;

/// The entities' numbers, and for each entity's field the number in each place.
fn entity_columns(all: &Queue) -> Result<(EntityNumbers, Vec<Vec<u32>>)> {
    let entities = &all.outline.entities;
    let mut numbers = HashMap::default();
    let mut columns: Vec<Vec<u32>> = entities.iter().map(|_| Vec::with_capacity(all.len())).collect();
    if entities.is_empty() {
        return Ok((numbers, columns));
    }
    let fields: Vec<String> = entities.iter().map(|entity| entity.field.clone()).collect();
    for part in all.scan(&fields, |_, table| Ok(hashes_in(table, entities)))? {
        for (column, hashes) in columns.iter_mut().zip(part) {
            for hash in hashes {
                let next = numbers.len() as u32;
                column.push(if hash == NO_ID { NO_GROUP } else { *numbers.entry(hash).or_insert(next) });
            }
        }
    }
    Ok((numbers, columns))
}

fn hashes_in(table: &Table, entities: &[Entity]) -> Vec<Vec<u64>> {
    let mut columns = Vec::new();
    for (entity, cells) in entities.iter().zip(&table.columns) {
        let values = cells.iter().map(|&cell| entity.in_cell(cell));
        columns.push(values.map(|value| value.map_or(NO_ID, |value| entity_hash(entity, &value))).collect());
    }
    columns
}
