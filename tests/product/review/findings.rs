//! A code finding keeps its review when its code moves, and gives it to no other finding.

use serde_json::{Value, json};

use super::column;
use crate::support::Folder;

const APPLY: &str = "cutline apply scan.sarif --close-when 'sarif.rule == eval' --store s";

fn finding(line: u32, code: Option<&str>, fingerprint: Option<&str>) -> Value {
    let region = json!({"startLine": line, "snippet": {"text": code}});
    let location = json!({"physicalLocation": {"artifactLocation": {"uri": "app.py"}, "region": region}});
    let message = json!({"text": "Input reaches eval"});
    json!({"ruleId": "eval", "level": "note", "message": message, "locations": [location], "fingerprints": {"v1": fingerprint}})
}

fn scan(folder: &Folder, results: &[Value]) {
    let log = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]});
    folder.write("scan.sarif", log.to_string());
}

fn scored(folder: &Folder, pointer: &str) -> String {
    column(&folder.run("cutline score scan.sarif --store s --json").json_lines(), pointer)
}

/// Closes the findings of a scan, and reviews the first as real.
fn first_is_real(results: &[Value]) -> Folder {
    let folder = Folder::new();
    scan(&folder, results);
    let first = folder.run(&format!("{APPLY} && cutline audit --store s --json")).json_lines()[0]["id"].clone();
    folder.run(&format!("cutline audit --store s --real {first}")).ok();
    folder
}

fn lines_kept_open(folder: &Folder) -> String {
    column(&folder.run(APPLY).json_lines(), "/locations/0/physicalLocation/region/startLine")
}

#[test]
fn a_review_follows_its_code_to_another_line_and_another_place_in_the_scan() {
    for fingerprint in [None, Some("requires login"), Some("same-for-all")] {
        let folder =
            first_is_real(&[finding(3, Some("eval(a)"), fingerprint), finding(8, Some("eval(b)"), fingerprint)]);
        scan(&folder, &[finding(3, Some("eval(b)"), fingerprint), finding(20, Some("    eval(a)\n"), fingerprint)]);
        assert_eq!(scored(&folder, "/truth"), "unlabelled real");
        assert_eq!(lines_kept_open(&folder), "20");
        // The finding is now alone, so nothing shows that its fingerprint is none.
        scan(&folder, &[finding(30, Some("eval(a)"), fingerprint)]);
        assert_eq!(lines_kept_open(&folder), "30");
    }
}

#[test]
fn without_a_snippet_or_with_equal_ones_the_line_tells_findings_apart() {
    for code in [None, Some("requires login"), Some("eval(a)")] {
        let folder = first_is_real(&[3, 8].map(|line| finding(line, code, Some("requires login"))));
        assert_eq!(scored(&folder, "/id"), "requires login@eval:app.py:3 requires login@eval:app.py:8");
        assert_eq!(lines_kept_open(&folder), "3");
        let warnings = &folder.run("cutline eval scan.sarif --store s --json").json()["warnings"];
        assert!(!warnings.to_string().contains("repeats"), "{warnings}");
        folder.write("labels.csv", "id,truth\nrequires login@eval:app.py:8,benign\n");
        let joined = folder.run("cutline score scan.sarif --join labels.csv --json").json_lines();
        assert_eq!(column(&joined, "/truth"), "unlabelled benign");
    }
}

#[test]
fn doubt_between_equal_snippets_keeps_them_open() {
    let folder = first_is_real(&[finding(3, Some("eval(a)"), None)]);
    scan(&folder, &[5, 9].map(|line| finding(line, Some("eval(a)"), None)));
    assert_eq!(lines_kept_open(&folder), "5 9");

    let folder = first_is_real(&[5, 9].map(|line| finding(line, Some("eval(a)"), None)));
    assert_eq!(lines_kept_open(&folder), "5");
    scan(&folder, &[6, 10].map(|line| finding(line, Some("eval(a)"), None)));
    assert_eq!(lines_kept_open(&folder), "6 10");
    scan(&folder, &[finding(7, Some("eval(a)"), None)]);
    assert_eq!(lines_kept_open(&folder), "7");
}

#[test]
fn an_id_that_is_unique_stays_as_it_is() {
    let folder = Folder::new();
    let others = [finding(2, Some("eval(b)"), Some("requires login")), finding(3, Some("eval(c)"), None)];
    scan(&folder, &[&[finding(1, Some("eval(a)"), Some("9f2c"))], &others[..]].concat());
    assert_eq!(scored(&folder, "/id"), "9f2c requires login scan.sarif:3");
}
