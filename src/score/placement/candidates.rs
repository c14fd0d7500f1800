//! Each fact's candidate pages as rows of inputs, which the engine scores like any others.

use std::borrow::Cow;
use std::ops::Range;

use cutline_core::queue::{Cell, Cells, FieldColumn, Kind, Queue, Record, Table, same_name};
use eyre::Result;
use serde_json::{Map, Value};

use crate::{Inputs, Scorecard};

const PAGE: &str = "page";

/// A fact has a row for its own fields, and then one for each candidate.
pub(crate) struct Candidates {
    pub inputs: Inputs,
    pages: FieldColumn,
    /// Each fact's own row, and then the number of rows.
    starts: Vec<usize>,
    /// Whether each fact has a list of candidates, even an empty one.
    listed: Vec<bool>,
}

/// An input to read for every fact and candidate.
struct Wanted {
    name: String,
    /// The fields in which the input may stand.
    fields: Vec<String>,
    kind: Kind,
}

/// The rows of a run of facts.
struct Part {
    /// How many candidates each fact has, or `None` when its list cannot be read.
    counts: Vec<Option<usize>>,
    rows: usize,
    columns: Vec<FieldColumn>,
}

impl Part {
    /// `table` has the fields of each of `wanted`, and then those of the list.
    fn read(table: &Table, wanted: &[Wanted]) -> Part {
        let mut rest = table.columns.as_slice();
        let choices: Vec<_> = wanted.iter().filter_map(|input| rest.split_off(..input.fields.len())).collect();
        let mut texts: Vec<Vec<Cow<str>>> = vec![Vec::new(); wanted.len()];
        let mut counts = Vec::with_capacity(table.len);
        for fact in 0..table.len {
            let list: Option<Vec<Map<String, Value>>> = serde_json::from_str(&first_value(rest, fact)).ok();
            counts.push(list.as_ref().map(Vec::len));
            for ((Wanted { name, fields, .. }, choices), texts) in wanted.iter().zip(&choices).zip(&mut texts) {
                // A fact's own page is where it came from, and stands in for no candidate's.
                let own = if name == PAGE { Cow::Borrowed("") } else { first_value(choices, fact) };
                texts.push(own.clone());
                texts.extend(list.iter().flatten().map(|entry| text_in(entry, fields).map_or(own.clone(), Cow::Owned)));
            }
        }
        let columns = wanted
            .iter()
            .zip(&texts)
            .map(|(input, texts)| FieldColumn::from_cells(input.kind, texts.iter().map(|text| Cell::Text(text))));
        Part { counts, rows: texts[0].len(), columns: columns.collect() }
    }
}

fn first_value<'a>(choices: &[Cells<'a>], row: usize) -> Cow<'a, str> {
    choices.iter().map(|cells| cells[row]).find(|cell| !cell.is_blank()).unwrap_or(Cell::MISSING).text()
}

fn text_in(candidate: &Map<String, Value>, fields: &[String]) -> Option<String> {
    let values = fields.iter().filter_map(|field| candidate.iter().find(|(key, _)| same_name(key, field)));
    values.map(|(_, value)| Record::show(value)).find(|text| !text.is_empty())
}

impl Candidates {
    /// Reads every fact's list. A candidate takes from its fact any input that the candidate lacks.
    pub(crate) fn read(card: &Scorecard, queue: &Queue) -> Result<Candidates> {
        let mut wanted = vec![Wanted { name: PAGE.to_owned(), fields: card.fields_of(PAGE), kind: Kind::Text }];
        for (name, kind) in card.inputs() {
            wanted.push(Wanted { fields: card.fields_of(&name), name, kind });
        }
        let mut fields: Vec<String> = wanted.iter().flat_map(|input| input.fields.clone()).collect();
        fields.extend(card.fields_of("candidates"));
        let parts = queue.scan(&fields, |_, table| Ok(Part::read(table, &wanted)))?;

        let mut inputs = Inputs::default();
        for (index, Wanted { name, fields, kind }) in wanted.iter().enumerate().skip(1) {
            let has_a_value = cells(&parts, index).any(|cell| !cell.is_blank());
            if has_a_value || fields.iter().any(|name| queue.find_field(name).is_some()) {
                inputs.insert(name, FieldColumn::from_cells(*kind, cells(&parts, index)));
            }
        }

        let mut starts = vec![0];
        let mut listed = Vec::new();
        let mut end = 0;
        for count in parts.iter().flat_map(|part| &part.counts) {
            end += 1 + count.unwrap_or(0);
            starts.push(end);
            listed.push(count.is_some());
        }
        Ok(Candidates { inputs, pages: FieldColumn::from_cells(Kind::Text, cells(&parts, 0)), starts, listed })
    }

    pub(crate) fn facts(&self) -> usize {
        self.listed.len()
    }

    pub(crate) fn own_row(&self, fact: usize) -> usize {
        self.starts[fact]
    }

    /// The rows of a fact's candidates. `None` when the fact's list is missing or unreadable.
    pub(crate) fn rows(&self, fact: usize) -> Option<Range<usize>> {
        self.listed[fact].then(|| self.starts[fact] + 1..self.starts[fact + 1])
    }

    pub(crate) fn page(&self, row: usize) -> Cow<'_, str> {
        self.pages.cell(row).text()
    }
}

/// One column's cells in every row of every part.
fn cells(parts: &[Part], column: usize) -> impl Iterator<Item = Cell<'_>> {
    parts.iter().flat_map(move |part| (0..part.rows).map(move |row| part.columns[column].cell(row)))
}
