//! Evidence that cannot be read, or that another value outweighs, closes nothing. All data here is synthetic.

use serde_json::json;

use crate::support::Folder;

/// The ids of the items that close, in order.
#[track_caller]
fn closed(folder: &Folder, arguments: &str) -> Vec<String> {
    let items = folder.run(&format!("cutline score {arguments} --json")).json_lines();
    let closed = items.iter().filter(|item| item["decision"] == "close");
    closed.map(|item| item["id"].as_str().map_or(item["id"].to_string(), String::from)).collect()
}

fn messages(messages: &[(&str, &str, &str)]) -> String {
    messages
        .iter()
        .map(|(id, subject, body)| format!("{}\n", json!({"id": id, "subject": subject, "body": body})))
        .collect()
}

#[test]
fn mail_in_another_language_or_encrypted_stays_open_under_either_version_of_the_model() {
    let encoded = "TWFkZSB1cCB0ZXh0IHRoYXQgc3RhbmRzIGluIGZvciBhIGNpcGhlciwgbm90aGluZyBtb3JlIHRoYW4gdGhhdA==";
    let inbox = messages(&[
        ("ok", "OK", "Noted."),
        ("menu", "Menu", "Pasta, salad, tiramisu"),
        ("name", "Photos", "Great pictures from the trip, 王伟. See you there."),
        ("quote", "Re: Termin", "Fine with me.\n\n> Passt Ihnen der Termin am kommenden Montag auch noch?"),
        ("de", "Lager", "Seit heute früh kommt keine Bestellung mehr bei uns an."),
        ("mixed", "Weekly report", "Hello,\nnos clients ne peuvent plus payer depuis ce matin."),
        ("word", "Dringend", ""),
        ("ru", "Сбой", "Сервер упал"),
        ("zh", "紧急", "请回电"),
        ("armour", "Notes", "See below.\n-----BEGIN PGP MESSAGE-----\n\nabc\n-----END PGP MESSAGE-----"),
        ("base64", "Notes", encoded),
    ]);
    let folder = Folder::with("q.jsonl", inbox);
    for model in ["message", "message@1"] {
        assert_eq!(closed(&folder, &format!("q.jsonl --model {model}")), ["ok", "menu", "name", "quote"]);
    }
    assert!(folder.run("cutline score q.jsonl --id de").ok().out.contains("language"));

    let model = folder.run("cutline model show message").ok().out;
    folder.write("m.toml", model.replace("\n[settings]\n", "\n[settings]\nlanguages = [\"English\", \"German\"]\n"));
    let with_german = closed(&folder, "q.jsonl --model m.toml");
    assert!(with_german.contains(&"de".to_owned()) && !with_german.contains(&"ru".to_owned()), "{with_german:?}");
}

/// A folder with a model that was learned from one text of each kind.
fn learned_from(benign: &str, real: &str) -> Folder {
    let mut queue = "id,body,truth\n".to_owned();
    for row in 0..100 {
        queue += &format!("a{row},{benign} {row},benign\nb{row},{real} {row},real\n");
    }
    let folder = Folder::with("old.csv", queue);
    folder.run("cutline learn old.csv --use body:text --save m.toml").ok();
    folder
}

#[test]
fn a_learned_model_closes_only_the_language_that_it_has_learned() {
    let english = "thanks for the photos of the party in the garden";
    let german = "vielen Dank für die schönen Bilder in der letzten Woche";
    let new = format!("id,body\nen,{english}\nde,{german}\n");
    let folder = learned_from(english, "nobody here can sign in and we are losing orders");
    folder.write("new.csv", &new);
    assert_eq!(closed(&folder, "new.csv --model m.toml --bar 100"), ["en"]);
    let folder = learned_from(german, "niemand kann sich anmelden und wir verlieren Bestellungen");
    folder.write("new.csv", &new);
    assert_eq!(closed(&folder, "new.csv --model m.toml --bar 100"), ["de"]);
}

#[test]
fn a_blank_escalates_only_in_a_field_that_was_never_blank_also_under_an_older_model_file() {
    let mut queue = "id,rule,site,owner,truth\n".to_owned();
    for row in 0..400 {
        let truth = if row % 2 == 0 { "real" } else { "benign" };
        queue += &format!("a{row},r{},s{},{},{truth}\n", row % 2, row % 3, ["ann", "bob", "", "eve", "max"][row % 5]);
    }
    let folder = Folder::with("old.csv", queue);
    folder.run("cutline learn old.csv --use rule,site,owner --save m.toml").ok();
    folder.run("grep -q '^never_blank' m.toml && grep -v '^never_blank' m.toml >older.toml").ok();
    folder.write("new.csv", "id,rule,site,owner\nwhole,r1,s1,ann\nno-site,r1,,ann\nno-owner,r1,s1,\n");
    for model in ["m.toml", "older.toml"] {
        assert_eq!(closed(&folder, &format!("new.csv --model {model} --bar 100")), ["whole", "no-owner"]);
    }
}

