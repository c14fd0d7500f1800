//! Runs the user's command once. Items reach it on standard input, and never on a command line.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cutline_read::system::Temporary;
use eyre::{Result, WrapErr};
use rustix::process::{Pid, Signal, kill_process_group};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::answer::AnswerKind;
use super::call::{Call, OutgoingItem, Tokens, TriagerClient};
use super::reply::answers_in;
use super::rubric::Rubric;
use super::scripts;

const RUBRIC: &str = "rubric.md";
const MOST_OUTPUT_BYTES: u64 = 64 << 20;
/// How often a running command is looked at.
const GLANCE: Duration = Duration::from_millis(5);
/// Enough of an output for a message about it.
const GLIMPSE_BYTES: u64 = 4096;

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

    /// Files stand in for pipes, so that a command that never reads, or leaves a child behind, holds nothing up.
    fn call(&self, input: &str, stop: &AtomicBool) -> io::Result<Reply> {
        let mut items = tempfile::tempfile()?;
        let output = tempfile::tempfile()?;
        let errors = tempfile::tempfile()?;
        items.write_all(input.as_bytes())?;
        items.rewind()?;
        let mut child = Command::new("sh")
            .args(["-c", &self.command])
            .env("CUTLINE_RUBRIC", self.folder.path().join(RUBRIC))
            .stdin(items)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .process_group(0)
            .spawn()?;
        let fault = self.watch(&mut child, [&output, &errors], stop);
        if child.try_wait()?.is_none() {
            // The group is the command's own, so this ends what it started too.
            _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            child.wait()?;
        }
        let errors = text_of(&errors, errors.metadata()?.len().saturating_sub(GLIMPSE_BYTES))?;
        let last_words = errors.lines().rfind(|line| !line.trim().is_empty());
        let last_words = last_words.map(|line| format!(" ({})", line.trim().chars().take(200).collect::<String>()));
        // What lies past the limit might take an answer back, so none counts.
        let output = if output.metadata()?.len() > MOST_OUTPUT_BYTES { String::new() } else { text_of(&output, 0)? };
        Ok(Reply { output, fault: fault?.map(|fault| fault + &last_words.unwrap_or_default()) })
    }

    /// Waits until the command ends or has to be ended. Returns what went wrong, if anything did.
    fn watch(&self, child: &mut Child, outputs: [&File; 2], stop: &AtomicBool) -> io::Result<Option<String>> {
        let started = Instant::now();
        loop {
            let status = child.try_wait()?;
            if outputs.iter().any(|file| file.metadata().is_ok_and(|facts| facts.len() > MOST_OUTPUT_BYTES)) {
                return Ok(Some(format!("the command printed over {} MiB", MOST_OUTPUT_BYTES >> 20)));
            } else if let Some(status) = status {
                return Ok((!status.success()).then(|| format!("the command ended with {status}")));
            } else if started.elapsed() >= self.timeout {
                return Ok(Some(format!("the command timed out after {:?}; --timeout allows more", self.timeout)));
            } else if stop.load(Relaxed) {
                return Ok(Some("the run was stopped".to_owned()));
            }
            std::thread::sleep(GLANCE);
        }
    }
}

fn text_of(mut file: &File, from: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(from))?;
    file.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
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
