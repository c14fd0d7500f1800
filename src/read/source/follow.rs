//! Reads a file as it grows, through rotation and truncation. Only whole lines are handed on.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use eyre::{Result, WrapErr, ensure};

use crate::formats::{self, BYTE_ORDER_MARK, Block, Feed, ReadContext};
use crate::limits;
use crate::system::os::{self, FileId};

/// How long to wait before looking again at a file that has nothing new.
const PAUSE: Duration = Duration::from_millis(20);
const READ_BYTES: usize = 256 << 10;
/// This much of what was read is compared again, to notice a file that was emptied and has grown back.
const TAIL_BYTES: usize = 1024;

/// Opens a file to follow. The feed never ends, and waits for each next line.
pub(crate) fn open(path: &Path, context: &Arc<ReadContext>) -> Result<Box<dyn Feed>> {
    let name: Arc<str> = path.display().to_string().into();
    ensure!(!path.is_dir(), "{name} is a folder, and --follow takes one file of CSV or JSON Lines");
    let file = File::open(path).wrap_err_with(|| format!("cannot open {name}"))?;
    if !path.is_file() {
        return formats::open(name, Box::new(file), None, context);
    }
    let mut start = [0; 4];
    let length = os::read_at(&file, &mut start, 0).wrap_err_with(|| format!("cannot read {name}"))?;
    let is_binary = matches!(
        start[..length],
        [0x1F, 0x8B, ..]
            | [0x28, 0xB5, 0x2F, 0xFD]
            | [b'P', b'A', b'R', b'1']
            | [b'P', b'K', 3, 4]
            | [0xFE | 0xFF, 0xFE | 0xFF, ..]
    );
    ensure!(!is_binary, "{name} is not plain text, and --follow takes CSV or JSON Lines; run it without --follow");
    Ok(Box::new(ReadAhead::of(formats::open(name, Box::new(Follower::new(path, file)), None, context)?)))
}

/// Takes blocks as fast as they come, so that a consumer that stalls cannot make the reader miss a rotation.
/// The blocks' text waits in the spool.
struct ReadAhead {
    format: String,
    has_header: bool,
    blocks: mpsc::Receiver<Result<Arc<dyn Block>>>,
}

impl ReadAhead {
    fn of(mut feed: Box<dyn Feed>) -> ReadAhead {
        let format = feed.format();
        let has_header = feed.has_header();
        let (sender, blocks) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(block) = feed.next_block().transpose() {
                let failed = block.is_err();
                if sender.send(block).is_err() || failed {
                    break;
                }
            }
        });
        ReadAhead { format, has_header, blocks }
    }
}

impl Feed for ReadAhead {
    fn format(&self) -> String {
        self.format.clone()
    }

    fn has_header(&self) -> bool {
        self.has_header
    }

    fn next_block(&mut self) -> Result<Option<Arc<dyn Block>>> {
        self.blocks.recv().ok().transpose()
    }
}

/// A reader of whole lines that waits at the end of its file, and moves on to the file that replaces it.
struct Follower {
    path: PathBuf,
    file: File,
    /// The files that have had the name `path` since `file` had it, oldest first. Each is held open, so that none is
    /// lost.
    successors: VecDeque<File>,
    offset: u64,
    /// The last bytes before `offset`.
    tail: Vec<u8>,
    /// Bytes that have been read and not handed on.
    pending: Vec<u8>,
    /// How many of the first `pending` bytes are whole lines.
    ready: usize,
    /// The first line of the first file.
    first_line: Option<String>,
    /// No line of the current file is whole yet.
    is_new: bool,
}

impl Read for Follower {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready == 0 {
            if !self.advance()? {
                std::thread::sleep(PAUSE);
            }
        }
        let count = self.ready.min(buffer.len());
        buffer[..count].copy_from_slice(&self.pending[..count]);
        self.pending.drain(..count);
        self.ready -= count;
        Ok(count)
    }
}

impl Follower {
    fn new(path: &Path, file: File) -> Follower {
        Follower {
            path: path.to_owned(),
            file,
            successors: VecDeque::new(),
            offset: 0,
            tail: Vec::new(),
            pending: Vec::new(),
            ready: 0,
            first_line: None,
            is_new: true,
        }
    }

