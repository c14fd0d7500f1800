//! What one term makes of one item. Scoring and explaining both ask here.

use cutline_core::queue::{Cell, DecimalMark, Reading};

use super::term::{Edges, Learned, Term, TermKind};
use super::words;
use crate::language::Illegible;
use crate::values::{PAIR_JOINER, category, entries, is_blank, is_lost, range_of, split_at};

/// Why a model has nothing to go on. The item keeps its score, and escalates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    Missing,
    Unreadable,
    NeverSeen,
    NoKnownWord,
    Illegible(Illegible),
}

/// One term, joined to the places of its fields among [`Learned::fields`].
pub(crate) struct BoundTerm<'a> {
    pub term: &'a Term,
    columns: Vec<usize>,
    /// The term's fields that every labelled item had, by their place in the term.
    never_blank: Vec<usize>,
    decimal: Option<DecimalMark>,
    /// For a number, the points of each range that has been met.
    by_range: Vec<Option<Option<f64>>>,
    /// Reused for the key of a pair, so that no row allocates.
    pair: String,
}

impl<'a> BoundTerm<'a> {
    pub(crate) fn of(
        learned: &'a Learned,
        fields: &[String],
        decimal: Option<DecimalMark>,
    ) -> impl Iterator<Item = BoundTerm<'a>> {
        learned.terms.iter().map(move |term| BoundTerm {
            term,
            columns: term.fields.iter().filter_map(|field| fields.iter().position(|other| other == field)).collect(),
            never_blank: (0..term.fields.len()).filter(|&side| learned.was_never_blank(&term.fields[side])).collect(),
            decimal,
            by_range: vec![None; term.edges_of(0).map_or(0, |edges| edges.names.len())],
            pair: String::with_capacity(if term.kind == TermKind::Pair { 64 } else { 0 }),
        })
    }

    /// Gives `add` each of an item's values that counts, with its points. Returns any doubt, with the place in the term
    /// of the field that the doubt is about.
    #[inline]
    pub(crate) fn count<'c>(
        &mut self,
        cell: impl Fn(usize) -> Cell<'c>,
        add: impl FnMut(&str, f64),
    ) -> Option<(Doubt, usize)> {
        let doubt = self.add_points(&cell, add);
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
        cell: impl Fn(usize) -> Cell<'c>,
        mut add: impl FnMut(&str, f64),
    ) -> Option<(Doubt, usize)> {
        let term = self.term;
        let mut cells = self.columns.iter().map(|&column| cell(column));
        let doubt = match term.kind {
            TermKind::Text => return words::count(term, cells, &mut add),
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
                    Some(range) => {
                        let name = &term.edges[0].names[range];
                        let points = *self.by_range[range].get_or_insert_with(|| term.points.of(name));
                        single(term, name, points, &mut add)
                    }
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
