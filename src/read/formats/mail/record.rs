//! Turns one raw message into a flat record, which the rest of the program reads like any other row.

use std::collections::BTreeMap;

use cutline_core::html;
use cutline_core::queue::pulled;
use jiff::Timestamp;
use mail_parser::{Address, HeaderValue, Message, MessageParser, MessagePart, MimeHeaders, PartType};
use serde::Serialize;

/// The header that may hold a message's truth, and the field that the header becomes.
pub const TRUTH_HEADER: &str = "X-Truth";

const PRIORITY_HEADERS: [&str; 4] = ["X-Priority", "Importance", "Priority", "X-MSMail-Priority"];
/// In bytes. A longer body is cut, and the record says so.
const LONGEST_BODY: usize = 1 << 20;
const TAG_HEADERS: [&str; 3] = ["X-Gmail-Labels", "X-Label", "X-Keywords"];

/// The fields of one message, in the order in which they are shown.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Record {
    /// The Message-ID, or else where the message was found.
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    pub subject: String,
    pub from: String,
    pub to: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) cc: String,
    /// RFC 3339, in the sender's zone.
    pub time: Option<String>,
    /// The first message of the conversation, as far as this message's headers tell.
    pub thread: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_reply_to: Option<String>,
    /// The priority headers, a line each, with their names.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub priority: String,
    /// Whether a list or a program sent the message.
    pub bulk: bool,
    /// Whether the message came through a list on which people write to each other.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub discussion: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tags: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
    #[serde(rename = "X-Truth", skip_serializing_if = "Option::is_none")]
    pub truth: Option<String>,
    /// What could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) mail_fault: Option<String>,
    pub body: String,
    /// The fields that `cutline pull` stamped on the message.
    #[serde(flatten)]
    pub stamps: BTreeMap<&'static str, String>,
}

impl Record {
    /// Never fails: what cannot be parsed is kept as text, with `mail_fault` saying why. `place` stands in for a
    /// missing Message-ID.
    pub(crate) fn parse(raw: &[u8], place: &str) -> Self {
        let stamps = stamps(raw);
        let place = stamps.get(pulled::KEY).map_or(place, String::as_str);
        let mut record = match MessageParser::new().parse(raw).filter(has_mail_headers) {
            Some(message) => Self::of(&message, place),
            None => Self::unreadable(place, "it has no mail headers".into(), raw),
        };
        record.stamps = stamps;
        if record.body.len() > LONGEST_BODY {
            record.body.truncate(record.body.floor_char_boundary(LONGEST_BODY));
            record.mail_fault = Some(format!("only the first {} MiB of its text were read", LONGEST_BODY >> 20));
        }
        record
    }

    pub(crate) fn unreadable(place: &str, fault: String, raw: &[u8]) -> Self {
        let body = String::from_utf8_lossy(raw).into_owned();
        Self { id: place.into(), thread: place.into(), mail_fault: Some(fault), body, ..Self::default() }
    }

    fn of(message: &Message, place: &str) -> Self {
        let id = message.message_id().unwrap_or(place);
        let in_reply_to = first_id(message.in_reply_to());
        let time = time(message);
        let is_automatic = header(message, "Auto-Submitted").is_some_and(|value| !value.eq_ignore_ascii_case("no"));
        let precedence = header(message, "Precedence").unwrap_or_default().to_ascii_lowercase();
        let is_mailing = header(message, "List-Unsubscribe").is_some() || matches!(&*precedence, "bulk" | "junk");
        let is_list = header(message, "List-Id").is_some() || precedence == "list";
        let takes_posts = header(message, "List-Post").map(|address| address.contains(':'));
        Self {
            id: id.into(),
            message_id: message.message_id().map(String::from),
            subject: message.subject().unwrap_or_default().into(),
            from: addresses(message.from().or(message.sender())),
            to: addresses(message.to()),
            cc: addresses(message.cc()),
            thread: first_id(message.references()).or(in_reply_to).unwrap_or(id).into(),
            in_reply_to: in_reply_to.map(String::from),
            priority: priority(message),
            bulk: is_automatic || is_mailing || is_list,
            discussion: !is_automatic && takes_posts.unwrap_or(is_list && !is_mailing),
            tags: tags(message),
            attachments: attachments(message),
            truth: header(message, TRUTH_HEADER).map(String::from),
            mail_fault: fault(message, time.is_some()),
            time,
            body: body(message),
            stamps: BTreeMap::new(),
        }
    }
}

