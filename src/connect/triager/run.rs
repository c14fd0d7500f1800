//! Puts items to the triager in parallel batches, and keeps each answer as it comes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc;
use std::thread;

use cutline_engine::store::Store;
use eyre::{Result, bail, ensure};
use jiff::Timestamp;

use super::answer::{AskResult, TRIAGER};
use super::call::{Call, OutgoingItem, Tokens, TriagerClient};

/// A triager that has answered nothing in this many calls is broken, and is not called for the rest.
const SILENT_CALLS: usize = 12;
/// A run that starts with this many outages stops. Each call has been retried already, so a wrong address is reported
/// early.
const FIRST_OUTAGES: usize = 4;

/// The progress of a run.
pub enum RunEvent {
    /// So many answers of an earlier run are used again.
    Reused(u64),
    Asked {
        done: u64,
        of: u64,
        /// The tokens used in this run so far.
        tokens: Tokens,
    },
}

/// A triager, and how to call it.
pub struct TriagerRun {
    pub triager: Box<dyn TriagerClient>,
    /// How many items go into one call.
    pub batch: usize,
    /// How many calls run at once.
    pub jobs: usize,
    /// Ask about every item, even where the store has an answer.
    pub fresh: bool,
}

impl TriagerRun {
    /// An outcome for each item. Only good answers are kept, so the next run asks about the rest.
    pub fn run(
        &self,
        items: &[OutgoingItem],
        mut store: Option<Store>,
        stop: &AtomicBool,
        tell: &mut dyn FnMut(RunEvent),
    ) -> Result<Vec<AskResult>> {
        let mut outcomes = self.kept_answers(items, store.as_ref())?;
        let open: Vec<usize> = (0..items.len()).filter(|&place| outcomes[place].is_err()).collect();
        let reused = (items.len() - open.len()) as u64;
        if reused > 0 {
            tell(RunEvent::Reused(reused));
        }
        let mut calls = 0;
        let mut outages = 0;
        let mut done = 0;
        let mut tokens = Tokens::default();
        let name = self.triager.name();
        let patience = SILENT_CALLS.max(self.jobs * 2);
        let resume = if store.is_some() { "; run the same command to go on from here" } else { "" };
        let mut has_answered = reused > 0 || open.is_empty();
        let mut has_good_answer = reused > 0;
        let mut silence = String::new();
        self.call_all(items, &open, stop, |batch, call| {
            let mut good = Vec::new();
            silence = call.silence;
            for (&place, answer) in batch.iter().zip(call.answers) {
                has_answered |= answer.is_some();
                outcomes[place] = answer.unwrap_or_else(|| Err(silence.clone()));
                if let Ok(answer) = &outcomes[place] {
                    good.push((items[place].hash.as_str(), answer.to_string()));
                }
            }
            if let Some(store) = &mut store {
                store.add_answers(&good, Timestamp::now())?;
            }
            has_good_answer |= !good.is_empty();
            calls += 1;
            done += batch.len();
            outages = if call.is_outage { outages + 1 } else { 0 };
            tokens = tokens.plus(call.tokens);
            tell(RunEvent::Asked { done: done as u64, of: open.len() as u64, tokens });
            ensure!(has_answered || calls < patience && outages < FIRST_OUTAGES, "{name} answered no item: {silence}");
            ensure!(outages < patience, "{name} has stopped answering: {silence}{resume}");
            // A model that cannot answer at all is not paid for the whole queue.
            if let Some(waste) = call.waste.filter(|_| !has_good_answer && calls >= patience && done < open.len()) {
                bail!("{name} gave no usable answer about the first {calls} items, so the rest were not sent: {waste}");
            }
            Ok(())
        })?;
        ensure!(!stop.load(Relaxed), "stopped{resume}");
        ensure!(has_answered, "{name} answered no item: {silence}");
        let identity = self.triager.identity();
        for answer in outcomes.iter_mut().flatten() {
            answer[TRIAGER] = identity.as_str().into();
        }
        Ok(outcomes)
    }

    /// What a run would send, without asking anything. An item with a kept answer is not sent.
    pub fn requests(&self, items: &[OutgoingItem], store: Option<&Store>) -> Result<Vec<String>> {
        let kept = self.kept_answers(items, store)?;
        let unanswered = items.iter().zip(kept).filter(|(_, answer)| answer.is_err());
        Ok(unanswered.map(|(item, _)| self.triager.request_for(item)).collect())
    }

    /// The store's answer for each item, or an empty error for an item that has to be asked about.
    fn kept_answers(&self, items: &[OutgoingItem], store: Option<&Store>) -> Result<Vec<AskResult>> {
        let kept = match store.filter(|_| !self.fresh) {
            Some(store) => store.answers(items.iter().map(|item| item.hash.as_str()))?,
            None => vec![None; items.len()],
        };
        let answers = kept.into_iter().map(|json| serde_json::from_str(&json?).ok());
        Ok(answers.map(|answer| answer.ok_or(String::new())).collect())
    }

    /// Asks about the items at the `open` places. `take` runs on this thread, and when it fails the calls under way are
    /// ended.
    fn call_all(
        &self,
        items: &[OutgoingItem],
        open: &[usize],
        stop: &AtomicBool,
        mut take: impl FnMut(&[usize], Call) -> Result<()>,
    ) -> Result<()> {
        let batches: Vec<&[usize]> = open.chunks(self.batch).collect();
        let next = AtomicUsize::new(0);
        thread::scope(|scope| {
            let (sender, replies) = mpsc::sync_channel(0);
            for sender in vec![sender; self.jobs] {
                let batches = &batches;
                let next = &next;
                scope.spawn(move || {
                    while let Some(&batch) = batches.get(next.fetch_add(1, Relaxed)).filter(|_| !stop.load(Relaxed)) {
                        let asked: Vec<&OutgoingItem> = batch.iter().map(|&place| &items[place]).collect();
                        _ = sender.send((batch, self.triager.ask(&asked, stop)));
                    }
                });
            }
            let taken = replies.iter().try_for_each(|(batch, call)| take(batch, call?));
            taken.inspect_err(|_| stop.store(true, Relaxed))
        })
    }
}
