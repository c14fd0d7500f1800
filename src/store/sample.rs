//! Which closures were drawn for a check, and what the checks say of all that a store has closed.

use eyre::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension};

use super::subject::time_of;
use super::{ReviewIndex, Store, Subject};
use crate::policy::{Draw, Sample, SampleSource, Stratum, alpha_of_try};
use crate::queue::identity::{Identity, Occasion};
use crate::queue::{ItemMap, Truth, repeats};

/// A logged closure's part in the audit sample. An item's first closure is the one that counts.
#[derive(Clone, Copy, Debug)]
pub struct LoggedDraw {
    pub number: i64,
    pub draw: Draw,
}

/// Reads closures with their draws. Each share that a run has sampled is a stratum.
struct Reader<'a> {
    strata: HashMap<i64, u16>,
    reviews: &'a ReviewIndex,
}

impl<'a> Reader<'a> {
    fn new(connection: &Connection, reviews: &'a ReviewIndex) -> rusqlite::Result<Reader<'a>> {
        let mut runs = connection.prepare("SELECT number, dense_rank() OVER (ORDER BY share) - 1 FROM runs")?;
        let strata = runs.query_map([], |row| <(i64, u16)>::try_from(row))?.collect::<Result<_, _>>()?;
        Ok(Reader { strata, reviews })
    }

    fn query(rest: &str) -> String {
        format!("SELECT {}, number, run, sampled FROM closures {rest}", Subject::COLUMNS)
    }

    fn read(&self, row: &rusqlite::Row) -> rusqlite::Result<(Subject, LoggedDraw)> {
        let (subject, drawn) = (Subject::read(row)?, row.get(8)?);
        let doubted = drawn && self.reviews.review(&subject).is_some_and(|review| review.is_doubtful());
        let stratum = self.strata.get(&row.get(7)?).copied().unwrap_or_default();
        Ok((subject, LoggedDraw { number: row.get(6)?, draw: Draw { stratum, drawn, doubted } }))
    }
}

impl Store {
    /// The policy that closed an item last, in words. `None` before the first closure.
    pub fn latest_policy(&self) -> Result<Option<String>> {
        const LATEST: &str = "SELECT in_words FROM tallies JOIN runs ON runs.number = run
            JOIN policies ON policies.number = policy ORDER BY tallies.rowid DESC";
        self.read(|connection| connection.query_row(LATEST, [], |row| row.get(0)).optional())
    }

    /// The closures that have one of these keys, which are distinct.
    pub fn logged(&self, keys: &[&str], reviews: &ReviewIndex) -> Result<ItemMap<(Subject, LoggedDraw)>> {
        self.read(|connection| {
            let (reader, mut found) = (Reader::new(connection, reviews)?, Vec::new());
            let mut by_key = connection.prepare(&Reader::query("WHERE key = ?"))?;
            for key in keys {
                for closure in by_key.query_map([key], |row| reader.read(row))? {
                    found.push(closure.map(|(subject, logged)| (subject.identity.clone(), (subject, logged)))?);
                }
            }
            Ok(found.into_iter().collect())
        })
    }

    /// The audit sample of everything that was closed, under whichever policy. `None` before the first closure.
    pub fn sample(&self, reviews: &ReviewIndex) -> Result<Option<Sample>> {
        let Some(policy) = self.latest_policy()? else { return Ok(None) };
        let tries = self.plans()?.iter().map(|plan| plan.try_number).max();
        self.read(|connection| {
            let real = escalated_and_real(connection, reviews)?;
            let (reader, mut strata, mut closed) = (Reader::new(connection, reviews)?, Vec::new(), HashSet::default());
            let mut count = |versions: &[(Subject, LoggedDraw)]| {
                for item in
                    repeats::items(&versions.iter().map(|(subject, _)| subject.identity.occasion).collect::<Vec<_>>())
                {
                    let item = || item.iter().map(|&place| &versions[place]);
                    let Some((_, LoggedDraw { draw, .. })) = item().min_by_key(|(_, logged)| logged.number) else {
                        continue;
                    };
                    let mut truth = Truth::Unlabelled;
                    for (subject, _) in item() {
                        let escalated: Vec<_> = real.of(&subject.identity.key, subject.identity.occasion).collect();
                        let label = if subject.labelled_real || !escalated.is_empty() {
                            Truth::Real
                        } else {
                            Truth::Unlabelled
                        };
                        truth =
                            truth.of_copies(reviews.review(subject).map_or(label, |review| review.truth_over(label)));
                        closed.extend(escalated.into_iter().map(|(number, _)| *number));
                    }
                    strata.resize(strata.len().max(usize::from(draw.stratum) + 1), Stratum::default());
                    let Stratum { drawn, others } = &mut strata[usize::from(draw.stratum)];
                    if draw.drawn { drawn[draw.found(truth) as usize] += 1 } else { others[truth as usize] += 1 }
                }
            };
            let mut versions: Vec<(Subject, LoggedDraw)> = Vec::new();
            for closure in connection.prepare(&Reader::query("ORDER BY key"))?.query_map([], |row| reader.read(row))? {
                let closure = closure?;
                if versions.last().is_some_and(|last| last.0.identity.key != closure.0.identity.key) {
                    count(&std::mem::take(&mut versions));
                }
                versions.push(closure);
            }
            count(&versions);
            let alpha = alpha_of_try(tries.map_or(0, |tries| tries + 1));
            Ok(Some(Sample::of(SampleSource::Audit, policy, alpha, &strata, incidents(&real, &closed))))
        })
    }
}

/// A number for an escalation, and its item's group.
type Escalated = (usize, Option<String>);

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

/// How many incidents have a real item that was escalated and never `closed`.
fn incidents(real: &ItemMap<Escalated>, closed: &HashSet<usize>) -> u64 {
    let (mut groups, mut alone) = (HashSet::default(), 0);
    for copies in real.keys().map(|key| real.under(key)) {
        for item in repeats::items(&copies.iter().map(|(occasion, _)| *occasion).collect::<Vec<_>>()) {
            let item = || item.iter().map(|&place| &copies[place].1);
            if !item().any(|(number, _)| closed.contains(number)) {
                match item().find_map(|(_, group)| group.as_ref()) {
                    Some(group) => _ = groups.insert(group),
                    None => alone += 1,
                }
            }
        }
    }
    groups.len() as u64 + alone
}
