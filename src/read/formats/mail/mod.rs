//! Reads mail: an mbox, an .eml file, a folder of .eml files, or a Maildir. Each message becomes one record.
//!
//! `folder` lists message files and `mbox` splits a mailbox. `record` flattens one message into fields, `threading`
//! joins the messages of a conversation, and the records go on as JSON Lines.

mod folder;
mod mbox;
mod record;
mod threading;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cutline_core::queue::{WarningKind, counted};
use eyre::{Result, WrapErr};

use self::folder::has_extension;
use self::mbox::within_limit;
use self::record::Record;
pub use self::record::TRUTH_HEADER;
use self::threading::Threading;
use super::block::Feed;
use super::context::ReadContext;
use super::context::cannot_read;
use super::text::BYTE_ORDER_MARK;
use super::text::transcode::{self, Emitter};
use super::unpack::Bytes;

/// Whether these are the fields that every mail is given.
pub fn is_mail(fields: &[String]) -> bool {
    ["subject", "from", "to", "thread", "bulk", "body"].iter().all(|own| fields.iter().any(|field| field == own))
}
/// How much of a file is looked at to tell whether it is mail.
const HEAD_BYTES: u64 = 16 << 10;

/// Whether a file or a folder holds mail.
pub(crate) fn recognise(path: &Path) -> bool {
    if path.is_dir() {
        return folder::holds_mail(path);
    }
    // A pipe cannot give its first bytes twice.
    let mut head = Vec::new();
    if !path.is_file() || File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err() {
        return false;
    }
    // Going by the name as well keeps a message whose headers are lost, flagged, instead of reading it as CSV.
    looks_like_mail(&head) || (has_extension(path, "eml") && !head.starts_with(b"{"))
}

/// Whether these first bytes are those of an mbox or of a message.
pub(crate) fn looks_like_mail(head: &[u8]) -> bool {
    let head = without_preamble(head);
    let mut lines = head.split(|&byte| byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    let Some(first) = lines.next() else { return false };
    let name = first.split(|&byte| byte == b':').next().unwrap_or(first);
    let is_header = name.len() < first.len() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    let known = lines.filter(|line| mbox::is_usual_header(line)).count();
    mbox::is_postmark(first)
        || (known >= 1 && (first.starts_with(b"From ") || mbox::is_usual_header(first)))
        || (is_header && known >= 2)
}

pub(crate) fn open(path: &Path, context: &Arc<ReadContext>) -> Result<Box<dyn Feed>> {
    let name: Arc<str> = path.display().to_string().into();
    if !path.is_dir() {
        let file = File::open(path).wrap_err_with(|| format!("cannot open {name}"))?;
        return Ok(open_stream(name, Box::new(context.counted(file)), context));
    }
    let listing = folder::list(path).wrap_err_with(|| format!("cannot list {name}"))?;
    if let Some(note) = listing.note {
        context.warn(WarningKind::SkippedFiles, note);
    }
    let (trashed, files): (Vec<_>, Vec<_>) = listing.files.into_iter().partition(|file| folder::is_trashed(file));
    warn_of_deleted(&name, trashed.len() as u64, context);
    Ok(transcode::feed(name, listing.format, context, move |emitter| emit_files(&files, emitter)))
}

/// Emits a record for each file. A file that cannot be read becomes a flagged item.
fn emit_files(files: &[PathBuf], emitter: &mut Emitter) -> Result<()> {
    let mut threading = Threading::default();
    for file in files {
        let place = folder::message_name(file);
        let record = match File::open(file).and_then(|file| whole_message(file, Vec::new())) {
            Ok(raw) => Record::parse(without_preamble(&raw), &place),
            Err(error) => Record::unreadable(&place, format!("{} cannot be read: {error}", file.display()), b""),
        };
        emit(emitter, &threading.place(record))?;
    }
    Ok(())
}

/// Reads an mbox, or else one message.
pub(crate) fn open_stream(name: Arc<str>, bytes: Bytes, context: &Arc<ReadContext>) -> Box<dyn Feed> {
    let for_thread = context.clone();
    transcode::feed(name.clone(), "mail", context, move |emitter| emit_stream(&name, bytes, &for_thread, emitter))
}

fn emit_stream(name: &str, mut bytes: Bytes, context: &ReadContext, emitter: &mut Emitter) -> Result<()> {
    let file_name = Path::new(name).file_name().unwrap_or_default().display().to_string();
    let mut head = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head).wrap_err_with(|| cannot_read(name))?;
    if !without_preamble(&head).starts_with(b"From ") {
        let raw = whole_message(bytes, head).wrap_err_with(|| cannot_read(name))?;
        return emit(emitter, &Record::parse(without_preamble(&raw), &file_name));
    }
    let mut source = BufReader::new(Cursor::new(head).chain(bytes));
    if source.fill_buf().wrap_err_with(|| cannot_read(name))?.starts_with(BYTE_ORDER_MARK) {
        source.consume(BYTE_ORDER_MARK.len());
    }
    let mut threading = Threading::default();
    let mut deleted = 0;
    for message in mbox::Messages::new(source) {
        let message = message.wrap_err_with(|| cannot_read(name))?;
        let raw = without_preamble(&message.raw);
        if is_deleted(raw) {
            deleted += 1;
            continue;
        }
        let record = Record::parse(raw, &format!("{file_name}:{}", message.line));
        emit(emitter, &threading.place(record))?;
    }
    warn_of_deleted(name, deleted, context);
    Ok(())
}

