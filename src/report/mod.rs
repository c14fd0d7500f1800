//! Output for people and programs: sentences, text, JSON, HTML, CSV and SQL.

pub mod format;
pub mod html;
pub mod json;
pub mod records;
pub mod sentences;
pub mod sql;
pub mod text;
