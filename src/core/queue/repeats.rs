//! Rows that are one item: those that share an id, as when exports overlap, and copies under other ids.

use std::sync::Arc;

use eyre::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::equal_hashes::places_of_equal;
use super::identity::{NO_ID, Occasion, fingerprint};
use super::{Cell, Column, GroupOrigin, IdRules, NO_GROUP, Queue, Role, Table, Warning, WarningKind, count};

const EXAMPLES: usize = 3;

/// What [`Queue::find_repeats`] found.
#[derive(Default)]
pub struct FoundRepeats {
    pub warnings: Vec<Warning>,
    /// Some id belongs to several items, whose times or titles differ.
    pub has_reused_ids: bool,
}

impl Queue {
    /// A fingerprint of each row's value of a role, or [`NO_ID`].
    pub(super) fn fingerprints(&self, role: Role) -> Result<Column<u64>> {
        if let (Role::Id, Some(ids)) = (role, &self.ids) {
            return Ok(ids.clone());
        }
        let Some(field) = self.roles.get(&role) else { return Ok(Column::default()) };
        let hash =
            |_, table: &Table| Ok(Vec::from_iter(table.columns[0].iter().map(|&id| fingerprint(id).unwrap_or(NO_ID))));
        Ok(Arc::new(self.scan(std::slice::from_ref(field), hash)?.concat()))
    }

    /// The rows of each id that has several, ascending.
    fn rows_sharing_an_id(&self) -> Result<Vec<Vec<u32>>> {
        let scoped = |_, Table { len, columns, .. }: &Table| {
            let collides = |row: usize| self.id_rules.collides(columns[0][row]);
            let id = |row| {
                if collides(row) { IdRules::scoped_fingerprint(columns, row) } else { fingerprint(columns[0][row]) }
            };
            Ok(Vec::from_iter((0..*len).map(|row| id(row).unwrap_or(NO_ID))))
        };
        let ids = match self.scoped_id_fields().filter(|_| !self.id_rules.colliding.is_empty()) {
            Some(fields) => Arc::new(self.scan(&fields, scoped)?.concat()),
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

    /// Fills in [`Queue::repeats`], and says what it found. With `may_group`, ids that repeat with other times
    /// become the group of a queue that has none.
    pub fn find_repeats(&mut self, may_group: bool) -> Result<FoundRepeats> {
        let mut found = self.find_repeated_ids(may_group)?;
        found.warnings.extend(self.find_copies()?);
        Ok(found)
    }

    /// Adds the rows that are one item by their texts to those that are by their ids.
    fn find_copies(&mut self) -> Result<Option<Warning>> {
        let sets: Vec<Vec<u32>> = self.copy_fingerprints()?.iter().flat_map(|texts| places_of_equal(texts)).collect();
        if sets.is_empty() {
            return Ok(None);
        }
        let mut parents: Vec<usize> =
            (0..self.len()).map(|row| self.repeated(row).map_or(row, |first| first as usize)).collect();
        let mut copies = Vec::new();
        for rows in &sets {
            for &row in &rows[1..] {
                let first = root(&mut parents, rows[0] as usize);
                let own = root(&mut parents, row as usize);
                if own == first {
                    continue;
                }
                copies.push(row);
                // A copy that names its incident speaks for those that do not.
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
        let what = if self.holds_papers() { "an earlier paper's DOI or title" } else { "an earlier item's text" };
        let effect = "The matrix counts every row, and the certificate and the stopping rule count each item once.";
        Ok(self.repeating(copies, what)?.map(|found| WarningKind::RepeatedItems.says(format!("{found}. {effect}"))))
    }

    fn find_repeated_ids(&mut self, may_group: bool) -> Result<FoundRepeats> {
        let sharing = self.rows_sharing_an_id()?;
        if sharing.is_empty() {
            return Ok(FoundRepeats::default());
        }
        if may_group && self.group.is_none() {
            self.group_by_repeated_ids(&sharing);
        }
        let titles = self.roles.get(&Role::Title).map(|field| self.column(field, super::Kind::Text)).transpose()?;
        let occasion = |&row: &u32| {
            let title = titles.as_ref().map(|titles| titles.cell(row as usize).inner_text());
            self.occasion(row as usize, title.as_deref())
        };
        let mut repeats = vec![NO_GROUP; self.len()];
        let mut copies = Vec::new();
        let mut reused = Vec::new();
        for rows in &sharing {
            for item in items(&rows.iter().map(occasion).collect::<Vec<_>>()) {
                let item: Vec<u32> = item.into_iter().map(|place| rows[place]).collect();
                reused.extend(Some(item[0]).filter(|&first| first != rows[0]));
                copies.extend(&item[1..]);
                // A copy that names its incident speaks for those that do not.
                let first = item.iter().find(|&&row| self.group_of(row as usize).is_some()).unwrap_or(&item[0]);
                item.iter().filter(|_| item.len() > 1).for_each(|&row| repeats[row as usize] = *first);
            }
        }
        self.repeats = (!copies.is_empty()).then(|| -> Column<u32> { Arc::new(repeats) });
        let field = self.roles.get(&Role::Id).cloned().unwrap_or_default();
        let same = self.repeating(copies, "an earlier item")?.map(|found| {
            let effect = "The matrix counts every row, and the certificate each item once.";
            WarningKind::RepeatedItems.says(format!("{found}; do the exports overlap? {effect}"))
        });
        let others = self.repeating(reused, &format!("an earlier id in '{field}' with another time or title"))?;
        let others = others.map(|found| {
            let effect = match self.group.as_ref().map(|_| self.group_origin) {
                None => format!("Each counts as an item; if they belong to one incident, use --map group={field}."),
                Some(GroupOrigin::RepeatedIds) => {
                    "Each is an item, and those with one id count as one incident; --map group=FIELD names another."
                        .into()
                }
                Some(_) => "Each counts as an item.".into(),
            };
            WarningKind::RepeatedIds.says(format!("{found}. {effect}"))
        });
        Ok(FoundRepeats { has_reused_ids: others.is_some(), warnings: same.into_iter().chain(others).collect() })
    }

    fn repeating(&self, mut rows: Vec<u32>, what: &str) -> Result<Option<String>> {
        rows.par_sort_unstable();
        let records = self.records(&rows.iter().take(EXAMPLES).map(|&row| row as usize).collect::<Vec<_>>())?;
        let examples: Vec<_> =
            records.iter().map(|record| format!("'{}' at {}", self.id_of(record), record.place)).collect();
        let verb = if rows.len() == 1 { "row repeats" } else { "rows repeat" };
        Ok((!rows.is_empty())
            .then(|| format!("{} {verb} {what}, such as {}", count(rows.len() as u64), examples.join(", "))))
    }
}

/// The place that stands for all those that `parents` links to this one.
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
            let occasion = |&(second, title): &(i64, usize)| Occasion::new(Time::from_seconds(second), Some(["", "a", "b", "c"][title]));
            let occasions: Vec<Occasion> = rows.iter().map(occasion).collect();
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
