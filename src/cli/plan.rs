//! `cutline plan`: the fewest labels that can certify a setting.

use std::io;

use cutline_app::report::records::{self, Format, export};
use cutline_engine::apply::next_policy::Reach;
use cutline_engine::apply::plan::{self, Proposal};
use cutline_engine::dataset::{Output, OutputKind};
use cutline_engine::explain::format::counted;
use cutline_engine::explain::labelling;
use eyre::Result;

use super::options::Queues;
use super::{Answer, console, tune};

#[derive(clap::Args)]
#[command(
    after_help = "The items to label go to standard output, without the triager's verdict. Run it again to list those
that are left, or to go on after a real one. It exits 1 when no labels on closures could certify the setting.
For a policy that was tuned on a live policy's labels and has not run yet, it draws what a looser bar needs.

Examples:
  cutline plan alerts.csv --bar 0.9 --csv > to-label.csv
  cutline eval alerts.csv --bar 0.9 --join labelled.csv --check"
)]
pub struct Args {
    /// Print CSV that is safe to open in a spreadsheet, in place of JSON Lines
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let policy = args.queues.options.policy_that_sets_the_bar().cloned();
    let request = args.queues.measuring()?;
    let store = request.needed_store_path()?;
    Output::guard(&store, OutputKind::Store, &request)?;
    let evaluation = console::load(request)?;
    let reach = if policy.is_some() && !evaluation.request.learns() { Reach::of(&evaluation)? } else { None };
    let proposal = reach.as_ref().map_or_else(|| plan::propose(&evaluation), |reach| Ok(reach.proposal()))?;
    let planned = reach.as_ref().map_or(&evaluation, |reach| &reach.evaluation);
    let (number, rows) = match proposal {
        Proposal::Needless(words) => {
            console::say(&format!("No plan is needed. {words}"));
            return Ok(Answer::Done);
        }
        Proposal::Hopeless(why) => {
            console::say(&why);
            return Ok(Answer::No);
        }
        Proposal::Unfinished { number, rows } => {
            console::say(&format!("Plan {number} has {} left to label.", counted(rows.len() as u64, "item")));
            (number, rows)
        }
        Proposal::New(plan) => {
            let words =
                if reach.is_some() { labelling::within_reach(plan.labels, plan.closures()) } else { plan.in_words() };
            let (number, rows) = plan.record(planned)?;
            console::say(&format!("Plan {number} is in {}. {words}", store.display()));
            console::say(
                "Label them all in the dashboard, or bring the labels with --join or `cutline audit --labels`.",
            );
            (number, rows)
        }
    };
    if let Some(policy) = policy.filter(|_| reach.is_some()) {
        let arguments = tune::arguments(&evaluation.request, &policy);
        console::say(&format!("Then choose the bar:\n  cutline tune {arguments} --save {}", policy.display()));
    }
    let format = if args.csv { Format::Csv } else { Format::JsonLines };
    records::write(io::stdout().lock(), format, &["id"], |put| export::to_label(planned, number, &rows, put))?;
    Ok(Answer::Done)
}
