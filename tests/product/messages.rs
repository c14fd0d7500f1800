//! Mail and tickets, from the file to the decision.

use serde_json::{Value, json};

use crate::support::{Folder, fixture};

const NOW: &str = "--now 2026-03-11T10:00:00Z";

fn inbox(folder: &Folder, options: &str) -> Vec<Value> {
    folder.run(&format!("cutline score $FIXTURES/mail/inbox.mbox --json {options}")).json_lines()
}

fn named<'a>(messages: &'a [Value], name: &str) -> &'a Value {
    messages.iter().find(|message| message["message_id"] == format!("{name}@example.com")).unwrap()
}

fn eml(subject: &str) -> String {
    format!("From: a@example.com\r\nDate: Wed, 11 Mar 2026 09:00:00 +0000\r\nSubject: {subject}\r\n\r\nSee above.\r\n")
}

fn with_model(edits: &[(&str, &str)]) -> Folder {
    let built_in = include_str!("../../src/score/models/message.toml").to_owned();
    let edited = edits.iter().fold(built_in, |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    Folder::with("mine.toml", edited)
}

#[test]
fn an_mbox_is_scored_with_no_options() {
    let messages = inbox(&Folder::new(), NOW);
    assert_eq!(messages.len(), 10);
    for (name, tier, decision, factors) in [
        ("till", "Critical", "escalate", json!(["explicit_marker", "deadline:2026-03-11", "sentiment_intensity"])),
        // HTML only, written on the 10th in the sender's zone and the 11th in UTC.
        ("quote", "Normal", "escalate", json!(["deadline:2026-03-11"])),
        // Its thread is known only by each reply naming the one before.
        ("plan-5", "Normal", "escalate", json!(["deadline:2026-03-11", "thread_velocity"])),
        ("plan-3", "Low", "close", json!([])),
        ("away", "Low", "close", json!([])),
        ("lamp", "Low", "close", json!([])),
    ] {
        let message = named(&messages, name);
        let found = json!([message["priority_tier"], message["decision"], message["urgency"]["factors"]]);
        assert_eq!(found, json!([tier, decision, factors]), "{name}");
    }
    assert_eq!(named(&messages, "lamp")["sentiment"]["label"], "disappointed");
    assert_eq!(named(&messages, "till")["routing_target"], "surface_now");
}

#[test]
fn a_broken_message_is_flagged_and_surfaced() {
    let messages = inbox(&Folder::new(), NOW);
    let cut = named(&messages, "cut");
    assert_eq!(json!([cut["score"], cut["rule"], cut["flags"]]), json!([0, "unreadable", ["unreadable_record"]]));

    let lost = Folder::with("lost.eml", b"\xff\xfe no headers").run("cutline score lost.eml --json").json();
    assert_eq!(json!([lost["id"], lost["decision"]]), json!(["lost.eml", "escalate"]));
}

#[test]
fn old_mail_fades_when_read_and_is_measured_as_of_its_arrival() {
    let (folder, later) = (Folder::new(), "--now 2026-09-01T00:00:00Z");
    assert_eq!(named(&inbox(&folder, later), "quote")["decision"], "close");
    assert_eq!(folder.run(&format!("cutline eval $FIXTURES/mail/inbox.mbox --json {later}")).cells(), [3, 1, 6, 0]);
}

#[test]
fn a_maildir_and_a_folder_of_files_are_read_in_order() {
    let folder = Folder::new();
    for (path, subject) in [
        ("box/new/200.host", "second"),
        ("box/cur/100.host:2,S", "first"),
        ("box/tmp/300.host", "unfinished"),
        ("box/.Sent/cur/400.host", "sent"),
        ("saved/a.eml", "first"),
        ("saved/more/b.EML", "second"),
        ("saved/notes.txt", "not mail"),
    ] {
        folder.write(path, eml(subject));
    }
    for (name, first_id) in [("box", "100.host"), ("saved", "a.eml")] {
        let messages = folder.run(&format!("cutline score {name} --json")).json_lines();
        assert_eq!(messages.iter().map(|message| &message["title"]).collect::<Vec<_>>(), ["first", "second"]);
        assert_eq!(messages[0]["id"], first_id);
    }
    assert!(folder.run("cutline score box").ok().err.contains(".Sent"));
}

#[test]
fn an_mbox_is_known_by_its_content() {
    let folder = Folder::with("Inbox", std::fs::read(fixture("mail/inbox.mbox")).unwrap());
    for script in
        ["cutline score Inbox --json", "cutline score - --json <Inbox", "gzip Inbox; cutline score Inbox.gz --json"]
    {
        assert_eq!(folder.run(script).json_lines().len(), 10, "{script}");
    }
}

#[test]
fn labels_are_joined_by_message_id() {
    let folder = Folder::with("labels.csv", "id,truth\none@example.com,real\ntwo@example.com,real\n");
    folder.write("saved/1.eml", format!("Message-ID: <one@example.com>\r\n{}", eml("URGENT")));
    folder.write("saved/2.eml", format!("Message-ID: <two@example.com>\r\n{}", eml("Hello")));
    assert_eq!(folder.run("cutline eval saved --join labels.csv --json").cells(), [1, 0, 0, 1]);
}

#[test]
fn tickets_are_messages_too() {
    let tickets = Folder::new().run(&format!("cutline score $FIXTURES/mail/tickets.csv --json {NOW}")).json_lines();
    assert_eq!(tickets.iter().map(|ticket| &ticket["priority_tier"]).collect::<Vec<_>>(), ["High", "Low", "Normal"]);
}

#[test]
fn rows_with_no_text_are_never_batched() {
    let ran = Folder::with("q.csv", "id,words\n1,URGENT\n").run("cutline score q.csv --model message --json");
    assert!(ran.err.contains("[fields]"), "{}", ran.err);
    assert_eq!(ran.json()["rule"], "unreadable");
}

#[test]
fn the_model_file_sets_the_matrix_relationships_markers_and_routes() {
    let folder = with_model(&[
        ("low = { negative = \"Low\"", "low = { negative = \"High\""),
        ("# \"customer.example\" = 0.5", "\"cafe.example\" = 0.5"),
        ("strong = [", "strong = [\"two steps\","),
        (
            "[[settings.route]]",
            "[[settings.route]]\ntarget = 'care'\nwhen = 'polarity < 0 and domain == cafe.example'\n[[settings.route]]",
        ),
    ]);
    let messages = inbox(&folder, &format!("{NOW} --model mine.toml"));
    let lamp = named(&messages, "lamp");
    assert_eq!(
        json!([lamp["score"], lamp["priority_tier"], lamp["rule"], lamp["routing_target"]]),
        json!([13, "High", "floor", "care"])
    );
    assert_eq!(named(&messages, "plan-2")["urgency"]["factors"], json!(["explicit_marker"]));
}

#[test]
fn a_mistake_in_the_model_file_says_what_to_do() {
    for (old, new, naming) in [
        ("negative = \"Critical\"", "negative = \"Dire\"", "`Low`, `Normal`, `High`, `Critical`"),
        ("name = \"medium\"", "name = \"middling\"", "no row for the band 'middling'"),
        ("# \"customer.example\" = 0.5", "\"customer.example\" = 20", "from 0 to 1"),
        ("tier == High", "tier ==", "line"),
    ] {
        with_model(&[(old, new)]).run("cutline score $FIXTURES/mail/inbox.mbox --model mine.toml").fails(2, naming);
    }
}

#[test]
fn the_demo_is_seeded_and_has_every_outcome() {
    let folder = Folder::new();
    folder.run("cutline demo messages --write a.jsonl && cutline demo messages --write b.jsonl && cutline demo messages --write a.csv").ok();
    assert_eq!(folder.read("a.jsonl"), folder.read("b.jsonl"));
    let cells = folder.run("cutline eval a.jsonl --json").cells();
    assert!(cells.iter().all(|&count| count > 0), "{cells:?}");
    assert_eq!(folder.run("cutline eval a.csv --json").cells(), cells);
}

#[test]
fn a_ticket_in_html_reads_as_its_text_would() {
    let factors = |body: &str| {
        let ticket = json!({"id": "t", "subject": "Invoice", "from": "a@example.com", "time": "2026-03-11T09:00:00Z", "body": body});
        let run = Folder::with("q.jsonl", format!("{ticket}\n"))
            .run(&format!("cutline score q.jsonl --model message --json {NOW}"));
        run.json_lines()[0]["urgency"]["factors"].clone()
    };
    let marked_up = "<p>Please pay by&nbsp;<b>Friday</b>.</p><blockquote>This is URGENT</blockquote>";
    assert_eq!(factors(marked_up), json!(["deadline:2026-03-13"]));
    assert_eq!(factors("The page shows <br> as text.\n> This is URGENT\n"), json!([]));
}

#[test]
fn apply_surfaces_pressing_and_broken_mail_and_logs_the_rest() {
    let folder = Folder::new();
    let surfaced = folder
        .run("cutline apply $FIXTURES/mail/inbox.mbox --now 2027-01-01T00:00:00Z --bar 30 --store s")
        .json_lines();
    let rules: Vec<_> = surfaced.iter().map(|message| [&message["id"], &message["rule"]]).collect();
    assert_eq!(rules, [["till@example.com", "floor"], ["cut@example.com", "unreadable"]]);
    assert_eq!(folder.run("cutline audit --store s --json").json_lines().len(), 8);
}
