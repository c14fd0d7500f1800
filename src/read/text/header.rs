//! Finds the separator and the header of delimited text, under any title rows.

use color_eyre::eyre::{Result, ensure};

use super::blocks::as_text;
use super::delimited::{Delimited, Rows, unquote};
use crate::read::source::Shared;
use crate::read::{limits, role_names};

const ROWS_EXAMINED: usize = 60;

/// Returns the layout, and how many bytes come before the first row of data.
pub fn find(name: &str, head: &[u8], shared: &Shared) -> Result<(Delimited, usize)> {
    let whole_lines = memchr::memrchr2(b'\n', b'\r', head).map_or(head.len(), |at| at + 1);
    let text = as_text(&head[..whole_lines], name, 1)?;
    let candidates = [b'|', b'\t', b';', b','].into_iter().filter_map(|delimiter| Candidate::of(text, delimiter));
    let Some(best) = candidates.max_by_key(|candidate| candidate.merit) else {
        return Ok((Delimited { delimiter: b',', header: Vec::new() }, whole_lines));
    };
    ensure!(best.names.len() <= limits::FIELDS, "{name} has over {} columns, which is the limit", limits::FIELDS);
    if best.titles > 0 {
        shared.notes.add([format!("{name}: the {} row(s) above the header were read as a title", best.titles)]);
    }
    let header = distinct_names(best.names);
    shared.fields.add(&header);
    Ok((Delimited { delimiter: best.delimiter, header }, best.end.min(text.len())))
}

/// The text as one separator would split it.
struct Candidate {
    delimiter: u8,
    names: Vec<String>,
    titles: usize,
    end: usize,
    /// Role names in the header, rows that fit under it, and its width.
    merit: (usize, usize, usize),
}

impl Candidate {
    fn of(text: &str, delimiter: u8) -> Option<Candidate> {
        let mut reader = Rows::new(text, delimiter);
        let next = || {
            let end = reader.advance()?.span.end + 1;
            let mut cells: Vec<String> = reader.cells.iter().map(|cell| unquote(cell).trim().to_owned()).collect();
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
            Some((cells, end))
        };
        let rows: Vec<(Vec<String>, usize)> = std::iter::from_fn(next).take(ROWS_EXAMINED).collect();
        let cells: Vec<&[String]> = rows.iter().map(|(cells, _)| cells.as_slice()).collect();
        let titles = header_row(&cells)?;
        let (names, end) = rows[titles].clone();
        let fitting = cells[titles..].iter().filter(|row| (2..=names.len()).contains(&row.len())).count();
        Some(Candidate { delimiter, titles, end, merit: (roles_named(&names), fitting, names.len()), names })
    }
}

fn roles_named(cells: &[String]) -> usize {
    cells.iter().filter(|cell| role_names::is_role_name(cell)).count()
}

/// The first row that names two roles or is as wide as most rows are. Rows end with their last filled cell.
pub fn header_row(rows: &[&[String]]) -> Option<usize> {
    let widths = || rows.iter().map(|row| row.len());
    let usual = widths().max_by_key(|&width| (width > 1, widths().filter(|&other| other == width).count(), width))?;
    rows.iter().position(|row| row.len() >= usual || roles_named(row) >= 2)
}

/// Gives a name to a column without one, and a number to a name that is repeated.
pub fn distinct_names(names: Vec<String>) -> Vec<String> {
    let mut uses = foldhash::HashMap::default();
    let name = |(index, name): (usize, String)| {
        let name = if name.is_empty() { format!("column_{}", index + 1) } else { name };
        match *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name}_{count}"),
        }
    };
    names.into_iter().enumerate().map(name).collect()
}
