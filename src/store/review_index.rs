//! The decisions that stand, in memory, and which items each one speaks for.

use std::sync::Arc;

use color_eyre::eyre::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rusqlite::Connection;

use super::reviews::walk;
use super::{Action, Decision, Identity, Judgement, Stamp, Store, Subject};
use crate::queue::Truth;

/// Where an item stands after every decision about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// `None` when it has only a note, or was only reopened.
    pub judgement: Option<Judgement>,
    /// The latest.
    pub note: Option<String>,
    pub reopened: bool,
    /// Of the judgement, or else of the latest decision.
    pub stamp: Stamp,
}

impl Review {
    pub fn truth_over(&self, label: Truth) -> Truth {
        self.judgement.map_or(label, |judgement| judgement.over(label))
    }

    fn of<'a>(lines: impl Iterator<Item = &'a Line>) -> Option<Review> {
        let mut review: Option<Review> = None;
        for Decision { action, note, stamp, .. } in lines.map(|line| &*line.decision) {
            let blank = || Review { judgement: None, note: None, reopened: false, stamp: stamp.clone() };
            let review = review.get_or_insert_with(blank);
            if let Action::Judge(judgement) = action {
                review.judgement = Some(*judgement);
            }
            if review.judgement.is_none() || matches!(action, Action::Judge(_)) {
                review.stamp.clone_from(stamp);
            }
            review.note = note.clone().or(review.note.take());
            review.reopened |= *action == Action::Reopen;
        }
        review
    }
}

struct Line {
    decision: Arc<Decision>,
    content: i64,
    shared: bool,
}

#[derive(Default)]
pub struct ReviewIndex {
    by_key: HashMap<String, Vec<Line>>,
    /// The number of the last decision read.
    read_to: i64,
}

impl ReviewIndex {
    pub fn of(store: &Store) -> Result<ReviewIndex> {
        let mut book = ReviewIndex::default();
        store.read(|connection| book.read_on(connection, |_| {}))?;
        Ok(book)
    }

    /// Only what concerns these keys.
    pub fn about<'a>(store: &Store, keys: impl Iterator<Item = &'a str>) -> Result<ReviewIndex> {
        let mut book = ReviewIndex::default();
        store.read(|connection| {
            for key in keys {
                if !book.by_key.contains_key(key) {
                    walk(connection, "key = ?", [key], |decision, subject| book.enter(decision, subject))?;
                }
            }
            Ok(())
        })?;
        Ok(book)
    }

    /// Reads what has been decided since the last call, and returns the keys that it was about.
    pub fn catch_up(&mut self, store: &Store) -> Result<Vec<String>> {
        let mut keys = Vec::new();
        store.read(|connection| self.read_on(connection, |key| keys.push(key.to_owned())))?;
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }

    pub(super) fn read_on(&mut self, connection: &Connection, mut note: impl FnMut(&str)) -> rusqlite::Result<()> {
        walk(connection, "decision > ?", [self.read_to], |decision, subject| {
            note(&subject.identity.key);
            self.enter(decision, subject)
        })
    }

    fn enter(&mut self, decision: &Arc<Decision>, subject: Subject) -> bool {
        let Identity { key, content, shared } = subject.identity;
        let lines = self.by_key.entry(key).or_default();
        match decision.action {
            Action::Undo(undone) => lines.retain(|line| line.decision.number != undone),
            _ => lines.push(Line { decision: decision.clone(), content, shared }),
        }
        self.read_to = decision.number;
        true
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.by_key.keys().map(String::as_str)
    }

    fn lines(&self, key: &str) -> &[Line] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }

    /// The review of each item of a queue that has this key, given their contents. A decision made while
    /// the key was unique stays with the content that it was about; when that is gone, it stays with the key.
    pub fn reviews(&self, key: &str, contents: &[i64]) -> Vec<Option<Review>> {
        let mut own: HashMap<i64, Vec<&Line>> = contents.iter().map(|&content| (content, Vec::new())).collect();
        for line in self.lines(key) {
            match own.get_mut(&line.content) {
                Some(lines) => lines.push(line),
                None if line.shared => {}
                None => own.values_mut().for_each(|lines| lines.push(line)),
            }
        }
        contents.iter().map(|content| Review::of(own[content].iter().copied())).collect()
    }

    /// The review of one item, when no other with its key is in view.
    pub fn review(&self, identity: &Identity) -> Option<Review> {
        Review::of(self.lines(&identity.key).iter().filter(|line| line.content == identity.content || !line.shared))
    }

    /// Why an item must not be closed, whatever the policy says. In doubt about which item was meant, it holds.
    pub fn hold(&self, identity: &Identity) -> Option<Review> {
        let exact = Review::of(self.lines(&identity.key).iter().filter(|line| line.content == identity.content));
        let holds = |review: &Review| review.reopened || review.judgement == Some(Judgement::Real);
        exact.filter(holds).or_else(|| self.review(identity).filter(holds))
    }

    /// How many items with this key have a judgement from `since` on.
    pub fn judged_since(&self, key: &str, since: Timestamp) -> usize {
        let is_recent =
            |line: &&Line| matches!(line.decision.action, Action::Judge(_)) && line.decision.stamp.at >= since;
        self.lines(key)
            .iter()
            .filter(is_recent)
            .map(|line| line.shared.then_some(line.content))
            .collect::<HashSet<_>>()
            .len()
    }

    pub(super) fn is_judged_real(&self, key: &str) -> Option<bool> {
        let judgement = Review::of(self.lines(key).iter())?.judgement?;
        (judgement != Judgement::Unsure).then_some(judgement == Judgement::Real)
    }
}
