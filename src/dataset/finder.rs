//! Finds the rows that have a key. It holds eight bytes a row, and confirms each find against the record.

use std::sync::{Mutex, PoisonError};

use color_eyre::eyre::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::queue::{Cell, Queue, Record, Role, Table, Truth};
use crate::read::{Mapping, Words};
use crate::store::{Identity, Subject};

/// More rows than this under one key are read once and remembered.
const CROWD: usize = 4;

/// A row that has the key that was asked for.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub row: usize,
    pub content: i64,
    /// The file's own label.
    pub label: Truth,
}

pub struct Finder {
    queue: Queue,
    words: Words,
    /// The top half of a key's hash beside its row, ascending.
    rows: Vec<u64>,
    /// The members of keys that many rows have, by the key's exact hash. Reading them all would slow a keystroke.
    crowds: HashMap<u64, Vec<Member>>,
}

/// A scan gives a number as it is written and a record as it is parsed, so both are hashed in one form.
fn hash(key: &str) -> u64 {
    if key.starts_with(['{', '[']) {
        return xxh3_64(&key.bytes().filter(u8::is_ascii_alphabetic).collect::<Vec<u8>>());
    }
    let is_plain = key.len() < 20 && key.bytes().all(|byte| byte.is_ascii_digit());
    match if is_plain { None } else { key.parse::<f64>().ok() } {
        Some(number) => xxh3_64(number.to_string().as_bytes()),
        None => xxh3_64(key.as_bytes()),
    }
}

fn short(hash: u64) -> u64 {
    hash >> 32
}

fn row_of(entry: u64) -> usize {
    entry as u32 as usize
}

/// What `pick` makes of each row and the hash of its key, in no order. Only items without an id are read whole.
fn each_hash<T: Send>(queue: &Queue, pick: impl Fn(usize, u64) -> Option<T> + Sync) -> Result<Vec<T>> {
    // Reserving touches no memory, and saves holding the result twice while it grows.
    let all = Mutex::new(Vec::with_capacity(queue.len()));
    let add = |picked: Vec<T>| all.lock().unwrap_or_else(PoisonError::into_inner).extend(picked);
    let part = |first_row: usize, table: &Table| {
        let (mut picked, mut nameless) = (Vec::new(), Vec::new());
        for (row, id) in (first_row..).zip(table.columns[0].iter().map(|cell| cell.text())) {
            if Identity::is_id(&id) { picked.extend(pick(row, hash(&id))) } else { nameless.push(row) }
        }
        add(picked);
        Ok(nameless)
    };
    let read_whole = |rows: &mut dyn Iterator<Item = usize>| {
        let convert = |row, record| pick(row, hash(&Subject::of(queue, &record, false).identity.key));
        queue.convert_records(rows, convert, |picked| {
            add(picked.into_iter().flatten().collect());
            Ok(())
        })
    };
    match queue.roles.get(&Role::Id) {
        Some(field) => read_whole(&mut queue.scan(std::slice::from_ref(field), part)?.into_iter().flatten())?,
        None => read_whole(&mut (0..queue.len()))?,
    }
    Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// The keys that more than one row has.
#[derive(Default)]
pub struct Repeats(HashSet<u64>);

impl Repeats {
    pub fn of(queue: &Queue) -> Result<Repeats> {
        if !queue.roles.contains_key(&Role::Id) {
            return Ok(Repeats::default());
        }
        let mut hashes = each_hash(queue, |_, hash| Some(hash))?;
        hashes.par_sort_unstable();
        Ok(Repeats(hashes.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect()))
    }

    pub fn has(&self, key: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&hash(key))
    }
}

impl Finder {
    pub fn of_all(queue: &Queue, mapping: &Mapping) -> Result<Finder> {
        let mut finder = Finder::of(queue, mapping, |_| true)?;
        let crowded = finder.rows.chunk_by(|a, b| short(*a) == short(*b)).filter(|run| run.len() > CROWD);
        let mut crowds: HashMap<u64, Vec<Member>> = HashMap::default();
        finder.read(crowded.flatten().map(|&entry| row_of(entry)).collect(), |key, member| {
            crowds.entry(xxh3_64(key.as_bytes())).or_default().push(member);
        })?;
        finder.crowds = crowds;
        Ok(finder)
    }

