//! Where an item's truth comes from beside the file's own label, and which labels may be learned from.
//!
//! `reviews.rs` lays the store's reviews over a queue. It uses `stored_keys.rs` for items whose key has changed since
//! they were reviewed, and `finder.rs` to find a key's rows.

pub mod finder;
pub(super) mod header_truth;
pub(super) mod reviews;
mod stored_keys;
