//! `cutline preset`: the mappings for alert tools.

use cutline_app::report::text;
use cutline_read::presets;
use eyre::Result;

use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline preset list
  cutline preset show wazuh > mine.toml
  cutline inspect alerts.json --preset mine.toml")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the built-in presets
    List,
    /// Print a preset as TOML, which --preset FILE takes
    Show { name: String },
}

pub fn run(args: Args) -> Result<Answer> {
    let output = match args.action {
        Action::List => table()?,
        Action::Show { name } => presets::text(&name)?.1,
    };
    console::print(&output)?;
    Ok(Answer::Done)
}

fn table() -> Result<String> {
    let mut rows = Vec::new();
    for (name, _) in presets::BUILT_IN.iter() {
        rows.push(vec![name.to_string(), presets::load(name)?.about.unwrap_or_default()]);
    }
    Ok(text::table("<<", &rows))
}
