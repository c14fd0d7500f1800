//! What one term makes of one item. Scoring and explaining both ask here.

use std::borrow::Cow;

use cutline_core::parallel;
use cutline_core::queue::{Cell, DecimalMark, Queue, Reading};
use eyre::Result;

use super::doubt::Doubt;
use super::term::{Edges, Learned, Term, TermKind};
use super::words::{self, TellingWords, TextPoints};
use crate::values::{PAIR_JOINER, category, entries, is_blank, is_lost, range_of, split_at};

/// Where each term's fields are among a list of fields. It is worked out once, and not for each item.
#[derive(Clone)]
pub(crate) struct Bindings {
    by_term: Vec<Binding>,
    decimal: Option<DecimalMark>,
}

#[derive(Clone)]
struct Binding {
    /// For a text that has been read ahead, what the term makes of each row.
    by_row: Vec<TextPoints>,
    /// Such as `rule & host`.
    name: String,
    /// The first term that has this name.
    first_of_name: usize,
    columns: Vec<usize>,
    /// The term's fields that every labelled item had, by their place in the term.
    never_blank: Vec<usize>,
    /// For a number, the points of each range.
    by_range: Vec<Option<f64>>,
}

impl Bindings {
    pub(crate) fn new(learned: &Learned, fields: &[String], decimal: Option<DecimalMark>) -> Bindings {
        let names: Vec<String> = learned.terms.iter().map(Term::name).collect();
        let by_term = learned.terms.iter().zip(&names).map(|(term, name)| Binding {
            by_row: Vec::new(),
            name: name.clone(),
            first_of_name: names.iter().take_while(|other| *other != name).count(),
            columns: term.fields.iter().filter_map(|field| fields.iter().position(|other| other == field)).collect(),
            never_blank: (0..term.fields.len()).filter(|&side| learned.was_never_blank(&term.fields[side])).collect(),
            by_range: term.edges_of(0).iter().flat_map(|edges| &edges.names).map(|name| term.points.of(name)).collect(),
        });
        Bindings { by_term: by_term.collect(), decimal }
    }

    /// Reads every text of the queue once, with the words to explain it by, so that neither scoring nor explaining has to.
    pub(super) fn read_ahead(&mut self, learned: &Learned, queue: &Queue, most_words: usize) -> Result<()> {
        for (term, binding) in
            learned.terms.iter().zip(&mut self.by_term).filter(|(term, _)| term.kind == TermKind::Text)
        {
            binding.by_row = parallel::joined(queue.scan(&term.fields, |_, table| {
                let rows = (0..table.len).map(|row| Vec::from_iter(table.columns.iter().map(|cells| cells[row])));
                Ok(rows.map(|cells| words::read(term, &cells, most_words)).collect())
            })?);
        }
        Ok(())
    }

    /// `learned` is the model that these bindings were made for. A text term lists `most_words` of each item's words.
    pub(crate) fn terms<'a>(&'a self, learned: &'a Learned, most_words: usize) -> impl Iterator<Item = BoundTerm<'a>> {
        learned.terms.iter().zip(&self.by_term).map(move |(term, binding)| BoundTerm {
            term,
            name: &binding.name,
            first_of_name: binding.first_of_name,
            columns: &binding.columns,
            never_blank: &binding.never_blank,
            by_range: &binding.by_range,
            by_row: &binding.by_row,
            decimal: self.decimal,
            pair: String::with_capacity(if term.kind == TermKind::Pair { 64 } else { 0 }),
            most_words,
            words: TellingWords::default(),
        })
    }
}

/// One term with its [`Binding`], ready to count items.
pub(crate) struct BoundTerm<'a> {
    pub term: &'a Term,
    pub name: &'a str,
    pub first_of_name: usize,
    pub columns: &'a [usize],
    never_blank: &'a [usize],
    by_range: &'a [Option<f64>],
    by_row: &'a [TextPoints],
    decimal: Option<DecimalMark>,
    /// Reused for the key of a pair, so that no row allocates.
    pair: String,
    most_words: usize,
    /// For a text, the words of the item that was counted last.
    pub(super) words: TellingWords,
}

