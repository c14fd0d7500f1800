//! What was read of a backlog, in what order and by whom: a record for each item.

use cutline_core::policy::stopping::Outlook;
use cutline_core::queue::Truth;
use cutline_engine::dataset::backlog::ReadingHistory;
use cutline_engine::dataset::{Evaluation, Output};
use cutline_engine::explain::backlog as words;
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::Review;
use eyre::Result;
use foldhash::HashMap;
use serde_json::json;

use super::{Format, Put, trail, write};
use crate::state::ReviewLog;

const COLUMNS: [&str; 10] = ["read", "id", "title", "truth", "found", "chosen_by", "who", "at", "note", "stop"];

/// The reading of a backlog as it stands, with the reviews that say who read each item.
pub struct ReadingLog<'a> {
    pub evaluation: &'a Evaluation,
    pub reading: ReadingHistory,
    pub outlook: Outlook,
    reviews: HashMap<u32, Review>,
}

impl<'a> ReadingLog<'a> {
    pub fn of(log: &mut ReviewLog, evaluation: &'a Evaluation) -> Result<ReadingLog<'a>> {
        let reviewed = log.reviewed()?.into_iter();
        let reviews = reviewed.filter_map(|change| Some((change.row as u32, change.review?))).collect();
        let reading = ReadingHistory::of(evaluation, &reviews);
        let outlook = reading.progress.clone().outlook(evaluation.goals.max_miss);
        Ok(ReadingLog { evaluation, reading, outlook, reviews })
    }

    /// `None` for a row that only came with a label.
    pub fn review(&self, row: u32) -> Option<&Review> {
        self.reviews.get(&row).filter(|review| review.judgement.is_some())
    }

    /// The items read, in order. The last record also says how things stood when reading stopped.
    pub(crate) fn each_read(&self, put: Put) -> Result<()> {
        let queue = &self.evaluation.queue;
        let ReadingHistory { rows, labels, .. } = &self.reading;
        let verdict = words::verdict(&self.outlook, Terms::of(self.evaluation));
        let stop = format!("{}. {verdict} {}", words::headline(&self.outlook), words::ASSUMPTION);
        let mut read = 0;
        let mut found = 0;
        let wanted = rows.iter().map(|&row| row as usize);
        queue.convert_records(
            wanted,
            |row, record| (row, queue.id_of(record), queue.title_of(row, record)),
            |items| {
                for (row, id, title) in items {
                    let review = self.review(row as u32);
                    read += 1;
                    found += usize::from(labels[row] == Truth::Real);
                    put(json!({
                        "read": read,
                        "id": id,
                        "title": title,
                        "truth": if labels[row] == Truth::Unlabelled { "unsure" } else { labels[row].name() },
                        "found": found,
                        "chosen_by": review.map_or("file", |review| review.chosen_by.name()),
                        "who": review.map(|review| &review.stamp.who),
                        "at": review.map(|review| trail::moment(review.stamp.at)),
                        "note": self.reviews.get(&(row as u32)).map(Review::all_notes).filter(|all| !all.is_empty()),
                        "stop": (read == rows.len()).then_some(&stop),
                    }))?;
                }
                Ok(())
            },
        )
    }

    /// CSV when the name ends in .csv, else JSON Lines.
    pub fn export(&self, output: &Output) -> Result<u64> {
        output.write_with(|file| write(file, Format::of(output.path()), &COLUMNS, |put| self.each_read(put)))
    }
}
