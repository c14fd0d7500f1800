//! Several triagers' answers about one queue's items, and the one answer that they give together.

mod agreement;
mod answer;
pub mod comparison;
mod file;
pub mod overlap;

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::Cut;
use cutline_core::queue::{Column, Level, Marks, Queue, Role, Warning, WarningKind, count, counted};
use cutline_read::{Input, Loaded};
use cutline_score::Scorecard;
use eyre::{Result, bail, ensure};

pub use self::answer::TriagerAnswer;
pub(super) use self::file::TriagerFile;
use crate::dataset::Request;
use crate::dataset::hindsight::seen_scores::marked_rows;
use crate::explain::fitted_rows;

pub struct Triager {
    pub name: String,
    pub cut: Cut,
    pub(super) input: Input,
    pub(super) mapping: Mapping,
    /// Its file as it stands, with the rows that the model behind its scores had seen.
    own: Queue,
    /// By the record's id in the first triager's file, so that they outlast a selection of rows.
    answers: Vec<Option<TriagerAnswer>>,
    /// Where it answers twice, `answers` has the more cautious. Alone it decides each row apart, and so closes by this.
    boldest: foldhash::HashMap<usize, TriagerAnswer>,
    /// The first triager's rows that this one does not answer.
    unanswered: Vec<usize>,
    /// Its own rows that are no item of the first triager's.
    spare: Vec<usize>,
}

/// The queue's own triager comes first. Empty when there is no other.
#[derive(Default)]
pub struct Triagers(pub Vec<Triager>);

/// The ids that only one of two files has.
pub struct Unmatched {
    pub unanswered: Vec<String>,
    pub spare: Vec<String>,
}

impl Triager {
    /// About a row of the first triager's queue, or of a selection from it.
    pub fn answer(&self, queue: &Queue, row: usize) -> Option<TriagerAnswer> {
        self.answers.get(queue.record_ids.of(row)).copied().flatten()
    }

    /// Whether the model behind its score for a row of the first triager's queue had seen that item's label.
    pub(super) fn has_seen(&self, queue: &Queue, row: usize) -> bool {
        self.answer(queue, row).is_some_and(|answer| self.own.is_seen(answer.row as usize))
    }

    /// [`Triager::has_seen`] for every row. `None` when its file marks none.
    pub(super) fn seen_rows(&self, queue: &Queue) -> Option<Column<bool>> {
        self.own.seen.is_some().then(|| Arc::new((0..queue.len()).map(|row| self.has_seen(queue, row)).collect()))
    }

    fn answer_alone(&self, queue: &Queue, row: usize) -> Option<TriagerAnswer> {
        self.boldest.get(&queue.record_ids.of(row)).copied().or_else(|| self.answer(queue, row))
    }

    pub(crate) fn has_verdicts(&self) -> bool {
        self.own.verdict.is_some()
    }

    /// Why it answered so about each of `rows`, where its file says.
    pub fn reasons(&self, queue: &Queue, rows: &[usize]) -> Result<Vec<Option<String>>> {
        let own_rows: Vec<Option<usize>> =
            rows.iter().map(|&row| Some(self.answer(queue, row)?.row as usize)).collect();
        let mut records = self.own.records(&own_rows.iter().flatten().copied().collect::<Vec<_>>())?.into_iter();
        Ok(own_rows.iter().map(|row| self.own.role_text(&row.and_then(|_| records.next())?, Role::Reason)).collect())
    }
}

