//! From a request to an evaluation: choose the model, read, score, and settle the cut and the setting.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::{Bar, Cut, Floor, Goals, Index, OutsidePlace, Setting};
use cutline_core::queue::{
    Calendar, Cell, DecimalMark, Doubt, Kind, Queue, Reading, Record, Records, Role, Truth, Warning, WarningKind,
    lacks_field, same_name,
};
use cutline_read::{
    LoadInProgress, Loaded, Loader, Pace, Source, UnusedFields, fields_like_truth, is_mail, presets, role_named,
};
use cutline_score as score;
use cutline_score::{Context, EarlierBatches, Model, Scorecard};
use eyre::{OptionExt, Result, WrapErr, bail, ensure};
use jiff::Timestamp;

use super::draws::StoredDraws;
use super::exceptions::Exceptions;
use super::hindsight::known_fields;
use super::incidents::{self, guess_for_scoring, without_guess_unless};
use super::learning::{FitProgress, Learner, left_out_warning};
use super::left_out::LeftOut;
use super::triagers::{TriagerFile, Triagers, only_explains};
use super::{
    Analysis, Evaluation, Mode, OtherTriagers, Request, Selection, advice, doubts, header_truth, history_keys, reviews,
    seen_scores, sparse_fields,
};

const DECIDING_ROLES: [Role; 4] = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score];

/// A source whose first records have been read, and the model that fits it.
pub struct QueueLoader {
    pub request: Arc<Request>,
    pub reader: Loader,
    card: Option<Arc<Scorecard>>,
    past: Option<Queue>,
    others: Vec<TriagerFile>,
}

impl QueueLoader {
    pub fn new(request: Request) -> Result<QueueLoader> {
        let source = Source::open_at(request.mode.pace(), &request.inputs, request.read_options.clone())?;
        QueueLoader::on(Arc::new(source), request)
    }

    /// For a source that is open already, such as standard input under another mapping.
    pub fn on(source: Arc<Source>, request: Request) -> Result<QueueLoader> {
        let joined = source.joined_fields();
        if let Some(field) = request.joined.iter().find(|field| !joined.iter().any(|own| same_name(own, field))) {
            bail!("the policy decides by '{field}' from a joined file; give this export's with --join FILE");
        }
        let mapping = &request.read_options.mapping;
        let score_is_mapped = mapping.fields.get(&Role::Score).is_some_and(|field| !field.names().is_empty());
        let preset = presets::choose(mapping, &source.fields(), !request.is_pinned())?;
        let preset_has_score = preset.as_ref().is_some_and(|preset| preset.fields.contains_key(&Role::Score));
        let card = match &request.model {
            None if !request.is_pinned() && !score_is_mapped && !preset_has_score => {
                recognise_model(&source)?.map(Arc::new)
            }
            chosen => chosen.clone(),
        };
        // Most mail has no priority header, so as a severity it would leave most mail unreadable.
        let reads_priority = card.as_ref().is_some_and(|card| card.is_learned()) && is_mail(&source.fields());
        let supplied = |role: &Role| {
            card.as_ref().is_some_and(|card| {
                *role == Role::Score || card.supplies.contains(role) || *role == Role::Severity && reads_priority
            })
        };
        let guessed = Role::ALL
            .into_iter()
            .filter(|role| !(supplied(role) || request.is_pinned() && DECIDING_ROLES.contains(role)));
        let hints = Mapping { fields: card.iter().flat_map(|card| card.roles.clone()).collect(), ..Mapping::default() };
        let fields = source.fields();
        let joined = source.joined_fields();
        let mut mapping =
            presets::fit(mapping.clone(), preset, &fields, &joined, &request.required, |role| !supplied(&role));
        header_truth::name_the_header(&mut mapping, &fields);
        let numbers = card.as_ref().map_or(Vec::new(), |card| fields_of_numbers(card, &source));
        let signals =
            card.iter().flat_map(|card| card.signals.iter().flat_map(|signal| card.fields_of(signal.input())));
        let reader = Loader {
            source,
            mapping: mapping.over(hints),
            guessed: guessed.collect(),
            required: request.required.clone(),
            reserved: signals.collect(),
            numbers,
            sparse: sparse_fields::allowed_by(&request),
            zone: request.zone.clone(),
        };
        if card.is_none() {
            reader.refuse_unknown_envelope()?;
        }
        if let Some(card) = card.as_ref().filter(|_| request.others.must_agree) {
            let roles = reader.roles();
            let cut = request.choose_cut(|role| role == Role::Score || roles.contains_key(&role))?;
            ensure!(
                only_explains(card, cut),
                "triagers agree on the answers in their files, and a model scores this queue; save its scores with \
                 `cutline score --json`, or use the file's own with --map score=FIELD"
            );
        }
        let others = TriagerFile::read_all(&request)?;
        let mut loader = QueueLoader { request: Arc::new(request), reader, card, past: None, others };
        loader.past = loader.read_past()?;
        if let Some(card) = loader.card.as_ref().filter(|card| card.is_unfitted()) {
            match &loader.past {
                Some(past) => {
                    let learner = loader.learner(card, past, &loader.reader.mapping);
                    loader.card = Some(Arc::new(learner.on_every_label(&mut |_| Ok(())).wrap_err("--history")?));
                }
                None => ensure!(
                    !loader.request.mode.is_followed(),
                    "a followed file has no earlier part to learn from; fit a model with `cutline learn`, or give --history"
                ),
            }
        }
        Ok(loader)
    }

