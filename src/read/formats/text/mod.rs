//! Formats that are text: delimited rows, JSON Lines, JSON documents, and the formats of papers.
//!
//! [`open`] reads the head of the text and chooses a reader. Formats with a record on each line are a `Layout`, whose
//! text `blocks` cuts up so that every core can parse a part: `delimited` (with `header`, `rows` and `lanes`) and
//! `json_lines` (with `json_picker`). The other formats are read in order on one thread, and `transcode` turns their
//! records into JSON Lines: `json_document`, `sarif`, `scanners` and `papers`. Text in any other format is refused by
//! `foreign`.

mod blocks;
mod delimited;
mod foreign;
pub(super) mod header;
mod json_cursor;
mod json_document;
mod json_lines;
mod json_notes;
mod json_picker;
mod json_record;
mod json_refill;
mod json_shape;
mod json_table;
mod json_tokens;
mod lanes;
mod live;
mod papers;
mod rows;
mod sarif;
mod sarif_run;
mod scanner_facts;
mod scanners;
pub(super) mod totals;
pub(crate) mod transcode;

use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

use cutline_core::queue::{Place, WarningKind};
use eyre::{Result, WrapErr, ensure};

use self::blocks::{Origin, Start, TextFeed};
use super::block::Feed;
use super::context::ReadContext;
use super::context::cannot_read;
use crate::limits;
pub use json_record::parse as parse_json_record;
pub(crate) use live::read_some;
pub use papers::paper;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// How much text is looked at to tell the format.
const HEAD_BYTES: usize = 256 << 10;

/// `path` is given when the bytes can be read again from that file; otherwise they are spooled. `live` says that
/// records are to be handed on as they come.
pub(crate) fn open(
    name: Arc<str>,
    mut reader: Box<dyn Read + Send>,
    path: Option<PathBuf>,
    live: bool,
    context: &Arc<ReadContext>,
) -> Result<Box<dyn Feed>> {
    let mut head = read_head(&mut reader, live, context).wrap_err_with(|| cannot_read(&name))?;
    let mark = if head.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    head.drain(..mark);
    ensure!(
        !head.iter().take(4).any(|&byte| byte == 0),
        "{name} is not UTF-8 text; if it is text, name its encoding with --encoding, such as --encoding utf-16le"
    );
    let text = String::from_utf8_lossy(&head[..head.len().min(HEAD_BYTES)]);
    let text = text.trim_start();
    let mapping = &context.options.mapping;
    if let Some(format) = papers_in(text, context) {
        return Ok(format.open(name, Box::new(Cursor::new(head).chain(reader)), context));
    }
    let (layout, skipped): (Arc<dyn blocks::Layout>, usize) = if json_lines::recognise(text, context) {
        (Arc::new(json_lines::JsonLines::new(name.clone(), context.clone())), 0)
    } else if starts_json(text) {
        let shape = json_shape::Shape::of(text, context);
        let open_ended = live && matches!(shape, json_shape::Shape::Records) && text.starts_with('{');
        let mut feed = json_document::open(name, Box::new(Cursor::new(head).chain(reader)), shape, context);
        feed.open_ended = open_ended;
        return Ok(feed);
    } else {
        foreign::refuse_known(&name, text, mapping)?;
        if let Some(path) = &mapping.records {
            context.warn(
                WarningKind::UnusedOption,
                format!("{name} is not JSON, so --records {path} does not apply to it."),
            );
        }
        let (layout, skipped) = header::find(&name, &head, context)?;
        (Arc::new(layout), skipped)
    };
    let line_end = if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
    let start = Start { offset: (mark + skipped) as u64, line: 1 + blocks::count_of(line_end, &head[..skipped]) };
    head.drain(..skipped);
    let origin = Origin { name, layout, path, line_end, place: Place::Line, context: context.clone() };
    Ok(Box::new(TextFeed::new(origin, reader, head, start, live)))
}

/// A title such as `[Confidential]` is not a list.
fn starts_json(text: &str) -> bool {
    let first_entry = text.strip_prefix('[').map(str::trim_start);
    text.starts_with('{') || first_entry.is_some_and(|entry| !entry.starts_with(char::is_alphabetic))
}

/// The format of papers that a text is in. A table may hold such text in its cells.
fn papers_in(text: &str, context: &ReadContext) -> Option<papers::Format> {
    let is_table = foreign::is_header(text.lines().next().unwrap_or_default(), &context.options.mapping);
    if is_table { None } else { papers::Format::of(text) }
}

/// Reads enough to tell the format, and all of a long header. Live input is not waited on past its first record.
fn read_head(reader: &mut impl Read, live: bool, context: &ReadContext) -> std::io::Result<Vec<u8>> {
    let mut head = Vec::new();
    let mut has_line = false;
    while head.len() < HEAD_BYTES || !has_line && head.len() <= limits::RECORD_BYTES {
        let seen = head.len();
        if read_some(reader, &mut head, HEAD_BYTES)? == 0 {
            break;
        }
        let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head).trim_ascii_start();
        has_line |= matches!(text, [b'{' | b'[', ..]) || memchr::memchr2(b'\n', b'\r', &head[seen..]).is_some();
        if live && shows_format(text, context) {
            break;
        }
    }
    Ok(head)
}

/// Whether `text` has a line of JSON, or a header with a row under it. Lines that name no role may be titles above the
/// header.
fn shows_format(text: &[u8], context: &ReadContext) -> bool {
    let lines = text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let lines: Vec<_> = lines.take(header::ROWS_EXAMINED).map(String::from_utf8_lossy).collect();
    if papers_in(&lines.concat(), context).is_some() {
        return true;
    }
    match (text.first(), lines.as_slice()) {
        (Some(b'{'), [_, ..]) | (Some(b'['), [_, _, ..]) => true,
        (_, [first, second, ..]) if heads_a_table(first, second) => true,
        (_, [above @ .., _]) => {
            let mapping = &context.options.mapping;
            lines.len() == header::ROWS_EXAMINED
                || above.iter().any(|line| header::roles_named(&rough_cells(line), mapping) >= 2)
        }
        _ => false,
    }
}

/// Whether `first` names three columns or more, and `second` is wide enough to be a row under it.
fn heads_a_table(first: &str, second: &str) -> bool {
    let names = rough_cells(first);
    names.len() > 2 && names.len() <= rough_cells(second).len() && !names.contains(&String::new())
}

/// A line's cells, before the file's separator is known.
pub(crate) fn rough_cells(line: &str) -> Vec<String> {
    line.split([',', ';', '\t', '|']).map(|cell| cell.trim().trim_matches('"').to_owned()).collect()
}
