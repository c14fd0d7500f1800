//! Checks each paper's grade against the plan, and explains the result.

use std::any::Any;
use std::sync::Arc;

use cutline_core::queue::{Cell, FieldColumn, Kind, Queue, Reading, Record};
use eyre::Result;

use super::paper::{Paper, grade};
use super::plan::{OFF_DOMAIN_CAP, ScreeningPlan};
use super::rerank;
use super::settings::Settings;
use crate::{Body, Context, Engine, Explanation, Inputs, Reason, Scorecard, Scorer, Section, Step};

/// What the card's checks and guards can read beside the paper's own fields, in the order of [`Facts`].
const COUNTS: [&str; 4] = ["screen_score", "reason_words", "criteria_count", "unknown_criteria"];
const FLAGS: [&str; 3] = ["has_must_not", "anchor", "retracted"];

pub(super) struct Screening {
    inputs: Inputs,
    /// Each paper's grade after the cap, or NaN without a grade.
    points: Vec<f64>,
    pub settings: Settings,
    /// The fields that may hold the grade.
    score_fields: Vec<String>,
}

/// What is kept of one paper's record.
struct Facts {
    points: f64,
    counts: [f64; COUNTS.len()],
    flags: [bool; FLAGS.len()],
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, _: &Context) -> Result<Arc<dyn Scorer>> {
    let settings: Settings = card.settings()?;
    settings.select.validate(card)?;
    let score_fields = card.fields_of("score");
    let mut screening = Screening { inputs: Inputs::default(), points: Vec::new(), settings, score_fields };
    let mut papers = Vec::with_capacity(queue.len());
    queue.convert_records(
        0..queue.len(),
        |_, record| screening.facts(Paper(record)),
        |batch| {
            papers.extend(batch);
            Ok(())
        },
    )?;
    let mut inputs = Inputs::default();
    for (index, name) in COUNTS.iter().enumerate() {
        inputs.insert(name, FieldColumn::Numbers(papers.iter().map(|paper| paper.counts[index]).collect()));
    }
    for (index, name) in FLAGS.iter().enumerate() {
        let cells = papers.iter().map(|paper| Cell::Text(if paper.flags[index] { "true" } else { "false" }));
        inputs.insert(name, FieldColumn::from_cells(Kind::Flag, cells));
    }
    screening.points = papers.iter().map(|paper| paper.points).collect();
    screening.inputs = inputs.fill(card, queue)?;
    Ok(Arc::new(screening))
}

impl Screening {
    fn engine<'a>(&'a self, card: &'a Scorecard) -> Engine<'a> {
        Engine::new(card, &self.inputs).starting_from(&self.points)
    }

    fn score_text(&self, paper: Paper) -> String {
        self.score_fields.iter().find_map(|field| paper.0.text(field)).unwrap_or_default()
    }

    fn facts(&self, paper: Paper) -> Facts {
        let plan = self.settings.plan.for_paper(paper);
        let hit = paper.criteria_hit();
        let given = grade(&self.score_text(paper)).value();
        // The cap falls on a paper's last grade, which is `overall` once it has been reranked.
        let is_reranked = grade(&paper.text("overall")).value().is_some();
        let points = given.map(|given| if is_reranked { given } else { plan.capped(given, paper) });
        Facts {
            points: points.map_or(f64::NAN, f64::from),
            counts: [
                given.map_or(f64::NAN, f64::from),
                paper.text("reason").split_whitespace().count() as f64,
                hit.len() as f64,
                hit.iter().filter(|id| plan.is_unknown(id)).count() as f64,
            ],
            flags: [plan.excluded_phrase(paper).is_some(), plan.is_anchor(paper), paper.is_retracted()],
        }
    }

    /// The grade with its reason, the criteria behind it, and the cap.
    fn steps(&self, row: usize, paper: Paper, plan: &ScreeningPlan) -> Vec<Step> {
        let given = grade(&self.score_text(paper)).value().map_or(0.0, f64::from);
        let worded = Step { is_worded_by_model: true, ..Step::default() };
        let graded = Step { name: "screened".to_owned(), points: given, note: paper.text("reason"), ..worded.clone() };
        let mut steps = vec![graded];
        for id in paper.criteria_hit() {
            let note = if plan.is_unknown(&id) { "not in the plan".to_owned() } else { format!("meets {id}") };
            steps.push(Step { name: plan.criterion_name(&id).unwrap_or(&id).to_owned(), note, ..worded.clone() });
        }
        if self.points[row] < given {
            steps.push(Step {
                name: "off_domain".to_owned(),
                points: self.points[row] - given,
                note: format!("capped at {OFF_DOMAIN_CAP}, with no method_transfer"),
                guarded: true,
                ..Step::default()
            });
        }
        steps
    }
}

impl Scorer for Screening {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        Ok(self.engine(card).score(queue))
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        let paper = Paper(record);
        let mut explanation = self.engine(card).explain(row, record);
        let plan = self.settings.plan.for_paper(paper);
        if let Some(why) = &mut explanation.unscored {
            if let Some((phrase, field)) = plan.excluded_phrase(paper).filter(|_| why.contains(FLAGS[0])) {
                *why = format!("it fails the check 'must_not' (its {field} has \"{phrase}\")");
            }
            return explanation;
        }
        if explanation.score.is_none() {
            let text = self.score_text(paper);
            explanation.unscored = Some(match grade(&text) {
                Reading::Missing => "it has not been screened".to_owned(),
                _ => format!("its score, {text}, is not 0, 1, 2 or 3"),
            });
        } else {
            let steps = self.steps(row, paper, &plan);
            explanation.flags.extend(steps.iter().filter(|step| step.guarded).map(|step| step.name.clone()));
            explanation.steps.splice(..0, steps);
        }
        explanation.columns.extend(paper.source().map(|source| ("found by", source.to_owned())));
        explanation.extra.extend([
            ("reason".to_owned(), record.text("reason").into()),
            ("criteria_hit".to_owned(), paper.criteria_hit().into()),
            ("batch".to_owned(), record.text("batch").into()),
            ("found_by".to_owned(), paper.source().into()),
        ]);
        rerank::describe(paper, &plan, &mut explanation);
        explanation
    }

    fn reasons(&self, card: &Scorecard, _: usize, record: &Record) -> Vec<Reason> {
        let paper = Paper(record);
        let plan = self.settings.plan.for_paper(paper);
        let given = grade(&self.score_text(paper)).value().map_or(0.0, f64::from);
        let said = Some(paper.text("reason")).filter(|said| !said.is_empty());
        let said = said.map_or("the screener gave no reason".to_owned(), |said| format!("\"{said}\""));
        let mut reasons = vec![Reason::new(format!("graded {given}, on a scale to {}", card.range().1), given, said)];
        let hit = paper.criteria_hit();
        if !hit.is_empty() {
            let names: Vec<&str> = hit.iter().map(|id| plan.criterion_name(id).unwrap_or(id)).collect();
            let words = format!("meets {} {}", hit.len(), if hit.len() == 1 { "criterion" } else { "criteria" });
            reasons.push(Reason::new(words, 0.0, names.join("; ")));
        }
        reasons
    }

    fn sections(&self, card: &Scorecard, _: &Queue, _: usize, record: &Record) -> Vec<Section> {
        let mut sections = Section::featuring(&card.details, record);
        if let Some(text) = record.text("abstract") {
            sections.insert(0, Section { title: "Abstract".to_owned(), body: Body::Text(text, Vec::new()) });
        }
        sections
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
