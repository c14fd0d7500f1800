//! The `cutline` command.

mod cli;

use std::io::IsTerminal;
use std::process::ExitCode;

use color_eyre::config::{HookBuilder, Theme};

fn main() -> ExitCode {
    report_panics();
    cli::run()
}

/// A panic is a fault of cutline's own, and gets a full report. A user's mistake is an error, which `cli` says plainly.
fn report_panics() {
    let has_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let theme = if has_colour { Theme::dark() } else { Theme::new() };
    let (panic_hook, _) = HookBuilder::default()
        .theme(theme)
        .panic_section("This is a fault in cutline, and not in your files. Please report it with the lines above.")
        .into_hooks();
    panic_hook.install();
}
