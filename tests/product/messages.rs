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
        (
            "till",
            "Critical",
            "escalate",
            json!([
                "explicit_marker",
                "deadline:2026-03-11",
                "sentiment_intensity",
                "problem",
                "question",
                "unanswered"
            ]),
        ),
        // HTML only, written on the 10th in the sender's zone and the 11th in UTC.
        ("quote", "High", "escalate", json!(["deadline:2026-03-11", "question", "unanswered"])),
        // Its thread is known only by each reply naming the one before.
        (
            "plan-5",
            "High",
            "escalate",
            json!(["deadline:2026-03-11", "thread_velocity", "question", "unanswered", "unsettled"]),
        ),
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
    let folder = Folder::new();
    let later = "--now 2026-09-01T00:00:00Z";
    assert_eq!(named(&inbox(&folder, later), "plan-5")["decision"], "close");
    assert_eq!(folder.run(&format!("cutline eval $FIXTURES/mail/inbox.mbox --json {later}")).cells(), [3, 2, 5, 0]);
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
    assert_eq!(tickets.iter().map(|ticket| &ticket["priority_tier"]).collect::<Vec<_>>(), ["Critical", "Low", "High"]);
}

#[test]
fn rows_with_no_text_are_never_batched() {
    let ran = Folder::with("q.csv", "id,words\n1,URGENT\n").run("cutline score q.csv --model message --json");
    assert!(ran.err.contains("--map body="), "{}", ran.err);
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
    assert_eq!(factors(marked_up), json!(["deadline:2026-03-13", "question", "unanswered"]));
    assert_eq!(factors("The page shows <br> as text.\n> This is URGENT\n"), json!([]));
}

#[test]
fn apply_surfaces_pressing_and_broken_mail_and_logs_the_rest() {
    let folder = Folder::new();
    let surfaced = folder
        .run("cutline apply $FIXTURES/mail/inbox.mbox --now 2027-01-01T00:00:00Z --bar 30 --store s")
        .json_lines();
    let rules: Vec<_> = surfaced.iter().map(|message| [&message["id"], &message["rule"]]).collect();
    assert_eq!(rules, [["quote@example.com", "bar"], ["till@example.com", "floor"], ["cut@example.com", "unreadable"]]);
    assert_eq!(folder.run("cutline audit --store s --json").json_lines().len(), 7);
}

fn mail(id: &str, day: u8, headers: &str, body: &str) -> String {
    format!(
        "From x Mon Mar  2 09:00:00 2026\nFrom: {id}@example.com\nMessage-ID: <{id}>\nSubject: Note\n\
         Date: {day} Mar 2026 09:00:00 +0000\n{headers}\n{body}\n\n"
    )
}

#[test]
fn a_mailing_is_penalised_and_a_discussion_list_is_not() {
    let list = "List-Id: <users.example.com>\nList-Unsubscribe: <mailto:off@example.com>\nPrecedence: bulk\n";
    let mails = [
        mail("person", 10, &format!("{list}List-Post: <mailto:users@example.com>\n"), "Which port does it use?"),
        mail("mailing", 10, list, "Ready for spring?"),
        mail("monitor", 10, "Auto-Submitted: auto-generated\n", "URGENT: disk at 99%"),
    ];
    let scored = Folder::with("in.mbox", mails.concat()).run("cutline score in.mbox --json").json_lines();
    let found: Vec<_> = scored.iter().map(|mail| json!([mail["score"], mail["components"]["bulk"]])).collect();
    assert_eq!(json!(found), json!([[37, 0], [0, 1], [30, 1]]));
}

#[test]
fn a_reply_that_names_only_its_parent_stays_in_the_thread() {
    let mut mails = [
        mail("a", 2, "", "One."),
        mail("b", 3, "In-Reply-To: <a>\n", "Two."),
        mail("c", 4, "In-Reply-To: <b>\n", "Three."),
        mail("d", 5, "In-Reply-To: <c>\n", "Four."),
    ];
    for _ in ["oldest first", "newest first"] {
        let figures = Folder::with("in.mbox", mails.concat()).run("cutline eval in.mbox --by thread --json").json();
        assert_eq!(figures["slices"].as_array().unwrap().len(), 1);
        mails.reverse();
    }
}

#[test]
fn the_body_can_be_named_and_must_then_be_there() {
    let folder = Folder::with("q.csv", "id,subject,words\n1,Hello,The site is down\n");
    assert_eq!(folder.run("cutline score q.csv --map body=words --json").json()["components"]["problem"], 0.6);
    folder.run("cutline score q.csv --map body=wrds").fails(2, "'wrds'");
    folder.run("cutline score q.csv --map body=words --model insight").fails(2, "message model");
}

#[test]
fn a_queue_in_which_the_model_sees_nothing_gets_a_warning() {
    let warns = |body: &str| {
        let folder = Folder::with("q.csv", format!("subject,body\n{}", format!("Hallo,{body}\n").repeat(12)));
        folder.run("cutline score q.csv").ok().err.contains("no signal")
    };
    assert_eq!([warns("Die Kasse geht nicht"), warns("The till does not work")], [true, false]);
}

#[test]
fn a_truth_header_is_measured_with_a_warning_and_learned_from_only_when_named() {
    let mails = [2, 5].map(|day| mail(&format!("m{day}"), day, "X-Truth: benign\n", "Hello."));
    let folder = Folder::with("in.mbox", mails.concat());
    let run = |map: &str| folder.run(&format!("cutline score in.mbox --model history --keys subject --json {map}"));
    assert!(run("").err.contains("any sender can write"));
    assert_eq!(json!([run("").json_lines()[1]["score"], run("").json_lines()[1]["truth"]]), json!([null, "benign"]));
    for map in ["--map truth=X-Truth", "--map truth=truth"] {
        assert!(!run(map).err.contains("any sender"));
        assert_eq!(run(map).json_lines()[1]["score"], 0);
    }
}

#[test]
fn a_policy_keeps_the_version_of_its_model() {
    let folder = Folder::with("in.mbox", mail("a", 2, "X-Truth: real\n", "The site is down."));
    let policy = "version = 1\ncut = 'score'\nbar = 30.0\nmodel = 'message'\n";
    let decision = |version: &str| {
        folder.write("p.toml", format!("{policy}{version}"));
        folder.run("cutline score in.mbox --policy p.toml --json")
    };
    assert_eq!(decision("").json()["decision"], "close");
    assert_eq!(folder.run("cutline score in.mbox --model message@1 --json").json()["score"], 0);
}
