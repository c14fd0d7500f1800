//! The scorecard engine, and the code that derives signals for some models. The clock is an argument.

pub mod backlog;
mod binding;
mod card;
mod catalog;
mod earlier;
mod engine;
mod explanation;
mod faults;
pub mod history;
mod inputs;
mod knobs;
mod language;
pub mod learned;
pub mod message;
mod mixture;
mod placement;
mod probe;
mod questions;
mod reason;
mod reentry;
mod scorer;
pub mod screening;
mod selected;

pub use card::{Scorecard, Wording};
pub use catalog::{all_built_in, built_in, built_in_names, latest_built_in, recognise};
pub use earlier::EarlierBatches;
pub use engine::{Engine, Scored};
pub use explanation::{Body, Explanation, Section, Step};
pub use inputs::Inputs;
pub use knobs::{CardPart, Knob};
pub use learned::words::CountedWords;
pub use message::{Conversation, Turn};
pub use mixture::{models_behind_scores, refuse_mixed_scores};
pub use scorer::{Context, Model, Scorer};