fn header<'m>(message: &'m Message, name: &'static str) -> Option<&'m str> {
    message.header_raw(name).map(str::trim)
}

fn priority(message: &Message) -> String {
    let lines = PRIORITY_HEADERS.into_iter().filter_map(|name| Some(format!("{name}: {}", header(message, name)?)));
    lines.collect::<Vec<_>>().join("\n")
}

fn tags(message: &Message) -> String {
    let lists = TAG_HEADERS.into_iter().filter_map(|name| header(message, name));
    lists.collect::<Vec<_>>().join(",")
}

fn attachments(message: &Message) -> Vec<String> {
    if lacks_its_parts(message) {
        return Vec::new();
    }
    message.attachments().filter(|part| !is_damaged_text(part)).map(describe).collect()
}

/// The stamps of `cutline pull` count only on a message's first lines, where no sender can write.
fn stamps(raw: &[u8]) -> BTreeMap<&'static str, String> {
    let mut stamps = BTreeMap::new();
    for (name, line) in pulled::STAMPS.into_iter().zip(raw.split(|&byte| byte == b'\n')) {
        let Some(value) = stamp_value(name, line) else { break };
        stamps.insert(name, value.to_owned());
    }
    stamps
}

fn stamp_value<'l>(name: &'static str, line: &'l [u8]) -> Option<&'l str> {
    let value = line.strip_prefix(pulled::header_of(name).as_bytes())?.strip_prefix(b":")?;
    Some(str::from_utf8(value).ok()?.trim())
}

fn has_mail_headers(message: &Message) -> bool {
    ["From", "To", "Subject", "Date", "Message-ID", "Received"].into_iter().any(|name| message.header(name).is_some())
}

fn first_id<'a>(header: &'a HeaderValue) -> Option<&'a str> {
    header.as_text_list()?.first().map(AsRef::as_ref)
}

fn addresses(header: Option<&Address>) -> String {
    let written =
        header.into_iter().flat_map(Address::iter).filter_map(|entry| match (entry.name(), entry.address()) {
            (Some(name), Some(address)) => Some(format!("{name} <{address}>")),
            (name, address) => address.or(name).map(String::from),
        });
    written.collect::<Vec<_>>().join(", ")
}

/// The Date header, or else when the last server received the message.
fn time(message: &Message) -> Option<String> {
    let dates = message.date().copied().into_iter().chain(message.received().and_then(|received| received.date()));
    // A sender at +0000 has a known zone, which "Z" would not say.
    dates
        .filter(|date| date.is_valid())
        .map(|date| date.to_rfc3339().replace('Z', "+00:00"))
        .find(|time| time.parse::<Timestamp>().is_ok())
}

/// The message's text: the plain parts, else the HTML parts, else what is left of damaged parts.
fn body(message: &Message) -> String {
    if lacks_its_parts(message) {
        return String::from_utf8_lossy(message.root_part().contents()).into_owned();
    }
    let mut body = joined_text(message.text_bodies());
    // Some senders leave the plain alternative empty.
    if body.trim().is_empty() {
        body = joined_text(message.html_bodies());
    }
    if body.trim().is_empty() {
        body = joined_text(message.attachments().filter(|part| is_damaged_text(part)));
    }
    body
}

fn joined_text<'m, 'x: 'm>(parts: impl Iterator<Item = &'m MessagePart<'x>>) -> String {
    parts.filter_map(text).collect::<Vec<_>>().join("\n")
}

/// The parser files a body that it could not finish among the attachments.
fn is_damaged_text(part: &MessagePart) -> bool {
    part.is_encoding_problem && part.is_text() && part.attachment_name().is_none()
}

fn text(part: &MessagePart) -> Option<String> {
    match &part.body {
        PartType::Text(text) => Some(text.replace("\r\n", "\n")),
        PartType::Html(markup) => Some(html::to_text(markup)),
        _ => None,
    }
}

fn describe(attachment: &MessagePart) -> String {
    let kind = attachment.content_type().map_or("unknown type".into(), |kind| match kind.subtype() {
        Some(subtype) => format!("{}/{subtype}", kind.ctype()),
        None => kind.ctype().to_string(),
    });
    format!("{} ({kind}, {} bytes)", attachment.attachment_name().unwrap_or("unnamed"), attachment.len())
}

