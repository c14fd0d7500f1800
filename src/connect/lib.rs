//! The connect of cutline.

pub mod consoles;
pub(crate) mod net;
pub mod triager;
