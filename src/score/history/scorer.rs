//! Prepares the history model for a queue, and explains a rate key by key.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use cutline_core::parallel;
use cutline_core::queue::{FieldColumn, Queue, Record, Time, Truth, counted};
use eyre::{Result, WrapErr, ensure};
use jiff::SignedDuration;
use serde::Deserialize;

use super::knowledge::Knowledge;
use super::ledger::Ledger;
use super::likeness::{Likeness, NO_CLASS, key_fields};
use super::suggestion::{self, RankedKeys, request_for_keys};
use crate::engine::mark_unscored;
use crate::field_words::{field_in_words, value_in_words};
use crate::reasons::{real_before, real_of};
use crate::{Context, EarlierBatches, Engine, Explanation, Inputs, Part, Reason, Scorecard, Scorer, Step};

/// The input that holds the share of like earlier items that were real.
const RATE: &str = "real_rate";
/// The input that holds how many earlier labels the item's first key has.
const SUPPORT: &str = "support";
/// How long a label takes to be known, unless the user says otherwise.
const USUAL_DELAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// How many labels' worth of weight the broader class's rate has in a narrower class.
    shrinkage: f64,
    #[serde(default)]
    keys: Vec<String>,
    /// An item whose first key has fewer earlier labels than this escalates.
    #[serde(default)]
    min_labels: u64,
}

struct History {
    inputs: Inputs,
    knowledge: Knowledge,
    /// The field behind each key.
    fields: Vec<String>,
    min_labels: u64,
    notes: Vec<String>,
}

/// The fields that could be the model's keys, as the queue's own labels rank them. Fields in `hindsight` come last.
pub fn ranked_keys(
    card: &Scorecard,
    queue: &Queue,
    delay: Option<SignedDuration>,
    hindsight: &[String],
) -> Result<Vec<RankedKeys>> {
    suggestion::ranked(queue, delay_in_seconds(delay), card.settings::<Settings>()?.shrinkage, hindsight)
}

/// The user's keys, or else the card's.
pub fn keys(card: &Scorecard, context: &Context) -> Result<Vec<String>> {
    Ok(if context.keys.is_empty() { card.settings::<Settings>()?.keys } else { context.keys.clone() })
}

/// At least a second, so that no item sees its own label.
fn delay_in_seconds(delay: Option<SignedDuration>) -> i64 {
    delay.unwrap_or(USUAL_DELAY).as_secs().max(1)
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    let Settings { shrinkage, min_labels, .. } = card.settings()?;
    card.require(shrinkage.is_finite() && shrinkage >= 0.0, &["settings", "shrinkage"], "it must be 0 or more")?;
    let keys = &keys(card, context)?;
    ensure!(!keys.is_empty(), request_for_keys(&[]));
    let delay = delay_in_seconds(context.label_delay);
    // Scored as of now, an item would find its own label in the past.
    let by_id = queue.time.is_none();
    let fields = if queue.is_empty() { keys.clone() } else { key_fields(queue, keys)? };
    let past = context.past.as_ref().map(|past| ledger_of_past(past, keys, by_id).wrap_err("--history")).transpose()?;
    let mut notes = Vec::new();
    let times = match &queue.time {
        Some(times) => times.clone(),
        None => {
            ensure!(past.is_some() || queue.is_empty(), NEEDS_TIME);
            if past.is_some() {
                notes.push("The queue has no time, so it is scored as of now.".to_owned());
            }
            Arc::new(vec![Time::from_seconds(context.now.as_second()).unwrap_or(Time::UNKNOWN); queue.len()])
        }
    };
    let likeness = Likeness::read(queue, &fields, by_id)?;
    let own = Arc::new(Ledger::new(queue, &likeness, past.as_deref()));
    let so_far = EarlierBatches::update(context.earlier.as_deref(), |ledgers: &mut Vec<Arc<Ledger>>| {
        Ledger::add_to(ledgers, own);
        ledgers.clone()
    });
    let ledgers: Vec<_> = past.into_iter().chain(so_far).filter(|ledger| !ledger.is_empty()).collect();
    if ledgers.is_empty() && !queue.is_empty() {
        notes.push(
            "The history model has no labels to learn from. Name their field with --map truth=FIELD, or give a \
             labelled past with --history FILE."
                .to_owned(),
        );
    }
    let knowledge = Knowledge { likeness, ledgers, times, delay, shrinkage };
    let (rates, support) = parallel::map_rows_to_two(queue.len(), |row, (): &mut ()| knowledge.rate_and_support(row));
    let mut inputs = Inputs::default();
    inputs.insert(RATE, FieldColumn::Numbers(rates));
    inputs.insert(SUPPORT, FieldColumn::Numbers(support));
    Ok(Arc::new(History { inputs: inputs.fill(card, queue)?, knowledge, fields, min_labels, notes }))
}

/// The card with another least number of earlier labels.
pub fn with_min_labels(card: &Scorecard, least: u32) -> Result<Scorecard> {
    ensure!(card.derives("history"), "--min-labels is for the history model, and the model is {}", card.name);
    card.edited(|file| file["settings"]["min_labels"] = toml_edit::value(i64::from(least)))
}

const NEEDS_TIME: &str = "the history model needs each item's time, to learn only from earlier ones; name its \
                          field with --map time=FIELD";

