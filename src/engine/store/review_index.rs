//! The decisions that stand, in memory, and which items each decision speaks for.

use std::sync::Arc;

use cutline_core::queue::identity::Occasion;
use cutline_core::queue::pulled::DismissalReason;
use cutline_core::queue::{ItemMap, Truth};
use eyre::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rusqlite::{Connection, ToSql};

use super::decisions::walk;
use super::{Action, Assignment, ChosenBy, Decision, Dismissal, Judgement, Stamp, Store, Subject};

/// Where an item stands after every decision about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// `None` when the item has only notes or tags, or was only reopened.
    pub judgement: Option<Judgement>,
    /// Oldest first.
    pub notes: Vec<(Stamp, String)>,
    /// In lower case.
    pub tags: Vec<String>,
    pub reopened: bool,
    /// A reopening came after the last judgement.
    is_reopened_since: bool,
    /// The reason of a dismissal that stands.
    pub dismissal: Option<DismissalReason>,
    /// Who has the item in hand.
    pub claim: Option<Stamp>,
    /// When the item comes back to the inbox. That moment may have passed.
    pub snoozed_until: Option<Timestamp>,
    /// The stamp of the last judgement, or else of the latest decision.
    pub stamp: Stamp,
    /// How the item was chosen for its first judgement. A change of mind changes neither how an item came to be read,
    /// nor when.
    pub chosen_by: ChosenBy,
    /// The number of that first judgement, which gives the order of reading.
    pub first_number: i64,
    /// The file called the item real when it was judged.
    labelled_real: bool,
}

impl Review {
    /// The item's truth, given its file's `label`. Someone who is unsure claims nothing. An item that was found real
    /// after a benign review stays real.
    pub(crate) fn truth_over(&self, label: Truth) -> Truth {
        match self.judgement {
            Some(Judgement::Real) => Truth::Real,
            Some(Judgement::Benign) if label != Truth::Real || self.labelled_real => Truth::Benign,
            _ => label,
        }
    }

    /// The latest note.
    pub fn note(&self) -> Option<&str> {
        self.notes.last().map(|(_, note)| note.as_str())
    }

