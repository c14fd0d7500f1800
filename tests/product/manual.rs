//! The manual stays true: its commands are run, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::support::Folder;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// What `shown` lacks of the output, whose spacing may differ. An ellipsis, like a line's end, skips any text.
fn lacking(output: &str, shown: &str) -> Option<String> {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let output = squeezed(output);
    let mut from = 0;
    shown
        .split(['\n', '…'])
        .map(squeezed)
        .find(|part| output[from..].find(part).map(|at| from += at + part.len()).is_none())
}

/// Each `cutline` line of a `sh` block exits 0, or as its `# exits N` says. A `text` block right after is its output.
fn run_examples(path: &Path, text: &str) -> usize {
    let folder = Folder::new();
    let mut outputs = 0;
    folder.run("cp -R $FIXTURES fixtures && cutline demo --write alerts.csv").ok();
    for (commands, after) in text.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap()) {
        let mut output = String::new();
        for command in commands.replace("\\\n", "").lines().filter(|line| line.starts_with("cutline ")) {
            let wanted = command.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
            let ran = folder.run(command);
            assert_eq!(ran.code, wanted, "{}: {command}\n{}", path.display(), ran.err);
            output += &(ran.out + &ran.err);
        }
        if let Some((shown, _)) = after.strip_prefix("\n\n```text\n").and_then(|block| block.split_once("```")) {
            assert_eq!(lacking(&output, shown), None, "{}: {commands}{output}", path.display());
            outputs += 1;
        }
    }
    outputs
}

#[test]
fn the_examples_in_the_manual_run_and_print_what_it_shows() {
    assert_eq!([lacking("a  b\nc", "a b…c"), lacking("a b", "b\na")], [None, Some("a".to_owned())]);
    assert!(pages().iter().map(|(path, text)| run_examples(path, text)).sum::<usize>() > 10);
}

#[test]
fn the_links_in_the_manual_lead_somewhere() {
    for (path, text) in pages() {
        let targets = text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.parent().unwrap().join(target).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let folder = Folder::new();
    assert!(folder.run("cutline completions bash").ok().out.contains("--max-miss"));
    assert!(folder.run("cutline man").ok().out.contains(r"\-\-max\-miss"));
    assert!(folder.run("cutline man --dir pages && cat pages/cutline-tune.1").ok().out.contains(r"\-\-save"));
}
