//! Which rows of an export the store's random samples speak of.

use std::sync::Arc;

use eyre::Result;

use super::Request;
use crate::policy::{Draw, Draws, SampleSource};
use crate::queue::Queue;
use crate::queue::identity::Occasion;
use crate::store::{Plan, ReviewIndex, Store};

#[derive(Default)]
pub struct StoredDraws {
    /// The audit sample and every plan that holds an item of the queue, in the order that they were drawn.
    pub samples: Vec<Draws>,
    /// See [`Store::last_changes_to_draws`].
    read_to: (i64, i64, i64),
}

impl StoredDraws {
    /// `known`, unless the store has closed, planned or doubted more since.
    pub fn renewed(known: Arc<StoredDraws>, request: &Request, queue: &Queue) -> Result<Arc<StoredDraws>> {
        // A sample is one of rows, and says nothing of rows that stand for many items each.
        let Some(store) = request.existing_store()?.filter(|_| queue.weight.is_none()) else { return Ok(known) };
        let read_to = store.last_changes_to_draws()?;
        Ok(if read_to == known.read_to || (read_to.0, read_to.1) == (0, 0) {
            known
        } else {
            Arc::new(StoredDraws { samples: read(&store, queue)?, read_to })
        })
    }
}

fn read(store: &Store, queue: &Queue) -> Result<Vec<Draws>> {
    let (policy, plans) = (store.latest_policy()?, store.plans()?);
    let mut rows = queue.each_identity(|row, key, occasion| Some((row, key.to_owned(), occasion)))?;
    rows.sort_unstable_by_key(|(row, ..)| *row);
    let mut keys: Vec<&str> = rows.iter().map(|(_, key, _)| key.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    let reviews = ReviewIndex::of(store)?;
    let mut samples = planned(store, &plans, &rows, &keys, &reviews)?;
    if let Some(policy) = policy {
        let logged = store.logged(&keys, &reviews)?;
        let first = |(_, key, occasion): &Row| {
            logged.of(key, *occasion).map(|(_, closure)| closure).min_by_key(|closure| closure.number)
        };
        let closures: Vec<_> = rows.iter().map(first).collect();
        if let Some(last) = closures.iter().flatten().map(|closure| closure.number).max() {
            // A plan that came later knew of the sample, and took a smaller share of the chance.
            let before = samples.iter().take_while(|(plan, _)| plan.after_closure < last).count();
            let tries = samples.iter().take(before).map(|(plan, _)| plan.try_number).max();
            let try_number = tries.map_or(0, |tries| tries + 1);
            let rows = closures.iter().map(|closure| closure.map(|closure| closure.draw)).collect();
            let mut all: Vec<Draws> = samples.drain(..).map(|(_, draws)| draws).collect();
            all.insert(before, Draws { source: SampleSource::Audit, policy, try_number, rows });
            return Ok(all);
        }
    }
    Ok(samples.into_iter().map(|(_, draws)| draws).collect())
}

type Row = (usize, String, Occasion);

fn planned<'a>(
    store: &Store,
    plans: &'a [Plan],
    rows: &[Row],
    keys: &[&str],
    reviews: &ReviewIndex,
) -> Result<Vec<(&'a Plan, Draws)>> {
    let items = store.planned(if plans.is_empty() { &[] } else { keys })?;
    let draws = |plan: &'a Plan| {
        let draw = |(_, key, occasion): &Row| {
            let (_, drawn, subject) = items.of(key, *occasion).find(|(number, ..)| *number == plan.number)?;
            let doubted = reviews.review(subject).is_some_and(|review| review.is_doubtful());
            Some(Draw { stratum: 0, drawn: *drawn, doubted })
        };
        let rows: Vec<Option<Draw>> = rows.iter().map(draw).collect();
        let source = SampleSource::Plan { number: plan.number, closures: plan.closures, drawn: plan.drawn };
        let (policy, try_number) = (plan.policy.in_words.clone(), plan.try_number);
        rows.iter().any(Option::is_some).then_some((plan, Draws { source, policy, try_number, rows }))
    };
    Ok(plans.iter().filter_map(draws).collect())
}
