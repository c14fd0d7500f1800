//! A load that is under way. `items` gathers the decoded tables into a queue, and `refusals` decides whether the
//! values so far allow only one reading.

mod items;
mod refusals;

pub(super) use self::items::Evidence;
pub use self::items::LoadInProgress;
