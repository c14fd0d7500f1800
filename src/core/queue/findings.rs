//! What a code finding is known by, so that its review outlives a moved line.
//!
//! A scanner's fingerprint is made for that, but some scanners give none, and some give every result the same one.
//! Such a finding is known by its rule, its file and its snippet of code. Without a snippet, or beside an equal
//! snippet, the finding is known by its whole content, which has its line.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Place, Record};

pub(crate) const FINGERPRINT: &str = "sarif.fingerprint";
const RULE: &str = "sarif.rule";
const FILE: &str = "sarif.file";
const LINE: &str = "locations.0.physicalLocation.region.startLine";
const SNIPPET: &str = "locations.0.physicalLocation.region.snippet.text";

/// Semgrep writes this for the fingerprint and the code of every result, unless its user is signed in.
const PLACEHOLDER: &str = "requires login";

/// How a key that is made from code starts. Like every key that is not an id, it starts with `#`.
const CODE_KEY: &str = "#code:";

/// The findings of a queue that their fingerprints do not tell apart.
#[derive(Clone, Default)]
pub struct Findings {
    /// By record id, the key that stands in for the fingerprint.
    keys: HashMap<usize, String>,
    /// The [`rule_file_and`] hash of each fingerprint that one scan gives to several lines.
    shared: HashSet<u64>,
}

/// What one result says of where it is.
pub struct Finding {
    record_id: usize,
    /// A hash of the name of the scan's file. Two scans in one queue report one finding twice.
    scan: u64,
    line: Option<String>,
    /// A hash of the scanner's fingerprint, together with the rule and the file.
    fingerprint: Option<u64>,
    is_placeholder: bool,
    code_key: Option<String>,
    content: i64,
}

impl Finding {
    /// `content` is the hash of the whole record.
    pub fn of(record_id: usize, record: &Record, content: i64) -> Finding {
        let (Place::Line(scan, _) | Place::Record(scan, _)) = &record.place;
        let fingerprint = record.text(FINGERPRINT);
        Finding {
            record_id,
            scan: xxh3_64(scan.as_bytes()),
            line: record.text(LINE),
            is_placeholder: fingerprint.as_deref().is_some_and(is_placeholder),
            fingerprint: fingerprint.map(|fingerprint| rule_file_and(&fingerprint, record)),
            code_key: code_key(record),
            content,
        }
    }
}

impl Findings {
    /// Gives a key to each finding whose fingerprint is missing or tells nothing apart.
    pub fn among(all: Vec<Finding>) -> Findings {
        let shared = on_several_lines(&all, |finding| finding.fingerprint);
        let repeated_code = on_several_lines(&all, |finding| finding.code_key.clone());
        let mut keys = HashMap::default();
        for finding in all {
            let is_false = finding.is_placeholder || finding.fingerprint.is_some_and(|own| shared.contains(&own));
            let code_key = finding.code_key.filter(|key| !repeated_code.contains(key));
            let key = match finding.fingerprint {
                None => code_key,
                Some(_) if is_false => Some(code_key.unwrap_or_else(|| format!("#{:016x}", finding.content))),
                Some(_) => None,
            };
            if let Some(key) = key {
                keys.insert(finding.record_id, key);
            }
        }
        Findings { keys, shared }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn key(&self, record_id: usize) -> Option<&String> {
        self.keys.get(&record_id)
    }

    /// Whether other lines have this finding's fingerprint too, under the same rule in the same file.
    pub(crate) fn shares_fingerprint(&self, record: &Record) -> bool {
        !self.shared.is_empty()
            && record.text(FINGERPRINT).is_some_and(|own| self.shared.contains(&rule_file_and(&own, record)))
    }
}

/// A finding's key by its rule, its file and its code, however that is indented. `None` without a snippet.
pub fn code_key(record: &Record) -> Option<String> {
    let snippet = record.text(SNIPPET).filter(|snippet| !is_placeholder(snippet))?;
    let code = snippet.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(format!("{CODE_KEY}{:016x}", rule_file_and(&code, record)))
}

pub fn is_code_key(key: &str) -> bool {
    key.starts_with(CODE_KEY)
}

/// A qualified id with the finding's line after it. `None` for an item that has no line.
pub fn with_line(qualified_id: &str, record: &Record) -> Option<String> {
    Some(format!("{qualified_id}:{}", record.text(LINE)?))
}

fn is_placeholder(text: &str) -> bool {
    text.eq_ignore_ascii_case(PLACEHOLDER)
}

/// A hash of a finding's rule, its file and `text`.
fn rule_file_and(text: &str, record: &Record) -> u64 {
    let rule = record.text(RULE).unwrap_or_default();
    let file = record.text(FILE).unwrap_or_default();
    xxh3_64(format!("{rule}\0{file}\0{text}").as_bytes())
}

/// The values that one scan has on more than one line.
fn on_several_lines<T: Clone + Eq + std::hash::Hash>(
    findings: &[Finding],
    value_of: impl Fn(&Finding) -> Option<T>,
) -> HashSet<T> {
    let mut first_lines = HashMap::default();
    let mut found = HashSet::default();
    for finding in findings {
        let Some(value) = value_of(finding) else { continue };
        if *first_lines.entry((finding.scan, value.clone())).or_insert(&finding.line) != &finding.line {
            found.insert(value);
        }
    }
    found
}
