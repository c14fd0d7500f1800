//! Who owns a file, and who may read and write it.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, chown, lchown};
use std::path::Path;

use crate::system::readers::Readers;

const GROUP_BITS: u32 = 0o070;
const OTHERS_BITS: u32 = 0o007;
/// The right to read a file, and the right to pass through a folder, as they stand in the bits of others.
const READ: u32 = 0o4;
const ENTER: u32 = 0o1;

/// Who may read this file, if they can reach it.
pub(crate) fn readers_of(file: &Path) -> Readers {
    holders_of(READ, file)
}

/// Who may reach the files in this folder.
pub(crate) fn readers_through(folder: &Path) -> Readers {
    holders_of(ENTER, folder)
}

fn holders_of(right: u32, path: &Path) -> Readers {
    let Ok(facts) = path.metadata() else { return Readers::Owner };
    let group_may = facts.mode() & (right << 3) != 0;
    let others_may = facts.mode() & right != 0;
    match (group_may, others_may) {
        (true, true) => Readers::Everyone,
        (true, false) => Readers::Group(facts.gid()),
        (false, _) => Readers::Owner,
    }
}

/// Makes a file that must not exist yet. Call [`Readers::restrict`] before anything is written to it.
pub fn create_new(path: &Path, readers: Readers) -> io::Result<File> {
    // The umask narrows the mode, as it does for any new file.
    let mode = match readers {
        Readers::Everyone => 0o666,
        Readers::Group(_) => 0o660,
        Readers::Owner | Readers::Invited => 0o600,
    };
    File::options().read(true).write(true).create_new(true).mode(mode).open(path)
}

/// Makes a folder, in the folder for temporary files, that only its owner can enter.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// Options that give a new file the rights that `original` has.
pub fn options_like(original: &Path) -> io::Result<OpenOptions> {
    let mut options = File::options();
    options.mode(original.metadata()?.mode());
    Ok(options)
}

pub(crate) fn restrict(path: &Path, readers: Readers) -> io::Result<()> {
    let facts = path.metadata()?;
    let taken = match readers {
        Readers::Everyone => 0,
        Readers::Group(group) if facts.gid() == group || chown(path, None, Some(group)).is_ok() => OTHERS_BITS,
        Readers::Invited if is_shared_with_group(&facts) => OTHERS_BITS,
        _ => GROUP_BITS | OTHERS_BITS,
    };
    if facts.mode() & taken == 0 {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(facts.mode() & !taken))
}

/// Whether the owner has given the file to others on purpose.
pub(crate) fn is_shared(path: &Path) -> io::Result<bool> {
    Ok(is_shared_with_group(&path.metadata()?))
}

/// A group that has more rights than everyone else has been given them on purpose.
fn is_shared_with_group(facts: &Metadata) -> bool {
    let group = (facts.mode() & GROUP_BITS) >> 3;
    group & !(facts.mode() & OTHERS_BITS) != 0
}

/// Gives `new` the rights of `old`, whose place it is about to take.
pub fn keep_rights(old: &Path, new: &Path) -> io::Result<()> {
    let old = old.metadata()?;
    // Only a member of the old file's group can keep it, and its rights must not pass to another group.
    let has_group = chown(new, None, Some(old.gid())).is_ok();
    let mode = if has_group { old.mode() } else { old.mode() & !GROUP_BITS | (old.mode() & OTHERS_BITS) << 3 };
    fs::set_permissions(new, Permissions::from_mode(mode))
}

/// Lets the people who share a store use one of its side files, and nobody else. SQLite has copied the mode already.
pub fn share_like(store: &Path, side_file: &Path) -> io::Result<()> {
    lchown(side_file, None, Some(store.metadata()?.gid()))
}

pub fn is_superuser() -> bool {
    rustix::process::geteuid().is_root()
}

/// Whether the file exists and belongs to the user.
pub fn is_own(path: &Path) -> bool {
    path.metadata().is_ok_and(|facts| facts.uid() == rustix::process::geteuid().as_raw())
}

/// Whether the file belongs to another user, who alone may write it.
pub fn is_foreign(path: &Path) -> bool {
    !is_own(path) && path.metadata().is_ok_and(|facts| facts.mode() & 0o022 == 0)
}
