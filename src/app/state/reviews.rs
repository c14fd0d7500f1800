//! People's decisions. Each goes to the store first, and shows here only once it is on disk.

use std::sync::{Arc, Mutex, PoisonError};

use cutline_core::queue::Truth;
use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::finder::ReviewChange;
use cutline_engine::explain::format::counted;
use cutline_engine::store::{ChosenBy, Closure, Judgement, Review};
use eyre::{OptionExt, Result, eyre};
use foldhash::HashMap;

use super::event::Event;
use super::jobs::{Inbox, Lane};
use super::outbox::Outbox;
use super::review_log::ReviewLog;
use super::revision::Topic;

/// The review log, for a job on the lane of writes.
#[derive(Clone, Default)]
pub struct SharedLog(Arc<Mutex<Option<ReviewLog>>>);

impl SharedLog {
    pub fn with<T>(&self, work: impl FnOnce(&mut ReviewLog) -> Result<T>) -> Result<T> {
        let mut log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work(log.as_mut().ok_or_eyre("the store could not be opened")?)
    }

    /// Points the log at another reading of the queue, and returns every reviewed row of that reading.
    fn attach(&self, evaluation: &Evaluation) -> Result<Vec<ReviewChange>> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // After a failure the slot stays empty, since the old log's rows would be those of another reading.
        let (changes, log) = match slot.take() {
            Some(mut log) => (log.move_to(evaluation)?, log),
            None => {
                let mut log = ReviewLog::open(evaluation)?;
                (log.catch_up()?, log)
            }
        };
        *slot = Some(log);
        Ok(changes)
    }
}

/// What a job on the store did.
#[derive(Default)]
pub(crate) struct Written {
    /// The rows whose review changed.
    pub changes: Vec<ReviewChange>,
    /// What to tell the user.
    pub event: Option<Event>,
}

impl Written {
    pub(crate) fn quietly(changes: Vec<ReviewChange>) -> Written {
        Written { changes, event: None }
    }

    /// For a job that changes no review, and has this to tell.
    pub(crate) fn done(message: String) -> Written {
        Written::only(Event::Done(message))
    }

    /// For a job that changes no review.
    pub(crate) fn only(event: Event) -> Written {
        Written { changes: Vec::new(), event: Some(event) }
    }
}

/// The reviews of this queue's rows, as the store last confirmed them.
#[derive(Default)]
pub struct Reviews {
    /// `None` until the whole queue is in.
    log: Option<SharedLog>,
    by_row: Arc<HashMap<u32, Review>>,
    today: u64,
    /// Jobs whose results have not been taken in.
    unanswered: usize,
    /// Each result comes with the new count of today's judgements.
    inbox: Inbox<Result<(Written, u64)>>,
}

impl Reviews {
    pub fn of(&self, row: u32) -> Option<&Review> {
        self.by_row.get(&row)
    }

    pub fn judgement(&self, row: u32) -> Option<Judgement> {
        self.of(row)?.judgement
    }

    /// Cheap to hand to a thread.
    pub fn by_row(&self) -> &Arc<HashMap<u32, Review>> {
        &self.by_row
    }

    /// Items that anyone has judged since the day began.
    pub fn today(&self) -> u64 {
        self.today
    }

    /// The store's reviews are all here, and none is on its way there.
    pub(super) fn is_settled(&self) -> bool {
        self.log.is_some() && self.unanswered == 0
    }

    pub fn log(&self) -> Result<SharedLog> {
        self.log.clone().ok_or_else(|| eyre!("The queue is still being read."))
    }

    pub(super) fn forget_rows(&mut self) {
        self.by_row = Arc::default();
    }

