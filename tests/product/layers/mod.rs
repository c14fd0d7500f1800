//! The shape that docs/code.md describes: imports point down, a type's methods stay in its folder, and no circles.

mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::sources::Sources;

/// The folders of `src/`, from the top down.
const LAYERS: [&str; 18] = [
    "cli", "tui", "demo", "report", "sql", "state", "apply", "triager", "connect", "explain", "dataset", "store",
    "policy", "score", "read", "queue", "net", "system",
];
/// Files that import each other must lie side by side, and be no more than this.
const SMALL_MODULE: usize = 5;

fn layer(file: &str) -> &str {
    file.split('/').next().unwrap()
}

fn upward_imports(sources: &Sources) -> Vec<String> {
    let place = |file: &str| LAYERS.iter().position(|name| *name == layer(file));
    let uses = sources.uses().into_iter().flat_map(|(file, used)| used.into_iter().map(move |used| (file, used)));
    uses.filter(|(file, used)| place(used) < place(file)).map(|(file, used)| format!("{file} uses {used}")).collect()
}

/// A folder may implement its own trait for a type below it, which adds nothing to that type elsewhere.
fn foreign_impls(sources: &Sources) -> Vec<String> {
    let foreign = sources.impls().into_iter().filter(|(file, of_type, of_trait)| {
        layer(file) != layer(of_type) && of_trait.is_none_or(|of_trait| layer(of_trait) != layer(file))
    });
    foreign.map(|(file, of_type, _)| format!("{file} has an impl for a type of {of_type}")).collect()
}

fn circles(sources: &Sources) -> Vec<String> {
    let uses = sources.uses();
    let reached = |from: &str| {
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(uses[from].iter().copied()));
        while let Some(file) = next.pop() {
            if reached.insert(file) {
                next.extend(&uses[file]);
            }
        }
        reached
    };
    let reach: BTreeMap<&str, _> = uses.keys().map(|file| (*file, reached(file))).collect();
    let circle_of =
        |file: &&str| Vec::from_iter(reach[file].iter().copied().filter(|other| reach[other].contains(file)));
    let is_small_module = |files: &Vec<&str>| {
        let folders: BTreeSet<_> = files.iter().map(|file| Path::new(file).parent()).collect();
        files.len() <= SMALL_MODULE && folders.len() <= 1
    };
    let circles: BTreeSet<Vec<&str>> = uses.keys().map(circle_of).filter(|files| !is_small_module(files)).collect();
    let imports = |files: &Vec<&str>| -> String {
        let within = |file: &str| Vec::from_iter(uses[file].iter().copied().filter(|used| files.contains(used)));
        files.iter().map(|file| format!("\n  {file} uses {}", within(file).join(", "))).collect()
    };
    circles.iter().map(|files| format!("{} files import each other:{}", files.len(), imports(files))).collect()
}

/// The Rust files in the folders of `src/`, with their text.
fn files() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = walkdir::WalkDir::new(&root).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
    let file = |path: std::path::PathBuf| {
        (path.strip_prefix(&root).unwrap().display().to_string(), std::fs::read_to_string(&path).unwrap())
    };
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(file).collect()
}

#[test]
fn the_code_keeps_its_shape() {
    let files = files();
    let sources = Sources::new(files.iter().map(|(file, text)| (file.as_str(), text.as_str())));
    let faults = [upward_imports(&sources), foreign_impls(&sources), circles(&sources)].concat();
    assert!(faults.is_empty(), "see docs/code.md:\n{}", faults.join("\n"));
}

#[test]
fn every_folder_has_a_place_and_only_the_dashboard_draws() {
    let guide = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/code.md")).unwrap();
    let listed = guide.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |")).map(|(name, _)| name);
    assert_eq!(Vec::from_iter(listed), LAYERS);
    for (file, text) in files() {
        assert!(LAYERS.contains(&layer(&file)), "{file} is in no layer");
        assert!(layer(&file) == "tui" || !text.contains("ratatui::"), "{file} uses ratatui");
    }
}

#[test]
fn an_import_from_above_is_refused_however_it_is_written() {
    let above = [("store/mod.rs", "pub use plans::Plan;"), ("store/plans.rs", "pub struct Plan;")];
    let found = |text| upward_imports(&Sources::new(above.into_iter().chain([("read/a.rs", text)])));
    for text in ["use crate::{queue::Cell, store::Plan};", "fn a(_: super::super::store::Plan) {}"] {
        assert_eq!(found(text), ["read/a.rs uses store/plans.rs"]);
    }
    assert!(found("// use crate::store::Plan;").is_empty());
}

#[test]
fn an_impl_for_another_folders_type_is_refused() {
    let below = [("queue/mod.rs", "pub use cell::Cell;"), ("queue/cell.rs", "pub struct Cell;\nimpl Cell {}")];
    let found = |text| foreign_impls(&Sources::new(below.into_iter().chain([("read/a.rs", text)])));
    for text in [
        "use crate::queue::Cell;\nimpl<'a> Cell<'a> {}",
        "use crate::queue::{self, Cell as Value};\nimpl fmt::Display for Value {}",
        "use crate::queue;\nimpl From<u8> for queue::Cell {}",
    ] {
        assert_eq!(found(text), ["read/a.rs has an impl for a type of queue/cell.rs"]);
    }
    assert!(found("use crate::queue::Cell;\ntrait Own {}\nimpl Own for Cell {}").is_empty());
}

#[test]
fn a_circle_is_refused_unless_it_is_one_small_module() {
    let ring = |files: &[String]| {
        let import =
            |file: &String| format!("use crate::{}::Own as Next;", file.trim_end_matches(".rs").replace('/', "::"));
        let texts: Vec<String> = files.iter().cycle().skip(1).take(files.len()).map(import).collect();
        circles(&Sources::new(files.iter().zip(&texts).map(|(file, text)| (file.as_str(), text.as_str())))).len()
    };
    let side_by_side = |count: usize| Vec::from_iter((0..count).map(|number| format!("read/a/f{number}.rs")));
    assert_eq!([ring(&side_by_side(SMALL_MODULE)), ring(&side_by_side(SMALL_MODULE + 1))], [0, 1]);
    assert_eq!(ring(&["read/a/one.rs".to_owned(), "read/b/other.rs".to_owned()]), 1);
}