impl Triagers {
    /// Matches each file to the queue, which gains their labels and, if they must agree, their joint answer.
    pub(super) fn meet(request: &Request, files: &[TriagerFile], loaded: &mut Loaded) -> Result<Triagers> {
        let Some(input) = request.inputs.first().filter(|_| !files.is_empty() && !loaded.queue.is_empty()) else {
            return Ok(Triagers::default());
        };
        let names = file::names(&[std::slice::from_ref(input), &request.others.files].concat());
        let queue = &mut loaded.queue;
        let warnings = &mut loaded.warnings;
        file::require_id(&names[0], queue)?;
        let cut = file::cut_of(request, queue);
        let mut all = vec![Triager {
            name: names[0].clone(),
            cut,
            input: input.clone(),
            mapping: loaded.mapping.clone(),
            own: Queue { seen: marked_rows(queue)?, ..queue.clone() },
            answers: by_record(queue, (0..queue.len()).map(|row| (row, TriagerAnswer::of(queue, cut, row)))),
            boldest: foldhash::HashMap::default(),
            unanswered: Vec::new(),
            spare: Vec::new(),
        }];
        if let Some(other) = files.iter().map(TriagerFile::queue).find(|other| other.severity.is_some()) {
            queue.scale = if queue.severity.is_some() { queue.scale.clone() } else { other.scale.clone() };
        }
        let items = queue.each_identity(|row, key, occasion| Some((row, key.to_owned(), occasion)))?;
        for (file, name) in files.iter().zip(&names[1..]) {
            all.push(file.matched(name, request, queue, &items, warnings)?);
        }
        if let Some(lender) = all.iter().find(|each| each.own.severity.is_some()).filter(|_| queue.severity.is_none()) {
            let level = |row| lender.answer(queue, row).map_or(Level::UNKNOWN, |answer| answer.level);
            queue.severity = Some(Arc::new((0..queue.len()).map(level).collect()));
        }
        let triagers = Triagers(all);
        warnings.extend(triagers.mismatches(request)?);
        warnings.extend(triagers.without_a_number());
        if request.others.must_agree {
            *queue = answered_by(&triagers.0, triagers.common_cut()?, queue);
        }
        Ok(triagers)
    }

    /// Each alone, and all together.
    pub(super) fn candidates(&self) -> u32 {
        self.0.len() as u32 + 1
    }

    /// One bar serves them all, so they must give one kind of number. One that gives none has only its verdict.
    pub(super) fn common_cut(&self) -> Result<Cut> {
        self.0.iter().try_for_each(|each| file::require_answers(&each.name, each.cut))?;
        let mut numbered = self.0.iter().filter(|each| each.cut.has_number());
        let Some(first) = numbered.next() else { return Ok(Cut::Verdict) };
        let number = |each: &Triager| if each.cut == Cut::Confidence { "a confidence" } else { "a score" };
        match numbered.find(|each| each.cut != first.cut) {
            Some(other) => bail!(
                "{} gives {} and {} gives {}, so no one bar serves both",
                first.name,
                number(first),
                other.name,
                number(other)
            ),
            None => Ok(first.cut),
        }
    }

    /// A column under another name would otherwise drop out of the bar in silence.
    fn without_a_number(&self) -> impl Iterator<Item = Warning> {
        let cut = self.0.iter().map(|each| each.cut).find(|cut| cut.has_number());
        let number = if cut == Some(Cut::Confidence) { "confidence" } else { "score" };
        self.0.iter().filter(move |each| cut.is_some() && each.cut == Cut::Verdict).map(move |each| {
            WarningKind::TriagerFile.says(format!(
                "{} gives no {number}, so the bar does not apply to its verdicts. If it has one, name that column {number}.",
                each.name
            ))
        })
    }

    /// The first `most` ids of each side.
    pub fn unmatched(&self, triager: &Triager, most: usize) -> Result<Unmatched> {
        let ids = |queue: &Queue, rows: &[usize]| -> Result<Vec<String>> {
            let mut ids = Vec::new();
            let keep = |more| {
                ids.extend(more);
                Ok(())
            };
            queue.convert_records(rows.iter().copied().take(most), |_, record| queue.id_of(record), keep)?;
            Ok(ids)
        };
        Ok(Unmatched {
            unanswered: ids(&self.0[0].own, &triager.unanswered)?,
            spare: ids(&triager.own, &triager.spare)?,
        })
    }

