//! The app of cutline.

pub mod demo;
pub mod report;
pub mod sql;
pub mod state;
