//! All the triagers of one queue, and what is amiss when their files are laid side by side.

use std::sync::Arc;

use cutline_core::policy::Cut;
use cutline_core::queue::{Level, Queue, Warning, WarningKind, count, counted};
use cutline_read::Loaded;
use cutline_score::Scorecard;
use eyre::{Result, bail, ensure};

use super::answer::TriagerAnswer;
use super::file::{self, TriagerFile};
use super::joint::answered_by;
use super::triager::{Triager, by_record};
use crate::dataset::Request;
use crate::dataset::hindsight::seen_scores::marked_rows;
use crate::explain::fitted_rows;

/// The queue's own triager comes first. Empty when there is no other.
#[derive(Default)]
pub struct Triagers(pub Vec<Triager>);

/// The ids that only one of two files has.
pub struct Unmatched {
    pub unanswered: Vec<String>,
    pub spare: Vec<String>,
}

impl Triagers {
    /// Matches each file to the queue, which gains their labels and, if they must agree, their joint answer.
    pub(in crate::dataset) fn meet(request: &Request, files: &[TriagerFile], loaded: &mut Loaded) -> Result<Triagers> {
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
        // A queue without severities borrows them, and their scale, from the first other file that has them.
        if queue.severity.is_none()
            && let Some(other) = files.iter().map(TriagerFile::queue).find(|other| other.severity.is_some())
        {
            queue.scale = other.scale.clone();
        }
        let items = queue.each_identity(|row, key, occasion| Some((row, key.to_owned(), occasion)))?;
        for (file, name) in files.iter().zip(&names[1..]) {
            all.push(file.matched(name, request, queue, &items, warnings)?);
        }
        if let Some(lender) = all.iter().find(|each| each.own.severity.is_some()).filter(|_| queue.severity.is_none()) {
            let levels =
                (0..queue.len()).map(|row| lender.answer(queue, row).map_or(Level::UNKNOWN, |answer| answer.level));
            queue.severity = Some(Arc::new(levels.collect()));
        }
        let triagers = Triagers(all);
        warnings.extend(triagers.mismatches(request)?);
        warnings.extend(triagers.without_a_number());
        if request.others.must_agree {
            *queue = answered_by(&triagers.0, triagers.common_cut()?, queue);
        }
        Ok(triagers)
    }

    /// How many ways there are to decide: by each triager alone, and by all together.
    pub(super) fn candidates(&self) -> u32 {
        self.0.len() as u32 + 1
    }

    /// One bar serves all the triagers, so they must give one kind of number. A triager that gives no number has only
    /// its verdict.
    pub(super) fn common_cut(&self) -> Result<Cut> {
        self.0.iter().try_for_each(|each| file::require_answers(&each.name, each.cut))?;
        let mut numbered = self.0.iter().filter(|each| each.cut.has_number());
        let Some(first) = numbered.next() else { return Ok(Cut::Verdict) };
        match numbered.find(|each| each.cut != first.cut) {
            Some(other) => bail!(
                "{} gives {} and {} gives {}, so no one bar serves both",
                first.name,
                number_of(first),
                other.name,
                number_of(other)
            ),
            None => Ok(first.cut),
        }
    }

    /// A warning for each triager that lacks the number which others give. A column under another name would otherwise
    /// drop out of the bar in silence.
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
        Ok(Unmatched {
            unanswered: first_ids(&self.0[0].own, &triager.unanswered, most)?,
            spare: first_ids(&triager.own, &triager.spare, most)?,
        })
    }

    /// Warnings about the items that only one of two files has.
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
                let effect = if request.others.must_agree {
                    fitted_rows::UNANSWERED_ITEMS
                } else {
                    "They are left out of the comparison."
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

fn number_of(triager: &Triager) -> &'static str {
    if triager.cut == Cut::Confidence { "a confidence" } else { "a score" }
}

fn first_ids(queue: &Queue, rows: &[usize], most: usize) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    queue.convert_records(
        rows.iter().copied().take(most),
        |_, record| queue.id_of(record),
        |more| {
            ids.extend(more);
            Ok(())
        },
    )?;
    Ok(ids)
}
