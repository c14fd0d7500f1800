//! The arguments of `cutline run`.

use std::path::PathBuf;
use std::time::Duration;

use cutline_connect::consoles::Since;

use crate::cli::apply::Sampling;
use crate::cli::options::Options;
use crate::cli::pull;
use crate::cli::push::Writing;
use crate::cli::triager::{self, TriagerArgs};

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
    pub(super) source: PathBuf,
    #[command(flatten)]
    pub(super) writing: Writing,
    /// Run again at this interval until ended, such as 15m. The policy is read anew each time
    #[arg(long, value_name = "SPAN", value_parser = triager::span)]
    pub(super) every: Option<Duration>,
    /// Only items from this far back, or from this day on: 30d, 2026-03-01 [default: all]
    #[arg(long, value_name = "WHEN", value_parser = pull::since)]
    pub(super) since: Option<Since>,
    #[command(flatten)]
    pub(super) sampling: Sampling,
    #[command(flatten)]
    pub(super) triager: TriagerArgs,
    #[command(flatten)]
    pub(super) options: Options,
}

/// Puts the triager's finer options under their heading, so that `-h` leaves them out.
fn among_the_rest(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "key_env" | "rubric" | "send" | "send_secrets" | "jobs" | "fresh" => arg.help_heading("Calling"),
        _ => arg,
    }
}
