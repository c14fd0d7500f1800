//! Runs a scorecard: checks, clamp, caps, the weighted sum in file order, scales, subtractions, clamp to
//! the range, round. One function does it, with or without a record of its steps.

use std::sync::Arc;

use rayon::prelude::*;

use super::bound::{Bound, cell};
use super::card::{Check, Guard};
use super::{Explanation, Inputs, Scorecard, Step};
use crate::queue::{Cell, FieldColumn, Marks, Queue, Reading, Record};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scored {
    Score(f64),
    Excluded,
    Unscored,
}

pub struct Engine<'a> {
    card: &'a Scorecard,
    checks: Vec<(&'a Check, Bound<'a>)>,
    guards: Vec<(&'a Guard, Bound<'a>)>,
    signals: Vec<BoundSignal<'a>>,
}

struct BoundSignal<'a> {
    column: Option<&'a FieldColumn>,
    /// The guards that cap it, by index, and their caps.
    caps: Vec<(usize, f64)>,
}

/// Gets each step when it is an explanation, and costs nothing when it is `()`.
trait Trace {
    fn note(&mut self, write: impl FnOnce(&mut Explanation));
}

impl Trace for () {
    #[inline]
    fn note(&mut self, _: impl FnOnce(&mut Explanation)) {}
}

impl Trace for Explanation {
    fn note(&mut self, write: impl FnOnce(&mut Explanation)) {
        write(self);
    }
}

