//! CSV and its kin: which rows are items, and their cells under the header's names.
//!
//! There are two ways through a block, and they give the same rows. The plain way walks [`Rows`] and copes with any
//! text. The quick way takes ordinary rows straight from the boundaries that [`lanes`] finds, and hands every other row
//! to the plain way.

use std::borrow::Cow;
use std::sync::Arc;

use bumpalo::Bump;
use cutline_core::queue::{Cell, Place, Record, Table, WarningKind};
use foldhash::HashMap;
use serde_json::Value;

use super::blocks::{Layout, Visit};
use super::rows::{Dialect, Row, Rows, backslashed_cells, is_empty, unquote};
use super::{lanes, totals};
use crate::formats::context::ReadContext;

/// How much text before a block's last quote is enough, as a rule, to tell what is quoted there.
const QUOTED_TAIL: usize = 1024;
/// How many rows the quick way gathers: few enough for their text to stay in the nearest cache while each column is
/// taken.
const ROWS_IN_CACHE: usize = if cfg!(test) { 3 } else { 96 };

/// The layout of one delimited file.
pub(crate) struct Delimited {
    pub dialect: Dialect,
    pub header: Vec<String>,
    /// The file's name, for warnings.
    pub name: Arc<str>,
    pub context: Arc<ReadContext>,
}

