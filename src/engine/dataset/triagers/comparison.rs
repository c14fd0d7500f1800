//! Each triager alone and all of them together, on the same items and the same labels.

use std::sync::Arc;

use cutline_core::policy::{Bar, Cut, Goals, Outcome, OutsidePlace, Setting};
use cutline_core::queue::{Doubt, Level, Queue, Role, Warning};
use cutline_score::Wording;
use eyre::{Result, bail, ensure, eyre};

use super::file;
use super::joint::{answered_by, unanswered};
use super::panel::only_explains;
use super::triager::Triager;
use crate::dataset::figures::left_out::LeftOut;
use crate::dataset::stages::default_bar::choose_bar;
use crate::dataset::warnings::{advice, doubts};
use crate::dataset::{Analysis, Evaluation, OtherTriagers, Request};
use crate::explain;

/// What "close only when all agree" is called among the candidates.
const TOGETHER: &str = "together";

/// One way to decide. Its rows are those of the queue that was compared.
#[derive(Clone)]
pub struct Candidate {
    pub name: String,
    /// It closes only what all triagers close, and is not one of them.
    pub is_together: bool,
    /// The AUC on all the items that the candidate answers itself, which its warnings speak of.
    pub(crate) own_auc: Option<f64>,
    /// Its figures are of the items that all triagers have. Its evidence is of all that it answers itself, since its
    /// policy would decide them all.
    pub evaluation: Evaluation,
}

/// Every way to decide one queue by its triagers.
pub struct Comparison {
    pub triagers: Vec<Candidate>,
    /// All the triagers together, or why they cannot decide together.
    pub together: Result<Candidate, String>,
    /// Each candidate stands at its best certified bar, or at none.
    pub has_best_bars: bool,
}

