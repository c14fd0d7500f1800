//! `cutline run`: pulls, asks, applies and pushes under one lock, once or again and again.
//!
//! `round.rs` takes one turn through the four steps, each by the code of the command with that name.

mod args;
mod asking;
mod ended;
mod round;
mod tally;

use std::time::Instant;

use eyre::Result;

pub use self::args::Args;
use self::ended::Ended;
use super::{Answer, apply, console};

pub fn run(args: Args) -> Result<Answer> {
    apply::refuse_closed_output()?;
    let mut began = Instant::now();
    // A mistake in the command or its files is best told at once, so the first round's fault ends the command.
    let answer = round::run(&args)?;
    let Some(interval) = args.every else { return Ok(answer) };
    loop {
        std::thread::sleep(interval.saturating_sub(began.elapsed()));
        began = Instant::now();
        match round::run(&args) {
            Err(error) if error.is::<Ended>() => return Err(error),
            Err(error) => console::say(&format!("error: {error:#}")),
            Ok(_) => {}
        }
    }
}
