//! For exports with a row per update: which rows a later one replaces.

use std::collections::hash_map::Entry;
use std::ops::ControlFlow;

use color_eyre::eyre::Result;
use foldhash::HashMap;

use super::times::{TimeClues, TimeReader};
use super::{DateOrder, Loader};
use crate::queue::identity::fingerprint;
use crate::queue::{Cell, Records, Role, Table, Time};

/// Record ids, ascending.
#[derive(Default)]
pub struct Updates {
    pub superseded: Vec<usize>,
    /// The rows kept for ids of which some update has no readable time.
    pub undated: Vec<usize>,
}

/// Updates often fall in one second, so the nanoseconds count too.
type Moment = (Time, u32);

struct Latest {
    id: usize,
    moment: Option<Moment>,
    undated: bool,
}

impl Updates {
    /// Reads the whole source, unless the mapping does not call rows updates or the source has no end.
    pub fn find(loader: &Loader) -> Result<Updates> {
        let Some(fields) = loader.update_fields().filter(|_| !loader.source.is_followed()) else {
            return Ok(Updates::default());
        };
        let (updates, clues) = Updates::read(loader, &fields, loader.mapping.date_order)?;
        let order = match (loader.mapping.date_order, clues.day_first, clues.month_first) {
            (None, true, false) => DateOrder::Dmy,
            (None, false, true) => DateOrder::Mdy,
            _ => return Ok(updates),
        };
        Ok(Updates::read(loader, &fields, Some(order))?.0)
    }

    fn read(loader: &Loader, fields: &[String; 2], order: Option<DateOrder>) -> Result<(Updates, TimeClues)> {
        let convert = |_, table: &Table| {
            let mut times = TimeReader::new(&loader.zone, order);
            let row = |(&id, &time): (&Cell, &Cell)| {
                (fingerprint(id), times.read(time).value().map(|second| (second, nanoseconds(time))))
            };
            (table.columns[0].iter().zip(&table.columns[1]).map(row).collect::<Vec<_>>(), times.clues)
        };
        let mut latest: HashMap<u64, Latest> = HashMap::default();
        let (mut superseded, mut clues) = (Vec::new(), TimeClues::default());
        _ = loader.source.read_through(fields, convert, |first_id, (rows, more)| {
            clues.day_first |= more.day_first;
            clues.month_first |= more.month_first;
            for (id, (item, moment)) in (first_id..).zip(rows) {
                match item.map(|item| latest.entry(item)) {
                    Some(Entry::Vacant(slot)) => _ = slot.insert(Latest { id, moment, undated: false }),
                    Some(Entry::Occupied(mut slot)) => {
                        let known = slot.get_mut();
                        known.undated |= moment.is_none() || known.moment.is_none();
                        superseded.push(if moment < known.moment { id } else { std::mem::replace(&mut known.id, id) });
                        known.moment = known.moment.max(moment);
                    }
                    None => {}
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let mut undated: Vec<usize> = latest.values().filter(|item| item.undated).map(|item| item.id).collect();
        superseded.sort_unstable();
        undated.sort_unstable();
        Ok((Updates { superseded, undated }, clues))
    }

    pub fn is_empty(&self) -> bool {
        self.superseded.is_empty()
    }
}

/// The fraction after a time's seconds, or what an epoch number holds below them.
fn nanoseconds(time: Cell) -> u32 {
    let text = time.text();
    let fraction = match text.split_once(':') {
        Some((_, clock)) => clock.split_once('.').map_or("", |(_, fraction)| fraction),
        None => text.get(10..).unwrap_or_default().trim_start_matches('.'),
    };
    let digits = fraction.bytes().take_while(u8::is_ascii_digit).chain(std::iter::repeat(b'0'));
    digits.take(9).fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'))
}

impl Loader {
    /// The id and the time of update, when the mapping calls rows updates and the queue has both.
    pub fn update_fields(&self) -> Option<[String; 2]> {
        let fields = self.source.fields();
        let updated =
            self.mapping.updated.as_ref()?.names().iter().find_map(|name| self.mapping.locate(name, &fields))?;
        Some([self.roles().remove(&Role::Id)?, updated.clone()])
    }
}
