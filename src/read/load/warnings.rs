//! Warnings about rows that are not items, and about whole files.

use std::collections::BTreeMap;

use cutline_core::queue::{Role, Roles, Warning, WarningKind};

use super::loader::Loader;
use super::row_filter::LeftOut;
use crate::source::Source;

/// Where many tools cut an export.
const USUAL_EXPORT_LIMIT: usize = 10_000;
const FILES_NAMED: usize = 3;

pub(crate) fn on_rows_left_out(left_out: LeftOut, loader: &Loader) -> Vec<Warning> {
    let LeftOut { skipped, superseded, weightless, undated } = left_out;
    let rows = |count: usize| if count == 1 { "1 row was".to_owned() } else { format!("{count} rows were") };
    let mut warnings = Vec::new();
    if let Some(skip) = loader.mapping.skip.as_ref().filter(|_| skipped > 0) {
        warnings.push(
            WarningKind::SkippedRows.says(format!("{} left out, since the mapping skips `{skip}`.", rows(skipped))),
        );
    }
    if weightless > 0 {
        warnings.push(WarningKind::WeightlessRows.says(format!("{} left out for a weight of 0.", rows(weightless))));
    }
    let fields = loader.update_fields().unwrap_or_default();
    let [updated, id, ..] = fields.as_slice() else { return warnings };
    if superseded > 0 {
        warnings.push(
            WarningKind::SupersededRows
                .says(format!("{} replaced by a later update of the same '{id}'.", rows(superseded))),
        );
    }
    if undated > 0 {
        warnings.push(WarningKind::UndatedUpdates.says(format!(
            "{} flagged and escalated, since an update of the same '{id}' has no readable '{updated}'.",
            rows(undated)
        )));
    }
    warnings
}

/// `filled` has, for each role, the first record of every table in which it has a value.
pub(crate) fn on_files(source: &Source, filled: &BTreeMap<Role, Vec<usize>>, roles: &Roles) -> Vec<Warning> {
    let files = source.files();
    let mut warnings = Vec::new();
    let mut warn = |kind: WarningKind, names: Vec<&str>, what: &str| {
        let more = names.len().saturating_sub(FILES_NAMED);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        if !names.is_empty() {
            warnings.push(kind.says(format!("{}{more}: {what}", names[..names.len().min(FILES_NAMED)].join(", "))));
        }
    };
    let of_size =
        |rows: usize| files.iter().filter(|(_, ids)| ids.len() == rows).map(|(name, _)| name.as_str()).collect();
    warn(
        WarningKind::ExportLimit,
        of_size(USUAL_EXPORT_LIMIT),
        "exactly 10,000 rows, where many tools cut an export. If rows are missing, per-day figures are wrong.",
    );
    if files.len() > 1 {
        warn(WarningKind::EmptyFile, of_size(0), "no rows.");
    }
    for (role, tables) in filled {
        let lacking = files.iter().filter(|(_, ids)| {
            !ids.is_empty() && tables.get(tables.partition_point(|&id| id < ids.start)).is_none_or(|&id| id >= ids.end)
        });
        let field = roles.get(role).cloned().unwrap_or_default();
        let what = format!("no {role} in '{field}', though other files have one. Was the field renamed?");
        warn(WarningKind::FileLacks(*role), lacking.map(|(name, _)| name.as_str()).collect(), &what);
    }
    warnings
}
