//! cutline shows what may be closed without a person, and what that costs.
//!
//! The product is the `cutline` command. This library is its body, and offers only [`run`].

mod apply;
mod cli;
mod connect;
mod dataset;
mod demo;
mod explain;
mod net;
mod policy;
mod queue;
mod read;
mod report;
mod score;
mod sql;
mod state;
mod store;
mod system;
mod triager;
mod tui;

/// Runs the command that the process's arguments name, and returns its exit status.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
