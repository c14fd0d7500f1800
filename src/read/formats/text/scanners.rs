//! The reports of Grype, Trivy, Snyk and GitLab's analysers.
//!
//! A report keeps its findings in lists, some levels down, and says only once which image, project or file they are
//! about. So each finding gains an object under its scanner's name with those facts, which the preset reads. The facts
//! may come after the findings, so the findings wait in a temporary file until their report ends.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

use cutline_core::queue::{Record, WarningKind};
use eyre::{Result, WrapErr, bail, ensure, eyre};
use serde_json::{Map, Value};

use super::json_cursor::Cursor;
use super::json_record;
use super::scanner_facts::{self, Finding};
use super::transcode::Emitter;
use crate::formats::context::ReadContext;
use crate::formats::spool::NO_SPOOL;

/// Where one scanner's report keeps what.
pub(crate) struct Scanner {
    pub name: &'static str,
    /// Whether a report, or the start of one, is this scanner's.
    wrote: fn(&Value) -> bool,
    /// The keys of the lists of findings.
    findings: &'static [&'static str],
    /// The keys of the lists of parts, each of which may hold findings and further parts.
    parts: &'static [&'static str],
    /// The keys that say what a report or a part is about.
    facts: &'static [&'static str],
    /// What a finding gains.
    describe: fn(&Finding) -> Value,
}

static SCANNERS: [Scanner; 4] = [
    Scanner {
        name: "Grype",
        wrote: is_grypes,
        findings: &["matches"],
        parts: &[],
        facts: &["source"],
        describe: scanner_facts::of_grype,
    },
    Scanner {
        name: "Trivy",
        wrote: is_trivys,
        findings: &["Vulnerabilities", "Misconfigurations", "Secrets", "Licenses"],
        parts: &["Results", "Resources", "Findings"],
        facts: &[
            "ArtifactName",
            "ArtifactType",
            "ClusterName",
            "Target",
            "Class",
            "Namespace",
            "Kind",
            "Name",
            "Error",
        ],
        describe: scanner_facts::of_trivy,
    },
    Scanner {
        name: "Snyk",
        wrote: is_snyks,
        findings: &["vulnerabilities", "infrastructureAsCodeIssues"],
        parts: &["applications"],
        facts: &["projectName", "displayTargetFile", "targetFile", "error"],
        describe: scanner_facts::of_snyk,
    },
    Scanner {
        name: "GitLab",
        wrote: is_gitlabs,
        findings: &["vulnerabilities"],
        parts: &[],
        facts: &["scan"],
        describe: scanner_facts::of_gitlab,
    },
];

/// The scanner that wrote a report, of which only the start may be at hand.
pub(super) fn recognise(report: &Value) -> Option<&'static Scanner> {
    SCANNERS.iter().find(|scanner| (scanner.wrote)(report))
}

fn has(object: &Value, keys: &[&str]) -> bool {
    keys.iter().all(|key| object.get(key).is_some())
}

fn is_grypes(report: &Value) -> bool {
    report["matches"][0]["vulnerability"].is_object()
        || has(report, &["matches"]) && report["descriptor"]["name"] == "grype"
}

/// Trivy has had three forms of report: a list of targets, an artifact with its targets, and a cluster.
fn is_trivys(report: &Value) -> bool {
    let is_target = has(report, &["Target", "Vulnerabilities"]) || has(report, &["Target", "Class", "Type"]);
    let is_artifact = has(report, &["ArtifactName", "SchemaVersion"]) || has(report, &["ArtifactName", "ArtifactType"]);
    let is_cluster = ["Resources", "Findings", "Vulnerabilities", "Misconfigurations"]
        .iter()
        .any(|key| has(report, &["ClusterName"]) && has(&report[key][0], &["Kind", "Name"]));
    let is_empty_cluster = has(report, &["ClusterName"]) && report.as_object().is_some_and(|fields| fields.len() == 1);
    is_target || is_artifact || is_cluster || is_empty_cluster || has(&report["Results"][0], &["Target"])
}

fn is_snyks(report: &Value) -> bool {
    let first = &report["vulnerabilities"][0];
    has(first, &["id", "packageName", "from"])
        || first["id"].as_str().is_some_and(|id| id.starts_with("SNYK-"))
        || has(report, &["vulnerabilities", "ok"])
        || has(report, &["infrastructureAsCodeIssues"])
        || has(report, &["error", "path"]) && report["ok"] == false
}

fn is_gitlabs(report: &Value) -> bool {
    let Some(findings) = report["vulnerabilities"].as_array() else { return false };
    let is_clean =
        findings.is_empty() && has(report, &["version"]) && !has(report, &["bomFormat"]) && !has(report, &["name"]);
    is_clean || has(&report["scan"], &["scanner"]) || report["vulnerabilities"][0]["identifiers"].is_array()
}

