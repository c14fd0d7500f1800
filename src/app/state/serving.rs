//! Items that are put before the reviewer one by one: likeliest first, or as a plan drew them. Only this module knows which
//! item is on offer, and so how each reviewed item was chosen.

use std::sync::Arc;

use cutline_core::sorting::Ordered;
use cutline_engine::apply::plan::waiting_rows;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::backlog::ReadingHistory;
use cutline_engine::store::ChosenBy;
use eyre::Result;

use super::event::Event;
use super::likeliest::{Likeliest, Ranking};
use super::outbox::Outbox;
use super::reviews::Reviews;
use super::revision::{Revision, Topic};
use super::served::Served;

/// The order in which items are served, and the reviewer's place in that order.
#[derive(Default)]
pub struct Serving {
    served: Option<Served>,
    /// The rows that have been read, then the row on offer, then the other unread rows.
    rows: Arc<Vec<u32>>,
    /// The place of the row on offer. The place moves with the keystroke, before the review is on disk.
    next: usize,
    /// When `rows` were last put in order.
    arranged: Revision,
    likeliest: Likeliest,
}

impl Serving {
    pub fn served(&self) -> Option<&Served> {
        self.served.as_ref()
    }

    pub fn is_likeliest(&self) -> bool {
        matches!(self.served, Some(Served::Likeliest { .. }))
    }

    /// The number of the plan that is served.
    pub fn plan(&self) -> Option<i64> {
        if let Some(Served::Plan { number, .. }) = self.served { Some(number) } else { None }
    }

    /// Empty until the first order has been made.
    pub fn rows(&self) -> &Arc<Vec<u32>> {
        &self.rows
    }

    /// How many of [`Serving::rows`] have been read.
    pub fn done(&self) -> usize {
        self.next
    }

    pub fn ranking(&self) -> Option<&Ranking> {
        self.likeliest.ranking()
    }

    pub fn is_on_offer(&self, rows: &[usize]) -> bool {
        self.rows.get(self.next).is_some_and(|&offered| rows == [offered as usize])
    }

    pub(super) fn switch(&mut self, served: Option<Served>, outbox: &mut Outbox) {
        if served != self.served {
            // A plan is served blind, which changes what every item may show.
            let is_about_plan = self.plan().is_some() || matches!(served, Some(Served::Plan { .. }));
            self.served = served;
            self.rows = Arc::default();
            self.next = 0;
            self.arranged = Revision::default();
            self.likeliest.restart();
            outbox.revisions.advance(if is_about_plan { Topic::Scores } else { Topic::Order });
            outbox.events.push(Event::ServingChanged);
        }
    }

    pub(super) fn forget_rows(&mut self) {
        *self = Serving { served: self.served.take(), ..Serving::default() };
    }

    /// These rows are being reviewed. Returns how they were chosen.
    pub(super) fn take(&mut self, rows: &[usize]) -> ChosenBy {
        let was_offered = self.is_on_offer(rows);
        self.next += usize::from(was_offered);
        // Even a review that fails to be written must be followed by a new look at what is unread.
        self.arranged = Revision::default();
        match self.served {
            Some(Served::Likeliest { .. }) if was_offered => ChosenBy::Model,
            Some(Served::Plan { .. }) if rows.iter().all(|&row| self.rows.contains(&(row as u32))) => ChosenBy::Plan,
            _ => ChosenBy::Person,
        }
    }

    /// Puts the rows in order again after reviews. `is_measured` says that the evidence has counted every review and plan in the store.
    pub(super) fn keep_up(
        &mut self,
        evaluation: &Evaluation,
        reviews: &Reviews,
        is_measured: bool,
        outbox: &mut Outbox,
    ) {
        // While a review is on its way to the disk, its item would come back as unread.
        match self.served.clone().filter(|_| reviews.is_settled()) {
            None => {}
            Some(Served::Likeliest { words }) => {
                let kept_up = self.follow_ranking(&words, evaluation, reviews, outbox);
                if outbox.report(kept_up).is_none() {
                    self.switch(None, outbox);
                }
            }
            Some(Served::Plan { number, .. }) => {
                let is_new = self.rows.is_empty() && is_measured;
                if is_new || self.arranged < outbox.revisions.of(Topic::Reviews) {
                    let (done, waiting) = planned_rows(number, evaluation, reviews);
                    self.arrange(&done, waiting, outbox);
                }
                if self.next == self.rows.len() && is_measured {
                    self.switch(None, outbox);
                    outbox.events.push(Event::PlanEnded);
                }
            }
        }
    }

    fn follow_ranking(
        &mut self,
        words: &str,
        evaluation: &Evaluation,
        reviews: &Reviews,
        outbox: &mut Outbox,
    ) -> Result<()> {
        let before = self.may_stop();
        let has_changed = self.likeliest.keep_up(words, evaluation, reviews, outbox)?;
        if before == Some(false) && self.may_stop() == Some(true) {
            outbox.events.push(Event::MayStop);
        }
        let is_due = has_changed || self.arranged == Revision::default();
        if is_due
            && let Some(reading) = self.likeliest.reading()
            && let Some(ranking) = self.likeliest.ranking()
        {
            // Someone may be reading the item on offer, so that item keeps its place. An item whose review was undone
            // comes first.
            let kept = self.rows.iter().take(self.next + 1).copied().find(|&row| is_unread(reading, row));
            let others = ranking.order.rows.iter().copied().filter(|&row| is_unread(reading, row) && Some(row) != kept);
            let done = reading.rows.clone();
            let unread = kept.into_iter().chain(others).collect();
            self.arrange(&done, unread, outbox);
        }
        Ok(())
    }

    /// Whether it is safe to stop reading. `None` until the first ranking has come.
    fn may_stop(&self) -> Option<bool> {
        self.ranking().map(|ranking| ranking.outlook.stop.is_some())
    }

    fn arrange(&mut self, done: &[u32], unread: Vec<u32>, outbox: &mut Outbox) {
        self.rows = Arc::new([done, &unread].concat());
        self.next = done.len();
        self.arranged = outbox.revisions.advance(Topic::Order);
    }
}

/// The items that a plan drew: those that have been labelled, in that order, and those that wait.
fn planned_rows(plan: i64, evaluation: &Evaluation, reviews: &Reviews) -> (Vec<u32>, Vec<u32>) {
    let draws = &evaluation.draws.recorded.draws;
    let Some(draw) = draws.iter().find(|draw| draw.source.plan == Some(plan)) else { return Default::default() };
    let queue = &evaluation.queue;
    let mut waiting: Vec<u32> = waiting_rows(evaluation, draw).into_iter().map(|row| row as u32).collect();
    // The draws learn of a doubt only when they are read again.
    waiting.retain(|&row| reviews.judgement(row).is_none());
    let mut listed: foldhash::HashSet<usize> = waiting.iter().map(|&row| queue.item_of(row as usize)).collect();
    let mut done = draw.drawn.clone();
    done.retain(|&row| listed.insert(queue.item_of(row as usize)));
    done.order_by_key(|&row| reviews.of(row).map(|review| review.first_number));
    (done, waiting)
}

fn is_unread(reading: &ReadingHistory, row: u32) -> bool {
    reading.is_unread.get(row as usize) == Some(&true)
}
