//! Refuses text that is no table. Any text splits into rows, so such text would otherwise pass for a CSV whose every
//! line is an item.

use std::sync::LazyLock;

use cutline_core::mapping::Mapping;
use eyre::{Result, bail};
use regex::bytes::{RegexSet, RegexSetBuilder};

use super::header::{ROWS_EXAMINED, roles_named};
use super::rough_cells;

const AS_CSV_OR_JSON: &str = "export the items as CSV or JSON";
const AS_RIS: &str = "export the references as RIS";

/// A pattern that the start of a text matches, what such a text is, and what the user can do about it.
const FORMATS: [(&str, &str, &str); 13] = [
    (
        r"(?i)\A<(\?xml|!doctype|!--|[a-z][\w:.-]*( [\w:.-]+=|>\s*<|>\s*\n))",
        "XML or HTML, perhaps a sign-in page",
        AS_CSV_OR_JSON,
    ),
    (r"\A<\d+>\s*\n|\ADatabase: .*Ovid", "Ovid's text for reading", AS_RIS),
    (r"\A(RECORD 1\s*\n|Record #1 of )", "a database's text for reading", AS_RIS),
    (r"\A1[.:] (?s:.)*\b(PMID: \d|doi: 10\.)", "a list of citations", "export it in PubMed format or as RIS"),
    (r"(?m)^\|? *:?-{3,}:? *\|[ |:-]*$", "a Markdown table", AS_CSV_OR_JSON),
    (
        r"(?m)^ *(\+[-=]{3,}[-=+]*\+|(┌|╭|┏|╔)(─|━|═){3}.*|-{3,}\+[-+]+)\s*$",
        "a table drawn for a terminal",
        AS_CSV_OR_JSON,
    ),
    (r"\A([A-Z][A-Z_-]+( [A-Z]+)? {2,}){2,}[A-Z][A-Z _-]+\n", "a table lined up with spaces", AS_CSV_OR_JSON),
    (
        r"\A(%YAML|---\s*\n\s*(- )?[\w-]+:|- [\w-]+: )|(?m)^[\w-]+: *\n *(- | )[\w-]+:( |$)",
        "YAML",
        "convert it to JSON",
    ),
    (r"(?m)^\[\[?[\w.-]+\]\]? *\n[\w.-]+ *=", "TOML or INI", "if it is a policy, name it with --policy"),
    (r"\A.{0,80}\b(CEF:\d|LEEF:\d\.\d)\|", "a log in CEF or LEEF", AS_CSV_OR_JSON),
    (
        r"\A(<\d{1,3}>|[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d \S+ [^\s,]+:|\[?\d{4}-\d\d-\d\d[T ][\d:.,+Z-]+\]? +[\[A-Za-z]\S* |\S+ - \S+ \[\d\d/|\w+=[^\s,]+ \w+=)",
        "a log",
        AS_CSV_OR_JSON,
    ),
    (r"(?im)^(create table|insert into) \S+", "SQL", "load it into a database, and export the table as CSV"),
    (r"\A(\\documentclass|%!PS|#!/)", "a program or a document's source", AS_CSV_OR_JSON),
];

/// The patterns know only ASCII's letters and digits, which makes them far quicker to compile.
static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = FORMATS.map(|(pattern, ..)| pattern);
    RegexSetBuilder::new(patterns).unicode(false).build().expect("the patterns are constants")
});

/// Whether a line is surely a table's header, whatever the table's cells hold.
pub(super) fn is_header(line: &str, mapping: &Mapping) -> bool {
    let start = &line[..line.floor_char_boundary(20_000)];
    !line.starts_with(['{', '[', '@', '<', '%']) && roles_named(&rough_cells(start), mapping) >= 2
}

/// Whether a line is a rule that is drawn under a header.
fn is_rule(line: &str) -> bool {
    line.contains("---") && !line.contains(char::is_alphanumeric)
}

/// Fails on text in a format that can be named.
pub(super) fn refuse_known(name: &str, text: &str, mapping: &Mapping) -> Result<()> {
    if text.starts_with("```") {
        bail!("{name} line 1: it starts with a Markdown code fence (```); delete that line and the closing one");
    }
    if text.starts_with("//") || text.starts_with("/*") {
        bail!("{name} line 1: it starts with a comment, which neither JSON nor CSV allows; delete it");
    }
    let lines: Vec<&str> = text.lines().take(ROWS_EXAMINED).collect();
    let header = lines.iter().position(|line| is_header(line, mapping));
    if header.is_some_and(|header| !lines.get(header + 1).is_some_and(|next| is_rule(next))) {
        return Ok(());
    }
    // A quoted cell may hold any text, so the lines from the first quoted cell on show nothing.
    let lines = lines.into_iter().enumerate();
    let lines = lines.take_while(|(index, line)| *index == 0 || !has_quoted_cell(line));
    let start: String = lines.flat_map(|(_, line)| [&line[..line.floor_char_boundary(500)], "\n"]).collect();
    match PATTERNS.matches(start.as_bytes()).iter().next() {
        Some(found) => bail!("{name} is {}; {}", FORMATS[found].1, FORMATS[found].2),
        None => Ok(()),
    }
}

fn has_quoted_cell(line: &str) -> bool {
    line.starts_with('"') || [",\"", ";\"", "\t\""].iter().any(|start| line.contains(start))
}

/// Fails when rows do not line up under a header whose `names` include no role's. `widths` are those of the text's first
/// rows, and `titles` is how many of those stand above the header.
pub(super) fn refuse_ragged(name: &str, names: &[String], widths: &[usize], titles: usize) -> Result<()> {
    let body = &widths[titles + 1..];
    let is_table = match (names, widths[titles]) {
        ([only], 1) => is_a_name(only),
        (_, width) => {
            // A row may end with a separator.
            let misfits = body.iter().filter(|&&cells| cells == 1 || cells > width + 1).count();
            let is_mostly_titles = titles > body.len() && titles > 3;
            misfits * 3 <= body.len() && !is_mostly_titles
        }
    };
    if !is_table {
        bail!(
            "{name} is text in no format that cutline reads: no line names its columns, and its lines do not split into \
             equal cells. If it is a table, give it a header; otherwise {AS_CSV_OR_JSON}"
        );
    }
    Ok(())
}

/// Whether a text could be the name of a column, rather than a sentence or a line of code.
fn is_a_name(text: &str) -> bool {
    text.split_whitespace().count() <= 4 && !text.contains([':', '=', '{', '<']) && !text.starts_with("# ")
}
