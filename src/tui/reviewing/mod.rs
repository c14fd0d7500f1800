//! An analyst's decisions. Each goes to the store first, and reaches the screen only once it is on disk.

mod blind;
mod resume;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use color_eyre::eyre::{OptionExt, Result};
use foldhash::HashMap;
use ratatui::style::Style;

use super::action::Motion;
use super::app::App;
use super::dialogs::Pending;
use super::jobs::Lane;
use super::panels::Trust;
use crate::explain::format::{amount, count, counted};
use crate::queue::Truth;
use crate::state::{Change, ReviewLog};
use crate::store::{Judgement, Review};

/// Past this many changes, building the index again is quicker than looking through them.
const MOST_PATCHES: usize = 200;

#[derive(Default)]
pub struct Reviews {
    /// Used only on the lane of writes.
    review_log: Arc<Mutex<Option<ReviewLog>>>,
    standing: HashMap<u32, Review>,
    /// The truth of every row that a decision was ever about.
    pub truths: HashMap<u32, Truth>,
    /// Changes of truth since the index was built.
    pub patches: usize,
    today: u64,
    is_attached: bool,
    has_decided: bool,
}

impl Reviews {
    pub fn forget_rows(&mut self) {
        self.standing.clear();
        self.truths.clear();
    }
}