impl Scanner {
    /// Emits every finding of every report as a record.
    pub(super) fn read(
        &self,
        cursor: &mut Cursor,
        emitter: &mut Emitter,
        name: &str,
        context: &ReadContext,
    ) -> Result<()> {
        let mut failures = Vec::new();
        while cursor.peek_or_end()?.is_some() {
            let waiting = BufWriter::new(tempfile::tempfile().wrap_err(NO_SPOOL)?);
            let mut report = Report { scanner: self, parts: Vec::new(), waiting };
            report.walk(cursor, None)?;
            cursor.forget(0);
            failures.extend(report.parts.iter().filter_map(Part::failure));
            report.emit(emitter)?;
        }
        let Some(failure) = failures.first() else { return Ok(()) };
        let scanner = self.name;
        if emitter.emitted() == 0 {
            bail!("{name} holds no findings, since {scanner} failed ({failure}); run it again");
        }
        let text = format!("{name} may lack findings, since {scanner} failed in part ({failure}); run it again.");
        context.warn(WarningKind::Incomplete, text);
        Ok(())
    }
}

/// A report or a part of one, such as an image's layer of packages.
struct Part {
    /// The index of the part that this part lies in.
    outer: Option<usize>,
    facts: Map<String, Value>,
}

impl Part {
    /// What the scanner says went wrong here.
    fn failure(&self) -> Option<String> {
        let status = self.facts.get("scan").map(|scan| &scan["status"]).filter(|status| **status == "failure");
        let said = Record::show(self.facts.get("error").or(self.facts.get("Error")).or(status)?);
        (!said.is_empty()).then(|| format!("it says \"{}\"", &said[..said.floor_char_boundary(200)]))
    }
}

struct Report<'s> {
    scanner: &'s Scanner,
    parts: Vec<Part>,
    /// A line for each finding: the index of its part, the key of its list, and its JSON.
    waiting: BufWriter<File>,
}

impl Report<'_> {
    /// Passes a part, or a list of parts.
    fn walk(&mut self, cursor: &mut Cursor, outer: Option<usize>) -> Result<()> {
        if cursor.peek()? == b'[' {
            return cursor.each_entry(&mut |cursor| self.walk(cursor, outer));
        }
        let part = self.parts.len();
        self.parts.push(Part { outer, facts: Map::new() });
        cursor.each_key(&mut |cursor, key| self.take(cursor, key, part))
    }

    /// Passes the value under one of a part's keys.
    fn take(&mut self, cursor: &mut Cursor, key: &str, part: usize) -> Result<()> {
        let Scanner { findings, parts, facts, .. } = self.scanner;
        let is_list = cursor.peek()? == b'[';
        // Trivy's first reports on a cluster listed its resources under the keys of findings.
        let lists_resources = self.parts[part].facts.contains_key("ClusterName");
        if is_list && (parts.contains(&key) || findings.contains(&key) && lists_resources) {
            return self.walk(cursor, Some(part));
        }
        if findings.contains(&key) && is_list {
            return cursor.each_entry(&mut |cursor| {
                writeln!(self.waiting, "{part} {key} {}", cursor.text()?).wrap_err(NO_SPOOL)
            });
        }
        let text = cursor.text()?;
        if facts.contains(&key) {
            let value = serde_json::from_str(text).unwrap_or_default();
            self.parts[part].facts.insert(key.to_owned(), value);
        } else if findings.contains(&key) {
            let is_empty = text == "null";
            ensure!(is_empty, cursor.fault(&format!("'{key}' should be a list of findings")));
        }
        Ok(())
    }

    fn emit(self, emitter: &mut Emitter) -> Result<()> {
        let mut waiting = self.waiting.into_inner().wrap_err(NO_SPOOL)?;
        waiting.rewind()?;
        let facts = inherited_facts(self.parts);
        let key = self.scanner.name.to_lowercase();
        for line in BufReader::new(waiting).lines() {
            let line = line?;
            let (part, list, json) = split_waiting(&line).ok_or_else(|| eyre!(NO_SPOOL))?;
            // A finding that cannot be parsed is handed on as it is, to become a broken item.
            let Ok(mut own) = json_record::parse(json).map(Value::Object) else {
                emitter.emit(json)?;
                continue;
            };
            own[&key] = (self.scanner.describe)(&Finding { own: &own, list, around: &facts[part] });
            emitter.emit(&own.to_string())?;
        }
        Ok(())
    }
}

fn split_waiting(line: &str) -> Option<(usize, &str, &str)> {
    let (part, rest) = line.split_once(' ')?;
    let (list, json) = rest.split_once(' ')?;
    Some((part.parse().ok()?, list, json))
}

/// The facts of each part, over those of the parts that it lies in.
fn inherited_facts(parts: Vec<Part>) -> Vec<Value> {
    let mut all: Vec<Value> = Vec::with_capacity(parts.len());
    for Part { outer, facts } in parts {
        let mut known = outer.and_then(|outer| all[outer].as_object()).cloned().unwrap_or_default();
        known.extend(facts);
        all.push(known.into());
    }
    all
}
