//! Damaged input through every reader, and what the mapping screen relies on.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::testing::seeded;
use cutline_core::queue::{Marks, Queue, Reading, Role, Truth};
use eyre::Result;
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::sample::Index;
use tempfile::NamedTempFile;

use super::{Input, Loader, MappingQuestion, ReadOptions, Source};

/// Formats that say where they end, so that a cut can always be told.
const FRAMED: [&str; 9] = [
    "alerts.json",
    "presets/sarif.sarif",
    "presets/trivy.json",
    "presets/snyk.json",
    "alerts.parquet",
    "nested.parquet",
    "alerts.xlsx",
    "gzip",
    "zstd",
];
const UNFRAMED: [&str; 9] = [
    "alerts.csv",
    "alerts.jsonl",
    "utf-16",
    "papers/ovid.ris",
    "papers/savedrecs.txt",
    "papers/pubmed.nbib",
    "papers/endnote.enw",
    "papers/endnote.xml",
    "papers/library.bib",
];

fn sample(name: &str) -> Vec<u8> {
    match name {
        "gzip" => {
            let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
            packed.write_all(&sample("alerts.csv")).unwrap();
            packed.finish().unwrap()
        }
        "zstd" => zstd::encode_all(&*sample("alerts.jsonl"), 3).unwrap(),
        "utf-16" => {
            let text = format!("\u{FEFF}{}", String::from_utf8(sample("alerts.csv")).unwrap());
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        _ => std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/files").join(name)).unwrap(),
    }
}

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// A loader that finds every role by name.
pub(crate) fn guessing_loader(source: Source) -> Loader {
    Loader {
        source: Arc::new(source),
        mapping: Mapping::default(),
        guessed: Role::ALL.into(),
        required: Vec::new(),
        reserved: Vec::new(),
        numbers: Vec::new(),
        sparse: Vec::new(),
        likely_group: None,
        zone: TimeZone::UTC,
    }
}

fn loader(file: &NamedTempFile) -> Result<Loader> {
    Ok(guessing_loader(Source::open(&[Input::Path(file.path().to_owned())], ReadOptions::default())?))
}

fn load(file: &NamedTempFile) -> Result<Queue> {
    Ok(loader(file)?.load(|_| Ok(()))?.queue)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_input_is_refused_or_its_records_match_its_items(
        name in prop::sample::select([&FRAMED[..], &UNFRAMED].concat()),
        damage in prop::collection::vec((any::<Index>(), 0..3usize, prop::collection::vec(any::<u8>(), 0..3), any::<Index>()), 1..4),
    ) {
        let mut bytes = sample(name);
        for (at, removed, noise, syntax) in damage {
            let at = at.index(bytes.len());
            let inserted = if noise.is_empty() { vec![*syntax.get(b"\"\n,{}[]\\:")] } else { noise };
            // A binary format only gets past its first check when its length stays the same.
            let removed = if name.ends_with("parquet") { inserted.len() } else { removed };
            bytes.splice(at..bytes.len().min(at + removed), inserted);
        }
        let file = file_of(&bytes);
        let Ok(queue) = load(&file) else { return Ok(()) };
        let records = queue.records(&Vec::from_iter(0..queue.len())).unwrap();
        for (record, marks) in records.iter().zip(queue.marks.iter()) {
            prop_assert_eq!(record.fault.is_some(), marks.has(Marks::BROKEN), "{:?}", record);
        }
        if name.ends_with("parquet") && bytes.starts_with(b"PAR1") {
            prop_assert_eq!(queue.len(), 6);
        }
    }

    #[test]
    fn a_cut_file_never_passes_for_a_shorter_queue(name in prop::sample::select(&FRAMED[..]), end: Index) {
        let bytes = sample(name);
        let file = file_of(&bytes[..4 + end.index(bytes.len() - 5)]);
        prop_assert!(load(&file).is_err());
    }
}

#[test]
fn a_failure_is_repeated_to_the_next_reader() {
    let rows = "{\"verdict\": \"close\"},\n".repeat(30_000);
    let file = file_of(format!("[{rows}").as_bytes());
    let loader = loader(&file).unwrap();
    for _ in 0..2 {
        let error = loader.load(|_| Ok(())).err().unwrap();
        assert!(error.to_string().contains("cut off") && MappingQuestion::of(&error).is_none(), "{error}");
    }
}

#[test]
fn a_question_can_be_answered_on_the_same_source() {
    let file = file_of(b"id,severity,truth\na,3,confirmed\nb,1,fp\nc,3,fp\n");
    let mut loader = loader(&file).unwrap();
    assert_eq!(MappingQuestion::of(&loader.load(|_| Ok(())).err().unwrap()), Some(MappingQuestion::Levels));
    let survey = loader.survey(&loader.roles()[&Role::Truth]).unwrap();
    let values: Vec<_> = survey.values.iter().map(|value| (value.text.as_str(), value.count, value.truth)).collect();
    assert_eq!(values, [("fp", 2, Reading::Value(Truth::Benign)), ("confirmed", 1, Reading::Unreadable)]);
    loader.mapping.levels = vec!["3".into(), "1".into()];
    let queue = loader.load(|_| Ok(())).unwrap().queue;
    assert_eq!([queue.level(0).0, queue.level(1).0, queue.level(2).0], [0, 1, 0]);
}

#[test]
fn a_file_that_changes_gives_a_message_and_no_row() {
    for name in ["alerts.csv", "alerts.parquet"] {
        let file = file_of(&sample(name));
        let queue = load(&file).unwrap();
        file.as_file().set_len(100).unwrap();
        assert!(queue.record(0).unwrap_err().to_string().contains("changed since"), "{name}");
    }
}

#[test]
fn scattered_records_come_back_in_the_order_asked_for() {
    let file = file_of(format!("id\n{}", (0..300_000).map(|row| format!("{row}\n")).collect::<String>()).as_bytes());
    let rows: Vec<usize> = (0..40).map(|step| step * 104_729 % 300_000).collect();
    let queue = load(&file).unwrap();
    let ids = queue.records(&rows).unwrap().into_iter().map(|record| queue.id_of(&record).parse::<usize>().unwrap());
    assert_eq!(ids.collect::<Vec<_>>(), rows);
}

#[test]
fn a_repeated_id_is_found_wherever_it_breaks_a_run_of_ids() {
    const ROWS: u32 = 6000;
    let padding = "x".repeat(200);
    for repeat in [None, Some([0, 1]), Some([3, 4000]), Some([2000, ROWS - 1]), Some([ROWS - 2, ROWS - 1])] {
        for falls in [false, true] {
            let mut text = "id,truth,note\n".to_owned();
            for row in 0..ROWS {
                let row = repeat.filter(|[_, later]| *later == row).map_or(row, |[earlier, _]| earlier);
                text += &format!("A-{},tp,{padding}\n", if falls { ROWS - row } else { row });
            }
            let file = NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            let queue = load(&file).unwrap();
            assert_eq!(queue.has_distinct_ids, repeat.is_none());
            assert_eq!(queue.rows_of_repeated_ids().unwrap(), Vec::from_iter(repeat.map(Vec::from)));
        }
    }
}
