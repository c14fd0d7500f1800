//! Ranks the fields that could serve as keys, by trying each on the queue's own labels.

use std::sync::Arc;

use cutline_core::parallel;
use cutline_core::queue::{Queue, RecordIds, Role, Truth, is_hidden, same_name};
use cutline_core::sorting::Ordered;
use eyre::Result;

use super::knowledge::Knowledge;
use super::ledger::Ledger;
use super::likeness::{self, Class, Likeness};

/// A larger queue is sampled, since every field is tried on every row.
const MOST_ROWS: usize = 50_000;
const MOST_FIELDS: usize = 100;
/// How many choices of keys the message recommends.
const SHOWN: usize = 4;
/// How many of the best single fields are tried in pairs.
const PAIRED: usize = 5;
/// A field with a lower AUC than this says nothing.
const LEAST_AUC: f64 = 0.55;
/// What a second key must add to be worth naming.
const LEAST_GAIN: f64 = 0.005;

/// How well one choice of keys would have scored the queue.
struct Trial {
    /// Indices of fields, broadest first.
    keys: Vec<usize>,
    /// An item with no history counts as escalated.
    auc: f64,
}

/// What all trials share.
struct Trials {
    queue: Queue,
    /// For each field, each item's hashed value.
    values: Vec<Vec<Class>>,
    groups: Vec<Class>,
    delay: i64,
    shrinkage: f64,
}

/// One choice of keys, and how well it tells real items from benign ones.
pub struct RankedKeys {
    /// Broadest first.
    pub keys: Vec<String>,
    pub auc: f64,
    /// The first key looks filled in after triage, so its AUC is hindsight.
    pub is_filled_in_later: bool,
}

/// The choices of keys, best first, and after them the fields in `hindsight`. Empty when no field can be tried.
pub(crate) fn ranked(queue: &Queue, delay: i64, shrinkage: f64, hindsight: &[String]) -> Result<Vec<RankedKeys>> {
    let queue = sample(queue);
    let taken = [Role::Id, Role::Time, Role::Truth, Role::Group, Role::Weight].map(|role| queue.roles.get(&role));
    let mut fields = queue.source.fields();
    fields.retain(|field| !taken.iter().flatten().any(|other| same_name(other, field)));
    fields.truncate(MOST_FIELDS);
    let group = likeness::group_field(&queue);
    let mut values = queue.value_fingerprints(&fields.iter().chain(group).cloned().collect::<Vec<_>>())?;
    let groups = group.and_then(|_| values.pop()).unwrap_or_default();
    let trials = Trials { queue, values, groups, delay, shrinkage };

    let singles = trials.ranked((0..fields.len()).map(|field| vec![field]).collect());
    let (late, singles): (Vec<_>, Vec<_>) =
        singles.into_iter().partition(|trial| is_hidden(&fields[trial.keys[0]], hindsight));
    let pair = trials.best_pair(&singles);

    let ranked = pair.iter().chain(&singles).chain(&late).map(|trial| RankedKeys {
        keys: trial.keys.iter().map(|&key| fields[key].clone()).collect(),
        auc: trial.auc,
        is_filled_in_later: is_hidden(&fields[trial.keys[0]], hindsight),
    });
    Ok(ranked.collect())
}

/// The message that asks for keys, and recommends the best of `ranked`.
pub fn request_for_keys(ranked: &[RankedKeys]) -> String {
    let (late, best): (Vec<_>, Vec<_>) = ranked.iter().partition(|own| own.is_filled_in_later);
    let mut advice =
        "the history model needs the fields that make items alike, broadest first, such as --keys rule,host".to_owned();
    if !best.is_empty() {
        advice += ". On these labels the best are:";
    }
    for own in best.iter().take(SHOWN) {
        let keys = own.keys.join(",");
        let keys = if keys.contains(' ') { format!("'{keys}'") } else { keys };
        advice += &format!("\n  --keys {keys}  (AUC {:.2})", own.auc);
    }
    if !late.is_empty() {
        let late = late.iter().map(|own| own.keys.join(",")).collect::<Vec<_>>().join(", ");
        advice += &format!("\nLeft out, as they look filled in after triage: {late}.");
    }
    advice
}

