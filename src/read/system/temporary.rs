//! Temporary files and folders that need a name. Each is removed when it is dropped, and at the latest when the
//! program ends, even by a signal. A file that needs no name is better made with `tempfile::tempfile`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use eyre::{Result, WrapErr};

use super::os::{self, signals};
use super::readers::Readers;

const PREFIX: &str = ".cutline-";

static REGISTER: Mutex<Register> = Mutex::new(Register { paths: Vec::new(), is_closed: false });

/// The paths to remove if the program ends now.
struct Register {
    paths: Vec<PathBuf>,
    /// The program is ending, so nobody would remove a new file.
    is_closed: bool,
}

/// Owns a temporary file or folder, and removes it when dropped.
pub struct Temporary(PathBuf);

impl Temporary {
    /// A folder in TMPDIR that only its owner can enter.
    pub fn folder() -> Result<Temporary> {
        let made = Temporary::register(|| Ok(builder().make(os::create_private_folder)?.keep()?));
        let ((), folder) = made.wrap_err("cannot make a temporary folder; check TMPDIR")?;
        Ok(folder)
    }

    /// A file in TMPDIR that only its owner can read.
    pub fn file() -> io::Result<(File, Temporary)> {
        Temporary::file_in(&std::env::temp_dir(), Readers::Owner)
    }

    pub fn file_in(folder: &Path, readers: Readers) -> io::Result<(File, Temporary)> {
        Temporary::register(|| Ok(builder().make_in(folder, |path| os::create_new(path, readers))?.keep()?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Removes every temporary path at the end of the program, when a thread that will never finish may still own some.
    pub fn remove_all() {
        let mut register = register();
        register.is_closed = true;
        for path in register.paths.drain(..) {
            remove(&path);
        }
    }

    /// The register stays locked while `make` runs, so that a signal cannot fall between making and recording.
    fn register<T>(make: impl FnOnce() -> io::Result<(T, PathBuf)>) -> io::Result<(T, Temporary)> {
        static WATCH: Once = Once::new();
        let mut watching = Ok(());
        WATCH.call_once(|| watching = signals::before_dying(Temporary::remove_all));
        watching?;
        let mut register = register();
        if register.is_closed {
            return Err(io::Error::other("the program is ending"));
        }
        let (made, path) = make()?;
        register.paths.push(path.clone());
        Ok((made, Temporary(path)))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut register = register();
        remove(&self.0);
        register.paths.retain(|path| *path != self.0);
    }
}

fn builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX);
    builder
}

fn register() -> MutexGuard<'static, Register> {
    REGISTER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A draft that has been renamed into place is no longer there, which is no fault.
fn remove(path: &Path) {
    _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
