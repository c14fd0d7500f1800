//! An item with the grounds for its outcome, as a run makes it and as a closure keeps it.

use cutline_core::queue::Record;
use cutline_score::Explanation;
use rusqlite::Row;

use super::texts::Texts;
use super::{Past, Subject};
use crate::explain::breakdown::breakdown;

/// The places of an item's texts.
#[derive(Clone, Copy)]
enum Text {
    Rule,
    Why,
    Exception,
    Severity,
    Reason,
    Breakdown,
    Flags,
    Place,
    Item,
}

const TEXTS: usize = Text::Item as usize + 1;

/// An item, and the grounds for its outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct DecidedItem {
    pub subject: Subject,
    pub confidence: Option<f64>,
    pub score: Option<f64>,
    /// What people had decided of the item and its like, for whoever it is escalated to. It is not stored.
    pub past: Option<Box<Past>>,
    texts: Texts<TEXTS>,
}

/// What a run knows of an item when it has decided it.
pub(crate) struct ItemGrounds<'a> {
    pub rule: &'a str,
    pub why: &'a str,
    pub exception: Option<&'a str>,
    pub severity: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub confidence: Option<f64>,
    pub score: Option<f64>,
    pub explanation: &'a Explanation,
}

impl DecidedItem {
    /// The subject's columns, the numbers, and then the texts in their order.
    pub(super) const COLUMNS: &str = "key, content, id, title, time, labelled_real, confidence, score, \
        rule, why, exception, severity, reason, breakdown, flags, place, item";

    pub(crate) fn new(subject: Subject, record: &Record, grounds: ItemGrounds) -> DecidedItem {
        let ItemGrounds { rule, why, exception, severity, reason, confidence, score, explanation } = grounds;
        let texts = Texts::written(|texts| {
            for text in [Some(rule), Some(why), exception, severity, reason] {
                texts.add(text);
            }
            texts.add_json(&breakdown(&explanation.steps));
            texts.add_json(&explanation.flags);
            texts.add_shown(&record.place);
            texts.add_json(&record.fields);
        });
        DecidedItem { subject, confidence, score, past: None, texts }
    }

    /// From a row that starts with [`DecidedItem::COLUMNS`].
    pub(super) fn read(row: &Row) -> rusqlite::Result<DecidedItem> {
        let mut texts = [None; TEXTS];
        for (text, column) in texts.iter_mut().zip(8..) {
            *text = row.get_ref(column)?.as_str_or_null()?;
        }
        Ok(DecidedItem {
            subject: Subject::read(row)?,
            confidence: row.get(6)?,
            score: row.get(7)?,
            past: None,
            texts: Texts::of(texts),
        })
    }

    /// The last of [`DecidedItem::COLUMNS`].
    pub(super) fn texts(&self) -> [Option<&str>; TEXTS] {
        std::array::from_fn(|place| self.texts.get(place))
    }

    /// Gives the item other grounds than the policy's.
    pub(crate) fn overrule(&mut self, rule: &str, why: &str) {
        let mut texts = self.texts();
        texts[Text::Rule as usize] = Some(rule);
        texts[Text::Why as usize] = Some(why);
        texts[Text::Exception as usize] = None;
        self.texts = Texts::of(texts);
    }

    #[inline]
    fn text(&self, text: Text) -> Option<&str> {
        self.texts.get(text as usize)
    }

    /// The name of the rule that decided, such as `cleared`.
    pub fn rule(&self) -> &str {
        self.text(Text::Rule).unwrap_or_default()
    }

    /// The rule in words.
    pub fn why(&self) -> &str {
        self.text(Text::Why).unwrap_or_default()
    }

    /// The name of the exception that decided.
    pub fn exception(&self) -> Option<&str> {
        self.text(Text::Exception)
    }

    pub fn severity(&self) -> Option<&str> {
        self.text(Text::Severity)
    }

    /// The triager's own reason.
    pub fn reason(&self) -> Option<&str> {
        self.text(Text::Reason)
    }

    /// A JSON array of steps, each with a name and points.
    pub fn breakdown(&self) -> &str {
        self.text(Text::Breakdown).unwrap_or_default()
    }

    /// A JSON array of names.
    pub fn flags(&self) -> &str {
        self.text(Text::Flags).unwrap_or_default()
    }

    /// Such as `alerts.csv line 12`.
    pub fn place(&self) -> &str {
        self.text(Text::Place).unwrap_or_default()
    }

    /// A JSON object of all the item's fields.
    pub fn item(&self) -> &str {
        self.text(Text::Item).unwrap_or_default()
    }
}
