//! For exports with a row for each update: which rows a later row replaces.

use std::ops::ControlFlow;

use cutline_core::queue::times::{DateOrder, TimeNotation, TimeReader};
use cutline_core::queue::{Cell, IdRules, Records, Role, Time};
use eyre::Result;
use foldhash::HashMap;

use super::loader::Loader;

/// What comparing each item's rows has shown. Both lists hold record ids, ascending.
#[derive(Default)]
pub(crate) struct Updates {
    /// The rows that a later update replaces.
    pub(crate) superseded: Vec<usize>,
    /// The rows kept for items of which some update has no readable time.
    pub undated: Vec<usize>,
}

/// Updates often fall in one second, so the nanoseconds count too.
type Moment = (Time, u32);

/// The latest row of one item.
struct Latest {
    id: usize,
    moment: Option<Moment>,
    /// Some update of the item has no readable time, so this row may not be the latest.
    undated: bool,
}

/// For each row, the fingerprint of its item and the moment of its update.
type Rows = Vec<(Option<u64>, Option<Moment>)>;

/// The latest row of each item so far.
#[derive(Default)]
pub(crate) struct LatestRows(HashMap<u64, Latest>);

impl LatestRows {
    fn add(&mut self, first_id: usize, rows: Rows, updates: &mut Updates) {
        for (id, (item, moment)) in (first_id..).zip(rows) {
            let Some(item) = item else { continue };
            let known = self.0.entry(item).or_insert(Latest { id, moment, undated: false });
            if known.id == id {
                if known.undated {
                    updates.undated.push(id);
                }
                continue;
            }
            known.undated |= moment.is_none() || known.moment.is_none();
            if moment < known.moment {
                updates.superseded.push(id);
            } else {
                updates.superseded.push(known.id);
                known.id = id;
            }
            if known.undated {
                updates.undated.push(known.id);
            }
            known.moment = known.moment.max(moment);
        }
    }

    /// Adds the next table of a followed file, and returns the updates that the table brings. `columns` hold
    /// [`Loader::update_fields`].
    pub(crate) fn advance(&mut self, first_id: usize, columns: &[Vec<Cell>], loader: &Loader) -> Updates {
        let mut updates = Updates::default();
        self.add(first_id, rows_of(columns, loader, loader.mapping.date_order).0, &mut updates);
        updates.sorted()
    }
}

fn rows_of(columns: &[Vec<Cell>], loader: &Loader, order: Option<DateOrder>) -> (Rows, TimeNotation) {
    let mut times = TimeReader::new(&loader.zone, order).with_format(loader.mapping.time_format.as_deref());
    let rows = columns[0].iter().enumerate().map(|(row, &time)| {
        let moment = times.read(time).value().map(|second| (second, nanoseconds(time)));
        (IdRules::scoped_fingerprint(&columns[1..], row), moment)
    });
    (rows.collect(), times.notation)
}

impl Updates {
    /// Reads the whole source, and reads it again if the times show an order of day and month. `fields` are
    /// [`Loader::update_fields`].
    pub(crate) fn find(loader: &Loader, fields: &[String]) -> Result<Updates> {
        let (updates, notation) = Updates::read(loader, fields, loader.mapping.date_order)?;
        match notation.order().filter(|_| loader.mapping.date_order.is_none()) {
            Some(order) => Ok(Updates::read(loader, fields, Some(order))?.0),
            None => Ok(updates),
        }
    }

    fn read(loader: &Loader, fields: &[String], order: Option<DateOrder>) -> Result<(Updates, TimeNotation)> {
        let mut latest = LatestRows::default();
        let mut updates = Updates::default();
        let mut notation = TimeNotation::default();
        _ = loader.source.read_through(fields, &|_, table| rows_of(&table.columns, loader, order), &mut |first_id,
                                                                                                          (
            rows,
            more,
        )| {
            notation.day_first |= more.day_first;
            notation.month_first |= more.month_first;
            latest.add(first_id, rows, &mut updates);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((updates.sorted(), notation))
    }

    fn sorted(mut self) -> Updates {
        self.superseded.sort_unstable();
        self.undated.sort_unstable();
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.superseded.is_empty() && self.undated.is_empty()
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
    /// The time of update, and then the fields that rows of one item share. `None` when no row can replace another.
    pub fn update_fields(&self) -> Option<Vec<String>> {
        let fields = self.source.fields();
        let mut roles = self.roles();
        let are_updates = self.mapping.rows_are_updates();
        let names = if are_updates { &self.mapping.updated } else { &self.mapping.edited };
        let updated = names.as_ref()?.names().iter().find_map(|name| self.mapping.locate(name, &fields))?;
        let mut shared = vec![updated.clone(), roles.remove(&Role::Id)?];
        shared.extend(self.id_scope());
        if !are_updates {
            // Two accounts each have a ticket 1, and neither may replace the other.
            shared.extend(roles.remove(&Role::Time).or(roles.remove(&Role::Title)));
        }
        Some(shared)
    }

    /// The fields within which an id is unique, such as an account.
    pub(super) fn id_scope(&self) -> Vec<String> {
        let fields = self.source.fields();
        self.mapping.id_scope.iter().filter_map(|name| self.mapping.locate(name, &fields)).cloned().collect()
    }
}
