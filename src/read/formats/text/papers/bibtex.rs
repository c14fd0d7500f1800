//! BibTeX. `serde_bibtex` parses one entry at a time, so that a damaged entry costs no other.
//!
//! Databases write what BibTeX itself would refuse: keys with spaces, no key at all, and names of fields with spaces.
//! Those are put right before an entry is parsed.

use std::borrow::Cow;
use std::sync::LazyLock;

use eyre::Result;
use foldhash::HashMap;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_bibtex::de::Deserializer;

use super::latex::plain_text;
use super::lines::each_line;
use super::paper::{Paper, translate};
use crate::formats::text::transcode::Emitter;
use crate::formats::unpack::Bytes;

/// How many lines that are no comments a provider may put above the first entry.
const LINES_ABOVE: usize = 10;
/// In bytes. An abbreviation may be made of others, and could otherwise double in length with each line.
const LONGEST_ABBREVIATION: usize = 1000;

/// Each field with the tag of RIS that it stands for.
#[rustfmt::skip]
const IN_RIS: [(&str, &str); 27] = [
    ("title", "TI"), ("author", "AU"), ("editor", "A2"), ("year", "PY"), ("date", "PY"), ("journal", "T2"),
    ("journaltitle", "T2"), ("booktitle", "T2"), ("abstract", "AB"), ("keywords", "KW"), ("keyword", "KW"),
    ("author_keywords", "KW"), ("keywords-plus", "KW"), ("doi", "DO"), ("url", "UR"), ("note", "N1"), ("notes", "N1"),
    ("annote", "N1"), ("annotation", "N1"), ("comment", "N1"), ("volume", "VL"), ("number", "IS"), ("pages", "SP"),
    ("issn", "SN"), ("isbn", "SN"), ("language", "LA"), ("publisher", "PB"),
];

/// An entry's start that follows the end of another on one line.
static NEXT_ENTRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\}[\s,]*(@[A-Za-z]+\s*\{[^\s,{}]*,)").expect("the pattern is a constant"));
/// An entry's type, and its key if it has one.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(@[A-Za-z]+\s*[{(])(?:([^=\n]*),|\s*([^=,\n]*),)?").expect("the pattern is a constant")
});
/// The name of a field that has spaces in it.
static SPACED_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?m)^\s*([\w-]+(?: +[\w-]+)+)(\s*=\s*[{"])"#).expect("the pattern is a constant"));

#[derive(Deserialize)]
enum Entry {
    Macro(String, Vec<Token>),
    Preamble,
    Comment,
    /// The type, the key and the fields.
    Regular(String, String, Vec<(String, Vec<Token>)>),
}

#[derive(Deserialize)]
enum Token {
    Variable(String),
    Text(String),
}

/// Whether a text's first `lines` are BibTeX.
pub(super) fn recognise(lines: &[Cow<str>]) -> bool {
    lines.iter().filter(|line| !line.starts_with('%')).take(LINES_ABOVE).any(|line| opens_entry(line))
}

/// Whether a line starts as `@article{` does.
fn opens_entry(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('@') else { return false };
    let after_type = rest.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let opens_with_parenthesis = after_type.starts_with('(') && after_type.ends_with(',');
    after_type.len() < rest.len() && (after_type.trim_start().starts_with('{') || opens_with_parenthesis)
}

pub(super) fn read(name: &str, reader: Bytes, emitter: &mut Emitter) -> Result<()> {
    let mut library = Library::default();
    each_line(name, reader, &mut |line, number| {
        let mut rest = line;
        while let Some(next) = NEXT_ENTRY.captures(rest).and_then(|parts| parts.get(1)) {
            library.add(&rest[..next.start()], number, emitter)?;
            rest = &rest[next.start()..];
        }
        library.add(rest, number, emitter)?;
        Ok(library.entry.len())
    })?;
    library.emit(emitter)
}

#[derive(Default)]
struct Library {
    /// The text from the current entry's `@` on, which is empty before the first entry.
    entry: String,
    /// The line at which that entry starts.
    line: u64,
    /// What each `@string` stands for, by its name in lower case.
    abbreviations: HashMap<String, String>,
}

impl Library {
    fn add(&mut self, text: &str, line: u64, emitter: &mut Emitter) -> Result<()> {
        if opens_entry(text) {
            self.emit(emitter)?;
            self.line = line;
        } else if self.entry.is_empty() {
            return Ok(());
        }
        self.entry.extend([&text.trim_start().replace('\u{A0}', " "), "\n"]);
        Ok(())
    }

    fn emit(&mut self, emitter: &mut Emitter) -> Result<()> {
        let text = std::mem::take(&mut self.entry);
        let Some(opening) = OPENING.captures(&text) else { return Ok(()) };
        let kind = opening[1].to_lowercase();
        if kind.starts_with("@comment") || kind.starts_with("@preamble") {
            return Ok(());
        }
        let key = opening.get(2).or(opening.get(3)).map_or("", |key| key.as_str());
        let entry = if kind.starts_with("@string") { parse(&text) } else { parse_leniently(&opening, &text) };
        match entry {
            Some(Entry::Macro(name, tokens)) => {
                let mut value = self.expanded(&tokens);
                value.truncate(value.floor_char_boundary(LONGEST_ABBREVIATION));
                self.abbreviations.insert(name.to_lowercase(), value);
                Ok(())
            }
            Some(Entry::Regular(kind, _stand_in, fields)) => self.paper(&kind, key, &fields).emit_translated(emitter),
            Some(Entry::Preamble | Entry::Comment) => Ok(()),
            None => {
                emitter.skip_to(self.line);
                emitter.emit(&format!("damaged BibTeX: {text}"))
            }
        }
    }

    /// A value with its abbreviations written out. One that was never defined, such as a month, stands for itself.
    fn expanded(&self, tokens: &[Token]) -> String {
        let texts = tokens.iter().map(|token| match token {
            Token::Text(text) => text.as_str(),
            Token::Variable(name) => self.abbreviations.get(&name.to_lowercase()).unwrap_or(name),
        });
        texts.collect()
    }

    fn paper(&self, kind: &str, key: &str, fields: &[(String, Vec<Token>)]) -> Paper {
        let mut paper = Paper { line: self.line, ..Paper::default() };
        paper.add_translated(Some("TY"), "type", kind);
        paper.add_translated(Some("ID"), "key", key);
        for (name, tokens) in fields {
            let name = name.to_lowercase();
            let tag = translate(&IN_RIS, &name);
            let text = plain_text(&self.expanded(tokens));
            let separator = match tag {
                Some("AU" | "A2") => " and ",
                Some("KW") if !text.contains(';') => ",",
                _ => "\n",
            };
            for value in text.split(separator) {
                paper.add_translated(tag, &name, value);
            }
        }
        paper
    }
}

/// The first entry of a text. Whatever follows that entry is a comment.
fn parse(text: &str) -> Option<Entry> {
    Deserializer::from_str(text).into_iter().next()?.ok()
}

/// Parses an entry under a key that is surely allowed. If that fails, the names of its fields lose their spaces.
fn parse_leniently(opening: &Captures, text: &str) -> Option<Entry> {
    let text = format!("{}key,{}", &opening[1], &text[opening[0].len()..]);
    parse(&text).or_else(|| parse(&SPACED_NAME.replace_all(&text, with_underscores)))
}

fn with_underscores(found: &Captures) -> String {
    found[1].replace(' ', "_") + &found[2]
}
