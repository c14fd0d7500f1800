//! `cutline score`: each item's score and decision, in input order.

use cutline_app::report::records::ris;
use cutline_app::report::{json, text};
use cutline_core::queue::{Marks, Record, Role};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::inert;
use cutline_score::{Body, screening};
use eyre::{Result, ensure};

use super::options::Queues;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline score alerts.csv --json
  cutline score alerts.csv --id A-1042
  cutline score screening-run/ --select")]
pub struct Args {
    /// Print a line of JSON for each item
    #[arg(long)]
    json: bool,
    /// Print the items as RIS, for a reference manager, with decisions and labels in their notes
    #[arg(long, conflicts_with_all = ["json", "id", "select"])]
    ris: bool,
    /// Explain the item with this id
    #[arg(long)]
    id: Option<String>,
    /// List the final papers of a screening run, each with the reason for its place
    #[arg(long, conflicts_with = "id")]
    select: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let evaluation = console::load(args.queues.request()?)?;
    if args.select {
        return print_selection(&evaluation, args.json);
    }
    let show = |row: usize, record: &Record| match &args.id {
        Some(id) if evaluation.queue.id_of(record) != id.trim() => String::new(),
        _ if args.ris => ris::paper(&evaluation, row, record),
        _ if args.json => json::item(&evaluation, row, record).line(),
        Some(_) => text::item_in_full(&evaluation, row, record) + &details(&evaluation, row, record),
        None => text::item_line(&evaluation, row, record) + "\n",
    };
    if !args.json && !args.ris && args.id.is_none() {
        console::print(&format!("{}\n", text::ITEM_HEADER))?;
    }
    let mut shown = false;
    let mut done = 0;
    let mut progress = console::ProgressMeter::start();
    evaluation.queue.convert_records(0..evaluation.queue.len(), show, |texts| {
        done += texts.len();
        progress.show_beside_output(Some(done as f64 / evaluation.queue.len() as f64), || "explaining".to_owned());
        let text = texts.concat();
        shown |= !text.is_empty();
        console::print(&text)
    })?;
    ensure!(shown || args.id.is_none(), "no item has the id '{}'", args.id.unwrap_or_default());
    Ok(Answer::Done)
}

/// What the model features in the detail view.
fn details(evaluation: &Evaluation, row: usize, record: &Record) -> String {
    let model = evaluation.model.iter().filter(|_| !evaluation.queue.marks[row].has(Marks::EXCLUDED));
    let sections = model.flat_map(|model| model.scorer.sections(&model.card, &evaluation.queue, row, record));
    let sections = sections.map(|section| {
        let body = match section.body {
            Body::Facts(facts) => {
                text::table("<<", &facts.into_iter().map(|(name, value)| vec![name, value]).collect::<Vec<_>>())
            }
            Body::Text(words, _) => textwrap::indent(&textwrap::fill(&inert(&words), 98), "  ") + "\n",
        };
        format!("\n{}\n{body}", inert(&section.title))
    });
    sections.collect()
}

fn print_selection(evaluation: &Evaluation, as_json: bool) -> Result<Answer> {
    let queue = &evaluation.queue;
    let picks = screening::select(evaluation.model.as_ref(), queue)?;
    let mut rows = vec![["", "overall", "reason", "id", "title"].map(String::from).to_vec()];
    let mut lines = String::new();
    for (&screening::Pick { row, reason }, rank) in picks.iter().zip(1..) {
        let record = queue.record(row)?;
        let mut item = json::item(evaluation, row, &record);
        item.extra.extend([("rank".to_owned(), rank.into()), ("selection_reason".to_owned(), reason.name().into())]);
        lines += &item.line();
        let title = queue.role_text(&record, Role::Title).unwrap_or_default();
        rows.push(vec![
            format!("{rank}"),
            item.extra.get("overall").unwrap_or_default().to_string(),
            reason.name().to_owned(),
            queue.id_of(&record),
            title,
        ]);
    }
    if picks.is_empty() {
        console::say("No reranked paper qualifies for the list.");
        return Ok(Answer::No);
    }
    console::print(&if as_json { lines } else { text::table(">><<<", &rows) })?;
    Ok(Answer::Done)
}
