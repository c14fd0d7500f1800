//! What a desk does that needs the report's wording: applying a policy, and exporting to a file.

use std::path::Path;

use color_eyre::eyre::Result;
use foldhash::HashMap;
use serde_json::{Value, json};

use super::{Format, Put, trail, write};
use crate::queue::Record;
use crate::report::json;
use crate::workspace::reviews::{Applied, Applier, Desk};
use crate::workspace::{Workspace, replace_file};

impl Desk {
    /// The share of closures that is marked for a person to check, unless another is asked for.
    pub const SAMPLE: f64 = 0.05;

    /// `cutline apply` for the workspace's setting. Escalated items stay on screen, so none is printed.
    pub fn apply(&mut self, workspace: &Workspace, share: f64) -> Result<Applied> {
        let mut applier = Applier::open(&workspace.request, share, trail::NARRATOR)?;
        applier.apply_whole(workspace, &mut |_| Ok(()))?;
        Ok(applier.applied)
    }

    /// The closures that a typed search finds. Each export returns how many records it wrote.
    pub fn export_closures(&mut self, typed: &str, path: &Path) -> Result<u64> {
        let search = self.search(typed)?;
        export(path, &trail::CLOSURE_COLUMNS, |put| {
            let Some((store, book)) = self.read_store()? else { return Ok(()) };
            store.each_closure(&search, book, |closure| put(trail::closure_as(&closure, Format::of(path))))
        })
    }

    pub fn export_reviews(&mut self, path: &Path) -> Result<u64> {
        export(path, &trail::REVIEW_COLUMNS, |put| {
            let Some((store, _)) = self.read_store()? else { return Ok(()) };
            store.each_review(|decision, subject| put(trail::decision(decision, &subject)))
        })
    }

    /// Each item's own fields, with its outcome and review under `cutline`.
    pub fn export_rows(&mut self, workspace: &Workspace, rows: &[usize], path: &Path) -> Result<u64> {
        let reviews: HashMap<usize, _> = self.reviewed()?.into_iter().map(|each| (each.row, each.review)).collect();
        let (queue, decider) = (&workspace.queue, workspace.decider());
        let line = |row: usize, record: Record| {
            let rule = decider.rule(row, workspace.setting);
            let outcome = json!({
                "id": queue.id_of(&record),
                "score": queue.score_of(row).map(json::number),
                "decision": rule.decision(),
                "rule": rule.name(),
                "truth": queue.truth[row],
                "review": reviews.get(&row).and_then(Option::as_ref).map(trail::review),
            });
            let mut line = Value::Object(record.fields);
            line["cutline"] = outcome;
            line
        };
        export(path, &[], |put| {
            queue.convert_records(rows.iter().copied(), line, |lines| lines.into_iter().try_for_each(&mut *put))
        })
    }
}

/// CSV when the name ends in .csv, else JSON Lines.
fn export(path: &Path, columns: &[&str], produce: impl FnOnce(Put) -> Result<()>) -> Result<u64> {
    replace_file(path, |file| write(file, Format::of(path), columns, produce))
}
