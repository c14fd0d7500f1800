//! All inputs of a queue as one numbered run of records.
//!
//! A [`Source`] opens its files one after another, and takes blocks from each file only as they are asked for. Blocks
//! are kept, so that any record can be read again by its id. A record's id is its number in the whole run, which
//! becomes known once a pass has counted the blocks before the record.
//!
//! Start at `inputs`, which has the type. Each of these modules gives the type one more ability:
//!
//! | module | ability |
//! |---|---|
//! | `opening` | samples the first records, and reads the files to join |
//! | `pass` | goes through all records in order, parsing on every core |
//! | `fetch` | reads records again by their ids |
//! | `deriving`, `sparse` | adds fields that the files do not list |
//!
//! Three wrappers add fields to a format's blocks: `partition` from folder names, `derived` from other fields' text,
//! and `join` from other files. `folder` expands a folder into its exports, and `follow` reads a growing file.

mod derived;
mod deriving;
mod fetch;
mod folder;
mod follow;
mod inputs;
mod join;
mod joining;
mod numbered;
mod opening;
mod partition;
mod pass;
mod sparse;

pub(crate) use self::inputs::SAMPLED_RECORDS;
pub use self::inputs::Source;
pub use self::sparse::SparseField;
