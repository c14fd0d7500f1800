//! The formats besides RIS that have a tag on each line: Web of Science's plain text, MEDLINE as PubMed, ERIC and Ovid
//! write it, EndNote's tagged export, and RefWorks'.
//!
//! A [`Dialect`] says how a line is split, where a paper ends, and which tag of RIS each of its own tags stands for.

use std::borrow::Cow;

use eyre::Result;

use super::lines::each_line;
use super::paper::{Paper, translate};
use crate::formats::text::transcode::Emitter;
use crate::formats::unpack::Bytes;

/// How many lines a provider may put above the first paper.
const LINES_ABOVE: usize = 10;

pub(in crate::formats::text) struct Dialect {
    pub name: &'static str,
    /// A line's tag and value. `None` for a line that only continues the line before.
    split: fn(&str) -> Option<(&str, &str)>,
    /// The tags that a paper may start with. The first of them stands once in a paper.
    openers: &'static [&'static str],
    /// The tag that ends a paper. Without one, the next paper's start does.
    end: Option<&'static str>,
    /// Tags about the whole file.
    of_file: &'static [&'static str],
    /// The tags whose further lines are further values.
    listed: &'static [&'static str],
    /// Each tag with the tag of RIS that it stands for.
    in_ris: &'static [(&'static str, &'static str)],
}

#[rustfmt::skip]
static DIALECTS: [Dialect; 4] = [
    Dialect {
        name: "Web of Science",
        split: split_at_space,
        openers: &["PT", "FN"],
        end: Some("ER"),
        of_file: &["FN", "VR", "EF"],
        listed: &["AU", "AF", "BA", "BF", "BE", "CA", "C1", "CR"],
        in_ris: &[
            ("PT", "TY"), ("UT", "ID"), ("TI", "TI"), ("AU", "AU"), ("CA", "AU"), ("PY", "PY"), ("SO", "T2"),
            ("AB", "AB"), ("DE", "KW"), ("ID", "KW"), ("DI", "DO"), ("VL", "VL"), ("IS", "IS"), ("BP", "SP"),
            ("EP", "EP"), ("SN", "SN"), ("LA", "LA"), ("PU", "PB"), ("C1", "AD"), ("DT", "M3"),
        ],
    },
    Dialect {
        name: "MEDLINE",
        split: split_at_dash,
        openers: &["PMID", "UI", "OWN", "PMC"],
        end: None,
        of_file: &[],
        listed: &[],
        in_ris: &[
            ("PT", "TY"), ("PMID", "ID"), ("UI", "ID"), ("OID", "ID"), ("TI", "TI"), ("BTI", "T1"), ("AU", "AU"),
            ("CN", "AU"), ("DP", "PY"), ("YR", "PY"), ("JT", "T2"), ("TA", "JO"), ("AB", "AB"), ("OAB", "N2"),
            ("OT", "KW"), ("MH", "KW"), ("DO", "DO"), ("VI", "VL"), ("IP", "IS"), ("PG", "SP"), ("IS", "SN"),
            ("LA", "LA"), ("AD", "AD"), ("GN", "N1"),
        ],
    },
    Dialect {
        name: "EndNote",
        split: split_after_percent,
        openers: &["%0", "%A", "%T"],
        end: None,
        of_file: &[],
        listed: &["%A", "%E", "%K", "%U", "%Z"],
        in_ris: &[
            ("%0", "TY"), ("%T", "TI"), ("%A", "AU"), ("%E", "A2"), ("%D", "PY"), ("%J", "T2"), ("%B", "T2"),
            ("%X", "AB"), ("%K", "KW"), ("%R", "DO"), ("%U", "UR"), ("%Z", "N1"), ("%<", "RN"), ("%M", "AN"),
            ("%V", "VL"), ("%N", "IS"), ("%P", "SP"), ("%@", "SN"), ("%G", "LA"), ("%I", "PB"), ("%+", "AD"),
            ("%F", "LB"), ("%9", "M3"),
        ],
    },
    Dialect {
        name: "RefWorks",
        split: split_at_space,
        openers: &["RT"],
        end: None,
        of_file: &[],
        listed: &[],
        in_ris: &[
            ("RT", "TY"), ("ID", "ID"), ("T1", "TI"), ("A1", "AU"), ("YR", "PY"), ("JF", "T2"), ("JO", "JO"),
            ("AB", "AB"), ("K1", "KW"), ("DO", "DO"), ("UL", "UR"), ("LK", "UR"), ("NO", "N1"), ("VO", "VL"),
            ("IS", "IS"), ("SP", "SP"), ("OP", "EP"), ("SN", "SN"), ("LA", "LA"), ("PB", "PB"), ("AD", "AD"),
        ],
    },
];

/// The dialect of a text's first `lines`.
pub(super) fn recognise(lines: &[Cow<str>]) -> Option<&'static Dialect> {
    DIALECTS.iter().find(|dialect| dialect.starts(lines))
}

