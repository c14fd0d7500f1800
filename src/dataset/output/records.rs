//! Writing a file without harming another: no output replaces an input, and none is left half written.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use eyre::{Result, WrapErr, ensure};

use crate::dataset::Request;
use crate::read::Input;

impl Request {
    /// Refuses a folder, and any file that this request reads but `renewed`, such as the policy being saved again.
    pub fn check_output(&self, path: &Path, renewed: Option<&Path>) -> Result<()> {
        let name = path.display();
        ensure!(!path.is_dir(), "{name} is a folder; name a file in it");
        let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut files = self.files_read();
        if let Some(place) = files.iter().rposition(|file| Some(file.as_path()) == renewed) {
            files.remove(place);
        }
        let is_read = !is_stream(path) && files.iter().any(|file| whole(file) == whole(path));
        ensure!(!is_read, "{name} is an input of this run, and is never overwritten; name another file");
        Ok(())
    }

    fn files_read(&self) -> Vec<PathBuf> {
        let queues =
            self.inputs.iter().chain(&self.read_options.join).chain(&self.history).chain(&self.others.files).map(
                |input| match input {
                    Input::Path(path) => path.clone(),
                    Input::Stdin => PathBuf::from("/dev/stdin"),
                },
            );
        let preset = self.read_options.mapping.preset.as_ref().map(PathBuf::from).filter(|path| path.is_file());
        let others = [preset, self.policy.clone(), self.model_path.clone(), self.store_path()];
        queues.chain(others.into_iter().flatten()).collect()
    }
}

/// A pipe or a device, which must be written to and not replaced. `/dev/stdout` is one wherever it leads.
fn is_stream(path: &Path) -> bool {
    path.exists() && !path.is_file() || path.starts_with("/dev") && path.is_symlink()
}

fn folder_of(path: &Path) -> std::io::Result<PathBuf> {
    Ok(std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default())
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path, |file| Ok(file.write_all(bytes)?))
}

/// A reader sees the old file or all that `write` wrote, never a part. A link keeps pointing at it.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let replace = || {
        if is_stream(path) {
            return write(&mut File::options().append(true).open(path)?);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // Made like any other file, since a temporary one would be readable by its owner alone.
        let mut draft = tempfile::Builder::new().make_in(folder_of(&target)?, |path| File::create_new(path))?;
        if let Ok(old) = target.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        let written = write(draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(target).map_err(|error| error.error)?;
        Ok(written)
    };
    replace().wrap_err_with(|| format!("cannot write {}", path.display()))
}