    fn read_past(&self) -> Result<Option<Queue>> {
        if self.request.history.is_empty() {
            return Ok(None);
        }
        let mut request = Request {
            inputs: self.request.history.clone(),
            history: Vec::new(),
            joined: Vec::new(),
            exceptions: Arc::default(),
            selection: Selection::default(),
            others: OtherTriagers::default(),
            ..(*self.request).clone()
        };
        request.mode = request.mode.at(Pace::Bulk);
        request.required = Vec::new();
        let loader = QueueLoader::new(request)?;
        let mut past = reviews::overlay(&loader.request, loader.reader.load(|_| Ok(()))?)?;
        incidents::find(&loader.request, self.card.as_deref(), &mut past, self.learns())?;
        let Loaded { queue, mapping, .. } = past;
        header_truth::to_learn_from(&loader.request, &queue, &mapping).map(Some)
    }

    fn learner<'a>(&'a self, card: &'a Scorecard, queue: &'a Queue, mapping: &Mapping) -> Learner<'a> {
        let Request { field_choices: choices, goals, zone, .. } = &*self.request;
        Learner { card, queue, withheld: known_fields(queue, mapping), choices, goals, zone }
    }

    /// The field that would be tried first as the group, as far as names show.
    pub fn named_group(&self) -> Option<String> {
        incidents::named_group(&self.reader.mapping, &self.reader.source.fields(), &self.reader.roles())
    }

    /// Whether a model is fitted to the queue itself, which takes all of it.
    pub fn learns(&self) -> bool {
        self.card.as_ref().is_some_and(|card| card.is_unfitted())
    }

    /// Fits the request's model to every label.
    pub fn learn(&self, loaded: Loaded, progress: FitProgress) -> Result<(Scorecard, Vec<Warning>)> {
        let card = self.card.as_ref().filter(|_| self.learns()).ok_or_eyre("there is no model to fit")?;
        let mut loaded = reviews::overlay(&self.request, loaded)?;
        incidents::find(&self.request, Some(card), &mut loaded, true)?;
        let Loaded { mut queue, mapping, mut warnings } = loaded;
        warnings.extend(header_truth::warning(&self.request, &queue));
        queue = self.chosen_rows(&queue, &mut warnings)?.map_or(queue.clone(), |rows| queue.select(&rows));
        let trusted = header_truth::to_learn_from(&self.request, &queue, &mapping)?;
        Ok((self.learner(card, &trusted, &mapping).on_every_label(progress)?, warnings))
    }

    /// `None` when all are.
    fn chosen_rows(&self, queue: &Queue, warnings: &mut Vec<Warning>) -> Result<Option<Vec<usize>>> {
        let Request { selection, zone, mode, .. } = &*self.request;
        if selection.is_everything() {
            return Ok(None);
        }
        let (rows, warning) = selection.rows(queue, zone)?;
        ensure!(
            !rows.is_empty() || queue.is_empty() || mode.is_followed(),
            "none of the {} is chosen by '{}'",
            cutline_core::queue::counted(queue.len() as u64, "row"),
            selection.in_words()
        );
        warnings.extend(warning);
        Ok(Some(rows))
    }

    /// Names a field that a learned model reads and no record so far has.
    pub(super) fn refuse_lacking_input(&self) -> Result<()> {
        let fields = self.reader.source.fields();
        let mut read = self.card.iter().flat_map(|card| &card.learned).flat_map(|learned| learned.fields());
        match read.find(|own| !fields.is_empty() && !fields.iter().any(|field| same_name(field, own))) {
            Some(field) => bail!(
                "the model reads '{field}', but {}; export that field too, or learn again with --ignore {field}",
                lacks_field(&field, &fields)
            ),
            None => Ok(()),
        }
    }

    /// Reads everything. `watch` is called as the queue grows, and stops the read by failing.
    pub fn load(&self, watch: impl FnMut(&LoadInProgress) -> Result<()>) -> Result<Evaluation> {
        self.assemble(self.reader.load(watch)?)
    }

    /// Makes an evaluation of the whole queue, of a snapshot, or of one batch of a stream.
    pub fn assemble(&self, loaded: Loaded) -> Result<Evaluation> {
        self.assemble_watched(loaded, &mut |_| Ok(()))
    }

    /// The same, with word of how far the fit is when a model is learned.
    pub fn assemble_watched(&self, loaded: Loaded, progress: FitProgress) -> Result<Evaluation> {
        self.assemble_after(None, loaded, progress)
    }

    pub(super) fn assemble_after(
        &self,
        earlier: Option<Arc<EarlierBatches>>,
        mut loaded: Loaded,
        progress: FitProgress,
    ) -> Result<Evaluation> {
        let request = &self.request;
        let triagers = Arc::new(Triagers::meet(request, &self.others, &mut loaded)?);
        // Reviews have no say in this, or the first one would change every other message's score.
        let came_labelled = || loaded.queue.truth.iter().any(|&truth| truth != Truth::Unlabelled);
        let at_arrival = request.at_arrival.unwrap_or_else(|| request.mode.is_measuring() && came_labelled());
        let mut loaded = reviews::overlay(request, loaded)?;
        // Only a bound or a fit needs to count incidents, and without a real item there is neither.
        let may_count = !request.mode.pace().is_eager() || self.learns();
        let are_counted = request.mode.is_measuring() || may_count && loaded.queue.truth.contains(&Truth::Real);
        incidents::find(request, self.card.as_deref(), &mut loaded, are_counted)?;
        let Loaded { mut queue, mapping, mut warnings } = loaded;
        queue.ids = None;
        let mut card = self.card.clone();
        let mut left_out = Vec::new();
        if let Some(unfitted) = self.card.as_ref().filter(|card| card.is_unfitted()) {
            left_out = LeftOut::by_days(&queue, &request.selection, &request.zone)?;
            queue = self.chosen_rows(&queue, &mut warnings)?.map_or(queue.clone(), |rows| queue.select(&rows));
            let trusted = header_truth::to_learn_from(request, &queue, &mapping)?;
            let trained = self.learner(unfitted, &trusted, &mapping).on_earlier_part(progress)?;
            if request.mode.is_measuring() {
                let fitted = (0..queue.len()).filter(|row| trained.unseen.binary_search(row).is_err());
                left_out.extend(LeftOut::among(OutsidePlace::Fitted, &queue, fitted));
                queue = queue.select(&trained.unseen);
            }
            card = Some(Arc::new(trained.card));
            warnings.extend(trained.warnings);
        }
        warnings.extend(card.as_deref().filter(|_| request.learns()).and_then(left_out_warning));
        let guess = guess_for_scoring(request, &queue);
        let context = Context {
            now: request.now.unwrap_or_else(Timestamp::now),
            at_arrival,
            zone: request.zone.clone(),
            keys: mapping.keys.clone(),
            label_delay: request.label_delay,
            past: self.past.as_ref().map(|past| without_guess_unless(guess, past)),
            earlier,
            mapping: Arc::new(mapping.clone()),
        };
        if self.card.is_none() {
            score::refuse_mixed_scores(&score::models_behind_scores(&queue)?)?;
        }
        let for_model = without_guess_unless(guess, &queue);
        let keys = match card.as_deref().filter(|card| card.derives("history")) {
            Some(card) => {
                history_keys::checked(card, &header_truth::to_learn_from(request, &for_model, &mapping)?, &context)?
            }
            None => Vec::new(),
        };
        let prepare =
            |card| Model::prepare(card, &header_truth::to_learn_from(request, &for_model, &mapping)?, &context);
        let mut model = card.map(prepare).transpose()?;
        if !request.mode.is_partial() {
            self.refuse_lacking_input()?;
        }
        warnings.extend(self.past.iter().chain([&queue]).find_map(|queue| header_truth::warning(request, queue)));
        let mut queue = model.as_ref().map_or(Ok(queue.clone()), |model| model.score(&queue))?;
        warnings.extend(
            model.iter().flat_map(|model| model.scorer.notes(&model.card)).map(|text| WarningKind::Model.says(text)),
        );
        if let Some(model) = &model {
            for LeftOut { rows, .. } in &mut left_out {
                rows.queue = Model::prepare(model.card.clone(), &rows.queue, &context)?.score(&rows.queue)?;
            }
        }
        if !self.learns() {
            left_out = LeftOut::by_days(&queue, &request.selection, &request.zone)?;
        }
        left_out.iter_mut().for_each(|rows| rows.scored_by = model.as_ref().map(|model| model.card.text.clone()));
        for text in model.iter().flat_map(|model| model.scorer.misreadings(&model.card)) {
            warnings.push(WarningKind::ModelInput.says(text));
        }
        // An empty pull has no fields to hold the flags against, and must not stop a scheduled run.
        let is_empty = queue.is_empty() && queue.source.fields().is_empty();
        let cut = or_if_empty(is_empty, request.choose_cut(|role| queue.has_column(role)), Cut::Nothing)?;
        // A default bar and a model's scores are those of the whole queue, whatever is selected.
        let bar = or_if_empty(is_empty, choose_bar(&queue, cut, model.as_ref(), request.bar), Bar::None)?;
        let rows = if self.learns() { None } else { self.chosen_rows(&queue, &mut warnings)? };
        let whole = rows.map(|rows| (queue.clone(), Arc::new(rows)));
        if let Some((whole, rows)) = &whole {
            queue = whole.select(rows);
            model = model.map(|model| model.select(whole.clone(), rows.clone()));
        }
        let draws = if request.mode.is_measuring() {
            StoredDraws::renewed(Arc::default(), request, &queue)?
        } else {
            Arc::default()
        };
        let floor =
            request.floor.as_ref().map_or(Ok(Floor::default_on(&queue.scale)), |name| Floor::parse(name, &queue.scale));
        let floor = or_if_empty(is_empty, floor, Floor::Off)?;
        let calendar = queue.time.as_ref().and_then(|times| Calendar::spanning(times, &request.zone)).map(Arc::new);
        let lacks_truth = request.mode.is_measuring() && queue.truth.iter().all(|&truth| truth == Truth::Unlabelled);
        let (seen_by_scores, warning) = seen_scores::find(request, &queue, &keys)?.unzip();
        warnings.extend(warning.filter(|_| request.mode.is_measuring()));
        let mut analysis = Analysis {
            likely_truths: if lacks_truth { fields_like_truth(&queue, &mapping)? } else { Vec::new() },
            request: request.clone(),
            words: model.as_ref().map(|model| model.card.words.clone()).unwrap_or_default(),
            queue,
            model,
            context,
            mapping,
            cut,
            calendar,
            exceptions: Exceptions::none(bar, request.today()),
            whole,
            triagers,
            seen_by_model: None,
            seen_by_scores,
            index: Index::default(),
            evidence: Arc::default(),
            left_out,
            draws,
            in_view: Arc::default(),
            joined: self.reader.source.joined_fields(),
            axis: None,
            separation: None,
            warnings,
        };
        if let Some(seen) = analysis.model.as_ref().and_then(|model| model.card.tuned_on.as_ref()) {
            analysis.seen_by_model = analysis.seen_rows(seen)?;
        }
        analysis.reindex(request.exceptions.clone(), bar)?;
        analysis.name_the_joint_number();
        let goals = Goals { candidates: analysis.candidates(), ..request.goals };
        let mut evaluation = Evaluation { analysis, setting: Setting { bar, floor }, goals };
        let advice = advice::on(&evaluation)?;
        evaluation.analysis.warnings.extend(advice);
        let doubts = self.doubts_about(&evaluation)?;
        evaluation.analysis.warnings.extend(doubts);
        evaluation.drop_accepted_doubts();
        Warning::arrange(&mut evaluation.analysis.warnings);
        Ok(evaluation)
    }

    fn doubts_about(&self, evaluation: &Evaluation) -> Result<Vec<Warning>> {
        let queue = &evaluation.queue;
        if queue.is_empty() {
            return Ok(Vec::new());
        }
        let mut warnings = doubts::about_the_bar(evaluation);
        let unused = UnusedFields { loader: &self.reader, queue };
        // Mail has tiers or a priority header, which its model reads.
        let model_reads_severity = self.card.as_ref().is_some_and(|card| {
            card.supplies.contains(&Role::Severity) || card.is_learned() && is_mail(&queue.source.fields())
        });
        // One batch of a stream may well have a single severity.
        let is_batch_with_severity = evaluation.context.earlier.is_some() && queue.severity.is_some();
        if !model_reads_severity && !is_batch_with_severity && !self.request.accepted.contains(&Doubt::Severity) {
            warnings.extend(unused.severity()?);
        }
        if evaluation.cut == Cut::Verdict {
            warnings.extend(unused.confidence()?);
        }
        if evaluation.cuts_given_score() && queue.verdict.is_none() {
            warnings.extend(unused.verdict()?);
        }
        Ok(warnings)
    }

    /// What `apply` would make of the whole queue under the rule on screen. When the model was learned from the queue
    /// itself, the screen holds only the later items, which measure it.
    pub fn for_acting(&self, on_screen: Evaluation) -> Result<Evaluation> {
        if on_screen.labels_set_aside().is_none() {
            return Ok(on_screen);
        }
        let request = Request {
            mode: Mode::Decide(on_screen.request.mode.pace()),
            model: on_screen.model.as_ref().map(|model| model.card.clone()),
            field_choices: Default::default(),
            bar: Some(on_screen.setting.bar),
            floor: Some(on_screen.setting.floor.name(&on_screen.queue.scale).to_owned()),
            exceptions: on_screen.exceptions.list.clone(),
            ..Request::clone(&on_screen.request)
        };
        QueueLoader::on(self.reader.source.clone(), request)?.load(|_| Ok(()))
    }
}

