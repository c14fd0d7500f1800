//! Formats that are text: delimited rows, JSON Lines and JSON documents.

mod blocks;
mod delimited;
mod header;
mod json_document;
mod json_lines;
mod spool;
pub mod transcode;

use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

use color_eyre::eyre::{Result, WrapErr};

pub use spool::Spool;

use self::blocks::{Origin, Start, TextFeed};
use super::block::Feed;
use super::source::Shared;
use crate::queue::Place;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const HEAD_BYTES: usize = 256 << 10;

/// `path` is given when the bytes can be read again from that file; otherwise they are spooled.
pub fn open(
    name: Arc<str>,
    mut reader: Box<dyn Read + Send>,
    path: Option<PathBuf>,
    shared: &Arc<Shared>,
) -> Result<Box<dyn Feed>> {
    let live = shared.opening.follow || shared.opening.eager && path.is_none();
    let mut head = read_head(&mut reader, live).wrap_err_with(|| format!("cannot read {name}"))?;
    let mark = if head.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    head.drain(..mark);
    let text = String::from_utf8_lossy(&head);
    let (layout, skipped): (Arc<dyn blocks::Layout>, usize) = if !text.trim_start().starts_with(['{', '[']) {
        let (layout, skipped) = header::find(&name, &head, shared)?;
        (Arc::new(layout), skipped)
    } else if json_lines::recognise(&text, shared) {
        (Arc::new(json_lines::JsonLines::new(shared.clone())), 0)
    } else {
        return Ok(json_document::open(name, Cursor::new(head).chain(reader), shared));
    };
    let start = Start { offset: (mark + skipped) as u64, line: 1 + blocks::count_lines(&head[..skipped]) };
    head.drain(..skipped);
    let origin = Origin { name, layout, path, place: Place::Line, shared: shared.clone() };
    Ok(Box::new(TextFeed::new(origin, reader, head, start, live)))
}

/// Enough to tell the format. Live input is not waited on past its first whole record.
fn read_head(reader: &mut impl Read, live: bool) -> std::io::Result<Vec<u8>> {
    let mut head = Vec::new();
    while head.len() < HEAD_BYTES && blocks::read_some(reader, &mut head, HEAD_BYTES)? > 0 {
        let lines_needed = if head.trim_ascii_start().starts_with(b"{") { 1 } else { 2 };
        if live && blocks::count_lines(head.trim_ascii_start()) >= lines_needed {
            break;
        }
    }
    Ok(head)
}
