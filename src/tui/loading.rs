//! Reading the queue behind the screen: first rows at once, then the whole, and again when the way to read it changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Report, Result, ensure};

use super::app::App;
use super::jobs::{Job, Lane, Post};
use super::list::{Query, Sort};
use super::panels::{Slices, Trust};
use crate::dataset::Analysis;
use crate::dataset::{Evaluation, QueueLoader, Request};
use crate::explain::format::count;
use crate::policy::Cut;
use crate::queue::{RecordIds, Role};
use crate::queue::{Warning, WarningKind};
use crate::read::{MappingQuestion, Source};
use crate::score::message::AS_OF_ARRIVAL;

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Loading {
    state: State,
    /// The last request that was opened, whether or not it could be read.
    pub loader: Option<Arc<QueueLoader>>,
    started: u64,
    /// The number of the load that is on screen. Older ones stop when they see it.
    shown: Arc<AtomicU64>,
    /// Goes up with every evaluation that a load delivers.
    pub deliveries: u64,
    repeated_ids: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Reading {
        rows: usize,
        share: Option<f64>,
    },
    /// All that a pipe or a growing file has given is on screen.
    Waiting,
    Done,
    Failed,
}

impl Default for State {
    fn default() -> State {
        State::Reading { rows: 0, share: None }
    }
}

impl Loading {
    /// The figures are of a part of the queue.
    pub fn is_partial(&self) -> bool {
        matches!(self.state, State::Reading { .. } | State::Failed)
    }

    pub fn progress(&self) -> Option<String> {
        match self.state {
            State::Reading { share: Some(share), .. } => Some(format!("reading {:.0}%", (share * 100.0).min(99.0))),
            State::Reading { rows, share: None } => Some(format!("reading {}", count(rows as u64))),
            State::Waiting => Some("live".to_owned()),
            State::Failed => Some("incomplete".to_owned()),
            State::Done => None,
        }
    }
}

/// One pass over a source.
struct Load {
    number: u64,
    shown: Arc<AtomicU64>,
    /// Nothing is on screen yet, so the first rows are wanted at once.
    is_first: bool,
}

impl Load {
    fn run(&self, source: Option<Arc<Source>>, request: Request, post: Post) -> Result<Evaluation> {
        let loader = Arc::new(match source {
            Some(source) => QueueLoader::on(source, request)?,
            None if request.read_options.follow => QueueLoader::following(request)?,
            None => QueueLoader::new(request)?,
        });
        let (number, source, shared) = (self.number, &loader.reader.source, loader.clone());
        post(Box::new(move |app| app.loading.loader = Some(shared)));
        let mut reported: Option<Instant> = None;
        loader.load(|read| {
            ensure!(self.shown.load(Relaxed) <= number, "a later load took over");
            let reading = State::Reading { rows: read.rows(), share: source.share_read() };
            let state = if read.is_waiting() { State::Waiting } else { reading };
            if state == State::Waiting || self.is_first && reported.is_none() {
                // A fault in a part may be none in the whole, and the whole reports its own.
                match read.snapshot().and_then(|loaded| loader.assemble(loaded)) {
                    Ok(mut evaluation) => {
                        if loader.request.read_options.follow {
                            loader.refuse_unread_verdict()?;
                            evaluation.analysis.warnings.extend(
                                loader
                                    .refuse_lacking_field()
                                    .err()
                                    .map(|error| WarningKind::File.says(error.to_string())),
                            );
                        }
                        post(Box::new(move |app| app.deliver(evaluation, number, state)));
                    }
                    Err(error) if state == State::Waiting => return Err(error),
                    Err(_) => {}
                }
                reported = Some(Instant::now());
            } else if self.is_first && reported.is_some_and(|last| last.elapsed() > PROGRESS_EVERY) {
                post(Box::new(move |app| app.loading.state = reading));
                reported = Some(Instant::now());
            }
            Ok(())
        })
    }
}

impl App {
    /// Reads the queue as `request` says, and then calls `then`. On a failure, what is on screen stays.
    pub fn load(&mut self, mut request: Request, then: impl FnOnce(&mut App) + Send + 'static) {
        if let Some(loader) = self.loading.loader.as_ref().filter(|_| request.read_options.follow) {
            // What was fixed when the stream was opened stays fixed.
            request.read_options.mapping = request.read_options.mapping.over(loader.reader.mapping.clone());
        }
        self.loading.started += 1;
        let (number, is_first) = (self.loading.started, self.loading.is_partial());
        let load = Load { number, shown: self.loading.shown.clone(), is_first };
        let source = self.loading.loader.as_ref().map(|loader| loader.reader.source.clone());
        let work = move |post: Post| {
            let result = load.run(source, request, post);
            post(Box::new(move |app| match result {
                _ if app.loading.shown.load(Relaxed) > number => {}
                Ok(evaluation) => {
                    app.deliver(evaluation, number, State::Done);
                    then(app);
                }
                Err(error) => app.load_failed(error, number),
            }));
        };
        self.jobs.push(Job { lane: Lane::Load, work: Box::new(work) });
    }

