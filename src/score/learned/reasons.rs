//! One item's points under a learned model, in words and with the labels behind them.
//!
//! A field can have several terms, and a pair only corrects what its two fields give alone. A reader thinks of "this
//! rule at this organisation" as one fact, so the points of such terms are gathered into one reason. Its evidence is
//! the count of labels that the model file keeps for the value. An older file has no counts, and then none is given.

use std::borrow::Cow;

use cutline_core::queue::{Cell, DecimalMark, counted};
use cutline_core::sorting::Ordered;

use super::signal_input::signal_of;
use super::signals::URGENCY;
use super::tally::Bindings;
use super::term::{Learned, Term, TermKind};
use super::words;
use crate::field_words::{field_in_words, value_in_words};
use crate::meanings::{message_title, of_message_signal, plain_name};
use crate::reasons::{joined, real_before, signed};
use crate::values::shown;
use crate::{Explanation, Part, Reason};

/// How many words of a text are reasons of their own. The other words share one.
const WORDS_LISTED: usize = 12;
/// A pair with fewer labels than this leaves its fields their own reasons, whose evidence is better.
const LEAST_LABELS: u32 = 10;
/// How many characters of the text are quoted on each side of a word.
const CONTEXT: usize = 24;

/// An item as the model reads it.
pub(super) struct Reading<'a> {
    /// The fields and message signals that the model was prepared for.
    pub inputs: &'a [String],
    /// The item's text for each of `inputs`.
    pub texts: &'a [Cow<'a, str>],
    pub decimal: Option<DecimalMark>,
    /// What the message model makes of the item, when the learned model reads its signals.
    pub as_message: Option<Explanation>,
}

/// The points that one field gives, or a pair with its fields.
struct Finding<'a> {
    fields: &'a [String],
    points: f64,
    /// The points and the evidence of each way in which the field was read: as a code, as an amount or by a part.
    readings: Vec<(f64, String)>,
    /// Whether too few labelled items had this value for it to speak for its fields.
    is_rare: bool,
    /// What the points are made of, when a pair has taken in its fields.
    parts: Vec<String>,
}

impl<'a> Finding<'a> {
    fn of(term: &'a Term, value: &str, points: f64) -> Finding<'a> {
        Finding {
            fields: &term.fields,
            points,
            readings: vec![(points, evidence(term, value))],
            is_rare: term.labels(value).is_some_and(|labels| labels.labelled < LEAST_LABELS),
            parts: Vec::new(),
        }
    }

    /// The evidence of the reading that gave most points on the side of their sum, so that it never speaks against them.
    fn evidence(&self) -> &str {
        let side = self.points.signum();
        let best = self.readings.iter().rev().max_by(|a, b| (a.0 * side).total_cmp(&(b.0 * side)));
        best.map_or("", |(_, evidence)| evidence)
    }
}

impl Reading<'_> {
    /// The start and the reasons, which add up to the item's points.
    pub(super) fn reasons(&self, learned: &Learned) -> Vec<Reason> {
        let mut reasons = vec![Reason::start(learned.start, learned.real, learned.real + learned.benign)];
        let mut singles: Vec<Finding> = Vec::new();
        let mut pairs = Vec::new();
        let bindings = Bindings::new(learned, self.inputs, self.decimal);
        for mut bound in bindings.terms(learned, 0) {
            let term = bound.term;
            if term.kind == TermKind::Text {
                reasons.extend(self.of_words(term));
                continue;
            }
            let mut values = Vec::new();
            bound.count(
                None,
                |column| Cell::Text(&self.texts[column]),
                |value, points| values.push((value.to_owned(), points)),
            );
            for (value, points) in values {
                let finding = Finding::of(term, &value, points);
                match term.kind {
                    TermKind::List => {
                        let words = format!("{} has {}", field_in_words(&term.fields[0]), self.entry(term, &value));
                        reasons.push(Reason::new(words, points, finding.evidence().to_owned()));
                    }
                    TermKind::Parts => {
                        let evidence = format!("{} with \"{}\"", finding.evidence(), self.entry(term, &value));
                        let readings = vec![(points, evidence.trim().to_owned())];
                        add_to_its_field(&mut singles, Finding { readings, ..finding });
                    }
                    TermKind::Pair if points == 0.0 => {}
                    TermKind::Pair => pairs.push(finding),
                    _ => add_to_its_field(&mut singles, finding),
                }
            }
        }
        pairs.order_greatest_first(|pair| pair.points.abs());
        for pair in pairs.iter_mut().filter(|pair| !pair.is_rare) {
            take_in_fields(pair, &mut singles);
        }
        reasons.extend(pairs.into_iter().chain(singles).map(|finding| self.worded(finding)));
        reasons
    }