/// `TI A title`.
fn split_at_space(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.split_at_checked(2)?;
    let is_tag = matches!(tag.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9']);
    let is_of_another_dialect = rest.starts_with("  - ");
    (is_tag && !is_of_another_dialect && (rest.is_empty() || rest.starts_with(' '))).then_some((tag, rest))
}

/// `TI  - A title`, with a tag of up to four letters.
fn split_at_dash(line: &str) -> Option<(&str, &str)> {
    let (padded, rest) = line.split_at_checked(4)?;
    let tag = padded.trim_end();
    let is_tag = tag.len() >= 2 && tag.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let value = rest.strip_prefix('-').filter(|value| value.is_empty() || value.starts_with(' '))?;
    is_tag.then_some((tag, value))
}

/// `%T A title`.
fn split_after_percent(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.split_at_checked(2)?;
    let is_tag = matches!(tag.as_bytes(), [b'%', letter] if letter.is_ascii_graphic() && *letter != b'%');
    (is_tag && (rest.is_empty() || rest.starts_with([' ', '\t']))).then_some((tag, rest))
}

impl Dialect {
    /// Whether one of a text's first lines opens a paper, and a later line gives a title or an author.
    fn starts(&self, lines: &[Cow<str>]) -> bool {
        let mut tags = lines.iter().map(|line| (self.split)(line).map_or("", |(tag, _)| tag));
        if !tags.by_ref().take(LINES_ABOVE).any(|tag| self.openers.contains(&tag)) {
            return false;
        }
        tags.any(|tag| matches!(translate(self.in_ris, tag), Some("TI" | "T1" | "AU")) || self.of_file.contains(&tag))
    }

    fn is_title(&self, tag: &str) -> bool {
        translate(self.in_ris, tag) == Some("TI")
    }

    pub(super) fn read(&'static self, name: &str, reader: Bytes, emitter: &mut Emitter) -> Result<()> {
        let mut entry = Entry::new(self);
        each_line(name, reader, &mut |line, number| {
            entry.add(line, number, emitter)?;
            entry.bytes += line.len();
            Ok(entry.bytes)
        })?;
        entry.emit(self.end.is_none(), emitter)
    }
}

/// The paper that is being read, in its dialect's own tags.
struct Entry {
    dialect: &'static Dialect,
    line: u64,
    bytes: usize,
    tags: Vec<(String, String)>,
    /// Whether the last line was blank, or otherwise no part of a paper.
    follows_gap: bool,
}

impl Entry {
    fn new(dialect: &'static Dialect) -> Entry {
        Entry { dialect, line: 0, bytes: 0, tags: Vec::new(), follows_gap: false }
    }

    fn add(&mut self, line: &str, number: u64, emitter: &mut Emitter) -> Result<()> {
        // Ovid puts a link and a number such as `<2>` between papers.
        let is_numbering = self.follows_gap && line.starts_with('<') && line.ends_with('>');
        if line.is_empty() || is_numbering || line.starts_with("Link to the Ovid") {
            self.follows_gap = true;
            return Ok(());
        }
        let dialect = self.dialect;
        match (dialect.split)(line) {
            Some((tag, _)) if dialect.end == Some(tag) => self.emit(true, emitter)?,
            Some((tag, _)) if dialect.of_file.contains(&tag) => {}
            Some((tag, value)) => {
                if self.is_opened_anew(tag) {
                    self.emit(true, emitter)?;
                }
                if self.tags.is_empty() {
                    self.line = number;
                }
                self.tags.push((tag.to_owned(), value.trim().to_owned()));
            }
            None => self.add_untagged(line.trim()),
        }
        self.follows_gap = false;
        Ok(())
    }

    /// Whether `tag` starts the next paper. Not every writer starts with the dialect's first opener, so after a blank line
    /// the tag that this paper started with does too, and so does a second title.
    fn is_opened_anew(&self, tag: &str) -> bool {
        let Some((first, _)) = self.tags.first() else { return false };
        let mut known = self.tags.iter().map(|(known, _)| known.as_str());
        if tag == self.dialect.openers[0] {
            return known.any(|known| known == tag);
        }
        let may_open = tag == first || self.dialect.is_title(tag);
        self.follows_gap && self.dialect.end.is_none() && may_open && known.any(|known| self.dialect.is_title(known))
    }

    fn add_untagged(&mut self, text: &str) {
        let Some((tag, value)) = self.tags.last_mut() else { return };
        if self.dialect.listed.contains(&tag.as_str()) {
            let tag = tag.clone();
            self.tags.push((tag, text.to_owned()));
        } else {
            value.extend([" ", text]);
        }
    }

    /// Emits the paper, and starts the next.
    fn emit(&mut self, is_whole: bool, emitter: &mut Emitter) -> Result<()> {
        let Entry { dialect, line, tags, .. } = std::mem::replace(self, Entry::new(self.dialect));
        if tags.is_empty() {
            return Ok(());
        }
        let mut paper = Paper { line, ..Paper::default() };
        for (own, value) in &tags {
            // MEDLINE lists an article's ids, each with its kind.
            match value.strip_suffix("[doi]") {
                Some(doi) => paper.add_translated(Some("DO"), own, doi),
                None => paper.add_translated(translate(dialect.in_ris, own), own, value),
            }
        }
        if is_whole { paper.emit_translated(emitter) } else { paper.emit_cut_off(emitter) }
    }
}
