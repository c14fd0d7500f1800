//! Closures, reviews and items, written to a file.

use std::io::Write;

use cutline_core::policy::Rule;
use cutline_core::queue::{Queue, Record, is_hidden};
use cutline_engine::dataset::{Evaluation, Output};
use cutline_engine::store::{Review, Subject};
use eyre::Result;
use foldhash::HashMap;
use serde_json::{Value, json};

use super::{ClosureList, Format, Put, ris, trail, write};
use crate::report::json;
use crate::state::ReviewLog;

/// The closures that a typed search finds. Each export returns how many records it wrote.
pub fn closures(log: &mut ReviewLog, typed: &str, output: &Output) -> Result<u64> {
    let search = log.search(typed)?;
    let list = ClosureList { search: &search, format: Format::of(output.path()) };
    export(output, list.columns(), |put| {
        let Some((store, book)) = log.read_store()? else { return Ok(()) };
        list.each(store, book, put)
    })
}

pub fn reviews(log: &mut ReviewLog, output: &Output) -> Result<u64> {
    export(output, &trail::REVIEW_COLUMNS, |put| {
        let Some((store, _)) = log.read_store()? else { return Ok(()) };
        store.each_review(|decision, subject| put(trail::decision(decision, &subject)))
    })
}

/// Each item's own fields, with its outcome and review under `cutline`; or RIS, when the name ends in .ris.
pub fn rows(log: &mut ReviewLog, evaluation: &Evaluation, rows: &[usize], output: &Output) -> Result<u64> {
    if output.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ris")) {
        return papers(evaluation, rows, output);
    }
    let reviews: HashMap<usize, _> = log.reviewed()?.into_iter().map(|each| (each.row, each.review)).collect();
    let queue = &evaluation.queue;
    let decider = evaluation.decider();
    // Without a record to learn the columns from, a table would have no header.
    let mut columns = Vec::new();
    if rows.is_empty() {
        columns = queue.source.fields();
        columns.extend(["id", "score", "decision", "rule", "truth", "key"].map(|name| format!("cutline.{name}")));
    }
    let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
    export(output, &columns, |put| {
        queue.convert_records(
            rows.iter().copied(),
            |row, record| {
                let review = reviews.get(&row).and_then(Option::as_ref);
                with_outcome(queue, row, record, decider.rule(row, evaluation.setting), review)
            },
            |lines| lines.into_iter().try_for_each(&mut *put),
        )
    })
}

fn papers(evaluation: &Evaluation, rows: &[usize], output: &Output) -> Result<u64> {
    output.write_with(|file| {
        evaluation.queue.convert_records(
            rows.iter().copied(),
            |row, record| ris::paper(evaluation, row, record),
            |papers| Ok(file.write_all(papers.concat().as_bytes())?),
        )
    })?;
    Ok(rows.len() as u64)
}

fn with_outcome(queue: &Queue, row: usize, record: &Record, rule: Rule, review: Option<&Review>) -> Value {
    let outcome = json!({
        "id": queue.id_of(record),
        "score": queue.score_of(row).map(json::number),
        "decision": rule.decision(),
        "rule": rule.name(),
        "truth": queue.truth[row],
        "review": review.map(trail::review),
        "key": Subject::of(queue, row, record).sheet_key().to_string(),
    });
    trail::annotated(Value::Object(record.fields.clone()), outcome)
}

/// A plan's items under their ids, without the fields that would sway whoever labels them.
pub fn to_label(evaluation: &Evaluation, plan: i64, rows: &[usize], put: Put) -> Result<()> {
    let queue = &evaluation.queue;
    let hidden = evaluation.telling_fields().all();
    queue.convert_records(
        rows.iter().copied(),
        |row, record| blinded(queue, row, record, plan, &hidden),
        |lines| lines.into_iter().try_for_each(&mut *put),
    )
}

/// An item without its `hidden` fields, and with the key by which its label finds it again.
fn blinded(queue: &Queue, row: usize, record: &Record, plan: i64, hidden: &[String]) -> Value {
    let shown = record.leaves().into_iter().filter(|(name, _)| !is_hidden(name, hidden));
    let mut line: Value = shown.map(|(name, value)| (name, value.clone())).collect();
    let key = Subject::of(queue, row, record).sheet_key().to_string();
    let said = json!({"plan": plan, "place": record.place.to_string(), "key": key});
    line["id"] = queue.id_of(record).into();
    trail::annotated(line, said)
}

/// CSV when the name ends in .csv, else JSON Lines.
fn export(output: &Output, columns: &[&str], produce: impl FnOnce(Put) -> Result<()>) -> Result<u64> {
    output.write_with(|file| write(file, Format::of(output.path()), columns, produce))
}

#[cfg(test)]
mod tests {
    use cutline_engine::dataset::{OutputKind, QueueLoader, Request};
    use cutline_read::Input;

    use super::*;

    #[test]
    fn an_export_holds_the_review() {
        let folder = tempfile::tempdir().unwrap();
        let queue = folder.path().join("q.csv");
        let path = folder.path().join("rows.csv");
        std::fs::write(&queue, "id,title,score\na,one,1\nb,two,2\n").unwrap();
        let request = Request { inputs: vec![Input::Path(queue)], ..Request::default() };
        let evaluation = QueueLoader::new(request).unwrap().load(|_| Ok(())).unwrap();
        let mut log = ReviewLog::open(&evaluation).unwrap();
        log.note(&[1], "=2+2").unwrap();
        let output = Output::guard(&path, OutputKind::Items, &evaluation.request).unwrap();
        assert_eq!(rows(&mut log, &evaluation, &[1, 0], &output).unwrap(), 2);
        assert!(Output::guard(&path, OutputKind::Items, &evaluation.request).is_ok());
        assert!(Output::guard(&path, OutputKind::Closures, &evaluation.request).is_err());
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(
            text.lines().nth(1).is_some_and(|line| line.starts_with("b,two,") && line.contains(",'=2+2,")),
            "{text}"
        );
    }
}
