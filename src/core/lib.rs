//! The core of cutline.

pub mod html;
pub mod mapping;
pub mod policy;
pub mod queue;
