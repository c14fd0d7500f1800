//! Splits an mbox into its messages.
//!
//! mail-parser's own splitter starts a message at every line that begins "From ", which cuts a message in two
//! when an exporter has not escaped its body, and does not say where in the file each message was.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Take};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::limits;

static POSTMARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^From \S* .*(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(\w{3} +\d+|\d+ \w{3} \d{4}) +\d+:\d\d")
        .expect("the pattern is a constant")
});
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^(from|to|date|subject|received|return-path|delivered-to|message-id|mime-version|content-type|x-[a-z0-9-]+):")
        .expect("the pattern is a constant")
});

/// One message's bytes, without the "From " line that opened the message.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RawMessage {
    /// The line of the file on which the message starts, from 1.
    pub line: u64,
    pub raw: Vec<u8>,
}

/// An iterator over the messages of an mbox.
pub(crate) struct Messages<R> {
    source: Lookahead<R>,
    lines_read: u64,
    /// Whether the current message's headers have ended.
    in_body: bool,
    /// How much of the current body is still to come, by a `Content-Length` that proved right.
    body_left: usize,
    current: RawMessage,
}

impl<R: BufRead> Messages<R> {
    pub(crate) fn new(source: R) -> Self {
        let source = Lookahead { rest: source, ahead: VecDeque::new() };
        Self { source, lines_read: 0, in_body: false, body_left: 0, current: RawMessage { line: 1, raw: Vec::new() } }
    }

    fn read_message(&mut self) -> io::Result<Option<RawMessage>> {
        // A "From " line with no date starts a message only if a header follows it.
        let mut doubtful: Option<usize> = None;
        loop {
            let start = self.current.raw.len();
            if within_limit(&mut self.source, start)?.read_until(b'\n', &mut self.current.raw)? == 0 {
                return Ok(self.finish(start, start, 0));
            }
            self.lines_read += 1;
            let (earlier, line) = self.current.raw.split_at(start);
            let is_counted = self.body_left > 0;
            self.body_left = self.body_left.saturating_sub(line.len());
            if !self.in_body && line.trim_ascii().is_empty() && !earlier.is_empty() {
                self.in_body = true;
                self.body_left = content_length(earlier).map_or(Ok(0), |len| self.source.confirmed(len))?;
            }
            let finished = match doubtful.take() {
                _ if is_counted && line.starts_with(b"From ") => None,
                _ if is_postmark(line) => self.finish(start, self.current.raw.len(), self.lines_read),
                Some(postmark) if is_usual_header(line) => self.finish(postmark, start, self.lines_read - 1),
                _ if line.starts_with(b"From ") => {
                    let opens_paragraph =
                        earlier.is_empty() || earlier.ends_with(b"\n\n") || earlier.ends_with(b"\n\r\n");
                    doubtful = opens_paragraph.then_some(start);
                    None
                }
                _ => {
                    if is_escaped_from(line) {
                        self.current.raw.remove(start);
                    }
                    None
                }
            };
            if finished.is_some() {
                return Ok(finished);
            }
        }
    }

    /// Ends the current message at `end`, and starts the next message on `line` with the bytes from `next`. `None` when
    /// the message that ended is blank.
    fn finish(&mut self, end: usize, next: usize, line: u64) -> Option<RawMessage> {
        self.in_body = false;
        let raw = self.current.raw.split_off(next);
        let mut finished = std::mem::replace(&mut self.current, RawMessage { line, raw });
        finished.raw.truncate(end);
        (!finished.raw.trim_ascii().is_empty()).then_some(finished)
    }
}

impl<R: BufRead> Iterator for Messages<R> {
    type Item = io::Result<RawMessage>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_message().transpose()
    }
}

/// Limits `source` to what a message may still take, after `read` bytes. Fails once the message is over the limit.
pub(super) fn within_limit<R: Read>(source: R, read: usize) -> io::Result<Take<R>> {
    let Some(room) = limits::MESSAGE_BYTES.checked_sub(read) else {
        let most = limits::MESSAGE_BYTES >> 20;
        return Err(io::Error::other(format!("a message is over the limit of {most} MiB; remove it")));
    };
    Ok(source.take(room as u64 + 1))
}