fn or_if_empty<T>(is_empty: bool, chosen: Result<T>, otherwise: T) -> Result<T> {
    if is_empty { Ok(chosen.unwrap_or(otherwise)) } else { chosen }
}

/// The fields that show a model how the file writes its numbers.
fn fields_of_numbers(card: &Scorecard, source: &Source) -> Vec<String> {
    let inputs = card.inputs().into_iter().filter(|(_, kind)| *kind == Kind::Number);
    let mut fields: Vec<String> = inputs.flat_map(|(name, _)| card.fields_of(&name)).collect();
    // A fit may take any field for a number, and must read each as the fitted model later will.
    if card.is_learned() {
        fields.extend(source.fields().into_iter().filter(|field| holds_only_numbers(source.sample(), field)));
    }
    fields
}

fn holds_only_numbers(records: &[Record], field: &str) -> bool {
    records.iter().filter_map(|record| record.borrowed_text(field)).all(|text| {
        let cell = Cell::Text(&text);
        cell.number_in(Some(DecimalMark::Comma)) != Reading::Unreadable
    })
}

/// Messages that a triager has judged already are not scored again just for having a subject and a body.
fn recognise_model(source: &Source) -> Result<Option<Scorecard>> {
    let fields = source.fields();
    let judged = fields.iter().any(|field| matches!(role_named(field), Some(Role::Verdict | Role::Score)));
    Ok(score::recognise(&fields)?.filter(|card| !(judged && card.name == "message")))
}

