//! Prints a store's records: all of them for programs, the latest for people.

use std::collections::VecDeque;
use std::io;

use cutline_app::report::records::{self, ClosureList, Format, Put, trail};
use cutline_app::report::text::{paragraph, table};
use cutline_core::queue::Record;
use cutline_engine::explain::format::{capitalised, count, counted, inert, shortened, value};
use cutline_engine::explain::live;
use cutline_engine::store::{Closure, ReviewIndex, Search, SearchState, Store};
use eyre::Result;
use serde_json::{Value, json};

use crate::cli::console;

/// Records in a table for people.
const SHOWN: usize = 100;
const CELL_CHARACTERS: usize = 48;

/// A closure, and why a push skipped it if one did.
type Listed<'a> = (&'a Closure, Option<&'a String>);

/// A search of a store, and the form in which its results are printed.
pub struct Listing<'a> {
    pub store: &'a Store,
    pub reviews: &'a ReviewIndex,
    pub search: &'a Search,
    /// `None` is text for people.
    pub format: Option<Format>,
}

pub fn print(format: Format, columns: &[&str], produce: impl FnOnce(Put) -> Result<()>) -> Result<u64> {
    records::write(io::stdout().lock(), format, columns, produce)
}

/// Each listing returns how many records it found.
impl Listing<'_> {
    pub fn closures(&self) -> Result<u64> {
        let Listing { store, reviews, search, .. } = self;
        if let Some(format) = self.format {
            let list = ClosureList { search, format };
            return print(format, list.columns(), |put| list.each(store, reviews, put));
        }
        let skipped = store.skipped_closures()?;
        let (closures, total) = store.newest_closures(search, reviews, SHOWN)?;
        let closures = closures.iter().rev().map(|closure| (closure, skipped.get(&closure.number)));
        let text = if search.ids.is_empty() {
            let header: &[&str] = match search.state {
                // Whoever checks a closure must not be led by the triager's answer.
                Some(SearchState::Unchecked) => &["closed_at", "id", "severity", "state", "title"],
                _ => &["closed_at", "id", "severity", "confidence", "score", "state", "title", "reason"],
            };
            tabulate(header, &closures.map(in_brief).collect::<Vec<_>>())
        } else {
            closures.map(in_full).collect()
        };
        console::print_before_answer(&(text + &footer(total, "closure")))?;
        Ok(total)
    }

    pub fn reviews(&self) -> Result<u64> {
        self.list(&trail::REVIEW_COLUMNS, "record", |put| {
            self.store.each_review(|decision, subject| {
                let is_found = self.search.names(&subject) && self.search.covers(decision.stamp.at);
                if is_found { put(trail::decision(decision, &subject)) } else { Ok(()) }
            })
        })
    }

    pub fn exclusions(&self) -> Result<u64> {
        let ids = &self.search.ids;
        let mut found = self.store.exclusions()?;
        found.retain(|(id, _, at)| self.search.covers(*at) && (ids.is_empty() || ids.contains(id)));
        self.list(&["id", "why", "at"], "exclusion", |put| {
            for (id, why, at) in &found {
                put(json!({"id": id, "why": why, "at": trail::moment(*at)}))?;
            }
            Ok(())
        })
    }

    /// Prints every record for a program, or the latest records for people.
    fn list(&self, columns: &[&str], noun: &str, produce: impl FnOnce(Put) -> Result<()>) -> Result<u64> {
        if let Some(format) = self.format {
            return print(format, columns, produce);
        }
        let mut latest = VecDeque::new();
        let mut total = 0;
        produce(&mut |record| {
            total += 1;
            latest.drain(..latest.len().saturating_sub(SHOWN - 1));
            latest.push_back(record);
            Ok(())
        })?;
        console::print_before_answer(&(tabulate(columns, latest.make_contiguous()) + &footer(total, noun)))?;
        Ok(total)
    }
}

