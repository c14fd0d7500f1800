//! Scores one row: checks, clamp, caps, the weighted sum in file order, scales, subtractions, clamp to
//! the range, round. One function does it, with or without a record of its steps.

use cutline_core::queue::Reading;

use super::{Engine, Scored, Start};
use crate::binding::{Binding, cell};
use crate::card::Guard;
use crate::explanation::Cap;
use crate::{Explanation, Step};

/// Where the steps of a score go. An [`Explanation`] records them; `()` drops them, so plain scoring pays nothing.
pub(super) trait Trace {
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

impl Engine<'_> {
    /// Scores one row. `fired` is scratch space, which ends up saying for each guard whether it holds.
    #[inline]
    pub(super) fn run(&self, row: usize, fired: &mut Vec<bool>, trace: &mut impl Trace) -> Scored {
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
        let score = self.per_unit.map_or(clamped, |per_unit| (clamped * per_unit).round_ties_even() / per_unit) + 0.0;
        trace.note(|out| {
            add_adjustment(out, Step::RANGE, clamped - total, format!("kept within {low} to {high}"));
            add_adjustment(out, Step::ROUNDING, score - clamped, String::new());
        });
        if score.is_finite() { Scored::Score(score) } else { Scored::Unscored }
    }

    /// `None` when the row passes every check. A failed check excludes the row even when another check lacks its input.
    #[inline]
    pub(super) fn run_checks(&self, row: usize, trace: &mut impl Trace) -> Option<Scored> {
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
                    out.unscored = Some(format!("it fails the check '{}' ({})", check.name, check.require.text()));
                    out.flags.push(check.name.clone());
                    out.conditions.push((check.name.clone(), format!("it fails the check {}", check.require.text())));
                });
                return Some(Scored::Excluded);
            }
        }
        stopped
    }

    /// Adds up the signals in file order. `None` when a signal is unreadable, or is missing and has no default.
    #[inline]
    fn weighted_sum(&self, row: usize, fired: &[bool], trace: &mut impl Trace) -> Option<f64> {
        let mut sum = match self.start {
            Start::All(points) => points,
            Start::ByRow(points) => points[row],
        };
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
            let caps = bound.caps.iter().filter(|(guard, _)| fired[*guard]);
            let value = caps.fold(clamped, |value, (_, cap)| value.min(*cap));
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
                let name = signal.name().to_owned();
                let points = value * signal.weight + 0.0;
                out.components.insert(name.clone(), value.into());
                let strictest =
                    bound.caps.iter().find(|(guard, cap)| fired[*guard] && *cap == value && value < clamped);
                let guard = strictest.map(|(guard, _)| self.guards[*guard].0.name.clone());
                out.steps.push(Step {
                    name,
                    points,
                    factors: Some((value, signal.weight)),
                    note,
                    guarded: value < clamped,
                    cap: guard.map(|guard| Cap { guard, from: clamped, at: value }),
                    is_worded_by_model: false,
                });
            });
        }
        Some(sum)
    }

    /// Applies every scale and then every subtraction, so that no penalty is scaled.
    #[inline]
    fn apply_guards(&self, row: usize, sum: f64, fired: &[bool], trace: &mut impl Trace) -> f64 {
        let mut total = sum;
        for (guard, when) in self.firing(fired) {
            let Some(scale) = guard.scale else { continue };
            trace.note(|out| {
                let note = format!("{total:.2} × {scale}; {}", when.describe(row));
                out.steps.push(guard_step(guard, total * scale - total, note));
            });
            total *= scale;
        }
        for (guard, when) in self.firing(fired) {
            let Some(points) = guard.subtract else { continue };
            trace.note(|out| out.steps.push(guard_step(guard, -points, when.describe(row))));
            total -= points;
        }
        trace.note(|out| {
            for (field, value) in self.guards.iter().flat_map(|(_, when)| when.values(row)) {
                out.components.entry(field).or_insert(value);
            }
            if self.card.guards.iter().any(|guard| guard.subtract.is_some()) {
                let penalty = self.firing(fired).filter_map(|(guard, _)| guard.subtract).sum::<f64>() + 0.0;
                out.components.entry("penalty").or_insert(penalty.into());
            }
            out.flags.extend(self.firing(fired).map(|(guard, _)| guard.name.clone()));
            out.conditions.extend(self.firing(fired).map(|(guard, when)| (guard.name.clone(), when.held(row))));
        });
        total
    }

    /// The guards that hold, in file order.
    #[inline]
    fn firing(&self, fired: &[bool]) -> impl Iterator<Item = (&Guard, &Binding<'_>)> {
        self.guards.iter().zip(fired).filter(|(_, fired)| **fired).map(|((guard, when), _)| (*guard, when))
    }
}

fn guard_step(guard: &Guard, points: f64, note: String) -> Step {
    Step { name: guard.name.clone(), points, note, guarded: true, ..Step::default() }
}

/// Records what clamping or rounding did, unless that was only float noise.
fn add_adjustment(explanation: &mut Explanation, name: &str, points: f64, note: String) {
    if points.abs() > 1e-9 {
        explanation.steps.push(Step { name: name.to_owned(), points, note, ..Step::default() });
    }
}
