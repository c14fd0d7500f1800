//! Where a report may be written.

use std::path::Path;

use eyre::{Result, ensure};

use crate::dataset::{Evaluation, Request, write_atomically};

/// Writes the page, unless that would destroy something other than an earlier page.
pub fn save(evaluation: &Evaluation, by: &[String], path: &Path) -> Result<()> {
    check_destination(&evaluation.request, path)?;
    write_atomically(path, super::page(evaluation, by)?.as_bytes())
}

pub fn check_destination(request: &Request, path: &Path) -> Result<()> {
    request.check_output(path, None)?;
    // `-o *.csv` makes the first export the output, and then it is not among the inputs.
    let is_page = path.extension().is_some_and(|end| ["html", "htm"].iter().any(|own| end.eq_ignore_ascii_case(own)));
    ensure!(
        is_page || !path.is_file() || path.metadata()?.len() == 0,
        "{} exists and is not an HTML page; remove it, or write to another file, such as report.html",
        path.display()
    );
    Ok(())
}