/// A mail program marks a deleted message, and leaves it in the mbox until that is compacted.
fn is_deleted(raw: &[u8]) -> bool {
    has_bit(raw, "X-Mozilla-Status", 0x8)
        || has_bit(raw, "X-Mozilla-Status2", 0x20_0000)
        || mbox::header(raw, "X-Status").is_some_and(has_deleted_flag)
        || mbox::header(raw, "X-Gmail-Labels").is_some_and(has_trash_label)
}

/// Whether a header of hexadecimal flags has `bit` set.
fn has_bit(raw: &[u8], header: &str, bit: u32) -> bool {
    let flags = mbox::header(raw, header).unwrap_or_default();
    u32::from_str_radix(flags, 16).is_ok_and(|flags| flags & bit != 0)
}

/// Other programs write words in `X-Status`, so a D counts only among the known flags.
fn has_deleted_flag(status: &str) -> bool {
    status.contains('D') && status.bytes().all(|flag| b"ADFT".contains(&flag))
}

fn has_trash_label(labels: &str) -> bool {
    labels.split(',').any(|label| ["Trash", "Bin"].contains(&label.trim()))
}

fn warn_of_deleted(name: &str, messages: u64, context: &ReadContext) {
    if messages > 0 {
        context.warn(
            WarningKind::DeletedMail,
            format!("{name}: left out {} marked as deleted.", counted(messages, "message")),
        );
    }
}

/// Reads the `rest` of a message onto the bytes that have been read already.
fn whole_message(mut rest: impl Read, mut raw: Vec<u8>) -> io::Result<Vec<u8>> {
    while within_limit(&mut rest, raw.len())?.read_to_end(&mut raw)? > 0 {}
    Ok(raw)
}

fn emit(emitter: &mut Emitter, record: &Record) -> Result<()> {
    emitter.emit(&serde_json::to_string(record)?)
}

/// Skips a byte order mark and blank lines.
fn without_preamble(raw: &[u8]) -> &[u8] {
    raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw).trim_ascii_start()
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn mail_is_told_from_tables_by_its_first_lines() {
        for mail in [
            "From a@example.com Mon Mar  2 09:00:00 2026\n",
            "Subject: s\nFrom: a\n\nb",
            "Thread-Index: 1\nTo: a\nDate: d\n",
        ] {
            assert!(looks_like_mail(mail.as_bytes()), "{mail}");
        }
        for other in
            ["From address,To address\na,b\n", "from,subject,body\n", "Date: March\nid,score\n", "{\"to\": 1}\n", ""]
        {
            assert!(!looks_like_mail(other.as_bytes()), "{other}");
        }
    }

    fn ids(mbox: &[u8]) -> Vec<String> {
        mbox::Messages::new(mbox).map(|message| Record::parse(&message.unwrap().raw, "place").id).collect()
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_damaged_mbox_keeps_the_messages_before_the_damage(cut in 0.0..1.0, noise in prop::collection::vec(any::<u8>(), 0..20)) {
            let mbox = include_bytes!("../../../../fixtures/mail/inbox.mbox");
            let (before, after) = mbox.split_at((mbox.len() as f64 * cut) as usize);
            let whole = ids(before).len().saturating_sub(1);
            prop_assert_eq!(&ids(&[before, &noise, &after[after.len() / 2..]].concat())[..whole], &ids(mbox)[..whole]);
        }
    }
}