    /// A finder that knows only these keys.
    pub fn of_some(queue: &Queue, mapping: &Mapping, keys: &[&str]) -> Result<Finder> {
        let wanted: HashSet<u64> = keys.iter().map(|key| hash(key)).collect();
        Finder::of(queue, mapping, |hash| wanted.contains(&hash))
    }

    fn of(queue: &Queue, mapping: &Mapping, wanted: impl Fn(u64) -> bool + Sync) -> Result<Finder> {
        let mut rows = each_hash(queue, |row, hash| wanted(hash).then(|| short(hash) << 32 | row as u64))?;
        rows.par_sort_unstable();
        Ok(Finder { queue: queue.clone(), words: Words::new(mapping)?, rows, crowds: HashMap::default() })
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    fn candidates(&self, key: &str) -> impl Iterator<Item = usize> {
        let wanted = short(hash(key));
        let from = self.rows.partition_point(|&entry| short(entry) < wanted);
        self.rows[from..].iter().take_while(move |&&entry| short(entry) == wanted).map(|&entry| row_of(entry))
    }

    /// For each of `keys`, which are distinct, the rows that have it.
    pub fn members(&self, keys: &[&str]) -> Result<Vec<Vec<Member>>> {
        let crowd = |key: &&str| self.crowds.get(&xxh3_64(key.as_bytes())).cloned().unwrap_or_default();
        let mut members: Vec<Vec<Member>> = keys.iter().map(crowd).collect();
        let unread: HashMap<&str, usize> =
            keys.iter().copied().zip(0..).filter(|&(_, place)| members[place].is_empty()).collect();
        self.read(unread.keys().flat_map(|key| self.candidates(key)).collect(), |key, member| {
            if let Some(&place) = unread.get(key) {
                members[place].push(member);
            }
        })?;
        Ok(members)
    }

    /// Hands `take` the key and member of each row, in the queue's order.
    fn read(&self, mut rows: Vec<usize>, mut take: impl FnMut(&str, Member)) -> Result<()> {
        rows.sort_unstable();
        rows.dedup();
        let member = |row: usize, record: Record| {
            let Identity { key, content, .. } = Subject::of(&self.queue, &record, false).identity;
            let label = self.queue.role_text(&record, Role::Truth);
            let label = label.and_then(|text| self.words.truth(Cell::Text(&text)).value()).unwrap_or_default();
            (key, Member { row, content, label })
        };
        self.queue.convert_records(rows, member, |found| {
            found.into_iter().for_each(|(key, member)| take(&key, member));
            Ok(())
        })
    }

    /// The items at `rows`, each marked when it shares its key. Identical ones are given once.
    pub fn subjects(&self, rows: &[usize]) -> Result<Vec<Subject>> {
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        let (mut subjects, mut seen) = (Vec::new(), HashSet::default());
        let mark = |subject: &Subject| (hash(&subject.identity.key), subject.identity.content);
        self.queue.convert_records(
            rows,
            |_, record| Subject::of(&self.queue, &record, false),
            |more| {
                subjects.extend(more.into_iter().filter(|subject| seen.insert(mark(subject))));
                Ok(())
            },
        )?;
        let keys = subjects.iter().map(|subject| subject.identity.key.as_str());
        let doubtful: HashSet<&str> = keys.filter(|key| self.candidates(key).nth(1).is_some()).collect();
        let doubtful: Vec<&str> = doubtful.into_iter().collect();
        let differ = |members: &[Member]| members.iter().any(|member| member.content != members[0].content);
        let shared = doubtful.iter().zip(self.members(&doubtful)?).filter(|(_, members)| differ(members));
        let shared: HashSet<String> = shared.map(|(key, _)| key.to_string()).collect();
        subjects.iter_mut().for_each(|subject| subject.identity.shared = shared.contains(&subject.identity.key));
        Ok(subjects)
    }
}