/// Whether the message claims to have several parts, and the parser found none.
fn lacks_its_parts(message: &Message) -> bool {
    message.content_type().is_some_and(|kind| kind.ctype() == "multipart") && !message.root_part().is_multipart()
}

/// Outlook and some gateways send a notice in plain text, and attach the message itself.
fn is_encrypted_message(attachment: &MessagePart) -> bool {
    let name = attachment.attachment_name().unwrap_or_default().to_ascii_lowercase();
    let subtype = attachment.content_type().and_then(|kind| kind.subtype());
    subtype == Some("pgp-encrypted") || [".rpmsg", ".p7m", ".pgp", ".gpg"].iter().any(|ending| name.ends_with(ending))
}

/// Why a part of the message could not be read.
fn fault(message: &Message, has_time: bool) -> Option<String> {
    let subtype = message.content_type().and_then(|kind| kind.subtype());
    if matches!(subtype, Some("encrypted" | "pkcs7-mime" | "x-pkcs7-mime")) {
        return Some("its text is encrypted".into());
    }
    if message.attachments().any(is_encrypted_message) {
        return Some("its text is in an encrypted attachment".into());
    }
    if lacks_its_parts(message) || message.parts.iter().any(|part| part.is_encoding_problem) {
        return Some("a part is cut short or wrongly encoded".into());
    }
    let date = message.header_raw("Date").filter(|_| !has_time)?;
    Some(format!("its date, {:?}, cannot be read", date.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(raw: impl AsRef<[u8]>) -> Record {
        Record::parse(raw.as_ref(), "inbox.mbox:1")
    }

    #[test]
    fn headers_are_decoded_and_the_senders_zone_is_kept() {
        let record = parse(
            "From: =?ISO-8859-1?Q?Caf=E9?= <cafe@example.com>\nDate: Tue, 3 Mar 2026 23:30:00 -0800\nMessage-ID: <c@example.com>\n\
             References: <a@example.com> <b@example.com>\nIn-Reply-To: <b@example.com>\nimportance: High\n\nHello\r\n",
        );
        assert_eq!(record.from, "Café <cafe@example.com>");
        assert_eq!(record.time.as_deref(), Some("2026-03-03T23:30:00-08:00"));
        assert_eq!((&*record.id, &*record.thread), ("c@example.com", "a@example.com"));
        assert_eq!((&*record.priority, &*record.body, record.mail_fault), ("Importance: High", "Hello\n", None));
    }

    fn body(charset: &str, bytes: &[u8]) -> String {
        let headers = format!("Subject: s\nContent-Type: text/plain; charset={charset}\n\n");
        parse([headers.as_bytes(), bytes].concat()).body
    }

    #[test]
    fn old_character_sets_are_read() {
        assert_eq!(body("windows-1252", b"\x80 5"), "€ 5");
        assert_eq!(body("koi8-r", b"\xc4\xc1"), "да");
        assert_eq!(body("shift_jis", b"\x93\xfa\x96\x7b"), "日本");
    }

    #[test]
    fn an_attachment_is_listed_and_its_text_is_not_read() {
        let record = parse(
            "Subject: s\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>See file</p>\n--b\n\
             Content-Type: text/plain\nContent-Disposition: attachment; filename=note.txt\n\nURGENT\n--b--\n",
        );
        assert_eq!(record.body.trim(), "See file");
        assert_eq!(record.attachments, ["note.txt (text/plain, 6 bytes)"]);
    }

    #[test]
    fn a_broken_message_is_kept_and_says_what_is_wrong() {
        for (raw, damage) in [
            ("just some words", "no mail headers"),
            ("Subject: s\nContent-Type: multipart/encrypted; boundary=b\n\n--b\n\nwords\n--b--\n", "encrypted"),
            ("Subject: s\nDate: the other day\n\nwords", "the other day"),
            ("Subject: s\nDate: Mon, 30 Feb 2026 09:00:00 +0000\n\nwords", "30 Feb"),
            (
                "Subject: s\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain\n\nwords",
                "cut short",
            ),
            ("Subject: s\nContent-Type: multipart/mixed; boundary=b\n\nwords", "cut short"),
            ("Subject: s\nContent-Transfer-Encoding: base64\n\n!! words ??", "wrongly encoded"),
        ] {
            let record = parse(raw);
            assert!(record.mail_fault.as_ref().is_some_and(|found| found.contains(damage)), "{record:?}");
            assert!(record.body.contains("words"), "{record:?}");
            assert_eq!(record.id, "inbox.mbox:1");
        }
    }
}
