//! Source files as modules, and the file that defines each name they use. It reads text, as rustfmt lays it out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

static NOT_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r##"//.*|(?s:\br#".*?"#)|\br"[^"]*"|(?s:"(?:[^"\\]|\\.)*")|'(?:[^'\\]|\\.)'"##));
static USE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(pub(?:\([a-z_: ]+\))? )?use ([^;]+);"));
static MOD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bmod [a-z_0-9]+;"));
static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9_]+(?:::[A-Za-z0-9_]+)*"));
static IMPL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^impl(?:<.*?>)? (?:([A-Za-z0-9_:]+)(?:<.*>)?\s+for )?&?([A-Za-z0-9_:]+)"));

struct Module {
    file: String,
    /// Without its unit tests, comments, literals, and `use` and `mod` lines.
    code: String,
    /// Each imported name, with its path and whether it is exported again.
    imports: BTreeMap<String, (String, bool)>,
}

/// By path, such as `crate::read::source`.
pub struct Sources(BTreeMap<String, Module>);

impl Sources {
    /// `files` are paths under `src/`, with their text.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Sources {
        let module = |(file, text): (&str, &str)| {
            let text = NOT_CODE.replace_all(text.split("#[cfg(test)]\nmod tests {").next().unwrap(), "");
            let mut imports = BTreeMap::new();
            for found in USE.captures_iter(&text) {
                let named = leaves(&found[2]).into_iter().map(|(name, path)| (name, (path, found.get(1).is_some())));
                imports.extend(named);
            }
            let path = format!("crate/{}", file.trim_end_matches(".rs").trim_end_matches("/mod")).replace('/', "::");
            (
                path,
                Module {
                    file: file.to_owned(),
                    code: MOD.replace_all(&USE.replace_all(&text, ""), "").into_owned(),
                    imports,
                },
            )
        };
        Sources(files.into_iter().map(module).collect())
    }

    /// For each file, the other files that define what it uses. A name that it only exports again is not used.
    pub fn uses(&self) -> BTreeMap<&str, BTreeSet<&str>> {
        let of = |(path, module): (&String, &Module)| {
            let imported = module.imports.values().filter(|(_, exported)| !exported).map(|(path, _)| path.as_str());
            let written: BTreeSet<&str> = PATH.find_iter(&module.code).map(|found| found.as_str()).collect();
            let files = imported.chain(written).filter_map(|name| self.file_of(path, name));
            files.filter(|file| *file != module.file).collect()
        };
        self.0.iter().map(|entry| (entry.1.file.as_str(), of(entry))).collect()
    }

    /// Each `impl` of one of the crate's types: its file, its type's, and its trait's if that is the crate's too.
    pub fn impls(&self) -> Vec<(&str, &str, Option<&str>)> {
        let mut impls = Vec::new();
        for (path, module) in &self.0 {
            for found in IMPL.captures_iter(&module.code) {
                let of_trait = found.get(1).and_then(|name| self.file_of(path, name.as_str()));
                impls.extend(self.file_of(path, &found[2]).map(|file| (module.file.as_str(), file, of_trait)));
            }
        }
        impls
    }

    fn has_module(&self, path: &str) -> bool {
        let inner = format!("{path}::");
        self.0.contains_key(path)
            || self.0.range(inner.clone()..).next().is_some_and(|(next, _)| next.starts_with(&inner))
    }

    /// The file that defines `name` as `module` spells it. `None` for a module, and for what the crate does not define.
    fn file_of(&self, module: &str, name: &str) -> Option<&str> {
        let (mut at, mut parts) = (module.to_owned(), name.split("::"));
        let is_path = name.contains("::");
        while let Some(part) = parts.next() {
            match part {
                "crate" => at = part.to_owned(),
                "self" => {}
                "super" => at = at.rsplit_once("::")?.0.to_owned(),
                _ if is_path && self.has_module(&format!("{at}::{part}")) => at = format!("{at}::{part}"),
                _ => {
                    let found = self.0.get(&at)?;
                    return match found.imports.get(part) {
                        // In `use itoa::itoa`, the first name is another crate's.
                        Some((path, _))
                            if path.split("::").next() == Some(part) && !self.has_module(&format!("{at}::{part}")) =>
                        {
                            None
                        }
                        Some((path, _)) => {
                            self.file_of(&at, &[path.as_str()].into_iter().chain(parts).collect::<Vec<_>>().join("::"))
                        }
                        None => (at != module || found.defines(part)).then_some(&found.file),
                    };
                }
            }
        }
        None
    }
}

impl Module {
    fn defines(&self, name: &str) -> bool {
        let is_type = name.starts_with(char::is_uppercase);
        is_type && ["struct", "enum", "trait"].iter().any(|kind| self.code.contains(&format!("{kind} {name}")))
    }
}

/// The names that a `use` tree brings in, each with its whole path.
fn leaves(tree: &str) -> Vec<(String, String)> {
    let (mut prefixes, mut leaves) = (vec![String::new()], Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let path = format!("{}{}", prefixes.last().unwrap(), piece.trim_end_matches(['{', '}', ',']).trim());
        if piece.ends_with('{') {
            prefixes.push(path);
            continue;
        }
        if !path.is_empty() && !path.ends_with("::") {
            let (path, alias) = path.split_once(" as ").map_or((&*path, None), |(path, alias)| (path, Some(alias)));
            let path = path.trim_end_matches("::self");
            leaves.push((alias.or(path.rsplit("::").next()).unwrap().to_owned(), path.to_owned()));
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    leaves
}
