//! Rows that are one item: rows that share an id, as when exports overlap, and copies under other ids.

use std::sync::Arc;

use eyre::Result;
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::equal_hashes::places_of_equal;
use super::identity::{NO_ID, Occasion, fingerprint};
use super::{Cell, Column, IdRules, Kind, NO_GROUP, Place, Queue, Role, Table};

const EXAMPLES: usize = 3;

/// Rows that repeat something of an earlier row's.
#[derive(Clone, Debug)]
pub struct Repetition {
    pub of: Repeated,
    /// How many rows repeat. The earlier rows are not counted.
    pub rows: u64,
    /// The id and the place of the first few rows that repeat.
    pub examples: Vec<(String, Place)>,
}

/// What a row has in common with an earlier row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeated {
    /// The id and the occasion, so the rows are one item.
    Item,
    /// The id alone. The time or the title differs, so the rows are two items.
    Id,
    /// A body, or a paper's DOI or title, so the rows are one item under two ids.
    Text,
}

impl Queue {
    /// A fingerprint of each row's value of a role, or [`NO_ID`].
    pub(super) fn fingerprints(&self, role: Role) -> Result<Column<u64>> {
        let Some(field) = self.roles.get(&role) else { return Ok(Column::default()) };
        let known = if role == Role::Id { self.last_ids.clone() } else { Column::default() };
        if known.len() == self.len() {
            return Ok(known);
        }
        let parts = self.scan_first(self.len() - known.len(), std::slice::from_ref(field), |_, table| {
            Ok(Vec::from_iter(table.columns[0].iter().map(|&id| fingerprint(id).unwrap_or(NO_ID))))
        })?;
        let mut all = Vec::with_capacity(self.len());
        for part in parts {
            all.extend(part);
        }
        all.extend_from_slice(&known);
        Ok(Arc::new(all))
    }

    /// The rows of each id that has several, ascending.
    fn rows_sharing_an_id(&self) -> Result<Vec<Vec<u32>>> {
        if self.has_distinct_ids && self.id_rules.findings.is_empty() {
            return Ok(Vec::new());
        }
        let ids = match self.scoped_id_fields().filter(|_| !self.id_rules.colliding.is_empty()) {
            Some(fields) => Arc::new(self.scan(&fields, |_, table| Ok(scoped_ids(&self.id_rules, table)))?.concat()),
            None => self.fingerprints(Role::Id)?,
        };
        if self.id_rules.findings.is_empty() {
            return Ok(places_of_equal(&ids));
        }
        let by_finding = ids.iter().enumerate().map(|(row, &id)| {
            let key = self.id_rules.findings.key(self.record_ids.of(row));
            key.and_then(|key| fingerprint(Cell::Text(key))).unwrap_or(id)
        });
        Ok(places_of_equal(&by_finding.collect::<Vec<u64>>()))
    }

    /// Fills in [`Queue::repeats`], and returns what it found. With `may_group`, ids that repeat with other times
    /// become the group of a queue that has none. Days are those of `zone`.
    pub fn find_repeats(&mut self, may_group: bool, zone: &TimeZone) -> Result<Vec<Repetition>> {
        let mut found = self.find_repeated_ids(may_group)?;
        found.extend(self.find_copies(zone)?);
        Ok(found)
    }

    /// Adds the rows that are one item by their texts to the rows that are one item by their ids.
    fn find_copies(&mut self, zone: &TimeZone) -> Result<Option<Repetition>> {
        let sets = self.sort_out_copies(zone)?;
        if sets.is_empty() {
            return Ok(None);
        }
        let mut parents: Vec<usize> = (0..self.len()).map(|row| self.item_of(row)).collect();
        let mut copies = Vec::new();
        for rows in &sets {
            for &row in &rows[1..] {
                let first = root(&mut parents, rows[0] as usize);
                let own = root(&mut parents, row as usize);
                if own == first {
                    continue;
                }
                copies.push(row);
                // A copy that names its incident speaks for the copies that do not.
                if self.group_of(first).is_none() && self.group_of(own).is_some() {
                    parents[first] = own;
                } else {
                    parents[own] = first;
                }
            }
        }
        let mut repeats = vec![NO_GROUP; self.len()];
        for row in 0..self.len() {
            let first = root(&mut parents, row);
            if first != row {
                repeats[row] = first as u32;
                repeats[first] = first as u32;
            }
        }
        self.repeats = Some(Arc::new(repeats));
        self.repetition(Repeated::Text, copies)
    }

