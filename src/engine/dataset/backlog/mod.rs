//! A queue as a backlog to get through: what its order may learn from, what has been read, and a replay.

mod features;
mod reading;
mod simulation;

pub use reading::ReadingHistory;
pub use simulation::Simulation;
