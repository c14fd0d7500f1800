//! One item's points under a learned model, as the steps of an explanation.

use std::borrow::Cow;

use cutline_core::queue::{Cell, DecimalMark};

use super::tally::{BoundTerm, Doubt};
use super::term::{Learned, Term, TermKind};
use super::words;
use crate::Step;
use crate::values::{CountedWords, shown};

/// How many words of a text get a step of their own. The other words share one step.
const WORDS_SHOWN: usize = 8;

/// One item's points.
pub(super) struct Account {
    pub total: f64,
    /// The starting value, and then the other steps from the largest to the smallest.
    pub steps: Vec<Step>,
    /// The words that have a step of their own.
    pub words: Vec<CountedWords>,
    /// The flag and the reason for the first doubt about the item.
    pub doubt: Option<(&'static str, String)>,
}

impl Account {
    /// `texts` has the item's text for each of `fields`.
    pub(super) fn of(
        learned: &Learned,
        fields: &[String],
        texts: &[Cow<str>],
        decimal: Option<DecimalMark>,
    ) -> Account {
        let mut steps = Vec::with_capacity(1 + learned.terms.len());
        steps.push(step(Step::START.to_owned(), learned.start, String::new()));
        let mut account = Account { total: learned.start, steps, words: Vec::new(), doubt: None };
        let mut values = Vec::new();
        for mut bound in BoundTerm::of(learned, fields, decimal) {
            let term = bound.term;
            let doubt = bound.count(
                |column| Cell::Text(&texts[column]),
                |value, points| {
                    account.total += points;
                    if term.kind != TermKind::Text {
                        values.push((value.to_owned(), points));
                    }
                },
            );
            if account.doubt.is_none()
                && let Some((doubt, side)) = doubt
            {
                let field = &term.fields[side];
                account.doubt = Some(flag_and_reason(doubt, field, text_of(field, fields, texts)));
            }
            if term.kind == TermKind::Text {
                let own: Vec<&str> = term.fields.iter().map(|field| text_of(field, fields, texts)).collect();
                let words = words::in_texts(term, &own).into_iter().map(|word| (word.written, word.points));
                account.add_words(term, words.collect());
                continue;
            }
            for (value, points) in values.drain(..) {
                if term.kind != TermKind::Pair || points != 0.0 {
                    let written = text_of(&term.fields[0], fields, texts);
                    account.add_value(term, points, note_on(term, value, written));
                }
            }
        }
        account.steps[1..].sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        account
    }

    fn add_words(&mut self, term: &Term, mut words: Vec<(String, f64)>) {
        let rest = words.split_off(words.len().min(WORDS_SHOWN));
        for (word, points) in &words {
            self.steps.push(step(format!("\"{word}\""), *points, String::new()));
        }
        if !rest.is_empty() {
            let points = rest.iter().map(|(_, points)| points).sum();
            self.steps.push(step("other words".to_owned(), points, format!("{} in {}", rest.len(), term.name())));
        }
        self.words.push(CountedWords { fields: term.fields.clone(), points: words });
    }

    /// A field has one step, even when the field is a list or is read both as a code and as an amount.
    fn add_value(&mut self, term: &Term, points: f64, note: String) {
        let name = term.name();
        let Some(earlier) = self.steps[1..].iter_mut().find(|earlier| earlier.name == name) else {
            self.steps.push(step(name, points, note));
            return;
        };
        earlier.points = tidy(earlier.points + points);
        match term.kind {
            TermKind::List => earlier.note += &format!(", {note}"),
            TermKind::Category => earlier.note = note,
            _ => {}
        }
    }
}

fn text_of<'a>(field: &str, fields: &[String], texts: &'a [Cow<str>]) -> &'a str {
    fields.iter().position(|own| own == field).map_or("", |place| &texts[place])
}

/// The note beside a step. `value` is the key under which the points are listed, and `written` is what the item says.
fn note_on(term: &Term, value: String, written: &str) -> String {
    match term.kind {
        _ if value.is_empty() => "no value".to_owned(),
        TermKind::Category if term.points.of(&value).is_none() => shown(written) + ", never seen",
        TermKind::Category => shown(written),
        TermKind::Number if written.len() > 12 => value,
        TermKind::Number => format!("{written} ({value})"),
        _ => shown(&value),
    }
}

fn flag_and_reason(doubt: Doubt, field: &str, written: &str) -> (&'static str, String) {
    match doubt {
        Doubt::Missing => ("missing_value", format!("its {field} is missing")),
        Doubt::Unreadable => ("unreadable_value", format!("its {field} is unreadable")),
        Doubt::NeverSeen => ("never_seen", format!("the model has never seen {field} '{}'", shown(written))),
        Doubt::Illegible(illegible) => (illegible.flag(), format!("its {field} is {}", illegible.in_words())),
        Doubt::NoKnownWord => ("no_known_word", format!("the model knows no word of its {field}")),
    }
}

fn step(name: String, points: f64, note: String) -> Step {
    Step { name, points: tidy(points), note, is_worded_by_model: true, ..Step::default() }
}

/// Drops the digits that only make a word's points long to print.
fn tidy(points: f64) -> f64 {
    (points * 1e9).round() / 1e9 + 0.0
}