    /// Sorts the rows that share an id into items, and fills in [`Queue::repeats`] for the items with several rows.
    fn find_repeated_ids(&mut self, may_group: bool) -> Result<Vec<Repetition>> {
        let sharing = self.rows_sharing_an_id()?;
        if sharing.is_empty() {
            return Ok(Vec::new());
        }
        if may_group && self.group.is_none() {
            self.group_by_repeated_ids(&sharing);
        }
        let titles = self.roles.get(&Role::Title).map(|field| self.column(field, Kind::Text)).transpose()?;
        let mut repeats = vec![NO_GROUP; self.len()];
        let mut copies = Vec::new();
        let mut reused = Vec::new();
        for rows in &sharing {
            let occasions = rows.iter().map(|&row| {
                let title = titles.as_ref().map(|titles| titles.cell(row as usize).inner_text());
                self.occasion(row as usize, title.as_deref())
            });
            for item in items(&occasions.collect::<Vec<_>>()) {
                let item: Vec<u32> = item.into_iter().map(|place| rows[place]).collect();
                if item[0] != rows[0] {
                    reused.push(item[0]);
                }
                if item.len() == 1 {
                    continue;
                }
                copies.extend(&item[1..]);
                // A copy that names its incident speaks for the copies that do not.
                let first = item.iter().find(|&&row| self.group_of(row as usize).is_some()).unwrap_or(&item[0]);
                for &row in &item {
                    repeats[row as usize] = *first;
                }
            }
        }
        self.repeats = (!copies.is_empty()).then(|| Arc::new(repeats));
        let mut found = Vec::new();
        found.extend(self.repetition(Repeated::Item, copies)?);
        found.extend(self.repetition(Repeated::Id, reused)?);
        Ok(found)
    }

    /// `None` when there are no `rows`.
    fn repetition(&self, of: Repeated, mut rows: Vec<u32>) -> Result<Option<Repetition>> {
        rows.sort_unstable();
        let records = self.records(&rows.iter().take(EXAMPLES).map(|&row| row as usize).collect::<Vec<_>>())?;
        let examples = records.iter().map(|record| (self.id_of(record), record.place.clone())).collect();
        Ok((!rows.is_empty()).then_some(Repetition { of, rows: rows.len() as u64, examples }))
    }
}

/// A fingerprint of each row's id, within its scope where the id collides. `table` has the id, and then the scope.
fn scoped_ids(rules: &IdRules, table: &Table) -> Vec<u64> {
    let ids = table.columns[0].iter().enumerate().map(|(row, &id)| {
        let hash = if rules.collides(id) { IdRules::scoped_fingerprint(&table.columns, row) } else { fingerprint(id) };
        hash.unwrap_or(NO_ID)
    });
    ids.collect()
}

/// The place that stands for all the places that `parents` links to `place`.
fn root(parents: &mut [usize], mut place: usize) -> usize {
    while parents[place] != place {
        parents[place] = parents[parents[place]];
        place = parents[place];
    }
    place
}

/// Sorts the rows of one id into items, each a list of places in `occasions`. A row that could be either of two
/// items joins them, since counting too few incidents is the safe mistake.
pub fn items(occasions: &[Occasion]) -> Vec<Vec<usize>> {
    let mut parents: Vec<usize> = (0..occasions.len()).collect();
    // Whatever is the same as a row is linked to it through the first row of one of these kinds.
    let mut at_time = HashMap::default();
    let mut undated = HashMap::default();
    for (place, occasion) in occasions.iter().enumerate() {
        match occasion.time {
            Some(time) => at_time.entry(time).or_insert(place),
            None => undated.entry(occasion.title).or_insert(place),
        };
    }
    let untitled = occasions.iter().position(|occasion| occasion.title.is_none());
    for (place, occasion) in occasions.iter().enumerate() {
        let by_time = occasion.time.and_then(|time| at_time.get(&time));
        let any_undated = undated.values().next();
        let others = [by_time, undated.get(&occasion.title), undated.get(&None), untitled.as_ref(), any_undated];
        for &other in others.into_iter().flatten().filter(|&&other| occasions[other].is_same(*occasion)) {
            let one = root(&mut parents, place);
            let other = root(&mut parents, other);
            parents[one.max(other)] = one.min(other);
        }
    }
    let mut places: Vec<(usize, usize)> =
        (0..occasions.len()).map(|place| (root(&mut parents, place), place)).collect();
    places.sort_unstable();
    places.chunk_by(|a, b| a.0 == b.0).map(|item| item.iter().map(|(_, place)| *place).collect()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::Time;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn items_are_what_linking_every_pair_gives(rows in prop::collection::vec((0..4i64, 0..4usize), 1..7)) {
            let titles = ["", "a", "b", "c"];
            let occasions = rows.iter().map(|&(second, title)| Occasion::new(Time::from_seconds(second), Some(titles[title])));
            let occasions: Vec<Occasion> = occasions.collect();
            let mut firsts: Vec<usize> = (0..rows.len()).collect();
            for _ in &rows {
                for (one, other) in (0..rows.len()).flat_map(|one| (0..rows.len()).map(move |other| (one, other))) {
                    if occasions[one].is_same(occasions[other]) {
                        firsts[one] = firsts[one].min(firsts[other]);
                    }
                }
            }
            for item in items(&occasions) {
                prop_assert_eq!(&item, &Vec::from_iter((0..rows.len()).filter(|&row| firsts[row] == item[0])));
            }
        }
    }
}