/// The ledger of a past queue, and what the ledger was made from.
struct KeptLedger {
    /// Identifies the past queue without keeping it alive.
    labels: Weak<Vec<Truth>>,
    keys: Vec<String>,
    by_id: bool,
    ledger: Arc<Ledger>,
}

/// A stream is scored a batch at a time against one past, so the last past's ledger is kept.
fn last_ledger() -> MutexGuard<'static, Option<KeptLedger>> {
    static LAST: Mutex<Option<KeptLedger>> = Mutex::new(None);
    LAST.lock().unwrap_or_else(PoisonError::into_inner)
}

fn ledger_of_past(past: &Queue, keys: &[String], by_id: bool) -> Result<Arc<Ledger>> {
    let labels = Arc::downgrade(&past.truth);
    if let Some(kept) = last_ledger().as_ref()
        && kept.labels.ptr_eq(&labels)
        && kept.keys == keys
        && kept.by_id == by_id
    {
        return Ok(kept.ledger.clone());
    }
    ensure!(!past.is_empty(), "it has no items");
    ensure!(past.time.is_some(), NEEDS_TIME);
    let likeness = Likeness::read(past, &key_fields(past, keys)?, by_id)?;
    let ledger = Arc::new(Ledger::new(past, &likeness, None));
    *last_ledger() = Some(KeptLedger { labels, keys: keys.to_vec(), by_id, ledger: ledger.clone() });
    Ok(ledger)
}

impl History {
    /// A step for each prefix of the keys, with the points by which that prefix moved the rate.
    fn shrinking(&self, row: usize, weight: f64, record: &Record) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut previous = 0.0;
        for (depth, (labels, rate)) in self.knowledge.steps(row).enumerate() {
            let points = (rate - previous) * weight + 0.0;
            previous = rate;
            let counts = real_of(labels.real, labels.labelled);
            let fields = &self.fields[..depth];
            let step = Step { points, is_worded_by_model: true, ..Step::default() };
            if fields.is_empty() {
                steps.push(Step { name: "all earlier items".to_owned(), note: counts, ..step });
            } else {
                let values: Vec<String> = fields.iter().filter_map(|field| record.text(field)).collect();
                let name = format!("this {}", fields.join(" and "));
                let note = format!("{counts}: {}", values.join(", "));
                steps.push(Step { name, note, ..step });
            }
        }
        steps
    }

    /// How many earlier labels the item's first key has, when they are too few to close it on.
    fn too_few_labels(&self, row: usize) -> Option<u64> {
        let support = self.inputs.get(SUPPORT)?.cell(row).number().value()? as u64;
        (1..self.min_labels).contains(&support).then_some(support)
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

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        let mut scored = Engine::new(card, &self.inputs).score(queue);
        mark_unscored(&mut scored, |row| self.too_few_labels(row).is_some());
        Ok(scored)
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        let mut explanation = Engine::new(card, &self.inputs).explain(row, record);
        if let Some(why) = explanation.unscored.as_mut().filter(|why| why.starts_with(RATE)) {
            *why = self.why_no_rate(row, record);
        }
        if let Some(labels) = self.too_few_labels(row).filter(|_| explanation.score.is_some()) {
            let key = &self.fields[0];
            let least = self.min_labels;
            explanation.unscored = Some(format!(
                "{key} '{}' has {}, and closing needs {least} (--min-labels)",
                record.text(key).unwrap_or_default(),
                counted(labels, "earlier label")
            ));
        }
        // The engine's first steps are its signals, in the card's order.
        if let Some(place) = card.signals.iter().position(|signal| signal.input() == RATE)
            && let Some(whole) = explanation.steps.get(place).cloned()
        {
            let mut steps = self.shrinking(row, card.signals[place].weight, record);
            if whole.guarded {
                let points = whole.points - steps.iter().map(|step| step.points).sum::<f64>();
                steps.push(Step { points, factors: None, ..whole });
            }
            explanation.steps.splice(place..=place, steps);
        }
        explanation
    }

    fn reasons(&self, card: &Scorecard, row: usize, record: &Record) -> Vec<Reason> {
        let Some(signal) = card.signals.iter().find(|signal| signal.input() == RATE) else { return Vec::new() };
        let mut reasons = Vec::new();
        let mut previous = 0.0;
        for (depth, (labels, rate)) in self.knowledge.steps(row).enumerate() {
            let points = (rate - previous) * signal.weight + 0.0;
            previous = rate;
            let Some(field) = self.fields[..depth].last() else {
                reasons.push(Reason::start(points, labels.real, labels.labelled));
                continue;
            };
            let name = field_in_words(field);
            let own = value_in_words(field, &record.text(field).unwrap_or_default());
            let words = if depth == 1 { format!("{name} is {own}") } else { format!("and {name} is {own}") };
            let evidence = match labels.labelled {
                0 => "none like it before".to_owned(),
                labelled => real_before(labels.real, labelled),
            };
            reasons.push(Reason { part: Part::Narrowing, ..Reason::new(words, points, evidence) });
        }
        reasons
    }

    fn notes(&self, card: &Scorecard) -> Vec<String> {
        [self.notes.clone(), self.inputs.notes(card)].concat()
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
