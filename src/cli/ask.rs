//! `cutline ask`: gets verdicts, or screening scores, from the user's own triager.

use cutline_connect::triager::rubric::{self, Rubric};
use cutline_connect::triager::{AskResult, CONFIDENCE_KIND, Outgoing, RunEvent, Tokens, TriagerRun};
use cutline_engine::dataset::{Evaluation, QueueLoader, Request};
use cutline_engine::explain::format::{count, counted};
use cutline_engine::store::Store;
use cutline_read::system::signals::interruption;
use eyre::Result;

use super::options::Queues;
use super::triager::{Questions, TriagerArgs, warn_of_gaps};
use super::{Answer, console};

#[derive(clap::Args)]
#[command(
    after_help = "CMD gets a batch of items as JSON Lines on standard input, and the rubric's path in $CUTLINE_RUBRIC. \
It prints a line for each item with id, verdict, confidence and reason.

Examples:
  cutline ask alerts.csv --endpoint http://localhost:8080/v1 --llm local > asked.jsonl
  cutline ask alerts.csv --with ./triage.py > asked.jsonl
  cutline ask alerts.csv --ignore user --dry-run"
)]
#[command(mut_arg("with", |with| with.required_unless_present_any(["endpoint", "dry_run"])))]
pub struct Args {
    #[command(flatten)]
    triager: TriagerArgs,
    /// Print a built-in rubric
    #[arg(long, value_name = "NAME", exclusive = true, value_parser = rubric::BUILT_IN.map(|(name, _)| name))]
    print_rubric: Option<String>,
    /// Print exactly what would be sent, and ask nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    if let Some(name) = &args.print_rubric {
        console::print(&Rubric::named(name)?.text)?;
        return Ok(Answer::Done);
    }
    let evaluation = load(args.queues.request()?)?;
    let questions = args.triager.questions(&evaluation, |text| console::warn(text))?;
    let Questions { run, outgoing, .. } = &questions;
    console::say(&outgoing.disclosed.in_words());
    if args.dry_run {
        return print_requests(run, outgoing, &evaluation.request);
    }
    let outcomes = watch(run, outgoing, open_store(&evaluation.request)?)?;
    tell_of_confidences(&outcomes);
    let answers = questions.answered(outcomes);
    warn_of_gaps(outgoing, &answers);
    answers.write_queue(&evaluation, &mut console::print)?;
    Ok(Answer::Done)
}

/// Prints what `--dry-run` would have sent.
fn print_requests(run: &TriagerRun, outgoing: &Outgoing, request: &Request) -> Result<Answer> {
    let requests = run.requests(&outgoing.items, request.existing_store()?.as_ref())?;
    for line in &requests {
        console::print(line)?;
    }
    console::say(&format!("Nothing was sent. Without --dry-run, {} would be.", counted(requests.len() as u64, "item")));
    let answered = (outgoing.items.len() - requests.len()) as u64;
    if answered > 0 {
        console::say(&format!(
            "The store has {} from an earlier run; --fresh asks again.",
            counted(answered, "answer")
        ));
    }
    Ok(Answer::Done)
}

/// Runs the triager with a progress bar, and says what the run cost even when it fails.
fn watch(run: &TriagerRun, outgoing: &Outgoing, store: Option<Store>) -> Result<Vec<AskResult>> {
    let mut progress = console::ProgressMeter::start();
    let mut used = Tokens::default();
    let outcomes = run.run(&outgoing.items, store, &*interruption()?, &mut |event| match event {
        RunEvent::Reused(answers) => {
            console::say(&format!("Using {} from an earlier run; --fresh asks again.", counted(answers, "answer")));
        }
        RunEvent::Asked { done, of, tokens } => {
            used = tokens;
            let cost = if used.sent > 0 { format!(", {}", counted(used.total(), "token")) } else { String::new() };
            progress.show(Some(done as f64 / of as f64), || format!("{} of {} asked{cost}", count(done), count(of)));
        }
    });
    drop(progress);
    if used.total() > 0 {
        let sent = count(used.sent);
        let received = count(used.received);
        console::say(&format!("Used {}: {sent} sent and {received} received.", counted(used.total(), "token")));
    }
    outcomes
}

fn confidences_of_kind(outcomes: &[AskResult], kind: &str) -> u64 {
    outcomes.iter().flatten().filter(|answer| answer[CONFIDENCE_KIND] == kind).count() as u64
}

/// Says where the confidences came from, since computed and stated confidences need different bars.
fn tell_of_confidences(outcomes: &[AskResult]) {
    match (confidences_of_kind(outcomes, "logprob"), confidences_of_kind(outcomes, "stated")) {
        (0, 0) => {}
        (_, 0) => console::say("Each confidence is the verdict's probability, from the endpoint's log-probabilities."),
        (0, _) => console::say("Each confidence is the model's own statement, since no log-probabilities came."),
        (computed, stated) => console::warn(format!(
            "{} from log-probabilities and {} stated by the model, so one bar will not suit both. {CONFIDENCE_KIND} \
             tells them apart; --param logprobs=null makes all of them stated.",
            counted(computed, "confidence"),
            count(stated)
        )),
    }
}

/// Prints only the warnings about reading the queue. The lack of a verdict is the reason for asking, and no fault.
fn load(request: Request) -> Result<Evaluation> {
    let loader = QueueLoader::new(request)?;
    let loaded = console::read(&loader)?;
    console::warn_of_each(&loaded.warnings);
    loader.assemble(loaded)
}

/// A store that cannot be made stops the run only when the user named that store.
fn open_store(request: &Request) -> Result<Option<Store>> {
    match request.create_store() {
        Err(error) if request.store.is_none() => {
            console::warn(format!("Answers are not kept, so this run cannot be resumed: {error}"));
            Ok(None)
        }
        store => store.map(Some),
    }
}
