//! An analyst's side of the store, in the rows of one queue. Every call may wait on the disk.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_core::policy::Sample;
use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::dataset::finder::{Finder, ReviewChange};
use cutline_engine::dataset::{Evaluation, Request};
use cutline_engine::explain;
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::{
    Action, Assignment, ChosenBy, Closure, Judgement, ReviewIndex, Search, Stamp, Store, Subject,
};
use eyre::{OptionExt, Result, ensure};
use foldhash::HashMap;
use jiff::Timestamp;

/// A decision that has been taken back.
pub struct Undone {
    pub action: Action,
    /// How many items the decision was about.
    pub items: usize,
    pub(crate) changes: Vec<ReviewChange>,
}

/// Where an analyst left off.
pub struct Bookmark {
    /// `None` when this queue lacks the item.
    pub row: Option<usize>,
    /// The screen's own description of its view.
    pub view: String,
}

/// Reads and writes reviews by row. The store knows items by identity, so this translates in both directions.
pub struct ReviewLog {
    request: Arc<Request>,
    finder: Finder,
    /// `None` until the file exists.
    store: Option<Store>,
    /// Where `store` and `reviews` are from.
    path: Option<PathBuf>,
    is_writable: bool,
    reviews: ReviewIndex,
    /// Keys whose reviews have changed, until their rows have been handed out.
    changed: Vec<String>,
    /// The decisions made here, which undo takes back before any of an earlier sitting.
    own: Vec<i64>,
    today: Today,
    /// What this queue calls a real item and a benign one.
    real_word: &'static str,
    benign_word: &'static str,
}

/// The day's judgements, counted as they come, since the count is shown after every keystroke.
#[derive(Default)]
struct Today {
    midnight: Option<Timestamp>,
    by_key: HashMap<String, usize>,
    total: usize,
}

impl Today {
    fn recount<'a>(&mut self, reviews: &ReviewIndex, keys: impl Iterator<Item = &'a str>) {
        let Some(midnight) = self.midnight else { return };
        for key in keys {
            let count = reviews.decided(key, midnight, false).len();
            let before = if count > 0 { self.by_key.insert(key.to_owned(), count) } else { self.by_key.remove(key) };
            self.total = self.total + count - before.unwrap_or(0);
        }
    }
}

impl ReviewLog {
    /// Takes a pass over the queue and writes nothing. The first [`ReviewLog::catch_up`] gives every reviewed row.
    pub fn open(evaluation: &Evaluation) -> Result<ReviewLog> {
        Ok(ReviewLog {
            request: evaluation.request.clone(),
            finder: Finder::of_all(&evaluation.queue)?,
            store: None,
            path: real_store_path(&evaluation.request),
            is_writable: false,
            reviews: ReviewIndex::default(),
            changed: Vec::new(),
            own: Vec::new(),
            today: Today::default(),
            real_word: Terms::of(evaluation).real,
            benign_word: Terms::of(evaluation).benign,
        })
    }

