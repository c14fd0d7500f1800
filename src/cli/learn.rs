//! `cutline learn`: fits a model to every label of a queue.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_app::report::text;
use cutline_engine::dataset::learning::ungrouped_warning;
use cutline_engine::dataset::{Output, OutputKind, QueueLoader, load_model};
use cutline_engine::explain::format::count;
use cutline_score::learned::{self, Learned, Term};
use eyre::{OptionExt, Result, ensure};
use serde_json::json;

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
    warnings.iter().chain(&ungrouped_warning(&card)).for_each(console::warn);
    let learned = card.learned.as_ref().ok_or_eyre("the model was not fitted")?;
    let saved = output.filter(|_| !learned.terms.is_empty());
    saved.iter().try_for_each(|output| output.write(card.text.as_bytes()))?;
    console::print_before_answer(&if args.json { as_json(learned, card.gate()) } else { as_text(learned) })?;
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

fn as_json(learned: &Learned, gate: f64) -> String {
    let term = |term: &Term| json!({"kind": term.kind.name(), "fields": term.fields, "worth": term.worth, "required": term.required, "values": term.points.listed().len()});
    let terms: Vec<_> = learned.terms.iter().map(term).collect();
    let Learned { real, benign, start, left_out, .. } = learned;
    format!(
        "{:#}\n",
        json!({"real": real, "benign": benign, "start": start, "gate": gate, "terms": terms, "left_out": left_out})
    )
}

fn as_text(learned: &Learned) -> String {
    let row = |term: &Term| {
        let kind = format!("{}{}", term.kind.name(), if term.required { ", required" } else { "" });
        [term.name(), kind, format!("{:.1}", term.worth)].into_iter().chain(term.extremes()).collect::<Vec<_>>()
    };
    let header = ["term", "kind", "worth", "most points", "fewest points"].map(String::from).to_vec();
    let rows: Vec<_> = [header].into_iter().chain(learned.terms.iter().map(row)).collect();
    let reasons = learned.left_out_by_reason();
    let reasons =
        reasons.iter().map(|(why, fields)| text::paragraph("Left out", &format!("{}: {why}.", fields.join(", "))));
    format!(
        "Learned from {} real and {} benign items. A score starts at {:.1}, and every 3 points double the odds.\n\n{}\n{}",
        count(learned.real),
        count(learned.benign),
        learned.start,
        text::table("<<><<", &rows),
        reasons.collect::<String>()
    )
}