    pub fn all_notes(&self) -> String {
        self.notes.iter().map(|(_, note)| note.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Whether someone looked at the item and did not settle its truth.
    pub fn is_doubtful(&self) -> bool {
        self.judgement.map_or(self.reopened, |judgement| judgement == Judgement::Unsure)
    }

    /// Whether a person has called the item real or benign, and nobody has reopened it since.
    pub fn is_settled(&self) -> bool {
        matches!(self.judgement, Some(Judgement::Real | Judgement::Benign)) && !self.is_reopened_since
    }

    /// Whether the review keeps its item from closing.
    fn holds(&self) -> bool {
        self.reopened || self.judgement == Some(Judgement::Real)
    }

    /// Sums up the decisions about one item. `None` when there are no decisions.
    fn of(mut lines: Vec<&Line>) -> Option<Review> {
        lines.sort_by_key(|line| line.decision.number);
        let last_judged = lines.iter().rfind(|line| line.is_judgement());
        let first_judged = lines.iter().find(|line| line.is_judgement());
        let Line { decision, labelled_real, .. } = last_judged.or(lines.last())?;
        let first = first_judged.map_or(decision, |line| &line.decision);
        let mut notes = Vec::new();
        let mut tags = Vec::new();
        let mut claim = None;
        let mut snoozed_until = None;
        for Line { decision, .. } in &lines {
            match decision.action {
                Action::Assign(Assignment::Claim) => claim = Some(decision.stamp.clone()),
                Action::Assign(Assignment::Release) => claim = None,
                Action::Assign(Assignment::Snooze(until)) => snoozed_until = Some(until),
                Action::Assign(Assignment::Wake) => snoozed_until = None,
                _ => {}
            }
            match &decision.note {
                Some(changes) if decision.action == Action::Tag => change_tags(&mut tags, changes),
                Some(note) => notes.push((decision.stamp.clone(), note.clone())),
                None => {}
            }
        }
        let unopposed = lines.iter().rev().take_while(|line| !line.opposes_dismissal());
        Some(Review {
            is_reopened_since: lines.iter().any(|line| line.is_reopening() && line.decision.number >= decision.number),
            dismissal: unopposed.filter_map(|line| line.decision.dismissal).next(),
            judgement: if let Action::Judge(judgement) = decision.action { Some(judgement) } else { None },
            notes,
            tags,
            claim,
            snoozed_until,
            reopened: lines.iter().any(|line| line.is_reopening()),
            stamp: decision.stamp.clone(),
            chosen_by: first.chosen_by,
            first_number: first.number,
            labelled_real: *labelled_real,
        })
    }
}

/// Applies changes such as `+vip -spam`.
fn change_tags(tags: &mut Vec<String>, changes: &str) {
    for (sign, name) in changes.split(' ').filter_map(|change| change.split_at_checked(1)) {
        tags.retain(|tag| tag != name);
        if sign == "+" {
            tags.push(name.to_owned());
        }
    }
}

/// One decision about one item.
struct Line {
    decision: Arc<Decision>,
    content: i64,
    /// The decision is about this content only, as the first version of the store recorded it for an id that rows
    /// shared.
    only_content: bool,
    labelled_real: bool,
}

impl Line {
    fn is_judgement(&self) -> bool {
        matches!(self.decision.action, Action::Judge(_))
    }

    fn is_reopening(&self) -> bool {
        self.decision.action == Action::Reopen
    }

    /// Whether the decision withdraws an earlier dismissal of its item.
    fn opposes_dismissal(&self) -> bool {
        self.may_hold() || self.decision.action == Action::Judge(Judgement::Unsure)
    }

    /// Whether the decision keeps its item open, unless a later judgement overrules it.
    fn may_hold(&self) -> bool {
        matches!(self.decision.action, Action::Reopen | Action::Judge(Judgement::Real))
    }
}

/// A store's standing decisions by item. It follows the store by reading only the decisions that are new.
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

    /// An index of only the decisions that concern these keys.
    pub fn about(store: &Store, keys: &[String]) -> Result<ReviewIndex> {
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        store.read(|connection| ReviewIndex::under_keys(connection, &keys))
    }

    /// An index of only the keys of which someone has been unsure, or has reopened an item. No other can be
    /// [`Review::is_doubtful`].
    pub(crate) fn of_doubted(store: &Store) -> Result<ReviewIndex> {
        const FILTER: &str = "key IN (SELECT key FROM decisions CROSS JOIN reviews ON decision = number
            WHERE action IN ('unsure', 'reopen'))";
        let mut reviews = ReviewIndex::default();
        store.read(|connection| reviews.read(connection, FILTER, &[]))?;
        Ok(reviews)
    }

    /// [`ReviewIndex::about`] inside the caller's transaction.
    pub(super) fn under_keys(connection: &Connection, keys: &[&str]) -> rusqlite::Result<ReviewIndex> {
        let mut reviews = ReviewIndex::default();
        let keys = serde_json::Value::from(keys).to_string();
        reviews.read(connection, "key IN (SELECT value FROM json_each(?))", &[&keys])?;
        Ok(reviews)
    }