#[test]
fn a_spreadsheets_error_or_a_data_frames_missing_mark_escalates_where_a_blank_does() {
    let mut queue = "id,rule,site,truth\n".to_owned();
    for row in 0..400 {
        let truth = if row % 2 == 0 { "real" } else { "benign" };
        queue += &format!("a{row},r{},s{},{truth}\n", row % 2, row % 3);
    }
    let folder = Folder::with("old.csv", queue);
    folder.run("cutline learn old.csv --use rule,site --save m.toml").ok();
    let mut new = "id,rule,site\nwhole,r1,s1\nchannel,r1,#ops\n".to_owned();
    for (row, mark) in ["#REF!", "#VALUE!", "Err:502", "<NA>", "NaN", "NaT"].iter().enumerate() {
        new += &format!("lost{row},r1,{mark}\n");
    }
    folder.write("new.csv", &new);
    assert_eq!(closed(&folder, "new.csv --model m.toml --bar 100"), ["whole", "channel"]);
}

#[test]
fn a_learned_model_reads_thousands_beside_decimal_commas_in_any_field() {
    let mut queue = "id;bytes;load;truth\n".to_owned();
    for row in 100..200 {
        queue += &format!("a{row};{row};0,5;benign\nb{row};12.{row};0,5;real\n");
    }
    let folder = Folder::with("old.csv", queue);
    folder.run("cutline learn old.csv --use bytes:number --save m.toml").ok();
    folder.write("commas.csv", "id;bytes;load\nlarge;12.534;0,39\nsmall;12;0,5\n");
    folder.write("points.csv", "id,bytes,load\nlarge,12534,0.39\nsmall,12.534,0.5\n");
    for file in ["commas.csv", "points.csv"] {
        assert_eq!(closed(&folder, &format!("{file} --model m.toml --bar 50")), ["small"]);
    }
    folder.write("both.csv", "id;bytes;load\na;12.534;0,39\nb;12;0.5\n");
    folder.run("cutline score both.csv --model m.toml").fails(2, "--decimal");
}

#[test]
fn the_entry_of_a_list_that_keeps_an_item_open_counts() {
    let calm = json!({"severity": "low", "verdict": "close", "confidence": 0.99});
    let mut lines = String::new();
    // The longer lists come after the records from which the fields are learnt.
    for row in 0..250 {
        lines += &format!("{}\n", json!({"id": format!("one{row}"), "hits": [calm]}));
    }
    let changes = [
        ("two", "severity", json!("medium")),
        ("critical", "severity", json!("critical")),
        ("odd", "severity", json!("whenever")),
        ("kept", "verdict", json!("escalate")),
        ("unsure", "confidence", json!(0.2)),
    ];
    for (id, field, value) in changes {
        let mut last = calm.clone();
        last[field] = value;
        lines += &format!("{}\n", json!({"id": id, "hits": [calm, calm, last]}));
    }
    let folder = Folder::with("q.jsonl", lines);
    assert_eq!(
        closed(&folder, "q.jsonl --map verdict=hits.0.verdict --map confidence=hits.0.confidence")[250..],
        ["two"]
    );
    folder.write("flat.csv", "id,score,hits.0.severity,hits.1.severity\na,1,low,critical\nb,1,low,\n");
    assert_eq!(closed(&folder, "flat.csv --bar 5"), ["b"]);
}

/// A policy as it was saved before its preset knew of copies or of a second ranking.
fn older_policy(preset: &str, fields: &str) -> String {
    format!(
        "version = 2\nbar = \"none\"\nfloor = \"high\"\n[mapping]\npreset = \"{preset}\"\nresolved = true\n\
         [mapping.fields]\nid = \"id\"\n{fields}\n[[exception]]\nwhen = \"id is present\"\nthen = \"close\"\n"
    )
}

#[test]
fn a_tickets_latest_copy_counts_and_another_accounts_ticket_is_no_copy() {
    let mut lines = String::new();
    for (id, created, updated, priority) in [(1, 1, 9, "high"), (1, 1, 2, "low"), (2, 1, 2, "low"), (2, 3, 4, "high")] {
        let ticket = json!({
            "id": id, "subject": "Printer", "raw_subject": "Printer", "priority": priority,
            "created_at": format!("2026-03-0{created}T09:00:00Z"), "updated_at": format!("2026-03-0{updated}T09:00:00Z"),
        });
        lines += &format!("{ticket}\n");
    }
    let folder = Folder::with("q.jsonl", lines);
    folder.write("p.toml", older_policy("zendesk", "time = \"created_at\"\nseverity = \"priority\""));
    for rule in ["--close-when 'id is present'", "--policy p.toml"] {
        assert_eq!(closed(&folder, &format!("q.jsonl {rule}")), ["2"]);
    }
}

#[test]
fn a_second_ranking_raises_the_severity() {
    let mut lines = String::new();
    for (id, priority) in [
        ("unranked", json!(null)),
        ("p1", json!({"name": "P1"})),
        ("p4", json!({"name": "P4"})),
        ("own", json!({"name": "Gold"})),
    ] {
        lines += &format!("{}\n", json!({"id": id, "incident_number": 1, "urgency": "low", "priority": priority}));
    }
    let folder = Folder::with("q.jsonl", lines);
    folder.write("p.toml", older_policy("pagerduty", "severity = \"urgency\""));
    for rule in ["--close-when 'id is present'", "--policy p.toml"] {
        assert_eq!(closed(&folder, &format!("q.jsonl {rule}")), ["unranked", "p4"]);
    }
    folder.write("jira.csv", "Issue key,Summary,Priority,Severity\nS-1,Typo,Blocker,Minor\nS-2,Typo,Minor,Minor\n");
    assert_eq!(closed(&folder, "jira.csv --close-when 'Summary == Typo'"), ["S-2"]);
}
