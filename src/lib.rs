//! cutline shows what may be closed without a person, and what that costs.
//!
//! The product is the `cutline` command. This library is its body, and offers only [`run`].

mod cli;
mod demo;
mod policy;
mod queue;
mod read;
mod report;
mod score;
mod store;
mod tui;
mod workspace;

/// Runs the command that the process's arguments name, and returns its exit status.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
