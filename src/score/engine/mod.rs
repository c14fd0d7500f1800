//! A scorecard joined to its inputs, ready to score and explain items.
//!
//! [`Engine::new`] looks up every column and cap once, so that no name is compared for each row. `row` holds the
//! arithmetic, which scoring and explaining share.

mod row;

use std::sync::Arc;

use cutline_core::parallel;
use cutline_core::queue::{Cell, FieldColumn, Marks, Queue, Reading, Record};

use super::binding::{Binding, cell};
use super::card::{Check, Guard, Signal};
use super::{Explanation, Inputs, Scorecard, reason};

/// What the engine makes of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scored {
    Score(f64),
    /// The row fails a check.
    Excluded,
    /// An input that the score needs is missing or unreadable.
    Unscored,
}

/// A card and the columns that it reads. It is cheap to make, so a model makes a new engine whenever the card may have
/// changed.
pub struct Engine<'a> {
    card: &'a Scorecard,
    checks: Vec<(&'a Check, Binding<'a>)>,
    guards: Vec<(&'a Guard, Binding<'a>)>,
    signals: Vec<BoundSignal<'a>>,
    /// The points that each row has before any signal.
    start: Start<'a>,
    /// How many rounded scores there are to a point: 100 for two decimals. `None` when scores are not rounded.
    per_unit: Option<f64>,
}

enum Start<'a> {
    All(f64),
    ByRow(&'a [f64]),
}

struct BoundSignal<'a> {
    column: Option<&'a FieldColumn>,
    /// The guards that cap this signal, by index, and their caps.
    caps: Vec<(usize, f64)>,
}

impl<'a> BoundSignal<'a> {
    fn new(signal: &Signal, guards: &[Guard], inputs: &'a Inputs) -> BoundSignal<'a> {
        let guards = guards.iter().enumerate();
        let caps = guards.filter_map(|(index, guard)| Some((index, *guard.cap.get(signal.name())?)));
        BoundSignal { column: inputs.get(signal.input()), caps: caps.collect() }
    }
}

impl<'a> Engine<'a> {
    pub fn new(card: &'a Scorecard, inputs: &'a Inputs) -> Engine<'a> {
        let checks = card.checks.iter().filter(|check| !(check.optional && inputs.lacks_any(check.require.fields())));
        let per_unit = match card.decimals {
            Some(decimals) => Some(10_u64.pow(decimals.into()) as f64),
            None => card.round.map(|_| 1.0),
        };
        Engine {
            card,
            checks: checks.map(|check| (check, Binding::new(&check.require, inputs))).collect(),
            guards: card.guards.iter().map(|guard| (guard, Binding::new(&guard.when, inputs))).collect(),
            signals: card.signals.iter().map(|signal| BoundSignal::new(signal, &card.guards, inputs)).collect(),
            start: Start::All(0.0),
            per_unit,
        }
    }

    /// Starts each row at its own points, for a model that gives points and explains them itself. NaN leaves a row
    /// unscored.
    pub(crate) fn starting_from(self, points: &'a [f64]) -> Engine<'a> {
        Engine { start: Start::ByRow(points), ..self }
    }

    /// As [`Engine::starting_from`], with one value for every row.
    pub(crate) fn starting_at(self, points: f64) -> Engine<'a> {
        Engine { start: Start::All(points), ..self }
    }

    /// The queue with this card's scores.
    pub fn score(&self, queue: &Queue) -> Queue {
        let (scores, marks) = parallel::map_rows_to_two(queue.len(), |row, fired| {
            outcome(queue.marks[row], || self.run(row, fired, &mut ()))
        });
        Queue { score: Some(Arc::new(scores)), marks: Arc::new(marks), ..queue.clone() }
    }

    /// Scores one row. `scratch` is reused between rows, so that no row allocates.
    pub(crate) fn score_row(&self, row: usize, scratch: &mut Vec<bool>) -> Scored {
        self.run(row, scratch, &mut ())
    }

    /// What the checks alone make of a row, unless they let it through.
    pub(crate) fn stopped_by_checks(&self, row: usize) -> Option<Scored> {
        self.run_checks(row, &mut ())
    }

    pub(crate) fn guard_fires(&self, guard: usize, row: usize) -> bool {
        self.guards[guard].1.judge(row).holds
    }

    /// A signal's value from 0 to 1, before any cap.
    pub fn signal_value(&self, signal: usize, row: usize) -> Option<f64> {
        let value = match cell(self.signals[signal].column, row).number() {
            Reading::Missing => self.card.signals[signal].default,
            reading => reading.value(),
        };
        value.map(|value| value.clamp(0.0, 1.0))
    }

    /// Scores one row as [`Engine::score`] does, and records every step.
    pub fn explain(&self, row: usize, record: &Record) -> Explanation {
        let mut explanation = Explanation::default();
        if let Some(fault) = &record.fault {
            return Explanation { unscored: Some(format!("the record could not be parsed: {fault}")), ..explanation };
        }
        let Scored::Score(score) = self.run(row, &mut Vec::new(), &mut explanation) else {
            let Explanation { unscored, flags, conditions, .. } = explanation;
            return Explanation { unscored, flags, conditions, ..Explanation::default() };
        };
        explanation.score = Some(score);
        let band = self.card.band_at(score);
        explanation.band = band.map(|band| band.name.clone());
        if self.card.written_reason {
            let reason = reason::written(&explanation);
            explanation.extra.insert("reason".to_owned(), reason.as_str().into());
            explanation.notes.push(reason);
        }
        explanation.notes.extend(band.and_then(|band| band.note.clone()));
        let stated = self.card.stated.iter().find_map(|field| Cell::Text(&record.text(field)?).number().value());
        if let Some(stated) = stated.filter(|stated| (stated - score).abs() > 1e-6) {
            explanation.flags.push("score_mismatch".to_owned());
            explanation.notes.push(format!("The file states a score of {stated}, but its inputs give {score}."));
        }
        explanation
    }
}

/// The queue with scores that a model has worked out itself, one for each row.
pub(crate) fn with_scores(queue: &Queue, scores: &[Scored]) -> Queue {
    let outcomes = queue.marks.iter().zip(scores).map(|(&marks, &scored)| outcome(marks, || scored));
    let (scores, marks) = outcomes.unzip();
    Queue { score: Some(Arc::new(scores)), marks: Arc::new(marks), ..queue.clone() }
}

/// Makes the rows that a model doubts escalate. They keep their scores, and an excluded row stays excluded.
pub(crate) fn mark_unscored(queue: &mut Queue, is_doubted: impl Fn(usize) -> bool) {
    for (row, marks) in Arc::make_mut(&mut queue.marks).iter_mut().enumerate() {
        if is_doubted(row) && !marks.has(Marks::EXCLUDED) {
            *marks = marks.with(Marks::UNSCORED);
        }
    }
}

/// A row's score, NaN when it has none, and its marks without those of an earlier scoring.
#[inline]
fn outcome(marks: Marks, score: impl FnOnce() -> Scored) -> (f64, Marks) {
    let marks = marks.without(Marks::UNSCORED.with(Marks::EXCLUDED));
    // A record that could not be parsed has no inputs, whatever defaults would make of that.
    let scored = if marks.has(Marks::BROKEN) { Scored::Unscored } else { score() };
    match scored {
        Scored::Score(score) => (score, marks),
        Scored::Excluded => (f64::NAN, marks.with(Marks::EXCLUDED)),
        Scored::Unscored => (f64::NAN, marks.with(Marks::UNSCORED)),
    }
}
