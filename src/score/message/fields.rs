//! Finds the parts of a message among a row's fields.

use std::borrow::Cow;

use cutline_core::html;
use cutline_core::mapping::{Mapping, Words};
use cutline_core::queue::{Queue, Record, Role, Table, Time, lacks_field, same_name};
use eyre::{Result, ensure};
use jiff::Timestamp;
use jiff::fmt::{rfc2822, temporal};
use jiff::tz::Offset;
use xxhash_rust::xxh3::xxh3_64;

use super::deadline::Sent;
use super::evidence::{Field, Span};
use super::relationship::address;
use super::ticket_priority;
use super::version::Version;
use crate::values::unescaped;
use crate::{Context, Scorecard};

const PARTS: [&str; 11] = [
    "subject",
    "body",
    "from",
    "priority",
    "thread",
    "message_id",
    "in_reply_to",
    "mail_fault",
    "bulk",
    "discussion",
    "time",
];

/// The parts whose field `--map` can name.
pub const NAMED_PARTS: [&str; 4] = ["subject", "body", "from", "thread"];

/// The card with one part of a message read from `field` alone.
pub fn reading_from(card: &Scorecard, part: &str, field: &str) -> Result<Scorecard> {
    ensure!(card.derives("message"), "--map {part}= is for the message model, and the model is {}", card.name);
    card.edited(|file| {
        file["fields"][part] = toml_edit::value(field);
        // Without a subject, the text is what names a message in a list.
        if let Some(titles) = file.get_mut("roles").and_then(|roles| roles.get_mut("title")?.as_array_mut()) {
            match part {
                "subject" => titles.insert(0, field),
                "body" => titles.push(field),
                _ => {}
            }
        }
    })
}

/// The parts of one message. A part that the row lacks is empty.
pub(crate) struct Message<'a> {
    pub subject: Cow<'a, str>,
    pub body: Cow<'a, str>,
    pub from: Cow<'a, str>,
    pub priority: Cow<'a, str>,
    pub thread: Cow<'a, str>,
    pub(crate) message_id: Cow<'a, str>,
    pub(crate) in_reply_to: Cow<'a, str>,
    /// What the mail reader could not read.
    pub fault: Cow<'a, str>,
    /// A flag: the headers say that a list or a program sent the message.
    pub bulk: Cow<'a, str>,
    /// A flag: the list that sent the message is one on which people write to each other.
    pub(crate) discussion: Cow<'a, str>,
    /// The time as it was written, which shows the sender's zone.
    time: Cow<'a, str>,
}

/// For each of [`PARTS`], the fields in which it may stand.
pub(crate) struct Fields {
    parts: [Vec<String>; PARTS.len()],
    /// What the mapping says of priorities.
    words: Words,
    version: Version,
}

/// The message's own time, and the moment at which it is being judged.
#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub sent: Sent,
    pub present: Timestamp,
}

impl Fields {
    pub(crate) fn new(card: &Scorecard, queue: &Queue, mapping: &Mapping, version: Version) -> Result<Fields> {
        let known = queue.source.fields();
        let mut fields = PARTS.map(|part| card.fields_of(part));
        for field in fields.iter_mut().flatten() {
            if let Some(located) = mapping.locate(field, &known).cloned() {
                *field = located;
            }
        }
        let [subject, body, _, priority, .., time] = &mut fields;
        // An API may give a priority as an object with a name.
        let named: Vec<String> =
            priority.iter().filter_map(|field| mapping.locate(&format!("{field}.name"), &known).cloned()).collect();
        priority.splice(..0, named);
        let title = queue.roles.get(&Role::Title).filter(|title| !body.iter().any(|field| same_name(field, title)));
        subject.extend(title.cloned());
        *time = queue.roles.get(&Role::Time).cloned().into_iter().collect();
        Ok(Fields { parts: fields, words: Words::new(mapping)?, version })
    }

    /// Every field, in the order that [`Fields::in_table`] expects its columns.
    pub(crate) fn names(&self) -> Vec<String> {
        self.parts.concat()
    }

