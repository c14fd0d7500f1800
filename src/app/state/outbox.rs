//! What the parts of the state hand out: revisions, jobs and events.

use eyre::{Report, Result};

use super::event::Event;
use super::jobs::Job;
use super::revision::Revisions;

/// Every part of the state is lent this, so that no part needs to know the others.
#[derive(Default)]
pub struct Outbox {
    pub(crate) revisions: Revisions,
    pub jobs: Vec<Job>,
    pub events: Vec<Event>,
}

impl Outbox {
    pub fn fail(&mut self, error: Report) {
        self.events.push(Event::Failed(error));
    }

    /// The value, or `None` with the failure reported.
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }
}