/// A closure's record, with its state and score as people read them.
fn in_brief((closure, skipped): Listed) -> Value {
    let mut line = trail::closure(closure);
    line["state"] = state(closure, skipped.is_some()).into();
    line["score"] = closure.entry.score.map(value).into();
    line
}

/// A table that leaves out the columns that are blank throughout.
fn tabulate(columns: &[&str], records: &[Value]) -> String {
    if records.is_empty() {
        return String::new();
    }
    let mut columns = columns.to_vec();
    columns.retain(|column| records.iter().any(|record| !cell(record, column).is_empty()));
    let mut rows: Vec<Vec<String>> = vec![columns.iter().map(|column| column.replace('_', " ")).collect()];
    for record in records {
        rows.push(columns.iter().map(|column| cell(record, column)).collect());
    }
    table(&"<".repeat(columns.len()), &rows) + "\n"
}

/// An id is never shortened, since the user may have to type it. Nor is the reason for an exclusion.
fn cell(record: &Value, column: &str) -> String {
    let is_kept_whole = column.ends_with("id") || column == "why";
    shortened(&Record::show(&record[column]), if is_kept_whole { usize::MAX } else { CELL_CHARACTERS })
}

fn footer(total: u64, noun: &str) -> String {
    if total <= SHOWN as u64 {
        return format!("{}\n", counted(total, noun));
    }
    format!("The latest {} of {}; --json and --csv list them all.\n", count(SHOWN as u64), counted(total, noun))
}

fn state(closure: &Closure, is_skipped: bool) -> String {
    let review = closure.review.as_ref();
    let judgement = review.and_then(|review| review.judgement).map(|judgement| judgement.name());
    let sampled = closure.sampled.then_some(if judgement.is_some() { "sampled" } else { "to check" });
    let reopened = review.filter(|review| review.reopened).map(|_| "reopened");
    [is_skipped.then_some("not pushed"), sampled, judgement, reopened]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
}

/// All that the store knows of how an item came to be closed.
fn in_full((closure, skipped): Listed) -> String {
    let entry = &closure.entry;
    let run = &closure.run;
    let heading = format!("{}  {}", entry.subject.id, entry.subject.title.as_deref().unwrap_or_default());
    let review = closure.review.as_ref().map(|review| {
        let note = review.note().map(|note| format!(": {note}")).unwrap_or_default();
        format!("{} at {}{note}", review.stamp.who, trail::moment(review.stamp.at))
    });
    let facts = [
        ("Closed", Some(format!("{} by {}, from {}", trail::moment(closure.at), run.stamp.who, entry.place()))),
        ("Rule", Some(format!("{}. {}", entry.rule(), entry.why()))),
        ("Policy", Some(run.policy.in_words.clone())),
        ("Sign-off", run.sign_off.as_ref().map(|sign_off| capitalised(&live::sign_off(sign_off)))),
        ("Reason", entry.reason().map(String::from)),
        ("Confidence", entry.confidence.map(|confidence| confidence.to_string())),
        ("Score", entry.score.map(value)),
        ("Flags", serde_json::from_str::<Vec<String>>(entry.flags()).ok().map(|flags| flags.join(", "))),
        ("State", Some(state(closure, skipped.is_some()))),
        ("Push", skipped.map(|why| format!("Skipped: {why}."))),
        ("Review", review),
    ];
    let facts =
        facts.into_iter().filter_map(|(name, text)| Some(paragraph(name, &text.filter(|text| !text.is_empty())?)));
    let mut steps: Vec<Value> = serde_json::from_str(entry.breakdown()).unwrap_or_default();
    for step in &mut steps {
        step["points"] = step["points"].as_f64().map(value).into();
    }
    let record = entry.record();
    let fields: Vec<Vec<String>> =
        record.leaves().into_iter().map(|(name, own)| vec![name.into(), Record::show(own)]).collect();
    format!(
        "{}\n\n{}\n{}{}\n",
        inert(heading.trim_end()),
        facts.collect::<String>(),
        tabulate(&["name", "value", "weight", "points", "note"], &steps),
        table("<<", &fields)
    )
}
