//! Scores a queue by a learned model's points, and explains one item's.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use cutline_core::queue::{Cell, DecimalMark, Marks, Queue, Record, Table};
use eyre::Result;

use super::signals;
use super::tally::{BoundTerm, Doubt};
use super::term::{Learned, TermKind, chance};
use super::value::shown;
use super::words::CountedWords;
use crate::{Body, Context, Engine, Explanation, Inputs, Scorecard, Scorer, Section, Step};

/// The other words of a text share one step.
const WORDS_SHOWN: usize = 8;
const NOT_FITTED: &str = "the model has too few labels to learn from";

struct LearnedScorer {
    /// For the checks, signals and guards that a user has added.
    inputs: Inputs,
    decimal: Option<DecimalMark>,
    /// A field in use that no item has. Only a stream gets this far with one.
    lacking: Option<String>,
    /// The fields that the model was prepared for, and then the message signals.
    names: Vec<String>,
    signals: Vec<Vec<f64>>,
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, _: &Context) -> Result<Arc<dyn Scorer>> {
    let mut names: Vec<String> = card.learned.iter().flat_map(|learned| learned.fields()).collect();
    let unseen: Vec<String> = names.iter().filter(|field| queue.find_field(field).is_none()).cloned().collect();
    if !unseen.is_empty() {
        // A nested field is noted only once it has been asked for.
        queue.scan(&unseen, |_, _| Ok(()))?;
    }
    let lacking = unseen.into_iter().find(|field| queue.find_field(field).is_none());
    let mut signals = Vec::new();
    if card.learned.as_ref().is_some_and(|learned| learned.reads_signals()) {
        signals = signals::read(queue)?;
        names.extend(signals::names());
    }
    Ok(Arc::new(LearnedScorer {
        names,
        signals,
        inputs: Inputs::default().fill(card, queue)?,
        decimal: queue.decimal,
        lacking,
    }))
}

/// One item's points.
struct Account {
    total: f64,
    steps: Vec<Step>,
    /// The words that have a step of their own.
    words: Vec<CountedWords>,
    /// The flag, and the reason.
    doubt: Option<(&'static str, String)>,
}

impl LearnedScorer {
    /// A reason to trust the model with no item at all.
    fn general_doubt(&self, learned: &Learned) -> Option<String> {
        let lacking = self.lacking.as_ref().map(|field| format!("no item has {field}, which the model reads"));
        lacking.or_else(|| learned.terms.is_empty().then(|| "the model has no field to go by".to_owned()))
    }

    fn fields(&self) -> &[String] {
        &self.names[..self.names.len() - self.signals.len()]
    }

    fn signal(&self, signal: usize, row: usize) -> Cell<'static> {
        Some(self.signals[signal][row]).filter(|value| !value.is_nan()).map_or(Cell::MISSING, Cell::Number)
    }

    fn account(&self, learned: &Learned, row: usize, record: &Record) -> Account {
        let fields = &self.names;
        let texts = self.fields().iter().map(|field| record.borrowed_text(field).unwrap_or_default());
        let signals = (0..self.signals.len()).map(|signal| self.signal(signal, row).text());
        let texts: Vec<Cow<str>> = texts.chain(signals).collect();
        let text_of = |field: &str| fields.iter().position(|own| own == field).map_or("", |place| &texts[place]);
        let mut total = learned.start;
        let mut doubt = None;
        let step =
            |name: String, points: f64, note: String| Step { name, points: tidy(points), note, ..Step::default() };
        let mut steps = vec![step("start".to_owned(), learned.start, String::new())];
        let mut words = Vec::new();
        let mut values = Vec::new();
        steps.reserve(learned.terms.len());
        for mut tally in BoundTerm::of(learned, fields, self.decimal) {
            let term = tally.term;
            let own_doubt = tally.count(
                |column| Cell::Text(&texts[column]),
                |value, points| {
                    total += points;
                    values.push((value.to_owned(), points));
                },
            );
            doubt = doubt.or(own_doubt.map(|(doubt, side)| (doubt, &term.fields[side])));
            if term.kind == TermKind::Text {
                values.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
                let rest = values.split_off(values.len().min(WORDS_SHOWN));
                steps.extend(values.iter().map(|(word, points)| step(format!("\"{word}\""), *points, String::new())));
                let points = rest.iter().map(|(_, points)| points).sum();
                let note = format!("{} in {}", rest.len(), term.name());
                steps.extend((!rest.is_empty()).then(|| step("other words".to_owned(), points, note)));
                words.push(CountedWords { fields: term.fields.clone(), points: std::mem::take(&mut values) });
                continue;
            }
            for (value, points) in values.drain(..).filter(|(_, points)| term.kind != TermKind::Pair || *points != 0.0)
            {
                let own = text_of(&term.fields[0]);
                let note = match term.kind {
                    _ if value.is_empty() => "no value".to_owned(),
                    TermKind::Category if term.points.of(&value).is_none() => shown(own) + ", never seen",
                    TermKind::Category => shown(own),
                    TermKind::Number if own.len() > 12 => value,
                    TermKind::Number => [own, " (", &value, ")"].concat(),
                    _ => shown(&value),
                };
                // A field has one step, whether it is a list or is read both as a code and as an amount.
                let name = term.name();
                match steps[1..].iter_mut().find(|earlier| earlier.name == name) {
                    None => steps.push(step(name, points, note)),
                    Some(earlier) => {
                        earlier.points = tidy(earlier.points + points);
                        match term.kind {
                            TermKind::List => earlier.note += &format!(", {note}"),
                            TermKind::Category => earlier.note = note,
                            _ => {}
                        }
                    }
                }
            }
        }
        steps[1..].sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        let doubt = doubt.map(|(doubt, field)| match doubt {
            Doubt::Missing => ("missing_value", format!("its {field} is missing")),
            Doubt::Unreadable => ("unreadable_value", format!("its {field} is unreadable")),
            Doubt::NeverSeen => ("never_seen", format!("the model has never seen {field} '{}'", shown(text_of(field)))),
            Doubt::Illegible(illegible) => (illegible.flag(), format!("its {field} is {}", illegible.in_words())),
            Doubt::NoKnownWord => ("no_known_word", format!("the model knows no word of its {field}")),
        });
        Account { total, steps, words, doubt: self.general_doubt(learned).map(|why| ("missing_value", why)).or(doubt) }
    }
}

