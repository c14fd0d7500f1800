//! `cutline suggest`: the conditions that would clear the most at the least risk.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_app::report::text;
use cutline_core::queue::WarningKind;
use cutline_engine::dataset::suggestions::{Suggestion, Suggestions, suggest};
use cutline_engine::dataset::{Evaluation, Output, PolicyFile};
use cutline_engine::explain::exceptions;
use cutline_engine::explain::format::{bound, count};
use eyre::Result;
use jiff::Timestamp;
use serde_json::json;

use super::options::Queues;
use super::{Answer, console, saving};

const COLUMNS: &str = "\"adds\" counts the benign items that no line above closes. \"real at most\" is a 95% bound for that \
    line alone, and flatters it, since the line was picked from many.";

#[derive(clap::Args)]
#[command(
    after_help = "It searches the rows that you choose, or else the earlier two thirds. It exits 1 when it finds nothing.

Examples:
  cutline suggest alerts.csv --save policy.toml
  cutline eval alerts.csv --policy policy.toml --check"
)]
pub struct Args {
    /// How many to find at most
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=500))]
    limit: u16,
    /// Write a policy file that has them all as exceptions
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
    let output = saving::policy_output(args.save.as_deref(), &mut request)?;
    // Suggestions need no score, and take --use and --ignore.
    let evaluation = console::load_without(request, &[WarningKind::NothingToCut, WarningKind::UnusedOption])?;
    let found = suggest(&evaluation, args.limit.into())?;
    console::print_before_answer(&if args.json { as_json(&found) } else { as_text(&found) })?;
    match output {
        _ if found.list.is_empty() => console::say(
            "No value of one or two fields is both frequent and hardly ever real among the items that stay open.",
        ),
        Some(_) if found.seen.is_empty() => console::say(
            "Nothing was saved, since no label says that these are benign. Review some, or name one with --close-when.",
        ),
        Some(output) => return save(evaluation, found, &output).map(|()| Answer::Done),
        None => return Ok(Answer::Done),
    }
    Ok(Answer::No)
}

fn save(mut evaluation: Evaluation, found: Suggestions, output: &Output) -> Result<()> {
    let path = output.path();
    let mut list = Vec::clone(&evaluation.exceptions.list);
    found.list.into_iter().for_each(|suggestion| suggestion.exception.add_to(&mut list));
    evaluation.analysis.reindex(Arc::new(list), evaluation.setting.bar)?;
    PolicyFile::signed(&evaluation, path, evaluation.request.now.unwrap_or_else(Timestamp::now))?.write(output)?;
    console::say(&format!("Saved {0}. Check it with `cutline eval QUEUE --policy {0} --check`.", path.display()));
    Ok(())
}

fn as_json(found: &Suggestions) -> String {
    let one = |Suggestion { exception, evidence }: &Suggestion| {
        let [real, benign, unlabelled] = evidence.items;
        json!({
            "when": exception.when,
            "items": real + benign + unlabelled,
            "real": real,
            "benign": benign,
            "unlabelled": unlabelled,
            "adds": evidence.added,
            "days": evidence.days,
            "most_real_share": (real + benign > 0).then(|| evidence.most_real_share()),
        })
    };
    let list: Vec<_> = found.list.iter().map(one).collect();
    let last_day = found.seen.last_day().map(|day| day.to_string());
    format!("{:#}\n", json!({"rows": found.rows, "seen_until": last_day, "suggestions": list}))
}

fn as_text(found: &Suggestions) -> String {
    if found.list.is_empty() {
        return String::new();
    }
    let is_labelled = !found.seen.is_empty();
    let row = |Suggestion { exception, evidence }: &Suggestion| {
        let when = exception.when.text().to_owned();
        let grounds = exceptions::evidence(evidence);
        if is_labelled {
            vec![count(evidence.added), grounds, bound(evidence.most_real_share()), when]
        } else {
            vec![grounds, when]
        }
    };
    let header = is_labelled.then(|| ["adds", "evidence", "real at most", "close when"].map(String::from).to_vec());
    let rows: Vec<_> = header.into_iter().chain(found.list.iter().map(row)).collect();
    let note = if is_labelled { format!("\n{}", text::paragraph("Note", COLUMNS)) } else { String::new() };
    format!("{}\n\n{}{note}", exceptions::basis(found), text::table(if is_labelled { ">>><" } else { "><" }, &rows))
}
