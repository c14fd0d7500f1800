//! Goes through the lines of a file of papers, whatever its line ends.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use eyre::{Result, WrapErr, ensure};
use regex::Regex;

use crate::formats::text::blocks::as_text;
use crate::formats::unpack::Bytes;
use crate::limits;

/// How many of a text's first lines are looked at to tell its format.
const LINES_EXAMINED: usize = 2000;
/// A tag and its dash lie within so many bytes of a line's start.
const TAG_BYTES: usize = 10;

/// A terminal's code for a colour.
static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1B\[[0-9;]*m").expect("the pattern is a constant"));

/// The first lines that are not blank.
pub(super) fn first_lines(head: &str) -> Vec<Cow<'_, str>> {
    head.split(['\r', '\n']).map(cleaned).filter(|line| !line.is_empty()).take(LINES_EXAMINED).collect()
}

/// A line without what a web page, a word processor or a terminal has done to its tag. Such a line would otherwise pass
/// for the rest of the line before.
fn cleaned(line: &str) -> Cow<'_, str> {
    // Files that were joined end to end have a byte order mark at the start of each.
    let line = line.trim_start_matches('\u{FEFF}').trim_end();
    let tag_end = line.floor_char_boundary(TAG_BYTES);
    if !line[..tag_end].contains(['\u{A0}', '–', '\x1B']) {
        return line.into();
    }
    let mut line = COLOUR.replace_all(line, "").replace('\u{A0}', " ");
    if let Some(dash) =
        line.find('–').filter(|&dash| dash == 4 && line.starts_with(|first: char| first.is_ascii_uppercase()))
    {
        line.replace_range(dash..dash + '–'.len_utf8(), "-");
    }
    line.into()
}

/// Calls `visit` with each line and its number. `visit` returns how many bytes the current paper has taken so far.
pub(super) fn each_line(name: &str, reader: Bytes, visit: &mut dyn FnMut(&str, u64) -> Result<usize>) -> Result<()> {
    let mut reader = BufReader::new(reader);
    let mut bytes = Vec::new();
    let mut number = 0;
    loop {
        bytes.clear();
        let read = reader.by_ref().take(limits::RECORD_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        if read.wrap_err_with(|| format!("cannot read {name} past line {}", number + 1))? == 0 {
            return Ok(());
        }
        refuse_over_limit(bytes.len(), name, number + 1)?;
        for line in as_text(&bytes, name, number + 1)?.trim_end_matches(['\r', '\n']).split('\r') {
            number += 1;
            let held = visit(&cleaned(line), number)?;
            refuse_over_limit(held, name, number)?;
        }
    }
}

fn refuse_over_limit(bytes: usize, name: &str, line: u64) -> Result<()> {
    ensure!(
        bytes <= limits::RECORD_BYTES,
        "{name} line {line}: a paper is over the limit of {} MiB",
        limits::RECORD_BYTES >> 20
    );
    Ok(())
}
