//! Scanners' reports, records in any other envelope, and text that is no table. Every file here is synthetic.

use serde_json::{Value, json};

use super::{assert_warns, each, fixture, inspect};
use crate::support::Folder;

fn report(name: &str) -> Value {
    serde_json::from_slice(&fixture(&format!("presets/{name}.json"))).unwrap()
}

#[test]
fn a_finding_says_where_it_was_found_even_when_its_report_says_so_last() {
    let folder = Folder::with("q", report("snyk").to_string());
    let ids = ["SNYK-JS-REED-1@reed:2.0.0:package-lock.json:shop", "SNYK-JS-RUSH-2"];
    assert_eq!(each(&folder, "q", "id").as_array().unwrap()[..2], ids);
    folder.write("q", report("trivy").to_string());
    let titles = [
        "CVE-2099-0001 in libpond 1.2: Long names are cut",
        "DS900 in Dockerfile: Runs as root",
        "made-up-token in app/.env: A token",
    ];
    assert_eq!(each(&folder, "q", "title"), json!(titles));
}

#[test]
fn a_report_longer_than_its_head_is_read_whole_from_a_file_or_a_pipe() {
    for (name, path) in [("grype", "/matches"), ("gitlab", "/vulnerabilities"), ("snyk", "/0/vulnerabilities")] {
        let mut long = report(name);
        let others = inspect(&Folder::with("q", long.to_string()), "q")["items"].as_u64().unwrap();
        let findings = long.pointer_mut(path).unwrap().as_array_mut().unwrap();
        findings.extend(vec![findings[0].clone(); 2000]);
        let folder = Folder::with("q", long.to_string());
        for input in ["q", "- <q"] {
            let found = inspect(&folder, input);
            assert_eq!([&found["preset"], &found["items"]], [&json!(name), &json!(others + 2000)]);
        }
    }
}

#[test]
fn trivys_other_forms_give_the_same_findings() {
    let results = &report("trivy")["Results"];
    let resources = json!([{"Namespace": "shop", "Kind": "Pod", "Name": "till", "Results": results}]);
    for form in [
        results.clone(),
        json!({"ClusterName": "", "Resources": resources}),
        json!({"ClusterName": "", "Vulnerabilities": resources}),
    ] {
        assert_eq!(each(&Folder::with("q", form.to_string()), "q", "severity"), json!(["low", "high", "critical"]));
    }
}

#[test]
fn a_clean_scan_is_an_empty_queue_and_a_failed_scan_is_not() {
    for clean in [
        json!({"matches": [], "descriptor": {"name": "grype", "configuration": {"log": {"level": "info"}}}}),
        json!({"SchemaVersion": 2, "ArtifactName": "shop"}),
        json!([{"Target": "shop", "Vulnerabilities": null}]),
        json!({"vulnerabilities": [], "ok": true, "summary": "No known vulnerabilities"}),
        json!({"version": "15.0.7", "vulnerabilities": []}),
    ] {
        assert_eq!(inspect(&Folder::with("q", clean.to_string()), "q")["items"], 0, "{clean}");
    }
    let failed = json!({"ok": false, "error": "Missing lock file", "path": "till"});
    Folder::with("q", failed.to_string()).run("cutline eval q").fails(2, "Missing lock file");
    let in_part = json!([failed, report("snyk")[0]]);
    assert_warns(&inspect(&Folder::with("q", in_part.to_string()), "q"), "Snyk failed in part");
}

#[test]
fn grypes_risk_of_nothing_known_closes_nothing() {
    let folder = Folder::with("q", report("grype").to_string());
    assert_eq!(each(&folder, "q --bar 5", "rule"), json!(["cleared", "unreadable", "floor"]));
}

#[test]
fn a_review_of_one_package_does_not_reach_another_with_the_same_vulnerability() {
    let folder = Folder::new();
    for (name, kept) in [("monday", 0), ("tuesday", 1)] {
        let mut scan = report("grype");
        scan["matches"] = json!([scan["matches"][kept]]);
        folder.write(name, scan.to_string());
    }
    folder.run("cutline apply monday --bar 5 --store s && cutline audit --store s --benign CVE-2099-0001").ok();
    assert_eq!(each(&folder, "monday --store s", "truth"), json!(["benign"]));
    assert_eq!(each(&folder, "tuesday --store s", "truth"), json!(["unlabelled"]));
}

#[test]
fn the_only_records_in_an_unknown_envelope_are_found() {
    let low = json!({"name": "reed", "severity": "low"});
    let high = json!({"name": "rush", "severity": "high"});
    for (envelope, path) in [
        (json!({"tool": "x", "files": [{"path": "a"}], "report": {"warnings": [low, high]}}), "report.warnings"),
        (json!({"data": {"alerts": {"edges": [{"node": low}, {"node": high}]}}}), "data.alerts.edges"),
        (
            json!({"flaws": [{"id": "a", "ratings": [{"severity": "low"}]}, {"id": "b", "ratings": [{"severity": "high"}]}]}),
            "flaws",
        ),
        (json!({"auditReportVersion": 2, "advisories": {"reed": low, "rush": high}}), "advisories"),
    ] {
        let folder = Folder::with("q", envelope.to_string());
        assert_eq!(each(&folder, "q", "severity"), json!(["low", "high"]), "{path}");
        assert_warns(&inspect(&folder, "q"), &format!("found under '{path}'"));
        folder.run("cutline eval - <q").fails(2, &format!("--records {path}"));
    }
}

