//! Writes a fitted model as a file that a person can read, and checks one that is read back.

use std::fmt::Write;

use cutline_core::queue::Seen;
use eyre::Result;
use toml_edit::{Key, Value};

use super::fit::FittedModel;
use super::signals;
use super::term::{Learned, LeftOut, Term, TermKind};
use crate::Scorecard;

const GUIDE: &str = "\
# A score is `start` plus each term's points for the item's value. \"\" is a missing value, and `other` any that is not
# listed. A word's points are multiplied by its share of the text, and \"deadl*\" is any word that begins so.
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
        let reads = |term: &toml_edit::Table| {
            term.get("fields")
                .and_then(|fields| fields.as_array())
                .is_some_and(|fields| fields.iter().any(|own| own.as_str() == Some(field)))
        };
        self.edited(|file| {
            let terms = file.get_mut("learned").and_then(|learned| learned.get_mut("term")?.as_array_of_tables_mut());
            terms.into_iter().for_each(|terms| terms.retain(|term| !reads(term)));
            let why = toml_edit::InlineTable::from_iter([("field", field), ("why", LeftOut::SWITCHED_OFF)]);
            let left_out = file.get_mut("learned").and_then(|learned| learned.get_mut("left_out")?.as_array_mut());
            left_out.into_iter().for_each(|left_out| left_out.push(why.clone()));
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

/// The key that is wrong, and how.
fn fault(term: &Term) -> Option<(&'static str, &'static str)> {
    let fields = term.fields.len();
    let has_edges = (0..term.edges.len()).any(|side| term.edges_of(side).is_some());
    let points = || term.points.listed().iter();
    let is_unknown_signal = |name: &String| name.starts_with("message@") && !signals::names().contains(name);
    let is_range = |name: &str| name.is_empty() || term.edges[0].names.iter().any(|own| own == name);
    let ascends = |at: &[f64]| at.iter().all(|edge| edge.is_finite()) && at.is_sorted_by(|a, b| a < b);
    Some(match term.kind {
        _ if term.fields.iter().any(is_unknown_signal) => {
            ("fields", "this cutline has no such signal; upgrade cutline")
        }
        TermKind::Pair if fields != 2 => ("fields", "a pair has two fields"),
        TermKind::Text if fields == 0 => ("fields", "a text needs a field"),
        TermKind::Category | TermKind::Number | TermKind::List if fields != 1 => ("fields", "this kind has one field"),
        TermKind::Category | TermKind::List | TermKind::Text if has_edges => ("edges", "only numbers have edges"),
        TermKind::Number if term.edges_of(0).is_none() => ("edges", "a number needs edges, such as [[1, 10]]"),
        _ if !term.edges.iter().all(|edges| ascends(&edges.at)) => ("edges", "edges are finite, and ascend"),
        TermKind::Number if !points().all(|(name, _)| is_range(name)) => {
            ("points", "each range is named after its edges, as in \"under 1\", \"1 to under 10\" and \"10 and over\"")
        }
        _ if !(term.other.is_finite() && points().all(|(_, points)| points.is_finite())) => {
            ("points", "points are finite numbers")
        }
        _ if term.within.iter().flatten().any(|end| !end.is_finite()) => ("within", "these are finite numbers"),
        _ => return None,
    })
}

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
    for term in terms {
        let fields: Value = term.fields.iter().collect();
        writeln!(
            text,
            "\n[[learned.term]]\nkind = \"{}\"\nfields = {fields}\nworth = {:?}",
            term.kind.name(),
            term.worth
        )?;
        if term.required {
            writeln!(text, "required = true")?;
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
        term.values().into_iter().try_for_each(|(value, points)| writeln!(text, "{} = {points:?}", Key::new(value)))?;
    }
    Ok(())
}
