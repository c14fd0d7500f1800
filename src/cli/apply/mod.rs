//! `cutline apply`: runs a policy for real.

mod printing;
mod stream;

use std::path::PathBuf;

use cutline_app::report::json;
use cutline_app::report::records::trail;
use cutline_core::parallel;
use cutline_core::policy::Obstacle;
use cutline_core::queue::Cell;
use cutline_engine::apply::{Applied, Applier, Ending};
use cutline_engine::dataset::{Evaluation, Output, OutputKind, Request};
use cutline_engine::explain::{live, reports};

use cutline_read::Input;
use eyre::{Result, WrapErr, ensure};

use self::printing::say_the_rule;
pub use self::printing::{TOLD_BY_THE_RUN, print};
use self::stream::StreamOptions;
use super::options::Queues;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Closures go to the store. Escalated items go to standard output as JSON Lines.
While the store is stopped, every item is escalated and the exit status is 1.

Examples:
  cutline apply alerts.csv --policy policy.toml > escalated.jsonl
  cutline apply alerts.jsonl --policy policy.toml --follow | notify-on-call
  export-alerts | cutline apply - --policy policy.toml --store live.cutline")]
#[command(mut_args = |arg: clap::Arg| if arg.get_help_heading() == Some("Choosing rows") { arg.hide(true) } else { arg })]
pub struct Args {
    /// Keep reading the file as it grows, through rotation, until interrupted
    #[arg(long)]
    follow: bool,
    /// Write eval's JSON for this run, with its counts
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    queues: Queues,
}

/// The option that `apply` and `run` share.
#[derive(clap::Args)]
pub struct Sampling {
    /// The share of closures to mark for a person to check [default: the policy's, or 5%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub sample: Option<f64>,
}

fn share(text: &str) -> Result<f64, String> {
    let share = Cell::Text(text).number().value().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "write a share from 0 to 1, such as 5% or 0.05".to_owned())
}

pub fn run(args: Args) -> Result<Answer> {
    let mut request = args.queues.request()?;
    request.selection.refuse_in_apply()?;
    refuse_closed_output()?;
    // A store or a summary that may not be written is refused now, rather than once items have been closed.
    if let Some(store) = request.store_path() {
        Output::guard(&store, OutputKind::Store, &request).wrap_err("--store")?;
    }
    let summary = args.summary.map(|path| Output::guard(&path, OutputKind::Summary, &request));
    let summary = summary.transpose().wrap_err("--summary")?;
    request.join_shared_store()?;
    let is_stream = args.follow || matches!(request.inputs.as_slice(), [input] if is_pipe(input));
    let (ending, evaluation) = if is_stream {
        let options = StreamOptions { follow: args.follow, share: args.sampling.sample, whole: summary.is_some() };
        stream::apply(request, &options)?
    } else {
        let (ending, evaluation) = apply_to_files(request, args.sampling.sample)?;
        (ending, Some(evaluation))
    };
    let answer = conclude(&ending, &trail::ending(&ending));
    if let Some((output, evaluation)) = summary.zip(evaluation) {
        write_summary(&output, &evaluation, ending.applied)?;
    }
    Ok(answer)
}

pub fn refuse_closed_output() -> Result<()> {
    ensure!(
        !cutline_read::system::os::was_output_closed(),
        "standard output is closed, so escalations would reach nobody; send it to a file or a program"
    );
    Ok(())
}

/// Says how a run came out, with `counts` as its one line. The answer is no when a stop kept its items open.
pub fn conclude(ending: &Ending, counts: &str) -> Answer {
    console::warn_of_each(&ending.warnings);
    console::say(counts);
    if let Some(stop) = &ending.health.stop {
        console::say(&live::stopped(stop));
    }
    if ending.was_stopped { Answer::No } else { Answer::Done }
}

/// A path that does not exist counts as a file, so that reading it gives the usual message.
fn is_pipe(input: &Input) -> bool {
    !matches!(input, Input::Path(path) if path.is_file() || path.is_dir() || !path.exists())
}

/// Reads the whole queue before deciding any item. `share` of the closures are marked for a check.
fn apply_to_files(request: Request, share: Option<f64>) -> Result<(Ending, Evaluation)> {
    // This thread writes the store, and a further worker would take its core. Where the workers have been started, they stay.
    _ = parallel::start();
    let evaluation = console::load_without(request, &TOLD_BY_THE_RUN)?;
    let certificate = evaluation.certificate();
    if certificate.is_refuted() || certificate.obstacle() == Some(&Obstacle::TooManyMisses) {
        console::warn(reports::against_own_labels(&evaluation, &certificate));
    }
    let mut applier = Applier::open(&evaluation.request, share)?;
    say_the_rule(&evaluation);
    let mut progress = console::ProgressMeter::start();
    let mut printed = 0;
    let expected = evaluation.figures().counts.escalated().max(1) as f64;
    applier.apply_whole(&evaluation, &mut |escalated| {
        printed += escalated.len();
        progress.show_beside_output(Some(printed as f64 / expected), || "applying".to_owned());
        print(escalated)
    })?;
    Ok((applier.finish()?, evaluation))
}

fn write_summary(output: &Output, evaluation: &Evaluation, applied: Applied) -> Result<()> {
    // The verdict rests on the store too, as that of `eval` does.
    let mut summary = json::evaluation(&evaluation.clone().measured()?, &[], true);
    summary["applied"] = serde_json::to_value(applied)?;
    output.write(console::pretty(&summary).as_bytes())
}
