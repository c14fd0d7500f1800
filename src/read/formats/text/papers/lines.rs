//! Goes through the lines of a file of papers, whatever its line ends.

use std::io::{BufRead, BufReader, Read};

use eyre::{Result, WrapErr, ensure};

use crate::formats::text::blocks::as_text;
use crate::formats::unpack::Bytes;
use crate::limits;

/// How many of a text's first lines are looked at to tell its format.
const LINES_EXAMINED: usize = 2000;

/// The first lines that are not blank.
pub(super) fn first_lines(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\r', '\n']).map(str::trim_end).filter(|line| !line.is_empty()).take(LINES_EXAMINED)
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
            // Files that were joined end to end have a byte order mark at the start of each.
            let held = visit(line.trim_start_matches('\u{FEFF}').trim_end(), number)?;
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
