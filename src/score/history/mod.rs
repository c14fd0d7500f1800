//! The history model: an item scores by how often earlier items like it turned out real.

mod ledger;
mod likeness;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use color_eyre::eyre::{Result, WrapErr, ensure};
use jiff::SignedDuration;
use rayon::prelude::*;
use serde::Deserialize;

use self::ledger::{Ledger, Tally};
use self::likeness::{Likeness, NO_CLASS, key_fields};
use super::{Context, Engine, Explanation, Inputs, Scorecard, Scorer, Step};
use crate::queue::{Column, FieldColumn, Queue, Record, Time, Truth, count};

const RATE: &str = "real_rate";
const SUPPORT: &str = "support";
const USUAL_DELAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    shrinkage: f64,
    #[serde(default)]
    keys: Vec<String>,
}

/// What was known when each item came.
struct Knowledge {
    likeness: Likeness,
    ledgers: Vec<Arc<Ledger>>,
    times: Column<Time>,
    /// In seconds, and at least one, so that no item sees its own label.
    delay: i64,
    shrinkage: f64,
}

impl Knowledge {
    /// The earlier labels and the rate so far: of all items, then of each prefix of the keys that the item has.
    fn steps(&self, row: usize) -> impl Iterator<Item = (Tally, f64)> {
        let until = self.times[row].seconds() - self.delay;
        let depths = (0..self.likeness.depths()).take_while(move |&depth| self.likeness.class(depth, row) != NO_CLASS);
        depths.scan(0.0, move |rate, depth| {
            let tallies = self.ledgers.iter().map(|ledger| ledger.tally(&self.likeness, depth, row, until));
            let tally = tallies.fold(Tally::default(), |sum, tally| sum + tally);
            let prior = if depth == 0 { 0.0 } else { self.shrinkage };
            if tally.labelled > 0 {
                *rate = (tally.real as f64 + prior * *rate) / (tally.labelled as f64 + prior);
            }
            Some((tally, *rate))
        })
    }

    /// The rate, NaN when the first key has no history, and the number of labels that it has.
    fn rate_and_support(&self, row: usize) -> (f64, f64) {
        let mut steps = self.steps(row).skip(1);
        match steps.next() {
            Some((first, rate)) if first.labelled > 0 => {
                (steps.last().map_or(rate, |last| last.1), first.labelled as f64)
            }
            _ => (f64::NAN, 0.0),
        }
    }
}

struct History {
    inputs: Inputs,
    knowledge: Knowledge,
    fields: Vec<String>,
    notes: Vec<String>,
}

pub fn prepare(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    let Settings { shrinkage, keys } = card.settings()?;
    card.require(shrinkage.is_finite() && shrinkage >= 0.0, &["settings", "shrinkage"], "it must be 0 or more")?;
    let keys = if context.keys.is_empty() { &keys } else { &context.keys };
    ensure!(
        !keys.is_empty(),
        "the history model needs the fields that make items alike, broadest first, such as --keys rule,host"
    );
    let fields = if queue.is_empty() { keys.clone() } else { key_fields(queue, keys)? };
    let past = context.past.as_ref().map(|past| ledger_of_past(past, keys).wrap_err("--history")).transpose()?;
    let mut notes = Vec::new();
    let times = match &queue.time {
        Some(times) => times.clone(),
        None => {
            ensure!(past.is_some() || queue.is_empty(), NEEDS_TIME);
            notes.extend(past.iter().map(|_| "The queue has no time, so it is scored as of now.".to_owned()));
            Arc::new(vec![Time::from_seconds(context.now.as_second()).unwrap_or(Time::UNKNOWN); queue.len()])
        }
    };
    let likeness = Likeness::read(queue, &fields)?;
    let own = Arc::new(Ledger::new(queue, &likeness, past.as_deref()));
    let ledgers: Vec<_> = past.into_iter().chain([own]).filter(|ledger| !ledger.is_empty()).collect();
    if ledgers.is_empty() && !queue.is_empty() {
        notes.push(
            "The history model has no labels to learn from. Name their field with --map truth=FIELD, or give a \
             labelled past with --history FILE."
                .to_owned(),
        );
    }
    let delay = context.label_delay.unwrap_or(USUAL_DELAY).as_secs().max(1);
    let knowledge = Knowledge { likeness, ledgers, times, delay, shrinkage };
    let (rates, support) = (0..queue.len()).into_par_iter().map(|row| knowledge.rate_and_support(row)).unzip();
    let mut inputs = Inputs::default();
    inputs.insert(RATE, FieldColumn::Numbers(rates));
    inputs.insert(SUPPORT, FieldColumn::Numbers(support));
    Ok(Arc::new(History { inputs: inputs.fill(card, queue)?, knowledge, fields, notes }))
}