impl BoundTerm<'_> {
    /// Gives `add` each of an item's values that counts, with its points; a text's values have no name. Returns any
    /// doubt, with the place in the term of the field that the doubt is about. `row` finds a text that was read ahead.
    #[inline]
    pub(crate) fn count<'c>(
        &mut self,
        row: Option<usize>,
        cell: impl Fn(usize) -> Cell<'c>,
        add: impl FnMut(&str, f64),
    ) -> Option<(Doubt, usize)> {
        let doubt = self.add_points(row, &cell, add);
        // The model has learned nothing about such a blank, and the value that was lost may be the field's worst.
        let blank = self.never_blank.iter().find(|&&side| is_blank(cell(self.columns[side])));
        blank.map(|&side| (Doubt::Missing, side)).or(doubt).or_else(|| {
            let lost = self.never_blank.iter().find(|&&side| is_lost(cell(self.columns[side])));
            lost.map(|&side| (Doubt::Unreadable, side))
        })
    }

    #[inline]
    fn add_points<'c>(
        &mut self,
        row: Option<usize>,
        cell: impl Fn(usize) -> Cell<'c>,
        mut add: impl FnMut(&str, f64),
    ) -> Option<(Doubt, usize)> {
        let term = self.term;
        let mut cells = self.columns.iter().map(|&column| cell(column));
        let doubt = match term.kind {
            TermKind::Text => {
                let text = match row.and_then(|row| self.by_row.get(row)) {
                    Some(known) => Cow::Borrowed(known),
                    None => Cow::Owned(words::read(term, &cells.collect::<Vec<_>>(), self.most_words)),
                };
                for &points in &text.addends {
                    add("", points);
                }
                if self.most_words > 0 {
                    self.words = text.words.clone();
                }
                return text.doubt;
            }
            TermKind::List | TermKind::Parts => list(term, cells.next()?, &mut add),
            TermKind::Category => {
                let value = category(cells.next()?, term.reading);
                let points = term.points.of(&value);
                let is_new_list = points.is_none() && lists_a_known_value(term, &value);
                single(term, &value, points, &mut add).or(is_new_list.then_some(Doubt::NeverSeen))
            }
            TermKind::Number => {
                let (range, doubt) = range(term, &term.edges[0], cells.next()?.number_in(self.decimal));
                doubt.or(match range {
                    Some(range) => single(term, &term.edges[0].names[range], self.by_range[range], &mut add),
                    None => single(term, "", term.points.of(""), &mut add),
                })
            }
            TermKind::Pair => {
                let mut doubt = None;
                self.pair.clear();
                for (side, cell) in cells.enumerate() {
                    self.pair.push_str(if side > 0 { PAIR_JOINER } else { "" });
                    let Some(edges) = term.edges_of(side) else {
                        self.pair.push_str(&category(cell, term.reading));
                        continue;
                    };
                    let (range, own) = range(term, edges, cell.number_in(self.decimal));
                    self.pair.push_str(range.map_or("", |range| &edges.names[range]));
                    doubt = doubt.or(own.map(|own| (own, side)));
                }
                let lack = single(term, &self.pair, term.points.of(&self.pair), &mut add);
                return doubt.or(lack.map(|lack| (lack, 0)));
            }
        };
        doubt.map(|doubt| (doubt, 0))
    }
}

/// Adds the points of a term that has one value in a row. Only a required term doubts a blank or unlisted value.
#[inline]
fn single(term: &Term, value: &str, points: Option<f64>, add: &mut impl FnMut(&str, f64)) -> Option<Doubt> {
    add(value, points.unwrap_or(term.other));
    let lack = if value.is_empty() { Some(Doubt::Missing) } else { points.is_none().then_some(Doubt::NeverSeen) };
    lack.filter(|_| term.required)
}

/// Whether a value is a list such as `lab, payments`, with an entry that the term knows by itself. The points of a new
/// value would hide those of that entry.
fn lists_a_known_value(term: &Term, value: &str) -> bool {
    entries(value).any(|entry| entry.len() < value.len() && term.points.place(entry).is_some())
}

/// The range that a number falls in, and any doubt about the number.
#[inline]
fn range(term: &Term, edges: &Edges, reading: Reading<f64>) -> (Option<usize>, Option<Doubt>) {
    match reading {
        Reading::Missing => (None, None),
        Reading::Unreadable => (None, Some(Doubt::Unreadable)),
        Reading::Value(number) => {
            let is_new = term.within.is_some_and(|[low, high]| !(low..=high).contains(&number));
            (Some(range_of(&edges.at, number)), is_new.then_some(Doubt::NeverSeen))
        }
    }
}

/// Adds the points of each known entry of a list, or part of a path, once. A required list must have no new entry.
fn list(term: &Term, cell: Cell, add: &mut impl FnMut(&str, f64)) -> Option<Doubt> {
    let list = category(cell, term.reading);
    let mut found = Vec::new();
    let mut has_new_entry = false;
    for entry in split_at(&list, term.kind.marks()) {
        let place = term.points.place(entry);
        has_new_entry |= place.is_none();
        found.extend(place);
    }
    found.sort_unstable();
    found.dedup();
    for &place in &found {
        let (entry, points) = &term.points.listed()[place as usize];
        add(entry, *points);
    }
    let lack = if has_new_entry { Some(Doubt::NeverSeen) } else { found.is_empty().then_some(Doubt::Missing) };
    lack.filter(|_| term.required)
}
