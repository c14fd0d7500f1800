//! Likeliest first: the order of the unread items, made again behind the screen after each review.

use std::sync::{Arc, Mutex, PoisonError};

use cutline_core::policy::stopping::Outlook;
use cutline_core::queue::Truth;
use cutline_engine::dataset::backlog::ReadingHistory;
use cutline_engine::dataset::{Analysis, Evaluation};
use cutline_score::backlog::{Order, Ranker};
use eyre::Result;

use super::jobs::{Inbox, Lane};
use super::outbox::Outbox;
use super::reviews::Reviews;
use super::revision::{Revision, Topic};

/// What the items' vectors were made from: how many rows, and which fields. A review changes neither.
type VectorOrigin = (usize, Vec<String>);

/// The items' vectors, which take long to make and so are kept from one ranking to the next.
type KeptRanker = Mutex<Option<(VectorOrigin, Ranker)>>;

/// The order in which to read, and how near the reading is to its end.
pub struct Ranking {
    pub order: Order,
    pub outlook: Outlook,
    /// How many items had been read when each real item was found.
    pub finds: Vec<usize>,
    /// The fields whose words the order goes by.
    pub fields: Vec<String>,
}

/// Keeps the ranking up to date. It holds for one numbering of the rows, and is replaced when that changes.
#[derive(Default)]
pub(crate) struct Likeliest {
    ranker: Arc<KeptRanker>,
    /// What had been read at the last ranking that was asked for, with the revision and the target at that time.
    asked: Option<(ReadingHistory, Revision, f64)>,
    ranking: Option<Ranking>,
    inbox: Inbox<Result<Ranking>>,
}

impl Likeliest {
    /// `None` until the items' words have been read.
    pub(crate) fn ranking(&self) -> Option<&Ranking> {
        self.ranking.as_ref()
    }

    pub(crate) fn reading(&self) -> Option<&ReadingHistory> {
        self.asked.as_ref().map(|(reading, ..)| reading)
    }

    /// Forgets the order, and keeps the vectors, which take long to make.
    pub(crate) fn restart(&mut self) {
        *self = Likeliest { ranker: self.ranker.clone(), ..Likeliest::default() };
    }

    /// Takes in a new order, and asks for the next when the reviews have changed. True when it did either.
    pub(crate) fn keep_up(
        &mut self,
        words: &str,
        evaluation: &Evaluation,
        reviews: &Reviews,
        outbox: &mut Outbox,
    ) -> Result<bool> {
        let newest = std::iter::from_fn(|| self.inbox.take()).max_by_key(|(stamp, _)| *stamp);
        let has_come = newest.is_some();
        if let Some((_, ranking)) = newest {
            self.ranking = Some(ranking?);
        }
        let changed = outbox.revisions.of(Topic::Reviews);
        let max_miss = evaluation.goals.max_miss;
        if self.asked.as_ref().is_some_and(|&(_, since, target)| since >= changed && target == max_miss) {
            return Ok(has_come);
        }
        let reading = ReadingHistory::of(evaluation, reviews.by_row());
        let stamp = outbox.revisions.advance(Topic::Anything);
        let labels = reading.labels.clone();
        let progress = reading.progress.clone();
        let finds = reading.finds();
        let analysis = evaluation.analysis.clone();
        let words = words.to_owned();
        let kept = self.ranker.clone();
        outbox.jobs.push(self.inbox.job("likeliest", Lane::Newest, stamp, move || {
            let (order, fields) = rank(&kept, &analysis, &labels, &words)?;
            Ok(Ranking { order, outlook: progress.outlook(max_miss), finds, fields })
        }));
        self.asked = Some((reading, stamp, max_miss));
        Ok(true)
    }
}

/// The order of the items, and the fields that it goes by. The vectors are made again only when their origin differs.
fn rank(kept: &KeptRanker, analysis: &Analysis, labels: &[Truth], words: &str) -> Result<(Order, Vec<String>)> {
    let origin = (labels.len(), analysis.backlog_fields()?);
    let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
    let ranker = match kept.take().filter(|(own, _)| *own == origin) {
        Some((_, ranker)) => ranker,
        None => analysis.ranker(&analysis.backlog_hindsight()?)?,
    };
    let ((_, fields), ranker) = kept.insert((origin, ranker));
    let order = ranker.order(labels, &analysis.first_order(words));
    Ok((order, fields.clone()))
}
