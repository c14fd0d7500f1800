//! The one owner of what a user changes. It routes each command to the part that carries it out.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_core::policy::{Bar, Exception, Goals, Setting};
use cutline_core::queue::{RecordIds, Warning, WarningKind};
use cutline_engine::apply;
use cutline_engine::dataset::{Analysis, Evaluation, Output, QueueLoader, Request, load_model};

use eyre::{OptionExt, Result, WrapErr, ensure};

use super::blind::{self, Content};
use super::command::{Command, FileWriter, LoadReason};
use super::event::Event;
use super::exceptions::ExceptionChange;
use super::jobs::{Inbox, Job, Lane};
use super::loading::{Delivery, Loading};
use super::model_edit::ModelEdit;
use super::outbox::Outbox;
use super::planning;
use super::pulls::Pulls;
use super::reviews::{self, Reviews, Written};
use super::revision::{Revision, Topic};
use super::saved_layout::SavedLayout;
use super::scoring::Scoring;
use super::served::Served;
use super::serving::Serving;
use super::triager_choice::TriagerChoice;
use super::unsaved::{InHand, Unsaved};
use super::watching::{self, Watched};
use crate::own_action::OwnAction;

/// The queue on screen, with everything that the user has done to it. No method waits for the disk or for a thread.
pub struct TriageState {
    evaluation: Evaluation,
    /// Until the user moves it, the setting follows the default of a queue that is still being read.
    setting_was_moved: bool,
    /// Until the user changes the exceptions, each reading of the queue brings its own record of what they have seen.
    exceptions_were_changed: bool,
    /// Each exception as it was before the user changed or removed it.
    former_exceptions: Vec<Exception>,
    /// The setting that the current setting is compared with.
    pinned: Option<Setting>,
    /// The user's own choice. A plan makes the review blind whatever this says.
    is_blind: bool,
    loading: Loading,
    pulls: Option<Pulls>,
    model: ModelEdit,
    scoring: Scoring,
    triager: TriagerChoice,
    reviews: Reviews,
    serving: Serving,
    watched: Inbox<Watched>,
    saved: Inbox<Result<Event>>,
    unsaved: Unsaved,
    outbox: Outbox,
}

impl TriageState {
    /// Starts empty, with a job that reads the queue.
    pub fn new(request: Request, is_blind: bool) -> Result<TriageState> {
        let mut evaluation = QueueLoader::new(Request::default())?.load(|_| Ok(()))?;
        evaluation.goals = request.goals;
        evaluation.analysis.request = request.clone().into();
        let mut loading = Loading::default();
        let watched = Inbox::default();
        let mut outbox = Outbox::default();
        outbox.jobs.push(watching::watch(&request, &watched));
        loading.start(request, LoadReason::Opening, &mut outbox);
        Ok(TriageState {
            evaluation,
            setting_was_moved: false,
            exceptions_were_changed: false,
            former_exceptions: Vec::new(),
            pinned: None,
            is_blind,
            loading,
            pulls: None,
            model: ModelEdit::default(),
            scoring: Scoring::default(),
            triager: TriagerChoice::default(),
            reviews: Reviews::default(),
            serving: Serving::default(),
            watched,
            saved: Inbox::default(),
            unsaved: Unsaved::default(),
            outbox,
        })
    }

    /// Says that the queue is the newest of these pulls.
    pub fn pull_from(&mut self, pulls: Option<Pulls>) {
        self.pulls = pulls;
    }

    pub fn pulls(&self) -> Option<&Pulls> {
        self.pulls.as_ref()
    }

    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    pub fn setting(&self) -> Setting {
        self.evaluation.setting
    }

    /// The exceptions as the user has them. The figures follow in a moment.
    pub fn exceptions(&self) -> &Arc<Vec<Exception>> {
        self.scoring.exceptions(&self.evaluation)
    }

    /// Every exception that the user has had in hand, including those since removed.
    pub fn known_exceptions(&self) -> Vec<Exception> {
        [self.former_exceptions.as_slice(), self.exceptions()].concat()
    }

