//! Formats that are text: delimited rows, JSON Lines and JSON documents.

mod blocks;
mod delimited;
pub(super) mod header;
mod json_cursor;
mod json_document;
mod json_lines;
mod json_picker;
mod json_record;
mod json_shape;
mod json_table;
mod json_tokens;
mod lanes;
mod live;
pub mod ris;
mod rows;
mod sarif;
mod sarif_run;
pub(super) mod totals;
pub(crate) mod transcode;

use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

use cutline_core::queue::{Place, WarningKind};
use eyre::{Result, WrapErr, bail, ensure};

use self::blocks::{Origin, Start, TextFeed};
use super::block::Feed;
use super::context::ReadContext;
use crate::limits;
pub use json_record::parse as parse_json_record;
pub(crate) use live::read_some;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const HEAD_BYTES: usize = 256 << 10;

/// `path` is given when the bytes can be read again from that file; otherwise they are spooled.
pub(crate) fn open(
    name: Arc<str>,
    mut reader: Box<dyn Read + Send>,
    path: Option<PathBuf>,
    live: bool,
    context: &Arc<ReadContext>,
) -> Result<Box<dyn Feed>> {
    let mut head = read_head(&mut reader, live, context).wrap_err_with(|| format!("cannot read {name}"))?;
    let mark = if head.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    head.drain(..mark);
    ensure!(
        !head.iter().take(4).any(|&byte| byte == 0),
        "{name} is not UTF-8 text; if it is text, name its encoding with --encoding, such as --encoding utf-16le"
    );
    let text = String::from_utf8_lossy(&head[..head.len().min(HEAD_BYTES)]);
    let text = text.trim_start();
    if ris::recognise(text) {
        return Ok(ris::open(name, Cursor::new(head).chain(reader), context));
    }
    let (layout, skipped): (Arc<dyn blocks::Layout>, usize) = if json_lines::recognise(text, context) {
        (Arc::new(json_lines::JsonLines::new(context.clone())), 0)
    } else if starts_json(text) {
        let shape = json_shape::Shape::of(text, context);
        let open_ended = live && shape == json_shape::Shape::Records && text.starts_with('{');
        let mut feed = json_document::open(name, Cursor::new(head).chain(reader), shape, context);
        feed.open_ended = open_ended;
        return Ok(feed);
    } else {
        refuse_markup(&name, text)?;
        if let Some(path) = &context.options.mapping.records {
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

/// Any text splits into rows, so these would pass for a CSV with no known field.
fn refuse_markup(name: &str, text: &str) -> Result<()> {
    if text.starts_with("```") {
        bail!("{name} line 1: it starts with a Markdown code fence (```); delete that line and the closing one");
    }
    if text.starts_with("//") || text.starts_with("/*") {
        bail!("{name} line 1: it starts with a comment, which neither JSON nor CSV allows; delete it");
    }
    let starts = |tag: &str| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    ensure!(
        !["PMID-", "@article{", "@inproceedings{", "@book{", "@misc{"].into_iter().any(starts),
        "{name} is MEDLINE or BibTeX; export the references as RIS or CSV"
    );
    ensure!(
        !["<?xml", "<!doctype", "<html"].into_iter().any(starts),
        "{name} is XML or HTML, perhaps a sign-in page; export the items as CSV or JSON"
    );
    Ok(())
}

/// Enough to tell the format, and all of a long header. Live input is not waited on past its first record.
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

/// A line of JSON, or a header with a row under it. Lines that name no role may be titles above the header.
fn shows_format(text: &[u8], context: &ReadContext) -> bool {
    let lines = text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let lines: Vec<_> = lines.take(header::ROWS_EXAMINED).map(String::from_utf8_lossy).collect();
    let names =
        |line: &str| Vec::from_iter(line.split([',', ';', '\t', '|']).map(|name| name.trim().trim_matches('"').into()));
    let is_header = |line: &str| header::roles_named(&names(line), &context.options.mapping) >= 2;
    let width = |line: &str| names(line).len();
    match (text.first(), lines.as_slice()) {
        _ if ris::recognise(&lines.concat()) => true,
        (Some(b'{'), [_, ..]) | (Some(b'['), [_, _, ..]) => true,
        (_, [first, second, ..])
            if width(first) > 2 && width(first) <= width(second) && !names(first).contains(&String::new()) =>
        {
            true
        }
        (_, [above @ .., _]) => lines.len() == header::ROWS_EXAMINED || above.iter().any(|line| is_header(line)),
        _ => false,
    }
}
