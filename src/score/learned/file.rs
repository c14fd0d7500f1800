//! Writes a fitted model as a file that a person can read, and checks one that is read back.

use std::fmt::Write;

use cutline_core::queue::Seen;
use eyre::Result;
use toml_edit::{InlineTable, Item, Key, Table, Value};

use super::fit::FittedModel;
use super::points::Labels;
use super::term::{Edges, Learned, LeftOut, Term, TermKind};
use super::{signal_input, signals};
use crate::Scorecard;

const GUIDE: &str = "\
# A score is `start` plus each term's points for the item's value. A value has [points, real items, labelled items].
# \"\" is a missing value, and `other` any that is not listed. `reading` is the version of the rules that read a value.
# A word's points are multiplied by its share of the text, and \"*eadl*\" is a piece of any word that holds it.
# An item escalates when it has no listed value in the `required` term, or no value in a `never_blank` field.";

impl Scorecard {
    /// This unfitted card with the points of a fit, and the record of the labels behind them.
    pub fn fitted(&self, FittedModel { learned, gate }: FittedModel, seen: &Seen) -> Result<Scorecard> {
        let (low, high) = self.range();
        let mut card = self.edited(|file| file["gate"] = toml_edit::value(gate.clamp(low, high) as i64))?;
        let seen = card.tuned_on.as_ref().map_or_else(|| seen.clone(), |before| before.with(seen));
        card = card.edited(|file| _ = file.remove("tuned_on"))?;
        write_learned(&mut card.text, &learned)?;
        write!(
            card.text,
            "\n# What it was fitted to. Those items are no evidence for it.\n[tuned_on]\n{}",
            toml::to_string(&seen)?
        )?;
        card.learned = Some(learned.into());
        card.tuned_on = Some(seen);
        Ok(card)
    }

    /// This card without the terms that read `field`. The other terms keep their points.
    pub fn without_field(&self, field: &str) -> Result<Scorecard> {
        self.edited(|file| {
            let Some(learned) = file.get_mut("learned") else { return };
            if let Some(terms) = learned.get_mut("term").and_then(Item::as_array_of_tables_mut) {
                terms.retain(|term| !reads(term, field));
            }
            if let Some(left_out) = learned.get_mut("left_out").and_then(Item::as_array_mut) {
                left_out.push(InlineTable::from_iter([("field", field), ("why", LeftOut::SWITCHED_OFF)]));
            }
        })
    }

    pub(crate) fn validate_learned(&self) -> Result<()> {
        let Some(learned) = &self.learned else { return Ok(()) };
        self.require(
            self.is_made_by_fitting(),
            &["learned"],
            "only a model with derive = \"learned\" takes [learned]",
        )?;
        self.require(learned.start.is_finite(), &["learned", "start"], "this must be a finite number")?;
        for (place, term) in learned.terms.iter().enumerate() {
            if let Some((key, message)) = fault(term) {
                self.require(false, &["learned", "term", &place.to_string(), key], message)?;
            }
        }
        Ok(())
    }
}

/// Whether a term, as the file has it, reads this field.
fn reads(term: &Table, field: &str) -> bool {
    let fields = term.get("fields").and_then(Item::as_array);
    fields.is_some_and(|fields| fields.iter().any(|own| own.as_str() == Some(field)))
}

fn is_unknown_signal(name: &str) -> bool {
    signal_input::signal_of(name).is_some() && !signals::is_known(name)
}

fn ascends(edges: &Edges) -> bool {
    edges.at.iter().all(|edge| edge.is_finite()) && edges.at.is_sorted_by(|a, b| a < b)
}

fn is_range_or_blank(name: &str, edges: &Edges) -> bool {
    name.is_empty() || edges.names.iter().any(|own| own == name)
}

