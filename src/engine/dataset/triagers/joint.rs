//! The one answer that several triagers give together, as columns of the queue.

use std::sync::Arc;

use cutline_core::policy::Cut;
use cutline_core::queue::{Column, Marks, Queue};

use super::answer::TriagerAnswer;
use super::triager::Triager;

/// For each row, whether one of these triagers lacks it. `None` when no triager lacks any row.
pub(in crate::dataset) fn unanswered(triagers: &[Triager], queue: &Queue) -> Option<Column<bool>> {
    if triagers.iter().all(|each| each.unanswered.is_empty()) {
        return None;
    }
    let lacking = (0..queue.len()).map(|row| triagers.iter().any(|each| each.answer(queue, row).is_none()));
    Some(Arc::new(lacking.collect()))
}

/// The queue with the most cautious of these triagers' answers in place of its own.
pub(super) fn answered_by(triagers: &[Triager], cut: Cut, queue: &Queue) -> Queue {
    let has_verdicts = triagers.iter().any(Triager::has_verdicts);
    let has_levels = triagers.iter().any(|each| each.own.severity.is_some());
    let answers: Vec<TriagerAnswer> =
        (0..queue.len()).map(|row| joint_answer(triagers, cut, has_verdicts, queue, row)).collect();
    let replaced = Marks::VERDICT.with(Marks::CONFIDENCE).with(Marks::SCORE).with(Marks::UNSCORED);
    let marks = queue.marks.iter().zip(&answers).map(|(marks, answer)| marks.without(replaced).with(answer.marks));
    Queue {
        marks: Arc::new(marks.collect()),
        severity: has_levels.then(|| column(&answers, |answer| answer.level)).or(queue.severity.clone()),
        verdict: has_verdicts.then(|| column(&answers, |answer| answer.verdict)),
        confidence: (cut == Cut::Confidence).then(|| numbers(&answers)),
        score: matches!(cut, Cut::Score | Cut::InvertedScore).then(|| numbers(&answers)),
        ..queue.clone()
    }
}

#[inline]
fn joint_answer(triagers: &[Triager], cut: Cut, has_verdicts: bool, queue: &Queue, row: usize) -> TriagerAnswer {
    let mut joint = TriagerAnswer::NEUTRAL;
    for each in triagers {
        let given = if triagers.len() == 1 { each.answer_alone(queue, row) } else { each.answer(queue, row) };
        let answer = given.unwrap_or(TriagerAnswer::lacking(has_verdicts, each.own.severity.is_some()));
        joint = joint.and(answer, cut);
    }
    joint
}

fn column<T>(answers: &[TriagerAnswer], value: impl Fn(&TriagerAnswer) -> T) -> Column<T> {
    Arc::new(answers.iter().map(value).collect())
}

fn numbers(answers: &[TriagerAnswer]) -> Column<f64> {
    column(answers, |answer| answer.number.unwrap_or(f64::NAN))
}
