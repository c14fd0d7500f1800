//! The list of demos, and what needs the whole list: saving a queue over an earlier one, and the tour.

use std::io::BufWriter;
use std::path::Path;

use cutline_engine::dataset::{Output, OutputKind, Request};
use eyre::Result;

use super::generator::{Demo, DemoRequest, is_csv};
use super::{alerts, backlog, earlier, history, learned, memory, messages, screening, second_triager};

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