    /// Loads the store's reviews for a queue that has just been read, and at the first load the user's bookmark.
    pub(super) fn attach(&mut self, evaluation: Evaluation, outbox: &mut Outbox) {
        let is_first = self.log.is_none();
        let shared = self.log.get_or_insert_default().clone();
        self.unanswered += 1;
        outbox.jobs.push(self.inbox.job("attach", Lane::Writes, outbox.revisions.now(), move || {
            let changes = shared.attach(&evaluation)?;
            shared.with(|log| {
                let bookmark = if is_first { log.recall()? } else { None };
                Ok((Written { changes, event: bookmark.map(Event::Recalled) }, log.reviewed_today()?))
            })
        }));
    }

    /// Runs `work` after every earlier write.
    pub(super) fn write(
        &mut self,
        outbox: &mut Outbox,
        work: impl FnOnce(&mut ReviewLog) -> Result<Written> + Send + 'static,
    ) -> Result<()> {
        let shared = self.log()?;
        self.unanswered += 1;
        outbox.jobs.push(self.inbox.job("write", Lane::Writes, outbox.revisions.now(), move || {
            shared.with(|log| Ok((work(log)?, log.reviewed_today()?)))
        }));
        Ok(())
    }

    /// Takes in what has been written, and returns the truth of the rows that it was about.
    pub(super) fn receive(&mut self, outbox: &mut Outbox) -> Vec<(usize, Truth)> {
        let mut truths = HashMap::default();
        while let Some((stamp, result)) = self.inbox.take() {
            self.unanswered -= 1;
            let Some((Written { changes, event }, today)) = outbox.report(result) else { continue };
            if stamp < outbox.revisions.of(Topic::Rows) {
                continue;
            }
            outbox.revisions.advance(if changes.is_empty() { Topic::Store } else { Topic::Reviews });
            outbox.events.extend(event);
            self.today = today;
            for ReviewChange { row, review, truth } in changes {
                truths.insert(row, truth);
                match review {
                    Some(review) => Arc::make_mut(&mut self.by_row).insert(row as u32, review),
                    None => Arc::make_mut(&mut self.by_row).remove(&(row as u32)),
                };
            }
        }
        truths.into_iter().collect()
    }
}

/// The review of a single item shows in the list, and needs no message.
pub(crate) fn review(
    log: &mut ReviewLog,
    rows: &[usize],
    judgement: Judgement,
    chosen_by: ChosenBy,
) -> Result<Written> {
    let changes = log.review_as(rows, judgement, chosen_by)?;
    let message = format!("Reviewed {} as {}.", counted(rows.len() as u64, "item"), log.word_for(judgement));
    Ok(Written { changes, event: (rows.len() > 1).then_some(Event::Done(message)) })
}

pub(crate) fn dismiss(
    log: &mut ReviewLog,
    rows: &[usize],
    reason: DismissalReason,
    note: &str,
    chosen_by: ChosenBy,
) -> Result<Written> {
    let changes = log.dismiss(rows, reason, note, chosen_by)?;
    let message = format!("Dismissed {}: {}.", counted(rows.len() as u64, "item"), reason.in_words());
    Ok(Written { changes, event: Some(Event::Done(message)) })
}

pub(crate) fn note(log: &mut ReviewLog, rows: &[usize], text: &str) -> Result<Written> {
    let changes = log.note(rows, text)?;
    let message = format!("Noted on {}.", counted(rows.len() as u64, "item"));
    Ok(Written { changes, event: Some(Event::Done(message)) })
}

pub(crate) fn reopen(log: &mut ReviewLog, closure: &Closure) -> Result<Written> {
    let changes = log.reopen(closure)?;
    Ok(Written { changes, event: Some(Event::Done("Reopened. It escalates from now on.".to_owned())) })
}

pub(crate) fn undo(log: &mut ReviewLog) -> Result<Written> {
    let undone = log.undo()?.ok_or_eyre("There is nothing to undo.")?;
    let first_row = undone.changes.first().map(|change| change.row);
    let event = Event::Undone { action: undone.action, items: undone.items, first_row };
    Ok(Written { changes: undone.changes, event: Some(event) })
}
