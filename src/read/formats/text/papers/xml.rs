//! The XML that EndNote and PubMed export.
//!
//! A [`Schema`] names the element of a paper, and the elements in it whose text is wanted. The text of an element
//! includes that of the elements inside it, such as EndNote's `<style>` and PubMed's `<i>`.

use std::io::BufReader;

use eyre::{Result, ensure, eyre};
use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::paper::Paper;
use crate::formats::text::transcode::Emitter;
use crate::formats::unpack::Bytes;
use crate::limits;

/// Stands for a tag in a schema, where an element goes on with the name of the author before it.
const GIVEN_NAME: &str = "+";

pub(in crate::formats::text) struct Schema {
    pub name: &'static str,
    /// A text is in this schema when its start has each of these.
    signs: &'static [&'static str],
    /// The elements that are a paper.
    papers: &'static [&'static str],
    /// How the path of each wanted element ends, with the tag of RIS that the element stands for.
    in_ris: &'static [(&'static str, &'static str)],
}

#[rustfmt::skip]
static SCHEMAS: [Schema; 2] = [
    Schema {
        name: "EndNote XML",
        signs: &["<xml", "<records"],
        papers: &["record"],
        in_ris: &[
            ("/record/ref-type", "TY"), ("/record/rec-number", "ID"), ("/titles/title", "TI"), ("/authors/author", "AU"),
            ("/secondary-authors/author", "A2"), ("/dates/year", "PY"), ("/titles/secondary-title", "T2"),
            ("/periodical/full-title", "JF"), ("/record/abstract", "AB"), ("/keywords/keyword", "KW"),
            ("/record/electronic-resource-num", "DO"), ("/related-urls/url", "UR"), ("/web-urls/url", "UR"),
            ("/record/notes", "N1"), ("/record/research-notes", "RN"), ("/record/accession-num", "AN"),
            ("/record/volume", "VL"), ("/record/number", "IS"), ("/record/pages", "SP"), ("/record/isbn", "SN"),
            ("/record/language", "LA"), ("/record/publisher", "PB"), ("/record/auth-address", "AD"),
            ("/record/label", "LB"), ("/record/work-type", "M3"), ("/record/custom1", "C1"), ("/record/custom2", "C2"),
            ("/record/custom3", "C3"), ("/record/custom4", "C4"), ("/record/custom5", "C5"),
        ],
    },
    Schema {
        name: "PubMed XML",
        signs: &["<PubmedArticleSet"],
        papers: &["PubmedArticle", "PubmedBookArticle"],
        in_ris: &[
            ("/PublicationType", "TY"), ("/MedlineCitation/PMID", "ID"), ("/BookDocument/PMID", "ID"),
            ("/ArticleTitle", "TI"), ("/BookTitle", "T1"), ("/Author/LastName", "AU"), ("/Author/CollectiveName", "AU"),
            ("/Author/ForeName", GIVEN_NAME), ("/PubDate/Year", "PY"), ("/PubDate/MedlineDate", "PY"),
            ("/Journal/Title", "T2"), ("/Abstract/AbstractText", "AB"), ("/Keyword", "KW"), ("/DescriptorName", "KW"),
            ("/PubmedData/ArticleIdList/ArticleId", "DO"), ("/JournalIssue/Volume", "VL"), ("/JournalIssue/Issue", "IS"),
            ("/MedlinePgn", "SP"), ("/Journal/ISSN", "SN"), ("/Article/Language", "LA"),
        ],
    },
];

/// The schema in which a text starts.
pub(super) fn recognise(head: &str) -> Option<&'static Schema> {
    let start = &head[..head.floor_char_boundary(2000)];
    SCHEMAS.iter().find(|schema| schema.signs.iter().all(|sign| start.contains(sign)))
}

impl Schema {
    pub(super) fn read(&self, name: &str, reader: Bytes, emitter: &mut Emitter) -> Result<()> {
        let mut reader = Reader::from_reader(BufReader::new(reader));
        let mut walk = Walk { schema: self, path: String::new(), paper: Paper::default(), wanted: None };
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            let number = emitter.emitted() + 1;
            let event = reader.read_event_into(&mut buffer);
            match event
                .map_err(|error| eyre!("{name} record {number}: the XML is damaged ({error}); export it again"))?
            {
                Event::Start(element) => walk.enter(&element),
                Event::End(_) => walk.leave(emitter)?,
                Event::Text(text) => walk.add_text(&text),
                Event::CData(text) => walk.add_text(&text),
                Event::GeneralRef(reference) => walk.add_text(&resolved(&reference)),
                Event::Eof => break,
                _ => {}
            }
            ensure!(
                walk.paper.bytes + walk.path.len() <= limits::RECORD_BYTES,
                "{name} record {number}: a paper is over the limit of {} MiB",
                limits::RECORD_BYTES >> 20
            );
        }
        ensure!(walk.path.is_empty(), "{name}: the XML stops short, so the file is cut off; export it again");
        Ok(())
    }
}

/// The text that a reference such as `&amp;` stands for. An entity that the document itself defines is never expanded.
fn resolved(reference: &BytesRef) -> String {
    let name: &str = reference;
    match reference.resolve_char_ref() {
        Ok(Some(letter)) => letter.to_string(),
        _ => resolve_xml_entity(name).map_or_else(|| format!("&{name};"), String::from),
    }
}

struct Walk<'s> {
    schema: &'s Schema,
    /// The open elements, such as `/xml/records/record`.
    path: String,
    paper: Paper,
    wanted: Option<Wanted>,
}

/// The open element whose text is being gathered.
struct Wanted {
    tag: &'static str,
    /// The length of the element's path.
    path_length: usize,
    text: String,
}

impl Walk<'_> {
    fn enter(&mut self, element: &BytesStart) {
        self.path.extend(["/", element.local_name().as_ref()]);
        if self.wanted.is_some() {
            return;
        }
        let Some((_, tag)) = self.schema.in_ris.iter().find(|(ending, _)| self.path.ends_with(ending)) else { return };
        // PubMed lists an article's ids, each with its kind.
        if attribute(element, "IdType").is_some_and(|kind| kind != "doi") {
            return;
        }
        // EndNote names a paper's type in an attribute, and PubMed so names each part of an abstract.
        let heading = attribute(element, "name").or_else(|| attribute(element, "Label"));
        let text = heading.map_or_else(String::new, |heading| heading + ": ");
        self.wanted = Some(Wanted { tag, path_length: self.path.len(), text });
    }

    fn add_text(&mut self, text: &str) {
        if let Some(wanted) = &mut self.wanted {
            wanted.text += text;
            self.paper.bytes += text.len();
        }
    }

    fn leave(&mut self, emitter: &mut Emitter) -> Result<()> {
        let path_length = self.path.len();
        let name = self.path.split_off(self.path.rfind('/').unwrap_or(0));
        let name = name.trim_start_matches('/');
        if let Some(Wanted { tag, text, .. }) = self.wanted.take_if(|wanted| wanted.path_length == path_length) {
            match self.paper.tags.last_mut() {
                Some((_, author)) if tag == GIVEN_NAME => author.extend([", ", text.trim()]),
                _ => self.paper.add_translated(Some(tag), name, &text.replace("\r\n", "\n").replace('\r', "\n")),
            }
        }
        if self.schema.papers.contains(&name) {
            std::mem::take(&mut self.paper).emit_translated(emitter)?;
        }
        Ok(())
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.value.into_owned())
}