    fn text(&self, input: &str) -> &str {
        self.inputs.iter().position(|own| own == input).map_or("", |place| &self.texts[place])
    }

    /// A list's entry in the item's own letter case.
    fn entry(&self, term: &Term, entry: &str) -> String {
        let list = self.text(&term.fields[0]);
        let place = list.to_ascii_lowercase().find(entry);
        shown(place.and_then(|start| list.get(start..start + entry.len())).unwrap_or(entry))
    }

    fn worded(&self, finding: Finding) -> Reason {
        let phrases: Vec<String> =
            finding.fields.iter().map(|field| self.phrase(field, finding.fields.len() > 1)).collect();
        let signals: Vec<&str> = finding.fields.iter().filter_map(|field| signal_of(field)).collect();
        let quotes: Vec<&str> = signals.iter().filter_map(|signal| self.quote(signal)).collect();
        let evidence = joined(&[&quotes.join("; "), finding.evidence()]);
        let meaning = if let [signal] = signals[..] { of_message_signal(signal).unwrap_or_default() } else { "" };
        let joiner = if signals.is_empty() { " with " } else { " and " };
        Reason {
            more: meaning.to_owned(),
            split: finding.parts.join(", "),
            ..Reason::new(phrases.join(joiner), finding.points, evidence)
        }
    }

    /// What is so of one input, such as `detector is 217`. In a pair it is shorter, since two must fit.
    fn phrase(&self, input: &str, is_paired: bool) -> String {
        let text = self.text(input);
        if let Some(signal) = signal_of(input) {
            let has_fired = Cell::Text(text).number().value().is_some_and(|strength| strength > 0.0);
            return match message_title(signal) {
                _ if signal == URGENCY && has_fired => {
                    format!("its wording has urgency {text}")
                }
                _ if signal == URGENCY => "no urgent wording".to_owned(),
                Some(title) if has_fired => title.to_owned(),
                None if has_fired => plain_name(signal),
                _ => format!("no {}", plain_name(signal)),
            };
        }
        let name = field_in_words(input);
        match value_in_words(input, text) {
            _ if Cell::Text(text).is_absent() => format!("no {name}"),
            value if is_paired => format!("{name} {value}"),
            value => format!("{name} is {value}"),
        }
    }

    /// The words that fired a message signal. For the whole urgency they are those of its largest step.
    fn quote(&self, signal: &str) -> Option<&str> {
        let steps = self.as_message.as_ref()?.steps.iter().filter(|step| step.factors.is_some());
        let step = if signal == URGENCY {
            let quoting = steps.filter(|step| step.points > 0.0 && step.note.starts_with('"'));
            quoting.max_by(|a, b| a.points.total_cmp(&b.points))?
        } else {
            steps.filter(|step| !step.note.is_empty()).find(|step| step.name == signal)?
        };
        // What follows a semicolon is about the message model's own sum, which does not apply here.
        step.note.split("; ").next()
    }

    /// The weightiest words as the item has them, each in its context, and then the rest together.
    fn of_words(&self, term: &Term) -> Vec<Reason> {
        let texts: Vec<&str> = term.fields.iter().map(|field| self.text(field)).collect();
        let mut listed = words::in_texts(term, &texts);
        let rest = listed.split_off(listed.len().min(WORDS_LISTED));
        let mut reasons = Vec::new();
        for word in listed {
            let counts = word.labels.map(|labels| real_before(labels.real.into(), labels.labelled.into()));
            let context = texts.iter().find_map(|text| in_context(text, &word.written)).unwrap_or_default();
            let name = format!("\"{}\"", shown(&word.written));
            let reason = Reason::new(format!("says {name}"), word.points, counts.unwrap_or_default());
            reasons.push(Reason { name: Some(name), more: context, ..reason });
        }
        if !rest.is_empty() {
            let fields: Vec<String> = term.fields.iter().map(|field| field_in_words(field)).collect();
            let points = rest.iter().map(|word| word.points).sum();
            let others = Reason::new(
                counted(rest.len() as u64, "other word"),
                points,
                format!("in its {}", fields.join(" and ")),
            );
            reasons.push(Reason { part: Part::Rest(rest.len()), ..others });
        }
        reasons
    }
}

