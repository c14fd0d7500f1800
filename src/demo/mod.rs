//! Seeded synthetic queues. They are written to a file and read like any other.

mod alerts;
mod backlog;
mod generator;
mod history;
mod learned;
mod memory;
mod messages;
mod screening;
mod second_triager;

use self::generator::Emit;
pub use self::generator::{Demo, Order};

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