fn content_length(headers: &[u8]) -> Option<usize> {
    header(headers, "Content-Length")?.parse().ok().filter(|&len| len <= limits::MESSAGE_BYTES)
}

/// The first header of this name, without parsing the message.
pub(crate) fn header<'m>(message: &'m [u8], name: &str) -> Option<&'m str> {
    let lines = message.split(|&byte| byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    let mut headers = lines.filter_map(|line| str::from_utf8(line).ok()?.split_once(':'));
    headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

/// A reader whose next bytes can be looked at.
struct Lookahead<R> {
    rest: R,
    ahead: VecDeque<u8>,
}

impl<R: BufRead> Lookahead<R> {
    /// Returns `len` if the next message or the end of the file comes after so many bytes, else 0. The length needs
    /// checking because senders write `Content-Length` too, often wrongly.
    fn confirmed(&mut self, len: usize) -> io::Result<usize> {
        let lacking = (len + 16).saturating_sub(self.ahead.len());
        io::copy(&mut self.rest.by_ref().take(lacking as u64), &mut self.ahead)?;
        let after: Vec<u8> = self.ahead.iter().skip(len).take(16).copied().collect();
        let next = after.trim_ascii_start();
        let starts_line = next.len() < after.len() || len > 0 && self.ahead.get(len - 1) == Some(&b'\n');
        let is_end = self.ahead.len() >= len && next.is_empty() && after.len() < 16;
        Ok(if is_end || starts_line && next.starts_with(b"From ") { len } else { 0 })
    }
}

impl<R: BufRead> Read for Lookahead<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ahead.is_empty() { self.rest.read(buffer) } else { self.ahead.read(buffer) }
    }
}

impl<R: BufRead> BufRead for Lookahead<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.ahead.is_empty() { self.rest.fill_buf() } else { self.ahead.fill_buf() }
    }

    fn consume(&mut self, count: usize) {
        if self.ahead.is_empty() { self.rest.consume(count) } else { self.ahead.consume(count) }
    }
}

/// The "From " line, with a date, that starts each message.
pub(crate) fn is_postmark(line: &[u8]) -> bool {
    line.starts_with(b"From ") && POSTMARK.is_match(line)
}

pub(crate) fn is_usual_header(line: &[u8]) -> bool {
    HEADER.is_match(line)
}

/// Whether an exporter put `>` before a body line that starts with "From ".
fn is_escaped_from(line: &[u8]) -> bool {
    let marks = line.iter().take_while(|byte| **byte == b'>').count();
    marks > 0 && line[marks..].starts_with(b"From ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(mbox: &str) -> Vec<(u64, String)> {
        let messages = Messages::new(mbox.as_bytes()).map(Result::unwrap);
        messages.map(|message| (message.line, String::from_utf8(message.raw).unwrap())).collect()
    }

    #[test]
    fn a_body_line_that_starts_with_from_stays_in_its_message() {
        let mbox = "From a@example.com Mon Mar  2 09:00:00 2026\nSubject: one\n\nFrom Monday on, yes.\n>From here too.\n\n\
                    From - Tue Mar  3 09:00:00 2026\nSubject: two\n";
        assert_eq!(
            messages(mbox),
            [(1, "Subject: one\n\nFrom Monday on, yes.\nFrom here too.\n\n".into()), (7, "Subject: two\n".into())]
        );
    }

    #[test]
    fn a_content_length_keeps_a_message_whole_only_when_it_is_right() {
        let postmark = "From - Tue Mar  3 09:00:00 2026\n";
        let body = "Old:\nFrom - Mon Mar  2 09:00:00 2026\nend\n";
        for (len, count) in [(body.len(), 2), (body.len() - 9, 3), (body.len() + 7, 3), (9999, 3)] {
            let mbox = format!("{postmark}Content-Length: {len}\n\n{body}\n{postmark}Subject: two\n");
            assert_eq!(messages(&mbox).len(), count, "{len}");
        }
    }

    #[test]
    fn a_postmark_needs_no_date_when_a_header_follows() {
        let mbox = "From a\r\nSubject: one\r\n\r\nFrom b\r\nSubject: two\r\n";
        assert_eq!(messages(mbox), [(1, "Subject: one\r\n\r\n".into()), (4, "Subject: two\r\n".into())]);
    }
}
