//! A queue that has been read, scored and indexed. It holds nothing that a user sets with a slider.

use std::sync::{Arc, OnceLock};

use cutline_core::mapping::Mapping;
use cutline_core::parallel;
use cutline_core::policy::{
    Axis, Bar, Cut, Decider, Eligibility, Evidence, Exception, Floor, Grounds, Index, NovelRows, Novelty, Outside,
    OutsidePlace, Recorded, Separation, Setting, Then,
};
use cutline_core::queue::condition::{Bound, Condition, field_named};
use cutline_core::queue::{
    Bursts, Calendar, Column, Effect, Queue, Record, Role, Seen, Truth, Warning, WarningKind, same_name,
};
use cutline_score::{Context, Explanation, Model, Step, Wording};
use eyre::Result;

use super::draws::StoredDraws;
use super::left_out::LeftOut;
use crate::dataset::exceptions::{ExceptionFigures, Exceptions, Target, kept_open, refuse_hindsight};
use crate::dataset::hindsight::seen_scores::in_any;
use crate::dataset::hindsight::{self, known_fields};
use crate::dataset::learning::OwnFit;
use crate::dataset::triagers::{Triagers, unanswered};
use crate::dataset::{Mode, Request, incidents};
use crate::explain::{fitted_rows, live};
use crate::store::Stop;

/// A queue with its scores, its counts and its evidence. Columns are shared, so a clone for another thread is cheap.
#[derive(Clone)]
pub struct Analysis {
    pub request: Arc<Request>,
    /// The selected items, with the model's scores, and with reviews as truth.
    pub queue: Queue,
    pub model: Option<Model>,
    pub(in crate::dataset) own_fit: OwnFit,
    /// What the model was prepared with beside the queue, such as the present and the history.
    pub context: Context,
    /// The mapping as it was used, with every role filled in.
    pub mapping: Mapping,
    /// The fields that `--join` gave.
    pub(in crate::dataset) joined: Vec<String>,
    /// When no item came with a label: the fields whose values look like labels, the likeliest first.
    pub likely_truths: Vec<String>,
    pub cut: Cut,
    pub exceptions: Exceptions,
    /// The rows with a value that the policy's scope lacks.
    pub(in crate::dataset) novel: NovelRows,
    /// Nothing closes, since the store is stopped. Never so when measuring: an owner needs the figures most after a stop.
    pub(in crate::dataset) is_stopped: bool,
    /// The stop that held when the store was last read, also when measuring.
    pub(in crate::dataset) stop: Option<Stop>,
    pub triagers: Arc<Triagers>,
    /// Some id belongs to several items, so the id is tested for bursts like any other field.
    pub(in crate::dataset) has_reused_ids: bool,
    /// The queue that a selection took these rows from, and their places in it.
    pub(in crate::dataset) whole: Option<(Queue, Arc<Vec<usize>>)>,
    /// Every item that was read, when a model that was learned here has set the earlier ones aside.
    pub(in crate::dataset) unsplit: Option<Queue>,
    /// The rows that the model was fitted to.
    pub(in crate::dataset) seen_by_model: Option<Column<bool>>,
    /// The rows whose labels their scores have seen in another way, such as in the run that saved them.
    pub(in crate::dataset) seen_by_scores: Option<Column<bool>>,
    pub calendar: Option<Arc<Calendar>>,
    /// The cumulative counts from which the figures of any setting are looked up.
    pub index: Index,
    /// All that the verdict is made from. After a review it is stale until [`Analysis::take_measures`].
    pub evidence: Arc<Evidence>,
    /// Real rows outside the queue, whose misses can still refute a setting.
    pub(in crate::dataset) left_out: Vec<LeftOut>,
    /// What the store knows of these items.
    pub draws: Arc<StoredDraws>,
    /// What a model would have seen if it were changed now. It is worked out once, when it is first needed.
    pub(in crate::dataset) in_view: Arc<OnceLock<Seen>>,
    /// `None` when there is no number to cut.
    pub axis: Option<Arc<Axis>>,
    /// How well the number that the bar cuts tells real items from benign ones.
    pub separation: Option<Separation>,
    /// What the items and their numbers are called.
    pub words: Wording,
    pub warnings: Vec<Warning>,
}

