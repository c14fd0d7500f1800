//! Applies a policy to a pipe or a growing file, as the items come.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use color_eyre::eyre::{Result, bail};
use foldhash::HashSet;

use super::print;
use crate::cli::console;
use crate::cli::signals::interruption;
use crate::report::records::trail;
use crate::workspace::reviews::{Applied, Applier};
use crate::workspace::{Opened, Request, Workspace};

/// How often a quiet stream looks whether it has been told to stop.
const GLANCE: Duration = Duration::from_millis(100);

pub struct Manner {
    pub follow: bool,
    pub share: f64,
    /// Also return a workspace of every item that was applied.
    pub whole: bool,
}

pub fn apply(mut request: Request, manner: &Manner) -> Result<(Applied, Option<Workspace>)> {
    // The first record may be a long time coming, and a store that cannot be written should not wait for it.
    let mut applier = Applier::open(&request, manner.share, trail::NARRATOR)?;
    request.opening.eager = true;
    let mut opened = if manner.follow { Opened::following(request)? } else { Opened::new(request)? };
    if !manner.follow && !opened.is_settled()? {
        let workspace = read_to_the_end(&opened)?;
        applier.apply_whole(&workspace, &mut print)?;
        return Ok((applier.applied, Some(workspace)));
    }
    // The summary reads the stream again, and must find the scale that it was decided on.
    opened.loader.mapping.scale.get_or_insert(1);
    let opened = Arc::new(opened);
    if let Err(lacking) = opened.refuse_lacking_field() {
        console::warn(&format!("items escalate for now: {lacking}"));
    }
    if opened.request.model.as_ref().is_some_and(|card| card.derive.is_some()) {
        console::warn("The model sees only --history and the items that arrive together, not the earlier ones.");
    }
    let stop = if manner.follow { interruption()? } else { Arc::default() };
    consume(&parts(opened.clone()), &mut applier, &stop)?;
    let applied = applier.applied;
    let whole = match (manner.whole, stop.load(Relaxed)) {
        (false, _) => None,
        (true, false) => Some(opened.load(|_| Ok(()))?),
        (true, true) => first_rows(&opened, applied.items as usize)?,
    };
    Ok((applied, whole))
}

/// Reads on a thread of its own, which may wait for ever and so is never joined.
fn parts(opened: Arc<Opened>) -> Receiver<Result<Workspace>> {
    let (sender, parts) = mpsc::sync_channel(64);
    thread::spawn(move || {
        let ending = opened.loader.stream(|loaded| {
            opened.refuse_unread_verdict()?;
            if !loaded.queue.is_empty() && sender.send(Ok(opened.assemble(loaded)?)).is_err() {
                bail!("the run has ended");
            }
            Ok(())
        });
        if let Err(error) = ending {
            _ = sender.send(Err(error));
        }
    });
    parts
}

/// Commits whenever the producer pauses, so a slow one is answered at once and a fast one in bulk.
fn consume(parts: &Receiver<Result<Workspace>>, applier: &mut Applier, stop: &AtomicBool) -> Result<()> {
    let mut warned = HashSet::default();
    while !stop.load(Relaxed) {
        let part = match parts.try_recv() {
            Ok(part) => Ok(part),
            Err(_) => applier.commit(&mut print).map(|()| parts.recv_timeout(GLANCE))?,
        };
        match part {
            Ok(Ok(workspace)) => {
                let fresh = workspace.warnings.iter().filter(|warning| is_news(warning, &mut warned));
                fresh.for_each(|warning| console::warn(warning));
                applier.stage(&workspace, &mut print)?;
            }
            Ok(Err(error)) => return applier.commit(&mut print).and(Err(error)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    applier.commit(&mut print)
}

/// Each kind of warning is given once. That a few items have no verdict of close says nothing of the stream.
fn is_news(warning: &str, warned: &mut HashSet<String>) -> bool {
    let kind = warning.split([':', '(']).next().unwrap_or_default().replace("rows", "row");
    !warning.starts_with("No verdict means close") && warned.insert(kind.replace(|c: char| c.is_ascii_digit(), ""))
}

fn read_to_the_end(opened: &Opened) -> Result<Workspace> {
    let (reading, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        if ended.recv_timeout(Duration::from_secs(2)) == Err(RecvTimeoutError::Timeout) {
            console::say(
                "Waiting for the input to end, since its first items do not settle how to decide. Use --follow to decide each as it comes.",
            );
        }
    });
    let workspace = opened.load(|_| Ok(()))?;
    drop(reading);
    opened.refuse_lacking_field()?;
    workspace.warnings.iter().for_each(|warning| console::warn(warning));
    Ok(workspace)
}

/// The stream as far as it was applied, without waiting for more of it.
fn first_rows(opened: &Opened, rows: usize) -> Result<Option<Workspace>> {
    let mut snapshot = None;
    let ending = opened.loader.load(|read| {
        if read.rows() >= rows {
            snapshot = Some(read.snapshot()?);
            bail!("that is enough");
        }
        Ok(())
    });
    opened.assemble(snapshot.map_or(ending, Ok)?).map(Some)
}
