//! Output for people and programs: sentences, text, JSON, HTML, CSV and SQL.

pub mod csv;
pub mod format;
pub mod html;
pub mod json;
pub mod sentences;
pub mod sql;
pub mod text;
