//! What has been read of a backlog, in what order, and which of it the order offered.

use cutline_core::policy::stopping::Progress;
use cutline_core::queue::{Marks, Queue, Truth};
use foldhash::HashMap;

use crate::dataset::Analysis;
use crate::dataset::labels::header_truth;
use crate::store::{ChosenBy, Review};

/// The items of a backlog that have been read, from the file's labels and the store's reviews.
pub struct ReadingHistory {
    /// The rows that came with a label, and then those reviewed, in the order of their first reviews.
    pub rows: Vec<u32>,
    /// The label of each row in `rows`, and no other.
    pub labels: Vec<Truth>,
    /// For each row, whether it is still to be read.
    pub is_unread: Vec<bool>,
    pub progress: Progress,
}

impl ReadingHistory {
    pub fn of(analysis: &Analysis, reviews: &HashMap<u32, Review>) -> ReadingHistory {
        let queue = &analysis.queue;
        let is_trusted = !header_truth::is_untrusted(&analysis.request, queue);
        let mut truth = if is_trusted { queue.truth.to_vec() } else { vec![Truth::Unlabelled; queue.len()] };
        let mut is_unread: Vec<bool> = (0..queue.len()).map(|row| is_an_item(queue, row)).collect();
        let mut progress = Progress::of(is_unread.iter().filter(|&&is_unread| is_unread).count());

        let judged = reviews.iter().map(|(&row, review)| (row as usize, review));
        let mut judged: Vec<(usize, &Review)> =
            judged.filter(|&(row, review)| review.judgement.is_some() && is_unread.get(row) == Some(&true)).collect();
        judged.sort_unstable_by_key(|&(row, review)| (review.first_number, row));
        for (copy, first) in (0..queue.len()).filter_map(|row| Some((row, queue.repeated(row)? as usize))) {
            truth[first] = truth[first].of_copies(truth[copy]);
        }
        for &(row, review) in &judged {
            truth[row] = review.truth_over(truth[row]);
            is_unread[row] = false;
        }
        let given: Vec<usize> =
            (0..queue.len()).filter(|&row| is_unread[row] && truth[row] != Truth::Unlabelled).collect();
        let judged = judged.into_iter().map(|(row, review)| (row, review.chosen_by == ChosenBy::Model));

        let mut rows = Vec::new();
        let mut labels = vec![Truth::Unlabelled; queue.len()];
        for (row, was_offered) in given.into_iter().map(|row| (row, false)).chain(judged) {
            labels[row] = truth[row];
            is_unread[row] = false;
            progress.add(truth[row], was_offered);
            rows.push(row as u32);
        }
        ReadingHistory { rows, labels, is_unread, progress }
    }

    /// How many items had been read when each real one was found, itself included.
    pub fn finds(&self) -> Vec<usize> {
        let reads = self.rows.iter().zip(1..);
        reads.filter(|&(&row, _)| self.labels[row as usize] == Truth::Real).map(|(_, reads)| reads).collect()
    }
}

/// One row stands for all copies of an item, and what a model's check excludes is not to be read.
fn is_an_item(queue: &Queue, row: usize) -> bool {
    !queue.marks[row].has(Marks::EXCLUDED) && queue.repeated(row).is_none_or(|first| first as usize == row)
}
