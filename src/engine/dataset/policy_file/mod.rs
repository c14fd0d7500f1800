//! Policy files: all that is needed to decide the next export as this one was decided.
//!
//! `file.rs` has the format. It writes an evaluation's rule, and reads a file back as a request. A policy is always
//! saved as version 2, and version 1 still opens. `signing.rs` works out what a policy needs to watch itself.

pub(super) mod exception;
mod file;
mod replaced;
mod signing;
pub(super) mod sparse_fields;

pub use file::PolicyFile;
pub use replaced::ReplacedPolicy;
