//! What vendors' own documents say of their exports. Every export here is synthetic.

use serde_json::{Value, json};

use super::{assert_warns, each, inspect};
use crate::support::Folder;

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn alert(repository: &str, number: u8, day: u8, state: &str) -> Value {
    json!({"number": number, "created_at": format!("2026-03-0{day}T09:00:00Z"), "state": state, "score": 1,
        "rule": {"description": "Odd code", "security_severity_level": "low"}, "repository": {"full_name": repository}})
}

#[test]
fn an_id_is_qualified_only_where_it_collides_and_its_reviews_follow_it() {
    let folder = Folder::with("alone", lines(&[alert("a", 1, 1, "open")]));
    folder.write("all", lines(&[alert("a", 1, 1, "fixed"), alert("b", 1, 2, "open"), alert("b", 2, 2, "open")]));
    assert_eq!(each(&folder, "all", "id"), json!(["1@a", "1@b", "2"]));
    folder.run("cutline apply alone --store s --bar 5 && cutline audit --store s --real 1").ok();
    assert_eq!(each(&folder, "all --store s", "truth"), json!(["real", "unlabelled", "unlabelled"]));
    folder.run("cutline apply all --store t --bar 5 && cutline audit --store t --reopen 1@a").ok();
    assert_eq!(folder.run("cutline apply alone --store t --bar 5").json()["cutline"]["rule"], "reopened");
    folder.write("labels.csv", "id,truth\n1@b,tp\n2,fp\n");
    assert_eq!(each(&folder, "all --join labels.csv", "truth"), json!(["unlabelled", "real", "benign"]));
}

#[test]
fn reviews_from_before_a_preset_knew_the_id_are_found() {
    let table = "Issue key,Summary,Priority,score\nSHOP-1,a,Low,1\nSHOP-2,b,Low,1\n".to_owned();
    let issue = |id: u8| json!({"id": format!("2000{id}"), "key": format!("SHOP-{id}"), "score": 1, "fields": {"summary": "s", "priority": {"name": "Low"}}});
    for (text, id) in [(table, "q:3"), (lines(&[issue(1), issue(2)]), "20002")] {
        let folder = Folder::with("q", text);
        folder.run(&format!("cutline apply q --preset none --bar 5 && cutline audit q --real {id}")).ok();
        assert_eq!(folder.run("cutline apply q --bar 5").json()["rule"], "reviewed");
        assert_eq!(each(&folder, "q", "id")[1], "SHOP-2");
        assert_eq!(each(&folder, "q", "truth"), json!(["unlabelled", "real"]), "{id}");
    }
}

#[test]
fn only_the_latest_update_of_a_finding_counts() {
    let finding = |day: u8, severity: u8| json!({"id": "f", "arn": "x", "title": "t", "createdAt": "2026-03-01T00:00:00Z", "updatedAt": format!("2026-03-0{day}T00:00:00Z"), "severity": severity});
    let folder = Folder::with("q", lines(&[finding(3, 8), finding(2, 2)]));
    assert_eq!(each(&folder, "q", "severity"), json!(["high"]));
}

#[test]
fn an_automatic_closure_is_no_benign_label() {
    let header = "IncidentNumber,Title,Severity,Classification,ModifiedBy\n";
    let rows =
        "1,t,Low,FalsePositive,Playbook - noise\n2,t,Low,FalsePositive,On call\n3,t,Low,TruePositive,Automation rule\n";
    assert_eq!(
        each(&Folder::with("q", format!("{header}{rows}")), "q", "truth"),
        json!(["unlabelled", "benign", "real"])
    );
}

#[test]
fn a_sarif_result_takes_its_level_rank_and_message_from_its_run() {
    let rules = json!([{"id": "R", "defaultConfiguration": {"level": "note", "rank": 10}, "properties": {"security-severity": "0.0"},
        "messageStrings": {"m": {"text": "{{{0}}} is unused"}}}]);
    let result = |more: Value| {
        let mut result = json!({"ruleId": "R/part", "message": {"id": "m", "arguments": ["x"]}});
        result.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        result
    };
    let results = [
        json!({}),
        json!({"level": "note"}),
        json!({"level": "note", "rank": -1}),
        json!({"kind": "review"}),
        json!({"kind": "pass"}),
        json!({"baselineState": "absent"}),
    ];
    let invocation = json!({"executionSuccessful": false, "ruleConfigurationOverrides": [{"descriptor": {"index": 0}, "configuration": {"level": "error"}}]});
    let run = json!({"results": results.map(result), "tool": {"driver": {"name": "t", "rules": rules}}, "invocations": [invocation]});
    let folder = Folder::with("q", json!({"version": "2.1.0", "runs": [run]}).to_string());
    assert_eq!(each(&folder, "q --bar 50", "rule"), json!(["floor", "cleared", "unreadable", "unreadable"]));
    assert_eq!(each(&folder, "q", "title")[0], "{x} is unused");
    assert_warns(&inspect(&folder, "q"), "a tool failed");
}

#[test]
fn an_answer_that_says_it_is_incomplete_gets_a_warning() {
    let items = json!([{"id": "a", "score": 1}]);
    for (envelope, naming) in [
        (json!({"issues": items, "total": 2}), "one page"),
        (json!({"incidents": items, "more": true}), "one page"),
        (json!({"tickets": items, "meta": {"has_more": true}}), "one page"),
        (json!({"hits": {"hits": items}, "_shards": {"failed": 2}}), "2 shards failed"),
        (json!({"results": items, "messages": [{"type": "FATAL", "text": "out of memory"}]}), "out of memory"),
    ] {
        assert_warns(&inspect(&Folder::with("q", envelope.to_string()), "q"), naming);
    }
}

#[test]
fn an_id_that_holds_the_truth_is_not_sent_to_a_triager() {
    let folder = Folder::with("q", "alert_id,title\nattack_1,t\n");
    folder.run("cutline ask q --map truth=alert_id --real 'attack*' --with 'cat >sent'");
    assert_eq!(folder.read("sent"), "{\"title\":\"t\",\"id\":\"q:2\"}\n");
}
