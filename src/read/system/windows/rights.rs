//! Who may read and write a file.
//!
//! A file's rights are handled as their text in SDDL, such as `O:BAD:P(A;;FA;;;BA)(A;ID;FR;;;BU)`: the owner, and then
//! an entry in brackets for each account. A new file inherits its folder's entries. It keeps them when its sources
//! have the same ones or are open to all users, and otherwise it is closed to all but its owner and the system.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

use super::descriptor;
use crate::system::readers::Readers;

/// Everyone, signed-in users, and the group of all users.
const ALL_USERS: [&str; 3] = ["WD", "AU", "BU"];
/// The system and the administrators, who can take any file, and the stand-ins for a file's owner.
const KEEPERS: [&str; 4] = ["SY", "BA", "OW", "CO"];

/// One entry of a file's rights.
struct Entry<'a> {
    allows: bool,
    is_inherited: bool,
    rights: &'a str,
    account: &'a str,
}

impl Entry<'_> {
    /// Rights are written as pairs of letters or, when no pairs fit, as a mask whose lowest bit is the right to read.
    fn lets_read(&self) -> bool {
        let reads = match self.rights.strip_prefix("0x") {
            Some(mask) => u32::from_str_radix(mask, 16).is_ok_and(|mask| mask & 1 != 0),
            None => self.rights.as_bytes().chunks(2).any(|pair| matches!(pair, b"FA" | b"FR" | b"GA" | b"GR")),
        };
        self.allows && reads
    }
}

fn owner_in(sddl: &str) -> &str {
    sddl.split("D:").next().unwrap_or_default().trim_start_matches("O:")
}

/// The entries for accounts other than the owner and the keepers.
fn guests_in(sddl: &str) -> Vec<Entry<'_>> {
    let mut guests = Vec::new();
    for entry in sddl.split('(').skip(1) {
        let parts: Vec<&str> = entry.trim_end_matches(')').split(';').collect();
        let [kind, flags, rights, _, _, account, ..] = parts[..] else { continue };
        if account != owner_in(sddl) && !KEEPERS.contains(&account) {
            guests.push(Entry { allows: kind == "A", is_inherited: flags.contains("ID"), rights, account });
        }
    }
    guests
}

fn readers_in(sddl: &str) -> Readers {
    // A drive that keeps no rights, such as a memory stick, has no list at all.
    if !sddl.contains("D:") || sddl.contains("NO_ACCESS_CONTROL") {
        return Readers::Everyone;
    }
    let guests = guests_in(sddl);
    let has_refusal = guests.iter().any(|guest| !guest.allows);
    if !has_refusal && guests.iter().any(|guest| guest.lets_read() && ALL_USERS.contains(&guest.account)) {
        return Readers::Everyone;
    }
    if !guests.iter().any(Entry::lets_read) {
        return Readers::Owner;
    }
    let mut listed = Vec::from_iter(guests.iter().map(|guest| format!("{} {}", guest.lets_read(), guest.account)));
    listed.sort();
    Readers::Group(xxhash_rust::xxh3::xxh3_64(listed.join(" ").as_bytes()) as u32)
}

pub(crate) fn readers_of(file: &Path) -> Readers {
    descriptor::of(file).map_or(Readers::Owner, |sddl| readers_in(&sddl))
}

/// Windows lets everyone pass through a folder, so only a file's own rights count.
pub(crate) fn readers_through(_: &Path) -> Readers {
    Readers::Everyone
}

pub fn create_new(path: &Path, readers: Readers) -> io::Result<File> {
    let file = File::options().read(true).write(true).create_new(true).open(path)?;
    restrict(path, readers)?;
    Ok(file)
}

/// The folder for temporary files is the user's own.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

pub fn options_like(_: &Path) -> io::Result<OpenOptions> {
    Ok(File::options())
}

pub(crate) fn restrict(path: &Path, readers: Readers) -> io::Result<()> {
    if readers == Readers::Everyone {
        return Ok(());
    }
    let sddl = descriptor::of(path)?;
    let current = readers_in(&sddl);
    let is_invited = readers == Readers::Invited && current != Readers::Everyone && is_shared(path)?;
    if current == Readers::Owner || current == readers || is_invited || !sddl.contains('(') {
        return Ok(());
    }
    descriptor::set(path, &format!("D:P(A;;FA;;;{})(A;;FA;;;SY)(A;;FA;;;BA)", owner_in(&sddl)))
}

/// An entry that was not inherited has been added on purpose.
pub(crate) fn is_shared(path: &Path) -> io::Result<bool> {
    Ok(guests_in(&descriptor::of(path)?).iter().any(|guest| guest.lets_read() && !guest.is_inherited))
}

pub fn keep_rights(old: &Path, new: &Path) -> io::Result<()> {
    let sddl = descriptor::of(old)?;
    if sddl.contains('(') { descriptor::set(new, &sddl) } else { Ok(()) }
}

/// A side file has inherited its folder's rights, which may be wider than the store's.
pub fn share_like(store: &Path, side_file: &Path) -> io::Result<()> {
    keep_rights(store, side_file)
}

pub fn is_superuser() -> bool {
    false
}

/// A file's owner has no bearing on who may write it here, so a file counts as the user's own if they may write it.
pub fn is_own(path: &Path) -> bool {
    File::options().write(true).open(path).is_ok()
}

pub fn is_foreign(path: &Path) -> bool {
    File::options().write(true).open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}
