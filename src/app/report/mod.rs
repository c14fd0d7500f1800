//! Output for people and programs.
//!
//! Every function here takes finished figures, as a rule an `Evaluation`, and lays them out. The figures come from the
//! engine and the sentences from its `explain` module, so all forms of a result agree.
//!
//! - [`text`] is for a terminal, and has the table and the paragraph that the other texts use. Start reading there.
//! - [`json`] is for programs. A key, once released, stays.
//! - [`html`] is the sign-off report.
//! - [`records`] writes closures, reviews and items as JSON Lines, CSV or RIS.
//!
//! Each remaining module lays out the result of one command.

pub mod comparison;
pub mod hand_over;
pub mod html;
pub mod inspection;
pub mod json;
pub mod learned;
mod long_list;
pub mod policies;
pub mod reading;
pub mod records;
pub mod simulation;
pub mod status;
pub mod suggestions;
pub mod text;
pub mod tuning;
mod verdict_json;
