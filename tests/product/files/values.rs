//! Values that are wrapped, quoted or named in other ways, and fields that are made from others.

use serde_json::json;

use super::{assert_warns, each, inspect};
use crate::support::Folder;

#[test]
fn a_field_that_looks_like_a_severity_or_a_truth_is_taken_or_pointed_to() {
    let folder = Folder::with("q", "id,score,Alert Level,finding\na,1,1 - Critical,TP\nb,1,Minor,FP\nc,1,P2,FP\n");
    assert_eq!(each(&folder, "q --bar 5", "rule"), json!(["floor", "cleared", "floor"]));
    assert_warns(&inspect(&folder, "q"), "--map truth=finding");
    for (header, first, second) in
        [("band", "low", "high"), ("level", "1", "3"), ("severity,priority", "low,low", "low,high")]
    {
        folder.write("q", format!("id,score,{header}\na,1,{first}\nb,1,{second}\n"));
        assert_warns(&inspect(&folder, "q"), &format!("--map severity={}", header.rsplit(',').next().unwrap()));
    }
}

#[test]
fn a_severity_that_first_varies_late_or_stands_in_a_folder_s_name_is_pointed_to() {
    for (header, usual, late) in [("level", "", "High"), ("severity,priority", "low,low", "low,High")] {
        let folder = Folder::with("q", format!("score,{header}\n{}1,{late}\n", format!("1,{usual}\n").repeat(300)));
        assert_warns(&inspect(&folder, "q"), &format!("--map severity={}", header.rsplit(',').next().unwrap()));
    }
    let folder = Folder::with("q/high/part.csv", "id,score\na,1\n");
    folder.write("q/low/part.csv", "id,score\nb,1\n");
    assert_warns(&folder.run("cd q && cutline eval . --json").json(), "severity=high");
}

#[test]
fn the_default_floor_of_another_scale_is_at_what_means_high() {
    let folder = Folder::with("q", "score,severity\n1,Minor\n1,Critical\n1,Blocker\n");
    assert_eq!(
        each(&folder, "q --bar 5 --levels Minor,Critical,Blocker", "rule"),
        json!(["cleared", "floor", "floor"])
    );
}

#[test]
fn a_policy_knows_the_severities_that_it_was_tuned_on_and_no_others() {
    let rows = (0..400).map(|id| format!("{id},Minor,{}\n", if id < 200 { "90,tp" } else { "10,fp" }));
    let folder = Folder::with("march", format!("id,severity,score,truth\n{}", rows.collect::<String>()));
    folder.run("cutline tune march --save p.toml").ok();
    folder.write("april", "id,severity,score\na,Trivial,1\nb,Blocker,1\nc,Lowest,1\n");
    assert_eq!(each(&folder, "april --policy p.toml", "rule"), json!(["cleared", "floor", "unreadable"]));
}

#[test]
fn a_ticket_whose_priority_cannot_be_read_surfaces() {
    let folder =
        Folder::with("q", "subject,body,priority\nA,Notes.,2 - High\nB,Notes.,4 - Low\nC,Notes.,4\nD,Notes.,\n");
    assert_eq!(each(&folder, "q", "decision"), json!(["escalate", "close", "escalate", "close"]));
    assert_warns(&inspect(&folder, "q"), "--levels");
    assert_eq!(each(&folder, "q --levels 4,3,2,1", "decision")[2], "close");
    for name in ["freshdesk.json", "jira.csv", "jira.json", "servicenow.json", "zendesk.json"] {
        let decisions = each(&folder, &format!("$FIXTURES/files/presets/{name} --model message"), "decision");
        assert_eq!([&decisions[0], &decisions[2]], ["escalate", "close"], "{name}");
    }
}

#[test]
fn wrapped_values_are_read_and_a_path_goes_into_text() {
    let line = |id: u8, answer: &str| {
        json!({"_id": {"$oid": format!("x{id}")}, "severity": ["low"], "answer": answer}).to_string() + "\n"
    };
    let close = r#"{"verdict": "close", "confidence": [0.95]}"#;
    let answers =
        [close, &format!("Sure:\n```json\n{close}\n```\nDone."), &format!("{close} or {close}"), "I cannot say"];
    let folder = Folder::with("q", (0..).zip(answers).map(|(id, answer)| line(id, answer)).collect::<String>());
    let mapped = "--map verdict=answer.verdict --map confidence=answer.confidence";
    folder.write("plain.csv", "id,severity\nx0,['low']\nx1,low\nx2,low\nx3,low\n");
    for inputs in ["q", "plain.csv --join q"] {
        assert_eq!(
            each(&folder, &format!("{inputs} {mapped}"), "rule"),
            json!(["cleared", "cleared", "unreadable", "unreadable"])
        );
    }
    assert_eq!(each(&folder, "q", "id")[0], "x0");
    folder.run("cutline ask q --map truth=answer.verdict --with 'cat >sent'");
    assert!(!folder.read("sent").contains("close"));
}