impl<'a> Engine<'a> {
    pub fn new(card: &'a Scorecard, inputs: &'a Inputs) -> Engine<'a> {
        let checks = card.checks.iter().filter(|check| !(check.optional && inputs.lacks_any(check.require.fields())));
        let signals = card.signals.iter().map(|signal| {
            let caps = card
                .guards
                .iter()
                .enumerate()
                .filter_map(|(index, guard)| Some((index, *guard.cap.get(signal.name())?)));
            BoundSignal { column: inputs.get(signal.input()), caps: caps.collect() }
        });
        Engine {
            card,
            checks: checks.map(|check| (check, Bound::new(&check.require, inputs))).collect(),
            guards: card.guards.iter().map(|guard| (guard, Bound::new(&guard.when, inputs))).collect(),
            signals: signals.collect(),
        }
    }

    /// The queue with this card's scores.
    pub fn score(&self, queue: &Queue) -> Queue {
        Engine::fill(queue, |row, fired| self.run(row, fired, &mut ()))
    }

    /// The queue with the scores that `score` gives. It gets scratch space for [`Engine::score_row`].
    pub fn fill(queue: &Queue, score: impl Fn(usize, &mut Vec<bool>) -> Scored + Sync) -> Queue {
        let outcomes = queue.marks.par_iter().enumerate().map_init(Vec::new, |fired, (row, marks)| {
            let marks = marks.without(Marks::UNSCORED.with(Marks::EXCLUDED));
            // A record that could not be parsed has no inputs, whatever defaults would make of that.
            match if marks.has(Marks::BROKEN) { Scored::Unscored } else { score(row, fired) } {
                Scored::Score(score) => (score, marks),
                Scored::Excluded => (f64::NAN, marks.with(Marks::EXCLUDED)),
                Scored::Unscored => (f64::NAN, marks.with(Marks::UNSCORED)),
            }
        });
        let (scores, marks) = outcomes.unzip();
        Queue { score: Some(Arc::new(scores)), marks: Arc::new(marks), ..queue.clone() }
    }

    pub fn score_row(&self, row: usize, scratch: &mut Vec<bool>) -> Scored {
        self.run(row, scratch, &mut ())
    }

    pub fn guard_fires(&self, guard: usize, row: usize) -> bool {
        self.guards[guard].1.judge(row).holds
    }

    /// From 0 to 1, before any cap.
    pub fn signal_value(&self, signal: usize, row: usize) -> Option<f64> {
        match cell(self.signals[signal].column, row).number() {
            Reading::Missing => self.card.signals[signal].default,
            reading => reading.value(),
        }
        .map(|value| value.clamp(0.0, 1.0))
    }

    pub fn explain(&self, row: usize, record: &Record) -> Explanation {
        let mut explanation = Explanation::default();
        if let Some(fault) = &record.fault {
            return Explanation { unscored: Some(format!("the record could not be parsed: {fault}")), ..explanation };
        }
        let Scored::Score(score) = self.run(row, &mut Vec::new(), &mut explanation) else {
            return Explanation { unscored: explanation.unscored, ..Explanation::default() };
        };
        explanation.score = Some(score);
        explanation.band = self.card.band(score).map(String::from);
        let stated = self.card.stated.iter().find_map(|field| Cell::Text(&record.text(field)?).number().value());
        if let Some(stated) = stated.filter(|stated| (stated - score).abs() > 1e-6) {
            explanation.flags.push("score_mismatch".to_owned());
            explanation.notes.push(format!("The file states a score of {stated}, but its inputs give {score}."));
        }
        explanation
    }

    #[inline]
    fn run(&self, row: usize, fired: &mut Vec<bool>, trace: &mut impl Trace) -> Scored {
        if let Some(stopped) = self.run_checks(row, trace) {
            return stopped;
        }
        fired.clear();
        for (guard, when) in &self.guards {
            let finding = when.judge(row);
            if finding.any_unreadable {
                trace.note(|out| {
                    out.unscored = Some(format!("{}, and the guard '{}' reads it", when.gap(row), guard.name))
                });
                return Scored::Unscored;
            }
            fired.push(finding.holds);
        }
        let Some(sum) = self.weighted_sum(row, fired, trace) else { return Scored::Unscored };
        let total = self.apply_guards(row, sum, fired, trace);
        let (low, high) = self.card.range();
        let clamped = total.clamp(low, high);
        let score = self.card.round.map_or(clamped, |_| clamped.round_ties_even()) + 0.0;
        trace.note(|out| {
            let last = [
                ("range", clamped - total, format!("kept within {low} to {high}")),
                ("rounding", score - clamped, String::new()),
            ];
            let last = last.into_iter().filter(|(_, points, _)| points.abs() > 1e-9);
            out.steps.extend(last.map(|(name, points, note)| Step {
                name: name.to_owned(),
                points,
                note,
                ..Step::default()
            }));
        });
        if score.is_finite() { Scored::Score(score) } else { Scored::Unscored }
    }

    /// A check that fails excludes the item even when another one lacks its input.
    #[inline]
    fn run_checks(&self, row: usize, trace: &mut impl Trace) -> Option<Scored> {
        let mut stopped = None;
        for (check, require) in &self.checks {
            let finding = require.judge(row);
            if finding.any_missing || finding.any_unreadable {
                trace.note(|out| {
                    out.unscored = Some(format!("{}, and the check '{}' needs it", require.gap(row), check.name))
                });
                stopped = Some(Scored::Unscored);
            } else if !finding.holds {
                trace.note(|out| {
                    out.unscored = Some(format!("it fails the check '{}' ({})", check.name, check.require.text()))
                });
                return Some(Scored::Excluded);
            }
        }
        stopped
    }

    #[inline]
    fn weighted_sum(&self, row: usize, fired: &[bool], trace: &mut impl Trace) -> Option<f64> {
        let mut sum = 0.0;
        for (signal, bound) in self.card.signals.iter().zip(&self.signals) {
            let reading = cell(bound.column, row).number();
            let given = match (reading, signal.default) {
                (Reading::Value(value), _) | (Reading::Missing, Some(value)) => value,
                _ => {
                    let state = if reading == Reading::Missing { "missing" } else { "unreadable" };
                    trace.note(|out| out.unscored = Some(format!("{} is {state}", signal.input())));
                    return None;
                }
            };
            let clamped = given.clamp(0.0, 1.0);
            let value =
                bound.caps.iter().filter(|(guard, _)| fired[*guard]).fold(clamped, |value, (_, cap)| value.min(*cap));
            sum += value * signal.weight;
            trace.note(|out| {
                let note = if value < clamped {
                    format!("capped from {given}")
                } else if clamped != given {
                    format!("clamped from {given}")
                } else if reading == Reading::Missing {
                    "missing, so the default".to_owned()
                } else {
                    String::new()
                };
                let (name, points) = (signal.name().to_owned(), value * signal.weight + 0.0);
                out.components.insert(name.clone(), value.into());
                out.steps.push(Step {
                    name,
                    points,
                    factors: Some((value, signal.weight)),
                    note,
                    guarded: value < clamped,
                });
            });
        }
        Some(sum)
    }

    #[inline]
    fn apply_guards(&self, row: usize, sum: f64, fired: &[bool], trace: &mut impl Trace) -> f64 {
        let firing = || self.guards.iter().zip(fired).filter(|(_, fired)| **fired).map(|(guard, _)| guard);
        let step = |guard: &Guard, points: f64, note: String| Step {
            name: guard.name.clone(),
            points,
            factors: None,
            note,
            guarded: true,
        };
        let mut total = sum;
        for (guard, when) in firing() {
            let Some(scale) = guard.scale else { continue };
            trace.note(|out| {
                out.steps.push(step(
                    guard,
                    total * scale - total,
                    format!("{total:.2} × {scale}; {}", when.describe(row)),
                ))
            });
            total *= scale;
        }
        for (guard, when) in firing() {
            let Some(points) = guard.subtract else { continue };
            trace.note(|out| out.steps.push(step(guard, -points, when.describe(row))));
            total -= points;
        }
        trace.note(|out| {
            for (field, value) in self.guards.iter().flat_map(|(_, when)| when.values(row)) {
                out.components.entry(field).or_insert(value);
            }
            if self.card.guards.iter().any(|guard| guard.subtract.is_some()) {
                let penalty = firing().filter_map(|(guard, _)| guard.subtract).sum::<f64>() + 0.0;
                out.components.entry("penalty").or_insert(penalty.into());
            }
            out.flags.extend(firing().map(|(guard, _)| guard.name.clone()));
        });
        total
    }
}
