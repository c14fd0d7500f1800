//! What every kind of console does, and the items that it hands over.

use std::io::Write;
use std::time::Duration;

use cutline_core::queue::pulled::{self, DismissalReason, State};
use eyre::{Report, Result, bail};
use jiff::Timestamp;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::kinds::taken::Taken;
use crate::net;

/// The comment on a reopening, in the consoles that take one.
pub(crate) const REOPENING_COMMENT: &str = "Reopened in cutline.";

/// A vendor's API, reduced to what a pull and a push need.
pub(crate) trait Console: Send {
    /// A name that tells this console from every other console of its kind. The name holds no secret.
    fn place(&self) -> String;

    /// Whether its items are messages for an mbox, and not lines of JSON.
    fn is_mail(&self) -> bool {
        false
    }

    /// Hands `take` every item, open or closed, a page at a time. A list that may be incomplete is an error. So
    /// is an empty list, unless some answer has shown that the account may read the items: a push relies on that when
    /// an item is not found.
    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()>;

    /// [`Console::list`], which may leave out the items that are closed.
    fn list_open(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        self.list(since, take)
    }

    /// The item as it is now. `None` when the item is gone.
    fn read(&mut self, key: &str) -> Result<Option<Item>>;

    /// Writes once, to the item as it was just read. After a transient error the caller reads the item again.
    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()>;

    /// Undoes [`Console::close`], whoever closed, or what a closure that stopped halfway has left. The reason of a
    /// dismissal goes too, so that it is no label any more.
    fn reopen(&mut self, item: &Item) -> Result<()>;
}

/// Who closes an item, and why.
pub(crate) struct Closing {
    /// One line that says so. Its first words tell a policy's closure from a person's dismissal.
    pub comment: String,
    /// `None` for a policy's closure, which gets a neutral reason.
    pub dismissal: Option<Dismissal>,
}

/// A person's own decision to close an item.
pub(crate) struct Dismissal {
    pub reason: DismissalReason,
    pub who: String,
}

impl Closing {
    pub(crate) fn reason(&self) -> Option<DismissalReason> {
        self.dismissal.as_ref().map(|dismissal| dismissal.reason)
    }
}

/// Takes a page, and the number of items on all pages when that is known.
pub(crate) type TakePage<'a> = &'a mut dyn FnMut(Vec<Item>, Option<u64>) -> Result<()>;

/// An alert, an incident or a message, as its console holds it.
pub(crate) struct Item {
    /// The console's own name for the item, by which a push finds it again.
    pub key: String,
    pub state: State,
    /// The item is open, but has a mark from a closure or a reopening that stopped halfway.
    pub(crate) has_leftover: bool,
    /// What a person has done with the item, short of closing it.
    pub(crate) taken: Option<Taken>,
    /// A hash of what a decision may rest on.
    pub version: String,
    /// What makes a write conditional, in the kind's own terms.
    pub guard: String,
    pub body: Body,
}

/// An item's content, in the form that a pull writes.
pub(crate) enum Body {
    Fields(Value),
    /// An mbox's "From " line, and the rest.
    Mail(String, Vec<u8>),
}

impl Item {
    /// `bookkeeping` are JSON pointers to values that change while the item stays what it was.
    pub(crate) fn new(key: String, state: State, fields: Value, bookkeeping: &[&str]) -> Item {
        let mut lasting = fields.clone();
        for (outer, name) in bookkeeping.iter().filter_map(|pointer| pointer.rsplit_once('/')) {
            if let Some(Value::Object(object)) = lasting.pointer_mut(outer) {
                object.remove(name);
            }
        }
        lasting.sort_all_objects();
        let version = version_of(lasting.to_string().as_bytes());
        Item { key, state, has_leftover: false, taken: None, version, guard: String::new(), body: Body::Fields(fields) }
    }

    /// Why this open item must not be closed over a person's head, if there is a reason. Someone who dismisses an item
    /// has seen who is assigned to it, and is usually that person. But nothing may erase a finding.
    pub(crate) fn why_left_alone(&self, is_dismissal: bool) -> Option<&str> {
        match self.taken.as_ref()? {
            Taken::InHand(_) if is_dismissal => None,
            Taken::InHand(why) | Taken::Classified(why) => Some(why),
        }
    }

    pub(crate) fn fields(&self) -> &Value {
        match &self.body {
            Body::Fields(fields) => fields,
            Body::Mail(..) => &Value::Null,
        }
    }

    /// Writes the item as `pull` prints it, with the stamps of `source`.
    pub(crate) fn write(&self, source: &str, out: &mut dyn Write) -> Result<()> {
        let stamps = pulled::STAMPS.into_iter().zip([source, &self.key, self.state.name(), &self.version]);
        match &self.body {
            Body::Fields(Value::Object(fields)) => {
                let mut fields = fields.clone();
                fields.extend(stamps.map(|(name, value)| (name.to_owned(), value.into())));
                writeln!(out, "{}", Value::Object(fields))?;
            }
            Body::Fields(_) => bail!("the record {} is not an object", self.key),
            Body::Mail(postmark, message) => {
                writeln!(out, "{postmark}")?;
                for (name, value) in stamps {
                    writeln!(out, "{}: {value}", pulled::header_of(name))?;
                }
                out.write_all(message)?;
            }
        }
        Ok(())
    }
}

/// A hash of an item's content. The letter in front keeps a spreadsheet from taking the hash for a number.
pub(crate) fn version_of(content: &[u8]) -> String {
    format!("v{:016x}", xxh3_64(content))
}

/// The write did not happen, because the item was no longer as it had been read.
pub(crate) fn conflict() -> Report {
    net::transient("the item changed between reading and writing".to_owned(), Some(Duration::ZERO))
}

/// Turns the console's word for a lost race into a [`conflict`].
pub(crate) fn conditional<T>(written: Result<T>) -> Result<T> {
    written.map_err(|error| if matches!(net::status_of(&error), Some(409 | 412)) { conflict() } else { error })
}

/// Turns the console's "not found" into `None`.
pub(crate) fn unless_gone<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if matches!(net::status_of(&error), Some(404 | 410)) => Ok(None),
        read => read.map(Some),
    }
}
