//! Linux, macOS and the like.

mod children;
mod desktop;
mod files;
mod rights;
pub mod signals;

pub use children::*;
pub use desktop::*;
pub use files::*;
pub use rights::*;
