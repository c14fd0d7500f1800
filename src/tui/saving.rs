//! The files that the dashboard writes: policies, reports, models and exports. It never replaces one unasked.

use std::path::{Path, PathBuf};

use color_eyre::eyre::{OptionExt, Result};
use jiff::Timestamp;

use super::action::{Question, View};
use super::app::App;
use super::dialogs::Pending;
use super::jobs::Lane;
use super::panels::AuditList;
use crate::dataset::{Evaluation, PolicyFile, write_atomically};
use crate::explain::format::counted;
use crate::explain::sentences;
use crate::report::html;
use crate::report::records::export;
use crate::state::ReviewLog;

impl App {
    pub fn usual_file_name(&self, question: Question) -> String {
        let request = &self.evaluation.request;
        match question {
            Question::SavePolicy => {
                request.policy.as_ref().map_or("policy.toml".to_owned(), |path| path.display().to_string())
            }
            Question::SaveReport => "report.html".to_owned(),
            Question::SaveModel => {
                format!("{}-tuned.toml", self.what_if.card.as_ref().map_or("model", |card| &card.name))
            }
            Question::SaveMapping => "mapping.toml".to_owned(),
            _ if self.view != View::Audit => "items.csv".to_owned(),
            _ if self.audit.list == AuditList::Reviews => "reviews.csv".to_owned(),
            _ => "closures.csv".to_owned(),
        }
    }

    /// Looks at what is at `typed`, and then saves or asks.
    pub fn offer_to_save(&mut self, question: Question, typed: &str) {
        let (typed, request) = (typed.to_owned(), self.evaluation.request.clone());
        let look = move || {
            let path = typed
                .strip_prefix("~/")
                .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
                .unwrap_or(typed.into());
            let renewed = match question {
                Question::SavePolicy | Question::SaveMapping => &request.policy,
                Question::SaveModel => &request.model_path,
                _ => &None,
            };
            request.check_output(&path, renewed.as_deref())?;
            let exists = path.exists();
            Ok((path, exists))
        };
        self.start(Lane::Writes, look, move |app, (path, exists)| match exists {
            true => {
                app.confirm("Replace", format!("{} exists. Replace it?", path.display()), Pending::Save(question, path))
            }
            false => app.save(question, path),
        });
    }

    pub fn save(&mut self, question: Question, path: PathBuf) {
        let (evaluation, card, name) = (self.evaluation.clone(), self.what_if.card.clone(), path.display().to_string());
        if question == Question::Export {
            return self.export(path);
        }
        let write = move || match question {
            Question::SavePolicy => save_policy(&evaluation, &path),
            Question::SaveReport => html::save(&evaluation, &[], &path).map(|()| format!("Wrote {name}.")),
            Question::SaveModel => write_atomically(&path, card.ok_or_eyre("there is no model")?.text.as_bytes())
                .map(|()| format!("Saved. Use it with --model {name}")),
            _ => PolicyFile::of_mapping(evaluation.analysis.mapping)
                .save(&path)
                .map(|()| format!("The mapping is saved. Open such files with --policy {name}")),
        };
        self.start(Lane::Writes, write, move |app, message| {
            app.tell(&message);
            app.farewell = app.farewell.take().or((question == Question::SaveMapping).then_some(message));
        });
    }

    fn export(&mut self, path: PathBuf) {
        let name = path.display().to_string();
        let (evaluation, rows, search) =
            (self.evaluation.clone(), self.list.listing.matching.clone(), self.audit.typed_search());
        let list = (self.view == View::Audit).then_some(self.audit.list);
        let write = move |review_log: &mut ReviewLog| match list {
            None => {
                export::rows(review_log, &evaluation, &rows.iter().map(|&row| row as usize).collect::<Vec<_>>(), &path)
            }
            Some(AuditList::Reviews) => export::reviews(review_log, &path),
            Some(_) => export::closures(review_log, &search, &path),
        };
        self.at_desk(write, move |app, records| app.tell(&format!("Wrote {} to {name}.", counted(records, "record"))));
    }
}

fn save_policy(evaluation: &Evaluation, path: &Path) -> Result<String> {
    PolicyFile::signed(evaluation, path, evaluation.request.now.unwrap_or_else(Timestamp::now)).save(path)?;
    let certificate = evaluation.figures().certificate;
    let standing = if certificate.certified() { "certified" } else { "NOT certified" };
    Ok(format!("Saved {}, {standing}: {}.", path.display(), sentences::certificate(&certificate)))
}
