//! Finds the negation that turns a word round.

use std::ops::Range;

use crate::message::tokens::ends_clause;
use crate::message::version::Version;

/// VADER's reach, in words.
pub(crate) const NEAR: usize = 3;

/// The index of the negation that governs the word just after `earlier`, a range of `sentence`.
pub(crate) fn governing(sentence: &[&str], earlier: Range<usize>, version: Version) -> Option<usize> {
    let at = earlier.end;
    let clause = earlier.rev().take_while(|&near| !ends_clause(sentence[near]));
    if version == Version::One {
        return clause.take(NEAR).find(|&near| is_plain(sentence[near]));
    }
    let mut clause = clause.take_while(|&near| !matches!(sentence[near], "and" | "because" | "although" | "though"));
    let negation = clause.find(|&near| is_negation(&sentence[near..]))?;
    let between = &sentence[negation + 1..at];
    let is_idiom = matches!(between, ["only" | "just", ..] | ["believe", "how", ..])
        || sentence[..negation].ends_with(&["could"]) && (between.ends_with(&["more"]) || sentence[at] == "better");
    // "I don't think that the new editor is good" denies all that follows.
    let denies_opinion = between.iter().take(2).any(|word| is_opinion(word));
    let reaches = between.len() < NEAR || denies_opinion || between.iter().all(|word| carries(word));
    (reaches && !is_idiom).then_some(negation)
}

fn is_plain(word: &str) -> bool {
    matches!(word, "not" | "no" | "never" | "nothing" | "none" | "nor" | "neither" | "without" | "hardly" | "rarely")
}

fn is_negation(words: &[&str]) -> bool {
    is_plain(words[0]) || matches!(words, ["nobody" | "seldom" | "scarcely" | "doubt", ..] | ["far", "from", ..])
}

fn is_opinion(word: &str) -> bool {
    matches!(word, "think" | "thinks" | "believe" | "feel" | "say" | "call" | "consider" | "sure" | "convinced")
}

/// Words that a negation passes through: "may not be such a great idea".
fn carries(word: &str) -> bool {
    matches!(word, "a" | "an" | "the" | "such" | "that" | "this" | "it" | "any" | "all" | "at" | "of" | "to" | "as")
        || matches!(word, "be" | "been" | "is" | "was" | "are" | "have" | "had" | "would" | "will" | "going" | "much")
        || matches!(word, "seem" | "seems" | "look" | "sound" | "like" | "find" | "found" | "one" | "from" | "longer")
        || matches!(word, "very" | "so" | "too" | "really" | "quite" | "exactly" | "particularly" | "entirely")
        || matches!(word, "always" | "ever" | "even" | "necessarily" | "actually" | "terribly" | "most" | "what")
        || matches!(word, "me" | "us" | "my" | "our" | "your" | "make" | "makes" | "turn" | "out" | "in" | "way")
}
