//! Each fact's candidate pages as rows of inputs, which the engine scores like any others.

use std::borrow::Cow;
use std::ops::Range;

use cutline_core::queue::{Cell, FieldColumn, Kind, Queue, Record, Table, same_name};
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

/// An input's name, the fields in which it may stand, and how it is read.
type Wanted = (String, Vec<String>, Kind);

/// The rows of a run of facts.
struct Part {
    counts: Vec<Option<usize>>,
    rows: usize,
    columns: Vec<FieldColumn>,
}

impl Part {
    /// `table` has the fields of each of `wanted`, and then those of the list.
    fn read(table: &Table, wanted: &[Wanted]) -> Part {
        let mut rest = table.columns.as_slice();
        let choices: Vec<_> = wanted.iter().filter_map(|(_, fields, _)| rest.split_off(..fields.len())).collect();
        let mut texts: Vec<Vec<Cow<str>>> = vec![Vec::new(); wanted.len()];
        let mut counts = Vec::with_capacity(table.len);
        for fact in 0..table.len {
            let list: Option<Vec<Map<String, Value>>> = serde_json::from_str(&first_value(rest, fact)).ok();
            counts.push(list.as_ref().map(Vec::len));
            for (((name, fields, _), choices), texts) in wanted.iter().zip(&choices).zip(&mut texts) {
                // A fact's own page is where it came from, and stands in for no candidate's.
                let own = if name == PAGE { Cow::Borrowed("") } else { first_value(choices, fact) };
                texts.push(own.clone());
                texts.extend(list.iter().flatten().map(|entry| text_in(entry, fields).map_or(own.clone(), Cow::Owned)));
            }
        }
        let column = |((_, _, kind), texts): (&Wanted, &Vec<Cow<str>>)| {
            FieldColumn::from_cells(*kind, texts.iter().map(|text| Cell::Text(text)))
        };
        Part { counts, rows: texts[0].len(), columns: wanted.iter().zip(&texts).map(column).collect() }
    }
}

fn first_value<'a>(choices: &[Vec<Cell<'a>>], row: usize) -> Cow<'a, str> {
    choices.iter().map(|cells| cells[row]).find(|cell| !cell.is_blank()).unwrap_or(Cell::MISSING).text()
}

fn text_in(candidate: &Map<String, Value>, fields: &[String]) -> Option<String> {
    let values = fields.iter().filter_map(|field| candidate.iter().find(|(key, _)| same_name(key, field)));
    values.map(|(_, value)| Record::show(value)).find(|text| !text.is_empty())
}

impl Candidates {
    /// A candidate takes from its fact any input that it lacks.
    pub(crate) fn read(card: &Scorecard, queue: &Queue) -> Result<Candidates> {
        let inputs = [(PAGE.to_owned(), Kind::Text)].into_iter().chain(card.inputs());
        let wanted: Vec<Wanted> = inputs.map(|(name, kind)| (name.clone(), card.fields_of(&name), kind)).collect();
        let fields = wanted.iter().flat_map(|(_, fields, _)| fields.clone()).chain(card.fields_of("candidates"));
        let parts = queue.scan(&fields.collect::<Vec<_>>(), |_, table| Ok(Part::read(table, &wanted)))?;
        let cells = |index: usize| {
            parts.iter().flat_map(move |part| (0..part.rows).map(move |row| part.columns[index].cell(row)))
        };
        let mut inputs = Inputs::default();
        for (index, (name, fields, kind)) in wanted.iter().enumerate().skip(1) {
            if cells(index).any(|cell| !cell.is_blank()) || fields.iter().any(|name| queue.find_field(name).is_some()) {
                inputs.insert(name, FieldColumn::from_cells(*kind, cells(index)));
            }
        }
        let counts = || parts.iter().flat_map(|part| &part.counts);
        let ends = counts().scan(0, |end, count| {
            *end += 1 + count.unwrap_or(0);
            Some(*end)
        });
        Ok(Candidates {
            inputs,
            pages: FieldColumn::from_cells(Kind::Text, cells(0)),
            starts: [0].into_iter().chain(ends).collect(),
            listed: counts().map(Option::is_some).collect(),
        })
    }

    pub(crate) fn facts(&self) -> usize {
        self.listed.len()
    }

    pub(crate) fn own_row(&self, fact: usize) -> usize {
        self.starts[fact]
    }

    /// `None` when its list is missing or unreadable.
    pub(crate) fn rows(&self, fact: usize) -> Option<Range<usize>> {
        self.listed[fact].then(|| self.starts[fact] + 1..self.starts[fact + 1])
    }

    pub(crate) fn page(&self, row: usize) -> Cow<'_, str> {
        self.pages.cell(row).text()
    }
}
