//! Which closures were drawn for a check, and what the checks say of all that a store has closed.

use cutline_core::policy::{DELTA, Draw, Floor, Sample, SampleSource, SampledClosure, SequentialTest};
use cutline_core::queue::identity::{Identity, Occasion};
use cutline_core::queue::{ItemMap, Queue, Truth, repeats};
use eyre::Result;
use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension};

use super::subject::time_of;
use super::{Policy, ReviewIndex, Store, Subject};

/// A logged closure's part in the audit sample. An item's first closure is the one that counts.
#[derive(Clone, Copy, Debug)]
pub struct LoggedDraw {
    pub number: i64,
    pub run: i64,
    /// The run marked the closure for a person to check.
    pub(crate) is_drawn: bool,
    /// The item's file called it real when it was closed.
    pub labelled_real: bool,
    /// The share of its closures that the run drew.
    share: f64,
}

impl LoggedDraw {
    /// The closure's place in the random order, which is its item's `hash`. An item that was drawn under another id or
    /// time has a hash on the wrong side of the share, and is spread evenly over the right side.
    pub fn place(&self, hash: f64) -> f64 {
        match (self.is_drawn, hash < self.share) {
            (true, false) => self.share * (hash - self.share) / (1.0 - self.share),
            (false, true) => self.share + (1.0 - self.share) * hash / self.share,
            _ => hash,
        }
    }

    /// The share that the run drew, if this closure is among that share.
    pub(crate) fn share_drawn(&self) -> Option<f64> {
        (self.is_drawn && self.share > 0.0).then_some(self.share)
    }

    /// The query whose rows [`LoggedDraw::read`] takes. `rest` filters or orders the closures.
    fn query(rest: &str) -> String {
        let share = "(SELECT share FROM runs WHERE runs.number = run)";
        format!("SELECT {}, number, run, sampled, {share} FROM closures {rest}", Subject::COLUMNS)
    }

    fn read(row: &rusqlite::Row) -> rusqlite::Result<(Subject, LoggedDraw)> {
        let subject = Subject::read(row)?;
        let draw = LoggedDraw {
            number: row.get("number")?,
            run: row.get("run")?,
            is_drawn: row.get("sampled")?,
            labelled_real: subject.labelled_real,
            share: row.get(row.as_ref().column_count() - 1)?,
        };
        Ok((subject, draw))
    }
}

impl Store {
    /// The policy that closed an item last, in words. `None` before the first closure.
    fn latest_policy(&self) -> Result<Option<String>> {
        const LATEST: &str = "SELECT in_words FROM tallies JOIN runs ON runs.number = run
            JOIN policies ON policies.number = policy ORDER BY tallies.rowid DESC";
        self.read(|connection| connection.query_row(LATEST, [], |row| row.get(0)).optional())
    }

    fn policy_of_run(&self, run: i64) -> Result<Policy> {
        const POLICY: &str =
            "SELECT text, decides, in_words FROM runs JOIN policies ON policies.number = policy WHERE runs.number = ?";
        self.read(|connection| connection.query_row(POLICY, [run], Policy::read))
    }

    /// Whether some run closed rows that stand for many items each.
    pub fn has_closed_weighted_rows(&self) -> Result<bool> {
        const TEXTS: &str =
            "SELECT text FROM policies WHERE text LIKE '%weight = %' AND number IN (SELECT policy FROM runs)";
        let texts: Vec<String> =
            self.read(|connection| connection.prepare(TEXTS)?.query_map([], |row| row.get(0))?.collect())?;
        Ok(texts.iter().any(|text| maps_a_weight(text)))
    }

    /// The closures that have one of these keys, which are distinct.
    pub fn logged(&self, keys: &[&str]) -> Result<ItemMap<(Subject, LoggedDraw)>> {
        self.read(|connection| {
            let mut by_key = connection.prepare(&LoggedDraw::query("WHERE key = ?"))?;
            let mut found = Vec::new();
            for key in keys {
                for closure in by_key.query_map([key], LoggedDraw::read)? {
                    found.push(closure.map(|(subject, logged)| (subject.identity.clone(), (subject, logged)))?);
                }
            }
            Ok(found.into_iter().collect())
        })
    }

