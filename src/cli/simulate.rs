//! `cutline simulate`: how soon reading likeliest first would have found the real items of a labelled queue.

use cutline_app::report::simulation;
use cutline_engine::dataset::backlog::Simulation;
use cutline_engine::dataset::hindsight::Suspect;
use cutline_engine::explain::format::counted;
use eyre::Result;

use super::options::Queues;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline simulate papers.csv --start p17,p204
  cutline simulate findings.csv --words 'sql injection' --max-miss 10% --json")]
pub struct Args {
    /// Print JSON, with every id in the order read
    #[arg(long)]
    json: bool,
    /// Items that are read first, such as one known to be real and one benign
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    start: Vec<String>,
    /// Words to order by until there is a real and a benign label [default: the score, else at random]
    #[arg(long, value_name = "TEXT")]
    words: Option<String>,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let evaluation = console::load_backlog(args.queues.measuring()?)?;
    let words = args.words.unwrap_or_default();
    let mut progress = console::ProgressMeter::start();
    let replayed = Simulation::run(&evaluation, &args.start, &words, evaluation.goals.max_miss, &mut move |share| {
        progress.show(Some(share), || "replaying".to_owned())
    })?;
    let left_out = evaluation.queue.len() - replayed.order.len();
    if left_out > 0 {
        let rows = counted(left_out as u64, "row");
        console::warn(format!("The replay leaves out {rows}: unlabelled, excluded or repeated."));
    }
    for Suspect { field, why, tags } in &replayed.hindsight {
        let part = if tags.is_empty() { String::new() } else { format!("'{}' in ", tags.join("', '")) };
        console::warn(format!(
            "The replay leaves out {part}{field} as filled in after triage: {why}. If an unread item has it, add it \
             with --use +{field}."
        ));
    }
    let report = if args.json { console::pretty(&simulation::json(&replayed)) } else { simulation::text(&replayed) };
    console::print(&report)?;
    Ok(Answer::Done)
}
