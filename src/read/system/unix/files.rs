//! Reading at a position, telling files apart, and the standard streams.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// The paths that stand for standard input and output.
pub const STANDARD_INPUT: &str = "/dev/stdin";
pub const STANDARD_OUTPUT: &str = "/dev/stdout";

/// Several threads may use one file in this way at once. The file's own position means nothing afterwards.
pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub(crate) fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Sets aside room on the disk for a part of a file that is about to be written. Where that cannot be done, the file grows as usual.
pub(crate) fn reserve(file: &File, offset: u64, bytes: u64) {
    _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), offset, bytes);
}

/// What tells one file from another, whatever their names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId(u64, u64);

impl FileId {
    pub fn of(file: &File) -> io::Result<FileId> {
        file.metadata().map(FileId::in_facts)
    }

    /// The file is not opened, since closing any file of a store releases SQLite's locks on it.
    pub fn at(path: &Path) -> io::Result<FileId> {
        path.metadata().map(FileId::in_facts)
    }

    fn in_facts(facts: Metadata) -> FileId {
        FileId(facts.dev(), facts.ino())
    }
}

pub fn is_disk(path: &Path) -> bool {
    path.metadata().is_ok_and(|facts| facts.file_type().is_block_device())
}

/// Whether the path stands for something that the process has open, as `/dev/fd/3` does. Linux turns that path into
/// `/proc/PID/fd/3`.
pub fn is_descriptor(path: &Path) -> bool {
    let is_in_system_folder = path.starts_with("/proc") || path.starts_with("/dev/fd");
    is_in_system_folder && path.parent().is_some_and(|folder| folder.ends_with("fd"))
}

/// A duplicate of standard output or standard error, if `path` leads to it.
pub fn standard_stream(path: &Path) -> Option<File> {
    let id = FileId::at(path).ok()?;
    duplicate_if(io::stdout().as_fd(), id).or_else(|| duplicate_if(io::stderr().as_fd(), id))
}

fn duplicate_if(descriptor: BorrowedFd, id: FileId) -> Option<File> {
    let file = File::from(descriptor.try_clone_to_owned().ok()?);
    (FileId::of(&file).ok()? == id).then_some(file)
}

/// Whether the process was started with its standard output closed, as by `>&-`.
pub fn was_output_closed() -> bool {
    WAS_OUTPUT_CLOSED.load(Relaxed)
}

static WAS_OUTPUT_CLOSED: AtomicBool = AtomicBool::new(false);

/// Rust's runtime opens /dev/null in the place of a closed output before `main`, so the look must be taken when the
/// program is loaded.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static LOOK_AT_OUTPUT: extern "C" fn() = look_at_output;

extern "C" fn look_at_output() {
    WAS_OUTPUT_CLOSED.store(rustix::io::fcntl_getfd(rustix::stdio::stdout()).is_err(), Relaxed);
}