    /// Fails when the one field that the card names for a part is not there: the rest would batch nearly everything.
    pub(crate) fn require_named(card: &Scorecard, queue: &Queue) -> Result<()> {
        for (part, fields) in card.fields.iter().filter(|(part, _)| NAMED_PARTS.contains(&part.as_str())) {
            if let [field] = fields.names() {
                ensure!(
                    queue.is_empty() || queue.find_field(field).is_some(),
                    "the {part} is to be read from '{field}', and {}",
                    lacks_field(field, &queue.source.fields())
                );
            }
        }
        Ok(())
    }

    pub(crate) fn body(&self) -> &[String] {
        &self.parts[1]
    }

    /// The message at one row of a table that has the columns of [`Fields::names`].
    pub(crate) fn in_table<'a>(&self, table: &Table<'a>, row: usize) -> Message<'a> {
        let mut columns = table.columns.as_slice();
        let parts = self.parts.each_ref().map(|fields| {
            let (choices, later) = columns.split_at(fields.len());
            columns = later;
            choices.iter().map(|cells| cells[row].text()).find(|text| !text.is_empty()).unwrap_or_default()
        });
        Message::new(self, parts)
    }

    pub(crate) fn in_record(&self, record: &Record) -> Message<'static> {
        let parts = self.parts.each_ref().map(|fields| {
            let text = fields.iter().find_map(|field| record.text(field));
            Cow::Owned(text.unwrap_or_default())
        });
        Message::new(self, parts)
    }
}

/// Chat and forum exports write `>` as `&gt;`, which hides a quote, and an apostrophe as `&#39;`, which hides a denial.
fn without_entities(text: Cow<'_, str>, version: Version) -> Cow<'_, str> {
    if version >= Version::Three
        && let Cow::Owned(plain) = unescaped(&text)
    {
        return plain.into();
    }
    text
}

impl<'a> Message<'a> {
    fn new(fields: &Fields, parts: [Cow<'a, str>; PARTS.len()]) -> Message<'a> {
        let [subject, body, from, priority, thread, message_id, in_reply_to, fault, bulk, discussion, time] = parts;
        let (priority, fault) = match ticket_priority::read(&priority, &fields.words) {
            Ok(plain) => (plain.map_or(priority, Cow::Owned), fault),
            Err(why) => (priority, if fault.is_empty() { why.into() } else { fault }),
        };
        let subject = without_entities(subject, fields.version);
        let body =
            if html::is_markup(&body) { html::to_text(&body).into() } else { without_entities(body, fields.version) };
        Message { subject, body, from, priority, thread, message_id, in_reply_to, fault, bulk, discussion, time }
    }

    pub(crate) fn has_text(&self) -> bool {
        !(self.subject.is_empty() && self.body.is_empty())
    }

    /// A hash of the sender's address, if there is one.
    pub(crate) fn sender_key(&self) -> Option<u64> {
        let sender = address(&self.from).to_lowercase();
        (!sender.is_empty()).then(|| xxh3_64(sender.as_bytes()))
    }

    /// The name in "Name <address>", else the address.
    pub(crate) fn sender(&self) -> &str {
        let name = self.from.rsplit_once('<').map(|(name, _)| name.trim().trim_matches('"'));
        name.filter(|name| !name.is_empty()).unwrap_or_else(|| address(&self.from))
    }

    /// The words of a span, on one line.
    pub(crate) fn words(&self, span: &Span) -> String {
        let text = match span.field {
            Field::Subject => &self.subject,
            Field::Body => &self.body,
        };
        text[span.range.clone()].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A message with no time is taken to have just arrived, which errs towards surfacing it.
    pub(crate) fn times(&self, arrival: Option<Time>, context: &Context) -> Times {
        let at: Timestamp = arrival.map_or(context.now, Time::timestamp);
        let offset = self.written_offset().unwrap_or_else(|| context.zone.to_offset(at));
        Times { sent: Sent { at, offset }, present: if context.at_arrival { at } else { context.now } }
    }

    /// A time that ends in Z says nothing of where its writer was.
    fn written_offset(&self) -> Option<Offset> {
        match temporal::Pieces::parse(&*self.time) {
            Ok(pieces) => pieces.to_numeric_offset().filter(|_| !self.time.ends_with(['Z', 'z'])),
            Err(_) => rfc2822::parse(&self.time).ok().map(|time| time.offset()),
        }
    }
}
