use std::process::ExitCode;

fn main() -> ExitCode {
    // It only formats a panic; a user's mistake gets a plain message. Without it, a panic still prints.
    _ = color_eyre::install();
    cutline::run()
}
