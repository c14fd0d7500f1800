//! Reading at a position, telling files apart, and the standard streams.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileExt;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle};
use std::path::Path;

/// Windows has no such paths, so these are names in its space of devices that no file can have.
pub const STANDARD_INPUT: &str = r"\\.\stdin";
pub const STANDARD_OUTPUT: &str = r"\\.\stdout";

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while done < buffer.len() {
        match file.seek_read(&mut buffer[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}

pub(crate) fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_write(&bytes[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            count => done += count,
        }
    }
    Ok(())
}

/// Windows would fill the room with zeros, so none is set aside.
pub(crate) fn reserve(_: &File, _: u64, _: u64) {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId(u64, u64);

impl FileId {
    pub fn of(file: &File) -> io::Result<FileId> {
        let facts = winapi_util::file::information(file)?;
        Ok(FileId(facts.volume_serial_number(), facts.file_index()))
    }

    pub fn at(path: &Path) -> io::Result<FileId> {
        FileId::of(winapi_util::Handle::from_path_any(path)?.as_file())
    }
}

pub fn is_disk(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.strip_prefix(r"\\.\").is_some_and(|device| device.starts_with("physicaldrive") || device.ends_with(':'))
}

/// `NUL`, `CON` and a named pipe all become such a path when they are made absolute.
pub fn is_descriptor(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(br"\\.\")
}

pub fn standard_stream(path: &Path) -> Option<File> {
    if path == Path::new(STANDARD_OUTPUT) {
        return duplicate(io::stdout().as_handle());
    }
    let id = FileId::at(path).ok()?;
    let streams = [duplicate(io::stdout().as_handle()), duplicate(io::stderr().as_handle())];
    streams.into_iter().flatten().find(|file| FileId::of(file).is_ok_and(|other| other == id))
}

fn duplicate(handle: BorrowedHandle) -> Option<File> {
    handle.try_clone_to_owned().ok().map(File::from)
}

/// A program that is started without a console or a redirection has no handle, and all that it prints is lost.
pub fn was_output_closed() -> bool {
    io::stdout().as_raw_handle().is_null()
}