    /// Each closed row with the first closure of its item.
    pub(crate) fn first_closures(&self, identities: &[Identity], keys: &[&str]) -> Result<Vec<(u32, LoggedDraw)>> {
        let logged = self.logged(keys)?;
        let firsts = (0..).zip(identities).filter_map(|(row, identity)| {
            let closures = logged.of(&identity.key, identity.occasion).map(|(_, closure)| *closure);
            Some((row, closures.min_by_key(|closure| closure.number)?))
        });
        Ok(firsts.collect())
    }

    /// The audit sample of these closures, after the number of the first. Where the file labels every closure there is
    /// none: the labels' bound has had its say, and a sample would give chance a second turn.
    pub(crate) fn audit_draw(&self, queue: &Queue, closures: &[(u32, LoggedDraw)]) -> Result<Option<(i64, Draw)>> {
        let logged = closures.iter().map(|(_, closure)| closure);
        let Some(first) = logged.clone().min_by_key(|closure| closure.number) else { return Ok(None) };
        let last = logged.max_by_key(|closure| closure.number).unwrap_or(first);
        if closures.iter().all(|(row, _)| queue.label_of(*row as usize) != Truth::Unlabelled) {
            return Ok(None);
        }
        let first_policy = self.policy_of_run(first.run)?;
        let last_policy = self.policy_of_run(last.run)?;
        let floor = first_policy.floor().filter(|floor| Some(*floor) == last_policy.floor());
        let draw = Draw {
            floor: floor.and_then(|floor| Floor::parse(floor, &queue.scale).ok()),
            source: SampleSource { is_audited: true, plan: None, policy: last_policy.in_words },
            closures: closures.iter().map(|(row, _)| *row).collect(),
            drawn: closures.iter().filter(|(_, closure)| closure.is_drawn).map(|(row, _)| *row).collect(),
        };
        Ok(Some((first.number, draw)))
    }

    /// The audit sample of everything that was closed, under whichever policy. `None` before the first closure, and
    /// when rows with weights were closed, since a sample is one of rows.
    pub fn sample(&self, reviews: &ReviewIndex, max_miss: f64) -> Result<Option<Sample>> {
        let Some(policy) = self.latest_policy()? else { return Ok(None) };
        if self.has_closed_weighted_rows()? {
            return Ok(None);
        }
        let mut closed = self.read(|connection| ClosedItems::read(connection, reviews))?;
        closed.order.sort_by(|one, other| one.0.total_cmp(&other.0));
        let test =
            SequentialTest { closures: closed.order.len() as u64, caught: closed.caught(), max_miss, alpha: DELTA };
        let source = SampleSource { is_audited: true, plan: None, policy };
        Ok(Some(Sample::of(source, test, closed.order.iter().map(|(_, closure)| *closure))))
    }
}

pub(super) fn maps_a_weight(policy_text: &str) -> bool {
    let Ok(policy) = policy_text.parse::<toml::Table>() else { return false };
    policy.get("mapping").and_then(|mapping| mapping.get("fields")?.get("weight")).is_some()
}

/// A number for an escalation, and its item's group.
type Escalated = (usize, Option<String>);

/// Every item that a store has closed, once however many versions it has.
struct ClosedItems {
    /// Each item with its place in the random order.
    order: Vec<(f64, SampledClosure)>,
    real_escalations: ItemMap<Escalated>,
    /// The numbers of the real escalations whose item was also closed.
    also_closed: HashSet<usize>,
}

impl ClosedItems {
    fn read(connection: &Connection, reviews: &ReviewIndex) -> rusqlite::Result<ClosedItems> {
        let real_escalations = escalated_and_real(connection, reviews)?;
        let mut items = ClosedItems { order: Vec::new(), real_escalations, also_closed: HashSet::default() };
        let mut same_key: Vec<(Subject, LoggedDraw)> = Vec::new();
        for closure in connection.prepare(&LoggedDraw::query("ORDER BY key"))?.query_map([], LoggedDraw::read)? {
            let closure = closure?;
            if same_key.last().is_some_and(|last| last.0.identity.key != closure.0.identity.key) {
                items.add(&std::mem::take(&mut same_key), reviews);
            }
            same_key.push(closure);
        }
        items.add(&same_key, reviews);
        Ok(items)
    }