    /// Reads what is new, or starts over in a file that was emptied or replaced. False when there is nothing new.
    fn advance(&mut self) -> io::Result<bool> {
        // A successor is looked for first, so that the old file is read to its end after its writer has moved on.
        let has_moved_on = self.look_for_successor()?;
        let mut bytes = vec![0; self.tail.len() + READ_BYTES];
        let count = os::read_at(&self.file, &mut bytes, self.offset - self.tail.len() as u64)?;
        match (bytes[..count].strip_prefix(self.tail.as_slice()), has_moved_on) {
            (None, _) => self.start_over(),
            (Some([]), false) => return Ok(false),
            (Some([]), true) => {
                if let Some(successor) = self.successors.pop_front() {
                    self.file = successor;
                }
                self.start_over();
            }
            (Some(new), _) => {
                self.offset += new.len() as u64;
                self.tail = bytes[count.saturating_sub(TAIL_BYTES)..count].to_vec();
                self.take(new)?;
            }
        }
        Ok(true)
    }

    /// Whether something has been written to a later file of the same name.
    fn look_for_successor(&mut self) -> io::Result<bool> {
        match File::open(&self.path) {
            Ok(named) if FileId::of(&named)? != FileId::of(self.successors.back().unwrap_or(&self.file))? => {
                self.successors.push_back(named);
            }
            // A new file may be given its owner a moment after it is made.
            Err(error)
                if self.path.metadata().is_ok_and(|named| named.len() > 0) && File::open(&self.path).is_err() =>
            {
                return Err(error);
            }
            _ => {}
        }
        Ok(self.successors.iter().any(|file| file.metadata().is_ok_and(|facts| facts.len() > 0)))
    }

    /// Adds `new` bytes to the pending bytes. Fails when a new file's first line names other columns.
    fn take(&mut self, mut new: &[u8]) -> io::Result<()> {
        if self.is_new && self.pending.is_empty() {
            // A writer that keeps its offset after a truncation leaves zeros before its next line.
            new = &new[new.iter().take_while(|&&byte| byte == 0).count()..];
        }
        self.pending.extend_from_slice(new);
        self.ready = memchr::memrchr(b'\n', &self.pending).map_or(0, |at| at + 1);
        if self.pending.len() - self.ready > limits::RECORD_BYTES {
            return Err(io::Error::other(format!("a line is over the limit of {} MiB", limits::RECORD_BYTES >> 20)));
        }
        let text = self.pending[..self.ready].strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.pending[..self.ready]);
        let line = text.trim_ascii().split(|&byte| byte == b'\n').next().filter(|line| self.is_new && !line.is_empty());
        let Some(line) = line.map(|line| String::from_utf8_lossy(line).trim().to_owned()) else { return Ok(()) };
        self.is_new = false;
        let header = self.first_line.get_or_insert_with(|| line.clone());
        if is_other_header(&line, header) {
            self.ready = 0;
            return Err(io::Error::other(format!("its columns changed from '{header}' to '{line}'; start again")));
        }
        Ok(())
    }

    /// Goes back to the start of a file. A line in which the old text ended is made unparsable, since half a number
    /// would otherwise read as a whole number.
    fn start_over(&mut self) {
        if !self.pending.is_empty() {
            self.spoil_last_line();
        }
        self.offset = 0;
        self.ready = self.pending.len();
        self.is_new = true;
        self.tail.clear();
    }

    /// Ends the pending half line. JSON that stops short is broken already, and a row is given too many cells.
    fn spoil_last_line(&mut self) {
        if let Err(error) = str::from_utf8(&self.pending)
            && error.error_len().is_none()
        {
            // The text stops inside a character.
            self.pending.truncate(error.valid_up_to());
        }
        if let Some(header) = &self.first_line
            && let Some(separator) = separator(header)
        {
            let open_quotes = memchr::memchr_iter(b'"', &self.pending).count() % 2;
            let cells = separator.to_string().repeat(header.split(separator).count());
            self.pending.extend(format!("{}{cells}(cut short)", "\"".repeat(open_quotes)).bytes());
        }
        self.pending.push(b'\n');
    }
}

