//! Puts items to the triager in parallel batches, and keeps each answer as it comes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use eyre::{Result, WrapErr, bail, ensure};
use jiff::Timestamp;

use super::answer::{AnswerKind, Outcome};
use super::command::{Reply, TriagerCommand};
use super::outgoing::OutgoingItem;
use super::reply::answers_in;
use crate::store::Store;

/// A command that has answered nothing in this many calls is broken, and is not called for the rest.
const SILENT_CALLS: usize = 12;

pub enum RunEvent {
    /// So many answers of an earlier run are used again.
    Reused(u64),
    Asked {
        done: u64,
        of: u64,
    },
}

pub struct TriagerRun {
    pub triager: TriagerCommand,
    pub kind: AnswerKind,
    pub batch: usize,
    pub jobs: usize,
    pub fresh: bool,
}

impl TriagerRun {
    /// An outcome for each item. Only good answers are kept, so the next run asks about the rest.
    pub fn run(
        &self,
        items: &[OutgoingItem],
        mut store: Option<Store>,
        stop: &AtomicBool,
        mut tell: impl FnMut(RunEvent),
    ) -> Result<Vec<Outcome>> {
        let mut outcomes = self.kept_answers(items, store.as_ref())?;
        let open: Vec<usize> = (0..items.len()).filter(|&place| outcomes[place].is_err()).collect();
        let reused = (items.len() - open.len()) as u64;
        if reused > 0 {
            tell(RunEvent::Reused(reused));
        }
        let (mut calls, mut done) = (0, 0);
        let (mut has_answered, mut silence) = (reused > 0 || open.is_empty(), String::new());
        let ending = self.call_all(items, &open, stop, |batch, reply| {
            let mut answers = answers_in(&reply.output, batch.iter().map(|&place| items[place].id.as_str()), self.kind);
            let mut good = Vec::new();
            silence = why_unanswered(&reply, answers.is_empty());
            for &place in batch {
                let answer = answers.remove(items[place].id.as_str());
                has_answered |= answer.is_some();
                outcomes[place] = answer.unwrap_or_else(|| Err(silence.clone()));
                good.extend(outcomes[place].as_ref().map(|answer| (items[place].hash.as_str(), answer.to_string())));
            }
            store.as_mut().map_or(Ok(()), |store| store.add_answers(&good, Timestamp::now()))?;
            (calls, done) = (calls + 1, done + batch.len());
            tell(RunEvent::Asked { done: done as u64, of: open.len() as u64 });
            ensure!(has_answered || calls < SILENT_CALLS.max(self.jobs * 2), "{NOTHING}: {silence}");
            Ok(())
        });
        ending?;
        if stop.load(Relaxed) {
            bail!("stopped{}", if store.is_some() { "; run the same command to go on from here" } else { "" });
        }
        ensure!(has_answered, "{NOTHING}: {silence}");
        Ok(outcomes)
    }

    fn kept_answers(&self, items: &[OutgoingItem], store: Option<&Store>) -> Result<Vec<Outcome>> {
        let kept = match store.filter(|_| !self.fresh) {
            Some(store) => store.answers(items.iter().map(|item| item.hash.as_str()))?,
            None => vec![None; items.len()],
        };
        let outcome =
            |kept: Option<String>| kept.and_then(|json| serde_json::from_str(&json).ok()).ok_or(String::new());
        Ok(kept.into_iter().map(outcome).collect())
    }

    /// `take` runs on this thread. When it fails, the calls under way are ended.
    fn call_all(
        &self,
        items: &[OutgoingItem],
        open: &[usize],
        stop: &AtomicBool,
        mut take: impl FnMut(&[usize], Reply) -> Result<()>,
    ) -> Result<()> {
        let (batches, next): (Vec<&[usize]>, _) = (open.chunks(self.batch).collect(), AtomicUsize::new(0));
        thread::scope(|scope| {
            let (sender, replies) = mpsc::sync_channel(0);
            for sender in vec![sender; self.jobs] {
                let (batches, next) = (&batches, &next);
                scope.spawn(move || {
                    while let Some(&batch) = batches.get(next.fetch_add(1, Relaxed)).filter(|_| !stop.load(Relaxed)) {
                        let input: String = batch.iter().map(|&place| items[place].line.as_str()).collect();
                        _ = sender.send((batch, self.triager.call(&input, stop)));
                    }
                });
            }
            let taken =
                replies.iter().try_for_each(|(batch, reply)| take(batch, reply.wrap_err("cannot run the command")?));
            taken.inspect_err(|_| stop.store(true, Relaxed))
        })
    }
}

const NOTHING: &str = "the command answered no item";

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