/// The first key of a term that is wrong, and what is wrong with it.
fn fault(term: &Term) -> Option<(&'static str, &'static str)> {
    let fields = term.fields.len();
    let has_edges = (0..term.edges.len()).any(|side| term.edges_of(side).is_some());
    let points = term.points.listed();
    Some(match term.kind {
        _ if term.fields.iter().any(|field| is_unknown_signal(field)) => {
            ("fields", "this cutline has no such signal; upgrade cutline")
        }
        TermKind::Pair if fields != 2 => ("fields", "a pair has two fields"),
        TermKind::Text if fields == 0 => ("fields", "a text needs a field"),
        TermKind::Category | TermKind::Number | TermKind::List | TermKind::Parts if fields != 1 => {
            ("fields", "this kind has one field")
        }
        TermKind::Category | TermKind::List | TermKind::Parts | TermKind::Text if has_edges => {
            ("edges", "only numbers have edges")
        }
        TermKind::Number if term.edges_of(0).is_none() => ("edges", "a number needs edges, such as [[1, 10]]"),
        _ if !term.edges.iter().all(ascends) => ("edges", "edges are finite, and ascend"),
        TermKind::Number if !points.iter().all(|(name, _)| is_range_or_blank(name, &term.edges[0])) => {
            ("points", "each range is named after its edges, as in \"under 1\", \"1 to under 10\" and \"10 and over\"")
        }
        _ if !(term.other.is_finite() && points.iter().all(|(_, points)| points.is_finite())) => {
            ("points", "points are finite numbers")
        }
        _ if term.within.iter().flatten().any(|end| !end.is_finite()) => ("within", "these are finite numbers"),
        _ => return None,
    })
}

/// Appends the `[learned]` table as text, since building tens of thousands of keys as a document is needless work.
fn write_learned(text: &mut String, learned: &Learned) -> std::fmt::Result {
    let Learned { start, real, benign, left_out, never_blank, terms } = learned;
    writeln!(text, "\n{GUIDE}\n[learned]\nstart = {start:?}\nreal = {real}\nbenign = {benign}\nleft_out = [")?;
    for left in left_out {
        writeln!(text, "  {{ field = {}, why = {} }},", Value::from(&left.field), Value::from(&left.why))?;
    }
    writeln!(text, "]")?;
    if let Some(fields) = never_blank {
        writeln!(text, "never_blank = {}", fields.iter().collect::<Value>())?;
    }
    terms.iter().try_for_each(|term| write_term(text, term))
}

fn write_term(text: &mut String, term: &Term) -> std::fmt::Result {
    let fields: Value = term.fields.iter().collect();
    writeln!(text, "\n[[learned.term]]\nkind = \"{}\"\nfields = {fields}\nworth = {:?}", term.kind.name(), term.worth)?;
    writeln!(text, "reading = {}", term.reading as u32)?;
    if term.required {
        writeln!(text, "required = true")?;
    }
    if term.tags.iter().any(|tags| !tags.is_empty()) {
        writeln!(text, "tags = {}", term.tags.iter().map(|tags| tags.iter().collect::<Value>()).collect::<Value>())?;
    }
    if let Some(within) = term.within {
        writeln!(text, "within = {within:?}")?;
    }
    if term.edges.iter().any(|edges| !edges.at.is_empty()) {
        writeln!(text, "edges = {:?}", term.edges.iter().map(|edges| &edges.at).collect::<Vec<_>>())?;
    }
    if term.other != 0.0 {
        writeln!(text, "other = {:?}", term.other)?;
    }
    writeln!(text, "[learned.term.points]")?;
    let listed = term.points.listed().iter().map(|(value, points)| (&**value, *points));
    let values = if term.kind == TermKind::Number { term.values() } else { listed.collect() };
    for (value, points) in values {
        let key = Key::new(value);
        match term.labels(value) {
            Some(Labels { real, labelled }) => writeln!(text, "{key} = [{points:?}, {real}, {labelled}]")?,
            None => writeln!(text, "{key} = {points:?}")?,
        }
    }
    Ok(())
}
