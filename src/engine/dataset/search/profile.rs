//! What each field usually holds, from a sample: for choosing columns, ordering fields and completing values.

use cutline_core::queue::Queue;
use cutline_core::sorting::Ordered;
use eyre::Result;
use foldhash::HashMap;
use unicode_width::UnicodeWidthStr;

use super::plain_text::plain_fields;

/// Neighbouring rows share a read, so the sample is a few runs of them.
const RUNS: usize = 8;
const RUN: usize = 50;
const MOST_FIELDS: usize = 500;
/// A longer value is running text, not a category.
const LONGEST_VALUE: usize = 80;

/// A summary of each field in a sample of a queue.
#[derive(Clone, Default)]
pub struct Profile {
    /// In the file's order.
    pub fields: Vec<FieldSummary>,
    /// The size of the sample.
    items: usize,
}

/// What one field holds in the sample.
#[derive(Clone)]
pub struct FieldSummary {
    pub name: String,
    /// How many items of the sample have a value.
    filled: usize,
    /// Nine in ten values take no more columns than this.
    pub width: usize,
    /// The short values with their counts, the commonest first.
    pub values: Vec<(String, usize)>,
}

impl Profile {
    pub fn of(queue: &Queue) -> Result<Profile> {
        let step = (queue.len() / RUNS).max(RUN);
        let rows: Vec<usize> = (0..RUNS).flat_map(|run| run * step..(run * step + RUN).min(queue.len())).collect();
        let mut columns: Vec<(String, Vec<String>)> = Vec::new();
        for record in queue.records(&rows)?.iter().filter(|record| record.fault.is_none()) {
            for (name, text) in plain_fields(record).into_iter().take(MOST_FIELDS) {
                match columns.iter().position(|(known, _)| *known == name) {
                    Some(place) => columns[place].1.push(text),
                    None if columns.len() < MOST_FIELDS => columns.push((name, vec![text])),
                    None => {}
                }
            }
        }
        Ok(Profile { fields: columns.into_iter().map(summarise).collect(), items: rows.len() })
    }

    pub fn field(&self, name: &str) -> Option<&FieldSummary> {
        self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))
    }

    /// Whether most items have this very value, so that it says little about any one item.
    pub fn is_usual(&self, name: &str, value: &str) -> bool {
        let commonest = self.field(name).and_then(|field| field.values.first());
        self.items >= 20 && commonest.is_some_and(|(usual, count)| usual == value && count * 2 > self.items)
    }

    /// Whether fewer than a quarter of the items have this field.
    pub fn is_rare(&self, name: &str) -> bool {
        self.field(name).is_some_and(|field| field.filled * 4 < self.items)
    }

    /// The fields that sort most items into a few kinds, those with words for values first.
    pub fn categories(&self) -> Vec<&FieldSummary> {
        let mut fields: Vec<&FieldSummary> = self.fields.iter().filter(|field| field.is_category(self.items)).collect();
        fields.order_by_key(|field| field.is_numeric());
        fields
    }
}

impl FieldSummary {
    /// Whether most of the sample's `items` have a short value, the values repeat, and no value is nearly everywhere.
    fn is_category(&self, items: usize) -> bool {
        let filled: usize = self.values.iter().map(|(_, count)| count).sum();
        filled * 2 > items && self.values.len() * 2 <= filled && self.values[0].1 * 10 < filled * 7
    }

    pub fn is_numeric(&self) -> bool {
        self.values.iter().all(|(value, _)| value.parse::<f64>().is_ok())
    }
}

fn summarise((name, texts): (String, Vec<String>)) -> FieldSummary {
    let mut widths: Vec<usize> = texts.iter().map(|text| text[..text.floor_char_boundary(1000)].width()).collect();
    widths.sort_unstable();
    let mut counts: HashMap<String, usize> = HashMap::default();
    for text in texts.into_iter().filter(|text| text.len() <= LONGEST_VALUE && !text.contains('\n')) {
        *counts.entry(text).or_default() += 1;
    }
    let mut values: Vec<(String, usize)> = counts.into_iter().collect();
    values.order_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    FieldSummary { name, filled: widths.len(), width: widths[widths.len() * 9 / 10], values }
}