    /// The place of the triager that decides, among the candidates of [`TriageState::to_compare`].
    pub fn deciding_triager(&self) -> usize {
        self.triager.place(&self.evaluation)
    }

    /// The evaluation to make a comparison of the triagers from.
    pub fn to_compare(&self) -> Evaluation {
        self.triager.to_compare(&self.evaluation)
    }

    /// How the queue was read, for reading it again in another way. The evaluation's own request is that of the
    /// triager that decides.
    pub fn request(&self) -> Request {
        let accepted = self.evaluation.request.accepted.clone();
        Request { accepted, ..Request::clone(&self.triager.as_read(&self.evaluation).request) }
    }

    /// What the user has changed and no file holds, for use in a sentence.
    pub fn unsaved(&self) -> Option<&'static str> {
        self.unsaved.in_words(&self.in_hand())
    }

    fn in_hand(&self) -> InHand {
        let changed_model = self.model.card().filter(|_| self.model.is_changed()).map(|card| card.text.clone());
        InHand { exceptions: self.exceptions().clone(), changed_model }
    }

    pub fn pinned(&self) -> Option<Setting> {
        self.pinned
    }

    pub fn loading(&self) -> &Loading {
        &self.loading
    }

    pub fn model(&self) -> &ModelEdit {
        &self.model
    }

    pub fn reviews(&self) -> &Reviews {
        &self.reviews
    }

    pub fn serving(&self) -> &Serving {
        &self.serving
    }

    /// When `topic` last changed.
    pub fn revision(&self, topic: Topic) -> Revision {
        self.outbox.revisions.of(topic)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.model.file_warning.iter().chain(&self.evaluation.warnings)
    }

    /// A plan's items are always labelled blind.
    pub fn is_blind(&self) -> bool {
        self.is_blind || self.serving.plan().is_some()
    }

    pub fn is_reviewing(&self) -> bool {
        self.is_blind() || self.reviews.today() > 0 || !self.reviews.by_row().is_empty()
    }

    pub fn may_show(&self, content: Content) -> bool {
        !self.is_blind() || blind::allows(content, &self.evaluation, &self.reviews)
    }

    pub fn ensure_may_show(&self, content: Content) -> Result<()> {
        ensure!(self.may_show(content), "That would show what a blind review hides.");
        Ok(())
    }

    /// The fields that a blind review shows only for an item that has been reviewed.
    pub fn hidden_fields(&self) -> Vec<String> {
        if self.is_blind() { self.evaluation.telling_fields().all() } else { Vec::new() }
    }

    /// The evaluation, for something that is written down: of the whole queue, with every change counted.
    pub fn settled(&self) -> Result<&Evaluation> {
        ensure!(!self.loading.is_partial(), "The queue is still being read.");
        ensure!(!self.scoring.is_behind() && !self.triager.is_pending(), "The queue is still being scored.");
        let Evaluation { analysis, setting, .. } = &self.evaluation;
        for exception in analysis.exceptions.list.iter() {
            exception.check(analysis.cut, setting.bar)?;
        }
        Ok(&self.evaluation)
    }

    pub fn take_jobs(&mut self) -> Vec<Job> {
        std::mem::take(&mut self.outbox.jobs)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.outbox.events)
    }

    /// Carries out a command. A failure comes out as an event.
    pub fn execute(&mut self, command: Command) {
        let result = self.try_to_execute(command);
        self.outbox.report(result);
    }

    fn try_to_execute(&mut self, command: Command) -> Result<()> {
        let reviews = &mut self.reviews;
        let outbox = &mut self.outbox;
        match command {
            Command::Set(setting) => self.set(setting),
            Command::ChangeExceptions(change) => self.change_exceptions(change)?,
            Command::ChooseTriager(place) => {
                ensure!(!self.model.is_changed(), "Reset the model first, since the comparison is of its own scores.");
                ensure!(!self.loading.is_partial(), "The queue is still being read.");
                self.triager.ask(place, &self.evaluation, outbox);
            }
            Command::Accept(doubt) => {
                self.evaluation.accept(doubt);
                outbox.revisions.advance(Topic::Setting);
            }
            Command::Pin(pinned) => {
                self.pinned = pinned;
                outbox.revisions.advance(Topic::Setting);
            }
            Command::SetGoals(goals) => {
                let old = self.evaluation.goals;
                let max_miss_edited = old.max_miss_edited || old.max_miss != goals.max_miss;
                self.evaluation.goals = Goals { max_miss_edited, ..goals };
                outbox.revisions.advance(Topic::Setting);
            }

            Command::Load(request, reason) => self.loading.start(*request, reason, outbox),
            Command::Pull => {
                let pulls =
                    self.pulls.as_mut().ok_or_eyre("This queue is a file, and was not pulled from a console.")?;
                ensure!(!self.loading.is_partial(), "The queue is still being read.");
                pulls.start(outbox)?
            }
            Command::TurnKnob(index, value) => self.edit_model(|model, on| model.turn(index, value, on))?,
            Command::EditModel(card) => self.edit_model(|model, on| model.change(*card, on))?,
            Command::ResetModel => self.edit_model(|model, _| {
                model.reset();
                Ok(())
            })?,
            Command::ReloadModelFile => self.reload_model_file()?,

            Command::Review(rows, judgement) => {
                let chosen_by = self.serving.take(&rows);
                reviews.write(outbox, move |log| reviews::review(log, &rows, judgement, chosen_by))?
            }
            Command::Dismiss(rows, reason, note) => {
                let chosen_by = self.serving.take(&rows);
                reviews.write(outbox, move |log| reviews::dismiss(log, &rows, reason, &note, chosen_by))?
            }
            Command::Assign(rows, assignment) => {
                reviews.write(outbox, move |log| log.assign(&rows, assignment).map(Written::quietly))?
            }
            Command::SaveView(name, view) => {
                reviews.write(outbox, move |log| log.save_view(&name, &view).map(|()| Written::default()))?
            }
            Command::RunOwn(action, rows) => self.run_own(action, rows),
            Command::Note(rows, text) => reviews.write(outbox, move |log| reviews::note(log, &rows, &text))?,
            Command::Tag(rows, typed) => {
                reviews.write(outbox, move |log| log.tag(&rows, &typed).map(Written::quietly))?
            }
            Command::SetBlind(is_blind) => {
                self.is_blind = is_blind;
                self.serving.switch(None, outbox);
                outbox.revisions.advance(Topic::Scores);
                outbox.events.push(Event::BlindChanged);
            }
            // The order would show what is hidden.
            Command::Serve(Some(Served::Likeliest { .. })) if self.is_blind => {}
            Command::Serve(served) => self.serving.switch(served, outbox),
            Command::ProposePlan(evaluation) => reviews.write(outbox, move |_| planning::propose(*evaluation))?,
            Command::RecordPlan(plan, evaluation) => {
                reviews.write(outbox, move |_| planning::record(plan, &evaluation))?
            }
            Command::SaveLayout(screen) => self.save_layout(screen)?,
            Command::Undo => reviews.write(outbox, reviews::undo)?,
            Command::CheckClosure(closure, judgement) => {
                reviews.write(outbox, move |log| log.check(&closure, judgement).map(Written::quietly))?
            }
            Command::Reopen(closure) => reviews.write(outbox, move |log| reviews::reopen(log, &closure))?,
            Command::Stop(note) => reviews.write(outbox, move |log| log.stop(&note).map(Written::done))?,
            Command::Resume(note) => reviews.write(outbox, move |log| log.resume(&note).map(Written::done))?,
            Command::Remember(row, view) => {
                reviews.write(outbox, move |log| log.remember(row, &view).map(|()| Written::default()))?
            }
            Command::Apply(on_screen) => self.start_applying(*on_screen)?,

            Command::Save { path, writer, replace } => self.start_saving(path, writer, replace),
        }
        Ok(())
    }

    fn start_applying(&mut self, mut on_screen: Evaluation) -> Result<()> {
        let loader = self.loading.loader().ok_or_eyre("The queue is still being read.")?.clone();
        let mut as_read = self.request();
        self.reviews.write(&mut self.outbox, move |_| {
            as_read.join_shared_store()?;
            // A triager that was chosen on screen has borrowed the store from before.
            let request = Arc::make_mut(&mut on_screen.analysis.request);
            request.store = as_read.store_path().filter(|_| request.store.is_some()).or(as_read.store);
            let ending = apply::in_place(&loader.for_acting(on_screen)?, None)?;
            Ok(Written::only(Event::Applied(Box::new(ending))))
        })
    }

    fn start_saving(&mut self, path: PathBuf, writer: FileWriter, replace: bool) {
        let request = self.request();
        let stamp = self.outbox.revisions.advance(Topic::Anything);
        self.unsaved.start_write(stamp, writer.kind, self.in_hand());
        self.outbox
            .jobs
            .push(self.saved.job("save", Lane::Writes, stamp, move || save(&request, path, writer, replace)));
    }

    fn set(&mut self, setting: Setting) {
        if setting == self.evaluation.setting {
            return;
        }
        let moves_the_bar = setting.bar != self.evaluation.setting.bar;
        self.evaluation.setting = setting;
        self.setting_was_moved = true;
        if moves_the_bar {
            self.evaluation.note_chosen_bar();
        }
        self.outbox.revisions.advance(Topic::Setting);
        self.want_exceptions(self.exceptions().clone());
    }

    fn change_exceptions(&mut self, change: ExceptionChange) -> Result<()> {
        ensure!(!self.loading.is_partial(), "The queue is still being read.");
        let before = self.exceptions().clone();
        let after = change.applied_to(&before, &self.evaluation)?;
        self.unsaved.before_change(&before);
        self.former_exceptions.extend(before.iter().filter(|each| !after.contains(each)).cloned());
        self.want_exceptions(after);
        self.exceptions_were_changed = true;
        Ok(())
    }

    /// A command may take a minute, so it gets a thread of its own.
    fn run_own(&mut self, action: OwnAction, rows: Vec<usize>) {
        let evaluation = self.evaluation.clone();
        let hidden = self.is_blind().then(|| self.hidden_fields());
        self.outbox.jobs.push(self.saved.job("own action", Lane::Alone, self.outbox.revisions.now(), move || {
            let output = action.run(&evaluation, &rows, hidden.as_deref())?;
            Ok(Event::Ran { name: action.name, output })
        }));
    }

    fn save_layout(&mut self, screen: serde_json::Value) -> Result<()> {
        let served = self.serving.served().cloned();
        let layout = SavedLayout::of(&self.request(), self.is_blind, served, screen);
        let layout = serde_json::to_string(&layout)?;
        self.reviews.write(&mut self.outbox, move |log| {
            log.save_layout(&layout).wrap_err("This layout will not be remembered")?;
            Ok(Written::default())
        })
    }

    /// Takes in whatever jobs have returned.
    pub fn receive(&mut self) {
        let pulled = self.take_pull();
        self.outbox.report(pulled);
        while let Some(delivery) = self.loading.receive(&mut self.outbox) {
            self.take_queue(delivery);
        }
        if let Some(chosen) = self.triager.receive(&self.evaluation, &mut self.outbox) {
            self.take_triager(chosen);
        }
        let analysis = &mut self.evaluation.analysis;
        let outbox = &mut self.outbox;
        self.scoring.receive(analysis, &self.model, outbox);
        self.scoring.relabel(self.reviews.receive(outbox), analysis, &self.model, outbox);
        if !self.loading.is_partial() {
            self.scoring.measure(analysis, &self.model, outbox);
            let is_measured = !self.scoring.is_measuring() && !self.scoring.is_behind();
            self.serving.keep_up(&self.evaluation, &self.reviews, is_measured, outbox);
        }
        while let Some((stamp, saved)) = self.saved.take() {
            if matches!(saved, Ok(Event::Saved { .. })) {
                self.unsaved.finish_write(stamp);
            }
            outbox.events.push(saved.unwrap_or_else(Event::Failed));
        }
        while let Some((_, watched)) = self.watched.take() {
            match watched {
                Watched::ModelFile => self.execute(Command::ReloadModelFile),
                // The write is refused only before the log is attached, and attaching catches up by itself.
                Watched::Store => _ = self.reviews.write(&mut self.outbox, |log| log.catch_up().map(Written::quietly)),
            }
        }
    }

    fn take_pull(&mut self) -> Result<()> {
        if let Some(pulls) = &mut self.pulls
            && pulls.receive()?
        {
            let request = Request { inputs: pulls.newest(), ..self.request() };
            self.loading.start(request, LoadReason::Pull, &mut self.outbox);
        }
        Ok(())
    }

    /// Puts another triager's answers about the same rows on screen, with the reviews and exceptions made meanwhile.
    fn take_triager(&mut self, chosen: Evaluation) {
        let exceptions = self.exceptions().clone();
        let truth = self.evaluation.queue.truth.clone();
        if chosen.cut != self.evaluation.cut {
            self.outbox.events.push(Event::RolesChanged);
        }
        self.pinned = None;
        self.setting_was_moved = true;
        self.evaluation.setting.bar = chosen.setting.bar;
        self.evaluation.goals.candidates = chosen.goals.candidates;
        self.evaluation.analysis = chosen.analysis;
        self.model.adopt(&self.evaluation);
        let analysis = &mut self.evaluation.analysis;
        self.scoring.restart(analysis, &self.model, &mut self.outbox);
        let later = truth.iter().copied().enumerate().filter(|&(row, own)| analysis.queue.truth[row] != own);
        self.scoring.relabel(later.collect(), analysis, &self.model, &mut self.outbox);
        self.want_exceptions(exceptions);
    }

    /// Puts a newly read queue on screen. What the user has set stays, wherever it still means the same.
    fn take_queue(&mut self, Delivery { evaluation: new, finishes, follows_part }: Delivery) {
        let (chosen, as_read) = self.triager.forget().unzip();
        let chosen_bar = self.evaluation.setting.bar;
        let old = &self.evaluation;
        let is_first = self.revision(Topic::Scores) == Revision::default();
        let same_thresholds = has_same_thresholds(old, &new);
        let same_rows = has_same_rows(as_read.as_ref().unwrap_or(old), &new);
        if !same_rows {
            self.reviews.forget_rows();
            self.serving.forget_rows();
            self.outbox.revisions.advance(Topic::Rows);
            self.outbox.events.push(Event::RowsChanged);
        }
        if is_first || !same_thresholds || old.queue.roles != new.queue.roles {
            self.outbox.events.push(Event::RolesChanged);
        }
        if !same_thresholds || follows_part {
            let of_policy = new.request.policy.as_ref().and(new.request.bar).map(|_| new.setting);
            self.pinned = self.pinned.filter(|_| same_thresholds && self.setting_was_moved).or(of_policy);
        }
        let keeps_setting = same_thresholds && (!follows_part || self.setting_was_moved);
        // A new pull may be on another scale than the pull that the bar was chosen on.
        let keeps_chosen_bar = keeps_setting && same_rows && !self.evaluation.doubts_the_bar();
        if !keeps_setting {
            self.evaluation.setting = new.setting;
        }
        let exceptions = if self.exceptions_were_changed { self.exceptions() } else { &new.exceptions.list }.clone();
        self.evaluation.analysis = new.analysis;
        self.evaluation.goals.candidates = new.goals.candidates;
        if keeps_chosen_bar {
            self.evaluation.note_chosen_bar();
        }
        if let Some(pulls) = &mut self.pulls {
            pulls.showing(&self.evaluation.request.inputs);
        }
        self.model.adopt(&self.evaluation);
        self.scoring.restart(&mut self.evaluation.analysis, &self.model, &mut self.outbox);
        self.want_exceptions(exceptions);
        if !self.loading.is_partial() {
            self.reviews.attach(self.evaluation.clone(), &mut self.outbox);
        }
        self.outbox.events.extend(finishes.map(Event::Loaded));
        if let Some((place, as_read)) = chosen.zip(as_read) {
            self.choose_again(place, chosen_bar, &as_read);
        }
    }

    /// A new reading starts from the first triager, so the one that was chosen from the `former` reading is put back.
    fn choose_again(&mut self, place: usize, bar: Bar, former: &Analysis) {
        let new = &self.evaluation;
        // A triager that has been added starts a new comparison, with a choice of its own.
        if former.request.others.files != new.request.others.files {
            return;
        }
        if former.cut == new.cut && model_name(former) == model_name(new) && !new.triagers.0.is_empty() {
            self.triager.ask_again(place, bar, new, &mut self.outbox);
        } else {
            self.outbox.events.push(Event::Done("The queue is scored anew, so its first file decides.".to_owned()));
        }
    }

    fn want_exceptions(&mut self, list: Arc<Vec<Exception>>) {
        self.scoring.want(list, &mut self.evaluation, &self.model, &mut self.outbox);
    }

    fn edit_model(&mut self, edit: impl FnOnce(&mut ModelEdit, &Evaluation) -> Result<()>) -> Result<()> {
        let before = self.model.card().map(|card| card.text.clone());
        edit(&mut self.model, &self.evaluation)?;
        if before.as_ref() != self.model.card().map(|card| &card.text) {
            self.scoring.rebuild(&mut self.evaluation.analysis, &self.model, &mut self.outbox);
        }
        Ok(())
    }

    /// An edit made with this queue's labels in view voids the certificate, as a dragged weight does.
    fn reload_model_file(&mut self) -> Result<()> {
        let request = &self.evaluation.request;
        let Some(path) = &request.model_path else { return Ok(()) };
        let card = load_model(&path.to_string_lossy()).and_then(|card| card.tuned(&self.evaluation.as_tuning_data()));
        let card = card.map_err(|error| error.wrap_err("The last good model is kept"));
        self.model.file_warning = card.as_ref().err().map(|error| WarningKind::Model.says(format!("{error:#}")));
        let request = Request { model: Some(Arc::new(card?)), ..self.request() };
        self.loading.start(request, LoadReason::ModelFile, &mut self.outbox);
        Ok(())
    }
}

