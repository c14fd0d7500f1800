//! A file for each panel, with the state that only it needs.

pub mod audit;
mod bar;
pub mod controls;
mod floor;
pub mod footer;
pub mod header;
pub mod model;
mod outcome;
pub mod slices;
pub mod trade_off;
pub mod trust;

pub use audit::{Audit, AuditList};
pub use slices::{SliceSort, Slices};
pub use trust::Trust;
