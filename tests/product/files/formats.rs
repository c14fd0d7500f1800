use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rust_xlsxwriter::Workbook;
use serde_json::json;

use super::{ALERTS, alerts_csv, assert_warns, each, fixture, gzip, inspect};
use crate::support::Folder;

#[test]
fn every_format_gives_the_same_queue_from_a_file_a_pipe_or_packed() {
    for name in ["alerts.csv", "alerts.json", "alerts.jsonl", "alerts.parquet", "alerts.xlsx"] {
        let bytes = fixture(name);
        let (first, second) = bytes.split_at(bytes.len() / 2);
        let folder = Folder::with("plain", &bytes);
        folder.write("two-members", [gzip(first), gzip(second)].concat());
        folder.write("zstd", zstd::encode_all(&*bytes, 3).unwrap());
        for input in ["plain", "two-members", "zstd", "- <plain", "- <zstd"] {
            assert_eq!(folder.run(&format!("cutline eval --json {input}")).cells(), ALERTS, "{name} {input}");
        }
        assert_eq!(each(&folder, "plain", "score"), json!([12.5, 1250.5, 3, 640, 2100, 45.25]), "{name}");
        assert_eq!(folder.run("cutline eval plain --json").json()["days"], 20, "{name}");
    }
}

/// One row group of text columns, each kept as a dictionary. An empty text is a null.
fn parquet(columns: &[(&str, Vec<&str>)]) -> Vec<u8> {
    let fields: String = columns.iter().map(|(name, _)| format!("optional binary {name} (UTF8);")).collect();
    let schema = parse_message_type(&format!("message q {{ {fields} }}")).unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (_, texts) in columns {
        let mut column = group.next_column().unwrap().unwrap();
        let values: Vec<ByteArray> = texts.iter().filter(|text| !text.is_empty()).map(|&text| text.into()).collect();
        let definitions: Vec<i16> = texts.iter().map(|text| (!text.is_empty()).into()).collect();
        column.typed::<ByteArrayType>().write_batch(&values, Some(&definitions), None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn a_parquet_dictionary_with_blanks_and_unreadable_entries_reads_as_csv_does() {
    const ROWS: usize = 7000;
    let mut random = fastrand::Rng::with_seed(1);
    // The odd values come late and seldom, so that some runs of rows are without them.
    let mut column = |usual: [&'static str; 2], odd: [&'static str; 2]| -> Vec<&str> {
        let value = |row| if row > ROWS / 2 && random.u8(..100) == 0 { odd } else { usual }[random.usize(..2)];
        (0..ROWS).map(value).collect()
    };
    let columns = [
        ("time", column(["2026-03-01T09:00:00Z", "2026-03-09T09:00:00Z"], ["", "soon"])),
        ("severity", column(["low", "High"], ["", "banana"])),
        ("verdict", column(["close", "escalate"], ["", "banana"])),
        ("confidence", column(["0.95", "0.6"], ["", "sure"])),
        ("truth", column(["tp", "fp"], ["", "fp"])),
    ];
    let line = |row: usize| columns.iter().map(|(_, texts)| texts[row]).collect::<Vec<_>>().join(",") + "\n";
    let csv = "time,severity,verdict,confidence,truth\n".to_owned() + &(0..ROWS).map(line).collect::<String>();
    let [from_csv, from_parquet] = [csv.into_bytes(), parquet(&columns)].map(|bytes| {
        let folder = Folder::with("q", bytes);
        let summary = folder.run("cutline eval q --json").json();
        let figures = ["confusion", "unlabelled", "unreadable", "days"].map(|key| summary.get(key).unwrap().clone());
        (figures, ["rule", "flags", "severity", "truth"].map(|key| each(&folder, "q", key)))
    });
    assert!(from_csv.1[0].as_array().unwrap().contains(&json!("unreadable")));
    assert_eq!(from_parquet.0, from_csv.0);
    assert!(from_parquet.1 == from_csv.1);
}

#[test]
fn nested_parquet_fields_take_roles_and_a_single_float_keeps_its_typed_value() {
    let roles = "--map severity=triage.severity --map verdict=triage.model.verdict \
                 --map confidence=triage.model.confidence --map truth=labels.truth";
    let ran = Folder::new().run(&format!("cutline eval $FIXTURES/files/nested.parquet {roles} --bar 0.9 --json"));
    assert_eq!(ran.cells(), ALERTS);
}

#[test]
fn text_is_utf8_or_what_a_mark_or_the_flag_says() {
    let wide = |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let folder = Folder::with("marked", wide(format!("\u{FEFF}{}", alerts_csv()), u16::to_be_bytes));
    folder.write("unmarked", wide(alerts_csv(), u16::to_le_bytes));
    folder.write("latin", alerts_csv().chars().map(|c| c as u8).collect::<Vec<_>>());
    for input in ["marked", "unmarked --encoding utf-16le", "latin --encoding windows-1252"] {
        assert!(folder.run(&format!("cutline inspect {input}")).ok().out.contains("Café"), "{input}");
    }
    folder.run("cutline eval unmarked").fails(2, "--encoding");
    folder.run("cutline eval latin").fails(2, "line 2: the text is not UTF-8; name its encoding with --encoding");
    folder.run("cutline eval latin --encoding klingon").fails(2, "klingon");
}

#[test]
fn an_unknown_envelope_gets_a_hint_and_a_wrong_path_is_an_error() {
    let folder =
        Folder::with("q", r#"{"data": {"pages": [{"rows": [{"score": 1}, {"score": 2}]}, {"rows": [{"score": 3}]}]}}"#);
    folder.run("cutline eval q").fails(2, "--records data.pages");
    folder.write("pages", "{\"data\": [{\"score\": 1}]}\n".repeat(2));
    folder.run("cutline eval pages").fails(2, "--records data");
    folder.write("one", r#"{"id": "a", "entities": [{"host": "web-1"}]}"#);
    assert_eq!(each(&folder, "one", "id"), json!(["a"]));
    folder.run("cutline eval q --records data.rows").fails(2, "no records at 'data.rows'");
    assert_eq!(each(&folder, "q --records data.pages.rows", "score"), json!([1, 2, 3]));
    assert_eq!(each(&folder, "q --records data.pages.1.rows", "score"), json!([3]));
}

#[test]
fn an_incident_that_lists_its_alerts_is_one_item() {
    let folder = Folder::with(
        "q",
        "{\n\"alerts\": [{\"severity\": \"low\"}, {\"severity\": \"low\"}],\n\"severity\": \"high\"\n}",
    );
    let report = inspect(&folder, "q");
    assert_eq!([&report["items"], &report["severity"]["high"]], [1, 1]);
    folder.write("tickets", "{\"id\": \"a\", \"items\": []}\n{\"id\": \"b\", \"items\": [{\"id\": \"c\"}]}\n");
    assert_eq!(each(&folder, "tickets", "id"), json!(["a", "b"]));
}

#[test]
fn pages_add_up_and_a_missing_last_page_is_reported() {
    let page = "{\"value\": [{\"score\": 1}], \"@odata.nextLink\": \"more\"}\n";
    let folder = Folder::with("all", format!("{page}{{\"value\": [{{\"score\": 2}}]}}"));
    folder.write("first", page);
    let all = inspect(&folder, "all");
    assert!(all["items"] == 2 && !all["warnings"].to_string().contains("one page"));
    assert_warns(&inspect(&folder, "first"), "one page of a longer answer");
}

#[test]
fn a_search_hit_is_read_by_its_source_and_never_by_its_relevance() {
    let folder = Folder::with(
        "q",
        r#"{"hits": {"hits": [{"_id": "x", "_score": 1.0, "_source": {"id": "a", "severity": "low"}}]}}"#,
    );
    assert_eq!(inspect(&folder, "q")["roles"], json!({"id": "_source.id", "severity": "_source.severity"}));
}

#[test]
fn a_workbook_is_read_from_its_sheet_of_items_by_that_sheet_s_rows() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Cover").unwrap().write_row(0, 0, ["Prepared by", "the night shift"]).unwrap();
    let sheet = workbook.add_worksheet().set_name("March").unwrap();
    sheet.write(0, 1, "Alerts in March").unwrap().write_row(2, 1, ["ID", "Score"]).unwrap();
    sheet.write(3, 1, 1001).unwrap().write(3, 2, 0.1 + 0.2).unwrap().write_row(6, 1, ["b", "oops"]).unwrap();
    let folder = Folder::with("q.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(each(&folder, "q.xlsx", "id"), json!(["1001", "b"]));
    assert_eq!(each(&folder, "q.xlsx", "score"), json!([0.3, null]));
    let report = inspect(&folder, "q.xlsx");
    assert_warns(&report, "not 'Cover'");
    assert_warns(&report, "q.xlsx line 7");
    assert_eq!(inspect(&folder, "q.xlsx --sheet cover")["items"], 0);
    folder.run("cutline eval q.xlsx --sheet April").fails(2, "Cover, March");
}

#[test]
fn a_table_in_one_json_object_is_read_by_its_rows() {
    let rows = r#"[["a", "low", 5, "fp"], ["b", "high", 7, "tp"]]"#;
    let named = r#"[{"name": "id"}, {"name": "severity"}, {"name": "score"}, {"name": "truth"}]"#;
    for text in [
        r#"{"id": {"0": "a", "1": "b"}, "severity": {"0": "low", "1": "high"}, "score": {"0": 5, "1": 7}}"#,
        r#"{"severity": {"a": "low", "b": "high"}, "score": {"a": 5, "b": 7}}"#,
        "{\n\"id\": [\"a\", \"b\"],\n\"severity\": [\"low\", \"high\"],\n\"score\": [5, 7]\n}",
        r#"{"a": {"severity": "low", "score": 5}, "b": {"severity": "high", "score": 7}}"#,
        &format!(r#"{{"columns": ["id", "severity", "score", "truth"], "index": [0, 1], "data": {rows}}}"#),
        &format!(r#"{{"tables": [{{"name": "PrimaryResult", "columns": {named}, "rows": {rows}}}]}}"#),
    ] {
        let folder = Folder::with("q.json", text);
        let read = ["id", "severity", "score"].map(|key| each(&folder, "q.json", key));
        assert_eq!(read, [json!(["a", "b"]), json!(["low", "high"]), json!([5, 7])], "{text}");
    }
}

#[test]
fn a_long_table_is_read_whole_and_a_ragged_row_is_flagged() {
    let rows: String = (0..40_000).map(|row| format!("[{row}, 1],")).collect();
    let folder = Folder::with("q.json", format!(r#"{{"columns": ["id", "score"], "data": [{rows}[1]]}}"#));
    let report = inspect(&folder, "q.json");
    assert_eq!([&report["items"], &report["unreadable"]], [40_001, 1]);
}

#[test]
fn an_item_whose_fields_are_all_nested_stays_one_item() {
    let folder = Folder::with("q.json", r#"{"severity": {"label": "low"}, "rule": {"name": "scan"}}"#);
    assert_eq!(each(&folder, "q.json --map severity=severity.label", "severity"), json!(["low"]));
}