#[test]
fn other_writers_quotes_and_row_names_shift_no_cell() {
    let files = [
        "id,title,score\na,\"ran \\\"net, use\\\", twice\",1\nb,\"C:\\dir\\\",9\nc,x,2\n",
        "id\ttitle\tscore\na\t\"Cool roofs\t1\nb\tParks\t9\nc\tGauges of 12\"\t2\n",
        "id\ttitle\tscore\na\t\"Two\n\tlines\"\t1\nb\t\"Never closed\t9\nc\tx\t2\n",
        "\"id\",\"title\",\"score\"\n\"1\",\"a\",\"x\",1\n\"2\",\"b\",\"y\",9\n\"3\",\"c\",\"z\",2\n",
        "\"id\" \"title\" \"score\"\n\"1\" \"a\" \"x, y\" 1\n\"2\" \"b\" \"y\" 9\n\"3\" \"c\" \"z\" 2\n",
    ];
    for text in files {
        let folder = Folder::with("q", text);
        assert_eq!(
            [each(&folder, "q", "id"), each(&folder, "q", "score")],
            [json!(["a", "b", "c"]), json!([1, 9, 2])],
            "{text}"
        );
    }
    assert_eq!(each(&Folder::with("q", files[0]), "q", "title"), json!(["ran \"net, use\", twice", "C:\\dir\\", "x"]));
    let folder = Folder::with("q", "id,title,severity,score\na,\"Cool,low,1\nb,Parks,critical,9\nc,12\",low,1\n");
    assert_eq!(each(&folder, "q --bar 5", "rule"), json!(["unreadable"]));
}

#[test]
fn a_hint_names_the_cause() {
    let folder = Folder::with("q", "verdict,confidence,label,time\nclose,-0.05,-1,09h30 on 1.3.2026\nclose,-0.5,1,\n");
    let report = inspect(&folder, "q");
    ["log-probability", "--real -1", "--time-format"].into_iter().for_each(|hint| assert_warns(&report, hint));
    let mended = "q --map score=confidence --cut score --invert --bar -0.1 --real -1 --benign 1 --time-format '%Hh%M on %d.%m.%Y'";
    assert_eq!(folder.run(&format!("cutline eval {mended} --json")).cells(), [0, 1, 0, 1]);
    assert!(!inspect(&folder, mended)["warnings"].to_string().contains("unreadable time"));
}

#[test]
fn a_derived_field_serves_a_join_a_role_and_a_slice() {
    let folder =
        Folder::with("q", "id,path,score\na,src/Test01.java,1\nb,src/Test01.java,9\nc,lib/Test02.java,1\nd,README,1\n");
    folder.write("labels.csv", "test,truth\nTest01,tp\nTest02,fp\n");
    let derived = r"q --bar 5 --derive 'test=path:(Test\d+)' --join labels.csv";
    assert_eq!(each(&folder, derived, "truth"), json!(["real", "real", "benign", "unlabelled"]));
    let report = folder.run(&format!("cutline eval {derived} --map group=test --by test --json")).json();
    assert_eq!((&report["incidents_missed"], report["slices"].as_array().unwrap().len()), (&json!(0), 3));
    folder.run("cutline eval q --derive 'x=path:a' --derive 'y=x:a'").fails(2, "take it straight from 'path'");
    folder.run("cutline eval q --derive 'x=pth:a'").fails(2, "it has path");
    folder.run("cutline eval q --derive 'x=path:('").fails(2, "the pattern for 'x'");
}

#[test]
fn postgres_keeps_summer_time_in_a_zone_that_is_named_as_an_offset_is() {
    let query = Folder::new().run("cutline sql --table t --dialect postgres --tz CET").ok().out;
    assert!(query.contains("AT TIME ZONE 'Europe/Brussels'"));
}

#[test]
fn a_severity_that_few_items_have_closes_none_of_the_others_and_a_fuller_one_is_pointed_to() {
    let rows = "a,1,,critical\nb,1,,low\nc,1,low,low\nd,1,,low\ne,1,high,low\n";
    let folder = Folder::with("q", format!("id,score,signature_severity,rule_priority\n{rows}"));
    let rules = json!(["unreadable", "unreadable", "cleared", "unreadable", "floor"]);
    assert_eq!(each(&folder, "q --bar 5", "rule"), rules);
    assert_warns(&inspect(&folder, "q"), "--map severity=rule_priority");
}

#[test]
fn nothing_closes_while_two_fields_that_may_be_the_severity_disagree() {
    let agreeing =
        "id,score,signature_severity,rule_priority\n".to_owned() + &"a,1,low,medium\nb,9,high,low\n".repeat(900);
    let folder = Folder::with("q", &agreeing);
    assert!(folder.run("cutline apply q --bar 5 --store first").ok().err.contains("900 closed"));

    folder.write("q", agreeing + "c,1,low,critical\n");
    let doubted = folder.run("cutline apply q --bar 5 --store s");
    assert_eq!((doubted.code, doubted.out.lines().count()), (2, 1801));
    assert!(doubted.err.contains("--map severity=rule_priority"), "{}", doubted.err);
    let settled = folder.run("cutline apply q --bar 5 --store s --map severity=signature_severity").ok();
    assert!(settled.err.contains("901 closed"), "{}", settled.err);

    folder.write("few", "id,score,signature_severity,rule_priority\na,1,low,critical\nb,9,high,low\n");
    let few = folder.run("cutline apply few --bar 5");
    assert_eq!((few.code, few.out.lines().count()), (2, 2));
}