const NEEDS_TIME: &str = "the history model needs each item's time, to learn only from earlier ones; name its \
                          field with --map time=FIELD";

/// A stream is scored a batch at a time against one past, so the last past's ledger is kept.
fn ledger_of_past(past: &Queue, keys: &[String]) -> Result<Arc<Ledger>> {
    type Kept = (Weak<Vec<Truth>>, Vec<String>, Arc<Ledger>);
    static LAST: Mutex<Option<Kept>> = Mutex::new(None);
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let labels = Arc::downgrade(&past.truth);
    if let Some((_, _, ledger)) = last().as_ref().filter(|kept| kept.0.ptr_eq(&labels) && kept.1 == keys) {
        return Ok(ledger.clone());
    }
    ensure!(!past.is_empty(), "it has no items");
    ensure!(past.time.is_some(), NEEDS_TIME);
    let ledger = Arc::new(Ledger::new(past, &Likeness::read(past, &key_fields(past, keys)?)?, None));
    *last() = Some((labels, keys.to_vec(), ledger.clone()));
    Ok(ledger)
}

impl History {
    /// A step for each prefix of the keys, with the points by which it moved the rate.
    fn shrinking(&self, row: usize, weight: f64, record: &Record) -> Vec<Step> {
        let mut previous = 0.0;
        let step = |(depth, (tally, rate)): (usize, (Tally, f64))| {
            let counts = format!("{} real of {}", count(tally.real), count(tally.labelled));
            let (name, note) = match &self.fields[..depth] {
                [] => ("all earlier items".to_owned(), counts),
                fields => {
                    let values: Vec<String> = fields.iter().filter_map(|field| record.text(field)).collect();
                    (format!("this {}", fields.join(" and ")), format!("{counts}: {}", values.join(", ")))
                }
            };
            Step {
                name,
                points: (rate - std::mem::replace(&mut previous, rate)) * weight + 0.0,
                note,
                ..Step::default()
            }
        };
        self.knowledge.steps(row).enumerate().map(step).collect()
    }

    fn why_no_rate(&self, row: usize, record: &Record) -> String {
        let key = &self.fields[0];
        if self.knowledge.times[row].known().is_none() {
            "its time is missing or unreadable".to_owned()
        } else if self.knowledge.likeness.class(1, row) == NO_CLASS {
            format!("its {key} is missing")
        } else {
            format!("{key} '{}' has no earlier label", record.text(key).unwrap_or_default())
        }
    }
}

impl Scorer for History {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        let mut explanation = Engine::new(card, &self.inputs).explain(row, record);
        if let Some(why) = explanation.unscored.as_mut().filter(|why| why.starts_with(RATE)) {
            *why = self.why_no_rate(row, record);
        }
        // The engine's first steps are its signals, in the card's order.
        let place = card.signals.iter().position(|signal| signal.input() == RATE);
        if let Some((place, whole)) = place.and_then(|place| Some((place, explanation.steps.get(place)?.clone()))) {
            let mut steps = self.shrinking(row, card.signals[place].weight, record);
            if whole.guarded {
                let points = whole.points - steps.iter().map(|step| step.points).sum::<f64>();
                steps.push(Step { points, factors: None, ..whole });
            }
            explanation.steps.splice(place..=place, steps);
        }
        explanation
    }

    fn notes(&self, card: &Scorecard) -> Vec<String> {
        [self.notes.clone(), self.inputs.notes(card)].concat()
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
