//! Rows that are one item under different ids: copies of one body, and a paper that several databases returned.
//!
//! A title alone never makes two alerts or messages the same, since every alert of a rule has that rule's title.

use std::sync::Arc;

use eyre::Result;
use foldhash::HashSet;
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::equal_hashes::places_of_equal;
use super::identity::NO_ID;
use super::{BurstKind, Bursts, Cell, Column, Queue, Role, Truth, same_name};

/// The names of a body, best first.
const BODIES: [&str; 7] = ["body", "body_text", "message_body", "text", "full_text", "content", "description_text"];
/// These fields hold what a person wrote in a ticket, but a rule's stock text in an alert.
const BODIES_OR_STOCK_TEXTS: [&str; 4] = ["description", "fields.description", "message", "details"];
/// Stock texts are fewer than this, or each is held by more rows than [`MOST_COPIES_OF_BODIES`] on average.
const LEAST_BODIES: usize = 50;
const MOST_COPIES_OF_BODIES: usize = 20;
/// In a larger queue, a few runs of rows show whether a field is long enough to be worth reading whole.
const MOST_ROWS_READ_UNTRIED: usize = 100_000;
const RUNS_TRIED: usize = 4;
const ROWS_IN_A_RUN: usize = 64;

/// What can show that two rows are one item. The numbers seed the hashes, which models and policies hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sign {
    Body = 1,
    Doi = 2,
    PaperTitle = 3,
}

impl Sign {
    /// The shortest text that shows a copy, in bytes of letters and digits. Different items share shorter texts, such
    /// as "Thanks" or "Editorial".
    fn least_length(self) -> usize {
        match self {
            Sign::Doi => 7,
            Sign::PaperTitle => 20,
            Sign::Body => 32,
        }
    }

    /// A hash of a cell, whatever its case and punctuation. [`NO_ID`] when the cell shows nothing. `spelling` is room
    /// to work in.
    fn fingerprint(self, cell: Cell, spelling: &mut Vec<u8>) -> u64 {
        let text = cell.text();
        if text.len() < self.least_length() {
            return NO_ID;
        }
        spelling.clear();
        if self == Sign::Doi {
            // A DOI is written bare, after `doi:` or as an address.
            let doi = text.find("10.").map(|start| &text[start..]).filter(|doi| doi.contains('/'));
            spelling.extend(doi.unwrap_or_default().to_lowercase().replace("%2f", "/").bytes());
        } else {
            push_letters(&text, spelling);
        }
        if spelling.len() < self.least_length() { NO_ID } else { xxh3_64_with_seed(spelling, self as u64) }
    }
}

/// Appends the letters and digits of a text, decomposed and in lower case. Decomposing never moves a character past one
/// of ASCII, so the runs between those can be taken apart.
fn push_letters(mut text: &str, spelling: &mut Vec<u8>) {
    while !text.is_empty() {
        let ascii = if text.is_ascii() { text.len() } else { text.bytes().take_while(u8::is_ascii).count() };
        push_ascii_letters(&text.as_bytes()[..ascii], spelling);
        let other = text[ascii..].bytes().take_while(|byte| !byte.is_ascii()).count();
        for letter in text[ascii..ascii + other].nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase) {
            spelling.extend(letter.encode_utf8(&mut [0; 4]).bytes());
        }
        text = &text[ascii + other..];
    }
}

/// Every byte is written, and kept by moving on, since a branch would be mispredicted at each space.
fn push_ascii_letters(text: &[u8], spelling: &mut Vec<u8>) {
    let start = spelling.len();
    spelling.extend(text.iter().map(|byte| if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { 0 }));
    let letters = &mut spelling[start..];
    let mut kept = 0;
    for at in 0..letters.len() {
        let byte = letters[at];
        letters[kept] = byte;
        kept += usize::from(byte != 0);
    }
    spelling.truncate(start + kept);
}

/// The field that holds the items' bodies, with a fingerprint for each row.
struct Bodies {
    field: String,
    texts: Column<u64>,
}

impl Queue {
    /// Whether the items are papers, going by a field for an abstract or a DOI.
    pub fn holds_papers(&self) -> bool {
        self.source.fields().iter().any(|field| same_name(field, "abstract") || same_name(field, "doi"))
    }

    /// A column for each sign of a copy that the queue has. Rows with the same fingerprint in any of them are one
    /// item, unless it is [`NO_ID`].
    pub(super) fn copy_fingerprints(&self) -> Result<Vec<Column<u64>>> {
        if self.holds_papers() {
            // An abstract is no sign: databases give different papers one placeholder, or one another's abstracts.
            let mut columns = Vec::new();
            if let Some(doi) = self.find_field("doi") {
                columns.push(self.fingerprints_of(Sign::Doi, &doi)?);
            }
            if let Some(title) = self.roles.get(&Role::Title) {
                columns.push(self.fingerprints_of(Sign::PaperTitle, title)?);
            }
            return Ok(columns);
        }
        Ok(self.bodies()?.into_iter().map(|bodies| bodies.texts).collect())
    }

