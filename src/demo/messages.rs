//! A synthetic queue for the messages demo.

use color_eyre::eyre::bail;

use super::Demo;

pub const DEMO: Demo =
    Demo { name: "messages", about: "", rows: 0, request: || bail!("this demo is not built yet"), make: |_, _| Ok(()) };
