//! What the store knows of an export's rows: which were closed, which are in doubt, and which were drawn for a check.

use std::sync::Arc;

use cutline_core::policy::{Draw, Floor, Recorded, SampleSource};
use cutline_core::queue::Queue;
use cutline_core::queue::identity::Identity;
use cutline_score::Scorecard;
use eyre::Result;

use crate::dataset::Request;
use crate::store::{LoggedDraw, Plan, ReviewIndex, Store};

/// The store's closures, doubts and samples, by the rows of one queue.
#[derive(Default)]
pub struct StoredDraws {
    pub recorded: Recorded,
    /// The rows that the store has closed, ascending.
    closed: Vec<u32>,
    /// See [`Store::last_changes_to_draws`].
    read_to: (i64, i64, i64),
}

impl StoredDraws {
    /// Reads the store again if it has closed, planned or doubted more since `known` was read.
    pub(crate) fn renewed(
        known: Arc<StoredDraws>,
        request: &Request,
        queue: &Queue,
        model: Option<&Scorecard>,
    ) -> Result<Arc<StoredDraws>> {
        let Some(store) = request.existing_store()? else { return Ok(known) };
        let read_to = store.last_changes_to_draws()?;
        if read_to == known.read_to {
            return Ok(known);
        }
        let identities = identities(queue)?;
        let keys = keys_of(&identities);
        let closures = store.first_closures(&identities, &keys)?;
        let mut closed: Vec<u32> = closures.iter().map(|(row, _)| *row).collect();
        closed.sort_unstable();
        let recorded = read(&store, queue, model, &identities, &keys, &closures)?;
        Ok(Arc::new(StoredDraws { recorded, closed, read_to }))
    }

    pub(crate) fn has_closed(&self, row: usize) -> bool {
        self.closed.binary_search(&(row as u32)).is_ok()
    }

    /// The record as it would be once a plan under `floor` were recorded. It draws nothing yet, but every row has its place.
    pub(crate) fn with_plan_under(&self, floor: Floor, queue: &Queue) -> Result<Recorded> {
        let mut recorded = self.recorded.clone();
        if recorded.places.is_empty() {
            recorded.places = identities(queue)?.iter().map(Identity::place).collect();
        }
        let draw =
            Draw { source: SampleSource::default(), floor: Some(floor), closures: Vec::new(), drawn: Vec::new() };
        recorded.draws.push(draw);
        Ok(recorded)
    }
}

