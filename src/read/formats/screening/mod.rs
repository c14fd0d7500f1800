//! Reads a run folder of research-scan as one row for each paper.
//!
//! The papers come from the list of candidates. The run's other files add grades to the papers, matched by `cid`.

mod plan;

use std::path::Path;
use std::sync::Arc;

use cutline_core::queue::{Cell, Record, WarningKind};
use cutline_core::sorting::Ordered;
use eyre::{Result, WrapErr, bail, eyre};
use foldhash::HashMap;
use serde_json::{Map, Value};

use super::block::Feed;
use super::context::ReadContext;
use super::text::transcode::{self, Emitter};

type Fields = Map<String, Value>;

const CANDIDATES: &str = "candidates.json";
const SCREEN: &str = "screen.json";
const RANKED: &str = "ranked.json";
const QUERIES: &str = "queries.json";

pub(crate) fn recognise(path: &Path) -> bool {
    [CANDIDATES, SCREEN].iter().any(|name| path.join(name).is_file())
}

pub(crate) fn open(folder: &Path, context: &Arc<ReadContext>) -> Result<Box<dyn Feed>> {
    let mut run = Run { folder, papers: Vec::new(), places: HashMap::default(), notes: Vec::new() };
    run.read_candidates()?;
    run.add(SCREEN, "scores", "score")?;
    run.add(RANKED, "ranked", "overall")?;
    run.add_batches()?;
    let plan = read_json(&folder.join(QUERIES))?;
    run.check_plan(plan.as_ref());
    for note in &run.notes {
        context.warn(WarningKind::ScreeningRun, folder.join(note).display().to_string());
    }
    let papers = run.papers;
    let plan = plan.as_ref().map(plan::for_rows).unwrap_or_default();
    let name = folder.display().to_string().into();
    Ok(transcode::feed(name, "screening run", context, move |emitter| emit_papers(papers, &plan, emitter)))
}

fn emit_papers(papers: Vec<Fields>, plan: &Fields, emitter: &mut Emitter) -> Result<()> {
    for mut paper in papers {
        // These keys give the row the shape of a screened paper, even before anyone has screened the paper.
        for key in ["score", "reason", "criteria_hit"] {
            paper.entry(key).or_insert(Value::Null);
        }
        paper.extend(plan.clone());
        emitter.emit(&Value::Object(paper).to_string())?;
    }
    Ok(())
}

/// `None` when there is no such file.
fn read_json(path: &Path) -> Result<Option<Value>> {
    let name = path.display();
    if !path.exists() {
        return Ok(None);
    }
    let text = std::fs::read_to_string(path).wrap_err_with(|| format!("cannot read {name}"))?;
    serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .map(Some)
        .map_err(|error| eyre!("{name} is not valid JSON: {error}"))
}

/// The objects of a file that is a list, or that has a list under `key`. `None` when there is no such file.
fn read_list(path: &Path, key: &str) -> Result<Option<Vec<Fields>>> {
    let Some(mut file) = read_json(path)? else { return Ok(None) };
    let list = file.get_mut(key).map(Value::take).unwrap_or(file);
    let list = serde_json::from_value(list);
    list.map(Some).map_err(|_| eyre!("{} must be a list of objects, or have one under \"{key}\"", path.display()))
}

fn cid(entry: &Fields) -> String {
    entry.get("cid").map(Record::show).unwrap_or_default()
}

/// An entry's `grade` as a number. An unreadable grade is the highest, and a missing grade the lowest.
fn height(entry: &Fields, grade: &str) -> Option<f64> {
    let text = Record::show(entry.get(grade)?);
    Some(Cell::Text(&text).number().value().unwrap_or(f64::INFINITY))
}

/// The papers of a run, while its files are being read.
struct Run<'a> {
    folder: &'a Path,
    papers: Vec<Fields>,
    /// Each cid's place among the papers.
    places: HashMap<String, usize>,
    /// Warnings, each of which starts with the name of its file.
    notes: Vec<String>,
}

impl Run<'_> {
    fn read_candidates(&mut self) -> Result<()> {
        let listed = read_list(&self.folder.join(CANDIDATES), "candidates")?;
        let Some(candidates) = listed else {
            bail!("{} has {SCREEN} but no {CANDIDATES}, which holds the papers", self.folder.display());
        };
        for candidate in candidates {
            let cid = cid(&candidate);
            let next = self.papers.len();
            let place = if cid.is_empty() { next } else { *self.places.entry(cid).or_insert(next) };
            if place == next {
                self.papers.push(candidate);
            } else {
                merge(&mut self.papers[place], candidate);
            }
        }
        Ok(())
    }

    /// Adds a file's entries to their papers. Of two entries for one paper, the entry with the higher `grade` counts,
    /// so that a disagreement closes nothing.
    fn add(&mut self, file: &str, key: &str, grade: &str) -> Result<()> {
        let mut strays = Vec::new();
        let mut repeats = Vec::new();
        let mut chosen: HashMap<usize, Fields> = HashMap::default();
        for entry in read_list(&self.folder.join(file), key)?.unwrap_or_default() {
            let Some(&place) = self.places.get(&cid(&entry)) else {
                strays.push(cid(&entry));
                continue;
            };
            let earlier = chosen.get(&place);
            if let Some(earlier) = earlier {
                repeats.push(cid(earlier));
            }
            if earlier.is_none_or(|earlier| height(&entry, grade) > height(earlier, grade)) {
                chosen.insert(place, entry);
            }
        }
        for (place, entry) in chosen {
            self.papers[place].extend(entry);
        }
        self.note_entries(file, &strays, "name no candidate and are left out");
        self.note_entries(file, &repeats, "repeat a cid, and the higher counts");
        Ok(())
    }

    fn note_entries(&mut self, file: &str, cids: &[String], what: &str) {
        if let Some(first) = cids.first() {
            self.notes.push(format!("{file}: some entries {what} ({}, the first '{first}').", cids.len()));
        }
    }

    fn check_plan(&mut self, plan: Option<&Value>) {
        let Some(plan) = plan else {
            self.notes.push(format!("{QUERIES} is missing, so criteria have no names and no phrase excludes a paper."));
            return;
        };
        for fault in plan::faults(plan) {
            self.notes.push(format!("{QUERIES}: {fault}."));
        }
    }

    /// Gives each paper the first batch that it was screened in.
    fn add_batches(&mut self) -> Result<()> {
        let files = std::fs::read_dir(self.folder.join("screen-batches")).into_iter().flatten().flatten();
        let files = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|end| end == "json"));
        let mut batches: Vec<_> =
            files.filter_map(|path| Some((path.file_stem()?.display().to_string(), path))).collect();
        // The rounds ran in this order: 01, x01, r01, xr01.
        batches.order_by_key(|(name, _)| (name.contains('r'), name.clone()));
        for (name, path) in batches {
            for item in read_list(&path, "items")?.unwrap_or_default() {
                if let Some(&place) = self.places.get(&cid(&item)) {
                    self.papers[place].entry("batch").or_insert(name.as_str().into());
                }
            }
        }
        Ok(())
    }
}

/// A paper that is listed again keeps every origin, any field that it lacked, and any retraction.
fn merge(paper: &mut Fields, again: Fields) {
    for (key, value) in again {
        match (paper.entry(&key).or_insert(Value::Null), value) {
            (Value::Array(origins), Value::Array(mut more)) if key == "origins" => {
                more.retain(|origin| !origins.contains(origin));
                origins.extend(more);
            }
            (known, value) if known.is_null() || key == "is_retracted" && value == true => *known = value,
            _ => {}
        }
    }
}
