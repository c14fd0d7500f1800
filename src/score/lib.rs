//! Gives each item of a queue a score, and says how the score was made.
//!
//! This crate does no I/O of its own and never reads the clock: the time is an argument. Its Rust interface is internal
//! to cutline, and may change in any release.
//!
//! # The way through
//!
//! 1. A [`Scorecard`] is a model as its TOML file gives it: checks, weighted signals, guards and bands. `catalog` holds
//!    the built-in files, and `validation` refuses a faulty file with the line that is wrong.
//! 2. [`Model::prepare`] reads what the card needs from a queue, once. For a plain card that is a column for each
//!    input, the [`Inputs`]. A card with a `derive` key names built-in code that computes its signals, and `derivers`
//!    lists that code. Either way the result is a [`Scorer`].
//! 3. [`Model::score`] runs the [`Engine`] over every row. The card is kept apart from the scorer, so that a user can
//!    drag a weight (a [`Knob`]) and have new scores without anything being read again.
//! 4. [`Model::explain`] runs the same engine code on one row and records each step in an [`Explanation`]. So a
//!    breakdown always adds up to its score, and no output needs to know which model made it.
//! 5. For an item that a person looks at, [`reasons`] puts the steps into words, with the help of [`Scorer::reasons`].
//!
//! Start with `scorer.rs`, then `engine/row.rs`. `reentry.rs` is the shortest model that derives a signal.
//!
//! # The models that derive their signals
//!
//! | module | scores by |
//! |---|---|
//! | [`history`] | how often earlier items with the same keys were real |
//! | [`learned`] | points that were fitted to labels |
//! | [`message`] | the urgency in a message's words and thread |
//! | `placement` | how well a fact fits its best candidate page |
//! | `reentry` | a plain card, with fatigue worked out from how often an item was ignored |
//! | [`screening`] | a grade that a person or a model gave a paper |
//!
//! [`backlog`] is no model: it orders unread items for review, and gives no score. Nor is [`values`], which tells what
//! a field holds and splits text into words.
//!
//! # Rules
//!
//! - A released model must score as it always did, since saved policies name it. That includes the order of its float
//!   operations. A change of rules is a new version of the model.
//! - An item that a model cannot judge is marked as unscored, and so escalates. It never gets a low score by default.
//! - Other crates ask what a model does, never which model it is. The questions are in `questions.rs`.

pub mod backlog;
mod binding;
mod card;
mod card_edit;
mod catalog;
mod derivers;
mod earlier;
mod engine;
mod explanation;
mod field_words;
mod file_errors;
pub mod history;
mod inputs;
mod knobs;
mod language;
pub mod learned;
mod meanings;
pub mod message;
mod mixture;
mod placement;
mod probe;
mod questions;
mod reason;
pub mod reasons;
mod reentry;
mod scorer;
pub mod screening;
mod selected;
mod validation;
pub mod values;

pub use card::{Scorecard, Wording};
pub use card_edit::CardEdit;
pub use catalog::{all_built_in, built_in, built_in_names, latest_built_in};
pub use earlier::EarlierBatches;
pub use engine::{Engine, Scored};
pub use explanation::{Body, Explanation, Section, Step};
pub use inputs::Inputs;
pub use knobs::{CardPart, Knob};
pub use meanings::{inputs_in_words, meaning, plain_name};
pub use message::{Conversation, Turn};
pub use mixture::{models_behind_scores, recognise, refuse_mixed_scores};
pub use reasons::{Part, Reason};
pub use scorer::{Context, Model, Scorer};
pub use values::CountedWords;
