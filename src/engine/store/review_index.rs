//! The decisions that stand, in memory, and which items each one speaks for.

use std::sync::Arc;

use cutline_core::queue::identity::Occasion;
use cutline_core::queue::{ItemMap, Truth};
use eyre::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rusqlite::{Connection, Params};

use super::reviews::walk;
use super::{Action, ChosenBy, Decision, Judgement, Stamp, Store, Subject};

/// Where an item stands after every decision about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// `None` when it has only notes or tags, or was only reopened.
    pub judgement: Option<Judgement>,
    /// Oldest first.
    pub notes: Vec<(Stamp, String)>,
    /// In lower case.
    pub tags: Vec<String>,
    pub reopened: bool,
    /// Of the judgement, or else of the latest decision.
    pub stamp: Stamp,
    /// Of the first judgement. Changing one's mind changes neither how an item came to be read, nor when.
    pub chosen_by: ChosenBy,
    pub first_number: i64,
    /// The file called the item real when it was judged.
    labelled_real: bool,
}

impl Review {
    /// Someone who is unsure claims nothing. An item that was found real after a benign review stays real.
    pub(crate) fn truth_over(&self, label: Truth) -> Truth {
        match self.judgement {
            Some(Judgement::Real) => Truth::Real,
            Some(Judgement::Benign) if label != Truth::Real || self.labelled_real => Truth::Benign,
            _ => label,
        }
    }

    /// The latest.
    pub fn note(&self) -> Option<&str> {
        self.notes.last().map(|(_, note)| note.as_str())
    }

    pub fn all_notes(&self) -> String {
        self.notes.iter().map(|(_, note)| note.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Someone looked, and did not settle it.
    pub fn is_doubtful(&self) -> bool {
        self.judgement.map_or(self.reopened, |judgement| judgement == Judgement::Unsure)
    }

    fn holds(&self) -> bool {
        self.reopened || self.judgement == Some(Judgement::Real)
    }

    fn of(mut lines: Vec<&Line>) -> Option<Review> {
        lines.sort_by_key(|line| line.decision.number);
        let judged = || lines.iter().filter(|line| matches!(line.decision.action, Action::Judge(_)));
        let Line { decision, labelled_real, .. } = judged().next_back().or(lines.last())?;
        let first = judged().next().map_or(decision, |line| &line.decision);
        let written = lines.iter().filter_map(|line| Some((&line.decision, line.decision.note.as_ref()?)));
        let (changes, notes): (Vec<_>, Vec<_>) = written.partition(|(decision, _)| decision.action == Action::Tag);
        Some(Review {
            judgement: if let Action::Judge(judgement) = decision.action { Some(judgement) } else { None },
            notes: notes.into_iter().map(|(decision, note)| (decision.stamp.clone(), note.clone())).collect(),
            tags: tags_after(changes.into_iter().flat_map(|(_, change)| change.split(' '))),
            reopened: lines.iter().any(|line| line.decision.action == Action::Reopen),
            stamp: decision.stamp.clone(),
            chosen_by: first.chosen_by,
            first_number: first.number,
            labelled_real: *labelled_real,
        })
    }
}

fn tags_after<'a>(changes: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut tags = Vec::new();
    for (sign, name) in changes.filter_map(|change| change.split_at_checked(1)) {
        tags.retain(|tag| tag != name);
        tags.extend((sign == "+").then(|| name.to_owned()));
    }
    tags
}

/// One decision about one item.
struct Line {
    decision: Arc<Decision>,
    content: i64,
    /// It is about this content only, as the first version of the store had it for an id that rows shared.
    only_content: bool,
    labelled_real: bool,
}

#[derive(Default)]
pub struct ReviewIndex {
    lines: ItemMap<Line>,
    /// Why no item with this key may close.
    holds: HashMap<String, Review>,
    /// The key that held content was reviewed under, for when the id is mapped in another way.
    held_contents: HashMap<i64, String>,
    /// The number of the last decision read.
    read_to: i64,
}

impl ReviewIndex {
    pub fn of(store: &Store) -> Result<ReviewIndex> {
        let mut reviews = ReviewIndex::default();
        reviews.catch_up(store)?;
        Ok(reviews)
    }

    /// Only what concerns these keys.
    pub fn about(store: &Store, keys: &[String]) -> Result<ReviewIndex> {
        let mut reviews = ReviewIndex::default();
        let keys = serde_json::to_string(keys)?;
        store.read(|connection| reviews.read(connection, "key IN (SELECT value FROM json_each(?))", [keys]))?;
        Ok(reviews)
    }