    /// Adds the items among the closures of one key. An item's first closure gives its place.
    fn add(&mut self, same_key: &[(Subject, LoggedDraw)], reviews: &ReviewIndex) {
        let occasions: Vec<Occasion> = same_key.iter().map(|(subject, _)| subject.identity.occasion).collect();
        for item in repeats::items(&occasions) {
            let versions = item.iter().map(|&place| &same_key[place]);
            let Some((first, logged)) = versions.clone().min_by_key(|(_, logged)| logged.number) else { continue };
            let truth =
                versions.map(|(subject, _)| self.truth_of(subject, reviews)).fold(Truth::Unlabelled, Truth::of_copies);
            self.order
                .push((logged.place(first.identity.place()), SampledClosure { truth, is_drawn: logged.is_drawn }));
        }
    }

    /// A closed item's truth, where doubt counts as real. This also notes the item's real escalations, which caught
    /// nothing.
    fn truth_of(&mut self, subject: &Subject, reviews: &ReviewIndex) -> Truth {
        let escalations = self.real_escalations.of(&subject.identity.key, subject.identity.occasion);
        let numbers: Vec<usize> = escalations.map(|(number, _)| *number).collect();
        let label = if subject.labelled_real || !numbers.is_empty() { Truth::Real } else { Truth::Unlabelled };
        self.also_closed.extend(numbers);
        match reviews.review(subject) {
            Some(review) if review.is_doubtful() => Truth::Real,
            Some(review) => review.truth_over(label),
            None => label,
        }
    }

    /// How many incidents have a real item that was escalated and never closed. A store lacks the fields that show
    /// bursts, so it takes the items with one title in one clock hour for a burst, and counts whichever way gives fewer.
    fn caught(&self) -> u64 {
        let mut groups = HashSet::default();
        let mut without_group = 0;
        let mut bursts = HashSet::default();
        let mut outside_bursts = 0;
        for copies in self.real_escalations.keys().map(|key| self.real_escalations.under(key)) {
            for item in repeats::items(&copies.iter().map(|(occasion, _)| *occasion).collect::<Vec<_>>()) {
                let mut escalations = item.iter().map(|&place| &copies[place].1);
                if escalations.clone().any(|(number, _)| self.also_closed.contains(number)) {
                    continue;
                }
                match escalations.find_map(|(_, group)| group.as_ref()) {
                    Some(group) => _ = groups.insert(group),
                    None => without_group += 1,
                }
                let occasion = copies[item[0]].0;
                match occasion.time.zip(occasion.title) {
                    Some((time, title)) => _ = bursts.insert((time.seconds() / 3600, title)),
                    None => outside_bursts += 1,
                }
            }
        }
        (groups.len() + without_group).min(bursts.len() + outside_bursts) as u64
    }
}

/// The escalations that a label or a review calls real.
fn escalated_and_real(connection: &Connection, reviews: &ReviewIndex) -> rusqlite::Result<ItemMap<Escalated>> {
    let mut statement = connection.prepare(
        "SELECT key, time, title, labelled_real, incident FROM escalations
         WHERE labelled_real = 1 OR labelled_real = 0 AND key IN (SELECT key FROM reviews)",
    )?;
    let mut real = Vec::new();
    for escalation in statement.query_map([], |row| <(String, i64, i64, bool, Option<String>)>::try_from(row))? {
        let (key, time, title, labelled_real, incident) = escalation?;
        let occasion = Occasion { time: time_of(Some(time)), title: (title != 0).then_some(title as u64) };
        let label = if labelled_real { Truth::Real } else { Truth::Unlabelled };
        if reviews.review_at(&key, occasion, 0).map_or(label, |review| review.truth_over(label)) == Truth::Real {
            real.push((Identity { key, occasion }, (real.len(), incident)));
        }
    }
    Ok(real.into_iter().collect())
}
