//! A JSON document whose last key lists items. It is written as it is made, since the list may have a million entries.

use cutline_core::queue::{Queue, Record};
use eyre::Result;
use serde_json::Value;

/// Takes the next part of a document.
pub(super) type Print<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

/// The list under a document's last key.
pub(super) struct LongList<'a> {
    pub key: &'a str,
    pub queue: &'a Queue,
    pub rows: Vec<usize>,
    pub entry: &'a (dyn Fn(usize, &Record) -> Value + Sync),
}

impl LongList<'_> {
    /// Prints the object `head` and then the list, indented as any other document is.
    pub(super) fn print_after(self, head: &Value, print: Print) -> Result<()> {
        let head = format!("{head:#}");
        print(&format!("{},\n  \"{}\": [", head.strip_suffix("\n}").unwrap_or(&head), self.key))?;
        let first = self.rows.first().copied();
        self.queue.gather_records(
            self.rows,
            |text: &mut String, row, record| {
                text.push_str(if Some(row) == first { "" } else { "," });
                for line in format!("{:#}", (self.entry)(row, record)).lines() {
                    text.extend(["\n    ", line]);
                }
            },
            |text| print(&text),
        )?;
        print(if first.is_some() { "\n  ]\n}\n" } else { "]\n}\n" })
    }
}