/// The distinct keys of `identities`.
fn keys_of(identities: &[Identity]) -> Vec<&str> {
    let mut keys: Vec<&str> = identities.iter().map(|identity| identity.key.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Each row that the store has closed, with the first closure of its item.
pub(crate) fn closed_rows(store: &Store, queue: &Queue) -> Result<Vec<(u32, LoggedDraw)>> {
    if store.last_changes_to_draws()?.0 == 0 {
        return Ok(Vec::new());
    }
    let identities = identities(queue)?;
    store.first_closures(&identities, &keys_of(&identities))
}

/// The rows that were closed while nobody knew them to be real. Such an item stays a miss when it is found, whatever
/// the setting. But a newly learned `model` answers only for its own closures, or it could never succeed a bad policy.
fn closed_unknowingly(store: &Store, closures: &[(u32, LoggedDraw)], model: Option<&Scorecard>) -> Result<Vec<u32>> {
    let learned = model.filter(|card| card.is_made_by_fitting());
    let own_runs = learned.map(|card| store.runs_scored_by(&card.text)).transpose()?;
    let unknowing = closures.iter().filter(|(_, closure)| {
        !closure.labelled_real && own_runs.as_ref().is_none_or(|runs| runs.contains(&closure.run))
    });
    Ok(unknowing.map(|(row, _)| *row).collect())
}

/// Each row's identity, in the queue's order.
fn identities(queue: &Queue) -> Result<Vec<Identity>> {
    let mut rows = queue.each_identity(|row, key, occasion| Some((row, Identity { key: key.to_owned(), occasion })))?;
    rows.sort_unstable_by_key(|(row, _)| *row);
    Ok(rows.into_iter().map(|(_, identity)| identity).collect())
}

fn read(
    store: &Store,
    queue: &Queue,
    model: Option<&Scorecard>,
    identities: &[Identity],
    keys: &[&str],
    closures: &[(u32, LoggedDraw)],
) -> Result<Recorded> {
    let mut recorded = Recorded {
        closed_unknowingly: closed_unknowingly(store, closures, model)?,
        unsure: unsure_rows(&ReviewIndex::of_doubted(store)?, identities),
        ..Recorded::default()
    };
    // A sample is one of rows, and says nothing of rows that stand for many items each.
    if queue.weight.is_some() {
        return Ok(recorded);
    }
    let mut places: Vec<Place> = identities.iter().map(|identity| Place::of(identity.place())).collect();
    for (row, closure) in closures {
        let place = &mut places[*row as usize];
        place.hash = closure.place(place.hash);
    }
    let mut audit = store.audit_draw(queue, closures)?;
    for (plan, draw) in plan_draws(store, queue, identities, keys)? {
        recorded.draws.extend(audit.take_if(|(first, _)| *first <= plan.after_closure).map(|(_, draw)| draw));
        if plan.was_shuffled {
            put_first(&mut places, &plan, &draw);
        }
        recorded.draws.push(draw);
    }
    recorded.draws.extend(audit.map(|(_, draw)| draw));
    if !recorded.draws.is_empty() {
        recorded.places = places.iter().map(Place::value).collect();
    }
    Ok(recorded)
}

fn unsure_rows(reviews: &ReviewIndex, identities: &[Identity]) -> Vec<u32> {
    let rows = (0..).zip(identities).filter(|(_, identity)| {
        reviews.review_at(&identity.key, identity.occasion, 0).is_some_and(|review| review.is_doubtful())
    });
    rows.map(|(row, _)| row).collect()
}

/// Every plan that holds an item of the queue, oldest first.
fn plan_draws(store: &Store, queue: &Queue, identities: &[Identity], keys: &[&str]) -> Result<Vec<(Plan, Draw)>> {
    let plans = store.plans()?;
    let planned = store.planned(if plans.is_empty() { &[] } else { keys })?;
    let mut draws: Vec<(Plan, Draw)> = plans.into_iter().map(|plan| (plan.clone(), empty_draw(plan, queue))).collect();
    for (row, identity) in (0..).zip(identities) {
        for (number, is_drawn, _) in planned.of(&identity.key, identity.occasion) {
            let Ok(place) = draws.binary_search_by_key(number, |(plan, _)| plan.number) else { continue };
            let draw = &mut draws[place].1;
            if draw.closures.last() != Some(&row) {
                draw.closures.push(row);
            }
            if *is_drawn && draw.drawn.last() != Some(&row) {
                draw.drawn.push(row);
            }
        }
    }
    draws.retain(|(_, draw)| !draw.closures.is_empty());
    Ok(draws)
}

fn empty_draw(plan: Plan, queue: &Queue) -> Draw {
    Draw {
        floor: plan.policy.floor().and_then(|floor| Floor::parse(floor, &queue.scale).ok()),
        source: SampleSource { is_audited: false, plan: Some(plan.number), policy: plan.policy.in_words },
        closures: Vec::new(),
        drawn: Vec::new(),
    }
}

/// A row's place in the random order: its hash, spread over what is left of the range from 0 to 1.
struct Place {
    hash: f64,
    start: f64,
    end: f64,
}

impl Place {
    fn of(hash: f64) -> Place {
        Place { hash, start: 0.0, end: 1.0 }
    }

    fn value(&self) -> f64 {
        self.start + (self.end - self.start) * self.hash
    }
}

/// Puts what a shuffled plan drew before what it did not. The drawn get as much of the range as their share of the
/// plan, so every row is still as likely to stand anywhere, beside rows that the plan never had.
fn put_first(places: &mut [Place], plan: &Plan, draw: &Draw) {
    let share = plan.drawn as f64 / plan.closures.max(1) as f64;
    for row in &draw.closures {
        let place = &mut places[*row as usize];
        let cut = place.start + (place.end - place.start) * share;
        if draw.drawn.binary_search(row).is_ok() { place.end = cut } else { place.start = cut }
    }
}