#[test]
fn a_policy_keeps_the_path_that_was_found() {
    let row = |id: u32| json!({"id": id, "score": id % 2 * 80, "truth": id % 2});
    let folder = Folder::with("q", json!({"data": {"rows": Vec::from_iter((0..400).map(row))}}).to_string());
    folder.write("quiet", r#"{"data": {"rows": []}}"#);
    folder.run("cutline tune q --save p.toml").ok();
    assert_eq!(folder.run("cutline eval quiet --policy p.toml --json").json()["items"], 0);
}

#[test]
fn records_that_may_be_in_several_places_are_refused_with_their_paths() {
    let findings = json!([{"id": "a", "severity": "low"}, {"id": "b", "severity": "critical"}]);
    for (envelope, naming) in [
        (
            json!({"checks": {"failed": findings, "passed": [findings[0]]}}),
            "checks.failed (others are under checks.passed)",
        ),
        (json!({"results": [{"packages": [{"flaws": findings}]}]}), "--records results.packages.flaws"),
        (json!([{"file": "a", "messages": findings}, {"file": "b", "messages": []}]), "--records messages"),
        (json!({"matched": findings, "settings": {"log": {"level": "info"}}}), "--records matched"),
        (json!({"files": [{"path": "a"}, {"path": "b", "flaws": [findings[1]]}]}), "--records files.flaws"),
        (json!({"id": "scan-1", "matched": findings}), "one item with --records ."),
    ] {
        let folder = Folder::with("q", envelope.to_string());
        folder.run("cutline eval q").fails(2, naming);
        folder.run("cutline eval q --model learned").fails(2, naming);
    }
    let incident = Folder::with("q", json!({"id": "i-1", "matched": findings}).to_string());
    assert_eq!(each(&incident, "q --records .", "severity"), json!(["critical"]));
    let beside = Folder::with("q", json!({"results": findings, "secrets": findings}).to_string());
    assert_warns(&inspect(&beside, "q"), "more records under 'secrets'");
}

#[test]
fn text_in_another_format_is_never_a_table() {
    for (text, naming) in [
        ("| id | severity |\n|---|---|\n| a | low |\n", "Markdown"),
        (" id | severity\n----+---------\n a  | low\n(1 row)\n", "table"),
        ("shop (debian)\n\n┌─────────┬──────────┐\n│ Library │ Severity │\n", "drawn for a terminal"),
        ("NAME  INSTALLED  FIXED-IN  SEVERITY\nreed  0.9        1.0       High\n", "lined up with spaces"),
        ("alerts:\n  - id: a\n    severity: low\n", "YAML"),
        ("version = 2\n\n[mapping]\npreset = \"jira\"\n", "--policy"),
        ("<alerts>\n<alert id=\"a\"/>\n</alerts>\n", "XML"),
        ("Mar  5 10:00:00 web-1 sshd[7]: Failed password, again\n", "a log"),
        ("2026-03-05 10:00:00,123 ERROR disk full\n2026-03-05 10:00:01,004 INFO retry\n", "a log"),
        ("CEF:0|Acme|Gate|1|100|Port scan|3|src=192.0.2.1\n", "CEF"),
        ("1: Doe J, Roe K. Hedges. Field Notes. 2019;3:1. PMID: 901.\n", "citations"),
        ("INSERT INTO alerts VALUES (1, 'low');\n", "SQL"),
        ("Dear all, here is the list.\nIt is long\nbut, as ever, most of it is noise\nThanks\n", "no format"),
        ("The scan found nothing of note today\nand will run again tomorrow\n", "no format"),
        ("{\\rtf1 id,severity}", "RTF"),
    ] {
        Folder::with("q", text).run("cutline eval q").fails(2, naming);
    }
}

#[test]
fn a_table_may_hold_such_text_and_need_name_no_role() {
    for text in [
        "key,note\na,\"TOML:\n[mapping]\npreset = 1\"\nb,x\n",
        "id,title\na,\"\nTY  - JOUR\nER  - \"\nb,x\n",
        "2026-03-05 10:00 export of alerts\nid,severity\na,low\nb,low\n",
        "remark\n\"Late, but fine\"\nBroken\n",
        "remark,grade\nLate,\nBroken,\n",
    ] {
        assert_eq!(inspect(&Folder::with("q", text), "q")["items"], 2, "{text}");
    }
}

#[test]
fn a_comma_that_was_left_in_a_report_costs_only_its_own_finding() {
    let text = report("trivy").to_string().replace("=*****\"", "=*****\",");
    let found = inspect(&Folder::with("q", text), "q");
    assert_eq!([&found["preset"], &found["items"], &found["unreadable"]], [&json!("trivy"), &json!(3), &json!(1)]);
}
