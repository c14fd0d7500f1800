//! The files that the dashboard writes: policies, reports, models and exports. It never replaces one unasked.

use std::path::{Path, PathBuf};

use color_eyre::eyre::{OptionExt, Result};
use jiff::Timestamp;

use super::action::{Question, View};
use super::app::App;
use super::dialogs::Pending;
use super::jobs::Lane;
use super::panels::AuditList;
use crate::report::format::counted;
use crate::report::{html, sentences};
use crate::workspace::reviews::Desk;
use crate::workspace::{PolicyFile, Workspace, write_atomically};

impl App {
    pub fn usual_file_name(&self, question: Question) -> String {
        let request = &self.workspace.request;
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
        let (typed, request) = (typed.to_owned(), self.workspace.request.clone());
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
        let (workspace, card, name) = (self.workspace.clone(), self.what_if.card.clone(), path.display().to_string());
        if question == Question::Export {
            return self.export(path);
        }
        let write = move || match question {
            Question::SavePolicy => save_policy(&workspace, &path),
            Question::SaveReport => html::save(&workspace, &[], &path).map(|()| format!("Wrote {name}.")),
            Question::SaveModel => write_atomically(&path, card.ok_or_eyre("there is no model")?.text.as_bytes())
                .map(|()| format!("Saved. Use it with --model {name}")),
            _ => PolicyFile::of_mapping(workspace.mapping)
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
        let (workspace, rows, search) =
            (self.workspace.clone(), self.list.listing.matching.clone(), self.audit.typed_search());
        let list = (self.view == View::Audit).then_some(self.audit.list);
        let write = move |desk: &mut Desk| match list {
            None => desk.export_rows(&workspace, &rows.iter().map(|&row| row as usize).collect::<Vec<_>>(), &path),
            Some(AuditList::Reviews) => desk.export_reviews(&path),
            Some(_) => desk.export_closures(&search, &path),
        };
        self.at_desk(write, move |app, records| app.tell(&format!("Wrote {} to {name}.", counted(records, "record"))));
    }
}

fn save_policy(workspace: &Workspace, path: &Path) -> Result<String> {
    PolicyFile::signed(workspace, path, workspace.request.now.unwrap_or_else(Timestamp::now)).save(path)?;
    let certificate = workspace.figures().certificate;
    let standing = if certificate.certified() { "certified" } else { "NOT certified" };
    Ok(format!("Saved {}, {standing}: {}.", path.display(), sentences::certificate(&certificate)))
}
