//! Help that lists the commands by what a person wants to do. `-h` keeps to a screen, and `--help` has everything.

use clap::{Arg, Command};

/// Each purpose, with the commands that serve it.
pub const GROUPS: [(&str, &[&str]); 8] = [
    ("Look at a queue", &["demo", "inspect", "score"]),
    ("Get a score", &["learn", "ask", "simulate"]),
    ("Choose a policy", &["eval", "tune", "suggest", "compare"]),
    ("Prove it safe", &["plan", "report"]),
    ("Run it for real", &["run", "pull", "apply", "push", "sql"]),
    ("Watch it run", &["status", "audit", "stop", "resume"]),
    ("See what is built in", &["model", "preset"]),
    ("Set up a shell", &["completions", "man"]),
];

const EXAMPLES: &str = "\
Examples:
  cutline demo                                 try it on a synthetic queue
  cutline alerts.csv                           open an export in the dashboard
  cutline tune alerts.csv --save policy.toml   find the best certified bar";

const STATUS: &str = "Exit status: 0 done, 1 a check or search came out no, 2 bad usage or input.";

/// As many of the options that `-h` leaves out as fit on its last lines.
const NAMED_OPTIONS: usize = 7;

/// The command that parses arguments and prints help. The man page and completions take the plain command, whose
/// subcommands are not hidden.
pub fn arranged(cli: Command) -> Command {
    let short = GROUPS.map(|(purpose, names)| format!("  {purpose:<22}{}", names.join(", "))).join("\n");
    let long = GROUPS.map(|(purpose, names)| described(&cli, purpose, names));
    cli.help_template("{about}\n\n{usage-heading} {usage}\n\n{before-help}{all-args}{after-help}")
        .override_usage("cutline <QUEUE>... [OPTIONS]   open the dashboard\n       cutline <COMMAND> [OPTIONS]")
        .before_help(format!("Commands:\n{short}\n\n{EXAMPLES}"))
        .before_long_help(format!("{}\n{EXAMPLES}", long.join("\n")))
        .after_long_help(STATUS)
        .after_help("`cutline COMMAND -h` explains a command, and --help lists every option.")
        .mut_args(|arg| arg.hide_short_help(true))
        .mut_subcommands(|command| brief(command).hide(true))
}

/// A group's heading, and a line that describes each of its commands.
fn described(cli: &Command, purpose: &str, names: &[&str]) -> String {
    let mut group = format!("{purpose}:\n");
    for name in names {
        if let Some(about) = cli.find_subcommand(name).and_then(Command::get_about) {
            group += &format!("  {name:<12} {about}\n");
        }
    }
    group
}

/// Options under a heading are shared by many commands, or seldom needed, so `-h` leaves them out.
fn is_left_out(arg: &Arg) -> bool {
    arg.get_help_heading().is_some()
}

/// Shortens a subcommand's `-h`, and names there a few of the options that only `--help` has.
fn brief(command: Command) -> Command {
    let left_out = command.get_arguments().filter(|arg| is_left_out(arg)).filter_map(Arg::get_long);
    let names: Vec<String> = left_out.take(NAMED_OPTIONS).map(|name| format!("--{name}")).collect();
    if names.is_empty() {
        return command;
    }
    let examples = command.get_after_help().map(|text| text.to_string()).unwrap_or_default();
    command
        .after_help(format!("{examples}\n\n--help has more options: {} …", names.join(" ")).trim_start().to_owned())
        .after_long_help(examples)
        .mut_args(|arg| if is_left_out(&arg) { arg.hide_short_help(true) } else { arg })
}
