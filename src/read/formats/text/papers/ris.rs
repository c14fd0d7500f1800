//! RIS, in which reference managers and screening tools exchange papers: a tag on each line, up to `ER`.
//!
//! The standard starts each paper with `TY` and puts nothing between papers. Some providers write `TY` later, and Ovid
//! writes a tag, a link and a number after `ER`. So a paper is emitted only once the lines after its `ER` have shown
//! whose they are.

use std::borrow::Cow;

use eyre::Result;

use super::lines::each_line;
use super::paper::Paper;
use crate::formats::text::transcode::Emitter;
use crate::formats::unpack::Bytes;

/// Tags that show a paper of its own, rather than an afterthought to the paper before.
const CONTENT: [&str; 7] = ["TY", "TI", "T1", "AU", "A1", "AB", "N2"];
/// How many lines a provider may put above `TY` in a text that is too short to show an `ER`.
const LINES_ABOVE_TYPE: usize = 10;

/// Whether a text's first `lines` are RIS.
pub(super) fn recognise(lines: &[Cow<str>]) -> bool {
    let tags = lines.iter().map(|line| tagged(line, false).map(|(tag, _)| tag));
    let mut has_content = false;
    for (index, tag) in tags.enumerate() {
        match tag {
            Some("TY") if index < LINES_ABOVE_TYPE => return true,
            Some("ER") if has_content => return true,
            Some(tag) => has_content |= CONTENT.contains(&tag),
            None => {}
        }
    }
    false
}

/// A line's tag and value. `None` for a line that only continues the line before.
///
/// One space before the dash is a common slip, but a wrapped line may start "US - ". So one space is allowed only where
/// a paper starts or ends, or in a file that `is_narrow` throughout.
fn tagged(line: &str, is_narrow: bool) -> Option<(&str, &str)> {
    let (tag, rest) = line.split_at_checked(2)?;
    if !matches!(tag.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9']) {
        return None;
    }
    let narrow = rest.strip_prefix(" -").filter(|_| is_narrow || ["TY", "ER"].contains(&tag));
    let value = rest.strip_prefix("  -").or(narrow)?;
    Some((tag, value.trim()))
}

pub(super) fn read(name: &str, reader: Bytes, emitter: &mut Emitter) -> Result<()> {
    let mut papers = Papers::default();
    each_line(name, reader, &mut |line, number| {
        papers.add(line, number, emitter)?;
        papers.current.bytes += line.len();
        Ok(papers.current.bytes)
    })?;
    papers.finish(emitter)
}

#[derive(Default)]
struct Papers {
    /// The paper that has ended, and that tags after its `ER` may still belong to.
    ended: Option<Paper>,
    current: Paper,
    /// Whether the last `TY` had one space before its dash, and no tag since has had two.
    is_narrow: bool,
    /// Whether a line without a tag stands between `ER` and the current tags.
    has_gap_before: bool,
    /// Whether such a line stands after the current tags.
    has_gap_after: bool,
}

impl Papers {
    fn add(&mut self, line: &str, number: u64, emitter: &mut Emitter) -> Result<()> {
        // Some writers leave the dash out of the last line.
        let line = if line == "ER" { "ER  -" } else { line };
        let Some((tag, value)) = tagged(line, self.is_narrow) else {
            self.add_untagged(line.trim());
            return Ok(());
        };
        if tag == "TY" || tag != "ER" && line[2..].starts_with("  -") {
            self.is_narrow = !line[2..].starts_with("  -");
        }
        match tag {
            "ER" => return self.end(emitter),
            // The type stands twice in a row.
            "TY" if self.current.has("TY") && self.current.tags.len() == 1 => return Ok(()),
            "TY" if self.current.has("TY") => self.end(emitter)?,
            _ if CONTENT.contains(&tag) => self.give_back_afterthoughts(tag == "TY"),
            _ => {}
        }
        if self.current.tags.is_empty() {
            self.current.line = number;
        }
        self.current.tags.push((tag.to_owned(), value.to_owned()));
        self.has_gap_after = false;
        Ok(())
    }

    fn add_untagged(&mut self, text: &str) {
        let is_between_papers = !self.has_content() && (self.has_gap_after || text.starts_with("Link to "));
        match self.current.tags.last_mut() {
            None => self.has_gap_before = true,
            Some(_) if text.is_empty() || is_between_papers => self.has_gap_after = true,
            // EndNote writes each further keyword on a line of its own.
            Some((tag, _)) if tag == "KW" => self.current.tags.push(("KW".to_owned(), text.to_owned())),
            Some((_, value)) => value.extend([" ", text]),
        }
    }

    fn has_content(&self) -> bool {
        self.current.tags.iter().any(|(tag, _)| CONTENT.contains(&tag.as_str()))
    }

    /// Moves the current tags to the paper that has ended, if they are no start of the next paper. They are none when
    /// papers start with their type, and the tags stand no closer to the next paper than to the last.
    fn give_back_afterthoughts(&mut self, is_at_type: bool) {
        if self.has_content() {
            return;
        }
        let Some(ended) = &mut self.ended else { return };
        let starts_with_type = ended.tags.first().is_some_and(|(tag, _)| tag == "TY");
        let follows_end = !self.has_gap_before && (self.has_gap_after || starts_with_type && is_at_type);
        if follows_end || starts_with_type && is_at_type && self.has_gap_after {
            ended.tags.append(&mut self.current.tags);
        }
    }

    fn end(&mut self, emitter: &mut Emitter) -> Result<()> {
        self.has_gap_before = false;
        self.has_gap_after = false;
        let paper = std::mem::take(&mut self.current);
        if paper.tags.is_empty() {
            return Ok(());
        }
        self.ended.replace(paper).map_or(Ok(()), |earlier| earlier.emit_translated(emitter))
    }

    fn finish(mut self, emitter: &mut Emitter) -> Result<()> {
        self.has_gap_after = true;
        self.give_back_afterthoughts(true);
        if let Some(ended) = self.ended {
            ended.emit_translated(emitter)?;
        }
        if self.current.tags.is_empty() { Ok(()) } else { self.current.emit_cut_off(emitter) }
    }
}
