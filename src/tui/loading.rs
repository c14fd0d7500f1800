//! Reading the queue behind the screen: first rows at once, then the whole, and again when the way to read it changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Report, Result, ensure};

use super::app::App;
use super::jobs::{Job, Lane, Post};
use super::list::{Query, Sort};
use super::panels::{Slices, Trust};
use crate::policy::{Cut, Goals};
use crate::queue::{RecordIds, Role};
use crate::read::{Question, Source};
use crate::report::format::count;
use crate::score::message::AS_OF_ARRIVAL;
use crate::workspace::{Opened, Request, Workspace, is_about_a_lacking_role};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Loading {
    state: State,
    /// The last request that was opened, whether or not it could be read.
    pub opened: Option<Arc<Opened>>,
    started: u64,
    /// The number of the load that is on screen. Older ones stop when they see it.
    shown: Arc<AtomicU64>,
    /// Goes up with every workspace that a load delivers.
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
    fn run(&self, source: Option<Arc<Source>>, request: Request, post: Post) -> Result<Workspace> {
        let opened = Arc::new(match source {
            Some(source) => Opened::on(source, request)?,
            None if request.opening.follow => Opened::following(request)?,
            None => Opened::new(request)?,
        });
        let (number, source, shared) = (self.number, &opened.loader.source, opened.clone());
        post(Box::new(move |app| app.loading.opened = Some(shared)));
        let mut reported: Option<Instant> = None;
        opened.load(|read| {
            ensure!(self.shown.load(Relaxed) <= number, "a later load took over");
            let reading = State::Reading { rows: read.rows(), share: source.share_read() };
            let state = if read.is_waiting() { State::Waiting } else { reading };
            if state == State::Waiting || self.is_first && reported.is_none() {
                // A fault in a part may be none in the whole, and the whole reports its own.
                match read.snapshot().and_then(|loaded| opened.assemble(loaded)) {
                    Ok(mut workspace) => {
                        if opened.request.opening.follow {
                            opened.refuse_unread_verdict()?;
                            workspace
                                .warnings
                                .extend(opened.refuse_lacking_field().err().map(|error| error.to_string()));
                        }
                        post(Box::new(move |app| app.deliver(workspace, number, state)));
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
        if let Some(opened) = self.loading.opened.as_ref().filter(|_| request.opening.follow) {
            // What was fixed when the stream was opened stays fixed.
            request.opening.mapping = request.opening.mapping.over(opened.loader.mapping.clone());
        }
        self.loading.started += 1;
        let (number, is_first) = (self.loading.started, self.loading.is_partial());
        let load = Load { number, shown: self.loading.shown.clone(), is_first };
        let source = self.loading.opened.as_ref().map(|opened| opened.loader.source.clone());
        let work = move |post: Post| {
            let result = load.run(source, request, post);
            post(Box::new(move |app| match result {
                _ if app.loading.shown.load(Relaxed) > number => {}
                Ok(workspace) => {
                    app.deliver(workspace, number, State::Done);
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
        if let Some(question) = Question::of(&error) {
            self.open_mapping(Some((question, error)));
        } else if was_on_screen && !had_waited {
            (self.fatal, self.done) = (Some(error), true);
        } else {
            self.fail(&format!("{error:#}"));
        }
    }

    fn deliver(&mut self, mut workspace: Workspace, number: u64, state: State) {
        if self.loading.shown.fetch_max(number, Relaxed) > number {
            return;
        }
        let (old, new) = (&self.workspace, &workspace);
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
            workspace.setting = self.setting();
        }
        workspace.goals = Goals { voided: workspace.goals.voided, ..self.workspace.goals };
        self.workspace = workspace;
        if !same_rows {
            self.generation += 1;
            self.list.forget_rows();
            self.reviews.forget_rows();
            self.dialog.take_if(|dialog| dialog.is_about_rows());
        }
        if !same_roles || self.loading.deliveries == 0 {
            let sort = if self.preferences.blind { Sort::File } else { Sort::offered(&self.workspace, false)[0] };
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
        let Workspace { queue, cut, mapping, request, .. } = &self.workspace;
        let nothing_known = *cut == Cut::Nothing && !queue.roles.contains_key(&Role::Truth) && mapping.preset.is_none();
        let is_unclear = nothing_known && !queue.is_empty() && request.opening.mapping.fields.is_empty();
        let queue = queue.clone();
        // It shares the writes' lane so that two passes over a large queue do not hold memory at once.
        self.start(Lane::Writes, move || queue.repeated_ids(), |app, warning| app.loading.repeated_ids = warning);
        if is_unclear && self.loading.started == 1 {
            self.open_mapping(None);
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let own = self.what_if.file_error.iter().chain(&self.workspace.warnings);
        let all =
            own.chain(self.loading.repeated_ids.iter().filter(|warning| !self.workspace.warnings.contains(warning)));
        // The screen says those in places of their own.
        all.filter(|warning| *warning != AS_OF_ARRIVAL && !is_about_a_lacking_role(warning))
            .map(|warning| self.without_folder(warning))
            .collect()
    }

    /// On screen, the file that is open needs no path.
    pub fn without_folder(&self, text: &str) -> String {
        match self.workspace.request.inputs.as_slice() {
            [only] => text.replace(&only.name(), &self.workspace.request.title()),
            _ => text.to_owned(),
        }
    }

    pub fn switch_present(&mut self) {
        if !self.model_gives_severity() {
            return self.fail("Only mail is scored against the present.");
        }
        let request = &self.workspace.request;
        self.load(Request { measuring: !request.measuring, ..Request::clone(request) }, |_| {});
    }
}
