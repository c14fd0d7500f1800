//! A fetched message as a part of an mbox.

use cutline_core::queue::pulled::HEADER_PREFIX;
use jiff::Timestamp;

use crate::consoles::console::Body;

/// These headers speak for a mailbox, so a sender who wrote them could forge a stamp, fake a flag, or hide a message.
const NOT_THE_SENDERS: [&str; 6] =
    [HEADER_PREFIX, "X-Keywords:", "X-Status:", "X-Mozilla-Status", "X-Gmail-Labels:", "Content-Length:"];

/// A message with its flags as a header, Unix line ends, and no header that only a mailbox may write.
pub(crate) fn entry(raw: &[u8], arrived: Timestamp, flags: &[String]) -> Body {
    let mut text = Vec::with_capacity(raw.len() + 64);
    if !flags.is_empty() {
        text.extend(format!("X-Keywords: {}\n", flags.join(",")).bytes());
    }
    // A first line that starts with a space would go on with the header before it.
    let mut in_headers = true;
    let mut is_dropped = true;
    for line in raw.strip_suffix(b"\n").unwrap_or(raw).split(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        in_headers &= !line.is_empty();
        if !line.starts_with(b" ") && !line.starts_with(b"\t") {
            is_dropped = in_headers && NOT_THE_SENDERS.iter().any(|header| starts_as(line, header));
        }
        if in_headers && is_dropped {
            continue;
        }
        let marks = line.iter().take_while(|byte| **byte == b'>').count();
        // A line that looks like the start of a message gets one more mark, which a reader of the mbox takes off.
        if line[marks..].starts_with(b"From ") {
            text.push(b'>');
        }
        text.extend_from_slice(line);
        text.push(b'\n');
    }
    text.push(b'\n');
    Body::Mail(format!("From MAILER-DAEMON {}", arrived.strftime("%a %b %e %T %Y")), text)
}

/// Whether a line starts with `header`, whatever its letter case and white space.
fn starts_as(line: &[u8], header: &str) -> bool {
    let letters = line.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase);
    letters.take(header.len()).eq(header.bytes().map(|byte| byte.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sender_can_neither_stamp_a_message_nor_start_another() {
        let raw = "x-cutline-key: 1\r\n 2\r\nSubject: s\r\nX-Status : D\r\n\r\nFrom a Mon Mar  2 09:00:00 2026\r\n>From b\r\nX-Status: D";
        let Body::Mail(postmark, text) = entry(raw.as_bytes(), Timestamp::UNIX_EPOCH, &["Flagged".to_owned()]) else {
            panic!()
        };
        assert_eq!(postmark, "From MAILER-DAEMON Thu Jan  1 00:00:00 1970");
        assert_eq!(
            String::from_utf8(text).unwrap(),
            "X-Keywords: Flagged\nSubject: s\n\n>From a Mon Mar  2 09:00:00 2026\n>>From b\nX-Status: D\n\n"
        );
    }
}
