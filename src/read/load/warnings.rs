//! Warnings about rows that are not items, and about whole files.

use std::collections::BTreeMap;
use std::ops::Range;

use cutline_core::queue::{Role, Roles, Warning, WarningKind};

use super::loader::Loader;
use super::row_filter::LeftOut;
use crate::source::Source;

/// Where many tools cut an export.
const USUAL_EXPORT_LIMIT: usize = 10_000;
/// How many files a warning names.
const FILES_NAMED: usize = 3;

pub(crate) fn on_rows_left_out(left_out: LeftOut, loader: &Loader) -> Vec<Warning> {
    let LeftOut { skipped, superseded, weightless, undated } = left_out;
    let mut warnings = Vec::new();
    if let Some(skip) = loader.mapping.skip.as_ref().filter(|_| skipped > 0) {
        warnings.push(
            WarningKind::SkippedRows
                .says(format!("{} left out, since the mapping skips `{skip}`.", rows_were(skipped))),
        );
    }
    if weightless > 0 {
        warnings
            .push(WarningKind::WeightlessRows.says(format!("{} left out for a weight of 0.", rows_were(weightless))));
    }
    let Some(fields) = loader.update_fields() else { return warnings };
    let updated = &fields.times[0];
    let id = &fields.item[0];
    if superseded > 0 {
        warnings.push(
            WarningKind::SupersededRows
                .says(format!("{} replaced by a later update of the same '{id}'.", rows_were(superseded))),
        );
    }
    if undated > 0 {
        warnings.push(WarningKind::UndatedUpdates.says(format!(
            "{} flagged and escalated, since an update of the same '{id}' has no readable '{updated}', or has the same time \
             and other values.",
            rows_were(undated)
        )));
    }
    warnings
}

fn rows_were(count: usize) -> String {
    if count == 1 { "1 row was".to_owned() } else { format!("{count} rows were") }
}

/// Warns of files that seem cut off, are empty, or lack a role that other files have. `filled` has, for each role, the
/// first record of every table in which the role has a value.
pub(crate) fn on_files(source: &Source, filled: &BTreeMap<Role, Vec<usize>>, roles: &Roles) -> Vec<Warning> {
    let files = source.files();
    let mut warnings = Vec::new();
    let cut = names_where(&files, &|ids| ids.len() == USUAL_EXPORT_LIMIT);
    let what = "exactly 10,000 rows, where many tools cut an export. If rows are missing, per-day figures are wrong.";
    warnings.extend(about(&cut, WarningKind::ExportLimit, what));
    if files.len() > 1 {
        let empty = names_where(&files, &|ids| ids.is_empty());
        warnings.extend(about(&empty, WarningKind::EmptyFile, "no rows."));
    }
    for (role, tables) in filled {
        let lacking = names_where(&files, &|ids| !ids.is_empty() && !any_within(tables, ids));
        let field = roles.get(role).cloned().unwrap_or_default();
        let what = format!("no {role} in '{field}', though other files have one. Was the field renamed?");
        warnings.extend(about(&lacking, WarningKind::FileLacks(*role), &what));
    }
    warnings
}

/// The names of the files whose range of record ids `fits`.
fn names_where<'f>(files: &'f [(String, Range<usize>)], fits: &dyn Fn(&Range<usize>) -> bool) -> Vec<&'f str> {
    files.iter().filter(|(_, ids)| fits(ids)).map(|(name, _)| name.as_str()).collect()
}

/// Whether one of the ascending `ids` lies in `range`.
fn any_within(ids: &[usize], range: &Range<usize>) -> bool {
    ids.get(ids.partition_point(|&id| id < range.start)).is_some_and(|&id| id < range.end)
}

/// One warning that says `what` of all the named files. `None` when no file is named.
fn about(names: &[&str], kind: WarningKind, what: &str) -> Option<Warning> {
    if names.is_empty() {
        return None;
    }
    let (named, others) = names.split_at(names.len().min(FILES_NAMED));
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(kind.says(format!("{}{more}: {what}", named.join(", "))))
}
