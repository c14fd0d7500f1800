//! Help that lists the commands by job, and starts each command with its purpose and examples. `-h` keeps to a screen,
//! and `--help` has everything.

use clap::{Arg, Command};

/// Each purpose, with the commands that serve it.
pub const GROUPS: [(&str, &[&str]); 7] = [
    ("Look at a queue", &["demo", "inspect", "score"]),
    ("Get a score", &["learn", "ask", "simulate"]),
    ("Choose a policy", &["eval", "tune", "suggest", "compare"]),
    ("Sign it off", &["plan", "report"]),
    ("Run it for real", &["run", "pull", "apply", "push", "sql"]),
    ("Watch it run", &["status", "audit", "stop", "resume"]),
    ("Look up and set up", &["model", "preset", "completions", "man"]),
];

const EXAMPLES: &str = "\
Examples:
  cutline demo                                 try it on a synthetic queue
  cutline alerts.csv                           open an export in the dashboard
  cutline tune alerts.csv --save policy.toml   find the best certified bar";

const STATUS: &str = "Exit status: 0 done, 1 a check or search came out no, 2 bad usage or input.";

const TEMPLATE: &str = "{about}\n\n{usage-heading} {usage}\n\n{before-help}{all-args}{after-help}";

/// Most options are shared by many commands or seldom needed, and so stand under a heading that only `--help` shows.
/// These are the few of them that each command's job usually needs.
pub const USUAL_OPTIONS: [(&str, &str); 14] = [
    ("inspect", "map preset levels real benign join"),
    ("score", "policy bar floor model"),
    ("learn", "map use ignore history"),
    ("simulate", "map max-miss ignore"),
    ("eval", "policy bar floor max-miss budget"),
    ("tune", "floor max-miss budget model escalate-when store policy map"),
    ("suggest", "policy bar ignore"),
    ("compare", "policy bar floor"),
    ("plan", "policy bar max-miss store"),
    ("report", "policy bar floor budget"),
    ("run", "policy"),
    ("apply", "policy store bar floor"),
    ("audit", "id where unchecked labels reopen dismiss"),
    ("sql", "policy map tz"),
];

/// A place in clap's order of display that is past every declared option, and before `--help`.
const AFTER_OWN_OPTIONS: usize = 500;

/// The command that parses arguments and prints help. The man page and completions take the plain command, whose
/// subcommands are not hidden.
pub fn arranged(cli: Command) -> Command {
    let short = GROUPS.map(|(purpose, names)| format!("  {purpose:<22}{}", names.join(", "))).join("\n");
    let long = GROUPS.map(|(purpose, names)| described(&cli, purpose, names));
    cli.help_template(TEMPLATE)
        .override_usage("cutline <QUEUE>... [OPTIONS]   open the dashboard\n       cutline <COMMAND> [OPTIONS]")
        .before_help(format!("Commands:\n{short}\n\n{EXAMPLES}"))
        .before_long_help(format!("{}\n{EXAMPLES}", long.join("\n")))
        .after_long_help(STATUS)
        .after_help("`cutline COMMAND -h` explains a command, and --help lists every option.")
        .mut_args(|arg| arg.hide_short_help(true))
        .mut_subcommands(|command| purpose_first(command).hide(true))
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

/// The long names of the options under a heading that `command` shows as its own.
fn usual_options(command: &str) -> Vec<&'static str> {
    let row = USUAL_OPTIONS.iter().find(|(name, _)| *name == command);
    row.map(|(_, options)| options.split(' ').collect()).unwrap_or_default()
}

/// Moves a usual option out from under its heading, to follow the command's own options. `-h` leaves out the
/// options that stay under a heading.
fn placed(arg: Arg, usual: &[&str]) -> Arg {
    match usual.iter().position(|name| arg.get_long() == Some(name)) {
        Some(place) => arg.help_heading(None::<&str>).display_order(AFTER_OWN_OPTIONS + place),
        None if arg.get_help_heading().is_some() => arg.hide_short_help(true),
        None => arg,
    }
}

/// The headings of the options that only `--help` lists, in its order.
fn further_headings(command: &Command) -> Vec<String> {
    let mut headings = Vec::new();
    for heading in command.get_arguments().filter_map(Arg::get_help_heading).map(str::to_lowercase) {
        if !headings.contains(&heading) {
            headings.push(heading);
        }
    }
    headings
}

/// A subcommand whose help starts with its purpose and examples, and goes on to the options of its own job.
fn purpose_first(command: Command) -> Command {
    let usual = usual_options(command.get_name());
    let mut command = command.mut_args(|arg| placed(arg, &usual));
    if let Some(examples) = command.get_after_help().cloned() {
        command = command.help_template(TEMPLATE).before_help(examples).after_help(None::<&str>);
    }
    let headings = further_headings(&command);
    if headings.is_empty() {
        return command;
    }
    command.after_help(format!("--help has more options, for {}.", headings.join(", "))).after_long_help(STATUS)
}
