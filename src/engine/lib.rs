//! The engine of cutline.

pub mod apply;
pub mod dataset;
pub mod explain;
pub mod store;