impl Comparison {
    /// Without a `bar`, each candidate takes its best certified bar, or its default when nothing is labelled.
    pub fn of(evaluation: &Evaluation, bar: Option<Bar>) -> Result<Comparison> {
        let all = &evaluation.triagers.0;
        ensure!(!all.is_empty(), "{} has no items", evaluation.request.title());
        let common = common_cut(evaluation);
        let candidates = evaluation.goals.candidates.max(evaluation.triagers.candidates());
        let matched = answered_items(evaluation, all);
        let has_best_bars = bar.is_none() && evaluation.index.counts(evaluation.setting).labelled() > 0;
        let goals = Goals { candidates, ..evaluation.goals };
        let setting = evaluation.setting;
        let mut triagers = Vec::new();
        for (place, each) in all.iter().enumerate() {
            let analysis = alone(&answered_items(evaluation, std::slice::from_ref(each)), place, each);
            let candidate = Candidate::new(&each.name, Evaluation { analysis, setting, goals }, bar, has_best_bars)?;
            triagers.push(candidate.shown_on(&matched)?);
        }
        if let Some(bar) = bar.filter(|&bar| triagers.iter().all(|each| each.evaluation.setting.bar != bar)) {
            triagers.iter().try_for_each(|each| each.evaluation.cut.check(bar))?;
        }
        let together = match common {
            Ok(cut) => {
                let joint = Evaluation { analysis: together(&matched, cut), setting, goals };
                Ok(Candidate { is_together: true, ..Candidate::new(TOGETHER, joint, bar, has_best_bars)? })
            }
            Err(why) => Err(why),
        };
        Ok(Comparison { triagers, together, has_best_bars })
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> + Clone {
        self.triagers.iter().chain(&self.together)
    }

    /// The certified candidate that clears the most benign items. Of equals, the one that misses least, then the first.
    pub fn winner(&self) -> Option<&Candidate> {
        let certified = self.candidates().filter(|each| each.is_certified() && each.count(Outcome::Cleared) > 0);
        certified.min_by_key(|each| (std::cmp::Reverse(each.count(Outcome::Cleared)), each.count(Outcome::Missed)))
    }

    /// The winner's place among the candidates.
    pub fn place_of_winner(&self) -> Option<usize> {
        let winner = self.winner()?;
        self.candidates().position(|each| std::ptr::eq(each, winner))
    }

    /// The candidate at `place` as a queue to work on: all the items that it answers, at `bar` if that fits its number.
    /// The reviews and closures stay in the store of the queue that was compared.
    pub fn deciding(compared: &Evaluation, place: usize, bar: Bar) -> Result<Evaluation> {
        let all = &compared.triagers.0;
        let mut analysis = match all.get(place) {
            Some(triager) => alone(&answered_items(compared, std::slice::from_ref(triager)), place, triager),
            None => {
                let cut = common_cut(compared).map_err(|why| eyre!("They cannot decide together: {why}."))?;
                together(&answered_items(compared, all), cut)
            }
        };
        Arc::make_mut(&mut analysis.request).store = compared.request.store_path();
        // The reasons in the queue's records are the first triager's.
        if (1..all.len()).contains(&place) {
            analysis.queue.roles.remove(&Role::Reason);
        }
        let candidates = compared.goals.candidates.max(compared.triagers.candidates());
        let evaluation =
            Evaluation { analysis, setting: compared.setting, goals: Goals { candidates, ..compared.goals } };
        let name = all.get(place).map_or(TOGETHER, |triager| &triager.name);
        let mut evaluation = Candidate::new(name, evaluation, Some(bar), false)?.evaluation;
        let of_the_files = explain::comparison::of_the_files(compared).filter(|warning| warning.kind.doubt().is_none());
        evaluation.analysis.warnings.extend(of_the_files.cloned());
        Warning::arrange(&mut evaluation.analysis.warnings);
        Ok(evaluation)
    }

    /// The queue that a [`Comparison::deciding`] candidate was made from, with the labels, exceptions, answers to doubts
    /// and goals that the candidate has by now. It is for comparing again, and its own counts are stale.
    pub fn origin(deciding: &Evaluation, as_read: &Analysis) -> Evaluation {
        let mut analysis = as_read.clone();
        analysis.queue.truth = deciding.queue.truth.clone();
        analysis.exceptions.list = deciding.exceptions.list.clone();
        analysis.draws = deciding.draws.clone();
        if deciding.model.is_some() {
            analysis.model = deciding.model.clone();
            analysis.queue.score = deciding.queue.score.clone();
        }
        Arc::make_mut(&mut analysis.request).accepted = deciding.request.accepted.clone();
        Evaluation { analysis, setting: deciding.setting, goals: deciding.goals }
    }

    /// Finds a candidate by its file's name, with or without the folder and the ending.
    pub fn named(&self, name: &str) -> Result<&Candidate> {
        if let (TOGETHER, Err(why)) = (name, &self.together) {
            bail!("they cannot decide together: {why}");
        }
        let by_name = self.candidates().find(|each| each.name == name);
        let by_path =
            self.triagers.iter().find(|each| each.evaluation.request.inputs.iter().any(|input| input.name() == name));
        let by_stem =
            self.triagers.iter().find(|each| each.name.rsplit_once('.').is_some_and(|(stem, _)| stem == name));
        match by_name.or(by_path).or(by_stem) {
            Some(candidate) => Ok(candidate),
            None => {
                let names: Vec<&str> = self.candidates().map(|each| each.name.as_str()).collect();
                bail!("'{name}' is not a candidate; choose one of {}", names.join(", "))
            }
        }
    }
}

impl Candidate {
    fn new(name: &str, mut evaluation: Evaluation, asked: Option<Bar>, seeks_best: bool) -> Result<Candidate> {
        let cut = evaluation.cut;
        file::require_answers(name, cut)?;
        let asked = asked.filter(|&bar| bar == Bar::None || cut.has_number() && cut.check(bar).is_ok());
        let bar = choose_bar(&evaluation.queue, cut, evaluation.model.as_ref(), asked)?;
        evaluation.analysis.reindex(evaluation.exceptions.list.clone(), bar)?;
        let bar = if seeks_best { evaluation.best_bar(evaluation.setting.floor).unwrap_or(Bar::None) } else { bar };
        // The doubts about how the queue is read hold for every candidate, and the direction is each one's own.
        evaluation
            .analysis
            .warnings
            .retain(|warning| warning.kind.doubt().is_some_and(|doubt| doubt != Doubt::Direction));
        evaluation.set_bar(bar)?;
        if asked.is_none() && !seeks_best {
            evaluation.analysis.warnings.extend(doubts::guessed_bar(&evaluation));
        }
        evaluation.analysis.warnings.extend(advice::backwards(&evaluation));
        evaluation.drop_accepted_doubts();
        let own_auc = evaluation.separation.map(|separation| separation.auc);
        Ok(Candidate { name: name.to_owned(), is_together: false, own_auc, evaluation })
    }

    /// Counts only the items of `matched`, and keeps the bar and the evidence that its own items gave.
    fn shown_on(mut self, matched: &Analysis) -> Result<Candidate> {
        let Evaluation { analysis, setting, .. } = &mut self.evaluation;
        if analysis.queue.weight != matched.queue.weight {
            let own_evidence = analysis.evidence.clone();
            analysis.queue.weight.clone_from(&matched.queue.weight);
            analysis.reindex(analysis.exceptions.list.clone(), setting.bar)?;
            analysis.evidence = own_evidence;
        }
        Ok(self)
    }

    pub fn setting(&self) -> Setting {
        self.evaluation.setting
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.evaluation.index.counts(self.setting()).of(outcome)
    }

