//! Gives a queue that has been read a group, from a field or from its repeated ids.

use std::sync::Arc;

use eyre::Result;
use foldhash::HashMap;

use super::identity::{NO_ID, fingerprint};
use super::{Column, GroupOrigin, NO_GROUP, Queue, Role, Table};

impl Queue {
    /// For each field, a fingerprint of each row's value, or [`NO_ID`].
    pub fn value_fingerprints(&self, fields: &[String]) -> Result<Vec<Vec<u64>>> {
        if fields.is_empty() {
            return Ok(Vec::new());
        }
        let parts = self.scan(fields, |_, table| Ok(fingerprints_in(table)))?;
        Ok((0..fields.len()).map(|field| parts.iter().flat_map(|part| &part[field]).copied().collect()).collect())
    }

    /// Makes a field the group. Returns false, with nothing changed, when no item has a value in the field.
    pub fn group_by(&mut self, field: &str, origin: GroupOrigin) -> Result<bool> {
        let groups = match self.likely_group.take_if(|(likely, _)| likely == field) {
            Some((_, groups)) => groups,
            None => Arc::new(self.groups_in(field)?),
        };
        let has_groups = groups.iter().any(|&group| group != NO_GROUP);
        if has_groups {
            self.set_group(field, origin, groups);
        }
        Ok(has_groups)
    }

    /// A number for each row's value in a field, in the order in which the values first come.
    fn groups_in(&self, field: &str) -> Result<Vec<u32>> {
        let parts = self.scan(&[field.to_owned()], |_, table| Ok(fingerprints_in(table).remove(0)))?;
        let mut numbers = HashMap::default();
        let mut groups = Vec::with_capacity(self.len());
        for value in parts.into_iter().flatten() {
            let next = numbers.len() as u32;
            groups.push(if value == NO_ID { NO_GROUP } else { *numbers.entry(value).or_insert(next) });
        }
        Ok(groups)
    }

    /// Makes the id the group, if one of the lists of rows that share an id has two times.
    pub(super) fn group_by_repeated_ids(&mut self, sharing: &[Vec<u32>]) {
        let is_reused = !self.rows_are_updates && sharing.iter().any(|rows| self.have_other_times(rows));
        let Some(field) = self.roles.get(&Role::Id).filter(|_| is_reused).cloned() else { return };
        let mut groups = vec![NO_GROUP; self.len()];
        for (rows, number) in sharing.iter().zip(0..) {
            for &row in rows {
                groups[row as usize] = number;
            }
        }
        self.set_group(&field, GroupOrigin::RepeatedIds, Arc::new(groups));
    }

    fn have_other_times(&self, rows: &[u32]) -> bool {
        let mut times = rows.iter().filter_map(|&row| self.time_of(row as usize));
        times.next().is_some_and(|first| times.any(|time| time != first))
    }

    fn set_group(&mut self, field: &str, origin: GroupOrigin, groups: Column<u32>) {
        self.group = Some(groups);
        self.group_origin = origin;
        self.roles.insert(Role::Group, field.to_owned());
    }
}

fn fingerprints_in(table: &Table) -> Vec<Vec<u64>> {
    let columns = table.columns.iter();
    columns.map(|cells| cells.iter().map(|&cell| fingerprint(cell).unwrap_or(NO_ID)).collect()).collect()
}