/// Drops the digits that only make a word's points long to print.
fn tidy(points: f64) -> f64 {
    (points * 1e9).round() / 1e9 + 0.0
}

impl Scorer for LearnedScorer {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        let Some(learned) = &card.learned else {
            return Ok(Engine::new(card, &self.inputs).starting_at(f64::NAN).score(queue));
        };
        let of_table = |first_row: usize, table: &Table| {
            let cell = |column: usize, row: usize| match table.columns.get(column) {
                Some(cells) => cells[row],
                None => self.signal(column - table.columns.len(), first_row + row),
            };
            let mut items = vec![(learned.start, false); table.len];
            // A term at a time, so that its points stay in the cache.
            for mut tally in BoundTerm::of(learned, &self.names, self.decimal) {
                for (row, (total, is_doubted)) in items.iter_mut().enumerate() {
                    *is_doubted |= tally.count(|column| cell(column, row), |_, points| *total += points).is_some();
                }
            }
            Ok(items)
        };
        let (points, doubted): (Vec<f64>, Vec<bool>) =
            queue.scan(self.fields(), of_table)?.into_iter().flatten().unzip();
        let mut scored = Engine::new(card, &self.inputs).starting_from(&points).score(queue);
        let doubts_all = self.general_doubt(learned).is_some();
        for (marks, is_doubted) in Arc::make_mut(&mut scored.marks).iter_mut().zip(doubted) {
            if (is_doubted || doubts_all) && !marks.has(Marks::EXCLUDED) {
                *marks = marks.with(Marks::UNSCORED);
            }
        }
        Ok(scored)
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        let Some(learned) = &card.learned else {
            return Explanation { unscored: Some(NOT_FITTED.to_owned()), ..Explanation::default() };
        };
        let Account { total, steps, words, doubt } = self.account(learned, row, record);
        let mut explanation = Engine::new(card, &self.inputs).starting_at(total).explain(row, record);
        let Some(score) = explanation.score else { return explanation };
        explanation.steps.splice(..0, steps);
        explanation.words = words;
        let percent = chance(score) * 100.0;
        let in_words = match percent {
            ..0.1 => "under 0.1%".to_owned(),
            ..9.95 => format!("{percent:.1}%"),
            ..99.0 => format!("{percent:.0}%"),
            _ => "over 99%".to_owned(),
        };
        explanation.notes.push(format!("Estimated chance that it is real: {in_words}."));
        explanation.columns.push(("chance", in_words.replace("under ", "<").replace("over ", ">")));
        explanation.extra.insert("chance".to_owned(), ((percent * 1e4).round() / 1e6).into());
        if let Some((flag, why)) = doubt {
            explanation.flags.push(flag.to_owned());
            explanation.unscored = Some(why);
        }
        explanation
    }

    fn sections(&self, card: &Scorecard, _: &Queue, _: usize, record: &Record) -> Vec<Section> {
        let mut sections = Section::featuring(&card.details, record);
        let Some(learned) = &card.learned else { return sections };
        for field in learned.terms.iter().filter(|term| term.kind == TermKind::Text).flat_map(|term| &term.fields) {
            let Some(text) = record.text(field) else { continue };
            sections.push(Section { title: field.clone(), body: Body::Text(text, Vec::new()) });
        }
        sections
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
