//! Notices when the model file or the store is changed by someone else.

use std::path::PathBuf;
use std::time::Duration;

use super::app::App;
use super::jobs::{Job, Lane, Post};
use crate::dataset::{Request, load_model};

const WATCH_EVERY: Duration = Duration::from_millis(300);

impl App {
    /// It posts nothing while they stay the same, so an idle screen is never drawn.
    pub fn watch_files(&mut self, request: &Request) {
        let (model, log) =
            (request.model_path.clone(), request.store_path().map(|store| format!("{}-wal", store.display()).into()));
        let stamp =
            |path: &Option<PathBuf>| path.as_ref()?.metadata().ok().map(|file| (file.modified().ok(), file.len()));
        let mut seen = [stamp(&model), stamp(&log)];
        let work = move |post: Post| {
            loop {
                std::thread::sleep(WATCH_EVERY);
                let now = [stamp(&model), stamp(&log)];
                if let Some(path) = model.as_ref().filter(|_| now[0] != seen[0]) {
                    let card = load_model(&path.to_string_lossy());
                    post(Box::new(|app| app.model_file_changed(card)));
                }
                if now[1] != seen[1] && now[1].is_some() {
                    post(Box::new(App::catch_up));
                }
                seen = now;
            }
        };
        self.jobs.push(Job { lane: Lane::Watch, work: Box::new(work) });
    }
}
