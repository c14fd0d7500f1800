//! Excel workbooks. One sheet is the queue, and a record's line is its row there.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx};
use cutline_core::queue::{Place, Record, WarningKind};
use cutline_core::sorting::Ordered;
use eyre::{OptionExt, Result, WrapErr, bail, ensure};
use serde_json::{Map, Value};
use zip::ZipArchive;

use super::block::Feed;
use super::context::ReadContext;
use super::context::cannot_read;
use super::on_disk::OnDisk;
use super::text::header::{self, ROWS_EXAMINED};
use super::text::totals;
use super::text::transcode::{self, Emitter};
use super::unpack;
use crate::limits;

/// Excel's own limit. A higher row number is a sign of damage.
const MOST_ROWS: u32 = 1 << 20;
/// Stands in for a formula's missing value. The text starts with [`cutline_core::queue::Cell::UNREADABLE`], so the item
/// is flagged.
const UNCALCULATED: &str = "(unreadable) a formula with no value";

type Workbook = Xlsx<BufReader<File>>;

pub(crate) fn open(name: Arc<str>, file: OnDisk, context: &Arc<ReadContext>) -> Box<dyn Feed> {
    let for_thread = context.clone();
    let mut feed = transcode::feed_placed(name.clone(), "xlsx", Place::Line, context, move |emitter| {
        read(&name, file.path(), &for_thread, emitter).wrap_err_with(|| cannot_read(&name))
    });
    feed.has_header = true;
    feed
}

