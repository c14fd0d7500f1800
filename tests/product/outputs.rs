//! No output destroys a file, or is easier to read than its source, and a signal leaves nothing behind.

use std::os::unix::fs::PermissionsExt;

use crate::support::Folder;

/// A queue on which `tune` certifies a bar and `learn` finds a model.
fn folder() -> Folder {
    let mut rows = String::from("id,severity,host,score,truth\n");
    for number in 0..800 {
        let is_real = number % 8 < 3;
        let host = if is_real == (number % 5 > 0) { "db" } else { "web" };
        let rest = if is_real { "90,real" } else { "10,benign" };
        rows += &format!("i{number},low,{host},{rest}\n");
    }
    Folder::with("q.csv", rows)
}

/// Each takes the name of its output last.
const WRITERS: [&str; 6] = [
    "cutline tune q.csv --save",
    "cutline learn q.csv --save",
    "cutline report q.csv -o",
    "cutline report q.csv --reading -o",
    "cutline apply q.csv --bar 50 --store own --summary",
    "cutline demo --rows 20 --write",
];

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn no_output_replaces_a_file_that_is_not_its_own() {
    let folder = folder();
    folder.write("source.toml", "kind = \"github\"\nrepository = \"acme/shop\"\n");
    folder.write("other.toml", "model = \"large\"\ncolour = \"blue\"\n");
    folder.write("page.html", "<!doctype html>\n<p>Mine</p>");
    folder.write("notes.md", "# Only a heading\n");
    folder.write("export.json", "{\"id\": \"a\"}\n");
    folder.run("cutline model show insight >written.toml; cutline apply q.csv --bar 50 --store live.db").ok();
    folder.run("ln q.csv hard; ln -s q.csv soft; ln -s live.db to-store").ok();
    let names = "q.csv hard soft live.db to-store source.toml other.toml written.toml page.html notes.md export.json";
    for name in names.split(' ') {
        let before = std::fs::read(folder.path(name)).unwrap();
        for writer in WRITERS {
            folder.run(&format!("{writer} {name}")).fails(2, name);
            assert_eq!(std::fs::read(folder.path(name)).unwrap(), before, "{writer} {name}");
        }
    }
    assert!(!folder.path("own").exists(), "a refused summary must close nothing");
}

#[test]
fn the_names_of_a_stores_files_are_kept_free() {
    let folder = folder();
    folder.run("cutline apply q.csv --bar 50 --store live.db; ln -s live.db-wal dangling").ok();
    for name in ["live.db-wal", "live.db-shm", "dangling", "later.cutline", "new", "new-wal"] {
        folder.run(&format!("cutline apply q.csv --bar 50 --store new --summary {name}")).fails(2, "store");
    }
    folder.run("cutline apply q.csv --bar 50 --store live.db-wal").fails(2, "belongs to the store");
}

#[test]
fn each_output_replaces_its_own_and_an_empty_file() {
    let folder = folder();
    for writer in WRITERS {
        folder.run(&format!(": >out && {writer} out && {writer} out && test -s out")).ok();
    }
}

#[test]
fn a_demo_replaces_any_demo_until_someone_has_edited_it() {
    let folder = Folder::new();
    for name in ["d.csv", "d.jsonl"] {
        let demos = ["alerts", "learned", "history", "memory", "screening", "messages", "backlog", "compare", "alerts"];
        for (seed, demo) in demos.iter().enumerate() {
            folder.run(&format!("cutline demo {demo} --rows {} --seed {seed} --write {name}", 30 + seed)).ok();
        }
        folder.write(name, folder.read(name).replacen("benign", "real", 1));
        folder.run(&format!("cutline demo --write {name}")).fails(2, "remove it");
    }
}

#[test]
fn a_stream_is_written_to_and_never_replaced() {
    let folder = folder();
    let both = folder.run("cutline tune q.csv --save /dev/stdout >both; cat both").ok().out;
    assert!(both.starts_with("# A cutline policy") && both.contains("Certified"), "{both}");
    folder.run("cutline apply q.csv --bar 50 --store s --summary same >same").ok();
    assert!(folder.read("same").contains("\"i0\"") && folder.read("same").contains("\"applied\""));
    let piped = folder.run("mkfifo pipe; cat pipe & cutline demo --rows 3 --write pipe; wait; test -p pipe");
    assert_eq!(piped.json_lines().len(), 3);
    assert_eq!(folder.run("cutline demo --rows 3 --write -").json_lines().len(), 3);
    folder.run("cutline report q.csv -o /dev/stdout >>q.csv").fails(2, "an input");
}

