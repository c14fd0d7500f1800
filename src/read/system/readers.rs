//! Who may read a file, so that an output made from the file is no easier to read.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;

use walkdir::WalkDir;

const GROUP_BITS: u32 = 0o070;
const OTHERS_BITS: u32 = 0o007;
/// The right to read a file, and the right to pass through a folder, as they stand in the bits of others.
const READ: u32 = 0o4;
const ENTER: u32 = 0o1;

/// The people who may read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    Everyone,
    /// The owner, and the group with this id.
    Group(u32),
    Owner,
    /// The owner, and a group to which the owner gives the file afterwards. This suits a console or a pipe, which has
    /// no permissions of its own to follow.
    Invited,
}

impl Readers {
    /// Who may read `source`, which is a file, a folder of files or a pipe. A closed folder above the source hides
    /// it too, unless that folder hides `output` as well.
    pub fn of(source: &Path, output: &Path) -> Readers {
        let Some(source) = source.canonicalize().ok().filter(|path| path.is_file() || path.is_dir()) else {
            return Readers::Invited;
        };
        let mut readers = Readers::Everyone;
        for folder in source.ancestors().take_while(|folder| !output.starts_with(folder)).skip(1) {
            readers = readers.and(Readers::of_entry(folder));
        }
        for entry in WalkDir::new(&source).into_iter().flatten() {
            if readers == Readers::Owner {
                break;
            }
            if !is_beside_the_data(entry.path(), entry.depth()) && !output.starts_with(entry.path()) {
                readers = readers.and(Readers::of_entry(entry.path()));
            }
        }
        readers
    }

    fn of_entry(path: &Path) -> Readers {
        let Ok(facts) = path.metadata() else { return Readers::Owner };
        let right = if facts.is_dir() { ENTER } else { READ };
        let group_may = facts.mode() & (right << 3) != 0;
        let others_may = facts.mode() & right != 0;
        match (group_may, others_may) {
            (true, true) => Readers::Everyone,
            (true, false) => Readers::Group(facts.gid()),
            (false, _) => Readers::Owner,
        }
    }

    /// The people who may read both files.
    pub fn and(self, other: Readers) -> Readers {
        match (self, other) {
            (Readers::Everyone, readers) | (readers, Readers::Everyone) => readers,
            (Readers::Invited, Readers::Group(_)) | (Readers::Group(_), Readers::Invited) => Readers::Invited,
            _ if self == other => self,
            _ => Readers::Owner,
        }
    }

    /// The mode to make a new file with, before [`Readers::restrict`].
    pub fn mode(self) -> u32 {
        match self {
            Readers::Everyone => 0o666,
            Readers::Group(_) => 0o660,
            Readers::Owner | Readers::Invited => 0o600,
        }
    }

    /// Takes away everyone else's rights to the file, and gives nobody a new right.
    pub fn restrict(self, path: &Path) -> io::Result<()> {
        let facts = path.metadata()?;
        let taken = match self {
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

    /// Like [`Readers::restrict`], for a file that a team works in, such as a store. A group that was invited to the
    /// file keeps its rights.
    pub fn restrict_shared(self, path: &Path) -> io::Result<()> {
        if self != Readers::Everyone && is_shared_with_group(&path.metadata()?) {
            return Readers::Invited.restrict(path);
        }
        self.restrict(path)
    }
}

/// A group that has more rights than everyone else has been given them on purpose.
fn is_shared_with_group(facts: &Metadata) -> bool {
    let group = (facts.mode() & GROUP_BITS) >> 3;
    group & !(facts.mode() & OTHERS_BITS) != 0
}

/// A folder of exports may also hold hidden files and stores, which are not read as a part of the queue.
fn is_beside_the_data(path: &Path, depth: usize) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    depth > 0 && (name.starts_with('.') || name.contains(".cutline"))
}