/// Emits each row under the chosen sheet's header as a record.
fn read(name: &str, path: &Path, context: &ReadContext, emitter: &mut Emitter) -> Result<()> {
    let is_uncalculated = check_archive(path)?;
    let mut workbook: Workbook = calamine::open_workbook(path)?;
    let Some(sheet) = choose_sheet(name, &mut workbook, context)? else { return Ok(()) };
    let header = header::accept(name, sheet.header, sheet.titles, context)?;
    let mut merged = MergedCells::new(workbook.merge_cells_by_sheet_name(&sheet.name)?, sheet.header_row);
    each_row(&mut workbook, &sheet.name, is_uncalculated, &mut |row, mut cells| {
        if cells.iter().any(|cell| cell == UNCALCULATED) {
            let text = format!(
                "{name}: its formulas were never calculated, so their values are unreadable; open it in a spreadsheet and save it again."
            );
            context.warn(WarningKind::Uncalculated, text);
        }
        if row <= sheet.header_row {
            return Ok(ControlFlow::Continue(()));
        }
        if totals::is_totals(cells.iter().map(Record::show)) {
            totals::note_totals(name, context);
        } else {
            merged.fill(row, &mut cells);
            emitter.skip_to(u64::from(row) + 1);
            emitter.emit(&serde_json::to_string(&named_cells(&header, cells))?)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    context.advance(path.metadata()?.len());
    Ok(())
}

/// A row's cells under the header's names. A cell beyond the header is named by its column's number.
fn named_cells(header: &[String], mut cells: Vec<Value>) -> Map<String, Value> {
    cells.resize(cells.len().max(header.len()), Value::Null);
    let spare_names = (header.len() + 1..).map(|column| format!("column_{column}"));
    header.iter().cloned().chain(spare_names).zip(cells).collect()
}

/// Unpacks every part once, which checks the part's size and checksum before any of the part is held in memory. Returns
/// whether the workbook asks to be calculated as it is opened, as a workbook written by a script does.
fn check_archive(path: &Path) -> Result<bool> {
    let archive = ZipArchive::new(BufReader::new(File::open(path)?));
    let mut archive = archive.wrap_err("the workbook is cut off or damaged; save it again")?;
    let main =
        archive.file_names().flatten().find(|part| part.to_lowercase().ends_with("workbook.xml")).map(String::from);
    let main = main.ok_or_eyre("it is a zip archive but not an xlsx workbook; unpack it, or save it as xlsx")?;
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let most = if part.name()?.contains("worksheets/") { u64::MAX } else { limits::HELD_BYTES as u64 };
        let packed = part.compressed_size().min(path.metadata()?.len());
        let size = io::copy(&mut unpack::part(part, packed).take(most), &mut io::sink())?;
        ensure!(size < most, "its text is over the limit of {} GiB; save it as CSV", most >> 30);
    }
    let mut xml = Vec::new();
    archive.by_name(&main)?.read_to_end(&mut xml)?;
    let signs = ["fullCalcOnLoad=\"1", "fullCalcOnLoad=\"true"];
    Ok(signs.iter().any(|sign| memchr::memmem::find(&xml, sign.as_bytes()).is_some()))
}

/// A cell that is merged down several rows holds for each of those rows, though only the first row stores the value.
struct MergedCells {
    /// The merged regions that have not been reached yet, the last region first.
    ahead: Vec<Dimensions>,
    /// The regions that the current row lies in, by column: each region's last row, and its value.
    open: BTreeMap<usize, (u32, Value)>,
}

impl MergedCells {
    fn new(mut ahead: Vec<Dimensions>, header_row: u32) -> MergedCells {
        ahead.retain(|region| region.start.0 > header_row && region.end.0 > region.start.0);
        ahead.order_by_key(|region| std::cmp::Reverse(region.start));
        MergedCells { ahead, open: BTreeMap::new() }
    }

    /// Copies merged values into a row. Rows must come in order.
    fn fill(&mut self, row: u32, cells: &mut Vec<Value>) {
        while let Some(Dimensions { start, end }) = self.ahead.pop_if(|region| region.start.0 <= row) {
            let (first_row, column) = start;
            let (last_row, _) = end;
            if first_row == row
                && let Some(value) = cells.get(column as usize)
            {
                self.open.insert(column as usize, (last_row, value.clone()));
            }
        }
        self.open.retain(|_, (last, _)| *last >= row);
        for (&column, (_, value)) in &self.open {
            cells.resize(cells.len().max(column + 1), Value::Null);
            cells[column] = value.clone();
        }
    }
}

/// What a sheet's first rows show.
struct Sheet {
    name: String,
    header: Vec<String>,
    header_row: u32,
    /// How many rows that are not empty stand above the header.
    titles: usize,
    /// How many of the header's names are those of roles.
    roles: usize,
}

/// The sheet that `--sheet` names, else the first visible sheet whose header names the most roles.
fn choose_sheet(file: &str, workbook: &mut Workbook, context: &ReadContext) -> Result<Option<Sheet>> {
    let mapping = &context.options.mapping;
    let all = workbook.sheets_metadata().to_vec();
    if let Some(wanted) = &mapping.sheet {
        let Some(sheet) = all.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase())
        else {
            bail!("it has no sheet '{wanted}'; --sheet takes one of {}", workbook.sheet_names().join(", "));
        };
        return examine(workbook, &sheet.name, context);
    }
    let shown = all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let mut sheets =
        shown.filter_map(|sheet| examine(workbook, &sheet.name, context).transpose()).collect::<Result<Vec<_>>>()?;
    let Some(best) = (0..sheets.len()).rev().max_by_key(|&index| sheets[index].roles) else { return Ok(None) };
    let chosen = sheets.remove(best);
    if !sheets.is_empty() {
        let others = sheets.iter().map(|sheet| sheet.name.as_str()).collect::<Vec<_>>().join("', '");
        context.warn(
            WarningKind::OtherSheets,
            format!("{file}: the sheet '{}' was read, and not '{others}'; --sheet names another.", chosen.name),
        );
    }
    Ok(Some(chosen))
}

/// Finds a sheet's header. `None` for an empty sheet.
fn examine(workbook: &mut Workbook, name: &str, context: &ReadContext) -> Result<Option<Sheet>> {
    let mapping = &context.options.mapping;
    let mut rows: Vec<(u32, Vec<String>)> = Vec::new();
    each_row(workbook, name, false, &mut |row, cells| {
        rows.push((row, cells.iter().map(Record::show).collect()));
        Ok(if rows.len() < ROWS_EXAMINED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    let titles = header::header_row(&rows.iter().map(|(_, cells)| cells.as_slice()).collect::<Vec<_>>(), mapping);
    Ok(titles.map(|titles| {
        let (header_row, header) = rows.swap_remove(titles);
        Sheet { name: name.to_owned(), roles: header::roles_named(&header, mapping), header, header_row, titles }
    }))
}

/// Visits the rows that are not empty, each with its number from zero. A row ends with its last filled cell.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    is_uncalculated: bool,
    visit: &mut dyn FnMut(u32, Vec<Value>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let mut current = 0;
    let mut cells = Vec::new();
    let mut bytes = 0;
    while let Some(cell) = reader.next_cell_with_formula_metadata()? {
        // A script that writes a formula stores either no value or 0.
        let lacks_value = cell.value == DataRef::Empty || is_uncalculated && stores_zero(&cell.value);
        let (row, column) = cell.pos;
        let value = if cell.formula.is_some() && lacks_value { UNCALCULATED.into() } else { value(&cell.value) };
        if value.is_null() {
            continue;
        }
        if row != current && !cells.is_empty() && visit(current, std::mem::take(&mut cells))?.is_break() {
            return Ok(());
        }
        if row != current {
            bytes = 0;
        }
        bytes += value.as_str().map_or(0, str::len);
        ensure!(
            bytes <= limits::RECORD_BYTES,
            "row {} is over the limit of {} MiB",
            row + 1,
            limits::RECORD_BYTES >> 20
        );
        let column = column as usize;
        ensure!(
            row >= current && row < MOST_ROWS && column < limits::FIELDS,
            "the sheet '{sheet}' is damaged; save it again"
        );
        current = row;
        cells.resize(cells.len().max(column + 1), Value::Null);
        cells[column] = value;
    }
    if !cells.is_empty() {
        _ = visit(current, cells)?;
    }
    Ok(())
}

fn stores_zero(cell: &DataRef) -> bool {
    match cell {
        DataRef::DateTime(time) => time.as_f64() == 0.0,
        other => value(other) == 0,
    }
}

fn text_or_null(text: &str) -> Value {
    if text.trim().is_empty() { Value::Null } else { text.into() }
}

/// A cell as JSON. A date becomes ISO text, and a blank becomes null.
fn value(cell: &DataRef) -> Value {
    match cell {
        DataRef::Empty => Value::Null,
        DataRef::Bool(flag) => (*flag).into(),
        DataRef::Int(number) => (*number).into(),
        // Excel works to fifteen digits, and writes the float noise beyond those digits too.
        DataRef::Float(number) if number.fract() != 0.0 => format!("{number:.14e}").parse().unwrap_or(*number).into(),
        DataRef::Float(number) if number.abs() < 1e18 => (*number as i64).into(),
        DataRef::Float(number) => (*number).into(),
        DataRef::SharedString(shared) => text_or_null(shared),
        DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => text_or_null(own),
        DataRef::DateTime(time) if time.is_duration() || !(1.0..3e6).contains(&time.as_f64()) => time.as_f64().into(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}").into()
        }
        DataRef::Error(error) => error.to_string().into(),
    }
}