impl Delimited {
    /// Why a row is broken, if it is. Some writers leave out the blanks at a row's end, so a short row is broken only
    /// when the text stops in that row.
    fn fault(&self, cells: &[&str], row: &Row, text: &str) -> Option<&'static str> {
        let width = self.header.len();
        let line = &text[row.span.clone()];
        let is_too_wide = cells.len() > width && !cells[width..].iter().all(|cell| is_empty(cell));
        if (row.runaway || is_too_wide) && line.contains("\\\"") {
            Some("a backslash seems to escape its quotes, which is read only within one line; have quotes doubled")
        } else if row.runaway {
            Some("a quote is never closed")
        } else if self.swallows_rows(line) {
            Some("a stray quote seems to swallow the rows under it; remove it")
        } else if is_too_wide {
            Some("it has more cells than the header; put quotes around text that holds the separator")
        } else if cells.len() < width && row.span.end == text.len() {
            Some("the file ends in the middle of this row")
        } else {
            None
        }
    }

    /// The number of lines in a row, if each line has as many separators as a whole row.
    fn whole_lines(&self, row: &str) -> Option<usize> {
        let mut lines = 0;
        for line in row.lines() {
            let separators = memchr::memchr_iter(self.dialect.delimiter, line.as_bytes()).count();
            if separators + 1 != self.header.len() {
                return None;
            }
            lines += 1;
        }
        Some(lines)
    }

    /// Whether a quoted cell seems to hold other rows. Prose has commas too, so it takes several lines of a wide table
    /// to tell.
    fn swallows_rows(&self, row: &str) -> bool {
        self.header.len() >= 4
            && memchr::memchr(b'\n', row.as_bytes()).is_some()
            && self.whole_lines(row).is_some_and(|lines| lines >= 3)
    }

    /// The next row. A row that fits the header only with literal or backslashed quotes is read that way.
    fn next_fitted(&self, rows: &mut Rows) -> Option<Row> {
        let row = rows.advance()?;
        let text = rows.text_of(&row);
        let may_have_odd_quotes = self.dialect.delimiter == b'\t' || memchr::memchr(b'\\', text.as_bytes()).is_some();
        if !may_have_odd_quotes || !text.contains('"') || rows.is_literal(&row) {
            return Some(row);
        }
        // Many writers of tabs quote nothing, so a quote that starts a title is just a quote.
        let is_stray = self.dialect.delimiter == b'\t' && self.header.len() > 1 && (row.runaway || text.contains('\n'));
        if is_stray && self.whole_lines(text).is_some() {
            rows.reread_literally(&row);
            return rows.advance();
        }
        if !text.contains("\\\"") || !self.misfits(&row, &rows.cells) {
            return Some(row);
        }
        let cells = backslashed_cells(text, self.dialect.delimiter);
        let Some(cells) = cells.filter(|cells| cells.len() == self.header.len()) else { return Some(row) };
        rows.cells = cells;
        Some(Row { runaway: false, backslashed: true, ..row })
    }

    /// Whether the usual reading of quotes has split a row wrongly.
    fn misfits(&self, row: &Row, cells: &[&str]) -> bool {
        row.runaway || cells.len() != self.header.len() || cells.iter().any(|cell| is_closed_early(cell))
    }

    /// Files that were joined end to end repeat their header.
    #[inline]
    fn repeats_header(&self, cells: &[&str]) -> bool {
        cells.len() >= self.header.len().max(2)
            && cells
                .iter()
                .zip(&self.header)
                .all(|(cell, name)| unquote(cell.trim_start_matches('\u{FEFF}')).trim() == name)
    }

    /// The next row that is an item: neither a repeated header nor a row of totals.
    fn next_row(&self, rows: &mut Rows) -> Option<Row> {
        loop {
            let row = self.next_fitted(rows)?;
            if self.repeats_header(&rows.cells) {
                continue;
            }
            if self.header.len() < 2 || !totals::is_totals(rows.cells.iter().map(|cell| unquote(cell))) {
                return Some(row);
            }
            totals::note_totals(&self.name, &self.context);
        }
    }

    /// Whether a row's first byte alone tells what [`Self::starts_an_item`] would.
    fn surely_starts_an_item(&self, byte: u8) -> bool {
        byte.is_ascii_alphanumeric() && !totals::may_start_with(byte) && !self.header[0].starts_with(char::from(byte))
    }

    /// Whether a row's first cell rules out an empty row, a repeated header and a row of totals.
    #[inline]
    fn starts_an_item(&self, first: &str) -> bool {
        let bare = first.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(first);
        let plain = is_plain(bare.as_bytes().first()) && is_plain(bare.as_bytes().last());
        let name = &self.header[0];
        plain && bare != name && !totals::names_totals(bare) && (bare.len() == first.len() || !name.contains('"'))
    }

    /// Appends the cells at `positions` of each row to `table`, for any text.
    fn project_plainly<'a>(&self, text: &'a str, positions: &[usize], table: &mut Table<'a>, arena: &'a Bump) {
        let mut rows = Rows::new(text, self.dialect);
        let mut noted_short = false;
        while let Some(row) = self.next_row(&mut rows) {
            if self.fault(&rows.cells, &row, text).is_some() {
                table.push_broken();
                continue;
            }
            if rows.cells.len() < self.header.len() && !noted_short {
                noted_short = true;
                self.context.warn(
                    WarningKind::ShortRows,
                    format!("{}: some rows have fewer cells than the header; the rest were read as blank.", self.name),
                );
            }
            for (column, &position) in table.columns.iter_mut().zip(positions) {
                let raw = rows.cells.get(position).copied().unwrap_or_default();
                column.to_mut().push(if row.backslashed {
                    Cell::Text(arena.alloc_str(&row.unquote(raw)))
                } else {
                    cell(raw, arena)
                });
            }
            table.len += 1;
        }
    }

    /// Whether a row has several lines, each of which could be a row of its own.
    #[inline]
    fn may_hide_rows(&self, row: &str) -> bool {
        self.whole_lines(row).is_some_and(|lines| lines > 1)
    }

    /// The column of each field, or `usize::MAX` for a field that the header lacks. An exact name wins over a name in
    /// another letter case.
    fn positions(&self, fields: &[String]) -> Vec<usize> {
        let mut first_columns = HashMap::default();
        for (position, name) in self.header.iter().enumerate().rev() {
            first_columns.insert(name.to_ascii_lowercase(), position);
        }
        let mut positions = Vec::with_capacity(fields.len());
        for field in fields {
            positions.push(match first_columns.get(field.to_ascii_lowercase().as_str()) {
                Some(&first) => first + self.header[first..].iter().position(|name| name == field).unwrap_or(0),
                None => usize::MAX,
            });
        }
        positions
    }

    /// Takes ordinary rows straight from their boundaries, and hands any other row to [`Self::project_plainly`].
    fn project_quickly<'a>(&self, text: &'a str, positions: &[usize], table: &mut Table<'a>, arena: &'a Bump) {
        let Some(found) = lanes::boundaries(text.as_bytes(), self.dialect.delimiter) else {
            return self.project_plainly(text, positions, table, arena);
        };
        let starts = found.cell_starts.as_slice();
        let width = self.header.len();
        let cells = RawCells { text, starts, width };
        let sure_starts: [bool; 256] = std::array::from_fn(|byte| self.surely_starts_an_item(byte as u8));
        // The first cells of ordinary rows gather here, to be taken a column at a time.
        let mut run: Vec<usize> = Vec::with_capacity(ROWS_IN_CACHE);
        let mut start = 0;
        let mut first = 0;
        for next in found.row_starts {
            let is_ordinary = starts.get(first + width) == Some(&next)
                && !(found.has_quoted_line_end && self.may_hide_rows(&text[start..next as usize]))
                && (sure_starts[usize::from(text.as_bytes()[start])]
                    || self.starts_an_item(raw_cell(text, starts, first)));
            if is_ordinary {
                run.push(first);
                first += width;
                if run.len() == ROWS_IN_CACHE {
                    cells.take(&mut run, positions, table, arena);
                }
            } else {
                first += starts[first..].iter().take_while(|&&cell| cell < next).count();
                if next as usize > start + 1 {
                    cells.take(&mut run, positions, table, arena);
                    self.project_plainly(&text[start..next as usize], positions, table, arena);
                }
            }
            start = next as usize;
        }
        cells.take(&mut run, positions, table, arena);
        self.project_plainly(&text[start..], positions, table, arena);
    }
}

