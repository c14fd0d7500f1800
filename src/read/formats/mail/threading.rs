//! Gives the messages of one conversation one `thread`, also where a reply names only its parent.

use foldhash::HashMap;

use super::record::Record;

/// The thread of every message that has been seen or named so far.
#[derive(Default)]
pub(crate) struct Threading(HashMap<String, String>);

impl Threading {
    /// Gives a message its conversation's thread. A mailbox may run newest first, so a message also joins earlier
    /// replies that named the message.
    pub(crate) fn place(&mut self, mut record: Record) -> Record {
        let named = [record.in_reply_to.clone(), Some(record.thread.clone()), record.message_id.clone()];
        if let Some(thread) = named.iter().flatten().find_map(|id| self.0.get(id)) {
            record.thread.clone_from(thread);
        }
        for id in named.into_iter().flatten() {
            self.0.entry(id).or_insert_with(|| record.thread.clone());
        }
        record
    }
}
