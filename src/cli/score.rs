//! `cutline score`: each item's score and decision, in input order.

use cutline_app::report::records::{ItemForm, ItemList};
use cutline_app::report::{json, text};
use cutline_core::queue::Role;
use cutline_engine::dataset::{Evaluation, Mode, Request};
use cutline_engine::explain::reasons::Extent;
use cutline_score::screening;
use eyre::Result;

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
    /// With --id: show every part of the score, and not only the three that count most
    #[arg(long, requires = "id")]
    all: bool,
    /// List the final papers of a screening run, each with the reason for its place
    #[arg(long, conflicts_with = "id")]
    select: bool,
    #[command(flatten)]
    queues: Queues,
}

impl Args {
    fn form(&self) -> ItemForm {
        match self.id {
            _ if self.ris => ItemForm::Ris,
            _ if self.json => ItemForm::Json,
            Some(_) => ItemForm::InFull(if self.all { Extent::Whole } else { Extent::Folded }),
            None => ItemForm::Line,
        }
    }
}

pub fn run(args: Args) -> Result<Answer> {
    let form = args.form();
    let evaluation = console::load(Request { mode: Mode::List, ..args.queues.request()? })?;
    if args.select {
        return print_selection(&evaluation, args.json);
    }
    let list = ItemList::new(&evaluation, form, args.id.as_deref())?;
    if form == ItemForm::Line {
        console::print(&format!("{}\n", text::ITEM_HEADER))?;
    }
    let mut progress = console::ProgressMeter::start();
    list.write(&mut |text, share| {
        progress.show_beside_output(Some(share), || "explaining".to_owned());
        console::print(text)
    })?;
    Ok(Answer::Done)
}

/// Prints the final papers of a screening run, best first.
fn print_selection(evaluation: &Evaluation, as_json: bool) -> Result<Answer> {
    let queue = &evaluation.queue;
    let picks = screening::select(evaluation.model.as_ref(), queue)?;
    let mut rows = vec![text::cells(&["", "overall", "reason", "id", "title"])];
    let mut lines = Vec::new();
    for (&screening::Pick { row, reason }, rank) in picks.iter().zip(1..) {
        let record = queue.record(row)?;
        let mut item = json::item(evaluation, row, &record);
        item.extra.insert("rank".to_owned(), rank.into());
        item.extra.insert("selection_reason".to_owned(), reason.name().into());
        item.push_line(&mut lines);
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
    console::print(&if as_json { lines } else { text::table(">><<<", &rows).into_bytes() })?;
    Ok(Answer::Done)
}
