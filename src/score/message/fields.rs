//! Finds the parts of a message among a row's fields.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::fmt::{rfc2822, temporal};
use jiff::tz::Offset;

use super::assessment::Times;
use super::deadline::Sent;
use super::evidence::{Field, Span};
use super::relationship::address;
use crate::queue::{Queue, Record, Role, Table, Time, same_name};
use crate::read::html;
use crate::score::{Context, Scorecard};

const PARTS: [&str; 9] =
    ["subject", "body", "from", "priority", "thread", "message_id", "in_reply_to", "mail_fault", "time"];

/// A part that the row lacks is empty.
pub struct Message<'a> {
    pub subject: Cow<'a, str>,
    pub body: Cow<'a, str>,
    pub from: Cow<'a, str>,
    pub priority: Cow<'a, str>,
    pub thread: Cow<'a, str>,
    pub message_id: Cow<'a, str>,
    pub in_reply_to: Cow<'a, str>,
    /// What the mail reader could not read.
    pub fault: Cow<'a, str>,
    /// As it was written, for its zone.
    time: Cow<'a, str>,
}

/// For each of [`PARTS`], the fields in which it may stand.
pub struct Fields([Vec<String>; PARTS.len()]);

impl Fields {
    pub fn new(card: &Scorecard, queue: &Queue) -> Fields {
        let mut fields = PARTS.map(|part| card.fields_of(part));
        let [subject, body, .., time] = &mut fields;
        let title = queue.roles.get(&Role::Title).filter(|title| !body.iter().any(|field| same_name(field, title)));
        subject.extend(title.cloned());
        *time = queue.roles.get(&Role::Time).cloned().into_iter().collect();
        Fields(fields)
    }

    /// Every field, in the order that [`Fields::in_table`] expects its columns.
    pub fn names(&self) -> Vec<String> {
        self.0.concat()
    }

    pub fn body(&self) -> &[String] {
        &self.0[1]
    }

    pub fn in_table<'a>(&self, table: &Table<'a>, row: usize) -> Message<'a> {
        let mut columns = table.columns.as_slice();
        Message::new(self.0.each_ref().map(|fields| {
            let choices;
            (choices, columns) = columns.split_at(fields.len());
            choices.iter().map(|cells| cells[row].text()).find(|text| !text.is_empty()).unwrap_or_default()
        }))
    }

    pub fn in_record(&self, record: &Record) -> Message<'static> {
        Message::new(
            self.0
                .each_ref()
                .map(|fields| fields.iter().find_map(|field| record.text(field)).unwrap_or_default().into()),
        )
    }
}

impl<'a> Message<'a> {
    fn new(parts: [Cow<'a, str>; PARTS.len()]) -> Message<'a> {
        let [subject, body, from, priority, thread, message_id, in_reply_to, fault, time] = parts;
        let body = if html::is_markup(&body) { html::to_text(&body).into() } else { body };
        Message { subject, body, from, priority, thread, message_id, in_reply_to, fault, time }
    }

    pub fn has_text(&self) -> bool {
        !(self.subject.is_empty() && self.body.is_empty())
    }

    /// The name in "Name <address>", else the address.
    pub fn sender(&self) -> &str {
        let name = self.from.rsplit_once('<').map(|(name, _)| name.trim().trim_matches('"'));
        name.filter(|name| !name.is_empty()).unwrap_or_else(|| address(&self.from))
    }

    /// The words of a span, on one line.
    pub fn words(&self, span: &Span) -> String {
        let text = match span.field {
            Field::Subject => &self.subject,
            Field::Body => &self.body,
        };
        text[span.range.clone()].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A message with no time is taken to have just arrived, which errs towards surfacing it.
    pub fn times(&self, arrival: Option<Time>, context: &Context) -> Times {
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