    fn load_failed(&mut self, error: Report, number: u64) {
        let was_on_screen = self.loading.shown.load(Relaxed) == number || self.loading.is_partial();
        let had_waited = self.loading.state == State::Waiting;
        if was_on_screen {
            self.loading.state = State::Failed;
        }
        if let Some(question) = MappingQuestion::of(&error) {
            self.open_mapping(Some((question, error)));
        } else if was_on_screen && !had_waited {
            (self.fatal, self.done) = (Some(error), true);
        } else {
            self.fail(&format!("{error:#}"));
        }
    }

    fn deliver(&mut self, mut evaluation: Evaluation, number: u64, state: State) {
        if self.loading.shown.fetch_max(number, Relaxed) > number {
            return;
        }
        let (old, new) = (&self.evaluation, &evaluation);
        let same_thresholds = old.cut == new.cut && old.queue.scale == new.queue.scale;
        let same_rows = match (&old.queue.record_ids, &new.queue.record_ids) {
            (RecordIds::Run(old), RecordIds::Run(new)) => old.end <= new.end,
            (RecordIds::Listed(old), RecordIds::Listed(new)) => new.starts_with(old),
            _ => false,
        };
        let (was_partial, same_roles) =
            (self.loading.is_partial(), old.queue.roles == new.queue.roles && same_thresholds);
        if !same_thresholds || was_partial {
            self.pinned = self.pinned.filter(|_| same_thresholds && self.setting_was_moved);
            self.pinned = self.pinned.or(new.request.policy.as_ref().and(new.request.bar).map(|_| new.setting));
        }
        if same_thresholds && (self.setting_was_moved || !was_partial) {
            evaluation.setting = self.setting();
        }
        evaluation.goals = self.evaluation.goals;
        self.evaluation = evaluation;
        if !same_rows {
            self.generation += 1;
            self.list.forget_rows();
            self.reviews.forget_rows();
            self.dialog.take_if(|dialog| dialog.is_about_rows());
        }
        if !same_roles || self.loading.deliveries == 0 {
            let sort = if self.preferences.blind { Sort::File } else { Sort::offered(&self.evaluation, false)[0] };
            (self.list.query, self.slices, self.drag) = (Query { sort, ..Default::default() }, Slices::default(), None);
        }
        (self.loading.state, self.loading.deliveries) = (state, self.loading.deliveries + 1);
        self.adopt_model();
        self.scores_changed();
        if state == State::Done {
            self.look_over_the_whole();
        }
        if !self.loading.is_partial() {
            self.attach_desk();
        }
    }

    /// After the items or their scores have changed.
    pub fn scores_changed(&mut self) {
        (self.slices.keys, self.trust) = (None, Trust::Unasked);
        self.outdate_list();
        self.show(self.view);
    }

    fn look_over_the_whole(&mut self) {
        let Analysis { queue, cut, mapping, request, .. } = &self.evaluation.analysis;
        let nothing_known = *cut == Cut::Nothing && !queue.roles.contains_key(&Role::Truth) && mapping.preset.is_none();
        let is_unclear = nothing_known && !queue.is_empty() && request.read_options.mapping.fields.is_empty();
        let queue = queue.clone();
        // It shares the writes' lane so that two passes over a large queue do not hold memory at once.
        self.start(Lane::Writes, move || queue.repeated_ids(), |app, warning| app.loading.repeated_ids = warning);
        if is_unclear && self.loading.started == 1 {
            self.open_mapping(None);
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        // The screen says those in places of their own.
        let shown = |warning: &&Warning| {
            warning.text != AS_OF_ARRIVAL && !matches!(warning.kind, WarningKind::NothingToCut | WarningKind::NoTruth)
        };
        let own = self.evaluation.warnings.iter().filter(shown).map(|warning| &warning.text);
        let all = self.what_if.file_error.iter().chain(own).chain(&self.loading.repeated_ids);
        all.map(|warning| self.without_folder(warning)).collect()
    }

    /// On screen, the file that is open needs no path.
    pub fn without_folder(&self, text: &str) -> String {
        match self.evaluation.request.inputs.as_slice() {
            [only] => text.replace(&only.name(), &self.evaluation.request.title()),
            _ => text.to_owned(),
        }
    }

    pub fn switch_present(&mut self) {
        if !self.model_gives_severity() {
            return self.fail("Only mail is scored against the present.");
        }
        let request = &self.evaluation.request;
        self.load(Request { measuring: !request.measuring, ..Request::clone(request) }, |_| {});
    }
}
