//! Runs the user's command once. Items reach it on standard input, and never on a command line.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr};
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::rubric::Rubric;

const MOST_OUTPUT_BYTES: u64 = 64 << 20;
const GLANCE: Duration = Duration::from_millis(50);

pub struct Triager {
    command: String,
    rubric: NamedTempFile,
    timeout: Duration,
    /// Differs when the command or the rubric does.
    pub fingerprint: u64,
}

pub struct Reply {
    pub output: String,
    /// How the call went wrong, with its last words on standard error.
    pub fault: Option<String>,
}

impl Triager {
    pub fn new(command: String, rubric: &Rubric, timeout: Duration) -> Result<Triager> {
        let mut file = NamedTempFile::with_suffix(".md").wrap_err("cannot write the rubric to a temporary file")?;
        file.write_all(rubric.text.as_bytes())?;
        let fingerprint = xxh3_64_with_seed(command.as_bytes(), xxh3_64(rubric.text.as_bytes()));
        Ok(Triager { command, rubric: file, timeout, fingerprint })
    }

    /// Files stand in for pipes, so that a command that never reads, or leaves a child behind, holds nothing up.
    pub fn call(&self, input: &str, stop: &AtomicBool) -> io::Result<Reply> {
        let (mut items, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        items.write_all(input.as_bytes())?;
        items.rewind()?;
        let mut child = Command::new("sh")
            .args(["-c", &self.command])
            .env("CUTLINE_RUBRIC", self.rubric.path())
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
        let errors = text_of(errors)?;
        let last_words = errors.lines().rfind(|line| !line.trim().is_empty());
        let last_words = last_words.map(|line| format!(" ({})", line.trim().chars().take(200).collect::<String>()));
        Ok(Reply { output: text_of(output)?, fault: fault?.map(|fault| fault + &last_words.unwrap_or_default()) })
    }

    fn watch(&self, child: &mut Child, outputs: [&File; 2], stop: &AtomicBool) -> io::Result<Option<String>> {
        let started = Instant::now();
        loop {
            if let Some(status) = child.wait_timeout(GLANCE)? {
                return Ok((!status.success()).then(|| format!("the command ended with {status}")));
            } else if started.elapsed() >= self.timeout {
                return Ok(Some(format!("the command timed out after {:?}; --timeout allows more", self.timeout)));
            } else if outputs[0].metadata()?.len() + outputs[1].metadata()?.len() > MOST_OUTPUT_BYTES {
                return Ok(Some(format!("the command printed over {} MiB", MOST_OUTPUT_BYTES >> 20)));
            } else if stop.load(Relaxed) {
                return Ok(Some("the run was stopped".to_owned()));
            }
        }
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
