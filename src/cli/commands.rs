//! The list of commands, and the way from the process's arguments to its exit status.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use cutline_core::parallel;
use cutline_read::system::Temporary;
use eyre::Result;

use super::{
    Answer, apply, ask, audit, compare, console, dashboard, demo, eval, help, inspect, learn, manual, model, plan,
    preset, pull, push, report, running, score, simulate, sql, status, stop, suggest, tune,
};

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
    /// Open the dashboard on a synthetic queue, or save one
    Demo(demo::Args),
    /// Show what a setting closes and misses, and whether it is certified
    Eval(eval::Args),
    /// Find the certified bar that clears the most benign items
    Tune(tune::Args),
    /// Find conditions that would close the most at the least risk
    Suggest(suggest::Args),
    /// Compare triagers on the same items, or two policies
    Compare(compare::Args),
    /// Draw the fewest closures to label that can certify a setting
    Plan(plan::Args),
    /// Fit a scoring model to a labelled queue
    Learn(learn::Args),
    /// Replay a labelled queue likeliest first, to see how much reading that saves
    Simulate(simulate::Args),
    /// Write an HTML report for whoever signs a policy off
    Report(report::Args),
    /// Print each item's score and decision
    Score(score::Args),
    /// Show how a file is read: format, preset, mapping and problems
    Inspect(inspect::Args),
    /// List the built-in models, or print one as TOML
    Model(model::Args),
    /// List the presets for alert tools, or print one as TOML
    Preset(preset::Args),
    /// Pull, ask, apply and push in one step, once or on a schedule
    Run(running::Args),
    /// Run a policy for real: log closures and print escalations
    Apply(apply::Args),
    /// Show how a policy in use is going, month by month
    Status(status::Args),
    /// Stop all closing, until someone resumes it
    Stop(stop::StopArgs),
    /// Let a stopped policy close items again
    Resume(stop::ResumeArgs),
    /// Search, check and reopen what was closed, and dismiss items
    Audit(audit::Args),
    /// Print a console's alerts, or a mailbox's mail
    Pull(pull::Args),
    /// Write a store's closures, dismissals and reopenings to their console
    Push(push::Args),
    /// Get a verdict on each item from a language model or a script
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
    if matches!(
        cli.command,
        Some(Command::Eval(_) | Command::Tune(_) | Command::Learn(_) | Command::Score(_) | Command::Suggest(_))
    ) {
        parallel::start()?;
    }
    match cli.command {
        None => dashboard::run(cli.dashboard, &Cli::command()),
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
        Some(Command::Run(args)) => running::run(args),
        Some(Command::Apply(args)) => apply::run(args),
        Some(Command::Status(args)) => status::run(args),
        Some(Command::Stop(args)) => stop::stop(args),
        Some(Command::Resume(args)) => stop::resume(args),
        Some(Command::Audit(args)) => audit::run(args),
        Some(Command::Pull(args)) => pull::run(args),
        Some(Command::Push(args)) => push::run(args),
        Some(Command::Ask(args)) => ask::run(args),
        Some(Command::Sql(args)) => sql::run(args),
        Some(Command::Completions(args)) => manual::completions(args, Cli::command()),
        Some(Command::Man(args)) => manual::man(args, Cli::command()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::help::{GROUPS, USUAL_OPTIONS, arranged};

    #[test]
    fn every_command_is_in_one_group_and_short_help_keeps_to_a_screen() {
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        let mut names: Vec<String> =
            Cli::command().get_subcommands().map(|command| command.get_name().to_owned()).collect();
        grouped.sort_unstable();
        names.sort_unstable();
        assert_eq!(grouped, names);
        let mut cli = arranged(Cli::command()).term_width(100);
        assert!(cli.render_help().to_string().lines().count() <= 24);
        assert!(cli.render_long_help().to_string().contains("--max-miss"));
        for command in cli.get_subcommands_mut() {
            let help = command.render_help().to_string();
            assert!(help.lines().count() <= 32, "{help}");
        }
    }

    #[test]
    fn a_commands_help_starts_with_its_examples_and_the_options_of_its_job() {
        let mut cli = arranged(Cli::command()).term_width(100);
        for (name, options) in USUAL_OPTIONS {
            let help = cli.find_subcommand_mut(name).unwrap().render_help().to_string();
            let (top, listed) = help.split_once("\nOptions:").unwrap();
            assert!(top.contains("Example"), "{help}");
            for option in options.split(' ') {
                assert!(listed.contains(&format!("  --{option} ")), "--{option} is not in:\n{help}");
            }
        }
        let eval = cli.find_subcommand_mut("eval").unwrap();
        assert!(!eval.render_help().to_string().contains("--encoding"));
        let long = eval.render_long_help().to_string();
        let (own, shared) = long.split_once("\nDeciding:").unwrap();
        assert!(own.contains("--max-miss <SHARE>"));
        assert!(shared.contains("--encoding"));
    }
}
