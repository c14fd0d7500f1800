use serde_json::json;

use super::{assert_warns, each, fixture, inspect};
use crate::support::Folder;

/// A file, its items from info to critical, and its real and benign items.
const EXPORTS: [(&str, [u64; 5], [u64; 2]); 27] = [
    ("grype.json", [1, 1, 0, 0, 1], [0, 0]),
    ("trivy.json", [0, 1, 0, 1, 1], [0, 0]),
    ("snyk.json", [0, 1, 1, 0, 1], [0, 0]),
    ("gitlab.json", [1, 0, 1, 0, 1], [0, 0]),
    ("gitlab.csv", [0, 1, 1, 0, 1], [1, 1]),
    ("alerta.json", [0, 1, 0, 1, 1], [0, 0]),
    ("github-issues.json", [0, 1, 1, 0, 1], [0, 0]),
    ("dependabot.json", [0, 1, 1, 0, 1], [0, 1]),
    ("freshdesk.json", [0, 1, 1, 0, 1], [0, 0]),
    ("jira.csv", [1, 0, 1, 0, 1], [0, 0]),
    ("jira.json", [1, 0, 1, 0, 1], [0, 0]),
    ("pagerduty.json", [0, 2, 0, 1, 0], [0, 0]),
    ("servicenow.json", [1, 0, 1, 0, 1], [0, 0]),
    ("zendesk.json", [0, 1, 1, 0, 1], [0, 0]),
    ("defender.json", [1, 0, 0, 1, 0], [1, 1]),
    ("elastic.json", [0, 2, 0, 0, 1], [1, 1]),
    ("github.json", [0, 1, 1, 1, 0], [0, 1]),
    ("guardduty.json", [0, 1, 1, 1, 1], [1, 1]),
    ("ocsf.jsonl", [0, 0, 1, 0, 1], [1, 1]),
    ("sarif.sarif", [0, 1, 1, 0, 1], [0, 0]),
    ("security-hub.json", [1, 0, 1, 0, 1], [1, 1]),
    ("sentinel.csv", [0, 0, 1, 1, 0], [1, 1]),
    ("sentinel.json", [1, 1, 0, 1, 0], [1, 1]),
    ("splunk.jsonl", [0, 1, 1, 0, 1], [1, 1]),
    ("suricata.jsonl", [0, 2, 0, 1, 0], [0, 0]),
    ("thehive.json", [0, 1, 0, 1, 1], [1, 1]),
    ("wazuh.jsonl", [0, 1, 1, 1, 1], [0, 0]),
];

fn export(name: &str) -> Folder {
    Folder::with("q", fixture(&format!("presets/{name}")))
}

#[test]
fn each_export_reads_the_same_recognised_named_or_by_a_printed_preset() {
    let listed = Folder::new().run("cutline preset list").ok().out;
    for (file, levels, labels) in EXPORTS {
        let folder = export(file);
        let name = file.split('.').next().unwrap();
        assert!(listed.contains(name));
        assert_eq!(inspect(&folder, "q")["preset"], name);
        folder.run(&format!("cutline preset show {name} >own.toml")).ok();
        for arguments in ["q".to_owned(), format!("q --preset {name}"), "q --preset own.toml".to_owned()] {
            let report = inspect(&folder, &arguments);
            assert_eq!(
                ["info", "low", "medium", "high", "critical"].map(|level| &report["severity"][level]),
                levels,
                "{file}"
            );
            assert_eq!(["real", "benign"].map(|truth| &report["truth"][truth]), labels, "{file}");
            assert!(!report["warnings"].to_string().contains("unreadable truth"), "{file}");
            assert!(report["roles"]["verdict"].is_null() && report["roles"]["title"].is_string(), "{file}");
        }
    }
}

