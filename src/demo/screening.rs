//! A synthetic queue for the screening demo.

use color_eyre::eyre::bail;

use super::Demo;

pub const DEMO: Demo = Demo {
    name: "screening",
    about: "",
    rows: 0,
    request: || bail!("this demo is not built yet"),
    make: |_, _| Ok(()),
};
