//! `cutline score`: each item's score and decision, in input order.

use cutline_app::report::records::{ris, trail};
use cutline_app::report::{json, text};
use cutline_core::queue::{Record, Role};
use cutline_engine::dataset::context::Precedents;
use cutline_engine::dataset::{Evaluation, Mode, Request};
use cutline_engine::explain::reasons::Extent;
use cutline_score::screening;
use eyre::{Report, Result, ensure};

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

/// What is printed for each item.
struct Form {
    json: bool,
    ris: bool,
    /// Only the item with this id is printed, and in full.
    id: Option<String>,
    extent: Extent,
    /// `None` unless JSON is printed and the store has reviews.
    precedents: Option<Precedents>,
}

/// What is printed for a run of items.
#[derive(Default)]
struct Printout {
    bytes: Vec<u8>,
    items: usize,
    error: Option<Report>,
}

impl Form {
    fn add(&self, printout: &mut Printout, evaluation: &Evaluation, row: usize, record: &Record) {
        printout.items += 1;
        let text = match &self.id {
            Some(id) if evaluation.queue.id_of(record) != id.trim() => return,
            _ if self.ris => ris::paper(evaluation, row, record),
            _ if self.json => return self.add_json(printout, evaluation, row, record),
            Some(_) => text::item_in_full(evaluation, row, record, self.extent),
            None => text::item_line(evaluation, row, record) + "\n",
        };
        printout.bytes.extend_from_slice(text.as_bytes());
    }

    fn add_json(&self, printout: &mut Printout, evaluation: &Evaluation, row: usize, record: &Record) {
        let mut item = json::item(evaluation, row, record);
        let past = self.precedents.as_ref().map(|precedents| precedents.past_of(&evaluation.queue, row, record));
        match past.transpose() {
            Ok(past) => item.precedent = Some(past.as_ref().map(trail::precedent).unwrap_or_default()),
            Err(error) => printout.error = Some(error),
        }
        item.push_line(&mut printout.bytes);
    }
}

pub fn run(args: Args) -> Result<Answer> {
    let evaluation = console::load(Request { mode: Mode::List, ..args.queues.request()? })?;
    if args.select {
        return print_selection(&evaluation, args.json);
    }
    let extent = if args.all { Extent::Whole } else { Extent::Folded };
    let items = if args.id.is_some() { 1 } else { evaluation.queue.len() };
    let precedents = if args.json { Precedents::open(&evaluation.request, items)? } else { None };
    let form = Form { json: args.json, ris: args.ris, id: args.id, extent, precedents };
    if !form.json && !form.ris && form.id.is_none() {
        console::print(&format!("{}\n", text::ITEM_HEADER))?;
    }
    let mut shown = false;
    let mut done = 0;
    let mut progress = console::ProgressMeter::start();
    let rows: Box<dyn Iterator<Item = usize>> = match &form.id {
        Some(id) => Box::new(evaluation.queue.rows_that_may_have(id.trim())?.into_iter()),
        None => Box::new(0..evaluation.queue.len()),
    };
    evaluation.queue.gather_records(
        rows,
        |printout, row, record| form.add(printout, &evaluation, row, record),
        |Printout { bytes, items, error }| {
            done += items;
            progress.show_beside_output(Some(done as f64 / evaluation.queue.len() as f64), || "explaining".to_owned());
            shown |= !bytes.is_empty();
            error.map_or_else(|| console::print(&bytes), Err)
        },
    )?;
    ensure!(shown || form.id.is_none(), "no item has the id '{}'", form.id.unwrap_or_default());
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
