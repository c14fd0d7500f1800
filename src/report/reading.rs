//! Where the record of a backlog's reading is written, and in which form.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use eyre::{Result, ensure};

use super::html;
use super::records::reading::ReadingLog;
use crate::dataset::{Request, write_atomically};

/// A record for each item when the name ends in .csv or .jsonl, else a page.
pub fn save(log: &ReadingLog, path: &Path) -> Result<()> {
    check_destination(&log.evaluation.request, path)?;
    match is_for_records(path) {
        true => log.export(path).map(drop),
        false => write_atomically(path, html::reading::page(log)?.as_bytes()),
    }
}

/// It may take the place of an earlier record, and of nothing else.
pub fn check_destination(request: &Request, path: &Path) -> Result<()> {
    if !is_for_records(path) {
        return html::check_destination(request, path);
    }
    request.check_output(path, None)?;
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(8).read_to_end(&mut start)?;
    }
    ensure!(
        matches!(start.as_slice(), b"" | b"read,id," | b"{\"read\":"),
        "{} exists and is not a record of reading; remove it, or write to another file",
        path.display()
    );
    Ok(())
}

fn is_for_records(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["csv", "jsonl"].iter().any(|own| end.eq_ignore_ascii_case(own)))
}
