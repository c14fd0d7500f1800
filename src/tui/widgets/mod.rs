//! The parts that views and the frame are drawn from.

pub(crate) mod bar;
mod cells;
pub(crate) mod columns;
pub(crate) mod controls;
mod curve;
pub(crate) mod daily_load;
pub(crate) mod expansion;
mod floor;
pub(crate) mod footer;
pub(crate) mod header;
pub(crate) mod learning;
mod matrix;
mod outcome;
pub(crate) mod own_bar;
pub(crate) mod pane;
pub(crate) mod plan;
pub(crate) mod progress;
mod reading;
pub(crate) mod reliability;
pub(crate) mod selection;
pub(crate) mod table;
pub(crate) mod verdict;
