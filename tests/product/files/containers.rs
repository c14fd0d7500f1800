//! What a workbook, a folder's name or a mailbox says beside the values.

use rust_xlsxwriter::{Format, Formula, Workbook};
use serde_json::json;

use super::{assert_warns, each, inspect};
use crate::support::Folder;

#[test]
fn a_merged_cell_holds_for_its_rows_and_a_formula_needs_its_value() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["id", "score", "severity"]).unwrap();
    sheet.write_column(1, 0, ["a", "b", "c", "d"]).unwrap();
    sheet.write_column(1, 1, [0, 0]).unwrap();
    sheet.write_formula(3, 1, "=45*2").unwrap().write_formula(4, 1, Formula::new("=1+1").set_result("2")).unwrap();
    sheet
        .merge_range(1, 2, 2, 2, "high", &Format::new())
        .unwrap()
        .merge_range(3, 2, 4, 2, "low", &Format::new())
        .unwrap();
    let folder = Folder::with("q", workbook.save_to_buffer().unwrap());
    assert_eq!(each(&folder, "q --bar 50", "rule"), json!(["floor", "floor", "unreadable", "cleared"]));
    assert_warns(&inspect(&folder, "q"), "never calculated");
}

#[test]
fn a_partition_folder_gives_its_field_however_its_files_are_named() {
    let folder = Folder::with("lake/severity=Very%20High/day=1/part.csv", "id,score\na,1\n");
    folder.write("lake/severity=__HIVE_DEFAULT_PARTITION__/day=1/part.csv", "id,score\nb,1\n");
    folder.write("lake/severity=high/day=2/part.jsonl", "{\"id\": \"c\", \"score\": 1, \"severity\": \"low\"}\n");
    folder.write("lake/severity=low/day=2/part.csv", "id,score\nd,1\n");
    folder.write("lake/_delta_log/0.json", "{\"add\": {}}\n");
    for inputs in ["lake", "$(LC_ALL=C ls lake/sev*/*/*)"] {
        assert_eq!(
            each(&folder, &format!("{inputs} --bar 5"), "rule"),
            json!(["floor", "unreadable", "unreadable", "cleared"])
        );
    }
}

#[test]
fn deleted_mail_is_left_out_and_counted() {
    let mail = |id: &str, header: &str| {
        format!("From - Tue Mar  3 09:00:00 2026\n{header}\nMessage-ID: <{id}>\nSubject: s\n\nText\n\n")
    };
    let marks = ["X-Mozilla-Status: 0001", "X-Mozilla-Status: 0009", "X-Status: AD", "X-Gmail-Labels: Opened,Trash"];
    let folder =
        Folder::with("q", marks.iter().zip(["a", "b", "c", "d"]).map(|(mark, id)| mail(id, mark)).collect::<String>());
    assert_eq!(each(&folder, "q", "id"), json!(["a"]));
    assert_warns(&inspect(&folder, "q"), "3 messages marked as deleted");
    for (name, id) in [("1.host:2,S", "kept"), ("2.host:2,ST", "gone")] {
        folder.write(&format!("box/cur/{name}"), format!("Message-ID: <{id}>\nSubject: s\n\nText\n"));
    }
    assert_eq!(each(&folder, "box", "id"), json!(["kept"]));
}