/// Whether a bar and a floor mean the same in both evaluations.
fn has_same_thresholds(old: &Evaluation, new: &Evaluation) -> bool {
    old.cut == new.cut && old.queue.scale == new.queue.scale && model_name(old) == model_name(new)
}

fn model_name(analysis: &Analysis) -> Option<&str> {
    analysis.model.as_ref().map(|model| model.card.name.as_str())
}

/// Whether every row of `old` is the same item in `new`, which may have further rows.
fn has_same_rows(old: &Analysis, new: &Evaluation) -> bool {
    if old.request.inputs != new.request.inputs {
        return false;
    }
    match (&old.queue.record_ids, &new.queue.record_ids) {
        (RecordIds::Run(old), RecordIds::Run(new)) => old.end <= new.end,
        (RecordIds::Listed(old), RecordIds::Listed(new)) => new.starts_with(old),
        _ => false,
    }
}

fn save(request: &Request, path: PathBuf, writer: FileWriter, replace: bool) -> Result<Event> {
    let output = Output::guard(&path, writer.kind, request)?;
    ensure!(!output.is_stream(), "{} is not a file; type the name of one", path.display());
    if path.exists() && !replace {
        return Ok(Event::FileExists(path, writer));
    }
    Ok(Event::Saved { message: (writer.write)(&output)?, is_lasting: writer.is_lasting })
}
