//! Values that a plain reading would pass over, and that keep an item open. Every file here is synthetic.

use serde_json::{Value, json};

use super::{assert_warns, each, inspect};
use crate::support::Folder;

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn a_key_that_stands_twice_with_two_values_is_unreadable() {
    let rows = [
        r#"{"id":"a","severity":"low","score":1}"#,
        r#"{"id":"b","severity":"critical","score":1,"severity":"low"}"#,
        r#"{"id":"c","severity":"low","score":1,"severity":"low"}"#,
        r#"{"id":"d","severity":"low","score":90,"score":1}"#,
    ];
    for text in [rows.join("\n"), format!("[{}]", rows.join(",\n"))] {
        let rules = each(&Folder::with("q", text), "q --bar 5", "rule");
        assert_eq!(rules, json!(["cleared", "unreadable", "cleared", "unreadable"]));
    }
    let answer = json!({"id": "a", "answer": r#"{"verdict": "escalate", "verdict": "close"}"#});
    let folder = Folder::with("q", lines(&[answer]));
    assert_eq!(each(&folder, "q --map verdict=answer.verdict", "rule"), json!(["unreadable"]));
}

#[test]
fn a_severity_in_a_list_raises_the_items_own_however_late_the_first_list_comes() {
    let plain = json!({"severity": "low", "score": 1, "detail": {"detections": []}});
    let listing =
        |severity| json!({"severity": "low", "score": 1, "detail": {"detections": [{}, {"severity": severity}]}});
    for before in [0, 30_000] {
        let text = lines(std::slice::from_ref(&plain)).repeat(before) + &lines(&[listing("info"), listing("critical")]);
        let folder = Folder::with("q", text);
        let report = inspect(&folder, "q");
        assert_eq!([&report["severity"]["low"], &report["severity"]["critical"]], [before + 1, 1]);
    }
    let folder = Folder::with("q", lines(&[plain.clone(), listing("critical")]));
    assert_eq!(folder.run("cat q | cutline apply - --bar 5 --store s").json()["cutline"]["rule"], "floor");
}

#[test]
fn a_preset_says_which_listed_severities_are_the_items() {
    let incident = json!({"incidentId": 1, "incidentName": "i", "severity": "low", "alerts": [{"severity": "low"}, {"severity": "high"}]});
    assert_eq!(each(&Folder::with("q", lines(&[incident])), "q", "severity"), json!(["high"]));
    let alert = json!({"kibana.alert.severity": "low", "parameters": {"severity_mapping": [{"severity": "critical"}]}});
    assert_eq!(each(&Folder::with("q", lines(&[alert])), "q", "severity"), json!(["low"]));
}

#[test]
fn a_severity_in_another_language_is_read_or_doubted() {
    for (name, low, high) in
        [("Schweregrad", "niedrig", "Kritisch"), ("Gravité", "Faible", "Élevée"), ("重大度", "低", "高")]
    {
        let folder = Folder::with("q", format!("id,{name},score\na,{low},1\nb,{high},1\n"));
        assert_eq!(each(&folder, "q --bar 5", "rule"), json!(["cleared", "floor"]), "{name}");
    }
    for text in ["id,Einstufung,score\na,niedrig,1\nb,hoch,1\n", "id,Schweregrad,score\na,4,1\nb,1,1\n"] {
        Folder::with("q", text).run("cutline apply q --bar 5 --store s").fails(2, "--map severity=");
    }
}

#[test]
fn only_the_latest_of_an_items_rows_counts_whichever_comes_first() {
    let day = |day: u8| format!("2026-03-0{day}T09:00:00Z");
    let splunk = |reviewed: Value, urgency| json!({"event_id": "e", "rule_title": "t", "_time": day(1), "review_time": reviewed, "urgency": urgency});
    let elastic = |updated: Value, severity| json!({"kibana.alert.uuid": "u", "@timestamp": day(1), "kibana.alert.workflow_status_updated_at": updated, "kibana.alert.severity": severity});
    let servicenow = |updated, priority| json!({"Number": "INC1", "Short description": "t", "Updated": day(updated), "Priority": priority});
    let ocsf = |modified, severity| json!({"finding_info": {"uid": "f", "modified_time": day(modified)}, "time": day(1), "severity_id": severity});
    for mut rows in [
        [splunk(Value::Null, "low"), splunk(day(2).into(), "high")],
        [elastic(Value::Null, "low"), elastic(day(2).into(), "high")],
        [servicenow(1, "4 - Low"), servicenow(2, "2 - High")],
        [ocsf(1, 2), ocsf(2, 4)],
    ] {
        for _ in 0..2 {
            let report = inspect(&Folder::with("q", lines(&rows)), "q");
            assert_eq!([&report["items"], &report["severity"]["high"], &report["unreadable"]], [1, 1, 0], "{rows:?}");
            rows.reverse();
        }
    }
}

#[test]
fn two_updates_of_one_moment_that_differ_close_nothing() {
    let header = "event_id,rule_title,_time,urgency,risk_score\n";
    let rows = "a,t,2026-03-01T09:00:00Z,critical,1\na,t,2026-03-01T09:00:00Z,low,1\n\
                b,t,2026-03-01T09:00:00Z,low,1\nb,t,2026-03-01T09:00:00Z,low,1.0\n";
    assert_eq!(
        each(&Folder::with("q", format!("{header}{rows}")), "q --bar 5", "rule"),
        json!(["unreadable", "cleared"])
    );
}

#[test]
fn a_servicenow_pair_is_read_by_its_value_and_matched_by_how_it_is_shown_too() {
    let pair = |value: &str, shown: &str| json!({"display_value": shown, "value": value});
    let ticket = |number, priority, group| {
        json!({"number": pair(number, number), "short_description": pair("Printer", "Printer"), "score": 1,
            "priority": pair(priority, "a site's own word"), "assignment_group": pair("9f2c", group)})
    };
    let tickets = [ticket("INC1", "4", "Desk"), ticket("INC2", "1", "Desk"), ticket("INC3", "4", "Security")];
    let folder = Folder::with("q", json!({"result": tickets}).to_string());
    let flags = "q --bar 5 --escalate-when 'assignment_group == Security'";
    assert_eq!(each(&folder, flags, "decision"), json!(["close", "escalate", "escalate"]));
    assert_eq!(each(&folder, "q", "id"), json!(["INC1", "INC2", "INC3"]));
    assert_eq!(each(&folder, "q", "title")[0], "Printer");
}

#[test]
fn a_sarif_result_means_the_rule_at_its_index_or_else_the_gravest_with_its_id() {
    let rule = |id, level| json!({"id": id, "defaultConfiguration": {"level": level}});
    let tool = json!({"driver": {"name": "t", "rules": [rule("R", "error"), rule("R", "note"), rule("S", "warning")]},
        "extensions": [{"name": "pack", "rules": [rule("R", "warning")]}]});
    let results = json!([
        {"ruleId": "R", "ruleIndex": 1},
        {"ruleId": "R"},
        {"ruleId": "S", "ruleIndex": 1},
        {"rule": {"id": "R", "index": 0, "toolComponent": {"name": "pack"}}},
    ]);
    let folder =
        Folder::with("q", json!({"version": "2.1.0", "runs": [{"tool": tool, "results": results}]}).to_string());
    assert_eq!(each(&folder, "q", "severity"), json!(["low", "high", "medium", "medium"]));
}

#[test]
fn splunks_messages_are_reported_and_are_no_items() {
    let result = json!({"preview": false, "result": {"event_id": "e", "rule_title": "t", "urgency": "low"}});
    let fatal = json!({"messages": [{"type": "FATAL", "text": "the disk is full"}]});
    let rows = [fatal, result, json!({"preview": false, "lastrow": true})];
    let indented: String = rows.iter().map(|row| format!("{row:#}\n")).collect();
    for text in [lines(&rows), indented, json!(rows).to_string()] {
        let folder = Folder::with("q", text);
        assert_eq!(each(&folder, "q", "id"), json!(["e"]));
        assert_warns(&inspect(&folder, "q"), "the disk is full");
    }
    let chat = json!({"messages": [{"role": "user", "type": "text", "text": "hello"}], "score": 1});
    assert_eq!(inspect(&Folder::with("q", lines(&[chat])), "q")["items"], 1);
}

#[test]
fn a_year_is_a_date() {
    let folder = Folder::with("q", "id,date\na,2019\nb,2019-03\nc,2020 Jan 1\n");
    let report = folder.run("cutline eval q --json").json();
    assert_eq!([&report["days"], &report["unreadable"]], [366, 0]);
    assert_eq!(each(&folder, "q --since 2019 --until 2019", "id"), json!(["a", "b"]));
}

#[test]
fn a_models_answers_are_offered_as_the_verdict_and_peoples_as_the_truth() {
    let row =
        |answer| json!({"raw": json!({"classification": answer, "confidence": 0.9}).to_string(), "gpt4_says": answer});
    let mut rows = [row("Malicious"), row("False Positive")];
    let said = inspect(&Folder::with("q", lines(&rows)), "q")["warnings"].to_string();
    assert!(said.contains("--map verdict=raw.classification --map confidence=raw.confidence"), "{said}");
    assert!(!said.contains("truth=raw") && !said.contains("truth=gpt"), "{said}");
    for row in &mut rows {
        row["grade"] = "Benign".into();
    }
    assert_warns(&inspect(&Folder::with("q", lines(&rows)), "q"), "--map truth=grade");
}

#[test]
fn a_batchs_results_join_on_the_id_that_was_sent_and_a_failed_request_closes_nothing() {
    let answer = r#"{"verdict": "close"}"#;
    let chat = [
        json!({"id": "req_2", "custom_id": "b", "response": null, "error": {"message": "expired"}}),
        json!({"id": "req_1", "custom_id": "a", "response": {"body": {"choices": [{"message": {"content": answer}}]}}}),
    ];
    let messages = [json!({"custom_id": "a", "result": {"message": {"id": "m", "content": [{"text": answer}]}}})];
    for (rows, path) in
        [(&chat[..], "response.body.choices.0.message.content"), (&messages, "result.message.content.0.text")]
    {
        let folder = Folder::with("q", "id,truth\na,benign\nb,real\n");
        folder.write("batch", lines(rows));
        let flags = format!("q --join batch --map id=id --map verdict={path}.verdict");
        assert_eq!(each(&folder, &flags, "decision"), json!(["close", "escalate"]));
        assert_eq!(each(&folder, &flags, "id"), json!(["a", "b"]));
        assert_warns(&inspect(&folder, "q --join batch"), &format!("--map verdict={path}.verdict"));
    }
}

/// A folder with a policy that was chosen on scores from 10 to 90.
fn with_policy() -> Folder {
    let row = |id: u32| format!("{id},low,{},{}\n", if id < 200 { 10 + id % 30 } else { 90 }, u8::from(id >= 200));
    let folder = Folder::with("march", format!("id,severity,score,truth\n{}", String::from_iter((0..400).map(row))));
    folder.run("cutline tune march --save p.toml").ok();
    folder
}

#[test]
fn a_small_pull_without_a_severity_escalates_unless_the_field_seems_renamed() {
    let folder = with_policy();
    folder.write("lacking", r#"{"id": "a", "score": 10}"#);
    assert_eq!(folder.run("cutline apply lacking --policy p.toml --store s").json()["cutline"]["rule"], "unreadable");
    folder.write("renamed", r#"{"id": "a", "score": 10, "rating": "low"}"#);
    folder.write("large", "{\"id\": 1, \"score\": 10}\n".repeat(30));
    for pull in ["renamed", "large"] {
        folder.run(&format!("cutline apply {pull} --policy p.toml --store s")).fails(2, "--map severity=");
    }
}

#[test]
fn a_policy_saved_with_the_answer_on_a_quiet_pull_takes_quiet_and_usual_pulls() {
    let folder = with_policy();
    let row = |id: u32| format!("q{id},low,{},{}\n", if id < 200 { 1 + id % 5 } else { 9 }, u8::from(id >= 200));
    folder.write("quiet", format!("id,severity,score,truth\n{}", String::from_iter((0..400).map(row))));
    folder.run("cutline apply quiet --policy p.toml --store s").fails(2, "--accept scale");
    folder.run("cutline tune quiet --policy p.toml --accept scale --save p.toml").ok();
    for pull in ["quiet", "march"] {
        folder.run(&format!("cutline apply {pull} --policy p.toml --store s")).ok();
    }
}
