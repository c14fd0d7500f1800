//! Lists the messages of a Maildir, or of a folder of .eml files.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::has_extension;

/// A Maildir's third folder, `tmp`, holds messages that are still being written.
const DELIVERED: [&str; 2] = ["cur", "new"];

pub(crate) struct Listing {
    pub format: &'static str,
    pub files: Vec<PathBuf>,
    /// What was left out.
    pub note: Option<String>,
}

pub(crate) fn holds_mail(folder: &Path) -> bool {
    is_maildir(folder) || entries(folder).is_ok_and(|entries| entries.iter().any(|entry| has_extension(entry, "eml")))
}

pub(crate) fn list(folder: &Path) -> io::Result<Listing> {
    if !is_maildir(folder) {
        let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| Ok(entry?.into_path()));
        let mut files = paths.collect::<io::Result<Vec<_>>>()?;
        files.retain(|path| has_extension(path, "eml") && is_message(path));
        return Ok(Listing { format: "mail", files, note: None });
    }
    let delivered = DELIVERED.iter().map(|name| folder.join(name)).filter(|path| path.is_dir());
    let mut files = delivered.map(|path| entries(&path)).collect::<io::Result<Vec<_>>>()?.concat();
    files.retain(|path| is_message(path));
    // A name starts with its time of delivery.
    files.sort_by(|left, right| left.file_name().cmp(&right.file_name()));
    let inner: Vec<String> =
        entries(folder)?.iter().filter(|path| is_maildir(path)).map(|path| path.display().to_string()).collect();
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

fn is_maildir(folder: &Path) -> bool {
    folder.join("cur").is_dir()
        || (folder.join("new").is_dir()
            && entries(folder).is_ok_and(|entries| entries.iter().all(|entry| entry.is_dir())))
}

fn is_message(path: &Path) -> bool {
    path.is_file() && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}
