//! What the checked sample of a live policy's closures says about its miss rate.

use std::collections::BTreeMap;

use color_eyre::eyre::Result;
use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension};

use super::{Identity, Judgement, ReviewIndex, Store};
use crate::policy::most_real;

/// The chance that the bound is wrong.
const ALPHA: f64 = 0.05;
/// The runs whose policy decides as `?1` does.
const RUNS: &str = "SELECT runs.number FROM runs JOIN policies ON policies.number = policy WHERE decides = ?1";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    /// The policy, in words.
    pub policy: String,
    pub closures: u64,
    /// Those marked for a person to check.
    pub sampled: u64,
    pub checked: u64,
    /// Checked closures that were not found benign: real, unsure, or reopened without a judgement.
    pub errors: u64,
    /// The most real items that there can be among all the closures, with 95% confidence.
    pub most_real: u64,
    /// Real items that the policy escalated.
    pub caught: u64,
}

impl Sample {
    pub fn error_rate(&self) -> Option<f64> {
        (self.checked > 0).then(|| self.errors as f64 / self.checked as f64)
    }

    /// The bound on the miss rate. It is 1 until a closure has been checked and a real item caught.
    pub fn upper_bound(&self) -> f64 {
        if self.checked == 0 || self.caught == 0 {
            return 1.0;
        }
        self.most_real as f64 / (self.most_real + self.caught) as f64
    }

    pub fn meets(&self, max_miss: f64) -> bool {
        self.upper_bound() <= max_miss
    }
}

/// Closures that were sampled at one share. Only within it did each have the same chance to be drawn.
#[derive(Default)]
struct Stratum {
    closures: u64,
    checked: u64,
    errors: u64,
}

impl Store {
    /// The sample of the policy that `decides`, or else of the one that closed an item last. `None` when it has
    /// closed nothing. `labelled_real` holds the keys of items that a later export shows to be real.
    pub fn sample(
        &self,
        decides: Option<&str>,
        book: &ReviewIndex,
        labelled_real: &[String],
    ) -> Result<Option<Sample>> {
        const LATEST: &str = "SELECT decides, in_words FROM tallies JOIN runs ON runs.number = run
            JOIN policies ON policies.number = policy WHERE decides = coalesce(?, decides) ORDER BY tallies.rowid DESC";
        self.read(|connection| {
            let latest = connection.query_row(LATEST, [decides], |row| row.try_into()).optional()?;
            let Some((decides, policy)): Option<(String, String)> = latest else { return Ok(None) };
            let (strata, sampled) = strata(connection, &decides, book)?;
            let (caught, missed) = known_real(connection, &decides, book, labelled_real)?;
            let alpha = ALPHA / strata.len() as f64;
            let sum = |figure: &dyn Fn(&Stratum) -> u64| strata.iter().map(figure).sum::<u64>();
            Ok(Some(Sample {
                policy,
                closures: sum(&|stratum| stratum.closures),
                sampled,
                checked: sum(&|stratum| stratum.checked),
                errors: sum(&|stratum| stratum.errors),
                most_real: sum(&|each| most_real(each.closures, each.checked, each.errors, alpha)).max(missed),
                caught,
            }))
        })
    }
}

/// The strata, and how many closures were sampled in all.
fn strata(connection: &Connection, decides: &str, book: &ReviewIndex) -> rusqlite::Result<(Vec<Stratum>, u64)> {
    let mut strata: BTreeMap<u64, Stratum> = BTreeMap::new();
    let mut tallies = connection
        .prepare(&format!("SELECT share, closures FROM tallies JOIN runs ON number = run WHERE run IN ({RUNS})"))?;
    for tally in tallies.query_map([decides], |row| <(f64, i64)>::try_from(row))? {
        let (share, closures) = tally?;
        strata.entry(share.to_bits()).or_default().closures += closures as u64;
    }
    let mut drawn = connection.prepare(&format!(
        "SELECT share, key, content, shared FROM closures INDEXED BY sampled_closures JOIN runs ON runs.number = run
         WHERE sampled AND run IN ({RUNS})"
    ))?;
    let mut sampled = 0;
    for closure in drawn.query_map([decides], |row| <(f64, String, i64, bool)>::try_from(row))? {
        let (share, key, content, shared) = closure?;
        sampled += 1;
        let review = book.review(&Identity { key, content, shared });
        if let Some(review) = review.filter(|review| review.reopened || review.judgement.is_some()) {
            let stratum = strata.entry(share.to_bits()).or_default();
            stratum.checked += 1;
            stratum.errors += u64::from(review.judgement != Some(Judgement::Benign));
        }
    }
    Ok((strata.into_values().collect(), sampled))
}

/// Of the items that a review or a label shows to be real: those that the policy escalated, and those it closed.
fn known_real(
    connection: &Connection,
    decides: &str,
    book: &ReviewIndex,
    labelled_real: &[String],
) -> rusqlite::Result<(u64, u64)> {
    let mut at_the_time = connection.prepare("SELECT key FROM escalations WHERE labelled_real = 1")?;
    let at_the_time = at_the_time.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
    let labelled = labelled_real.iter().chain(&at_the_time).map(String::as_str);
    let real: HashSet<&str> = labelled
        .filter(|key| book.is_judged_real(key) != Some(false))
        .chain(book.keys().filter(|key| book.is_judged_real(key) == Some(true)))
        .collect();
    let mut closed = connection.prepare(&format!("SELECT 1 FROM closures WHERE key = ?2 AND run IN ({RUNS})"))?;
    let mut escalated = connection.prepare(
        "SELECT 1 FROM escalations JOIN policies ON number = policy
         WHERE labelled_real IN (0, 1) AND key = ?2 AND decides = ?1",
    )?;
    let (mut caught, mut missed) = (0, 0);
    for key in real {
        if closed.exists([decides, key])? {
            missed += 1;
        } else if escalated.exists([decides, key])? {
            caught += 1;
        }
    }
    Ok((caught, missed))
}
