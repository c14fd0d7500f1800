//! A synthetic queue for the memory demo.

use color_eyre::eyre::bail;

use super::Demo;

pub const DEMO: Demo =
    Demo { name: "memory", about: "", rows: 0, request: || bail!("this demo is not built yet"), make: |_, _| Ok(()) };
