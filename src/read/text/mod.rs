//! Formats that are text: delimited rows, JSON Lines and JSON documents.

mod blocks;
mod delimited;
pub(super) mod header;
mod json_cursor;
mod json_document;
mod json_lines;
mod json_picker;
mod json_record;
mod json_table;
mod lanes;
mod rows;
mod sarif;
mod spool;
pub mod transcode;

use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

use color_eyre::eyre::{Result, WrapErr, bail, ensure};

pub use blocks::read_some;
pub use spool::Spool;

use self::blocks::{Origin, Start, TextFeed};
use super::block::Feed;
use super::limits;
use super::shared::Shared;
use crate::queue::Place;

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const HEAD_BYTES: usize = 256 << 10;

/// `path` is given when the bytes can be read again from that file; otherwise they are spooled.
pub fn open(
    name: Arc<str>,
    mut reader: Box<dyn Read + Send>,
    path: Option<PathBuf>,
    live: bool,
    shared: &Arc<Shared>,
) -> Result<Box<dyn Feed>> {
    let mut head = read_head(&mut reader, live).wrap_err_with(|| format!("cannot read {name}"))?;
    let mark = if head.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    head.drain(..mark);
    ensure!(
        !head.iter().take(4).any(|&byte| byte == 0),
        "{name} is not UTF-8 text; if it is text, name its encoding with --encoding, such as --encoding utf-16le"
    );
    let text = String::from_utf8_lossy(&head[..head.len().min(HEAD_BYTES)]);
    let text = text.trim_start();
    let (layout, skipped): (Arc<dyn blocks::Layout>, usize) = if json_lines::recognise(text, shared) {
        (Arc::new(json_lines::JsonLines::new(shared.clone())), 0)
    } else if starts_json(text) {
        let shape = json_document::Shape::of(text, shared);
        return Ok(json_document::open(name, Cursor::new(head).chain(reader), shape, shared));
    } else {
        refuse_markup(&name, text)?;
        let unused = shared.read_options.mapping.records.iter();
        shared.notes.add(unused.map(|path| format!("{name} is not JSON, so --records {path} does not apply to it.")));
        let (layout, skipped) = header::find(&name, &head, shared)?;
        (Arc::new(layout), skipped)
    };
    let line_end = if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
    let start = Start { offset: (mark + skipped) as u64, line: 1 + blocks::count_of(line_end, &head[..skipped]) };
    head.drain(..skipped);
    let origin = Origin { name, layout, path, line_end, place: Place::Line, shared: shared.clone() };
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
        !["<?xml", "<!doctype", "<html"].into_iter().any(starts),
        "{name} is XML or HTML, perhaps a sign-in page; export the items as CSV or JSON"
    );
    Ok(())
}

/// Enough to tell the format, and all of a long header. Live input is not waited on past its first record.
fn read_head(reader: &mut impl Read, live: bool) -> std::io::Result<Vec<u8>> {
    let (mut head, mut has_line) = (Vec::new(), false);
    while head.len() < HEAD_BYTES || !has_line && head.len() <= limits::RECORD_BYTES {
        let seen = head.len();
        if read_some(reader, &mut head, HEAD_BYTES)? == 0 {
            break;
        }
        let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head).trim_ascii_start();
        has_line |= matches!(text, [b'{' | b'[', ..]) || memchr::memchr2(b'\n', b'\r', &head[seen..]).is_some();
        if live && blocks::count_lines(text) >= if text.starts_with(b"{") { 1 } else { 2 } {
            break;
        }
    }
    Ok(head)
}
