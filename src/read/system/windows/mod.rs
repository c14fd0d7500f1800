//! Windows. Each function is described beside its twin in `unix`.

mod children;
mod descriptor;
mod desktop;
mod files;
mod rights;
pub mod signals;

pub use children::*;
pub use desktop::*;
pub use files::*;
pub use rights::*;
