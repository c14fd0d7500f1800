//! A link says that the records which would be under a store's name are in another store.
//!
//! It is a line of text in a file beside that name, such as `feb.csv.cutline.link`. A symbolic link would need special
//! rights on Windows, and could not stand beside a store that has the name already.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cutline_read::system::{Readers, Temporary};

use crate::dataset::output::place::{is_same_file, resolved};

/// The store that a user or a policy means by a name. A store of that very name wins, so it can always be read.
pub(super) fn behind_name(name: &Path) -> PathBuf {
    if name.exists() { name.to_owned() } else { in_use_for(name) }
}

/// The store of the queue whose own store has this name. A link to a store that is gone counts for nothing.
pub(super) fn in_use_for(name: &Path) -> PathBuf {
    target_of(name).unwrap_or_else(|| name.to_owned())
}

/// Makes `name` lead to the store at `target`.
pub(super) fn point(name: &Path, target: &Path) -> io::Result<()> {
    if is_same_file(&in_use_for(name), target) {
        return Ok(());
    }
    let link = resolved(&link_of(name))?;
    if is_same_file(name, target) {
        return fs::remove_file(link);
    }
    let folder = link.parent().unwrap_or(&link);
    let way = way_between(folder, &resolved(target)?);
    let way = way.to_str().ok_or_else(|| io::Error::other("the store's path is not text"))?;
    let (mut file, draft) = Temporary::file_in(folder, Readers::Everyone)?;
    writeln!(file, "{way}")?;
    file.sync_all()?;
    fs::rename(draft.path(), &link)
}

fn link_of(name: &Path) -> PathBuf {
    name.with_added_extension("link")
}

fn target_of(name: &Path) -> Option<PathBuf> {
    let link = Some(link_of(name)).filter(|link| link.is_file())?;
    let text = fs::read_to_string(&link).ok()?;
    let target = link.parent()?.join(text.lines().next()?).canonicalize().ok()?;
    target.is_file().then_some(target)
}

/// The path from a folder to a file, both absolute. It is relative, so that the two can be moved together, unless they
/// have only the root in common.
fn way_between(folder: &Path, file: &Path) -> PathBuf {
    let mut way = PathBuf::new();
    for ancestor in folder.ancestors().filter(|ancestor| ancestor.parent().is_some()) {
        if let Ok(rest) = file.strip_prefix(ancestor) {
            return way.join(rest);
        }
        way.push("..");
    }
    file.to_owned()
}
