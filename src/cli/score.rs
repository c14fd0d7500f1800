//! `cutline score`: each item's score and decision, in input order.

use color_eyre::eyre::{Result, ensure};

use super::options::Queues;
use super::{Answer, console};
use crate::queue::Record;
use crate::report::{json, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline score alerts.csv --json
  cutline score alerts.csv --id A-1042")]
pub struct Args {
    /// Print a line of JSON for each item
    #[arg(long)]
    json: bool,
    /// Explain the item with this id
    #[arg(long)]
    id: Option<String>,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let workspace = console::load(args.queues.request()?)?;
    let show = |row: usize, record: Record| match &args.id {
        Some(id) if workspace.queue.id_of(&record) != id.trim() => String::new(),
        _ if args.json => format!("{}\n", json::item(&workspace, row, &record)),
        Some(_) => text::item_in_full(&workspace, row, &record),
        None => text::item_line(&workspace, row, &record) + "\n",
    };
    if !args.json && args.id.is_none() {
        console::print(&format!("{}\n", text::ITEM_HEADER))?;
    }
    let mut shown = false;
    workspace.queue.convert_records(0..workspace.queue.len(), show, |texts| {
        let text = texts.concat();
        shown |= !text.is_empty();
        console::print(&text)
    })?;
    ensure!(shown || args.id.is_none(), "no item has the id '{}'", args.id.unwrap_or_default());
    Ok(Answer::Done)
}
