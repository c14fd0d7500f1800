//! CSV and its kin. Well-formed text splits exactly as the `csv` crate splits it. The difference is a
//! quote that runs away: that costs its own line here, not every row up to the next quote.

use std::borrow::Cow;
use std::ops::Range;

use bumpalo::Bump;
use memchr::{memchr, memchr2, memrchr2};
use wide::u8x16;

use super::blocks::Layout;
use crate::queue::{Cell, Place, Record, Table, same_name};

pub struct Delimited {
    pub delimiter: u8,
    pub header: Vec<String>,
}

/// How a cell that starts with a quote ends.
enum Quoted {
    /// Just past its closing quote.
    Closed(usize),
    /// It runs over a line's end and is never properly closed. The record ends with its first line.
    Runaway(usize),
    /// The bytes so far do not tell.
    Unfinished,
}

fn ends_cell(byte: u8, delimiter: u8) -> bool {
    byte == delimiter || byte == b'\n' || byte == b'\r'
}

#[inline]
fn quoted(bytes: &[u8], open: usize, delimiter: u8, more_to_come: bool) -> Quoted {
    let line_end = |end: usize| memchr2(b'\n', b'\r', &bytes[open..end]).map(|at| open + at);
    let mut from = open + 1;
    while let Some(at) = memchr(b'"', &bytes[from..]) {
        let after = from + at + 1;
        match bytes.get(after) {
            Some(b'"') => from = after + 1,
            None if more_to_come => return Quoted::Unfinished,
            Some(&next) if !ends_cell(next, delimiter) => {
                return line_end(after).map_or(Quoted::Closed(after), Quoted::Runaway);
            }
            _ => return Quoted::Closed(after),
        }
    }
    if more_to_come { Quoted::Unfinished } else { Quoted::Runaway(line_end(bytes.len()).unwrap_or(bytes.len())) }
}

#[inline]
fn cell_end(bytes: &[u8], mut from: usize, delimiter: u8) -> usize {
    while let Some(&chunk) = bytes[from..].first_chunk::<16>() {
        let is = |byte: u8| u8x16::from_array(chunk).simd_eq(u8x16::splat(byte));
        let found = (is(delimiter) | is(b'\n') | is(b'\r')).to_bitmask();
        if found != 0 {
            return from + found.trailing_zeros() as usize;
        }
        from += 16;
    }
    bytes[from..].iter().position(|&byte| ends_cell(byte, delimiter)).map_or(bytes.len(), |at| from + at)
}

/// Walks a text row by row, leaving each row's cells, quotes and all, in `cells`.
pub struct Rows<'a> {
    text: &'a str,
    delimiter: u8,
    at: usize,
    pub cells: Vec<&'a str>,
}

pub struct Row {
    pub span: Range<usize>,
    runaway: bool,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Rows<'a> {
        Rows { text, delimiter, at: 0, cells: Vec::new() }
    }

    /// The next row that is not empty.
    #[inline]
    pub fn advance(&mut self) -> Option<Row> {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() {
            let (start, mut runaway) = (self.at, false);
            self.cells.clear();
            loop {
                let from = self.at;
                let rest = match bytes.get(from) {
                    Some(b'"') => match quoted(bytes, from, self.delimiter, false) {
                        Quoted::Closed(after) => after,
                        Quoted::Runaway(line_end) => {
                            runaway = true;
                            line_end
                        }
                        Quoted::Unfinished => bytes.len(),
                    },
                    _ => from,
                };
                let end = cell_end(bytes, rest, self.delimiter);
                self.cells.push(&self.text[from..end]);
                self.at = end + 1;
                if bytes.get(end) != Some(&self.delimiter) {
                    break;
                }
            }
            if runaway || !self.cells.iter().all(|cell| is_empty(cell)) {
                return Some(Row { span: start..self.at - 1, runaway });
            }
        }
        None
    }
}

#[inline]
fn is_empty(cell: &str) -> bool {
    cell.bytes().all(|byte| byte == b'"' || byte == b' ' || byte == b'\t') && unquote(cell).trim().is_empty()
}

#[inline]
pub fn unquote(cell: &str) -> Cow<'_, str> {
    let Some(mut rest) = cell.strip_prefix('"') else { return Cow::Borrowed(cell) };
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('"') {
        if text.is_empty() && after.is_empty() {
            return Cow::Borrowed(before);
        }
        text += before;
        let Some(after) = after.strip_prefix('"') else { return Cow::Owned(text + after) };
        text.push('"');
        rest = after;
    }
    Cow::Owned(text + rest)
}

impl Delimited {
    /// A short row has blanks at its end, as some writers leave them out, unless the text stops in it.
    #[inline]
    fn fault(&self, rows: &Rows, row: &Row) -> Option<&'static str> {
        let width = self.header.len();
        if row.runaway {
            Some("a quote is never closed")
        } else if rows.cells.len() > width && !rows.cells[width..].iter().all(|cell| is_empty(cell)) {
            Some("it has more cells than the header; put quotes around text that holds the separator")
        } else if rows.cells.len() < width && row.span.end == rows.text.len() {
            Some("the file ends in the middle of this row")
        } else {
            None
        }
    }

    /// Files that were joined end to end repeat their header.
    #[inline]
    fn next_row(&self, rows: &mut Rows) -> Option<Row> {
        loop {
            let row = rows.advance()?;
            let is_name = |(cell, name): (&&str, &String)| {
                cell.len() >= name.len() && unquote(cell.trim_start_matches('\u{FEFF}')).trim() == name
            };
            if rows.cells.len() < self.header.len().max(2) || !rows.cells.iter().zip(&self.header).all(is_name) {
                return Some(row);
            }
        }
    }
}

