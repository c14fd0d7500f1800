//! Finding items and showing their fields. Nothing here changes a decision or a figure.

pub mod filter;
pub mod plain_text;
pub mod profile;
pub mod text_search;
