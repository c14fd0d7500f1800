//! `cutline compare`: which triager to trust, or all of them together.

use std::path::PathBuf;

use cutline_app::report::comparison::{as_json, as_text};
use cutline_core::policy::Bar;
use cutline_engine::dataset::triagers::comparison::Comparison;
use cutline_engine::dataset::{Output, PolicyFile, QueueLoader};
use cutline_engine::explain::comparison as words;
use eyre::Result;
use jiff::Timestamp;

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
    // The first triager may have no number for it to cut.
    let bar = request.bar.take();
    let loader = QueueLoader::new(request)?;
    let compared = loader.assemble_watched(console::read(&loader)?, &mut console::learning())?;
    words::of_the_files(&compared).for_each(console::warn);
    let comparison = Comparison::of(&compared, bar)?;
    args.bars.iter().try_for_each(|&bar| compared.cut.check(bar))?;
    args.choose.iter().try_for_each(|name| comparison.named(name).map(drop))?;
    console::print_before_answer(&match args.json {
        true => format!("{:#}\n", as_json(&compared, &comparison, &args.bars)?),
        false => as_text(&compared, &comparison, &args.bars)?,
    })?;
    output.map_or(Ok(Answer::Done), |output| save(&comparison, args.choose.as_deref(), &output))
}

fn save(comparison: &Comparison, name: Option<&str>, output: &Output) -> Result<Answer> {
    let path = output.path();
    let chosen = name.map(|name| comparison.named(name)).transpose()?.or(comparison.winner());
    let Some(chosen) = chosen.filter(|chosen| chosen.setting().bar != Bar::None) else {
        console::say(&format!(
            "Nothing was saved, since {} is certified. To save one all the same, give --bar and --choose; `cutline \
             plan` then draws the fewest items to label.",
            name.map_or("no candidate".to_owned(), |name| format!("no bar of {name}"))
        ));
        return Ok(Answer::No);
    };
    let evaluation = &chosen.evaluation;
    let file = PolicyFile::signed(evaluation, path, evaluation.request.now.unwrap_or_else(Timestamp::now))?;
    file.write(output)?;
    let (standing, next) = match chosen.is_certified() {
        true => ("certified".to_owned(), "apply"),
        false => (format!("NOT certified ({})", words::standing(comparison, chosen)), "plan"),
    };
    let path = path.display();
    let arguments = words::arguments(chosen);
    console::say(&format!("Saved {} as {path}, {standing}. Next:", chosen.name));
    console::say(&format!("  cutline {next} {arguments} --policy {path}"));
    Ok(Answer::Done)
}
