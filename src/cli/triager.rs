//! The options that name a triager, and the steps of asking it that `ask` and `run` share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use cutline_connect::triager::rubric::Rubric;
use cutline_connect::triager::{
    AnswerKind, AskResult, Disclosure, Endpoint, EndpointOptions, Outgoing, TriagerClient, TriagerCommand, TriagerRun,
};
use cutline_core::queue::Marks;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::counted;
use eyre::Result;
use jiff::SignedDuration;
use serde_json::Value;

use super::console;

#[derive(clap::Args)]
pub struct TriagerArgs {
    /// The triager, as a shell command
    #[arg(long, value_name = "CMD", conflicts_with = "endpoint")]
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
    /// Send only these fields, and the id
    #[arg(long, value_name = "FIELD,FIELD", value_delimiter = ',')]
    send: Vec<String>,
    /// Send what looks like a secret too, such as to a model on this machine
    #[arg(hide_short_help = true, long)]
    send_secrets: bool,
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
}

/// Parses a span of time, in which a bare number is seconds.
pub fn span(text: &str) -> Result<Duration, String> {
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

impl TriagerArgs {
    pub fn is_given(&self) -> bool {
        self.with.is_some() || self.endpoint.is_some()
    }

    /// Gets the triager and the items ready, and sends nothing. `notify` is told of an endpoint's waits and refusals.
    pub fn questions(&self, evaluation: &Evaluation, notify: fn(&str)) -> Result<Questions> {
        let kind = AnswerKind::of(evaluation);
        let rubric = Rubric::named(self.rubric.as_deref().unwrap_or(kind.rubric()))?;
        let triager = self.client(&rubric, kind, notify)?;
        let disclosure = Disclosure::new(evaluation, kind, &self.send, self.send_secrets)?;
        let outgoing = Outgoing::of(evaluation, &disclosure, &*triager, kind)?;
        let batch = if self.endpoint.is_some() { 1 } else { self.batch as usize };
        let run = TriagerRun { triager, batch, jobs: self.jobs as usize, fresh: self.fresh };
        Ok(Questions { kind, run, outgoing })
    }

    fn client(&self, rubric: &Rubric, kind: AnswerKind, notify: fn(&str)) -> Result<Box<dyn TriagerClient>> {
        let Some((url, model)) = self.endpoint.clone().zip(self.llm.clone()) else {
            let command = self.with.clone().unwrap_or_default();
            return Ok(Box::new(TriagerCommand::new(command, rubric, kind, self.timeout)?));
        };
        let options = EndpointOptions {
            url,
            model,
            key_env: self.key_env.clone(),
            ca_file: self.ca_file.clone(),
            parameters: self.param.clone(),
            timeout: self.timeout,
            notify,
        };
        Ok(Box::new(Endpoint::new(options, rubric, kind)?))
    }
}

/// A triager, and the items to put to it.
pub struct Questions {
    kind: AnswerKind,
    pub run: TriagerRun,
    pub outgoing: Outgoing,
}

impl Questions {
    /// `outcomes` has an outcome for each outgoing item.
    pub fn answered(&self, outcomes: Vec<AskResult>) -> Answers {
        let rows = self.outgoing.items.iter().map(|item| item.row);
        Answers { kind: self.kind, by_row: rows.zip(outcomes).collect() }
    }
}

/// What a triager said of a queue's rows.
pub struct Answers {
    kind: AnswerKind,
    by_row: BTreeMap<usize, AskResult>,
}

impl Answers {
    /// No row has an answer, for one reason.
    pub fn none(evaluation: &Evaluation, why: &str) -> Answers {
        let by_row = (0..evaluation.queue.len()).map(|row| (row, Err(why.to_owned())));
        Answers { kind: AnswerKind::of(evaluation), by_row: by_row.collect() }
    }

    pub fn has_answer(&self, row: usize) -> bool {
        self.by_row.get(&row).is_some_and(Result::is_ok)
    }

    /// Writes every item of the queue as a line of JSON, with its answer or with the reason why it has none.
    pub fn write_queue(&self, evaluation: &Evaluation, write: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        let queue = &evaluation.queue;
        let names = self.kind.names_in(evaluation);
        queue.convert_records(
            0..queue.len(),
            |row, record| {
                let unasked = unasked(queue.marks[row], record.fault.is_some());
                let outcome = self.by_row.get(&row).unwrap_or(&unasked);
                format!("{}\n", self.kind.added(record.fields.clone(), outcome, &names))
            },
            |lines| write(&lines.concat()),
        )
    }
}

/// The outcome of an item that was not sent to the triager.
fn unasked(marks: Marks, is_broken: bool) -> AskResult {
    let why = if marks.has(Marks::EXCLUDED) {
        "a check excludes it"
    } else if is_broken {
        "it could not be parsed"
    } else {
        "it is closed"
    };
    Err(format!("it was not sent, since {why}"))
}

/// Names the items that got no usable answer, with a warning for each cause.
pub fn warn_of_gaps(outgoing: &Outgoing, answers: &Answers) {
    const KINDS: usize = 10;
    let mut gaps: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for item in &outgoing.items {
        if let Some(Err(why)) = answers.by_row.get(&item.row) {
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
