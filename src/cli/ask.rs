//! `cutline ask`: gets verdicts, or screening scores, from the user's own triager.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use cutline_connect::triager::rubric::{self, Rubric};
use cutline_connect::triager::{
    AnswerKind, AskResult, CONFIDENCE_KIND, Disclosure, Endpoint, EndpointOptions, Outgoing, RunEvent, Tokens,
    TriagerClient, TriagerCommand, TriagerRun,
};
use cutline_core::queue::Marks;
use cutline_engine::dataset::{Evaluation, QueueLoader, Request};
use cutline_engine::explain::format::{count, counted};
use cutline_engine::store::Store;
use cutline_read::system::signals::interruption;
use eyre::Result;
use jiff::SignedDuration;
use serde_json::Value;

use super::options::Queues;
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
pub struct Args {
    /// The triager, as a shell command
    #[arg(long, value_name = "CMD", required_unless_present_any = ["endpoint", "dry_run"], conflicts_with = "endpoint")]
    with: Option<String>,
    /// The triager, as an OpenAI-compatible chat endpoint, such as http://localhost:8080/v1
    #[arg(long, value_name = "URL", requires = "llm")]
    endpoint: Option<String>,
    /// The endpoint's name for the language model
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    llm: Option<String>,
    /// The environment variable that holds the endpoint's key
    #[arg(long, value_name = "VAR", requires = "endpoint")]
    key_env: Option<String>,
    /// Certificates of a private authority that signed the endpoint's, as PEM
    #[arg(long, value_name = "FILE", requires = "endpoint", help_heading = "Calling")]
    ca_file: Option<PathBuf>,
    /// Set a field of each request, such as seed=7 or reasoning_effort=low; null leaves one out
    #[arg(long, value_name = "NAME=VALUE", requires = "endpoint", help_heading = "Calling", value_parser = parameter)]
    param: Vec<(String, Value)>,
    /// A Markdown file, or a built-in rubric [default: alerts, or screening with that model]
    #[arg(long, value_name = "FILE|NAME")]
    rubric: Option<String>,
    /// Print a built-in rubric
    #[arg(long, value_name = "NAME", exclusive = true, value_parser = rubric::BUILT_IN.map(|(name, _)| name))]
    print_rubric: Option<String>,
    /// Send only these fields, and the id
    #[arg(long, value_name = "FIELD,FIELD", value_delimiter = ',')]
    send: Vec<String>,
    /// Send what looks like a secret too, such as to a model on this machine
    #[arg(hide_short_help = true, long)]
    send_secrets: bool,
    /// Print exactly what would be sent, and ask nothing
    #[arg(long)]
    dry_run: bool,
    /// Items in one call of the command
    #[arg(long, value_name = "N", default_value = "20", help_heading = "Calling", conflicts_with = "endpoint", value_parser = clap::value_parser!(u32).range(1..))]
    batch: u32,
    /// Calls at once
    #[arg(long, value_name = "N", default_value = "4", value_parser = clap::value_parser!(u32).range(1..=256))]
    jobs: u32,
    /// How long one call may take, in seconds or such as 5m
    #[arg(long, value_name = "SPAN", default_value = "5m", help_heading = "Calling", value_parser = span)]
    timeout: Duration,
    /// Ask again about items that this triager has answered before
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    queues: Queues,
}

/// Parses `--timeout`, in which a bare number is seconds.
fn span(text: &str) -> Result<Duration, String> {
    let seconds = match text.parse::<f64>() {
        Ok(seconds) => Some(seconds),
        Err(_) => text.parse::<SignedDuration>().ok().map(|span| span.as_secs_f64()),
    };
    let span = seconds.filter(|&seconds| seconds > 0.0).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    span.ok_or_else(|| "write a span such as 30, 90s or 5m".to_owned())
}

