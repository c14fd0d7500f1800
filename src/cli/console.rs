//! Results go to standard output; warnings and progress go to standard error.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use cutline_core::queue::WarningKind;
use cutline_engine::dataset::{Evaluation, QueueLoader, Request};
use cutline_engine::explain::format::{count, inert};
use cutline_read::Loaded;
use eyre::{Report, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

/// How long work runs before its progress is shown.
const SLOW: Duration = Duration::from_millis(300);

/// A JSON document as the commands print it: indented, and ending in a line break.
pub fn pretty(document: &Value) -> String {
    format!("{document:#}\n")
}

pub fn print(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    Ok(io::stdout().write_all(text.as_ref())?)
}

/// Prints a result whose exit status matters, so a reader that left early must not change it.
pub fn print_before_answer(text: &str) -> Result<()> {
    match print(text) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        printed => printed,
    }
}

/// Prints to standard error. A message may quote users' text, so each line is made inert.
pub fn say(message: &str) {
    for line in message.lines() {
        // There is nowhere left to report a failure to write here.
        _ = writeln!(io::stderr(), "{}", inert(line));
    }
}

pub fn warn(message: impl std::fmt::Display) {
    say(&format!("warning: {message}"));
}

pub fn warn_of_each(messages: impl IntoIterator<Item = impl std::fmt::Display>) {
    for message in messages {
        warn(message);
    }
}

/// Whether the reader of the output has left, as `head` does.
pub fn is_closed_pipe(error: &Report) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A bar on a terminal's standard error, which appears only once the work has proved slow.
pub struct ProgressMeter {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl ProgressMeter {
    pub fn start() -> ProgressMeter {
        ProgressMeter { started: Instant::now(), bar: None }
    }

    /// For a command that prints as it goes. On a terminal, the printed lines already show that the command is moving.
    pub fn show_beside_output(&mut self, share: Option<f64>, message: impl FnOnce() -> String) {
        if !io::stdout().is_terminal() {
            self.show(share, message);
        }
    }

    /// `share` runs from 0 to 1, when the end is known.
    pub fn show(&mut self, share: Option<f64>, message: impl FnOnce() -> String) {
        if self.started.elapsed() < SLOW {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let template = if share.is_some() { "{bar:30} {percent:>3}%  {msg}" } else { "{spinner} {msg}" };
            let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position((share.unwrap_or(0.0) * 1000.0) as u64);
        bar.set_message(message());
    }
}

/// Reads the whole queue with a progress bar.
pub fn read(loader: &QueueLoader) -> Result<Loaded> {
    let mut progress = ProgressMeter::start();
    loader.reader.load(|read| {
        progress.show(loader.reader.source.share_read(), || format!("{} rows read", count(read.rows() as u64)));
        Ok(())
    })
}

/// Shows how far a fit is.
pub fn learning() -> impl FnMut(f64) -> Result<()> {
    let mut progress = ProgressMeter::start();
    move |share| {
        progress.show(Some(share), || "learning".to_owned());
        Ok(())
    }
}

/// Reads, scores and indexes the whole queue, and prints its warnings.
pub fn load(request: Request) -> Result<Evaluation> {
    load_without(request, &[])
}

/// Loads a queue to be read as a backlog, which needs neither labels nor anything to cut.
pub fn load_backlog(request: Request) -> Result<Evaluation> {
    load_without(request, &[WarningKind::NothingToCut, WarningKind::NoTruth, WarningKind::GuessedBar])
}

/// Loads a queue for a command to which the `unwanted` warnings do not apply.
pub fn load_without(request: Request, unwanted: &[WarningKind]) -> Result<Evaluation> {
    let loader = QueueLoader::new(request)?;
    let evaluation = loader.assemble_watched(read(&loader)?, &mut learning())?;
    warn_of_each(evaluation.warnings.iter().filter(|warning| !unwanted.contains(&warning.kind)));
    Ok(evaluation)
}

/// Tells a person at a terminal why nothing moves. A wait that ends well is no news for a log.
pub fn tell_of_wait(wait: &str) {
    if io::stderr().is_terminal() {
        say(wait);
    }
}
