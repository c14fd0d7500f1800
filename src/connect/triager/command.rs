//! Runs the user's command once. Items reach it on standard input, and never on a command line.

use std::io::{self, Read};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cutline_read::system::program::{self, ProgramEnding, ProgramProgress};
use cutline_read::system::{Temporary, os};
use eyre::{Result, WrapErr};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::answer::AnswerKind;
use super::call::{Call, OutgoingItem, Tokens, TriagerClient};
use super::reply::answers_in;
use super::rubric::Rubric;
use super::scripts;

const RUBRIC: &str = "rubric.md";
const MOST_OUTPUT_BYTES: u64 = 64 << 20;

/// A shell command that reads items as JSON Lines and prints answers.
pub struct TriagerCommand {
    command: String,
    /// The folder that holds the rubric, which the command finds through `CUTLINE_RUBRIC`.
    folder: Temporary,
    timeout: Duration,
    kind: AnswerKind,
    fingerprint: u64,
}

struct Reply {
    output: String,
    /// How the call went wrong, with the command's last words on standard error.
    fault: Option<String>,
}

impl TriagerClient for TriagerCommand {
    fn name(&self) -> &'static str {
        "the command"
    }

    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn request_for(&self, item: &OutgoingItem) -> String {
        item.line.clone()
    }

    fn ask(&self, items: &[&OutgoingItem], stop: &AtomicBool) -> Result<Call> {
        let input: String = items.iter().map(|item| self.request_for(item)).collect();
        let reply = self.call(&input, stop).wrap_err("cannot run the command")?;
        let mut found = answers_in(&reply.output, items.iter().map(|item| item.id.as_str()), self.kind);
        let silence = why_unanswered(&reply, found.is_empty());
        let answers = items.iter().map(|item| found.remove(item.id.as_str())).collect();
        Ok(Call { answers, silence, is_outage: false, waste: None, tokens: Tokens::default() })
    }
}

impl TriagerCommand {
    pub fn new(command: String, rubric: &Rubric, kind: AnswerKind, timeout: Duration) -> Result<TriagerCommand> {
        let folder = Temporary::folder()?;
        std::fs::write(folder.path().join(RUBRIC), &rubric.text)
            .wrap_err("cannot write the rubric to a temporary file")?;
        let of_texts = xxh3_64_with_seed(command.as_bytes(), xxh3_64(rubric.text.as_bytes()));
        let fingerprint = scripts::fingerprint(&command, of_texts);
        Ok(TriagerCommand { command, folder, timeout, kind, fingerprint })
    }

    fn call(&self, input: &str, stop: &AtomicBool) -> io::Result<Reply> {
        let mut command = os::shell(&self.command);
        command.env("CUTLINE_RUBRIC", self.folder.path().join(RUBRIC));
        let run = program::run(&mut command, input, &|progress| self.reason_to_end(&progress, stop))?;
        // What lies past the limit might take an answer back, so none counts.
        if run.output.metadata()?.len() > MOST_OUTPUT_BYTES {
            return Ok(Reply { output: String::new(), fault: Some(too_much_output()) });
        }
        let mut bytes = Vec::new();
        run.output.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
        let mut fault = match run.ending {
            ProgramEnding::Exited(status) => (!status.success()).then(|| format!("the command ended with {status}")),
            ProgramEnding::Ended(reason) => Some(reason),
        };
        if let Some(fault) = fault.as_mut().filter(|_| !run.last_words.is_empty()) {
            *fault += &format!(" ({})", run.last_words.chars().take(200).collect::<String>());
        }
        Ok(Reply { output: String::from_utf8_lossy(&bytes).into_owned(), fault })
    }

    fn reason_to_end(&self, progress: &ProgramProgress, stop: &AtomicBool) -> Option<String> {
        if progress.bytes > MOST_OUTPUT_BYTES {
            Some(too_much_output())
        } else if progress.elapsed >= self.timeout {
            Some(format!("the command timed out after {:?}; --timeout allows more", self.timeout))
        } else {
            stop.load(Relaxed).then(|| "the run was stopped".to_owned())
        }
    }
}

fn too_much_output() -> String {
    format!("the command printed over {} MiB", MOST_OUTPUT_BYTES >> 20)
}

fn why_unanswered(reply: &Reply, has_no_answers: bool) -> String {
    let first_line = reply.output.lines().find(|line| !line.trim().is_empty());
    match (&reply.fault, first_line) {
        (Some(fault), _) => fault.clone(),
        (None, None) => "the command printed nothing".to_owned(),
        (None, Some(line)) if has_no_answers && !line.contains("\"id\"") => {
            format!(
                "the command printed '{}', not a line of JSON with an id",
                line.chars().take(60).collect::<String>()
            )
        }
        (None, Some(_)) => "no line of the command's had the item's id".to_owned(),
    }
}