    /// The sets of rows that are copies of one item.
    ///
    /// Rows that share a body may be a campaign, or separate alerts with a rule's stock text. Joining many of them
    /// would hide misses, and parting them would invent trials. So they stay apart and become bursts, which makes the
    /// bound hold both ways.
    pub(super) fn sort_out_copies(&mut self, zone: &TimeZone) -> Result<Vec<Vec<u32>>> {
        if self.holds_papers() {
            return Ok(self.copy_fingerprints()?.iter().flat_map(|texts| places_of_equal(texts)).collect());
        }
        let Some(Bodies { field, texts }) = self.bodies()? else { return Ok(Vec::new()) };
        self.bodies = Some((field.clone(), texts.clone()));
        let (copies, stock): (Vec<_>, Vec<_>) =
            places_of_equal(&texts).into_iter().partition(|rows| self.may_be_one_item(rows));
        if stock.iter().flatten().any(|&row| self.truth[row as usize] != Truth::Benign) {
            let mut values = vec![NO_ID; self.len()];
            for &row in stock.iter().flatten() {
                values[row as usize] = texts[row as usize];
            }
            let bursts = Bursts::of_uncommon_values(self, &field, &values, zone);
            self.bursts = Arc::new(vec![Bursts { kind: BurstKind::StockText, ..bursts }]);
        }
        Ok(copies)
    }

    /// Whether rows with one body are few, and belong to one incident at most.
    fn may_be_one_item(&self, rows: &[u32]) -> bool {
        let mut groups = rows.iter().filter_map(|&row| self.group_of(row as usize));
        let first = groups.next();
        rows.len() <= MOST_COPIES_OF_BODIES && groups.all(|group| Some(group) == first)
    }

    /// `None` unless a field holds what people wrote.
    fn bodies(&self) -> Result<Option<Bodies>> {
        if let Some(field) = self.first_long_field(&BODIES)? {
            return Ok(Some(Bodies { texts: self.fingerprints_of(Sign::Body, &field)?, field }));
        }
        if self.roles.contains_key(&Role::Rule) {
            return Ok(None);
        }
        let Some(field) = self.first_long_field(&BODIES_OR_STOCK_TEXTS)? else { return Ok(None) };
        if self.role_of(&field) == Some(Role::Title) {
            return Ok(None);
        }
        let texts = self.fingerprints_of(Sign::Body, &field)?;
        Ok((!are_stock_texts(&texts)).then_some(Bodies { field, texts }))
    }

    fn fingerprints_of(&self, sign: Sign, field: &str) -> Result<Column<u64>> {
        if let Some((_, texts)) = self.bodies.as_ref().filter(|(known, _)| sign == Sign::Body && known == field) {
            return Ok(texts.clone());
        }
        let parts = self.scan(&[field.to_owned()], |_, table| {
            let mut spelling = Vec::new();
            Ok(Vec::from_iter(table.columns[0].iter().map(|&cell| sign.fingerprint(cell, &mut spelling))))
        })?;
        Ok(Arc::new(parts.concat()))
    }

    /// The first of `names` that the queue has, unless a large queue shows no long text in it.
    fn first_long_field(&self, names: &[&str]) -> Result<Option<String>> {
        let Some(field) = names.iter().find_map(|name| self.find_field(name)) else { return Ok(None) };
        if self.len() <= MOST_ROWS_READ_UNTRIED {
            return Ok(Some(field));
        }
        let starts = (0..RUNS_TRIED).map(|run| run * (self.len() - ROWS_IN_A_RUN) / (RUNS_TRIED - 1));
        let rows: Vec<usize> = starts.flat_map(|start| start..start + ROWS_IN_A_RUN).collect();
        let records = self.records(&rows)?;
        let mut texts = records.iter().filter_map(|record| record.borrowed_text(&field));
        let is_long = texts.any(|text| text.len() >= Sign::Body.least_length());
        Ok(is_long.then(|| field.clone()))
    }
}

/// Whether a field's texts are so few, or so often repeated, that a rule wrote them and no person.
fn are_stock_texts(fingerprints: &[u64]) -> bool {
    let long: Vec<u64> = fingerprints.iter().copied().filter(|&text| text != NO_ID).collect();
    let distinct = long.iter().collect::<HashSet<_>>().len();
    distinct < LEAST_BODIES || long.len() > distinct * MOST_COPIES_OF_BODIES
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(sign: Sign, text: &str) -> u64 {
        sign.fingerprint(Cell::Text(text), &mut Vec::new())
    }

    #[test]
    fn databases_spell_one_paper_in_several_ways() {
        let title = of(Sign::PaperTitle, "Naive otters: a long-term study");
        assert_ne!(title, NO_ID);
        assert_eq!(of(Sign::PaperTitle, "[Naïve Otters – A Long Term Study]."), title);
        let doi = of(Sign::Doi, "10.5555/Ab.1");
        assert_ne!(doi, NO_ID);
        assert_eq!(of(Sign::Doi, "https://doi.org/10.5555/ab.1"), doi);
        assert_ne!(of(Sign::Doi, "10.5555/a.b1"), doi);
    }

    #[test]
    fn what_different_items_share_shows_no_copy() {
        assert_eq!(of(Sign::PaperTitle, "Letter to the editor"), NO_ID);
        assert_eq!(of(Sign::Doi, "not available"), NO_ID);
        assert_eq!(of(Sign::Body, "Thanks, that works now!"), NO_ID);
    }
}
