//! The connect of cutline.

pub mod consoles;
pub mod net;
pub mod triager;
