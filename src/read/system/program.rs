//! Runs a program of the user's once, with its input on standard input and never on a command line.
//!
//! Files stand in for pipes, so that a program that never reads, or leaves a child behind, holds nothing up.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::os::Family;

/// How often a running program is looked at.
const GLANCE: Duration = Duration::from_millis(5);
/// Enough of standard error for a message about it.
const GLIMPSE_BYTES: u64 = 4096;

/// How far a running program has got.
pub struct ProgramProgress {
    pub elapsed: Duration,
    /// The time since its standard output last grew.
    pub silence: Duration,
    /// The size of the larger of its two outputs.
    pub bytes: u64,
}

/// How a run ended.
pub enum ProgramEnding {
    Exited(ExitStatus),
    /// The program was ended, for this reason.
    Ended(String),
}

/// A finished run.
pub struct ProgramRun {
    pub ending: ProgramEnding,
    /// All of standard output, to be read from its start.
    pub output: File,
    /// The last line of standard error. Empty when there was none.
    pub last_words: String,
}

/// Runs `command` until it exits, or until `reason_to_end` gives a reason.
pub fn run(
    command: &mut Command,
    input: &str,
    reason_to_end: &dyn Fn(ProgramProgress) -> Option<String>,
) -> io::Result<ProgramRun> {
    let mut input_file = tempfile::tempfile()?;
    let mut output = tempfile::tempfile()?;
    let errors = tempfile::tempfile()?;
    input_file.write_all(input.as_bytes())?;
    input_file.rewind()?;
    command.stdin(input_file).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let mut family = Family::spawn(command)?;
    let ending = watch(&mut family.child, &output, &errors, reason_to_end);
    if family.child.try_wait()?.is_none() {
        family.kill();
        family.child.wait()?;
    }
    output.rewind()?;
    Ok(ProgramRun { ending: ending?, output, last_words: last_line(&errors)? })
}

fn watch(
    child: &mut Child,
    output: &File,
    errors: &File,
    reason_to_end: &dyn Fn(ProgramProgress) -> Option<String>,
) -> io::Result<ProgramEnding> {
    let started = Instant::now();
    let mut grown_at = started;
    let mut printed = 0;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(ProgramEnding::Exited(status));
        }
        let size = output.metadata()?.len();
        if size > printed {
            printed = size;
            grown_at = Instant::now();
        }
        let bytes = printed.max(errors.metadata()?.len());
        if let Some(reason) =
            reason_to_end(ProgramProgress { elapsed: started.elapsed(), silence: grown_at.elapsed(), bytes })
        {
            return Ok(ProgramEnding::Ended(reason));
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