#[test]
fn a_policy_saved_over_another_keeps_what_never_closes_and_is_measured_with_it() {
    let folder = folder();
    folder.run("cutline tune q.csv --escalate-when 'host == db' --save p.toml").ok();
    let first = folder.run("cutline eval q.csv --policy p.toml --json").cells();
    folder.write("p.toml", folder.read("p.toml") + "\n[[exception]]\nwhen = \"host == lab\"\nthen = \"close\"\n");
    let again = folder.run("cutline tune q.csv --save p.toml --json");
    assert!(again.err.contains("are kept: 'host == db'"), "{}", again.err);
    assert!(again.err.contains("not kept without --policy p.toml: 'host == lab'"), "{}", again.err);
    assert_eq!(again.cells(), first);
    folder.run("cutline tune q.csv --escalate-when 'host == db' --save p.toml").ok();
    assert_eq!(folder.read("p.toml").matches("[[exception]]").count(), 1);
    assert_eq!(folder.run("cutline eval q.csv --policy p.toml --json").cells(), first);
}

#[test]
fn a_policy_saved_over_another_keeps_its_store_and_says_what_changed() {
    let folder = folder();
    folder.run("cutline tune q.csv --floor medium --budget 5000 --days 1 --store live.cutline --save p.toml").ok();
    let again = folder.run("cutline tune q.csv --save p.toml").ok();
    assert!(folder.read("p.toml").contains("store = \"live.cutline\""));
    for said in ["is kept: live.cutline", "floor was medium and is now high", "budget was 5000 and is now not set"] {
        assert!(again.err.contains(said), "{said}: {}", again.err);
    }
    assert!(!folder.run("cutline tune q.csv --save p.toml").ok().err.contains("have changed"));
}

#[test]
fn what_is_made_from_a_queue_is_no_easier_to_read_than_it() {
    let make = "umask 022; cutline tune q.csv --save p; cutline learn q.csv --save m; cutline report q.csv -o r; \
        cutline apply q.csv --bar 50 --store s --summary j";
    let folder = folder();
    for source in [0o644, 0o640, 0o600] {
        folder.run(&format!("chmod {source:o} q.csv; rm -f s; {make}")).ok();
        assert_eq!(["p", "m", "r", "s", "j"].map(|name| mode(&folder, name)), [source; 5]);
    }
}

#[test]
fn a_pipe_and_a_closed_folder_are_private_but_an_invited_group_stays() {
    let folder = folder();
    let from_pipe = "umask 022; cat q.csv | cutline apply - --bar 50 --store s";
    folder.run(from_pipe).ok();
    assert_eq!(mode(&folder, "s"), 0o600);
    for (given, left) in [(0o660, 0o660), (0o644, 0o600)] {
        folder.run(&format!("chmod {given:o} s; {from_pipe}")).ok();
        assert_eq!(mode(&folder, "s"), left);
    }
    folder.run("umask 022; mkdir -m 700 closed; cp q.csv closed; cutline report closed/q.csv -o r").ok();
    assert_eq!(mode(&folder, "r"), 0o600);
}

/// A script that signals the command once it has made a file in `t`, and lists what is left there.
fn stopped(command: &str, signal: &str) -> String {
    format!(
        "mkdir -p t; TMPDIR=$PWD/t {command} & until [ -n \"$(ls -A t)\" ]; do sleep 0.01; done; \
         kill -{signal} $!; wait $!; ls -A t"
    )
}

#[test]
fn a_signal_leaves_no_draft_and_no_temporary_file() {
    let folder = folder();
    for signal in ["HUP", "TERM"] {
        for command in ["cutline demo learned --rows 3000000 --write t/big.csv", "cutline ask q.csv --with 'sleep 60'"]
        {
            assert_eq!(folder.run(&stopped(command, signal)).out, "", "{command}, {signal}");
        }
    }
}

#[test]
fn a_hang_up_that_nohup_ignores_does_not_stop_a_run() {
    let folder = Folder::with("q.csv", "id,title\na,one\n");
    let triager = r#"kill -HUP $PPID; sleep 0.2; echo '{"id":"a","verdict":"close","confidence":1}'"#;
    folder.write("triager.sh", triager);
    let answered = folder.run("trap '' HUP; cutline ask q.csv --with '. ./triager.sh'").json();
    assert_eq!(answered["verdict"], "close");
}
