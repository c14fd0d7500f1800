//! Any other console, through a program of the user's own.
//!
//! The program gets one JSON object that says what to do. It prints a line for each item, and then `{"end": true}`. That
//! line is its word that the answer is whole, so an answer without it counts for nothing.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use cutline_core::queue::pulled::State;
use cutline_read::system::program::{self, ProgramEnding, ProgramProgress};
use eyre::{OptionExt, Report, Result, WrapErr, bail, ensure, eyre};
use foldhash::HashSet;
use jiff::Timestamp;
use serde_json::{Value, json};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::kind::Kind;
use super::taken::Taken;
use super::trail::state_by_comment;
use crate::consoles::console::{Closing, Console, Item, REOPENING_COMMENT, TakePage};
use crate::consoles::settings::Settings;
use crate::net::{self, Auth, Retry, Secret};

pub(crate) const KIND: Kind =
    Kind { names: &["command"], keys: &[&["run", "name", "token_env"]], pause: Duration::ZERO, open };

/// The exit statuses that `sysexits.h` has for "try again later" and for "not allowed".
const TRY_AGAIN: i32 = 75;
const NOT_ALLOWED: i32 = 77;
const MOST_LINE_BYTES: u64 = 64 << 20;
/// Far more than any console holds, and an end to a program that prints for ever.
const MOST_OUTPUT_BYTES: u64 = 16 << 30;
const PAGE_SIZE: usize = 500;

struct Program {
    path: PathBuf,
    arguments: Vec<String>,
    /// The source file's folder, in which the program runs.
    folder: PathBuf,
    place: String,
    /// What the program may have read from its environment, and may print when it fails.
    secrets: Vec<Secret>,
    timeout: Duration,
    retry: Retry,
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let words = settings.words("run", "[\"./tickets.py\"]")?;
    let folder = settings.folder.canonicalize().wrap_err("cannot find the source file's folder")?;
    let is_local = words[0].contains('/') || folder.join(&words[0]).is_file();
    let path = if is_local { folder.join(&words[0]) } else { PathBuf::from(&words[0]) };
    // The words are hashed, since a stamp is printed and stored.
    let usual_place = format!("{}#{:08x}", folder.display(), xxh3_64(words.join("\0").as_bytes()) >> 32);
    let mut secrets = Secret::all_in_environment();
    if let Some(variable) = settings.text("token_env")? {
        secrets.push(Secret::from_env(&variable, "token_env")?);
    }
    Ok(Box::new(Program {
        path,
        arguments: words[1..].to_vec(),
        folder,
        place: settings.text("name")?.unwrap_or(usual_place),
        secrets,
        timeout: settings.options.timeout,
        retry: settings.options.retry.clone(),
    }))
}

/// One line of a program's answer, which is not its last.
fn item(mut line: Value) -> Result<Item> {
    let key = match &line["key"] {
        Value::String(key) if !key.is_empty() => key.clone(),
        Value::Number(key) => key.to_string(),
        _ => bail!("it has no key"),
    };
    let is_open = line["open"].as_bool().ok_or_eyre("its \"open\" is neither true nor false")?;
    let state = if is_open { State::Open } else { state_by_comment(&line["comment"]) };
    let record = line["record"].take();
    ensure!(record.is_object(), "its \"record\" is not an object");
    let taken = line.get("taken").map_or_else(|| Taken::by_usual_field(&record), Taken::by);
    Ok(Item { taken, ..Item::new(key, state, record, &[]) })
}

impl Program {
    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The program's words, fit for a message.
    fn quote(&self, text: &str) -> String {
        Auth::None.quote(&self.secrets.iter().fold(text.to_owned(), |text, secret| secret.hide_in(&text)))
    }

    fn reason_to_end(&self, progress: &ProgramProgress) -> Option<String> {
        if progress.silence >= self.timeout {
            return Some(format!("printed nothing for {:?}; timeout allows more", self.timeout));
        }
        (progress.bytes > MOST_OUTPUT_BYTES).then(|| format!("printed over {} GiB", MOST_OUTPUT_BYTES >> 30))
    }

