//! Verdicts from a triager, which is a shell script here.

use serde_json::{Value, json};

use super::{Running, column, wait_for};
use crate::support::Folder;

/// Keeps what it is sent, and answers each id with its first argument's fields.
const TRIAGER: &str = r#"tee -a seen | sed 's/.*"id":"\([^"]*\)".*/{"id":"\1",'"$1"'}/'"#;
const CLOSE: &str = r#"sh triager.sh '"verdict":"close","confidence":0.95,"reason":"fine"'"#;

fn folder(rows: &str) -> Folder {
    let folder = Folder::with("q", rows);
    folder.write("triager.sh", TRIAGER);
    folder.write("close.sh", CLOSE);
    folder
}

fn seen(folder: &Folder) -> Vec<Value> {
    folder.read("seen").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn neither_the_truth_nor_an_earlier_verdict_is_sent() {
    let folder = folder("id,title,outcome,label,verdict\na,$(touch ran),tp,tp,escalate\nb,x,tp,tp,close,torn\n");
    let ran = folder.run("cutline ask q --with 'sh close.sh' --map truth=outcome");
    assert!(ran.err.contains("Sending: id, title.\nWithholding: label, outcome, verdict."), "{}", ran.err);
    assert_eq!(column(&ran.json_lines(), "/verdict"), "close escalate");
    assert_eq!(seen(&folder), [json!({"id": "a", "title": "$(touch ran)"})]);
    assert!(!folder.path("ran").exists());
    folder.run("cutline ask q --with 'sh close.sh' --send label").fails(2, "gives the truth away");
    folder.run("cutline ask q --with 'sh close.sh' --send titel").fails(2, "title");
}

#[test]
fn secrets_and_ignored_fields_are_withheld_and_the_dry_run_shows_what_is_sent() {
    let item = json!({"id": "a", "user": {"name": "ann", "email": "ann@example.com"}, "apiKey": "made-up-1",
        "command": "backup --password made-up-2 --all"});
    let folder = folder(&format!("{item}\n"));
    let dry = folder.run("cutline ask q --with 'sh close.sh' --ignore email --dry-run").ok();
    assert!(!folder.path("seen").exists() && !folder.path("q.cutline").exists());
    for part in ["--ignore says: user.email", "secret: apiKey", "in: command"] {
        assert!(dry.err.contains(part), "{}", dry.err);
    }
    let answered = folder.run("cutline ask q --with 'sh close.sh' --ignore email").json();
    assert_eq!(answered["apiKey"], "made-up-1");
    assert_eq!(folder.read("seen"), dry.out);
    assert_eq!(
        seen(&folder),
        [json!({"id": "a", "user": {"name": "ann"}, "command": "backup --password [withheld] --all"})]
    );
    assert_eq!(folder.run("cutline ask q --with 'sh close.sh' --ignore email --dry-run").ok().out, "");
    assert_eq!(folder.run("cutline ask q --dry-run --send-secrets").json(), item);
    assert_eq!(folder.run("cutline ask q --dry-run --send apiKey").json(), json!({"id": "a", "apiKey": "made-up-1"}));
    assert_eq!(folder.run("cutline ask q --dry-run --ignore id,absent").json()["id"], "q:1");
    folder.run("cutline ask q --with 'sh close.sh' --ignore emial").fails(2, "did you mean 'user.email'");
}

#[test]
fn hindsight_is_withheld_unless_the_user_vouches_for_it() {
    let mut rows = String::from("id,title,queue,truth\n");
    for number in 0..200 {
        let (queue, truth) = if number % 4 == 0 { ("forensics", "real") } else { ("archive", "benign") };
        rows += &format!("{number},Odd login,{queue},{truth}\n");
    }
    let folder = folder(&rows);
    let ran = folder.run("cutline ask q --dry-run").ok();
    assert!(ran.err.contains("after triage: queue") && !ran.out.contains("forensics"), "{}", ran.err);
    assert!(folder.run("cutline ask q --dry-run --use +queue").ok().out.contains("forensics"));
}

#[test]
fn an_edit_to_a_script_or_to_what_it_calls_or_reads_asks_again_and_its_log_does_not() {
    let folder = folder("id,title\na,one\n");
    folder.write("prompt.txt", "Be careful.");
    let ask = "cutline ask q --with 'tee -a calls.txt | sh close.sh prompt.txt 2>>errors.txt'";
    folder.run(&format!("{ask} && {ask}")).ok();
    assert_eq!(seen(&folder).len(), 1);
    for (edits, file) in (1..).zip(["close.sh", "triager.sh", "prompt.txt"]) {
        folder.run(&format!("echo ' # edited' >>{file} && {ask} && {ask}")).ok();
        assert_eq!(seen(&folder).len(), 1 + edits, "{file}");
    }
}

#[test]
fn a_truth_that_is_called_verdict_is_kept_beside_the_answer() {
    let folder = folder("id,verdict\na,tp\n");
    folder.run("cutline ask q --with 'sh close.sh' --map truth=verdict >asked").ok();
    assert_eq!(seen(&folder), [json!({"id": "a"})]);
    assert_eq!(folder.run("cutline eval asked --map truth=verdict --json").cells(), [0, 0, 0, 1]);
}

#[test]
fn a_presets_disposition_is_withheld() {
    let finding = json!({"Id": "f", "Title": "t", "CreatedAt": "2026-01-01T00:00:00Z", "Severity": {"Label": "LOW"},
        "VerificationState": "TRUE_POSITIVE", "Note": {"Text": "confirmed"}});
    let folder = folder(&format!("{finding}\n"));
    folder.run("cutline ask q --with 'sh close.sh' --preset security-hub").ok();
    let sent = folder.read("seen");
    assert!(sent.contains("LOW") && !sent.contains("TRUE_POSITIVE") && !sent.contains("confirmed"), "{sent}");
}

#[test]
fn items_with_one_id_or_none_each_get_their_own_answer() {
    let folder = folder("id,title\na,one\na,two\n,three\n");
    let answered = folder.run("cutline ask q --with 'sh close.sh | grep -v \"#\"'").json_lines();
    assert_eq!([column(&seen(&folder), "/id"), column(&answered, "/verdict")], ["a a#2 q:4", "close escalate close"]);
}

#[test]
fn a_bad_answer_escalates_and_only_it_is_asked_again() {
    let folder = folder("id,title\na,one\nb,two\nc,three\nd,four\n");
    let script = r#"echo thinking; sh close.sh | sed '/"b"/s/0.95/95/; /"c"/d; /"d"/{p; s/close/escalate/;}'"#;
    folder.write("flawed.sh", script);
    let ran = folder.run("cutline ask q --with 'sh flawed.sh'");
    assert!(
        ["(b): its confidence is 95", "(c)", "(d): it got two"].iter().all(|part| ran.err.contains(part)),
        "{}",
        ran.err
    );
    assert_eq!(column(&ran.json_lines(), "/verdict"), "close escalate escalate escalate");
    assert_eq!(folder.run("cutline ask q --with 'sh flawed.sh'").json_lines()[0]["reason"], "fine");
    assert_eq!(column(&seen(&folder), "/id"), "a b c d b c d");
    folder.run("rm seen; cutline ask q --with 'sh flawed.sh' --fresh && cutline ask q --with 'sh close.sh'").ok();
    assert_eq!(seen(&folder).len(), 8);
}

#[test]
fn a_command_that_answers_nothing_is_an_error() {
    let folder = folder("id,title\na,one\n");
    for (command, why) in
        [("true", "printed nothing"), ("echo no key >&2; exit 3", "no key"), ("sleep 600", "timed out")]
    {
        let ran = folder.run(&format!("cutline ask q --timeout 1 --with '{command}'"));
        ran.fails(2, why);
        assert_eq!(ran.out, "");
    }
}

#[test]
fn batches_run_at_once_and_a_stopped_run_resumes() {
    let folder = folder("id,title\na,one\nb,two\n");
    let script = "read -r item; case $item in *one*) [ -e go ] || exec sleep 600;; esac; echo \"$item\" | sh close.sh";
    folder.write("stuck.sh", script);
    let mut ask = Running::start(&folder, "cutline ask q --batch 1 --with 'sh stuck.sh'");
    let kept = || {
        let store = rusqlite::Connection::open(folder.path("q.cutline"))?;
        store.query_row("SELECT count(*) FROM answers", [], |row| row.get::<_, i64>(0))
    };
    wait_for(|| folder.path("seen").exists() && kept() == Ok(1));
    assert_eq!(ask.stop(), Some(2));
    let answered = folder.run("touch go; cutline ask q --batch 1 --with 'sh stuck.sh'").json_lines();
    assert_eq!([column(&answered, "/verdict"), column(&seen(&folder), "/id")], ["close close", "b a"]);
}

#[test]
fn papers_are_graded_without_their_citations_venue_or_earlier_grade() {
    let paper = json!({"cid": "p", "title": "t", "venue": "v", "citation_count": 9, "score": 0, "overall": 0});
    let folder = folder(&format!("{paper}\n"));
    folder.write(
        "grade.sh",
        r#"cp "$CUTLINE_RUBRIC" rubric; sh triager.sh '"score":3,"criteria_hit":["C1"],"reason":"r"'"#,
    );
    folder.run("cutline ask q --model screening --with 'sh grade.sh' >graded").ok();
    assert_eq!(seen(&folder), [json!({"cid": "p", "title": "t", "id": "p"})]);
    assert_eq!(folder.run("cutline score graded --json").json()["band"], "central");
    assert_eq!(folder.read("rubric"), folder.run("cutline ask --print-rubric screening").ok().out);
    folder.run("cutline ask q --model screening --with 'sh grade.sh' --send venue").ok();
    assert_eq!(seen(&folder)[1], json!({"venue": "v", "id": "p"}));
}

#[test]
fn endless_output_is_cut_short_and_none_of_it_counts() {
    let ran = folder("id,title\na,one\n").run("cutline ask q --with 'sh close.sh; yes 1'");
    ran.fails(2, "printed over 64 MiB");
}
