//! `cutline sql`: the counting query, or the policy, for a warehouse.

use std::path::PathBuf;

use cutline_app::sql::{self, Counting, Dialect, Naming, SqlPlan};
use cutline_engine::dataset::Request;
use cutline_read::Input;
use eyre::{OptionExt, Result, ensure};

use super::options::Options;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline sql --table soc.alerts --dialect duckdb --tz Europe/Paris
  cutline sql --table soc.alerts --dialect spark --sample first-rows.csv --by rule
  cutline sql --dialect postgres --policy policy.toml --decide

Without --policy, --sample or --map, the columns are time, severity, verdict, confidence and truth.")]
pub struct Args {
    /// The table or view, such as soc.alerts
    #[arg(long, value_name = "NAME", required_unless_present = "decide")]
    table: Option<String>,
    /// The engine that will run it
    #[arg(long, ignore_case = true)]
    dialect: Dialect,
    /// Some of the table's rows, from which to find the roles of its columns
    #[arg(long, value_name = "FILE")]
    sample: Option<PathBuf>,
    /// A dot in a field's name leads into a struct, or in PostgreSQL into JSON
    #[arg(long)]
    nested: bool,
    /// Keep this column too, for slices; may be repeated
    #[arg(long, value_name = "COLUMN", conflicts_with = "decide")]
    by: Vec<String>,
    /// Round the confidence or score to make fewer rows; bars with up to this many decimals stay exact
    #[arg(long, value_name = "N", conflicts_with = "decide", value_parser = clap::value_parser!(u8).range(..=9))]
    decimals: Option<u8>,
    /// Print the decision as an expression instead
    #[arg(long)]
    decide: bool,
    /// Make that expression give the rule that decides, for an audit trail
    #[arg(long, requires = "decide")]
    rule: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<Answer> {
    let request = args.options.request()?;
    ensure!(
        !request.others.must_agree,
        "SQL is written for one triager, and this policy needs several triagers to agree; run it with `cutline apply`"
    );
    let mut plan = match args.sample {
        Some(path) => SqlPlan::sampled(
            &console::load(Request { inputs: vec![Input::from_argument(path)], ..request })?,
            args.dialect,
        )?,
        None => SqlPlan::declared(&request, args.dialect)?,
    };
    plan.nested = args.nested;
    let text = if args.decide {
        sql::decision(&plan, if args.rule { Naming::Rule } else { Naming::Decision }, args.table.as_deref())?
    } else {
        let table = args.table.ok_or_eyre("name the table with --table")?;
        Counting { table, by: args.by, decimals: args.decimals, options: options_for_the_counts() }.query(&plan)?
    };
    console::print(&text)?;
    Ok(Answer::Done)
}

/// This command's arguments as typed, less those that speak of the table or of the sample's file.
fn options_for_the_counts() -> Vec<String> {
    const DROPPED: [&str; 8] =
        ["--table", "--dialect", "--sample", "--by", "--decimals", "--records", "--encoding", "--sheet"];
    let mut arguments = std::env::args_os().skip(2).map(|argument| argument.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.split_once('=') {
            Some((flag, _)) if DROPPED.contains(&flag) => {}
            None if DROPPED.contains(&argument.as_str()) => drop(arguments.next()),
            None if argument == "--nested" => {}
            _ => kept.push(argument),
        }
    }
    kept
}
