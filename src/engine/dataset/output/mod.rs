//! Writing a file without harming another. Every file that a user names for output passes [`Output::guard`].
//!
//! An output takes the place of an empty file or of an earlier output of its own kind, and of nothing else. It is
//! never left half written, and it is no easier to read than the files that it was made from.

mod kind;
pub(super) mod place;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use cutline_read::Input;
use cutline_read::system::{Readers, Temporary, os};
use eyre::{Result, WrapErr, bail, ensure};

pub use self::kind::OutputKind;
use self::place::{Place, is_same_file, side_files, store_beside};
use crate::dataset::Request;
use crate::store::Store;

/// A file that may be written.
pub struct Output {
    /// The path as the user gave it, for messages.
    path: PathBuf,
    place: Place,
    /// Who may read the file, given who may read its sources.
    readers: Readers,
}

impl Output {
    /// Refuses a path at which `kind` would destroy something or cannot be written. Call it before any long work.
    pub fn guard(path: &Path, kind: OutputKind, request: &Request) -> Result<Output> {
        let name = path.display();
        ensure!(!path.is_dir(), "{name} is a folder; name a file in it");
        let place = Place::of(path).wrap_err_with(|| format!("cannot write {name}"))?;
        if let Some(file) = place.file() {
            ensure!(
                !is_input(file, kind, request),
                "{name} is an input of this run, and is never overwritten; name another file"
            );
            if let Some(store) = store_that_holds(file, kind, request) {
                bail!("{name} belongs to the store {}, and is never overwritten; name another file", store.display());
            }
        }
        if let Place::File(file) = &place {
            ensure!(
                kind.may_replace(file).wrap_err_with(|| format!("cannot read {name} to see what it holds"))?,
                "{name} exists and is not {}; remove it, or name another file",
                kind.name()
            );
            // SQLite changes a store in place, and says for itself when it cannot.
            if kind != OutputKind::Store {
                let is_protected = file.metadata().is_ok_and(|facts| facts.permissions().readonly());
                ensure!(!is_protected, "{name} is read-only; remove it, or name another file");
                tempfile::tempfile_in(folder_of(file)).wrap_err_with(|| format!("cannot write {name}"))?;
            }
        }
        let readers = place.file().map_or(Readers::Everyone, |file| readers_of_sources(file, kind, request));
        Ok(Output { path: path.to_owned(), place, readers })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that this would take the place of, unless there is none or it is empty.
    pub fn replaced(&self) -> Option<&Path> {
        let Place::File(file) = &self.place else { return None };
        file.metadata().is_ok_and(|facts| facts.len() > 0).then_some(file)
    }

    /// Whether the output is standard output, a pipe or a device.
    pub fn is_stream(&self) -> bool {
        !matches!(self.place, Place::File(_))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|file| Ok(file.write_all(bytes)?))
    }

    /// A reader sees the old file or all that `write` wrote, never a part. A link keeps pointing at the file.
    pub fn write_with<T>(&self, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        let written = match &self.place {
            Place::File(file) => self.replace(file, write),
            Place::Stream(stream) => stream.open().map_err(Into::into).and_then(|mut file| write(&mut file)),
        };
        written.wrap_err_with(|| format!("cannot write {}", self.path.display()))
    }

    fn replace<T>(&self, target: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        let (mut file, draft) = Temporary::file_in(folder_of(target), self.readers)?;
        if target.exists() {
            os::keep_rights(target, draft.path())?;
        }
        self.readers.restrict(draft.path())?;
        let written = write(&mut file)?;
        file.sync_all()?;
        fs::rename(draft.path(), target)?;
        Ok(written)
    }
}

