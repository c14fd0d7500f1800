//! Runs a program of the user's once, with its input on standard input and never on a command line.
//!
//! Files stand in for pipes, so that a program that never reads, or leaves a child behind, holds nothing up.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

/// How often a running program is looked at.
const GLANCE: Duration = Duration::from_millis(5);
/// Enough of standard error for a message about it.
const GLIMPSE_BYTES: u64 = 4096;

/// How far a running program has got.
pub(crate) struct Progress {
    pub(crate) elapsed: Duration,
    /// The time since its standard output last grew.
    pub(crate) silence: Duration,
    /// The size of the larger of its two outputs.
    pub(crate) bytes: u64,
}

/// How a run ended.
pub(crate) enum Ending {
    Exited(ExitStatus),
    /// The program was ended, for this reason.
    Ended(String),
}

/// A finished run.
pub(crate) struct Run {
    pub(crate) ending: Ending,
    /// All of standard output, to be read from its start.
    pub(crate) output: File,
    /// The last line of standard error. Empty when there was none.
    pub(crate) last_words: String,
}

/// Runs `command` until it exits, or until `reason_to_end` gives a reason.
pub(crate) fn run(
    command: &mut Command,
    input: &str,
    reason_to_end: &dyn Fn(Progress) -> Option<String>,
) -> io::Result<Run> {
    let mut input_file = tempfile::tempfile()?;
    let mut output = tempfile::tempfile()?;
    let errors = tempfile::tempfile()?;
    input_file.write_all(input.as_bytes())?;
    input_file.rewind()?;
    command.stdin(input_file).stdout(output.try_clone()?).stderr(errors.try_clone()?).process_group(0);
    let mut child = command.spawn()?;
    let ending = watch(&mut child, &output, &errors, reason_to_end);
    if child.try_wait()?.is_none() {
        // The group is the program's own, so this ends what it started too.
        _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        child.wait()?;
    }
    output.rewind()?;
    Ok(Run { ending: ending?, output, last_words: last_line(&errors)? })
}

fn watch(
    child: &mut Child,
    output: &File,
    errors: &File,
    reason_to_end: &dyn Fn(Progress) -> Option<String>,
) -> io::Result<Ending> {
    let started = Instant::now();
    let mut grown_at = started;
    let mut printed = 0;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Ending::Exited(status));
        }
        let size = output.metadata()?.len();
        if size > printed {
            printed = size;
            grown_at = Instant::now();
        }
        let bytes = printed.max(errors.metadata()?.len());
        if let Some(reason) = reason_to_end(Progress { elapsed: started.elapsed(), silence: grown_at.elapsed(), bytes })
        {
            return Ok(Ending::Ended(reason));
        }
        std::thread::sleep(GLANCE);
    }
}

fn last_line(mut file: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(GLIMPSE_BYTES)))?;
    file.take(GLIMPSE_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default().to_owned())
}
