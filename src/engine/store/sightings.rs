//! The versions of closed items that a scheduled run has dealt with.
//!
//! A console lists its closed items at every pull. A run reads one only when it has closed or changed since the last
//! run, so that it pays a triager nothing for old closures, and takes each label once.

use eyre::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::Store;

/// One version of an item, in one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting(i64);

impl Sighting {
    /// `stamps` are the values of the stamps that a pull puts on the item.
    pub fn of(stamps: [&str; 4]) -> Sighting {
        Sighting(xxh3_64(stamps.join("\n").as_bytes()) as i64)
    }
}

impl Store {
    pub fn has_sighting(&self, sighting: Sighting) -> Result<bool> {
        const QUERY: &str = "SELECT EXISTS (SELECT 1 FROM sightings WHERE item = ?)";
        self.read(|connection| connection.prepare_cached(QUERY)?.query_row([sighting.0], |row| row.get(0)))
    }

    pub fn add_sightings(&mut self, sightings: &[Sighting]) -> Result<()> {
        if sightings.is_empty() {
            return Ok(());
        }
        self.write(|transaction| {
            let mut insert = transaction.prepare("INSERT OR IGNORE INTO sightings VALUES (?)")?;
            sightings.iter().try_for_each(|sighting| insert.execute([sighting.0]).map(drop))
        })
    }
}
