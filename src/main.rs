//! The `cutline` command.

mod cli;

use std::process::ExitCode;

/// Whole records are many small allocations, freed on other threads, which the system allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::run()
}
