//! A folder stands for the exports in it, in the order of their names.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use cutline_core::queue::WarningKind;
use eyre::{Result, WrapErr, ensure};

use crate::formats::listing::sorted_entries;
use crate::formats::{ReadContext, has_own_reader};
use crate::input::Input;

/// The endings of the files that are read from a folder.
const EXTENSIONS: [&str; 15] = [
    "csv", "tsv", "tab", "json", "jsonl", "ndjson", "sarif", "parquet", "pq", "xlsx", "ris", "bib", "nbib", "enw",
    "ciw",
];
/// The folders in which a data lake keeps notes about its files.
const LAKE_FOLDERS: [&str; 3] = ["_delta_log", "_temporary", "_spark_metadata"];
const COMPRESSED: [&str; 2] = ["gz", "zst"];
/// How many skipped files the warning names.
const FILES_NAMED: usize = 5;

/// Replaces each folder of exports among `inputs` with the exports.
pub(crate) fn expand(inputs: &[Input], context: &ReadContext) -> Result<Vec<Input>> {
    let mut expanded = Vec::new();
    for input in inputs {
        match input {
            Input::Path(path) if path.is_dir() && !context.pace.is_followed() && !has_own_reader(path) => {
                expanded.extend(exports_in(path, context)?.into_iter().map(Input::Path));
            }
            _ => expanded.push(input.clone()),
        }
    }
    Ok(expanded)
}

/// Warns of the files that are no exports, and fails when the folder has no export at all.
fn exports_in(folder: &Path, context: &ReadContext) -> Result<Vec<PathBuf>> {
    let name = folder.display();
    let joined = context.options.join.iter().filter_map(|input| fs::canonicalize(input.name()).ok()).collect();
    let mut listing = Listing { joined, ..Listing::default() };
    listing.walk(folder).wrap_err_with(|| format!("cannot list {name}"))?;
    ensure!(
        !listing.exports.is_empty(),
        "{name} holds no file that ends in .{}; name the files to read",
        EXTENSIONS.join(", .")
    );
    let skipped = first_names(&listing.skipped, folder);
    if !skipped.is_empty() {
        context.warn(WarningKind::SkippedFiles, format!("{name}: skipped {skipped}. To read such a file, name it."));
    }
    Ok(listing.exports)
}

/// The first few `paths` as seen from `folder`, and how many more there are.
fn first_names(paths: &[PathBuf], folder: &Path) -> String {
    let relative = paths.iter().take(FILES_NAMED).map(|path| path.strip_prefix(folder).unwrap_or(path));
    let names: Vec<String> = relative.map(|path| path.display().to_string()).collect();
    let mut text = names.join(", ");
    if paths.len() > FILES_NAMED {
        text += &format!(" and {} more", paths.len() - FILES_NAMED);
    }
    text
}

/// What a walk through a folder has found.
#[derive(Default)]
struct Listing {
    /// The files that `--join` names, which are no part of the queue even if they lie in its folder.
    joined: Vec<PathBuf>,
    exports: Vec<PathBuf>,
    skipped: Vec<PathBuf>,
}

impl Listing {
    fn walk(&mut self, folder: &Path) -> std::io::Result<()> {
        for path in sorted_entries(folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if name.starts_with('.') || name == "_success" || name.contains(".cutline") || self.is_joined(&path) {
                continue;
            }
            // A link to a folder could lead round in a circle.
            if path.is_dir() && !path.is_symlink() && !LAKE_FOLDERS.contains(&name.as_str()) {
                self.walk(&path)?;
            } else if path.is_file() && is_export(&name) {
                self.exports.push(path);
            } else if !is_store(&path) {
                self.skipped.push(path);
            }
        }
        Ok(())
    }

    fn is_joined(&self, path: &Path) -> bool {
        !self.joined.is_empty() && path.canonicalize().is_ok_and(|path| self.joined.contains(&path))
    }
}

/// Rotated logs count, such as `eve.json.2.gz` and `eve.json-20260301`. An open workbook's lock file does not.
fn is_export(name: &str) -> bool {
    let parts = name.split('.').skip(1).map(|part| part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-'));
    let extension = parts.filter(|part| !part.is_empty() && !COMPRESSED.contains(part)).last();
    !name.starts_with("~$") && extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
}

/// A store often lies beside its queue, and is skipped without a warning.
fn is_store(path: &Path) -> bool {
    let mut start = [0; 6];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"SQLite"
}
