//! Whether the process was started with its standard output closed.

pub use cutline_read::system::os::was_output_closed as was_closed;
