//! Output for people and programs: text, JSON, HTML and CSV.

pub mod comparison;
pub mod html;
pub mod json;
pub mod reading;
pub mod records;
pub mod simulation;
pub mod text;
mod verdict_json;
