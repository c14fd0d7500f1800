//! The files that a triager's command is made of, so that an edit to one of them makes it another triager.
//!
//! No shell is run to find them. They are the scripts, programs and prompts that the command names, and those that
//! such a script names or imports in turn. A file that the command writes, such as a log, must not count, or no run
//! could be resumed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cutline_read::system::os::is_program;
use regex::{Captures, Regex};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const CODE_ENDINGS: [&str; 18] = [
    "py", "js", "mjs", "cjs", "ts", "rb", "pl", "lua", "sh", "bash", "zsh", "jq", "awk", "sed", "php", "r", "go", "jar",
];
/// An import leaves these off the name of its file.
const MODULE_ENDINGS: [&str; 6] = ["py", "js", "mjs", "ts", "rb", "lua"];
const SETTINGS_ENDINGS: [&str; 9] = ["md", "toml", "yaml", "yml", "ini", "cfg", "j2", "jinja", "tmpl"];
/// A `.txt` or `.json` file may as well be a log, so inside a script its name must say what it is.
const SETTINGS_WORDS: [&str; 7] = ["prompt", "rubric", "config", "settings", "rules", "system", "instructions"];
const INTERPRETERS: [&str; 11] = ["sh", "bash", "zsh", "dash", "python", "node", "ruby", "perl", "source", ".", "-f"];
/// The word after one of these is written to.
const WRITERS: [&str; 9] = [">", ">>", "tee", "-a", "-o", "--log", "--out", "--output", "--cache"];
/// An upgrade of the system's own programs is no reason to pay for every answer again.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

const MOST_FILES: usize = 200;
/// A larger file is known by its size and its time.
const MOST_BYTES: u64 = 4 << 20;

static OPERATOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(.*?)(>>|[<>|;&()=])(.*)$").expect("it is fixed"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^~|\$\{?(\w+)\}?").expect("it is fixed"));
static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w./~-]+").expect("it is fixed"));

/// `seed`, changed by the content of each file that the command is made of. A command that names no file keeps `seed`.
pub(crate) fn fingerprint(command: &str, seed: u64) -> u64 {
    let mut waiting = named_by_command(command);
    let mut seen = BTreeSet::new();
    let mut fingerprint = seed;
    while let Some(file) = waiting.pop() {
        if seen.len() == MOST_FILES || !seen.insert(file.canonicalize().unwrap_or(file.clone())) {
            continue;
        }
        let content = content_of(&file).unwrap_or_default();
        fingerprint = xxh3_64_with_seed(&content, fingerprint);
        if let Ok(text) = str::from_utf8(&content)
            && !is_settings(&file)
        {
            waiting.splice(..0, named_by_script(text, &file));
        }
    }
    fingerprint
}

fn content_of(file: &Path) -> std::io::Result<Vec<u8>> {
    let facts = file.metadata()?;
    if facts.len() > MOST_BYTES {
        return Ok(format!("{} {:?}", facts.len(), facts.modified()?).into_bytes());
    }
    fs::read(file)
}

/// The files that a command line runs or reads, as far as its words tell.
fn named_by_command(command: &str) -> Vec<PathBuf> {
    let mut folder = PathBuf::new();
    let mut files = Vec::new();
    let mut before = String::new();
    for word in words_of(command) {
        let path = folder.join(&word);
        let program = before.rsplit('/').next().unwrap_or_default();
        let is_run = INTERPRETERS.contains(&program) || program.starts_with("python");
        if before == "cd" {
            folder = path;
        } else if before == "-m" {
            files.extend(modules(&folder, &word));
        } else if !path.is_file() {
            files.extend(on_search_path(&word));
        } else if !WRITERS.contains(&before.as_str())
            && (is_run || is_part(&path) || has_ending(&path, &["txt", "json"]))
        {
            files.push(path);
        }
        before = word;
    }
    files
}

/// The shell's words, with its operators set apart, and `~` and variables filled in.
fn words_of(command: &str) -> Vec<String> {
    let quoted = shlex::split(command).unwrap_or_else(|| command.split_whitespace().map(String::from).collect());
    let mut words = Vec::new();
    for word in &quoted {
        let mut rest = word.as_str();
        while let Some(parts) = OPERATOR.captures(rest) {
            let (_, [start, operator, end]) = parts.extract();
            words.extend([start, operator]);
            rest = end;
        }
        words.push(rest);
    }
    words.retain(|word| !word.is_empty() && *word != "=");
    words.into_iter().map(|word| VARIABLE.replace_all(word, value_of).into_owned()).collect()
}

fn value_of(variable: &Captures) -> String {
    std::env::var(variable.get(1).map_or("HOME", |name| name.as_str())).unwrap_or_default()
}

/// The program that a word names on `PATH`, unless it is one of the system's own programs.
fn on_search_path(word: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let program = std::env::split_paths(&folders).map(|folder| folder.join(word)).find(|path| is_program(path))?;
    Some(program).filter(|program| !SYSTEM_FOLDERS.iter().any(|folder| program.starts_with(folder)))
}

/// A script names files from the working folder or from its own.
fn named_by_script(text: &str, script: &Path) -> Vec<PathBuf> {
    let own_folder = script.parent().unwrap_or(script);
    let names: BTreeSet<&str> = NAME.find_iter(text).map(|name| name.as_str()).collect();
    let mut files = Vec::new();
    for name in names {
        // What is left of `$HERE/helper.sh` starts with a folder that is not there.
        let after_variable = name.split_once('/').map_or(name, |(_, rest)| rest);
        let places = [PathBuf::from(name), own_folder.join(name), own_folder.join(after_variable)];
        let is_system = SYSTEM_FOLDERS.iter().any(|folder| name.starts_with(folder));
        files.extend(places.into_iter().filter(|path| !is_system && path.is_file() && is_part(path)));
        if has_ending(script, &MODULE_ENDINGS) || script.extension().is_none() {
            files.extend(modules(own_folder, name));
        }
    }
    files
}

/// The files that `import NAME` may stand for.
fn modules(folder: &Path, name: &str) -> Vec<PathBuf> {
    let relative = if name.contains('/') { name.to_owned() } else { name.trim_matches('.').replace('.', "/") };
    let stem = folder.join(relative);
    let mut files = Vec::from(MODULE_ENDINGS.map(|ending| stem.with_added_extension(ending)));
    files.extend(["__init__.py", "__main__.py", "index.js"].map(|entry| stem.join(entry)));
    files.retain(|file| file.is_file());
    files
}

/// Whether a file is code or settings, and so part of the triager, and not data or a log.
fn is_part(file: &Path) -> bool {
    has_ending(file, &CODE_ENDINGS) || is_settings(file) || is_program(file) || has_shebang(file)
}

fn is_settings(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named = SETTINGS_WORDS.iter().any(|word| name.contains(word));
    has_ending(file, &SETTINGS_ENDINGS) || is_named && has_ending(file, &["txt", "json"])
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|own| ending.eq_ignore_ascii_case(own)))
}

fn has_shebang(file: &Path) -> bool {
    let mut start = [0; 2];
    File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}
