//! Finds the separator and the header of delimited text, under any title rows.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{WarningKind, counted};
use eyre::{Result, ensure};

use super::blocks::as_text;
use super::delimited::Delimited;
use super::foreign;
use super::rows::{Dialect, Rows, unquote};
use crate::formats::context::ReadContext;
use crate::limits;
use crate::mapping::role_names;

/// How many rows are looked at to find the header.
pub(crate) const ROWS_EXAMINED: usize = 60;

/// Returns the layout, and how many bytes come before the first row of data.
pub(super) fn find(name: &Arc<str>, head: &[u8], context: &Arc<ReadContext>) -> Result<(Delimited, usize)> {
    let whole_lines = memchr::memrchr2(b'\n', b'\r', head).map_or(head.len(), |at| at + 1);
    ensure!(
        whole_lines <= limits::RECORD_BYTES,
        "{name} line 1: it is over the limit of {} MiB",
        limits::RECORD_BYTES >> 20
    );
    let text = as_text(&head[..whole_lines], name, 1)?;
    let candidates =
        dialects(text).into_iter().filter_map(|dialect| Candidate::of(text, dialect, &context.options.mapping));
    let (dialect, header, end) = match candidates.max_by_key(|candidate| candidate.fit) {
        None => (Dialect { delimiter: b',', padded: false }, Vec::new(), whole_lines),
        Some(mut best) => {
            if best.has_row_names {
                let text = format!(
                    "{name}: each row starts with a name that has no header, as R writes them; it is read as 'column_1'."
                );
                context.warn(WarningKind::RowNames, text);
                best.names.insert(0, String::new());
            }
            let is_plainly_a_header = best.has_row_names || roles_named(&best.names, &context.options.mapping) > 0;
            let header = accept(name, best.names, best.titles, context)?;
            if !is_plainly_a_header {
                foreign::refuse_ragged(name, &header, &widths(text, best.dialect), best.titles)?;
            }
            (best.dialect, header, best.end.min(text.len()))
        }
    };
    Ok((Delimited { dialect, header, name: name.clone(), context: context.clone() }, end))
}

/// The dialects that `text` may be written in. Of two that fit equally well, the later is chosen.
fn dialects(text: &str) -> Vec<Dialect> {
    // R's `write.table` puts spaces between quoted names.
    let is_spaced = text.starts_with('"') && text.lines().next().is_some_and(|first| first.contains("\" \""));
    let delimiters: &[u8] = if is_spaced { b" |\t;," } else { b"|\t;," };
    let mut dialects = Vec::new();
    for &delimiter in delimiters {
        if text.contains(&format!("{} \"", char::from(delimiter))) {
            dialects.push(Dialect { delimiter, padded: true });
        }
        dialects.push(Dialect { delimiter, padded: false });
    }
    dialects
}

/// Makes a row of `names` the header, and warns of the `titles` rows above it and of repeated names. Returns a distinct
/// name for each column.
pub(crate) fn accept(name: &str, names: Vec<String>, titles: usize, context: &ReadContext) -> Result<Vec<String>> {
    ensure!(names.len() <= limits::FIELDS, "{name} has over {} columns, which is the limit", limits::FIELDS);
    if titles > 0 {
        context.warn(
            WarningKind::TitleRows,
            format!("{name}: skipped {} above the header as a title.", counted(titles as u64, "row")),
        );
    }
    let header = distinct_names(names.clone());
    let renamed = names.iter().zip(&header).filter(|(name, given)| !name.is_empty() && name != given);
    for (repeated, given) in renamed.filter(|(name, _)| role_names::role_of(name, &context.options.mapping).is_some()) {
        context.renamed.add([given]);
        context.warn(
            WarningKind::RepeatedColumn,
            format!("{name}: '{repeated}' is the first column of that name; the next is read as '{given}'."),
        );
    }
    context.fields.add(&header);
    Ok(header)
}

/// The text as one separator would split it.
struct Candidate {
    dialect: Dialect,
    names: Vec<String>,
    /// How many rows stand above the header.
    titles: usize,
    /// The offset just past the header's line.
    end: usize,
    has_row_names: bool,
    /// How well the dialect fits, compared in this order: role names in the header, rows that fit under the header, and
    /// the header's width.
    fit: (usize, usize, usize),
}

impl Candidate {
    fn of(text: &str, dialect: Dialect, mapping: &Mapping) -> Option<Candidate> {
        let rows = first_rows(text, dialect);
        let cells: Vec<&[String]> = rows.iter().map(|(cells, _)| cells.as_slice()).collect();
        let has_row_names = has_row_names(text, dialect);
        let titles = if has_row_names { 0 } else { header_row(&cells, mapping)? };
        let (names, end) = rows[titles].clone();
        let fitting = cells[titles..]
            .iter()
            .filter(|row| (2..=names.len() + usize::from(has_row_names)).contains(&row.len()))
            .count();
        Some(Candidate {
            dialect,
            titles,
            end,
            has_row_names,
            fit: (roles_named(&names, mapping), fitting, names.len()),
            names,
        })
    }
}

