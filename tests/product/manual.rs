//! The manual stays true: its commands are run, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::support::Folder;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md"), root.join("CHANGELOG.md")]);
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

/// Each `cutline` or `printf` line of a `sh` block exits 0, or as its `# exits N` says. A `text` block right after is its output.
fn run_examples(path: &Path, text: &str) -> usize {
    let folder = Folder::new();
    let mut outputs = 0;
    folder.run("cp -R $FIXTURES fixtures && cutline demo --write alerts.csv").ok();
    for (commands, after) in text.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap()) {
        let mut output = String::new();
        for command in commands
            .replace("\\\n", "")
            .lines()
            .filter(|line| line.starts_with("cutline ") || line.starts_with("printf "))
        {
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
    // Each page runs on a thread of its own, so that one run names every page that fails.
    let pages = pages();
    let outputs: usize = std::thread::scope(|scope| {
        let runs: Vec<_> = pages.iter().map(|(path, text)| scope.spawn(|| run_examples(path, text))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).sum()
    });
    assert!(outputs > 10);
}

/// The anchors that a Markdown viewer makes of a page's headings.
fn anchors(text: &str) -> Vec<String> {
    let headings = text.lines().filter_map(|line| line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' '));
    let kept = headings.map(|heading| heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), ""));
    kept.map(|heading| heading.to_lowercase().replace(' ', "-")).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    target.exists()
        && (anchor.is_empty() || anchors(&std::fs::read_to_string(target).unwrap()).iter().any(|own| own == anchor))
}

#[test]
fn the_links_in_the_manual_lead_to_a_page_and_a_heading() {
    assert_eq!(anchors("# One\ntext\n## 2. `--check`, again"), ["one", "2---check-again"]);
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        let astray = links.filter(|link| !link.contains("://") && !leads_somewhere(&path, link));
        broken.extend(astray.map(|link| format!("{}: {link}", path.display())));
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_paths_in_the_guide_to_the_code_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(root.join("docs/code.md")).unwrap();
    let quoted = text.split('`').skip(1).step_by(2);
    let paths: Vec<&str> = quoted.flat_map(str::split_whitespace).filter(|word| word.contains('/')).collect();
    assert!(paths.contains(&"cli/eval.rs"));
    let missing = paths.into_iter().filter(|path| !root.join(path).exists() && !root.join("src").join(path).exists());
    assert_eq!(missing.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let folder = Folder::new();
    assert!(folder.run("cutline completions bash").ok().out.contains("--max-miss"));
    assert!(folder.run("cutline man").ok().out.contains(r"\-\-max\-miss"));
    assert!(folder.run("cutline man --dir pages && cat pages/cutline-tune.1").ok().out.contains(r"\-\-save"));
}
