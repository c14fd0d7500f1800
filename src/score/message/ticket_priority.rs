//! A ticket's priority, by the scale that the user or a preset gives, else by the words that ticket systems use.

use cutline_core::mapping::Words;
use cutline_core::queue::{Cell, means_high, usual_level};

use super::markers::is_raised;

/// Priorities of mail that are on no scale.
const ORDINARY: [&str; 5] = ["non-urgent", "not urgent", "standard", "default", "bulk"];

/// Other words for a priority that [`is_raised`] would misjudge as it stands. The error says why the priority cannot be
/// read.
pub(crate) fn read(priority: &str, words: &Words) -> Result<Option<String>, String> {
    let text = Cell::Text(priority).inner_text();
    let by_scale = words.level(Cell::Text(&text)).value().map(|level| Some(level) >= words.scale.high());
    let is_high = by_scale.or_else(|| usual_level(&text).map(|_| means_high(&text)));
    let is_header = text
        .split_once(':')
        .is_some_and(|(name, _)| name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-'));
    let is_ordinary = Cell::Text(&text).is_absent() || ORDINARY.iter().any(|word| word.eq_ignore_ascii_case(&text));
    match is_high {
        Some(is_high) if is_high == is_raised(priority) => Ok(None),
        Some(is_high) => Ok(Some(format!("{} ({})", if is_high { "high" } else { "ordinary" }, text.replace(':', "")))),
        None if is_header || is_ordinary || is_raised(priority) => Ok(None),
        None => Err(format!("its priority, '{}', is on no known scale", text.chars().take(40).collect::<String>())),
    }
}
