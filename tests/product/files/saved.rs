//! Files as people, spreadsheets and scripts save them.

use serde_json::json;

use super::{ALERTS, alerts_csv, assert_warns, each, inspect};
use crate::support::Folder;

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let csv = alerts_csv();
    let semicolons = csv.replace(", ", " ").replace(',', ";").replace('.', ",");
    for (way, text) in [
        ("separator line and decimal commas", format!("sep=;\r\n{semicolons}")),
        ("title in brackets", format!("[Internal] March\n\n{csv}")),
        ("details above", format!("Date,1 April\nName,Export\n{csv}")),
        ("group names above", format!("item,,,triage,,,,review\n{csv}")),
        ("totals below", format!("{csv}Total,,,,,5.21,4051.25,\n")),
        ("space after each comma", csv.replace(", ", ",").replace(',', ", ")),
        ("old line ends", csv.replace('\n', "\r")),
        ("stray case, stops and widths", csv.replacen("close", " Close. ", 1).replacen("close", "ｃｌｏｓｅ", 1)),
        (
            "percent signs",
            ["95", "99", "97"]
                .iter()
                .fold(csv.clone(), |csv, n| csv.replace(&format!("0.{n}"), &format!("{n}%")))
                .replace("0.9,", "90%,")
                .replace("0.8,", "80%,")
                .replace("0.6,", "60%,"),
        ),
    ] {
        let folder = Folder::with("q.csv", text);
        assert_eq!(folder.run("cutline eval q.csv --json").cells(), ALERTS, "{way}");
        assert_eq!(each(&folder, "q.csv", "score"), json!([12.5, 1250.5, 3, 640, 2100, 45.25]), "{way}");
    }
}

#[test]
fn a_thousands_mark_is_settled_by_the_other_numbers_or_asked_about() {
    let scores = |cells: &str, flags: &str| {
        each(
            &Folder::with("q", format!("id;score\nx;{}\n", cells.replace(' ', "\nx;"))),
            &format!("q {flags}"),
            "score",
        )
    };
    assert_eq!(scores("1,234 0.5", ""), json!([1234, 0.5]));
    assert_eq!(scores("1,234 0,5 1.234", ""), json!([1.234, 0.5, 1234]));
    assert_eq!(scores("1.234 7", ""), json!([1.234, 7]));
    assert_eq!(scores("1,234 7", "--decimal point"), json!([1234, 7]));
    for cells in ["a;1,234\nb;7", "a;1.234\nb;0,5\nc;0.5"] {
        let ran = Folder::with("q", format!("id;score\n{cells}\n")).run("cutline eval q");
        ran.fails(2, "q line 2");
        ran.fails(2, "--decimal");
    }
}

#[test]
fn a_number_that_python_could_not_write_costs_only_itself() {
    let folder =
        Folder::with("q", "{\"id\": \"NaN a\", \"score\": NaN, \"truth\": \"tp\"},\n{\"id\": \"b\", \"score\": 1}\n");
    assert_eq!(each(&folder, "q --bar 5", "id"), json!(["NaN a", "b"]));
    assert_eq!(folder.run("cutline eval q --bar 5 --json").cells(), [1, 0, 0, 0]);
}

#[test]
fn what_is_no_export_is_refused_with_its_cause() {
    for (text, cause) in [
        ("```csv\nid,score\na,1\n```\n", "code fence"),
        ("// March\n[\n {\"score\": 1}\n]", "comment"),
        ("<!DOCTYPE html>\n<p>Sign in</p>", "HTML"),
        ("[{\"score\": 1}\n{\"score\": 2}]", "line 2: this is not valid JSON"),
    ] {
        Folder::with("q", text).run("cutline eval q").fails(2, cause);
    }
}

#[test]
fn inspect_reports_everything_that_is_ambiguous_at_once() {
    let folder = Folder::with(
        "q",
        "id,time,severity,verdict,confidence,truth\na,01/02/2026,1,close,0.9,tp\na,03/02/2026,3,close,85,odd\n",
    );
    let report = inspect(&folder, "- <q");
    assert!(report["items"] == 2 && report["unsettled"].as_array().unwrap().len() == 3);
    for naming in ["--scale", "--date-order", "--levels", "'odd'", "such as 'a' at stdin line 3"] {
        assert_warns(&report, naming);
    }
    assert!(folder.run("cutline inspect q").ok().out.contains("01/02/2026 · 03/02/2026"));
}

#[test]
fn exactly_ten_thousand_rows_get_a_hint() {
    let warned = |rows: usize| {
        Folder::with("q", format!("score\n{}", "1\n".repeat(rows))).run("cutline eval q").ok().err.contains("10,000")
    };
    assert_eq!([warned(10_000), warned(10_001)], [true, false]);
}

#[test]
fn a_row_of_weight_zero_leaves_no_trace_in_the_days() {
    let folder = Folder::with("q", "time,score,n\n2026-01-01,1,0\n2026-03-01,1,5\n");
    let report = folder.run("cutline eval q --map weight=n --json").json();
    assert_eq!([&report["items"], &report["days"]], [5, 1]);
    assert_warns(&report, "weight of 0");
}

#[test]
fn old_line_ends_are_counted_and_a_repeated_column_is_named() {
    let report = inspect(&Folder::with("q", "id,score,score\ra,1,1\rb,oops,\r"), "q");
    assert_warns(&report, "q line 3");
    assert_warns(&report, "the next is read as 'score_2'");
}
