//! The parts that views and the frame are drawn from.

pub mod bar;
mod cells;
pub mod columns;
pub mod controls;
mod curve;
pub mod daily_load;
pub mod expansion;
mod floor;
pub mod footer;
pub mod header;
pub mod learning;
mod matrix;
mod outcome;
pub mod own_bar;
pub mod pane;
pub mod plan;
pub mod progress;
mod reading;
pub mod reliability;
pub mod selection;
pub mod table;
pub mod verdict;
