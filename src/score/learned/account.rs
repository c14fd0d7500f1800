//! One item's points under a learned model, as the steps of an explanation.

use std::borrow::Cow;

use cutline_core::queue::Cell;

use super::doubt::Doubt;
use super::tally::{Bindings, BoundTerm};
use super::term::{Learned, Term, TermKind};
use super::words::TellingWords;
use crate::Step;
use crate::values::{CountedWords, shown};

/// How many words of a text get a step of their own. The other words share one step.
pub(super) const WORDS_SHOWN: usize = 8;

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
    /// `texts` has the item's text for each of the fields that `bindings` were made for.
    pub(super) fn of(learned: &Learned, bindings: &Bindings, row: usize, texts: &[Cow<str>]) -> Account {
        let mut steps = Vec::with_capacity(3 + learned.terms.len());
        steps.push(step(Step::START.to_owned(), learned.start, String::new()));
        let mut account = Account { total: learned.start, steps, words: Vec::new(), doubt: None };
        // For the first term of each name, the place of its step once it has one.
        let mut places = vec![None; learned.terms.len()];
        for mut bound in bindings.terms(learned, WORDS_SHOWN) {
            let BoundTerm { term, name, columns, .. } = bound;
            let place = &mut places[bound.first_of_name];
            let doubt = bound.count(
                Some(row),
                |column| Cell::Text(&texts[column]),
                |value, points| {
                    account.total += points;
                    if term.kind != TermKind::Text && (term.kind != TermKind::Pair || points != 0.0) {
                        let note = note_on(term, value, &texts[columns[0]], points);
                        account.add_value(term.kind, step(name.to_owned(), points, note), place);
                    }
                },
            );
            if account.doubt.is_none()
                && let Some((doubt, side)) = doubt
            {
                account.doubt = Some(flag_and_reason(doubt, &term.fields[side], &texts[columns[side]]));
            }
            if term.kind == TermKind::Text {
                account.add_words(term, name, bound.words);
            }
        }
        account.steps[1..].sort_by_cached_key(|step| !step.points.abs().to_bits());
        account
    }

    fn add_words(&mut self, term: &Term, name: &str, words: TellingWords) {
        for word in &words.listed {
            self.steps.push(step(["\"", &word.written, "\""].concat(), word.points, String::new()));
        }
        if words.others > 0 {
            self.steps.push(step(
                "other words".to_owned(),
                words.points_of_others,
                format!("{} in {name}", words.others),
            ));
        }
        let points = words.listed.into_iter().map(|word| (word.written, word.points)).collect();
        self.words.push(CountedWords { fields: term.fields.clone(), points });
    }

    /// A field has one step, even when the field is a list or is read both as a code and as an amount. `place` is that of
    /// the field's step, if it has one yet.
    fn add_value(&mut self, kind: TermKind, new: Step, place: &mut Option<usize>) {
        let Some(earlier) = place.map(|place| &mut self.steps[place]) else {
            *place = Some(self.steps.len());
            self.steps.push(new);
            return;
        };
        earlier.points = tidy(earlier.points + new.points);
        match kind {
            TermKind::List => earlier.note += &format!(", {}", new.note),
            TermKind::Category => earlier.note = new.note,
            _ => {}
        }
    }
}

/// The note beside a step. `value` is the key under which the points are listed, and `written` is what the item says.
fn note_on(term: &Term, value: &str, written: &str, points: f64) -> String {
    match term.kind {
        _ if value.is_empty() => "no value".to_owned(),
        TermKind::Category if points == term.other && term.points.of(value).is_none() => {
            shown(written) + ", never seen"
        }
        TermKind::Category => shown(written),
        TermKind::Number if written.len() > 12 => value.to_owned(),
        TermKind::Number => [written, " (", value, ")"].concat(),
        _ => shown(value),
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
