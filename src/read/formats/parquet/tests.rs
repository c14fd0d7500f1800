//! Files that the `parquet` crate writes come back with the same values.

use std::sync::Arc;

use cutline_core::queue::Record;
use cutline_core::queue::testing::seeded;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;
use serde_json::json;

use super::{BLOCK_ROWS, OnDisk, open};
use crate::formats::block::Block;
use crate::system::Temporary;

fn blocks(file: OnDisk) -> Vec<Arc<dyn Block>> {
    let mut feed = open("q".into(), file, &Arc::default()).unwrap();
    std::iter::from_fn(|| feed.next_block().unwrap()).collect()
}

fn written(groups: &[&[Option<String>]], properties: WriterProperties) -> Vec<Arc<dyn Block>> {
    let (file, copy) = Temporary::file().unwrap();
    let schema = Arc::new(parse_message_type("message q { optional binary word (UTF8); }").unwrap());
    let mut writer = SerializedFileWriter::new(file, schema, Arc::new(properties)).unwrap();
    for words in groups {
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        let values: Vec<ByteArray> = words.iter().flatten().map(|word| word.as_str().into()).collect();
        let definitions: Vec<i16> = words.iter().map(|word| word.is_some().into()).collect();
        column.typed::<ByteArrayType>().write_batch(&values, Some(&definitions), None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.close().unwrap();
    blocks(OnDisk::Copy(copy))
}

fn projected(blocks: &[Arc<dyn Block>], field: &str) -> Vec<String> {
    let mut texts = Vec::new();
    for block in blocks {
        let read = block.project(&[field.to_owned()], &mut |table| {
            texts.extend(table.columns[0].iter().map(|cell| cell.text().into_owned()));
            Ok(())
        });
        read.unwrap();
    }
    texts
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn dictionaries_give_the_values_that_were_written(seed: u64, distinct in 1..3000u32, dictionary_bytes in 0..12_000usize, second_version: bool) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<_> = (0..6000).map(|_| (random.u8(..9) > 0).then(|| format!("w{}", random.u32(..distinct)))).collect();
        // Runs of one word and of nulls, and words whose length is no text.

        words[1000..1000 + random.usize(..3000)].fill(random.bool().then(|| "é".repeat(random.usize(1..200))));
        let properties = WriterProperties::builder()
            .set_writer_version(if second_version { WriterVersion::PARQUET_2_0 } else { WriterVersion::PARQUET_1_0 })
            .set_dictionary_page_size_limit(dictionary_bytes)
            .set_write_batch_size(100)
            .set_data_page_row_count_limit(700);
        let blocks = written(&[&words[..5000], &words[5000..]], properties.build());
        let expected: Vec<String> = words.iter().map(|word| word.clone().unwrap_or_default()).collect();
        prop_assert_eq!(projected(&blocks, "WORD"), expected);
        let rows = [0, 1, 699, 700, 701 + random.usize(..4000), 4999];
        let fetched: Vec<_> = blocks[0].records(&rows).unwrap().iter().map(|record| record.text("word")).collect();
        prop_assert_eq!(fetched, rows.map(|row| words[row].clone()));
    }
}

#[test]
fn a_large_row_group_is_split_without_losing_a_row() {
    for distinct in [7, usize::MAX] {
        let words: Vec<_> = (0..BLOCK_ROWS + 100).map(|row| Some(format!("word {}", row % distinct))).collect();
        let blocks = written(&[&words], WriterProperties::default());
        assert_eq!(blocks.len(), 2);
        assert!(projected(&blocks, "word").iter().eq(words.iter().flatten()));
        assert_eq!(
            blocks[1].records(&[99, 100]).unwrap().iter().map(|record| record.text("word")).collect::<Vec<_>>(),
            words[BLOCK_ROWS + 99..]
        );
    }
}

#[test]
fn groups_lists_and_maps_are_put_together() {
    let blocks =
        blocks(OnDisk::Original(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/files/nested.parquet").into()));
    let records: Vec<Record> = blocks[0].records(&[1, 2, 5]).unwrap();
    let expected = json!({
        "id": "a2", "time": "2026-03-02T10:15:00Z", "title": "Scan, slow and wide",
        "triage": {"severity": "medium", "model": {"verdict": "close", "confidence": 0.9}},
        "score": 1250.5,
        "assets": [{"name": "host-a2", "ports": [22, 443]}, {"name": null, "ports": []}],
        "labels": {"truth": "tp", "team": "blue"},
        "day": "2026-03-02",
    });
    assert_eq!(Some(&records[0].fields), expected.as_object());
    assert_eq!([&records[1].fields["assets"], &records[2].fields["assets"]], [&json!([]), &json!(null)]);
    assert_eq!(projected(&blocks, "assets.0.ports.1"), ["443", "443", "", "443", "443", ""]);
}

#[test]
fn a_panic_in_decoding_is_an_error_that_names_the_file() {
    let error = super::guarded::<()>("q.parquet", || panic!("out of range")).unwrap_err();
    assert!(error.to_string().starts_with("q.parquet is cut off or damaged"));
}