    fn mismatches(&self, request: &Request) -> Result<Vec<Warning>> {
        const EXAMPLES: usize = 3;
        let first = &self.0[0];
        let mut texts = Vec::new();
        for triager in &self.0[1..] {
            let name = &triager.name;
            let items = first.own.len();
            let Unmatched { unanswered, spare } = self.unmatched(triager, EXAMPLES)?;
            ensure!(
                triager.unanswered.len() < items || !request.mode.is_measuring(),
                "{name} and {} have no item in common. Items match by id, and then by time or title; name the id's \
                 field with --map id=FIELD",
                first.name
            );
            if !unanswered.is_empty() {
                let effect = match request.others.must_agree {
                    true => fitted_rows::UNANSWERED_ITEMS,
                    false => "They are left out of the comparison.",
                };
                let some = count(triager.unanswered.len() as u64);
                let all = counted(items as u64, "item");
                texts.push(format!(
                    "{name} lacks {some} of the {all} in {}, such as '{}'. {effect}",
                    first.name,
                    unanswered.join("', '")
                ));
            }
            if !spare.is_empty() {
                let rows = counted(triager.spare.len() as u64, "row");
                texts.push(format!(
                    "{name} has {rows} that {} lacks, such as '{}'. They are neither counted nor decided.",
                    first.name,
                    spare.join("', '")
                ));
            }
        }
        Ok(texts.into_iter().map(|text| WarningKind::TriagerUnmatched.says(text)).collect())
    }
}

/// Whether a model leaves the decision to the triager's own verdict and confidence.
pub(crate) fn only_explains(card: &Scorecard, cut: Cut) -> bool {
    cut == Cut::Confidence && card.supplies.is_empty()
}

/// For each row, whether one of these triagers lacks it. `None` when none does.
pub(super) fn unanswered(triagers: &[Triager], queue: &Queue) -> Option<Column<bool>> {
    let lacking = |row| triagers.iter().any(|each| each.answer(queue, row).is_none());
    let any = triagers.iter().any(|each| !each.unanswered.is_empty());
    any.then(|| Arc::new((0..queue.len()).map(lacking).collect()))
}

fn by_record(queue: &Queue, answers: impl Iterator<Item = (usize, TriagerAnswer)>) -> Vec<Option<TriagerAnswer>> {
    let mut all = vec![None; queue.record_ids.of(queue.len() - 1) + 1];
    answers.for_each(|(row, answer)| all[queue.record_ids.of(row)] = Some(answer));
    all
}

/// The queue with the most cautious of these triagers' answers in place of its own.
fn answered_by(triagers: &[Triager], cut: Cut, queue: &Queue) -> Queue {
    let has_verdicts = triagers.iter().any(Triager::has_verdicts);
    let answer_of = if triagers.len() == 1 { Triager::answer_alone } else { Triager::answer };
    let joint = |row: usize| {
        let lacking = |each: &Triager| TriagerAnswer::lacking(has_verdicts, each.own.severity.is_some());
        let each = triagers.iter().map(|each| answer_of(each, queue, row).unwrap_or(lacking(each)));
        each.fold(TriagerAnswer::NEUTRAL, |joint, answer| joint.and(answer, cut))
    };
    let answers: Vec<TriagerAnswer> = (0..queue.len()).map(joint).collect();
    fn column<T>(answers: &[TriagerAnswer], value: impl Fn(&TriagerAnswer) -> T) -> Column<T> {
        Arc::new(answers.iter().map(value).collect())
    }
    let has_levels = triagers.iter().any(|each| each.own.severity.is_some());
    let replaced = Marks::VERDICT.with(Marks::CONFIDENCE).with(Marks::SCORE).with(Marks::UNSCORED);
    let marks = queue.marks.iter().zip(&answers).map(|(marks, answer)| marks.without(replaced).with(answer.marks));
    let numbers = || column(&answers, |answer| answer.number.unwrap_or(f64::NAN));
    Queue {
        marks: Arc::new(marks.collect()),
        severity: has_levels.then(|| column(&answers, |answer| answer.level)).or(queue.severity.clone()),
        verdict: has_verdicts.then(|| column(&answers, |answer| answer.verdict)),
        confidence: (cut == Cut::Confidence).then(numbers),
        score: matches!(cut, Cut::Score | Cut::InvertedScore).then(numbers),
        ..queue.clone()
    }
}

#[cfg(test)]
mod tests;
