//! The list of demos, and what needs the whole list: saving a queue over an earlier one, and the tour.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use cutline_engine::dataset::{Output, OutputKind, Request};
use eyre::Result;

use super::generator::{Demo, DemoRequest, is_csv};
use super::{alerts, backlog, earlier, history, learned, live, memory, messages, screening, second_triager};

/// Every demo, in the order in which help lists them.
pub const ALL: [&Demo; 9] = [
    &alerts::DEMO,
    &learned::DEMO,
    &history::DEMO,
    &memory::DEMO,
    &screening::DEMO,
    &messages::DEMO,
    &backlog::DEMO,
    &second_triager::DEMO,
    &live::DEMO,
];

impl Demo {
    /// Whether the demo is of a policy in use, and so makes a store beside its queue.
    pub fn makes_a_store(&self) -> bool {
        self.name == live::DEMO.name
    }

    /// Writes the demo's files in `folder`, and returns the request that opens them.
    pub fn stage(&self, order: &DemoRequest, folder: &Path, request: Request) -> Result<Request> {
        if self.makes_a_store() {
            live::stage(order, folder, &request)
        } else {
            self.stage_queue(order, folder, request)
        }
    }

    /// Writes the demo's queue to a file that the user named.
    pub fn save(&self, order: &DemoRequest, path: &Path, request: &Request) -> Result<()> {
        let kind = OutputKind::Demo { made_the_file: earlier::is_made_by(&ALL, order, path) };
        Output::guard(path, kind, request)?.write_with(|file| self.write(order, is_csv(path), BufWriter::new(file)))
    }

    /// The other queues that the demo's tour visits. Only the first demo tells the whole story.
    pub fn tour_queues(&self, folder: &Path) -> Option<TourQueues> {
        (self.name == alerts::DEMO.name).then(|| TourQueues::in_folder(folder))
    }
}

/// The queues of the tour's later steps. Each is written when its step is reached, so the demo opens at once.
#[derive(Clone)]
pub struct TourQueues {
    folder: PathBuf,
}

impl TourQueues {
    pub fn in_folder(folder: &Path) -> TourQueues {
        TourQueues { folder: folder.to_owned() }
    }

    pub fn messages(&self) -> Result<Request> {
        self.stage(&messages::DEMO)
    }

    /// A queue whose policy has run, broken and stopped.
    pub fn stopped(&self) -> Result<Request> {
        self.stage(&live::DEMO)
    }

    /// Each visit gets a folder of its own, since a step can be gone back to.
    fn stage(&self, demo: &Demo) -> Result<Request> {
        let mut folders = (1..).map(|visit| self.folder.join(format!("{}-{visit}", demo.name)));
        let folder = folders.find(|folder| !folder.exists()).unwrap_or_default();
        std::fs::create_dir(&folder)?;
        demo.stage(&DemoRequest { rows: demo.rows, seed: 1, model: None }, &folder, (demo.request)()?)
    }
}