fn column_names(line: &str) -> Vec<String> {
    formats::rough_cells(line).iter().map(|name| name.to_lowercase()).collect()
}

/// The likeliest separator in a header. `None` for JSON.
fn separator(header: &str) -> Option<char> {
    let likeliest = ['|', '\t', ';', ','].into_iter().max_by_key(|&separator| header.matches(separator).count());
    likeliest.filter(|_| !header.starts_with(['{', '[']))
}

/// Whether `line` is a header that differs from `header`, so that the rows under `line` would be read by the wrong
/// columns. A row of data has none of the columns' names.
fn is_other_header(line: &str, header: &str) -> bool {
    let new = column_names(line);
    let old = column_names(header);
    let kept = new.iter().filter(|name| !name.is_empty() && old.contains(name)).count();
    separator(header).is_some() && kept >= 2 && (new != old || separator(line) != separator(header))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    struct Log {
        _folder: tempfile::TempDir,
        path: PathBuf,
        follower: Follower,
    }

    impl Log {
        fn new(text: &str) -> Log {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("log");
            std::fs::write(&path, text).unwrap();
            Log { follower: Follower::new(&path, File::open(&path).unwrap()), path, _folder: folder }
        }

        fn append(&self, path: &Path, text: &str) {
            File::options().append(true).create(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
        }

        /// All that can be read without waiting.
        fn available(&mut self) -> io::Result<String> {
            let mut text = Vec::new();
            while self.follower.advance()? {
                let mut lines = vec![0; self.follower.ready];
                self.follower.read_exact(&mut lines)?;
                text.extend(lines);
            }
            Ok(String::from_utf8(text).unwrap())
        }
    }

    #[test]
    fn half_a_line_waits_for_its_end() {
        let mut log = Log::new("{}\n{\"a\":");
        assert_eq!(log.available().unwrap(), "{}\n");
        log.append(&log.path, "1}\n");
        assert_eq!(log.available().unwrap(), "{\"a\":1}\n");
    }

    #[test]
    fn a_rotated_file_is_read_until_its_writer_moves_on() {
        let mut log = Log::new("{1}\n");
        let old = log.path.with_extension("1");
        std::fs::rename(&log.path, &old).unwrap();
        assert_eq!(log.available().unwrap(), "{1}\n");
        log.append(&log.path, "");
        assert_eq!(log.available().unwrap(), "");
        log.append(&old, "{2}\n");
        log.append(&log.path, "{3}\n");
        assert_eq!(log.available().unwrap(), "{2}\n{3}\n");
    }

    #[test]
    fn a_file_that_comes_and_goes_while_an_older_one_is_read_is_read_too() {
        let mut log = Log::new(&"{}\n".repeat(READ_BYTES));
        for text in ["{1}\n", "{2}\n"] {
            std::fs::remove_file(&log.path).unwrap();
            log.append(&log.path, text);
            log.follower.advance().unwrap();
        }
        assert!(log.available().unwrap().ends_with("{}\n{1}\n{2}\n"));
    }

    #[test]
    fn a_file_that_was_emptied_and_grew_past_its_old_end_is_read_from_its_start() {
        let mut log = Log::new("{1}\n");
        log.available().unwrap();
        std::fs::write(&log.path, "\0\0{2}\n{3}\n").unwrap();
        assert_eq!(log.available().unwrap(), "{2}\n{3}\n");
    }

    #[test]
    fn a_row_that_is_cut_short_cannot_pass_for_a_whole_one() {
        let mut log = Log::new("id,score\na,1");
        log.available().unwrap();
        std::fs::write(&log.path, "id,score\nb,7\n").unwrap();
        assert_eq!(log.available().unwrap(), "a,1,,(cut short)\nid,score\nb,7\n");
    }

    #[test]
    fn other_columns_after_a_rotation_are_refused() {
        let mut log = Log::new("id,score,risk\na,1,2\n");
        log.available().unwrap();
        std::fs::write(&log.path, "id,risk,score\nb,7,9\n").unwrap();
        assert!(log.available().unwrap_err().to_string().contains("columns changed"));
    }
}
