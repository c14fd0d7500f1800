//! The text and the explanation of the rows on and near the screen.

use color_eyre::eyre::Result;
use foldhash::HashMap;

use crate::dataset::Analysis;
use crate::queue::Record;
use crate::score::Explanation;
use crate::state::{Inbox, Job, Lane, Revision};

/// Items far from the screen are forgotten once there are this many.
const KEPT_ITEMS: usize = 2000;

pub struct Item {
    pub record: Record,
    pub explanation: Explanation,
}

#[derive(Default)]
pub struct Items {
    /// An outdated one stays until its successor has come, so that no row blinks.
    by_row: HashMap<u32, (Revision, Item)>,
    asked: (Revision, Vec<u32>),
    inbox: Inbox<Result<Vec<(u32, Item)>>>,
}

impl Items {
    pub fn get(&self, row: u32) -> Option<&Item> {
        self.by_row.get(&row).map(|(_, item)| item)
    }

    pub fn fetch(&mut self, visible: &[u32], near: &[u32], revision: Revision, analysis: &Analysis) -> Option<Job> {
        if self.by_row.len() > KEPT_ITEMS {
            self.by_row.retain(|row, _| near.contains(row));
        }
        let is_lacking = |row: &u32| self.by_row.get(row).is_none_or(|(stamp, _)| *stamp < revision);
        let lacking =
            [visible, near].into_iter().map(|rows| rows.iter().copied().filter(is_lacking).collect::<Vec<_>>());
        let asked = (revision, lacking.into_iter().find(|rows| !rows.is_empty()).unwrap_or_default());
        if std::mem::replace(&mut self.asked, asked.clone()) == asked || asked.1.is_empty() {
            return None;
        }
        let (rows, analysis) = (asked.1, analysis.clone());
        Some(self.inbox.job("items", Lane::Newest, revision, move || {
            let records = analysis.queue.records(&rows.iter().map(|&row| row as usize).collect::<Vec<_>>())?;
            let item = |(row, record)| (row, Item { explanation: analysis.explain(row as usize, &record), record });
            Ok(rows.into_iter().zip(records).map(item).collect())
        }))
    }

    pub fn receive(&mut self) -> Result<()> {
        while let Some((stamp, fetched)) = self.inbox.take() {
            for (row, item) in fetched? {
                if self.by_row.get(&row).is_none_or(|(known, _)| *known < stamp) {
                    self.by_row.insert(row, (stamp, item));
                }
            }
        }
        Ok(())
    }
}
