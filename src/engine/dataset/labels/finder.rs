//! Finds the rows that a review is about. It holds eight bytes a row, and confirms each find against the record.

use cutline_core::parallel;
use cutline_core::queue::identity::{Identity, Occasion, content_hash};
use cutline_core::queue::pulled::Stamps;
use cutline_core::queue::{Queue, Record, Truth};
use eyre::Result;
use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::store::{DismissedItem, Review, ReviewIndex, Subject};

/// More rows than this under one key are read once and remembered.
const CROWD: usize = 4;

/// A row that has the key that was asked for.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub row: usize,
    pub occasion: Occasion,
    pub content: i64,
}

/// A row's review as it now stands.
#[derive(Clone, Debug, PartialEq)]
pub struct ReviewChange {
    pub row: usize,
    pub review: Option<Review>,
    /// The review's, or else the file's own label.
    pub truth: Truth,
}

/// An index from an item's key to its rows.
pub struct Finder {
    queue: Queue,
    /// The top half of a key's hash beside its row, ascending.
    rows: Vec<u64>,
    /// The members of keys that many rows have, by the key's hash. Reading them all would slow a keystroke.
    crowds: HashMap<u64, Vec<Member>>,
}

fn hash(key: &str) -> u64 {
    xxh3_64(key.as_bytes())
}

fn short(hash: u64) -> u64 {
    hash >> 32
}

fn row_of(entry: u64) -> usize {
    entry as u32 as usize
}

impl Finder {
    /// A finder for any key, as the dashboard needs.
    pub fn of_all(queue: &Queue) -> Result<Finder> {
        let mut finder = Finder::of(queue, |_| true)?;
        let crowded = finder.rows.chunk_by(|a, b| short(*a) == short(*b)).filter(|run| run.len() > CROWD);
        let mut crowds: HashMap<u64, Vec<Member>> = HashMap::default();
        let rows = crowded.flatten().map(|&entry| row_of(entry)).collect();
        finder.read(rows, |key, member| crowds.entry(hash(key)).or_default().push(member))?;
        finder.crowds = crowds;
        Ok(finder)
    }

    /// A finder that knows only these keys.
    pub(crate) fn of_some(queue: &Queue, keys: &[&str]) -> Result<Finder> {
        let wanted: HashSet<u64> = keys.iter().map(|key| hash(key)).collect();
        Finder::of(queue, |hash| wanted.contains(&hash))
    }

    fn of(queue: &Queue, wanted: impl Fn(u64) -> bool + Sync) -> Result<Finder> {
        let mut rows = queue.each_identity(|row, key, _| {
            let hash = hash(key);
            wanted(hash).then(|| short(hash) << 32 | row as u64)
        })?;
        parallel::sort(&mut rows);
        Ok(Finder { queue: queue.clone(), rows, crowds: HashMap::default() })
    }

    /// The rows whose keys share the top half of their hash with `key`.
    fn candidates(&self, key: &str) -> impl Iterator<Item = usize> {
        let wanted = short(hash(key));
        let from = self.rows.partition_point(|&entry| short(entry) < wanted);
        self.rows[from..].iter().take_while(move |&&entry| short(entry) == wanted).map(|&entry| row_of(entry))
    }

    /// For each of `keys`, which are distinct, the rows that have it.
    pub fn members(&self, keys: &[&str]) -> Result<Vec<Vec<Member>>> {
        let mut members: Vec<Vec<Member>> =
            keys.iter().map(|key| self.crowds.get(&hash(key)).cloned().unwrap_or_default()).collect();
        let unread: HashMap<&str, usize> =
            keys.iter().copied().zip(0..).filter(|&(_, place)| members[place].is_empty()).collect();
        self.read(unread.keys().flat_map(|key| self.candidates(key)).collect(), |key, member| {
            if let Some(&place) = unread.get(key) {
                members[place].push(member);
            }
        })?;
        Ok(members)
    }

    /// The review and the truth of every row that has one of `keys`, in the queue's order.
    pub fn changes(&self, keys: &[&str], members: &[Vec<Member>], reviews: &ReviewIndex) -> Vec<ReviewChange> {
        let mut changes = Vec::new();
        for (key, members) in keys.iter().zip(members) {
            for &Member { row, occasion, content } in members {
                let review = reviews.review_at(key, occasion, content);
                let label = self.queue.label_of(row);
                let truth = review.as_ref().map_or(label, |review| review.truth_over(label));
                changes.push(ReviewChange { row, review, truth });
            }
        }
        changes.sort_unstable_by_key(|change| change.row);
        changes
    }

    /// Hands `take` the key and member of each row, in the queue's order.
    fn read(&self, mut rows: Vec<usize>, mut take: impl FnMut(&str, Member)) -> Result<()> {
        rows.sort_unstable();
        rows.dedup();
        self.queue.convert_records(
            rows,
            |row, record| self.member(row, record),
            |found| {
                for (key, member) in found {
                    take(&key, member);
                }
                Ok(())
            },
        )
    }

    fn member(&self, row: usize, record: &Record) -> (String, Member) {
        let Identity { key, occasion } = self.queue.identity(row, record);
        (key, Member { row, occasion, content: content_hash(record) })
    }

    pub fn subjects(&self, rows: &[usize]) -> Result<Vec<Subject>> {
        subjects(&self.queue, rows)
    }

    pub fn dismissed_items(&self, rows: &[usize]) -> Result<Vec<DismissedItem>> {
        dismissed_items(&self.queue, rows)
    }
}

/// The items at `rows`, in the queue's order. Copies of one item are given once.
pub fn subjects(queue: &Queue, rows: &[usize]) -> Result<Vec<Subject>> {
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    let mut subjects = Vec::<Subject>::new();
    let mut places = HashMap::default();
    queue.convert_records(
        rows,
        |row, record| Subject::for_review(queue, row, record),
        |more| {
            for subject in more {
                match *places.entry(subject.identity.clone()).or_insert(subjects.len()) {
                    place if place < subjects.len() => subjects[place].labelled_real |= subject.labelled_real,
                    _ => subjects.push(subject),
                }
            }
            Ok(())
        },
    )?;
    Ok(subjects)
}

/// The items at `rows` as a dismissal records them, in the queue's order.
pub fn dismissed_items(queue: &Queue, rows: &[usize]) -> Result<Vec<DismissedItem>> {
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    rows.dedup();
    let mut items = Vec::new();
    queue.convert_records(
        rows,
        |row, record| DismissedItem { subject: Subject::for_review(queue, row, record), stamps: Stamps::of(record) },
        |more| {
            items.extend(more);
            Ok(())
        },
    )?;
    Ok(items)
}