/// The first rows, each up to its last filled cell and with the offset just past its line.
fn first_rows(text: &str, dialect: Dialect) -> Vec<(Vec<String>, usize)> {
    let mut reader = Rows::new(text, dialect);
    let mut rows = Vec::new();
    while rows.len() < ROWS_EXAMINED
        && let Some(row) = reader.advance()
    {
        let mut cells: Vec<String> = reader.cells.iter().map(|cell| unquote(cell).trim().to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        rows.push((cells, row.span.end + 1));
    }
    rows
}

/// How many cells each of the first rows has, filled or not.
fn widths(text: &str, dialect: Dialect) -> Vec<usize> {
    let mut reader = Rows::new(text, dialect);
    std::iter::from_fn(|| reader.advance().map(|_| reader.cells.len())).take(ROWS_EXAMINED).collect()
}

/// Whether every row starts with a name for which the header has no cell, as R writes tables. A separator inside a text
/// would add a cell too, so the names must be quoted as the header is, or count up between tabs.
fn has_row_names(text: &str, dialect: Dialect) -> bool {
    let mut reader = Rows::new(text, dialect);
    let rows: Vec<Vec<&str>> =
        std::iter::from_fn(|| reader.advance().map(|_| reader.cells.clone())).take(ROWS_EXAMINED).collect();
    let Some((header, rows)) = rows.split_first().filter(|(header, rows)| header.len() > 1 && !rows.is_empty()) else {
        return false;
    };
    let are_quoted = header.iter().chain(rows.iter().map(|row| &row[0])).all(|cell| cell.starts_with('"'));
    let count_up =
        dialect.delimiter == b'\t' && rows.iter().zip(1_usize..).all(|(row, number)| row[0].parse() == Ok(number));
    let names: foldhash::HashSet<&str> = rows.iter().map(|row| row[0]).collect();
    rows.iter().all(|row| row.len() == header.len() + 1)
        && rows.iter().any(|row| !row[header.len()].trim().is_empty())
        && names.len() == rows.len()
        && (are_quoted || count_up)
}

/// How many of `cells` are the name of a role.
pub(crate) fn roles_named(cells: &[String], mapping: &Mapping) -> usize {
    cells.iter().filter(|cell| role_names::role_of(cell, mapping).is_some()).count()
}

/// The header is the first row that is as wide as most rows are, unless a row near it names more roles. Each of `rows`
/// must end with its last filled cell.
pub(crate) fn header_row(rows: &[&[String]], mapping: &Mapping) -> Option<usize> {
    let widths: Vec<usize> = rows.iter().map(|row| row.len()).collect();
    let usual = usual_width(&widths)?;
    let wide = widths.iter().position(|&width| width >= usual)?;
    // The rows are reversed so that the first of equal rows wins.
    let named = rows.iter().map(|row| roles_named(row, mapping)).enumerate().take(wide + 3).rev();
    match named.max_by_key(|(_, roles)| *roles) {
        Some((row, 2..)) => Some(row),
        // Rows may be wider than their header, and one of them would then be taken for the header.
        Some((row, 1)) if row < wide && is_nearly_full(rows[row], usual) => Some(row),
        _ => Some(wide),
    }
}

/// Whether a row fills nearly all of the `usual` number of cells, which a title does not.
fn is_nearly_full(row: &[String], usual: usize) -> bool {
    row.iter().filter(|cell| !cell.is_empty()).count() >= (usual * 3 / 4).max(3)
}

/// The most frequent width, and the greatest of equally frequent widths. A title is one cell wide, so any other width
/// wins.
fn usual_width(widths: &[usize]) -> Option<usize> {
    widths.iter().copied().max_by_key(|&width| {
        let rows = widths.iter().filter(|&&other| other == width).count();
        (width > 1, rows, width)
    })
}

/// Names each column that has no name, and numbers each name that is repeated.
fn distinct_names(names: Vec<String>) -> Vec<String> {
    let mut uses = foldhash::HashMap::default();
    let mut taken = foldhash::HashSet::from_iter(names.clone());
    let mut distinct = Vec::with_capacity(names.len());
    for (index, name) in names.into_iter().enumerate() {
        let is_own = !name.is_empty();
        let name = if is_own { name } else { format!("column_{}", index + 1) };
        loop {
            let count = *uses.entry((name.clone(), is_own)).and_modify(|count| *count += 1).or_insert(1);
            let given = if count == 1 { name.clone() } else { format!("{name}_{count}") };
            // A later column may have this name already.
            if is_own && count == 1 || taken.insert(given.clone()) {
                distinct.push(given);
                break;
            }
        }
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_given_name_is_never_that_of_another_column() {
        let names = ["a", "a", "a_2", "", "column_4", "a"].map(String::from).into();
        assert_eq!(distinct_names(names), ["a", "a_3", "a_2", "column_4_2", "column_4", "a_4"]);
    }
}
