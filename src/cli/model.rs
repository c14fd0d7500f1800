//! `cutline model`: the built-in models, and each as a file to start from.

use cutline_app::report::json::number;
use cutline_app::report::text;
use cutline_engine::dataset::load_model;
use cutline_score as score;
use cutline_score::Scorecard;
use eyre::Result;
use serde_json::json;

use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline model list
  cutline model show insight > mine.toml
  cutline score findings.jsonl --model mine.toml")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the built-in models
    List {
        /// Print a line of JSON for each model
        #[arg(long)]
        json: bool,
    },
    /// Print a model as TOML that --model takes
    Show {
        /// A built-in model, or a model file to check
        #[arg(value_name = "NAME|FILE")]
        name: String,
    },
    /// Say what each of a model's signals and flags means
    Signals {
        /// A built-in model, or a model file
        #[arg(value_name = "NAME|FILE")]
        name: String,
    },
}

pub fn run(args: Args) -> Result<Answer> {
    console::print(&match args.action {
        Action::List { json: true } => score::all_built_in()?.iter().map(json_line).collect(),
        Action::List { json: false } => table(&score::all_built_in()?),
        Action::Show { name } => load_model(&name)?.text,
        Action::Signals { name } => signals(&load_model(&name)?),
    })?;
    Ok(Answer::Done)
}

fn json_line(card: &Scorecard) -> String {
    let range = <[f64; 2]>::from(card.range()).map(number);
    let line = json!({"name": card.name, "description": card.description, "range": range, "gate": number(card.gate())});
    format!("{line}\n")
}

fn table(cards: &[Scorecard]) -> String {
    let mut rows = vec![text::cells(&["model", "range", "gate", "for"])];
    for card in cards {
        let (low, high) = card.range();
        rows.push(vec![
            card.name.clone(),
            format!("{low} to {high}"),
            card.gate().to_string(),
            card.description.clone(),
        ]);
    }
    let table = text::table("<<><", &rows);
    table.lines().map(|line| format!("{}\n", line.trim_start())).collect()
}

/// A line for each signal and each guard.
fn signals(card: &Scorecard) -> String {
    let weighted = card.signals.iter().map(|signal| (signal.name(), signal.weight.to_string()));
    let guards = card.guards.iter().map(|guard| (guard.name.as_str(), "flag".to_owned()));
    let mut rows = vec![text::cells(&["signal", "weight", "means"])];
    for (name, weight) in weighted.chain(guards) {
        rows.push(text::cells(&[name, &weight, score::meaning(card, name).unwrap_or_default()]));
    }
    if rows.len() == 1 {
        return format!("The {} model has no signals of its own: it goes by the queue's fields.\n", card.name);
    }
    text::table("<><", &rows)
}