    /// Runs the program once, and returns what it printed if it succeeded. A failure may be transient.
    fn call(&self, request: &Value) -> Result<std::fs::File> {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).current_dir(&self.folder);
        let run = program::run(&mut command, &format!("{request}\n"), &|progress| self.reason_to_end(&progress));
        let run = run.wrap_err_with(|| format!("cannot run {}; it must be there, and be executable", self.name()))?;
        let said =
            if run.last_words.is_empty() { String::new() } else { format!(" ({})", self.quote(&run.last_words)) };
        match run.ending {
            ProgramEnding::Exited(status) if status.success() => Ok(run.output),
            ProgramEnding::Exited(status) => {
                let message = format!("{} ended with {status}{said}", self.name());
                Err(match status.code() {
                    Some(TRY_AGAIN) => net::transient(message, net::wait::in_words(&run.last_words)),
                    Some(NOT_ALLOWED) => net::refusal(401, message),
                    _ => Report::msg(message),
                })
            }
            ProgramEnding::Ended(reason) => bail!("{} {reason}{said}", self.name()),
        }
    }

    /// Hands `take` each item of an answer. After an error, the items that were handed on count for nothing.
    fn read_answer(&self, output: std::fs::File, take: &mut dyn FnMut(Item) -> Result<()>) -> Result<()> {
        let name = self.name();
        let mut output = BufReader::new(output);
        let mut has_ended = false;
        for number in 1.. {
            let mut bytes = Vec::new();
            if output.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            let text = String::from_utf8_lossy(&bytes);
            let text = text.trim_start_matches('\u{feff}').trim();
            if text.is_empty() {
                continue;
            }
            ensure!(!has_ended, "{name} printed line {number} after its end");
            let line = serde_json::from_str::<Value>(text).ok().filter(Value::is_object).ok_or_else(|| {
                eyre!("line {number} of {name} is not one whole JSON object; print anything else to standard error")
            })?;
            has_ended = line["end"] == true && line.get("key").is_none();
            if !has_ended {
                take(item(line).wrap_err_with(|| format!("line {number} of {name} is no item"))?)?;
            }
        }
        ensure!(has_ended, "{name} did not end with the line {{\"end\": true}}, so its answer may not be whole");
        Ok(())
    }

    /// The item with this key in an answer.
    fn find(&self, output: std::fs::File, key: &str) -> Result<Option<Item>> {
        let mut found = None;
        self.read_answer(output, &mut |item| {
            ensure!(item.key == key, "{} was asked about one item, and printed another", self.name());
            found = Some(item);
            Ok(())
        })?;
        Ok(found)
    }

    /// The answer is read only once the program has succeeded, so a second try hands nothing on twice.
    fn list_some(&self, since: Option<Timestamp>, open_only: bool, take: TakePage) -> Result<()> {
        let since = since.map(|since| format!("{since:.0}"));
        let output = self.retry.run(|| self.call(&json!({"action": "list", "since": since, "open": open_only})))?;
        let mut seen = HashSet::default();
        let mut page = Vec::new();
        self.read_answer(output, &mut |item| {
            if seen.insert(xxh3_128(item.key.as_bytes())) {
                page.push(item);
            }
            if page.len() < PAGE_SIZE { Ok(()) } else { take(std::mem::take(&mut page), None) }
        })?;
        take(page, None)
    }

    /// Sends a write, and checks it by the item that the program prints, or else by reading the item again.
    fn write(&mut self, item: &Item, request: &Value, opens: bool) -> Result<()> {
        let written = match self.find(self.call(request)?, &item.key)? {
            Some(written) => Some(written),
            None => self.read(&item.key)?,
        };
        // Some consoles delete what is closed.
        let is_open = written.is_some_and(|written| written.state == State::Open);
        ensure!(is_open == opens, "{} succeeded, but left the item as it was", self.name());
        Ok(())
    }
}

impl Console for Program {
    fn place(&self) -> String {
        self.place.clone()
    }

    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        self.list_some(since, false, take)
    }

    fn list_open(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        self.list_some(since, true, take)
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        self.find(self.retry.run(|| self.call(&json!({"action": "read", "key": key})))?, key)
    }

    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let mut request = json!({"action": "close", "key": item.key, "comment": closing.comment});
        if let Some(dismissal) = &closing.dismissal {
            request["reason"] = dismissal.reason.name().into();
            request["user"] = dismissal.who.as_str().into();
        }
        self.write(item, &request, false)
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        self.write(item, &json!({"action": "reopen", "key": item.key, "comment": REOPENING_COMMENT}), true)
    }
}
