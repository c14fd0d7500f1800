//! Copies into a store what keeps items open in another: people's decisions, and a stop.
//!
//! A copy keeps its stamp, and is known again by it. So the same store can be taken over any number of times, and only
//! what is new in it is added.

use std::sync::Arc;

use eyre::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, ToSql};

use super::decisions::walk;
use super::reviews::{decide, take_back};
use super::{Action, Decision, Judgement, ReviewIndex, Stamp, Store, Subject};

/// One item's part in a decision.
struct Part {
    decision: Arc<Decision>,
    subject: Subject,
}

/// What is the same in a part and in its copy.
#[derive(PartialEq, Eq, Hash)]
struct Mark<'a> {
    who: &'a str,
    at: i64,
    action: &'static str,
    note: Option<&'a str>,
    key: &'a str,
}

impl Part {
    fn mark(&self) -> Mark<'_> {
        let Decision { stamp, action, note, .. } = &*self.decision;
        Mark {
            who: &stamp.who,
            at: stamp.at.as_millisecond(),
            action: action.name(),
            note: note.as_deref(),
            key: &self.subject.identity.key,
        }
    }

    /// A copy counts as the latest decision, so a benign one must not overrule what was decided here after it.
    fn is_overruled_by(&self, reviews: &ReviewIndex) -> bool {
        self.decision.action == Action::Judge(Judgement::Benign)
            && reviews.review(&self.subject).is_some_and(|review| {
                (review.judgement.is_some() || review.reopened) && review.stamp.at >= self.decision.stamp.at
            })
    }
}

/// The decisions of one store, but for the undos, which only say what is undone.
#[derive(Default)]
struct Decisions {
    parts: Vec<Part>,
    /// The stamp of the undo of each decision that has one.
    undone: HashMap<i64, Stamp>,
}

impl Decisions {
    fn read(connection: &Connection, filter: &str, values: &[&dyn ToSql]) -> rusqlite::Result<Decisions> {
        let mut all = Decisions::default();
        walk(connection, filter, values, &mut |decision, subject, _| {
            match decision.action.undoes() {
                Some(number) => _ = all.undone.insert(number, decision.stamp.clone()),
                None => all.parts.push(Part { decision: decision.clone(), subject }),
            }
            true
        })?;
        Ok(all)
    }

    fn standing(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| !self.undone.contains_key(&part.decision.number))
    }

    fn keys(&self) -> Vec<&str> {
        self.parts.iter().map(|part| part.subject.identity.key.as_str()).collect()
    }
}

impl Store {
    /// Takes over the standing decisions of an `earlier` store, and its stop. That store is left as it is.
    pub(crate) fn take_over(&mut self, earlier: &Store) -> Result<()> {
        if let Some(stop) = earlier.recorded_stop()? {
            self.take_over_stop(stop)?;
        }
        let theirs = earlier.read(|connection| Decisions::read(connection, "true", &[]))?;
        self.write_decisions(&Stamp::new(None), |transaction| {
            let keys = serde_json::Value::from(theirs.keys()).to_string();
            let ours = Decisions::read(transaction, "key IN (SELECT value FROM json_each(?))", &[&keys])?;
            undo_copies(transaction, &theirs, &ours)?;
            copy_new(transaction, &theirs, &ours)
        })
    }

    pub(crate) fn has_runs(&self) -> Result<bool> {
        self.read(|connection| connection.query_row("SELECT EXISTS (SELECT 1 FROM runs)", [], |row| row.get(0)))
    }

    /// Whether a push has written from this store, or has a dismissal to write.
    pub(crate) fn has_orders_for_a_console(&self) -> Result<bool> {
        const QUERY: &str =
            "SELECT EXISTS (SELECT 1 FROM pushes) OR EXISTS (SELECT 1 FROM dismissals WHERE source != '')";
        self.read(|connection| connection.query_row(QUERY, [], |row| row.get(0)))
    }
}

/// Takes back each copy whose original has been undone since.
fn undo_copies(transaction: &Connection, theirs: &Decisions, ours: &Decisions) -> rusqlite::Result<()> {
    let standing: HashSet<Mark> = theirs.standing().map(Part::mark).collect();
    let undone: HashMap<Mark, &Stamp> =
        theirs.parts.iter().filter_map(|part| Some((part.mark(), theirs.undone.get(&part.decision.number)?))).collect();
    let mut taken_back = HashSet::default();
    for part in ours.standing().filter(|part| !standing.contains(&part.mark())) {
        if let Some(stamp) = undone.get(&part.mark())
            && taken_back.insert(part.decision.number)
        {
            take_back(transaction, part.decision.number, None, stamp)?;
        }
    }
    Ok(())
}

fn copy_new(transaction: &Connection, theirs: &Decisions, ours: &Decisions) -> rusqlite::Result<()> {
    let known: HashSet<Mark> = ours.parts.iter().map(Part::mark).collect();
    let reviews = ReviewIndex::under_keys(transaction, &theirs.keys())?;
    let new: Vec<&Part> =
        theirs.standing().filter(|part| !known.contains(&part.mark()) && !part.is_overruled_by(&reviews)).collect();
    for parts in new.chunk_by(|one, other| one.decision.number == other.decision.number) {
        let Decision { action, note, chosen_by, stamp, .. } = &*parts[0].decision;
        decide(transaction, *action, note.as_deref(), parts.iter().map(|part| &part.subject), *chosen_by, stamp)?;
    }
    Ok(())
}