/// Parses `--param`. A value that is not JSON is taken as text.
fn parameter(text: &str) -> Result<(String, Value), String> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value)) {
        Some(("messages" | "stream", _)) => Err("cutline sets that field itself".to_owned()),
        Some((name, value)) if !name.is_empty() => {
            Ok((name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
        }
        _ => Err("write it as NAME=VALUE, such as seed=7".to_owned()),
    }
}

pub fn run(args: Args) -> Result<Answer> {
    if let Some(name) = &args.print_rubric {
        console::print(&Rubric::named(name)?.text)?;
        return Ok(Answer::Done);
    }
    let evaluation = load(args.queues.request()?)?;
    let kind = AnswerKind::of(&evaluation);
    let rubric = Rubric::named(args.rubric.as_deref().unwrap_or(kind.rubric()))?;
    let (triager, batch): (Box<dyn TriagerClient>, usize) = match args.endpoint.zip(args.llm) {
        Some((url, model)) => {
            let Args { key_env, ca_file, param: parameters, timeout, .. } = args;
            let options = EndpointOptions {
                url,
                model,
                key_env,
                ca_file,
                parameters,
                timeout,
                notify: |text| console::warn(text),
            };
            (Box::new(Endpoint::new(options, &rubric, kind)?), 1)
        }
        None => {
            let command = TriagerCommand::new(args.with.unwrap_or_default(), &rubric, kind, args.timeout)?;
            (Box::new(command), args.batch as usize)
        }
    };
    let disclosure = Disclosure::new(&evaluation, kind, &args.send, args.send_secrets)?;
    let outgoing = Outgoing::of(&evaluation, &disclosure, &*triager, kind)?;
    console::say(&outgoing.disclosed.in_words());
    let run = TriagerRun { triager, batch, jobs: args.jobs as usize, fresh: args.fresh };
    if args.dry_run {
        return print_requests(&run, &outgoing, &evaluation.request);
    }
    let outcomes = watch(&run, &outgoing, open_store(&evaluation.request)?)?;
    tell_of_confidences(&outcomes);
    let outcomes: BTreeMap<usize, AskResult> = outgoing.items.iter().map(|item| item.row).zip(outcomes).collect();
    warn_of_gaps(&outgoing, &outcomes);
    print_queue(&evaluation, kind, &outcomes)?;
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
    let outcomes = run.run(&outgoing.items, store, &*interruption()?, |event| match event {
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

/// Names the items that got no usable answer, with a warning for each cause.
fn warn_of_gaps(outgoing: &Outgoing, outcomes: &BTreeMap<usize, AskResult>) {
    const KINDS: usize = 10;
    let mut gaps: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for item in &outgoing.items {
        if let Some(Err(why)) = outcomes.get(&item.row) {
            gaps.entry(why).or_default().push(&item.id);
        }
    }
    for (why, ids) in gaps.iter().take(KINDS) {
        let items = counted(ids.len() as u64, "item");
        let first = ids[..ids.len().min(5)].join(", ");
        console::warn(format!("{items} escalated ({first}{}): {why}.", if ids.len() > 5 { ", …" } else { "" }));
    }
    let more: usize = gaps.values().skip(KINDS).map(Vec::len).sum();
    if more > 0 {
        console::warn(format!("{} escalated for other faults, each in its reason.", counted(more as u64, "more item")));
    }
}

/// Prints every item of the queue, with its answer or with the reason why it has none.
fn print_queue(evaluation: &Evaluation, kind: AnswerKind, outcomes: &BTreeMap<usize, AskResult>) -> Result<()> {
    let queue = &evaluation.queue;
    let names = kind.names_in(evaluation);
    queue.convert_records(
        0..queue.len(),
        |row, record| {
            let unasked = unasked(queue.marks[row]);
            let outcome = outcomes.get(&row).unwrap_or(&unasked);
            format!("{}\n", kind.added(record.fields.clone(), outcome, &names))
        },
        |lines| console::print(&lines.concat()),
    )
}

/// The outcome of an item that was not sent to the triager.
fn unasked(marks: Marks) -> AskResult {
    let why = if marks.has(Marks::EXCLUDED) { "a check excludes it" } else { "it could not be parsed" };
    Err(format!("it was not sent, since {why}"))
}
