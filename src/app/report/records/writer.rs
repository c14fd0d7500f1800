//! Records on their way out, as JSON Lines or as CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use cutline_engine::explain::format::inert;
use eyre::{Result, WrapErr};
use foldhash::HashMap;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    JsonLines,
    Csv,
}

impl Format {
    pub fn of(path: &Path) -> Format {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv")) {
            Format::Csv
        } else {
            Format::JsonLines
        }
    }
}

/// Takes one record, as a JSON object.
pub type Put<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

/// Writes the JSON objects that `produce` puts, and returns how many. A table starts with `columns`.
pub fn write(
    mut out: impl Write,
    format: Format,
    columns: &[&str],
    produce: impl FnOnce(Put) -> Result<()>,
) -> Result<u64> {
    write_records(&mut out, format, columns, Box::new(produce))
}

type Produce<'a> = Box<dyn FnOnce(Put) -> Result<()> + 'a>;

/// The body of [`write()`], which is not generic so that it is compiled once and not for each caller.
fn write_records(out: &mut dyn Write, format: Format, columns: &[&str], produce: Produce) -> Result<u64> {
    let mut out = BufWriter::new(out);
    let mut count = 0;
    if format == Format::JsonLines {
        produce(&mut |record| {
            count += 1;
            Ok(writeln!(out, "{record}")?)
        })?;
    } else {
        let mut table = Table::new(columns).wrap_err(NO_SPOOL)?;
        produce(&mut |record| {
            count += 1;
            table.push(record).wrap_err(NO_SPOOL)
        })?;
        table.finish(&mut out)?;
    }
    out.flush()?;
    Ok(count)
}

/// Every row has a cell in every column, so fields past this many share one last column, as JSON.
const MOST_COLUMNS: usize = 500;
const OTHER_FIELDS: &str = "other_fields";

const NO_SPOOL: &str = "cannot write a temporary file; free some space, or point TMPDIR at a folder that has it";

/// A later record may bring a new column, so rows wait in a temporary file until the header is known.
struct Table {
    header: Vec<String>,
    /// Each column's place in the header.
    places: HashMap<String, usize>,
    rows: BufWriter<std::fs::File>,
}

impl Table {
    fn new(columns: &[&str]) -> io::Result<Table> {
        let header: Vec<String> = columns.iter().map(|name| name.to_string()).collect();
        let places = header.iter().cloned().zip(0..).collect();
        Ok(Table { header, places, rows: BufWriter::new(tempfile::tempfile()?) })
    }

    fn push(&mut self, record: Value) -> io::Result<()> {
        let mut cells = Vec::new();
        let mut others = Map::new();
        if let Value::Object(fields) = record {
            self.spread("", fields, &mut cells, &mut others);
        }
        if !others.is_empty() {
            self.put(OTHER_FIELDS.to_owned(), Value::Object(others).to_string(), &mut cells);
        }
        serde_json::to_writer(&mut self.rows, &cells)?;
        self.rows.write_all(b"\n")
    }

    /// Nested fields get a column each, under their dotted path.
    fn spread(
        &mut self,
        prefix: &str,
        fields: Map<String, Value>,
        cells: &mut Vec<String>,
        others: &mut Map<String, Value>,
    ) {
        for (key, value) in fields {
            let name = format!("{prefix}{key}");
            let text = match value {
                Value::Object(inner) => {
                    self.spread(&format!("{name}."), inner, cells, others);
                    continue;
                }
                Value::Null => continue,
                Value::Array(entries) if entries.is_empty() => continue,
                Value::String(text) => text,
                other => other.to_string(),
            };
            if name != OTHER_FIELDS && (self.header.len() < MOST_COLUMNS || self.places.contains_key(&name)) {
                self.put(name, text, cells);
            } else {
                others.insert(name, text.into());
            }
        }
    }

