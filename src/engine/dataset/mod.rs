//! From what a user asks for to a queue that is read, scored and indexed. Every command starts here.
//!
//! A [`Request`] goes into a [`QueueLoader`], and an [`Evaluation`] comes out. That is an [`Analysis`], which costs a
//! pass over the queue, under a setting and goals, which cost nothing to change.
//!
//! | folder | job |
//! |---|---|
//! | `request/` | what was asked for, before any data is read |
//! | `stores/` | which store a request uses, and how a policy's queues come to share one |
//! | `policy_file/` | a request as TOML, and an evaluation saved as one |
//! | `stages/` | the steps from a request to an evaluation, in order; start here |
//! | `figures/` | the analysis and the evaluation, from which every figure is made |
//! | `warnings/` | advice about a queue, and the doubts that stop it from being closed |
//! | `labels/` | reviews laid over a file's labels, and which labels may be learned from |
//! | `incidents/` | the group, and the fields that have bursts |
//! | `hindsight/` | the fields, words and scores that give the label away |
//! | `learning/` | choosing the rows and the fields that a model is fitted to |
//! | `exceptions/` | matching a policy's exceptions, and suggesting new ones |
//! | `triagers/` | several triagers on one queue, compared or in agreement |
//! | `backlog/` | a queue that is read likeliest first |
//! | `context/` | what else happened around an item, and what was decided about its like |
//! | `search/` | filters, text search, and the plain text of a field |
//! | `output/` | writing a file without harming another |

pub mod backlog;
pub mod context;
mod exceptions;
mod field_paths;
mod figures;
pub mod hindsight;
pub mod incidents;
mod labels;
pub mod learning;
mod output;
mod policy_file;
mod request;
mod search;
mod stages;
mod stores;
pub mod triagers;
mod warnings;

pub use exceptions::{ExceptionFigures, refuse_hindsight, suggestions};
pub use figures::{Analysis, Evaluation, Measures};
pub use hindsight::history_keys;
pub use labels::finder;
pub use output::{Output, OutputKind};
pub use policy_file::{PolicyFile, ReplacedPolicy};
pub(crate) use request::SavedRule;
pub use request::{Inference, Mode, OtherTriagers, Request, SavedPolicy, Selection, load_model};
pub use search::{filter, plain_text, profile, text_search};
pub use stages::QueueLoader;
