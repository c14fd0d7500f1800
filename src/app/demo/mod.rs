//! Seeded synthetic queues. They are written to a file and read like any other.
//!
//! Each demo is a file with one [`Demo`]: a request that shows the queue at its best, and a `make` function that emits
//! the items. `alerts.rs` is the default, and the place to start reading.
//!
//! A seed must always give the same bytes, because `earlier.rs` knows a demo's file by making it again. So the order of
//! the calls to the random generator is part of a demo.

mod alerts;
mod backlog;
mod earlier;
mod generator;
mod history;
mod learned;
mod memory;
mod messages;
mod screening;
mod second_triager;

use std::io::BufWriter;
use std::path::Path;

use cutline_engine::dataset::{Output, OutputKind, Request};
use eyre::Result;

pub use self::generator::{Demo, DemoRequest};
use self::generator::{Emit, is_csv};

/// Every demo, in the order in which help lists them.
pub const ALL: [&Demo; 8] = [
    &alerts::DEMO,
    &learned::DEMO,
    &history::DEMO,
    &memory::DEMO,
    &screening::DEMO,
    &messages::DEMO,
    &backlog::DEMO,
    &second_triager::DEMO,
];

impl Demo {
    /// Writes the demo's queue to a file that the user named.
    pub fn save(&self, order: &DemoRequest, path: &Path, request: &Request) -> Result<()> {
        let kind = OutputKind::Demo { made_the_file: earlier::is_made_by(&ALL, order, path) };
        Output::guard(path, kind, request)?.write_with(|file| self.write(order, is_csv(path), BufWriter::new(file)))
    }

    /// Writes the queues that the demo's tour goes on through, and returns the requests that open them.
    pub fn later_in_the_tour(&self, folder: &Path) -> Result<Vec<Request>> {
        let mut requests = Vec::new();
        if self.name == alerts::DEMO.name {
            for demo in [&learned::DEMO, &second_triager::DEMO, &backlog::DEMO] {
                let order = DemoRequest { rows: demo.rows, seed: 1, model: None };
                requests.push(demo.stage(&order, folder, (demo.request)()?)?);
            }
        }
        Ok(requests)
    }
}