    /// An index that says all that [`ReviewIndex::of`] would of these items, and costs no more for a large store.
    pub fn concerning<'a>(store: &Store, subjects: impl Iterator<Item = &'a Subject>) -> Result<ReviewIndex> {
        const FILTER: &str = "key IN (SELECT value FROM json_each(?)
            UNION SELECT key FROM reviews WHERE content IN (SELECT value FROM json_each(?)))";
        const LAST: &str = "SELECT coalesce(max(number), 0) FROM decisions";
        let mut keys = Vec::new();
        let mut contents = Vec::new();
        for subject in subjects {
            keys.push(subject.identity.key.clone());
            keys.extend(as_first_rounded(&subject.identity.key));
            contents.push(subject.content);
        }
        let keys = serde_json::to_string(&keys)?;
        let contents = serde_json::Value::from(contents).to_string();
        store.read(|connection| {
            let mut reviews = ReviewIndex::default();
            reviews.read(connection, FILTER, &[&keys, &contents])?;
            reviews.read_to = connection.query_row(LAST, [], |row| row.get(0))?;
            Ok(reviews)
        })
    }

    /// Reads the decisions made since the last call, and returns the keys that they were about.
    pub fn catch_up(&mut self, store: &Store) -> Result<Vec<String>> {
        store.read(|connection| self.read_on(connection))
    }

    /// [`ReviewIndex::catch_up`] inside the caller's transaction.
    pub(super) fn read_on(&mut self, connection: &Connection) -> rusqlite::Result<Vec<String>> {
        let read_to = self.read_to;
        self.read(connection, "decision > ?", &[&read_to])
    }

    fn read(&mut self, connection: &Connection, filter: &str, values: &[&dyn ToSql]) -> rusqlite::Result<Vec<String>> {
        let mut keys = Vec::new();
        let mut lines = Vec::new();
        let mut undone = HashSet::default();
        let mut read_to = self.read_to;
        walk(connection, filter, values, &mut |decision,
                                               Subject { identity, content, labelled_real, .. },
                                               only_content| {
            keys.push(identity.key.clone());
            read_to = decision.number;
            match decision.action.undoes() {
                Some(number) => _ = undone.insert(number),
                None => {
                    lines.push((identity, Line { decision: decision.clone(), content, only_content, labelled_real }))
                }
            }
            true
        })?;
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

    /// Works out again whether the decisions under a key keep its items open. A reopening is the reason given first.
    fn settle_hold(&mut self, key: &str) {
        let suspects = self.lines.under(key).iter().filter(|(_, line)| line.may_hold());
        let reviews = suspects.clone().filter_map(|(occasion, line)| self.review_at(key, *occasion, line.content));
        let Some(review) = reviews.filter(Review::holds).max_by_key(|review| review.reopened) else {
            self.holds.remove(key);
            return;
        };
        for (_, line) in suspects {
            self.held_contents.insert(line.content, key.to_owned());
        }
        self.holds.insert(key.to_owned(), review);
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

    pub(crate) fn holds_any(&self) -> bool {
        !self.holds.is_empty()
    }

    /// The review that keeps an item from closing, whatever the policy says. Doubt keeps an item open, so a hold on any
    /// item with the same id or content counts.
    pub fn hold(&self, subject: &Subject) -> Option<&Review> {
        if !self.holds_any() {
            return None;
        }
        let key = &subject.identity.key;
        self.holds
            .get(key)
            .or_else(|| self.holds.get(self.held_contents.get(&subject.content)?))
            .or_else(|| self.holds.get(&as_first_rounded(key)?))
    }

    /// Whether a dismissal stands: it is not undone, and no later decision opposes it. Doubt keeps an item open, so a
    /// later hold on any item with the same id opposes it too.
    pub fn upholds(&self, dismissal: &Dismissal) -> bool {
        let identity = &dismissal.subject.identity;
        let mut is_made = false;
        for (occasion, line) in self.lines.under(&identity.key) {
            is_made |= line.decision.number == dismissal.decision;
            let opposes = line.may_hold() || line.opposes_dismissal() && occasion.is_same(identity.occasion);
            if opposes && line.decision.number > dismissal.decision {
                return false;
            }
        }
        is_made
    }

    /// The items with this key that have a judgement or a reopening from `since` on, each once.
    pub fn decided(&self, key: &str, since: Timestamp, reopenings: bool) -> HashSet<(Occasion, Option<i64>)> {
        let mut items = HashSet::default();
        for (occasion, line) in self.lines.under(key) {
            let counts = line.is_judgement() || reopenings && line.is_reopening();
            if counts && line.decision.stamp.at >= since {
                items.insert((*occasion, line.only_content.then_some(line.content)));
            }
        }
        items
    }
}

/// The key that the first version of the store gave a JSON id too long for a whole number.
pub(crate) fn as_first_rounded(key: &str) -> Option<String> {
    let number = key.parse::<f64>().ok().filter(|_| key.len() >= 20)?;
    Some(serde_json::Number::from_f64(number)?.to_string())
}
