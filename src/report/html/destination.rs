//! Where a report may be written.

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure};

use crate::read::Input;
use crate::workspace::{Request, Workspace, write_atomically};

/// Writes the page, unless that would destroy something other than an earlier page.
pub fn save(workspace: &Workspace, by: &[String], path: &Path) -> Result<()> {
    check_destination(&workspace.request, path)?;
    let page = super::page(workspace, by)?;
    if path.exists() && !path.is_file() {
        // A pipe or a device must be written to, not replaced.
        return std::fs::write(path, page).wrap_err_with(|| format!("cannot write {}", path.display()));
    }
    write_atomically(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), page.as_bytes())
}

pub fn check_destination(request: &Request, path: &Path) -> Result<()> {
    let name = path.display();
    ensure!(!path.is_dir(), "{name} is a folder; name a file in it, such as {}", path.join("report.html").display());
    let Some(existing) = path.canonicalize().ok().filter(|path| path.is_file()) else { return Ok(()) };
    let is_input = files_read(request).filter_map(|input| input.canonicalize().ok()).any(|input| input == existing);
    ensure!(!is_input, "{name} is an input of this report; write to another file, such as report.html");
    // `-o *.csv` makes the first export the output, and then it is not among the inputs.
    let is_page =
        existing.extension().is_some_and(|end| ["html", "htm"].iter().any(|own| end.eq_ignore_ascii_case(own)));
    ensure!(
        is_page || existing.metadata()?.len() == 0,
        "{name} exists and is not an HTML page; remove it, or write to another file, such as report.html"
    );
    Ok(())
}

fn files_read(request: &Request) -> impl Iterator<Item = PathBuf> {
    let queues = request.inputs.iter().chain(&request.opening.join).chain(&request.history).map(|input| match input {
        Input::Path(path) => path.clone(),
        Input::Stdin => PathBuf::from("/dev/stdin"),
    });
    let preset = request.opening.mapping.preset.as_ref().map(PathBuf::from);
    queues
        .chain([request.policy.clone(), request.model_path.clone(), request.store_path(), preset].into_iter().flatten())
}