/// The labels behind a value. A number's are those of its range, which is then named.
fn evidence(term: &Term, value: &str) -> String {
    let counts = term.labels(value).map(|labels| real_before(labels.real.into(), labels.labelled.into()));
    let is_a_range = term.kind == TermKind::Number && !value.is_empty() && signal_of(&term.fields[0]).is_none();
    match counts {
        Some(counts) if is_a_range => format!("{counts} at {value}"),
        Some(counts) => counts,
        None if is_a_range => format!("in the range {value}"),
        None if term.kind == TermKind::Category && term.points.of(value).is_none() => "never seen before".to_owned(),
        None => String::new(),
    }
}

/// A field can be read as a code, as an amount and by its parts.
fn add_to_its_field<'a>(singles: &mut Vec<Finding<'a>>, finding: Finding<'a>) {
    let Some(earlier) = singles.iter_mut().find(|earlier| earlier.fields == finding.fields) else {
        return singles.push(finding);
    };
    earlier.points += finding.points;
    earlier.readings.extend(finding.readings);
}

/// Moves into a pair the points of its own fields, unless a weightier pair has taken them.
fn take_in_fields(pair: &mut Finding, singles: &mut Vec<Finding>) {
    let together = format!("the two together {}", signed(pair.points));
    for field in pair.fields {
        let Some(place) = singles.iter().position(|single| single.fields[0] == *field) else { continue };
        let single = singles.remove(place);
        let name = signal_of(field).map_or_else(|| field_in_words(field), plain_name);
        pair.parts.push(format!("{name} {}", signed(single.points)));
        pair.points += single.points;
    }
    if !pair.parts.is_empty() {
        pair.parts.push(together);
    }
}

/// The first place where `word` stands alone in `text`, with a few whole words on each side.
fn in_context(text: &str, word: &str) -> Option<String> {
    let mut places = text.match_indices(word).map(|(start, _)| start..start + word.len());
    let first = places.clone().next()?;
    let alone = places.find(|place| {
        !text[..place.start].ends_with(char::is_alphanumeric) && !text[place.end..].starts_with(char::is_alphanumeric)
    });
    let place = alone.unwrap_or(first);
    let from = text.floor_char_boundary(place.start.saturating_sub(CONTEXT));
    let to = text.floor_char_boundary(place.end + CONTEXT);
    let mut before = &text[from..place.start];
    let mut after = &text[place.end..to];
    if from > 0 {
        before = before.split_once(char::is_whitespace).map_or(before, |(_, whole)| whole);
    }
    if to < text.len() {
        after = after.rsplit_once(char::is_whitespace).map_or(after, |(whole, _)| whole);
    }
    let quote = format!("{before}{word}{after}").split_whitespace().collect::<Vec<_>>().join(" ");
    let opening = if from > 0 { "…" } else { "" };
    let ending = if to < text.len() { "…" } else { "" };
    (quote != word).then(|| format!("\"{opening}{quote}{ending}\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fields_evidence_is_on_the_side_of_its_points() {
        let fields = ["title".to_owned()];
        let mut singles = Vec::new();
        for (points, evidence) in [(-3.0, "docs"), (2.5, "fails"), (2.0, "error")] {
            let readings = vec![(points, evidence.to_owned())];
            add_to_its_field(
                &mut singles,
                Finding { fields: &fields, points, readings, is_rare: false, parts: vec![] },
            );
        }
        assert_eq!((singles[0].points, singles[0].evidence()), (1.5, "fails"));
    }

    #[test]
    fn a_word_is_quoted_between_whole_words() {
        let text = "After the upgrade last Tuesday evening the server is down, and nobody in the branch can work.";
        assert_eq!(in_context(text, "down").unwrap(), "\"…evening the server is down, and nobody in the…\"");
        assert_eq!(in_context("shutdown or\ndown", "down").unwrap(), "\"shutdown or down\"");
        assert_eq!(in_context("down", "down"), None);
    }
}