impl Request {
    /// Opens the store for writing, or makes it. It will quote the queue, so it gets no readers that the queue lacks.
    pub fn create_store(&self) -> Result<Store> {
        let path = self.needed_store_path()?;
        let output = Output::guard(&path, OutputKind::Store, self).wrap_err("--store")?;
        let Place::File(file) = &output.place else {
            bail!("the store {} is not a file; name one with --store PATH", path.display());
        };
        // SQLite gives the side files the mode of the store. If the file cannot be made, `Store::create` says why.
        if os::create_new(file, output.readers).is_ok() {
            output.readers.restrict(file).wrap_err_with(|| format!("cannot write the store {}", path.display()))?;
        }
        let store = Store::create(&path)?;
        // Only the owner of a store can change its permissions, and a side file may not be there.
        for part in side_files(file).iter().chain([file]) {
            _ = output.readers.restrict_shared(part);
        }
        self.link_own_store();
        Ok(store)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The queues, and every other file that holds items.
fn queues_read(request: &Request) -> Vec<PathBuf> {
    let all = [&request.inputs, &request.read_options.join, &request.history, &request.others.files];
    all.into_iter().flatten().map(path_of).collect()
}

fn path_of(input: &Input) -> PathBuf {
    match input {
        Input::Path(path) => path.clone(),
        Input::Stdin => PathBuf::from(os::STANDARD_INPUT),
    }
}

/// The policy or the model that a run has opened may be saved again.
fn is_input(file: &Path, kind: OutputKind, request: &Request) -> bool {
    let mut inputs = queues_read(request);
    let is_in_a_folder = inputs.iter().any(|input| input.canonicalize().is_ok_and(|folder| file.starts_with(folder)));
    inputs.extend(request.read_options.mapping.preset.as_ref().map(PathBuf::from).filter(|path| path.is_file()));
    if !matches!(kind, OutputKind::Policy | OutputKind::Mapping) {
        inputs.extend(request.policy.clone());
    }
    if kind != OutputKind::Model {
        inputs.extend(request.model_path.clone());
    }
    is_in_a_folder && kind.is_table() && file.exists() || inputs.iter().any(|input| is_same_file(input, file))
}

/// The store of which `file` is the main file or a side file. A store may of course be written as one.
///
/// The run's own store is found without opening it, since closing any file of a store releases SQLite's locks on it.
fn store_that_holds(file: &Path, kind: OutputKind, request: &Request) -> Option<PathBuf> {
    if kind == OutputKind::Store {
        return store_beside(file);
    }
    if let Some(store) = request.store_path()
        && let Ok(main) = place::resolved(&store)
        && side_files(&main).iter().chain([&main]).any(|part| is_same_file(part, file))
    {
        return Some(store);
    }
    store_beside(file).or_else(|| place::is_store(file).then(|| file.to_owned()))
}

/// A policy may hold a learned model, and a store holds reviews, so both count as sources.
fn readers_of_sources(file: &Path, kind: OutputKind, request: &Request) -> Readers {
    match kind {
        OutputKind::Demo { .. } => return Readers::Everyone,
        OutputKind::Pull => return Readers::Invited,
        _ => {}
    }
    let store = request.store_path().filter(|_| kind.quotes_the_store());
    let mut sources = queues_read(request);
    sources.extend([request.policy.clone(), request.model_path.clone(), store].into_iter().flatten());
    let present = sources.iter().filter(|source| source.exists());
    present.map(|source| Readers::of(source, file)).fold(Readers::Everyone, Readers::and)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn policy_at(path: &Path) -> Output {
        Output::guard(path, OutputKind::Policy, &Request::default()).unwrap()
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("policy.toml");
        fs::write(&path, "bar = 1").unwrap();
        let failed = policy_at(&path).write_with::<()>(|file| {
            file.write_all(b"half")?;
            bail!("the queue changed")
        });
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "bar = 1");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_link_and_permissions_survive() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("policy.toml");
        let link = folder.path().join("live.toml");
        std::os::unix::fs::symlink(&path, &link).unwrap();
        policy_at(&link).write(b"bar = 1").unwrap();
        fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
        policy_at(&link).write(b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
