//! Output for people and programs: text, JSON, HTML and CSV.

pub mod html;
pub mod json;
pub mod records;
pub mod text;
