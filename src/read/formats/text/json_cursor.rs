//! Steps through a JSON document of any size.
//!
//! The cursor collects the text that it passes. A caller takes a [`Cursor::mark`], passes a value, gets the value's
//! text from [`Cursor::since`], and frees that text with [`Cursor::forget`]. So only one record is in memory at a time.

use std::io::Read;
use std::sync::Arc;

use eyre::{Report, Result, WrapErr, ensure, eyre};

use super::blocks::{as_text, count_lines};
use super::json_record::in_word;
use super::live::read_some;
use crate::limits;

const READ_BYTES: usize = 64 << 10;

pub(crate) struct Cursor<'r> {
    name: Arc<str>,
    reader: Box<dyn Read + 'r>,
    buffer: Vec<u8>,
    /// The offset of the next byte in `buffer`.
    at: usize,
    /// The number of lines that ended before `buffer` starts.
    lines_before: u64,
    /// How many objects and lists are open.
    depth: usize,
    /// The text that has been passed and not forgotten, without the spaces between values.
    taken: Vec<u8>,
}

impl<'r> Cursor<'r> {
    pub(crate) fn new(name: Arc<str>, reader: Box<dyn Read + 'r>) -> Cursor<'r> {
        Cursor { name, reader, buffer: Vec::new(), at: 0, lines_before: 0, depth: 0, taken: Vec::new() }
    }

    pub(crate) fn mark(&self) -> usize {
        self.taken.len()
    }

    pub(crate) fn since(&self, mark: usize) -> Result<&str> {
        let bytes = &self.taken[mark..];
        simdutf8::basic::from_utf8(bytes).or_else(|_| as_text(bytes, &self.name, self.line()))
    }

    pub(crate) fn forget(&mut self, mark: usize) {
        self.taken.truncate(mark);
    }

    /// Whether going on would mean another read.
    pub(crate) fn is_drained(&self) -> bool {
        self.buffer[self.at..].trim_ascii_start().is_empty()
    }

    fn line(&self) -> u64 {
        self.lines_before + count_lines(&self.buffer[..self.at]) + 1
    }

    /// An error that names the file and the current line.
    pub(crate) fn fault(&self, what: &str) -> Report {
        eyre!("{} line {}: {what}", self.name, self.line())
    }

    /// Reads on if the buffer is used up. False at the end of the input.
    fn fill(&mut self) -> Result<bool> {
        if self.at < self.buffer.len() {
            return Ok(true);
        }
        ensure!(
            self.taken.len() <= limits::RECORD_BYTES,
            self.fault(&format!(
                "a record is over the limit of {} MiB; if it is an envelope, name the list in it with --records PATH",
                limits::RECORD_BYTES >> 20
            ))
        );
        self.lines_before = self.line() - 1;
        self.at = 0;
        self.buffer.clear();
        let count = read_some(&mut self.reader, &mut self.buffer, READ_BYTES);
        Ok(count.wrap_err_with(|| format!("cannot read {} past line {}", self.name, self.line()))? > 0)
    }

    fn cut_off(&self) -> Report {
        self.fault("the JSON stops short, so the file is cut off; export it again")
    }

    /// The next byte that is not a space. `None` at the end of the input.
    #[inline]
    pub(crate) fn peek_or_end(&mut self) -> Result<Option<u8>> {
        loop {
            match self.buffer.get(self.at).copied() {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                Some(byte) => return Ok(Some(byte)),
                None if self.fill()? => {}
                None => return Ok(None),
            }
        }
    }

    /// The next byte that is not a space. The end of the input is an error.
    #[inline]
    pub(crate) fn peek(&mut self) -> Result<u8> {
        self.peek_or_end()?.ok_or_else(|| self.cut_off())
    }

    fn take(&mut self, count: usize) {
        self.taken.extend_from_slice(&self.buffer[self.at..self.at + count]);
        self.at += count;
    }

    /// An error for finding something other than what is `wanted`.
    pub(crate) fn unexpected(&self, wanted: &str) -> Report {
        let found = String::from_utf8_lossy(&self.buffer[self.at..self.buffer.len().min(self.at + 20)]);
        self.fault(&format!(
            "this is not valid JSON: {wanted} should come before '{}'",
            found.lines().next().unwrap_or_default()
        ))
    }

    /// Enters the object or list that comes next.
    pub(crate) fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        ensure!(
            self.depth <= limits::NESTING,
            self.fault(&format!("it is nested over {} deep, which is the limit", limits::NESTING))
        );
        self.take(1);
        Ok(())
    }

