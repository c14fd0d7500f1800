//! `cutline run`: pulls, asks, applies and pushes under one lock, once or again and again.
//!
//! `round.rs` takes one turn through the four steps, each by the code of the command with that name.

mod asking;
mod round;
mod tally;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use cutline_connect::consoles::Since;
use eyre::Result;

use self::round::Ended;
use super::apply::Sampling;
use super::options::Options;
use super::push::Writing;
use super::triager::{self, TriagerArgs};
use super::{Answer, apply, console, pull};

#[derive(clap::Args)]
#[command(after_help = "Escalated items go to standard output as JSON Lines, and one line of counts to standard error.
Exit status: 0 done, 1 stopped or some writes wait, 2 a step failed.

Examples:
  cutline run github.toml --policy policy.toml
  cutline run wazuh.toml --policy policy.toml --with ./triage.py --since 30d --yes --every 15m")]
#[command(mut_args = among_the_rest)]
pub struct Args {
    /// The file that describes the console
    #[arg(value_name = "SOURCE.toml")]
    source: PathBuf,
    #[command(flatten)]
    writing: Writing,
    /// Run again at this interval until ended, such as 15m. The policy is read anew each time
    #[arg(long, value_name = "SPAN", value_parser = triager::span)]
    every: Option<Duration>,
    /// Only items from this far back, or from this day on: 30d, 2026-03-01 [default: all]
    #[arg(long, value_name = "WHEN", value_parser = pull::since)]
    since: Option<Since>,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    triager: TriagerArgs,
    #[command(flatten)]
    options: Options,
}

/// Puts the triager's finer options under their heading, so that `-h` leaves them out.
fn among_the_rest(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "key_env" | "rubric" | "send" | "send_secrets" | "jobs" | "fresh" => arg.help_heading("Calling"),
        _ => arg,
    }
}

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
