//! Splits delimited text into rows and cells.
//!
//! Well-formed text splits exactly as the `csv` crate splits it. The difference is a quote that is never properly
//! closed. Here such a quote costs only its own line, not every row up to the next quote.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memrchr, memrchr2};

use super::lanes::equal_to;
use crate::limits;

/// How a file separates its cells.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub(crate) delimiter: u8,
    /// A space follows each delimiter, so a quote after that space still opens a cell.
    pub padded: bool,
}

impl Dialect {
    /// The start of a row, at least `tail` bytes before the last quote, found without reading from the top.
    /// A line is not inside a cell if the first quote after it could not properly close one.
    pub(crate) fn sure_row_start(self, bytes: &[u8], tail: usize) -> Option<usize> {
        let before = memrchr(b'"', bytes)?.saturating_sub(tail);
        let line_end = memrchr2(b'\n', b'\r', &bytes[..before])?;
        matches!(quoted(bytes, line_end, self.delimiter, true), Quoted::Runaway(_)).then_some(line_end + 1)
    }

    /// How many of `bytes` hold whole rows. Only quotes can hide a line's end, so this hops from quote to quote.
    pub(crate) fn whole_records(self, bytes: &[u8]) -> usize {
        let mut from = 0;
        let mut whole = 0;
        loop {
            let quote = memchr(b'"', &bytes[from..]).map_or(bytes.len(), |at| from + at);
            whole = memrchr2(b'\n', b'\r', &bytes[from..quote]).map_or(whole, |at| from + at + 1);
            if quote == bytes.len() {
                return whole;
            }
            let before = &bytes[..quote];
            let before = before.strip_suffix(b" ").filter(|_| self.padded).unwrap_or(before);
            from = if before.last().is_some_and(|&byte| !ends_cell(byte, self.delimiter)) {
                quote + 1
            } else {
                match quoted(bytes, quote, self.delimiter, true) {
                    Quoted::Closed(end) | Quoted::Runaway(end) => end,
                    Quoted::Unfinished => return whole,
                }
            };
        }
    }
}

/// How a cell that starts with a quote ends.
enum Quoted {
    /// The cell ends properly. The offset is just past the closing quote.
    Closed(usize),
    /// The cell runs over a line's end and is never properly closed. The row ends at this offset, with its first line.
    Runaway(usize),
    /// The bytes so far do not tell.
    Unfinished,
}

fn ends_cell(byte: u8, delimiter: u8) -> bool {
    byte == delimiter || byte == b'\n' || byte == b'\r'
}

/// Finds how the cell whose quote is at `open` ends. `more_to_come` says that `bytes` are not the whole text.
#[inline]
fn quoted(bytes: &[u8], open: usize, delimiter: u8, more_to_come: bool) -> Quoted {
    let mut from = open + 1;
    while let Some(at) = memchr(b'"', &bytes[from..]) {
        let after = from + at + 1;
        match bytes.get(after) {
            Some(b'"') => from = after + 1,
            None if more_to_come => return Quoted::Unfinished,
            Some(&next) if !ends_cell(next, delimiter) => {
                return first_line_end(bytes, open, after).map_or(Quoted::Closed(after), Quoted::Runaway);
            }
            _ => return Quoted::Closed(after),
        }
    }
    if more_to_come {
        Quoted::Unfinished
    } else {
        Quoted::Runaway(first_line_end(bytes, open, bytes.len()).unwrap_or(bytes.len()))
    }
}

#[inline]
fn first_line_end(bytes: &[u8], start: usize, end: usize) -> Option<usize> {
    memchr2(b'\n', b'\r', &bytes[start..end]).map(|at| start + at)
}

/// The offset of the next delimiter or line's end, or else the end of `bytes`.
#[inline]
fn cell_end(bytes: &[u8], mut from: usize, delimiter: u8) -> usize {
    while let Some(&chunk) = bytes[from..].first_chunk::<16>() {
        let found = (equal_to(chunk, delimiter) | equal_to(chunk, b'\n') | equal_to(chunk, b'\r')).to_bitmask();
        if found != 0 {
            return from + found.trailing_zeros() as usize;
        }
        from += 16;
    }
    bytes[from..].iter().position(|&byte| ends_cell(byte, delimiter)).map_or(bytes.len(), |at| from + at)
}

/// Walks a text row by row, leaving each row's cells, quotes and all, in `cells`.
pub(crate) struct Rows<'a> {
    text: &'a str,
    dialect: Dialect,
    at: usize,
    /// Up to here a quote is a character like any other.
    literal_until: usize,
    pub cells: Vec<&'a str>,
}

/// Where a row lies, and how its quotes were read.
pub(crate) struct Row {
    /// The row's bytes, without its line's end.
    pub span: Range<usize>,
    /// A quote in the row is never properly closed.
    pub(crate) runaway: bool,
    /// The row's cells have a backslash before each quote inside them.
    pub(crate) backslashed: bool,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(text: &'a str, dialect: Dialect) -> Rows<'a> {
        Rows { text, dialect, at: 0, literal_until: 0, cells: Vec::new() }
    }

    pub(crate) fn text_of(&self, row: &Row) -> &'a str {
        &self.text[row.span.clone()]
    }