    /// Closing nothing is safe, but is no choice of a triager.
    pub fn is_certified(&self) -> bool {
        self.setting().bar != Bar::None && self.evaluation.certifies(self.setting())
    }
}

/// The kind of number that one bar would cut for all the triagers, or why there is none.
fn common_cut(evaluation: &Evaluation) -> Result<Cut, String> {
    match (&evaluation.model, evaluation.triagers.0.first()) {
        (Some(model), Some(first)) if !only_explains(&model.card, evaluation.cut) => Err(format!(
            "a model scores {}; save its scores with `cutline score --json`, and compare that file",
            first.name
        )),
        _ => evaluation.triagers.common_cut().map_err(|error| error.to_string()),
    }
}

/// The analysis in which an item weighs nothing if one of these triagers lacks it. Counted as escalated, the item would
/// flatter the triager that skipped it.
fn answered_items(evaluation: &Evaluation, triagers: &[Triager]) -> Analysis {
    let queue = &evaluation.queue;
    let weights = unanswered(triagers, queue).map(|unanswered| {
        Arc::new((0..queue.len()).map(|row| if unanswered[row] { 0 } else { queue.weight_of(row) }).collect())
    });
    let queue = Queue { weight: weights.or(queue.weight.clone()), ..queue.clone() };
    Analysis { queue, ..evaluation.analysis.clone() }
}

/// The analysis in which an item closes only when every triager closes it.
fn together(matched: &Analysis, cut: Cut) -> Analysis {
    let others = OtherTriagers { must_agree: true, ..matched.request.others.clone() };
    let request = Arc::new(Request { others, ..Request::clone(&matched.request) });
    let mut queue = answered_by(&matched.triagers.0, cut, &matched.queue);
    if matched.model.is_some() {
        let marks = queue.marks.iter().zip(matched.queue.marks.iter()).map(|(joint, own)| joint.with(*own));
        queue.marks = Arc::new(marks.collect());
        queue.score = matched.queue.score.clone();
    }
    let left_out = left_out_as_answered(matched, &matched.triagers.0, cut);
    let mut analysis = Analysis { request, queue, cut, left_out, ..matched.clone() };
    analysis.name_the_joint_number();
    analysis
}

/// The analysis as it would be if the triager at `place` were the only one, and its file were the queue.
fn alone(matched: &Analysis, place: usize, triager: &Triager) -> Analysis {
    let mut request = Request { others: OtherTriagers::default(), ..Request::clone(&matched.request) };
    if place == 0 && matched.agreeing().is_empty() {
        return Analysis { request: Arc::new(request), ..matched.clone() };
    }
    let mut queue = answered_by(std::slice::from_ref(triager), triager.cut, &matched.queue);
    let mut mapping = triager.mapping.clone();
    let mut joined = matched.joined.clone();
    if place > 0 {
        request.inputs = vec![triager.input.clone()];
        request.history = Vec::new();
        const ANSWERS: [Role; 3] = [Role::Verdict, Role::Confidence, Role::Score];
        queue.roles.retain(|role, _| !ANSWERS.contains(role));
        queue.roles.extend(triager.own.roles.clone().into_iter().filter(|(role, _)| ANSWERS.contains(role)));
        joined.retain(|field| !triager.own.roles.values().any(|own| own == field));
        // What the triager borrowed from the first file decided its figures, so its policy asks for that too.
        let first = &matched.mapping;
        for role in [Role::Severity, Role::Time, Role::Group, Role::Weight] {
            let borrowed = first.fields.get(&role).filter(|_| !triager.own.roles.contains_key(&role));
            mapping.fields.extend(borrowed.map(|field| (role, field.clone())));
        }
        if triager.own.severity.is_none() {
            mapping.levels.clone_from(&first.levels);
            mapping.severity_values.clone_from(&first.severity_values);
            mapping.severity_from.clone_from(&first.severity_from);
        }
    }
    let mut left_out = left_out_as_answered(matched, std::slice::from_ref(triager), triager.cut);
    left_out.extend(rows_of_its_own(triager, &queue));
    Analysis {
        request: Arc::new(request),
        left_out,
        seen_by_scores: triager.seen_rows(&queue),
        queue,
        mapping,
        joined,
        cut: triager.cut,
        model: None,
        words: Wording::default(),
        ..matched.clone()
    }
}

/// The rows outside the chosen days, with these triagers' answers.
fn left_out_as_answered(matched: &Analysis, triagers: &[Triager], cut: Cut) -> Vec<LeftOut> {
    let parts = matched
        .left_out
        .iter()
        .map(|LeftOut { rows, .. }| LeftOut::new(rows.place, answered_by(triagers, cut, &rows.queue)));
    parts.collect()
}

/// A triager's real rows that the compared queue lacks. Where their severities are on another scale, no floor holds them.
fn rows_of_its_own(triager: &Triager, compared: &Queue) -> Option<LeftOut> {
    let mut own = LeftOut::among(OutsidePlace::OwnFile, &triager.own, triager.spare.iter().copied())?;
    let queue = &mut own.rows.queue;
    if queue.scale != compared.scale {
        queue.scale = compared.scale.clone();
        queue.severity = Some(Arc::new(vec![Level(0); queue.len()]));
    }
    Some(own)
}
