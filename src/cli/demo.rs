//! `cutline demo`: the dashboard on a synthetic queue.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use cutline_app::demo::{self, DemoRequest};
use cutline_core::queue::Role;
use cutline_read::system::Temporary;
use eyre::{OptionExt, Result};

use super::dashboard::Look;
use super::options::Options;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline demo
  cutline demo memory --model placement
  cutline demo --write alerts.csv --rows 100000
  cutline demo live --store demo.cutline --write synthetic.csv")]
pub struct Args {
    #[arg(default_value = "alerts", value_parser = PossibleValuesParser::new(demo::ALL.map(|demo| PossibleValue::new(demo.name).help(demo.about))))]
    name: String,
    /// Save the queue as JSON Lines, or as CSV when the name ends in .csv
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// How many items to make
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// Another seed gives another queue of the same kind
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<Answer> {
    let demo = demo::ALL.into_iter().find(|demo| demo.name == args.name).ok_or_eyre("there is no such demo")?;
    let request = args.options.over((demo.request)()?)?;
    let model = request.model.as_ref().map(|card| card.name.as_str());
    let order = DemoRequest { rows: args.rows.unwrap_or(demo.rows), seed: args.seed, model };
    if let Some(path) = args.write {
        demo.save(&order, &path, &request)?;
        if let Some(store) = request.store.as_ref().filter(|_| demo.makes_a_store()) {
            demo.stage(&order, Temporary::folder()?.path(), request.clone())?;
            console::say(&format!("Wrote the synthetic store {}.", store.display()));
        }
        let group = request.read_options.mapping.fields.get(&Role::Group).and_then(|field| field.names().first());
        let hint = group
            .map(|field| format!(" Add --map group={field} to count incidents as the demo does."))
            .unwrap_or_default();
        console::say(&format!("Wrote {} synthetic items to {}.{hint}", order.rows, path.display()));
        return Ok(Answer::Done);
    }
    // The store lands beside the file, so reviews made in a demo go when it ends.
    let folder = Temporary::folder()?;
    let tour = demo.tour_queues(folder.path());
    args.look.open_demo(demo.stage(&order, folder.path(), request.clone())?, tour)
}