    /// Goes back, to read the last row's lines as rows in which quotes mean nothing.
    pub(crate) fn reread_literally(&mut self, row: &Row) {
        self.at = row.span.start;
        self.literal_until = row.span.end;
    }

    pub(crate) fn is_literal(&self, row: &Row) -> bool {
        row.span.start < self.literal_until
    }

    /// The next row that is not empty.
    #[inline]
    pub(crate) fn advance(&mut self) -> Option<Row> {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() {
            let start = self.at;
            let mut runaway = false;
            self.cells.clear();
            loop {
                let padding = self.dialect.padded && bytes[self.at..].starts_with(b" \"");
                let from = self.at + usize::from(padding);
                let rest = match bytes.get(from) {
                    Some(b'"') if from >= self.literal_until => {
                        match quoted(bytes, from, self.dialect.delimiter, false) {
                            Quoted::Closed(after) => after,
                            Quoted::Runaway(line_end) => {
                                runaway = true;
                                line_end
                            }
                            Quoted::Unfinished => bytes.len(),
                        }
                    }
                    _ => from,
                };
                let end = cell_end(bytes, rest, self.dialect.delimiter);
                // A row of nothing but separators could otherwise fill the memory.
                if self.cells.len() <= limits::FIELDS {
                    self.cells.push(&self.text[from..end]);
                }
                self.at = end + 1;
                if bytes.get(end) != Some(&self.dialect.delimiter) {
                    break;
                }
            }
            if runaway || !self.cells.iter().all(|cell| is_empty(cell)) {
                return Some(Row { span: start..self.at - 1, runaway, backslashed: false });
            }
        }
        None
    }
}

/// The cells of a line as Spark and MySQL write it, with `\"` for a quote. `None` unless every quote then closes a
/// cell.
pub(crate) fn backslashed_cells(line: &str, delimiter: u8) -> Option<Vec<&str>> {
    let mut cells = Vec::new();
    let mut start = 0;
    let mut inside = false;
    let mut bytes = line.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if inside => _ = bytes.next(),
            b'"' if at == start => inside = true,
            b'"' if inside && line.as_bytes().get(at + 1).is_none_or(|&next| next == delimiter) => inside = false,
            b'"' => return None,
            _ if byte == delimiter && !inside => cells.push(&line[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    cells.push(&line[start..]);
    (!inside).then_some(cells)
}

impl Row {
    /// The text of one of this row's cells.
    pub(crate) fn unquote<'c>(&self, cell: &'c str) -> Cow<'c, str> {
        match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| self.backslashed) {
            Some(inner) => {
                inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\").into()
            }
            None => unquote(cell),
        }
    }
}

#[inline]
pub(crate) fn is_empty(cell: &str) -> bool {
    cell.bytes().all(|byte| byte == b'"' || byte == b' ' || byte == b'\t') && unquote(cell).trim().is_empty()
}

/// A cell's text without its enclosing quotes, and with each doubled quote as one.
#[inline]
pub(crate) fn unquote(cell: &str) -> Cow<'_, str> {
    let Some(mut rest) = cell.strip_prefix('"') else { return Cow::Borrowed(cell) };
    let mut text = String::new();
    while let Some(quote) = memchr(b'"', rest.as_bytes()) {
        let before = &rest[..quote];
        let after = &rest[quote + 1..];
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

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    const COMMAS: Dialect = Dialect { delimiter: b',', padded: false };

    fn split(text: &str) -> Vec<(Vec<String>, bool)> {
        split_as(text, COMMAS)
    }

    fn split_as(text: &str, dialect: Dialect) -> Vec<(Vec<String>, bool)> {
        let mut rows = Rows::new(text, dialect);
        let mut split = Vec::new();
        while let Some(row) = rows.advance() {
            split.push((rows.cells.iter().map(|cell| unquote(cell).into()).collect(), row.runaway));
        }
        split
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
        fn starting_near_the_end_finds_the_same_cut(text in "(a| |,|\"|\"\"|,\"|\",|\n|\r\n){0,40}", tail in 0..20usize, padded: bool) {
            let dialect = Dialect { padded, ..COMMAS };
            let bytes = text.as_bytes();
            let start = dialect.sure_row_start(bytes, tail).unwrap_or(0);
            prop_assert_eq!(start + dialect.whole_records(&bytes[start..]), dialect.whole_records(bytes));
        }

        #[test]
        fn cutting_into_blocks_changes_no_row(text in "(a| |,|\"|\"\"|,\"|\",|\n|\r\n){0,40}", seen in 0..80usize, padded: bool) {
            let dialect = Dialect { padded, ..COMMAS };
            let (first, rest) = text.split_at(dialect.whole_records(&text.as_bytes()[..seen.min(text.len())]));
            prop_assert_eq!([split_as(first, dialect), split_as(rest, dialect)].concat(), split_as(&text, dialect));
        }
    }
}
