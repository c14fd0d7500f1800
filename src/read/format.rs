//! Opens one input as the format that its first bytes show.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use color_eyre::eyre::{Result, WrapErr, bail, eyre};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::{NamedTempFile, TempPath};

use super::block::Feed;
use super::shared::Shared;
use super::unpack::{self, Bytes};
use super::{follow, mail, parquet, screening, text, workbook};

/// How files start that cutline does not read, with what to do about each.
const FOREIGN: [(&[u8], &str); 6] = [
    (b"\xD0\xCF\x11\xE0", "is an old or password-protected Office file; save it as xlsx or CSV"),
    (b"SQLite f", "is a database; if it is a store, name it with --store, or list it with `cutline audit`"),
    (b"\xFD7zXZ", "is packed with xz; pipe it in with `xz -dc FILE | cutline -`"),
    (b"BZh91AY", "is packed with bzip2; pipe it in with `bzip2 -dc FILE | cutline -`"),
    (b"ARROW1", "is an Arrow file; save it as Parquet"),
    (b"%PDF-", "is a PDF; export the items as CSV or JSON"),
];
const MAGIC_BYTES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Path(PathBuf),
    Stdin,
}

impl Input {
    pub fn from_argument(path: PathBuf) -> Input {
        if path.as_os_str() == "-" { Input::Stdin } else { Input::Path(path) }
    }

    pub fn name(&self) -> String {
        match self {
            Input::Path(path) => path.display().to_string(),
            Input::Stdin => "stdin".to_owned(),
        }
    }

    /// Its size in bytes, when that is known beforehand.
    pub fn size(&self) -> Option<u64> {
        let Input::Path(path) = self else { return None };
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    pub(super) fn is_pipe(&self) -> bool {
        !matches!(self, Input::Path(path) if path.is_file() || path.is_dir())
    }
}

pub fn open(input: &Input, shared: &Arc<Shared>) -> Result<Box<dyn Feed>> {
    let name: Arc<str> = input.name().into();
    let (bytes, path): (Bytes, _) = match input {
        Input::Stdin => (Box::new(io::stdin()), None),
        Input::Path(path) if shared.read_options.follow => (follow::open(path)?, None),
        Input::Path(path) if mail::recognise(path) => return mail::open(path, shared),
        Input::Path(path) if screening::recognise(path) => return screening::open(path, shared),
        Input::Path(path) => {
            let file = File::open(path).wrap_err_with(|| format!("cannot open {name}"))?;
            (Box::new(file), path.is_file().then(|| path.clone()))
        }
    };
    let live = shared.read_options.follow || shared.read_options.eager && path.is_none();
    let unreadable = || format!("cannot read {name}");
    let (start, bytes) = peek(Box::new(shared.counted(bytes))).wrap_err_with(unreadable)?;
    let (unpacked, path) = match start.as_slice() {
        [0x1F, 0x8B, ..] => (peek(unpack::gzip(bytes)), None),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            (unpack::zstd(bytes).and_then(peek), None)
        }
        _ => (Ok((start, bytes)), path),
    };
    let (start, bytes) = unpacked.wrap_err_with(unreadable)?;
    if let Some((_, remedy)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!("{name} {remedy}");
    }
    match start.as_slice() {
        [b'P', b'A', b'R', b'1', ..] => {
            parquet::open(name.clone(), OnDisk::new(bytes, path).wrap_err_with(unreadable)?, shared)
        }
        [b'P', b'K', 3, 4, ..] => {
            Ok(workbook::open(name.clone(), OnDisk::new(bytes, path).wrap_err_with(unreadable)?, shared))
        }
        _ if mail::looks_like_mail(&start) => Ok(mail::open_stream(name, bytes, shared)),
        _ => match encoding(&start, shared)? {
            None => text::open(name, bytes, path, live, shared),
            some => text::open(
                name,
                Box::new(DecodeReaderBytesBuilder::new().encoding(some).build(bytes)),
                None,
                live,
                shared,
            ),
        },
    }
}

/// The first bytes, and a reader that still gives them. A slow producer is not waited on past a line's end.
fn peek(mut reader: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    while start.len() < MAGIC_BYTES && !start.contains(&b'\n') && text::read_some(&mut reader, &mut start, 8192)? > 0 {}
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

/// `None` for UTF-8 that needs no decoding.
fn encoding(start: &[u8], shared: &Shared) -> Result<Option<&'static Encoding>> {
    let named = shared.read_options.mapping.encoding.as_ref().map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            eyre!(
                "--encoding does not know '{label}'; it takes names such as windows-1252, latin1, shift_jis or utf-16le"
            )
        })
    });
    let named = named.transpose()?;
    Ok(Encoding::for_bom(start).map_or(named, |(marked, _)| (marked != UTF_8).then_some(marked)))
}

/// Input as a file, for formats that are not read from start to end.
pub enum OnDisk {
    Original(PathBuf),
    Copy(TempPath),
}

impl OnDisk {
    fn new(mut bytes: Bytes, path: Option<PathBuf>) -> io::Result<OnDisk> {
        if let Some(path) = path {
            return Ok(OnDisk::Original(path));
        }
        let mut copy = NamedTempFile::new()?;
        io::copy(&mut bytes, &mut copy)?;
        Ok(OnDisk::Copy(copy.into_temp_path()))
    }

    pub fn path(&self) -> &Path {
        match self {
            OnDisk::Original(path) => path,
            OnDisk::Copy(path) => path,
        }
    }
}