    /// Leaves the open object or list if its `close` comes next, and says whether it did.
    pub(crate) fn leaves(&mut self, close: u8) -> Result<bool> {
        let ends = self.peek()? == close;
        if ends {
            self.depth -= 1;
            self.take(1);
        }
        Ok(ends)
    }

    /// Passes the comma after an entry, unless the entry was the last.
    pub(crate) fn separator(&mut self, close: u8) -> Result<()> {
        match self.peek()? {
            b',' => self.take(1),
            other => ensure!(other == close, self.unexpected(&format!("a comma or {}", char::from(close)))),
        }
        Ok(())
    }

    /// Passes a key and its colon.
    pub(crate) fn key(&mut self) -> Result<String> {
        let mark = self.mark();
        self.skip_key()?;
        let quoted = self.since(mark)?.trim_end_matches(':');
        Ok(serde_json::from_str(quoted).unwrap_or_else(|_| quoted.to_owned()))
    }

    fn skip_key(&mut self) -> Result<()> {
        ensure!(self.peek()? == b'"', self.unexpected("a key in double quotes"));
        self.string()?;
        ensure!(self.peek()? == b':', self.unexpected("a colon"));
        self.take(1);
        Ok(())
    }

    /// Passes one value. Only the structure is checked here; strings and numbers are checked when the value is parsed.
    pub(crate) fn value(&mut self) -> Result<()> {
        let close = match self.peek()? {
            b'"' => return self.string(),
            b'{' => b'}',
            b'[' => b']',
            _ => return self.word(),
        };
        self.enter()?;
        while !self.leaves(close)? {
            if close == b'}' {
                self.skip_key()?;
            }
            self.value()?;
            self.separator(close)?;
        }
        Ok(())
    }

    /// Passes a value, and returns the value's text.
    pub(crate) fn text(&mut self) -> Result<&str> {
        let mark = self.mark();
        self.value()?;
        self.since(mark)
    }

    /// Calls `visit` at each value of the object that comes next. `visit` must pass the value.
    pub(crate) fn each_key(&mut self, visit: &mut dyn FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        ensure!(self.peek()? == b'{', self.unexpected("an object"));
        self.enter()?;
        while !self.leaves(b'}')? {
            let mark = self.mark();
            let key = self.key()?;
            visit(self, &key)?;
            self.separator(b'}')?;
            self.forget(mark);
        }
        Ok(())
    }

    /// Calls `visit` at each entry of the list that comes next. `visit` must pass the entry.
    pub(crate) fn each_entry(&mut self, visit: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        ensure!(self.peek()? == b'[', self.unexpected("a list"));
        self.enter()?;
        while !self.leaves(b']')? {
            let mark = self.mark();
            visit(self)?;
            self.separator(b']')?;
            self.forget(mark);
        }
        Ok(())
    }

    /// Passes a number, `true`, `false`, `null` or the like.
    fn word(&mut self) -> Result<()> {
        let mark = self.mark();
        while self.fill()? {
            let rest = &self.buffer[self.at..];
            let len = rest.iter().take_while(|&&byte| in_word(byte)).count();
            self.take(len);
            if self.at < self.buffer.len() {
                break;
            }
        }
        ensure!(self.mark() > mark, self.unexpected("a value"));
        Ok(())
    }

    fn string(&mut self) -> Result<()> {
        self.take(1);
        loop {
            ensure!(self.fill()?, self.cut_off());
            let rest = &self.buffer[self.at..];
            let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', rest) else {
                self.take(rest.len());
                continue;
            };
            let byte = rest[found];
            ensure!(byte != b'\n', self.fault("this is not valid JSON: a string is not closed"));
            self.take(found + 1);
            if byte == b'"' {
                return Ok(());
            }
            ensure!(self.fill()?, self.cut_off());
            self.take(1);
        }
    }
}
