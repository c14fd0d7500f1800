//! `cutline learn`: fits a model to every label of a queue.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_app::report::learned::{as_json, as_text};
use cutline_engine::dataset::learning::ungrouped_warning;
use cutline_engine::dataset::{Output, OutputKind, QueueLoader, load_model};
use cutline_score::learned;
use eyre::{OptionExt, Result, ensure};

use super::options::Queues;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline learn march.csv --save model.toml
  cutline learn march.csv --ignore assignee --use +port:category --save model.toml
  cutline eval april.csv --model model.toml

To fit and certify on one export, use `cutline tune QUEUE --model learned`.")]
pub struct Args {
    /// Write the model, for --model FILE
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let mut request = args.queues.measuring()?;
    let output = args.save.map(|path| Output::guard(&path, OutputKind::LearnedModel, &request)).transpose()?;
    ensure!(request.history.is_empty(), "learn takes no --history; give those files as the queue");
    if !request.learns() {
        ensure!(
            request.model.is_none() || request.policy.is_some(),
            "learn fits a new model, and takes none that has its points already; leave --model out"
        );
        request.model = Some(Arc::new(load_model(learned::NAME)?));
    }
    let loader = QueueLoader::new(request)?;
    let (card, warnings) = loader.learn(console::read(&loader)?, &mut console::learning())?;
    console::warn_of_each(warnings.iter().chain(&ungrouped_warning(&card)));
    let learned = card.learned.as_ref().ok_or_eyre("the model was not fitted")?;
    let saved = output.filter(|_| !learned.terms.is_empty());
    if let Some(output) = &saved {
        output.write(card.text.as_bytes())?;
    }
    let report = if args.json { console::pretty(&as_json(learned, card.gate())) } else { as_text(learned) };
    console::print_before_answer(&report)?;
    if learned.terms.is_empty() {
        console::say("No field is left to learn from, so there is no model. Name one with --use FIELD.");
        return Ok(Answer::No);
    }
    console::say(&match saved {
        Some(output) => format!("Saved {0}. Measure it on a later export with --model {0}.", output.path().display()),
        None => "Nothing was saved; add --save model.toml.".to_owned(),
    });
    Ok(Answer::Done)
}