impl App {
    /// Runs `work` at the desk, after every earlier write.
    pub fn at_desk<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut ReviewLog) -> Result<T> + Send + 'static,
        finish: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        if !self.reviews.is_attached {
            return self.fail("The queue is still being read.");
        }
        let review_log = self.reviews.review_log.clone();
        let work = move || {
            work(
                review_log
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .as_mut()
                    .ok_or_eyre("the store could not be opened")?,
            )
        };
        self.start(Lane::Writes, work, finish);
    }

    /// Writes at the desk, and then shows the rows that changed and `message`.
    pub fn write(
        &mut self,
        work: impl FnOnce(&mut ReviewLog) -> Result<Vec<Change>> + Send + 'static,
        message: Option<String>,
    ) {
        self.at_desk(
            move |review_log| Ok((work(review_log)?, review_log.reviewed_today()?)),
            move |app, (changes, today)| {
                app.take_changes(changes, today);
                message.inspect(|message| app.tell(message));
            },
        );
    }

    pub fn attach_desk(&mut self) {
        let (slot, evaluation) = (self.reviews.review_log.clone(), self.evaluation.clone());
        let is_first = !std::mem::replace(&mut self.reviews.is_attached, true);
        let attach = move || {
            let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
            let (changes, review_log) = match &mut *slot {
                Some(review_log) => (review_log.move_to(&evaluation)?, review_log),
                empty => {
                    let review_log = empty.insert(ReviewLog::open(&evaluation)?);
                    (review_log.catch_up()?, review_log)
                }
            };
            Ok((changes, review_log.reviewed_today()?, if is_first { review_log.recall()? } else { None }))
        };
        self.start(Lane::Writes, attach, |app, (changes, today, bookmark)| {
            app.take_changes(changes, today);
            bookmark.into_iter().for_each(|bookmark| app.resume(bookmark));
        });
    }

    pub fn catch_up(&mut self) {
        if self.reviews.is_attached {
            self.write(ReviewLog::catch_up, None);
        }
    }

    fn take_changes(&mut self, changes: Vec<Change>, today: u64) {
        self.reviews.today = today;
        self.refresh_audit();
        if changes.is_empty() {
            return;
        }
        for Change { row, review, truth } in changes {
            self.reviews.truths.insert(row as u32, truth);
            match review {
                Some(review) => self.reviews.standing.insert(row as u32, review),
                None => self.reviews.standing.remove(&(row as u32)),
            };
        }
        self.count_reviews();
        self.trust = Trust::Unasked;
        self.refresh_trust();
        self.refresh_slices();
        if self.list.query.unreviewed || self.list.query.is_live() {
            self.refresh_list();
        }
    }

    /// Brings the matrix into line with the reviews.
    pub fn count_reviews(&mut self) {
        let evaluation = &mut self.evaluation;
        let uncounted = self.reviews.truths.iter().map(|(&row, &truth)| (row as usize, truth));
        let uncounted: Vec<(usize, Truth)> =
            uncounted.filter(|&(row, truth)| evaluation.queue.truth[row] != truth).collect();
        self.reviews.patches += uncounted.len();
        if uncounted.len() <= MOST_PATCHES {
            uncounted
                .into_iter()
                .for_each(|(row, truth)| evaluation.analysis.index.relabel(&mut evaluation.analysis.queue, row, truth));
        }
        if self.reviews.patches > MOST_PATCHES {
            self.rebuild();
        }
    }

    /// The rows that a decision would be about: the selection, or else the entry under the cursor.
    fn rows_in_hand(&self) -> Vec<usize> {
        let current = BTreeSet::from_iter(self.list.current());
        self.list.listing.members(if self.list.selected.is_empty() { &current } else { &self.list.selected })
    }

    pub fn review(&mut self, judgement: Judgement) {
        let rows = self.rows_in_hand();
        if rows.len() > 1 {
            let text = format!(
                "Review {} as {}? One undo takes them all back.",
                counted(rows.len() as u64, "item"),
                judgement.name()
            );
            self.confirm("Review", text, Pending::Review(rows, judgement));
        } else if !rows.is_empty() {
            self.record(rows, judgement);
        }
    }

    pub fn record(&mut self, rows: Vec<usize>, judgement: Judgement) {
        if !self.reviews.is_attached {
            return self.fail("The queue is still being read.");
        }
        let message = (rows.len() > 1)
            .then(|| format!("Reviewed {} as {}.", counted(rows.len() as u64, "item"), judgement.name()));
        self.write(move |review_log| review_log.review(&rows, judgement), message);
        self.reviews.has_decided = true;
        // The cursor moves on at once, so that a quick second key is never about the same item.
        if std::mem::take(&mut self.list.selected).is_empty() {
            let next = self.list.listing.rows.get(self.list.cursor.at + 1).copied();
            if self.list.current().zip(next).is_some_and(|(row, _)| self.list.expanded.remove(&row)) {
                self.list.expanded.extend(next);
            }
            self.move_in_list(Motion::Line(1));
        }
        self.remember_place();
    }

    pub fn add_note(&mut self, text: String) {
        let rows = self.rows_in_hand();
        if !rows.is_empty() && !text.is_empty() {
            let message = format!("Noted on {}.", counted(rows.len() as u64, "item"));
            self.write(move |review_log| review_log.note(&rows, &text), Some(message));
        }
    }

    pub fn undo(&mut self) {
        self.at_desk(
            |review_log| Ok((review_log.undo()?, review_log.reviewed_today()?)),
            |app, (undone, today)| {
                let Some(undone) = undone else { return app.fail("There is nothing to undo.") };
                app.list.seek = undone.changes.first().map(|change| change.row as u32);
                let item = app.list.seek.filter(|_| undone.items == 1).and_then(|row| app.list.items.get(&row));
                let what =
                    item.map_or(counted(undone.items as u64, "item"), |item| app.evaluation.queue.id_of(&item.record));
                app.take_changes(undone.changes, today);
                app.refresh_list();
                app.tell(&format!("Undone: {}, on {what}.", undone.action.name()));
            },
        );
    }

    pub fn select(&mut self) {
        let Some(row) = self.list.current() else { return };
        if !self.list.selected.remove(&row) {
            self.list.selected.insert(row);
        }
        self.move_in_list(Motion::Line(1));
    }

    pub fn select_all(&mut self) {
        let (rows, selected) = (&self.list.listing.rows, &mut self.list.selected);
        *selected = if selected.len() == rows.len() { BTreeSet::new() } else { rows.iter().copied().collect() };
    }

    fn judgement(&self, row: u32) -> Option<Judgement> {
        self.reviews.standing.get(&row)?.judgement
    }

    pub fn reviewed_rows(&self) -> Vec<usize> {
        self.reviews
            .standing
            .iter()
            .filter(|(_, review)| review.judgement.is_some())
            .map(|(&row, _)| row as usize)
            .collect()
    }

    pub fn is_reviewing(&self) -> bool {
        self.preferences.blind || self.reviews.has_decided || !self.reviews.standing.is_empty()
    }

    pub fn review_mark(&self, row: u32) -> (&'static str, Style) {
        match self.reviews.standing.get(&row).map(|review| review.judgement) {
            Some(Some(Judgement::Real)) => ("R", self.theme.real().bold()),
            Some(Some(Judgement::Benign)) => ("B", self.theme.benign().bold()),
            Some(Some(Judgement::Unsure)) => ("?", self.theme.caution().bold()),
            Some(None) => ("✎", self.theme.quiet()),
            None => (" ", self.theme.text()),
        }
    }

    pub fn review_in_words(&self, row: u32) -> Option<String> {
        self.reviews.standing.get(&row).map(|review| self.describe_review(review))
    }

    pub fn describe_review(&self, review: &Review) -> String {
        let what: Vec<&str> =
            review.judgement.map(Judgement::name).into_iter().chain(review.reopened.then_some("reopened")).collect();
        let what = if what.is_empty() { "noted".to_owned() } else { what.join(", ") };
        let note = review.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        format!("{what} by {}, {}{note}", review.stamp.who, self.local_time(review.stamp.at))
    }

    pub fn local_time(&self, time: jiff::Timestamp) -> String {
        self.evaluation.request.zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
    }

    pub fn review_progress(&self) -> Option<String> {
        let budget = self.evaluation.goals.budget.map(|budget| format!(" of {}", amount(budget))).unwrap_or_default();
        self.is_reviewing().then(|| format!("{}{budget} reviewed today", count(self.reviews.today)))
    }
}
