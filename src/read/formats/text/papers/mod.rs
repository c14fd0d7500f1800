//! The formats in which databases and reference managers export papers.
//!
//! Every format is read into a [`Paper`] with the tags of RIS, so a paper has the same fields whatever it came in, and
//! can be written as RIS again. `ris` and `tagged` read the formats that have a tag on each line, and `bibtex` and `xml`
//! read the others. Each reader goes paper by paper, so that a damaged paper is one flagged item.

mod bibtex;
mod latex;
mod lines;
pub mod paper;
mod ris;
mod tagged;
mod xml;

use std::sync::Arc;

use cutline_core::queue::Place;

use super::transcode;
use crate::formats::block::Feed;
use crate::formats::context::ReadContext;
use crate::formats::unpack::Bytes;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Ris,
    Tagged(&'static tagged::Dialect),
    Bibtex,
    Xml(&'static xml::Schema),
}

impl Format {
    /// The format that a text starts in, if that is a format of papers.
    pub(super) fn of(head: &str) -> Option<Format> {
        if head.starts_with('<')
            && let Some(schema) = xml::recognise(head)
        {
            return Some(Format::Xml(schema));
        }
        if head.starts_with(['{', '[']) {
            return None;
        }
        let lines = lines::first_lines(head);
        if ris::recognise(&lines) {
            return Some(Format::Ris);
        }
        let tagged = tagged::recognise(&lines).map(Format::Tagged);
        tagged.or_else(|| bibtex::recognise(&lines).then_some(Format::Bibtex))
    }

    fn name(self) -> &'static str {
        match self {
            Format::Ris => "RIS",
            Format::Tagged(dialect) => dialect.name,
            Format::Bibtex => "BibTeX",
            Format::Xml(schema) => schema.name,
        }
    }

    pub(super) fn open(self, name: Arc<str>, reader: Bytes, context: &Arc<ReadContext>) -> Box<dyn Feed> {
        // XML is often one long line.
        let place = if matches!(self, Format::Xml(_)) { Place::Record } else { Place::Line };
        transcode::feed_placed(name.clone(), self.name(), place, context, move |emitter| match self {
            Format::Ris => ris::read(&name, reader, emitter),
            Format::Tagged(dialect) => dialect.read(&name, reader, emitter),
            Format::Bibtex => bibtex::read(&name, reader, emitter),
            Format::Xml(schema) => schema.read(&name, reader, emitter),
        })
    }
}