/// A block's text with the offsets at which its cells start, counted through all rows.
struct RawCells<'a, 's> {
    text: &'a str,
    starts: &'s [u32],
    /// The number of cells in an ordinary row.
    width: usize,
}

impl<'a> RawCells<'a, '_> {
    /// Moves the rows whose first cells are in `run` to `table`, a column at a time.
    #[inline]
    fn take(&self, run: &mut Vec<usize>, positions: &[usize], table: &mut Table<'a>, arena: &'a Bump) {
        for (column, &position) in table.columns.iter_mut().zip(positions) {
            let column = column.to_mut();
            if position < self.width {
                take_column(self.text, self.starts.get(position..).unwrap_or_default(), run, column, arena);
            } else {
                column.resize(column.len() + run.len(), Cell::MISSING);
            }
        }
        table.len += run.len();
        run.clear();
    }
}

/// The text of the cell at a place among `starts`, with any quotes.
#[inline(always)]
fn raw_cell<'a>(text: &'a str, starts: &[u32], place: usize) -> &'a str {
    let next = starts[place + 1];
    &text[starts[place] as usize..next as usize - 1]
}

/// Appends the cell at each of `places` among `starts`. It is kept out of its caller, so that the loop has the registers to
/// itself.
#[inline(never)]
fn take_column<'a>(text: &'a str, starts: &[u32], places: &[usize], column: &mut Vec<Cell<'a>>, arena: &'a Bump) {
    column.extend(places.iter().map(move |&place| cell(raw_cell(text, starts, place), arena)));
}

/// Whether a byte at the edge of a cell rules out padding and quotes.
#[inline]
fn is_plain(byte: Option<&u8>) -> bool {
    byte.is_some_and(|&byte| byte.is_ascii_graphic() && byte != b'"')
}

/// Whether a quoted cell has a quote inside that is not doubled.
fn is_closed_early(cell: &str) -> bool {
    cell.starts_with('"') && cell.get(1..cell.len() - 1).is_none_or(|inner| inner.replace("\"\"", "").contains('"'))
}

#[inline]
fn cell<'a>(raw: &'a str, arena: &'a Bump) -> Cell<'a> {
    Cell::Text(if raw.starts_with('"') { unquoted(raw, arena) } else { raw })
}

#[inline(never)]
fn unquoted<'a>(raw: &'a str, arena: &'a Bump) -> &'a str {
    match raw.as_bytes() {
        [b'"', inner @ .., b'"'] if !has_quote(inner) => &raw[1..raw.len() - 1],
        _ => match unquote(raw) {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => arena.alloc_str(&text),
        },
    }
}

