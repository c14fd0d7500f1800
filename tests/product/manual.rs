//! The manual stays true: its commands are run, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::support::Folder;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each `cutline` line of a `sh` block exits 0, or as its `# exits N` says.
#[test]
fn the_commands_in_the_manual_run() {
    let mut commands_run = 0;
    for (path, text) in pages() {
        let blocks = text.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap().replace("\\\n", ""));
        let commands: Vec<String> = blocks
            .flat_map(|block| {
                block.lines().filter(|line| line.starts_with("cutline ")).map(String::from).collect::<Vec<_>>()
            })
            .collect();
        let folder = Folder::new();
        folder.run("cp -R $FIXTURES fixtures && cutline demo --write alerts.csv").ok();
        for command in commands {
            let (ran, wanted) = (
                folder.run(&command),
                command.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap()),
            );
            assert_eq!(ran.code, wanted, "{}: {command}\n{}", path.display(), ran.err);
            commands_run += 1;
        }
    }
    assert!(commands_run > 20);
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
