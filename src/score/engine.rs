//! Runs a scorecard: checks, clamp, caps, the weighted sum in file order, scales, subtractions, clamp to
//! the range, round. One function does it, with or without a record of its steps.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;

use super::card::{Check, Guard};
use super::{Explanation, Inputs, Scorecard, Step};
use crate::queue::condition::Condition;
use crate::queue::{Cell, FieldColumn, Kind, Marks, Queue, Reading, Record};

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

/// A condition with its columns.
struct Bound<'a> {
    condition: &'a Condition,
    columns: Vec<(Option<&'a FieldColumn>, Kind)>,
}

#[inline]
fn cell(column: Option<&FieldColumn>, row: usize) -> Cell<'_> {
    column.map_or(Cell::MISSING, |column| column.cell(row))
}

impl<'a> Bound<'a> {
    fn new(condition: &'a Condition, inputs: &'a Inputs) -> Bound<'a> {
        let fields = condition.fields().iter().enumerate();
        Bound {
            condition,
            columns: fields.map(|(index, field)| (inputs.get(field), condition.kind_of(index))).collect(),
        }
    }

    #[inline]
    fn holds(&self, row: usize) -> bool {
        self.condition.holds(&|index| cell(self.columns[index].0, row))
    }

    /// The first field that is in the state that `bad` looks for.
    #[inline]
    fn field_that(&self, row: usize, bad: impl Fn(Reading<()>) -> bool) -> Option<&str> {
        let index = self.columns.iter().position(|&(column, kind)| bad(kind.check(cell(column, row))))?;
        Some(&self.condition.fields()[index])
    }

    fn values(&self, row: usize) -> impl Iterator<Item = (&String, Value)> {
        let value = move |&(column, kind): &(Option<&FieldColumn>, Kind)| match kind {
            Kind::Number => cell(column, row).number().value().into(),
            Kind::Flag => cell(column, row).flag().value().unwrap_or(false).into(),
            Kind::Text => Some(cell(column, row).text()).filter(|text| !text.is_empty()).into(),
        };
        self.condition.fields().iter().zip(self.columns.iter().map(value))
    }

    /// Such as `sources < 2: it is 1`.
    fn describe(&self, row: usize) -> String {
        match self.columns.as_slice() {
            [(_, Kind::Flag)] => self.condition.text().to_owned(),
            [(column, _)] => format!("{}: it is {}", self.condition.text(), cell(*column, row).text()),
            _ => {
                let values: Vec<String> =
                    self.values(row).map(|(field, value)| format!("{field} is {value}")).collect();
                format!("{}: {}", self.condition.text(), values.join(", "))
            }
        }
    }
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
        self.guards[guard].1.holds(row)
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
            if let Some(field) = when.field_that(row, |reading| reading == Reading::Unreadable) {
                trace.note(|out| {
                    out.unscored = Some(format!("{field} is unreadable, and the guard '{}' reads it", guard.name))
                });
                return Scored::Unscored;
            }
            fired.push(when.holds(row));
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
            if let Some(field) = require.field_that(row, |reading| reading != Reading::Value(())) {
                let name = &check.name;
                trace.note(|out| {
                    out.unscored = Some(format!("{field} is missing or unreadable, and the check '{name}' needs it"))
                });
                stopped = Some(Scored::Unscored);
            } else if !require.holds(row) {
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