impl Layout for Delimited {
    fn name(&self) -> String {
        match self.delimiter {
            b',' => "CSV".to_owned(),
            b'\t' => "TSV".to_owned(),
            other => format!("CSV with '{}'", char::from(other)),
        }
    }

    /// Only quotes can hide a line's end, so this hops from quote to quote.
    fn whole_records(&self, bytes: &[u8]) -> usize {
        let (mut from, mut whole) = (0, 0);
        loop {
            let quote = memchr(b'"', &bytes[from..]).map_or(bytes.len(), |at| from + at);
            whole = memrchr2(b'\n', b'\r', &bytes[from..quote]).map_or(whole, |at| from + at + 1);
            if quote == bytes.len() {
                return whole;
            }
            from = if quote > 0 && !ends_cell(bytes[quote - 1], self.delimiter) {
                quote + 1
            } else {
                match quoted(bytes, quote, self.delimiter, true) {
                    Quoted::Closed(end) | Quoted::Runaway(end) => end,
                    Quoted::Unfinished => return whole,
                }
            };
        }
    }

    fn project<'a>(&self, text: &'a str, fields: &[String], arena: &'a Bump) -> Table<'a> {
        let position = |field: &String| {
            let exact = self.header.iter().position(|name| name == field);
            exact.or_else(|| self.header.iter().position(|name| same_name(name, field))).unwrap_or(usize::MAX)
        };
        let positions: Vec<usize> = fields.iter().map(position).collect();
        let mut table = Table::new(fields.len(), text.len() / 64);
        let mut rows = Rows::new(text, self.delimiter);
        while let Some(row) = self.next_row(&mut rows) {
            if self.fault(&rows, &row).is_some() {
                table.push_broken();
                continue;
            }
            for (column, &position) in table.columns.iter_mut().zip(&positions) {
                column.push(Cell::Text(match unquote(rows.cells.get(position).copied().unwrap_or_default()) {
                    Cow::Borrowed(text) => text,
                    Cow::Owned(text) => arena.alloc_str(&text),
                }));
            }
            table.len += 1;
        }
        table
    }

    fn records(&self, text: &str, wanted: &[usize], place: &mut dyn FnMut(usize) -> Place) -> Vec<Record> {
        let mut records = Vec::with_capacity(wanted.len());
        let mut rows = Rows::new(text, self.delimiter);
        for index in 0..wanted.last().map_or(0, |last| last + 1) {
            let Some(row) = self.next_row(&mut rows) else { break };
            if index != wanted[records.len()] {
                continue;
            }
            let place = place(row.span.start);
            records.push(match self.fault(&rows, &row) {
                Some(fault) => Record::broken(place, &text[row.span], fault.to_owned()),
                None => {
                    let cells = rows.cells.iter().map(|cell| unquote(cell).into()).chain(std::iter::repeat("".into()));
                    Record { place, fields: self.header.iter().cloned().zip(cells).collect(), fault: None }
                }
            });
        }
        records
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    fn split(text: &str) -> Vec<(Vec<String>, bool)> {
        let mut rows = Rows::new(text, b',');
        let next =
            || rows.advance().map(|row| (rows.cells.iter().map(|cell| unquote(cell).into()).collect(), row.runaway));
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn a_runaway_quote_costs_only_its_own_line() {
        let rows = split("a,\"5 disk,x\nb,plain,y\nc,\"fine\",z\n");
        assert_eq!(
            rows.iter().map(|row| (row.0[0].as_str(), row.1)).collect::<Vec<_>>(),
            [("a", true), ("b", false), ("c", false)]
        );
    }

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn rows_are_those_of_the_csv_crate(text in "(a|é|long enough to fill a lane| |,|,|\"|\"\"|,\"|\",|\n|\r\n){0,30}") {
            let rows = split(&text);
            if rows.iter().all(|row| !row.1) {
                let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
                let plain = reader.into_records().map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>());
                let plain: Vec<_> = plain.filter(|row| row.iter().any(|cell| !cell.trim().is_empty())).collect();
                let ours = rows.into_iter().map(|row| row.0).filter(|row| row.iter().any(|cell| !cell.trim().is_empty()));
                prop_assert_eq!(ours.collect::<Vec<_>>(), plain);
            }
        }

        #[test]
        fn cutting_into_blocks_changes_no_row(text in "(a|b|,|\"|\"\"|,\"|\",|\n|\r\n){0,40}", seen in 0..80usize) {
            let layout = Delimited { delimiter: b',', header: Vec::new() };
            let (first, rest) = text.split_at(layout.whole_records(&text.as_bytes()[..seen.min(text.len())]));
            prop_assert_eq!([split(first), split(rest)].concat(), split(&text));
        }
    }
}
