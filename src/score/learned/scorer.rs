//! Scores a queue by a learned model's points, and explains one item's.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use cutline_core::queue::{Cell, DecimalMark, Queue, Record, Table};
use eyre::Result;

use super::account::{Account, WORDS_SHOWN};
use super::reasons::Reading;
use super::signals;
use super::tally::Bindings;
use super::term::{Learned, TermKind, chance};
use crate::engine::mark_unscored;
use crate::{Body, Context, Engine, Explanation, Inputs, Model, Reason, Scorecard, Scorer, Section};

const NOT_FITTED: &str = "the model has too few labels to learn from";

struct LearnedScorer {
    /// For the checks, signals and guards that a user has added.
    inputs: Inputs,
    decimal: Option<DecimalMark>,
    /// A field that the model reads and no item has. Only a stream gets this far with such a field.
    lacking: Option<String>,
    /// The fields that the model was prepared for, and then the message signals.
    names: Vec<String>,
    /// The terms that the scorer was prepared for, with their places in `names`.
    prepared: Option<(Arc<Learned>, Bindings)>,
    /// A column for each message signal, or nothing when the model reads none.
    signals: Vec<Vec<f64>>,
    /// The message model that gave the signals, which can quote the words behind them.
    messages: Option<Model>,
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    let mut names = card.fitted_fields();
    let unseen: Vec<String> = names.iter().filter(|field| queue.find_field(field).is_none()).cloned().collect();
    if !unseen.is_empty() {
        // A nested field is noted only once it has been asked for.
        queue.scan(&unseen, |_, _| Ok(()))?;
    }
    let lacking = unseen.into_iter().find(|field| queue.find_field(field).is_none());
    let mut signals = Vec::new();
    let mut messages = None;
    if let Some(learned) = &card.learned
        && let Some(version) = signals::version_read_by(learned)
    {
        let model;
        (model, signals) = signals::read(queue, version, signals::skips_urgency(learned))?;
        names.extend(signals::names(version));
        messages = Some(model);
    }
    let mut prepared =
        card.learned.clone().map(|learned| (learned.clone(), Bindings::new(&learned, &names, queue.decimal)));
    if let Some((learned, bindings)) = prepared.as_mut().filter(|_| context.keeps_readings_of(queue)) {
        bindings.read_ahead(learned, queue, WORDS_SHOWN)?;
    }
    Ok(Arc::new(LearnedScorer {
        prepared,
        names,
        signals,
        messages,
        inputs: Inputs::default().fill(card, queue)?,
        decimal: queue.decimal,
        lacking,
    }))
}

impl LearnedScorer {
    /// A reason to trust the model with no item at all.
    fn general_doubt(&self, learned: &Learned) -> Option<String> {
        let lacking = self.lacking.as_ref().map(|field| format!("no item has {field}, which the model reads"));
        lacking.or_else(|| learned.terms.is_empty().then(|| "the model has no field to go by".to_owned()))
    }

    /// A card that has been edited since has terms of its own.
    fn bindings(&self, learned: &Learned) -> Cow<'_, Bindings> {
        match &self.prepared {
            Some((prepared, bindings)) if std::ptr::eq(&**prepared, learned) => Cow::Borrowed(bindings),
            _ => Cow::Owned(Bindings::new(learned, &self.names, self.decimal)),
        }
    }

    fn fields(&self) -> &[String] {
        &self.names[..self.names.len() - self.signals.len()]
    }

    fn signal(&self, signal: usize, row: usize) -> Cell<'static> {
        Some(self.signals[signal][row]).filter(|value| !value.is_nan()).map_or(Cell::MISSING, Cell::Number)
    }

    /// The item's text for each of `names`.
    fn texts<'a>(&self, row: usize, record: &'a Record) -> Vec<Cow<'a, str>> {
        let texts = self.fields().iter().map(|field| record.borrowed_text(field).unwrap_or_default());
        let signals = (0..self.signals.len()).map(|signal| self.signal(signal, row).text());
        texts.chain(signals).collect()
    }

    fn account(&self, learned: &Learned, row: usize, record: &Record) -> Account {
        let mut account = Account::of(learned, &self.bindings(learned), row, &self.texts(row, record));
        if let Some(why) = self.general_doubt(learned) {
            account.doubt = Some(("missing_value", why));
        }
        account
    }

    /// Each row's points, and whether the model doubts the row. `table` starts at the queue's `first_row`.
    fn score_table(&self, learned: &Learned, first_row: usize, table: &Table) -> Vec<(f64, bool)> {
        let mut items = vec![(learned.start, false); table.len];
        // A term at a time, so that the term's points stay in the cache.
        for mut bound in self.bindings(learned).terms(learned, 0) {
            for (row, (total, is_doubted)) in items.iter_mut().enumerate() {
                let doubt = bound.count(
                    Some(first_row + row),
                    |column| self.cell(table, first_row, column, row),
                    |_, points| *total += points,
                );
                *is_doubted |= doubt.is_some();
            }
        }
        items
    }

    /// A cell of `table`. The message signals follow the table's own columns.
    #[inline]
    fn cell<'a>(&self, table: &Table<'a>, first_row: usize, column: usize, row: usize) -> Cell<'a> {
        match table.columns.get(column) {
            Some(cells) => cells[row],
            None => self.signal(column - table.columns.len(), first_row + row),
        }
    }
}

impl Scorer for LearnedScorer {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        let Some(learned) = &card.learned else {
            return Ok(Engine::new(card, &self.inputs).starting_at(f64::NAN).score(queue));
        };
        let tables = queue.scan(self.fields(), |first_row, table| Ok(self.score_table(learned, first_row, table)))?;
        let (points, doubted): (Vec<f64>, Vec<bool>) = tables.into_iter().flatten().unzip();
        let mut scored = Engine::new(card, &self.inputs).starting_from(&points).score(queue);
        let doubts_all = self.general_doubt(learned).is_some();
        mark_unscored(&mut scored, |row| doubts_all || doubted[row]);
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
        explanation.columns.push(("chance", in_words.replace("under ", "<").replace("over ", ">")));
        explanation.extra.insert("chance".to_owned(), ((percent * 1e4).round() / 1e6).into());
        explanation.chance = Some(in_words);
        if let Some((flag, why)) = doubt {
            explanation.flags.push(flag.to_owned());
            explanation.unscored = Some(why);
        }
        explanation
    }

    fn reasons(&self, card: &Scorecard, row: usize, record: &Record) -> Vec<Reason> {
        let Some(learned) = &card.learned else { return Vec::new() };
        let as_message = self.messages.as_ref().map(|messages| messages.explain(row, record));
        Reading { inputs: &self.names, texts: &self.texts(row, record), decimal: self.decimal, as_message }
            .reasons(learned)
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
