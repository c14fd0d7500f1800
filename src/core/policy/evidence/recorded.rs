//! What the evidence takes from beyond the queue's own columns: the store's record, and rows that were left out.

use crate::policy::{Floor, SampleSource};
use crate::queue::Queue;

/// What a store knows of a queue's rows. Every list of rows ascends.
#[derive(Clone, Debug, Default)]
pub struct Recorded {
    /// The rows that were closed for real while nobody knew them to be real.
    pub closed_unknowingly: Vec<u32>,
    /// The rows that someone has looked at and was unsure of, or has reopened without a judgement.
    pub unsure: Vec<u32>,
    /// Each row's place in the random order, from 0 to 1. Empty when there are no `draws`.
    pub places: Vec<f64>,
    /// The draws, oldest first.
    pub draws: Vec<Draw>,
}

/// One time that closures were drawn for a check: by a plan, or by the runs of `apply` together.
#[derive(Clone, Debug)]
pub struct Draw {
    pub source: SampleSource,
    /// `None` when the draw's floor is not a floor of this queue, or was not the same in every run.
    pub floor: Option<Floor>,
    /// The rows that the draw chose among.
    pub closures: Vec<u32>,
    /// The rows that it chose.
    pub drawn: Vec<u32>,
}

/// Labelled rows that are not among the queue's, with the columns that decide them.
#[derive(Clone)]
pub struct Outside {
    pub place: OutsidePlace,
    pub queue: Queue,
}

/// Why some labelled rows are not among the queue's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutsidePlace {
    /// Before the chosen days. An owner may have changed something since, so these rows refute nothing.
    Before,
    /// After the chosen days.
    After,
    /// A model was learned from the rows.
    Fitted,
    /// In the triager's own file, and not in the file that it is compared with.
    OwnFile,
}
