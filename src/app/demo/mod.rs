//! Seeded synthetic queues. They are written to a file and read like any other.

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
    /// Writes its queue to a file that the user named.
    pub fn save(&self, order: &DemoRequest, path: &Path, request: &Request) -> Result<()> {
        let kind = OutputKind::Demo { made_the_file: earlier::is_made_by(&ALL, order, path) };
        Output::guard(path, kind, request)?.write_with(|file| self.write(order, is_csv(path), BufWriter::new(file)))
    }

    /// Writes the queues that its tour goes on through, and returns the requests that open them.
    pub fn later_in_the_tour(&self, folder: &Path) -> Result<Vec<Request>> {
        let later = [&learned::DEMO, &second_triager::DEMO, &backlog::DEMO];
        let stage =
            |demo: &Demo| demo.stage(&DemoRequest { rows: demo.rows, seed: 1, model: None }, folder, (demo.request)()?);
        later.into_iter().filter(|_| self.name == alerts::DEMO.name).map(stage).collect()
    }
}
