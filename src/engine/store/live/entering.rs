//! Enters the items of one transaction of a run: in the ledger and, when they are new, in the watches for drift and for
//! what is out of scope.

use cutline_core::policy::Novelty;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::Connection;

use super::drift::NewItems;
use super::ledger::{Circumstances, Heading, Ledger};
use super::lines::Fate;
use super::novelties;
use super::sign_offs::SignOff;
use super::stops::last_start;
use crate::store::{ReviewIndex, Subject};

pub(in crate::store) struct Entering<'a> {
    connection: &'a Connection,
    ledger: Ledger<'a>,
    heading: Heading,
    new_items: NewItems,
    /// The values that the store had never met out of scope.
    novelties: Vec<Novelty>,
}

impl<'a> Entering<'a> {
    /// `sign_off` is the number of the run's sign-off, and `today` the day of an item that has no time. `keys` are those of
    /// at least the items that will be entered, ascending.
    pub(in crate::store) fn new(
        connection: &'a Connection,
        reviews: &'a ReviewIndex,
        sign_off: i64,
        today: Date,
        at: Timestamp,
        keys: Vec<&'a str>,
    ) -> rusqlite::Result<Entering<'a>> {
        let mut ledger = Ledger::new(connection, reviews, at);
        ledger.expect(keys)?;
        Ok(Entering {
            connection,
            ledger,
            heading: Heading { today, start: last_start(connection)?.number, sign_off },
            new_items: NewItems::default(),
            novelties: Vec::new(),
        })
    }

    pub(in crate::store) fn enter(
        &mut self,
        subject: &Subject,
        own: &Circumstances,
        fate: Fate,
    ) -> rusqlite::Result<()> {
        // An item that was reviewed as real is held open. So a sample of the items that were reviewed before they closed
        // would hold only benign ones, and certify any policy.
        let is_foregone = fate == Fate::Sampled && self.ledger.is_reviewed_benign(&subject.identity);
        let fate = if is_foregone { Fate::Closed } else { fate };
        if !self.ledger.enter(subject, own, fate, self.heading)? {
            return Ok(());
        }
        if let Some(novelty) = &own.novelty
            && novelties::count(self.connection, novelty, own.day.unwrap_or(self.heading.today))?
        {
            self.novelties.push(novelty.clone());
        }
        if fate != Fate::Withheld {
            self.new_items.items += own.weight;
            self.new_items.closed += own.weight * u64::from(fate.is_closed());
            self.new_items.unscored += own.weight * u64::from(own.is_unscored);
        }
        Ok(())
    }

    /// Adds everything up, and returns the values that were out of scope for the first time.
    pub(in crate::store) fn finish(self, sign_off: &SignOff) -> rusqlite::Result<Vec<Novelty>> {
        self.ledger.finish()?;
        self.new_items.add_to_windows(self.connection, sign_off)?;
        Ok(self.novelties)
    }
}
