//! What a console is told of who closed an item, and why.

use cutline_core::queue::pulled::{COMMENT, DISMISSAL_COMMENT};
use cutline_engine::explain::format::{inert, shortened};
use cutline_engine::store::{self, BareClosure};

use super::console::{Closing, Dismissal};

/// An exception's name is cut short, so that the comment fits the consoles that take only 280 characters.
const NAME_CHARACTERS: usize = 100;
/// The store keeps the whole note. A console that takes less cuts the comment further.
const NOTE_CHARACTERS: usize = 800;

impl Closing {
    /// The comment marks the closure as cutline's, so that it is never read as a label.
    pub(crate) fn by_policy(closure: &BareClosure) -> Closing {
        let mut comment = format!("{COMMENT}: policy {}, rule {}", closure.policy_number, closure.entry.rule());
        if let Some(name) = closure.entry.exception() {
            comment += &format!(" ({})", shortened(&inert(name), NAME_CHARACTERS));
        }
        Closing { comment, dismissal: None }
    }

    pub(crate) fn by_person(dismissal: &store::Dismissal) -> Closing {
        let who = shortened(&inert(&dismissal.stamp.who), NAME_CHARACTERS);
        let mut comment = format!("{DISMISSAL_COMMENT} by {who} as {}", dismissal.reason.in_words());
        if let Some(note) = &dismissal.note {
            let line = note.split_whitespace().collect::<Vec<_>>().join(" ");
            comment += &format!(": {}", shortened(&inert(&line), NOTE_CHARACTERS));
        }
        Closing { comment: without_the_mark(comment), dismissal: Some(Dismissal { reason: dismissal.reason, who }) }
    }
}

/// Hyphenates the words that mark a policy's closure. A note that held them would keep a dismissal from being read as
/// a label.
fn without_the_mark(mut comment: String) -> String {
    let mark = COMMENT.to_ascii_lowercase();
    while let Some(start) = comment.to_ascii_lowercase().find(&mark) {
        let words = start..start + mark.len();
        let joined = comment[words.clone()].replace(' ', "-");
        comment.replace_range(words, &joined);
    }
    comment
}