/// The standard search is quicker for a short cell, and several times slower for a long one.
#[inline]
fn has_quote(bytes: &[u8]) -> bool {
    if bytes.len() < 16 { bytes.contains(&b'"') } else { memchr::memchr(b'"', bytes).is_some() }
}

impl Layout for Delimited {
    fn name(&self) -> String {
        match self.dialect.delimiter {
            b',' => "CSV".to_owned(),
            b'\t' => "TSV".to_owned(),
            other => format!("CSV with '{}'", char::from(other)),
        }
    }

    fn has_header(&self) -> bool {
        true
    }

    fn whole_records(&self, bytes: &[u8]) -> usize {
        let start = self.dialect.sure_row_start(bytes, QUOTED_TAIL).unwrap_or(0);
        start + self.dialect.whole_records(&bytes[start..])
    }

    fn hides_records(&self, unfinished: &[u8]) -> bool {
        let mut whole_lines =
            unfinished.split_inclusive(|&byte| byte == b'\n').skip(1).filter(|line| line.ends_with(b"\n"));
        whole_lines.any(|line| memchr::memchr_iter(self.dialect.delimiter, line).count() + 1 >= self.header.len())
    }

    fn project<'a>(&self, text: &'a str, fields: &[String], arena: &'a Bump) -> Table<'a> {
        let positions = self.positions(fields);
        let mut table = Table::new(fields.len(), (text.len() / self.header.len().max(64)).min(4096));
        self.project_quickly(text, &positions, &mut table, arena);
        table
    }

    fn records(&self, text: &str, wanted: &[usize], place: &mut dyn FnMut(usize) -> Place, visit: Visit) {
        let mut rows = Rows::new(text, self.dialect);
        // One record is filled again and again, which saves hashing its names and allocating its texts.
        let fields = self.header.iter().map(|name| (name.clone(), "".into())).collect();
        let mut record = Record { place: Place::Line(self.name.clone(), 0), fields, fault: None };
        let mut next = 0;
        for &index in wanted {
            let Some(row) = std::iter::from_fn(|| self.next_row(&mut rows)).nth(index - next) else { break };
            next = index + 1;
            record.place = place(row.span.start);
            if let Some(fault) = self.fault(&rows.cells, &row, text) {
                visit(Cow::Owned(Record::broken(record.place.clone(), &text[row.span], fault.to_owned())));
                continue;
            }
            for (position, value) in record.fields.values_mut().enumerate() {
                if let Value::String(own) = value {
                    own.clear();
                    own.push_str(&row.unquote(rows.cells.get(position).unwrap_or(&"")));
                }
            }
            visit(Cow::Borrowed(&record));
        }
    }
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    const CELL: &str = r#"(|a|b|é| |total|7|long enough to fill a good part of a lane|""|"a"|"x,\ny"|"say ""hi""")"#;

    fn texts() -> impl Strategy<Value = String> {
        let well_formed = format!("({CELL},{CELL}(,{CELL})?(\n|\r\n|\n\n)){{0,12}}({CELL},?)?");
        prop_oneof![proptest::string::string_regex(&well_formed).unwrap(), "(a|b| |,|\"|\"\"|,\"|\",|\n|\r\n){0,90}"]
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn the_quick_way_gives_the_rows_of_the_plain_way(text in texts(), padded: bool) {
            let dialect = Dialect { delimiter: b',', padded };
            let layout = Delimited { dialect, header: vec!["a".into(), "b".into()], name: "q".into(), context: Arc::default() };
            let arena = Bump::new();
            let positions = [1, 0, usize::MAX];
            let mut quick = Table::new(3, 0);
            let mut plain = Table::new(3, 0);
            layout.project_quickly(&text, &positions, &mut quick, &arena);
            layout.project_plainly(&text, &positions, &mut plain, &arena);
            prop_assert_eq!((quick.len, quick.columns, quick.broken), (plain.len, plain.columns, plain.broken));
        }
    }
}
