//! `cutline compare`: which triager to trust, or all of them together.

use std::path::PathBuf;

use cutline_app::report::comparison::{as_json, as_text};
use cutline_core::policy::Bar;
use cutline_engine::dataset::triagers::comparison::Comparison;
use cutline_engine::dataset::{Output, QueueLoader};
use cutline_engine::explain::{comparison as words, reports};
use eyre::Result;

use super::options::Queues;
use super::{Answer, console, saving};

const FILES: &str = "A file for each triager, with its answers about the same items; the first says what the items are";

#[derive(clap::Args)]
#[command(after_help = "Without --bar, each candidate stands at its best certified bar.

Examples:
  cutline compare short-prompt.jsonl long-prompt.jsonl
  cutline compare short-prompt.jsonl long-prompt.jsonl --save policy.toml
  cutline compare a.csv b.csv --bar 0.8 --choose together --save policy.toml
  cutline short-prompt.jsonl --compare long-prompt.jsonl")]
#[command(mut_arg("paths", |paths| paths.value_name("FILE").num_args(2..).help(FILES)))]
pub struct Args {
    /// Print JSON, with every disagreement
    #[arg(long)]
    json: bool,
    /// The curves' stops
    #[arg(long, value_name = "BAR,BAR", value_delimiter = ',', allow_negative_numbers = true)]
    bars: Vec<Bar>,
    /// Write the winner as a policy file; exits 1 when there is none
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Save this candidate instead: a triager's file, or together
    #[arg(long, value_name = "NAME", requires = "save")]
    choose: Option<String>,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let mut request = args.queues.measuring()?;
    request.others.files.splice(..0, request.inputs.split_off(1));
    if args.save.is_some() {
        request.selection.refuse_conditions("--save")?;
    }
    let output = saving::policy_output(args.save.as_deref(), &mut request)?;
    // The bar is given to each candidate later, since the first triager may have no number for a bar to cut.
    let bar = request.bar.take();
    let loader = QueueLoader::new(request)?;
    let compared = loader.assemble_watched(console::read(&loader)?, &mut console::learning())?;
    console::warn_of_each(words::of_the_files(&compared));
    let comparison = Comparison::of(&compared, bar)?;
    for &bar in &args.bars {
        compared.cut.check(bar)?;
    }
    if let Some(name) = &args.choose {
        // A mistyped name is refused before anything is printed.
        comparison.named(name)?;
    }
    let report = if args.json {
        console::pretty(&as_json(&compared, &comparison, &args.bars)?)
    } else {
        as_text(&compared, &comparison, &args.bars)?
    };
    console::print_before_answer(&report)?;
    match output {
        Some(output) => save(&comparison, args.choose.as_deref(), &output),
        None => Ok(Answer::Done),
    }
}

/// Saves the candidate with this name, or else the winner, and prints the command to run next.
fn save(comparison: &Comparison, name: Option<&str>, output: &Output) -> Result<Answer> {
    let path = output.path();
    let chosen = name.map(|name| comparison.named(name)).transpose()?.or(comparison.winner());
    let Some(chosen) = chosen.filter(|chosen| chosen.setting().bar != Bar::None) else {
        console::say(&reports::no_candidate_saved(name));
        return Ok(Answer::No);
    };
    saving::write_policy(&chosen.evaluation, output)?;
    let shortfall = (!chosen.is_certified()).then(|| words::standing(comparison, chosen));
    let next = if shortfall.is_some() { "plan" } else { "apply" };
    console::say(&reports::candidate_saved(&chosen.name, path, shortfall.as_deref()));
    console::say(&format!("  cutline {next} {} --policy {}", words::arguments(chosen), path.display()));
    Ok(Answer::Done)
}
