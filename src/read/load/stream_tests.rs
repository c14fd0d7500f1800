//! A stream and a file of the same bytes agree on what may close, however the bytes are cut into chunks.

use std::io::{self, Read, Write};

use cutline_core::mapping::Mapping;
use cutline_core::queue::testing::seeded;
use cutline_core::queue::{Marks, Queue};
use eyre::Result;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Loader, StreamEvent};
use crate::tests::guessing_loader;
use crate::{Input, ReadOptions, Source};

/// Mostly the first value of each, and now and then one that says something about its whole column.
const SEVERITIES: &[&str] = &["low", "high", "3", ""];
const CONFIDENCES: &[&str] = &["0.95", "1", "95", "95%", "0,95", "1.000", "n/a"];
const SCORES: &[&str] = &["7", "1.500", "1,500", "2,5", "2.5", "40%"];
const TIMES: &[&str] = &["2026-03-01", "01/02/2026", "13/02/2026", "02/13/2026"];
const TITLES: &[&str] = &["plain", "\"two\nlines\"", "\"never closed", "too;many", "12\" disk"];

/// All that a decision may rest on. `None` for an item that is flagged as a whole.
type Evidence = Option<String>;

fn evidence(queue: &Queue) -> Vec<Evidence> {
    (0..queue.len()).map(|row| evidence_of(queue, row)).collect()
}

fn evidence_of(queue: &Queue, row: usize) -> Evidence {
    let values = (queue.level(row), queue.confidence_of(row), queue.score_of(row), queue.time_of(row));
    (!queue.marks[row].has(Marks::BROKEN)).then(|| format!("{values:?} {:?}", queue.marks[row]))
}

/// Gives no more than one chunk to each read.
struct Chunks(io::Cursor<Vec<u8>>, std::iter::Cycle<std::vec::IntoIter<usize>>);

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.next().unwrap().min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

fn loader(source: Source, scale: Option<u8>) -> Loader {
    Loader { mapping: Mapping { scale, ..Mapping::default() }, ..guessing_loader(source) }
}

fn as_file(text: &str) -> Result<Vec<Evidence>> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(text.as_bytes())?;
    let source = Source::open(&[Input::Path(file.path().to_owned())], ReadOptions::default())?;
    Ok(evidence(&loader(source, None).load(|_| Ok(()))?.queue))
}

/// What was handed on, and whether the stream ended well.
fn as_stream(text: &str, sizes: &[usize], follow: bool, kept: Option<usize>) -> (Vec<Evidence>, bool) {
    let chunks = Chunks(io::Cursor::new(text.into()), Vec::from(sizes).into_iter().cycle());
    let pace = if follow { crate::Pace::Followed } else { crate::Pace::Eager };
    let source = Source::open_with(pace, &[Input::Stdin], ReadOptions::default(), Box::new(chunks)).unwrap();
    let mut all = Vec::new();
    let ending = loader(source, follow.then_some(1)).stream(kept, |event| {
        if let StreamEvent::Items(loaded) = event {
            all.extend(evidence(&loaded.queue));
        }
        Ok(())
    });
    (all, ending.is_ok())
}

fn value(values: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    prop_oneof![7 => Just(values[0]), 2 => select(values)]
}

fn rows() -> impl Strategy<Value = Vec<[&'static str; 6]>> {
    prop::collection::vec([SEVERITIES, CONFIDENCES, SCORES, TIMES, TITLES, SEVERITIES].map(value), 1..7)
}

/// The header, and each row. The last field may be a second severity.
fn lines(rows: &[[&str; 6]], json: bool, last: &str) -> Vec<String> {
    let names = ["severity", "confidence", "score", "time", "title", last];
    let mut lines = vec![if json { String::new() } else { names.join(";") + "\n" }];
    for row in rows {
        let line = if json { json_object(&names, row) } else { row.join(";") };
        lines.push(line + "\n");
    }
    lines
}

fn json_object(names: &[&str], row: &[&str]) -> String {
    let fields = names.iter().zip(row).map(|(name, value)| (name.to_string(), (*value).into()));
    serde_json::to_string(&serde_json::Map::from_iter(fields)).unwrap()
}

fn is_flagged(item: &str) -> bool {
    item.contains(", None, Some")
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_stream_gives_the_evidence_of_the_file(
        rows in rows(),
        json: bool,
        kept in prop::option::of(0..3_usize),
        last in select(&["note", "note", "Severity"][..]),
        sizes in prop::collection::vec(1..90_usize, 1..6),
    ) {
        let lines = lines(&rows, json, last);
        let text = lines.concat();
        let file = as_file(&lines.concat());
        let (piped, pipe_ended_well) = as_stream(&text, &sizes, false, kept);
        let (followed, follow_ended_well) = as_stream(&text, &sizes, true, kept);
        prop_assert_eq!((pipe_ended_well, follow_ended_well), (file.is_ok(), true));
        if let Ok(file) = file {
            prop_assert_eq!(&piped, &file);
            prop_assert_eq!(followed.len(), file.len());
            // A followed file takes no percentage without its sign, and flags it.
            for (followed, file) in followed.iter().zip(&file).filter(|(item, _)| item.as_ref().is_some_and(|item| !is_flagged(item))) {
                prop_assert_eq!(followed, file, "{}", text);
            }
        } else if !text.contains('"') || json {
            // No stream can foresee a fault. What it let through is what a file that ended before the fault gives.
            let sound = (2..lines.len()).rev().find_map(|end| as_file(&lines[..end].concat()).ok()).unwrap_or_default();
            prop_assert_eq!(Some(&piped[..]), sound.get(..piped.len()));
        }
    }
}
