//! A synthetic queue for the history demo.

use color_eyre::eyre::bail;

use super::Demo;

pub const DEMO: Demo =
    Demo { name: "history", about: "", rows: 0, request: || bail!("this demo is not built yet"), make: |_, _| Ok(()) };
