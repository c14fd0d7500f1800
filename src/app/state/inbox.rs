//! Which items need a person, and where the others are.

use cutline_core::parallel;
use cutline_core::policy::Rule;
use cutline_core::queue::pulled::{self, State};
use cutline_core::queue::{Queue, Time, Truth};
use cutline_engine::dataset::Evaluation;
use cutline_engine::store::{Review, Stamp};
use eyre::Result;
use foldhash::HashMap;
use jiff::Timestamp;

/// Where one item is, for one person at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pile {
    /// It needs a person, and nobody has claimed it.
    #[default]
    Unclaimed,
    Mine,
    WithOthers,
    Snoozed,
    /// The setting on screen would close it. Under a stop, it was also closed before the stop.
    Closing,
    /// A person has decided it, here or in its console.
    Decided,
    Excluded,
}

impl Pile {
    /// Whether the item is in this person's inbox.
    #[inline]
    pub fn is_waiting(self) -> bool {
        matches!(self, Pile::Unclaimed | Pile::Mine)
    }
}

/// How many rows each pile has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PileCounts {
    rows: [u64; Pile::Excluded as usize + 1],
    /// When the oldest waiting item came.
    pub oldest: Option<Time>,
    /// When the next snoozed item comes back.
    pub next_wake: Option<Timestamp>,
}

impl PileCounts {
    pub fn of(&self, pile: Pile) -> u64 {
        self.rows[pile as usize]
    }

    pub fn waiting(&self) -> u64 {
        self.of(Pile::Unclaimed) + self.of(Pile::Mine)
    }
}

/// Every row's pile.
pub struct Piles {
    pub by_row: Vec<Pile>,
    pub counts: PileCounts,
}

impl Piles {
    /// `settled` is [`settled_in_file`], and `viewer` says who is looking and when. A blind review sets no item apart
    /// by its outcome or by the file's label, since it is there to judge without them.
    pub fn sort(
        evaluation: &Evaluation,
        reviews: &HashMap<u32, Review>,
        settled: &[bool],
        viewer: &Stamp,
        is_blind: bool,
    ) -> Piles {
        let queue = &evaluation.queue;
        let decider = evaluation.decider();
        // A queue in doubt closes nothing, so all of it needs a person.
        let may_close = evaluation.doubts().is_empty() && !is_blind;
        let mut by_row = parallel::map_rows(queue.len(), |row| match decider.rule(row, evaluation.setting) {
            Rule::Check => Pile::Excluded,
            _ if settled[row] && !is_blind => Pile::Decided,
            // The queue has its reviewed truths from the first rows on, and `reviews` comes a moment later.
            _ if queue.truth[row] != queue.label_of(row) => Pile::Decided,
            rule if may_close && rule.closes() && !evaluation.is_held_by_the_stop(row) => Pile::Closing,
            _ => Pile::Unclaimed,
        });
        let mut counts = PileCounts::default();
        for (&row, review) in reviews {
            let Some(pile) = by_row.get_mut(row as usize).filter(|pile| **pile != Pile::Excluded) else { continue };
            *pile = after_review(*pile, review, viewer);
            if *pile == Pile::Snoozed {
                counts.next_wake = counts.next_wake.into_iter().chain(review.snoozed_until).min();
            }
        }
        for (row, &pile) in by_row.iter().enumerate() {
            counts.rows[pile as usize] += 1;
            if pile.is_waiting()
                && let Some(time) = queue.time_of(row)
                && counts.oldest.is_none_or(|oldest| time < oldest)
            {
                counts.oldest = Some(time);
            }
        }
        Piles { by_row, counts }
    }
}

/// An item that someone was unsure of, or has reopened, needs a person whatever the setting and the file say.
fn after_review(pile: Pile, review: &Review, viewer: &Stamp) -> Pile {
    let is_open_again = review.judgement.is_some() || review.reopened;
    match &review.claim {
        _ if review.is_settled() => Pile::Decided,
        _ if pile == Pile::Decided && !is_open_again => Pile::Decided,
        _ if review.snoozed_until.is_some_and(|until| until > viewer.at) => Pile::Snoozed,
        Some(claim) if claim.who == viewer.who => Pile::Mine,
        Some(_) => Pile::WithOthers,
        None if is_open_again => Pile::Unclaimed,
        None => pile,
    }
}

/// For each row, whether the export itself says that the item has been dealt with: by a label, or by its state in the
/// console. A file in which every item has a label is a record to go through again, so there a label settles nothing.
pub fn settled_in_file(queue: &Queue) -> Result<Vec<bool>> {
    let mut settled: Vec<bool> = (0..queue.len()).map(|row| queue.label_of(row) != Truth::Unlabelled).collect();
    if let Some(field) = queue.find_field(pulled::STATE) {
        let states = queue.scan(&[field], |_, table| {
            Ok(Vec::from_iter(table.columns[0].iter().map(|state| is_closed(&state.text()))))
        })?;
        for (settled, is_closed) in settled.iter_mut().zip(states.into_iter().flatten()) {
            *settled |= is_closed;
        }
    } else if !settled.contains(&false) {
        settled.fill(false);
    }
    Ok(settled)
}

fn is_closed(state: &str) -> bool {
    [State::Closed, State::ClosedByCutline, State::Dismissed].iter().any(|closed| closed.name() == state)
}