pub(super) fn choose_bar(queue: &Queue, cut: Cut, model: Option<&Model>, asked: Option<Bar>) -> Result<Bar> {
    match (asked, cut) {
        (Some(Bar::At(_)), Cut::Nothing) if queue.confidence.is_some() => bail!(
            "a confidence without a verdict is not cut, since it then usually means \"sure that this is real\"; \
             if so, use --map score=confidence"
        ),
        (Some(Bar::At(_)), Cut::Verdict | Cut::Nothing) => bail!(
            "the bar needs a confidence or a score, and the queue has neither; name one with \
             --map confidence=FIELD or --map score=FIELD"
        ),
        (Some(bar), _) => cut.check(bar).map(|()| bar),
        (None, Cut::Nothing) => Ok(Bar::None),
        (None, Cut::Verdict) => Ok(Bar::OPEN),
        (None, Cut::Confidence) => {
            Ok(Bar::At(model.and_then(|model| model.scorer.confidence_bar(&model.card)).unwrap_or(0.9)))
        }
        (None, Cut::Score | Cut::InvertedScore) => {
            Ok(model.map_or_else(|| middle_of_scores(queue), |model| Bar::At(model.card.gate())))
        }
    }
}

fn middle_of_scores(queue: &Queue) -> Bar {
    let scores = queue.score.iter().flat_map(|scores| scores.iter());
    let (low, high) =
        scores.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &score| (low.min(score), high.max(score)));
    // Twelve digits drop the float noise of the halving, which would otherwise be printed.
    format!("{:.11e}", low.midpoint(high)).parse().unwrap_or(Bar::None)
}