    fn put(&mut self, name: String, text: String, cells: &mut Vec<String>) {
        let place = *self.places.entry(name).or_insert_with_key(|name| {
            self.header.push(name.clone());
            self.header.len() - 1
        });
        cells.resize(cells.len().max(place + 1), String::new());
        cells[place] = text;
    }

    fn finish(self, out: impl Write) -> Result<()> {
        let mut rows = self.rows.into_inner().wrap_err(NO_SPOOL)?;
        rows.rewind()?;
        let mut table = csv::Writer::from_writer(out);
        let width = self.header.len();
        write_row(&mut table, &self.header, width)?;
        for line in BufReader::new(rows).lines() {
            write_row(&mut table, &serde_json::from_str::<Vec<String>>(&line?)?, width)?;
        }
        Ok(table.flush()?)
    }
}

/// Writes `width` cells, since an early row lacks the columns that came later.
fn write_row(table: &mut csv::Writer<impl Write>, cells: &[String], width: usize) -> io::Result<()> {
    let cells = (0..width).map(|place| safe(cells.get(place).map_or("", String::as_str)));
    // A closed pipe must stay an I/O error, which the csv crate's own type would hide.
    table.write_record(cells.map(|cell| shown(&cell))).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

/// A table is often printed, so a cell keeps its tabs and line breaks and nothing else that acts on a terminal.
fn shown(cell: &str) -> String {
    if let Cow::Borrowed(_) = inert(cell) {
        cell.to_owned()
    } else {
        cell.split('\n').map(shown_line).collect::<Vec<_>>().join("\n")
    }
}

fn shown_line(line: &str) -> String {
    let line = line.strip_suffix('\r').unwrap_or(line);
    line.split('\t').map(inert).collect::<Vec<_>>().join("\t")
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. A signed number is no formula.
fn safe(cell: &str) -> Cow<'_, str> {
    let start = cell.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{FEFF}');
    let acts = cell.starts_with(['\t', '\r']) || start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if acts && !is_number(cell) { format!("'{cell}").into() } else { cell.into() }
}

fn is_number(cell: &str) -> bool {
    let digits = cell.trim().trim_end_matches('%').replacen(',', ".", 1);
    digits.parse::<f64>().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn formulas_are_disarmed_and_numbers_are_not() {
        for formula in ["=1+1", "+1+1", "-2+3", "@SUM(A1)", " =1", "\n=1", "\tx", "＝1", "-inf"] {
            assert_eq!(safe(formula), format!("'{formula}"));
        }
        for plain in ["-5", "-0.25", "+3", "-1e-3", "-12,5", "-4%", "a=b", ""] {
            assert_eq!(safe(plain), plain);
        }
    }

    #[test]
    fn many_distinct_keys_share_a_column_and_nothing_acts_on_a_terminal() {
        let mut out = Vec::new();
        let records = (0..2000).map(|key| json!({"id": "a\u{1B}[2J\r\u{9B}\nb", format!("k{key}"): key}));
        write(&mut out, Format::Csv, &["id"], |put| records.into_iter().try_for_each(put)).unwrap();
        let last = csv::Reader::from_reader(out.as_slice()).into_records().last().unwrap().unwrap();
        assert_eq!(
            (last.len(), &last[0], &last[MOST_COLUMNS]),
            (MOST_COLUMNS + 1, "a␛[2J \u{FFFD}\nb", r#"{"k1999":"1999"}"#)
        );
    }

    #[test]
    fn a_late_field_gets_a_column_and_the_header_is_safe_too() {
        let mut out = Vec::new();
        let records = [json!({"id": "a", "item": {"n": -1}}), json!({"=x": "b,c", "id": "b"})];
        let count = write(&mut out, Format::Csv, &["id"], |put| records.into_iter().try_for_each(put)).unwrap();
        assert_eq!((count, String::from_utf8(out).unwrap().as_str()), (2, "id,item.n,'=x\na,-1,\nb,,\"b,c\"\n"));
    }
}
