//! The parts that views and the frame are drawn from.

pub mod bar;
mod columns;
pub mod controls;
pub mod expansion;
mod floor;
pub mod footer;
pub mod header;
mod outcome;
pub mod table;
