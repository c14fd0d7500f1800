//! The detail view of a message: its headers, its text with the evidence marked, and its thread.

use std::ops::Range;

use cutline_core::queue::{Queue, Record, Role};

use super::assessment::Assessment;
use super::evidence::Field;
use super::fields::Message;
use super::mailbox::Mailbox;
use super::own_text::{self, PartKind};
use crate::{Body, Section};

/// How many messages of a thread are listed on each side of the one in view.
const NEIGHBOURS: usize = 15;
const PREVIEW_WORDS: usize = 14;

pub(crate) fn sections(mailbox: &Mailbox, queue: &Queue, row: usize, record: &Record) -> Vec<Section> {
    let message = mailbox.fields.in_record(record);
    let (assessment, _) = mailbox.assess(row, &message);
    let attachments = record.get("attachments").and_then(|listed| listed.as_array()).into_iter().flatten();
    let headers = [
        ("from", Some(message.from.to_string())),
        ("to", record.text("to")),
        ("cc", record.text("cc")),
        ("sent", queue.role_text(record, Role::Time)),
        ("priority", Some(message.priority.replace('\n', ", "))),
        ("fault", Some(message.fault.to_string())),
    ];
    let headers =
        headers.into_iter().chain(attachments.map(|attachment| ("attachment", Some(Record::show(attachment)))));
    let headers = headers.filter_map(|(name, value)| Some((name.to_owned(), value.filter(|value| !value.is_empty())?)));
    let sections = [
        ("Subject", Body::Text(message.subject.to_string(), highlights(&assessment, Field::Subject))),
        ("Headers", Body::Facts(headers.collect())),
        ("Message", Body::Text(message.body.to_string(), highlights(&assessment, Field::Body))),
        ("Thread", thread(mailbox, queue, row)),
    ];

    let sections = sections.into_iter().filter(|(_, body)| has_content(body));
    sections.map(|(title, body)| Section { title: title.to_owned(), body }).collect()
}

/// The bytes of one field that are evidence, in order, and with overlapping spans merged.
fn highlights(assessment: &Assessment, field: Field) -> Vec<Range<usize>> {
    let Assessment { marker, deadline, sentiment, needs, .. } = assessment;
    // Only the words on the side that won: a neutral message has none.
    let tone =
        sentiment.words.iter().filter(|word| sentiment.label.has_feeling() && word.effect * sentiment.polarity > 0.0);
    let spans = marker.spans.iter().chain(&needs.problem.spans).chain(&needs.question.spans);
    let spans = spans.chain(deadline.iter().map(|deadline| &deadline.span)).chain(tone.map(|word| &word.span));
    let mut ranges: Vec<Range<usize>> =
        spans.filter(|span| span.field == field).map(|span| span.range.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// A line for each nearby message of the thread, or nothing for a message that stands alone.
fn thread(mailbox: &Mailbox, queue: &Queue, row: usize) -> Body {
    let rows = mailbox.threads.around(row);
    if rows.len() == 1 {
        return Body::Facts(Vec::new());
    }
    let place = rows.iter().position(|&other| other == row).unwrap_or(0);
    let shown = place.saturating_sub(NEIGHBOURS)..rows.len().min(place + NEIGHBOURS + 1);
    let records = match queue.records(&rows[shown.clone()]) {
        Ok(records) => records,
        Err(error) => return Body::Text(format!("It cannot be read: {error}"), Vec::new()),
    };
    let lines = shown.zip(records).map(|(index, record)| {
        let message = mailbox.fields.in_record(&record);
        let time = mailbox.arrival(rows[index]).map(|time| mailbox.zone().to_datetime(time.timestamp()));
        let time = time.map(|time| time.strftime("%a %-d %b %H:%M").to_string()).unwrap_or_default();
        let pointer = if index == place { "▸" } else { " " };
        (
            format!("{pointer} {}/{} {time}", index + 1, rows.len()),
            format!("{}: {}", message.sender(), preview(&message)),
        )
    });
    Body::Facts(lines.collect())
}

/// The first words that the sender wrote.
fn preview(message: &Message) -> String {
    let body = &message.body;
    let own = own_text::parts(body, message.sender()).into_iter().filter(|part| part.kind == PartKind::Own);
    let mut words = own.flat_map(|part| body[part.range].split_whitespace());
    let opening = words.by_ref().take(PREVIEW_WORDS).collect::<Vec<_>>().join(" ");
    if words.next().is_some() { opening + "…" } else { opening }
}

fn has_content(body: &Body) -> bool {
    match body {
        Body::Facts(facts) => !facts.is_empty(),
        Body::Text(text, _) => !text.is_empty(),
    }
}