/// The parts of an analysis that reviews and closures make stale, worked out anew by [`Analysis::measuring`].
pub struct Measures {
    separation: Option<Separation>,
    evidence: Arc<Evidence>,
    draws: Arc<StoredDraws>,
    bursts: Arc<Vec<Bursts>>,
    stop: Option<Stop>,
}

impl Analysis {
    pub fn decider(&self) -> Decider<'_> {
        Decider::new(&self.queue, self.cut)
    }

    /// How many labels the model took from this queue, when only the items that it has not seen are left.
    pub fn labels_set_aside(&self) -> Option<u64> {
        let is_split = self.request.mode.is_measuring() && matches!(self.own_fit, OwnFit::OnEarlierPart);
        self.model.as_ref()?.card.fitted_labels().filter(|_| is_split)
    }

    /// Why a model that was to be learned from this queue could not be.
    pub fn why_unfitted(&self) -> Option<&Warning> {
        match &self.own_fit {
            OwnFit::TooFewLabels(why) => Some(why),
            OwnFit::None | OwnFit::OnEarlierPart => None,
        }
    }

    /// The joined fields that a decision reads, and that a policy must so ask for. Labels that only measure are not
    /// among them.
    pub(in crate::dataset) fn joined_fields_that_decide(&self) -> Vec<String> {
        let card = self.model.as_ref().map(|model| &model.card);
        let learns = card.is_some_and(|card| card.reads_earlier_labels());
        let roles = self.queue.roles.iter().filter(|(role, _)| match role {
            Role::Severity | Role::Verdict | Role::Confidence | Role::Score => true,
            Role::Truth | Role::Time | Role::Group => learns,
            Role::Id | Role::Title | Role::Reason | Role::Weight | Role::Rule => false,
        });
        let mut fields: Vec<String> = roles.map(|(_, field)| field.clone()).collect();
        let known = self.queue.source.fields();
        let named = self.exceptions.list.iter().flat_map(|each| each.when.fields());
        fields.extend(named.filter_map(|name| field_named(name, &known, &self.queue.roles)));
        if let Some(card) = card {
            fields.extend(card.fitted_fields());
            let inputs = card.inputs();
            let names = inputs.iter().map(|(name, _)| name).chain(card.fields.keys());
            fields.extend(names.flat_map(|name| card.fields_of(name)));
            fields.extend(self.mapping.keys.iter().cloned());
        }
        self.joined.iter().filter(|joined| fields.iter().any(|field| same_name(field, joined))).cloned().collect()
    }

    /// How an item's score was made, with flags for what could not be read.
    pub fn explain(&self, row: usize, record: &Record) -> Explanation {
        let mut explanation = match (&self.model, self.queue.score_of(row)) {
            (Some(model), _) => model.explain(row, record),
            (None, None) => Explanation::default(),
            (None, Some(points)) => {
                let name = self.queue.roles.get(&Role::Score).cloned().unwrap_or_default();
                let note = "as the file gives it".to_owned();
                let step = Step { name, points, note, is_worded_by_model: true, ..Step::default() };
                Explanation { score: Some(points), steps: vec![step], ..Explanation::default() }
            }
        };
        explanation.flags.extend(self.queue.marks[row].flags().map(String::from));
        if self.decider().excepted(row).effect == Effect::Open {
            explanation.flags.push("unreadable_for_exception".to_owned());
        }
        explanation
    }

    /// The exception that has a say in this row's outcome.
    pub fn exception_of(&self, row: usize, setting: Setting) -> Option<&Exception> {
        self.exceptions.deciding(&self.decider(), row, setting).map(|place| &self.exceptions.list[place])
    }

    /// The rule or the triager that puts this row out of the policy's scope.
    pub fn novelty_of(&self, row: usize) -> Option<&Novelty> {
        kept_open::novelty(&self.queue, &self.novel, row)
    }

    /// Fails unless an exception could have this condition: its fields must exist, and none may be hindsight.
    pub fn check_condition(&self, when: &Condition) -> Result<()> {
        let bound = Bound::new(when, &self.queue, &self.request.zone, &[])?;
        refuse_hindsight(when, &bound.sources, &known_fields(&self.queue, &self.mapping))
    }

    /// The queue with the items that a selection or a learned model has set aside.
    pub(in crate::dataset) fn all_items(&self) -> &Queue {
        self.unsplit.as_ref().or(self.whole.as_ref().map(|(whole, _)| whole)).unwrap_or(&self.queue)
    }

    /// The size of the queue that the selection was made from. `None` without a selection.
    pub fn rows_before_selection(&self) -> Option<usize> {
        self.whole.as_ref().map(|(whole, _)| whole.len())
    }

    pub fn exception_figures(&self, setting: Setting) -> Vec<ExceptionFigures> {
        self.exceptions.figures(&self.queue, self.cut, setting)
    }

    /// Takes another version of the model. The index is stale until [`Analysis::reindex`].
    pub fn rescore(&mut self, model: Model) -> Result<()> {
        self.queue = model.score(&self.queue)?;
        if self.model.as_ref().is_none_or(|old| old.card.tuned_on != model.card.tuned_on) {
            self.seen_by_model = model.card.tuned_on.as_ref().map_or(Ok(None), |seen| self.seen_rows(seen))?;
        }
        self.model = Some(model);
        Ok(())
    }

    /// Rebuilds what is derived from the queue's columns, under these exceptions and the policy's own `bar`.
    pub fn reindex(&mut self, exceptions: Arc<Vec<Exception>>, bar: Bar) -> Result<()> {
        self.resolve(exceptions, bar)?;
        self.resolve_left_out()?;
        self.index = Index::build(&self.queue, self.cut, self.calendar.as_deref());
        let measures = self.measure(self.draws.clone());
        self.take_measures(measures);
        let queue = &self.queue;
        let cut = self.cut;
        let range = self.model.as_ref().filter(|_| cut != Cut::Confidence).map(|model| model.card.range());
        self.axis = Axis::fit(queue, &self.index, range).map(Arc::new);
        Ok(())
    }

    fn evidence_with(&self, recorded: &Recorded) -> Evidence {
        let model = self.model.as_ref().map(|model| &model.card.text);
        let current = self.left_out.iter().filter(|rows| rows.scored_by.is_none() || rows.scored_by.as_ref() == model);
        let outside: Vec<Outside> = current.map(|left_out| left_out.rows.clone()).collect();
        Evidence::new(Grounds {
            queue: &self.queue,
            index: &self.index,
            recorded,
            outside: &outside,
            is_selected: !self.request.selection.conditions.is_empty() || self.may_miss_undated(),
            least_limit: self.exceptions.resolver(self.cut).least_limit(),
        })
    }

    /// The evidence as it would be once a plan under this floor were recorded.
    pub(crate) fn evidence_with_plan_under(&self, floor: Floor) -> Result<Evidence> {
        Ok(self.evidence_with(&self.draws.with_plan_under(floor, &self.queue)?))
    }

    /// Rows that are left out are decided by the same exceptions. The rows of another triager's file are not, since
    /// that file may lack the fields that the exceptions read.
    fn resolve_left_out(&mut self) -> Result<()> {
        let Exceptions { list, bar, today, .. } = &self.exceptions;
        for left_out in self.left_out.iter_mut().filter(|each| each.rows.place != OutsidePlace::OwnFile) {
            let queue = &mut left_out.rows.queue;
            let target = Target {
                queue,
                cut: self.cut,
                zone: &self.request.zone,
                withheld: &[],
                seen_rows: &|_| Ok(None),
                is_partial: false,
            };
            let known = left_out.exceptions.take().unwrap_or_else(|| Exceptions::none(*bar, *today));
            let exceptions = known.changed(list.clone(), *bar, &target)?;
            let novel =
                self.request.scope.as_ref().map_or(Ok(NovelRows::default()), |scope| scope.novel_rows(queue))?;
            queue.exceptions = kept_open::column(&exceptions.resolver(self.cut), queue, &novel, false);
            left_out.exceptions = Some(exceptions);
        }
        Ok(())
    }

    /// Whether chosen days leave out a real item that has no time and could close. Such an item may belong to those days.
    fn may_miss_undated(&self) -> bool {
        let Some((whole, _)) = self.whole.as_ref().filter(|_| self.request.selection.has_days()) else { return false };
        let decider = Decider::new(whole, self.cut);
        let closes_any = self.exceptions.list.iter().any(|each| each.then == Then::Close);
        let mut undated =
            (0..whole.len()).filter(|&row| whole.truth[row] == Truth::Real && whole.time_of(row).is_none());
        undated.any(|row| closes_any || matches!(decider.eligibility(row), Eligibility::Candidate(_)))
    }

    /// Matches the exceptions in the queue, and marks the rows that are no evidence under them.
    fn resolve(&mut self, mut list: Arc<Vec<Exception>>, bar: Bar) -> Result<()> {
        self.note_seen_labels(&mut list)?;
        let withheld = if list.is_empty() { Vec::new() } else { known_fields(&self.queue, &self.mapping) };
        let target = Target {
            queue: &self.queue,
            cut: self.cut,
            zone: &self.request.zone,
            withheld: &withheld,
            seen_rows: &|seen| self.seen_rows(seen),
            is_partial: self.request.mode.is_partial(),
        };
        self.exceptions = self.exceptions.changed(list, bar, &target)?;
        // An analysis only ever narrows to some of its rows, so as many rows as before are the same rows.
        if let Some(scope) = self.request.scope.as_ref().filter(|_| self.novel.rows != self.queue.len()) {
            // An excerpt or a selection is of a queue that had the field.
            let is_part = self.request.mode == Mode::Excerpt || self.whole.is_some();
            self.novel =
                if is_part { scope.novel_rows(&self.queue)? } else { scope.novel_rows_of_pull(&self.queue)? };
        }
        let resolver = self.exceptions.resolver(self.cut);
        self.queue.exceptions = kept_open::column(&resolver, &self.queue, &self.novel, self.is_stopped);
        // An item that a triager was never asked about escalates here, and might close once it is asked.
        let unasked = self.request.others.must_agree.then(|| unanswered(&self.triagers.0, &self.queue)).flatten();
        self.queue.seen = resolver.seen(in_any([self.seen_by_any_score(), unasked]).as_ref());
        Ok(())
    }

    /// Records which labels each exception has seen. An exception that does not say has seen all that are at hand.
    fn note_seen_labels(&mut self, list: &mut Arc<Vec<Exception>>) -> Result<()> {
        for place in 0..list.len() {
            // Hindsight in a condition brings the labels with it, so the exception has seen all that are at hand.
            if let Some(warning) = self.hindsight_in(&list[place])? {
                let seen = &mut Arc::make_mut(list)[place].seen;
                *seen = Some(Arc::new(self.labels_at_hand()?.with(&seen.take().unwrap_or_default())));
                self.warnings.push(warning);
            }
        }
        if list.iter().any(|exception| exception.seen.is_none()) {
            let seen = Arc::new(self.labels_at_hand()?);
            for exception in Arc::make_mut(list) {
                exception.seen.get_or_insert(seen.clone());
            }
        }
        Ok(())
    }

    /// A warning, if a new exception that claims not to have seen every label reads what looks like hindsight.
    fn hindsight_in(&self, exception: &Exception) -> Result<Option<Warning>> {
        let is_new = self.exceptions.list.iter().all(|other| other.when != exception.when);
        if !(self.request.mode.is_measuring() && is_new && exception.seen.is_some()) {
            return Ok(None);
        }
        let all = self.queue.source.fields();
        let named = exception.when.fields().iter().filter_map(|name| field_named(name, &all, &self.queue.roles));
        let fields = self.request.field_choices.not_vouched_for(&named.collect::<Vec<_>>());
        let suspects = hindsight::suspects(&self.queue, &fields)?;
        let suspect = suspects.iter().find(|suspect| suspect.is_read_by(exception.when.text()));
        let reader = format!("The exception '{}'", exception.name);
        Ok(suspect.map(|suspect| fitted_rows::reads_hindsight(&reader, &suspect.field, suspect.why)))
    }

    /// The rows whose labels the model, or whatever made a deciding file's scores, has seen.
    fn seen_by_any_score(&self) -> Option<Column<bool>> {
        let by_others = self.agreeing().iter().map(|triager| triager.seen_rows(&self.queue));
        in_any([self.seen_by_model.clone(), self.seen_by_scores.clone()].into_iter().chain(by_others))
    }

    /// Whether the item's score was fitted to its label, or to a label of its incident.
    pub fn score_has_seen(&self, row: usize) -> bool {
        [&self.seen_by_model, &self.seen_by_scores].into_iter().flatten().any(|seen| seen[row])
            || self.agreeing().iter().any(|triager| triager.has_seen(&self.queue, row))
    }

    /// Rows that a selection leaves out still count as seen, because the user could read their labels before choosing.
    fn labels_at_hand(&self) -> Result<Seen> {
        let zone = &self.request.zone;
        let own = Seen::of(&self.queue, 0..self.queue.len(), zone)?;
        let Some((whole, _)) = &self.whole else { return Ok(own) };
        Ok(Seen::of(whole, 0..whole.len(), zone)?.with(&own))
    }

    /// The rows that the record `seen` covers, or `None` when it covers none. The whole queue is searched, since an
    /// incident may have begun outside the selection.
    pub(in crate::dataset) fn seen_rows(&self, seen: &Seen) -> Result<Option<Column<bool>>> {
        let rows = match &self.whole {
            None => seen.rows_in(&self.queue, &self.request.zone)?,
            Some((whole, rows)) => {
                let all = seen.rows_in(whole, &self.request.zone)?;
                rows.iter().map(|&row| all[row]).collect()
            }
        };
        Ok(rows.contains(&true).then(|| Arc::new(rows)))
    }

    /// Work for another thread: what reviews, closures and plans have changed since the index was built.
    pub fn measuring(&self) -> impl FnOnce() -> Result<Measures> + Send + use<> {
        let mut analysis = self.clone();
        move || {
            analysis.renew_bursts();
            let card = analysis.model.as_ref().map(|model| &*model.card);
            let draws = StoredDraws::renewed(analysis.draws.clone(), &analysis.request, &analysis.queue, card)?;
            Ok(Measures { stop: analysis.request.stop_in_force()?, ..analysis.measure(draws) })
        }
    }

    /// Reviews can show bursts that the file's own labels did not. A part of a queue keeps the bursts of the whole, and so
    /// does a queue whose source cannot be read again.
    fn renew_bursts(&mut self) {
        let is_whole = self.whole.is_none() && self.labels_set_aside().is_none();
        if is_whole
            && self.queue.labels.is_some()
            && let Ok(bursts) = incidents::bursts(&self.queue, &self.mapping, self.has_reused_ids, &self.request.zone)
        {
            self.queue.bursts = Arc::new(bursts);
        }
    }

    fn measure(&self, draws: Arc<StoredDraws>) -> Measures {
        let (evidence, separation) =
            parallel::join(|| self.evidence_with(&draws.recorded), || Separation::of_cut(&self.queue, self.cut));
        let bursts = self.queue.bursts.clone();
        Measures { separation, evidence: Arc::new(evidence), draws, bursts, stop: self.stop.clone() }
    }

    pub fn take_measures(&mut self, measures: Measures) {
        self.separation = measures.separation;
        self.evidence = measures.evidence;
        self.draws = measures.draws;
        self.queue.bursts = measures.bursts;
        if measures.stop != self.stop {
            self.note_stop(measures.stop);
            Warning::arrange(&mut self.warnings);
        }
    }

    /// Takes the stop that holds now, and keeps the warning about it true.
    pub(in crate::dataset) fn note_stop(&mut self, stop: Option<Stop>) {
        self.warnings.retain(|warning| warning.kind != WarningKind::Stopped);
        if let Some(stop) = &stop {
            let is_measuring = self.request.mode.is_measuring();
            let figures = if is_measuring { " These figures are what the rule would do after that." } else { "" };
            self.warnings.push(WarningKind::Stopped.says(format!("{}{figures}", live::stopped(stop))));
        }
        self.stop = stop;
    }

    /// Whether the store is stopped. The figures of a queue that is measured still say what the rule would do.
    pub fn is_under_a_stop(&self) -> bool {
        self.stop.is_some()
    }

    /// Whether a stop keeps this row open, whatever the rule says. A row that was closed before the stop stays closed.
    pub fn is_held_by_the_stop(&self, row: usize) -> bool {
        self.is_under_a_stop() && !self.draws.has_closed(row)
    }

    /// The record of the items in view, for a model that is tuned on their labels. Unlabelled items count too, since
    /// any item may yet be reviewed.
    pub fn as_tuning_data(&self) -> Seen {
        self.in_view.get_or_init(|| self.record_of_every_item()).clone()
    }

    fn record_of_every_item(&self) -> Seen {
        let queue = self.whole.as_ref().map_or(&self.queue, |(whole, _)| whole);
        let all = Queue { truth: Arc::new(vec![Truth::Benign; queue.len()]), ..queue.clone() };
        // A source that cannot be read again leaves the size, by which the queue is still known.
        Seen::of(&all, 0..all.len(), &self.request.zone).unwrap_or(Seen { rows: Some(all.len()), ..Seen::default() })
    }
}
