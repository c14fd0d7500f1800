//! Reads mail: an mbox, an .eml file, a folder of them, or a Maildir. Each message becomes one record.

mod folder;
mod mbox;
mod record;
mod threading;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Take};
use std::path::Path;
use std::sync::Arc;

use cutline_core::queue::{WarningKind, counted};
use eyre::{Result, WrapErr};

use self::record::Record;
use self::threading::Threading;
use super::block::Feed;
use super::context::ReadContext;
use super::text::BYTE_ORDER_MARK;
use super::text::transcode::{self, Emitter};
use crate::limits;

/// The header that may hold a message's truth, and the field that it becomes.
pub const TRUTH_HEADER: &str = "X-Truth";

/// Whether these are the fields that every mail is given.
pub fn is_mail(fields: &[String]) -> bool {
    ["subject", "from", "to", "thread", "bulk", "body"].iter().all(|own| fields.iter().any(|field| field == own))
}
const HEAD_BYTES: u64 = 16 << 10;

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
        return Ok(open_stream(name, context.counted(file), context));
    }
    let listing = folder::list(path).wrap_err_with(|| format!("cannot list {name}"))?;
    listing.note.into_iter().for_each(|note| context.warn(WarningKind::SkippedFiles, note));
    let (trashed, files): (Vec<_>, Vec<_>) = listing.files.into_iter().partition(|file| folder::is_trashed(file));
    warn_of_deleted(&name, trashed.len() as u64, context);
    Ok(transcode::feed(name, listing.format, context, move |emitter| {
        let mut threading = Threading::default();
        files.iter().try_for_each(|file| {
            let place = folder::message_name(file);
            let record = match File::open(file).and_then(|file| whole_message(file, Vec::new())) {
                Ok(raw) => Record::parse(without_preamble(&raw), &place),
                Err(error) => Record::unreadable(&place, format!("{} cannot be read: {error}", file.display()), b""),
            };
            emit(emitter, &threading.place(record))
        })
    }))
}

/// Reads an mbox, or else one message.
pub(crate) fn open_stream(
    name: Arc<str>,
    mut bytes: impl Read + Send + 'static,
    context: &Arc<ReadContext>,
) -> Box<dyn Feed> {
    let for_thread = context.clone();
    transcode::feed(name.clone(), "mail", context, move |emitter| {
        let cannot_read = || format!("cannot read {name}");
        let file_name = Path::new(&*name).file_name().unwrap_or_default().display().to_string();
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head).wrap_err_with(cannot_read)?;
        if !without_preamble(&head).starts_with(b"From ") {
            let raw = whole_message(bytes, head).wrap_err_with(cannot_read)?;
            return emit(emitter, &Record::parse(without_preamble(&raw), &file_name));
        }
        let mut source = BufReader::new(Cursor::new(head).chain(bytes));
        if source.fill_buf().wrap_err_with(cannot_read)?.starts_with(BYTE_ORDER_MARK) {
            source.consume(BYTE_ORDER_MARK.len());
        }
        let mut threading = Threading::default();
        let mut deleted = 0;
        mbox::Messages::new(source).try_for_each(|message| {
            let message = message.wrap_err_with(cannot_read)?;
            if is_deleted(without_preamble(&message.raw)) {
                deleted += 1;
                return Ok(());
            }
            let record = Record::parse(without_preamble(&message.raw), &format!("{file_name}:{}", message.line));
            emit(emitter, &threading.place(record))
        })?;
        warn_of_deleted(&name, deleted, &for_thread);
        Ok(())
    })
}

/// A mail program marks a deleted message, and leaves it in the mbox until that is compacted.
fn is_deleted(raw: &[u8]) -> bool {
    let header = |name: &str| mbox::header(raw, name).unwrap_or_default();
    let has_bit = |name: &str, bit: u32| u32::from_str_radix(header(name), 16).is_ok_and(|flags| flags & bit != 0);
    has_bit("X-Mozilla-Status", 0x8)
        || has_bit("X-Mozilla-Status2", 0x20_0000)
        || header("X-Status").contains('D') && header("X-Status").bytes().all(|flag| b"ADFT".contains(&flag))
        || header("X-Gmail-Labels").split(',').any(|label| ["Trash", "Bin"].contains(&label.trim()))
}

fn warn_of_deleted(name: &str, messages: u64, context: &ReadContext) {
    if messages > 0 {
        context.warn(
            WarningKind::DeletedMail,
            format!("{name}: left out {} marked as deleted.", counted(messages, "message")),
        );
    }
}

/// `source`, as far as a message that has `read` bytes so far may go on. It fails once that is over the limit.
fn within_limit<R: Read>(source: R, read: usize) -> io::Result<Take<R>> {
    let room = limits::MESSAGE_BYTES.checked_sub(read).ok_or_else(|| {
        io::Error::other(format!("a message is over the limit of {} MiB; remove it", limits::MESSAGE_BYTES >> 20))
    })?;
    Ok(source.take(room as u64 + 1))
}

fn whole_message(mut rest: impl Read, mut raw: Vec<u8>) -> io::Result<Vec<u8>> {
    while within_limit(&mut rest, raw.len())?.read_to_end(&mut raw)? > 0 {}
    Ok(raw)
}

fn emit(emitter: &mut Emitter, record: &Record) -> Result<()> {
    emitter.emit(&serde_json::to_string(record)?)
}

fn without_preamble(raw: &[u8]) -> &[u8] {
    raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw).trim_ascii_start()
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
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

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_damaged_mbox_keeps_the_messages_before_the_damage(cut in 0.0..1.0, noise in prop::collection::vec(any::<u8>(), 0..20)) {
            let mbox = include_bytes!("../../../../fixtures/mail/inbox.mbox");
            let (before, after) = mbox.split_at((mbox.len() as f64 * cut) as usize);
            let ids = |bytes: &[u8]| -> Vec<String> {
                mbox::Messages::new(bytes).map(|message| Record::parse(&message.unwrap().raw, "place").id).collect()
            };
            let whole = ids(before).len().saturating_sub(1);
            prop_assert_eq!(&ids(&[before, &noise, &after[after.len() / 2..]].concat())[..whole], &ids(mbox)[..whole]);
        }
    }
}
