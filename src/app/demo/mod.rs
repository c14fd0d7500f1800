//! Seeded synthetic queues. They are written to a file and read like any other.
//!
//! Each demo is a file with one [`Demo`]: a request that shows the queue at its best, and a `make` function that emits
//! the items. `alerts.rs` is the default, and the place to start reading.
//!
//! A seed must always give the same bytes, because `earlier.rs` knows a demo's file by making it again. So the order of
//! the calls to the random generator is part of a demo.

mod alerts;
mod backlog;
mod catalog;
mod earlier;
mod generator;
mod history;
mod learned;
mod live;
mod memory;
mod messages;
mod screening;
mod second_triager;

pub use self::catalog::{ALL, TourQueues};
use self::generator::Emit;
pub use self::generator::{Demo, DemoRequest};
