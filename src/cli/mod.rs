//! The command line: arguments and printing, with one small file for each command.
//!
//! [`run`] parses the arguments and calls the command's own `run`. As a rule, that turns the options into a `Request`
//! (`options.rs`), loads the request with a progress bar (`console.rs`), hands the result to a report of `cutline-app`,
//! and prints the report. `eval.rs` shows the whole way, so start reading there.
//!
//! A command returns an [`Answer`] or an error, and only [`run`] turns those into an exit status. Logic that the
//! dashboard could use belongs in a lower crate.
//!
//! clap makes help from the doc comments on arguments, so users read those comments.

mod answer;
mod apply;
mod ask;
mod audit;
mod closed_output;
mod compare;
mod console;
mod dashboard;
mod demo;
mod eval;
mod help;
mod inspect;
mod learn;
mod manual;
mod model;
mod notation;
mod options;
mod plan;
mod preset;
mod pull;
mod push;
mod report;
mod saving;
mod score;
mod simulate;
mod sql;
mod suggest;
mod tune;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use cutline_read::system::Temporary;
use eyre::Result;

use self::answer::Answer;

/// See what may be closed without a person, and what that costs.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, args_override_self = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    dashboard: dashboard::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Open the dashboard on a seeded synthetic queue, or save one
    Demo(demo::Args),
    /// Print the matrix, the sweep, the floor's cost and the certificate
    Eval(eval::Args),
    /// Find the certified bar that clears the most benign items
    Tune(tune::Args),
    /// Find conditions that would close the most at the least risk
    Suggest(suggest::Args),
    /// Compare triagers on the same items, and close only where they agree
    Compare(compare::Args),
    /// Draw the fewest closures to label that can certify a setting
    Plan(plan::Args),
    /// Fit a scoring model to a labelled queue
    Learn(learn::Args),
    /// Replay a labelled queue likeliest first, to see how much reading that saves
    Simulate(simulate::Args),
    /// Write one HTML page for signing a policy off
    Report(report::Args),
    /// Print each item's score and decision
    Score(score::Args),
    /// Show how a file is read: format, preset, mapping and problems
    Inspect(inspect::Args),
    /// List the built-in models, or print one as TOML
    Model(model::Args),
    /// List the presets for alert tools, or print one as TOML
    Preset(preset::Args),
    /// Run a policy for real: log closures and print escalations
    Apply(apply::Args),
    /// List, search and reopen a store's closures
    Audit(audit::Args),
    /// Print a console's alerts, or a mailbox's mail
    Pull(pull::Args),
    /// Write a store's closures and reopenings to their console
    Push(push::Args),
    /// Get verdicts from your own triager
    Ask(ask::Args),
    /// Print the counting query, or the policy, as SQL for a warehouse
    Sql(sql::Args),
    /// Print shell completions
    Completions(manual::CompletionArgs),
    /// Print the man page
    Man(manual::ManArgs),
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let cli = Cli::from_arg_matches(&help::arranged(Cli::command()).get_matches());
    let answer = dispatch(cli.unwrap_or_else(|error| error.exit()));
    Temporary::remove_all();
    match answer {
        Ok(Answer::Done) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(error) if console::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console::say(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli) -> Result<Answer> {
    // These commands only compute, so this thread takes a share of each parallel step and need not sleep through it.
    if matches!(cli.command, Some(Command::Eval(_) | Command::Tune(_) | Command::Learn(_) | Command::Score(_))) {
        rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    }
    match cli.command {
        None => dashboard::run(cli.dashboard),
        Some(Command::Demo(args)) => demo::run(args),
        Some(Command::Eval(args)) => eval::run(args),
        Some(Command::Tune(args)) => tune::run(args),
        Some(Command::Suggest(args)) => suggest::run(args),
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Plan(args)) => plan::run(args),
        Some(Command::Learn(args)) => learn::run(args),
        Some(Command::Simulate(args)) => simulate::run(args),
        Some(Command::Report(args)) => report::run(args),
        Some(Command::Score(args)) => score::run(args),
        Some(Command::Inspect(args)) => inspect::run(args),
        Some(Command::Model(args)) => model::run(args),
        Some(Command::Preset(args)) => preset::run(args),
        Some(Command::Apply(args)) => apply::run(args),
        Some(Command::Audit(args)) => audit::run(args),
        Some(Command::Pull(args)) => pull::run(args),
        Some(Command::Push(args)) => push::run(args),
        Some(Command::Ask(args)) => ask::run(args),
        Some(Command::Sql(args)) => sql::run(args),
        Some(Command::Completions(args)) => manual::completions(args),
        Some(Command::Man(args)) => manual::man(args),
    }
}
