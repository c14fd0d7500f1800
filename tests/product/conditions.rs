//! What conditions mean in a queue, from flags and from policies of both versions. The queues are synthetic.

use crate::support::Folder;

const QUEUE: &str = "\
id,verdict,confidence,host,version,seen,Labels,Labels
a,close,0.99,dc-01,1.10,13/04/2025,noise,security
b,close,0.99,lab-7,1.1,03/07/2025,noise,
c,close,0.99,\"lab-7, dc-01\",1.9,2026-01-05,noise,noise
d,close,0.99,#REF!,2.0.3,,security,
e,close,0.99,lab-*,1.10,,,
";

/// The ids of the items that close, run together.
fn closed(folder: &Folder, options: &str) -> String {
    let items = folder.run(&format!("cutline score q.csv --json {options}")).json_lines();
    items.iter().filter(|item| item["decision"] == "close").map(|item| item["id"].as_str().unwrap()).collect()
}

fn policy(bar: &str, exception: &str) -> Folder {
    let folder = Folder::with("q.csv", QUEUE);
    folder.write("p.toml", format!("version = 2\nbar = {bar}\n[[exception]]\n{exception}\n"));
    folder
}

#[test]
fn one_value_keeps_an_item_open_and_all_must_agree_to_close_it() {
    let folder = Folder::with("q.csv", QUEUE);
    for (options, wanted) in [
        ("--escalate-when 'host == dc-*'", "be"),
        ("--escalate-when 'host != lab-*'", "be"),
        ("--escalate-when 'host is present and not host == lab-*'", "be"),
        ("--escalate-when 'labels == security'", "bc"),
        ("--bar none --close-when 'host == lab-*'", "be"),
        ("--bar none --close-when 'host != dc-01'", "be"),
        ("--bar none --close-when 'labels == noise'", "bc"),
        ("--bar none --close-when 'version < 1.10'", "bc"),
        ("--bar none --close-when 'seen < 2025-06-01'", "a"),
        ("--bar none --close-when 'seen < 2025-06-01' --date-order mdy", "b"),
    ] {
        assert_eq!(closed(&folder, options), wanted, "{options}");
    }
}

#[test]
fn json_numbers_keep_their_digits() {
    let folder = Folder::with(
        "q.csv",
        "{\"id\":\"a\",\"account\":123456789012345678901,\"version\":1.10}\n\
         {\"id\":\"b\",\"account\":123456789012345678902,\"version\":1.1}\n",
    );
    assert_eq!(closed(&folder, "--close-when 'account == 123456789012345678901'"), "a");
    assert_eq!(closed(&folder, "--close-when 'version == 1.10'"), "a");
}

#[test]
fn an_exception_of_the_first_version_never_starts_to_close_more() {
    for (bar, exception, before, now) in [
        ("'none'", "when = 'host == lab-*'\nthen = 'close'", "e", "be"),
        ("'none'", "when = 'host == “lab-7”'\nthen = 'close'", "", "b"),
        ("'none'", "when = 'version < 1.10'\nthen = 'close'", "", "bc"),
        ("1.0", "when = 'host == lab-*'\nbar = 0.5", "e", "be"),
        ("0.9", "when = 'host != lab-*'\nthen = 'escalate'", "e", "be"),
    ] {
        let folder = policy(bar, exception);
        assert_eq!(closed(&folder, "--policy p.toml"), before, "{exception}");
        assert!(folder.run("cutline eval q.csv --policy p.toml").ok().err.contains("language = 2"), "{exception}");
        let folder = policy(bar, &format!("{exception}\nlanguage = 2"));
        assert_eq!(closed(&folder, "--policy p.toml"), now, "{exception}");
    }
}

#[test]
fn an_exception_of_the_first_version_keeps_open_what_its_writer_meant() {
    let folder = policy("0.9", "when = 'host == dc-*'\nthen = 'escalate'");
    assert_eq!(closed(&folder, "--policy p.toml"), "be");
    assert!(!folder.run("cutline eval q.csv --policy p.toml").ok().err.contains("language"));
    assert_eq!(closed(&policy("'none'", "when = 'version == 1.10'\nthen = 'close'"), "--policy p.toml"), "ae");
    assert_eq!(closed(&policy("'none'", "when = 'host != \"a%\"'\nthen = 'close'"), "--policy p.toml"), "abce");
    let folder = policy("0.9", "when = 'host == a'\nthen = 'close'\nlanguage = 3");
    folder.run("cutline eval q.csv --policy p.toml").fails(2, "upgrade cutline");
}

#[test]
fn saving_keeps_each_exception_in_its_own_version() {
    let folder = policy("0.9", "when = 'host == lab-*'\nthen = 'close'");
    let benign = (0..300).map(|row| format!("n{row},close,0.95,web,benign\n"));
    let real = (0..300).map(|row| format!("r{row},escalate,0.95,web,real\n"));
    folder.write("past.csv", format!("id,verdict,confidence,host,truth\n{}", benign.chain(real).collect::<String>()));
    folder.write("p.toml", folder.read("p.toml") + "seen = 0\n");
    folder.run("cutline tune past.csv --policy p.toml --escalate-when 'host == dc-*' --save again.toml").ok();
    assert_eq!(folder.read("again.toml").matches("language = 2").count(), 1);
    assert_eq!(closed(&folder, "--policy again.toml --bar none"), "e");
}

#[test]
fn rows_and_closures_are_chosen_by_the_same_language() {
    let folder = Folder::with("q.csv", QUEUE);
    assert_eq!(folder.run("cutline eval q.csv --where 'host == dc-*' --json").json()["items"], 2);
    assert_eq!(folder.run("cutline eval q.csv --where 'labels != security' --json").json()["items"], 2);
    folder.run("cutline apply q.csv --bar 0.9 --store s").ok();
    assert_eq!(folder.run("cutline audit --store s --where 'host == dc-*' --json").json_lines().len(), 2);
}

#[test]
fn what_would_be_misread_is_refused() {
    let folder = Folder::with("q.csv", QUEUE);
    for (condition, remedy) in
        [("host = a or b", "in [a, b]"), ("host:dc-01", "Write =="), ("confidence > 85", "85%"), ("host == dc-%", "*")]
    {
        folder.run(&format!("cutline eval q.csv --escalate-when '{condition}'")).fails(2, remedy);
    }
    for (condition, naming) in [
        ("ip == 2001:db8::/32", "IPv6"),
        ("seen < 2026-03-05T12:00", "time of day"),
        ("n > 12345678901234567891", "over 15 digits"),
        ("host == dc-%", "* in place of %"),
    ] {
        let command = format!("cutline sql --dialect spark --decide --bar 0.9 --escalate-when '{condition}'");
        folder.run(&command).fails(2, naming);
    }
}
