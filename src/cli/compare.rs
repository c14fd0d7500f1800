//! `cutline compare`: which triager to trust, or all of them together; or which of two policies.

use std::path::PathBuf;

use cutline_app::policies::{NamedPolicy, PolicyComparison};
use cutline_app::report::comparison::{as_text, print_json};
use cutline_app::report::policies;
use cutline_core::policy::Bar;
use cutline_engine::dataset::triagers::comparison::Comparison;
use cutline_engine::dataset::{Output, QueueLoader, Request};
use cutline_engine::explain::{comparison as words, reports};
use cutline_read::Input;
use eyre::{Result, WrapErr, ensure};

use super::options::Queues;
use super::{Answer, console, saving};

const FILES: &str = "A file for each triager, with its answers about the same items; the first says what the items are. \
    With --against, the queue";

#[derive(clap::Args)]
#[command(after_help = "Without --bar, each candidate stands at its best certified bar.

Examples:
  cutline compare short-prompt.jsonl long-prompt.jsonl
  cutline compare short-prompt.jsonl long-prompt.jsonl --save policy.toml
  cutline compare a.csv b.csv --bar 0.8 --choose together --save policy.toml
  cutline compare april.csv --policy old.toml --against new.toml
  cutline short-prompt.jsonl --compare long-prompt.jsonl")]
#[command(mut_arg("paths", |paths| paths.value_name("FILE").help(FILES)))]
pub struct Args {
    /// Print JSON, with every disagreement
    #[arg(long)]
    json: bool,
    /// Compare --policy with this policy on one queue. Flags hold for both
    #[arg(long, value_name = "FILE", requires = "policy", conflicts_with_all = ["bars", "save"])]
    against: Option<PathBuf>,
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
    if let Some(against) = args.against {
        let other = args.queues.under(against).measuring()?;
        return compare_policies(args.queues.measuring()?, other, args.json);
    }
    let mut request = args.queues.measuring()?;
    ensure!(
        request.inputs.len() > 1,
        "name a file for each of two triagers or more, or compare two policies with --policy A --against B"
    );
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
    if args.json {
        print_json(&compared, &comparison, &args.bars, &mut console::print_before_answer)?;
    } else {
        console::print_before_answer(&as_text(&compared, &comparison, &args.bars)?)?;
    }
    match output {
        Some(output) => save(&comparison, args.choose.as_deref(), &output),
        None => Ok(Answer::Done),
    }
}

fn compare_policies(mut first: Request, mut second: Request, as_json: bool) -> Result<Answer> {
    // Both policies are judged by the same reviews.
    first.store = first.store.take().or(second.store.take());
    second.store.clone_from(&first.store);
    let is_piped =
        first.inputs.iter().any(|input| !matches!(input, Input::Path(path) if path.is_file() || path.is_dir()));
    let first_name = name_of(&first);
    let second_name = name_of(&second);
    let first = QueueLoader::new(first).wrap_err(first_name.clone())?;
    // A pipe can be read only once, but a file is opened anew, since each policy has its own way to read it.
    let second = if is_piped { QueueLoader::on(first.reader.source.clone(), second) } else { QueueLoader::new(second) };
    let second = second.wrap_err(second_name.clone())?;
    let comparison = PolicyComparison::of([evaluate(first_name, &first)?, evaluate(second_name, &second)?]);
    warn_of_both(&comparison);
    if as_json {
        policies::print_json(&comparison, &mut |text| console::print(text))?;
    } else {
        console::print(&policies::as_text(&comparison)?)?;
    }
    Ok(Answer::Done)
}

fn name_of(request: &Request) -> String {
    request.policy.as_ref().map(|path| path.display().to_string()).unwrap_or_default()
}

fn evaluate(name: String, loader: &QueueLoader) -> Result<NamedPolicy> {
    let evaluation = console::read(loader).and_then(|loaded| loader.assemble_watched(loaded, &mut console::learning()));
    Ok(NamedPolicy { evaluation: evaluation.wrap_err(name.clone())?, name })
}

/// A warning that only one policy raises is given with that policy's name.
fn warn_of_both(comparison: &PolicyComparison) {
    let [first, second] = &comparison.policies;
    for warning in first.evaluation.warnings.iter() {
        let is_shared = second.evaluation.warnings.contains(warning);
        console::warn(if is_shared { warning.to_string() } else { format!("{}: {warning}", first.name) });
    }
    for warning in second.evaluation.warnings.iter().filter(|own| !first.evaluation.warnings.contains(own)) {
        console::warn(format!("{}: {warning}", second.name));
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
    console::say(&format!("  cutline {next} {} --policy {}", words::arguments(&chosen.evaluation), path.display()));
    Ok(Answer::Done)
}