#[test]
fn a_saved_policy_needs_neither_the_preset_nor_its_recognition() {
    let finding = |id: u32, verdict: u8, score: u8| {
        format!(
            "{{\"finding_info\":{{\"uid\":\"{id}\"}},\"severity_id\":2,\"verdict_id\":{verdict},\"risk_score\":{score}}}\n"
        )
    };
    let folder = Folder::with(
        "march",
        (0..400).map(|id| if id < 200 { finding(id, 2, 90) } else { finding(id, 1, 10) }).collect::<String>(),
    );
    folder
        .run("cutline preset show ocsf >own.toml && cutline tune march --preset own.toml --save p.toml && rm own.toml")
        .ok();
    folder.write("april", "finding_info.uid,severity_id,verdict_id,risk_score\na,2,1,10\nb,5,1,10\nc,2,2,95\n");
    assert_eq!(folder.run("cutline eval april --policy p.toml --json").cells(), [1, 1, 1, 0]);
    folder.write("may", "finding_info.uid,sev,verdict_id,risk_score\na,5,1,10\n");
    folder.run("cutline eval may --policy p.toml").fails(2, "severity_id");
}

#[test]
fn a_preset_s_values_do_not_reach_another_field() {
    let folder = export("ocsf.jsonl");
    folder.write("labels.csv", "uid,label\no0,0\no1,1\no2,1\n");
    assert_eq!(inspect(&folder, "q --join labels.csv")["truth"], json!({"real": 2, "benign": 1, "unlabelled": 0}));
    assert_warns(&inspect(&folder, "q --map severity=confidence_score"), "--levels");
}

#[test]
fn flags_add_to_a_preset() {
    let folder = export("elastic.json");
    assert_eq!(inspect(&folder, "q --benign duplicate")["truth"], json!({"real": 1, "benign": 2, "unlabelled": 0}));
    assert_eq!(inspect(&folder, "q --map group=host.name")["roles"]["group"], "_source.host.name");
    assert!(inspect(&folder, "q --preset none")["preset"].is_null());
    folder.run("cutline eval q --preset elastik").fails(2, "sentinel, defender");
}

#[test]
fn skipped_rows_are_counted_and_the_rest_keep_their_places() {
    let folder = export("suricata.jsonl");
    assert_eq!(each(&folder, "q", "id"), json!(["q:2", "q:3", "q:4"]));
    assert_warns(&inspect(&folder, "q"), "1 row was left out");
}

#[test]
fn nothing_closes_when_the_latest_update_or_the_severity_is_unknown() {
    let header = "IncidentNumber,Title,Severity,score,LastModifiedTime\n";
    let folder = Folder::with(
        "q",
        format!("{header}1,a,Low,1,2026-03-01T09:00:00Z\n1,a,High,1,\n2,b,Low,1,2026-03-01T09:00:00Z\n"),
    );
    assert_eq!(each(&folder, "q --bar 5", "rule"), json!(["unreadable", "cleared"]));
    folder.write("other", "id,score\na,1\n");
    assert_eq!(each(&folder, "other --preset wazuh --bar 5", "rule"), json!(["unreadable"]));
}

#[test]
fn updates_merge_across_blocks_and_files() {
    let rows = |day: u8, severity: &str| {
        let rows = (0..9000).map(|id| format!("{id},Some incident,{severity},2026-03-0{day}T09:00:00Z\n"));
        format!("IncidentNumber,Title,Severity,LastModifiedTime\n{}", rows.collect::<String>())
    };
    let folder = Folder::with("newer.csv", rows(2, "High"));
    folder.write("older.csv", rows(1, "Low"));
    for inputs in ["newer.csv older.csv", "older.csv newer.csv newer.csv"] {
        let report = inspect(&folder, inputs);
        assert_eq!([&report["items"], &report["severity"]["high"]], [9000, 9000]);
    }
}

#[test]
fn an_export_without_the_preset_s_score_has_no_unreadable_item() {
    let report = inspect(&Folder::with("q", "Id,Title,Severity.Label\nf,Open port,LOW\n"), "q");
    assert!(report["preset"] == "security-hub" && report["roles"]["score"].is_null());
    assert_eq!(report["unreadable"], 0);
}
