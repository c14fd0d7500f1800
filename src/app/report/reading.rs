//! The form in which the record of a backlog's reading is written.

use std::path::Path;

use cutline_engine::dataset::Output;
use eyre::Result;

use super::html;
use super::records::reading::ReadingLog;

/// A record for each item when the name ends in .csv or .jsonl, else a page.
pub fn save(log: &ReadingLog, output: &Output) -> Result<()> {
    if is_for_records(output.path()) {
        return log.export(output).map(drop);
    }
    output.write(html::reading::page(log)?.as_bytes())
}

fn is_for_records(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["csv", "jsonl"].iter().any(|own| end.eq_ignore_ascii_case(own)))
}
