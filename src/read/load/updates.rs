//! For exports with a row for each update: which rows a later row replaces.

use std::ops::ControlFlow;

use cutline_core::queue::times::{DateOrder, TimeNotation, TimeReader};
use cutline_core::queue::{Cell, Cells, IdRules, Records, Role, Time};
use eyre::Result;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::loader::Loader;

/// What comparing each item's rows has shown. Both lists hold record ids, ascending.
#[derive(Default)]
pub(crate) struct Updates {
    /// The rows that a later update replaces.
    pub(crate) superseded: Vec<usize>,
    /// The rows kept for items whose latest update cannot be told.
    pub undated: Vec<usize>,
}

/// The fields by which the rows of one item are found and put in order.
pub struct UpdateFields {
    /// The times of update, the most telling first.
    pub times: Vec<String>,
    /// The id, and then the other fields that rows of one item share.
    pub item: Vec<String>,
    /// The fields that an item is decided by.
    deciding: Vec<String>,
}

impl UpdateFields {
    /// The columns that a table must have for its updates to be found.
    pub(crate) fn all(&self) -> Vec<String> {
        [self.times.as_slice(), &self.item, &self.deciding].concat()
    }
}

/// Updates often fall in one second, so the nanoseconds count too.
type Moment = (Time, u32);

/// One row's part in the updates.
struct Row {
    /// The fingerprint of the row's item.
    item: Option<u64>,
    /// The first time of update that the row has, and the next, which settles a tie. `None` without a readable time.
    moment: Option<(Moment, Option<Moment>)>,
    /// A hash of the values that decide.
    deciding: u64,
}

/// The latest row of one item.
struct Latest {
    id: usize,
    moment: Option<(Moment, Option<Moment>)>,
    deciding: u64,
    /// Some update of the item has no readable time, so this row may not be the latest.
    undated: bool,
    /// Another row of the same moment would be decided by other values.
    tied: bool,
}

/// The latest row of each item so far.
#[derive(Default)]
pub(crate) struct LatestRows(HashMap<u64, Latest>);

impl LatestRows {
    fn add(&mut self, first_id: usize, rows: Vec<Row>, updates: &mut Updates) {
        for (id, Row { item, moment, deciding }) in (first_id..).zip(rows) {
            let Some(item) = item else { continue };
            let known = self.0.entry(item).or_insert(Latest { id, moment, deciding, undated: false, tied: false });
            if known.id != id {
                known.undated |= moment.is_none() || known.moment.is_none();
                if moment < known.moment {
                    updates.superseded.push(id);
                } else {
                    updates.superseded.push(known.id);
                    // Some tools list the newest row first, so the order of the rows settles no tie.
                    let tied = moment == known.moment && (known.tied || deciding != known.deciding);
                    *known = Latest { id, moment, deciding, undated: known.undated, tied };
                }
            }
            if known.undated || known.tied {
                updates.undated.push(known.id);
            }
        }
    }

    /// Adds the next table of a followed file, and returns the updates that the table brings. `columns` hold all of
    /// `fields`.
    pub(crate) fn advance(
        &mut self,
        first_id: usize,
        columns: &[Cells],
        fields: &UpdateFields,
        loader: &Loader,
    ) -> Updates {
        let mut updates = Updates::default();
        self.add(first_id, rows_of(columns, fields, loader, loader.mapping.date_order).0, &mut updates);
        updates.sorted()
    }
}

fn rows_of(
    columns: &[Cells],
    fields: &UpdateFields,
    loader: &Loader,
    order: Option<DateOrder>,
) -> (Vec<Row>, TimeNotation) {
    let mut reader = TimeReader::new(&loader.zone, order).with_format(loader.mapping.time_format.as_deref());
    let (times, rest) = columns.split_at(fields.times.len());
    let (item, deciding) = rest.split_at(fields.item.len());
    let mut rows = Vec::with_capacity(item[0].rows());
    for row in 0..item[0].rows() {
        let filled = times.iter().map(|column| column[row]).filter(|time| !time.is_absent());
        let mut moments = filled.map(|time| Some((reader.read(time).value()?, nanoseconds(time))));
        rows.push(Row {
            item: IdRules::scoped_fingerprint(item, row),
            moment: moments.next().flatten().map(|first| (first, moments.next().flatten())),
            deciding: deciding.iter().fold(0, |hash, column| hash_of(column[row], hash)),
        });
    }
    (rows, reader.notation)
}

/// A number is hashed by its value, since one export writes 5 where another writes 5.0.
fn hash_of(cell: Cell, seed: u64) -> u64 {
    let text = cell.text();
    let number = Some(cell).filter(|_| !text.starts_with(char::is_alphabetic)).and_then(|cell| cell.number().value());
    match number {
        Some(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        None => xxh3_64_with_seed(text.as_bytes(), seed),
    }
}

impl Updates {
    /// Reads the whole source, and reads it again if the times show an order of day and month.
    pub(crate) fn find(loader: &Loader, fields: &UpdateFields) -> Result<Updates> {
        let (updates, notation) = Updates::read(loader, fields, loader.mapping.date_order)?;
        match notation.order().filter(|_| loader.mapping.date_order.is_none()) {
            Some(order) => Ok(Updates::read(loader, fields, Some(order))?.0),
            None => Ok(updates),
        }
    }

    fn read(loader: &Loader, fields: &UpdateFields, order: Option<DateOrder>) -> Result<(Updates, TimeNotation)> {
        let mut latest = LatestRows::default();
        let mut updates = Updates::default();
        let mut notation = TimeNotation::default();
        _ = loader.source.read_through(
            &fields.all(),
            &|_, table| rows_of(&table.columns, fields, loader, order),
            &mut |first_id, (rows, more)| {
                notation.day_first |= more.day_first;
                notation.month_first |= more.month_first;
                latest.add(first_id, rows, &mut updates);
                Ok(ControlFlow::Continue(()))
            },
        )?;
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
    /// `None` when no row can replace another.
    pub fn update_fields(&self) -> Option<UpdateFields> {
        let fields = self.source.fields();
        let mut roles = self.roles();
        let are_updates = self.mapping.rows_are_updates();
        let names = if are_updates { &self.mapping.updated } else { &self.mapping.edited };
        let times = names.as_ref()?.names().iter().filter_map(|name| self.mapping.locate(name, &fields));
        let times = Some(times.cloned().collect::<Vec<_>>()).filter(|times| !times.is_empty())?;
        let mut item = vec![roles.remove(&Role::Id)?];
        item.extend(self.id_scope());
        if !are_updates {
            // Two accounts each have a ticket 1, and neither may replace the other.
            item.extend(roles.remove(&Role::Time).or(roles.remove(&Role::Title)));
        }
        roles.retain(|role, _| role.decides());
        Some(UpdateFields { times, item, deciding: roles.into_values().collect() })
    }

    /// The fields within which an id is unique, such as an account.
    pub(super) fn id_scope(&self) -> Vec<String> {
        let fields = self.source.fields();
        self.mapping.id_scope.iter().filter_map(|name| self.mapping.locate(name, &fields)).cloned().collect()
    }
}
