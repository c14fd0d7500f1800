//! Reads whose matter a sentence is: the writer's own, the reader's, or that of people in the news.

use super::stance;
use super::tokens::ends_clause;

pub(crate) fn is_writer(word: &str) -> bool {
    matches!(word, "i" | "me" | "my" | "we" | "our")
}

/// Whether the writer, the reader or someone whom they serve comes into these words.
pub(crate) fn is_personal(words: &[&str]) -> bool {
    words.iter().any(|word| {
        is_writer(word)
            || matches!(*word, "us" | "you" | "your" | "please" | "pls" | "kindly")
            || matches!(word.trim_end_matches('s'), "customer" | "client" | "user" | "team" | "manager" | "vendor")
    })
}

/// Whether the words from `at` tell what a third party said: "the minister said that it must stop immediately".
pub(crate) fn is_reported(sentence: &[&str], at: usize) -> bool {
    let Some(verb) = (0..sentence.len()).find(|&verb| starts_with_reporting(&sentence[verb..])) else { return false };
    // "Sam said to restart it immediately" and "the bank said this is urgent" pass on the writer's own matter.
    let speaker = &sentence[..verb];
    let is_colleague = speaker.len() < 2 && !speaker.iter().any(|word| word.ends_with('s'));
    let is_about_this = matches!(sentence[..at], [.., "it" | "this", "is" | "was"]);
    !is_colleague && !is_about_this && !is_personal(sentence)
}

fn starts_with_reporting(words: &[&str]) -> bool {
    matches!(
        words,
        ["said" | "say" | "urged" | "urge" | "announced" | "declared" | "warned" | "warn" | "demanded", ..]
            | ["called", "for" | "on", ..]
    )
}

/// Whether the words `at..end` only describe something in a story: "emergency crews were praised".
pub(crate) fn is_narrated(sentence: &[&str], at: usize, end: usize) -> bool {
    let later = sentence[end..].split(|word| ends_clause(word)).next().unwrap_or_default();
    let is_past = later.iter().take(3).skip(1).any(|word| matches!(*word, "was" | "were"));
    let describes_subject = is_past && !later.iter().any(|word| word.starts_with("need"));
    let describes_object = matches!(sentence[..at], [_, .., verb, "a" | "an" | "the"] if stance::is_past_tense(verb));
    (describes_subject || describes_object) && !is_personal(sentence)
}

/// Whether the problem named next is the reader's, as in an answer. "Your site is down" is the writer's.
pub(crate) fn is_readers(earlier: &[&str]) -> bool {
    matches!(
        earlier,
        [.., "you"]
            | [.., "you", "are" | "were" | "get" | "got" | "see" | "do" | "may" | "might" | "will"]
            | [.., "you", "are" | "were" | "do" | "will", "not" | "still" | "having" | "getting"]
    )
}