impl Trials {
    /// The best pair among the best `singles`, if that pair is clearly better than any field alone.
    fn best_pair(&self, singles: &[Trial]) -> Option<Trial> {
        let best: Vec<usize> = singles.iter().take(PAIRED).map(|trial| trial.keys[0]).collect();
        let mut pairs = Vec::new();
        for &first in &best {
            pairs.extend(best.iter().filter(|&&second| second != first).map(|&second| vec![first, second]));
        }
        let pair = self.ranked(pairs).into_iter().next()?;
        (pair.auc >= singles[0].auc + LEAST_GAIN).then_some(pair)
    }

    /// Tries each choice of keys, and returns the trials that say something, best first.
    fn ranked(&self, candidates: Vec<Vec<usize>>) -> Vec<Trial> {
        let tried = parallel::map_items(candidates, |keys| self.run(keys));
        let mut trials: Vec<Trial> = tried.into_iter().flatten().collect();
        trials.retain(|trial| trial.auc >= LEAST_AUC);
        trials.order_greatest_first(|trial| trial.auc);
        trials
    }

    /// Scores each item as the model would, from earlier labels only.
    fn run(&self, keys: Vec<usize>) -> Option<Trial> {
        let Trials { queue, delay, shrinkage, .. } = self;
        let likeness = Likeness::of(keys.iter().map(|&key| self.values[key].clone()).collect(), self.groups.clone());
        let ledgers = vec![Arc::new(Ledger::new(queue, &likeness, None))];
        let knowledge =
            Knowledge { likeness, ledgers, times: queue.time.clone()?, delay: *delay, shrinkage: *shrinkage };
        let mut rates: Vec<(f64, bool)> = Vec::new();
        for row in (0..queue.len()).filter(|&row| queue.truth[row] != Truth::Unlabelled) {
            let has_a_past = knowledge.steps(row).next().is_some_and(|(all, _)| all.labelled > 0);
            if has_a_past {
                let (rate, _) = knowledge.rate_and_support(row);
                // An item whose key has no history escalates, as the highest rate would.
                let rate = if rate.is_nan() { 1.0 } else { rate };
                rates.push((rate, queue.truth[row] == Truth::Real));
            }
        }
        Some(Trial { keys, auc: auc(rates) })
    }
}

/// The chance that a real item has a higher rate than a benign item. NaN unless there are items of both kinds.
fn auc(mut rates: Vec<(f64, bool)>) -> f64 {
    rates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut real = 0.0;
    let mut benign = 0.0;
    let mut ordered = 0.0;
    for equal in rates.chunk_by(|a, b| a.0 == b.0) {
        let real_here = equal.iter().filter(|(_, is_real)| *is_real).count() as f64;
        let benign_here = equal.len() as f64 - real_here;
        ordered += real_here * (benign + benign_here / 2.0);
        real += real_here;
        benign += benign_here;
    }
    ordered / (real * benign)
}

/// Rows spread evenly over the queue, with only the columns that a trial reads.
fn sample(queue: &Queue) -> Queue {
    fn pick<T: Copy>(column: &[T], rows: &[usize]) -> Arc<Vec<T>> {
        Arc::new(rows.iter().map(|&row| column[row]).collect())
    }
    let rows: Vec<usize> = queue.spread_rows(MOST_ROWS).collect();
    Queue {
        record_ids: RecordIds::Listed(Arc::new(rows.iter().map(|&row| queue.record_ids.of(row)).collect())),
        marks: pick(&queue.marks, &rows),
        truth: pick(&queue.truth, &rows),
        time: queue.time.as_ref().map(|column| pick(column, &rows)),
        group: queue.group.as_ref().map(|column| pick(column, &rows)),
        bursts: Arc::default(),
        weight: queue.weight.as_ref().map(|column| pick(column, &rows)),
        severity: None,
        verdict: None,
        confidence: None,
        score: None,
        ..queue.clone()
    }
}
