//! Lists the messages of a Maildir, or of a folder of .eml files.

use std::io;
use std::path::{Path, PathBuf};

use cutline_core::sorting::Ordered;
use walkdir::WalkDir;

use crate::formats::listing::sorted_entries;

/// A Maildir's third folder, `tmp`, holds messages that are still being written.
const DELIVERED: [&str; 2] = ["cur", "new"];

/// The message files of a folder, in the order in which they are read.
pub(crate) struct Listing {
    /// The name that the user sees for this kind of folder.
    pub format: &'static str,
    pub files: Vec<PathBuf>,
    /// A warning about the folders that were left out.
    pub note: Option<String>,
}

pub(crate) fn holds_mail(folder: &Path) -> bool {
    is_maildir(folder)
        || sorted_entries(folder).is_ok_and(|entries| entries.iter().any(|entry| has_extension(entry, "eml")))
}

pub(crate) fn list(folder: &Path) -> io::Result<Listing> {
    if is_maildir(folder) { list_maildir(folder) } else { list_eml_files(folder) }
}

fn list_eml_files(folder: &Path) -> io::Result<Listing> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if has_extension(&path, "eml") && is_message(&path) {
            files.push(path);
        }
    }
    Ok(Listing { format: "mail", files, note: None })
}

fn list_maildir(folder: &Path) -> io::Result<Listing> {
    let mut files = Vec::new();
    for name in DELIVERED {
        let delivered = folder.join(name);
        if delivered.is_dir() {
            files.extend(sorted_entries(&delivered)?);
        }
    }
    files.retain(|path| is_message(path));
    // A message's file name starts with the time of delivery.
    files.order_by(|left, right| left.file_name().cmp(&right.file_name()));
    let inner: Vec<String> =
        sorted_entries(folder)?.iter().filter(|path| is_maildir(path)).map(|path| path.display().to_string()).collect();
    let note = (!inner.is_empty())
        .then(|| format!("Other Maildir folders were not read; name them to include them: {}.", inner.join(", ")));
    Ok(Listing { format: "Maildir", files, note })
}

/// The file's name without the flags after the colon, which change when the message is read.
pub(crate) fn message_name(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.split(":2,").next().unwrap_or(&name).to_owned()
}

/// Among a Maildir's flags, T is for a message that has been deleted.
pub(crate) fn is_trashed(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    [":2,", ";2,", "!2,"].iter().filter_map(|mark| name.rsplit_once(mark)).any(|(_, flags)| flags.contains('T'))
}

/// A Maildir that has only had deliveries may lack `cur`, but then holds nothing but folders.
fn is_maildir(folder: &Path) -> bool {
    folder.join("cur").is_dir()
        || (folder.join("new").is_dir()
            && sorted_entries(folder).is_ok_and(|entries| entries.iter().all(|entry| entry.is_dir())))
}

fn is_message(path: &Path) -> bool {
    path.is_file() && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
