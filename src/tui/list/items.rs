//! The text and the explanation of the rows on and near the screen.

use cutline_app::state::{Inbox, Job, Lane, Revision, Topic, TriageState};
use cutline_core::queue::{Queue, Record};
use cutline_engine::explain::format::value;
use cutline_score::Explanation;
use eyre::Result;
use foldhash::HashMap;
use unicode_width::UnicodeWidthStr;

use super::reading::ItemText;

/// Items far from the screen are forgotten once there are this many.
const KEPT_ITEMS: usize = 2000;
/// Few rows are fetched ahead at a time, since the rows that come on screen meanwhile must wait for that fetch.
const ROWS_AHEAD_AT_ONCE: usize = 8;

/// What has been fetched for one row.
pub(crate) struct Item {
    pub record: Record,
    pub(crate) explanation: Explanation,
    pub reading: ItemText,
}

impl Item {
    /// The item's cell in a column that the model adds.
    pub(crate) fn extra(&self, heading: &str) -> Option<&str> {
        self.explanation.columns.iter().find(|(own, _)| *own == heading).map(|(_, text)| text.as_str())
    }
    /// The model's flags on one line.
    pub(crate) fn flags(&self) -> String {
        self.explanation.flags.iter().map(|name| format!("⚑ {}", name.replace('_', " "))).collect::<Vec<_>>().join(" ")
    }
}

/// The widest value so far of each column that needs an item's text. The widths only grow, so columns hold still.
#[derive(Default)]
pub(crate) struct Sizes {
    pub id: usize,
    /// The width before the decimal point, and the width from the point on.
    score: (usize, usize),
    pub title: usize,
    pub flags: usize,
    /// The model's own columns, by their headings.
    pub(crate) extras: Vec<(&'static str, usize)>,
}

/// Splits a number before its decimal point.
fn at_point(number: &str) -> (&str, &str) {
    number.split_at(number.find('.').unwrap_or(number.len()))
}

impl Sizes {
    /// The width of the column of scores.
    pub(crate) fn score(&self) -> usize {
        self.score.0 + self.score.1
    }

    /// Whether every item so far has nothing but its id to go by.
    pub(crate) fn is_untitled(&self) -> bool {
        self.title > 0 && self.id == 0
    }

    /// A score, padded so that a column of scores lines up on the decimal point.
    pub(crate) fn aligned(&self, score: f64) -> String {
        let text = value(score);
        let (before, after) = self.score;
        let (whole, fraction) = at_point(&text);
        format!("{whole:>before$}{fraction:<after$}")
    }

    /// Widens each column to fit a newly fetched item.
    fn include(&mut self, item: &Item, queue: &Queue) {
        // An item with no title is listed by its id already.
        let id = queue.id_of(&item.record);
        if id != item.reading.title {
            self.id = self.id.max(id.width());
        }
        let score = item.explanation.score.map(value).unwrap_or_default();
        let (whole, fraction) = at_point(&score);
        self.score = (self.score.0.max(whole.len()), self.score.1.max(fraction.len()));
        self.title = self.title.max(item.reading.title.width());
        self.flags = self.flags.max(item.flags().width());
        for (heading, text) in &item.explanation.columns {
            match self.extras.iter_mut().find(|(known, _)| known == heading) {
                Some((_, width)) => *width = text.width().max(*width),
                None => self.extras.push((heading, text.width())),
            }
        }
    }
}

/// The fetched items, by row.
#[derive(Default)]
pub(crate) struct Items {
    /// An outdated item stays until its successor has come, so that no row blinks.
    by_row: HashMap<u32, (Revision, Item)>,
    pub(crate) sizes: Sizes,
    /// The last request, which is not made twice.
    asked: (Revision, Vec<u32>),
    inbox: Inbox<Result<Vec<(u32, Item)>>>,
}

impl Items {
    pub(crate) fn get(&self, row: u32) -> Option<&Item> {
        self.by_row.get(&row).map(|(_, item)| item)
    }

    /// The first `most` of these rows that have no item as new as `revision`.
    fn lacking(&self, rows: &[u32], most: usize, revision: Revision) -> Vec<u32> {
        let lacking = rows.iter().filter(|row| self.by_row.get(row).is_none_or(|(stamp, _)| *stamp < revision));
        lacking.take(most).copied().collect()
    }

    /// A job for the visible rows that are lacking, or when there are none, for a few rows nearby.
    pub(crate) fn fetch(
        &mut self,
        visible: &[u32],
        near: &[u32],
        name: &'static str,
        state: &TriageState,
    ) -> Option<Job> {
        let revision = state.revision(Topic::Scores);
        if self.by_row.len() > KEPT_ITEMS {
            self.by_row.retain(|row, _| near.contains(row));
        }
        let mut rows = self.lacking(visible, usize::MAX, revision);
        if rows.is_empty() {
            rows = self.lacking(near, ROWS_AHEAD_AT_ONCE, revision);
        }
        let asked = (revision, rows.clone());
        let is_repeat = self.asked == asked;
        self.asked = asked;
        if is_repeat || rows.is_empty() {
            return None;
        }
        let analysis = state.evaluation().analysis.clone();
        let telling = state.evaluation().telling_fields().all();
        Some(self.inbox.job(name, Lane::Newest, revision, move || {
            let records = analysis.queue.records(&rows.iter().map(|&row| row as usize).collect::<Vec<_>>())?;
            let mut items = Vec::new();
            for (row, record) in rows.into_iter().zip(records) {
                let reading = ItemText::of(&analysis.queue, row as usize, &record, &telling);
                let explanation = analysis.explain_in_words(row as usize, &record);
                items.push((row, Item { explanation, reading, record }));
            }
            Ok(items)
        }))
    }

    /// Takes in the items that jobs have fetched.
    pub(crate) fn receive(&mut self, queue: &Queue) -> Result<()> {
        while let Some((stamp, fetched)) = self.inbox.take() {
            for (row, item) in fetched? {
                if self.by_row.get(&row).is_none_or(|(known, _)| *known < stamp) {
                    self.sizes.include(&item, queue);
                    self.by_row.insert(row, (stamp, item));
                }
            }
        }
        Ok(())
    }
}