    pub(crate) fn word_for(&self, judgement: Judgement) -> &'static str {
        match judgement {
            Judgement::Real => self.real_word,
            Judgement::Benign => self.benign_word,
            Judgement::Unsure => judgement.name(),
        }
    }

    /// Moves to a queue that has grown or was read again, and returns every reviewed row of it.
    pub(crate) fn move_to(&mut self, evaluation: &Evaluation) -> Result<Vec<ReviewChange>> {
        let moved = ReviewLog::open(evaluation)?;
        let own = if moved.request.store_path() == self.request.store_path() { self.own.clone() } else { Vec::new() };
        *self = ReviewLog { own, ..moved };
        self.catch_up()
    }

    /// The rows whose review has changed since the last call, in this process or another.
    pub(crate) fn catch_up(&mut self) -> Result<Vec<ReviewChange>> {
        self.read_store()?;
        self.changed.sort_unstable();
        self.changed.dedup();
        let changes = self.rows_of(&self.changed.iter().map(String::as_str).collect::<Vec<_>>())?;
        self.changed.clear();
        Ok(changes)
    }

    /// Every row that a decision has ever been about.
    pub fn reviewed(&mut self) -> Result<Vec<ReviewChange>> {
        self.read_store()?;
        self.rows_of(&self.reviews.keys().collect::<Vec<_>>())
    }

    fn rows_of(&self, keys: &[&str]) -> Result<Vec<ReviewChange>> {
        Ok(self.finder.changes(keys, &self.finder.members(keys)?, &self.reviews))
    }

    #[cfg(test)]
    pub fn review(&mut self, rows: &[usize], judgement: Judgement) -> Result<Vec<ReviewChange>> {
        self.review_as(rows, judgement, ChosenBy::Person)
    }

    /// One decision for all of `rows`, on disk when this returns.
    pub fn review_as(
        &mut self,
        rows: &[usize],
        judgement: Judgement,
        chosen_by: ChosenBy,
    ) -> Result<Vec<ReviewChange>> {
        self.decide(Action::Judge(judgement), None, &self.finder.subjects(rows)?, chosen_by)
    }

    /// One benign decision for all of `rows`, which a push carries to their console.
    pub fn dismiss(
        &mut self,
        rows: &[usize],
        reason: DismissalReason,
        note: &str,
        chosen_by: ChosenBy,
    ) -> Result<Vec<ReviewChange>> {
        let items = self.finder.dismissed_items(rows)?;
        let stamp = self.stamp();
        let number = self.writable()?.dismiss(&items, reason, Some(note), chosen_by, &stamp)?;
        self.own.push(number);
        self.catch_up()
    }

    pub fn assign(&mut self, rows: &[usize], assignment: Assignment) -> Result<Vec<ReviewChange>> {
        self.decide(Action::Assign(assignment), None, &self.finder.subjects(rows)?, ChosenBy::Person)
    }

    pub(crate) fn save_view(&mut self, name: &str, view: &str) -> Result<()> {
        let stamp = self.stamp();
        self.writable()?.save_view(name, view, &stamp)
    }

    pub fn note(&mut self, rows: &[usize], text: &str) -> Result<Vec<ReviewChange>> {
        let rows = if text.trim().is_empty() { &[] } else { rows };
        self.decide(Action::Note, Some(text.trim()), &self.finder.subjects(rows)?, ChosenBy::Person)
    }

    /// Adds each word of `typed` as a tag, and takes off those with a minus before them.
    pub fn tag(&mut self, rows: &[usize], typed: &str) -> Result<Vec<ReviewChange>> {
        let changes: Vec<String> =
            typed.split(|c: char| c == ',' || c.is_whitespace()).filter_map(tag_change).collect();
        ensure!(!changes.is_empty(), "'{typed}' names no tag");
        self.decide(Action::Tag, Some(&changes.join(" ")), &self.finder.subjects(rows)?, ChosenBy::Person)
    }

    /// Writes nothing when the store has this layout already, or when the queue can have no store.
    pub(crate) fn save_layout(&mut self, layout: &str) -> Result<()> {
        let queue = self.request.title();
        let stamp = self.stamp();
        let saved = self.read_store()?.map(|(store, _)| store.layout(&queue)).transpose()?.flatten();
        if self.request.store_path().is_none() || saved.is_some_and(|(saved, _)| saved == layout) {
            return Ok(());
        }
        self.writable()?.add_layout(&queue, layout, &stamp)
    }

    /// Takes back this person's last judgement or note, whole. `None` when there is none.
    pub fn undo(&mut self) -> Result<Option<Undone>> {
        if self.read_store()?.is_none() {
            return Ok(None);
        }
        let own = self.own.clone();
        let stamp = self.stamp();
        let Some((action, items)) = self.writable()?.undo(&own, &stamp)? else { return Ok(None) };
        Ok(Some(Undone { action, items, changes: self.catch_up()? }))
    }

    /// Items that anyone has judged since the day began, in the queue's zone.
    pub(crate) fn reviewed_today(&mut self) -> Result<u64> {
        let midnight = self.stamp().at.to_zoned_datetime(self.request.zone.clone()).start_of_day()?.timestamp();
        self.read_store()?;
        if self.today.midnight != Some(midnight) {
            self.today = Today { midnight: Some(midnight), ..Today::default() };
            self.today.recount(&self.reviews, self.reviews.keys());
        }
        Ok(self.today.total as u64)
    }

    /// Keeps a bookmark. `view` is the caller's own, and comes back unchanged. Nothing is kept without an up-to-date
    /// store, because merely looking at a queue must neither make a store nor upgrade one.
    pub(crate) fn remember(&mut self, row: usize, view: &str) -> Result<()> {
        if !self.read_store()?.is_some_and(|(store, _)| store.is_ready_for_writes()) {
            return Ok(());
        }
        let subjects = self.finder.subjects(&[row])?;
        let stamp = self.stamp();
        for subject in &subjects {
            self.writable()?.add_bookmark(subject, view, &stamp)?;
        }
        Ok(())
    }

    /// This person's last bookmark.
    pub fn recall(&mut self) -> Result<Option<Bookmark>> {
        let who = self.stamp().who;
        let Some((store, _)) = self.read_store()? else { return Ok(None) };
        let Some((key, content, view)) = store.bookmark(&who)? else { return Ok(None) };
        let members = self.finder.members(&[&key])?.concat();
        let member = members.iter().find(|member| member.content == content).or(members.first());
        Ok(Some(Bookmark { row: member.map(|member| member.row), view }))
    }

    /// The newest `limit` closures that a typed search finds, and how many it finds in all.
    pub fn closures(&mut self, typed: &str, limit: usize) -> Result<(Vec<Closure>, u64)> {
        let search = self.search(typed)?;
        let Some((store, reviews)) = self.read_store()? else { return Ok((Vec::new(), 0)) };
        store.newest_closures(&search, reviews, limit)
    }

    pub fn search(&self, typed: &str) -> Result<Search> {
        Search::typed(typed, &self.request.zone)
    }

    /// Takes a closure back, so that its item escalates from now on.
    pub fn reopen(&mut self, closure: &Closure) -> Result<Vec<ReviewChange>> {
        self.decide(Action::Reopen, None, std::slice::from_ref(&closure.entry.subject), closure.chosen_by())
    }

    /// Stops the store's policy by hand, and says so. Where there is no store, stopping a new one would leave the real one
    /// running, so none is made.
    pub(crate) fn stop(&mut self, note: &str) -> Result<String> {
        ensure!(
            self.read_store()?.is_some(),
            "This queue has no store, so there is nothing to stop. --store names one."
        );
        let stamp = self.stamp();
        self.writable()?.stop(Some(note.trim()).filter(|note| !note.is_empty()), &stamp)?;
        Ok("Stopped. Nothing closes until someone resumes it.".to_owned())
    }

    /// Lifts the stop, and says what it was for.
    pub(crate) fn resume(&mut self, note: &str) -> Result<String> {
        const NOT_STOPPED: &str = "The policy is not stopped, so nothing has changed.";
        ensure!(self.read_store()?.is_some(), NOT_STOPPED);
        let stamp = self.stamp();
        let stop = self.writable()?.resume(note.trim(), &stamp)?.ok_or_eyre(NOT_STOPPED)?;
        Ok(explain::live::resumed(&stop))
    }

    /// Judges a closure, whether or not its item is in this queue.
    pub fn check(&mut self, closure: &Closure, judgement: Judgement) -> Result<Vec<ReviewChange>> {
        self.decide(Action::Judge(judgement), None, std::slice::from_ref(&closure.entry.subject), closure.chosen_by())
    }

    /// The audit sample of these items under this setting, as the verdict has it, or else of all that the store has closed.
    pub fn sample(&mut self, evaluation: &Evaluation) -> Result<Option<Sample>> {
        let Some((store, reviews)) = self.read_store()? else { return Ok(None) };
        let evaluation = evaluation.clone().measured()?;
        match evaluation.evidence.sample(evaluation.setting, &evaluation.goals) {
            Some(own) if own.source.is_audited => Ok(Some(own)),
            _ => store.sample(reviews, evaluation.goals.max_miss),
        }
    }

    /// The store and its standing decisions, up to date. `None` while there is no file.
    pub fn read_store(&mut self) -> Result<Option<(&Store, &ReviewIndex)>> {
        self.follow_link();
        if self.store.is_none() {
            self.store = self.request.existing_store()?;
        }
        let Some(store) = &self.store else { return Ok(None) };
        let keys = self.reviews.catch_up(store)?;
        self.today.recount(&self.reviews, keys.iter().map(String::as_str));
        self.changed.extend(keys);
        Ok(Some((store, &self.reviews)))
    }

    fn decide(
        &mut self,
        action: Action,
        note: Option<&str>,
        subjects: &[Subject],
        chosen_by: ChosenBy,
    ) -> Result<Vec<ReviewChange>> {
        if !subjects.is_empty() {
            let stamp = self.stamp();
            let number = self.writable()?.decide(action, note, subjects, chosen_by, &stamp)?;
            self.own.push(number);
        }
        self.catch_up()
    }

    /// The store, which is made or upgraded at the first write.
    fn writable(&mut self) -> Result<&mut Store> {
        self.follow_link();
        let store = match self.store.take().filter(|_| self.is_writable) {
            Some(store) => store,
            None => self.request.create_store()?,
        };
        self.is_writable = true;
        Ok(self.store.insert(store))
    }

    /// Starts afresh when a run of a policy has linked the queue to another store.
    fn follow_link(&mut self) {
        let path = real_store_path(&self.request);
        let former = std::mem::replace(&mut self.path, path);
        if former.is_some() && former != self.path {
            self.changed.extend(std::mem::take(&mut self.reviews).keys().map(String::from));
            self.store = None;
            self.is_writable = false;
            self.own.clear();
            self.today = Today::default();
        }
    }

    fn stamp(&self) -> Stamp {
        Stamp::new(self.request.now)
    }
}

/// The store's path in its one spelling. `None` while there is no store.
fn real_store_path(request: &Request) -> Option<PathBuf> {
    request.store_path()?.canonicalize().ok()
}

/// A typed word as `+name` or `-name`. `None` for a word that is only signs.
fn tag_change(word: &str) -> Option<String> {
    let name = word.trim_start_matches(['+', '-', '#']).to_lowercase();
    let sign = if word.starts_with('-') { '-' } else { '+' };
    (!name.is_empty()).then(|| format!("{sign}{name}"))
}
