//! Seeded synthetic queues. They are written to a file and read like any other.

mod alerts;
mod backlog;
mod generator;
mod history;
mod learned;
mod memory;
mod messages;
mod screening;

use self::generator::Emit;
pub use self::generator::{Demo, Order};

pub const ALL: [&Demo; 7] =
    [&alerts::DEMO, &learned::DEMO, &history::DEMO, &memory::DEMO, &screening::DEMO, &messages::DEMO, &backlog::DEMO];