    /// Reads what has been decided since the last call, and returns the keys that it was about.
    pub fn catch_up(&mut self, store: &Store) -> Result<Vec<String>> {
        store.read(|connection| self.read_on(connection))
    }

    pub(super) fn read_on(&mut self, connection: &Connection) -> rusqlite::Result<Vec<String>> {
        self.read(connection, "decision > ?", [self.read_to])
    }

    fn read(&mut self, connection: &Connection, filter: &str, values: impl Params) -> rusqlite::Result<Vec<String>> {
        let mut keys = Vec::new();
        let mut lines = Vec::new();
        let mut undone = HashSet::default();
        let mut read_to = self.read_to;
        walk(
            connection,
            filter,
            values,
            |decision, Subject { identity, content, labelled_real, .. }, only_content| {
                keys.push(identity.key.clone());
                read_to = decision.number;
                match decision.action.undoes() {
                    Some(number) => _ = undone.insert(number),
                    None => lines
                        .push((identity, Line { decision: decision.clone(), content, only_content, labelled_real })),
                }
                true
            },
        )?;
        self.read_to = read_to;
        self.lines.extend(lines);
        keys.sort_unstable();
        keys.dedup();
        for key in &keys {
            self.lines.retain_under(key, |line| !undone.contains(&line.decision.number));
            self.settle_hold(key);
        }
        Ok(keys)
    }

    fn settle_hold(&mut self, key: &str) {
        let may_hold = |line: &Line| matches!(line.decision.action, Action::Reopen | Action::Judge(Judgement::Real));
        let suspects = || self.lines.under(key).iter().filter(|(_, line)| may_hold(line));
        let reviews = suspects().filter_map(|(occasion, line)| self.review_at(key, *occasion, line.content));
        match reviews.filter(Review::holds).max_by_key(|review| review.reopened) {
            Some(review) => {
                self.held_contents
                    .extend(suspects().map(|(_, line)| (line.content, key.to_owned())).collect::<Vec<_>>());
                self.holds.insert(key.to_owned(), review);
            }
            None => _ = self.holds.remove(key),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.lines.keys()
    }

    /// The occasion and content of each item that was decided on under this key.
    pub(crate) fn reviewed_under(&self, key: &str) -> HashSet<(Occasion, i64)> {
        self.lines.under(key).iter().map(|(occasion, line)| (*occasion, line.content)).collect()
    }

    pub fn is_held(&self, key: &str) -> bool {
        self.holds.contains_key(key)
    }

    /// The review of this very item.
    pub fn review(&self, subject: &Subject) -> Option<Review> {
        self.review_at(&subject.identity.key, subject.identity.occasion, subject.content)
    }

    pub(crate) fn review_at(&self, key: &str, occasion: Occasion, content: i64) -> Option<Review> {
        Review::of(self.lines.of(key, occasion).filter(|line| !line.only_content || line.content == content).collect())
    }

    /// Why an item must not be closed, whatever the policy says. Doubt keeps it open: any item with its id will do.
    pub fn hold(&self, subject: &Subject) -> Option<&Review> {
        let key = &subject.identity.key;
        let by_content = || self.holds.get(self.held_contents.get(&subject.content)?);
        self.holds.get(key).or_else(by_content).or_else(|| self.holds.get(&as_first_rounded(key)?))
    }

    /// The items with this key that have a judgement or a reopening from `since` on, each once.
    pub fn decided(&self, key: &str, since: Timestamp, reopenings: bool) -> HashSet<(Occasion, Option<i64>)> {
        let counts = |action: Action| matches!(action, Action::Judge(_)) || reopenings && action == Action::Reopen;
        let lines = self
            .lines
            .under(key)
            .iter()
            .filter(|(_, line)| counts(line.decision.action) && line.decision.stamp.at >= since);
        lines.map(|(occasion, line)| (*occasion, line.only_content.then_some(line.content))).collect()
    }
}

/// The key that the first version of the store gave a JSON id too long for a whole number.
pub(crate) fn as_first_rounded(key: &str) -> Option<String> {
    let number = key.parse::<f64>().ok().filter(|_| key.len() >= 20)?;
    Some(serde_json::Number::from_f64(number)?.to_string())
}
