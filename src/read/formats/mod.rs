//! Opens one input as the format that its first bytes show.
//!
//! [`open_path`] and [`open`] unpack any compression, decode any other encoding than UTF-8, and return a [`Feed`]. A
//! feed gives [`Block`]s, which are runs of records that can be parsed on any thread and read again later. Start at
//! `block.rs`, which has those two traits.
//!
//! Text and Parquet implement the traits themselves, for speed. Mail, workbooks and screening runs write their records
//! as JSON Lines through `text::transcode`, which is the short way to add a format. Text that cannot be read twice from
//! where it came waits in the `spool`.

mod block;
pub(crate) mod collections;
mod context;
pub(crate) mod envelope;
pub(crate) mod listing;
mod mail;
mod on_disk;
mod parquet;
mod screening;
mod spool;
mod text;
mod unpack;
mod workbook;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use eyre::{Result, WrapErr, bail, eyre};

use self::context::cannot_read;
use self::on_disk::OnDisk;
use self::unpack::Bytes;
pub(crate) use block::{Block, Feed};
pub(crate) use context::{Distinct, ReadContext};
pub use mail::{TRUTH_HEADER, is_mail};
pub(crate) use text::{BYTE_ORDER_MARK, rough_cells};
pub use text::{paper, parse_json_record};

/// The first bytes of formats that cutline does not read, with what the user can do about each format.
const FOREIGN: [(&[u8], &str); 12] = [
    (b"\xD0\xCF\x11\xE0", "is an old or password-protected Office file; save it as xlsx or CSV"),
    (b"SQLite f", "is a database; if it is a store, name it with --store, or list it with `cutline audit`"),
    (b"\xFD7zXZ", "is packed with xz; pipe it in with `xz -dc FILE | cutline -`"),
    (b"BZh91AY", "is packed with bzip2; pipe it in with `bzip2 -dc FILE | cutline -`"),
    (b"ARROW1", "is an Arrow file; save it as Parquet"),
    (b"7z\xBC\xAF", "is a 7-Zip archive; unpack it"),
    (b"Rar!\x1A", "is a RAR archive; unpack it"),
    (b"Obj\x01", "is an Avro file; save it as Parquet"),
    (b"ElfFile\0", "is a Windows event log; export the items as CSV or JSON"),
    (b"\x89PNG", "is a picture; export the items as CSV or JSON"),
    (b"{\\rtf", "is an RTF document; export the items as CSV, or references as RIS"),
    (b"%PDF-", "is a PDF; export the items as CSV or JSON"),
];
/// How many bytes it takes to tell a binary format.
const MAGIC_BYTES: usize = 8;

/// Whether a folder is one input, rather than a place where exports lie.
pub(crate) fn has_own_reader(folder: &Path) -> bool {
    mail::recognise(folder) || screening::recognise(folder)
}

/// Opens a file, or a folder for which [`has_own_reader`] holds.
pub(crate) fn open_path(path: &Path, context: &Arc<ReadContext>) -> Result<Box<dyn Feed>> {
    if mail::recognise(path) {
        return mail::open(path, context);
    }
    if screening::recognise(path) {
        return screening::open(path, context);
    }
    let name: Arc<str> = path.display().to_string().into();
    let file = File::open(path).wrap_err_with(|| format!("cannot open {name}"))?;
    open(name, Box::new(file), path.is_file().then(|| path.to_owned()), context)
}

/// Opens a stream of bytes. `path` is given when the bytes can be read again from that file.
pub(crate) fn open(
    name: Arc<str>,
    bytes: Bytes,
    path: Option<PathBuf>,
    context: &Arc<ReadContext>,
) -> Result<Box<dyn Feed>> {
    let live = context.pace.is_followed() || context.pace.is_eager() && path.is_none();
    let (start, bytes) = peek(Box::new(context.counted(bytes))).wrap_err_with(|| cannot_read(&name))?;
    // Packed text is known to be whole only at its end, so it is not handed on as it comes.
    let (unpacked, path, live) = match start.as_slice() {
        [0x1F, 0x8B, ..] => (peek(unpack::gzip(bytes)), None, context.pace.is_followed()),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            (unpack::zstd(bytes).and_then(peek), None, context.pace.is_followed())
        }
        _ => (Ok((start, bytes)), path, live),
    };
    let (start, bytes) = unpacked.wrap_err_with(|| cannot_read(&name))?;
    if let Some((_, remedy)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!("{name} {remedy}");
    }
    if start.starts_with(b"PAR1") {
        let file = OnDisk::new(bytes, path).wrap_err_with(|| cannot_read(&name))?;
        return parquet::open(name, file, context);
    }
    if start.starts_with(b"PK\x03\x04") {
        let file = OnDisk::new(bytes, path).wrap_err_with(|| cannot_read(&name))?;
        return Ok(workbook::open(name, file, context));
    }
    if mail::looks_like_mail(&start) {
        return Ok(mail::open_stream(name, bytes, context));
    }
    let Some(encoding) = encoding(&start, context)? else { return text::open(name, bytes, path, live, context) };
    // Decoded text differs from the file's bytes, so the text is spooled instead of being read again.
    let decoded = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(bytes);
    text::open(name, Box::new(decoded), None, live, context)
}

/// The first bytes, and a reader that still gives them. A slow producer is not waited on past a line's end.
fn peek(mut reader: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    while start.len() < MAGIC_BYTES && !start.contains(&b'\n') {
        if text::read_some(&mut reader, &mut start, 8192)? == 0 {
            break;
        }
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

/// The encoding that a byte order mark shows, else the encoding that the user named. `None` for UTF-8 that needs no
/// decoding.
fn encoding(start: &[u8], context: &ReadContext) -> Result<Option<&'static Encoding>> {
    let named = context.options.mapping.encoding.as_deref().map(encoding_named).transpose()?;
    match Encoding::for_bom(start) {
        Some((marked, _)) => Ok((marked != UTF_8).then_some(marked)),
        None => Ok(named),
    }
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        eyre!("--encoding does not know '{label}'; it takes names such as windows-1252, latin1, shift_jis or utf-16le")
    })
}
